//! A group in a figure: its cards and chips without buttons or wires, over one line for the coordinator.

use super::coordinator::state_text;
use super::tier::Tier;
use super::{ButtonRoom, Holdings, Layout};
use crate::block::Block;
use crate::chip::{ChipSize, Lettering};
use crate::offsets::{Colouring, Map};
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{ConsumerView, Frame, PartId, Picture};
use std::collections::BTreeMap;

/// The coordinator's line, which is as high with every chip in it as with none.
const TRAY: f64 = 23.0;
const ASIDE: f64 = 11.5;
/// Chips keep their full lettering for as long as the cards stay within this many times the height asked for.
const STRETCH: f64 = 1.6;

fn layout<'a>(picture: &'a Picture, width: f64, words: &'a Catalogue) -> Option<Layout<'a>> {
    let group = picture.group.as_ref()?;
    Some(Layout { group, holdings: Holdings::of(picture), width, buttons: ButtonRoom::default(), words })
}

/// With cards that take about `height` or less, if that can be done.
pub fn draw(frame: &Frame, width: f64, height: f64, words: &Catalogue) -> Block {
    let Some(layout) = layout(&frame.picture, width, words) else { return Block::default() };
    let mut block = if layout.is_crowd() { layout.bare_crowd(frame, height) } else { layout.bare_cards(height) };
    block.text.push(state_text(layout.group, words));
    block
}

/// The chip of each partition that the group reads, at the origin, for a drawing that has no cards.
pub fn chips(picture: &Picture, words: &Catalogue) -> (ChipSize, BTreeMap<PartId, Shape>) {
    let layout = layout(picture, 0.0, words);
    let tokens = layout.iter().flat_map(|layout| layout.holdings.tokens.iter().map(move |token| (layout, token)));
    let size = ChipSize::fitting(Lettering::Full, tokens.clone().map(|(_, token)| &*token.label));
    let size = ChipSize { height: 18.0, ..size };
    (size, tokens.map(|(layout, token)| (token.view.part, layout.only_chip(token, size))).collect())
}

impl Layout<'_> {
    /// One that has gone stays for as long as it has ghosts to show.
    fn shown(&self) -> Vec<&ConsumerView> {
        self.group.consumers.iter().filter(|one| !one.has_gone || !self.holdings.places_of(one).is_empty()).collect()
    }

    /// Every card has room for its share and the ghosts of one more rebalance, so that few ever have to grow.
    fn card_height(&self, shown: &[&ConsumerView], tier: Tier) -> f64 {
        let total = self.holdings.tokens.len();
        let count = self.present().count().max(1);
        let expected = (total.div_ceil(count) + total.div_ceil(count + 1)).min(total);
        let size = self.chip_size(tier);
        let height = |one| self.card_plan(one, tier, size).height(self.holdings.places_of(one).len().max(expected), 0);
        shown.iter().copied().map(height).fold(0.0, f64::max)
    }

    fn bare_cards(&self, limit: f64) -> Block {
        let shown = self.shown();
        let need = |tier: Tier| shown.len().div_ceil(tier.columns) as f64 * (self.card_height(&shown, tier) + tier.gap);
        let needs: Vec<_> = Tier::bare_choices(self.width, shown.len()).map(|tier| (tier, need(tier))).collect();
        let (tier, top) = (needs.iter().find(|(tier, need)| *need <= limit && tier.lettering == Lettering::Full))
            .or_else(|| needs[1..].iter().find(|(_, need)| *need <= limit * STRETCH))
            .or_else(|| needs.iter().min_by(|a, b| a.1.total_cmp(&b.1)))
            .copied()
            .expect("there is always a tier");

        let size = self.chip_size(tier);
        let height = self.card_height(&shown, tier);
        let draw = |(index, consumer)| {
            let plan = self.card_plan(consumer, tier, size);
            let (column, row) = ((index % tier.columns) as f64, (index / tier.columns) as f64);
            plan.draw(Rect::new(column * (plan.width + tier.gap), row * (height + tier.gap), plan.width, height), true)
        };
        let cards: Vec<_> = shown.iter().copied().enumerate().map(draw).collect();
        let shelves = cards.iter().map(|card| (card.seat.id, card.shelf)).collect();
        let mut text: Vec<String> = cards.iter().map(|card| card.summary.clone()).collect();
        let unowned = self.holdings.tokens.iter().filter(|token| token.view.owner.is_none());
        let unowned: Vec<String> = unowned.map(|token| token.name.clone()).collect();
        let label = (!unowned.is_empty()).then(|| say!(self.words, "coordinator.tray"));
        let key = if self.group.shares() { "figure.unassigned" } else { "figure.unowned" };
        text.extend(label.is_some().then(|| say!(self.words, key, partitions = unowned)));

        let left = text::width(&say!(self.words, "coordinator.tray"), ASIDE) + 8.0;
        let room = self.width - left;
        let count = self.holdings.tokens.len();
        let tray_height = |scale: f64| size.block_height(count, room / scale) * scale;
        let scale = (2..=20).rev().map(|step| f64::from(step) / 20.0).find(|&scale| tray_height(scale) <= TRAY);
        let scale = scale.unwrap_or(0.1);
        let tray_place = |index| {
            let Point { x, y } = size.place(Point::default(), room / scale, index);
            (Point::new(left + x * scale, top + (TRAY - tray_height(scale)) / 2.0 + y * scale), scale)
        };
        let cards =
            cards.into_iter().map(|card| Shape::group("", card.shapes).keyed(card.seat.id).at(card.rect.corner()));
        let shapes = vec![
            Shape::group("", cards.collect()).keyed("cards"),
            self.bare_line(label, top),
            Shape::group("", self.chips(size, &shelves, tray_place)).keyed("chips"),
        ];
        Block { shapes, height: top + TRAY, text }
    }

    fn bare_crowd(&self, frame: &Frame, height: f64) -> Block {
        let map = Map::lay_out(frame, Rect::new(0.0, 0.0, self.width, height), Colouring::Owner);
        let unowned = self.holdings.unowned();
        let label = (unowned > 0).then(|| say!(self.words, "coordinator.tray_count", count = unowned));
        let roster = say!(self.words, "card.roster", count = self.present().count(), idle = self.group.totals.idle);
        let text = [roster].into_iter().chain(label.clone()).collect();
        let shapes = vec![Shape::group("", map.shapes).keyed("map"), self.bare_line(label, map.rect.height)];
        Block { shapes, height: map.rect.height + TRAY, text }
    }

    /// The words for partitions without an owner, or else the group's state.
    fn bare_line(&self, unowned: Option<String>, top: f64) -> Shape {
        let (class, line) = match unowned {
            Some(label) => ("aside alert", label),
            None => {
                let choices = [state_text(self.group, self.words)];
                ("aside", text::first_fitting(choices, ASIDE, self.width).unwrap_or(self.group.state.name().into()))
            }
        };
        Shape::text(class, 1.0, TRAY / 2.0 + 4.0, line).keyed("state").at(Point::new(0.0, top))
    }
}
