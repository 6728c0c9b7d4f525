//! The line from each card to the coordinator, and the messages that travel along it.

use super::{Card, Panel};
use crate::names::hue;
use crate::shape::path_data;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::protocol::{Api, Cut, ErrorCode};
use offsetlab_sim::view::protocol::{Leg, Letter, Passage};

const BEND: f64 = 6.0;
const MOST_PITCH: f64 = 16.0;
const NAME_SIZE: f64 = 10.5 * text::BOLD;

/// The way from the right edge of a card to the lower edge of the coordinator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wire {
    card: Point,
    desk: Point,
}

/// A message, to be sent along a path once.
#[derive(Clone, Debug, PartialEq)]
pub struct Parcel {
    pub class: String,
    /// Empty for a routine one, which is only a sign.
    pub name: &'static str,
    pub path: String,
    /// Where its name is written meanwhile: on its consumer's card, if that has the room.
    pub tag: Option<Rect>,
}

/// Each card's, in the gutter beside the cards. The lowest card has the outermost, so none cross.
pub(super) fn lay(cards: &[Card], desk: Rect, gutter: f64) -> Vec<Wire> {
    let pitch = ((gutter - 14.0) / cards.len().max(1) as f64).clamp(0.0, MOST_PITCH);
    let first = desk.right() - gutter / 2.0 - pitch * (cards.len().max(1) - 1) as f64 / 2.0 - 2.0;
    let wire = |(index, card): (usize, &Card)| Wire {
        card: Point::new(card.rect.right(), card.rect.middle()),
        desk: Point::new(first + index as f64 * pitch, desk.bottom()),
    };
    cards.iter().enumerate().map(wire).collect()
}

impl Wire {
    fn path(self) -> String {
        let Self { card, desk } = self;
        let bend = BEND.min(self.desk.x - self.card.x).max(0.0);
        let corner = ('Q', &[desk.x, card.y, desk.x, card.y - bend][..]);
        path_data(&[('M', &[card.x, card.y]), ('H', &[desk.x - bend]), corner, ('V', &[desk.y])])
    }

    /// Only a card at the edge has its wire drawn, since another's would cross its neighbours.
    pub(super) fn draw(self, card: &Card, edge: f64) -> Option<Shape> {
        let is_shown = card.running && card.rect.right() > edge - 1.0 && self.desk.x > self.card.x;
        let class = match card.cut {
            Some(Cut::Coordinator | Cut::All) => "line cut",
            // Only its commits go this way.
            _ if card.is_standalone => "line loose",
            _ => "line",
        };
        is_shown.then(|| Shape::path(class, self.path()).keyed(card.seat.id))
    }
}

impl Panel {
    /// None if its consumer has no card.
    pub fn parcel(&self, letter: &Letter) -> Option<Parcel> {
        let (card, wire) = self.cards.iter().zip(&self.wires).find(|(card, _)| card.seat.id == letter.id.consumer)?;
        let is_trouble = letter.error.is_some_and(|error| error != ErrorCode::MemberIdRequired);
        let (look, name) = match letter.api {
            Api::Heartbeat | Api::ConsumerGroupHeartbeat | Api::ShareGroupHeartbeat if letter.is_routine => {
                ("beat", "")
            }
            _ if letter.is_routine => ("commit", ""),
            api => (if is_trouble { "named bad" } else { "named" }, letter.error.map_or(api.name(), ErrorCode::name)),
        };
        // A name is wider than the gutter, and would cover the cards' buttons if it travelled.
        let width = text::width(name, NAME_SIZE) + 8.0;
        let spare = card.spare.filter(|spare| !name.is_empty() && width <= spare.width);
        let leg = if letter.leg == Leg::Response { "back" } else { "" };
        let passage = if letter.passage == Passage::Direct { "" } else { "held" };
        Some(Parcel {
            class: format!("{look} {leg} {passage} {}", hue(card.seat)),
            name,
            path: wire.path(),
            tag: spare.map(|spare| Rect { x: spare.right() - width, width, ..spare }),
        })
    }
}
