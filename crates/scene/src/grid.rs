//! Where partitions lie when each is only a square.

use crate::{Point, Rect, Shape, text};
use offsetlab_sim::view::{PartitionView, Picture};

/// From this size a square holds its number and one more word.
const LETTERED: f64 = 26.0;
const NAME_LINE: f64 = 15.0;
const BLOCK_GAP: f64 = 14.0;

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
    /// Every topic as a block under its name, with small ones side by side, and the height that this takes.
    pub fn of_every_topic(picture: &'a Picture, width: f64) -> (Self, f64) {
        let pitch = match picture.partitions().count() {
            ..=300 => 36.0,
            301..=1500 => 16.0,
            1501..=12_000 => 9.0,
            _ => 6.0,
        };
        let mut grid = Self { pitch, ..Self::default() };
        let columns = (width / pitch) as usize;
        let mut at = Point::default();
        let mut bottom = 0.0;
        for topic in &picture.topics {
            let name = text::abridged(&topic.name, 11.0, width);
            let count = topic.partitions.len();
            let length = text::width(&name, 11.0).max(count.min(columns) as f64 * pitch);
            if at.x + length > width {
                at = Point::new(0.0, bottom);
            }
            grid.labels.push(Shape::text("", at.x, at.y + 11.0, name));
            let partitions = topic.partitions.iter().map(|view| (topic.subscribed, view));
            grid.place(partitions, Point::new(at.x, at.y + NAME_LINE), columns);
            bottom = f64::max(bottom, at.y + NAME_LINE + count.div_ceil(columns) as f64 * pitch + 4.0);
            at.x += length + BLOCK_GAP;
        }
        (grid, bottom)
    }

    pub fn is_lettered(&self) -> bool {
        self.pitch >= LETTERED
    }

    /// Adds a block of partitions, each with whether the group reads it.
    pub fn place(&mut self, partitions: impl Iterator<Item = (bool, &'a PartitionView)>, at: Point, columns: usize) {
        let pitch = self.pitch;
        let side = self.pitch - (self.pitch / 9.0).max(1.0);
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
