//! Reading records. As in Kafka's fetch sessions, the broker remembers what it was asked for, and both sides name
//! only the partitions that have changed.

use super::{LogEpoch, Offset, PartId};
use crate::time::Micros;
use smallvec::SmallVec;

/// Goes to the broker, and comes back as the response with the partitions that have something to tell.
/// The broker forgets those, so the next request has to name them again.
#[derive(Clone, Debug)]
pub(crate) struct Fetch {
    /// None opens the session anew, and takes the place of any request that the broker is holding.
    pub session: Option<FetchSessionId>,
    /// Counts the consumer's requests to this broker.
    pub epoch: u32,
    pub limits: FetchLimits,
    pub partitions: SmallVec<[FetchPartition; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FetchSessionId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IsolationLevel {
    #[default]
    ReadUncommitted,
    ReadCommitted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FetchLimits {
    pub min_bytes: u64,
    pub max_wait: Micros,
    pub partition_bytes: u64,
    pub total_bytes: u64,
    pub isolation: IsolationLevel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FetchPartition {
    pub part: PartId,
    pub from: Offset,
    /// None from a client that does not check for truncation.
    pub epoch: Option<LogEpoch>,
    pub answer: FetchAnswer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FetchAnswer {
    Nothing,
    Records {
        end: Offset,
        epoch: LogEpoch,
    },
    /// The broker says so, or the connection was reset because it is down.
    NotLeader,
    OutOfRange,
    /// The log that was being read has been cut here.
    Diverged {
        end: Offset,
        epoch: LogEpoch,
    },
}
