//! What happens to a group, mostly in its coordinator.

use crate::assign::Round;
use crate::config::ConsumerConfig;
use crate::protocol::{
    Assignor, BrokerId, ConsumerId, Expulsion, GroupProtocol, GroupState, MemberId, Offset, PartId, PartitionOffset,
};
use crate::time::Micros;
use std::rc::Rc;

/// What began a rebalance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Joined(ConsumerId),
    Rejoined(ConsumerId),
    Left(ConsumerId),
    Partitions,
    /// A share group's partitions have become ready to assign.
    Initialized,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResetRefusal {
    NoCoordinator,
    Active(GroupState),
    NothingToShift,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum GroupFact {
    Added {
        committed: Vec<PartitionOffset>,
    },
    Configured {
        old: Rc<ConsumerConfig>,
    },
    Removed,
    RollingRestart {
        surges: bool,
    },
    Replacing {
        old: ConsumerId,
        new: ConsumerId,
        startup: Micros,
    },
    /// The autoscaler has changed the number of consumers.
    Scaled {
        from: usize,
        to: usize,
        lag: Option<u64>,
    },
    OutageBegan(Micros),
    OutageEnded,
    /// No member could call `enforceRebalance()`.
    RebalanceRefused,
    /// Where the application moved its positions to, if it held any.
    Sought(Vec<(PartId, Offset)>),

    Entered {
        state: GroupState,
        generation: i32,
    },
    CoordinatorLost,
    CoordinatorElected(BrokerId),
    Migrated(GroupProtocol),

    Forming {
        delay: Micros,
    },
    /// A classic rebalance has begun. Without members nobody hears of it.
    Preparing {
        cause: Cause,
        members: usize,
    },
    AllJoined {
        leader: ConsumerId,
        generation: i32,
        assignor: Assignor,
    },
    EpochRaised {
        epoch: i32,
        cause: Cause,
    },
    /// An assignor ran. A classic group may yet start over before anyone hears its answer.
    Assigned(Rc<Round>),
    TargetComputed {
        epoch: i32,
        assignor: Assignor,
        moving: usize,
    },
    ToldToRevoke {
        consumer: ConsumerId,
        parts: Vec<PartId>,
    },
    Granted {
        consumer: ConsumerId,
        parts: Vec<PartId>,
    },
    /// `withheld` is what a cooperative round has taken away for the next to hand over.
    Rebalanced {
        protocol: GroupProtocol,
        generation: i32,
        assignor: Assignor,
        total: usize,
        withheld: Vec<PartId>,
    },
    /// A share group begins the run with its members in place.
    SharesSeated,
    /// Every member of a share group has its share of this epoch.
    SharesSettled {
        epoch: i32,
    },
    Emptied,

    Expelled {
        consumer: ConsumerId,
        cause: Expulsion,
    },
    MemberRemoved(MemberId),
    /// A static member has come back under its instance id.
    MemberReplaced {
        old: MemberId,
        by: ConsumerId,
    },

    OffsetsStored {
        by: Option<ConsumerId>,
        base: Offset,
        offsets: Vec<PartitionOffset>,
    },
    CommitRewound {
        by: ConsumerId,
        part: PartId,
        from: Offset,
        to: Offset,
    },
    OffsetsReset(Vec<PartitionOffset>),
    ResetRefused(ResetRefusal),
    OffsetsExpired(Vec<PartId>),
}
