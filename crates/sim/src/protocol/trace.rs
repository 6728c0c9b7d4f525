//! A group's messages, and what else a sequence diagram of them needs.

use super::{BrokerId, ConsumerId, CorrelationId, ErrorCode, GroupId, GroupState, Request, Response};
use crate::time::Micros;
use std::rc::Rc;

/// What a `disconnect` cuts a consumer off from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cut {
    Coordinator,
    /// Everything but its coordinator: the leaders that it fetches from, and whoever it asks for metadata.
    Brokers,
    #[default]
    All,
}

impl Cut {
    pub const NAMES: [(&str, Self); 3] =
        [("coordinator", Self::Coordinator), ("brokers", Self::Brokers), ("all", Self::All)];
}

/// The other end of a consumer's connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// The broker that the consumer takes for its group's coordinator.
    Coordinator(BrokerId),
    Broker(BrokerId),
    /// For a question that any broker can answer.
    AnyBroker,
}

/// Why a coordinator removed a member that had not asked to leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expulsion {
    SessionExpired {
        timeout: Micros,
    },
    /// No JoinGroup came within the rebalance timeout.
    MissedJoin,
    /// Under KIP-848, it did not give up its partitions in time.
    RevocationOverdue,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Traced {
    pub at: Micros,
    pub group: GroupId,
    pub kind: TracedKind,
}

/// A message is traced when it is sent, and takes the cluster's latency to arrive unless it is `Stalled`.
#[derive(Clone, Debug, PartialEq)]
pub enum TracedKind {
    Request {
        consumer: ConsumerId,
        peer: Peer,
        correlation: CorrelationId,
        request: Rc<Request>,
    },
    Response {
        consumer: ConsumerId,
        peer: Peer,
        correlation: CorrelationId,
        response: Rc<Response>,
    },
    /// The latest message with this correlation id is held up, by a cut link or by `delay_commit`.
    Stalled {
        consumer: ConsumerId,
        correlation: CorrelationId,
    },
    /// A stalled message has arrived. One whose connection was closed meanwhile never does.
    Delivered {
        consumer: ConsumerId,
        correlation: CorrelationId,
    },
    /// The client has stopped waiting for an answer, with `RequestTimedOut` or `NetworkException`.
    Abandoned {
        consumer: ConsumerId,
        correlation: CorrelationId,
        error: ErrorCode,
    },
    Cut {
        consumer: ConsumerId,
        from: Cut,
        until: Micros,
    },
    /// The group's state or generation has changed.
    State {
        state: GroupState,
        generation: i32,
    },
    Expelled {
        consumer: ConsumerId,
        cause: Expulsion,
    },
    /// The broker that coordinates the group from now on, if any.
    Coordinator(Option<BrokerId>),
}
