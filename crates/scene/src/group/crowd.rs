//! A group too large for chips: cards for the few members that matter now, and a square for each of the rest.

use super::coordinator::Desk;
use super::tier::Tier;
use super::{Layout, Panel, SECTION_GAP};
use crate::names::hue;
use crate::{Rect, Shape};
use offsetlab_sim::view::{ConsumerView, Found, Health};

const CARDS: usize = 4;
const ROSTER_AREA: f64 = 70.0;

impl Layout<'_> {
    pub(super) fn crowd(&self, found: Option<&Found>) -> Panel {
        let desk = Desk::new(self, None);
        let has_gained = |consumer: &ConsumerView| self.holdings.owned_by(consumer).any(|view| view.has_moved());
        let is_unwell = |consumer: &ConsumerView| matches!(consumer.health, Health::Crashed | Health::Unwell);
        let is_found = |consumer: &ConsumerView| found.is_some_and(|found| found.consumers.contains(&consumer.name));
        let mut ranked: Vec<&ConsumerView> = self.group.consumers.iter().collect();
        ranked.sort_by_cached_key(|&one| (!is_found(one), one.has_gone, !is_unwell(one), !has_gained(one)));
        ranked.truncate(CARDS);
        let (cards, top) = self.cards(&ranked, Tier::SLIM.within(self.width), None, desk.height() + SECTION_GAP);
        let mut panel = Panel { coordinator: desk.draw(), cards, height: top, ..Panel::default() };

        let members = &self.group.consumers;
        if members.len() > CARDS {
            let pitch = (self.width * ROSTER_AREA / members.len() as f64).sqrt().clamp(6.0, 20.0).floor();
            let columns = ((self.width / pitch) as usize).max(1);
            let square = |(index, consumer): (usize, &ConsumerView)| {
                let state = match consumer.health {
                    _ if consumer.has_gone => "gone",
                    Health::Crashed | Health::Unwell => "unwell",
                    _ if has_gained(consumer) => "gained",
                    _ if self.holdings.owned_by(consumer).next().is_none() => "idle",
                    _ => "",
                };
                let (x, y) = ((index % columns) as f64 * pitch, 20.0 + (index / columns) as f64 * pitch);
                let square = Shape::rect(
                    &format!("seat {} {state}", hue(consumer.seat)),
                    Rect::new(x + 1.0, y, pitch - 3.0, pitch - 3.0),
                    2.0,
                );
                Shape { children: vec![Shape::title(consumer.name.clone())], ..square }
                    .with("data-seat", consumer.seat.id)
            };
            let summary = say!(self.words, "card.roster", count = members.len(), idle = self.group.totals.idle);
            let shapes = vec![
                Shape::text("aside", 1.0, 13.0, summary),
                Shape::group("", members.iter().enumerate().map(square).collect()),
            ];
            let rect = Rect::new(0.0, top, self.width, 20.0 + members.len().div_ceil(columns) as f64 * pitch);
            panel.height = rect.bottom();
            panel.roster = Some((rect, shapes));
        }
        self.wired(Panel { least_height: panel.height, ..panel }, Tier::SLIM)
    }
}
