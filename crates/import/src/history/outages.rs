//! Stretches in which a consumer was running and its coordinator did not answer.
//!
//! A process that was paused also finds its session over when it wakes. What tells the two apart is a series of failed
//! attempts, which only a running process makes.

use super::entry::{Entry, Event, Reason};
use super::{Consumer, Exit, Stay};
use offsetlab_sim::time::{MINUTE, Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// Clients retry more often than this, and so a longer gap ends an outage.
const GAP: Micros = 2 * MINUTE;
/// A shorter one that costs nobody's membership is a coordinator moving to another broker.
const NOTABLE: Micros = 10 * SECOND;

pub(crate) struct Outage {
    pub from: Micros,
    pub until: Micros,
    pub line: usize,
    /// How many signs there are of a running process. One that was paused can wake with one.
    signs: usize,
    /// The failures that were surely with the coordinator.
    with_coordinator: usize,
    /// The client says that it had no answer for a whole session.
    pub is_session_long: bool,
}

impl Outage {
    pub fn rules_out_pause(&self) -> bool {
        self.signs > 1
    }

    fn explains(&self, exit: &Exit) -> bool {
        let is_near = exit.at + MINUTE >= self.from && exit.at <= self.until + MINUTE;
        is_near && matches!(exit.reason, Reason::Dropped | Reason::SessionExpired | Reason::Unreachable)
    }
}

/// Gives each outage to a membership, and corrects the reason of an exit that it explains.
pub(super) fn find(entries: &[Entry], stays: &mut Vec<Stay>) {
    let mut by_consumer: BTreeMap<Consumer, Vec<usize>> = BTreeMap::new();
    for (index, consumer) in stays.iter().enumerate().filter_map(|(index, stay)| Some((index, stay.consumer.clone()?)))
    {
        by_consumer.entry(consumer).or_default().push(index);
    }
    for (first, mut outage) in failures(entries, |consumer| by_consumer.contains_key(consumer)) {
        let own = by_consumer.entry(first.consumer()).or_default();
        let ended = own.iter().find(|&&stay| stays[stay].exit.as_ref().is_some_and(|exit| outage.explains(exit)));
        let is_long = outage.with_coordinator > 1 && outage.until >= outage.from + NOTABLE;
        let index = match ended.copied() {
            Some(stay) if outage.rules_out_pause() => stay,
            None if is_long || outage.is_session_long => {
                let has_begun = |stay: &&usize| stays[**stay].arrival.is_none_or(|arrival| arrival.at <= outage.until);
                own.iter().rfind(has_begun).or(own.first()).copied().unwrap_or_else(|| {
                    own.push(stays.len());
                    stays.push(Stay {
                        consumer: Some(first.consumer()),
                        service: first.service.clone(),
                        ..Stay::default()
                    });
                    stays.len() - 1
                })
            }
            _ => continue,
        };
        if let Some(exit) = stays[index].exit.as_mut().filter(|exit| outage.explains(exit)) {
            exit.reason = Reason::Unreachable;
            outage.from = outage.from.min(exit.at.saturating_sub(exit.elapsed.filter(|_| first.is_timed).unwrap_or(0)));
            outage.until = outage.until.max(exit.at);
        }
        stays[index].outages.push(outage);
    }
}

/// Each consumer's series of failed attempts, with the first line of each.
fn failures(entries: &[Entry], is_member: impl Fn(&Consumer) -> bool) -> Vec<(&Entry, Outage)> {
    let mut all: Vec<(&Entry, Outage)> = Vec::new();
    let mut open: BTreeMap<Consumer, usize> = BTreeMap::new();
    // While a client is looking for its coordinator, any broker's silence keeps it from it.
    let mut searching: BTreeSet<Consumer> = BTreeSet::new();
    for entry in entries {
        let consumer = entry.consumer();
        let is_coordinator = match entry.event {
            Event::CoordinatorSilent | Event::SessionDoubted => true,
            Event::ClusterSilent => is_member(&consumer),
            Event::BrokerSilent => searching.contains(&consumer),
            event => {
                match event {
                    Event::CoordinatorLost => _ = searching.insert(consumer),
                    Event::CoordinatorFound => _ = searching.remove(&consumer),
                    Event::Joined => _ = open.remove(&consumer),
                    _ => {}
                }
                continue;
            }
        };
        let from = entry.at.saturating_sub(entry.elapsed.filter(|_| entry.is_timed).unwrap_or(0));
        let index =
            open.get(&consumer).copied().filter(|&index| entry.at <= all[index].1.until + GAP).unwrap_or(all.len());
        if index == all.len() {
            let outage = Outage {
                from,
                until: entry.at,
                line: entry.line,
                signs: 0,
                with_coordinator: 0,
                is_session_long: false,
            };
            all.push((entry, outage));
        }
        open.insert(consumer, index);
        let outage = &mut all[index].1;
        // Another broker's silence times the outage only for want of anything better.
        match (is_coordinator, outage.with_coordinator) {
            (true, 0) => {
                outage.from = from;
                outage.until = entry.at;
            }
            (true, _) | (false, 0) => {
                outage.from = outage.from.min(from);
                outage.until = entry.at;
            }
            (false, _) => {}
        }
        outage.signs += match entry.event {
            Event::SessionDoubted => usize::from(outage.is_session_long) * 2,
            _ if entry.elapsed.is_some() => 1,
            _ => 2,
        };
        outage.with_coordinator += usize::from(is_coordinator);
        outage.is_session_long |= entry.event == Event::SessionDoubted;
    }
    all
}
