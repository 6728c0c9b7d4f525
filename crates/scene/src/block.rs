//! The parts of a figure, one under another.

use crate::{Point, Shape, text};

const LEGEND_LINE: f64 = 16.0;
const LEGEND_GAP: f64 = 12.0;

#[derive(Default)]
pub(crate) struct Block {
    pub shapes: Vec<Shape>,
    pub height: f64,
    /// What the shapes say, for those who cannot see them.
    pub text: Vec<String>,
}

fn entry_width(label: &str) -> f64 {
    24.0 + text::width(label, 11.0)
}

impl Block {
    /// Under what it has. The key keeps the part's shapes the same elements while others come and go.
    pub fn add(&mut self, key: &str, part: Self) {
        self.add_at(key, Point::new(0.0, self.height), part);
    }

    pub fn add_at(&mut self, key: &str, at: Point, part: Self) {
        self.shapes.push(Shape::group("", part.shapes).keyed(key).at(at));
        self.height = self.height.max(at.y + part.height);
        self.text.extend(part.text);
    }

    pub fn note(line: String, width: f64) -> Self {
        let shapes = vec![Shape::text("note", 0.0, 13.0, text::shortened(&line, 11.0, width))];
        Self { shapes, height: 18.0, text: vec![line] }
    }

    /// The width that a legend takes in one line.
    pub fn legend_width(entries: &[(Shape, String)]) -> f64 {
        entries.iter().map(|(_, label)| entry_width(label) + LEGEND_GAP).sum()
    }

    /// Swatches, none wider than 20, each before its words.
    pub fn legend(entries: impl IntoIterator<Item = (Shape, String)>, width: f64) -> Self {
        let mut legend = Self::default();
        let mut at = Point::new(0.0, 5.0);
        for (swatch, label) in entries {
            let length = entry_width(&label);
            if at.x > 0.0 && at.x + length > width {
                at = Point::new(0.0, at.y + LEGEND_LINE);
            }
            let shapes = vec![swatch, Shape::text("note", 24.0, 11.0, label.clone())];
            legend.add_at(&label, at, Self { shapes, height: LEGEND_LINE - 2.0, text: Vec::new() });
            at.x += length + LEGEND_GAP;
        }
        legend
    }
}
