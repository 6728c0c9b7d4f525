//! Stretches in which a consumer was running and its coordinator did not answer.
//!
//! A process that was paused also finds its session over when it wakes. What tells the two apart is a series of failed
//! attempts, which only a running process makes.

use super::{Consumer, Stay};
use crate::facts::log::{Entry, Event, Reason};
use offsetlab_sim::time::{MINUTE, Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// Clients retry more often than this, and so a longer gap ends an outage.
const GAP: Micros = 2 * MINUTE;
/// A shorter one that costs nobody's membership is a coordinator moving to another broker.
const NOTABLE: Micros = 10 * SECOND;

pub(crate) struct Outage {
    pub(super) consumer: Consumer,
    pub from: Micros,
    pub until: Micros,
    pub line: usize,
    failures: usize,
    /// Those that were surely with the coordinator.
    with_coordinator: usize,
}

/// Also corrects the reason of each exit that an outage explains.
pub(super) fn find(entries: &[Entry], stays: &mut Vec<Stay>) -> Vec<Outage> {
    let mut by_consumer: BTreeMap<Option<Consumer>, Vec<usize>> = BTreeMap::new();
    for (index, stay) in stays.iter().enumerate() {
        by_consumer.entry(stay.consumer.clone()).or_default().push(index);
    }
    let mut all: Vec<Outage> = Vec::new();
    let mut open: BTreeMap<Consumer, usize> = BTreeMap::new();
    let mut is_searching: BTreeSet<Consumer> = BTreeSet::new();
    let mut examples: BTreeMap<Consumer, &Entry> = BTreeMap::new();
    for entry in entries {
        let consumer = entry.consumer();
        match entry.event {
            Event::CoordinatorLost => _ = is_searching.insert(consumer),
            Event::CoordinatorFound => _ = is_searching.remove(&consumer),
            Event::Joined => _ = open.remove(&consumer),
            Event::CoordinatorSilent | Event::BrokerSilent | Event::ClusterSilent => {
                let from = entry.at.saturating_sub(entry.elapsed.filter(|_| entry.is_timed).unwrap_or(0));
                let going_on = open.get(&consumer).copied().filter(|&index| entry.at <= all[index].until + GAP);
                let index = going_on.unwrap_or_else(|| {
                    all.push(Outage {
                        consumer: consumer.clone(),
                        from,
                        until: 0,
                        line: entry.line,
                        failures: 0,
                        with_coordinator: 0,
                    });
                    all.len() - 1
                });
                let outage = &mut all[index];
                (outage.from, outage.until) = (outage.from.min(from), entry.at);
                // A paused process can wake with one request in flight.
                outage.failures += if entry.elapsed.is_some() { 1 } else { 2 };
                if entry.event == Event::CoordinatorSilent
                    || (entry.event == Event::ClusterSilent && by_consumer.contains_key(&Some(consumer.clone())))
                {
                    is_searching.insert(consumer.clone());
                }
                outage.with_coordinator += usize::from(is_searching.contains(&consumer));
                examples.insert(consumer.clone(), entry);
                open.insert(consumer, index);
            }
            _ => {}
        }
    }
    all.retain_mut(|outage| {
        let own = by_consumer.entry(Some(outage.consumer.clone())).or_default();
        let mut has_cost = false;
        for &index in own.iter().filter(|_| outage.failures > 1) {
            let Some(exit) = &mut stays[index].exit else { continue };
            let is_near = exit.at + MINUTE >= outage.from && exit.at <= outage.until + MINUTE;
            if is_near && matches!(exit.reason, Reason::Dropped | Reason::SessionExpired | Reason::Unreachable) {
                (exit.reason, has_cost) = (Reason::Unreachable, true);
                outage.from = outage.from.min(exit.at.saturating_sub(exit.elapsed.unwrap_or(0)));
                outage.until = outage.until.max(exit.at);
            }
        }
        let is_notable = has_cost || (outage.with_coordinator > 1 && outage.until >= outage.from + NOTABLE);
        if is_notable && own.is_empty() {
            own.push(stays.len());
            let service = examples[&outage.consumer].service.clone();
            stays.push(Stay { consumer: Some(outage.consumer.clone()), service, ..Stay::default() });
        }
        is_notable
    });
    all
}
