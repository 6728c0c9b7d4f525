//! librdkafka, and the clients that wrap it.

use super::{CommitInRebalance, Driver, Holding, Library, Silence};
use crate::config::ConsumerConfig;
use crate::protocol::{Assignor, Offset};
use crate::time::{Micros, SECOND};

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

    /// The offset store, and only where it is ahead of what is committed.
    fn committable(&self, holding: &Holding, _: &ConsumerConfig, slip: u64) -> Option<Offset> {
        holding.marked.filter(|marked| Some(marked.saturating_sub(slip)) > holding.last_committed)
    }

    fn retries_auto_commits(&self) -> bool {
        true
    }

    fn joins_without_topics(&self) -> bool {
        false
    }

    fn commit_patience(&self, config: &ConsumerConfig) -> Micros {
        config.session_timeout
    }

    fn stores_unseen_offsets(&self) -> bool {
        true
    }

    fn seek_moves_mark(&self) -> bool {
        false
    }

    fn wait_after_refusal(&self) -> Option<Micros> {
        Some(SECOND)
    }

    fn silence(&self) -> Silence {
        Silence::EndsMembership
    }

    fn refreshes_before_assigning(&self) -> bool {
        true
    }

    fn followers_watch_partitions(&self) -> bool {
        true
    }

    fn refreshes_on_a_timer(&self) -> bool {
        true
    }

    fn seeks_missing_topics(&self) -> bool {
        false
    }

    /// `resume()` does not wake the broker's thread.
    fn idle_check(&self) -> Option<Micros> {
        Some(SECOND)
    }

    fn tells_listener_everything(&self) -> bool {
        false
    }
}
