//! A consumer: an application around a poll loop, and the client library inside it.

mod asking;
mod classic;
mod commit;
mod database;
mod fetch;
mod held;
mod holdings;
mod lifecycle;
mod modern;
mod poll;
mod work;
mod workers;

pub(crate) use super::facts::Chunk;
use crate::protocol::{Claim, CorrelationId, ErrorCode, Joined, MemberId, Response, Terms, Topics};
pub(super) use commit::Commit;
pub(crate) use commit::Purpose;
pub(crate) use database::Database;
pub(crate) use held::Holding;

use super::queue::Event;
use super::{ConsumerId, GroupId, Life, PartId, World};
use crate::config::ConsumerConfig;
use crate::random::Random;
use crate::scenario::plan::CommitFault;
use crate::short_queue::ShortQueue;
use crate::time::Micros;
use fetch::Sessions;
use held::Holdings;
use std::rc::Rc;
use workers::Pool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Running,
    Stopped,
    Crashed,
    /// Ended by this exception.
    Failed(&'static str),
}

#[derive(Clone)]
pub(crate) struct Consumer {
    pub name: String,
    pub group: GroupId,
    pub config: Rc<ConsumerConfig>,
    pub status: Status,
    pub process: Process,
    pub removed: bool,
    /// Being stopped only to come back at once under the other group protocol.
    pub(super) switching: bool,
    /// What it starts with next, if that differs.
    pub next_config: Option<Rc<ConsumerConfig>>,
    /// How long it stays down once it has stopped.
    restart_after: Option<Micros>,
    pub restarts_at: Option<Micros>,
    pub(super) commit_fault: Option<CommitFault>,
    life: Life,
    memberships: u32,
    correlation: CorrelationId,
    terms: Rc<Terms>,
    random: Random,
}

/// Where the application's thread is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Activity {
    #[default]
    Connecting,
    Polling,
    Working,
    Committing(Purpose),
    /// Waiting for its own producer: a dead letter, or the end of a transaction.
    Writing,
    /// Waiting for its worker threads before it closes.
    Draining,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Standing {
    #[default]
    Outside,
    Joining,
    Syncing,
    Member,
}

/// A commit that has to finish before the step that it guards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Gate {
    #[default]
    Untried,
    Waiting,
    Passed,
}

/// The first records of the batch, being processed one after another under a single timer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub since: Micros,
    pub count: u64,
    pub each: Micros,
    pub fails: bool,
}

/// Everything that dies with the process.
#[derive(Clone, Default)]
pub(crate) struct Process {
    pub activity: Activity,
    pub closing: bool,
    failure: Option<&'static str>,
    pub thaws_at: Micros,

    pub member: Option<MemberId>,
    member_text: Rc<str>,
    /// Whether the coordinator has confirmed the member id.
    admitted: bool,
    pub standing: Standing,
    /// Under KIP-848, the member epoch.
    pub generation: i32,
    /// The generation that gave it what it holds.
    pub held_generation: i32,
    pub must_rejoin: bool,
    /// It knows that its partitions are no longer its own, and has yet to tell the application.
    pub lost: bool,
    /// An assignment that waits for `poll()`.
    pub offered: Option<Vec<PartId>>,
    unread_join: Option<Joined>,
    remembered: Claim,
    in_flight: Vec<asking::InFlight>,
    uses_sticky: bool,
    before_rejoin: Gate,
    before_revoke: Gate,
    before_close: Gate,
    retry_at: Micros,
    failures: u64,
    pub heartbeat_at: Micros,
    pub heard_at: Micros,
    awaits_heartbeat: bool,

    /// Each topic's partition count, as last fetched.
    pub metadata: Rc<Topics>,
    pub metadata_due: Micros,
    /// For the leader: the topics and counts that it assigned from.
    pub assigned_from: Option<Vec<(usize, u32)>>,

    pub holdings: Holdings,
    /// Partitions with fetched records, in the order they arrived.
    buffered: ShortQueue<PartId>,
    sessions: Sessions,
    lacks_positions: bool,
    fetching_offsets: bool,

