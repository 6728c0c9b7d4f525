//! The history as the page draws it, with positions from 0 to 1, and as a list of events.

use super::Log;
use crate::account::{Pieces, stretches};
use crate::history::entry::Reason;
use crate::history::{Arrival, Departure, Generation, Stay, Trigger};
use offsetlab_sim::message::{Arg, Catalogue, Message};
use offsetlab_sim::msg;
use offsetlab_sim::time::{DAY, HOUR, MINUTE, Micros, SECOND};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const MOST_LANES: usize = 8;
const MOST_EVENTS: usize = 300;
/// Marks that are closer than this share of the width would be drawn on one another.
const FINEST: f64 = 0.004;
/// The share of a phone's width that one digit of a generation's number takes.
const DIGIT: f64 = 0.025;

impl Log<'_> {
    pub fn timeline(&self, words: &Catalogue, pieces: &Pieces) -> Value {
        let history = self.history;
        let exits = self.history.exits();
        // With too many lanes, those that lost their place most often are drawn.
        let mut shown: Vec<usize> = (0..history.lanes.len()).collect();
        shown.sort_by_cached_key(|&lane| std::cmp::Reverse(history.lanes[lane].troubles()));
        shown.truncate(MOST_LANES);
        shown.sort_by_key(|&lane| &self.names[lane]);
        let hidden = history.lanes.len() - shown.len();
        let reasons: BTreeSet<Reason> =
            exits.iter().filter(|one| shown.contains(&one.lane)).map(|one| self.reason(one)).collect();
        let mut legend: Vec<&str> =
            ["exit.stay"].into_iter().chain(reasons.into_iter().rev().map(Reason::key)).collect();
        legend.extend(history.outages().next().map(|_| "exit.outage"));
        let (events, unlisted) = self.events(&exits, words, pieces);
        json!({
            "generations": self.generations(),
            "lanes": shown.iter().map(|&lane| self.lane(lane, &exits, words)).collect::<Value>(),
            "hidden": (hidden > 0).then(|| words.text(&msg!("logged.more_members", count = hidden))),
            "axis": self.axis(words),
            "legend": legend.iter().map(|key| json!({ "class": key.trim_start_matches("exit."), "label": words.text(&msg!(key)) })).collect::<Value>(),
            "events": events,
            "unlisted": (unlisted > 0).then(|| words.text(&msg!("logged.more_events", count = unlisted))),
        })
    }

    /// What began before the log runs off the left edge, and what goes on runs off the right.
    fn x(&self, at: Micros) -> f64 {
        let from = self.history.from;
        let until = self.history.until;
        0.03 + 0.94 * at.saturating_sub(from) as f64 / (until - from).max(1) as f64
    }

    fn clock(&self, at: Micros) -> Option<String> {
        let from = self.history.from;
        let until = self.history.until;
        let time = format!("{:02}:{:02}:{:02}", at % DAY / HOUR, at % HOUR / MINUTE, at % MINUTE / SECOND);
        let day =
            if until - from >= DAY { format!(" +{}", (at / DAY).saturating_sub(from / DAY)) } else { String::new() };
        self.history.is_timed.then(|| time + &day)
    }

    fn axis(&self, words: &Catalogue) -> [String; 3] {
        let from = self.history.from;
        let until = self.history.until;
        match self.clock(from).zip(self.clock(until)) {
            Some((first, last)) => {
                [first, words.text(&msg!("format.value", value = Arg::Duration(until - from))), last]
            }
            None => [String::new(), words.text(&msg!("logged.untimed")), String::new()],
        }
    }

    fn generations(&self) -> Value {
        let mut drawn = -1.0;
        let mut labelled = -1.0;
        let generation = |one: &Generation| {
            let x = self.x(one.at);
            let half = (one.number.to_string().len() as f64 + 0.6) * DIGIT / 2.0;
            (x - drawn >= FINEST).then(|| {
                let label = (x - half >= labelled).then(|| {
                    labelled = x + half;
                    one.number.to_string()
                });
                drawn = x;
                json!({ "x": x, "label": label })
            })
        };
        self.history.generations.iter().filter_map(generation).collect()
    }

    fn lane(&self, index: usize, exits: &[Departure], words: &Catalogue) -> Value {
        let lane = &self.history.lanes[index];
        let mut stays: Vec<[f64; 2]> = Vec::new();
        for Stay { arrival, exit, .. } in &lane.stays {
            let from = arrival.map_or(0.0, |Arrival { at, .. }| self.x(at));
            let until = exit.as_ref().map_or(1.0, |exit| self.x(exit.at));
            match stays.last_mut() {
                Some(last) if until - last[0] < FINEST => last[1] = until,
                _ => stays.push([from, until]),
            }
        }
        let mut own: Vec<&Departure> = exits.iter().filter(|one| one.lane == index).collect();
        own.dedup_by(|next, one| {
            self.x(next.exit.at) - self.x(one.exit.at) < FINEST && self.reason(next) == self.reason(one)
        });
        let mark = |one: &&Departure| {
            let class = self.reason(one).name();
            let key = self.reason(one).key();
            let time = self.clock(one.exit.at).unwrap_or_default();
            json!({ "x": self.x(one.exit.at), "class": class, "title": format!("{time} {}", words.text(&msg!(key))).trim() })
        };
        let outages = lane.outages().take(MOST_EVENTS);
        json!({
            "name": self.names[index],
            "stays": stays,
            "outages": outages.map(|outage| json!([self.x(outage.from), self.x(outage.until)])).collect::<Value>(),
            "exits": own.iter().map(mark).collect::<Value>(),
        })
    }

    /// The first of them, and how many more there are.
    fn events(&self, exits: &[Departure], words: &Catalogue, pieces: &Pieces) -> (Value, usize) {
        let history = self.history;
        let by = |lane: usize, key| msg!("logged.event", name = &self.names[lane], what = msg!(key));
        let mut all: Vec<(Micros, usize, &str, Message)> = Vec::new();
        for (index, lane) in history.lanes.iter().enumerate() {
            all.extend(
                lane.stays
                    .iter()
                    .filter_map(|stay| Some((stay.arrival?.at, stay.arrival?.line?, "", by(index, "exit.joined")))),
            );
            let outages = lane.outages();
            all.extend(outages.map(|outage| (outage.from, outage.line, "outage", by(index, "exit.outage"))));
        }
        all.extend(
            exits
                .iter()
                .map(|one| (one.exit.at, one.exit.line, self.reason(one).name(), by(one.lane, self.reason(one).key()))),
        );
        all.extend(history.generations.iter().map(|one| {
            let message = match (one.size, one.trigger) {
                (_, Trigger::Subscription) => msg!("logged.generation_resubscribed"),
                (Some(size), _) => msg!("logged.generation_of", size = size),
                (None, _) => msg!("logged.generation"),
            };
            (one.at, one.line, "generation", message.with("number", one.number.to_string().into()))
        }));
        all.sort_by_key(|(at, line, ..)| (*at, *line));
        let event = |(at, line, class, message): &(Micros, usize, &str, Message)| {
            let line = words.text(&msg!("logged.line", line = stretches(&[*line], pieces)));
            json!({ "time": self.clock(*at), "class": class, "text": words.text(message), "line": line })
        };
        (all.iter().take(MOST_EVENTS).map(event).collect(), all.len().saturating_sub(MOST_EVENTS))
    }
}
