//! Spring Kafka's listener container, around the Java client.

use super::java::Java;
use super::{CommitInRebalance, Driver, Holding, Library, Retrying};
use crate::config::ConsumerConfig;
use crate::protocol::Offset;

pub(super) struct Spring;

impl Library for Spring {
    fn driver(&self) -> Driver {
        Java.driver()
    }

    fn commit_in_rebalance(&self) -> CommitInRebalance {
        Java.commit_in_rebalance()
    }

    /// The container commits one past the last record that the listener finished, and so never passes a marker.
    fn committable(&self, holding: &Holding, config: &ConsumerConfig, slip: u64) -> Option<Offset> {
        if config.container_commits() { holding.new_mark(slip) } else { Java.committable(holding, config, slip) }
    }

    fn revokes_nothing_aloud(&self) -> bool {
        Java.revokes_nothing_aloud()
    }

    fn throws_when_commit_is_fenced(&self) -> bool {
        Java.throws_when_commit_is_fenced()
    }

    fn retrying(&self) -> Retrying {
        Retrying::AfterPoll
    }
}
