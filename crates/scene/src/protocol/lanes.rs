//! Which consumers get a lane of their own. In a large group the rest share one.

use offsetlab_sim::protocol::{Api, ConsumerId, Request};
use offsetlab_sim::view::protocol::{Leg, Presence, Sequence, What};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// How many stand beside a crowd.
const MOST_SINGLED_OUT: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Lane {
    One(ConsumerId),
    Crowd(Vec<ConsumerId>),
}

/// Why a consumer is worth following, the weakest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Member,
    Troubled,
    Leader,
    /// Something was done to it.
    Subject,
}

impl Lane {
    pub fn consumers(&self) -> &[ConsumerId] {
        match self {
            Self::One(consumer) => std::slice::from_ref(consumer),
            Self::Crowd(consumers) => consumers,
        }
    }
}

pub(super) fn choose(sequence: &Sequence, most: usize) -> Vec<Lane> {
    let is_there = |&consumer: &ConsumerId| sequence.opening.presence(consumer) != Presence::NotRunning;
    let mut parts: BTreeMap<ConsumerId, _> =
        sequence.names.consumers().filter(is_there).map(|consumer| (consumer, (Part::Member, 0))).collect();
    let mut leader = None;
    for entry in &sequence.entries {
        let part = part_in(sequence, &entry.what);
        let consumers = match &entry.what {
            What::Event { consumers, .. } => consumers.clone(),
            what => Vec::from_iter(sequence.consumer_of(what)),
        };
        for consumer in consumers {
            let known = parts.entry(consumer).or_insert((Part::Member, 0));
            match part {
                Part::Member => {}
                Part::Leader => leader = Some(consumer),
                Part::Troubled | Part::Subject => *known = (part, entry.at).max(*known),
            }
        }
    }
    if parts.len() <= most {
        return parts.into_keys().map(Lane::One).collect();
    }
    let mut ranked: Vec<ConsumerId> = parts.keys().copied().collect();
    ranked.sort_by_key(|consumer| Reverse(parts[consumer]));
    // The latest subject, then the leader, however many other subjects there are.
    let first = ranked.first().copied();
    let mut own = BTreeSet::new();
    for consumer in first.into_iter().chain(leader).chain(ranked) {
        if own.len() < MOST_SINGLED_OUT.min(most - 1) {
            own.insert(consumer);
        }
    }
    let crowd = parts.into_keys().filter(|consumer| !own.contains(consumer)).collect();
    own.into_iter().map(Lane::One).chain([Lane::Crowd(crowd)]).collect()
}

fn part_in(sequence: &Sequence, what: &What) -> Part {
    match *what {
        What::Event { .. } | What::Expelled { .. } | What::Cut { .. } => Part::Subject,
        What::Abandoned(_) => Part::Troubled,
        What::Sent(index, Leg::Request) => {
            let exchange = &sequence.exchanges[index];
            match exchange.request.as_ref().map(|sent| &*sent.body) {
                Some(Request::SyncGroup { assignments, .. }) if !assignments.is_empty() => Part::Leader,
                _ if exchange.api == Api::OffsetCommit && exchange.is_troubled() => Part::Troubled,
                _ if !exchange.acknowledgements().is_empty() && exchange.is_troubled() => Part::Troubled,
                _ => Part::Member,
            }
        }
        _ => Part::Member,
    }
}
