//! Ready-made shapes for a producer's rate.

use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::view::RatePoint;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProfileShape {
    Ramp,
    Spike,
    /// Pressed into twelve minutes, so that it can be watched.
    Day,
}

impl ProfileShape {
    pub const ALL: [Self; 3] = [Self::Ramp, Self::Spike, Self::Day];

    pub fn label(self) -> &'static str {
        match self {
            Self::Ramp => "profile.ramp",
            Self::Spike => "profile.spike",
            Self::Day => "profile.day",
        }
    }

    /// Seconds from its beginning, and multiples of the rate there.
    fn outline(self) -> &'static [(u64, f64)] {
        match self {
            Self::Ramp => &[(0, 1.0), (120, 3.0)],
            Self::Spike => &[(0, 1.0), (10, 1.0), (15, 5.0), (40, 5.0), (45, 1.0)],
            Self::Day => &[(0, 1.0), (150, 1.0), (300, 3.0), (420, 2.5), (570, 4.0), (720, 1.0)],
        }
    }

    /// It begins at the next whole ten seconds, at the present rate.
    pub fn points(self, now: Micros, rate: f64) -> Vec<RatePoint> {
        // No multiple of a stopped producer's rate would give it a shape.
        let start = now.next_multiple_of(10 * SECOND);
        let rate = if rate > 0.0 { rate } else { 1.0 };
        let point = |&(seconds, times): &(u64, f64)| RatePoint {
            at: start + seconds * SECOND,
            rate: (rate * times * 1000.0).round() / 1000.0,
        };
        self.outline().iter().map(point).collect()
    }
}
