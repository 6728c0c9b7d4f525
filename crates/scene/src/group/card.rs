//! One consumer's card, without its chips, which lie over all the cards.

use super::Layout;
use super::tier::{Buttons, Tier};
use crate::chip::{ChipSize, face, pause_sign};
use crate::names::{hue, initials};
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::Cut;
use offsetlab_sim::message::{Arg, Catalogue};
use offsetlab_sim::view::{ConsumerView, Countdown, Health, PartitionView, Seat, Timeout};

const STATUS_SIZE: f64 = 12.0;
const LINE: f64 = 15.0;
const FINGER: f64 = 46.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub seat: Seat,
    pub name: String,
    pub running: bool,
    /// Whether it uses `assign()`, and so is no member.
    pub(super) is_standalone: bool,
    pub cut: Option<Cut>,
    pub rect: Rect,
    /// In the card's own coordinates.
    pub shapes: Vec<Shape>,
    /// What the shapes say, for those who cannot see them.
    pub summary: String,
    pub buttons: Buttons,
    /// The height of the middle of its buttons.
    pub buttons_at: f64,
    /// Whether its status runs on under them.
    pub has_status_line: bool,
    /// What its status leaves of the line under the buttons, in the panel's coordinates.
    pub(super) spare: Option<Rect>,
    /// Where its chips go.
    pub(super) shelf: Rect,
}

pub(super) struct Plan<'a> {
    layout: &'a Layout<'a>,
    consumer: &'a ConsumerView,
    tier: Tier,
    size: ChipSize,
    pub width: f64,
}

pub(super) fn countdown_text(countdown: Countdown, words: &Catalogue) -> String {
    let key = match countdown.timeout {
        Timeout::Session => "countdown.session",
        Timeout::Poll => "countdown.poll",
        Timeout::InitialDelay => "countdown.initial_delay",
        Timeout::Rebalance => "countdown.rebalance",
        Timeout::Startup => "countdown.startup",
    };
    say!(words, key, time = words.countdown(countdown.left))
}

/// A bar that drains along the lower edge of a box.
pub(super) fn countdown_bar(countdown: Countdown, within: Rect) -> Shape {
    let track = Rect::new(within.x + 8.0, within.bottom() - 4.5, within.width - 16.0, 3.0);
    let left = Rect { width: track.width * (countdown.left as f64 / countdown.of.max(1) as f64).min(1.0), ..track };
    Shape::group("countdown", vec![Shape::rect("track", track, 1.5), Shape::rect("left", left, 1.5)])
}

/// A cross where each severed link meets the card: the brokers' on the left, and the coordinator's on the right.
fn cut_marks(from: Cut, card: Rect) -> Shape {
    let ends = [(Cut::Brokers, -2.0), (Cut::Coordinator, card.width + 3.0)];
    let mark = |(_, x)| {
        let parts = vec![Shape::circle("", Point::default(), 6.5), Shape::path("", "M-2.5-2.5l5 5m0-5l-5 5".into())];
        Shape::group("severed", parts).at(Point::new(x, card.height / 2.0))
    };
    Shape::group("", ends.into_iter().filter(|&(end, _)| from == end || from == Cut::All).map(mark).collect())
}

impl<'a> Layout<'a> {
    pub(super) fn card_plan(&'a self, consumer: &'a ConsumerView, tier: Tier, size: ChipSize) -> Plan<'a> {
        let width = (self.width - tier.gutter(self.width) + tier.gap) / tier.columns as f64 - tier.gap;
        Plan { layout: self, consumer, tier, size, width }
    }
}

