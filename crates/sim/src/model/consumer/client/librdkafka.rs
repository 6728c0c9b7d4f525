//! librdkafka, and the clients that wrap it.

use super::{CommitInRebalance, Driver, Library};

pub(super) struct Librdkafka;

impl Library for Librdkafka {
    fn driver(&self) -> Driver {
        Driver::Background
    }

    fn commit_in_rebalance(&self) -> CommitInRebalance {
        CommitInRebalance::Queued
    }

    fn stores_unseen_offsets(&self) -> bool {
        true
    }
}
