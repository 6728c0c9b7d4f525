//! A group's panel: the coordinator with its tray, a card for each consumer, and a chip for each partition on one of them.

pub(crate) mod bare;
mod card;
mod coordinator;
mod crowd;
mod gone;
mod tier;
mod wires;

pub use card::Card;
pub use gone::Gone;
pub use tier::{ButtonRoom, Buttons};
pub use wires::Parcel;

use crate::chip::{ChipSize, Holder};
use crate::names::prefixes;
use crate::{Point, Rect, Room, Shape};
use coordinator::Desk;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{Assignee, ConsumerId, ConsumerView, Frame, GroupView, PartitionView, Picture};
use std::collections::BTreeMap;
use tier::Tier;

/// Beyond these a group is a crowd, whose partitions the map shows instead of chips.
const MOST_CHIPS: usize = 200;
const MOST_CARDS: usize = 48;
const SECTION_GAP: f64 = 7.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    pub coordinator: (Rect, Vec<Shape>),
    pub cards: Vec<Card>,
    /// For each card.
    wires: Vec<wires::Wire>,
    /// The wires as they are drawn.
    pub lines: Vec<Shape>,
    pub gone: Gone,
    /// Every member of a crowd as a small square.
    pub roster: Option<(Rect, Vec<Shape>)>,
    /// In the panel's own coordinates, the ghosts and then the chips.
    pub chips: Vec<Shape>,
    /// Whether the cards stand in one column, where links can reach them.
    pub takes_links: bool,
    pub height: f64,
    /// The least that it could do with.
    pub least_height: f64,
}

struct Token<'a> {
    /// As Kafka writes it: `orders-4`.
    name: String,
    label: String,
    view: &'a PartitionView,
}

/// The group's partitions, and each consumer's places for them.
struct Holdings<'a> {
    tokens: Vec<Token<'a>>,
    /// What a consumer has kept, then what has arrived, and last the ghosts of what has left.
    places: BTreeMap<ConsumerId, Vec<usize>>,
}

impl<'a> Holdings<'a> {
    fn of(picture: &'a Picture) -> Self {
        let topics: Vec<_> = picture.topics.iter().filter(|topic| topic.subscribed).collect();
        let prefixes = prefixes(&topics.iter().map(|topic| &*topic.name).collect::<Vec<_>>());
        let mut tokens = Vec::new();
        for (topic, prefix) in topics.iter().zip(prefixes) {
            tokens.extend(topic.partitions.iter().map(|view| Token {
                name: format!("{}-{}", topic.name, view.number),
                label: format!("{prefix}{}", view.number),
                view,
            }));
        }
        let mut places: BTreeMap<ConsumerId, Vec<usize>> = BTreeMap::new();
        let kept =
            tokens.iter().map(|Token { view, .. }| view.owner.filter(|_| view.sharers.is_empty() && !view.has_moved()));
        let arrivals = tokens.iter().map(|Token { view, .. }| view.owner.filter(|_| view.has_moved()));
        let ghosts = tokens
            .iter()
            .map(|Token { view, .. }| view.origin.filter(|&seat| view.sharers.is_empty() && view.owner != Some(seat)));
        for (index, seat) in kept.enumerate().chain(arrivals.enumerate()).chain(ghosts.enumerate()) {
            if let Some(seat) = seat {
                places.entry(seat.id).or_default().push(index);
            }
        }
        for (index, token) in tokens.iter().enumerate() {
            token.view.sharers.iter().for_each(|sharer| places.entry(sharer.seat.id).or_default().push(index));
        }
        // One that uses `assign()` reads its partitions whoever owns them.
        for consumer in picture.consumers().iter().filter(|consumer| consumer.is_standalone && consumer.running) {
            let held = (0..tokens.len()).filter(|&index| consumer.parts.contains(&tokens[index].view.part));
            places.insert(consumer.seat.id, held.collect());
        }
        Self { tokens, places }
    }

    fn places_of(&self, consumer: &ConsumerView) -> &[usize] {
        self.places.get(&consumer.seat.id).map_or(&[], Vec::as_slice)
    }

    fn owned_by(&self, consumer: &ConsumerView) -> impl Iterator<Item = &PartitionView> {
        let views = self.places_of(consumer).iter().map(|&index| self.tokens[index].view);
        let seat = consumer.seat;
        views.filter(move |view| view.assignee(seat).is_some())
    }

    fn unowned(&self) -> usize {
        self.tokens.iter().filter(|token| token.view.owner.is_none()).count()
    }
}

/// Everything that laying the panel out goes by.
struct Layout<'a> {
    group: &'a GroupView,
    holdings: Holdings<'a>,
    width: f64,
    buttons: ButtonRoom,
    words: &'a Catalogue,
}

