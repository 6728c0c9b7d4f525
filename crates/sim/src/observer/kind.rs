//! What sort of thing an event is, for the views that treat some sorts specially. Its words decide nothing.

use crate::model::World;
use crate::model::facts::{BrokerFact, ClusterFact, ConsumerFact, Fact, GroupFact, ProducerFact, ShareFact, TopicFact};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EventKind {
    /// Kafka turned an action down.
    Refusal,
    /// A change of settings with nothing to announce.
    Configured,
    Produced,
    ConsumerStarted,
    ConsumerCrashed,
    ConsumerClosed,
    /// A rebalance listener's method ran.
    Callback,
    /// It explains a group's messages, or their absence, without being one of them.
    Disturbance,
    FirstAssignment,
    /// The outcome of any later rebalance.
    Rebalanced,
    /// A group's offsets or positions moved otherwise than by reading.
    Jump,
    AcknowledgedRecordsLost,
    #[default]
    Other,
}

impl EventKind {
    /// As far as the fact alone decides it.
    #[inline]
    pub(super) fn of(fact: &Fact, world: &World) -> Self {
        match fact {
            Fact::Consumer(_, fact) => match fact {
                ConsumerFact::Unchanged => Self::Refusal,
                ConsumerFact::Started => Self::ConsumerStarted,
                ConsumerFact::Crashed | ConsumerFact::Killed => Self::ConsumerCrashed,
                ConsumerFact::Closed(_) => Self::ConsumerClosed,
                ConsumerFact::Callback(..) => Self::Callback,
                ConsumerFact::PollOverdue(_)
                | ConsumerFact::SessionFailed(_)
                | ConsumerFact::SessionTimedOut(_)
                | ConsumerFact::Failed(..)
                | ConsumerFact::Thawed { .. } => Self::Disturbance,
                _ => Self::Other,
            },
            Fact::Group(id, fact) => match fact {
                GroupFact::RebalanceRefused | GroupFact::ResetRefused(_) => Self::Refusal,
                GroupFact::Sought(moves) if moves.is_empty() => Self::Refusal,
                GroupFact::Sought(_) | GroupFact::OffsetsReset(_) => Self::Jump,
                GroupFact::Configured { old } if world.groups[*id].config.assigns_as(old) => Self::Configured,
                _ => Self::Other,
            },
            Fact::Producer(_, ProducerFact::Unchanged)
            | Fact::Cluster(ClusterFact::Broker(_, BrokerFact::Unchanged))
            | Fact::Cluster(ClusterFact::Topic(_, TopicFact::GrowthRefused)) => Self::Refusal,
            Fact::Producer(_, ProducerFact::Configured)
            | Fact::Cluster(ClusterFact::Topic(_, TopicFact::Configured)) => Self::Configured,
            Fact::Share(_, _, ShareFact::Unlocked(_)) => Self::Disturbance,
            Fact::Producer(_, ProducerFact::Produced { .. }) => Self::Produced,
            Fact::Cluster(ClusterFact::Broker(_, BrokerFact::Crashed { .. } | BrokerFact::Stopped))
            | Fact::Cluster(ClusterFact::Topic(_, TopicFact::Grown)) => Self::Disturbance,
            _ => Self::Other,
        }
    }
}
