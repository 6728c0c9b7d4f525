//! Sending batches to their leaders, and retrying or giving up.

use super::{Producer, ProducerState};
use crate::config::Client;
use crate::model::facts::{Fact, ProducerFact};
use crate::model::net::{Address, ConsumerNotice, Message, Outbox, backoff};
use crate::protocol::{Acks, BrokerId, Produce, ProduceError, RecordBatch};
use crate::time::{MILLISECOND, Micros};

/// sarama asks for metadata three more times, 250 ms apart, and then fails the record.
const SARAMA_LEADER_WAIT: Micros = 750 * MILLISECOND;

#[derive(Clone, Default)]
pub(super) struct Connection {
    /// The queues that have batches for this broker.
    queues: Vec<usize>,
    /// When the first of those batches is ready.
    due: Option<Micros>,
    in_flight: usize,
    socket: Socket,
}

/// It matters only with `acks=0`. Other writes learn of a closed connection from their own answers.
#[derive(Clone, Copy, Default, PartialEq)]
enum Socket {
    #[default]
    Open,
    Closed,
    Opening,
}

impl Producer {
    /// Makes the records that are due, sends the batches that are ready, and sleeps until there is more to do.
    pub(super) fn pump(&mut self, out: &mut Outbox) {
        if self.state != ProducerState::Running {
            return;
        }
        self.send_bursts(out);
        self.make_records(self.traffic.horizon(out.now), out);
        let unresolved = self.unresolved;
        for place in 0..self.connections.len() {
            while self.due(&self.connections[place]).is_some_and(|due| due <= out.now) {
                self.drain(place, out);
            }
        }
        self.end_transaction_if_flushed(out);
        if self.metadata.due().is_some_and(|due| due <= out.now) {
            self.ask_metadata(None, out);
        }

        let next_batch = self.next_batch_at(out.now);
        let has_made_room = (self.unresolved < unresolved && !self.blocked.is_empty()).then_some(out.now);
        let batches = self.connections.iter().filter_map(|connection| self.due(connection));
        if let Some(due) = batches.chain(next_batch).chain(self.metadata.due()).chain(has_made_room).min() {
            // The client's clock counts milliseconds.
            self.wake_by(due.max(out.now + 1).next_multiple_of(MILLISECOND), out);
        }
    }

    #[inline]
    fn due(&self, connection: &Connection) -> Option<Micros> {
        connection.due.filter(|_| connection.in_flight < self.config.max_in_flight)
    }

    /// How long it leaves alone what cannot be sent yet.
    pub(super) fn pause(&self) -> Micros {
        backoff(self.config.retry_backoff, 2)
    }

    /// Tells the connection to the queue's leader when the queue will have a batch ready.
    pub(super) fn list_queue(&mut self, place: usize, out: &Outbox) {
        let Some(head) = self.queues[place].batches.front().map(|batch| batch.delivery) else { return };
        let leader = self.metadata.latest.leader(self.queues[place].part);
        let connection = leader.map_or(self.connections.len() - 1, usize::from);
        let is_held = leader.is_none()
            || self.connections[connection].socket == Socket::Opening
            || self.transacting.as_ref().is_some_and(|transacting| !transacting.may_send(head.transaction));
        let due = if is_held { out.now + self.pause() } else { head.ready_at };
        let connection = &mut self.connections[connection];
        if !std::mem::replace(&mut self.queues[place].is_listed, true) {
            connection.queues.push(place);
        }
        connection.due = Some(connection.due.map_or(due, |earlier| earlier.min(due)));
    }

    /// Leaders may have changed.
    pub(super) fn list_queues_anew(&mut self, out: &Outbox) {
        let mut listed = Vec::new();
        for connection in &mut self.connections {
            connection.due = None;
            listed.append(&mut connection.queues);
        }
        for place in listed {
            self.queues[place].is_listed = false;
            self.list_queue(place, out);
        }
    }

    /// Stops lingering.
    pub(super) fn flush(&mut self, out: &Outbox) {
        for connection in self.connections.iter_mut().filter(|connection| !connection.queues.is_empty()) {
            connection.due = Some(out.now);
        }
    }

    /// Once one batch for a broker is ready, a request takes the first of every partition that it leads.
    fn drain(&mut self, connection: usize, out: &mut Outbox) {
        self.connections[connection].due = None;
        let broker = (connection < self.connections.len() - 1).then_some(BrokerId::from(connection));
        let reachable = broker.filter(|&broker| self.is_connected(broker, out));
        if reachable.is_none() {
            self.metadata.doubt();
        }
        let listed = self.connections[connection].queues.len();
        let mut batches = self.spare_lists.pop().unwrap_or_default();
        for index in 0..listed {
            let place = self.connections[connection].queues[index];
            self.expire_batches(place, broker, out);
            let queue = &mut self.queues[place];
            queue.is_listed = false;
            let may_go = |batch: &RecordBatch| {
                (batch.delivery.attempts == 0 || batch.delivery.ready_at <= out.now)
                    && self.transacting.as_ref().is_none_or(|t| t.may_send(batch.delivery.transaction))
            };
            if reachable.is_some()
                && queue.batches.front().is_some_and(may_go)
                && let Some(mut batch) = queue.batches.pop_front()
            {
                batch.is_oldest = queue.in_flight.iter().all(|&serial| serial > batch.serial);
                batch.delivery.attempts += 1;
                queue.in_flight.push(batch.serial);
                batches.push(batch);
            }
            self.list_queue(place, out);
        }
        self.connections[connection].queues.drain(..listed);
        if let Some(broker) = reachable.filter(|_| !batches.is_empty()) {
            self.send_batches(broker, batches, out);
        }
    }

