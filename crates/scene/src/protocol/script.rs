//! The lines of a diagram. Entries that say the same are one line, if they are of one instant or of the crowd.

use super::label::{self, Gist, Label};
use super::lanes::{self, Lane};
use super::lifeline::Life;
use offsetlab_sim::protocol::{Api, BrokerId, ConsumerId, GroupState};
use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::view::protocol::{Entry, Exchange, Sequence, Standing, What};
use std::collections::BTreeMap;
use std::ops::Range;

/// The crowd's members get to the same step within a heartbeat or so of each other.
const CROWD_GAP: Micros = 6 * SECOND;
/// In lines.
const CROWD_REACH: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub sequence: Sequence,
    pub lanes: Vec<Lane>,
    pub lines: Vec<Line>,
    /// The time that the lines cover.
    pub span: Range<Micros>,
    pub(super) opening: Scenery,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub key: LineKey,
    pub(super) gist: Gist,
    pub(super) label: Label,
    /// Indices into the sequence's entries.
    pub(super) entries: Vec<usize>,
    /// Indices into the script's lanes, in order.
    pub(super) lanes: Vec<usize>,
    /// When each of the things happened that it stands for, in order.
    pub(super) times: Vec<Micros>,
    pub(super) after: Scenery,
}

/// A line is the same one in a script of a longer or shorter stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineKey {
    pub at: Micros,
    /// Among the lines of its instant.
    pub turn: usize,
}

/// What the coordinator's band and the lifelines show between two lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Scenery {
    /// None while there is no coordinator.
    pub state: Option<GroupState>,
    pub broker: Option<BrokerId>,
    /// For each lane, and whether it is cut off.
    pub lives: Vec<(Life, bool)>,
}

impl Scenery {
    fn of(standing: &Standing, lanes: &[Lane]) -> Self {
        let life = |lane: &Lane| {
            let is_cut = lane.consumers().iter().any(|&consumer| standing.cut(consumer).is_some());
            (Life::of(lane.consumers().iter().map(|&consumer| standing.presence(consumer))), is_cut)
        };
        let state = (!standing.is_down).then_some(standing.state);
        Self { state, broker: standing.broker, lives: lanes.iter().map(life).collect() }
    }
}

impl Line {
    /// Whether it has happened. At the present instant the timeline has acted, and nothing else has.
    pub fn is_past(&self, now: Micros) -> bool {
        self.key.at < now || (self.key.at == now && matches!(self.gist, Gist::Event(..)))
    }

    /// The request or response that it draws, if it is one.
    pub fn api(&self) -> Option<Api> {
        if let Gist::Message(arrow) = self.gist { Some(arrow.api) } else { None }
    }

    /// How many requests or responses it stands for.
    pub fn messages(&self) -> usize {
        if matches!(self.gist, Gist::Message(_)) { self.times.len() } else { 0 }
    }

    /// The first moment at which it has happened.
    pub fn moment(&self) -> Micros {
        self.key.at + 1
    }
}

impl Script {
    pub fn whole(sequence: Sequence, most_lanes: usize) -> Self {
        Self::around(sequence, most_lanes, 0, usize::MAX)
    }

    /// With about `most_lines`, the greater part of them before `now`.
    pub fn around(sequence: Sequence, most_lanes: usize, now: Micros, most_lines: usize) -> Self {
        let lanes = lanes::choose(&sequence, most_lanes);
        let mut lines = merge(&sequence, &lanes);
        let mut span = sequence.from..sequence.until;
        if lines.len() > most_lines {
            let present = lines.partition_point(|line| line.key.at <= now);
            if let Some(line) = lines.get(present + most_lines / 4) {
                span.end = line.key.at;
            }
            if let Some(first) = present.checked_sub(most_lines * 3 / 4) {
                span.start = lines[first].key.at;
            }
            lines.retain(|line| span.contains(&line.key.at));
        }

        let mut standing = sequence.opening.clone();
        let mut applied = 0;
        let mut scenery_before = |end: usize| {
            for entry in &sequence.entries[std::mem::replace(&mut applied, end)..end] {
                standing.apply(&entry.what, &sequence.exchanges);
            }
            Scenery::of(&standing, &lanes)
        };
        let end = sequence.entries.partition_point(|entry| entry.at < span.end);
        let starts: Vec<usize> = lines.iter().map(|line| line.entries[0]).chain([end]).collect();
        let opening = scenery_before(starts[0]);
        for (line, &next) in lines.iter_mut().zip(&starts[1..]) {
            line.after = scenery_before(next);
        }
        Self { sequence, lanes, lines, span, opening }
    }

    pub fn find(&self, key: LineKey) -> Option<usize> {
        self.lines.binary_search_by_key(&key, |line| line.key).ok()
    }

    /// How many lines have happened.
    pub fn present(&self, now: Micros) -> usize {
        self.lines.iter().take_while(|line| line.is_past(now)).count()
    }

