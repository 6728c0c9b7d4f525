//! Worker threads: the poll loop queues records for them and moves on without waiting.

use super::work::{RETRY_PAUSE, take_front};
use super::{Activity, Chunk, Consumer, ConsumerEvent};
use crate::config::OnError;
use crate::model::{ConsumerId, World};
use crate::short_queue::ShortQueue;
use crate::time::Micros;

#[derive(Clone, Default)]
pub(crate) struct Pool {
    queue: ShortQueue<Chunk>,
    /// Each busy thread's record, when it will be done with it, and whether it will fail.
    pub busy: Vec<(Chunk, Micros, bool)>,
}

impl Pool {
    pub fn is_idle(&self) -> bool {
        self.busy.is_empty()
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.busy.iter().map(|job| &job.0).chain(self.queue.iter())
    }
}

impl World {
    pub(super) fn hand_to_workers(&mut self, id: ConsumerId) {
        let process = &mut self.consumers[id].process;
        while let Some(chunk) = process.batch.pop_front() {
            match process.pool.queue.back_mut() {
                Some(last)
                    if (last.part, last.epoch, last.offsets.end) == (chunk.part, chunk.epoch, chunk.offsets.start) =>
                {
                    last.offsets.end = chunk.offsets.end;
                }
                _ => process.pool.queue.push_back(chunk),
            }
        }
        self.employ_workers(id);
    }

    fn employ_workers(&mut self, id: ConsumerId) {
        while (self.consumers[id].process.pool.busy.len() as u64) < self.consumers[id].config.app.workers {
            let Some(record) = take_front(&mut self.consumers[id].process.pool.queue, 1) else { break };
            self.start_job(id, record, 0);
        }
    }

    fn start_job(&mut self, id: ConsumerId, record: Chunk, pause: Micros) {
        let plan = self.plan_stretch(id, &record);
        let done_at = self.net.now + pause + plan.each;
        self.consumers[id].process.pool.busy.push((record, done_at, plan.fails));
        self.wake_at(id, done_at, ConsumerEvent::WorkerDone);
    }

    pub(super) fn postpone_workers(&mut self, id: ConsumerId, by: Micros) {
        let busy = &mut self.consumers[id].process.pool.busy;
        busy.iter_mut().for_each(|job| job.1 += by);
        let times: Vec<Micros> = busy.iter().map(|job| job.1).collect();
        times.into_iter().for_each(|at| self.wake_at(id, at, ConsumerEvent::WorkerDone));
    }

    pub(super) fn on_worker_done(&mut self, id: ConsumerId) {
        let busy = &mut self.consumers[id].process.pool.busy;
        let Some(index) = busy.iter().position(|job| job.1 <= self.net.now) else { return };
        let (record, _, failed) = busy.remove(index);
        let Consumer { process, config, .. } = &mut self.consumers[id];
        let is_done = !failed || config.app.on_error != OnError::Retry;
        // A stored offset passes whatever earlier record another thread is still on.
        if let Some(holding) = process.holding_mut(record.part).filter(|_| is_done && !config.stores_on_delivery) {
            holding.marked = holding.marked.max(Some(record.offsets.end).min(holding.position));
        }
        match failed.then(|| self.note_failure(id, &record)) {
            None => self.credit(id, &record, self.net.now, 0),
            Some(OnError::DeadLetter) => self.credit(id, &Chunk { dead: true, ..record }, self.net.now, 0),
            Some(OnError::Retry) if !self.consumers[id].process.closing => self.start_job(id, record, RETRY_PAUSE),
            Some(_) => {}
        }
        self.employ_workers(id);
        if self.consumers[id].process.activity == Activity::Draining {
            self.close(id);
        }
    }
}
