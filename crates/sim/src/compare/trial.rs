//! One variant with one seed, run and measured over a window.

use super::Window;
use super::probe::is_formed;
use super::recovery::Recovery;
use super::sharers::{Sharers, Sharing};
use super::window::Birth;
use crate::observer::latency::Latencies;
use crate::protocol::GroupId;
use crate::report::GroupReport;
use crate::scenario::plan::{ClusterOp, Op};
use crate::time::{MILLISECOND, Micros, SECOND};
use crate::{Run, Scenario};
use serde::{Deserialize, Serialize};

/// The run stops this often anyway, to sample its lag.
const LOOK_EVERY: Micros = 200 * MILLISECOND;
const MOST_LOOKS: u64 = 4_000;
const SKETCH_POINTS: u64 = 240;
const SKETCH_LANES: usize = 48;
/// A healthy group's commits trail by less than this much work, or by fewer than this many records.
const ORDINARY_LAG: (Micros, u64) = (10 * SECOND, 100);

/// Of the records that were first finished in the window.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Latency {
    pub mean: Micros,
    pub p50: Micros,
    pub p99: Micros,
    pub max: Micros,
}

/// One run's figures.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Outcome {
    pub value: String,
    pub latency: Option<Latency>,
    /// None without an `slo`.
    pub late: Option<u64>,
    pub out_of_order: u64,
    pub partitions_moved: u64,
    pub partitions_revoked: u64,
    pub rebalances: u64,
    /// The fewest and the most partitions that a member ends with.
    pub balance: [u64; 2],
    pub paused_ms: u64,
    pub peak_lag: u64,
    pub final_lag: u64,
    /// None if the group has not recovered, or was not watched.
    pub recovery_ms: Option<u64>,
    pub duplicates: u64,
    pub lost: u64,
    pub skipped: u64,
    pub dead_lettered: u64,
    /// Whether the group had yet to settle when the window began.
    pub began_unsettled: bool,
    /// The lag when the window began, if that was a backlog of records from before the run.
    pub backlog: Option<u64>,
}

/// A group's totals when a window begins.
#[derive(Default)]
struct Baseline {
    totals: GroupReport,
    latencies: Latencies,
}

impl Outcome {
    /// Of a whole run so far.
    pub fn measure(run: &Run, group: &str, value: &str) -> Option<Self> {
        Some(Self { value: value.into(), ..Self::since(run, run.group_named(group)?, 0, &Baseline::default()) })
    }

    fn since(run: &Run, id: GroupId, from: Micros, before: &Baseline) -> Self {
        let totals = run.world.group_totals(id);
        let group = &run.world.groups[id];
        let history = &run.history;
        let loads = || group.described().members().values().map(|member| member.assigned().len() as u64);
        let samples = history.samples.iter().skip(from.div_ceil(history.period) as usize);
        let lags = samples.filter_map(|groups| Some(groups.get(id)?.lag));
        let latency = run.world.observer.group(id).latencies.since(&before.latencies).summary();
        let gained = |total: fn(&GroupReport) -> u64| total(&totals).saturating_sub(total(&before.totals));
        Self {
            latency: latency.map(|all| Latency { mean: all.mean, p50: all.p50, p99: all.p99, max: all.max }),
            late: group.policy.slo.map(|_| gained(|totals| totals.late)),
            out_of_order: gained(|totals| totals.out_of_order),
            partitions_moved: gained(|totals| totals.partitions_moved),
            partitions_revoked: gained(|totals| totals.partitions_revoked),
            rebalances: gained(|totals| totals.rebalances),
            balance: [loads().min().unwrap_or(0), loads().max().unwrap_or(0)],
            paused_ms: gained(|totals| totals.paused_ms),
            peak_lag: lags.fold(totals.lag, u64::max),
            final_lag: totals.lag,
            duplicates: gained(|totals| totals.duplicates),
            lost: gained(|totals| totals.lost),
            skipped: gained(|totals| totals.skipped),
            dead_lettered: gained(|totals| totals.dead_lettered),
            ..Self::default()
        }
    }
}

/// Those of a group's totals that the playground shows.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Counts {
    pub processed: u64,
    pub duplicates: u64,
    pub lost: u64,
    pub skipped: u64,
    pub dead_lettered: u64,
    pub partitions_moved: u64,
    pub redelivered: u64,
    pub out_of_order: u64,
}

impl Counts {
    pub fn take_from(self, totals: &mut GroupReport) {
        let pairs = [
            (&mut totals.processed, self.processed),
            (&mut totals.duplicates, self.duplicates),
            (&mut totals.lost, self.lost),
            (&mut totals.skipped, self.skipped),
            (&mut totals.dead_lettered, self.dead_lettered),
            (&mut totals.partitions_moved, self.partitions_moved),
            (&mut totals.redelivered, self.redelivered),
            (&mut totals.out_of_order, self.out_of_order),
        ];
        for (total, before) in pairs {
            *total = total.saturating_sub(before);
        }
    }
}

/// What it takes to show a run's window.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Sketch {
    /// When each stretch begins, and its p50 and p99 if anything was finished in it.
    pub latency: Vec<(Micros, Option<[Micros; 2]>)>,
    pub slo: Option<Micros>,
    pub lag: Vec<(Micros, u64)>,
    /// For each of some partitions, from when it was read by the consumer with each hue, or by nobody.
    pub lanes: Vec<Vec<(Micros, Option<usize>)>>,
    /// For each of those lanes in a share group, all of its readers.
    pub sharers: Vec<Sharing>,
    /// When the window began.
    pub before: Counts,
}

