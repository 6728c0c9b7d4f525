//! The timers of the parties that are still methods of the world.

use super::consumer::ConsumerEvent;
use super::{ConsumerId, Life};

#[derive(Clone)]
pub(in crate::model) enum Event {
    Consumer(ConsumerId, Life, ConsumerEvent),
}