    pub batch: ShortQueue<Chunk>,
    pub stretch: Option<Stretch>,
    pub left_poll_at: Micros,
    poll_checked_at: Option<Micros>,
    pub pool: Pool,
    /// Done inside the open transaction.
    pub uncommitted_work: Vec<Chunk>,
    transaction: Option<crate::protocol::ProducerEpoch>,

    pub auto_commit_at: Micros,
    /// The connection is stalled, and delivers nothing before this.
    stalled_until: Micros,
    /// Failed asynchronous commits whose callbacks have yet to run.
    failed_async: Vec<Commit>,
}

#[derive(Clone)]
pub(super) enum ConsumerEvent {
    Restart,
    Thaw,
    /// Look again, if inside `poll()`.
    Poll,
    Connected,
    Heartbeat,
    PollDeadline,
    RefreshMetadata,
    AutoCommit,
    RetryCommit(Box<Commit>),
    StretchDone,
    WorkerDone,
    /// Its producer has finished, well or not.
    Written(bool),
    Fetched(usize, Box<crate::protocol::Fetch>),
    FetchExpired(usize),
    Response(CorrelationId, Rc<Response>),
    CommitRefused(Box<Commit>, ErrorCode),
}

impl Consumer {
    pub fn frozen_until(&self, now: Micros) -> Option<Micros> {
        Some(self.process.thaws_at).filter(|&thaw| thaw > now)
    }

    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }
}

impl Process {
    pub fn parts(&self) -> Vec<PartId> {
        self.holdings.iter().map(|holding| holding.part).collect()
    }

    pub fn holding(&self, part: PartId) -> Option<&Holding> {
        self.holdings.of(part)
    }

    fn holding_mut(&mut self, part: PartId) -> Option<&mut Holding> {
        self.holdings.of_mut(part)
    }

    /// Records that it has been handed and has neither finished nor let go.
    pub fn in_hand(&self) -> impl Iterator<Item = &Chunk> {
        self.batch.iter().chain(self.pool.chunks()).chain(&self.uncommitted_work)
    }
}

impl World {
    pub(super) fn on_consumer_event(&mut self, id: ConsumerId, life: Life, event: ConsumerEvent) {
        let consumer = &self.consumers[id];
        if consumer.life != life {
            return;
        }
        if let Some(thaw) = consumer.frozen_until(self.net.now) {
            return self.wake_at(id, thaw, event);
        }
        match event {
            ConsumerEvent::Restart => self.start_consumer(id),
            ConsumerEvent::Thaw => self.thaw(id),
            ConsumerEvent::Poll => self.poll_if_waiting(id),
            ConsumerEvent::Connected => self.on_connected(id),
            ConsumerEvent::Heartbeat => self.on_heartbeat_due(id),
            ConsumerEvent::PollDeadline => self.on_poll_deadline(id),
            ConsumerEvent::RefreshMetadata => self.on_metadata_due(id),
            ConsumerEvent::AutoCommit => self.on_auto_commit_due(id),
            ConsumerEvent::RetryCommit(commit) => self.send_commit(id, *commit),
            ConsumerEvent::StretchDone => self.on_stretch_done(id),
            ConsumerEvent::WorkerDone => self.on_worker_done(id),
            ConsumerEvent::Written(written) => self.on_written(id, written),
            ConsumerEvent::Fetched(broker, fetch) => self.on_fetched(id, broker, fetch),
            ConsumerEvent::FetchExpired(broker) => self.on_fetch_expired(id, broker),
            ConsumerEvent::Response(correlation, response) => self.on_response(id, correlation, &response),
            ConsumerEvent::CommitRefused(commit, error) => self.on_commit_reply(id, *commit, Err(error), false),
        }
    }

    fn wake_at(&mut self, id: ConsumerId, at: Micros, event: ConsumerEvent) {
        self.net.at(at, Event::Consumer(id, self.consumers[id].life, event));
    }

    /// When to try the coordinator again.
    fn back_off(&mut self, id: ConsumerId) -> Micros {
        let consumer = &mut self.consumers[id];
        consumer.process.failures += 1;
        self.net.now + super::backoff(consumer.config.retry_backoff, consumer.process.failures - 1)
    }
}
