//! The load on a group, in the terms that the page shows it and lets it be changed in.

use super::GroupId;
use crate::Run;
use crate::config::{Arrivals, LogNormal, ProcessTime, ProducerSettings, Rate};
use crate::model::producer::ProducerState;
use crate::run::Simulation;
use crate::time::{Micros, format_duration, parse_duration};
use serde_json::{Value, json};

/// A processing time with a long tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tail {
    pub p50: Micros,
    pub p99: Micros,
}

impl Tail {
    /// From the `process_time` of [`Run::settings`]. None if every record takes the same time.
    pub fn of(process_time: &Value) -> Option<Self> {
        let time = |name| parse_duration(process_time.get(name)?.as_str()?);
        Some(Self { p50: time("p50")?, p99: time("p99")? })
    }

    /// One of about this mean, in round figures, whose p99 is ten times its median.
    pub fn around(mean: Micros) -> Self {
        let unit = Self { p50: 1000, p99: 10_000 };
        let median = (mean * unit.p50 / unit.mean()).max(1);
        let step = 10_u64.pow(median.ilog10().saturating_sub(1));
        let p50 = (median + step / 2) / step * step;
        Self { p50, p99: 10 * p50 }
    }

    pub fn mean(self) -> Micros {
        LogNormal::new(self.p50, self.p99).mean()
    }

    pub fn to_json(self) -> Value {
        json!({ "p50": format_duration(self.p50), "p99": format_duration(self.p99) })
    }
}

/// A point of a producer's profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatePoint {
    pub at: Micros,
    /// In records a second.
    pub rate: f64,
}

impl RatePoint {
    /// None for a steady rate.
    pub(super) fn all_of(rate: &Rate) -> Option<Vec<Self>> {
        let Rate::Profile(profile) = rate else { return None };
        Some(profile.points().map(|(at, rate)| Self { at, rate: rate as f64 / 1000.0 }).collect())
    }

    pub fn to_json(self) -> Value {
        json!({ "at": format_duration(self.at), "rate": self.rate })
    }
}

impl Simulation {
    /// Of the declared producers that write to what the group reads.
    fn streams(&self, id: GroupId) -> impl Iterator<Item = &ProducerSettings> {
        let producers = self.declared_producers.iter().map(|&producer| &self.producers[producer]);
        let streams = producers.filter(|one| one.state() != ProducerState::Removed).map(|one| &one.config().app);
        streams.filter(move |stream| self.observer.group(id).topics.contains(&stream.topic))
    }

    /// Whether chance alone can make a queue come and go.
    pub(super) fn has_random_load(&self, id: GroupId) -> bool {
        let mut times = self.groups[id].consumers.iter().map(|&id| self.consumers[id].config().app.process_time);
        times.any(|time| matches!(time, ProcessTime::LogNormal(_)))
            || self.streams(id).any(|stream| stream.arrivals == Arrivals::Poisson)
    }
}

#[doc(hidden)]
impl Run {
    /// Whether the group has an SLO or a load that varies, which make its latency worth watching.
    pub fn has_workload(&self, id: GroupId) -> bool {
        let world = &self.world;
        world.groups[id].policy.slo.is_some()
            || world.has_random_load(id)
            || world.streams(id).any(|stream| matches!(stream.rate, Rate::Profile(_)))
    }
}
