//! How much work there is: when records arrive, and how long each takes.
//!
//! The sums use `libm`, so that the page and the command line round alike.

use crate::limits;
use crate::random::Random;
use crate::time::{Micros, SECOND};
use std::rc::Rc;

/// How many standard deviations above its median a normal distribution's 99th percentile lies.
const Z_99: f64 = 2.326_347_874_040_841;
/// Rates are in records a thousand seconds, so that slow ones are whole numbers too.
pub(crate) const KILOSECOND: Micros = 1000 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ProcessTime {
    Constant(Micros),
    LogNormal(LogNormal),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LogNormal {
    pub p50: Micros,
    pub p99: Micros,
    sigma: f64,
}

impl LogNormal {
    pub fn new(p50: Micros, p99: Micros) -> Self {
        Self { p50, p99, sigma: libm::log(p99 as f64 / p50 as f64) / Z_99 }
    }

    fn scaled(self, exponent: f64) -> Micros {
        ((self.p50 as f64 * libm::exp(exponent) + 0.5) as Micros).min(limits::DURATION)
    }

    pub fn mean(self) -> Micros {
        self.scaled(self.sigma * self.sigma / 2.0)
    }

    pub fn draw(self, random: &mut Random) -> Micros {
        self.scaled(self.sigma * random.normal())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrivals {
    #[default]
    Even,
    Poisson,
}

impl Arrivals {
    pub const NAMES: [(&str, Self); 2] = [("even", Self::Even), ("poisson", Self::Poisson)];
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rate {
    Steady(u64),
    Profile(Profile),
}

impl Default for Rate {
    fn default() -> Self {
        Self::Steady(0)
    }
}

/// Linear between its points, and level before the first and after the last.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Profile(Rc<[Point]>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    at: Micros,
    rate: u64,
    /// How many records are due between time zero and here.
    load: f64,
}

impl Profile {
    /// From at least one time and rate, in order.
    pub fn new(points: &[(Micros, u64)]) -> Self {
        let accumulate = |last: &mut Point, &(at, rate): &(Micros, u64)| {
            let load = last.load + (at - last.at) as f64 * (last.rate + rate) as f64 / (2 * KILOSECOND) as f64;
            *last = Point { at, rate, load };
            Some(*last)
        };
        Self(points.iter().scan(Point { at: 0, rate: points[0].1, load: 0.0 }, accumulate).collect())
    }

    pub fn points(&self) -> impl Iterator<Item = (Micros, u64)> {
        self.0.iter().map(|point| (point.at, point.rate))
    }
}

/// A piece of a rate over which it changes evenly.
struct Ramp {
    from: Point,
    /// Of the rate, each microsecond.
    slope: f64,
}

impl Rate {
    /// The piece that begins at the last point that has been reached.
    fn ramp(&self, is_reached: impl Fn(&Point) -> bool) -> Ramp {
        let level = |rate| Ramp { from: Point { at: 0, rate, load: 0.0 }, slope: 0.0 };
        let points = match self {
            Self::Steady(rate) => return level(*rate),
            Self::Profile(Profile(points)) => points,
        };
        let (reached, ahead) = points.split_at(points.partition_point(is_reached));
        let Some(&from) = reached.last() else { return level(points[0].rate) };
        let slope = ahead.first().map_or(0.0, |to| (to.rate as f64 - from.rate as f64) / (to.at - from.at) as f64);
        Ramp { from, slope }
    }

    /// In records a second.
    pub fn at(&self, time: Micros) -> f64 {
        let Ramp { from, slope } = self.ramp(|point| point.at <= time);
        libm::round(from.rate as f64 + slope * (time - from.at) as f64) / 1000.0
    }

    /// The highest that [`Rate::at`] gets.
    pub fn peak(&self) -> f64 {
        let highest = match self {
            Self::Steady(rate) => *rate,
            Self::Profile(profile) => profile.points().map(|(_, rate)| rate).max().unwrap_or(0),
        };
        highest as f64 / 1000.0
    }

    /// How many records are due between time zero and `time`, with the fraction.
    pub fn load_by(&self, time: Micros) -> f64 {
        let Ramp { from, slope } = self.ramp(|point| point.at <= time);
        let elapsed = (time - from.at) as f64;
        from.load + elapsed * (from.rate as f64 + slope * elapsed / 2.0) / KILOSECOND as f64
    }

    /// When the load rises past this, if it ever does.
    pub fn time_of(&self, load: f64) -> Option<Micros> {
        let Ramp { from, slope } = self.ramp(|point| point.load <= load);
        let rate = from.rate as f64;
        let more = (load - from.load) * KILOSECOND as f64;
        if rate == 0.0 && slope <= 0.0 {
            return None;
        }
        let final_rate = if slope == 0.0 { rate } else { libm::sqrt((rate * rate + 2.0 * slope * more).max(0.0)) };
        let elapsed = if more > 0.0 { 2.0 * more / (rate + final_rate) } else { 0.0 };
        (elapsed <= limits::DURATION as f64).then(|| from.at + (elapsed + 0.5) as Micros)
    }
}