    /// The looks of the lifelines that need a legend, and whether any is cut off.
    pub fn looks(&self) -> (Vec<Life>, bool) {
        let sceneries = self.lines.iter().map(|line| &line.after).chain([&self.opening]);
        let lives = sceneries.flat_map(|scenery| &scenery.lives);
        let has = |life: &Life| lives.clone().any(|(shown, _)| shown == life);
        (Life::ALL.into_iter().filter(has).collect(), lives.clone().any(|&(_, is_cut)| is_cut))
    }

    pub(super) fn before(&self, index: usize) -> &Scenery {
        index.checked_sub(1).map_or(&self.opening, |previous| &self.lines[previous].after)
    }

    pub(super) fn whats<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = &'a What> + Clone {
        line.entries.iter().map(|&index| &self.sequence.entries[index].what)
    }

    pub(super) fn first(&self, line: &Line) -> &What {
        &self.sequence.entries[line.entries[0]].what
    }

    pub(super) fn exchange(&self, line: &Line) -> Option<&Exchange> {
        Some(&self.sequence.exchanges[self.first(line).exchange()?])
    }

    /// The names of those whom a line is about, each once.
    pub(super) fn who(&self, line: &Line) -> Vec<String> {
        label::who(&self.sequence, self.whats(line))
    }
}

fn merge(sequence: &Sequence, lanes: &[Lane]) -> Vec<Line> {
    let places = lanes.iter().enumerate().flat_map(|(place, lane)| lane.consumers().iter().map(move |&id| (id, place)));
    let places: BTreeMap<ConsumerId, usize> = places.collect();
    let crowd = lanes.iter().position(|lane| matches!(lane, Lane::Crowd(_)));
    let mut lines: Vec<Line> = Vec::new();
    // The first line since the coordinator last changed anything. No entry joins one before it.
    let mut section = 0;
    for (index, Entry { at, what }) in sequence.entries.iter().enumerate() {
        let Some(gist) = Gist::of(sequence, what) else { continue };
        let mut own: Vec<usize> = consumers(sequence, what).iter().filter_map(|id| places.get(id).copied()).collect();
        own.sort_unstable();
        own.dedup();
        let label = Label::of(sequence, [what].into_iter());
        let is_of_crowd = crowd.is_some_and(|crowd| own == [crowd]);
        let is_together = |line: &Line| line.key.at == *at && (line.label == label || gist.is_about_reading());
        let is_alike = |line: &Line| line.gist == gist && gist.can_be_shared();
        let instant = lines[section..].iter().rev().take_while(|line| line.key.at == *at);
        // It may pass others' lines of the same instant, but none of its own.
        let passed = instant.clone().take_while(|line| !line.lanes.iter().any(|lane| own.contains(lane))).count();
        let back = instant.take(passed).position(|line| is_alike(line) && is_together(line)).or_else(|| {
            let is_open =
                |line: &Line| line.lanes.iter().max().copied() == crowd && *at < latest(sequence, line) + CROWD_GAP;
            let mut earlier = lines[section..].iter().rev().take(if is_of_crowd { CROWD_REACH } else { 0 });
            earlier.position(|line| is_alike(line) && is_open(line))
        });
        let repeats = what.exchange().map_or(&[][..], |exchange| &sequence.exchanges[exchange].repeats);
        let times = [*at].into_iter().chain(repeats.iter().copied());
        if let Some(line) = back.and_then(|back| lines.iter_mut().nth_back(back)) {
            line.entries.push(index);
            line.lanes.extend(own.into_iter().filter(|lane| !line.lanes.contains(lane)).collect::<Vec<_>>());
            line.times.extend(times);
            continue;
        }
        let turn = lines.last().filter(|last| last.key.at == *at).map_or(0, |last| last.key.turn + 1);
        if matches!(gist, Gist::State | Gist::Coordinator) {
            section = lines.len();
        }
        let key = LineKey { at: *at, turn };
        let times = times.collect();
        let after = Scenery::default();
        lines.push(Line { key, gist, label, entries: vec![index], lanes: own, times, after });
    }
    for line in &mut lines {
        line.lanes.sort_unstable();
        line.times.sort_unstable();
        if line.entries.len() > 1 {
            line.label = Label::of(sequence, line.entries.iter().map(|&index| &sequence.entries[index].what));
        }
    }
    lines
}

fn latest(sequence: &Sequence, line: &Line) -> Micros {
    sequence.entries[line.entries[line.entries.len() - 1]].at
}

pub(super) fn consumers(sequence: &Sequence, what: &What) -> Vec<ConsumerId> {
    match what {
        What::Event { consumers, .. } => consumers.clone(),
        What::Quiet(quiet) => quiet.beating.iter().copied().collect(),
        _ => Vec::from_iter(sequence.consumer_of(what)),
    }
}
