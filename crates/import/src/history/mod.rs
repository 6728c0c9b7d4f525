//! What happened to a group, put together from the entries of its consumers' and its coordinator's logs.

pub(crate) mod entry;
mod lanes;
mod naming;
mod outages;
mod replay;

pub(crate) use lanes::Lane;
pub(crate) use outages::Outage;

use crate::ids::{Place, label};
use entry::{Entry, Event, Reason, Writer};
use offsetlab_sim::config::{Client, name_of};
use offsetlab_sim::time::{Micros, SECOND};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// A process, and one of the clients in it.
type Consumer = (usize, Option<String>);

pub(crate) struct History {
    pub lanes: Vec<Lane>,
    pub generations: Vec<Generation>,
    pub from: Micros,
    pub until: Micros,
    /// Otherwise only the order of things is known.
    pub is_timed: bool,
    /// Some lines were passed over, since several processes wrote under one client id.
    pub is_mixed: bool,
    pub has_broker_log: bool,
    pub client: Option<Client>,
    pub assignor: Option<&'static str>,
    /// Every partition that a line names.
    pub partitions: BTreeSet<Place>,
}

pub(crate) struct Generation {
    pub number: u64,
    pub at: Micros,
    pub line: usize,
    pub size: Option<u32>,
    pub trigger: Trigger,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trigger {
    /// Somebody came or went, or the log begins here.
    Membership,
    Subscription,
    Unlogged,
}

/// One membership, from a join to whatever ended it.
#[derive(Default)]
pub(crate) struct Stay {
    pub id: Option<String>,
    consumer: Option<Consumer>,
    service: Option<String>,
    /// Of a static member whose new member id is not in the log.
    instance: Option<String>,
    pub is_static: bool,
    /// None for one that began before the log.
    pub arrival: Option<Arrival>,
    pub exit: Option<Exit>,
    pub outages: Vec<Outage>,
    /// When the client last had no answer for a whole session.
    doubted: Option<Micros>,
    pub partitions: BTreeSet<Place>,
    pub assigned_at: Option<Micros>,
    /// Where it first began to read each partition.
    pub starts: BTreeMap<Place, u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Arrival {
    pub at: Micros,
    /// None where it is only inferred, and then the time is the earliest possible.
    pub line: Option<usize>,
}

pub(crate) struct Exit {
    pub at: Micros,
    pub line: usize,
    pub reason: Reason,
    /// The timeout that ran out, if the log states it.
    pub limit: Option<Micros>,
    /// librdkafka's own measure: by how much a poll was late, or how long the coordinator had been silent.
    pub elapsed: Option<Micros>,
    /// When the application's thread was next heard from.
    pub resumed: Option<Micros>,
    /// A commit that was refused, with its partition and offset if the log has them.
    pub refusal: Option<Option<(Place, u64)>>,
    /// The coordinator's log has it too, and so it is no inference from the consumer's.
    pub is_confirmed: bool,
    /// When the consumer logged its own warning about it.
    pub reported: Option<Micros>,
}

/// Each group's history. Lines that name no group belong to their consumer's, or else to the only one that there is.
pub(crate) fn by_group(entries: Vec<Entry>, known: &[&str]) -> BTreeMap<String, History> {
    let named = || entries.iter().filter_map(|entry| Some((entry, entry.group.clone()?)));
    let own: BTreeMap<Consumer, String> = named()
        .filter(|(entry, _)| entry.writer != Writer::Broker)
        .map(|(entry, group)| (entry.consumer(), group))
        .collect();
    let mut names: BTreeSet<String> = named().map(|(_, group)| group).collect();
    if names.is_empty() {
        names.extend(known.iter().map(|&name| name.into()));
    }
    let only = names.first().filter(|_| names.len() == 1).cloned().unwrap_or_default();
    let mut groups: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for entry in entries {
        let group = entry.group.as_ref().or(own.get(&entry.consumer())).unwrap_or(&only);
        groups.entry(group.clone()).or_default().push(entry);
    }
    groups.into_iter().filter_map(|(name, entries)| Some((name, History::of(entries)?))).collect()
}

impl Entry {
    /// A consumer's warning that it is out, which it logs once each time and without its member id.
    fn is_fault(&self) -> bool {
        let is_warning = self.event == Event::Left(Reason::PollOverrun) || self.elapsed.is_some();
        self.writer != Writer::Broker && !self.names_member && matches!(self.event, Event::Left(_)) && is_warning
    }

    fn consumer(&self) -> Consumer {
        (self.process, self.client.clone())
    }
}

impl History {
    fn of(mut entries: Vec<Entry>) -> Option<Self> {
        let mixed = naming::complete(&mut entries);
        let mut stays = replay::stays(&entries, &mixed);
        let generations = generations(&entries, &stays);
        outages::find(&entries, &mut stays);
        let client = entries.iter().find_map(|entry| match entry.writer {
            Writer::Consumer(client) => Some(client),
            Writer::Broker => None,
        });
        // A warning also shows what was so for a while before it.
        let is_timed = entries.iter().any(|entry| entry.is_timed);
        let implied = entries
            .iter()
            .filter(|entry| entry.is_timed)
            .map(|entry| entry.at.saturating_sub(entry.limit.max(entry.elapsed).unwrap_or(0)));
        let from = implied.fold(entries.first()?.at, Micros::min);
        let has_news = !generations.is_empty() || !stays.is_empty();
        has_news.then_some(Self {
            lanes: lanes::of(stays),
            generations,
            from,
            until: entries.last()?.at,
            is_timed,
            is_mixed: !mixed.is_empty(),
            has_broker_log: entries.iter().any(|entry| entry.writer == Writer::Broker),
            client,
            assignor: entries.iter().rev().find_map(|entry| entry.assignor),
            partitions: entries.iter().flat_map(|entry| entry.partitions.clone()).collect(),
        })
    }

