//! The Offsets scene, with the headings and the legend that the page writes itself.

use super::sheet::Sheet;
use crate::offsets::{Colouring, Offsets};
use crate::{Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::Frame;

pub(super) fn add(sheet: &mut Sheet, frame: &Frame, offsets: Offsets, colouring: Colouring, words: &Catalogue) {
    let mut shapes = Vec::new();
    for (topic, (_, heading, _)) in frame.picture.topics.iter().zip(&offsets.topics) {
        let y = heading.y + 22.0;
        shapes.push(Shape::text("heading", 0.0, y, text::abridged(&topic.name, 16.0, sheet.width - 100.0)));
        shapes.push(Shape::text("note end", sheet.width - offsets.lag_inset, y, say!(words, "chart.lag")));
    }
    let is_map = offsets.map.is_some();
    shapes.extend(offsets.map.map(|map| Shape::group("", map.shapes).at(map.rect.corner())));
    shapes.extend(offsets.rows.iter().map(|row| Shape::group("", row.draw(words)).at(row.rect.corner())));
    sheet.add(shapes, offsets.height);
    sheet.add_legend(frame.tapes.iter().flat_map(|(_, tape)| &tape.cells), words);
    if is_map {
        let colours = say!(words, if colouring == Colouring::Lag { "poster.by_lag" } else { "poster.by_owner" });
        sheet.add_key(&frame.picture, &colours, &say!(words, "poster.worst", count = offsets.rows.len()), words);
    }
}
