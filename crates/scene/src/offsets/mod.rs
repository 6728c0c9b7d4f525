//! The Offsets scene: producers, and each topic's partitions as tapes or, when there are many, as a map.

pub(crate) mod bare;
pub mod legend;
mod locks;
mod map;
mod queue;
mod row;
pub mod tape;
mod ways;

pub use map::{Colouring, Map};
pub use queue::Queue;
pub use row::Row;
pub use ways::{Way, Ways};

use crate::{Rect, Room, text};
use offsetlab_sim::protocol::SenderId;
use offsetlab_sim::view::{Assignee, ConsumerView, Frame, MOST_TAPES, Offset, PartitionView, Seat, TopicId};
use row::Cursor;
use tape::{LABELS, Metrics, TOP};

const PRODUCERS_WIDTH: f64 = 128.0;
const FEED_WIDTH: f64 = 34.0;
const MOST_PRODUCERS: usize = 12;
const LEAST_PRODUCER: f64 = 92.0;
const OWNER_WIDTH: f64 = 34.0;
const HEADING: f64 = 34.0;
const LEAST_ROW: f64 = 25.0;
/// The least pitch at which markers are named, and the most that rows spread to.
const LABELLED_ROW: f64 = 42.0;
const WIDEST_ROW: f64 = 62.0;
/// The same for a share group's rows, whose pins come before the markers' names.
const PINNED_ROW: f64 = 52.0;
const PINNED_AND_LABELLED_ROW: f64 = 70.0;
const WIDEST_PINNED_ROW: f64 = 88.0;
/// Up to this many of a share group's rows always have room for pins.
const ALWAYS_PINNED: usize = 3;
const LEAST_LANE: f64 = 14.0;
const WIDEST_LANE: f64 = 56.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub room: Room,
    /// Whether the producers stand beside the tapes.
    pub has_producers: bool,
    /// Whether links lead to the cards, so that the rows need not name their owners.
    pub has_links: bool,
    /// Whether height is scarce even without a limit, as on a phone.
    pub is_compact: bool,
    /// Whether it is for a picture, in which nobody can search or point to find a name.
    pub is_still: bool,
    /// Whether the rows leave out their lag, as in a lesson that is not about it.
    pub hides_lag: bool,
    pub colouring: Colouring,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offsets {
    /// Room for each producer's card.
    pub producers: Vec<(SenderId, Rect)>,
    /// Room for each topic's heading, and for all of the topic.
    pub topics: Vec<(TopicId, Rect, Rect)>,
    pub map: Option<Map>,
    pub rows: Vec<Row>,
    /// How far from the right edge the lags end.
    pub lag_inset: f64,
    pub height: f64,
    /// The least that it could do with.
    pub least_height: f64,
}

impl Options {
    fn left(&self) -> f64 {
        if self.has_producers { PRODUCERS_WIDTH + FEED_WIDTH } else { 0.0 }
    }

    fn label_width(&self, partitions: usize) -> f64 {
        match partitions {
            ..=10 => 24.0,
            11..=MOST_TAPES => 32.0,
            _ if self.is_compact => 58.0,
            _ if self.is_still => 190.0,
            _ => 84.0,
        }
    }

    /// `orders-3`, with the topic cut short so that the number stays.
    fn row_name(&self, topic: &str, number: u32, partitions: usize) -> String {
        let size = 13.0 * text::BOLD;
        let number = format!("-{number}");
        let cut = if self.is_still { text::abridged } else { text::shortened };
        cut(topic, size, self.label_width(partitions) - text::width(&number, size)) + &number
    }

    fn metrics(&self, partitions: usize, end: Offset, cell_height: f64, labelled: bool) -> Metrics {
        let lag = if end.0 < 1000 { 34.0 } else { 56.0 };
        // Room for the owner is always left, so that the tape does not change when the links go.
        let width = self.room.width - self.left() - self.label_width(partitions) - lag - OWNER_WIDTH;
        Metrics::fit(width.max(120.0), end, cell_height, labelled)
    }

    /// How many records fit across a tape, which the frame has to know beforehand.
    pub fn slots(&self, partitions: usize, end: Offset) -> usize {
        self.metrics(partitions, end, 0.0, false).slots()
    }
}

fn named(consumers: &[ConsumerView], assignees: impl Iterator<Item = Assignee>) -> Vec<(Seat, String)> {
    let consumer = |one: Assignee| consumers.iter().find(|consumer| consumer.seat == one.seat);
    assignees.filter_map(consumer).map(|consumer| (consumer.seat, consumer.name.clone())).collect()
}

/// Each group's place in a partition, in a lasting order. None unless another group than the chosen one has one.
fn cursors(frame: &Frame, subscribed: bool, own: &PartitionView) -> Vec<Cursor> {
    let cursor = |group, name: &str, shares, consumers, view: &PartitionView| Cursor {
        group,
        name: name.into(),
        committed: view.committed,
        lag: view.lag,
        shares,
        readers: named(consumers, view.assignees().filter(|one| one.is_read)),
    };
    let mut cursors = Vec::new();
    for other in &frame.neighbours {
        let view = other.partitions.iter().find(|view| view.part == own.part);
        cursors.extend(view.map(|view| cursor(other.id, &other.name, other.shares, &other.consumers, view)));
    }
    if let Some(group) = frame.picture.group.as_ref().filter(|_| subscribed && !cursors.is_empty()) {
        cursors.push(cursor(group.id, &group.name, group.shares(), &group.consumers, own));
    }
    cursors.sort_by_key(|cursor| cursor.group);
    cursors
}

