//! The simulation: brokers, producers, coordinators and consumers as state machines that exchange messages.
//!
//! All of them live in one [`World`], which is cheap to clone. Each folder adds the methods of one party.

pub(crate) mod broker;
pub(crate) mod consumer;
pub(crate) mod group;
mod key;
pub(crate) mod ledger;
pub(crate) mod output;
pub(crate) mod producer;
mod queue;

pub use crate::protocol::{
    BrokerId, ConsumerId, GroupId, OFFSETS_TOPIC, OFFSETS_TOPIC_ID, Offset, PartId, ProducerId, SenderId, TopicId,
};
pub(crate) use key::Key;

use crate::config::ClusterConfig;
use crate::message::Message;
use crate::scenario::plan::{Op, Plan, Step};
use crate::time::Micros;
use broker::{Broker, Link, Partition, Topic, Transaction, WaitingWrites};
use consumer::Consumer;
use group::Group;
use output::Output;
use producer::Producer;
use queue::{Event, Queue};
use std::rc::Rc;

/// Counts a process's starts, so that messages to an earlier one are dropped.
pub(crate) type Life = u32;

#[derive(Clone)]
pub(crate) struct World {
    pub now: Micros,
    pub plan: Rc<Plan>,
    pub cluster: Rc<ClusterConfig>,
    next_step: usize,
    queue: Queue,
    pub topics: Vec<Topic>,
    pub partitions: Vec<Partition>,
    pub brokers: Vec<Broker>,
    links: Vec<Link>,
    waiting_writes: WaitingWrites,
    pub transactions: Vec<Transaction>,
    pub producers: Vec<Producer>,
    pub declared_producers: Vec<SenderId>,
    pub groups: Vec<Group>,
    pub consumers: Vec<Consumer>,
    pub output: Output,
    pub expectations_checked: usize,
    /// Each unmet expectation's path in the document.
    pub unmet: Vec<(Vec<String>, Message)>,
}

impl World {
    pub fn new(plan: Rc<Plan>) -> Self {
        let brokers = plan.cluster.brokers;
        let mut world = Self {
            now: 0,
            cluster: plan.cluster.clone(),
            plan,
            next_step: 0,
            queue: Queue::default(),
            topics: Vec::new(),
            partitions: Vec::new(),
            brokers: vec![Broker::default(); brokers],
            links: vec![Link::default(); brokers * brokers],
            waiting_writes: WaitingWrites::default(),
            transactions: Vec::new(),
            producers: Vec::new(),
            declared_producers: Vec::new(),
            groups: Vec::new(),
            consumers: Vec::new(),
            output: Output::default(),
            expectations_checked: 0,
            unmet: Vec::new(),
        };
        world.start_chores();
        world
    }

    /// Runs every message and timer due before `end`, and every timeline entry due by it.
    ///
    /// After `budget` events it stops at the next instant instead. It also stops once the instant is over in which
    /// an event satisfied `stop`. Wherever it stops, it leaves the state that running straight there would.
    pub fn run_until(&mut self, mut end: Micros, mut budget: u64, stop: Option<&dyn Fn(&output::Event) -> bool>) {
        let plan = self.plan.clone();
        let mut judged = self.output.events.len();
        loop {
            let step = plan.steps.get(self.next_step).filter(|step| step.at <= end);
            if let Some(event) = self.queue.pop_before(step.map_or(end, |step| step.at)) {
                self.now = self.queue.now;
                self.dispatch(event);
            } else if let Some(step) = step {
                self.now = step.at;
                self.next_step += 1;
                self.apply(step);
            } else {
                break;
            }
            budget = budget.saturating_sub(1);
            if budget == 0 || stop.is_some_and(|stop| self.output.events[judged..].iter().any(stop)) {
                end = end.min(self.now + 1);
            }
            judged = self.output.events.len();
        }
        self.now = end;
        self.settle_all_work();
    }

    fn dispatch(&mut self, event: Event) {
        match event {
            Event::Consumer(id, life, event) => self.on_consumer_event(id, life, event),
            Event::Fetch(fetch, expired) => self.serve_fetch(fetch, expired),
            Event::Coordinator(request) => self.on_group_request(*request),
            Event::GroupTimer(id, timer) => self.on_group_timer(id, timer),
            Event::Producer(id, life, event) => self.on_producer_event(id, life, event),
            Event::Write(request) => self.on_write(request),
            Event::Transaction(request) => self.on_transaction_request(*request),
            Event::Link(link, leg) => self.on_link(link, leg),
            Event::Chore(chore) => self.do_chore(chore),
        }
    }

    fn apply(&mut self, step: &Step) {
        self.output.muted = !step.announced;
        match &step.op {
            Op::NameTopic(name, config) => self.topics.push(Topic::new(name, config.clone())),
            Op::CreateTopic(topic, layout) => self.create_topic(*topic, layout),
            Op::ConfigureTopic(topic, config) => self.configure_topic(*topic, config.clone()),
            Op::AddPartitions(topic, total) => self.add_partitions(*topic, *total),
            Op::RemoveTopic(topic) => self.remove_topic(*topic),
            Op::Poison { place, offset, poison } => self.poison(*place, *offset, *poison),
            Op::AddProducer(name, config) => self.declare_producer(name, config.clone()),
            Op::Producer(id, op) => self.operate_producer(self.declared_producers[*id], op),
            Op::AddGroup { name, config, committed } => self.add_group(name, config.clone(), committed),
            Op::Group(id, op) => self.operate_group(*id, op),
            Op::AddConsumer { group, name, config } => self.add_consumer(*group, name, config.clone()),
            Op::Consumer(id, op) => self.operate_consumer(*id, op),
            Op::Broker(id, op) => self.operate_broker(*id, *op),
            Op::Expect(expectation) => {
                self.settle_all_work();
                self.expectations_checked += expectation.len();
                self.unmet.extend(expectation.check(&self.report().to_json()));
            }
        }
        self.output.muted = false;
    }

    /// Puts a message on the network.
    #[inline]
    fn send(&mut self, event: Event) {
        self.queue.at(self.now + self.cluster.latency, event);
    }
}

/// A wait that doubles with each failure, up to a second, as the clients' do.
fn backoff(first: Micros, failures: u64) -> Micros {
    (first << failures.min(10)).min(first.max(crate::time::SECOND))
}
