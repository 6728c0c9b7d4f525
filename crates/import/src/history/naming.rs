//! Finds the member ids of lines that lack them, before the lines are followed in order.

use super::Consumer;
use super::entry::{Entry, Event, Reason, Writer};
use crate::ids::without_uuid;
use offsetlab_sim::config::Client;
use offsetlab_sim::time::{Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

const SARAMA: Writer = Writer::Consumer(Client::Sarama);

/// Returns the consumers under whose names several processes' lines are mixed.
pub(super) fn complete(entries: &mut [Entry]) -> BTreeSet<Consumer> {
    let mixed = mixed(entries);
    place_errors(entries);
    pair_warnings(entries);
    for (index, entry) in entries.iter_mut().enumerate().filter(|(_, entry)| entry.member.is_none()) {
        match entry.event {
            _ if !mixed.contains(&entry.consumer()) => {}
            _ if entry.is_fault() => entry.process = usize::MAX - index,
            Event::CoordinatorSilent => {}
            _ => entry.event = Event::Mention,
        }
    }
    name_sarama_sessions(entries);
    name_faults(entries);
    mixed
}

/// Pods share a client id. One process has one member id in a generation, and never returns to an earlier one.
fn mixed(entries: &[Entry]) -> BTreeSet<Consumer> {
    let mut latest: BTreeMap<Consumer, &Entry> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    let mut mixed = BTreeSet::new();
    let is_join =
        |entry: &&Entry| matches!(entry.event, Event::Joined | Event::HeartbeatsStopped) && entry.names_member;
    for entry in entries.iter().filter(is_join) {
        let is_new = seen.insert(&entry.member);
        if let Some(last) = latest.insert(entry.consumer(), entry).filter(|last| last.member != entry.member)
            && (!is_new || (last.generation == entry.generation && !entry.is_static))
        {
            mixed.insert(entry.consumer());
        }
    }
    mixed
}

/// An error that the application logs does not say which of its consumers had it.
fn place_errors(entries: &mut [Entry]) {
    let warned: BTreeSet<Consumer> = entries.iter().filter(|entry| entry.is_fault()).map(Entry::consumer).collect();
    // For each process, the consumer that was last seen to be out.
    let mut out: BTreeMap<usize, Option<String>> = BTreeMap::new();
    for entry in entries.iter_mut().filter(|entry| entry.writer != Writer::Broker) {
        match entry.event {
            Event::Left(reason) if !reason.is_voluntary() => _ = out.insert(entry.process, entry.client.clone()),
            Event::Joined if out.get(&entry.process) == Some(&entry.client) => _ = out.remove(&entry.process),
            Event::CommitRefused if !entry.names_client && out.contains_key(&entry.process) => {
                entry.client.clone_from(&out[&entry.process]);
            }
            // Without librdkafka's own warning, this error is all that tells of a late poll.
            Event::Resumed if entry.limit.is_some() && !warned.contains(&entry.consumer()) => {
                entry.event = Event::Left(Reason::PollOverrun);
            }
            _ => {}
        }
    }
}

/// The Java client's warning of a late poll comes with a line that has its member id.
fn pair_warnings(entries: &mut [Entry]) {
    for index in 0..entries.len() {
        let entry = &entries[index];
        let is_twin = |other: &&Entry| {
            let is_near = if entry.is_timed { other.at.abs_diff(entry.at) <= SECOND } else { other.at > entry.at };
            is_near && other.names_member && other.event == entry.event && other.consumer() == entry.consumer()
        };
        if entry.is_fault() {
            let mut near = entries[index..].iter().take(8).chain(entries[..index].iter().rev().take(8));
            entries[index].member = near.find(is_twin).and_then(|twin| twin.member.clone());
        }
    }
}

/// sarama names a session only as it ends. This moves the name to its start, and works out why it ended.
fn name_sarama_sessions(entries: &mut [Entry]) {
    #[derive(Default)]
    struct Session {
        start: Option<usize>,
        ending: Option<Micros>,
        stop: Option<usize>,
        is_released: bool,
    }
    let mut sessions: BTreeMap<usize, Session> = BTreeMap::new();
    for index in 0..entries.len() {
        let Entry { writer: SARAMA, at, event, process, .. } = entries[index] else { continue };
        let session = sessions.entry(process).or_default();
        match event {
            Event::Assigned if session.is_released => *session = Session { start: Some(index), ..Session::default() },
            Event::Assigned if session.stop.is_none() => session.start = session.start.or(Some(index)),
            Event::Assigned => entries[index].event = Event::Mention,
            Event::SessionEnding => session.ending = session.ending.or(Some(at)),
            Event::HeartbeatsStopped => {
                if session.is_released {
                    *session = Session::default();
                }
                session.stop = Some(index);
                let member = entries[index].member.clone();
                let generation = entries[index].generation;
                let start = &mut entries[session.start.unwrap_or(index)];
                start.event = Event::Joined;
                start.member = member;
                start.generation = generation;
            }
            Event::Released => session.is_released = true,
            // Heartbeats that went on for a while after the handlers were told to return show a missed rebalance.
            Event::CommitRefused => {
                if let Some(stop) = session.stop.filter(|&stop| entries[stop].event == Event::HeartbeatsStopped) {
                    let has_waited = session.ending.is_some_and(|ending| ending + 3 * SECOND <= entries[stop].at);
                    entries[stop].event =
                        Event::Left(if has_waited { Reason::RebalanceTimeout } else { Reason::SessionExpired });
                }
            }
            // A process may have other clients, such as its producer's.
            Event::Left(Reason::Closed) if !session.is_released => entries[index].event = Event::Mention,
            _ => {}
        }
    }
}

/// At its usual level librdkafka logs only its faults. The coordinator's line of the same moment says whose they are.
fn name_faults(entries: &mut [Entry]) {
    const SKEW: Micros = 2 * SECOND;
    let joining: BTreeSet<_> = entries
        .iter()
        .filter(|entry| entry.event == Event::Joined && entry.member.is_some())
        .map(Entry::consumer)
        .collect();
    let is_exit =
        |entry: &&Entry| entry.writer == Writer::Broker && entry.is_timed && matches!(entry.event, Event::Left(_));
    let exits = entries.iter().filter(is_exit).filter_map(|entry| Some((entry.at, entry.member.clone()?)));
    let (exits, mut taken): (BTreeSet<(Micros, String)>, _) = (exits.collect(), BTreeSet::new());
    let mut arrivals: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for id in entries.iter().filter(|entry| entry.event == Event::Arrived).filter_map(|entry| entry.member.as_deref()) {
        arrivals.entry(without_uuid(id).unwrap_or(id).into()).or_default().insert(id.into());
    }
    for entry in entries
        .iter_mut()
        .filter(|entry| entry.is_fault() && entry.member.is_none() && !joining.contains(&entry.consumer()))
    {
        let client = entry.client.as_deref().and_then(|client| client.split('#').next());
        let since = entry.at.saturating_sub(entry.elapsed.unwrap_or(0) + SKEW);
        let near = exits.range((since, String::new())..(entry.at + SKEW, String::new()));
        let own =
            near.filter(|(_, id)| !taken.contains(id) && client.is_none_or(|client| without_uuid(id) == Some(client)));
        let only = || {
            client
                .and_then(|client| arrivals.get(client))
                .filter(|ids| ids.len() == 1)?
                .first()
                .filter(|id| !taken.contains(*id))
                .cloned()
        };
        entry.member = own.min_by_key(|(at, _)| at.abs_diff(entry.at)).map(|(_, id)| id.clone()).or_else(only);
        taken.extend(entry.member.clone());
    }
}
