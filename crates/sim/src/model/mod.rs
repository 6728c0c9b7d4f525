//! The simulation: brokers, producers, coordinators and consumers as state machines that exchange messages.
//!
//! All of them live in one [`World`], which is cheap to clone. Each folder adds the methods of one party.

pub(crate) mod cluster;
pub(crate) mod consumer;
pub(crate) mod coordinator;
pub(crate) mod facts;
mod net;
mod operator;
pub(crate) mod producer;
mod queue;

use crate::config::ConsumerConfig;
use crate::key::Key;
use crate::message::Message;
use crate::observer::output::Tone;
use crate::protocol::{BrokerId, ConsumerId, GroupId, Offset, PartId, SenderId, TopicId};
use crate::scenario::plan::Plan;
use crate::time::Micros;
use cluster::Cluster;
use consumer::{Consumer, ConsumerEvent, Database};
use coordinator::Coordinator;
use facts::Fact;
use net::{Address, Envelope, Notice, Outbox, ReplyTo, Timer};
use producer::Producer;
use queue::Event;
use std::rc::Rc;

pub(crate) use net::Incarnation as Life;

/// A group as it is deployed.
#[derive(Clone)]
pub(crate) struct ConsumerGroup {
    pub name: String,
    /// What a new consumer starts from.
    pub config: Rc<ConsumerConfig>,
    pub removed: bool,
    pub consumers: Vec<ConsumerId>,
    /// Its partition of `__consumer_offsets`, whose leader is the coordinator.
    pub home: PartId,
    pub coordinator: Coordinator,
    pub database: Database,
}

impl ConsumerGroup {
    /// As its coordinator has it.
    pub fn described(&self) -> &coordinator::Group {
        self.coordinator.group()
    }
}

#[derive(Clone)]
pub(crate) struct World {
    pub plan: Rc<Plan>,
    net: Outbox,
    pub cluster: Cluster,
    pub producers: Vec<Producer>,
    pub declared_producers: Vec<SenderId>,
    pub groups: Vec<ConsumerGroup>,
    pub consumers: Vec<Consumer>,
}

impl World {
    pub fn new(plan: Rc<Plan>) -> Self {
        let mut net = Outbox::new(plan.cluster.latency);
        Self {
            cluster: Cluster::new(plan.cluster.clone(), &mut net),
            net,
            plan,
            producers: Vec::new(),
            declared_producers: Vec::new(),
            groups: Vec::new(),
            consumers: Vec::new(),
        }
    }

    pub fn now(&self) -> Micros {
        self.net.now
    }

    /// Nothing may be due before then.
    pub fn wait_until(&mut self, time: Micros) {
        self.net.now = time;
    }

    /// What the parties have reported since this was last emptied.
    #[inline]
    pub fn facts(&mut self) -> &mut Vec<Fact> {
        self.net.facts()
    }

    /// Hands the next message or timer to its party, if it is due before `end`.
    #[inline]
    pub fn deliver_next(&mut self, end: Micros) -> bool {
        let Some(event) = self.net.next_event(end) else { return false };
        match event {
            net::Event::Legacy(event) => self.dispatch(event),
            net::Event::Timer(Timer::Cluster(timer)) => self.tell_cluster(cluster::Input::Timer(timer)),
            net::Event::Arrival(envelope @ Envelope { to: Address::Broker(_) | Address::AnyBroker, .. }) => {
                self.tell_cluster(cluster::Input::Arrival(envelope));
            }
            net::Event::Timer(Timer::Coordinator(id, timer)) => {
                self.tell_coordinator(id, coordinator::Input::Timer(timer))
            }
            net::Event::Arrival(Envelope { from, to, message }) => match (to, message) {
                (Address::Coordinator(id, _), net::Message::Request(correlation, request)) => {
                    let reply_to = ReplyTo { client: from, server: to, correlation };
                    self.tell_coordinator(id, coordinator::Input::Request(reply_to, request));
                }
                (Address::Consumer(id, life), net::Message::Response(correlation, response)) => {
                    self.on_consumer_event(id, life, ConsumerEvent::Response(correlation, response));
                }
                (Address::Consumer(id, life), net::Message::Fetch(fetch)) => {
                    self.on_consumer_event(id, life, ConsumerEvent::Fetched(from.broker(), fetch));
                }
                (Address::Producer(id, life), net::Message::Produce(answer)) => {
                    self.on_producer_event(id, life, producer::ProducerEvent::Answer(from.broker(), answer));
                }
                (Address::Producer(id, life), net::Message::TransactionResponse(response)) => {
                    self.on_producer_event(id, life, producer::ProducerEvent::Transaction(response));
                }
                (to, message) => unreachable!("{to:?} was sent {message:?}"),
            },
        }
        self.pass_notices();
        true
    }

    fn pass_notices(&mut self) {
        while let Some(notice) = self.net.next_notice() {
            match notice {
                Notice::Cluster(group, notice) => self.tell_cluster(cluster::Input::Notice(group, notice)),
                Notice::Coordinator(id, notice) => self.tell_coordinator(id, coordinator::Input::Notice(notice)),
            }
        }
    }

    #[inline]
    fn tell_cluster(&mut self, input: cluster::Input) {
        self.cluster.handle(input, &mut self.net);
    }

    fn tell_coordinator(&mut self, id: GroupId, input: coordinator::Input) {
        self.groups[id].coordinator.handle(input, &mut self.net);
    }

    fn say(&mut self, group: Option<GroupId>, tone: Tone, message: Message) {
        self.net.note(Fact::Said(group, tone, message));
    }

    fn say_of(&mut self, consumer: ConsumerId, tone: Tone, message: Message) {
        let consumer = &self.consumers[consumer];
        self.say(Some(consumer.group), tone, message.with("who", vec![consumer.name.clone()].into()));
    }

    fn dispatch(&mut self, event: Event) {
        match event {
            Event::Consumer(id, life, event) => self.on_consumer_event(id, life, event),
            Event::Producer(id, life, event) => self.on_producer_event(id, life, event),
        }
    }
}

/// A wait that doubles with each failure, up to a second, as the clients' do.
fn backoff(first: Micros, failures: u64) -> Micros {
    (first << failures.min(10)).min(first.max(crate::time::SECOND))
}
