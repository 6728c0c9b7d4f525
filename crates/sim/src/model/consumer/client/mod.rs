//! Where the client libraries differ. What their settings decide is in `ConsumerConfig`.

mod java;
mod librdkafka;
mod sarama;
mod spring;

pub(super) use sarama::CLAIM_BACKOFF;
pub(crate) use sarama::Session;

use super::Purpose;
use super::holdings::Holding;
use crate::config::{Client, ConsumerConfig};
use crate::protocol::{Assignor, Offset};
use crate::time::{Micros, SECOND};

/// How much longer than the rebalance timeout a client waits for a JoinGroup.
const JOIN_MARGIN: Micros = 5 * SECOND;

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
    /// It waits for the rebalance to end, and goes in the new generation.
    Held,
}

/// How a commit that has failed is tried again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Persistence {
    /// After an error that may pass, and if anyone waits for the commit.
    UntilDeadline,
    /// After any error.
    Tries { most: u64, wait: Micros },
}

/// What follows when a classic member has not heard from its coordinator for a session timeout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Silence {
    /// It looks for the coordinator again, and reads on.
    EndsConnection,
    EndsMembership,
    /// Only its requests time out.
    Unnoticed,
}

/// Where an application that sleeps between tries gets the failed record from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Retrying {
    InHand,
    /// It seeks back, and polls again.
    AfterPoll,
}

/// What follows when the partition's log no longer has the position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OutOfRange {
    Reset,
    /// It resets when the next session is given the partition.
    EndSession,
}

pub(super) trait Library {
    fn driver(&self) -> Driver;

    fn commit_in_rebalance(&self) -> CommitInRebalance;

    /// What a commit without arguments stores. `slip` is how far the application's own offsets fall short.
    fn committable(&self, holding: &Holding, _config: &ConsumerConfig, slip: u64) -> Option<Offset> {
        holding.new_mark(slip)
    }

    fn persistence(&self, _purpose: Purpose, _config: &ConsumerConfig) -> Persistence {
        Persistence::UntilDeadline
    }

    /// Whether an automatic commit is tried until it succeeds. The timer then makes no other meanwhile, nor any during
    /// a rebalance.
    fn retries_auto_commits(&self) -> bool {
        false
    }

    /// Whether it joins a classic group although none of its topics exists.
    fn joins_without_topics(&self) -> bool {
        true
    }

    /// How long the application's own commit may take.
    fn commit_patience(&self, config: &ConsumerConfig) -> Micros {
        config.api_timeout
    }

    /// Whether the application, and the member itself, learn anything from a commit that is refused.
    fn reports_failed_commits(&self) -> bool {
        true
    }

    /// Whether a seek takes what there is to commit along with it.
    fn seek_moves_mark(&self) -> bool {
        true
    }

    fn join_patience(&self, config: &ConsumerConfig) -> Micros {
        config.request_timeout.max(config.max_poll_interval + JOIN_MARGIN)
    }

    /// When it asks again to join a classic group that will not have it. None ends the application.
    fn wait_after_refusal(&self) -> Option<Micros> {
        None
    }

    fn silence(&self) -> Silence {
        Silence::EndsConnection
    }

    /// Whether a leader asks for metadata even if it knows every topic.
    fn refreshes_before_assigning(&self) -> bool {
        false
    }

    /// Whether any member rejoins when its topics gain partitions, and not only the leader.
    fn followers_watch_partitions(&self) -> bool {
        false
    }

    /// Whether it asks again soon about a topic that does not exist, and not only at its next refresh.
    fn seeks_missing_topics(&self) -> bool {
        true
    }

    fn retrying(&self) -> Retrying {
        Retrying::InHand
    }

    /// Whether a partition that is revoked and assigned again is still paused.
    fn keeps_pauses(&self) -> bool {
        true
    }

    /// How often it looks for a resumed partition while it has nothing else to fetch from that broker.
    fn idle_check(&self) -> Option<Micros> {
        None
    }

    /// Whether the listener hears of what changes nothing: an empty first assignment under KIP-848, or the loss of its
    /// partitions after a fatal error.
    fn tells_listener_everything(&self) -> bool {
        true
    }

    /// Whether its refreshes keep to a beat, whatever else it has asked for in between.
    fn refreshes_on_a_timer(&self) -> bool {
        false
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

/// What a leader with this client runs when `chosen` is asked for.
pub(crate) fn assignor_of(client: Client, chosen: Assignor) -> Assignor {
    library(client).assignor(chosen)
}

#[inline]
pub(super) fn library(client: Client) -> &'static dyn Library {
    match client {
        Client::Java => &java::Java,
        Client::Spring => &spring::Spring,
        Client::Sarama => &sarama::Sarama,
        Client::Librdkafka => &librdkafka::Librdkafka,
    }
}
