//! Worker threads: the poll loop queues records for them and moves on without waiting.

use super::task::Thread;
use super::work::take_front;
use super::{Activity, Consumer, Context};
use crate::config::OnError;
use crate::model::facts::{Chunk, Reaction};
use crate::model::net::ConsumerTimer;
use crate::short_queue::ShortQueue;
use crate::time::Micros;

#[derive(Clone, Default)]
pub(crate) struct Pool {
    queue: ShortQueue<Chunk>,
    busy: Vec<Job>,
}

#[derive(Clone)]
struct Job {
    record: Chunk,
    done_at: Micros,
    fails: bool,
    /// Before this try.
    failures: u64,
}

impl Pool {
    pub(super) fn is_idle(&self) -> bool {
        self.busy.is_empty()
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.busy.iter().map(|job| &job.record).chain(self.queue.iter())
    }
}

impl Consumer {
    pub(super) fn hand_to_workers(&mut self, thread: Thread, cx: &mut Context) {
        while let Some(chunk) = self.process.task(thread).batch.pop_front() {
            let queue = &mut self.process.pool.queue;
            let is_continued = |last: &&mut Chunk| {
                (last.part, last.epoch, last.offsets.end) == (chunk.part, chunk.epoch, chunk.offsets.start)
            };
            match queue.back_mut().filter(is_continued) {
                Some(last) => last.offsets.end = chunk.offsets.end,
                None => queue.push_back(chunk),
            }
        }
        self.employ_workers(cx);
    }

    fn employ_workers(&mut self, cx: &mut Context) {
        while (self.process.pool.busy.len() as u64) < self.config.app.workers
            && let Some(record) = take_front(&mut self.process.pool.queue, 1)
        {
            self.start_job(record, 0, 0, cx);
        }
    }

    fn start_job(&mut self, record: Chunk, failures: u64, pause: Micros, cx: &mut Context) {
        let plan = self.plan_stretch(&record, cx);
        let done_at = cx.now() + pause + plan.each;
        self.process.pool.busy.push(Job { record, done_at, fails: plan.fails, failures });
        self.wake_at(done_at, ConsumerTimer::WorkerDone, cx);
    }

    pub(super) fn postpone_workers(&mut self, by: Micros, cx: &mut Context) {
        self.process.pool.busy.iter_mut().for_each(|job| job.done_at += by);
        self.process.pool.busy.iter().for_each(|job| self.wake_at(job.done_at, ConsumerTimer::WorkerDone, cx));
    }

    pub(super) fn on_worker_done(&mut self, cx: &mut Context) {
        let busy = &mut self.process.pool.busy;
        let Some(place) = busy.iter().position(|job| job.done_at <= cx.now()) else { return };
        let Job { record, fails, failures, .. } = busy.remove(place);
        let reaction = (fails || cx.has_outage()).then(|| self.catch(&record, failures + 1, cx));
        let wait = reaction.and_then(Reaction::wait);
        let marks = !self.config.stores_on_delivery && wait.is_none();
        // A stored offset passes whatever earlier record another thread is still on.
        if let Some(holding) = self.process.holdings.of_mut(record.part).filter(|_| marks) {
            holding.marked = holding.marked.max(Some(record.offsets.end).min(holding.position));
        }
        match (reaction, wait) {
            (None, _) => self.credit_now(&record, cx),
            (Some(Reaction::OnError(OnError::DeadLetter)), _) => {
                self.write_dead_letter(&record, cx);
                self.credit_now(&Chunk { dead: true, ..record }, cx);
            }
            (_, Some(wait)) if !self.process.closing => self.start_job(record, failures + 1, wait, cx),
            _ => {}
        }
        self.employ_workers(cx);
        if self.process.main.activity == Activity::Draining {
            self.close(cx);
        }
    }
}
