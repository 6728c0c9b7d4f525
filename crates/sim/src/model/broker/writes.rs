//! A leader taking a produce request.

use super::log::Origin;
use super::{Chore, TransactionId};
use crate::config::Acks;
use crate::model::producer::{Batch, ProducerEvent};
use crate::model::queue::Event;
use crate::model::{BrokerId, Key, Life, PartId, SenderId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::time::Micros;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::model) enum WriteError {
    Disconnected,
    NotLeader,
    NoLeader,
    NotEnoughReplicas,
    TimedOut,
    OutOfOrder,
    Fenced,
    KeyRequired,
}

impl WriteError {
    pub fn exception(self) -> &'static str {
        match self {
            Self::Disconnected => "NetworkException",
            Self::NotLeader => "NotLeaderOrFollowerException",
            Self::NoLeader => "LeaderNotAvailableException",
            Self::NotEnoughReplicas => "NotEnoughReplicasException",
            Self::TimedOut => "TimeoutException",
            Self::OutOfOrder => "OutOfOrderSequenceException",
            Self::Fenced => "InvalidProducerEpochException",
            Self::KeyRequired => "InvalidRecordException",
        }
    }

    pub fn is_retriable(self) -> bool {
        !matches!(self, Self::Fenced | Self::KeyRequired)
    }
}

/// Goes to the broker, and comes back as the response with each batch's error filled in.
#[derive(Clone)]
pub(in crate::model) struct WriteRequest {
    pub sender: SenderId,
    pub life: Life,
    pub broker: BrokerId,
    pub acks: Acks,
    pub idempotent: bool,
    pub record_bytes: u64,
    pub transaction: Option<(TransactionId, u32)>,
    pub deadline: Micros,
    pub batches: Vec<Batch>,
}

/// `acks=all` requests, each with its count of batches still short of the high watermark.
#[derive(Clone, Default)]
pub(in crate::model) struct WaitingWrites {
    /// In the order they came, from the oldest that is unanswered.
    requests: VecDeque<Option<(Box<WriteRequest>, usize)>>,
    first_id: u64,
    /// One timer serves them all.
    checked_at: Option<Micros>,
}

impl WaitingWrites {
    fn entry(&mut self, id: u64) -> Option<&mut Option<(Box<WriteRequest>, usize)>> {
        self.requests.get_mut(id.checked_sub(self.first_id)? as usize)
    }

    fn remove(&mut self, id: u64) -> Option<Box<WriteRequest>> {
        let (request, _) = self.entry(id)?.take()?;
        while self.requests.front().is_some_and(Option::is_none) {
            self.requests.pop_front();
            self.first_id += 1;
        }
        Some(request)
    }
}

impl World {
    pub(in crate::model) fn on_write(&mut self, mut request: Box<WriteRequest>) {
        let (id, mut waiting) = (self.waiting_writes.first_id + self.waiting_writes.requests.len() as u64, 0);
        for index in 0..request.batches.len() {
            let batch = &request.batches[index];
            let part = batch.part;
            if request.acks == Acks::None {
                self.producers[request.sender].lanes[batch.lane].ledger.acknowledge(batch.serials());
            }
            let mut error = self.write_batch(&request, batch).err();
            let partition = &mut self.partitions[part];
            if error.is_none() && request.acks == Acks::All && partition.high_watermark < partition.log.end {
                partition.waiters.push_back((partition.log.end, id, index));
                // What the answer will be unless the high watermark gets there first.
                error = Some(WriteError::TimedOut);
                waiting += 1;
            }
            request.batches[index].error = error;
        }
        if waiting > 0 {
            self.check_writes_by(request.deadline);
            self.waiting_writes.requests.push_back(Some((request, waiting)));
        } else if request.acks != Acks::None {
            self.answer_write(request);
        }
    }

