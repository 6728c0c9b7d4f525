//! The timers of the parties that are still methods of the world.

use super::consumer::ConsumerEvent;
use super::producer::ProducerEvent;
use super::{ConsumerId, Life, SenderId};

#[derive(Clone)]
pub(in crate::model) enum Event {
    Consumer(ConsumerId, Life, ConsumerEvent),
    Producer(SenderId, Life, ProducerEvent),
}