pub fn lay_out(frame: &Frame, options: Options) -> Offsets {
    let picture = &frame.picture;
    let left = options.left();
    let total = picture.partitions().count();
    let width = options.room.width - left;
    let is_map = total > MOST_TAPES;
    let shown: Vec<_> = (frame.tapes.iter())
        .filter_map(|(part, tape)| {
            let (topic, view) = picture.partition(*part)?;
            Some((topic, view, tape, cursors(frame, topic.subscribed, view)))
        })
        .collect();

    // The rows and the groups' lanes share whatever height there is beyond their least.
    let lanes: usize = shown.iter().map(|row| row.3.len()).sum();
    let headings = if is_map { 0.0 } else { picture.topics.len() as f64 * HEADING };
    let shares = !is_map && shown.iter().any(|row| row.2.locking.is_some());
    let least_row = if shares && total <= ALWAYS_PINNED { PINNED_ROW } else { LEAST_ROW };
    let rows_least = headings + shown.len() as f64 * least_row + lanes as f64 * LEAST_LANE;
    let usual_row = match total {
        _ if options.is_compact && total > 4 => LEAST_ROW,
        _ if total > 9 => 27.0,
        _ if !shares => 46.0,
        _ if total > ALWAYS_PINNED || (options.is_compact && total > 2) => PINNED_ROW + 2.0,
        _ => PINNED_AND_LABELLED_ROW + 4.0,
    };
    let usual = match lanes {
        0 => headings + shown.len() as f64 * usual_row,
        _ => {
            rows_least
                + shown.len() as f64 * 6.0
                + if lanes <= 4 { lanes as f64 * if options.is_compact { 20.0 } else { 34.0 } } else { 0.0 }
        }
    };
    let mut scene = Offsets { least_height: rows_least, ..Offsets::default() };
    let mut y = 0.0;
    if is_map {
        // A search leaves fewer rows, and the map must not move under the pointer.
        let rows = rows_least.max(6.0 * LEAST_ROW) + 6.0;
        let within = Rect::new(left, 0.0, width, options.room.height.map_or(170.0, |height| height - rows));
        let draw = if options.is_still { Map::whole } else { Map::lay_out };
        let map = draw(frame, within, options.colouring);
        scene.least_height = map.least_height + rows;
        y = map.rect.height + 6.0;
        scene.map = Some(map);
    }
    let spare = (options.room.height.map_or(usual, |height| height - y) - rows_least).max(0.0);
    let count = shown.len().max(1) as f64;
    let lane = (LEAST_LANE + (spare - 6.0 * count).max(0.0) / lanes.max(1) as f64).min(WIDEST_LANE);
    let widest = match (is_map, shares) {
        (true, _) => 30.0,
        (_, true) if lanes == 0 => WIDEST_PINNED_ROW,
        _ => WIDEST_ROW,
    };
    let pitch = (least_row + (spare - lanes as f64 * (lane - LEAST_LANE)).max(0.0) / count).min(widest);
    let pinned = shares && pitch >= PINNED_ROW;
    let labelled = lanes == 0 && pitch >= if pinned { PINNED_AND_LABELLED_ROW } else { LABELLED_ROW };
    let margins = TOP + if labelled { LABELS } else { 3.0 } + if pinned { locks::PINS } else { 0.0 };
    let tallest = match pinned {
        _ if lane >= 26.0 && lanes > 0 => 32.0,
        true if labelled => 30.0,
        _ => 25.0,
    };
    let cell_height = (pitch - margins).min(tallest);

    let names_owner = picture.group.is_some() && (is_map || !options.has_links);
    for (topic, view, tape, cursors) in shown {
        if !is_map && view.number == 0 {
            let heading = Rect::new(left, y, width, HEADING);
            scene.topics.push((topic.id, heading, heading));
            y += HEADING;
        }
        let rect = Rect::new(left, y, width, pitch + cursors.len() as f64 * lane);
        y = rect.bottom();
        if let Some((_, _, whole)) = scene.topics.last_mut() {
            whole.height = y - whole.y;
        }
        let metrics = options.metrics(total, view.end, cell_height, labelled).with_pins(pinned);
        let mut row = Row {
            rect,
            label_width: options.label_width(total),
            hides_lag: options.hides_lag,
            names_owner,
            cursors,
            lane,
            ..Row::of(picture, topic, view, tape, metrics)
        };
        if is_map && picture.topics.len() > 1 {
            row.label = options.row_name(&topic.name, view.number, total);
        }
        scene.rows.push(row);
    }
    scene.lag_inset = if names_owner { OWNER_WIDTH } else { 0.0 };
    scene.height = y;

    if options.has_producers {
        let count = picture.producers.len().min(MOST_PRODUCERS);
        scene.least_height = scene.least_height.max(count as f64 * LEAST_PRODUCER);
        let span = options.room.height.filter(|_| count > 1).unwrap_or(y).max(count as f64 * LEAST_PRODUCER).max(150.0);
        let each = (span / count.max(1) as f64).min(180.0);
        let top = (span - each * count as f64) / 2.0;
        let place = |(index, producer): (usize, &offsetlab_sim::view::ProducerView)| {
            (producer.id, Rect::new(0.0, top + index as f64 * each, PRODUCERS_WIDTH, each))
        };
        scene.producers = picture.producers.iter().take(count).enumerate().map(place).collect();
        scene.height = scene.height.max(span);
    }
    scene
}
