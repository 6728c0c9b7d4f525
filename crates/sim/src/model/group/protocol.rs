//! What consumers and their coordinator say to each other.

use crate::assign::Assignor;
use crate::config::ConsumerConfig;
use crate::model::consumer::Commit;
use crate::model::{BrokerId, ConsumerId, Life, Offset, PartId};
use std::rc::Rc;

/// A consumer, and which of its successive memberships this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MemberId {
    pub consumer: ConsumerId,
    pub serial: u32,
}

/// What a member says about itself when it joins.
#[derive(Clone)]
pub(crate) struct Subscription {
    /// The member id as Kafka spells it.
    pub text: Rc<str>,
    pub instance: Option<Rc<str>>,
    pub config: Rc<ConsumerConfig>,
    /// What it holds now, and the generation that gave it.
    pub owned: (Vec<PartId>, i32),
    /// What the eager sticky assignor remembers, which outlasts giving it up.
    pub remembered: (Vec<PartId>, i32),
}

#[derive(Clone)]
pub(in crate::model) struct Request {
    pub member: MemberId,
    pub life: Life,
    /// The broker that the consumer takes for its coordinator.
    pub broker: Option<BrokerId>,
    /// The generation, or under KIP-848 the member epoch.
    pub generation: i32,
    pub ask: Ask,
}

#[derive(Clone)]
pub(in crate::model) enum Ask {
    Join {
        subscription: Rc<Subscription>,
        is_new: bool,
    },
    /// The leader's carries everyone's partitions.
    Sync(Vec<(MemberId, Vec<PartId>)>),
    Heartbeat,
    Leave,
    /// KIP-848's heartbeat, which also joins and acknowledges.
    Reconcile(Rc<Subscription>),
    Commit(Commit),
    FetchOffsets(Vec<PartId>),
}

#[derive(Clone)]
pub(in crate::model) enum Reply {
    Join(Result<Joined, GroupError>),
    Sync(Result<Vec<PartId>, GroupError>),
    /// With the generation that the heartbeat named.
    Heartbeat(i32, Result<(), GroupError>),
    Reconcile(Result<(i32, Vec<PartId>), GroupError>),
    Commit(Commit, Result<(), GroupError>),
    Offsets(Result<FetchedOffsets, GroupError>),
}

/// Each partition's committed offset and the era of the log that it was read in.
pub(in crate::model) type FetchedOffsets = Vec<(PartId, Option<(Offset, usize)>)>;

type Roster = Vec<(MemberId, Rc<Subscription>)>;

#[derive(Clone)]
pub(in crate::model) struct Joined {
    pub generation: i32,
    pub assignor: Assignor,
    /// For the leader: every member, and whether it is to assign them anew.
    pub members: Option<(Roster, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::model) enum GroupError {
    Unavailable,
    RebalanceInProgress,
    IllegalGeneration,
    UnknownMember,
    FencedInstance,
    UnreleasedInstance,
    InconsistentProtocol,
    StaleEpoch,
    FencedProducer,
}

impl Ask {
    pub fn refuse(self, generation: i32, error: GroupError) -> Option<Reply> {
        Some(match self {
            Self::Join { .. } => Reply::Join(Err(error)),
            Self::Sync(_) => Reply::Sync(Err(error)),
            Self::Heartbeat => Reply::Heartbeat(generation, Err(error)),
            Self::Reconcile(_) => Reply::Reconcile(Err(error)),
            Self::Commit(commit) => Reply::Commit(commit, Err(error)),
            Self::FetchOffsets(_) => Reply::Offsets(Err(error)),
            Self::Leave => return None,
        })
    }
}
