//! The Assignment scene: who had what, then each assignor's working from that start, side by side.

mod captions;
mod column;
mod progress;
mod strip;

pub use captions::{assignor_name, title};

use crate::chip::{ChipSize, Holder, Lettering, face};
use crate::names::{initials, prefixes};
use crate::{Point, Room, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{ConsumerId, Owners, PartId, Participant, Presence, Rebalance, Seat};
use progress::{Progress, Round, held_by};
use std::collections::{BTreeMap, BTreeSet};

/// Beyond these the members' boxes give way to the strips alone, and the table of moves.
const MOST_CHIPS: usize = 128;
const MOST_MEMBERS: usize = 48;
const NARROWEST_COLUMN: f64 = 150.0;
const GAP: f64 = 8.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assignment {
    pub shapes: Vec<Shape>,
    pub height: f64,
    /// What the assignor in use has just done, in words.
    pub caption: String,
}

/// A partition whose members some assignor changes: its name, who had it, and who has it under each assignor.
#[derive(Clone, Debug, PartialEq)]
pub struct Transfer {
    pub partition: String,
    pub from: String,
    /// None where it stays.
    pub to: Vec<Option<String>>,
}

struct Board<'a> {
    rebalance: &'a Rebalance,
    /// How many steps have been taken, or None for all.
    step: Option<usize>,
    /// Who holds what now, to set against a target that is still in force.
    current: Option<&'a Owners>,
    labels: BTreeMap<PartId, String>,
    names: BTreeMap<PartId, String>,
    is_crowded: bool,
    words: &'a Catalogue,
}

/// The length of the longest working.
pub fn steps(rebalance: &Rebalance) -> usize {
    rebalance.workings.iter().map(progress::length).max().unwrap_or(0)
}

fn member(rebalance: &Rebalance, id: ConsumerId) -> Option<&Participant> {
    let members = &rebalance.members;
    members.binary_search_by_key(&id, |member| member.seat.id).ok().map(|index| &members[index])
}

fn names_of(rebalance: &Rebalance, ids: impl Iterator<Item = ConsumerId>) -> String {
    Vec::from_iter(ids.filter_map(|id| Some(&*member(rebalance, id)?.name))).join(", ")
}

pub fn transfers(rebalance: &Rebalance) -> Vec<Transfer> {
    let outcomes: Vec<Progress> = rebalance.workings.iter().map(|working| Progress::after(working, None)).collect();
    let name = |ids: &BTreeSet<ConsumerId>| names_of(rebalance, ids.iter().copied());
    let transfer = |topic: &str, &(part, number): &(PartId, u32)| {
        let from = rebalance.before.get(&part)?;
        let to = |outcome: &Progress| match outcome.owners.get(&part) {
            Some(to) => (to != from).then(|| name(to)),
            None => Some("…".into()),
        };
        Some(Transfer {
            partition: format!("{topic}-{number}"),
            from: name(from),
            to: outcomes.iter().map(to).collect(),
        })
    };
    let all = rebalance.topics.iter().flat_map(|(topic, parts)| parts.iter().filter_map(|part| transfer(topic, part)));
    all.filter(|transfer| transfer.to.iter().any(Option::is_some)).collect()
}

pub fn lay_out(
    rebalance: &Rebalance,
    step: Option<usize>,
    current: Option<&Owners>,
    room: Room,
    words: &Catalogue,
) -> Assignment {
    let prefixes = prefixes(&rebalance.topics.iter().map(|topic| &*topic.0).collect::<Vec<_>>());
    let mut labels = BTreeMap::new();
    let mut names = BTreeMap::new();
    for ((topic, parts), prefix) in rebalance.topics.iter().zip(prefixes) {
        labels.extend(parts.iter().map(|(part, number)| (*part, format!("{prefix}{number}"))));
        names.extend(parts.iter().map(|(part, number)| (*part, format!("{topic}-{number}"))));
    }
    let is_crowded = labels.len() > MOST_CHIPS || rebalance.members.len() > MOST_MEMBERS;
    // Nobody in a share group waits for anybody, so there is no way to a target to follow.
    let current = current.filter(|_| !rebalance.is_of_share_group());
    let board = Board { rebalance, step, current, labels, names, is_crowded, words };

    let (before, top) = board.before(room.width);
    let mut workings: Vec<_> = rebalance.workings.iter().collect();
    let fitting = (((room.width + GAP) / (NARROWEST_COLUMN + GAP)) as usize).max(1);
    let across = if fitting >= workings.len() { workings.len() } else { fitting.min(2) };
    if across < workings.len() {
        workings.sort_by_key(|working| !working.in_use);
    }
    let height = room.height.filter(|_| across == workings.len()).map(|height| height - top);
    let columns = board.columns((room.width + GAP) / across as f64 - GAP, height);
    let place = |index: usize| {
        Point::new(
            (index % across) as f64 * (columns.width + GAP),
            top + (index / across) as f64 * (columns.height + GAP),
        )
    };
    let drawn = workings.iter().enumerate().map(|(index, working)| board.column(working, &columns).at(place(index)));
    let in_use = rebalance.in_use();
    Assignment {
        shapes: [before].into_iter().chain(drawn).collect(),
        height: place(workings.len() - 1).y + columns.height,
        caption: words.text(&board.caption(in_use, &Progress::after(in_use, step))),
    }
}

