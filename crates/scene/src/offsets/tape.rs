//! A partition's records and markers.

use super::locks::{self, PINS};
use crate::names::{brief_count, hue, initials};
use crate::shape::path_data;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{Cell, Locking, Look, Marker, MarkerKind, Offset, Tape};

pub(super) const GAP: f64 = 3.0;
/// Room before the first record, for a marker or the edge of the record before it.
pub(super) const INSET: f64 = 9.0;
/// Above the records, for the duplicate badge.
pub(super) const TOP: f64 = 4.0;
pub(super) const LABELS: f64 = 17.0;
const ROOM_FOR_LARGE_LABELS: f64 = 420.0;
/// Goes on from the end of a commit's line, so that more than colour tells it from a position.
pub(super) const SMALL_FOOT: &str = "l2 0l-2 -2.5l-2 2.5l2 0";
/// Places for records yet to be written. They slide with the rest, so a new record never lands on a moving one.
const UNWRITTEN: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metrics {
    pub width: f64,
    pub(super) pitch: f64,
    pub(super) cell_height: f64,
    /// Whether markers are named under the tape.
    pub labelled: bool,
    /// Whether holders have pins under their records, which sends the markers' names above the tape.
    pub(super) pinned: bool,
    /// Whether a tape without records says so.
    notes_emptiness: bool,
}

impl Metrics {
    /// Cells wide enough for the offsets up to `end`, of which only the last digits are shown when they are long.
    pub fn fit(width: f64, end: Offset, cell_height: f64, labelled: bool) -> Self {
        let pitch = match end.0 {
            0..1000 => 33.0,
            1000..10_000 => 39.0,
            _ => 46.0,
        };
        let pitch = f64::min(pitch, (width - INSET) / 4.0);
        Self { width, pitch, cell_height, labelled, pinned: false, notes_emptiness: true }
    }

    /// For a figure, which spends no words on markers or on an empty tape.
    pub(crate) fn bare(width: f64, end: Offset, cell_height: f64) -> Self {
        Self { notes_emptiness: false, ..Self::fit(width, end, cell_height, false) }
    }

    pub(super) fn with_pins(self, pinned: bool) -> Self {
        Self { pinned, ..self }
    }

    /// The room that it needs above its own origin.
    pub(super) fn headroom(&self) -> f64 {
        if self.pinned && self.labelled { LABELS } else { 0.0 }
    }

    /// Where its records, and any pins, end.
    pub(super) fn bottom(&self) -> f64 {
        TOP + self.cell_height + if self.pinned { PINS } else { 0.0 }
    }

    /// The width that this many records take.
    pub(crate) fn length(&self, slots: usize) -> f64 {
        INSET + self.pitch * slots as f64
    }

    pub fn slots(&self) -> usize {
        (((self.width - INSET) / self.pitch) as usize).max(4)
    }

    pub fn height(&self) -> f64 {
        self.bottom() + if self.labelled && !self.pinned { LABELS } else { 3.0 }
    }

    /// Where a marker for this offset stands.
    pub(super) fn x_of(&self, tape: &Tape, offset: Offset) -> f64 {
        if tape.cells.first().is_some_and(|first| offset < first.offset) {
            return 1.0;
        }
        let slots_before =
            |cell: &Cell| cell.slots as f64 * (offset.since(cell.offset) as f64 / cell.count as f64).min(1.0);
        INSET + self.pitch * tape.cells.iter().map(slots_before).sum::<f64>() - GAP / 2.0
    }

