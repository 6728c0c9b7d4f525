//! Why something happened to a consumer, a commit or a position.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reason {
    /// The committed offset was behind, for none of the reasons below.
    #[default]
    Unknown,
    Crashed,
    Killed,
    Stopped,
    Frozen,
    Disconnected,
    Evicted,
    PollOverdue,
    Revoked,
    /// Another process has taken the same instance id or transactional id.
    Replaced,
    Reset,
    Expired,
    Seek,
    Retried,
    Skipped,
    Aborted,
    CommitFailed,
    NoOffset,
    OutOfRange,
    Truncated,
    NotAMember,
    OldGeneration,
    Rebalancing,
    Unreachable,
    TransactionExpired,
    NoCommonAssignor,
    InstanceInUse,
    HeartbeatsFailed,
    /// A revoked claim did not return within the rebalance timeout.
    ClaimOverdue,
    /// It commits from outside a group that has members.
    Outsider,
    GroupFull,
}