impl Board<'_> {
    fn seat_of(&self, id: ConsumerId) -> Option<Seat> {
        member(self.rebalance, id).map(|member| member.seat)
    }

    fn initials_of(&self, id: ConsumerId) -> String {
        member(self.rebalance, id).map(|member| initials(&member.name)).unwrap_or_default()
    }

    fn tooltip(&self, part: PartId, seats: &[Seat]) -> String {
        match seats {
            [] => self.names[&part].clone(),
            _ => format!("{} → {}", self.names[&part], names_of(self.rebalance, seats.iter().map(|seat| seat.id))),
        }
    }

    /// Who had what, and the height that it takes.
    fn before(&self, width: f64) -> (Shape, f64) {
        let rebalance = self.rebalance;
        let label = say!(self.words, "working.before");
        let left = text::width(&label, 12.0 * text::BOLD) + 12.0;
        let mut shapes = vec![Shape::text("strong", 0.0, 17.0, label)];
        if rebalance.before.is_empty() {
            let key = if rebalance.is_of_share_group() { "working.nothing_shared" } else { "working.nothing_before" };
            shapes.push(Shape::text("status", left, 17.0, say!(self.words, key)));
            return (Shape::group("before", shapes), 30.0);
        }
        if self.is_crowded {
            let strip = self.strip(width - left);
            let round = Round { owners: rebalance.before.clone(), ..Round::default() };
            shapes.push(Shape::group("", self.draw_strip(&strip, &round, &[])).at(Point::new(left, 6.0)));
            return (Shape::group("before", shapes), strip.height.max(20.0) + 10.0);
        }
        let lettering = if self.labels.len() <= 12 { Lettering::Full } else { Lettering::Small };
        let size = ChipSize::fitting(lettering, self.labels.values().map(String::as_str));
        let pitch = size.width + size.gap - 1.0;
        let line = size.height.max(19.0) + 6.0;
        let (mut x, mut y) = (left, 13.0);
        let mut advance = |length: f64, keeps_together: f64| {
            if x + keeps_together.min(width - left) > width {
                x = left;
                y += line;
            }
            x += length;
            Point::new(x - length, y)
        };
        for member in &rebalance.members {
            let held: Vec<PartId> = held_by(&rebalance.before, member.seat.id).collect();
            let note = match member.presence {
                Presence::Joined => say!(self.words, "working.new"),
                Presence::Left => say!(self.words, "working.gone"),
                Presence::Stayed => String::new(),
            };
            let note_width = text::width(&note, 11.5);
            let at = advance(25.0, 25.0 + held.len() as f64 * pitch + note_width);
            shapes.push(face(member.seat, &member.name, Point::new(at.x + 10.5, at.y), 10.5));
            let holder = if member.presence == Presence::Left { Holder::Absentee } else { Holder::Reader };
            for part in held {
                let at = advance(pitch, pitch);
                shapes.push(
                    size.draw(&self.labels[&part], self.names[&part].clone(), holder(member.seat), false)
                        .at(Point::new(at.x, at.y - size.height / 2.0)),
                );
            }
            let at = advance(note_width + 14.0, note_width);
            shapes.push(Shape::text("aside", at.x, at.y + 4.0, note));
        }
        (Shape::group("before", shapes), y + 19.0)
    }
}
