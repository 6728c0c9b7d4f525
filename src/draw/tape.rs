//! A partition's records and markers.

use super::{Shape, path_data, text_width};
use crate::{t, words};
use offsetlab_sim::view::{Cell, Look, Marker, MarkerKind, Offset, Tape};

const GAP: f64 = 3.0;
/// Room before the first record, for a marker or the edge of the record before it.
const INSET: f64 = 11.0;
/// Above the records, for other groups' markers and the duplicate badge.
pub const TOP: f64 = 7.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Metrics {
    pub width: f64,
    pub pitch: f64,
    pub cell_height: f64,
    /// Whether markers are named under the tape.
    pub labelled: bool,
}

impl Metrics {
    /// Cells wide enough for the offsets up to `end`, of which only the last digits are shown when they are long.
    pub fn fit(width: f64, end: Offset, labelled: bool) -> Self {
        let pitch = match end {
            0..1000 => 33.0,
            1000..10_000 => 39.0,
            _ => 46.0,
        };
        Self { width, pitch, cell_height: if labelled { 24.0 } else { 19.0 }, labelled }
    }

    pub fn slots(&self) -> usize {
        (((self.width - INSET) / self.pitch) as usize).max(4)
    }

    pub fn height(&self) -> f64 {
        TOP + self.cell_height + if self.labelled { 18.0 } else { 5.0 }
    }
}

pub fn look_class(look: Look) -> String {
    look.label().replace('.', "-")
}

pub fn cell(cell: &Cell, x: f64, metrics: Metrics) -> Shape {
    let (width, height) = (metrics.pitch * cell.slots() as f64 - GAP, metrics.cell_height);
    let digits = cell.offset.to_string();
    let label = match cell.look {
        _ if cell.count >= 10_000_000 => t!("tape.millions", count = cell.count / 1_000_000),
        _ if cell.count >= 100_000 => t!("tape.thousands", count = cell.count / 1000),
        _ if cell.count >= 1000 => format!("…{}…", words::count(cell.count)),
        _ if cell.count > 1 => format!("… {} …", cell.count),
        Look::CommitMarker => "✓".into(),
        Look::AbortMarker => "✕".into(),
        _ if digits.len() > 5 => format!("…{}", &digits[digits.len() - 4..]),
        _ => digits.clone(),
    };
    let name = if cell.count > 1 {
        t!("tape.fold", count = cell.count, offset = cell.offset)
    } else {
        t!("tape.record", offset = cell.offset)
    };
    let note = if cell.poisoned { Some("tape.poisoned") } else { cell.repeated.then_some("tape.repeated") };
    let mut parts = vec![
        Shape::title(format!("{name}: {}{}", t!(cell.look.label()), note.map_or(String::new(), |note| t!(note)))),
        Shape::rect("", [x, TOP, width, height], 4.0),
        Shape::text("", x + width / 2.0, TOP + height / 2.0 + 4.0, label),
    ];
    let badge = if cell.poisoned { "!" } else { "×2" };
    if note.is_some() {
        parts.push(Shape::rect("badge", [x + width - 14.0, TOP - 6.0, 16.0, 12.0], 6.0));
        parts.push(Shape::text("badge-text", x + width - 6.0, TOP + 3.0, badge.into()));
    }
    Shape::group(&format!("cell {}", look_class(cell.look)), parts).with("data-offset", digits)
}

/// The cells, and where the last of them ends.
pub fn cells(cells: &[Cell], metrics: Metrics) -> (Vec<Shape>, f64) {
    let mut x = INSET;
    let place = |one: &Cell| {
        x += metrics.pitch * one.slots() as f64;
        cell(one, x - metrics.pitch * one.slots() as f64, metrics)
    };
    (cells.iter().map(place).collect(), x)
}

fn x_of(tape: &Tape, offset: Offset, metrics: Metrics) -> f64 {
    if tape.cells.first().is_some_and(|first| offset < first.offset) {
        return 2.0;
    }
    let slots_before =
        |cell: &Cell| cell.slots() as f64 * (offset.saturating_sub(cell.offset) as f64 / cell.count as f64).min(1.0);
    INSET + metrics.pitch * tape.cells.iter().map(slots_before).sum::<f64>() - GAP / 2.0
}

pub fn tape(tape: &Tape, metrics: Metrics) -> Vec<Shape> {
    let (mut shapes, _) = cells(&tape.cells, metrics);
    if let Some(look) = tape.before.last().map(|cell| cell.look) {
        let edge = Shape::rect("", [0.0, TOP, INSET - GAP, metrics.cell_height], 2.0);
        shapes.push(Shape::group(&format!("earlier {}", look_class(look)), vec![edge]));
    }
    if tape.cells.is_empty() {
        shapes.push(Shape::text("note", INSET + 8.0, TOP + metrics.cell_height / 2.0 + 4.0, t!("tape.empty")));
    }
    let bottom = TOP + metrics.cell_height;
    // Labels go left to right, each kept clear of the one before and dropped if there is no room.
    let mut markers: Vec<&Marker> = tape.markers.iter().collect();
    markers.sort_by_key(|marker| marker.offset);
    let mut taken = 0.0_f64;
    for marker in markers {
        let x = x_of(tape, marker.offset, metrics);
        let line = path_data(&[('M', &[x, TOP - 3.0]), ('V', &[bottom + 3.0])]);
        let arrow = path_data(&[('M', &[x, bottom + 1.0]), ('l', &[4.5, 7.0]), ('h', &[-9.0]), ('z', &[])]);
        let (class, label, data) = match &marker.kind {
            MarkerKind::Committed => ("marker", "tape.committed", if metrics.labelled { line + &arrow } else { line }),
            MarkerKind::Stored => ("marker", "tape.stored", line + &arrow),
            MarkerKind::Position => ("marker position", "tape.position", line),
            MarkerKind::HighWatermark => ("marker limit", "tape.high_watermark", line),
            MarkerKind::LastStable => ("marker limit", "tape.last_stable", line),
        };
        shapes.push(Shape::path(class, data));
        let text = t!(label, offset = marker.offset);
        let width = text_width(&text);
        let wanted = if class == "marker" { x - 8.0 - width } else { x + 7.0 };
        let start = if wanted < 0.0 { x + 8.0 } else { wanted.min(metrics.width - width) }.max(taken);
        if metrics.labelled && start + width <= metrics.width + 8.0 {
            taken = (start + width + 8.0).max(x + 7.0);
            let (side, at) = if start < x - width { ("end", start + width) } else { ("", start) };
            shapes.push(Shape::text(&format!("{class} label {side}"), at, bottom + 13.0, text));
        }
    }
    shapes
}
