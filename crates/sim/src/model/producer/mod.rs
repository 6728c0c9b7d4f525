//! A producer: an application that makes records, and the client that batches and sends them.

mod sending;
mod traffic;
mod transactional;

use super::queue::Event;
use super::{BrokerId, ConsumerId, Life, PartId, SenderId, TopicId, World};
use crate::config::{Acks, ProducerConfig};
use crate::msg;
use crate::observer::output::Tone;
use crate::protocol::{Produce, RecordBatch as Batch, TransactionResponse};
use crate::scenario::plan::ProducerOp;
use crate::short_queue::ShortQueue;
use crate::time::Micros;
use smallvec::SmallVec;
use std::rc::Rc;
use traffic::Traffic;
use transactional::Transacting;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProducerState {
    Running,
    Crashed,
    Fenced,
    Removed,
}

#[derive(Clone)]
pub(crate) struct Producer {
    pub name: String,
    pub config: Rc<ProducerConfig>,
    pub state: ProducerState,
    /// The consumer whose results or dead letters it writes.
    owner: Option<ConsumerId>,
    life: Life,
    traffic: Traffic,
    pub lanes: Vec<Lane>,
    routes: Vec<Route>,
    /// One for each broker, and a last one for partitions without a leader.
    outlets: Vec<Outlet>,
    /// The lists of answered requests, emptied for the next ones.
    spare_lists: Vec<Vec<Batch>>,
    wakes_at: Option<Micros>,
    transacting: Option<Transacting>,
    acks_to_drop: u64,
    /// Records accepted and neither acknowledged nor failed.
    pub unresolved: u64,
    sent: u64,
    pub acked: u64,
    pub failed: u64,
    /// Batches that have failed and are being tried again.
    retrying: usize,
    /// The exception that it is retrying after.
    pub trouble: Option<&'static str>,
}

/// What a producer knows of one topic.
#[derive(Clone)]
struct Route {
    topic: TopicId,
    /// By partition number, as of the last metadata refresh.
    lanes: Vec<usize>,
    refreshed_at: Micros,
    /// The partition that keyless records go to, the bytes sent to it, and since when.
    sticky: Option<(usize, u64, Micros)>,
}

/// The batches bound for one partition.
#[derive(Clone)]
pub(crate) struct Lane {
    pub part: PartId,
    queue: ShortQueue<Batch>,
    next_serial: u64,
    in_flight: SmallVec<[u64; 5]>,
    listed: bool,
}

impl Lane {
    /// The batch with this serial number is no longer in flight.
    fn land(&mut self, serial: u64) {
        if let Some(place) = self.in_flight.iter().position(|&flying| flying == serial) {
            self.in_flight.swap_remove(place);
        }
    }
}

#[derive(Clone, Default)]
struct Outlet {
    lanes: Vec<usize>,
    /// When the first of their batches is ready.
    due: Option<Micros>,
    in_flight: usize,
}

#[derive(Clone)]
pub(super) enum ProducerEvent {
    Wake,
    Answer(BrokerId, Box<Produce>),
    Transaction(TransactionResponse),
}

impl World {
    pub(super) fn declare_producer(&mut self, name: &str, config: Rc<ProducerConfig>) {
        self.say(None, Tone::Action, msg!("event.producer_started", producer = name));
        let id = self.add_producer(name, config, None);
        self.declared_producers.push(id);
    }

    pub(super) fn add_producer(
        &mut self,
        name: &str,
        config: Rc<ProducerConfig>,
        owner: Option<ConsumerId>,
    ) -> SenderId {
        self.producers.push(Producer {
            name: name.into(),
            state: ProducerState::Crashed,
            owner,
            life: Life::default(),
            traffic: Traffic::new(self.plan.seed, name),
            lanes: Vec::new(),
            routes: Vec::new(),
            outlets: Vec::new(),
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
            config,
        });
        let id = self.producers.len() - 1;
        self.start_producer(id);
        id
    }