    fn write_batch(&mut self, request: &WriteRequest, batch: &Batch) -> Result<(), WriteError> {
        let partition = &self.partitions[batch.part];
        let refusal = if !self.is_up(request.broker) {
            Some(WriteError::Disconnected)
        } else if partition.leader != Some(request.broker) {
            Some(WriteError::NotLeader)
        } else if request.acks == Acks::All && partition.under_min_in_sync() {
            Some(WriteError::NotEnoughReplicas)
        } else if request.transaction.is_some_and(|(id, epoch)| !self.transactions[id].accepts(epoch)) {
            Some(WriteError::Fenced)
        } else if self.topics[partition.topic].config.compacts && batch.keys.iter().any(|run| run.0 == Key::NONE) {
            Some(WriteError::KeyRequired)
        } else {
            None
        };
        refusal.map_or(Ok(()), Err)?;
        if request.idempotent && !self.take_sequence(request.sender, batch)? {
            let message = msg!("event.duplicate_dropped", producer = &self.producers[request.sender].name);
            self.say(None, Tone::Note, message.with("partition", self.label(batch.part).into()));
            return Ok(());
        }

        let partition = &mut self.partitions[batch.part];
        let (log, first) = (&mut partition.log, batch.serial);
        let base = log.end;
        log.record_bytes = request.record_bytes;
        log.make_room(
            Batch::HEADER_BYTES + batch.count * request.record_bytes,
            self.net.now,
            &self.topics[partition.topic].config,
        );
        for &(key, count) in &batch.keys {
            let origin =
                Origin { sender: request.sender as u32, lane: batch.lane as u32, serial: first + log.end - base };
            log.push(count.into(), key, Some(origin), self.net.now);
        }
        if self.producers[request.sender].lanes[batch.lane].ledger.write(batch.serials()) {
            let message =
                msg!("event.written_twice", producer = &self.producers[request.sender].name, count = batch.count);
            self.say(None, Tone::Trouble, message.with("partition", self.label(batch.part).into()));
        }
        if let Some((transaction, _)) = request.transaction {
            self.join_transaction(transaction, batch.part, base..base + batch.count);
        }
        self.after_append(batch.part);
        Ok(())
    }

    /// False for a batch that is already in the log.
    fn take_sequence(&mut self, sender: SenderId, batch: &Batch) -> Result<bool, WriteError> {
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
            return Err(WriteError::OutOfOrder);
        }
        *next = batch.serial + batch.count;
        Ok(true)
    }

    /// Answers the writes that the high watermark has passed or, given an error, all that wait on this partition.
    pub(super) fn release_writes(&mut self, part: PartId, error: Option<WriteError>) {
        while let Some(&(needed, id, index)) = self.partitions[part].waiters.front() {
            if error.is_none() && needed > self.partitions[part].high_watermark {
                break;
            }
            self.partitions[part].waiters.pop_front();
            let Some(Some((request, waiting))) = self.waiting_writes.entry(id) else { continue };
            request.batches[index].error = error;
            *waiting -= 1;
            if *waiting == 0 {
                self.answer_waiting_write(id);
            }
        }
    }

    pub(super) fn expire_writes(&mut self) {
        if self.waiting_writes.checked_at != Some(self.net.now) {
            return;
        }
        self.waiting_writes.checked_at = None;
        let entries = (self.waiting_writes.first_id..).zip(&self.waiting_writes.requests);
        let deadlines: Vec<_> = entries.filter_map(|(id, entry)| Some((id, entry.as_ref()?.0.deadline))).collect();
        for (id, deadline) in deadlines {
            if deadline <= self.net.now { self.answer_waiting_write(id) } else { self.check_writes_by(deadline) }
        }
    }

    fn check_writes_by(&mut self, deadline: Micros) {
        if self.waiting_writes.checked_at.is_none_or(|at| deadline < at) {
            self.waiting_writes.checked_at = Some(deadline);
            self.net.at(deadline, Event::Chore(Chore::ExpireWrites));
        }
    }

    fn answer_waiting_write(&mut self, id: u64) {
        if let Some(request) = self.waiting_writes.remove(id) {
            self.answer_write(request);
        }
    }

    fn answer_write(&mut self, request: Box<WriteRequest>) {
        self.send(Event::Producer(request.sender, request.life, ProducerEvent::Answer(request)));
    }

    /// Keeps the ledger and the producers' sequences in step with records leaving or re-entering the log.
    pub(super) fn recount(&mut self, part: PartId, span: &super::Span, present: bool) {
        let Some(Origin { sender, lane, serial }) = span.origin else { return };
        let ledger = &mut self.producers[sender as usize].lanes[lane as usize].ledger;
        let serials = serial..serial + span.count;
        if present {
            ledger.write(serials.clone());
        } else {
            ledger.unwrite(serials.clone());
        }
        for (_, next) in self.partitions[part].sequences.iter_mut().filter(|entry| entry.0 == sender as usize) {
            *next = if present { serials.end.max(*next) } else { serials.start.min(*next) };
        }
    }
}
