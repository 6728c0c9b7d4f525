//! sarama's `ConsumerGroup`.

mod claims;
mod session;

pub(crate) use session::Session;

use super::{CommitInRebalance, Driver, Holding, Library, OutOfRange, Persistence, Silence};
use crate::config::ConsumerConfig;
use crate::model::consumer::Purpose;
use crate::protocol::Assignor;
use crate::time::{Micros, SECOND};

/// `Metadata.Retry.Max` and `Consumer.Offsets.Retry.Max`, with the first try.
const TRIES: u64 = 4;
/// `Consumer.Retry.Backoff`.
pub(in crate::model::consumer) const CLAIM_BACKOFF: Micros = 2 * SECOND;

pub(super) struct Sarama;

impl Library for Sarama {
    fn driver(&self) -> Driver {
        Driver::Background
    }

    fn commit_in_rebalance(&self) -> CommitInRebalance {
        CommitInRebalance::Held
    }

    fn assignor(&self, chosen: Assignor) -> Assignor {
        match chosen {
            Assignor::RoundRobin => Assignor::SaramaRoundRobin,
            Assignor::Sticky => Assignor::SaramaSticky,
            Assignor::CooperativeSticky => Assignor::SaramaCooperativeSticky,
            _ => chosen,
        }
    }

    /// Only the offset manager's last commit is tried again.
    fn persistence(&self, purpose: Purpose, config: &ConsumerConfig) -> Persistence {
        match purpose {
            Purpose::Transaction => Persistence::UntilDeadline,
            Purpose::Revoke if config.auto_commit => Persistence::Tries { most: TRIES, wait: config.retry_backoff },
            _ => Persistence::Tries { most: 1, wait: 0 },
        }
    }

    fn reports_failed_commits(&self) -> bool {
        false
    }

    /// A claim that is being read stops, which ends the session.
    fn out_of_range(&self, holding: &Holding) -> OutOfRange {
        if holding.handed_at.is_some() { OutOfRange::EndSession } else { OutOfRange::Reset }
    }

    fn watches_polls(&self) -> bool {
        false
    }

    fn detects_truncation(&self) -> bool {
        false
    }

    fn silence(&self) -> Silence {
        Silence::Unnoticed
    }

    fn refreshes_before_assigning(&self) -> bool {
        true
    }

    /// `Net.ReadTimeout` holds for a JoinGroup as for any request.
    fn join_patience(&self, config: &ConsumerConfig) -> Micros {
        config.request_timeout
    }
}
