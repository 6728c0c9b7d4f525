//! A producer: an application that makes records, and the client that batches and sends them.

mod accumulator;
mod errors;
mod metadata;
mod sending;
mod steps;
mod stream;
#[cfg(test)]
mod tests;
mod traffic;
mod transactional;

use super::facts::{Fact, ProducerFact};
use super::net::{Address, ConsumerNotice, Envelope, Incarnation, Message, Notice, Outbox, ProducerNotice, Timer};
use crate::config::ProducerConfig;
use crate::protocol::{Acks, ConsumerId, Metadata, RecordBatch, Response, SenderId, TopicId};
use crate::scenario::plan::{Plan, ProducerOp};
use crate::time::Micros;
use accumulator::{PartitionQueue, Route};
use metadata::KnownMetadata;
use sending::Connection;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use steps::Steps;
use traffic::{Burst, Traffic};
use transactional::Transacting;

pub(crate) enum Input<'a> {
    /// It is started for the first time, already knowing the cluster.
    Start(Rc<Metadata>),
    Arrival(Envelope),
    Wake(Incarnation),
    Notice(ProducerNotice),
    /// These topics go by their records' keys.
    Compacted(Rc<BTreeSet<TopicId>>),
    /// With the scenario, whose keys may have grown since the last one.
    Op(&'a ProducerOp, &'a Rc<Plan>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProducerState {
    Running,
    Crashed,
    Fenced,
    Removed,
}

#[derive(Clone)]
pub(crate) struct Producer {
    id: SenderId,
    name: String,
    config: Rc<ProducerConfig>,
    /// For the spelling of the scenario's keys.
    plan: Rc<Plan>,
    state: ProducerState,
    /// The consumer whose results or dead letters it writes, in the same process.
    owner: Option<ConsumerId>,
    incarnation: Incarnation,
    traffic: Traffic,
    compacted: Rc<BTreeSet<TopicId>>,
    /// Calls of `send()` that wait for metadata or for room in the buffer.
    blocked: VecDeque<Burst>,
    metadata: KnownMetadata,
    routes: Vec<Route>,
    queues: Vec<PartitionQueue>,
    /// One for each broker, and a last one for partitions without a leader.
    connections: Vec<Connection>,
    /// The lists of answered requests, emptied for the next ones.
    spare_lists: Vec<Vec<RecordBatch>>,
    wakes_at: Option<Micros>,
    transacting: Option<Transacting>,
    acks_to_drop: u64,
    /// Records accepted and neither acknowledged nor failed.
    unresolved: u64,
    sent: u64,
    acked: u64,
    failed: u64,
    /// Batches that have failed and are being tried again.
    retrying: usize,
    /// The error that it is retrying after, by its client's name.
    trouble: Option<&'static str>,
}

impl Producer {
    pub fn new(
        id: SenderId,
        name: &str,
        config: Rc<ProducerConfig>,
        owner: Option<ConsumerId>,
        plan: Rc<Plan>,
    ) -> Self {
        Self {
            id,
            name: name.into(),
            config,
            state: ProducerState::Crashed,
            owner,
            incarnation: Incarnation::default(),
            traffic: Traffic::new(&plan, name),
            compacted: Rc::default(),
            plan,
            blocked: VecDeque::new(),
            metadata: KnownMetadata::default(),
            routes: Vec::new(),
            queues: Vec::new(),
            connections: Vec::new(),
            spare_lists: Vec::new(),
            wakes_at: None,
            transacting: None,
            acks_to_drop: 0,
            unresolved: 0,
            sent: 0,
            acked: 0,
            failed: 0,
            retrying: 0,
            trouble: None,
        }
    }

    #[inline]
    pub fn handle(&mut self, input: Input, out: &mut Outbox) {
        match input {
            Input::Start(metadata) => {
                self.start(out);
                self.learn(metadata, self.owner.is_none().then_some(self.config.app.topic), out);
            }
            Input::Arrival(envelope) if envelope.to != self.address() => return,
            Input::Arrival(Envelope { from, message, .. }) => self.on_message(from, message, out),
            Input::Wake(incarnation) => {
                if incarnation != self.incarnation || self.wakes_at.take_if(|at| *at <= out.now).is_none() {
                    return;
                }
            }
            Input::Notice(notice) => self.on_notice(notice, out),
            Input::Compacted(topics) => return self.compacted = topics,
            Input::Op(op, plan) => {
                self.plan = plan.clone();
                self.operate(op, out);
            }
        }
        self.pump(out);
    }

    #[inline]
    fn on_message(&mut self, from: Address, message: Message, out: &mut Outbox) {
        match message {
            Message::Produce(answer) => self.on_produced(from.broker(), *answer, out),
            Message::TransactionResponse(response) => self.on_transaction_response(response, out),
            Message::Response(_, response) => {
                let Response::Metadata(metadata) = &*response else { unreachable!("{response:?} was not asked for") };
                self.on_metadata(metadata.clone(), out);
            }
            Message::Connected => self.on_connected(from.broker(), out),
            Message::Disconnected if from == Address::AnyBroker => self.on_metadata_refused(out),
            Message::Disconnected => self.on_disconnected(from.broker(), out),
            other => unreachable!("a producer was sent {other:?}"),
        }
    }

    fn on_notice(&mut self, notice: ProducerNotice, out: &mut Outbox) {
        match notice {
            ProducerNotice::Start { is_transactional } if self.state != ProducerState::Running => {
                self.config = Rc::new(ProducerConfig::for_output(is_transactional, &self.plan.cluster));
                self.start(out);
            }
            ProducerNotice::Start { .. } => {}
            // Its owner is about to hear that it has been fenced.
            ProducerNotice::Send(..) if self.state != ProducerState::Running => {}
            ProducerNotice::Send(topic, key) => self.blocked.push_back(Burst::single(topic, key)),
            ProducerNotice::EndTransaction { commit } => self.end_transaction(commit, out),
            ProducerNotice::Halt => self.halt(ProducerState::Crashed),
        }
    }

    fn operate(&mut self, op: &ProducerOp, out: &mut Outbox) {
        // Part of a step that was made only to die with the process would be a loss that never happened.
        let keeps_client = matches!(op, ProducerOp::Configure(new) if !self.needs_new_client(new));
        if self.traffic.steps.is_none() || keeps_client {
            self.make_records(out.now, out);
        }
        let running = self.state == ProducerState::Running;
        match *op {
            ProducerOp::Configure(ref config) => {
                self.note(ProducerFact::Configured, out);
                let old = std::mem::replace(&mut self.config, config.clone());
                self.choose_steps();
                if running && !keeps_client {
                    self.halt(ProducerState::Crashed);
                    self.start(out);
                } else if (&old.app.rate, old.app.arrivals) != (&config.app.rate, config.app.arrivals) {
                    self.traffic.restart(out.now, &config.app);
                }
            }
            ProducerOp::Produce { count, key, partition, tombstone } if running => {
                self.produce(Burst { count, key, partition, tombstone, ..Burst::to(self.config.app.topic) }, out);
            }
            ProducerOp::DropAcks(count) if self.config.acks != Acks::None => {
                self.note(ProducerFact::AckDoomed, out);
                self.acks_to_drop += count;
            }
            ProducerOp::AbortTransaction if self.has_open_transaction() => {
                self.note(ProducerFact::TransactionAborted, out);
                self.end_transaction(false, out);
            }
            ProducerOp::Crash if running => {
                self.note(ProducerFact::Crashed, out);
                self.halt(ProducerState::Crashed);
            }
            ProducerOp::Start if !running => self.start(out),
            ProducerOp::Remove => {
                self.note(ProducerFact::Removed, out);
                self.halt(ProducerState::Removed);
            }
            _ => self.note(ProducerFact::Unchanged, out),
        }
    }

    fn needs_new_client(&self, new: &ProducerConfig) -> bool {
        let old = &self.config.app;
        let new = &new.app;
        old.transaction.is_some() != new.transaction.is_some()
            || old.properties.get("transactional.id") != new.properties.get("transactional.id")
    }

    fn choose_steps(&mut self) {
        self.traffic.steps = self.plan.resolution.map(|resolution| Steps::new(resolution, &self.config));
    }

    fn start(&mut self, out: &mut Outbox) {
        if self.owner.is_none() {
            self.note(ProducerFact::Started, out);
        }
        self.state = ProducerState::Running;
        self.connections = vec![Connection::default(); self.plan.cluster.brokers + 1];
        self.choose_steps();
        self.traffic.restart(out.now, &self.config.app);
        self.forget_metadata(out);
        self.init_transactions(out);
    }

    /// Whatever the process had not yet sent dies with it.
    fn halt(&mut self, state: ProducerState) {
        self.state = state;
        self.incarnation = self.incarnation.next();
        self.failed += std::mem::take(&mut self.unresolved);
        self.blocked.clear();
        self.wakes_at = None;
        self.transacting = None;
        self.trouble = None;
        self.retrying = 0;
        self.queues.iter_mut().for_each(PartitionQueue::clear);
    }

    fn wake_by(&mut self, at: Micros, out: &mut Outbox) {
        if self.wakes_at.is_none_or(|set| at < set) {
            self.wakes_at = Some(at);
            out.set_timer(at, Timer::Producer(self.id, self.incarnation));
        }
    }

    fn tell_owner(&self, notice: ConsumerNotice, out: &mut Outbox) {
        if let Some(owner) = self.owner {
            out.notify(Notice::Consumer(owner, notice));
        }
    }

    fn note(&self, fact: ProducerFact, out: &mut Outbox) {
        out.note(Fact::Producer(self.id, fact));
    }
}

/// Others may look, and only the producer can change what they see.
impl Producer {
    #[inline]
    pub fn address(&self) -> Address {
        Address::Producer(self.id, self.incarnation)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn config(&self) -> &ProducerConfig {
        &self.config
    }

    pub fn state(&self) -> ProducerState {
        self.state
    }

    #[inline]
    pub fn owner(&self) -> Option<ConsumerId> {
        self.owner
    }

    pub fn acked(&self) -> u64 {
        self.acked
    }

    pub fn failed(&self) -> u64 {
        self.failed
    }

    pub fn unresolved(&self) -> u64 {
        self.unresolved
    }

    pub fn known_partitions(&self) -> usize {
        self.queues.len()
    }

    pub fn trouble(&self) -> Option<&'static str> {
        self.trouble
    }
}
