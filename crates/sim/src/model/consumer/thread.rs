//! The application's threads: its loop, and with sarama a goroutine for each partition.

use super::commit::Purpose;
use super::work::Stretch;
use super::{Consumer, Context, Process};
use crate::model::facts::Chunk;
use crate::model::net::ConsumerTimer;
use crate::protocol::{AppendTimes, PartId, Records};
use crate::short_queue::ShortQueue;
use crate::time::Micros;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Thread {
    /// The one that polls, or that calls sarama's `Consume`.
    Main,
    Claim(PartId),
}

/// Where a thread is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Activity {
    #[default]
    Connecting,
    Polling,
    Working,
    /// Asleep until a failed record's next try.
    BackingOff(Micros),
    Committing(Purpose),
    /// Waiting for its own producer: a dead letter, or the end of a transaction.
    Writing,
    /// Waiting for its worker threads before it closes.
    Draining,
    /// `ConsumeClaim` is over.
    Returned,
}

/// What one thread is doing, and the records that it has to do it to.
#[derive(Clone, Default)]
pub(crate) struct Task {
    pub activity: Activity,
    pub batch: ShortQueue<Chunk>,
    pub(super) stretch: Option<Stretch>,
    /// Of the stretch's records, as the log had them when it began. The log forgets detail as it grows, and a
    /// latency must not depend on when the consumer is asked for it.
    pub(super) appended: AppendTimes,
}

impl Task {
    /// The records of its batch that it has yet to finish.
    pub fn left(&self) -> u64 {
        self.batch.iter().map(|chunk| chunk.offsets.end - chunk.offsets.start).sum()
    }

    /// When it is through with the records in hand, or with its sleep.
    pub fn busy_until(&self) -> Option<Micros> {
        match self.activity {
            Activity::BackingOff(until) => Some(until),
            _ => self.stretch.map(|stretch| stretch.ends_at()),
        }
    }
}

impl Process {
    /// A claim's partition is given up only after its goroutine has returned.
    #[inline]
    pub(super) fn task(&mut self, thread: Thread) -> &mut Task {
        match thread {
            Thread::Main => &mut self.main,
            Thread::Claim(part) => &mut self.goroutine(part).expect("a running claim is held").task,
        }
    }

    pub(super) fn threads(&self) -> Vec<Thread> {
        let claims = self.holdings.iter().filter(|holding| holding.goroutine.is_some());
        claims.map(|holding| Thread::Claim(holding.part)).chain([Thread::Main]).collect()
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        let claims = self.holdings.iter().filter_map(|holding| Some(&holding.goroutine.as_ref()?.task));
        std::iter::once(&self.main).chain(claims)
    }
}

impl Consumer {
    /// What is left of its batch at the usual pace, and of the pause that it is sleeping through.
    pub fn time_to_poll(&self, now: Micros, records: &dyn Records) -> Micros {
        let task = &self.process.main;
        let asleep = if let Activity::BackingOff(until) = task.activity { until.saturating_sub(now) } else { 0 };
        let times = task.batch.iter().map(|chunk| self.time_for(chunk.part, chunk.offsets.clone(), records));
        let spent = task.stretch.map_or(0, |stretch| stretch.spent_by(now));
        times.fold(asleep, Micros::saturating_add).saturating_sub(spent)
    }

    #[inline]
    pub(super) fn wake_thread(&self, thread: Thread, at: Micros, cx: &mut Context) {
        let timer =
            if let Thread::Claim(part) = thread { ConsumerTimer::ClaimDone(part) } else { ConsumerTimer::StretchDone };
        self.wake_at(at, timer, cx);
    }

    /// The thread is through with its batch, and goes back for more.
    #[inline]
    pub(super) fn carry_on(&mut self, thread: Thread, cx: &mut Context) {
        match thread {
            Thread::Main => self.poll(cx),
            Thread::Claim(part) => self.after_message(part, cx),
        }
    }
}
