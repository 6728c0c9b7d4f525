//! One partition: its name, its tape, its lag, and with several groups a cursor for each.

use super::tape::{Metrics, TOP};
use crate::chip::{bands, pause_sign};
use crate::names::{brief_count, group_hue, hue, initials, lag_text};
use crate::shape::path_data;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{GroupId, MarkerKind, Offset, PartId, PartitionView, Picture, Seat, Tape, TopicView};

/// Everything that a row is drawn from, so that an unchanged one need not be drawn again.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub part: PartId,
    pub topic: String,
    pub number: u32,
    pub label: String,
    pub rect: Rect,
    pub label_width: f64,
    pub metrics: Metrics,
    pub(super) tape: Tape,
    pub(super) lag: Option<i64>,
    pub(super) hides_lag: bool,
    /// Subscribed or offline, and not being read.
    pub(super) is_stalled: bool,
    /// Its owner cannot read it, which is more than not having begun.
    pub(super) is_abandoned: bool,
    pub(super) offline: bool,
    pub(super) is_paused: bool,
    /// Its owner, or all who share it.
    pub(super) assignees: Vec<(Seat, String)>,
    /// Whether the owner is written out, as it is where no link shows it.
    pub(super) names_owner: bool,
    pub(super) cursors: Vec<Cursor>,
    pub(super) lane: f64,
}

/// One group's place in a partition that several read.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cursor {
    pub group: GroupId,
    pub name: String,
    pub shares: bool,
    /// For a share group, its start offset.
    pub committed: Option<Offset>,
    pub lag: Option<i64>,
    pub readers: Vec<(Seat, String)>,
}

impl Row {
    /// Yet to be given its room.
    pub(super) fn of(
        picture: &Picture,
        topic: &TopicView,
        view: &PartitionView,
        tape: &Tape,
        metrics: Metrics,
    ) -> Self {
        Self {
            part: view.part,
            topic: topic.name.clone(),
            number: view.number,
            label: format!("P{}", view.number),
            rect: Rect::default(),
            label_width: 0.0,
            metrics,
            tape: tape.clone(),
            lag: view.lag,
            hides_lag: false,
            is_stalled: (topic.subscribed && !view.is_read) || view.offline,
            is_abandoned: view.is_stalled || view.offline,
            offline: view.offline,
            is_paused: view.is_paused && !view.is_stalled,
            assignees: super::named(picture.consumers(), view.assignees()),
            names_owner: false,
            cursors: Vec::new(),
            lane: 0.0,
        }
    }

    /// The height, within the row, of the middle of its records.
    pub fn middle(&self) -> f64 {
        self.metrics.headroom() + TOP + self.metrics.cell_height / 2.0
    }

    /// A share group's window and locks in words.
    pub fn description(&self, words: &Catalogue) -> Option<String> {
        super::locks::description(&self.tape, words)
    }

    pub(super) fn assignee_names(&self) -> Vec<String> {
        self.assignees.iter().map(|(_, name)| name.clone()).collect()
    }

    /// How many share it, over a stripe in their colours.
    fn sharers(&self, baseline: f64, words: &Catalogue) -> Shape {
        let class = if self.is_abandoned { "owner unread" } else { "owner" };
        let width = super::OWNER_WIDTH - 10.0;
        let stripe = Rect::new(self.rect.width - width, baseline + 2.0, width, 4.0);
        let parts = vec![
            Shape::title(say!(words, "chip.shared", partition = &self.label, who = self.assignee_names())),
            Shape::text(class, self.rect.width - 2.0, baseline - 2.0, format!("×{}", self.assignees.len())),
            bands(self.assignees.iter().map(|assignee| assignee.0), stripe, 2.0),
        ];
        Shape::group("", parts)
    }

    pub fn draw(&self, words: &Catalogue) -> Vec<Shape> {
        let baseline = self.middle() + 5.0;
        let owner = self.assignees.first().filter(|_| self.assignees.len() == 1);
        let label = text::shortened(&self.label, 13.0 * text::BOLD, self.label_width);
        let owner_width = if self.names_owner { super::OWNER_WIDTH } else { 0.0 };
        let lag = match self.lag {
            _ if self.hides_lag => String::new(),
            Some(lag @ 100_000..) => brief_count(lag as u64, words),
            lag => lag_text(lag, words),
        };
        let mut tape = self.metrics.draw(&self.tape, words);
        // The words are placed for where a cursor ends up, so they do not slide with it.
        let (cursors, captions) = self.cursors.iter().enumerate().rev().map(|entry| self.cursor(entry, words)).unzip();
        tape.splice(1..1, [Shape::group("sliding", cursors), Shape::group("", captions)]);
        if self.is_paused {
            tape.push(self.pause_mark(words));
        }
        let mut shapes = vec![
            Shape::text(if self.names_owner { "number tinted" } else { "number" }, 0.0, baseline, label),
            Shape::group("tape", tape).at(Point::new(self.label_width, self.metrics.headroom())),
            Shape::text(
                if self.is_stalled && self.lag > Some(0) { "lag bad" } else { "lag" },
                self.rect.width - owner_width,
                baseline,
                lag,
            ),
        ];
        if let Some((_, name)) = owner.filter(|_| self.names_owner) {
            shapes.push(Shape::text(
                if self.is_abandoned { "owner unread" } else { "owner" },
                self.rect.width,
                baseline - 1.0,
                initials(name),
            ));
        }
        if self.names_owner && self.assignees.len() > 1 {
            shapes.push(self.sharers(baseline, words));
        }
        let state = match (self.offline, self.is_paused) {
            (true, _) => "offline",
            (_, true) => "on-pause",
            _ => "",
        };
        vec![Shape::group(&format!("{} {state}", owner.map(|owner| hue(owner.0)).unwrap_or_default()), shapes)]
    }

