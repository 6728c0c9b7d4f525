//! The Brokers scene of a figure: a row for each partition, with the end of each replica's log under its broker.

use super::headline::{Headline, both};
use super::{Block, Moment, key_entry};
use crate::offsets::legend::{self, Key};
use crate::offsets::tape::Metrics;
use crate::{Point, Rect, Shape, replicas, text};
use offsetlab_sim::Run;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{
    BrokerState, BrokerView, Cell, Look, PartId, PartitionView, ReplicaView, Replication, TopicView,
};
use std::cmp::Reverse;

/// With more partitions than this, only the few that are worst off are shown.
const MOST_ROWS: usize = 12;
const FEW_ROWS: usize = 6;
const ROW: f64 = 27.0;
const LEAST_SLOTS: usize = 3;
/// With narrower columns than this, a partition's replicas close ranks and name their brokers.
const LEAST_COLUMN: f64 = 72.0;
const TAG: f64 = 20.0;

fn copies(moment: &Moment, view: &PartitionView) -> impl Iterator<Item = ReplicaView> + use<> {
    moment.run.replication(view.part, LEAST_SLOTS).replicas.into_iter().flatten()
}

fn slots_of(replica: &ReplicaView) -> usize {
    replica.cells.iter().map(|cell| cell.slots).sum()
}

pub(super) fn headline(moment: &Moment) -> Headline {
    let words = moment.words;
    let brokers = moment.run.brokers(None);
    let partitions = || moment.frame.picture.partitions().map(|(_, view)| view);
    let down = brokers.iter().filter(|broker| broker.state != BrokerState::Up);
    let down: Vec<String> = down.map(|broker| broker.id.to_string()).collect();
    let count = |key, count: usize| (count > 0).then(|| say!(words, key, count = count));
    let behind = partitions().flat_map(|view| copies(moment, view)).filter(|replica| !replica.in_sync).count();
    let lost: u64 = moment.frame.picture.producers.iter().map(|producer| producer.totals.acked_lost).sum();
    let trouble = count("figure.offline", partitions().filter(|view| view.offline).count())
        .or(count("figure.acked_lost", lost as usize))
        .or(count("figure.out_of_sync", behind));
    // A dead broker's replicas count as in sync until it is fenced, which is no good news to tell.
    let (subject, outcome) = match down.is_empty() {
        true => (count("figure.brokers", brokers.len()), trouble.or(Some(say!(words, "figure.in_sync")))),
        false => (Some(say!(words, "figure.brokers_down", who = down)), trouble),
    };
    Headline { name: None, subject, outcome }
}

/// The outline that tells a leader and a replica that is out of sync, and its words.
fn mark(replica: &ReplicaView) -> Option<(&'static str, &'static str)> {
    match (replica.leads, replica.in_sync) {
        (true, _) => Some(("replica leads", "brokers.leader")),
        (false, false) => Some(("replica behind", "brokers.out_of_sync")),
        (false, true) => None,
    }
}

struct Table<'a> {
    brokers: Vec<BrokerView>,
    /// Whether each broker has a column of its own.
    has_columns: bool,
    left: f64,
    pitch: f64,
    metrics: Metrics,
    slots: usize,
    words: &'a Catalogue,
}

