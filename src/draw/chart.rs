//! Lag and ownership on one time axis.

use super::{Shape, hue, path_data, text_width};
use crate::{t, words};
use offsetlab_sim::time::{MINUTE, Micros, SECOND, format_clock};
use offsetlab_sim::view::Timeline;

const AXIS_HEIGHT: f64 = 18.0;
pub const RIGHT: f64 = 14.0;

pub struct Frame {
    pub width: f64,
    pub height: f64,
    /// Room for the lanes' names.
    pub left: f64,
    /// The time at the right edge.
    pub span: Micros,
    /// How far there is anything to draw.
    pub end: Micros,
    pub peak: u64,
}

/// A round length that leaves room ahead, and so changes rarely.
pub fn span_for(end: Micros) -> Micros {
    std::iter::successors(Some(MINUTE), |span| Some(span * 2)).find(|&span| span > end).unwrap_or(end)
}

pub fn margin_for(timeline: &Timeline) -> f64 {
    timeline.lanes.iter().map(|lane| text_width(&lane.label) + 8.0).fold(44.0, f64::max).min(96.0)
}

impl Frame {
    pub fn x(&self, time: Micros) -> f64 {
        self.left + (self.width - self.left - RIGHT) * time.min(self.span) as f64 / self.span as f64
    }

    pub fn playhead(&self, now: Micros) -> Shape {
        let line = Shape::path("", path_data(&[('M', &[self.x(now), 6.0]), ('V', &[self.height - AXIS_HEIGHT])]));
        Shape::group("playhead", vec![line, Shape::new("circle", "", &[("cx", self.x(now)), ("cy", 6.0), ("r", 5.0)])])
    }

    pub fn draw(&self, timeline: &Timeline) -> Vec<Shape> {
        let floor = self.height - AXIS_HEIGHT;
        let lanes_height = (timeline.lanes.len() as f64 * 12.0).min(floor * 0.55);
        let baseline = floor - lanes_height - 6.0;
        let mut shapes = self.lag(timeline, baseline);
        shapes.extend(self.lanes(timeline, floor - lanes_height, lanes_height));
        shapes.extend(self.actions(timeline, floor));
        let steps = [10 * SECOND, 15 * SECOND, 30 * SECOND].into_iter().chain((0..40).map(|power| MINUTE << power));
        let step =
            steps.into_iter().find(|&step| self.x(step) - self.left >= 70.0 || step >= self.span).unwrap_or(self.span);
        for time in (0..=self.span / step).map(|tick| tick * step) {
            let clock = format_clock(time).trim_end_matches(".0").to_owned();
            let side = if self.x(time) + text_width(&clock) / 2.0 > self.width { "note end" } else { "note middle" };
            shapes.push(Shape::text(side, self.x(time), self.height - 3.0, clock));
        }
        shapes
    }

    fn lag(&self, timeline: &Timeline, baseline: f64) -> Vec<Shape> {
        const TOP: f64 = 20.0;
        let y = |lag: u64| baseline - (baseline - TOP) * lag as f64 / self.peak.max(10) as f64;
        let points: String =
            timeline.lag.iter().map(|&(time, lag)| path_data(&[('L', &[self.x(time), y(lag)])])).collect();
        let start = path_data(&[('M', &[self.left, baseline])]);
        let peak =
            if self.peak < 100_000 { words::count(self.peak) } else { t!("tape.thousands", count = self.peak / 1000) };
        vec![
            Shape::text("note", 0.0, baseline, t!("chart.lag")),
            Shape::text(
                "note",
                0.0,
                (y(self.peak) + 4.0).min(baseline - 14.0),
                if self.peak > 0 { peak } else { String::new() },
            ),
            Shape::path("rule", start.clone() + &path_data(&[('H', &[self.width - RIGHT])])),
            Shape::path("lag-area", format!("{start}{points}{}z", path_data(&[('V', &[baseline])]))),
            Shape::path("lag-line", start + &points),
        ]
    }

    fn lanes(&self, timeline: &Timeline, top: f64, height: f64) -> Vec<Shape> {
        let pitch = height / timeline.lanes.len().max(1) as f64;
        let thickness = pitch - (pitch / 5.0).min(2.5);
        let hatch = Shape::path("hatch", "M-1 1l2-2M0 6l6-6M5 7l2-2".into());
        let pattern = Shape { children: vec![hatch], ..Shape::new("pattern", "", &[("width", 6.0), ("height", 6.0)]) };
        let mut shapes = vec![pattern.with("id", "nobody".into()).with("patternUnits", "userSpaceOnUse".into())];
        let every = (10.5 / pitch).ceil() as usize;
        for (index, lane) in timeline.lanes.iter().enumerate() {
            let y = top + index as f64 * pitch;
            if index % every == 0 {
                let label = match lane.label.chars().count() {
                    ..=14 => lane.label.clone(),
                    length => ['…'].into_iter().chain(lane.label.chars().skip(length - 13)).collect(),
                };
                shapes.push(Shape::text("note small", 0.0, y + thickness.max(8.0) / 2.0 + 3.5, label));
            }
            shapes.push(Shape::rect("nobody", [self.left, y, self.x(self.end) - self.left, thickness], 0.0));
            let ends = lane.readers.iter().skip(1).map(|change| change.0).chain([self.end]);
            let mut drawn_to = 0.0;
            for (&(from, seat), to) in lane.readers.iter().zip(ends) {
                // A gap of a few milliseconds is still a rebalance, and is given a visible width.
                let (from, to) = (self.x(from).max(drawn_to + 1.5), self.x(to));
                if let Some(seat) = seat.filter(|_| to - from >= 0.5) {
                    shapes.push(Shape::rect(&format!("reading {}", hue(seat)), [from, y, to - from, thickness], 1.5));
                    drawn_to = to;
                }
            }
        }
        let legend = t!("chart.nobody");
        if self.width - RIGHT - self.x(self.end) > text_width(&legend) + 50.0 && !timeline.lanes.is_empty() {
            let x = self.width - RIGHT - text_width(&legend);
            shapes.push(Shape::rect("nobody", [x - 24.0, top + height - 12.0, 18.0, 10.0], 0.0));
            shapes.push(Shape::text("note", x, top + height - 3.0, legend));
        }
        shapes
    }

    /// The latest labels win where they would overlap.
    fn actions(&self, timeline: &Timeline, floor: f64) -> Vec<Shape> {
        const MOST: usize = 40;
        let (mut lines, mut labels, mut free_below) = (Vec::new(), Vec::new(), self.width);
        for action in timeline.actions.iter().rev().filter(|action| action.at > 0).take(MOST) {
            let (x, label) = (self.x(action.at), words::text(&action.message));
            let is_named = x <= free_below && x - 8.0 - text_width(&label) >= 0.0;
            // Only a line with a label reaches up to the labels.
            let top = if is_named { 4.0 } else { 20.0 };
            lines.push(Shape::path("action", path_data(&[('M', &[x, top]), ('V', &[floor])])));
            if is_named {
                free_below = x - 14.0 - text_width(&label);
                labels.push(Shape::text("note end", x - 6.0, 11.0, label));
            }
        }
        lines.extend(labels);
        lines
    }
}
