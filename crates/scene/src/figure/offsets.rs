//! The Offsets scene of a figure: the tapes that have records or a producer, and the group where they cannot show it.

use super::{Block, GAP, Moment, STACKED_CARDS, key_entry};
use crate::offsets::bare::{self, Naming};
use crate::offsets::{Ways, legend};
use crate::{Point, group, text};
use offsetlab_sim::view::{Offset, TopicView};
use std::cmp::Reverse;

/// With more partitions than this, only the few that lag most get tapes.
const MOST_TAPES: usize = 12;
const FEW_TAPES: usize = 4;
/// From this width the group stands beside the tapes.
const ROOM_FOR_GROUP: f64 = 620.0;
const GROUP_WIDTH: f64 = 222.0;
/// At the end of a topic's heading, for the word over the lags and the column of owners.
const LAG_HEADING: f64 = 64.0;

fn is_written(moment: &Moment, topic: &TopicView) -> bool {
    topic.partitions.iter().any(|view| view.end > Offset::ZERO)
        || moment.frame.picture.producers.iter().any(|producer| producer.topic == topic.id)
}

pub(super) fn has_tapes(moment: &Moment) -> bool {
    moment.frame.picture.topics.iter().any(|topic| is_written(moment, topic))
}

pub(super) fn ways(&Moment { run, ref frame, words }: &Moment, width: f64) -> Option<Block> {
    let ways = Ways::lay_out(run, frame, width, words)?;
    let mut whole = Block::default();
    for way in ways.rows {
        let key = way.group.map_or("queue".into(), |name| format!("group {name}"));
        whole.add(&key, Block { shapes: way.shapes, height: way.rect.height, text: vec![way.summary] });
    }
    whole.add("legend", Block::legend(ways.keys_on_show.into_iter().map(|key| key_entry(key, words)), width));
    Some(whole)
}

pub(super) fn draw(moment: &Moment, width: f64, cards: f64) -> Block {
    let Moment { run, frame, words } = moment;
    let picture = &frame.picture;
    let mut shown: Vec<_> = picture.partitions().filter(|(topic, _)| is_written(moment, topic)).collect();
    let is_picked = shown.len() > MOST_TAPES;
    if is_picked {
        shown.sort_by_key(|(_, view)| Reverse(view.behind));
        shown.truncate(FEW_TAPES);
        shown.sort_by_key(|(_, view)| view.part);
    }
    let has_group = picture.group.is_some();
    let is_beside = has_group && !shown.is_empty() && !is_picked && width >= ROOM_FOR_GROUP;
    let lacks_tapes = is_picked || picture.topics.iter().any(|topic| topic.subscribed && !is_written(moment, topic));
    let has_cards = has_group && (is_beside || lacks_tapes || shown.is_empty());

    let mut whole = Block::default();
    let tapes_width = if is_beside { width - GROUP_WIDTH - GAP } else { width };
    if has_cards {
        let (x, width) = if is_beside { (width - GROUP_WIDTH, GROUP_WIDTH) } else { (0.0, width) };
        let cards = if is_picked { cards.min(STACKED_CARDS) } else { cards };
        whole.add_at("group", Point::new(x, 0.0), group::bare::draw(frame, width, cards, words));
    }
    if !shown.is_empty() {
        let naming = match (is_picked, has_cards) {
            (true, _) => Naming::TopicAndNumber,
            (false, true) => Naming::Number,
            (false, false) => Naming::Chip,
        };
        let chips = group::bare::chips(picture, words);
        let (rows, tapes) = bare::draw(run, frame, &shown, chips, naming, tapes_width, words);
        let top = if is_beside || !has_cards { 0.0 } else { whole.height + 4.0 };
        whole.add_at("tapes", Point::new(0.0, top), rows);
        let is_read = picture.consumers().iter().any(|consumer| consumer.running);
        let mut keys =
            Vec::from_iter(legend::of_tapes(tapes.iter(), is_read).into_iter().map(|key| key_entry(key, words)));
        let marks = Vec::from_iter(legend::of_markers(tapes.iter()).into_iter().map(|key| key_entry(key, words)));
        // Beside the topic's name they take no height.
        let left = tapes_width - LAG_HEADING - Block::legend_width(&marks);
        if !is_picked && left >= text::width(&shown[0].0.name, 11.0) {
            whole.add_at("marks", Point::new(left, top - 6.0), Block::legend(marks, width));
        } else {
            keys.extend(marks);
        }
        whole.add("legend", Block::legend(keys, width));
    }
    whole
}