    /// At the position, which is where reading has stopped.
    fn pause_mark(&self, words: &Catalogue) -> Shape {
        let position = self.tape.markers.iter().find(|marker| marker.kind == MarkerKind::Position);
        let x = self.metrics.x_of(&self.tape, position.map_or(self.tape.end, |marker| marker.offset));
        let parts = vec![Shape::title(say!(words, "card.paused")), pause_sign()];
        Shape::group("", parts).at(Point::new(x, TOP + 2.0))
    }

    /// A line down from the committed offset to a bracket that spans the lag, and its words.
    fn cursor(&self, (index, cursor): (usize, &Cursor), words: &Catalogue) -> (Shape, Shape) {
        let metrics = &self.metrics;
        let is_large = self.lane >= 26.0;
        let top = metrics.bottom() + if is_large { 10.0 } else { 3.0 } + index as f64 * self.lane;
        let height = (self.lane - if is_large { 8.0 } else { 1.5 }).min(42.0);
        let (size, class) = match metrics.width {
            480.0.. if self.lane >= 46.0 => (20.0, "huge"),
            _ if is_large => (14.0, "large"),
            _ => (11.0, ""),
        };
        let x = cursor.committed.map_or(1.0, |offset| metrics.x_of(&self.tape, offset));
        let length = cursor.committed.map_or(0.0, |_| metrics.x_of(&self.tape, self.tape.end) - x);
        let baseline = top + height / 2.0 + size * 0.36;

        let name = text::shortened(&cursor.name, size * text::BOLD, metrics.width * 0.3);
        let lag = say!(words, "cursor.lag", lag = lag_text(cursor.lag, words));
        let [placed, unplaced] = match cursor.shares {
            true => ["cursor.started", "cursor.unstarted"],
            false => ["cursor.committed", "cursor.uncommitted"],
        };
        let wordings = match cursor.committed {
            Some(offset) => {
                let at = say!(words, placed, group = &name, offset = offset);
                let read = match &cursor.readers[..] {
                    _ if !is_large => None,
                    [] => None,
                    [(_, who)] => Some(say!(words, "cursor.read_by", text = &at, who = initials(who))),
                    several => Some(say!(words, "cursor.shared_by", text = &at, count = several.len())),
                };
                read.into_iter()
                    .chain(is_large.then_some(at))
                    .chain([format!("{name} {}", words.count(offset.0))])
                    .collect()
            }
            None => vec![say!(words, unplaced, group = &name), name.clone()],
        };
        let marks = vec![
            Shape::rect("bracket", Rect::new(0.0, top, length, height), 3.0),
            Shape::path(
                "",
                path_data(&[
                    ('M', &[0.0, if cursor.committed.is_some() { TOP - 3.0 } else { top }]),
                    ('V', &[top + height]),
                ]),
            ),
        ];
        let mut parts = Vec::new();
        // The words go inside a long bracket, and otherwise on whichever side has the room.
        let size = size * text::BOLD;
        let lag_width = text::width(&lag, size);
        let after = self.rect.width - self.label_width - x - length;
        if let Some(label) = text::first_fitting(wordings.clone(), size, length - lag_width - 24.0) {
            parts.push(Shape::text(class, 6.0, baseline, label));
            parts.push(Shape::text(&format!("{class} end"), length - 6.0, baseline, lag));
        } else {
            let has_lag_inside = lag_width + 8.0 <= length;
            let with_lag = |text: &String| {
                if has_lag_inside || cursor.lag.is_none() { text.clone() } else { format!("{text} · {lag}") }
            };
            // The line of a group further down and further behind would cross words under the partition's name.
            let is_crossed = self.cursors[index + 1..].iter().any(|lower| lower.committed < cursor.committed);
            let before = if is_crossed { x } else { x + self.label_width };
            let (side, at, room) = if x > after { ("end", -5.0, before) } else { ("", length + 6.0, after) };
            let label = text::first_fitting(wordings.iter().map(with_lag).chain(wordings.clone()), size, room - 8.0);
            parts.push(Shape::text(&format!("{class} {side}"), at, baseline, label.unwrap_or(name)));
            parts.extend(has_lag_inside.then(|| Shape::text(&format!("{class} end"), length - 4.0, baseline, lag)));
        }
        let placed = |kind, parts| {
            Shape::group(&format!("{kind} {}", group_hue(cursor.group)), parts)
                .keyed(cursor.group)
                .at(Point::new(x, 0.0))
        };
        (placed("cursor", marks), placed("cursor-words", parts))
    }
}
