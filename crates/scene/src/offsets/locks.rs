//! What a share group adds to a tape: locks, delivery counts, the holders' pins and the window's brackets.

use super::tape::{GAP, INSET, Metrics, TOP};
use crate::chip::face;
use crate::names::hue;
use crate::shape::path_data;
use crate::{Point, Rect, Shape};
use offsetlab_sim::message::{Arg, Catalogue};
use offsetlab_sim::view::{Cell, Locking, Look, MarkerKind, Offset, Seat, Tape};
use std::collections::BTreeMap;
use std::ops::Range;

/// The height that pins take under a tape.
pub(super) const PINS: f64 = 24.0;
const PIN: f64 = 9.5;
/// A description names this many runs of locked records.
const MOST_TOLD: usize = 6;

pub(super) fn holder<'a>(cell: &Cell, locking: Option<&'a Locking>) -> Option<(Seat, &'a str)> {
    let seat = cell.lock?.holder;
    locking?.holders.iter().find(|holder| holder.0 == seat).map(|(_, name)| (seat, &**name))
}

/// A cell's state in words.
pub(super) fn account(cell: &Cell, holder: Option<&str>, words: &Catalogue) -> String {
    let state = match cell.lock.zip(holder) {
        Some((lock, who)) => {
            let key = if cell.look == Look::Unacknowledged { "tape.locked_finished" } else { "tape.locked" };
            say!(words, key, who = who, time = Arg::Duration(lock.left))
        }
        None => say!(words, cell.look.label()),
    };
    match cell.deliveries {
        0 | 1 => state,
        count => say!(words, "tape.delivered", text = state, count = count),
    }
}

/// What is left of a lock, along the lower edge of its record.
pub(super) fn bar(share: f64, body: Rect) -> Shape {
    let y = body.bottom() - if body.height < 22.0 { 2.6 } else { 3.8 };
    let length = body.width - 8.0;
    let line = |class, length| Shape::path(class, path_data(&[('M', &[body.x + 4.0, y]), ('h', &[length])]));
    Shape::group("lock", vec![line("spent", length), line("", length * share)])
}

pub(super) fn count_badge(count: u64, centre: Point) -> Shape {
    let number = Shape::text("", centre.x, centre.y + 3.2, count.to_string());
    Shape::group("deliveries", vec![Shape::circle("", centre, 6.0), number])
}

pub(super) fn marks(cell: &Cell, body: Rect) -> impl Iterator<Item = Shape> {
    let lock = cell.lock.map(|lock| bar(lock.left as f64 / lock.of.max(1) as f64, body));
    lock.into_iter().chain((cell.deliveries > 1).then(|| count_badge(cell.deliveries, Point::new(6.0, 5.5))))
}

/// One end of the window, with feet that point into it.
pub(super) fn bracket(x: f64, heights: Range<f64>, foot: f64) -> String {
    path_data(&[('M', &[x + foot, heights.start]), ('H', &[x]), ('V', &[heights.end]), ('h', &[foot])])
}

pub(super) fn marker(tape: &Tape, kind: MarkerKind) -> Option<Offset> {
    tape.markers.iter().find(|marker| marker.kind == kind).map(|marker| marker.offset)
}

/// Kafka's end offset is the last record in the window, so an empty window has none to name.
pub(super) fn end_label(tape: &Tape, end: Offset, words: &Catalogue) -> String {
    match &tape.locking {
        _ if marker(tape, MarkerKind::WindowStart) == Some(end) => String::new(),
        Some(locking) if locking.is_full => say!(words, "tape.window_full", offset = end - 1),
        _ => say!(words, "tape.window_end", offset = end - 1),
    }
}

/// The window and its locks, for those who cannot see them. It leaves out the time, which would never stand still.
pub(super) fn description(tape: &Tape, words: &Catalogue) -> Option<String> {
    let start = marker(tape, MarkerKind::WindowStart)?;
    let end = marker(tape, MarkerKind::WindowEnd)?;
    let window = [say!(words, "tape.window_start", offset = start), end_label(tape, end, words)];
    let held = |run: &[Cell]| {
        let (_, who) = holder(&run[0], tape.locking.as_ref())?;
        let last = run.last()?;
        let first = run[0].offset;
        let last = last.offset + (last.count - 1);
        let key = if first == last { "tape.holds_one" } else { "tape.holds" };
        Some(say!(words, key, who = who, first = first, last = last))
    };
    let runs = tape.cells.chunk_by(|one, next| one.lock.map(|lock| lock.holder) == next.lock.map(|lock| lock.holder));
    let parts = window.into_iter().filter(|part| !part.is_empty()).chain(runs.filter_map(held).take(MOST_TOLD));
    Some(Vec::from_iter(parts).join("; "))
}

impl Metrics {
    /// A pin for each run of records that one consumer has, under the first that it has yet to finish.
    pub(super) fn pins<'a>(&self, tape: &Tape, holder: impl Fn(&Cell) -> Option<(Seat, &'a str)>) -> Shape {
        let width = |cells: &[Cell]| self.pitch * cells.iter().map(|cell| cell.slots).sum::<usize>() as f64;
        let mut pins = BTreeMap::new();
        let mut counts = BTreeMap::new();
        let mut left = INSET;
        for run in tape.cells.chunk_by(|one, next| holder(one) == holder(next)).filter(|_| self.pinned) {
            if let Some((seat, name)) = holder(&run[0]) {
                let current = run.iter().position(|cell| cell.look != Look::Unacknowledged).unwrap_or(run.len() - 1);
                let middle = |index: usize| width(&run[..index]) + (width(&run[index..=index]) - GAP) / 2.0;
                let x = middle(current);
                let rail = (run.len() > 1).then(|| middle(0) - x..middle(run.len() - 1) - x);
                let key = (seat.id, *counts.entry(seat.id).and_modify(|count| *count += 1).or_insert(0));
                let pin = self.pin(seat, name, rail).keyed(format!("{} {}", key.0, key.1));
                pins.insert(key, pin.at(Point::new(left + x, 0.0)));
            }
            left += width(run);
        }
        // In the order of their holders, since an element that changes places with another stops gliding.
        Shape::group("sliding", pins.into_values().collect())
    }

    fn pin(&self, seat: Seat, name: &str, rail: Option<Range<f64>>) -> Shape {
        let top = TOP + self.cell_height;
        let centre = Point::new(0.0, self.bottom() - PIN);
        let mut line = path_data(&[('M', &[0.0, top]), ('V', &[centre.y])]);
        if let Some(rail) = rail {
            line += &path_data(&[('M', &[rail.start, top]), ('V', &[centre.y]), ('H', &[rail.end]), ('V', &[top])]);
        }
        Shape::group(&format!("held-by {}", hue(seat)), vec![Shape::path("", line), face(seat, name, centre, PIN)])
            .with("data-holder", name)
    }
}
