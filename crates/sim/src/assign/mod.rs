//! Kafka's partition assignors. Each gives the same answer as its Java class, including where that answer depends
//! on the order of a Java hash table. Where sarama or librdkafka answers otherwise, it has a variant of its own.

mod order;
mod positional;
mod round;
mod simple;
mod sticky;
mod sticky_greedy;
mod sticky_ports;
mod uniform;
mod uniform_mixed;
mod working;

use crate::protocol::Assignor;

pub(crate) use order::java_order;
pub use round::Move;
pub(crate) use round::{Applicant, Round};
pub use working::Rule;
use working::{Step, Unwatched, Witness};

impl Assignor {
    /// Each member's partitions, sorted, in the order that the members were given.
    pub(crate) fn assign(self, input: &Input) -> Assignment {
        self.work(input, &mut Unwatched)
    }

    /// The same, with each step reported.
    pub(crate) fn work(self, input: &Input, witness: &mut impl Witness) -> Assignment {
        if input.members.is_empty() {
            return Vec::new();
        }
        let mut assignment = match self {
            Self::Range | Self::ServerRange => positional::range(input, witness),
            Self::RoundRobin => positional::round_robin(input, witness),
            Self::SaramaRoundRobin => positional::sarama_round_robin(input, witness),
            Self::Sticky => sticky::assign(input, RebalanceProtocol::Eager, witness),
            Self::CooperativeSticky => sticky::assign(input, RebalanceProtocol::Cooperative, witness),
            Self::SaramaSticky => sticky_ports::sarama(input, RebalanceProtocol::Eager, witness),
            Self::SaramaCooperativeSticky => sticky_ports::sarama(input, RebalanceProtocol::Cooperative, witness),
            Self::LibrdkafkaCooperativeSticky => sticky_ports::librdkafka(input, witness),
            Self::Uniform => uniform::assign(input, witness),
            Self::Simple => simple::assign(input, witness),
        };
        assignment.iter_mut().for_each(|partitions| partitions.sort_unstable());
        assignment
    }
}

/// A cooperative assignor withholds the partitions that change hands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RebalanceProtocol {
    Eager,
    Cooperative,
}

/// An index into [`Input::topics`] and a partition number.
pub(crate) type Slot = (usize, u32);
pub(crate) type Assignment = Vec<Vec<Slot>>;

pub(crate) struct Input<'a> {
    /// Names and partition counts in Java's string order. Every one has a subscriber.
    pub topics: Vec<(&'a str, u32)>,
    /// The `hashCode` of each of those names.
    pub topic_hashes: Vec<u32>,
    pub members: Vec<Candidate<'a>>,
}

pub(crate) struct Candidate<'a> {
    pub id: &'a str,
    /// The id's `hashCode`.
    pub hash: u32,
    pub instance_id: Option<&'a str>,
    /// Sorted.
    pub topics: Vec<usize>,
    /// What the member says it held, sorted.
    pub owned: Vec<Slot>,
    pub generation: i32,
}

impl Candidate<'_> {
    fn reads(&self, topic: usize) -> bool {
        self.topics.binary_search(&topic).is_ok()
    }
}

impl Input<'_> {
    fn slots_of(&self, topic: usize) -> impl Iterator<Item = Slot> + use<> {
        (0..self.topics[topic].1).map(move |partition| (topic, partition))
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        (0..self.topics.len()).flat_map(|topic| self.slots_of(topic))
    }

    fn exists(&self, (topic, partition): Slot) -> bool {
        partition < self.topics[topic].1
    }

    fn partition_count(&self) -> usize {
        self.topics.iter().map(|&(_, partitions)| partitions as usize).sum()
    }

    fn subscriptions_are_equal(&self) -> bool {
        self.members.iter().all(|member| member.topics == self.members[0].topics)
    }

    /// For each topic, the members that read it, in the given order.
    fn subscribers(&self, order: &[usize]) -> Vec<Vec<usize>> {
        let mut subscribers = vec![Vec::new(); self.topics.len()];
        for &member in order {
            self.members[member].topics.iter().for_each(|&topic| subscribers[topic].push(member));
        }
        subscribers
    }

    fn per_slot<T: Clone>(&self, value: T) -> PerSlot<T> {
        PerSlot(self.topics.iter().map(|&(_, partitions)| vec![value.clone(); partitions as usize]).collect())
    }

    fn gather(&self, owners: &PerSlot<Option<usize>>) -> Assignment {
        let mut assignment = vec![Vec::new(); self.members.len()];
        for slot in self.slots() {
            if let Some(owner) = owners[slot] {
                assignment[owner].push(slot);
            }
        }
        assignment
    }
}

#[derive(Clone)]
struct PerSlot<T>(Vec<Vec<T>>);

impl<T> std::ops::Index<Slot> for PerSlot<T> {
    type Output = T;

    fn index(&self, (topic, partition): Slot) -> &T {
        &self.0[topic][partition as usize]
    }
}

impl<T> std::ops::IndexMut<Slot> for PerSlot<T> {
    fn index_mut(&mut self, (topic, partition): Slot) -> &mut T {
        &mut self.0[topic][partition as usize]
    }
}
