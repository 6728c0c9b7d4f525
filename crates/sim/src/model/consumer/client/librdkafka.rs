//! librdkafka, and the clients that wrap it.

use super::{CommitInRebalance, Driver, Library};
use crate::assign::Assignor;

pub(super) struct Librdkafka;

impl Library for Librdkafka {
    fn driver(&self) -> Driver {
        Driver::Background
    }

    fn commit_in_rebalance(&self) -> CommitInRebalance {
        CommitInRebalance::Queued
    }

    fn assignor(&self, chosen: Assignor) -> Assignor {
        if chosen == Assignor::CooperativeSticky { Assignor::LibrdkafkaCooperativeSticky } else { chosen }
    }

    fn stores_unseen_offsets(&self) -> bool {
        true
    }
}
