//! Where partitions lie when each is only a square.

use crate::{Point, Rect, Shape};
use offsetlab_sim::view::PartitionView;

/// From this size a square holds its number and one more word.
const LETTERED: f64 = 26.0;

#[derive(Default)]
pub(crate) struct Grid<'a> {
    pub pitch: f64,
    pub squares: Vec<Square<'a>>,
    pub labels: Vec<Shape>,
}

#[derive(Clone, Copy)]
pub(crate) struct Square<'a> {
    pub subscribed: bool,
    pub view: &'a PartitionView,
    pub rect: Rect,
}

impl<'a> Grid<'a> {
    pub fn is_lettered(&self) -> bool {
        self.pitch >= LETTERED
    }

    /// Adds a block of partitions, each with whether the group reads it.
    pub fn place(&mut self, partitions: impl Iterator<Item = (bool, &'a PartitionView)>, at: Point, columns: usize) {
        let (pitch, side) = (self.pitch, self.pitch - (self.pitch / 9.0).max(1.0));
        self.squares.extend(partitions.enumerate().map(|(index, (subscribed, view))| {
            let (column, row) = ((index % columns) as f64, (index / columns) as f64);
            Square { subscribed, view, rect: Rect::new(at.x + column * pitch, at.y + row * pitch, side, side) }
        }));
    }
}

/// A partition's number in its square, over a word or a dash.
pub(crate) fn lettering(square: Rect, view: &PartitionView, word: Option<String>, ink: &str) -> [Shape; 2] {
    [(format!("P{}", view.number), -2.0), (word.unwrap_or("–".into()), 9.0)]
        .map(|(line, drop)| Shape::text(ink, square.x + square.width / 2.0, square.middle() + drop, line))
}
