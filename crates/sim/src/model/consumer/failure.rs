//! What the application does when a record fails.

use super::client::Retrying;
use super::task::Thread;
use super::{Activity, Consumer, Context};
use crate::config::{CommitStyle, OnError};
use crate::model::facts::{Chunk, ConsumerFact, Positioning, Reaction, Reason};
use crate::time::{Micros, SECOND};

/// How long an application that counts no tries waits before the next.
const RETRY_PAUSE: Micros = SECOND;

impl Reaction {
    /// None if the record is given up.
    pub fn wait(self) -> Option<Micros> {
        match self {
            Self::TryAgain { wait, .. } => Some(wait),
            Self::OnError(OnError::Retry) => Some(RETRY_PAUSE),
            Self::OnError(OnError::Skip | OnError::DeadLetter) => None,
        }
    }
}

impl Consumer {
    /// Decides about a record that has failed this many times, and says so.
    pub(super) fn catch(&self, record: &Chunk, failures: u64, cx: &mut Context) -> Reaction {
        let reaction = match self.config.app.retry().filter(|retry| failures < retry.attempts) {
            Some(retry) => Reaction::TryAgain { failures, of: retry.attempts, wait: retry.wait_after(failures) },
            None => Reaction::OnError(self.config.app.on_error()),
        };
        self.note(ConsumerFact::RecordFailed(record.part, record.offsets.start, reaction), cx);
        if reaction == Reaction::OnError(OnError::Skip) {
            self.report_dropped(record, Reason::Skipped, cx);
        }
        reaction
    }

    pub(super) fn on_record_failed(&mut self, thread: Thread, record: Chunk, cx: &mut Context) {
        let place = (record.part, record.offsets.start);
        let failures = self.process.failed.remove(&place).unwrap_or(0) + 1;
        let reaction = self.catch(&record, failures, cx);
        self.commit_container_marks(cx);
        if let Reaction::OnError(on_error) = reaction
            && self.shares()
        {
            self.acknowledge(&record, on_error.into());
            return self.after_record(thread, &record, cx);
        }
        if let Some(wait) = reaction.wait() {
            self.process.failed.insert(place, failures);
            let sleeps = matches!(reaction, Reaction::TryAgain { .. })
                && self.config.app.retry().is_some_and(|retry| !retry.pauses);
            return self.try_again(thread, record, wait, sleeps, cx);
        }
        if reaction == Reaction::OnError(OnError::DeadLetter) {
            let dead = Chunk { dead: true, ..record.clone() };
            if self.config.commit != CommitStyle::Transactional {
                self.process.task(thread).batch.push_front(dead);
                return self.await_dead_letter(thread, cx);
            }
            self.write_dead_letter(&record, cx);
            self.process.uncommitted_work.push(dead);
        }
        self.mark(&record);
        self.after_giving_up(cx);
        self.work(thread, cx);
    }

    /// Spring's error handler seeks back to the records after it too, so the container commits and polls first.
    pub(super) fn after_giving_up(&mut self, cx: &mut Context) {
        if self.config.container_commits() {
            self.seek_back_batch(cx);
        }
    }

    /// Its dead letter could not be written.
    pub(super) fn try_again_later(&mut self, thread: Thread, record: Chunk, cx: &mut Context) {
        self.try_again(thread, Chunk { dead: false, ..record }, RETRY_PAUSE, false, cx);
    }

    /// A goroutine holds nobody else up, and so always sleeps.
    fn try_again(&mut self, thread: Thread, record: Chunk, wait: Micros, sleeps: bool, cx: &mut Context) {
        if !sleeps && thread == Thread::Main {
            return self.pause_for_retry(&record, wait, cx);
        }
        let until = cx.now() + wait;
        let retrying = self.library().retrying();
        let task = self.process.task(thread);
        task.batch.push_front(record);
        task.activity = Activity::BackingOff(until);
        self.wake_thread(thread, until, cx);
        match thread {
            Thread::Claim(part) => self.interrupt_sleep(part, cx),
            Thread::Main if retrying == Retrying::AfterPoll => self.seek_back_batch(cx),
            Thread::Main => {}
        }
    }

    /// Seeks back to the record and pauses its partition, so that the others keep moving.
    fn pause_for_retry(&mut self, record: &Chunk, wait: Micros, cx: &mut Context) {
        self.set_position(record.start(), Positioning::Moved(Reason::Retried), cx);
        self.process.main.batch.retain(|chunk| chunk.part != record.part);
        self.resume_at(record.part, cx.now() + wait, cx);
        // A loop that takes one record at a time has nothing else to finish or to commit.
        if self.config.app.client.is_java() { self.work(Thread::Main, cx) } else { self.poll(cx) }
    }

    /// So that the next `poll()` returns all of it again.
    fn seek_back_batch(&mut self, cx: &mut Context) {
        let batch: Vec<Chunk> = std::mem::take(&mut self.process.main.batch).iter().cloned().collect();
        for chunk in batch.iter().rev() {
            self.set_position(chunk.start(), Positioning::Moved(Reason::Retried), cx);
        }
        self.watch_stale_fetches(cx);
    }
}
