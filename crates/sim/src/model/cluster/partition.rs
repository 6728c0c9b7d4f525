//! A partition and its replicas.

use super::divergence::Tail;
use super::fetch::Waiting;
use super::log::{Log, Span};
use super::transactions::OpenTransaction;
use crate::protocol::{BrokerId, IsolationLevel, Offset, SenderId, TopicId};
use crate::scenario::plan::Poison;
use crate::short_queue::ShortQueue;
use crate::time::Micros;
use smallvec::SmallVec;
use std::collections::BTreeMap;

#[derive(Clone)]
pub(crate) struct Replica {
    pub broker: BrokerId,
    /// How much of the leader's log it has.
    pub end: Offset,
    /// How much the leader knows it to have.
    pub(super) reported: Option<Offset>,
    pub in_sync: bool,
    /// Out of the ISR, but known to have every committed record.
    pub eligible: bool,
    /// Listed by its fetcher as having something to copy.
    pub(super) queued: bool,
    /// What it holds beyond `end` that the leader does not, until it truncates.
    pub(super) tail: Option<Box<Tail>>,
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
    pub(super) epoch_start: Offset,
    pub elected_at: Micros,
    pub(super) last_leader: BrokerId,
    /// Writes that wait for the high watermark: the offset to reach, the request, and the batch within it.
    pub(super) waiters: ShortQueue<(Offset, u64, usize)>,
    /// The next serial number due from each idempotent producer.
    pub(super) sequences: SmallVec<[(SenderId, u64); 1]>,
    pub(super) open_transactions: Vec<OpenTransaction>,
    /// Fetch sessions that have read all there is.
    pub(super) fetches: SmallVec<[Waiting; 2]>,
    pub poison: BTreeMap<Offset, Poison>,
}

impl Partition {
    pub fn last_stable(&self) -> Offset {
        self.open_transactions.iter().map(|open| open.first).fold(self.high_watermark, Offset::min)
    }

    pub fn visible_end(&self, isolation: IsolationLevel) -> Offset {
        match isolation {
            IsolationLevel::ReadCommitted => self.last_stable(),
            IsolationLevel::ReadUncommitted => self.high_watermark,
        }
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