    /// Begins to connect if it is not.
    #[inline]
    fn is_connected(&mut self, broker: BrokerId, out: &mut Outbox) -> bool {
        let address = self.address();
        let socket = &mut self.connections[broker.index()].socket;
        if *socket == Socket::Closed {
            *socket = Socket::Opening;
            out.send(address, Address::Broker(broker), Message::Connect);
        }
        *socket == Socket::Open
    }

    pub(super) fn on_connected(&mut self, broker: BrokerId, out: &Outbox) {
        self.connections[broker.index()].socket = Socket::Open;
        self.list_queues_anew(out);
    }

    pub(super) fn on_disconnected(&mut self, broker: BrokerId, out: &Outbox) {
        self.metadata.doubt();
        if self.config.acks == Acks::None || self.connections[broker.index()].socket == Socket::Opening {
            let retry_at = out.now + self.config.retry_backoff;
            let connection = &mut self.connections[broker.index()];
            connection.socket = Socket::Closed;
            connection.due = connection.due.map(|due| due.max(retry_at));
        }
    }

    fn expire_batches(&mut self, place: usize, leader: Option<BrokerId>, out: &mut Outbox) {
        let (patience, error) = match (self.config.app.client, leader) {
            (Client::Sarama, None) => (SARAMA_LEADER_WAIT, ProduceError::NoLeader),
            _ => (self.config.delivery_timeout, ProduceError::Expired),
        };
        while self.queues[place].batches.front().is_some_and(|batch| batch.delivery.created_at + patience <= out.now)
            && let Some(batch) = self.queues[place].batches.pop_front()
        {
            self.resolve(&batch, Some(error), out);
        }
    }

    fn send_batches(&mut self, broker: BrokerId, batches: Vec<RecordBatch>, out: &mut Outbox) {
        let config = &self.config;
        let newest = batches.iter().map(|batch| batch.delivery.created_at).max().unwrap_or(0);
        let request = Produce {
            acks: config.acks,
            idempotent: config.idempotent,
            record_bytes: config.record_bytes(),
            transaction: self.transacting.as_ref().and_then(|transacting| transacting.producer),
            deadline: (out.now + config.request_timeout).min(newest + config.delivery_timeout) + out.latency,
            batches,
        };
        if request.acks == Acks::None {
            // The write succeeds by reaching a socket that seems open.
            for batch in &request.batches {
                self.queues[batch.delivery.queue].land(batch.serial);
                self.resolve(batch, None, out);
            }
        } else {
            self.connections[broker.index()].in_flight += 1;
        }
        out.send(self.address(), Address::Broker(broker), Message::Produce(Box::new(request)));
    }

    pub(super) fn on_produced(&mut self, broker: BrokerId, mut answer: Produce, out: &mut Outbox) {
        self.connections[broker.index()].in_flight -= 1;
        let is_dropped = self.acks_to_drop > 0 && answer.batches.iter().any(|batch| batch.error.is_none());
        if is_dropped {
            self.acks_to_drop -= 1;
            self.note(ProducerFact::AckDropped, out);
        }
        for batch in answer.batches.drain(..) {
            self.queues[batch.delivery.queue].land(batch.serial);
            let Some(error) = batch.error.or(is_dropped.then_some(ProduceError::Disconnected)) else {
                out.note_routine(|| Fact::Acknowledged(self.id, batch.part, batch.serials()));
                self.resolve(&batch, None, out);
                continue;
            };
            if matches!(error, ProduceError::Disconnected | ProduceError::NotLeader) {
                self.metadata.doubt();
            }
            let is_in_time = out.now < batch.delivery.created_at + self.config.delivery_timeout;
            let may_retry = error.is_retriable() && batch.delivery.attempts <= self.config.retries;
            if !(may_retry && is_in_time) {
                let hides_cause = may_retry && self.config.app.client == Client::Librdkafka;
                self.resolve(&batch, Some(if hides_cause { ProduceError::Expired } else { error }), out);
                continue;
            }
            self.retry(batch, out);
            let is_worth_telling = error != ProduceError::OutOfOrder && !is_dropped;
            let name = error.name_in(self.config.app.client);
            if is_worth_telling && self.trouble.replace(name) != Some(name) {
                self.note(ProducerFact::WriteRetried(error), out);
            }
        }
        self.spare_lists.push(answer.batches);
    }

    fn retry(&mut self, mut batch: RecordBatch, out: &Outbox) {
        batch.delivery.ready_at = out.now + backoff(self.config.retry_backoff, batch.delivery.attempts - 1);
        self.retrying += usize::from(!std::mem::replace(&mut batch.delivery.is_retried, true));
        let place = batch.delivery.queue;
        let batches = &mut self.queues[place].batches;
        batches.insert(batches.iter().take_while(|queued| queued.serial < batch.serial).count(), batch);
        self.list_queue(place, out);
    }

    /// The application's callback.
    fn resolve(&mut self, batch: &RecordBatch, error: Option<ProduceError>, out: &mut Outbox) {
        self.unresolved -= batch.count;
        self.retrying -= usize::from(batch.delivery.is_retried);
        if let Some(error) = error {
            self.failed += batch.count;
            self.note(ProducerFact::WriteFailed(error), out);
        } else {
            self.acked += batch.count;
            self.trouble = self.trouble.filter(|_| self.retrying > 0);
        }
        match &mut self.transacting {
            Some(transacting) => transacting.resolve(batch.delivery.transaction, batch.count, error.is_none()),
            None => self.tell_owner(ConsumerNotice::Written { succeeded: error.is_none() }, out),
        }
    }
}
