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
use net::{Address, Envelope, Notice, Outbox, ProducerNotice, ReplyTo, Timer, backoff};
use producer::Producer;
use queue::Event;
use std::collections::BTreeMap;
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
    /// The producers that consumers own.
    outputs: BTreeMap<ConsumerId, SenderId>,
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
            outputs: BTreeMap::new(),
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
            net::Event::Timer(Timer::Producer(id, _))
            | net::Event::Arrival(Envelope { to: Address::Producer(id, _), .. }) => self.deliver_to_producer(id, event),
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
                (Address::Consumer(..), net::Message::Disconnected) => {}
                (to, message) => unreachable!("{to:?} was sent {message:?}"),
            },
        }
        self.pass_notices();
        true
    }

    fn pass_notices(&mut self) {
        while let Some(notice) = self.net.next_notice() {
            match notice {
                Notice::Producer(owner, notice) => self.tell_output(owner, notice),
                Notice::Consumer(id, notice) => self.on_output_notice(id, notice),
                Notice::BrokerDown(broker) => self.close_connections(broker),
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

    #[inline]
    fn deliver_to_producer(&mut self, id: SenderId, event: net::Event) {
        let producer = &mut self.producers[id];
        match (producer.owner().and_then(|owner| self.consumers[owner].frozen_until(self.net.now)), event) {
            (Some(thaw), event) => self.net.postpone(thaw, event),
            (None, net::Event::Arrival(envelope)) => producer.handle(producer::Input::Arrival(envelope), &mut self.net),
            (None, net::Event::Timer(Timer::Producer(_, incarnation))) => {
                producer.handle(producer::Input::Wake(incarnation), &mut self.net);
            }
            _ => unreachable!("it is another party's"),
        }
    }

    fn tell_output(&mut self, owner: ConsumerId, notice: ProducerNotice) {
        match (self.outputs.get(&owner), notice) {
            (Some(&id), notice) => self.producers[id].handle(producer::Input::Notice(notice), &mut self.net),
            (None, ProducerNotice::Start(config)) => {
                let consumer = &self.consumers[owner];
                let name = format!("{}/{}", self.groups[consumer.group].name, consumer.name);
                let id = self.add_producer(&name, config, Some(owner));
                self.outputs.insert(owner, id);
            }
            (None, notice) => debug_assert!(matches!(notice, ProducerNotice::Halt), "it was never started"),
        }
    }

    fn close_connections(&mut self, broker: BrokerId) {
        for producer in &self.producers {
            self.net.send(Address::Broker(broker), producer.address(), net::Message::Disconnected);
        }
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
        }
    }
}
