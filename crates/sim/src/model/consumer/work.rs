//! The application working through a batch.

use super::task::{Stretch, Thread};
use super::{Activity, Consumer, Context, Purpose};
use crate::config::{CommitStyle, ProcessTime};
use crate::model::facts::{Chunk, Fact, ReadFact, Reason};
use crate::protocol::{AcknowledgeType, AppendTimes, Offset, PartId, PartitionOffset, Records};
use crate::random::Random;
use crate::short_queue::ShortQueue;
use crate::time::Micros;
use std::ops::Range;

impl Consumer {
    pub(super) fn begin_batch(&mut self, thread: Thread, cx: &mut Context) {
        self.process.task(thread).overlaps = false;
        if !self.shares() {
            self.process.task(thread).batch.iter().for_each(|chunk| cx.turns.begin(chunk.part, self.id));
        }
        if !(self.config.commit == CommitStyle::Before && self.commit_all(thread, Purpose::BeforeBatch, cx)) {
            self.work(thread, cx);
        }
    }

    /// Starts on the next records of the batch, or finishes the batch.
    pub(super) fn work(&mut self, thread: Thread, cx: &mut Context) {
        if self.config.app.workers > 0 {
            self.hand_to_workers(thread, cx);
        }
        let Some(chunk) = self.process.task(thread).batch.front().cloned() else {
            return self.finish_batch(thread, cx);
        };
        let mut stretch = self.plan_stretch(&chunk, cx);
        // These write somewhere after each record, where another consumer may get in between.
        let writes =
            matches!(self.config.commit, CommitStyle::SyncEach | CommitStyle::Transactional | CommitStyle::External);
        // These finish one partition's records side by side with others, and their order counts.
        let has_company = self.shares() || self.process.task(thread).overlaps;
        if writes || has_company {
            stretch.count = 1;
        }
        let task = self.process.task(thread);
        task.activity = Activity::Working;
        task.stretch = Some(stretch);
        task.appended = cx.records.append_times(chunk.part, chunk.offsets.start..chunk.offsets.start + stretch.count);
        self.wake_thread(thread, stretch.ends_at(), cx);
    }

    /// The records at the head of a chunk that take the same time and end the same way, or the one odd record.
    pub(super) fn plan_stretch(&self, chunk: &Chunk, cx: &Context) -> Stretch {
        let offsets = &chunk.offsets;
        let usual = self.time_for(chunk.part, offsets.start..offsets.start + 1, cx.records);
        let (count, each, fails) = match cx.records.first_poison(chunk.part, offsets.clone()) {
            Some((offset, poison)) if offset == offsets.start => {
                (1, poison.process_time.unwrap_or(usual), poison.fails)
            }
            _ if cx.has_outage() || matches!(self.config.app.process_time, ProcessTime::LogNormal(_)) => {
                (1, usual, false)
            }
            Some((offset, _)) => (offset - offsets.start, usual, false),
            None => (offsets.end - offsets.start, usual, false),
        };
        Stretch { since: cx.now(), count, each, fails }
    }

    /// What these records take unless they are poisoned. Beyond a full batch or two, that is an estimate.
    #[inline]
    pub fn time_for(&self, part: PartId, offsets: Range<Offset>, records: &dyn Records) -> Micros {
        const MOST_DRAWN: u64 = 1_000;
        let count = offsets.end - offsets.start;
        match self.config.app.process_time {
            ProcessTime::Constant(each) => count.saturating_mul(each),
            ProcessTime::LogNormal(tail) => {
                let draw =
                    |index| tail.draw(&mut Random::at(self.seed, &[records.identity(part), offsets.start.0 + index]));
                let rest = if count > MOST_DRAWN { (count - MOST_DRAWN).saturating_mul(tail.mean()) } else { 0 };
                (0..count.min(MOST_DRAWN)).map(draw).fold(rest, Micros::saturating_add)
            }
        }
    }

    /// Credits the records that were finished before now. Doing so early or late changes nothing else.
    pub(super) fn settle_work(&mut self, cx: &mut Context) {
        let process = &mut self.process;
        let is_under_way = |stretch: &&mut Stretch| stretch.count > 1 && process.thaws_at <= cx.now();
        let Some(stretch) = process.main.stretch.as_mut().filter(is_under_way) else { return };
        let elapsed = cx.now().saturating_sub(stretch.since + 1);
        let count = elapsed.checked_div(stretch.each).unwrap_or(0).min(stretch.count - 1);
        if count > 0 {
            let settled = Stretch { count, ..*stretch };
            stretch.since = settled.ends_at();
            stretch.count -= count;
            let chunk = take_front(&mut process.main.batch, count).expect("a stretch is the head of the batch");
            let appended = process.main.appended.clone();
            self.finish(&chunk, settled, appended, cx);
        }
    }

    /// Ends the stretch after the record in hand, so that the next one is planned afresh.
    pub(super) fn replan_work(&mut self, cx: &mut Context) {
        self.settle_work(cx);
        if let Some(stretch) = self.process.main.stretch.as_mut().filter(|stretch| stretch.count > 1) {
            stretch.count = 1;
            let ends_at = stretch.ends_at();
            self.wake_thread(Thread::Main, ends_at.max(cx.now()), cx);
        }
        if matches!(self.process.main.activity, Activity::Working | Activity::BackingOff(_)) {
            self.watch_poll_deadline(cx);
        }
    }

