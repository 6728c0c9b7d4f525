//! Sending batches to their leaders, and retrying or giving up.

use super::{Batch, Lane, Producer, ProducerEvent, ProducerState};
use crate::config::{Acks, Client};
use crate::model::facts::Fact;
use crate::model::net::{Address, Message};
use crate::model::queue::Event;
use crate::model::{SenderId, World, backoff};
use crate::msg;
use crate::observer::output::Tone;
use crate::protocol::{Produce, ProduceError};
use crate::time::{MILLISECOND, Micros};

/// sarama asks for metadata three more times, 250 ms apart, and then fails the record.
const SARAMA_LEADER_WAIT: Micros = 750 * MILLISECOND;

impl World {
    /// Makes the records that are due, sends the batches that are ready, and sleeps until there is more to do.
    pub(in crate::model) fn pump(&mut self, id: SenderId) {
        if self.producers[id].state != ProducerState::Running {
            return;
        }
        self.make_records(id, self.net.now + 1);
        for outlet in 0..self.producers[id].outlets.len() {
            while self.outlet_due(id, outlet).is_some_and(|due| due <= self.net.now) {
                self.drain(id, outlet);
            }
        }
        self.end_transaction_if_flushed(id);

        let producer = &self.producers[id];
        let (config, rate) = (&producer.config, producer.config.app.rate_per_kilosecond);
        let next_batch = producer.traffic.time_of_next(0, rate).map(|next| {
            let filled = producer.traffic.time_of_next(config.records_per_batch() - 1, rate).unwrap_or(next);
            filled.min(next + config.linger)
        });
        let due = (0..producer.outlets.len()).filter_map(|outlet| self.outlet_due(id, outlet)).chain(next_batch).min();
        // The client's clock counts milliseconds.
        let Some(due) = due.map(|due| due.max(self.net.now + 1).next_multiple_of(MILLISECOND)) else { return };
        let producer = &mut self.producers[id];
        if producer.wakes_at.is_none_or(|at| due < at) {
            producer.wakes_at = Some(due);
            self.net.at(due, Event::Producer(id, producer.life, ProducerEvent::Wake));
        }
    }

    fn outlet_due(&self, id: SenderId, outlet: usize) -> Option<Micros> {
        let producer = &self.producers[id];
        producer.outlets[outlet].due.filter(|_| producer.outlets[outlet].in_flight < producer.config.max_in_flight)
    }

    /// Tells the outlet of the lane's leader when the lane will have a batch ready.
    pub(super) fn list_lane(&mut self, id: SenderId, lane_id: usize) {
        let producer = &mut self.producers[id];
        let lane = &mut producer.lanes[lane_id];
        let Some(head) = lane.queue.front() else { return };
        let leader = self.cluster.partition(lane.part).leader;
        let outlet = &mut producer.outlets[leader.unwrap_or(self.cluster.brokers().len())];
        if !std::mem::replace(&mut lane.listed, true) {
            outlet.lanes.push(lane_id);
        }
        let held =
            leader.is_none() || producer.transacting.as_ref().is_some_and(|t| !t.may_send(head.delivery.transaction));
        let due = if held { self.net.now + backoff(producer.config.retry_backoff, 2) } else { head.delivery.ready_at };
        outlet.due = Some(outlet.due.map_or(due, |earlier| earlier.min(due)));
    }

    /// Stops lingering.
    pub(super) fn flush(&mut self, id: SenderId) {
        let outlets = self.producers[id].outlets.iter_mut();
        outlets.filter(|outlet| !outlet.lanes.is_empty()).for_each(|outlet| outlet.due = Some(self.net.now));
    }

    /// Once one batch for a broker is ready, a request takes the first of every partition that it leads.
    fn drain(&mut self, id: SenderId, broker: usize) {
        let outlet = &mut self.producers[id].outlets[broker];
        outlet.due = None;
        let (listed, mut batches) = (outlet.lanes.len(), self.producers[id].spare_lists.pop().unwrap_or_default());
        for place in 0..listed {
            let lane_id = self.producers[id].outlets[broker].lanes[place];
            self.expire_batches(id, lane_id);
            let producer = &mut self.producers[id];
            let lane = &mut producer.lanes[lane_id];
            lane.listed = false;
            let may_go = |batch: &Batch| {
                (batch.delivery.attempts == 0 || batch.delivery.ready_at <= self.net.now)
                    && producer.transacting.as_ref().is_none_or(|t| t.may_send(batch.delivery.transaction))
            };
            if self.cluster.partition(lane.part).leader == Some(broker)
                && lane.queue.front().is_some_and(may_go)
                && let Some(mut batch) = lane.queue.pop_front()
            {
                batch.is_oldest = lane.in_flight.iter().all(|&serial| serial > batch.serial);
                batch.delivery.attempts += 1;
                lane.in_flight.push(batch.serial);
                batches.push(batch);
            }
            if !lane.queue.is_empty() {
                self.list_lane(id, lane_id);
            }
        }
        self.producers[id].outlets[broker].lanes.drain(..listed);
        if !batches.is_empty() {
            self.send_batches(id, broker, batches);
        }
    }

