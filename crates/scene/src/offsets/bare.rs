//! Tapes in a figure: close together, and each named by its chip unless the group's cards have the chips.

use super::tape::{Metrics, TOP};
use super::{LEAST_LANE, LEAST_ROW, OWNER_WIDTH, Row, cursors};
use crate::block::Block;
use crate::chip::ChipSize;
use crate::names::lag_text;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::Run;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{Frame, PartId, PartitionView, Tape, TopicView};
use std::collections::BTreeMap;

const HEADING: f64 = 15.0;
const LABEL_SIZE: f64 = 13.0 * text::BOLD;
/// Up to this many rows have taller records and larger cursors.
const ROOMY_ROWS: usize = 3;

/// What stands before a tape.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Chip,
    Number,
    /// For tapes that are picked from many, and have no headings to say their topics.
    TopicAndNumber,
}

/// Also returns the tapes.
pub fn draw(
    run: &Run,
    frame: &Frame,
    shown: &[(&TopicView, &PartitionView)],
    (chip, mut chips): (ChipSize, BTreeMap<PartId, Shape>),
    naming: Naming,
    width: f64,
    words: &Catalogue,
) -> (Block, Vec<Tape>) {
    let picture = &frame.picture;
    let group = frame.picture.group.as_ref().map(|group| group.id);
    let label = |topic: &TopicView, view: &PartitionView| match naming {
        Naming::TopicAndNumber => text::abridged(&format!("{}-{}", topic.name, view.number), LABEL_SIZE, width * 0.26),
        _ => format!("P{}", view.number),
    };
    let labels = shown.iter().map(|(topic, view)| text::width(&label(topic, view), LABEL_SIZE).ceil() + 2.0);
    let label_width = labels.fold(if naming == Naming::Chip { chip.width + 6.0 } else { 0.0 }, f64::max);
    let end = shown.iter().map(|(_, view)| view.end).max().unwrap_or_default();
    let owner_width = if group.is_some() { OWNER_WIDTH } else { 0.0 };
    let tape_width = width - label_width - owner_width - if end.0 < 1000 { 30.0 } else { 54.0 };
    let is_roomy = shown.len() <= ROOMY_ROWS;
    let metrics = Metrics::bare(tape_width, end, if is_roomy { 24.0 } else { LEAST_ROW - TOP - 3.0 });
    let shares = picture.group.as_ref().is_some_and(|group| group.shares());
    let metrics = metrics.with_pins(shares && is_roomy);
    let lane = if is_roomy { 30.0 } else { LEAST_LANE };

    let mut block = Block::default();
    let mut tapes = Vec::new();
    let mut heading = None;
    for &(topic, view) in shown {
        let title = match naming {
            Naming::TopicAndNumber => {
                say!(words, "figure.worst", shown = shown.len(), count = picture.partitions().count())
            }
            _ => topic.name.clone(),
        };
        if heading.replace(title.clone()).as_ref() != Some(&title) {
            let mut parts =
                vec![Shape::text("note", 0.0, 10.0, text::abridged(&title, 11.0, width - owner_width - 26.0))];
            parts.extend(
                topic.subscribed.then(|| Shape::text("note end", width - owner_width, 10.0, say!(words, "chart.lag"))),
            );
            block.add(&format!("topic {title}"), Block { shapes: parts, height: HEADING, text: Vec::new() });
        }
        let tape = run.tape(group.filter(|_| topic.subscribed), view.part, metrics.slots(), None);
        let cursors = cursors(frame, topic.subscribed, view);
        let height = metrics.height() + cursors.len() as f64 * lane + if is_roomy { 4.0 } else { 0.0 };
        let own_chip = chips.remove(&view.part).filter(|_| naming == Naming::Chip);
        let row = Row {
            label: if own_chip.is_some() { String::new() } else { label(topic, view) },
            rect: Rect::new(0.0, 0.0, width, height),
            label_width,
            names_owner: group.is_some(),
            cursors,
            lane,
            ..Row::of(picture, topic, view, &tape, metrics)
        };
        let name = format!("{}-{}", topic.name, view.number);
        let key = if row.assignees.is_empty() { "figure.tape" } else { "figure.tape_read" };
        let who = row.assignee_names();
        let text = say!(words, key, partition = &name, who = who, end = view.end, lag = lag_text(view.lag, words));
        let mut shapes = vec![Shape::group("", row.draw(words)).keyed("row")];
        shapes.extend(own_chip.map(|shape| shape.at(Point::new(2.0, row.middle() - chip.height / 2.0))));
        block.add(&name, Block { shapes, height, text: [text].into_iter().chain(row.description(words)).collect() });
        tapes.push(tape);
    }
    (block, tapes)
}
