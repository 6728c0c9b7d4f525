//! Writing records, and the transactions around them.

use super::{PartId, ProducerEpoch};
use crate::key::Key;
use crate::time::Micros;
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Acks {
    None,
    Leader,
    All,
}

/// Goes to the broker, and comes back as the response with each batch's error filled in.
#[derive(Clone, Debug)]
pub(crate) struct Produce {
    pub acks: Acks,
    pub idempotent: bool,
    pub record_bytes: u64,
    pub transaction: Option<ProducerEpoch>,
    /// When the broker stops waiting for the replicas.
    pub deadline: Micros,
    pub batches: Vec<RecordBatch>,
}

#[derive(Clone, Debug)]
pub(crate) struct RecordBatch {
    pub part: PartId,
    /// The sequence number of its first record.
    pub serial: u64,
    pub count: u64,
    /// Runs of equal keys.
    pub keys: SmallVec<[(Key, u32); 2]>,
    /// Nothing sent before it is still unanswered.
    pub is_oldest: bool,
    pub error: Option<ProduceError>,
    pub delivery: Delivery,
}

/// The producer's own notes on a batch. They ride along to save a lookup, and the broker does not read them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Delivery {
    /// Which of the producer's queues it came from.
    pub queue: usize,
    pub created_at: Micros,
    pub ready_at: Micros,
    pub attempts: u64,
    pub is_retried: bool,
    /// Which of the producer's transactions it belongs to.
    pub transaction: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProduceError {
    /// Not the broker's word: the connection was reset, because nothing listens there.
    Disconnected,
    NotLeader,
    NoLeader,
    NotEnoughReplicas,
    TimedOut,
    /// Not the broker's word: the record's delivery timeout has passed.
    Expired,
    OutOfOrder,
    Fenced,
    KeyRequired,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TransactionRequest {
    InitProducerId { transactional_id: String, timeout: Micros },
    EndTxn { producer: ProducerEpoch, commit: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TransactionResponse {
    /// The last transaction is over, and the next may begin.
    Ready {
        producer: ProducerEpoch,
        committed: bool,
    },
    ProducerFenced,
}

impl RecordBatch {
    pub const HEADER_BYTES: u64 = 61;

    pub fn serials(&self) -> Range<u64> {
        self.serial..self.serial + self.count
    }
}

impl ProduceError {
    pub fn is_retriable(self) -> bool {
        !matches!(self, Self::Fenced | Self::KeyRequired)
    }
}
