//! Every kind of message and timer.

use super::broker::{Chore, Leg, TransactionRequest, WriteRequest};
use super::consumer::{ConsumerEvent, FetchRef};
use super::group::{GroupTimer, Request};
use super::producer::ProducerEvent;
use super::{ConsumerId, GroupId, Life, SenderId};
use crate::agenda::Agenda;

#[derive(Clone)]
pub(super) enum Event {
    Consumer(ConsumerId, Life, ConsumerEvent),
    /// A fetch reaches its broker, or (true) has waited there long enough.
    Fetch(FetchRef, bool),
    Coordinator(Box<Request>),
    GroupTimer(GroupId, GroupTimer),
    Producer(SenderId, Life, ProducerEvent),
    Write(Box<WriteRequest>),
    Transaction(Box<TransactionRequest>),
    Link(usize, Leg),
    Chore(Chore),
}

pub(super) type Queue = Agenda<Event>;
