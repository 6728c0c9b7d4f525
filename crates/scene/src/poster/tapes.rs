//! The Offsets scene, with the headings and the legend that the page writes itself.

use super::sheet::Sheet;
use crate::offsets::{Colouring, Offsets, legend};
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
    sheet.add_legend(legend::of_tapes(frame.tapes.iter().map(|(_, tape)| tape), false), words);
    if is_map {
        let key = match (colouring, &frame.picture.group) {
            (Colouring::Lag, _) => "poster.by_lag",
            (_, Some(group)) if group.shares() => "poster.by_sharers",
            _ => "poster.by_owner",
        };
        let colours = say!(words, key);
        sheet.add_key(&frame.picture, &colours, &say!(words, "poster.worst", count = offsets.rows.len()), words);
    }
}
