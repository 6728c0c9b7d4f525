//! Lag, latency and ownership on one time axis.

pub mod latency;

use crate::names::{brief_count, hue};
use crate::shape::path_data;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::time::{MINUTE, Micros, SECOND, format_clock};
use offsetlab_sim::view::{Lane, Timeline};

const AXIS_HEIGHT: f64 = 15.0;
/// Room for the actions' labels.
const TOP: f64 = 15.0;
const LANE: f64 = 11.0;
const THINNEST_STRIPE: f64 = 1.6;
/// In a tall chart the lanes get all the rest.
const LAG_HEIGHT: f64 = 120.0;
pub const RIGHT: f64 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chart {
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

fn text_width(text: &str) -> f64 {
    text::width(text, 11.0)
}

impl Chart {
    /// A run up to `end` fills the width, but for a little room ahead.
    pub fn of(timeline: &Timeline, end: Micros, width: f64, height: f64) -> Self {
        Self {
            width,
            height,
            left: timeline.lanes.iter().map(|lane| text_width(&lane.label) + 8.0).fold(44.0, f64::max).min(96.0),
            span: (end + end / 10).max(2 * SECOND),
            end,
            peak: timeline.lag.iter().map(|point| point.1).max().unwrap_or(0),
        }
    }

    /// The height at which every lane is named.
    pub(crate) fn full_height(timeline: &Timeline) -> f64 {
        LAG_HEIGHT + timeline.lanes.len() as f64 * LANE + AXIS_HEIGHT
    }

    pub fn x(&self, time: Micros) -> f64 {
        self.left + (self.width - self.left - RIGHT) * time.min(self.span) as f64 / self.span as f64
    }

    pub fn playhead(&self, now: Micros) -> Shape {
        let line = Shape::path("", path_data(&[('M', &[0.0, 6.0]), ('V', &[self.height - AXIS_HEIGHT])]));
        Shape::group("playhead", vec![line, Shape::circle("", Point::new(0.0, 6.0), 4.0)])
            .at(Point::new(self.x(now), 0.0))
    }

    pub fn draw(&self, timeline: &Timeline, words: &Catalogue) -> Vec<Shape> {
        let floor = self.height - AXIS_HEIGHT;
        let lanes_height = (timeline.lanes.len() as f64 * LANE).min((floor * 0.53).max(floor - LAG_HEIGHT));
        let baseline = floor - lanes_height - 5.0;
        let layers = [
            self.lag(timeline, baseline, words),
            self.lanes(timeline, floor - lanes_height, lanes_height, words),
            self.actions(timeline, floor, words),
        ];
        layers.map(|layer| Shape::group("", layer)).into_iter().chain(self.axis()).collect()
    }

    fn axis(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        let steps = [1, 2, 5, 10, 15, 30]
            .into_iter()
            .map(|seconds| seconds * SECOND)
            .chain((0..40).map(|power| MINUTE << power));
        let step =
            steps.into_iter().find(|&step| self.x(step) - self.left >= 70.0 || step >= self.span).unwrap_or(self.span);
        for time in (0..=self.span / step).map(|tick| tick * step) {
            let clock = format_clock(time).trim_end_matches(".0").to_owned();
            let side = if self.x(time) + text_width(&clock) / 2.0 > self.width { "note end" } else { "note middle" };
            shapes.push(Shape::text(side, self.x(time), self.height - 3.0, clock));
        }
        shapes
    }

    fn lag(&self, timeline: &Timeline, baseline: f64, words: &Catalogue) -> Vec<Shape> {
        let y = |lag: u64| baseline - (baseline - TOP) * lag as f64 / self.peak.max(10) as f64;
        let points: String =
            timeline.lag.iter().map(|&(time, lag)| path_data(&[('L', &[self.x(time), y(lag)])])).collect();
        let start = path_data(&[('M', &[self.left, baseline])]);
        let peak = brief_count(self.peak, words);
        vec![
            Shape::text("note", 0.0, baseline, say!(words, "chart.lag")),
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

    fn lanes(&self, timeline: &Timeline, top: f64, height: f64, words: &Catalogue) -> Vec<Shape> {
        let pitch = height / timeline.lanes.len().max(1) as f64;
        let thickness = pitch - (pitch / 5.0).min(2.5);
        let hatch = Shape::path("hatch", "M-1 1l2-2M0 6l6-6M5 7l2-2".into());
        let pattern = Shape { children: vec![hatch], ..Shape::new("pattern", "", &[("width", 6.0), ("height", 6.0)]) };
        let mut shapes = vec![pattern.with("id", "nobody").with("patternUnits", "userSpaceOnUse")];
        let every = (8.4 / pitch).ceil() as usize;
        for (index, lane) in timeline.lanes.iter().enumerate() {
            let y = top + index as f64 * pitch;
            if index % every == 0 {
                let label = match lane.label.chars().count() {
                    ..=14 => lane.label.clone(),
                    length => ['…'].into_iter().chain(lane.label.chars().skip(length - 13)).collect(),
                };
                shapes.push(Shape::text("note small", 0.0, y + thickness.max(7.0) / 2.0 + 3.2, label));
            }
            let nobody = Shape::rect("nobody", Rect::new(self.left, y, self.x(self.end) - self.left, thickness), 0.0);
            shapes.push(Shape { children: vec![Shape::title(say!(words, "chart.nobody"))], ..nobody });
            if !lane.sharers.is_empty() {
                shapes.extend(self.shared_lane(lane, y, thickness));
                continue;
            }
            let ends = lane.readers.iter().skip(1).map(|change| change.0).chain([self.end]);
            let mut drawn_to = 0.0;
            for (&(from, seat), to) in lane.readers.iter().zip(ends) {
                // A gap of a few milliseconds is still a rebalance, and is given a visible width.
                let from = self.x(from).max(drawn_to + 1.5);
                let to = self.x(to);
                if let Some(seat) = seat.filter(|_| to - from >= 0.5) {
                    shapes.push(Shape::rect(
                        &format!("reading {}", hue(seat)),
                        Rect::new(from, y, to - from, thickness),
                        1.5,
                    ));
                    drawn_to = to;
                }
            }
        }
        shapes
    }

    /// A stripe for each reader, or one plain bar where they would be too thin to tell apart. Nothing stops when they change.
    fn shared_lane(&self, lane: &Lane, y: f64, thickness: f64) -> Vec<Shape> {
        let ends = lane.sharers.iter().skip(1).map(|change| change.0).chain([self.end]);
        let mut shapes = Vec::new();
        for ((from, seats), to) in lane.sharers.iter().zip(ends) {
            let whole = Rect::new(self.x(*from), y, self.x(to) - self.x(*from), thickness);
            let height = thickness / seats.len().max(1) as f64;
            if seats.len() > 1 && height < THINNEST_STRIPE {
                shapes.push(Shape::rect("reading", whole, 0.0));
                continue;
            }
            shapes.extend(seats.iter().enumerate().map(|(index, &seat)| {
                let stripe = Rect { y: y + index as f64 * height, height, ..whole };
                Shape::rect(&format!("reading {}", hue(seat)), stripe, 0.0)
            }));
        }
        shapes
    }

    /// The latest labels win where they would overlap.
    fn actions(&self, timeline: &Timeline, floor: f64, words: &Catalogue) -> Vec<Shape> {
        const MOST: usize = 40;
        let mut lines = Vec::new();
        let mut labels = Vec::new();
        let mut free_below = self.width;
        for action in timeline.actions.iter().rev().filter(|action| action.at > 0).take(MOST) {
            let x = self.x(action.at);
            let label = words.text(&action.message);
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
