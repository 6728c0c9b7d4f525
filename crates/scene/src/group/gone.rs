//! The consumers that have stopped, folded into one line with the ghosts of what they held.

use super::Layout;
use crate::chip::{ChipSize, face};
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::view::{ConsumerId, Health, Seat};
use std::collections::BTreeMap;

/// More than these are only counted, and the latest are the ones shown.
const MOST_SHOWN: usize = 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gone {
    /// In the panel's coordinates.
    pub shapes: Vec<Shape>,
    /// Each consumer's name, and the room for its face followed by that for its button.
    pub consumers: Vec<(Seat, String, Rect)>,
    pub height: f64,
}

impl Layout<'_> {
    /// The line from `top` down, and where each consumer's ghosts go.
    pub(super) fn gone(&self, size: ChipSize, top: f64) -> (Gone, BTreeMap<ConsumerId, Rect>) {
        let all: Vec<_> = self.group.consumers.iter().filter(|consumer| consumer.has_gone).collect();
        let mut gone = Gone::default();
        let mut shelves = BTreeMap::new();
        if all.is_empty() {
            return (gone, shelves);
        }
        let line = if self.buttons.touch { 44.0 } else { 28.0 };
        let label = match all.len() {
            ..=MOST_SHOWN => say!(self.words, "card.gone"),
            count => say!(self.words, "card.gone_count", count = count),
        };
        let (mut x, mut y) = (text::width(&label, 11.5) + 10.0, top);
        gone.shapes.push(Shape::text("aside", 4.0, top + line / 2.0 + 4.0, label));
        for consumer in &all[all.len().saturating_sub(MOST_SHOWN)..] {
            let controls = line + self.buttons.restart;
            let ghosts = self.holdings.places_of(consumer).len() as f64 * (size.width + size.gap);
            // The ghosts of a great many would not be one line.
            let ghosts = if ghosts + controls < self.width * 0.7 { ghosts } else { 0.0 };
            if x + controls + ghosts > self.width {
                x = 0.0;
                y += line;
            }
            let centre = Point::new(x + line / 2.0, y + line / 2.0);
            gone.shapes.push(Shape::group(
                if consumer.health == Health::Crashed { "gone crashed" } else { "gone" },
                vec![face(consumer.seat, &consumer.name, centre, 11.0)],
            ));
            gone.consumers.push((consumer.seat, consumer.name.clone(), Rect::new(x, y, controls, line)));
            if ghosts > 0.0 {
                shelves.insert(
                    consumer.seat.id,
                    Rect::new(x + controls + 4.0, centre.y - size.height / 2.0, ghosts, size.height),
                );
            }
            x += controls + ghosts + 8.0;
        }
        gone.height = y + line - top;
        (gone, shelves)
    }
}