    /// `holder` is the name of whoever has it locked.
    fn cell(&self, cell: &Cell, holder: Option<&str>, state: &str, words: &Catalogue) -> Shape {
        let body = Rect::new(0.0, TOP, self.pitch * cell.slots as f64 - GAP, self.cell_height);
        let digits = cell.offset.to_string();
        let label = match cell.look {
            _ if cell.count > 1 && cell.slots == 1 => match cell.count {
                1_000_000.. => {
                    format!("+{}", say!(words, "tape.millions", count = (cell.count + 500_000) / 1_000_000))
                }
                1000.. => format!("+{}", say!(words, "tape.thousands", count = (cell.count + 500) / 1000)),
                count => format!("+{count}"),
            },
            _ if cell.count > 1 => format!("+{}", brief_count(cell.count, words)),
            Look::CommitMarker => "✓".into(),
            Look::AbortMarker => "✕".into(),
            _ if digits.len() > 5 => format!("…{}", &digits[digits.len() - 4..]),
            _ => digits.clone(),
        };
        // Without a pin, only its colour would say whose it is. Its neighbours tell its offset.
        let label = holder.filter(|_| !self.pinned && cell.count == 1).map_or(label, initials);
        let name = say!(
            words,
            if cell.count > 1 { "tape.fold" } else { "tape.record" },
            count = cell.count,
            offset = cell.offset
        );
        let note = if cell.poisoned { Some("tape.poisoned") } else { cell.repeated.then_some("tape.repeated") };
        let tooltip = format!(
            "{name}: {}{}",
            locks::account(cell, holder, words),
            note.map_or(String::new(), |note| say!(words, note))
        );
        let mut parts = vec![
            Shape::title(tooltip),
            Shape::rect("", body, 4.0),
            Shape::text("", body.width / 2.0, body.middle() + 4.0, label),
        ];
        parts.extend(locks::marks(cell, body));
        // Beside a delivery count, "×2" would read as another one.
        let has_badge = cell.poisoned || (cell.repeated && cell.deliveries < 2);
        if has_badge && self.cell_height < 22.0 && self.pitch > 33.0 {
            parts.push(Shape::circle("badge", Point::new(body.width - 1.5, TOP), 3.5));
        } else if has_badge {
            parts.push(Shape::rect("badge", Rect::new(body.width - 14.0, 0.0, 16.0, 11.0), 5.5));
            parts.push(Shape::text("badge-text", body.width - 6.0, 8.5, if cell.poisoned { "!" } else { "×2" }.into()));
        }
        let tint = cell.lock.map_or(String::new(), |lock| format!(" {}", hue(lock.holder)));
        Shape::group(&format!("{state} {}{tint}", look_class(cell.look)), parts)
            .keyed(&digits)
            .with("data-offset", digits)
    }

    pub fn cells(&self, cells: &[Cell], words: &Catalogue) -> Vec<Shape> {
        self.held_cells(cells, None, words)
    }

    fn held_cells(&self, cells: &[Cell], locking: Option<&Locking>, words: &Catalogue) -> Vec<Shape> {
        let mut x = INSET;
        let place = |cell: &Cell| {
            let holder = locks::holder(cell, locking).map(|(_, name)| name);
            let shape = self.cell(cell, holder, "cell", words).at(Point::new(x, 0.0));
            x += self.pitch * cell.slots as f64;
            shape
        };
        cells.iter().map(place).collect()
    }

    pub fn draw(&self, tape: &Tape, words: &Catalogue) -> Vec<Shape> {
        let at = |slot: f64| Point::new(INSET + self.pitch * slot, 0.0);
        let earlier = tape.before.iter().zip(-(tape.before.len() as i32)..);
        let mut cells: Vec<Shape> =
            earlier.map(|(cell, slot)| self.cell(cell, None, "earlier", words).at(at(slot.into()))).collect();
        cells.extend(self.held_cells(&tape.cells, tape.locking.as_ref(), words));
        let used: usize = tape.cells.iter().map(|cell| cell.slots).sum();
        cells.extend((0..UNWRITTEN).map(|ahead| {
            Shape::group("unwritten", Vec::new()).keyed(tape.end + ahead).at(at((used as u64 + ahead) as f64))
        }));
        // An inner `svg` clips, so records slide out of sight at the edge.
        let window = Shape::new("svg", "window", &[("width", self.width), ("height", self.height())]);
        let mut shapes = vec![Shape { children: vec![Shape::group("sliding", cells)], ..window }];
        if tape.cells.is_empty() && self.notes_emptiness {
            shapes.push(Shape::text(
                "note",
                INSET + 6.0,
                TOP + self.cell_height / 2.0 + 4.0,
                say!(words, "tape.empty"),
            ));
        }
        shapes.insert(1, Shape::group("sliding", self.markers(tape, words)));
        if tape.locking.is_some() {
            shapes.insert(2, self.pins(tape, |cell| locks::holder(cell, tape.locking.as_ref())));
        }
        shapes
    }

