//! What a consumer does with its partitions and their records.

use super::Reason;
use crate::protocol::{LogEpoch, MemberId, Offset, PartId, PartitionOffset};
use std::ops::Range;

/// Consecutive records of one partition in the application's hands.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chunk {
    pub part: PartId,
    pub offsets: Range<Offset>,
    pub epoch: LogEpoch,
    /// Sent to the dead-letter topic instead of being processed.
    pub dead: bool,
}

impl Chunk {
    pub fn start(&self) -> PartitionOffset {
        PartitionOffset { part: self.part, offset: self.offsets.start, epoch: self.epoch }
    }
}

/// How a consumer came by a new position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Positioning {
    /// From the committed offset, or the one that the application keeps.
    Resumed,
    /// By `auto.offset.reset`.
    Reset(Reason),
    Moved(Reason),
}

/// `member` is what the consumer believes itself to be. The coordinator may know better.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ReadFact {
    /// It has been added to its group, or has changed its topics.
    Subscribed {
        is_new: bool,
    },
    Acquired {
        member: Option<MemberId>,
        parts: Vec<PartId>,
    },
    /// It goes on with partitions that it already held.
    Retained {
        member: Option<MemberId>,
        parts: Vec<PartId>,
    },
    Released {
        parts: Vec<PartId>,
        reason: Reason,
    },
    Positioned {
        member: Option<MemberId>,
        part: PartId,
        offset: Offset,
        how: Positioning,
    },
    /// Done if the transaction that its producer is about to commit does commit.
    Staged(Vec<Chunk>),

    Dropped {
        chunk: Chunk,
        reason: Reason,
    },
}
