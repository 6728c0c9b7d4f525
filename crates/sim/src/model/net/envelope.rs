//! A message on its way.

use crate::protocol::{
    BrokerId, ConsumerId, CorrelationId, Fetch, GroupId, Peer, Produce, Request, Response, SenderId, TracedKind,
    TransactionRequest, TransactionResponse,
};
use std::rc::Rc;

/// Counts a process's starts. Like a new port, it keeps what was meant for an earlier process from a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Incarnation(u32);

impl Incarnation {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    Consumer(ConsumerId, Incarnation),
    Producer(SenderId, Incarnation),
    /// A broker, over the connection that a consumer keeps for its group.
    Coordinator(GroupId, BrokerId),
    Broker(BrokerId),
    /// Whichever broker is up.
    AnyBroker,
}

#[derive(Clone, Debug)]
pub(crate) struct Envelope {
    pub from: Address,
    pub to: Address,
    pub message: Message,
}

#[derive(Clone, Debug)]
pub(crate) enum Message {
    /// Opens a connection. `Connected` or `Disconnected` answers it.
    Connect,
    Connected,
    /// The other end has closed the connection, or nothing listens there.
    Disconnected,
    Request(CorrelationId, Rc<Request>),
    Response(CorrelationId, Rc<Response>),
    Fetch(Box<Fetch>),
    Produce(Box<Produce>),
    TransactionRequest(Box<TransactionRequest>),
    TransactionResponse(TransactionResponse),
}

/// What a server keeps of a request in order to answer it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ReplyTo {
    pub client: Address,
    pub server: Address,
    pub correlation: CorrelationId,
}

impl Address {
    pub fn peer(self) -> Peer {
        match self {
            Self::Coordinator(_, broker) => Peer::Coordinator(broker),
            Self::Broker(broker) => Peer::Broker(broker),
            Self::AnyBroker => Peer::AnyBroker,
            Self::Consumer(..) | Self::Producer(..) => unreachable!("clients do not talk to each other"),
        }
    }

    #[inline]
    pub fn broker(self) -> BrokerId {
        match self {
            Self::Coordinator(_, broker) | Self::Broker(broker) => broker,
            other => unreachable!("{other:?} is no particular broker"),
        }
    }

    pub fn consumer(self) -> ConsumerId {
        match self {
            Self::Consumer(id, _) => id,
            other => unreachable!("{other:?} is no consumer"),
        }
    }

    #[inline]
    pub fn producer(self) -> SenderId {
        match self {
            Self::Producer(id, _) => id,
            other => unreachable!("{other:?} is no producer"),
        }
    }
}

impl Envelope {
    /// The consumer at one end of it, and the server at the other.
    pub fn ends(&self) -> Option<(ConsumerId, Address)> {
        match (self.from, self.to) {
            (Address::Consumer(consumer, _), server) | (server, Address::Consumer(consumer, _)) => {
                Some((consumer, server))
            }
            _ => None,
        }
    }

    /// What pairs it with its other half in a group's trace.
    pub fn correlation(&self) -> Option<(ConsumerId, CorrelationId)> {
        match self.message {
            Message::Request(correlation, _) | Message::Response(correlation, _) => Some((self.ends()?.0, correlation)),
            _ => None,
        }
    }

    /// Its line in a group's trace, if it has one.
    #[inline]
    pub(super) fn traced(&self) -> Option<(ConsumerId, TracedKind)> {
        match (&self.message, self.from, self.to) {
            (&Message::Request(correlation, ref request), Address::Consumer(consumer, _), server) => {
                let request = request.clone();
                Some((consumer, TracedKind::Request { consumer, peer: server.peer(), correlation, request }))
            }
            (&Message::Response(correlation, ref response), server, Address::Consumer(consumer, _)) => {
                let response = response.clone();
                Some((consumer, TracedKind::Response { consumer, peer: server.peer(), correlation, response }))
            }
            _ => None,
        }
    }
}