impl Plan<'_> {
    fn left(&self) -> f64 {
        self.tier.padding.max(4.0) + 2.0 * self.tier.face + if self.tier.status_line { 10.0 } else { 6.0 }
    }

    fn has_finger_buttons(&self) -> bool {
        self.layout.buttons.touch && self.tier.buttons != Buttons::None && self.layout.buttons.all > 0.0
    }

    /// The width between the face and the buttons.
    fn room(&self) -> f64 {
        let buttons = match self.tier.buttons {
            Buttons::All => self.layout.buttons.all,
            Buttons::Few => self.layout.buttons.few,
            Buttons::None => 0.0,
        };
        self.width - self.left() - buttons - 6.0
    }

    /// A name that its face cannot hold gets a line above the chips.
    fn name_height(&self) -> f64 {
        if self.tier.status_line && initials(&self.consumer.name) != self.consumer.name { LINE + 1.0 } else { 0.0 }
    }

    fn status(&self) -> String {
        let words = self.layout.words;
        let countdown = self.consumer.countdown.map(|countdown| format!(" · {}", countdown_text(countdown, words)));
        let status = match self.reads_on() {
            true => say!(words, "card.reads_on", status = self.consumer.status.clone()),
            false => words.text(&self.consumer.status),
        };
        status + &countdown.unwrap_or_default()
    }

    /// One that keeps partitions through a rebalance must not look paused.
    fn reads_on(&self) -> bool {
        let reads = |view: &PartitionView| view.assignee(self.consumer.seat).is_some_and(|own| own.is_read);
        self.consumer.health == Health::Rebalancing && self.layout.holdings.owned_by(self.consumer).any(reads)
    }

    fn status_lines(&self) -> Vec<String> {
        let status = self.status();
        let room = self.width - self.left() - 6.0;
        if text::width(&status, STATUS_SIZE) <= room {
            return vec![status];
        }
        status.split(" · ").flat_map(|part| text::wrapped(part, STATUS_SIZE, room)).collect()
    }

    pub fn height(&self, places: usize, status_lines: usize) -> f64 {
        let status = if self.tier.status_line { status_lines as f64 * LINE + 2.0 } else { 0.0 };
        let content =
            self.name_height() + self.size.block_height(places, self.room()).max(2.0 * self.tier.face.min(10.5));
        (content + status + 2.0 * self.tier.padding).max(if self.has_finger_buttons() { FINGER } else { 0.0 })
    }

    pub fn actual_height(&self, has_chips: bool) -> f64 {
        let places = if has_chips { self.layout.holdings.places_of(self.consumer).len() } else { 0 };
        let bar = if self.consumer.countdown.is_some() && self.tier.padding < 6.0 { 3.0 } else { 0.0 };
        self.height(places, self.status_lines().len()) + bar
    }

    pub fn draw(&self, rect: Rect, has_chips: bool) -> Card {
        let consumer = self.consumer;
        let tier = self.tier;
        let words = self.layout.words;
        let holdings = &self.layout.holdings;
        let places = if has_chips { holdings.places_of(consumer).len() } else { 0 };
        let block = self.size.block_height(places, self.room());
        let top = match tier.status_line {
            true => tier.padding + self.name_height() + (21.0 - block).max(0.0) / 2.0,
            false => (rect.height - block) / 2.0,
        };
        let shelf = Rect::new(self.left(), top, self.room(), block);
        let centre = Point::new(tier.padding.max(4.0) + tier.face, rect.height / 2.0);
        let corner = match (consumer.is_standalone, tier.status_line) {
            (true, _) => 0.0,
            (false, true) => 9.0,
            (false, false) => 7.0,
        };
        let mut shapes = vec![
            Shape::rect("outline", rect.local().inset(0.75), corner),
            face(consumer.seat, &consumer.name, centre, tier.face),
        ];
        shapes.extend(self.badge(centre));
        if self.name_height() > 0.0 {
            let name = text::shortened(&consumer.name, STATUS_SIZE * text::BOLD, self.room());
            shapes.push(Shape::text("strong", shelf.x, tier.padding + 11.0, name));
        }

        // Beside the chips goes as much as fits, the most important first.
        let used = if places > self.size.per_row(shelf.width) {
            shelf.width
        } else {
            places as f64 * (self.size.width + self.size.gap)
        };
        let held = say!(
            words,
            "card.partitions",
            count = if consumer.is_standalone { consumer.parts.len() } else { holdings.owned_by(consumer).count() }
        );
        let choices = match (tier.status_line, has_chips) {
            (true, _) => self.notes(),
            (false, true) => self.brief_statuses(),
            (false, false) => {
                let statuses = self.brief_statuses();
                statuses
                    .iter()
                    .map(|status| format!("{held} · {status}"))
                    .chain(statuses.clone())
                    .chain([held.clone()])
                    .collect()
            }
        };
        let beside = text::first_fitting(choices, STATUS_SIZE, shelf.width - used - 2.0).unwrap_or_default();
        let baseline = top + self.size.height / 2.0 + 4.0;
        shapes.push(match tier.status_line {
            true => Shape::text("aside end", shelf.right(), baseline, beside),
            false => Shape::text("status", shelf.x + used + 2.0, baseline, beside),
        });
        let mut spare = None;
        if tier.status_line {
            let first = (shelf.bottom() + LINE - 1.0).max(tier.padding + self.name_height() + 20.0 + LINE);
            let line =
                |(index, line): (usize, String)| Shape::text("status", shelf.x, first + index as f64 * LINE, line);
            let lines = self.status_lines();
            let end = shelf.x + lines.first().map_or(0.0, |line| text::width(line, STATUS_SIZE)) + 4.0;
            spare = Some(Rect::new(rect.x + end, rect.y + first - 11.0, rect.width - end - 6.0, LINE));
            shapes.push(Shape::group("", lines.into_iter().enumerate().map(line).collect()));
        }
        shapes.extend(consumer.countdown.map(|countdown| countdown_bar(countdown, rect.local())));
        let cut = consumer.cut.map(|(from, _)| from);
        shapes.extend(cut.map(|from| cut_marks(from, rect)));

        let health = match consumer.health {
            Health::Active => "",
            Health::Idle => "idle",
            Health::Rebalancing if self.reads_on() => "",
            Health::Rebalancing => "waiting",
            Health::Unwell | Health::Crashed => "unwell",
            Health::Stopped => "stopped",
        };
        let owned = holdings.places_of(consumer).iter().map(|&index| &holdings.tokens[index]);
        let owned: Vec<String> = owned
            .filter(|token| consumer.is_standalone || token.view.assignee(consumer.seat).is_some())
            .map(|token| token.name.clone())
            .collect();
        let status = match cut {
            Some(Cut::Coordinator) => say!(words, "card.cut_from_coordinator", status = self.status()),
            Some(Cut::Brokers) => say!(words, "card.cut_from_brokers", status = self.status()),
            Some(Cut::All) => say!(words, "card.cut_from_all", status = self.status()),
            None => self.status(),
        };
        let (kind, status) = match consumer.is_standalone {
            true => ("member outsider", format!("{}; {status}", say!(words, "card.no_member"))),
            false => ("member", status),
        };
        Card {
            seat: consumer.seat,
            name: consumer.name.clone(),
            running: consumer.running,
            is_standalone: consumer.is_standalone,
            cut,
            rect,
            shapes: vec![Shape::group(&format!("{kind} {} {health}", hue(consumer.seat)), shapes)],
            summary: say!(words, "card.summary", who = &consumer.name, partitions = owned, status = status),
            buttons: tier.buttons,
            buttons_at: if tier.status_line { tier.padding + 11.0 } else { rect.height / 2.0 },
            has_status_line: tier.status_line,
            spare,
            shelf: Rect { x: rect.x + shelf.x, y: rect.y + shelf.y, ..shelf },
        }
    }

    /// All of them, then fewer and fewer.
    fn notes(&self) -> Vec<String> {
        let consumer = self.consumer;
        let words = self.layout.words;
        let notes = [
            consumer.is_standalone.then(|| "assign()".into()),
            consumer.is_standalone.then(|| say!(words, "card.no_member")),
            consumer.leads.then(|| say!(words, "card.leader")),
            consumer.is_static.then(|| say!(words, "card.static")),
            consumer.epoch.map(|epoch| say!(words, "card.epoch", n = epoch.max(0) as u64)),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().collect();
        (1..=notes.len()).rev().map(|count| notes[..count].join(" · ")).collect()
    }

    /// The whole status, then shorter ways to say what matters in it.
    fn brief_statuses(&self) -> Vec<String> {
        let consumer = self.consumer;
        let words = self.layout.words;
        if let Some(old) = consumer.replaces.as_ref().filter(|_| consumer.health == Health::Stopped) {
            let briefly = ["card.replaces", "card.replaces_brief"].map(|key| say!(words, key, old = old));
            return [self.status(), words.text(&consumer.status)].into_iter().chain(briefly).collect();
        }
        let is_cramped = self.tier.columns > 1 || self.tier.is_bare;
        let word = match consumer.health {
            Health::Active if consumer.is_standalone => return self.notes(),
            // It changes with every record, which in a small card is only flicker.
            Health::Active if is_cramped && consumer.countdown.is_none() => return Vec::new(),
            Health::Rebalancing if self.reads_on() && is_cramped => return Vec::new(),
            Health::Rebalancing if self.reads_on() => None,
            Health::Idle if !consumer.paused.is_empty() => Some("card.paused"),
            Health::Idle => Some("card.idle"),
            Health::Rebalancing => Some("card.waiting"),
            Health::Crashed => Some("status.crashed"),
            _ => None,
        };
        let countdown = consumer.countdown.into_iter().flat_map(|countdown| {
            let key =
                if countdown.timeout == Timeout::Poll { "countdown.poll_brief" } else { "countdown.session_brief" };
            [
                countdown_text(countdown, words),
                say!(words, key, time = Arg::Duration(countdown.left.next_multiple_of(1_000_000))),
            ]
        });
        [self.status()]
            .into_iter()
            .chain(countdown)
            .chain([words.text(&consumer.status)])
            .chain(word.map(|key| say!(words, key)))
            .collect()
    }

    /// A sign on the face of one that is joining, or that a rebalance has left with nothing to read.
    fn badge(&self, face: Point) -> Option<Shape> {
        let consumer = self.consumer;
        let holdings = &self.layout.holdings;
        if consumer.health != Health::Rebalancing || holdings.owned_by(consumer).next().is_some() {
            return None;
        }
        let plus = || vec![Shape::circle("", Point::default(), 7.0), Shape::path("", "M-3.5 0h7M0 -3.5v7".into())];
        let sign =
            if holdings.places_of(consumer).is_empty() { Shape::group("sign new", plus()) } else { pause_sign() };
        let at = Point::new(face.x + self.tier.face * 0.8, face.y + self.tier.face * 0.78);
        Some(sign.scaled_at(at, (self.tier.face / 16.0).max(0.7)))
    }
}
