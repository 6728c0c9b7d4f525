//! A stretch of a group's trace as a sequence diagram tells it: who said what to whom, and who was reading meanwhile.

mod causes;
mod exchange;
mod fold;
mod letters;
mod names;
mod readers;
mod standing;

pub use exchange::{Exchange, ExchangeId, Leg, Passage, Sent};
pub use letters::Letter;
pub use names::Names;
pub use standing::{Presence, Standing};

use super::Stretch;
use crate::Run;
use crate::config::GroupType;
use crate::message::Message;
use crate::protocol::{Api, BrokerId, ConsumerId, Cut, Expulsion, GroupState, PartId, Traced, TracedKind};
use crate::time::{Micros, SECOND};
use std::collections::BTreeSet;

/// A heartbeat or a commit that has had no answer for this long is no longer routine.
const PATIENCE: Micros = SECOND;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Folding {
    #[default]
    Routine,
    Nothing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sequence {
    pub from: Micros,
    pub until: Micros,
    pub names: Names,
    pub opening: Standing,
    /// In order of time.
    pub entries: Vec<Entry>,
    pub exchanges: Vec<Exchange>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub at: Micros,
    pub what: What,
}

/// A `usize` is an index into [`Sequence::exchanges`].
#[derive(Clone, Debug, PartialEq)]
pub enum What {
    Sent(usize, Leg),
    /// After being held up.
    Arrived(usize, Leg),
    Abandoned(usize),
    State {
        state: GroupState,
        generation: i32,
    },
    Coordinator(Option<BrokerId>),
    Expelled {
        consumer: ConsumerId,
        cause: Expulsion,
    },
    Cut {
        consumer: ConsumerId,
        from: Cut,
    },
    Healed {
        consumer: ConsumerId,
    },
    Reads {
        consumer: ConsumerId,
        parts: Vec<PartId>,
    },
    Stops {
        consumer: ConsumerId,
        parts: Vec<PartId>,
    },
    /// They are taken from it without its knowing.
    Loses {
        consumer: ConsumerId,
        parts: Vec<PartId>,
    },
    /// Its process has begun, and an `Event` says so.
    Started {
        consumer: ConsumerId,
    },
    Ended {
        consumer: ConsumerId,
    },
    /// A cause of what follows, in the log's words.
    Event {
        kind: super::EventKind,
        message: Message,
        consumers: Vec<ConsumerId>,
    },
    Quiet(Quiet),
}

/// The routine messages that are folded away between two entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quiet {
    pub heartbeats: usize,
    pub commits: usize,
    /// A share consumer's, which brought no records.
    pub empty_fetches: usize,
    pub beating: BTreeSet<ConsumerId>,
}

impl What {
    pub fn exchange(&self) -> Option<usize> {
        match *self {
            Self::Sent(index, _) | Self::Arrived(index, _) | Self::Abandoned(index) => Some(index),
            _ => None,
        }
    }

    /// Within an instant a cause comes first, and the end of a process last.
    fn turn(&self) -> u8 {
        match self {
            Self::Event { .. } | Self::Started { .. } | Self::Expelled { .. } | Self::Cut { .. } => 0,
            Self::Ended { .. } => 2,
            _ => 1,
        }
    }
}

impl Sequence {
    /// The one consumer that an entry is about.
    pub fn consumer_of(&self, what: &What) -> Option<ConsumerId> {
        match *what {
            What::Sent(index, _) | What::Arrived(index, _) | What::Abandoned(index) => {
                Some(self.exchanges[index].id.consumer)
            }
            What::Expelled { consumer, .. }
            | What::Cut { consumer, .. }
            | What::Healed { consumer }
            | What::Reads { consumer, .. }
            | What::Stops { consumer, .. }
            | What::Loses { consumer, .. }
            | What::Started { consumer }
            | What::Ended { consumer } => Some(consumer),
            What::State { .. } | What::Coordinator(_) | What::Event { .. } | What::Quiet(_) => None,
        }
    }
}

