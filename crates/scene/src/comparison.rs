//! A comparison's variants, one under another: each one's latency and ownership, on axes that all of them share.

use crate::names::hue_at;
use crate::shape::path_data;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::compare::{Sketch, Window, clock};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::time::{MILLISECOND, MINUTE, Micros, SECOND};
use std::collections::BTreeMap;

pub const AXIS_HEIGHT: f64 = 30.0;
/// Room for the latencies' labels.
const LEFT: f64 = 46.0;
const TOP: f64 = 4.0;
const LANES_HEIGHT: f64 = 48.0;
const THICKEST_LANE: f64 = 6.0;
const THICKEST_STRIPE: f64 = 3.0;
/// A pause of a few milliseconds is still a rebalance, and is given a visible width.
const THINNEST_PAUSE: f64 = 1.0;
const MOST_ACTIONS: usize = 40;

fn has_latency(sketches: &[&Sketch]) -> bool {
    sketches.iter().flat_map(|sketch| &sketch.latency).any(|(_, point)| point.is_some())
}

/// The most consumers that read one partition together.
fn most_sharers(sketches: &[&Sketch]) -> usize {
    let changes = sketches.iter().flat_map(|sketch| &sketch.sharers).flatten();
    changes.map(|(_, hues)| hues.len()).fold(1, usize::max)
}

pub struct Strips<'a> {
    pub width: f64,
    pub height: f64,
    window: Window,
    actions: &'a [(Micros, &'a str)],
    /// The powers of ten, in microseconds, between which latency is drawn. None if no record was finished.
    decades: Option<[u32; 2]>,
    /// The top of the axis, where lag is drawn in place of latency.
    most_lag: Option<u64>,
    thickest_lane: f64,
}

impl<'a> Strips<'a> {
    /// The height of each of this many, so that five fit on a laptop's screen.
    pub fn height_of(count: usize) -> f64 {
        (520.0 / count.max(1) as f64).floor().clamp(104.0, 150.0)
    }

