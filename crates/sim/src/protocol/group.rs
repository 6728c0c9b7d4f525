//! The terms in which members and their coordinator speak of a group.

use super::{Assignor, ConsumerId, LogEpoch, Offset, PartId, TopicId};
use crate::time::Micros;
use std::rc::Rc;

/// `group.protocol`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupProtocol {
    #[default]
    Classic,
    /// KIP-848.
    Consumer,
    /// KIP-932, which goes with the type of the group and is no setting.
    Share,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupState {
    #[default]
    Empty,
    PreparingRebalance,
    CompletingRebalance,
    Assigning,
    Reconciling,
    Stable,
    Dead,
}

impl GroupState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "Empty",
            Self::PreparingRebalance => "PreparingRebalance",
            Self::CompletingRebalance => "CompletingRebalance",
            Self::Assigning => "Assigning",
            Self::Reconciling => "Reconciling",
            Self::Stable => "Stable",
            Self::Dead => "Dead",
        }
    }
}

/// A consumer, and which of its successive memberships this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberId {
    pub consumer: ConsumerId,
    pub serial: u32,
}

impl MemberId {
    /// Every membership that a consumer can have.
    pub fn all_of(consumer: ConsumerId) -> std::ops::RangeInclusive<Self> {
        Self { consumer, serial: 0 }..=Self { consumer, serial: u32::MAX }
    }
}

/// The part of a member's configuration that it tells its coordinator.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub protocol: GroupProtocol,
    pub instance_id: Option<String>,
    pub topics: Vec<TopicId>,
    /// A classic member's list, or the one assignor that a KIP-848 member asks the coordinator for.
    pub assignors: Vec<Assignor>,
    pub session_timeout: Micros,
    pub rebalance_timeout: Micros,
}

/// Partitions, sorted, and the generation that gave them.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub parts: Vec<PartId>,
    pub generation: i32,
}

impl Default for Claim {
    fn default() -> Self {
        Self { parts: Vec::new(), generation: -1 }
    }
}

/// What a member says about itself when it joins.
#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    /// The member id as Kafka spells it.
    pub member_id: Rc<str>,
    /// Its `hashCode`.
    pub member_hash: u32,
    pub terms: Rc<Terms>,
    pub owned: Claim,
    /// What the eager sticky assignor remembers, which outlasts giving it up.
    pub remembered: Claim,
}

/// A successful answer to JoinGroup.
#[derive(Clone, Debug, PartialEq)]
pub struct Joined {
    pub generation: i32,
    pub assignor: Assignor,
    /// None where a KIP-848 coordinator does the assigning.
    pub leader: Option<MemberId>,
    /// Empty for all but the leader.
    pub members: Vec<(MemberId, Rc<Subscription>)>,
    /// For a static leader that has come back to a stable group.
    pub skip_assignment: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Committed {
    pub offset: Offset,
    pub epoch: LogEpoch,
    pub at: Micros,
}

/// The header of `kafka-consumer-groups --describe`.
pub(crate) const DESCRIBE_COLUMNS: [&str; 9] =
    ["GROUP", "TOPIC", "PARTITION", "CURRENT-OFFSET", "LOG-END-OFFSET", "LAG", "CONSUMER-ID", "HOST", "CLIENT-ID"];
