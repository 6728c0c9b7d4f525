//! The application working through a batch.

use super::asking::*;
use super::{Activity, Chunk, Consumer, ConsumerEvent, Purpose, Stretch};
use crate::config::{CommitStyle, OnError, ProducerConfig, ProducerSettings};
use crate::model::net::{ConsumerNotice, Notice, ProducerNotice};
use crate::model::{ConsumerId, Key, PartId, TopicId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::short_queue::ShortQueue;
use crate::time::{Micros, SECOND};
use std::rc::Rc;

/// How long an application waits before it tries a failed record again.
pub(super) const RETRY_PAUSE: Micros = SECOND;

impl Stretch {
    fn ends_at(&self) -> Micros {
        self.since.saturating_add(self.count.saturating_mul(self.each))
    }
}

impl World {
    /// Starts on the next records of the batch, or finishes the batch.
    pub(super) fn work(&mut self, id: ConsumerId) {
        if self.consumers[id].config.app.workers > 0 {
            self.hand_to_workers(id);
        }
        let Some(chunk) = self.consumers[id].process.batch.front() else { return self.finish_batch(id) };
        let mut stretch = self.plan_stretch(id, chunk);
        let Consumer { process, config, .. } = &mut self.consumers[id];
        // These write somewhere after each record, where another consumer may get in between.
        if matches!(config.app.commit, CommitStyle::SyncEach | CommitStyle::Transactional | CommitStyle::External) {
            stretch.count = 1;
        }
        (process.activity, process.stretch) = (Activity::Working, Some(stretch));
        self.wake_at(id, stretch.ends_at(), ConsumerEvent::StretchDone);
    }

    /// The ordinary records at the head of a chunk, or the one odd record.
    pub(super) fn plan_stretch(&self, id: ConsumerId, chunk: &Chunk) -> Stretch {
        let (offsets, usual) = (&chunk.offsets, self.consumers[id].config.app.process_time);
        let (count, each, fails) = match self.cluster.partition(chunk.part).poison.range(offsets.clone()).next() {
            Some((&offset, poison)) if offset == offsets.start => {
                (1, poison.process_time.unwrap_or(usual), poison.fails)
            }
            Some((&offset, _)) => (offset - offsets.start, usual, false),
            None => (offsets.end - offsets.start, usual, false),
        };
        Stretch { since: self.net.now, count, each, fails }
    }

    /// Credits the records that were finished before now. Doing so early or late changes nothing else.
    pub(super) fn settle_work(&mut self, id: ConsumerId) {
        let consumer = &mut self.consumers[id];
        let Some(stretch) = consumer.process.stretch.as_mut().filter(|stretch| stretch.count > 1) else { return };
        if consumer.process.thaws_at > self.net.now {
            return;
        }
        let done = self
            .net
            .now
            .saturating_sub(stretch.since + 1)
            .checked_div(stretch.each)
            .unwrap_or(0)
            .min(stretch.count - 1);
        if done > 0 {
            let settled = Stretch { count: done, ..*stretch };
            (stretch.since, stretch.count) = (settled.ends_at(), stretch.count - done);
            self.take_from_batch(id, done).into_iter().for_each(|chunk| self.finish(id, chunk, settled));
        }
    }

    pub fn settle_all_work(&mut self) {
        (0..self.consumers.len()).for_each(|id| self.settle_work(id));
    }

    /// Ends the stretch after the record in hand, so that the next one is planned afresh.
    pub(in crate::model) fn replan_work(&mut self, id: ConsumerId) {
        self.settle_work(id);
        if let Some(stretch) = self.consumers[id].process.stretch.as_mut().filter(|stretch| stretch.count > 1) {
            stretch.count = 1;
            let ends_at = stretch.ends_at();
            self.wake_at(id, ends_at.max(self.net.now), ConsumerEvent::StretchDone);
        }
        if self.consumers[id].process.activity == Activity::Working {
            self.watch_poll_deadline(id);
        }
    }

    pub(super) fn postpone_work(&mut self, id: ConsumerId, by: Micros) {
        self.postpone_workers(id, by);
        if let Some(stretch) = &mut self.consumers[id].process.stretch {
            stretch.since += by;
            let ends_at = stretch.ends_at();
            self.wake_at(id, ends_at, ConsumerEvent::StretchDone);
        }
    }

    /// After a seek, the application leaves the rest of that partition's records in the batch alone.
    pub(super) fn abandon_after_current(&mut self, id: ConsumerId, part: PartId) {
        self.replan_work(id);
        let process = &self.consumers[id].process;
        let busy = process.stretch.is_some() || (process.activity == Activity::Writing && !process.batch.is_empty());
        let current = self.take_from_batch(id, u64::from(busy)).filter(|_| busy);
        let batch = &mut self.consumers[id].process.batch;
        batch.retain(|chunk| chunk.part != part);
        current.into_iter().for_each(|chunk| batch.push_front(chunk));
    }

    fn take_from_batch(&mut self, id: ConsumerId, count: u64) -> Option<Chunk> {
        take_front(&mut self.consumers[id].process.batch, count)
    }

    pub(super) fn on_stretch_done(&mut self, id: ConsumerId) {
        let Some(stretch) = self.consumers[id].process.stretch.take_if(|stretch| stretch.ends_at() <= self.net.now)
        else {
            return;
        };
        let Some(chunk) = self.take_from_batch(id, stretch.count) else { return self.work(id) };
        if stretch.fails {
            return self.on_record_failed(id, chunk);
        }
        self.finish(id, chunk.clone(), stretch);
        self.after_record(id, &chunk);
    }

    /// Where offsets are not stored on delivery, the application marks each record that it is done with.
    fn mark(&mut self, id: ConsumerId, chunk: &Chunk) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        if !config.stores_on_delivery
            && let Some(holding) = process.holding_mut(chunk.part)
        {
            holding.marked = Some(chunk.offsets.end);
        }
    }

    fn after_record(&mut self, id: ConsumerId, chunk: &Chunk) {
        self.mark(id, chunk);
        if self.consumers[id].config.app.commit == CommitStyle::SyncEach {
            self.commit(
                id,
                vec![PartitionOffset {
                    part: chunk.part,
                    offset: chunk.offsets.end - self.slip(id),
                    epoch: chunk.epoch,
                }],
                Purpose::AfterRecord,
            );
        } else {
            self.work(id);
        }
    }

    fn finish(&mut self, id: ConsumerId, chunk: Chunk, stretch: Stretch) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        match (config.app.commit, config.app.output_topic) {
            (CommitStyle::Transactional, Some(output)) => {
                process.uncommitted_work.push(chunk.clone());
                self.net.notify(Notice::Producer(id, ProducerNotice::Send(output, self.key_of(&chunk))));
            }
            _ => self.credit(id, &chunk, stretch.since + stretch.each, stretch.each),
        }
    }

    fn key_of(&self, chunk: &Chunk) -> Key {
        self.cluster.partition(chunk.part).log.key_of(chunk.offsets.start).identity().unwrap_or(Key::NONE)
    }

    /// Tells the ledger that these records are done for good.
    pub(in crate::model) fn credit(&mut self, id: ConsumerId, chunk: &Chunk, first_at: Micros, each: Micros) {
        let (group, mut offsets) = (self.consumers[id].group, chunk.offsets.clone());
        let (external, slip) = (self.consumers[id].config.app.commit == CommitStyle::External, self.slip(id));
        if external {
            // Result and offset are written together, and only if nobody has got there first.
            let database = &mut self.groups[group].database;
            offsets.start = offsets.start.max(database.offset(chunk.part).unwrap_or(0));
            if offsets.is_empty() {
                return;
            }
            database.store(chunk.part, offsets.end - slip);
        }
        let first_at = first_at + (offsets.start - chunk.offsets.start) * each;
        self.report_reading(id, ReadFact::Finished { chunk: Chunk { offsets, ..*chunk }, first_at, each });
    }

    pub(super) fn note_dropped(&mut self, id: ConsumerId, chunk: &Chunk, reason: Reason) {
        self.report_reading(id, ReadFact::Dropped { chunk: chunk.clone(), reason });
    }

    pub(super) fn note_failure(&mut self, id: ConsumerId, record: &Chunk) -> OnError {
        let (on_error, offset) = (self.consumers[id].config.app.on_error, record.offsets.start);
        let key = match on_error {
            OnError::Retry => "event.record_retried",
            OnError::Skip => "event.record_skipped",
            OnError::DeadLetter => "event.record_dead_lettered",
        };
        self.report_reading(id, ReadFact::Failed { part: record.part, offset });
        self.say_of(id, Tone::Trouble, msg!(key, partition = self.label(record.part), offset = offset));
        match on_error {
            OnError::Skip => self.note_dropped(id, record, Reason::Skipped),
            OnError::DeadLetter => self.write_dead_letter(id, record),
            OnError::Retry => {}
        }
        on_error
    }

    fn on_record_failed(&mut self, id: ConsumerId, record: Chunk) {
        let on_error = self.note_failure(id, &record);
        let Consumer { process, config, .. } = &mut self.consumers[id];
        match on_error {
            OnError::Retry => return self.retry_record(id, &record),
            OnError::Skip => {}
            OnError::DeadLetter if config.app.commit == CommitStyle::Transactional => {
                process.uncommitted_work.push(Chunk { dead: true, ..record.clone() });
            }
            OnError::DeadLetter => {
                process.batch.push_front(Chunk { dead: true, ..record });
                process.activity = Activity::Writing;
                return;
            }
        }
        self.mark(id, &record);
        self.work(id);
    }

    /// Seeks back to the record and pauses its partition, so that the others keep moving.
    fn retry_record(&mut self, id: ConsumerId, record: &Chunk) {
        self.set_position(id, record.part, record.offsets.start, record.epoch, Positioning::Moved(Reason::Retried));
        let (process, resumes_at) = (&mut self.consumers[id].process, self.net.now + RETRY_PAUSE);
        process.batch.retain(|chunk| chunk.part != record.part);
        process.holding_mut(record.part).into_iter().for_each(|holding| holding.paused_until = resumes_at);
        self.wake_at(id, resumes_at, ConsumerEvent::Poll);
        self.work(id);
    }

    fn finish_batch(&mut self, id: ConsumerId) {
        let waits = match self.consumers[id].config.app.commit {
            CommitStyle::Sync => self.commit_all(id, Purpose::AfterBatch),
            CommitStyle::Transactional => self.commit_all(id, Purpose::Transaction),
            CommitStyle::Async => {
                self.run_commit_callbacks(id);
                self.commit_all(id, Purpose::Async);
                false
            }
            _ => false,
        };
        // Worker threads take no time from the loop, so an event breaks what would be unbounded recursion.
        if !waits && self.consumers[id].config.app.workers > 0 {
            self.consumers[id].process.activity = Activity::Polling;
            self.wake_at(id, self.net.now, ConsumerEvent::Poll);
        } else if !waits {
            self.poll(id);
        }
    }

    /// Starts the producer that a transactional application writes its results with.
    pub(super) fn start_output(&mut self, id: ConsumerId) {
        if self.consumers[id].config.app.commit == CommitStyle::Transactional {
            self.output_sender(id);
        }
    }

    fn output_sender(&mut self, id: ConsumerId) {
        let is_transactional = self.consumers[id].config.app.commit == CommitStyle::Transactional;
        let transaction = is_transactional.then_some(ProducerSettings::UNTIL_ENDED);
        let settings = ProducerSettings { transaction, ..ProducerSettings::new(0) };
        if let Ok(config) = ProducerConfig::resolve(settings, &self.plan.cluster) {
            self.net.notify(Notice::Producer(id, ProducerNotice::Start(Rc::new(config))));
        }
    }

    fn dead_letter_topic(&self, part: PartId) -> Option<TopicId> {
        let name = format!("{}.dlq", self.cluster.topic(self.cluster.partition(part).topic).name);
        self.cluster.topics().iter().rposition(|topic| topic.name == name)
    }

    fn write_dead_letter(&mut self, id: ConsumerId, record: &Chunk) {
        let Some(topic) = self.dead_letter_topic(record.part) else {
            return self.on_output_notice(id, ConsumerNotice::Written { succeeded: false });
        };
        self.output_sender(id);
        self.net.notify(Notice::Producer(id, ProducerNotice::Send(topic, self.key_of(record))));
    }

    pub(super) fn end_transaction(&mut self, id: ConsumerId, commit: bool) {
        self.consumers[id].process.activity = Activity::Writing;
        if commit {
            self.report_reading(id, ReadFact::Staged(self.consumers[id].process.uncommitted_work.clone()));
        }
        self.net.notify(Notice::Producer(id, ProducerNotice::EndTransaction { commit }));
    }

    pub(in crate::model) fn on_output_notice(&mut self, id: ConsumerId, notice: ConsumerNotice) {
        match notice {
            ConsumerNotice::Written { succeeded } => self.wake_at(id, self.net.now, ConsumerEvent::Written(succeeded)),
            ConsumerNotice::Transaction(producer) => self.consumers[id].process.transaction = producer,
            ConsumerNotice::Fenced => {
                self.fail(id, "ProducerFencedException", Reason::Replaced);
                self.consumers[id].process.before_close = super::Gate::Passed;
                self.wake_at(id, self.net.now, ConsumerEvent::Written(false));
            }
        }
    }

    pub(super) fn on_written(&mut self, id: ConsumerId, written: bool) {
        let process = &mut self.consumers[id].process;
        if process.activity != Activity::Writing {
            return;
        }
        let work = std::mem::take(&mut process.uncommitted_work);
        match process.batch.pop_front() {
            Some(record) if written => {
                self.credit(id, &record, self.net.now, 0);
                self.after_record(id, &record);
            }
            Some(record) => self.retry_record(id, &record),
            None if written => self.poll(id),
            None => {
                // An abort does not move the consumer; the application seeks back itself.
                self.say_of(id, Tone::Trouble, msg!("event.work_aborted"));
                for chunk in work.iter().rev() {
                    self.note_dropped(id, chunk, Reason::Aborted);
                    self.set_position(
                        id,
                        chunk.part,
                        chunk.offsets.start,
                        chunk.epoch,
                        Positioning::Moved(Reason::Aborted),
                    );
                }
                self.poll(id);
            }
        }
    }
}

/// Splits the first `count` records off a queue of chunks.
pub(super) fn take_front(chunks: &mut ShortQueue<Chunk>, count: u64) -> Option<Chunk> {
    let first = chunks.front_mut()?;
    let taken = Chunk { offsets: first.offsets.start..first.offsets.start + count, ..*first };
    first.offsets.start += count;
    if first.offsets.is_empty() {
        chunks.pop_front();
    }
    Some(taken)
}
