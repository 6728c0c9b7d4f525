//! How a share consumer takes records from a partition's leader, and says what became of them (KIP-932).

use super::{ErrorCode, GroupId, LogEpoch, Offset, PartId};
use crate::time::Micros;
use std::ops::Range;

/// `share.acquire.mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AcquireMode {
    /// Whole batches, even beyond `max.poll.records`.
    BatchOptimized,
    RecordLimit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AcknowledgeType {
    Accept,
    Release,
    Reject,
    Renew,
}

impl AcknowledgeType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Accept => "ACCEPT",
            Self::Release => "RELEASE",
            Self::Reject => "REJECT",
            Self::Renew => "RENEW",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Acknowledgement {
    pub part: PartId,
    pub offsets: Range<Offset>,
    pub kind: AcknowledgeType,
}

/// Consecutive records that a fetch has locked, all on the same delivery.
#[derive(Clone, Debug, PartialEq)]
pub struct AcquiredRecords {
    pub part: PartId,
    pub offsets: Range<Offset>,
    pub delivery_count: u64,
    pub epoch: LogEpoch,
}

/// A member's dealings with one broker. Its locks there last no longer than this does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShareSession {
    pub group: GroupId,
    /// Counts its requests.
    pub epoch: i32,
}

impl ShareSession {
    pub const OPEN: i32 = 0;
    pub const CLOSE: i32 = -1;
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShareFetch {
    pub session: ShareSession,
    /// Sorted.
    pub parts: Vec<PartId>,
    pub acknowledgements: Vec<Acknowledgement>,
    /// Zero in one that only acknowledges, or only changes the session's partitions.
    pub max_records: u64,
    pub max_wait: Micros,
    pub mode: AcquireMode,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShareFetched {
    pub acquired: Vec<AcquiredRecords>,
    pub refused: Refusals,
    /// Those of the partitions that the broker does not lead.
    pub not_led: Vec<PartId>,
}

/// A partition's acknowledgements are taken or refused together.
pub type Refusals = Vec<(PartId, ErrorCode)>;
