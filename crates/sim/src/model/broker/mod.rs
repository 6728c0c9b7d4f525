//! The cluster: topics, their partitions and the brokers that hold them.

mod chores;
mod cleanup;
mod controller;
mod divergence;
pub(crate) mod log;
mod metadata;
mod replication;
mod topics;
mod transactions;
mod writes;

pub(super) use chores::Chore;
pub(super) use replication::{Leg, Link};
pub(crate) use transactions::Transaction;
pub(super) use transactions::{OpenTransaction, TransactionAsk, TransactionId, TransactionReply, TransactionRequest};
pub(super) use writes::{WaitingWrites, WriteError, WriteRequest};

use super::{BrokerId, ConsumerId, Offset, PartId, SenderId, TopicId, World};
use crate::config::TopicConfig;
use crate::scenario::plan::Poison;
use crate::short_queue::ShortQueue;
use crate::time::Micros;
use log::{Log, Span};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BrokerState {
    #[default]
    Up,
    Stopped,
    Crashed,
    /// Started again, and waiting for its old registration to expire.
    Starting,
}

#[derive(Clone, Default)]
pub(crate) struct Broker {
    pub state: BrokerState,
    /// When the controller will notice that it has crashed.
    pub fenced_at: Option<Micros>,
    pub slow_by: Micros,
    crashed_last: bool,
}

#[derive(Clone)]
pub(crate) struct Topic {
    pub name: String,
    pub config: Rc<TopicConfig>,
    /// Empty before it is created and after it is removed.
    pub partitions: Vec<PartId>,
    pub removed: bool,
}

impl Topic {
    pub(super) fn new(name: &str, config: Rc<TopicConfig>) -> Self {
        Self { name: name.into(), config, partitions: Vec::new(), removed: false }
    }
}

#[derive(Clone)]
pub(crate) struct Replica {
    pub broker: BrokerId,
    /// How much of the leader's log it has.
    pub end: Offset,
    /// How much the leader knows it to have.
    reported: Option<Offset>,
    pub in_sync: bool,
    /// Out of the ISR, but known to have every committed record.
    pub eligible: bool,
    /// Listed on its link as having something to copy.
    queued: bool,
    /// What it holds beyond `end` that the leader does not, until it truncates.
    tail: Option<Box<divergence::Tail>>,
}

impl Replica {
    pub fn diverged(&self) -> &[Span] {
        self.tail.as_ref().map_or(&[], |tail| &tail.spans)
    }
}

#[derive(Clone)]
pub(crate) struct Partition {
    pub topic: TopicId,
    pub number: u32,
    /// The leader's log, which a follower has a prefix of.
    pub log: Log,
    pub high_watermark: Offset,
    pub leader: Option<BrokerId>,
    pub leader_epoch: u32,
    pub replicas: SmallVec<[Replica; 3]>,
    pub min_in_sync: usize,
    epoch_start: Offset,
    pub elected_at: Micros,
    last_leader: BrokerId,
    /// Writes that wait for the high watermark: the offset to reach, the request, and the batch within it.
    waiters: ShortQueue<(Offset, u64, usize)>,
    /// The next serial number due from each idempotent producer.
    sequences: SmallVec<[(SenderId, u64); 1]>,
    pub(super) open_transactions: Vec<OpenTransaction>,
    /// Consumers whose fetches may be waiting here.
    pub(super) readers: SmallVec<[ConsumerId; 2]>,
    pub poison: BTreeMap<Offset, Poison>,
}

impl Partition {
    pub fn last_stable(&self) -> Offset {
        self.open_transactions.iter().map(|open| open.first).fold(self.high_watermark, Offset::min)
    }

    pub fn visible_end(&self, read_committed: bool) -> Offset {
        if read_committed { self.last_stable() } else { self.high_watermark }
    }

    pub fn in_sync(&self) -> impl Iterator<Item = BrokerId> {
        self.replicas.iter().filter(|replica| replica.in_sync).map(|replica| replica.broker)
    }

    pub fn under_min_in_sync(&self) -> bool {
        self.in_sync().count() < self.min_in_sync
    }

    pub fn is_undecided(&self, offset: Offset) -> bool {
        self.undecided().any(|records| records.contains(offset))
    }

    /// The records of each open transaction.
    pub fn undecided(&self) -> impl Iterator<Item = &crate::ranges::RangeSet> {
        self.open_transactions.iter().map(|open| &open.records)
    }
}

impl World {
    pub(crate) fn is_up(&self, broker: BrokerId) -> bool {
        self.brokers[broker].state == BrokerState::Up
    }

    /// The leader, if it can answer.
    pub(crate) fn live_leader(&self, part: PartId) -> Option<BrokerId> {
        self.partitions[part].leader.filter(|&leader| self.is_up(leader))
    }

    pub(crate) fn part(&self, topic: TopicId, number: u32) -> Option<PartId> {
        self.topics[topic].partitions.get(number as usize).copied()
    }

    /// Every partition of a topic that still exists.
    pub(crate) fn live_parts(&self) -> Vec<PartId> {
        self.topics.iter().flat_map(|topic| topic.partitions.iter().copied()).collect()
    }
}
