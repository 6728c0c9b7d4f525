//! Starts and stops a group's consumers by its lag, as a horizontal pod autoscaler does.

use super::World;
use super::consumer::Input;
use super::facts::{Fact, GroupFact};
use super::net::{GroupTimer, Timer};
use crate::protocol::{ConsumerId, GroupId};
use crate::scenario::plan::ConsumerOp;
use crate::time::Micros;
use std::collections::VecDeque;

#[derive(Clone, Default)]
pub(crate) struct Autoscaler {
    pub looks_at: Micros,
    /// The sizes that it has wanted within the cooldown, and when. Only those that no later one reaches are kept.
    wishes: VecDeque<(Micros, usize)>,
}

impl Autoscaler {
    /// Notes a wish, and returns the largest that is less than `cooldown` old.
    fn wish(&mut self, size: usize, now: Micros, cooldown: Micros) -> usize {
        self.wishes.retain(|&(at, earlier)| earlier > size && now - at < cooldown);
        self.wishes.push_back((now, size));
        self.wishes[0].1
    }
}

impl World {
    /// The consumers that it may start or stop, parted into those that are running or about to be, and the rest.
    pub fn replicas(&self, id: GroupId) -> (Vec<ConsumerId>, Vec<ConsumerId>) {
        let pool = self.groups[id].consumers.iter().filter(|&&id| self.consumers[id].is_replica());
        pool.partition(|&&id| self.consumers[id].is_wanted())
    }

    pub(super) fn start_autoscaler(&mut self, id: GroupId) {
        let wishes = [(self.now(), self.replicas(id).0.len())].into();
        self.groups[id].autoscaler = Autoscaler { looks_at: 0, wishes };
        self.look_again(id);
    }

    fn look_again(&mut self, id: GroupId) {
        let Some(autoscale) = self.groups[id].policy.autoscale else { return };
        let at = self.now() + autoscale.every;
        self.groups[id].autoscaler.looks_at = at;
        self.net.set_timer(at, Timer::Group(id, GroupTimer::Autoscale));
    }

    pub(super) fn autoscale(&mut self, id: GroupId) {
        let group = &self.groups[id];
        let now = self.now();
        let is_due = !group.removed && group.autoscaler.looks_at == now;
        let Some(autoscale) = group.policy.autoscale.filter(|_| is_due) else { return };
        let (running, spare) = self.replicas(id);
        let from = running.len();
        let lag = self.all_committed(id).next().map(|_| self.total_lag(id));
        // Without a commit there is no lag to go by, and without a consumer there never would be.
        let called_for = lag.map_or(from.max(1) as u64, |lag| lag.div_ceil(autoscale.lag));
        let wanted = called_for.clamp(autoscale.min, autoscale.max) as usize;
        let held = self.groups[id].autoscaler.wish(wanted, now, autoscale.cooldown);
        let to = from.min(held).clamp(wanted, autoscale.max as usize).min(from + spare.len());
        if to != from {
            self.net.note(Fact::Group(id, GroupFact::Scaled { from, to, lag }));
        }
        for &consumer in &spare[..to.saturating_sub(from)] {
            self.tell_consumer(consumer, Input::Op(&ConsumerOp::Start));
        }
        for &consumer in running.iter().skip(to).rev() {
            self.tell_consumer(consumer, Input::ScaleIn);
        }
        self.look_again(id);
    }
}