    fn expire_batches(&mut self, id: SenderId, lane: usize) {
        loop {
            let Producer { config, lanes, .. } = &mut self.producers[id];
            let Lane { queue, part, .. } = &mut lanes[lane];
            let (patience, error) = match config.app.client {
                Client::Sarama if self.cluster.partition(*part).leader.is_none() => {
                    (SARAMA_LEADER_WAIT, ProduceError::NoLeader)
                }
                _ => (config.delivery_timeout, ProduceError::TimedOut),
            };
            if queue.front().is_none_or(|batch| self.net.now < batch.delivery.created_at + patience) {
                return;
            }
            if let Some(batch) = queue.pop_front() {
                self.resolve(id, &batch, Some(error));
            }
        }
    }

    fn send_batches(&mut self, id: SenderId, broker: usize, batches: Vec<Batch>) {
        let producer = &self.producers[id];
        let config = &producer.config;
        let expires_at =
            batches.iter().map(|batch| batch.delivery.created_at).max().unwrap_or(0) + config.delivery_timeout;
        let (from, to) = (Address::Producer(id, producer.life), Address::Broker(broker));
        let request = Produce {
            acks: config.acks,
            idempotent: config.idempotent,
            record_bytes: config.record_bytes(),
            transaction: producer.transacting.as_ref().and_then(|transacting| transacting.producer),
            deadline: (self.net.now + config.request_timeout).min(expires_at) + self.plan.cluster.latency,
            batches,
        };
        // With acks=0 a write succeeds by reaching an open socket; a refused connection is still noticed.
        if request.acks == Acks::None && !self.cluster.is_up(broker) {
            let batches =
                request.batches.into_iter().map(|batch| Batch { error: Some(ProduceError::Disconnected), ..batch });
            self.producers[id].outlets[broker].in_flight += 1;
            let refused = Box::new(Produce { batches: batches.collect(), ..request });
            return self.net.send(to, from, Message::Produce(refused));
        }
        if request.acks == Acks::None {
            for batch in &request.batches {
                self.producers[id].lanes[batch.delivery.queue].land(batch.serial);
                self.resolve(id, batch, None);
            }
        } else {
            self.producers[id].outlets[broker].in_flight += 1;
        }
        self.net.send(from, to, Message::Produce(Box::new(request)));
    }

    pub(super) fn on_write_answer(&mut self, id: SenderId, broker: usize, mut request: Produce) {
        let producer = &mut self.producers[id];
        producer.outlets[broker].in_flight -= 1;
        let dropped = producer.acks_to_drop > 0 && request.batches.iter().any(|batch| batch.error.is_none());
        if dropped {
            producer.acks_to_drop -= 1;
            let message = msg!("event.ack_dropped", producer = &producer.name);
            self.say(None, Tone::Trouble, message);
        }
        for mut batch in request.batches.drain(..) {
            let producer = &mut self.producers[id];
            let (lane_id, config) = (batch.delivery.queue, &producer.config);
            let lane = &mut producer.lanes[lane_id];
            lane.land(batch.serial);
            let is_in_time = self.net.now < batch.delivery.created_at + config.delivery_timeout;
            match batch.error.or(dropped.then_some(ProduceError::Disconnected)) {
                None => {
                    self.net.note(Fact::Acknowledged(id, batch.part, batch.serials()));
                    self.resolve(id, &batch, None);
                }
                Some(error) if error.is_retriable() && batch.delivery.attempts <= config.retries && is_in_time => {
                    batch.delivery.ready_at = self.net.now + backoff(config.retry_backoff, batch.delivery.attempts - 1);
                    producer.retrying += usize::from(!std::mem::replace(&mut batch.delivery.is_retried, true));
                    let place = lane.queue.iter().take_while(|queued| queued.serial < batch.serial).count();
                    lane.queue.insert(place, batch);
                    self.list_lane(id, lane_id);
                    if error != ProduceError::OutOfOrder && !dropped {
                        self.note_trouble(id, error);
                    }
                }
                error => self.resolve(id, &batch, error),
            }
        }
        self.producers[id].spare_lists.push(request.batches);
    }

    fn note_trouble(&mut self, id: SenderId, error: ProduceError) {
        let producer = &mut self.producers[id];
        if producer.trouble.replace(error.exception()) != Some(error.exception()) {
            let message = msg!("event.write_retried", producer = &producer.name, exception = error.exception());
            self.say(None, Tone::Note, message);
        }
    }

    /// The application's callback.
    fn resolve(&mut self, id: SenderId, batch: &Batch, error: Option<ProduceError>) {
        let producer = &mut self.producers[id];
        producer.unresolved -= batch.count;
        producer.retrying -= usize::from(batch.delivery.is_retried);
        if let Some(transacting) = &mut producer.transacting {
            transacting.resolve(batch.delivery.transaction, batch.count, error.is_none());
        }
        if let Some(error) = error {
            producer.failed += batch.count;
            let message = msg!("event.write_failed", producer = &producer.name, exception = error.exception());
            self.say(None, Tone::Trouble, message);
        } else {
            producer.acked += batch.count;
            producer.trouble = producer.trouble.filter(|_| producer.retrying > 0);
        }
        let producer = &self.producers[id];
        if let Some(owner) = producer.owner.filter(|_| producer.transacting.is_none()) {
            self.on_output_written(owner, error.is_none());
        }
    }
}
