//! Where the client libraries differ. What their settings decide is in `ConsumerConfig`.

mod java;
mod librdkafka;
mod sarama;

use super::holdings::Holding;
use crate::assign::Assignor;
use crate::config::Client;
use crate::protocol::Offset;

/// The thread that rejoins the group and makes the automatic commits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Driver {
    /// The application's own, inside `poll()`. Only the heartbeats have a thread, and it rests during a join.
    Poll,
    Background,
}

/// What becomes of a commit that is made while a classic member rejoins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CommitInRebalance {
    Refused,
    /// It is sent behind the JoinGroup, in the generation that it was made in.
    Queued,
}

/// What follows when the partition's log no longer has the position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OutOfRange {
    Reset,
    /// The member rejoins, and resets when it is given the partition again.
    Rejoin,
}

pub(super) trait Library {
    fn driver(&self) -> Driver;

    fn commit_in_rebalance(&self) -> CommitInRebalance;

    /// What a commit without arguments stores. `slip` is how far the application's own offsets fall short.
    fn committable(&self, holding: &Holding, slip: u64) -> Option<Offset> {
        holding.marked.filter(|&marked| holding.last_committed != Some(marked.saturating_sub(slip)))
    }

    /// Its own implementation of the assignor that the group chose.
    fn assignor(&self, chosen: Assignor) -> Assignor {
        chosen
    }

    fn out_of_range(&self, _holding: &Holding) -> OutOfRange {
        OutOfRange::Reset
    }

    /// Whether it has `max.poll.interval.ms`.
    fn watches_polls(&self) -> bool {
        true
    }

    /// Whether a fetch names the leader epoch that it last read.
    fn detects_truncation(&self) -> bool {
        true
    }

    /// Whether an eager member's listener is called when it holds nothing.
    fn revokes_nothing_aloud(&self) -> bool {
        false
    }

    /// Whether it stores the offsets of markers and aborted records, which it never hands over.
    fn stores_unseen_offsets(&self) -> bool {
        false
    }

    /// Whether a commit's FENCED_INSTANCE_ID is thrown at the application while the member keeps its generation.
    fn throws_when_commit_is_fenced(&self) -> bool {
        false
    }
}

#[inline]
pub(super) fn library(client: Client) -> &'static dyn Library {
    match client {
        Client::Java | Client::Spring => &java::Java,
        Client::Sarama => &sarama::Sarama,
        Client::Librdkafka => &librdkafka::Librdkafka,
    }
}
