//! The coordinator: its broker, the group's state, whom it waits for, and the tray of partitions that have no owner.

use super::Layout;
use super::card::{countdown_bar, countdown_text};
use crate::chip::{ChipSize, face};
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{GroupProtocol, GroupState, GroupView, Wait};

const PADDING: f64 = 10.0;
const TRAY_TOP: f64 = 30.0;
const FACE: f64 = 10.0;

pub(super) struct Desk<'a> {
    layout: &'a Layout<'a>,
    /// Every partition has a place of its own here, so the tray does not change size in a rebalance.
    tray: Rect,
    chips: Option<(ChipSize, f64)>,
}

/// The group's state, with its generation or how far a rebalance has come.
pub(super) fn state_text(group: &GroupView, words: &Catalogue) -> String {
    let state = group.state.name();
    let n = group.totals.generation.max(0) as u64;
    match group.coordinator.wait {
        Some(Wait::JoinGroup { joined, members }) => {
            say!(words, "coordinator.joined", state = state, count = joined, members = members)
        }
        _ => say!(
            words,
            if group.protocol == GroupProtocol::Classic { "coordinator.generation" } else { "coordinator.epoch" },
            state = state,
            n = n
        ),
    }
}

impl<'a> Desk<'a> {
    pub fn new(layout: &'a Layout<'a>, size: Option<ChipSize>) -> Self {
        let left = PADDING + text::width(&say!(layout.words, "coordinator.tray"), 11.5) + 8.0;
        let waiting = ["coordinator.waits", "coordinator.silent"]
            .map(|key| text::width(&say!(layout.words, key), 11.5))
            .into_iter()
            .fold(0.0, f64::max)
            + 4.0 * FACE
            + 14.0;
        let width = layout.width - left - waiting - PADDING;
        let count = layout.holdings.tokens.len();
        let height_at = |size: ChipSize, scale: f64| size.block_height(count, width / scale) * scale;
        // One row if shrinking a little allows it, and otherwise as few as keep the chips legible.
        let scale = |size: ChipSize| {
            let scales = [(1.0, 21.0), (0.9, 21.0), (0.8, 21.0), (0.7, 21.0), (1.0, 36.0), (0.85, 36.0), (0.7, 36.0)];
            scales.into_iter().find(|&(scale, most)| height_at(size, scale) <= most).map_or(0.7, |found| found.0)
        };
        let chips = size.map(|size| (size, scale(size)));
        let height = chips.map_or(0.0, |(size, scale)| height_at(size, scale));
        Self { layout, tray: Rect::new(left, TRAY_TOP + (21.0 - height).max(0.0) / 2.0, width, height), chips }
    }

    pub fn height(&self) -> f64 {
        let countdown = if self.layout.group.coordinator.countdown.is_some() { 19.0 } else { 0.0 };
        self.tray.bottom().max(TRAY_TOP + 21.0) + 7.0 + countdown
    }

    pub fn tray_place(&self, index: usize) -> (Point, f64) {
        let Some((size, scale)) = self.chips else { return (self.tray.corner(), 1.0) };
        let point = size.place(Point::default(), self.tray.width / scale, index);
        (Point::new(self.tray.x + point.x * scale, self.tray.y + point.y * scale), scale)
    }

    pub fn draw(&self) -> (Rect, Vec<Shape>) {
        let layout = self.layout;
        let words = self.layout.words;
        let coordinator = &self.layout.group.coordinator;
        let rect = Rect::new(0.0, 0.0, layout.width, self.height());
        let class = if coordinator.broker.is_some() { "desk" } else { "desk down" };
        let mut shapes = vec![Shape::rect(class, rect.inset(0.5), 9.0)];
        shapes.extend(self.heading());

        let unowned = layout.holdings.unowned();
        let baseline = TRAY_TOP + 14.5;
        let room = self.tray.right() - PADDING;
        let all = if layout.group.shares() { "coordinator.all_assigned" } else { "coordinator.all_owned" };
        let stalled = layout.holdings.tokens.iter().filter(|token| token.view.is_stalled).count();
        let tray = match unowned {
            0 if layout.holdings.tokens.is_empty() => None,
            0 if stalled > 0 => {
                let wordings = ["coordinator.stalled", "coordinator.stalled_brief"];
                text::first_fitting(wordings.map(|key| say!(words, key, count = stalled)), 11.5, room)
            }
            0 => text::first_fitting([say!(words, all)], 11.5, room),
            _ if self.chips.is_some() => Some(say!(words, "coordinator.tray")),
            count => Some(say!(words, "coordinator.tray_count", count = count)),
        };
        shapes.push(Shape::text(
            if unowned + stalled > 0 { "aside alert" } else { "aside" },
            PADDING,
            baseline,
            tray.unwrap_or_default(),
        ));
        shapes.push(Shape::group("awaited", self.awaited(baseline)));
        if let Some(countdown) = coordinator.countdown {
            shapes.push(Shape::text("aside alert", PADDING, rect.bottom() - 10.0, countdown_text(countdown, words)));
            shapes.push(countdown_bar(countdown, rect));
        }
        (rect, shapes)
    }