    pub fn new(sketches: &[&Sketch], window: Window, actions: &'a [(Micros, &'a str)], size: Point) -> Self {
        let objectives = sketches.iter().filter_map(|sketch| sketch.slo).filter(|_| has_latency(sketches));
        let drawn = sketches.iter().flat_map(|sketch| &sketch.latency).filter_map(|(_, point)| *point).flatten();
        let drawn = drawn.chain(objectives).map(|latency| latency.max(MILLISECOND));
        let decades = (drawn.clone().min().zip(drawn.max()))
            .map(|(least, most)| [least.ilog10(), (most - 1).max(least).ilog10() + 1]);
        let thickest_lane = THICKEST_LANE.max(THICKEST_STRIPE * most_sharers(sketches) as f64 + 1.0);
        Self { width: size.x, height: size.y, window, actions, decades, most_lag: None, thickest_lane }
    }

    /// With lag in place of latency.
    pub fn of_lag(self, sketches: &[&Sketch]) -> Self {
        let most = sketches.iter().flat_map(|sketch| &sketch.lag).map(|&(_, lag)| lag).fold(1, u64::max);
        let unit = 10u64.pow(most.ilog10().saturating_sub(1));
        Self { most_lag: Some(most.next_multiple_of(unit)), ..self }
    }

    fn x(&self, time: Micros) -> f64 {
        let Window { from, until } = self.window;
        LEFT + (self.width - LEFT) * (time.clamp(from, until) - from) as f64 / self.window.length().max(1) as f64
    }

    /// The actions' names, above the times.
    pub fn axis(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        let mut free_from = 0.0;
        for &(at, name) in self.actions.iter().take(MOST_ACTIONS) {
            let width = text::width(name, 11.0);
            let left = (self.x(at) - width / 2.0).min(self.width - width);
            if left >= free_from {
                shapes.push(Shape::text("middle", left + width / 2.0, 10.0, name.into()));
                free_from = left + width + 8.0;
            }
        }
        let Window { from, until } = self.window;
        let seconds = [1, 2, 5, 10, 15, 30].map(|count| count * SECOND);
        let mut steps = seconds.into_iter().chain((0..24).map(|power| MINUTE << power));
        let is_roomy = |&step: &Micros| self.x(from + step) - LEFT >= 56.0 || step >= until - from;
        let step = steps.find(is_roomy).unwrap_or(until);
        let half = |time| text::width(&clock(time), 11.0) / 2.0;
        let is_clear = |&time: &Micros| {
            self.x(time) - LEFT > half(from) + half(time) + 8.0
                && self.width - self.x(time) > 2.0 * half(until) + half(time) + 8.0
        };
        let ticks = (from.div_ceil(step)..=until / step).map(|tick| tick * step).filter(is_clear);
        let y = AXIS_HEIGHT - 5.0;
        shapes.extend(ticks.chain([from]).map(|time| Shape::text("note middle", self.x(time), y, clock(time))));
        shapes.push(Shape::text("note end", self.width, y, clock(until)));
        shapes
    }

    pub fn strip(&self, sketch: &Sketch, words: &Catalogue) -> Vec<Shape> {
        let lanes_height = match self.decades.is_some() || self.most_lag.is_some() {
            true => (sketch.lanes.len() as f64 * self.thickest_lane).min(LANES_HEIGHT),
            false => self.height,
        };
        let lanes_top = self.height - lanes_height;
        let line = |&(at, _): &(Micros, &str)| path_data(&[('M', &[self.x(at), 0.0]), ('V', &[self.height])]);
        let chart = match self.most_lag {
            Some(most) => self.lag(sketch, most, lanes_top - 5.0, words),
            None => self.latency(sketch, lanes_top - 5.0, words),
        };
        vec![
            Shape::group("", chart),
            Shape::group("owners", self.lanes(sketch, lanes_top, lanes_height)),
            Shape::path("action", self.actions.iter().take(MOST_ACTIONS).map(line).collect()),
        ]
    }

    fn lag(&self, sketch: &Sketch, most: u64, floor: f64, words: &Catalogue) -> Vec<Shape> {
        let y = |lag: u64| floor - (floor - TOP) * lag as f64 / most as f64;
        let level = |lag| path_data(&[('M', &[LEFT, y(lag)]), ('H', &[self.width])]);
        let label = |lag| {
            let name = words.count(lag);
            Shape::text("note small end", text::width(&name, 10.0).max(LEFT - 5.0), y(lag) + 3.3, name)
        };
        let point = |(index, &(at, lag)): (usize, &(Micros, u64))| {
            path_data(&[(if index == 0 { 'M' } else { 'L' }, &[self.x(at), y(lag)])])
        };
        let line = Shape::path("latency-tail", sketch.lag.iter().enumerate().map(point).collect());
        vec![Shape::path("rule", level(0) + &level(most)), label(0), label(most), line]
    }

    fn latency(&self, sketch: &Sketch, floor: f64, words: &Catalogue) -> Vec<Shape> {
        let Some([lowest, highest]) = self.decades else { return Vec::new() };
        let pitch = (floor - TOP) / f64::from(highest - lowest);
        let y = |latency: Micros| floor - pitch * ((latency.max(1) as f64).log10() - f64::from(lowest)).max(0.0);
        let level = |latency| path_data(&[('M', &[LEFT, y(latency)]), ('H', &[self.width])]);
        let levels = || (lowest..=highest).rev().map(|power| 10u64.pow(power));
        let mut shapes = vec![Shape::path("rule", levels().map(level).collect())];
        // A power of ten is no round number of minutes.
        let name = |latency: Micros| match latency / SECOND {
            0 => words.duration(latency),
            seconds => say!(words, "format.seconds", n = seconds),
        };
        let label = |latency| Shape::text("note small end", LEFT - 5.0, y(latency) + 3.3, name(latency));
        shapes.extend(levels().step_by((11.0 / pitch).ceil() as usize).map(label));

        // The line breaks where nothing was finished for a while, and not between sparse records.
        let stride = sketch.latency.get(1).map_or(0, |second| second.0 - sketch.latency[0].0);
        let points: Vec<_> = sketch.latency.iter().filter_map(|&(at, point)| Some((at, point?))).collect();
        let mut band = String::new();
        let mut tail = String::new();
        for run in points.chunk_by(|one, next| next.0 - one.0 <= (2 * stride).max(2 * SECOND)) {
            let to = |command, at: Micros, latency| path_data(&[(command, &[self.x(at + stride / 2), y(latency)])]);
            let p99s = run.iter().map(|&(at, [_, p99])| to('L', at, p99));
            let upper = to('M', run[0].0, run[0].1[1]) + &p99s.collect::<String>();
            let lower: String = run.iter().rev().map(|&(at, [p50, _])| to('L', at, p50)).collect();
            band += &format!("{upper}{lower}z");
            tail += &upper;
        }
        shapes.extend([Shape::path("latency-spread", band), Shape::path("latency-tail", tail)]);
        shapes.extend(sketch.slo.map(|slo| Shape::path("objective", level(slo))));
        shapes
    }

    /// One path for each colour, however many partitions and rebalances there are.
    fn lanes(&self, sketch: &Sketch, top: f64, height: f64) -> Vec<Shape> {
        let pitch = height / sketch.lanes.len().max(1) as f64;
        let thickness = if pitch >= 4.0 { pitch - 1.0 } else { pitch };
        let mut owned = BTreeMap::<String, String>::new();
        let mut paused = String::new();
        for (index, changes) in sketch.lanes.iter().enumerate() {
            let y = top + index as f64 * pitch;
            let band = |from: f64, to: f64, y: f64, thickness: f64| {
                path_data(&[('M', &[from, y]), ('H', &[to]), ('v', &[thickness]), ('H', &[from])])
            };
            let stretch = |from, to| band(from, to, y, thickness);
            let sharing = sketch.sharers.get(index).map_or(&[][..], Vec::as_slice);
            let ends = sharing.iter().skip(1).map(|change| change.0).chain([self.window.until]);
            for ((from, hues), to) in sharing.iter().zip(ends) {
                let stripe = thickness / hues.len() as f64;
                for (place, &hue) in hues.iter().enumerate() {
                    *owned.entry(hue_at(hue)).or_default() +=
                        &band(self.x(*from), self.x(to), y + place as f64 * stripe, stripe);
                }
            }
            let ends = changes.iter().skip(1).map(|change| change.0).chain([self.window.until]);
            for (&(from, reader), to) in changes.iter().zip(ends).filter(|((from, _), to)| from < to) {
                let from = self.x(from);
                let to = self.x(to);
                match reader {
                    Some(_) if !sharing.is_empty() => {}
                    Some(hue) => *owned.entry(hue_at(hue)).or_default() += &stretch(from, to),
                    None => paused += &stretch(from, to.max(from + THINNEST_PAUSE)),
                }
            }
        }
        let owned = owned.into_iter().map(|(hue, data)| Shape::path(&format!("owned {hue}"), data));
        owned.chain([Shape::path("unowned", paused)]).collect()
    }
}

