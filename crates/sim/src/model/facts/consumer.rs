//! What happens to a consumer's process and its membership.

use super::Reason;
use crate::config::{Client, OnError};
use crate::protocol::{Cut, ErrorCode, MemberId, Offset, PartId};
use crate::time::Micros;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ConsumerFact {
    Started,
    Stopping,
    Closed(Departure),
    Crashed,
    /// It had not stopped by the end of its grace period.
    Killed,
    Frozen(Micros),
    Thawed {
        member: Option<MemberId>,
        holds_any: bool,
    },
    Failed(Exception, Reason),
    /// Its JoinGroup was turned down, and it goes on asking.
    Refused(Exception, Reason),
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
    /// Its pattern matches other topics than it did.
    NoticedTopics,
    /// sarama gives its session up, for this reason.
    SessionFailed(Reason),
    /// librdkafka has heard nothing from its coordinator for this long.
    SessionTimedOut(Micros),
    PollOverdue(Micros),

    CommitFaulted {
        fails: bool,
    },
    CommitRetried,
    CommitFailed(Exception, Reason),
    AsyncResent,
    /// What a share consumer has said about this many records did not count.
    AcknowledgementFailed {
        part: PartId,
        count: u64,
        error: ErrorCode,
    },

    Diverged(PartId, Offset),
    RecordFailed(PartId, Offset, Reaction),
    WorkAborted,

    Paused(Vec<PartId>),
    Resumed(Vec<PartId>),
    /// The partitions were revoked, and the client has forgotten that they were paused.
    PauseForgotten(Vec<PartId>),
}

/// What the application does about a record that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reaction {
    TryAgain {
        failures: u64,
        of: u64,
        wait: Micros,
    },
    /// It has no tries left, or counts none.
    OnError(OnError),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Departure {
    Left,
    /// As a static member does.
    KeptPlace,
    /// It had no connection to its coordinator.
    Unannounced,
    /// It used `assign()`.
    NeverJoined,
}

/// A method of the application's rebalance listener.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callback {
    Assigned,
    Revoked,
    Lost,
    Setup,
    Cleanup,
    /// A cooperative rebalance has started `ConsumeClaim` for these, within one session.
    ClaimsStarted,
    ClaimsReturned,
}

/// What the client throws at the application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exception {
    CommitFailed,
    FencedInstanceId,
    GroupMaxSizeReached,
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
    /// What this client calls it. Where Java has one class for several errors, `why` tells them apart.
    pub fn name(self, client: Client, why: Reason) -> String {
        let (sarama, librdkafka) = match (self, why) {
            (Self::CommitFailed, Reason::OldGeneration) => ("ErrIllegalGeneration", "ERR_ILLEGAL_GENERATION"),
            (Self::CommitFailed, Reason::Evicted) => ("ErrUnknownMemberId", "ERR__ASSIGNMENT_LOST"),
            (Self::CommitFailed, _) => ("ErrUnknownMemberId", "ERR_UNKNOWN_MEMBER_ID"),
            (Self::FencedInstanceId, _) => ("ErrFencedInstancedId", "ERR_FENCED_INSTANCE_ID"),
            (Self::GroupMaxSizeReached, _) => ("ErrGroupMaxSizeReached", "ERR_GROUP_MAX_SIZE_REACHED"),
            (Self::InconsistentGroupProtocol, _) => ("ErrInconsistentGroupProtocol", "ERR_INCONSISTENT_GROUP_PROTOCOL"),
            (Self::InvalidProducerEpoch, _) => ("ErrInvalidProducerEpoch", "ERR_INVALID_PRODUCER_EPOCH"),
            (Self::LogTruncation, _) => ("ErrOffsetOutOfRange", "ERR__LOG_TRUNCATION"),
            (Self::NoOffsetForPartition | Self::OffsetOutOfRange, _) => {
                ("ErrOffsetOutOfRange", "ERR__AUTO_OFFSET_RESET")
            }
            (Self::ProducerFenced, _) => ("ErrProducerFenced", "ERR__FENCED"),
            (Self::RebalanceInProgress, _) => ("ErrRebalanceInProgress", "ERR_REBALANCE_IN_PROGRESS"),
            (Self::Timeout, _) => ("ErrConsumerCoordinatorNotAvailable", "ERR__WAIT_COORD"),
            (Self::RetriableCommitFailed, _) => ("ErrConsumerCoordinatorNotAvailable", "ERR_COORDINATOR_NOT_AVAILABLE"),
            // sarama has no KIP-848, and so never meets it.
            (Self::UnreleasedInstanceId, _) => ("", "ERR_UNRELEASED_INSTANCE_ID"),
        };
        match client {
            Client::Java | Client::Spring => format!("{self:?}Exception"),
            Client::Sarama => sarama.into(),
            Client::Librdkafka => librdkafka.into(),
        }
    }
}