    pub(super) fn start_producer(&mut self, id: SenderId) {
        let producer = &mut self.producers[id];
        producer.state = ProducerState::Running;
        producer.outlets = vec![Outlet::default(); self.cluster.brokers().len() + 1];
        producer.traffic.restart(self.net.now);
        if producer.owner.is_none() {
            self.refresh_route(id, self.producers[id].config.app.topic, self.net.now);
        }
        self.init_transactions(id);
        self.pump(id);
    }

    /// Whatever the process had not yet sent dies with it.
    pub(super) fn halt_producer(&mut self, id: SenderId, state: ProducerState) {
        let producer = &mut self.producers[id];
        (producer.state, producer.life) = (state, producer.life.next());
        producer.failed += std::mem::take(&mut producer.unresolved);
        (producer.wakes_at, producer.transacting, producer.trouble, producer.retrying) = (None, None, None, 0);
        for lane in &mut producer.lanes {
            lane.queue = ShortQueue::default();
            lane.in_flight.clear();
            lane.listed = false;
        }
    }

    pub(super) fn operate_producer(&mut self, id: SenderId, op: &ProducerOp) {
        self.make_records(id, self.net.now);
        let name = self.producers[id].name.clone();
        let about = |key| msg!(key, producer = &name);
        let running = self.producers[id].state == ProducerState::Running;
        match *op {
            ProducerOp::Configure(ref config) => {
                self.say(None, Tone::Action, msg!("event.configured", name = &name));
                let old = std::mem::replace(&mut self.producers[id].config, config.clone());
                let needs_new_client = old.app.transaction.is_some() != config.app.transaction.is_some()
                    || old.app.properties.get("transactional.id") != config.app.properties.get("transactional.id");
                if running && needs_new_client {
                    self.halt_producer(id, ProducerState::Crashed);
                    self.start_producer(id);
                } else if old.app.rate_per_kilosecond != config.app.rate_per_kilosecond {
                    self.producers[id].traffic.restart(self.net.now);
                }
            }
            ProducerOp::Produce { count, key, partition, tombstone } if running => {
                self.produce(id, count, key, partition, tombstone);
            }
            ProducerOp::DropAcks(count) if self.producers[id].config.acks != Acks::None => {
                self.say(None, Tone::Action, about("event.ack_doomed"));
                self.producers[id].acks_to_drop += count;
            }
            ProducerOp::AbortTransaction if self.producers[id].has_open_transaction() => {
                self.say(None, Tone::Action, about("event.transaction_aborted"));
                self.end_unit(id, false);
            }
            ProducerOp::Crash if running => {
                self.say(None, Tone::Action, about("event.producer_crashed"));
                self.halt_producer(id, ProducerState::Crashed);
            }
            ProducerOp::Start if !running => {
                self.say(None, Tone::Action, about("event.producer_started"));
                self.start_producer(id);
            }
            ProducerOp::Remove => {
                self.say(None, Tone::Action, msg!("event.removed", name = &name));
                self.halt_producer(id, ProducerState::Removed);
            }
            _ => self.say(None, Tone::Note, msg!("event.no_change", name = &name)),
        }
        self.pump(id);
    }

    pub(super) fn on_producer_event(&mut self, id: SenderId, life: Life, event: ProducerEvent) {
        let producer = &mut self.producers[id];
        if producer.life != life {
            return;
        }
        if let Some(thaw) = producer.owner.and_then(|owner| self.consumers[owner].frozen_until(self.net.now)) {
            return self.net.at(thaw, Event::Producer(id, life, event));
        }
        match event {
            ProducerEvent::Wake if producer.wakes_at.is_none_or(|at| at > self.net.now) => return,
            ProducerEvent::Wake => producer.wakes_at = None,
            ProducerEvent::Answer(broker, request) => self.on_write_answer(id, broker, *request),
            ProducerEvent::Transaction(reply) => self.on_transaction_reply(id, reply),
        }
        self.pump(id);
    }
}
