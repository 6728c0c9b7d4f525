//! Every kind of message and timer.

use super::broker::{Chore, Leg, TransactionRequest, WriteRequest};
use super::consumer::{ConsumerEvent, FetchRef};
use super::producer::ProducerEvent;
use super::{ConsumerId, Life, SenderId};

#[derive(Clone)]
pub(in crate::model) enum Event {
    Consumer(ConsumerId, Life, ConsumerEvent),
    /// A fetch reaches its broker, or (true) has waited there long enough.
    Fetch(FetchRef, bool),
    Producer(SenderId, Life, ProducerEvent),
    Write(Box<WriteRequest>),
    Transaction(Box<TransactionRequest>),
    Link(usize, Leg),
    Chore(Chore),
}
