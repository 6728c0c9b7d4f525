//! One assignor's column: its rule, the partitions as it goes through them, and what each member ends up with.

use super::Board;
use super::captions::assignor_name;
use super::progress::{Progress, Round, held_by, holds};
use super::strip::Strip;
use crate::chip::{ChipSize, Holder, Lettering, face};
use crate::names::hue;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::view::{ConsumerId, PartId, Participant, Presence, Working};
use std::collections::BTreeMap;

pub(super) const PADDING: f64 = 10.0;
const CAPTION_TOP: f64 = 39.0;
const LINE: f64 = 15.0;
const STRIP_TITLE: f64 = 15.0;
const TALLY: f64 = 32.0;
const SHELF_LEFT: f64 = 34.0;

/// The measures that all the columns share, so that they line up.
pub(super) struct Columns {
    pub width: f64,
    strip: Strip,
    size: ChipSize,
    strips_top: f64,
    boxes: Vec<Rect>,
    tally_top: f64,
    pub height: f64,
}

impl Board<'_> {
    fn present(&self) -> impl Iterator<Item = &Participant> {
        self.rebalance.members.iter().filter(|member| member.presence != Presence::Left && !self.is_crowded)
    }

    /// The heading of each of a working's strips, if it has more than one.
    fn strip_titles(&self, working: &Working) -> Vec<String> {
        match working.rounds.len() {
            _ if working.in_use && self.rebalance.has_target() && self.current.is_some() => {
                vec![say!(self.words, "working.target"), say!(self.words, "working.current")]
            }
            1 => vec![String::new()],
            rounds => (1..=rounds).map(|n| say!(self.words, "working.round", n = n)).collect(),
        }
    }

    /// Every partition that a member has at any step, so that each has a lasting place: what it ends with, then the rest.
    fn places(&self, working: &Working, member: &Participant) -> Vec<PartId> {
        let id = member.seat.id;
        let finished = Progress::after(working, None);
        let mut places: Vec<PartId> = held_by(&finished.owners, id).collect();
        let given = working.rounds.iter().flatten().filter(|step| step.rule.gives() && step.member == Some(id));
        for part in held_by(&self.rebalance.before, id).chain(given.flat_map(|step| step.parts.iter().copied())) {
            if !places.contains(&part) {
                places.push(part);
            }
        }
        places
    }

    pub(super) fn columns(&self, width: f64, height: Option<f64>) -> Columns {
        let inner = width - 2.0 * PADDING;
        let workings = &self.rebalance.workings;
        let strip = self.strip(inner);
        let lines = |working| {
            text::wrapped(&self.words.text(&self.caption(working, &Progress::after(working, None))), 12.0, inner).len()
        };
        let strips_top = CAPTION_TOP
            + workings.iter().map(lines).max().unwrap_or(0).max(if inner < 200.0 { 3 } else { 2 }) as f64 * LINE
            - 4.0;
        let strips = workings.iter().map(|working| self.strip_titles(working).len()).max().unwrap_or(1);
        let top = strips_top + strips as f64 * (strip.height + if strips > 1 { STRIP_TITLE } else { 0.0 }) + 2.0;

        let counts: Vec<usize> = (self.present())
            .map(|member| workings.iter().map(|working| self.places(working, member).len()).max().unwrap_or(0))
            .collect();
        let room = inner - SHELF_LEFT - 4.0;
        let sizes = [Lettering::Full, Lettering::Small]
            .map(|lettering| ChipSize::fitting(lettering, self.labels.values().map(String::as_str)));
        let need =
            |size: &ChipSize| counts.iter().map(|&count| size.block_height(count, room).max(18.0) + 11.0).sum::<f64>();
        let limit = height.map_or(260.0, |height| height - top - TALLY);
        let size = sizes.into_iter().find(|size| need(size) <= limit).unwrap_or(sizes[1]);
        let spare = height.map_or(4.0, |_| ((limit - need(&size)) / counts.len().max(1) as f64).clamp(0.0, 20.0));

        // Where a column runs on below the fold, the outcome goes at its top.
        let leads_with_tally = need(&size) > limit || self.is_crowded;
        let mut y = top + if leads_with_tally { TALLY } else { 0.0 };
        let place = |&count: &usize| {
            let rect = Rect::new(PADDING, y, inner, size.block_height(count, room).max(18.0) + 8.0 + spare * 0.7);
            y = rect.bottom() + 3.0 + spare * 0.3;
            rect
        };
        let boxes = counts.iter().map(place).collect();
        let (tally_top, height) = if leads_with_tally { (strips_top - 6.0, y + 6.0) } else { (y, y + TALLY) };
        let strips_top = strips_top + if leads_with_tally { TALLY } else { 0.0 };
        Columns { width, strip, size, strips_top, boxes, tally_top, height }
    }

    pub(super) fn column(&self, working: &Working, columns: &Columns) -> Shape {
        let words = self.words;
        let width = columns.width;
        let progress = Progress::after(working, self.step);
        let name = words.text(&assignor_name(working.assignor));
        let role = match working.in_use {
            _ if self.rebalance.is_of_share_group() => say!(words, "working.only_one"),
            true => say!(words, "working.in_use"),
            false => say!(words, "working.would_give"),
        };
        let role =
            text::first_fitting([role], 11.5, width - 2.0 * PADDING - text::width(&name, 13.5 * text::BOLD) - 4.0);
        let caption = text::wrapped(&words.text(&self.caption(working, &progress)), 12.0, width - 2.0 * PADDING);
        let line =
            |(index, line): (usize, String)| Shape::text("status", PADDING, CAPTION_TOP + index as f64 * LINE, line);
        let mut shapes = vec![
            Shape::rect("sheet", Rect::new(0.0, 0.0, width, columns.height).inset(0.75), 9.0),
            Shape::text("subheading", PADDING, 21.0, name),
            Shape::text("aside end", width - PADDING, 21.0, role.unwrap_or_default()),
            Shape::group("caption", caption.into_iter().enumerate().map(line).collect()),
        ];

        let titles = self.strip_titles(working);
        let owners = self.current.into_iter().flatten().map(|(&part, &owner)| (part, [owner].into())).collect();
        let current = Round { owners, ..Round::default() };
        let title_height = if titles.len() > 1 { STRIP_TITLE } else { 0.0 };
        let top_of =
            |index: usize| columns.strips_top + index as f64 * (columns.strip.height + title_height) + title_height;
        for (index, (title, round)) in titles.into_iter().zip(progress.rounds.iter().chain([&current])).enumerate() {
            let about = progress.step.filter(|step| step.0 == index).map_or(&[][..], |step| &step.1.parts);
            let mut strip = self.draw_strip(&columns.strip, round, about);
            strip.push(Shape::text("note small", 0.0, -4.0, title));
            shapes.push(Shape::group("strip", strip).at(Point::new(PADDING, top_of(index))));
        }
        shapes.extend(self.tally(&progress, columns));
        shapes.extend(self.members(working, &progress, columns, top_of(progress.step.map_or(0, |step| step.0))));
        let class = if working.in_use { "working in-use" } else { "working" };
        Shape::group(class, shapes).with("data-assignor", working.assignor.name())
    }

    fn tally(&self, progress: &Progress, columns: &Columns) -> [Shape; 3] {
        let before = &self.rebalance.before;
        let moved = before.keys().filter(|&&part| progress.has_moved(part, before)).count();
        let (count, key) = match progress.withheld.len() {
            0 => (moved, "working.moved"),
            withheld => (moved + withheld, "working.moving"),
        };
        let balance = match progress.balance(self.rebalance) {
            _ if !progress.is_finished || !progress.withheld.is_empty() => String::new(),
            (least, most) if least == most => say!(self.words, "working.each", count = least),
            (least, most) => say!(self.words, "working.each_between", least = least, most = most),
        };
        let baseline = columns.tally_top + 21.0;
        let figure = self.words.count(count as u64);
        [
            Shape::text(
                "aside",
                PADDING + text::width(&figure, 20.0 * text::BOLD) + 4.0,
                baseline,
                say!(self.words, key),
            ),
            Shape::text("tally", PADDING, baseline, figure),
            Shape::text("aside end", columns.width - PADDING, baseline, balance),
        ]
    }

    /// A chip that nobody has yet waits unseen in the strip at `strip_top`, and travels from there.
    fn members(&self, working: &Working, progress: &Progress, columns: &Columns, strip_top: f64) -> [Shape; 3] {
        let size = columns.size;
        let before = &self.rebalance.before;
        // A shared partition has a chip for each member, and any other has one that goes from member to member.
        let copy_for = |id: ConsumerId| self.rebalance.is_of_share_group().then_some(id);
        let mut boxes = Vec::new();
        let mut ghosts = Vec::new();
        let mut points = BTreeMap::new();
        for (member, rect) in self.present().zip(&columns.boxes) {
            let centre = Point::new(rect.x + 16.0, rect.middle());
            let parts = vec![Shape::rect("outline", *rect, 7.0), face(member.seat, &member.name, centre, 10.5)];
            boxes.push(Shape::group(&format!("member {}", hue(member.seat)), parts));
            let places = self.places(working, member);
            let room = rect.width - SHELF_LEFT - 4.0;
            let start = Point::new(rect.x + SHELF_LEFT, rect.middle() - size.block_height(places.len(), room) / 2.0);
            for (index, part) in places.into_iter().enumerate() {
                let point = size.place(start, room, index);
                if holds(&progress.owners, part, member.seat.id) {
                    points.insert((part, copy_for(member.seat.id)), (member, point));
                } else if holds(before, part, member.seat.id) {
                    let tooltip = say!(self.words, "chip.was", partition = &self.names[&part], who = &member.name);
                    ghosts.push(size.draw(&self.labels[&part], tooltip, Holder::Ghost, false).at(point));
                }
            }
        }
        let awaits = |part: PartId, id| {
            working.in_use
                && self.rebalance.has_target()
                && self.current.is_some_and(|current| current.get(&part) != Some(&id))
        };
        let chip = |(part, copy): (PartId, Option<ConsumerId>)| {
            let label = &self.labels[&part];
            let chip = match points.get(&(part, copy)) {
                Some(&(member, point)) => {
                    let holder = if awaits(part, member.seat.id) { Holder::Heir } else { Holder::Reader };
                    let chip = size.draw(
                        label,
                        self.tooltip(part, &[member.seat]),
                        holder(member.seat),
                        progress.has_moved(part, before) && !holds(before, part, member.seat.id),
                    );
                    chip.with("data-goes-to", &member.name).at(point)
                }
                None => {
                    let point = columns.strip.places[&part];
                    size.draw(label, String::new(), Holder::Nobody, false)
                        .with("opacity", 0)
                        .at(Point::new(PADDING + point.x, strip_top + point.y))
                }
            };
            chip.keyed(copy.map_or(part.to_string(), |id| format!("{part} {id}")))
                .with("data-partition", &self.names[&part])
        };
        let copies: Vec<_> = match self.rebalance.is_of_share_group() {
            true => {
                let ends = Progress::after(working, None).owners.into_iter();
                ends.flat_map(|(part, ids)| ids.into_iter().map(move |id| (part, Some(id)))).collect()
            }
            false => self.labels.keys().map(|&part| (part, None)).collect(),
        };
        let chips = copies.into_iter().filter(|_| !self.is_crowded).map(chip).collect();
        [Shape::group("", boxes), Shape::group("", ghosts), Shape::group("travelling", chips)]
    }
}
