//! Leaving out what is routine, and what only repeats a failure.

use super::{Entry, Exchange, Leg, Quiet, What};
use crate::protocol::{Api, ConsumerId};
use crate::time::{Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// Routine messages in a shorter gap than this get no entry to count them.
const SHORTEST_QUIET: Micros = SECOND;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Shown,
    Counted,
    Repeat,
}

/// `handover` is how far apart a commit and the end of reading can be, and still belong together.
pub(super) fn fold(entries: Vec<Entry>, exchanges: &mut [Exchange], handover: Micros) -> Vec<Entry> {
    let fates = fates(&entries, exchanges, handover);
    let mut folded = Vec::<Entry>::new();
    let mut quiet = None::<(Micros, Quiet)>;
    for entry in entries {
        match entry.what.exchange().map(|index| (fates[index], &exchanges[index])) {
            Some((Fate::Counted, exchange)) if matches!(entry.what, What::Sent(_, Leg::Request)) => {
                quiet.get_or_insert((entry.at, Quiet::default())).1.count(exchange)
            }
            Some((Fate::Counted | Fate::Repeat, _)) => {}
            Some((Fate::Shown, _)) | None => {
                let is_long = folded.last().is_none_or(|last| entry.at - last.at >= SHORTEST_QUIET);
                folded.extend(quiet.take().filter(|_| is_long).and_then(quiet_entry));
                folded.push(entry);
            }
        }
    }
    folded.extend(quiet.and_then(quiet_entry));
    folded
}

fn quiet_entry((at, quiet): (Micros, Quiet)) -> Option<Entry> {
    (quiet.heartbeats + quiet.commits > 0).then_some(Entry { at, what: What::Quiet(quiet) })
}

impl Quiet {
    fn count(&mut self, exchange: &Exchange) {
        match exchange.api {
            Api::Heartbeat | Api::ConsumerGroupHeartbeat | Api::ShareGroupHeartbeat => {
                self.heartbeats += 1;
                self.beating.insert(exchange.id.consumer);
            }
            Api::OffsetCommit | Api::TxnOffsetCommit => self.commits += 1,
            // One that is still waiting may yet bring some.
            Api::ShareFetch => self.empty_fetches += usize::from(exchange.response.is_some()),
            _ => {}
        }
    }
}

fn fates(entries: &[Entry], exchanges: &mut [Exchange], handover: Micros) -> Vec<Fate> {
    let mut fates: Vec<Fate> =
        exchanges.iter().map(|e| if e.is_routine { Fate::Counted } else { Fate::Shown }).collect();
    let stop = |entry: &Entry| match entry.what {
        What::Stops { consumer, .. } => Some((consumer, entry.at)),
        _ => None,
    };
    let stops: BTreeSet<(ConsumerId, Micros)> = entries.iter().filter_map(stop).collect();
    // Each consumer's different failures since anything last changed for it.
    let mut failures: BTreeMap<ConsumerId, Vec<usize>> = BTreeMap::new();
    for Entry { at, what } in entries {
        let index = match *what {
            What::Sent(index, Leg::Request) => index,
            What::State { .. } | What::Coordinator(_) => {
                failures.clear();
                continue;
            }
            What::Healed { consumer, .. } | What::Cut { consumer, .. } | What::Expelled { consumer, .. } => {
                failures.remove(&consumer);
                continue;
            }
            _ => continue,
        };
        let exchange = &exchanges[index];
        let consumer = exchanges[index].id.consumer;
        if exchange.is_routine {
            // The last commit before a partition changes hands says where the next reader begins.
            let mut near = stops.range((consumer, at.saturating_sub(handover))..=(consumer, at + handover));
            if matches!(exchange.api, Api::OffsetCommit | Api::TxnOffsetCommit) && near.next().is_some() {
                fates[index] = Fate::Shown;
            }
            continue;
        }
        // Records go on flowing from other brokers between the tries.
        if matches!(exchange.api, Api::ShareFetch | Api::ShareAcknowledge) && !exchange.is_troubled() {
            failures.entry(consumer).or_default().retain(|&failed| exchanges[failed].peer != exchange.peer);
            continue;
        }
        let earlier = failures.entry(consumer).or_default();
        // Looking for the coordinator is part of every retry, whether or not it finds the same one again.
        if !exchange.is_troubled() && exchange.api != Api::FindCoordinator {
            earlier.clear();
        } else if let Some(&first) = earlier.iter().find(|&&first| ends_alike(&exchanges[first], exchange)) {
            exchanges[first].repeats.push(*at);
            fates[index] = Fate::Repeat;
        } else {
            earlier.push(index);
        }
    }
    fates
}

fn ends_alike(a: &Exchange, b: &Exchange) -> bool {
    let outcome = |one: &Exchange| (one.api, one.peer, one.was_held_up(), one.abandoned.map(|(_, error)| error));
    let [ours, theirs] = [a, b].map(|one| one.response.as_ref().map(|sent| &sent.body));
    outcome(a) == outcome(b) && ours == theirs && a.acknowledgements() == b.acknowledgements()
}
