//! A consumer: an application around a poll loop, and the client library inside it.

mod assignment;
mod auto_commit;
mod classic;
mod client;
mod commit;
mod connection;
mod consumer_group;
mod database;
mod failure;
mod fetch;
mod goroutine;
mod heartbeat;
mod holdings;
mod jitter;
mod lifecycle;
mod membership;
mod metadata;
mod output;
mod pause;
mod pod;
mod poll;
mod positions;
mod process;
mod responses;
mod share;
mod standing;
mod subscription;
mod task;
#[cfg(test)]
mod tests;
mod thread;
mod turns;
mod work;
mod workers;

pub(crate) use client::{Session, assignor_of};
pub(crate) use database::Database;
pub(crate) use process::Process;
pub(crate) use standing::Standing;
pub(crate) use task::{Activity, Purpose, Task};
pub(crate) use turns::Turns;

use super::facts::{ConsumerFact, Exception, Fact, ReadFact};
use super::net::{Address, ConsumerNotice, ConsumerTimer, Envelope, Incarnation, Message, Outbox, Timer};
use crate::config::{Client, ConsumerConfig};
use crate::hash::Hashes;
use crate::protocol::{
    BrokerId, ConsumerId, CorrelationId, GroupId, GroupProtocol, Metadata, Offset, PartId, Records, Terms, TopicId,
};
use crate::random::Random;
use crate::scenario::plan::{ConsumerOp, Launch, Plan};
use crate::time::Micros;
use client::Library;
use pod::Role;
use std::rc::Rc;
use task::Thread;

pub(crate) enum Input<'a> {
    /// It has been added to its group.
    Add(Launch),
    /// A deploy wants it running after this long.
    Launch(Micros),
    /// A deploy has added its successor.
    Replaced,
    /// The autoscaler has no more need of it.
    ScaleIn,
    Arrival(Envelope),
    Timer(Incarnation, ConsumerTimer),
    Notice(ConsumerNotice),
    Op(&'a ConsumerOp),
    Seat(Seat<'a>),
    /// `enforceRebalance()`.
    EnforceRebalance,
    /// `seek()`.
    Seek(PartId, Offset),
    /// A record that it may hold has been given another fate.
    Replan,
    /// Another consumer has records of the same partition in hand.
    Overlap,
    /// It is to report the records that it has finished so far.
    Settle,
}

/// What a member knows that was there before the run began.
pub(crate) struct Seat<'a> {
    pub parts: &'a [PartId],
    /// For the leader, the group's topics.
    pub leads: Option<&'a [TopicId]>,
    pub metadata: Rc<Metadata>,
    pub coordinator: Option<BrokerId>,
}

/// All that a consumer can reach outside itself.
pub(crate) struct Context<'a> {
    pub out: &'a mut Outbox,
    pub records: &'a dyn Records,
    pub database: &'a mut Database,
    pub turns: &'a mut Turns,
}

impl Context<'_> {
    #[inline]
    fn now(&self) -> Micros {
        self.out.now
    }

    /// While it does, every record fails.
    #[inline]
    fn has_outage(&self) -> bool {
        self.database.down_until(self.now()).is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Running,
    Stopped,
    Crashed,
    Failed(Exception),
}

/// What outlasts a restart. The rest is its [`Process`].
#[derive(Clone)]
pub(crate) struct Consumer {
    id: ConsumerId,
    name: String,
    group: GroupId,
    config: Rc<ConsumerConfig>,
    terms: Rc<Terms>,
    status: Status,
    process: Process,
    role: Role,
    /// Being stopped only to come back at once with settings that need a new client.
    is_switching: bool,
    /// What it starts with next, if that differs.
    next_config: Option<Rc<ConsumerConfig>>,
    /// How long it stays down once it has stopped.
    restart_after: Option<Micros>,
    restarts_at: Option<Micros>,
    incarnation: Incarnation,
    memberships: u32,
    correlation: CorrelationId,
    seed: u64,
    random: Random,
    /// Shifts its timers, if the scenario asks for that.
    jitter: Option<Random>,
    hashes: Rc<Hashes>,
}

impl Consumer {
    pub fn new(id: ConsumerId, name: &str, group: GroupId, config: Rc<ConsumerConfig>, plan: &Plan) -> Self {
        let seed = plan.seed;
        let hashes = plan.hashes.clone();
        Self {
            id,
            name: name.into(),
            group,
            terms: Rc::new(config.terms(name)),
            config,
            status: Status::Stopped,
            process: Process::default(),
            role: Role::Spare,
            is_switching: false,
            next_config: None,
            restart_after: None,
            restarts_at: None,
            incarnation: Incarnation::default(),
            memberships: 0,
            correlation: CorrelationId::default(),
            seed,
            // Not by group, so that two groups that differ in one setting get the same member ids.
            random: Random::of(seed, "member", name, &hashes),
            jitter: plan.jitters.then(|| Random::of(seed, "jitter", name, &hashes)),
            hashes,
        }
    }

