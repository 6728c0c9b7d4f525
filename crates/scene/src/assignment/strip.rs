//! All the partitions in a row, a line for each topic, coloured as they are given out.

use super::progress::{Note, Round};
use super::{Board, MOST_CHIPS};
use crate::chip::{ChipSize, Holder, Lettering};
use crate::names::{hue, prefixes};
use crate::shape::path_data;
use crate::squares::Squares;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::view::{PartId, Seat, has_moved};
use std::collections::BTreeMap;

const NOTE_SIZE: f64 = 9.5;
/// How far each member's chip shows from under the one before, where several share a partition.
const STACK_STEP: f64 = 4.0;
/// Of one member's colour in a crowded strip's square.
const NARROWEST_SLICE: f64 = 2.0;

/// Where each partition lies in a strip that begins at the origin.
pub(super) struct Strip {
    size: ChipSize,
    /// The room under each chip.
    notes: f64,
    pub places: BTreeMap<PartId, Point>,
    names: Vec<Shape>,
    pub height: f64,
}

impl Board<'_> {
    pub(super) fn strip(&self, width: f64) -> Strip {
        let topics = &self.rebalance.topics;
        let is_named = topics.len() > 1;
        let longest_name = topics.iter().map(|topic| text::width(&topic.0, 10.0) + 5.0).fold(0.0, f64::max);
        let left = if is_named { longest_name.min(width * 0.25) } else { 0.0 };
        let longest = topics.iter().map(|topic| topic.1.len()).max().unwrap_or(1);
        let pitch = ((width - left + 2.0) / longest as f64).clamp(20.0, 37.0);
        let (size, notes) = match pitch {
            // It may be the members that are many, and each of a few partitions then needs room for their colours.
            _ if self.is_crowded && self.rebalance.is_of_share_group() && self.labels.len() <= MOST_CHIPS => {
                let width = ((width - left + 6.0) / longest as f64 - 6.0).clamp(20.0, 160.0);
                (ChipSize { lettering: Lettering::None, width, height: 15.0, gap: 6.0 }, 0.0)
            }
            _ if self.is_crowded => (ChipSize { lettering: Lettering::None, width: 5.0, height: 5.0, gap: 1.0 }, 0.0),
            30.0.. => (ChipSize { lettering: Lettering::Full, width: pitch - 3.0, height: 21.0, gap: 3.0 }, 14.0),
            26.0.. => (ChipSize { lettering: Lettering::Small, width: pitch - 3.0, height: 18.0, gap: 3.0 }, 14.0),
            _ => (ChipSize { lettering: Lettering::Small, width: pitch - 2.0, height: 15.0, gap: 2.0 }, 5.0),
        };
        let mut strip = Strip { size, notes, places: BTreeMap::new(), names: Vec::new(), height: 0.0 };
        // Names that are cut short could read alike, and the chips' prefixes never do.
        let stems = prefixes(&topics.iter().map(|topic| &*topic.0).collect::<Vec<_>>());
        for ((name, parts), stem) in topics.iter().zip(&stems) {
            let name = if longest_name > left { stem.trim_end_matches('-') } else { name };
            let label = Shape::text(
                "note small",
                0.0,
                strip.height + size.height.max(9.0) / 2.0 + 3.5,
                text::shortened(name, 10.0, left - 4.0),
            );
            strip.names.extend(is_named.then_some(label));
            for line in parts.chunks(size.per_row(width - left + 0.01)) {
                let place = |(column, &(part, _)): (usize, &(PartId, u32))| {
                    (part, Point::new(left + column as f64 * (size.width + size.gap), strip.height))
                };
                strip.places.extend(line.iter().enumerate().map(place));
                strip.height += size.height + size.gap + notes;
            }
            strip.height += if self.is_crowded { 5.0 } else { 0.0 };
        }
        strip
    }

    /// `current` are the partitions that the step on show is about.
    pub(super) fn draw_strip(&self, strip: &Strip, round: &Round, current: &[PartId]) -> Vec<Shape> {
        let size = strip.size;
        let mut shapes = strip.names.clone();
        let mut squares = Squares::default();
        let cell = |point: Point| Rect::new(point.x, point.y, size.width, size.height);
        // Squares this small have no room for a mark, so those that stayed fade instead.
        let before = &self.rebalance.before;
        let is_outcome = !before.is_empty() && round.owners != *before;
        for &(part, number) in self.rebalance.topics.iter().flat_map(|topic| &topic.1) {
            let point = strip.places[&part];
            let holders = round.owners.get(&part).into_iter().flatten();
            let seats: Vec<Seat> = holders.filter_map(|&id| self.seat_of(id)).collect();
            if self.is_crowded {
                let stayed = if has_moved(part, before, &round.owners) || !is_outcome { "" } else { " stayed" };
                let slices = seats.len().clamp(1, (size.width / NARROWEST_SLICE) as usize);
                let width = size.width / slices as f64;
                for (index, &seat) in seats.iter().take(slices).enumerate() {
                    let slice = Rect { x: point.x + index as f64 * width, width, ..cell(point) };
                    squares.add(format!("square {}{stayed}", hue(seat)), slice);
                }
                if seats.is_empty() {
                    squares.add("square-dim".into(), cell(point));
                }
                continue;
            }
            let chip = |label: &str, holder| size.draw(label, self.tooltip(part, &seats), holder, false);
            let step = STACK_STEP.min(strip.notes / seats.len().saturating_sub(1).max(1) as f64);
            for (index, &seat) in seats.iter().enumerate().skip(1).rev() {
                shapes.push(chip("", Holder::Reader(seat)).at(Point::new(point.x, point.y + index as f64 * step)));
            }
            shapes.push(
                chip(&format!("P{number}"), seats.first().copied().map_or(Holder::Nobody, Holder::Reader)).at(point),
            );
            let note =
                round.notes.get(&part).filter(|_| size.height > 15.0 && seats.len() < 2).map(|note| match note {
                    Note::Dealt(place) => place.to_string(),
                    Note::Kept => say!(self.words, "working.note_kept"),
                    Note::Spare => say!(self.words, "working.note_spare"),
                    Note::Free => say!(self.words, "working.note_free"),
                    Note::Withheld => say!(self.words, "working.note_withheld"),
                });
            let note = text::first_fitting(note, NOTE_SIZE, size.width + size.gap).unwrap_or_default();
            shapes.push(Shape::text(
                "note small middle",
                point.x + size.width / 2.0,
                point.y + size.height + 11.0,
                note,
            ));
        }
        shapes.push(squares.draw());
        for (owner, parts) in round.cuts.iter().filter(|_| !self.is_crowded) {
            let points: Vec<Point> = parts.iter().filter_map(|part| strip.places.get(part).copied()).collect();
            for line in points.chunk_by(|a, b| a.y == b.y) {
                let from = line[0];
                let to = line[line.len() - 1];
                let depth = if size.height > 15.0 { 5.0 } else { 2.0 };
                let data = path_data(&[
                    ('M', &[from.x + 1.0, from.y + size.height + 2.0]),
                    ('v', &[depth]),
                    ('H', &[to.x + size.width - 1.0]),
                    ('v', &[-depth]),
                ]);
                shapes.push(Shape::path(&format!("cut {}", self.seat_of(*owner).map(hue).unwrap_or_default()), data));
            }
        }
        shapes.extend(
            current
                .iter()
                .filter_map(|part| strip.places.get(part))
                .map(|&point| Shape::rect("current", cell(point).inset(-1.0), 5.0)),
        );
        shapes
    }
}
