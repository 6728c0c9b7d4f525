//! What surrounds a group's consumers: an outage, an autoscaler, and a deploy that replaces them.

use super::{ConsumerId, ConsumerView, Countdown, GroupId, Timeout};
use crate::msg;
use crate::run::Simulation;
use crate::scenario::plan::{GroupOp, Op};
use crate::time::Micros;
use std::collections::BTreeMap;

/// A wait of a known length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remaining {
    pub left: Micros,
    pub of: Micros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AutoscalerView {
    pub min: u64,
    pub max: u64,
    /// The lag for which it wants one consumer.
    pub lag: u64,
    /// Of the consumers that it counts, those that are running or about to.
    pub size: u64,
    pub next_look: Remaining,
}

impl Simulation {
    /// What the timeline has done to a group so far, and when.
    fn operations(&self, id: GroupId) -> impl Iterator<Item = (Micros, &GroupOp)> {
        self.plan.steps.iter().take_while(|step| step.at <= self.now()).filter_map(move |step| match &step.op {
            Op::Group(group, op) if *group == id => Some((step.at, op)),
            _ => None,
        })
    }

    pub(super) fn outage_view(&self, id: GroupId) -> Option<Remaining> {
        let until = self.groups[id].database.down_until(self.now())?;
        self.operations(id).find_map(|(at, op)| match *op {
            GroupOp::Outage(of) if at + of == until => Some(Remaining { left: until - self.now(), of }),
            _ => None,
        })
    }

    pub(super) fn autoscaler_view(&self, id: GroupId) -> Option<AutoscalerView> {
        let group = &self.groups[id];
        let autoscale = group.policy.autoscale?;
        Some(AutoscalerView {
            min: autoscale.min,
            max: autoscale.max,
            lag: autoscale.lag,
            size: self.replicas(id).0.len() as u64,
            next_look: Remaining { left: group.autoscaler.looks_at.saturating_sub(self.now()), of: autoscale.every },
        })
    }

    /// Puts each replacement right after the consumer that it replaces, and so in its place once that has gone.
    pub(super) fn line_up(&self, id: GroupId, views: &mut [ConsumerView]) {
        let mut founders = BTreeMap::<ConsumerId, ConsumerId>::new();
        let places: BTreeMap<ConsumerId, usize> = views.iter().map(|view| view.seat.id).zip(0..).collect();
        for (_, op) in self.operations(id) {
            let &GroupOp::Replace { old, new, startup } = op else { continue };
            founders.insert(new, founders.get(&old).copied().unwrap_or(old));
            let Some(&place) = places.get(&new).filter(|_| places.contains_key(&old)) else { continue };
            let view = &mut views[place];
            let consumer = &self.consumers[new];
            let old = self.consumers[old].name();
            view.replaces = Some(old.to_owned());
            if let Some(starts_at) = consumer.restarts_at().filter(|_| !consumer.has_run()) {
                let left = starts_at.saturating_sub(self.now());
                view.status = msg!("status.replacing", old = old);
                view.countdown = Some(Countdown { timeout: Timeout::Startup, left, of: startup });
            }
        }
        views.sort_by_key(|view| founders.get(&view.seat.id).copied().unwrap_or(view.seat.id));
    }
}
