//! Lag, latency and ownership over time.

use super::{Event, GroupId, Seat, Tone};
use crate::Run;
use crate::protocol::{ConsumerId, PartId};
use crate::run::history::Sample;
pub use crate::run::latency_log::LatencyPoint;
use crate::time::Micros;
use index_vec::IndexVec;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    pub lag: Vec<(Micros, u64)>,
    /// At the same times as the lag. None where nothing was finished.
    pub latency: Vec<(Micros, Option<LatencyPoint>)>,
    pub slo: Option<Micros>,
    pub lanes: Vec<Lane>,
    pub actions: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    pub label: String,
    /// From when each reader, or nobody, had the partition.
    pub readers: Vec<(Micros, Option<Seat>)>,
    /// In a share group, from when these read it together. One of them stands as the reader.
    pub sharers: Vec<(Micros, Vec<Seat>)>,
}

#[doc(hidden)]
impl Run {
    /// Everything seen so far, with the lag thinned to the peaks of about `points` stretches, and at most `lanes`
    /// partitions spread evenly over the group's.
    pub fn timeline(&self, group: GroupId, points: usize, lanes: usize) -> Timeline {
        let world = &self.world;
        let history = &self.history;
        let stride = history.samples.len().div_ceil(points.max(1)).next_power_of_two();
        let peak = |samples: &[IndexVec<GroupId, Sample>]| {
            samples.iter().filter_map(|groups| Some(groups.get(group)?.lag)).max()
        };
        let lag = (0..)
            .zip(history.samples.chunks(stride))
            .map(|(index, samples)| (index * stride as u64 * history.period, peak(samples).unwrap_or(0)));
        let latency = (0..history.samples.len())
            .step_by(stride)
            .map(|first| (first as u64 * history.period, history.latencies.point(group, first..first + stride)));

        let mut parts = world.cluster.live_parts();
        parts.retain(|&part| world.progress(group, part).is_some_and(|progress| progress.account.subscribed));
        // In the past, a consumer that has not yet been added takes the colour that it will have.
        let members = self.scenario().plan().steps.iter().filter_map(|step| match step.op {
            crate::scenario::plan::Op::AddConsumer { group, .. } => Some(group),
            _ => None,
        });
        let members: Vec<ConsumerId> =
            members.enumerate().filter(|&(_, theirs)| theirs == group).map(|(id, _)| ConsumerId::new(id)).collect();
        let seat = |id| Seat { id, hue: members.binary_search(&id).unwrap_or(0) };
        let lane = |&part: &PartId| {
            let changes = history.readers.get(group).and_then(|parts| parts.get(part)).map_or(&[][..], Vec::as_slice);
            Lane {
                label: world.label(part),
                readers: changes.iter().map(|&(at, reader)| (at, reader.map(seat))).collect(),
                sharers: (self.sharers(group, part).into_iter())
                    .map(|(at, all)| (at, all.into_iter().map(seat).collect()))
                    .collect(),
            }
        };
        let concerns = |event: &&Event| event.tone == Tone::Action && event.group.is_none_or(|theirs| theirs == group);
        Timeline {
            lag: lag.collect(),
            latency: latency.collect(),
            slo: world.groups.get(group).and_then(|group| group.policy.slo),
            lanes: parts.iter().step_by(parts.len().div_ceil(lanes.max(1)).max(1)).map(lane).collect(),
            actions: history.events.iter().filter(concerns).cloned().collect(),
        }
    }

    /// From when each set of a share group's members read a partition.
    fn sharers(&self, group: GroupId, part: PartId) -> Vec<(Micros, BTreeSet<ConsumerId>)> {
        let lists = self.history.sharers.range((group, part, ConsumerId::new(0))..);
        let mut changes = BTreeMap::<Micros, Vec<_>>::new();
        for (&(.., id), list) in lists.take_while(|(key, _)| (key.0, key.1) == (group, part)) {
            list.iter().for_each(|&(at, reader)| changes.entry(at).or_default().push((id, reader.is_some())));
        }
        let mut present = BTreeSet::new();
        let after = |(at, changes)| {
            for (id, reads) in changes {
                _ = if reads { present.insert(id) } else { present.remove(&id) };
            }
            (at, present.clone())
        };
        changes.into_iter().map(after).collect()
    }

    /// For each of [`Run::lag_samples`], the latencies of what the group finished since its sample before.
    pub fn latency_samples(&self) -> impl Iterator<Item = Option<LatencyPoint>> {
        let samples = self.history.samples.iter().enumerate();
        samples
            .flat_map(|(index, groups)| groups.indices().map(move |group| (group, index..index + 1)))
            .map(|(group, sample)| self.history.latencies.point(group, sample))
    }

    /// Every sample that [`Run::timeline`] is drawn from, which after a step back includes the future: its time, and
    /// each group's name and lag.
    pub fn lag_samples(&self) -> impl Iterator<Item = (Micros, &str, u64)> {
        let names: Vec<&str> = self.scenario().plan().group_names().collect();
        let moments = (0..).map(|index| index * self.history.period).zip(&self.history.samples);
        moments.flat_map(move |(at, samples)| {
            names.clone().into_iter().zip(samples).map(move |(name, sample)| (at, name, sample.lag))
        })
    }
}
