//! What each party can ask to be woken for.

use super::Incarnation;
use crate::protocol::{
    BrokerId, ConsumerId, FetchSessionId, GroupId, MemberId, Offset, PartId, SenderId, TransactionId,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Timer {
    Cluster(ClusterTimer),
    Consumer(ConsumerId, Incarnation, ConsumerTimer),
    Producer(SenderId, Incarnation),
    Coordinator(GroupId, CoordinatorTimer),
    Group(GroupId, GroupTimer),
}

/// For what goes on around a group, outside Kafka.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GroupTimer {
    Autoscale,
    EndOutage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CoordinatorTimer {
    JoinPhase,
    Session(MemberId),
    /// For the write that ends at this offset of the group's partition.
    Write(Offset),
    ExpireOffsets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClusterTimer {
    Fence(BrokerId),
    ExpireWrites,
    ExpireTransaction(TransactionId),
    /// `fetch.max.wait.ms` is over for a fetch that has less than `fetch.min.bytes`.
    ExpireFetch(FetchSessionId),
    ExpireShareFetches(GroupId),
    ExpireLocks(GroupId, PartId),
    /// A write to `__share_group_state` is done.
    ShareStateStored(GroupId, PartId),
    /// For the replica fetcher with this number.
    Replication(usize, Leg),
    ShrinkInSyncSets,
    RestoreLeaders,
    ElectUncleanly,
    Retention,
    Compaction,
}

/// A step in a follower's round trip to its leader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Leg {
    /// The leader answers the fetch that was waiting.
    Answer,
    Deliver,
    /// The follower's next fetch tells the leader how far it has got.
    Report,
    /// More has become old enough for a slow follower.
    Wake,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ConsumerTimer {
    Restart,
    /// Its grace period is over. Being frozen is no help.
    Kill,
    Bootstrap,
    Thaw,
    /// Look again, if inside `poll()`.
    Poll,
    Heartbeat,
    PollDeadline,
    RequestDeadline,
    Metadata,
    AutoCommit,
    DeferredCommit,
    StretchDone,
    /// The same for the goroutine that reads this partition.
    ClaimDone(PartId),
    WorkerDone,
    FetchExpired(BrokerId),
    /// A share consumer is to renew its locks.
    Renew,
}