    #[inline]
    pub fn handle(&mut self, input: Input, cx: &mut Context) {
        match input {
            Input::Arrival(Envelope { from, to, message }) if to == self.address() => {
                self.on_message(from, message, cx)
            }
            Input::Timer(incarnation, timer) if incarnation == self.incarnation => self.on_timer(timer, cx),
            // It was meant for a process that has ended.
            Input::Arrival(_) | Input::Timer(..) => {}
            Input::Notice(notice) => self.on_output_notice(notice, cx),
            Input::Add(launch) => {
                self.report(ReadFact::Subscribed { is_new: true }, cx);
                if launch == Launch::Now {
                    self.start(cx);
                }
            }
            Input::Launch(startup) => self.launch(startup, cx),
            Input::Replaced if self.role == Role::Replica => self.role = Role::Replaced,
            Input::Replaced => self.role = Role::Removed,
            Input::ScaleIn => {
                self.operate(&ConsumerOp::Stop, cx);
                self.role = Role::Spare;
            }
            Input::Op(op) => self.operate(op, cx),
            Input::Seat(seat) => self.take_seat(seat, cx),
            Input::EnforceRebalance => self.enforce_rebalance(cx),
            Input::Seek(part, offset) => self.seek(part, offset, cx),
            Input::Replan => self.replan_work(cx),
            Input::Overlap => {
                self.process.main.overlaps = true;
                self.replan_work(cx);
            }
            Input::Settle => self.settle_work(cx),
        }
    }

    #[inline]
    fn on_message(&mut self, from: Address, message: Message, cx: &mut Context) {
        match message {
            Message::Fetch(fetch) => self.on_fetched(from.broker(), fetch, cx),
            Message::Response(correlation, response) => self.on_response(correlation, &response, cx),
            Message::Connected => self.on_connected(from.broker(), cx),
            Message::Disconnected => self.on_disconnected(from, cx),
            other => unreachable!("a consumer was sent {other:?}"),
        }
    }

    #[inline]
    fn on_timer(&mut self, timer: ConsumerTimer, cx: &mut Context) {
        match timer {
            ConsumerTimer::Restart => self.start(cx),
            ConsumerTimer::Kill => self.kill(cx),
            ConsumerTimer::Bootstrap => self.bootstrap(cx),
            ConsumerTimer::Thaw => self.thaw(cx),
            ConsumerTimer::Poll => self.poll_if_waiting(cx),
            ConsumerTimer::Heartbeat => self.on_heartbeat_due(cx),
            ConsumerTimer::PollDeadline => self.on_poll_deadline(cx),
            ConsumerTimer::RequestDeadline => self.on_request_deadline(cx),
            ConsumerTimer::Metadata => self.on_metadata_due(cx),
            ConsumerTimer::AutoCommit => self.on_auto_commit_due(cx),
            ConsumerTimer::DeferredCommit => self.on_deferred_commit_due(cx),
            ConsumerTimer::StretchDone => self.on_stretch_done(Thread::Main, cx),
            ConsumerTimer::ClaimDone(part) if self.process.goroutine(part).is_some() => {
                self.on_stretch_done(Thread::Claim(part), cx);
            }
            ConsumerTimer::ClaimDone(_) => {}
            ConsumerTimer::WorkerDone => self.on_worker_done(cx),
            ConsumerTimer::Renew => self.on_renewal_due(cx),
            ConsumerTimer::FetchExpired(broker) => self.on_fetch_expired(broker, cx),
        }
    }

    #[inline]
    fn library(&self) -> &'static dyn Library {
        client::library(self.config.app.client)
    }

    #[inline]
    pub fn shares(&self) -> bool {
        self.config.protocol == GroupProtocol::Share
    }

    /// Whether it works in sessions, with a goroutine for each partition, instead of in a poll loop.
    #[inline]
    pub fn has_claims(&self) -> bool {
        self.config.app.client == Client::Sarama
    }

    #[inline]
    fn wake_at(&self, at: Micros, timer: ConsumerTimer, cx: &mut Context) {
        cx.out.set_timer(at, Timer::Consumer(self.id, self.incarnation, timer));
    }

    fn note(&self, fact: ConsumerFact, cx: &mut Context) {
        cx.out.note(Fact::Consumer(self.id, fact));
    }

    #[inline]
    fn report(&self, fact: ReadFact, cx: &mut Context) {
        cx.out.note(Fact::Reading(self.id, fact));
    }
}

/// Others may look, and only the consumer can change what they see.
impl Consumer {
    #[inline]
    pub fn address(&self) -> Address {
        Address::Consumer(self.id, self.incarnation)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    pub fn group(&self) -> GroupId {
        self.group
    }

    pub fn config(&self) -> &Rc<ConsumerConfig> {
        &self.config
    }

    /// With a pattern, those that it has found.
    pub fn topics(&self) -> &[TopicId] {
        &self.terms.topics
    }

    pub fn next_config(&self) -> Option<&Rc<ConsumerConfig>> {
        self.next_config.as_ref()
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }

    pub fn restarts_at(&self) -> Option<Micros> {
        self.restarts_at
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    #[inline]
    pub fn frozen_until(&self, now: Micros) -> Option<Micros> {
        Some(self.process.thaws_at).filter(|&thaw| thaw > now)
    }
}
