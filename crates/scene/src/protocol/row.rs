//! One line of a diagram with its piece of every lifeline, so that the page redraws only the rows that change.

use super::diagram::{ROW, TIME_SIZE, state_class};
use super::label::{Arrow, Course, Gist, parts_of};
use super::lifeline::{self, CUT_OFFSET, HALF_WIDTH};
use super::{Columns, Lane, Line, Script};
use crate::chip::{ChipSize, Holder, Lettering};
use crate::shape::path_data;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::protocol::Peer;
use offsetlab_sim::time::{MILLISECOND, Micros, format_exact_clock};
use offsetlab_sim::view::EventKind;
use offsetlab_sim::view::protocol::{Leg, Names};

const SIZE: f64 = 11.5;
/// Where an arrow runs. Its label stands on it.
const SHAFT: f64 = 18.5;
const MIDDLE: f64 = ROW / 2.0;
const DOT: &str = "M-.1 0h.2";
const HEART: &str = "M0 3.8C-7-1-2.6-6.2 0-2.2C2.6-6.2 7-1 0 3.8Z";
const CROSS: &str = "M-3.5-3.5l7 7m0-7l-7 7";

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub height: f64,
    pub shapes: Vec<Shape>,
    /// What the shapes say, for those who cannot see them.
    pub text: String,
}

struct Painter<'a> {
    script: &'a Script,
    line: &'a Line,
    columns: &'a Columns,
    words: &'a Catalogue,
    /// What follows the label of a line that stands for many.
    tally: String,
}

pub(super) fn peer_name(peer: Option<Peer>, words: &Catalogue) -> String {
    match peer {
        None => say!(words, "line.the_coordinator"),
        Some(Peer::AnyBroker) => say!(words, "line.any_broker"),
        Some(Peer::Broker(id) | Peer::Coordinator(id)) => say!(words, "term.broker", broker = Names::broker(id)),
    }
}

impl Line {
    /// How many things it stands for, where its lanes do not show that, and how many of them have happened.
    pub(super) fn tally(&self, now: Micros, words: &Catalogue) -> String {
        let all = self.times.len();
        let past = self.times.partition_point(|&time| time < now);
        match self.gist {
            Gist::Message(_) | Gist::Abandoned(..) if all <= self.lanes.len() => String::new(),
            Gist::Message(_) | Gist::Abandoned(..) if past == 0 || past == all => {
                format!(" ×{}", words.count(all as u64))
            }
            Gist::Message(_) | Gist::Abandoned(..) => {
                format!(" {}", say!(words, "line.so_far", count = past, all = all))
            }
            _ => String::new(),
        }
    }
}

impl Script {
    pub fn row(&self, index: usize, columns: &Columns, now: Micros, words: &Catalogue) -> Row {
        let line = &self.lines[index];
        let height = self.height_of(index, columns);
        let painter = Painter { script: self, line, columns, words, tally: line.tally(now, words) };
        let clock = format_exact_clock(line.key.at);
        let text = format!("{clock} {}{}", self.sentence(line, words), painter.tally);
        if height == 0.0 {
            return Row { height, shapes: Vec::new(), text };
        }
        let above = (0..index).rev().find(|&above| self.height_of(above, columns) > 0.0);
        let is_new = above.is_none_or(|above| self.lines[above].key.at / MILLISECOND != line.key.at / MILLISECOND);
        let mut shapes = self.lifelines(index, columns);
        shapes.extend(is_new.then(|| Shape::text("note", 0.0, 16.0, clock).with("font-size", TIME_SIZE)));
        shapes.extend(painter.draw());
        Row { height, shapes, text }
    }

    pub(super) fn sentence(&self, line: &Line, words: &Catalogue) -> String {
        let label = words.text(&line.label.text);
        match line.gist {
            Gist::Message(Arrow { leg, elsewhere, .. }) => {
                let key = if leg == Leg::Request { "line.to_peer" } else { "line.from_peer" };
                say!(words, key, who = self.who(line), peer = peer_name(elsewhere, words), message = label)
            }
            Gist::Abandoned(..) => say!(words, "line.gives_up", who = self.who(line), message = label),
            Gist::State => say!(words, "line.state", state = label),
            _ => label,
        }
    }

