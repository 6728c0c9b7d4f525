//! Apache Kafka's own `KafkaConsumer`.

use super::{CommitInRebalance, Driver, Holding, Library};
use crate::config::ConsumerConfig;
use crate::protocol::Offset;

pub(super) struct Java;

impl Library for Java {
    fn driver(&self) -> Driver {
        Driver::Poll
    }

    fn commit_in_rebalance(&self) -> CommitInRebalance {
        CommitInRebalance::Refused
    }

    /// Its positions, whether or not they have moved.
    fn committable(&self, holding: &Holding, _: &ConsumerConfig, slip: u64) -> Option<Offset> {
        if slip == 0 { holding.position } else { holding.marked }
    }

    fn revokes_nothing_aloud(&self) -> bool {
        true
    }

    fn keeps_pauses(&self) -> bool {
        false
    }

    fn throws_when_commit_is_fenced(&self) -> bool {
        true
    }
}
