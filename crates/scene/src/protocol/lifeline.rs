//! A lane's line, which shows whether its consumer is reading.

use crate::shape::path_data;
use crate::{Rect, Shape};
use offsetlab_sim::view::protocol::Presence;
use std::ops::Range;

pub(super) const HALF_WIDTH: f64 = 4.0;
/// From a lifeline to the mark of a cut.
pub(super) const CUT_OFFSET: f64 = 15.0;
const HATCH_PITCH: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    Reading,
    /// Of a crowd.
    SomeReading,
    NotReading,
    Expelled,
    Outside,
    NotRunning,
}

impl Life {
    pub(super) const ALL: [Self; 6] =
        [Self::Reading, Self::SomeReading, Self::NotReading, Self::Expelled, Self::Outside, Self::NotRunning];

    pub(super) fn of(presences: impl Iterator<Item = Presence> + Clone) -> Self {
        let running = presences.filter(|&presence| presence != Presence::NotRunning);
        match (running.clone().min(), running.max()) {
            (Some(Presence::Reading), Some(Presence::Reading)) => Self::Reading,
            (Some(Presence::Reading), _) => Self::SomeReading,
            (Some(Presence::NotReading), _) => Self::NotReading,
            (Some(Presence::Expelled), _) => Self::Expelled,
            (Some(Presence::Outside), _) => Self::Outside,
            (Some(Presence::NotRunning) | None, _) => Self::NotRunning,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Reading => "life.reading",
            Self::SomeReading => "life.some_reading",
            Self::NotReading => "life.not_reading",
            Self::Expelled => "life.expelled",
            Self::Outside => "life.outside",
            Self::NotRunning => "life.not_running",
        }
    }

    /// Every row's height is a multiple of twice the hatching's pitch, so the pieces join up.
    pub(super) fn draw(self, x: f64, along: Range<f64>) -> Vec<Shape> {
        let bar = Rect::new(x - HALF_WIDTH, along.start, 2.0 * HALF_WIDTH, along.end - along.start);
        let hatching = |class| {
            let tops = (0..(bar.height / HATCH_PITCH) as usize).map(|index| bar.y + index as f64 * HATCH_PITCH);
            let stroke = |y: f64| path_data(&[('M', &[bar.x, y + HATCH_PITCH]), ('L', &[bar.right(), y])]);
            Shape::path(class, tops.map(stroke).collect())
        };
        match self {
            Self::Reading => vec![Shape::rect("life", bar, 0.0)],
            Self::SomeReading => {
                vec![hatching("life-hatch"), Shape::rect("life", Rect { width: HALF_WIDTH, ..bar }, 0.0)]
            }
            Self::NotReading => vec![hatching("life-hatch")],
            Self::Expelled => vec![Shape::rect("life-out", bar, 0.0), hatching("life-hatch out")],
            Self::Outside => vec![upright("life-outside", x, along)],
            Self::NotRunning => vec![upright("life-absent", x, along)],
        }
    }
}

pub(super) fn cut(x: f64, along: Range<f64>) -> Shape {
    upright("life-cut", x, along)
}

fn upright(class: &str, x: f64, along: Range<f64>) -> Shape {
    Shape::path(class, path_data(&[('M', &[x, along.start]), ('V', &[along.end])]))
}

/// For a legend, 10 wide and 12 high. None is the mark of a cut.
pub fn swatch(life: Option<Life>) -> Vec<Shape> {
    life.map_or_else(|| vec![cut(5.0, 0.0..12.0)], |life| life.draw(5.0, 0.0..12.0))
}
