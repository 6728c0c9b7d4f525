//! One partition's records as each of its groups has them, and as a queue would that its share group's members read.

use super::legend::{self, Key};
use super::locks;
use super::tape::Metrics;
use crate::names::{hue, lag_text};
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::Run;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{Cell, ConsumerView, Frame, GroupId, Look, MarkerKind, PartitionView, Tape};
use std::collections::BTreeSet;

/// From this width the words stand beside their tape, and not above it.
const ROOM_FOR_ASIDE: f64 = 640.0;
const ASIDE: f64 = 228.0;
/// In more width than this the rows grow, since they are all that the scene has.
const NATURAL_WIDTH: f64 = 800.0;
const MOST_ZOOM: f64 = 1.4;
const LINE: f64 = 15.0;
const TITLE_SIZE: f64 = 13.5 * text::BOLD;

#[derive(Clone, Debug, PartialEq)]
pub struct Ways {
    /// The consumer groups, the share groups, and last the queue.
    pub rows: Vec<Way>,
    /// With the looks that come and go with every record.
    pub keys: Vec<Key>,
    pub keys_on_show: Vec<Key>,
    pub height: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Way {
    /// None for the queue.
    pub group: Option<String>,
    pub rect: Rect,
    /// In the row's own coordinates.
    pub shapes: Vec<Shape>,
    /// What the shapes say, for those who cannot see them.
    pub summary: String,
}

/// A group, and a partition as it sees it.
struct Reading<'a> {
    id: GroupId,
    name: &'a str,
    shares: bool,
    consumers: &'a [ConsumerView],
    view: &'a PartitionView,
}

/// Those of the first partition that a share group reads.
fn readings(frame: &Frame) -> Option<Vec<Reading<'_>>> {
    let own = frame.picture.group.iter().flat_map(|group| {
        let read = frame.picture.partitions().filter(|(topic, _)| topic.subscribed);
        let id = group.id;
        let name = &*group.name;
        let consumers = &*group.consumers;
        read.map(move |(_, view)| Reading { id, name, shares: group.shares(), consumers, view })
    });
    let others = frame.neighbours.iter().flat_map(|group| {
        let id = group.id;
        let name = &*group.name;
        let consumers = &*group.consumers;
        group.partitions.iter().map(move |view| Reading { id, name, shares: group.shares, consumers, view })
    });
    let mut all: Vec<_> = own.chain(others).collect();
    let part = all.iter().filter(|reading| reading.shares).map(|reading| reading.view.part).min()?;
    all.retain(|reading| reading.view.part == part);
    all.sort_by_key(|reading| (reading.shares, reading.id));
    Some(all)
}

/// A share group's tape without what it has finished with.
fn as_queue(tape: &Tape) -> Tape {
    let start = locks::marker(tape, MarkerKind::WindowStart).unwrap_or_default();
    let message = |cell: &Cell| match cell.look {
        look if cell.offset + cell.count <= start
            || matches!(look, Look::Acknowledged | Look::Archived | Look::Lost) =>
        {
            Cell { look: Look::Gone, repeated: false, poisoned: false, ..*cell }
        }
        _ => *cell,
    };
    let messages = |cells: &[Cell]| cells.iter().map(message).collect();
    Tape { before: messages(&tape.before), cells: messages(&tape.cells), markers: Vec::new(), ..tape.clone() }
}

impl Reading<'_> {
    fn draw(&self, tape: &Tape, metrics: Metrics, words: &Catalogue) -> Shape {
        let mut shapes = metrics.draw(tape, words);
        let reader = self.consumers.iter().find(|consumer| !self.shares && Some(consumer.seat) == self.view.owner);
        shapes.extend(reader.map(|reader| {
            metrics.pins(tape, |cell| (cell.look == Look::InHand).then_some((reader.seat, &*reader.name)))
        }));
        Shape::group(&reader.map(|reader| hue(reader.seat)).unwrap_or_default(), shapes)
    }
}