/// What a legend shows, each with the key of its words.
pub fn legend(sketches: &[&Sketch], strips: Option<&Strips>) -> Vec<(&'static str, Vec<Shape>)> {
    let block = |class: &str, x, width| Shape::rect(class, Rect::new(x, 3.0, width, 9.0), 0.0);
    let line = |class: &str, y| Shape::path(class, path_data(&[('M', &[0.0, y]), ('H', &[20.0])]));
    let stripe = |hue: usize| {
        Shape::rect(&format!("owned {}", hue_at(hue)), Rect::new(0.0, 3.0 + 3.0 * hue as f64, 20.0, 3.0), 0.0)
    };
    let mut changes = sketches.iter().flat_map(|sketch| &sketch.lanes).flatten();
    let has_lag = strips.is_some_and(|strips| strips.most_lag.is_some());
    let entries = [
        ("comparing.lag_drawn", vec![line("latency-tail", 7.0)], has_lag),
        (
            "strips.latency",
            vec![block("latency-spread", 0.0, 20.0), line("latency-tail", 3.0)],
            !has_lag && has_latency(sketches),
        ),
        (
            "strips.objective",
            vec![line("objective", 7.0)],
            !has_lag && sketches.iter().any(|sketch| sketch.slo.is_some()),
        ),
        ("strips.owned", vec![block("owned hue-0", 0.0, 10.0), block("owned hue-3", 10.0, 10.0)], true),
        ("strips.shared", [0, 1, 2].map(stripe).into(), most_sharers(sketches) > 1),
        ("strips.unowned", vec![block("unowned", 8.0, 6.0)], changes.any(|(_, reader)| reader.is_none())),
    ];
    entries.into_iter().filter(|(.., is_drawn)| *is_drawn).map(|(key, shapes, _)| (key, shapes)).collect()
}
