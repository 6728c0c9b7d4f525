//! Drawings and paragraphs, one under another.

use crate::offsets::legend::Key;
use crate::{Point, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::Picture;

/// A class of text, and the size to measure it at.
pub(super) type Style = (&'static str, f64);

pub(super) const HEADING: Style = ("heading", 15.0 * text::BOLD);
pub(super) const STRONG: Style = ("strong", 12.0 * text::BOLD);
pub(super) const STATUS: Style = ("status", 12.0);
pub(super) const NOTE: Style = ("note", 11.0);
pub(super) const BAD: Style = ("bad", 11.0);

pub(super) struct Sheet {
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
}

impl Sheet {
    pub fn new(width: f64) -> Self {
        Self { width, height: 0.0, shapes: Vec::new() }
    }

    pub fn skip(&mut self, height: f64) {
        self.height += height;
    }

    pub fn add(&mut self, shapes: Vec<Shape>, height: f64) {
        self.shapes.push(Shape::group("", shapes).at(Point::new(0.0, self.height)));
        self.skip(height);
    }

    pub fn write(&mut self, (class, size): Style, paragraph: &str) {
        for line in text::wrapped(paragraph, size, self.width) {
            self.shapes.push(Shape::text(class, 0.0, self.height + size, line));
            self.skip(size + 4.0);
        }
    }

    /// Puts narrower sheets in rows of equal columns.
    pub fn add_table(&mut self, cells: Vec<Self>, columns: usize) {
        let mut y = self.height;
        let pitch = self.width / columns as f64;
        for (index, cell) in cells.into_iter().enumerate() {
            if index % columns == 0 {
                y = self.height;
            }
            self.height = self.height.max(y + cell.height);
            self.shapes.push(Shape::group("", cell.shapes).at(Point::new((index % columns) as f64 * pitch, y)));
        }
    }

    /// Says what the records' looks mean.
    pub fn add_legend(&mut self, keys: Vec<Key>, words: &Catalogue) {
        let mut x = 0.0;
        self.skip(8.0);
        for key in keys {
            let label = say!(words, key.label());
            let width = 42.0 + text::width(&label, 11.0);
            if x + width > self.width {
                x = 0.0;
                self.skip(20.0);
            }
            self.shapes.push(key.swatch().at(Point::new(x, self.height)));
            self.shapes.push(Shape::text("note", x + 25.0, self.height + 11.0, label));
            x += width;
        }
        self.skip(16.0);
    }

    /// Says what a map holds, what its colours mean, and which partitions are shown in detail under it.
    pub fn add_key(&mut self, picture: &Picture, colours: &str, details: &str, words: &Catalogue) {
        let all = say!(words, "poster.all", partitions = picture.partitions().count(), topics = picture.topics.len());
        self.skip(4.0);
        self.write(NOTE, &format!("{all} {colours}"));
        self.write(NOTE, details);
    }
}
