//! A leader taking a produce request.

use super::log::Origin;
use super::{Cluster, note_partition, set_timer};
use crate::key::Key;
use crate::model::facts::{Fact, PartitionFact};
use crate::model::net::{Address, ClusterTimer, Message, Outbox};
use crate::protocol::{Acks, BrokerId, PartId, Produce, ProduceError, RecordBatch, SenderId};
use crate::time::Micros;
use std::collections::VecDeque;

/// The `acks=all` requests that wait for the replicas.
#[derive(Clone, Default)]
pub(super) struct WaitingWrites {
    /// In the order they came, from the oldest that is unanswered.
    writes: VecDeque<Option<Write>>,
    first_id: u64,
    /// One timer serves them all.
    checked_at: Option<Micros>,
}

#[derive(Clone)]
struct Write {
    client: Address,
    broker: BrokerId,
    request: Box<Produce>,
    /// How many of its batches are still short of the high watermark.
    waiting: usize,
}

impl Write {
    fn answer(self, out: &mut Outbox) {
        out.send(Address::Broker(self.broker), self.client, Message::Produce(self.request));
    }
}

impl WaitingWrites {
    fn entry(&mut self, id: u64) -> Option<&mut Option<Write>> {
        self.writes.get_mut(id.checked_sub(self.first_id)? as usize)
    }

    fn answer(&mut self, id: u64, out: &mut Outbox) {
        self.entry(id).and_then(Option::take).expect("a write is answered once").answer(out);
        while self.writes.front().is_some_and(Option::is_none) {
            self.writes.pop_front();
            self.first_id += 1;
        }
    }
}

impl Cluster {
    pub(super) fn on_produce(
        &mut self,
        client: Address,
        broker: BrokerId,
        mut request: Box<Produce>,
        out: &mut Outbox,
    ) {
        let id = self.waiting_writes.first_id + self.waiting_writes.writes.len() as u64;
        let mut waiting = 0;
        for index in 0..request.batches.len() {
            let batch = &request.batches[index];
            let part = batch.part;
            if request.acks == Acks::None {
                // Its producer took it for written, and should the broker be down, nobody ever finds out.
                out.note_routine(|| Fact::Acknowledged(client.producer(), part, batch.serials()));
            }
            let mut error = self.write_batch(client.producer(), broker, &request, batch, out).err();
            let partition = &mut self.partitions[part];
            if error.is_none() && request.acks == Acks::All && partition.high_watermark < partition.log.end {
                partition.waiters.push_back((partition.log.end, id, index));
                // What the answer will be unless the high watermark gets there first.
                error = Some(ProduceError::TimedOut);
                waiting += 1;
            }
            request.batches[index].error = error;
        }
        if waiting > 0 {
            self.check_writes_by(request.deadline, out);
            self.waiting_writes.writes.push_back(Some(Write { client, broker, request, waiting }));
        } else if request.acks != Acks::None {
            Write { client, broker, request, waiting }.answer(out);
        } else if request.batches.iter().any(|batch| batch.error.is_some()) {
            // With no response to carry an error, closing the connection is all that a broker can do.
            out.send(Address::Broker(broker), client, Message::Disconnected);
        }
    }

    fn write_batch(
        &mut self,
        sender: SenderId,
        broker: BrokerId,
        request: &Produce,
        batch: &RecordBatch,
        out: &mut Outbox,
    ) -> Result<(), ProduceError> {
        let partition = &self.partitions[batch.part];
        let refusal = if !self.is_up(broker) {
            Some(ProduceError::Disconnected)
        } else if partition.leader != Some(broker) {
            Some(ProduceError::NotLeader)
        } else if request.acks == Acks::All && partition.under_min_in_sync() {
            Some(ProduceError::NotEnoughReplicas)
        } else if request.transaction.is_some_and(|producer| !self.may_write(producer)) {
            Some(ProduceError::Fenced)
        } else if self.topics[partition.topic].config.compacts && batch.keys.iter().any(|run| run.0 == Key::NONE) {
            Some(ProduceError::KeyRequired)
        } else {
            None
        };
        refusal.map_or(Ok(()), Err)?;
        if request.idempotent && !self.take_sequence(sender, batch)? {
            note_partition(batch.part, PartitionFact::DuplicateDropped(sender), out);
            return Ok(());
        }

        let partition = &mut self.partitions[batch.part];
        let log = &mut partition.log;
        let first = batch.serial;
        let base = log.end;
        log.record_bytes = request.record_bytes;
        log.make_room(
            RecordBatch::HEADER_BYTES + batch.count * request.record_bytes,
            out.now,
            &self.topics[partition.topic].config,
        );
        for &(key, count) in &batch.keys {
            let origin = Origin { sender, serial: first + (log.end - base) };
            if log.end == base {
                log.push(count.into(), key, Some(origin), out.now);
            } else {
                log.continue_batch(count.into(), key, Some(origin), out.now);
            }
        }
        out.note_routine(|| Fact::Written(sender, batch.part, batch.serials()));
        if let Some(producer) = request.transaction {
            self.join_transaction(producer.transaction, batch.part, base..base + batch.count, out);
        }
        self.after_append(batch.part, out);
        Ok(())
    }

    /// False for a batch that is already in the log.
    fn take_sequence(&mut self, sender: SenderId, batch: &RecordBatch) -> Result<bool, ProduceError> {
        let sequences = &mut self.partitions[batch.part].sequences;
        let known = sequences.iter().position(|entry| entry.0 == sender).unwrap_or_else(|| {
            sequences.push((sender, 0));
            sequences.len() - 1
        });
        let next = &mut sequences[known].1;
        if batch.serial < *next {
            return Ok(false);
        }
        // A gap is allowed when the producer has given up on everything before it, as an epoch bump allows it.
        if batch.serial > *next && !batch.is_oldest {
            return Err(ProduceError::OutOfOrder);
        }
        *next = batch.serial + batch.count;
        Ok(true)
    }

    /// Answers the writes that the high watermark has passed or, given an error, all that wait on this partition.
    pub(super) fn release_writes(&mut self, part: PartId, error: Option<ProduceError>, out: &mut Outbox) {
        while let Some(&(needed, id, index)) = self.partitions[part].waiters.front() {
            if error.is_none() && needed > self.partitions[part].high_watermark {
                break;
            }
            self.partitions[part].waiters.pop_front();
            // It may have timed out.
            let Some(Some(write)) = self.waiting_writes.entry(id) else { continue };
            write.request.batches[index].error = error;
            write.waiting -= 1;
            if write.waiting == 0 {
                self.waiting_writes.answer(id, out);
            }
        }
    }

    pub(super) fn expire_writes(&mut self, out: &mut Outbox) {
        if self.waiting_writes.checked_at != Some(out.now) {
            return;
        }
        self.waiting_writes.checked_at = None;
        let entries = (self.waiting_writes.first_id..).zip(&self.waiting_writes.writes);
        let deadlines: Vec<_> =
            entries.filter_map(|(id, entry)| Some((id, entry.as_ref()?.request.deadline))).collect();
        for (id, deadline) in deadlines {
            if deadline <= out.now { self.waiting_writes.answer(id, out) } else { self.check_writes_by(deadline, out) }
        }
    }

    fn check_writes_by(&mut self, deadline: Micros, out: &mut Outbox) {
        if self.waiting_writes.checked_at.is_none_or(|at| deadline < at) {
            self.waiting_writes.checked_at = Some(deadline);
            set_timer(deadline, ClusterTimer::ExpireWrites, out);
        }
    }
}
