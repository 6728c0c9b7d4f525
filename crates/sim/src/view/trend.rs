//! Whether a group's backlog is growing or draining, as against coming and going by chance.

use super::{ConsumerId, EventKind, GroupId};
use crate::Run;
use crate::config::ProcessTime;
use crate::protocol::PartId;
use crate::run::Simulation;
use crate::time::{Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// Long enough that the saw-tooth of committing is not taken for a trend.
const STEP: Micros = 5 * SECOND;
/// How many standard deviations chance is allowed.
const DEVIATIONS: f64 = 3.0;

/// How the lowest backlog has changed from one step to the next.
#[derive(Clone, Copy)]
pub(super) struct Trend {
    pub change: i64,
    pub step: Micros,
    pub backlog: u64,
}

impl Simulation {
    /// For each of the group's partitions, its readers and how many records it has been sent lately.
    fn arrivals(&self, id: GroupId, within: Micros) -> impl Iterator<Item = (&[ConsumerId], u64)> {
        let since = self.now().saturating_sub(within);
        let count = move |part: PartId| {
            let log = &self.cluster.partition(part).log;
            log.end.since(log.offset_at(since))
        };
        let read = self.tracked(id).filter(|(_, progress)| progress.account.subscribed);
        read.map(move |(part, progress)| (progress.account.readers(), count(part)))
    }

    /// How many records it finishes in this time, on average, when it never has to wait for one.
    fn capacity(&self, id: ConsumerId, time: Micros) -> f64 {
        let consumer = &self.consumers[id];
        let app = &consumer.config().app;
        let claims = if consumer.has_claims() { consumer.process().holdings.len() } else { 1 };
        let mean = match app.process_time {
            ProcessTime::Constant(each) => each,
            ProcessTime::LogNormal(tail) => tail.mean(),
        };
        claims.max(app.workers as usize) as f64 * time as f64 / mean as f64
    }

    /// Whether the group, or the readers of some of its partitions, have lately been sent more than it can do, by more than chance.
    fn is_overloaded(&self, id: GroupId, within: Micros) -> bool {
        let mut sent = BTreeMap::<&[ConsumerId], f64>::new();
        self.arrivals(id, within).for_each(|(readers, count)| *sent.entry(readers).or_default() += count as f64);
        let is_down = self.groups[id].database.down_until(self.now()).is_some();
        let capacity = |readers: &[ConsumerId]| {
            readers.iter().filter(|_| !is_down).map(|&reader| self.capacity(reader, within)).sum::<f64>()
        };
        let everyone = Vec::from_iter(BTreeSet::from_iter(sent.keys().copied().flatten().copied()));
        let exceeds = |sent: f64, capacity: f64| sent - DEVIATIONS * sent.sqrt() > capacity;
        exceeds(sent.values().sum(), capacity(&everyone))
            || sent.iter().any(|(readers, &sent)| exceeds(sent, capacity(readers)))
    }

    /// How far random arrivals and processing times can move the backlog in this time.
    fn chance(&self, id: GroupId, within: Micros) -> f64 {
        // The mean square of a record's time, in squares of the mean. For a log-normal that is (mean / median)².
        let spread = |&id: &ConsumerId| match self.consumers[id].config().app.process_time {
            ProcessTime::Constant(_) => 1.0,
            ProcessTime::LogNormal(tail) => (tail.mean() as f64 / tail.p50 as f64).powi(2),
        };
        let spread = self.groups[id].consumers.iter().map(spread).fold(1.0, f64::max);
        DEVIATIONS * (spread * self.arrivals(id, within).map(|(_, count)| count).sum::<u64>() as f64).sqrt()
    }
}

impl Run {
    pub(super) fn trend(&self, id: GroupId) -> Option<Trend> {
        let world = &self.world;
        let is_random = world.has_random_load(id);
        let is_real = |&Trend { change, step, backlog }: &Trend| match change {
            _ if !is_random => true,
            1.. => change as f64 > world.chance(id, 2 * step) || world.is_overloaded(id, 2 * step),
            _ => backlog as f64 > world.chance(id, 2 * step),
        };
        let over = |step| self.change_over(id, step).filter(is_real);
        let slow_growth = |step| {
            let is_draining = || self.change_over(id, 2 * STEP).is_some_and(|trend| trend.change < 0);
            over(step).filter(|trend| trend.change > 0 && !is_draining())
        };
        // It takes longer to tell a slight overload from chance.
        let slight_overload = || slow_growth(16 * STEP).filter(|trend| world.is_overloaded(id, 2 * trend.step));
        over(STEP).or_else(|| slow_growth(4 * STEP)).or_else(|| is_random.then(slight_overload)?)
    }

    /// None if it is within what the records in hand can explain.
    fn change_over(&self, id: GroupId, step: Micros) -> Option<Trend> {
        let history = &self.history;
        let last = ((self.now() / history.period) as usize).min(history.samples.len().saturating_sub(1));
        let count = (step / history.period).max(1) as usize;
        // A jump of the offsets is no trend, so only what came after it is compared.
        let from = last.saturating_sub(2 * count) as u64 * history.period;
        let mut recent = self.events().rev().take_while(|event| event.at >= from);
        if recent.any(|event| event.group == Some(id) && event.kind == EventKind::Jump) {
            return None;
        }
        let lowest = |to: usize| {
            let samples = history.samples[to.saturating_sub(count)..=to].iter();
            samples.filter_map(|groups| Some(groups.get(id)?.backlog)).min()
        };
        let before = lowest(last.checked_sub(count)?)?;
        let after = lowest(last)?;
        let noise = 2 + self.world.tracked(id).count() as u64 / 2;
        let trend = Trend { change: after as i64 - before as i64, step: count as u64 * history.period, backlog: after };
        (after.abs_diff(before) > noise).then_some(trend)
    }
}