#[doc(hidden)]
impl Run {
    /// Of a stretch that the run has been through.
    pub fn sequence(&self, stretch: &Stretch, folding: Folding) -> Sequence {
        let history = &self.history;
        let group = stretch.group;
        let during = stretch.from..stretch.until;
        let names = self.names(group);
        let latency = self.scenario().plan().cluster.latency;
        let landmarks: Vec<&Traced> = history.protocol.landmarks(group, stretch.from).collect();
        let (mut exchanges, indices) = exchange::pair(&stretch.entries, coordinator(&landmarks));
        exchange::mark_routine(&mut exchanges, stretch.until.saturating_sub(PATIENCE + 8 * latency));
        let (mut reading, mut readers) = match names.group_type {
            GroupType::Consumer => {
                readers::changes(history.readers.get(group).into_iter().flat_map(|all| all.iter_enumerated()), &during)
            }
            GroupType::Share => {
                let own = history.sharers.iter().filter(|((theirs, ..), _)| *theirs == group);
                readers::changes(own.map(|(&(_, part, _), changes)| (part, changes)), &during)
            }
        };
        // The history has one reader for a partition, so it loses sight of an outsider whenever a member reads too.
        let outsiders = self.outsiders(&names, &exchanges);
        reading.retain(|consumer, _| !outsiders.contains(consumer));
        readers.retain(|entry| {
            !matches!(entry.what, What::Reads { consumer, .. } | What::Stops { consumer, .. } if outsiders.contains(&consumer))
        });

        let paired = stretch.entries.iter().zip(indices.iter().map(|index| index.map(|at| (at, &exchanges[at]))));
        let traced = landmarks.iter().map(|&traced| (traced, None)).chain(paired);
        let mut entries = causes::entries(history.events.iter(), group, &names);
        entries.extend(healings(landmarks.iter().copied().chain(&stretch.entries)));
        entries.extend(readers::with_losses(readers, &stretch.entries));
        entries.extend(traced.filter_map(|(traced, exchange)| entry(traced, exchange)));
        entries.retain(|entry| entry.at < during.end);
        entries.sort_by_key(|entry| (entry.at, entry.what.turn()));

        let mut opening = Standing::new(reading, names.latecomers.clone(), outsiders);
        for entry in entries.drain(..entries.partition_point(|entry| entry.at < during.start)) {
            opening.apply(&entry.what, &exchanges);
        }
        if names.group_type == GroupType::Share {
            drop_unchanged_states(&mut entries, opening.state);
        }
        if folding == Folding::Routine {
            entries = fold::fold(entries, &mut exchanges, 8 * latency);
        }
        Sequence { from: during.start, until: during.end, names, opening, entries, exchanges }
    }

    /// Those that use `assign()`, and do nothing as members in these exchanges.
    fn outsiders(&self, names: &Names, exchanges: &[Exchange]) -> BTreeSet<ConsumerId> {
        let is_outsider = |&id: &ConsumerId| {
            let is_of_member = |exchange: &Exchange| {
                exchange.id.consumer == id
                    && matches!(exchange.api, Api::JoinGroup | Api::Heartbeat | Api::ConsumerGroupHeartbeat)
            };
            self.world.consumers.get(id).is_some_and(|consumer| consumer.config().app.is_standalone())
                && !exchanges.iter().any(is_of_member)
        };
        names.consumers().filter(is_outsider).collect()
    }
}

/// A share group enters Stable anew with every epoch, and is never in any state between.
fn drop_unchanged_states(entries: &mut Vec<Entry>, mut current: GroupState) {
    entries.retain(|entry| match entry.what {
        What::State { state, .. } => std::mem::replace(&mut current, state) != state,
        _ => true,
    });
}

fn coordinator(landmarks: &[&Traced]) -> Option<BrokerId> {
    let broker = |traced: &&Traced| if let TracedKind::Coordinator(broker) = traced.kind { Some(broker) } else { None };
    landmarks.iter().rev().find_map(broker).flatten()
}

/// The end of each cut that no later one replaces.
fn healings<'a>(trace: impl Iterator<Item = &'a Traced>) -> Vec<Entry> {
    let mut ends: Vec<Entry> = Vec::new();
    for traced in trace {
        if let TracedKind::Cut { consumer, until, .. } = traced.kind {
            ends.retain(|end| end.at <= traced.at || end.what != What::Healed { consumer });
            ends.push(Entry { at: until, what: What::Healed { consumer } });
        }
    }
    ends
}

fn entry(traced: &Traced, exchange: Option<(usize, &Exchange)>) -> Option<Entry> {
    let what = match traced.kind {
        TracedKind::Request { .. } => What::Sent(exchange?.0, Leg::Request),
        TracedKind::Response { .. } => What::Sent(exchange?.0, Leg::Response),
        TracedKind::Stalled { .. } => return None,
        TracedKind::Delivered { .. } => {
            let (index, exchange) = exchange?;
            let is_request = exchange.leg(Leg::Request).is_some_and(|leg| leg.1 == Passage::Late(traced.at));
            What::Arrived(index, if is_request { Leg::Request } else { Leg::Response })
        }
        TracedKind::Abandoned { .. } => What::Abandoned(exchange?.0),
        TracedKind::Cut { consumer, from, .. } => What::Cut { consumer, from },
        TracedKind::State { state, generation } => What::State { state, generation },
        TracedKind::Expelled { consumer, cause } => What::Expelled { consumer, cause },
        TracedKind::Coordinator(broker) => What::Coordinator(broker),
    };
    Some(Entry { at: traced.at, what })
}
