//! The application's threads: its loop, and with sarama a goroutine for each partition.

use super::goroutine::Goroutine;
use super::holdings::Holding;
use super::task::Thread;
use super::{Activity, Consumer, Context, Process, Task};
use crate::model::net::ConsumerTimer;
use crate::protocol::{PartId, Records};
use crate::time::Micros;

impl Process {
    /// A claim's partition is given up only after its goroutine has returned.
    #[inline]
    pub(super) fn task(&mut self, thread: Thread) -> &mut Task {
        match thread {
            Thread::Main => &mut self.main,
            Thread::Claim(part) => &mut self.goroutine(part).expect("a running claim is held").task,
        }
    }

    /// The claims that have been told to stop, and whose goroutines have yet to return.
    pub fn closing_claims(&self) -> impl Iterator<Item = (&Holding, &Task)> {
        self.holdings.iter().filter_map(|holding| {
            let goroutine = holding.goroutine.as_ref().filter(|goroutine| goroutine.is_closed())?;
            (goroutine.task.activity != Activity::Returned).then_some((holding, &goroutine.task))
        })
    }

    pub(super) fn goroutine(&mut self, part: PartId) -> Option<&mut Goroutine> {
        self.holdings.of_mut(part)?.goroutine.as_deref_mut()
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