    pub fn stays(&self) -> impl Iterator<Item = &Stay> {
        self.lanes.iter().flat_map(|lane| &lane.stays)
    }

    /// Each with its lane.
    pub fn outages(&self) -> impl Iterator<Item = (usize, &Outage)> {
        self.lanes.iter().enumerate().flat_map(|(index, lane)| lane.outages().map(move |outage| (index, outage)))
    }

    /// In the order of their times.
    pub fn exits(&self) -> Vec<Departure<'_>> {
        let mut all = Vec::new();
        for (lane, Lane { stays, .. }) in self.lanes.iter().enumerate() {
            for (index, stay) in stays.iter().enumerate() {
                all.extend(stay.exit.as_ref().map(|exit| Departure { lane, stay, exit, next: stays.get(index + 1) }));
            }
        }
        all.sort_by_key(|departure| departure.exit.at);
        all
    }

    pub fn to_json(&self, names: &[String]) -> Value {
        let generation = |one: &Generation| json!({ "generation": one.number, "members": one.size });
        let exit = |one: &Departure| json!({ "member": names[one.lane], "reason": one.exit.reason.name() });
        json!({
            "client": self.client.map(|client| name_of(&Client::NAMES, client)),
            "generations": self.generations.iter().map(generation).collect::<Value>(),
            "exits": self.exits().iter().map(exit).collect::<Value>(),
            "partitions": self.partitions.iter().map(|(topic, number)| label(topic, number)).collect::<Value>(),
        })
    }

    /// How much there is to diagnose.
    pub fn troubles(&self) -> usize {
        self.lanes.iter().map(Lane::troubles).sum::<usize>()
    }

    /// The usual number of members, if the coordinator's log states it.
    pub fn stated_size(&self) -> Option<usize> {
        let mut times: BTreeMap<u32, usize> = BTreeMap::new();
        for size in self.generations.iter().filter_map(|generation| generation.size).filter(|&size| size > 0) {
            *times.entry(size).or_default() += 1;
        }
        times.into_iter().max_by_key(|(_, times)| *times).map(|(size, _)| size as usize)
    }

    /// That, or else the most members that the log shows at one time.
    pub fn size(&self) -> usize {
        let steps = |stay: &Stay| {
            [Some((stay.arrival.map_or(0, |Arrival { at, .. }| at), 1)), stay.exit.as_ref().map(|exit| (exit.at, -1))]
        };
        let mut steps: Vec<(Micros, isize)> = self.stays().flat_map(steps).flatten().collect();
        steps.sort_unstable();
        let sizes = steps.iter().scan(0, |size, (_, step)| {
            *size += step;
            Some(*size)
        });
        self.stated_size().unwrap_or(sizes.max().unwrap_or(0).max(1) as usize)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Departure<'a> {
    pub lane: usize,
    pub stay: &'a Stay,
    pub exit: &'a Exit,
    /// The membership that took its place.
    pub next: Option<&'a Stay>,
}

fn generations(entries: &[Entry], stays: &[Stay]) -> Vec<Generation> {
    let mut all: Vec<Generation> = Vec::new();
    for entry in entries.iter().filter(|entry| matches!(entry.event, Event::Joined | Event::Stabilized)) {
        let Some(number) = entry.generation else { continue };
        let new = Generation { number, at: entry.at, line: entry.line, size: entry.size, trigger: Trigger::Unlogged };
        // Numbers start again in a group that was deleted, so only the latest are searched.
        match all.iter_mut().rev().take(20).find(|known| known.number == number) {
            Some(known) if entry.event == Event::Stabilized => *known = new,
            Some(_) => {}
            None => all.push(new),
        }
    }
    all.sort_by_key(|generation| generation.at);

    let times = |event| entries.iter().filter(move |entry| entry.event == event).map(|entry| entry.at);
    let moves = stays
        .iter()
        .flat_map(|stay| [stay.arrival.map(|Arrival { at, .. }| at), stay.exit.as_ref().map(|exit| exit.at)]);
    let moves: BTreeSet<Micros> = moves.flatten().chain(times(Event::SecondRound)).collect();
    let changes: BTreeSet<Micros> = times(Event::Resubscribed).collect();
    // Some logs have only whole seconds.
    let slack = if entries.iter().any(|entry| entry.is_timed) { SECOND / 10 } else { 0 };
    let mut before: Option<Micros> = None;
    for generation in &mut all {
        let since = before.replace(generation.at + slack);
        let has = |times: &BTreeSet<Micros>| {
            since.is_none_or(|since| {
                times.range(since.min(generation.at - 1) + 1..=generation.at + slack).next().is_some()
            })
        };
        if has(&moves) {
            generation.trigger = Trigger::Membership;
        } else if has(&changes) {
            generation.trigger = Trigger::Subscription;
        }
    }
    all
}
