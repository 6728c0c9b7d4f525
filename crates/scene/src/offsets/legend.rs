//! What a tape's looks and marks mean.

use super::locks;
use super::tape::{SMALL_FOOT, look_class};
use crate::names::hue_at;
use crate::{Point, Rect, Shape};
use offsetlab_sim::view::{Cell, Look, MarkerKind, Tape};
use std::collections::BTreeSet;

/// Something that a legend explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Look(Look),
    Commit,
    Position,
    Window,
    FullWindow,
    Deliveries,
}

impl Key {
    pub fn label(self) -> &'static str {
        match self {
            Self::Look(look) => look.label(),
            Self::Commit => "tape.key_commit",
            Self::Position => "tape.key_position",
            Self::Window => "tape.key_window",
            Self::FullWindow => "tape.key_full_window",
            Self::Deliveries => "tape.key_deliveries",
        }
    }

    /// In a box of 20 by 14.
    pub fn swatch(self) -> Shape {
        let body = Rect::new(1.0, 1.0, 18.0, 12.0);
        let window = |class| {
            let brackets = locks::bracket(3.0, 1.0..13.0, 4.0) + &locks::bracket(17.0, 1.0..13.0, -4.0);
            Shape::group(class, vec![Shape::path("", brackets)])
        };
        match self {
            Self::Look(look) => {
                let is_locked = matches!(look, Look::Acquired | Look::Unacknowledged);
                let parts = [Shape::rect("", body, 3.0)].into_iter().chain(is_locked.then(|| locks::bar(0.6, body)));
                Shape::group(&format!("swatch {}", look_class(look)), parts.collect())
            }
            Self::Commit => Shape::group("marker", vec![Shape::path("", format!("M15 1V12{SMALL_FOOT}"))]),
            Self::Position => {
                Shape::group(&format!("marker position {}", hue_at(0)), vec![Shape::path("", "M16 1V13".into())])
            }
            Self::Window => window("marker bound"),
            Self::FullWindow => window("marker bound full"),
            Self::Deliveries => Shape::group("", vec![locks::count_badge(2, Point::new(12.0, 7.0))]),
        }
    }
}

fn keys(mut looks: BTreeSet<Look>) -> Vec<Key> {
    // The two look the same, and a topic that the group does not read is unread.
    if looks.contains(&Look::Unread) {
        looks.remove(&Look::Replicated);
    }
    looks.into_iter().map(Key::Look).collect()
}

pub fn of_cells<'a>(cells: impl Iterator<Item = &'a Cell>) -> Vec<Key> {
    keys(cells.map(|cell| cell.look).collect())
}

/// For tapes that have no room to name their markers.
pub fn of_markers<'a>(tapes: impl Iterator<Item = &'a Tape>) -> Vec<Key> {
    let markers = tapes.filter(|tape| !tape.cells.is_empty()).flat_map(|tape| &tape.markers);
    let keys = markers.filter_map(|marker| match marker.kind {
        MarkerKind::Committed => Some(Key::Commit),
        MarkerKind::Position => Some(Key::Position),
        _ => None,
    });
    Vec::from_iter(BTreeSet::from_iter(keys))
}

/// What is there, and with `usual` the looks that come and go with every record.
pub fn of_tapes<'a>(tapes: impl Iterator<Item = &'a Tape> + Clone, usual: bool) -> Vec<Key> {
    let cells = tapes.clone().flat_map(|tape| &tape.cells);
    let mut looks: BTreeSet<Look> = cells.clone().map(|cell| cell.look).collect();
    let shared = tapes.clone().filter_map(|tape| tape.locking.as_ref());
    if usual && !looks.is_empty() {
        match shared.clone().next() {
            Some(locking) => {
                looks.extend([Look::Acknowledged, Look::Acquired, Look::Unread]);
                looks.extend(locking.has_batches.then_some(Look::Unacknowledged));
            }
            None => looks.extend([Look::Committed, Look::Processed, Look::InHand, Look::Unread]),
        }
    }
    let mut markers = tapes.filter(|tape| !tape.cells.is_empty()).flat_map(|tape| &tape.markers);
    let has_window = markers.any(|marker| marker.kind == MarkerKind::WindowStart);
    let marks = [
        (Key::Window, has_window && shared.clone().any(|locking| !locking.is_full)),
        (Key::FullWindow, has_window && shared.clone().any(|locking| locking.is_full)),
        (Key::Deliveries, cells.clone().any(|cell| cell.deliveries > 1)),
    ];
    keys(looks).into_iter().chain(marks.into_iter().filter_map(|(key, is_there)| is_there.then_some(key))).collect()
}
