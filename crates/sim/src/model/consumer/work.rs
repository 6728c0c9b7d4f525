//! The application working through a batch.

use super::{Activity, Consumer, Context, Purpose};
use crate::config::{CommitStyle, OnError};
use crate::model::facts::{Chunk, ConsumerFact, Fact, Positioning, ReadFact, Reason};
use crate::model::net::ConsumerTimer;
use crate::protocol::{PartId, PartitionOffset};
use crate::short_queue::ShortQueue;
use crate::time::{Micros, SECOND};

/// How long an application waits before it tries a failed record again.
pub(super) const RETRY_PAUSE: Micros = SECOND;

/// The first records of the batch, being processed one after another under a single timer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    since: Micros,
    count: u64,
    pub each: Micros,
    pub fails: bool,
}

impl Stretch {
    fn ends_at(&self) -> Micros {
        self.since.saturating_add(self.count.saturating_mul(self.each))
    }
}

impl Consumer {
    /// Starts on the next records of the batch, or finishes the batch.
    pub(super) fn work(&mut self, cx: &mut Context) {
        if self.config.app.workers > 0 {
            self.hand_to_workers(cx);
        }
        let Some(chunk) = self.process.batch.front() else { return self.finish_batch(cx) };
        let mut stretch = self.plan_stretch(chunk, cx);
        // These write somewhere after each record, where another consumer may get in between.
        if matches!(self.config.commit, CommitStyle::SyncEach | CommitStyle::Transactional | CommitStyle::External) {
            stretch.count = 1;
        }
        self.process.activity = Activity::Working;
        self.process.stretch = Some(stretch);
        self.wake_at(stretch.ends_at(), ConsumerTimer::StretchDone, cx);
    }

    /// The ordinary records at the head of a chunk, or the one odd record.
    pub(super) fn plan_stretch(&self, chunk: &Chunk, cx: &Context) -> Stretch {
        let (offsets, usual) = (&chunk.offsets, self.config.app.process_time);
        let (count, each, fails) = match cx.records.first_poison(chunk.part, offsets.clone()) {
            Some((offset, poison)) if offset == offsets.start => {
                (1, poison.process_time.unwrap_or(usual), poison.fails)
            }
            Some((offset, _)) => (offset - offsets.start, usual, false),
            None => (offsets.end - offsets.start, usual, false),
        };
        Stretch { since: cx.now(), count, each, fails }
    }

    /// Credits the records that were finished before now. Doing so early or late changes nothing else.
    pub(super) fn settle_work(&mut self, cx: &mut Context) {
        let process = &mut self.process;
        let is_under_way = |stretch: &&mut Stretch| stretch.count > 1 && process.thaws_at <= cx.now();
        let Some(stretch) = process.stretch.as_mut().filter(is_under_way) else { return };
        let elapsed = cx.now().saturating_sub(stretch.since + 1);
        let count = elapsed.checked_div(stretch.each).unwrap_or(0).min(stretch.count - 1);
        if count > 0 {
            let settled = Stretch { count, ..*stretch };
            stretch.since = settled.ends_at();
            stretch.count -= count;
            let chunk = take_front(&mut process.batch, count).expect("a stretch is the head of the batch");
            self.finish(&chunk, settled, cx);
        }
    }

    /// Ends the stretch after the record in hand, so that the next one is planned afresh.
    pub(super) fn replan_work(&mut self, cx: &mut Context) {
        self.settle_work(cx);
        if let Some(stretch) = self.process.stretch.as_mut().filter(|stretch| stretch.count > 1) {
            stretch.count = 1;
            let ends_at = stretch.ends_at();
            self.wake_at(ends_at.max(cx.now()), ConsumerTimer::StretchDone, cx);
        }
        if self.process.activity == Activity::Working {
            self.watch_poll_deadline(cx);
        }
    }

    pub(super) fn postpone_work(&mut self, by: Micros, cx: &mut Context) {
        self.postpone_workers(by, cx);
        if let Some(stretch) = &mut self.process.stretch {
            stretch.since += by;
            let ends_at = stretch.ends_at();
            self.wake_at(ends_at, ConsumerTimer::StretchDone, cx);
        }
    }

    /// After a seek, the application leaves the rest of that partition's records in the batch alone.
    pub(super) fn abandon_after_current(&mut self, part: PartId, cx: &mut Context) {
        self.replan_work(cx);
        let process = &mut self.process;
        let is_busy = process.stretch.is_some() || process.activity == Activity::Writing;
        let current = if is_busy { take_front(&mut process.batch, 1) } else { None };
        process.batch.retain(|chunk| chunk.part != part);
        if let Some(current) = current {
            process.batch.push_front(current);
        }
    }

