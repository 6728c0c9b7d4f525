//! Latency on the chart's time axis. The scale is logarithmic, since a pause takes it from milliseconds to minutes.

use super::{AXIS_HEIGHT, Chart, TOP};
use crate::shape::path_data;
use crate::{Point, Shape};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::report::GroupReport;
use offsetlab_sim::time::{DAY, HOUR, MILLISECOND, MINUTE, Micros, SECOND};
use offsetlab_sim::view::{LatencyPoint, Timeline};

const TICKS: [Micros; 10] = [
    MILLISECOND,
    10 * MILLISECOND,
    100 * MILLISECOND,
    SECOND,
    10 * SECOND,
    MINUTE,
    10 * MINUTE,
    HOUR,
    10 * HOUR,
    4 * DAY,
];
/// The least distance between two labels.
const LINE: f64 = 11.0;

/// How many stretches to ask a run for. Much shorter ones would hold too few records to have percentiles.
pub fn stretches(width: f64, end: Micros) -> usize {
    ((width / 6.0) as usize).min((end / SECOND) as usize)
}

/// One of the figures for the whole run.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub label: String,
    pub value: String,
    pub is_bad: bool,
}

/// None until a record has been finished.
pub fn figures(totals: &GroupReport, slo: Option<Micros>, words: &Catalogue) -> Vec<Figure> {
    let Some(latency) = totals.latency_ms else { return Vec::new() };
    let time = |label, time| Figure { label, value: words.duration(time), is_bad: false };
    let measured = [
        (say!(words, "latency.mean"), latency.mean),
        ("p50".into(), latency.p50),
        ("p99".into(), latency.p99),
        (say!(words, "latency.max"), latency.max),
    ];
    let measured = measured.map(|(label, ms)| time(label, (ms * MILLISECOND as f64).round() as Micros));
    let late = Figure { label: say!(words, "latency.late"), value: words.count(totals.late), is_bad: totals.late > 0 };
    let target = slo.map(|slo| [time(say!(words, "latency.slo"), slo), late]);
    measured.into_iter().chain(target.into_iter().flatten()).collect()
}

struct Scale {
    least: Micros,
    most: Micros,
    floor: f64,
}

impl Scale {
    /// From a little below the lowest value up to the highest, and over at least one power of ten.
    fn fitting(timeline: &Timeline, floor: f64) -> Self {
        let points = timeline.latency.iter().filter_map(|(_, point)| *point);
        let values = points.flat_map(|point| [point.p50, point.p99]).chain(timeline.slo);
        let lowest = values.clone().min().unwrap_or(0);
        // A line that lay on the floor would look like zero.
        let least = (lowest * 2 / 3).max(TICKS[0] / 2);
        Self { least, most: values.max().unwrap_or(0).max(10 * least), floor }
    }

    fn y(&self, time: Micros) -> f64 {
        let height = |time: Micros| (time.max(self.least) as f64 / self.least as f64).ln();
        self.floor - (self.floor - TOP - 3.0) * height(time) / height(self.most)
    }
}

/// A stretch in which something was finished, between two places on the axis.
#[derive(Clone, Copy)]
struct Step {
    from: f64,
    to: f64,
    point: LatencyPoint,
}

/// Through the middle of each step, and level out to both ends.
fn trace(steps: &[Step], y: impl Fn(LatencyPoint) -> f64) -> Vec<Point> {
    let start = steps.first().map(|step| Point::new(step.from, y(step.point)));
    let middles = steps.iter().map(|step| Point::new(step.from.midpoint(step.to), y(step.point)));
    start.into_iter().chain(middles).chain(steps.last().map(|step| Point::new(step.to, y(step.point)))).collect()
}

fn line<'a>(points: impl IntoIterator<Item = &'a Point>) -> String {
    let commands = ['M'].into_iter().chain(std::iter::repeat('L'));
    commands.zip(points).map(|(command, point)| path_data(&[(command, &[point.x, point.y])])).collect()
}

impl Chart {
    /// The median and the 99th percentile of each stretch, in place of the lag and the lanes.
    pub fn draw_latency(&self, timeline: &Timeline, words: &Catalogue) -> Vec<Shape> {
        let floor = self.height - AXIS_HEIGHT;
        let scale = Scale::fitting(timeline, floor - 2.0);
        let ends = timeline.latency.iter().skip(1).map(|next| next.0).chain([self.end]);
        let step = |(&(from, point), to): (&(Micros, Option<LatencyPoint>), Micros)| {
            Some(Step { from: self.x(from), to: self.x(to), point: point? })
        };
        let steps: Vec<Step> = timeline.latency.iter().zip(ends).filter_map(step).collect();

        let [mut band, mut medians, mut slowest] = <[String; 3]>::default();
        for unbroken in steps.chunk_by(|one, next| one.to >= next.from) {
            let lower = trace(unbroken, |point| scale.y(point.p50));
            let upper = trace(unbroken, |point| scale.y(point.p99));
            band += &(line(upper.iter().chain(lower.iter().rev())) + "z");
            medians += &line(&lower);
            slowest += &line(&upper);
        }
        let layers = [
            vec![Shape::path("latency-band", band)],
            self.levels(&scale, timeline.slo, words),
            vec![Shape::path("percentile slowest", slowest), Shape::path("percentile", medians)],
            steps.last().map(|last| self.names(last.point, &scale)).unwrap_or_default(),
            self.actions(timeline, floor, words),
        ];
        layers.map(|layer| Shape::group("", layer)).into_iter().chain(self.axis()).collect()
    }

    /// The SLO's line, and the ticks'. Each has a label if there is room for one.
    fn levels(&self, scale: &Scale, slo: Option<Micros>, words: &Catalogue) -> Vec<Shape> {
        let ticks = TICKS.into_iter().filter(|tick| (scale.least..=scale.most).contains(tick));
        let ticks = ticks.map(|tick| (tick, "rule", "note", words.duration(tick)));
        let slo = slo.map(|slo| (slo, "slo", "bad", say!(words, "latency.slo")));
        let mut shapes = Vec::new();
        let mut taken = Vec::<f64>::new();
        for (time, stroke, lettering, label) in slo.into_iter().chain(ticks) {
            let y = scale.y(time);
            if taken.iter().all(|other| (other - y).abs() >= LINE) {
                taken.push(y);
                shapes.push(Shape::path(stroke, path_data(&[('M', &[self.left, y]), ('H', &[self.x(self.end)])])));
                shapes.push(Shape::text(lettering, 0.0, y + 3.5, label));
            }
        }
        shapes
    }

    /// Beyond the lines' ends, and apart even where the lines meet.
    fn names(&self, last: LatencyPoint, scale: &Scale) -> Vec<Shape> {
        let upper = scale.y(last.p99).min(scale.floor - LINE - 3.0);
        let x = self.x(self.end) + 6.0;
        let lower = scale.y(last.p50).max(upper + LINE).min(scale.floor - 3.0);
        vec![Shape::text("alert", x, upper + 3.5, "p99".into()), Shape::text("", x, lower + 3.5, "p50".into())]
    }
}