impl Ways {
    /// None unless a share group reads something.
    pub fn lay_out(run: &Run, frame: &Frame, width: f64, words: &Catalogue) -> Option<Self> {
        let readings = readings(frame)?;
        let zoom = (width / NATURAL_WIDTH).clamp(1.0, MOST_ZOOM);
        let width = width / zoom;
        let view = readings[0].view;
        let left = if width >= ROOM_FOR_ASIDE { ASIDE } else { 0.0 };
        let metrics = Metrics::bare(width - left, view.end, 25.0).with_pins(true);
        let groups = Vec::from_iter(readings.iter().map(|reading| Some(reading.id)));
        let mut tapes = run.aligned_tapes(&groups, view.part, metrics.slots(), None);
        // The pin says where the reader is.
        tapes.iter_mut().for_each(|tape| tape.markers.retain(|marker| marker.kind != MarkerKind::Position));
        let queue = as_queue(readings.iter().zip(&tapes).find(|(reading, _)| reading.shares)?.1);
        let keys = |usual| {
            let keys = tapes.iter().flat_map(|tape| legend::of_tapes([tape].into_iter(), usual));
            let has_gone = usual || queue.cells.iter().any(|cell| cell.look == Look::Gone);
            Vec::from_iter(BTreeSet::from_iter(keys.chain(has_gone.then_some(Key::Look(Look::Gone)))))
        };
        let mut ways = Self { rows: Vec::new(), keys: keys(true), keys_on_show: keys(false), height: 0.0 };

        let mut add = |group: Option<&str>, [title, rule]: [String; 2], state: String, tape: Shape| {
            let room = if left > 0.0 { left - 8.0 } else { width };
            let lines: Vec<String> = match text::width(&rule, 12.0) <= room {
                true => vec![rule.clone()],
                false => rule.split_inclusive(". ").flat_map(|sentence| text::wrapped(sentence, 12.0, room)).collect(),
            };
            let bottom = 24.0 + lines.len() as f64 * LINE;
            let at = if left > 0.0 { Point::new(left, 8.0) } else { Point::new(0.0, bottom + 2.0) };
            let line = |(index, line)| Shape::text("status", 0.0, 35.0 + index as f64 * LINE, line);
            let shapes = vec![
                Shape::text("subheading", 0.0, 19.0, text::shortened(&title, TITLE_SIZE, room)),
                Shape::group("", lines.into_iter().enumerate().map(line).collect()),
                tape.at(at),
            ];
            let height = (at.y + metrics.height()).max(bottom) + if left > 0.0 { 10.0 } else { 0.0 };
            let rect = Rect::new(0.0, ways.height, width * zoom, height * zoom);
            let summary = format!("{title}. {rule} {state}");
            let shapes = vec![Shape::group("", shapes).scaled_at(Point::default(), zoom)];
            ways.rows.push(Way { group: group.map(String::from), rect, shapes, summary });
            ways.height = rect.bottom();
        };
        for (reading, tape) in readings.iter().zip(&tapes) {
            let keys = if reading.shares { ["ways.share", "ways.share_rule"] } else { ["ways.log", "ways.log_rule"] };
            let lag = say!(words, "cursor.lag", lag = lag_text(reading.view.lag, words));
            let state = Vec::from_iter([lag].into_iter().chain(locks::description(tape, words))).join("; ");
            let caption = keys.map(|key| say!(words, key, group = reading.name));
            add(Some(reading.name), caption, state, reading.draw(tape, metrics, words));
        }
        let reading = readings.iter().find(|reading| reading.shares)?;
        let queue = Shape::group("queue", metrics.draw(&queue, words));
        let state = say!(words, "queue.left", count = reading.view.behind);
        add(None, ["ways.queue", "ways.queue_rule"].map(|key| say!(words, key)), state, queue);
        Some(ways)
    }
}
