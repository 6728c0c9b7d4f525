//! sarama's `ConsumerGroup`.

use super::{CommitInRebalance, Driver, Holding, Library, OutOfRange};
use crate::assign::Assignor;

pub(super) struct Sarama;

impl Library for Sarama {
    fn driver(&self) -> Driver {
        Driver::Background
    }

    fn commit_in_rebalance(&self) -> CommitInRebalance {
        CommitInRebalance::Refused
    }

    fn assignor(&self, chosen: Assignor) -> Assignor {
        match chosen {
            Assignor::RoundRobin => Assignor::SaramaRoundRobin,
            Assignor::Sticky => Assignor::SaramaSticky,
            Assignor::CooperativeSticky => Assignor::SaramaCooperativeSticky,
            _ => chosen,
        }
    }

    /// A claim that is being read stops, which ends the session.
    fn out_of_range(&self, holding: &Holding) -> OutOfRange {
        if holding.handed_at.is_some() { OutOfRange::Rejoin } else { OutOfRange::Reset }
    }

    fn watches_polls(&self) -> bool {
        false
    }

    fn detects_truncation(&self) -> bool {
        false
    }
}