    pub(super) fn on_stretch_done(&mut self, cx: &mut Context) {
        let Some(stretch) = self.process.stretch.take_if(|stretch| stretch.ends_at() <= cx.now()) else { return };
        let chunk = take_front(&mut self.process.batch, stretch.count).expect("a stretch is the head of the batch");
        if stretch.fails {
            return self.on_record_failed(chunk, cx);
        }
        self.finish(&chunk, stretch, cx);
        self.after_record(&chunk, cx);
    }

    /// Where offsets are not stored on delivery, the application marks each record that it is done with.
    fn mark(&mut self, chunk: &Chunk) {
        if !self.config.stores_on_delivery
            && let Some(holding) = self.process.holdings.of_mut(chunk.part)
        {
            holding.marked = Some(chunk.offsets.end);
        }
    }

    pub(super) fn after_record(&mut self, chunk: &Chunk, cx: &mut Context) {
        self.mark(chunk);
        if self.config.commit == CommitStyle::SyncEach {
            let next = PartitionOffset { offset: chunk.offsets.end.saturating_sub(self.slip()), ..chunk.start() };
            self.commit(vec![next], Purpose::AfterRecord, cx);
        } else {
            self.work(cx);
        }
    }

    fn finish(&mut self, chunk: &Chunk, stretch: Stretch, cx: &mut Context) {
        match (self.config.commit, self.config.app.output_topic) {
            (CommitStyle::Transactional, Some(topic)) => {
                self.process.uncommitted_work.push(chunk.clone());
                self.write(topic, chunk, cx);
            }
            _ => self.credit(chunk, stretch.since + stretch.each, stretch.each, cx),
        }
    }

    /// Reports that these records are done for good.
    pub(super) fn credit(&self, chunk: &Chunk, first_at: Micros, each: Micros, cx: &mut Context) {
        let mut offsets = chunk.offsets.clone();
        if self.config.commit == CommitStyle::External {
            // Result and offset are written together, and only if nobody has got there first.
            offsets.start = offsets.start.max(cx.database.offset(chunk.part).unwrap_or_default());
            if offsets.is_empty() {
                return;
            }
            cx.database.store(chunk.part, offsets.end.saturating_sub(self.slip()));
        }
        let first_at = first_at + (offsets.start - chunk.offsets.start) * each;
        let chunk = Chunk { offsets, ..*chunk };
        cx.out.note_routine(|| Fact::Finished { consumer: self.id, chunk, first_at, each });
    }

    pub(super) fn report_dropped(&self, chunk: &Chunk, reason: Reason, cx: &mut Context) {
        self.report(ReadFact::Dropped { chunk: chunk.clone(), reason }, cx);
    }

    /// Does what `on_error` begins with, and returns it.
    pub(super) fn catch(&mut self, record: &Chunk, cx: &mut Context) -> OnError {
        let on_error = self.config.app.on_error;
        self.note(ConsumerFact::RecordFailed(record.part, record.offsets.start, on_error), cx);
        match on_error {
            OnError::Skip => self.report_dropped(record, Reason::Skipped, cx),
            OnError::DeadLetter => self.write_dead_letter(record, cx),
            OnError::Retry => {}
        }
        on_error
    }

    fn on_record_failed(&mut self, record: Chunk, cx: &mut Context) {
        match self.catch(&record, cx) {
            OnError::Retry => return self.retry_record(&record, cx),
            OnError::Skip => {}
            OnError::DeadLetter if self.config.commit == CommitStyle::Transactional => {
                self.process.uncommitted_work.push(Chunk { dead: true, ..record.clone() });
            }
            OnError::DeadLetter => {
                self.process.batch.push_front(Chunk { dead: true, ..record });
                self.process.activity = Activity::Writing;
                return;
            }
        }
        self.mark(&record);
        self.work(cx);
    }

    /// Seeks back to the record and pauses its partition, so that the others keep moving.
    pub(super) fn retry_record(&mut self, record: &Chunk, cx: &mut Context) {
        self.set_position(record.start(), Positioning::Moved(Reason::Retried), cx);
        let resumes_at = cx.now() + RETRY_PAUSE;
        self.process.batch.retain(|chunk| chunk.part != record.part);
        if let Some(holding) = self.process.holdings.of_mut(record.part) {
            holding.paused_until = resumes_at;
        }
        self.wake_at(resumes_at, ConsumerTimer::Poll, cx);
        self.work(cx);
    }

    fn finish_batch(&mut self, cx: &mut Context) {
        let waits = match self.config.commit {
            CommitStyle::Sync => self.commit_all(Purpose::AfterBatch, cx),
            CommitStyle::Transactional => self.commit_all(Purpose::Transaction, cx),
            CommitStyle::Async => {
                self.run_commit_callbacks(cx);
                self.commit_all(Purpose::Async, cx);
                false
            }
            _ => false,
        };
        // Worker threads take no time from the loop, so a timer breaks what would be unbounded recursion.
        if !waits && self.config.app.workers > 0 {
            self.process.activity = Activity::Polling;
            self.wake_at(cx.now(), ConsumerTimer::Poll, cx);
        } else if !waits {
            self.poll(cx);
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