    fn lifelines(&self, index: usize, columns: &Columns) -> Vec<Shape> {
        let lives = self.before(index).lives.iter().zip(&self.lines[index].after.lives);
        let lane = |(lane, (&before, &after))| {
            let pieces = match before == after {
                true => vec![(after, 0.0..ROW)],
                false => vec![(before, 0.0..MIDDLE), (after, MIDDLE..ROW)],
            };
            let x = columns.lane(lane);
            let draw = |((life, is_cut), along): ((lifeline::Life, bool), std::ops::Range<f64>)| {
                life.draw(x, along.clone()).into_iter().chain(is_cut.then(|| lifeline::cut(x - CUT_OFFSET, along)))
            };
            Shape::group(&self.lane_class(lane), pieces.into_iter().flat_map(draw).collect())
        };
        lives.enumerate().map(lane).collect()
    }
}

impl Painter<'_> {
    fn left(&self) -> f64 {
        self.columns.band.end
    }

    fn lanes(&self) -> impl Iterator<Item = (usize, f64)> {
        self.line.lanes.iter().map(|&lane| (lane, self.columns.lane(lane)))
    }

    fn draw(&self) -> Vec<Shape> {
        let marks = |class: &'static str, path: &'static str| {
            self.lanes().map(move |(lane, x)| {
                let parts = vec![Shape::circle("", Point::default(), 7.0), Shape::path("", path.into())];
                Shape::group(&format!("spot {class} {}", self.script.lane_class(lane)), parts).at(Point::new(x, MIDDLE))
            })
        };
        // A label comes last, so that a long one covers a mark and stays readable.
        let mut shapes = Vec::new();
        match self.line.gist {
            Gist::Message(arrow) => shapes.extend(self.arrow(arrow)),
            Gist::State if self.columns.names_states() => {}
            Gist::State => shapes.push(self.state()),
            Gist::Coordinator => shapes.extend(self.note("strong")),
            Gist::Event(kind, _) => {
                shapes.extend(if kind == EventKind::ConsumerCrashed {
                    marks("bad crossed", CROSS)
                } else {
                    marks("", DOT)
                });
                shapes.extend(self.note("strong"));
            }
            Gist::Abandoned(..) => shapes.extend(marks("bad", DOT).chain(self.note("bad"))),
            Gist::Expelled(_) => shapes.extend(marks("bad crossed", CROSS).chain(self.note("bad"))),
            Gist::Healed => shapes.extend(self.note("")),
            Gist::Reads | Gist::Stops | Gist::Loses => {
                let class = if let [lane] = self.line.lanes[..] { self.script.lane_class(lane) } else { String::new() };
                shapes.push(Shape::group(&class, self.note("own")));
                shapes.extend(self.chips());
            }
            Gist::Quiet => {
                shapes.extend(marks("beat", HEART));
                shapes.extend(self.note("note routine"));
            }
        }
        shapes
    }

    /// The label from `x` on. It hides the lifelines that it has to cross.
    fn label(&self, class: &str, x: f64, baseline: f64) -> Vec<Shape> {
        let size = match class {
            "strong" => 12.0 * text::BOLD,
            "unusual" => SIZE * text::BOLD,
            _ => SIZE,
        };
        let label = &self.line.label;
        let [full, short] = [&label.text, label.short.as_ref().unwrap_or(&label.text)].map(|one| self.words.text(one));
        let clear = self.columns.first - CUT_OFFSET - x;
        let fits = text::width(&full, size) + text::width(&self.tally, size) <= clear;
        let room = self.columns.width - x - text::width(&self.tally, size);
        let label = text::shortened(if fits { &full } else { &short }, size, room) + &self.tally;
        let width = text::width(&label, size);
        let backing = Rect::new(x + clear, baseline - 11.0, width - clear + 2.0, 14.0);
        let backing = (width > clear + CUT_OFFSET - HALF_WIDTH).then(|| Shape::rect("backing", backing, 0.0));
        backing.into_iter().chain([Shape::text(&format!("said {class}"), x, baseline, label)]).collect()
    }

    fn note(&self, class: &str) -> Vec<Shape> {
        self.label(class, self.left() + 12.0, 16.0)
    }

    fn state(&self) -> Shape {
        let name = self.words.text(&self.line.label.text);
        let pill = Rect::new(self.columns.band.start, 1.0, text::width(&name, 11.0 * text::BOLD) + 22.0, ROW - 4.0);
        let parts = vec![Shape::rect("", pill, 5.0), Shape::text("", pill.x + pill.width / 2.0 + 2.0, 15.0, name)];
        Shape::group(&format!("state {}", state_class(self.line.after.state)), parts)
    }

    fn arrow(&self, arrow: Arrow) -> Vec<Shape> {
        let mut shapes = Vec::new();
        let mut server = self.left();
        if arrow.elsewhere.is_some() {
            let name = peer_name(arrow.elsewhere, self.words);
            let tag = Rect::new(server + 4.0, 7.0, text::width(&name, 9.5) + 8.0, ROW - 8.0);
            shapes.push(Shape::rect("desk", tag, 4.0));
            shapes.push(Shape::text("small note middle", tag.x + tag.width / 2.0, SHAFT, name));
            server = tag.right();
        }
        let clients: Vec<f64> = self.lanes().map(|(_, x)| x - HALF_WIDTH).collect();
        let Some(&far) = clients.last() else { return shapes };
        let cut = far + HALF_WIDTH - CUT_OFFSET;
        let (from, to) = match (arrow.leg, arrow.course) {
            (Leg::Request, Course::HeldUp) => (far, cut),
            (Leg::Request, Course::Resumed) => (cut, server),
            (Leg::Request, _) => (far, server),
            (Leg::Response, Course::HeldUp) => (server, cut),
            (Leg::Response, Course::Resumed) => (cut, far),
            (Leg::Response, _) => (server, far),
        };
        let shaft = |class, from, to| Shape::path(class, path_data(&[('M', &[from, SHAFT]), ('H', &[to])]));
        let head = |tip: f64, back: f64| {
            Shape::path("head", path_data(&[('M', &[tip, SHAFT]), ('l', &[back, -3.8]), ('v', &[7.6]), ('Z', &[])]))
        };
        let mut parts = vec![shaft("shaft", from, to)];
        match (arrow.course, arrow.leg) {
            (Course::HeldUp, _) => parts.push(Shape::path("stop", CROSS.into()).at(Point::new(cut, SHAFT))),
            (_, Leg::Request) => parts.push(head(server, 8.0)),
            (_, Leg::Response) => parts.extend(clients.iter().map(|&x| head(x, -8.0))),
        }
        // The part of the way that it has yet to go, or has gone already, ties the label to the lane.
        if matches!((arrow.leg, arrow.course), (Leg::Request, Course::HeldUp) | (Leg::Response, Course::Resumed)) {
            parts.push(shaft("trail", server, cut));
        }
        if arrow.leg == Leg::Request {
            parts.extend(clients.iter().map(|&x| Shape::circle("tail", Point::new(x + HALF_WIDTH, SHAFT), 3.2)));
        }
        let leg = if arrow.leg == Leg::Request { "request" } else { "response" };
        let tone = match arrow.stands_out {
            _ if self.line.gist.is_trouble() => "bad",
            true => "unusual",
            false => leg,
        };
        shapes.extend(self.label(tone, server + 12.0, SHAFT - 5.0));
        shapes.push(Shape::group(&format!("arrow {leg} {tone}"), parts));
        shapes
    }

    /// Beside each lane that has room for them.
    fn chips(&self) -> Vec<Shape> {
        let script = self.script;
        let mut shapes = Vec::new();
        let label_ends = self.left() + 12.0 + text::width(&self.words.text(&self.line.label.text), SIZE);
        for (lane, x) in self.lanes().filter(|&(_, x)| x > label_ends) {
            let Lane::One(consumer) = script.lanes[lane] else { continue };
            let own = script.whats(self.line).filter(|what| script.sequence.consumer_of(what) == Some(consumer));
            let parts: Vec<_> = own.flat_map(parts_of).copied().collect();
            let names = &script.sequence.names;
            let room = (self.columns.pitch - CUT_OFFSET).min(self.columns.width - x) - 8.0;
            let fitting = |labels: Vec<String>| {
                let size = ChipSize::fitting(Lettering::Full, labels.iter().map(String::as_str));
                let size = ChipSize { height: 18.0, gap: 2.0, ..size };
                (labels.len() as f64 * (size.width + size.gap) <= room).then_some((labels, size))
            };
            let each = parts.iter().take(8).flat_map(|&part| names.ranges(&[part])).collect();
            let Some((labels, size)) = fitting(each).or_else(|| fitting(names.ranges(&parts))) else { continue };
            let holder =
                if self.line.gist == Gist::Reads { Holder::Reader(names.seat(consumer)) } else { Holder::Ghost };
            for (index, label) in labels.iter().enumerate() {
                let place = size.place(Point::new(x + 8.0, 3.0), room + size.gap, index);
                shapes.push(size.draw(label, label.clone(), holder, false).at(place));
            }
        }
        shapes
    }
}
