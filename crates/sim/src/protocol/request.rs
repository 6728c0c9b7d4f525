//! The requests that a consumer makes one at a time, and their responses. Only a share consumer's bring records.

use super::{
    Acknowledgement, BrokerId, Committed, ErrorCode, GroupId, IsolationLevel, Joined, LogEpoch, MemberId, Metadata,
    Offset, PartId, ProducerEpoch, Refusals, ShareFetch, ShareFetched, ShareSession, Subscription, TopicId,
};
use crate::time::Micros;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Api {
    Metadata,
    FindCoordinator,
    ListOffsets,
    JoinGroup,
    SyncGroup,
    Heartbeat,
    LeaveGroup,
    ConsumerGroupHeartbeat,
    OffsetCommit,
    TxnOffsetCommit,
    OffsetFetch,
    ShareGroupHeartbeat,
    ShareFetch,
    ShareAcknowledge,
}

/// Who a request to the coordinator says that it is from.
#[derive(Clone, Debug, PartialEq)]
pub struct Membership {
    /// Its serial is zero while the consumer has no member id.
    pub member: MemberId,
    /// The member id as Kafka spells it.
    pub member_id: Rc<str>,
    pub instance_id: Option<String>,
    /// Under KIP-848, the member epoch.
    pub generation: i32,
}

