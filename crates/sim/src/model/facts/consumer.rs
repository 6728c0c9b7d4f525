//! What happens to a consumer's process and its membership.

use super::Reason;
use crate::config::OnError;
use crate::protocol::{Cut, MemberId, Offset, PartId};
use crate::time::Micros;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ConsumerFact {
    Started,
    Stopping,
    Closed(Departure),
    Crashed,
    Frozen(Micros),
    Thawed {
        member: Option<MemberId>,
        holds_any: bool,
    },
    Failed(Exception, Reason),
    /// It was already as the action wanted it.
    Unchanged,

    Cut {
        from: Cut,
        length: Micros,
    },
    /// No cut is left.
    Healed,
    /// It has given up a connection over which its coordinator has not answered.
    CoordinatorSilent,

    Callback(Callback, Vec<PartId>),
    Revoked(Vec<PartId>),
    Lost(Vec<PartId>),
    RebalanceRequested,
    NoticedPartitions,
    PollOverdue(Micros),

    CommitFaulted {
        fails: bool,
    },
    CommitRetried,
    CommitFailed(Exception, Reason),
    AsyncResent,

    Diverged(PartId, Offset),
    RecordFailed(PartId, Offset, OnError),
    WorkAborted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Departure {
    Left,
    /// As a static member does.
    KeptPlace,
    /// It had no connection to its coordinator.
    Unannounced,
}

/// A method of the application's rebalance listener.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callback {
    Assigned,
    Revoked,
    Lost,
}

/// What the client throws at the application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exception {
    CommitFailed,
    FencedInstanceId,
    InconsistentGroupProtocol,
    InvalidProducerEpoch,
    LogTruncation,
    NoOffsetForPartition,
    OffsetOutOfRange,
    ProducerFenced,
    RebalanceInProgress,
    RetriableCommitFailed,
    Timeout,
    UnreleasedInstanceId,
}

impl Exception {
    /// The Java client's class.
    pub fn name(self) -> String {
        format!("{self:?}Exception")
    }
}