pub(super) fn draw(moment: &Moment, width: f64) -> Block {
    let run = moment.run;
    let picture = &moment.frame.picture;
    let words = moment.words;
    let mut shown: Vec<_> = picture.partitions().collect();
    let total = shown.len();
    if total == 0 {
        return Block::note(say!(words, "topic.none"), width);
    }
    if total > MOST_ROWS {
        shown.sort_by_cached_key(|(_, view)| {
            (!view.offline, Reverse(copies(moment, view).filter(|replica| !replica.in_sync).count()))
        });
        shown.truncate(FEW_ROWS);
    }
    let label = |(topic, view): &(&TopicView, &PartitionView)| match picture.topics.len() {
        1 => format!("P{}", view.number),
        _ => text::abridged(&format!("{}-{}", topic.name, view.number), 12.0 * text::BOLD, width * 0.2),
    };
    let left = shown.iter().map(|row| text::width(&label(row), 12.0 * text::BOLD)).fold(0.0, f64::max) + 6.0;
    let brokers = run.brokers(None);
    let has_columns = (width - left) / brokers.len() as f64 >= LEAST_COLUMN;
    let most_copies = shown.iter().map(|(_, view)| copies(moment, view).count()).max().unwrap_or(1);
    let pitch = (width - left) / if has_columns { brokers.len() } else { most_copies } as f64;
    let end = shown.iter().map(|(_, view)| view.end).max().unwrap_or_default();
    let metrics = Metrics::bare(f64::INFINITY, end, 17.0);
    let mut table = Table { brokers, has_columns, left, pitch, metrics, slots: LEAST_SLOTS, words };
    table.slots =
        (LEAST_SLOTS..).take_while(|&slots| metrics.length(slots) <= table.room()).last().unwrap_or(LEAST_SLOTS);

    let mut whole = Block::default();
    let mut marks = Vec::new();
    let mut cells = Vec::<Cell>::new();
    if has_columns {
        whole.add("brokers", table.head());
    }
    for row in &shown {
        let replication = table.replication(run, row.1.part);
        let class = if row.1.offline || replication.under_min_in_sync { "strong bad" } else { "strong" };
        let mut line =
            Block { shapes: vec![Shape::text(class, 0.0, 16.5, label(row)).keyed("name")], ..Block::default() };
        let held =
            replication.replicas.into_iter().zip(&table.brokers).filter_map(|(copy, broker)| Some((copy?, broker)));
        for (place, (replica, broker)) in held.enumerate() {
            let column = if has_columns { broker.id - 1 } else { place };
            line.add_at(
                &broker.id.to_string(),
                Point::new(left + column as f64 * pitch, 0.0),
                table.replica(&replica, broker),
            );
            marks.extend(mark(&replica));
            cells.extend(replica.cells);
        }
        line.text = vec![say!(words, "figure.named", name = &replication.label, text = line.text.join("; "))];
        whole.add(&replication.label, line);
    }
    marks.sort_unstable_by_key(|&mark| Reverse(mark));
    marks.dedup();
    let marks = marks
        .into_iter()
        .map(|(class, key)| (Shape::rect(class, Rect::new(1.0, 1.0, 18.0, 12.0), 3.0), say!(words, key)));
    // The plain look needs no words, and without them one that comes and goes has room on the same line.
    let looks = legend::of_cells(cells.iter())
        .into_iter()
        .filter(|&key| key != Key::Look(Look::Replicated))
        .map(|key| key_entry(key, words));
    whole.add("legend", Block::legend(marks.chain(looks), width));
    if shown.len() < total {
        whole.add("note", Block::note(say!(words, "figure.some", shown = shown.len(), count = total), width));
    }
    whole
}

impl Table<'_> {
    fn tag_width(&self) -> f64 {
        if self.has_columns { 0.0 } else { TAG }
    }

    /// For a replica's records.
    fn room(&self) -> f64 {
        self.pitch - self.tag_width()
    }

    /// A tape leaves a third of its slots for records above the high watermark, so this asks for as many as fit.
    fn replication(&self, run: &Run, part: PartId) -> Replication {
        let fits = |all: &Replication| all.replicas.iter().flatten().all(|replica| slots_of(replica) <= self.slots);
        let mut longer = (self.slots + 1..=self.slots.div_ceil(2) * 3).rev().map(|slots| run.replication(part, slots));
        longer.find(fits).unwrap_or_else(|| run.replication(part, self.slots))
    }

    fn head(&self) -> Block {
        let name = |(index, broker): (usize, &BrokerView)| {
            let name = say!(self.words, "brokers.name", id = broker.id);
            let condition = replicas::condition(broker).map(|(_, condition)| self.words.text(&condition));
            let class = if condition.is_some() { "bad" } else { "note" };
            let tag = say!(self.words, "poster.leader", id = broker.id);
            let wordings = [&name, &tag].map(|name| both(Some(name.clone()), condition.clone(), self.words));
            let line = text::first_fitting(wordings.into_iter().flatten(), 11.0, self.pitch - 6.0).unwrap_or(name);
            Shape::text(class, self.left + index as f64 * self.pitch + 4.0, 10.0, line)
        };
        Block { shapes: self.brokers.iter().enumerate().map(name).collect(), height: 15.0, text: Vec::new() }
    }

    fn replica(&self, replica: &ReplicaView, broker: &BrokerView) -> Block {
        let words = self.words;
        let length = self.metrics.length(self.slots);
        let scale = (self.room() / length).min(1.0);
        let used = self.metrics.length(slots_of(replica).max(1));
        let frame = Rect::new(self.tag_width() + 1.0, 1.0, used * scale - 5.0, ROW - 4.0);
        let at = Point::new(self.tag_width() - 4.0 * scale, frame.middle() - 12.5 * scale);
        let records = Shape::group("tape", self.metrics.cells(&replica.cells, words)).scaled_at(at, scale);
        let name = say!(words, "brokers.name", id = broker.id);
        let text = format!("{name} · {}", words.text(&replicas::caption(replica)));
        let mut shapes = vec![
            Shape::title(text.clone()),
            Shape::rect(mark(replica).map_or("replica", |mark| mark.0), frame, 6.0),
            Shape::group(if broker.state == BrokerState::Up { "" } else { "offline" }, vec![records]),
        ];
        if !self.has_columns {
            let class = if broker.state == BrokerState::Up { "small note end" } else { "small bad end" };
            shapes.push(Shape::text(class, TAG - 1.0, 16.0, say!(words, "poster.leader", id = broker.id)));
        }
        Block { shapes, height: ROW, text: vec![text] }
    }
}