pub fn lay_out(frame: &Frame, room: Room, buttons: ButtonRoom, words: &Catalogue) -> Panel {
    let Some(group) = &frame.picture.group else { return Panel::default() };
    let layout = Layout { group, holdings: Holdings::of(&frame.picture), width: room.width, buttons, words };
    let present = layout.present().count();
    if layout.is_crowd() {
        return layout.crowd(frame.found.as_ref());
    }
    let needs: Vec<(Tier, f64)> = Tier::choices(room, present, buttons).map(|tier| (tier, layout.need(tier))).collect();
    let (smallest, least) = needs.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is always a tier");
    let limit = room.height.unwrap_or(Tier::LONGEST_PANEL);
    let (tier, need) = needs.iter().copied().find(|(_, need)| *need <= limit).unwrap_or((smallest, least));
    let panel = layout.panel(tier);
    // A status that wraps can take more than was planned for.
    Panel {
        least_height: if panel.height > need.max(limit - 1.0) { panel.height } else { least.min(panel.height) },
        ..panel
    }
}

impl Layout<'_> {
    fn present(&self) -> impl Iterator<Item = &ConsumerView> {
        self.group.consumers.iter().filter(|consumer| !consumer.has_gone)
    }

    fn is_crowd(&self) -> bool {
        self.holdings.tokens.len() > MOST_CHIPS || self.present().count() > MOST_CARDS
    }

    fn chip_size(&self, tier: Tier) -> ChipSize {
        ChipSize::fitting(tier.lettering, self.holdings.tokens.iter().map(|token| &*token.label))
    }

    /// The height that a tier needs at the worst point of a rebalance, so that it need not change half-way.
    fn need(&self, tier: Tier) -> f64 {
        let size = self.chip_size(tier);
        let present = self.present().count();
        let total = self.holdings.tokens.len();
        let fair = total.div_ceil(present.max(1));
        let heights: Vec<f64> = self
            .present()
            .map(|consumer| {
                let places = self.holdings.places_of(consumer).len().max((2 * fair).min(total));
                self.card_plan(consumer, tier, size).height(places, 1)
            })
            .collect();
        let cards: f64 =
            heights.chunks(tier.columns).map(|row| row.iter().copied().fold(0.0, f64::max) + tier.gap).sum();
        Desk::new(self, Some(size)).height() + SECTION_GAP + cards + self.gone(size, 0.0).0.height
    }

    /// Returns the cards from `top` down, and where they end.
    fn cards(&self, consumers: &[&ConsumerView], tier: Tier, size: Option<ChipSize>, top: f64) -> (Vec<Card>, f64) {
        let mut cards = Vec::new();
        let mut y = top;
        for row in consumers.chunks(tier.columns) {
            let plans: Vec<_> =
                row.iter().map(|one| self.card_plan(one, tier, size.unwrap_or(self.chip_size(tier)))).collect();
            let height = plans.iter().map(|plan| plan.actual_height(size.is_some())).fold(0.0, f64::max);
            for (column, plan) in plans.iter().enumerate() {
                let rect = Rect::new(column as f64 * (plan.width + tier.gap), y, plan.width, height);
                cards.push(plan.draw(rect, size.is_some()));
            }
            y += height + tier.gap;
        }
        (cards, y)
    }

    fn panel(&self, tier: Tier) -> Panel {
        let size = self.chip_size(tier);
        let desk = Desk::new(self, Some(size));
        let mut present: Vec<&ConsumerView> = self.present().collect();
        // In a grid, making room beside the old card would move every later chip, as though a rebalance had.
        present.sort_by_key(|consumer| tier.columns > 1 && consumer.replaces.is_some());
        let (cards, y) = self.cards(&present, tier, Some(size), desk.height() + SECTION_GAP);
        let (gone, mut shelves) = self.gone(size, y);
        shelves.extend(cards.iter().map(|card| (card.seat.id, card.shelf)));

        let panel = Panel {
            coordinator: desk.draw(),
            height: y + gone.height,
            cards,
            gone,
            chips: self.chips(size, &shelves, |index| desk.tray_place(index)),
            takes_links: tier.columns == 1,
            ..Panel::default()
        };
        self.wired(panel, tier)
    }

    /// The ghosts, and then the chips: each on its owner's shelf, or else at its place and scale in the tray.
    fn chips(
        &self,
        size: ChipSize,
        shelves: &BTreeMap<ConsumerId, Rect>,
        tray_place: impl Fn(usize) -> (Point, f64),
    ) -> Vec<Shape> {
        let place_on = |consumer: ConsumerId, token: usize| {
            let shelf = shelves.get(&consumer)?;
            let places = self.holdings.places.get(&consumer)?;
            Some(size.place(shelf.corner(), shelf.width, places.iter().position(|&index| index == token)?))
        };
        let mut ghosts = Vec::new();
        let mut chips = Vec::new();
        let outsiders: Vec<_> = self.present().filter(|consumer| consumer.is_standalone && consumer.running).collect();
        for (index, Token { name, label, view }) in self.holdings.tokens.iter().enumerate() {
            // The chip itself is with the owner, so these have copies, which do not travel.
            for outsider in outsiders.iter().filter(|outsider| view.owner != Some(outsider.seat)) {
                let Some(point) = place_on(outsider.seat.id, index) else { continue };
                let (holder, key) = match outsider.paused.contains(&view.part) {
                    true => (Holder::Pauser(outsider.seat), "chip.paused"),
                    false => (Holder::Reader(outsider.seat), "chip.read"),
                };
                let tooltip = say!(self.words, key, partition = name, who = &outsider.name);
                ghosts.push(
                    size.draw(label, tooltip, holder, false)
                        .keyed(format!("{name} copy {}", outsider.seat.id))
                        .at(point),
                );
            }
            let origin = view.origin.filter(|&seat| outsiders.iter().all(|outsider| outsider.seat != seat));
            if let Some((origin, point)) = origin.and_then(|seat| Some((seat, place_on(seat.id, index)?))) {
                let tooltip = say!(self.words, "chip.was", partition = name, who = self.name_of(origin.id));
                ghosts.push(
                    size.draw(label, tooltip, Holder::Ghost, false).keyed(format!("{name} {}", origin.id)).at(point),
                );
            }
            // The first of those who share it has the chip that travels.
            let token = &self.holdings.tokens[index];
            let first = view.assignees().next();
            for sharer in view.assignees().skip(1) {
                let copy = self.chip(token, Some(sharer), size).keyed(format!("{name} copy {}", sharer.seat.id));
                ghosts.extend(place_on(sharer.seat.id, index).map(|point| copy.at(point)));
            }
            let (point, scale): (Point, f64) = match first.and_then(|first| place_on(first.seat.id, index)) {
                Some(point) => (point, 1.0),
                None => tray_place(index),
            };
            chips.push(self.chip(token, first, size).scaled_at(point, scale));
        }
        vec![Shape::group("sliding", ghosts), Shape::group("travelling", chips)]
    }

    fn wired(&self, panel: Panel, tier: Tier) -> Panel {
        let gutter = tier.gutter(self.width);
        let wires = wires::lay(&panel.cards, panel.coordinator.0, gutter);
        let lines = wires.iter().zip(&panel.cards).filter_map(|(wire, card)| wire.draw(card, self.width - gutter));
        Panel { lines: vec![Shape::group("stretching", lines.collect())], wires, ..panel }
    }

    /// A partition's chip as one of its assignees has it.
    fn chip(&self, Token { name, label, view }: &Token, assignee: Option<Assignee>, size: ChipSize) -> Shape {
        let shares = self.group.shares();
        let (holder, key) = match assignee {
            Some(one) if view.is_paused && !one.is_stalled => (Holder::Pauser(one.seat), "chip.paused"),
            Some(one) if one.is_read => (Holder::Reader(one.seat), "chip.read"),
            Some(one) if one.is_stalled && shares => (Holder::Absentee(one.seat), "chip.sharer_stalled"),
            Some(one) if one.is_stalled => (Holder::Absentee(one.seat), "chip.stalled"),
            Some(one) => (Holder::Heir(one.seat), "chip.given"),
            None => (Holder::Nobody, if shares { "chip.unassigned" } else { "chip.free" }),
        };
        let owner = assignee.map(|one| self.name_of(one.seat.id));
        let tooltip = say!(self.words, key, partition = name, who = owner.unwrap_or_default());
        let chip = size.draw(label, tooltip, holder, view.has_moved()).keyed(name).with("data-chip", name);
        owner.into_iter().fold(chip, |chip, owner| chip.with("data-owner", owner))
    }

    /// The one chip of a partition, where there are no cards to give each of its assignees their own.
    fn only_chip(&self, token: &Token, size: ChipSize) -> Shape {
        let Token { name, label, view } = token;
        if view.sharers.len() < 2 {
            return self.chip(token, view.assignees().next(), size);
        }
        let seats = view.sharers.iter().map(|sharer| sharer.seat);
        let who: Vec<String> = seats.clone().map(|seat| self.name_of(seat.id).into()).collect();
        let tooltip = say!(self.words, "chip.shared", partition = name, who = who);
        size.draw_shared(label, tooltip, seats).keyed(name).with("data-chip", name)
    }

    fn name_of(&self, id: ConsumerId) -> &str {
        self.group.consumers.iter().find(|consumer| consumer.seat.id == id).map_or("", |consumer| &consumer.name)
    }
}
