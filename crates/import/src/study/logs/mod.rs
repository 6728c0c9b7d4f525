//! What a group's logs show: a timeline, the causes of its rebalances, and a run that reproduces each.

mod faults;
mod reproduce;
mod restarts;
mod timeline;

use super::finding::{Finding, Kind, Standing};
use super::setup::Setup;
use crate::facts::Group;
use crate::history::{Departure, History, Lane, Trigger};
use crate::ids::Place;
use crate::names;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;
use offsetlab_sim::time::{HOUR, Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// A history beside what else is known of its group.
pub(super) struct Log<'a> {
    history: &'a History,
    setup: &'a Setup,
    /// Each lane's, without any host.
    names: Vec<String>,
}

impl<'a> Log<'a> {
    pub fn new(group: &'a Group, setup: &'a Setup) -> Option<Self> {
        let history = group.history.as_ref()?;
        let listed = group.members();
        // A member that is in a table too goes by its name there.
        let in_tables: BTreeMap<&str, String> =
            listed.iter().map(|who| who.id.as_str()).zip(names::of(&listed, &setup.name)).collect();
        let name = |(lane, own): (&Lane, String)| {
            lane.stays.iter().find_map(|stay| in_tables.get(stay.id.as_deref()?).cloned()).unwrap_or(own)
        };
        let names = history.lanes.iter().zip(names::of_lanes(history, &setup.name)).map(name).collect();
        Some(Self { history, setup, names })
    }

    /// What went wrong comes first, and a deploy after whatever else is observed. The log outweighs the others' guesses.
    pub fn findings(&self, mut others: Vec<Finding>) -> Vec<Finding> {
        let mut found = faults::find(self);
        found.extend(restarts::looping(self));
        others.retain(|other| found.iter().all(|logged| logged.kind != other.kind));
        // Unless settings were pasted, these would be about the run's assumptions.
        others.retain(|other| {
            self.setup.settings.was_pasted || !other.partitions.is_empty() || other.standing == Standing::Observed
        });
        let possible = others.split_off(others.partition_point(|other| other.standing != Standing::Possible));
        found.into_iter().chain(others).chain(restarts::deploy(self)).chain(possible).collect()
    }

    /// What is left to say of a paste without offsets.
    pub fn next(&self, findings: &[Finding]) -> Option<Message> {
        let count = self.history.generations.iter().filter(|one| one.trigger == Trigger::Unlogged).count();
        let is_quiet = findings.iter().all(|finding| finding.standing != Standing::Logged);
        match () {
            _ if self.history.is_mixed => Some(msg!("logged.mixed")),
            _ if count > 0 && !self.history.has_broker_log => Some(msg!("logged.unexplained", count = count)),
            _ => is_quiet.then(|| msg!("logged.quiet")),
        }
    }

    fn who(&self, departures: &[Departure]) -> Vec<String> {
        self.named(departures.iter().map(|departure| departure.lane))
    }

    fn named(&self, lanes: impl Iterator<Item = usize>) -> Vec<String> {
        let lanes: BTreeSet<usize> = lanes.collect();
        lanes.into_iter().map(|lane| self.names[lane].clone()).collect()
    }

    /// A duration between two of the log's lines, if they have times.
    fn between(&self, from: Micros, until: Micros) -> Option<Micros> {
        until.checked_sub(from).filter(|_| self.history.is_timed)
    }
}

fn logged(kind: Kind, message: Message) -> Finding {
    Finding::new(kind, Standing::Logged, message)
}

fn held(departures: &[Departure]) -> Vec<Place> {
    let all: BTreeSet<&Place> = departures.iter().flat_map(|one| &one.stay.partitions).collect();
    all.into_iter().cloned().collect()
}

/// Timeouts are set in milliseconds, so 400 s is easier to hold against one than 6.7 min.
fn seconds(time: Micros) -> Arg {
    match (10 * SECOND..HOUR).contains(&time) {
        true => msg!("format.seconds", n = (time + SECOND / 2) / SECOND).into(),
        false => Arg::Duration(time),
    }
}

fn median(times: impl IntoIterator<Item = Micros>) -> Option<Micros> {
    let mut times: Vec<Micros> = times.into_iter().collect();
    times.sort_unstable();
    times.get(times.len() / 2).copied()
}

/// A headline, explained by those of the sentences that the log bears out.
fn explained(headline: Message, sentences: impl IntoIterator<Item = Option<Message>>) -> Message {
    let detail = sentences.into_iter().flatten().reduce(|first, next| msg!("logged.then", first = first, next = next));
    msg!("logged.finding", headline = headline, detail = detail.unwrap_or_else(|| msg!("format.empty")))
}