    pub(super) fn postpone_work(&mut self, by: Micros, cx: &mut Context) {
        self.postpone_workers(by, cx);
        for thread in self.process.threads() {
            if let Some(stretch) = &mut self.process.task(thread).stretch {
                stretch.since += by;
                let ends_at = stretch.ends_at();
                self.wake_thread(thread, ends_at, cx);
            }
        }
    }

    /// After a seek, the application leaves the rest of that partition's records in the batch alone.
    pub(super) fn abandon_after_current(&mut self, part: PartId, cx: &mut Context) {
        self.replan_work(cx);
        let task = &mut self.process.main;
        let is_busy = task.stretch.is_some() || task.activity == Activity::Writing;
        let current = if is_busy { take_front(&mut task.batch, 1) } else { None };
        task.batch.retain(|chunk| chunk.part != part);
        if let Some(current) = current {
            task.batch.push_front(current);
        }
    }

    pub(super) fn on_stretch_done(&mut self, thread: Thread, cx: &mut Context) {
        let task = self.process.task(thread);
        if task.busy_until().is_none_or(|until| until > cx.now()) {
            return;
        }
        let Some(stretch) = task.stretch.take() else { return self.work(thread, cx) };
        let chunk = take_front(&mut task.batch, stretch.count).expect("a stretch is the head of the batch");
        if stretch.fails || cx.has_outage() {
            return self.on_record_failed(thread, chunk, cx);
        }
        let appended = std::mem::take(&mut task.appended);
        self.process.failed.remove(&(chunk.part, chunk.offsets.start));
        self.finish(&chunk, stretch, appended, cx);
        self.acknowledge(&chunk, AcknowledgeType::Accept);
        self.after_record(thread, &chunk, cx);
    }

    /// Where offsets are not stored on delivery, the application marks each record that it is done with.
    pub(super) fn mark(&mut self, chunk: &Chunk) {
        if !self.config.stores_on_delivery
            && let Some(holding) = self.process.holdings.of_mut(chunk.part)
        {
            holding.marked = Some(chunk.offsets.end);
        }
    }

    pub(super) fn after_record(&mut self, thread: Thread, chunk: &Chunk, cx: &mut Context) {
        self.mark(chunk);
        if self.config.commit == CommitStyle::SyncEach && self.shares() {
            if !self.commit_acknowledgements(Purpose::AfterRecord, cx) {
                self.work(thread, cx);
            }
        } else if self.config.commit == CommitStyle::SyncEach && thread == Thread::Main {
            let next = PartitionOffset { offset: chunk.offsets.end.saturating_sub(self.slip()), ..chunk.start() };
            self.commit(thread, vec![next], Purpose::AfterRecord, cx);
        } else {
            self.work(thread, cx);
        }
    }

    fn finish(&mut self, chunk: &Chunk, stretch: Stretch, appended: AppendTimes, cx: &mut Context) {
        match (self.config.commit, self.config.app.output_topic) {
            (CommitStyle::Transactional, Some(topic)) => {
                self.process.uncommitted_work.push(chunk.clone());
                self.write(topic, chunk, cx);
            }
            _ => self.credit(chunk, stretch.since + stretch.each, stretch.each, appended, cx),
        }
    }

    pub(super) fn credit_now(&self, record: &Chunk, cx: &mut Context) {
        self.credit(record, cx.now(), 0, cx.records.append_times(record.part, record.offsets.clone()), cx);
    }

    /// Reports that these records are done for good.
    fn credit(&self, chunk: &Chunk, first_at: Micros, each: Micros, appended: AppendTimes, cx: &mut Context) {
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
        cx.out.note_routine(|| Fact::Finished { consumer: self.id, chunk, first_at, each, appended });
    }

    pub(super) fn report_dropped(&self, chunk: &Chunk, reason: Reason, cx: &mut Context) {
        self.report(ReadFact::Dropped { chunk: chunk.clone(), reason }, cx);
    }

    fn finish_batch(&mut self, thread: Thread, cx: &mut Context) {
        let waits = match (self.config.commit, thread) {
            // `Commit()` takes no offsets, so after each record it is the same call.
            (CommitStyle::Sync, _) | (CommitStyle::SyncEach, Thread::Claim(_)) => {
                self.commit_all(thread, Purpose::AfterBatch, cx)
            }
            (CommitStyle::Transactional, _) => self.commit_all(thread, Purpose::Transaction, cx),
            (CommitStyle::Async, _) => {
                self.run_commit_callbacks(cx);
                self.commit_all(thread, Purpose::Async, cx);
                false
            }
            _ => false,
        };
        // Worker threads take no time from the loop, so a timer breaks what would be unbounded recursion.
        if !waits && self.config.app.workers > 0 && thread == Thread::Main {
            self.process.main.activity = Activity::Polling;
            self.poll_soon(cx);
        } else if !waits {
            self.carry_on(thread, cx);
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