impl Membership {
    /// The member epoch with which a KIP-848 member joins.
    pub const JOIN: i32 = 0;
    /// The one with which it leaves.
    pub const LEAVE: i32 = -1;
    /// The one with which a static member leaves and keeps its place.
    pub const STEP_AWAY: i32 = -2;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartitionOffset {
    pub part: PartId,
    pub offset: Offset,
    pub epoch: LogEpoch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OffsetSpec {
    Earliest,
    Latest,
    Timestamp(Micros),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// `creates` is a topic that the broker is to create if it does not exist.
    Metadata {
        creates: Option<TopicId>,
    },
    FindCoordinator {
        group: GroupId,
    },
    ListOffsets {
        parts: Vec<PartId>,
        spec: OffsetSpec,
        isolation: IsolationLevel,
    },
    /// While `is_new`, the member id on the wire is empty. The model draws the id on the client all the same, so
    /// that it does not depend on who else has joined.
    JoinGroup {
        from: Membership,
        subscription: Rc<Subscription>,
        is_new: bool,
    },
    /// Only the leader's has assignments.
    SyncGroup {
        from: Membership,
        assignments: Vec<(MemberId, Vec<PartId>)>,
    },
    Heartbeat {
        from: Membership,
    },
    LeaveGroup {
        from: Membership,
    },
    /// It also joins, acknowledges and leaves, by the epochs of [`Membership`].
    ConsumerGroupHeartbeat {
        from: Membership,
        subscription: Rc<Subscription>,
    },
    OffsetCommit {
        from: Membership,
        offsets: Vec<PartitionOffset>,
    },
    TxnOffsetCommit {
        from: Membership,
        offsets: Vec<PartitionOffset>,
        producer: ProducerEpoch,
    },
    OffsetFetch {
        parts: Vec<PartId>,
    },
    /// It joins and leaves by the same epochs.
    ShareGroupHeartbeat {
        from: Membership,
        subscription: Rc<Subscription>,
    },
    ShareFetch(ShareFetch),
    ShareAcknowledge {
        session: ShareSession,
        acknowledgements: Vec<Acknowledgement>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    Metadata(Rc<Metadata>),
    FindCoordinator(BrokerId),
    /// Leaves out the partitions that the broker does not lead.
    ListOffsets(Vec<PartitionOffset>),
    JoinGroup(Joined),
    SyncGroup(Vec<PartId>),
    ConsumerGroupHeartbeat {
        epoch: i32,
        assignment: Vec<PartId>,
    },
    OffsetFetch(Vec<(PartId, Option<Committed>)>),
    ShareGroupHeartbeat {
        epoch: i32,
        assignment: Vec<PartId>,
    },
    ShareFetch(ShareFetched),
    ShareAcknowledge(Refusals),
    /// Success, with nothing more to say.
    Done(Api),
    Error(Api, ErrorCode),
}

impl Api {
    pub fn name(self) -> &'static str {
        match self {
            Self::Metadata => "Metadata",
            Self::FindCoordinator => "FindCoordinator",
            Self::ListOffsets => "ListOffsets",
            Self::JoinGroup => "JoinGroup",
            Self::SyncGroup => "SyncGroup",
            Self::Heartbeat => "Heartbeat",
            Self::LeaveGroup => "LeaveGroup",
            Self::ConsumerGroupHeartbeat => "ConsumerGroupHeartbeat",
            Self::OffsetCommit => "OffsetCommit",
            Self::TxnOffsetCommit => "TxnOffsetCommit",
            Self::OffsetFetch => "OffsetFetch",
            Self::ShareGroupHeartbeat => "ShareGroupHeartbeat",
            Self::ShareFetch => "ShareFetch",
            Self::ShareAcknowledge => "ShareAcknowledge",
        }
    }
}

impl Request {
    /// Whether the member says with it that it is going.
    pub fn leaves(&self) -> bool {
        match self {
            Self::LeaveGroup { .. } => true,
            Self::ConsumerGroupHeartbeat { from, .. } | Self::ShareGroupHeartbeat { from, .. } => {
                from.generation < Membership::JOIN
            }
            _ => false,
        }
    }

    /// What it says about records that a share consumer was given.
    pub fn acknowledgements(&self) -> &[Acknowledgement] {
        match self {
            Self::ShareFetch(ShareFetch { acknowledgements, .. }) | Self::ShareAcknowledge { acknowledgements, .. } => {
                acknowledgements
            }
            _ => &[],
        }
    }

    pub fn api(&self) -> Api {
        match self {
            Self::Metadata { .. } => Api::Metadata,
            Self::FindCoordinator { .. } => Api::FindCoordinator,
            Self::ListOffsets { .. } => Api::ListOffsets,
            Self::JoinGroup { .. } => Api::JoinGroup,
            Self::SyncGroup { .. } => Api::SyncGroup,
            Self::Heartbeat { .. } => Api::Heartbeat,
            Self::LeaveGroup { .. } => Api::LeaveGroup,
            Self::ConsumerGroupHeartbeat { .. } => Api::ConsumerGroupHeartbeat,
            Self::OffsetCommit { .. } => Api::OffsetCommit,
            Self::TxnOffsetCommit { .. } => Api::TxnOffsetCommit,
            Self::OffsetFetch { .. } => Api::OffsetFetch,
            Self::ShareGroupHeartbeat { .. } => Api::ShareGroupHeartbeat,
            Self::ShareFetch(_) => Api::ShareFetch,
            Self::ShareAcknowledge { .. } => Api::ShareAcknowledge,
        }
    }
}

impl Response {
    pub fn api(&self) -> Api {
        match self {
            Self::Metadata(_) => Api::Metadata,
            Self::FindCoordinator(_) => Api::FindCoordinator,
            Self::ListOffsets(_) => Api::ListOffsets,
            Self::JoinGroup(_) => Api::JoinGroup,
            Self::SyncGroup(_) => Api::SyncGroup,
            Self::ConsumerGroupHeartbeat { .. } => Api::ConsumerGroupHeartbeat,
            Self::OffsetFetch(_) => Api::OffsetFetch,
            Self::ShareGroupHeartbeat { .. } => Api::ShareGroupHeartbeat,
            Self::ShareFetch(_) => Api::ShareFetch,
            Self::ShareAcknowledge(_) => Api::ShareAcknowledge,
            Self::Done(api) | Self::Error(api, _) => *api,
        }
    }

    /// Its error, or else the first that a leader gives a share consumer for one partition.
    pub fn first_error(&self) -> Option<ErrorCode> {
        let not_led = matches!(self, Self::ShareFetch(fetched) if !fetched.not_led.is_empty());
        let refusal = self.refusals().first().map(|&(_, error)| error);
        self.error().or(refusal).or(not_led.then_some(ErrorCode::NotLeaderOrFollower))
    }

    /// The partitions whose acknowledgements were not taken.
    pub fn refusals(&self) -> &[(PartId, ErrorCode)] {
        match self {
            Self::ShareFetch(ShareFetched { refused, .. }) | Self::ShareAcknowledge(refused) => refused,
            _ => &[],
        }
    }

    pub fn error(&self) -> Option<ErrorCode> {
        match self {
            Self::Error(_, error) => Some(*error),
            _ => None,
        }
    }
}
