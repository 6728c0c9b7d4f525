//! The errors that a response can carry.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ErrorCode {
    NotCoordinator,
    CoordinatorNotAvailable,
    CoordinatorLoadInProgress,
    MemberIdRequired,
    RebalanceInProgress,
    IllegalGeneration,
    UnknownMemberId,
    FencedInstanceId,
    UnreleasedInstanceId,
    InconsistentGroupProtocol,
    GroupMaxSizeReached,
    FencedMemberEpoch,
    StaleMemberEpoch,
    InvalidProducerEpoch,
    UnstableOffsetCommit,
    NotLeaderOrFollower,
    InvalidRecordState,
    ShareSessionNotFound,
    /// The client's own finding: the request had no answer in time.
    RequestTimedOut,
    /// The client's own finding: the connection closed before the answer came.
    NetworkException,
}

impl ErrorCode {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotCoordinator => "NOT_COORDINATOR",
            Self::CoordinatorNotAvailable => "COORDINATOR_NOT_AVAILABLE",
            Self::CoordinatorLoadInProgress => "COORDINATOR_LOAD_IN_PROGRESS",
            Self::MemberIdRequired => "MEMBER_ID_REQUIRED",
            Self::RebalanceInProgress => "REBALANCE_IN_PROGRESS",
            Self::IllegalGeneration => "ILLEGAL_GENERATION",
            Self::UnknownMemberId => "UNKNOWN_MEMBER_ID",
            Self::FencedInstanceId => "FENCED_INSTANCE_ID",
            Self::UnreleasedInstanceId => "UNRELEASED_INSTANCE_ID",
            Self::InconsistentGroupProtocol => "INCONSISTENT_GROUP_PROTOCOL",
            Self::GroupMaxSizeReached => "GROUP_MAX_SIZE_REACHED",
            Self::FencedMemberEpoch => "FENCED_MEMBER_EPOCH",
            Self::StaleMemberEpoch => "STALE_MEMBER_EPOCH",
            Self::InvalidProducerEpoch => "INVALID_PRODUCER_EPOCH",
            Self::UnstableOffsetCommit => "UNSTABLE_OFFSET_COMMIT",
            Self::NotLeaderOrFollower => "NOT_LEADER_OR_FOLLOWER",
            Self::InvalidRecordState => "INVALID_RECORD_STATE",
            Self::ShareSessionNotFound => "SHARE_SESSION_NOT_FOUND",
            Self::RequestTimedOut => "REQUEST_TIMED_OUT",
            Self::NetworkException => "NETWORK_EXCEPTION",
        }
    }

    /// Whether the client has to look for its coordinator again.
    pub fn loses_coordinator(self) -> bool {
        matches!(
            self,
            Self::NotCoordinator | Self::CoordinatorNotAvailable | Self::RequestTimedOut | Self::NetworkException
        )
    }

    /// Whether the same request may succeed later.
    pub fn is_retriable(self) -> bool {
        self.loses_coordinator()
            || matches!(self, Self::CoordinatorLoadInProgress | Self::UnstableOffsetCommit | Self::NotLeaderOrFollower)
    }
}
