//! How things stand between two entries of a sequence.

use super::{Exchange, Leg, What};
use crate::protocol::{BrokerId, ConsumerId, Cut, GroupState};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub state: GroupState,
    /// The coordinator's broker, where it is known.
    pub broker: Option<BrokerId>,
    /// Whether no broker does the coordinator's job.
    pub is_down: bool,
    /// How many partitions each consumer reads.
    reading: BTreeMap<ConsumerId, usize>,
    absent: BTreeSet<ConsumerId>,
    outsiders: BTreeSet<ConsumerId>,
    expelled: BTreeSet<ConsumerId>,
    cuts: BTreeMap<ConsumerId, Cut>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Reading,
    NotReading,
    /// It is out of the group and has not asked to come back. It may well be working still.
    Expelled,
    /// It uses `assign()`, so what it reads is no business of the group.
    Outside,
    NotRunning,
}

impl Standing {
    pub(super) fn new(
        reading: BTreeMap<ConsumerId, usize>,
        absent: BTreeSet<ConsumerId>,
        outsiders: BTreeSet<ConsumerId>,
    ) -> Self {
        Self { reading, absent, outsiders, ..Self::default() }
    }

    pub fn apply(&mut self, what: &What, exchanges: &[Exchange]) {
        match *what {
            What::State { state, .. } => self.state = state,
            What::Coordinator(broker) => {
                self.broker = broker;
                self.is_down = broker.is_none();
            }
            What::Cut { consumer, from } => _ = self.cuts.insert(consumer, from),
            What::Healed { consumer } => _ = self.cuts.remove(&consumer),
            What::Reads { consumer, ref parts } => *self.reading.entry(consumer).or_default() += parts.len(),
            What::Stops { consumer, ref parts } | What::Loses { consumer, ref parts } => {
                *self.reading.entry(consumer).or_default() -= parts.len()
            }
            // After a restart it is the old process's membership that runs out, and the new one is not affected.
            What::Expelled { consumer, .. } if !self.absent.contains(&consumer) => _ = self.expelled.insert(consumer),
            What::Started { consumer } => _ = self.absent.remove(&consumer),
            What::Ended { consumer } => {
                self.absent.insert(consumer);
                self.expelled.remove(&consumer);
            }
            What::Sent(index, leg) if exchanges[index].is_joining() => {
                let consumer = exchanges[index].id.consumer;
                self.expelled.remove(&consumer);
                if leg == Leg::Request {
                    self.absent.remove(&consumer);
                }
            }
            _ => {}
        }
    }

    pub fn presence(&self, consumer: ConsumerId) -> Presence {
        if self.outsiders.contains(&consumer) && !self.absent.contains(&consumer) {
            Presence::Outside
        } else if self.reading.get(&consumer).is_some_and(|&count| count > 0) {
            Presence::Reading
        } else if self.absent.contains(&consumer) {
            Presence::NotRunning
        } else if self.expelled.contains(&consumer) {
            Presence::Expelled
        } else {
            Presence::NotReading
        }
    }

    pub fn cut(&self, consumer: ConsumerId) -> Option<Cut> {
        self.cuts.get(&consumer).copied()
    }
}