pub struct Trial {
    pub run: Run,
    name: String,
    window: Window,
    next_look: Micros,
    /// The last group to have had the name.
    group: Option<GroupId>,
    baseline: Baseline,
    began_unsettled: bool,
    /// At the first look.
    first_lag: Option<u64>,
    recovery: Recovery,
    sharers: Sharers,
}

impl Trial {
    pub fn new(scenario: Scenario, group: &str, window: Window) -> Self {
        let plan = scenario.plan();
        let birth = Birth::of(scenario.plan(), group);
        Self {
            name: group.into(),
            window,
            // Just before the window, so as to leave the actions at its start inside it.
            next_look: window.from.saturating_sub(1),
            group: None,
            baseline: Baseline::default(),
            began_unsettled: !birth.is_seated,
            first_lag: None,
            recovery: Recovery::new(plan, window),
            sharers: Sharers::default(),
            run: Run::lean(scenario),
        }
    }

    /// Does a bounded share of the run, and says whether it is over.
    pub fn work(&mut self, budget: u64) -> bool {
        if !self.run.work_towards(self.next_look, budget) {
            return false;
        }
        let world = &self.run.world;
        let now = self.next_look;
        if let Some(group) = self.run.group_named(&self.name) {
            if self.group.replace(group) != Some(group) {
                self.baseline = Baseline::default();
                self.recovery.begin(world, group);
            }
            self.first_lag.get_or_insert_with(|| world.group_totals(group).lag);
            if world.groups[group].shares() {
                self.sharers.look(world, group);
            }
            if now < self.window.from {
                let latencies = world.observer.group(group).latencies.clone();
                self.baseline = Baseline { totals: world.group_totals(group), latencies };
                self.began_unsettled = !is_formed(world, group);
            } else {
                self.recovery.look(world, group);
            }
        }
        let step = (self.window.length() / MOST_LOOKS).max(1).next_multiple_of(LOOK_EVERY);
        self.next_look = (now + 1).next_multiple_of(step).min(self.window.until);
        now == self.window.until
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        self.run.now() as f64 / self.window.until.max(1) as f64
    }

    pub fn outcome(&self) -> Outcome {
        let Some(group) = self.group else { return Outcome::default() };
        Outcome {
            recovery_ms: self.recovery.time().map(|time| time.div_ceil(MILLISECOND)),
            began_unsettled: self.began_unsettled,
            backlog: self.backlog(group),
            ..Outcome::since(&self.run, group, self.window.from, &self.baseline)
        }
    }

    fn backlog(&self, group: GroupId) -> Option<u64> {
        let given = self.run.scenario().plan().steps.iter().flat_map(|step| match &step.op {
            Op::Cluster(ClusterOp::CreateTopic(_, layout)) => &layout.records[..],
            _ => &[],
        });
        let lag = self.first_lag?;
        let old = lag.min(given.fold(0, |sum, &count| count.saturating_add(sum)));
        let processed = self.run.world.group_totals(group).processed.saturating_sub(self.baseline.totals.processed);
        let (time, records) = ORDINARY_LAG;
        let ordinary = processed as f64 * time as f64 / self.window.length().max(time) as f64;
        (old >= records && old as f64 > ordinary).then_some(lag)
    }

    pub fn sketch(&self) -> Sketch {
        let Some(group) = self.group else { return Sketch::default() };
        let Window { from, until } = self.window;
        let points = (SKETCH_POINTS * until / self.window.length().max(1)).min(MOST_LOOKS);
        let timeline = self.run.timeline(group, points as usize, SKETCH_LANES);
        let latency = timeline.latency.iter().filter(|(at, _)| (from..until).contains(at));
        let lane = |lane: &crate::view::Lane| {
            let before = lane.readers.partition_point(|&(at, _)| at < from).saturating_sub(1);
            lane.readers[before..].iter().map(|&(at, seat)| (at.max(from), seat.map(|seat| seat.hue))).collect()
        };
        let mut lanes: Vec<(&String, Vec<_>)> = timeline.lanes.iter().map(|each| (&each.label, lane(each))).collect();
        // Thin lanes of alternating colours would blur into grey.
        lanes.sort_by_key(|(_, changes)| changes.iter().find_map(|&(_, reader)| reader));
        let mut sharers = self.sharers.in_hues(&self.run.world, group);
        let GroupReport { processed, duplicates, lost, skipped, dead_lettered, partitions_moved, .. } =
            self.baseline.totals;
        let GroupReport { redelivered, out_of_order, .. } = self.baseline.totals;
        let history = &self.run.history;
        let samples = (0..).zip(&history.samples).map(|(index, groups)| (index * history.period, groups));
        let lags = samples.filter(|(at, _)| (from..=until).contains(at));
        let stride = (self.window.length() / history.period / SKETCH_POINTS).max(1) as usize;
        Sketch {
            lag: lags.step_by(stride).filter_map(|(at, groups)| Some((at, groups.get(group)?.lag))).collect(),
            before: Counts {
                processed,
                duplicates,
                lost,
                skipped,
                dead_lettered,
                partitions_moved,
                redelivered,
                out_of_order,
            },
            latency: latency.map(|&(at, point)| (at, point.map(|point| [point.p50, point.p99]))).collect(),
            slo: timeline.slo,
            sharers: lanes.iter().filter_map(|(label, _)| sharers.remove(*label)).collect(),
            lanes: lanes.into_iter().map(|(_, changes)| changes).collect(),
        }
    }
}