    fn heading(&self) -> [Shape; 3] {
        let group = self.layout.group;
        let words = self.layout.words;
        let title = say!(words, "coordinator.title");
        let state = group.state.name();
        let after_title = PADDING + text::width(&title, 12.5 * text::BOLD) + 5.0;
        let places = match group.coordinator.broker {
            Some(id) => vec![
                say!(words, "coordinator.on_broker", id = id),
                say!(words, "term.broker", broker = id),
                format!("#{id}"),
            ],
            None => vec![say!(words, "coordinator.down")],
        };
        let full = state_text(group, words);
        let room = self.layout.width - PADDING - after_title - 22.0;
        let size = 11.0 * text::BOLD;
        let state = text::first_fitting([full], size, room - text::width(&places[places.len().min(2) - 1], 11.5))
            .unwrap_or(state.into());
        let width = text::width(&state, size) + 16.0;
        let place = text::first_fitting(places, 11.5, room + 16.0 - width).unwrap_or_default();
        let pill = Rect::new(self.layout.width - PADDING + 3.0 - width, 6.0, width, 19.0);
        let tone = match group.state {
            GroupState::Stable => "state good",
            GroupState::Empty | GroupState::Dead => "state",
            _ => "state busy",
        };
        [
            Shape::text("strong title", PADDING, 19.5, title),
            Shape::text(
                if group.coordinator.broker.is_some() { "aside" } else { "aside bad" },
                after_title,
                19.5,
                place,
            ),
            Shape::group(tone, vec![Shape::rect("", pill, 9.5), Shape::text("", pill.x + width / 2.0, 19.5, state)]),
        ]
    }

    /// "waits for" and up to two faces, or else their number.
    fn awaited(&self, baseline: f64) -> Vec<Shape> {
        let group = self.layout.group;
        let words = self.layout.words;
        let awaited = &group.coordinator.awaited;
        let right = self.layout.width - PADDING + 3.0;
        let reason = match group.coordinator.wait {
            Some(Wait::JoinGroup { .. }) => "coordinator.for_join",
            Some(Wait::SyncGroup) => "coordinator.for_sync",
            Some(Wait::Revocation) => "coordinator.for_revocation",
            Some(Wait::Heartbeat) => "coordinator.for_heartbeat",
            Some(Wait::MoreMembers) | None => return Vec::new(),
        };
        let names: Vec<String> = awaited.iter().map(|&id| self.layout.name_of(id).into()).collect();
        let mut shapes = vec![Shape::title(say!(words, reason, who = names))];
        let shown = if awaited.len() > 2 { 1 } else { awaited.len() };
        let start =
            right - awaited.len().min(2) as f64 * (2.0 * FACE + 2.0) - if awaited.len() > 10 { 10.0 } else { 0.0 };
        // A stable group waits for nobody. Its coordinator has only not heard from them.
        let label = if group.state == GroupState::Stable { "coordinator.silent" } else { "coordinator.waits" };
        shapes.push(Shape::text("aside alert end", start - 2.0, baseline, say!(words, label)));
        let members = awaited.iter().filter_map(|id| group.consumers.iter().find(|consumer| consumer.seat.id == *id));
        for (place, consumer) in members.take(shown).enumerate() {
            let centre = Point::new(start + 2.0 + FACE + place as f64 * (2.0 * FACE + 2.0), baseline - 4.0);
            shapes.push(face(consumer.seat, &consumer.name, centre, FACE));
        }
        if awaited.len() > shown {
            shapes.push(Shape::text(
                "aside alert",
                start + 2.0 * FACE + 5.0,
                baseline,
                format!("+{}", awaited.len() - shown),
            ));
        }
        shapes
    }
}
