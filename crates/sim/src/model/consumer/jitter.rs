//! With `jitter`, chance decides where a member's timers stand when something happens to its group.
//!
//! One interval is cut short after each assignment. The interval before it is left whole, because a rebalance that
//! follows at once does wait for the first heartbeat, and members of a classic group stay in step with each other,
//! because one JoinGroup answer restarts all their timers.

use super::{Consumer, Context};
use crate::random::Random;
use crate::time::Micros;

/// The one shorter interval between two heartbeats.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    from: Micros,
    gap: Micros,
}

impl Consumer {
    /// `after` is how long its heartbeats go on as they are.
    pub(super) fn shift_heartbeats(&mut self, after: Micros, cx: &Context) {
        let Some(jitter) = &mut self.jitter else { return };
        let interval = self.config.heartbeat_interval;
        let generation = self.process.generation;
        let gap = if self.config.is_classic() && generation > 1 {
            Random::at(self.seed, &[generation as u64]).below(interval)
        } else {
            jitter.below(interval)
        };
        self.process.heartbeat_shift = Some(Shift { from: cx.now() + after, gap: gap + 1 });
    }

    pub(super) fn next_heartbeat(&mut self, cx: &Context) -> Micros {
        let shift = self.process.heartbeat_shift.take_if(|shift| shift.from <= cx.now());
        cx.now() + shift.map_or(self.config.heartbeat_interval, |shift| shift.gap)
    }

    /// After an automatic commit. A process cuts its first such interval short.
    pub(super) fn schedule_next_auto_commit(&mut self, cx: &mut Context) {
        let is_first = !std::mem::replace(&mut self.process.has_auto_committed, true);
        match self.jitter.as_mut().filter(|_| is_first) {
            Some(jitter) => {
                let gap = jitter.below(self.config.auto_commit_interval) + 1;
                self.auto_commit_at(cx.now() + gap, cx);
            }
            None => self.schedule_auto_commit(cx),
        }
    }
}