    /// Labels go left to right, each kept clear of the one before and dropped if there is no room.
    fn markers(&self, tape: &Tape, words: &Catalogue) -> Vec<Shape> {
        let bottom = TOP + self.cell_height;
        let mut markers: Vec<(usize, &Marker)> = tape.markers.iter().enumerate().collect();
        markers.sort_by_key(|(_, marker)| marker.offset);
        let mut shapes = Vec::new();
        let mut taken = 0.0_f64;
        let size = if self.width >= ROOM_FOR_LARGE_LABELS { 13.0 } else { 11.0 };
        let is_full = tape.locking.as_ref().is_some_and(|locking| locking.is_full);
        let window = if is_full { "marker bound full" } else { "marker bound" };
        for (place, marker) in markers {
            let (class, key) = match marker.kind {
                MarkerKind::Committed => ("marker", "tape.committed"),
                MarkerKind::Stored => ("marker", "tape.stored"),
                MarkerKind::Position => ("marker position", "tape.position"),
                MarkerKind::HighWatermark => ("marker limit", "tape.high_watermark"),
                MarkerKind::LastStable => ("marker limit", "tape.last_stable"),
                MarkerKind::WindowStart => (window, "tape.window_start"),
                MarkerKind::WindowEnd => (window, "tape.window_end"),
            };
            let x = self.x_of(tape, marker.offset);
            let label = match marker.kind {
                MarkerKind::WindowEnd => locks::end_label(tape, marker.offset, words),
                _ => say!(words, key, offset = marker.offset),
            };
            let is_commit = matches!(marker.kind, MarkerKind::Committed | MarkerKind::Stored);
            let mut line = match marker.kind {
                MarkerKind::WindowStart => locks::bracket(0.0, TOP - 3.5..bottom + 3.5, 4.0),
                MarkerKind::WindowEnd => locks::bracket(0.0, TOP - 3.5..bottom + 3.5, -4.0),
                _ => path_data(&[('M', &[0.0, TOP - 3.0]), ('V', &[bottom + 2.0])]),
            };
            if is_commit && self.labelled {
                line += &path_data(&[('l', &[4.0, 6.5]), ('h', &[-8.0]), ('l', &[4.0, -6.5])]);
            } else if is_commit {
                line += SMALL_FOOT;
            }
            let mut parts = vec![Shape::title(label.clone()), Shape::path("", line)];
            let width = text::width(&label, size);
            let wanted = match marker.kind {
                MarkerKind::WindowStart => (x + 3.0 - width).max(0.0),
                MarkerKind::WindowEnd => (x - 3.0).min(self.width + 30.0 - width),
                _ if is_commit => x - 7.0 - width,
                _ => x + 6.0,
            };
            let start = if wanted < 0.0 { x + 8.0 } else { wanted }.max(taken);
            // A label may run on under the lag and the owner, which have nothing below them.
            if self.labelled && !tape.cells.is_empty() && start + width <= self.width + 68.0 {
                taken = (start + width + 8.0).max(x + 7.0);
                let (side, at) = if start < x && marker.kind != MarkerKind::WindowEnd {
                    ("end", start + width)
                } else {
                    ("", start)
                };
                let baseline = if self.pinned { -5.0 } else { bottom + 2.0 + size };
                parts.push(Shape::text(side, at - x, baseline, label).with("font-size", size));
            }
            shapes.push((place, Shape::group(class, parts).keyed(key).at(Point::new(x, 0.0))));
        }
        // An element that changes places with another stops gliding.
        shapes.sort_by_key(|(place, _)| *place);
        shapes.into_iter().map(|(_, shape)| shape).collect()
    }
}

pub(super) fn look_class(look: Look) -> String {
    look.label().replace('.', "-")
}
