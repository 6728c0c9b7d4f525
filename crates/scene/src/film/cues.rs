//! Which moments of a stretch become frames.

use super::Milliseconds;
use offsetlab_sim::Run;
use offsetlab_sim::time::{MILLISECOND, Micros, SECOND};
use offsetlab_sim::view::{Event, EventKind, GroupId, GroupState, Health, Tone};
use std::ops::Range;

/// How long a tick is on show. Up to the most ticks it is also how far apart they are, so a short film is in real time.
pub(super) const TICK: Milliseconds = 250;
const MOST_TICKS: u64 = 80;
const MOST_STEPS: usize = 24;
/// Between two ticks. A large group takes thousands of steps to rebalance.
const MOST_STEPS_TOGETHER: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cue {
    pub at: Micros,
    /// What has just happened, unless it is only time that has passed.
    pub step: Option<Event>,
}

/// Plays a stretch ahead of the drawing, to find the steps in it.
pub(super) struct Scout {
    /// Those that have yet to reach the end.
    runs: Vec<Run>,
    stretch: Range<Micros>,
    steps: Vec<Cue>,
}

fn is_outcome(event: &Event) -> bool {
    matches!(event.kind, EventKind::Rebalanced | EventKind::FirstAssignment)
}

fn is_step(event: &Event, group: Option<GroupId>) -> bool {
    (matches!(event.tone, Tone::Action | Tone::Phase | Tone::Trouble) || is_outcome(event))
        && event.group.is_none_or(|theirs| Some(theirs) == group)
}

/// At most `count`, evenly spaced, with the last among them.
fn spread<T>(all: Vec<T>, count: usize) -> impl Iterator<Item = T> {
    let total = all.len();
    all.into_iter()
        .enumerate()
        .filter(move |(index, _)| index * count / total != (index + 1) * count / total)
        .map(|kept| kept.1)
}

impl Scout {
    /// The runs are at the start of the stretch.
    pub fn new(runs: Vec<Run>, stretch: Range<Micros>) -> Self {
        Self { runs, stretch, steps: Vec::new() }
    }

    fn tick(&self) -> Micros {
        (self.stretch.end - self.stretch.start).div_ceil(MOST_TICKS).max(1).next_multiple_of(TICK * MILLISECOND)
    }

    /// How far into the stretch the `count` runs that it was given are, on average.
    pub fn played(&self, count: usize) -> Micros {
        let left: Micros = self.runs.iter().map(|run| self.stretch.end - run.now()).sum();
        self.stretch.end - self.stretch.start - left / count as u64
    }

    /// Does a bounded share of the work, and gives the cues once it is all done.
    pub fn work(&mut self, budget: u64, group: Option<GroupId>) -> Option<Vec<Cue>> {
        let tick = self.tick();
        let end = self.stretch.end;
        let Some(run) = self.runs.last_mut() else { return Some(self.cues()) };
        if let Some(step) = run.play_towards(end, budget, &|event| is_step(event, group)) {
            let at = run.now();
            if self.steps.iter().rev().take_while(|cue| cue.at / tick == at / tick).count() < MOST_STEPS_TOGETHER {
                // The log has it merged with the same step of other members.
                let merged = run.events().rfind(|event| event.message.key == step.message.key).cloned();
                self.steps.push(Cue { at, step: merged.or(Some(step)) });
            }
        }
        self.runs.pop_if(|run| run.now() >= end && !run.is_inside_instant());
        None
    }

    fn cues(&mut self) -> Vec<Cue> {
        let Range { start, end } = self.stretch.clone();
        let tick = self.tick();
        let mut steps = Vec::new();
        let mut cues = Vec::new();
        std::mem::take(&mut self.steps).into_iter().for_each(|step| insert(&mut steps, step));
        let ticks = (0..(end - start).div_ceil(tick)).map(|count| start + count * tick).chain([end]);
        spread(steps, MOST_STEPS).chain(ticks.map(|at| Cue { at, step: None })).for_each(|cue| insert(&mut cues, cue));
        cues
    }
}

/// In order of time, unless its moment has a cue already.
fn insert(cues: &mut Vec<Cue>, cue: Cue) {
    if let Err(place) = cues.binary_search_by_key(&cue.at, |known| known.at) {
        cues.insert(place, cue);
    }
}

/// Why a stretch is offered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Highlight {
    Loop,
    Rebalance,
    #[default]
    Lately,
}

impl Highlight {
    /// The stretch of a run that is most worth a film.
    pub fn of(run: &Run, group: Option<GroupId>) -> (Self, Range<Micros>) {
        const LATELY: Micros = 10 * SECOND;
        if let Some(stretch) = &run.scenario().presentation().repeat {
            return (Self::Loop, stretch.clone());
        }
        let until = run.now().next_multiple_of(SECOND).max(LATELY);
        let rebalance = group.and_then(|group| latest_rebalance(run, group));
        rebalance.map_or((Self::Lately, until - LATELY..until), |stretch| (Self::Rebalance, stretch))
    }
}

/// From a little before its cause to a little after its end, in whole seconds.
fn latest_rebalance(run: &Run, group: GroupId) -> Option<Range<Micros>> {
    const MARGIN: Micros = 2 * SECOND;
    /// Longer than a session's timeout, which is what lies between a crash and its rebalance.
    const LONGEST_WAIT: Micros = 60 * SECOND;
    /// For one that has yet to end.
    const USUAL_LENGTH: Micros = 6 * SECOND;
    let mut steps =
        run.events().rev().filter(|event| event.group == Some(group) && event.tone != Tone::Detail).peekable();
    let view = run.picture(Some(group)).group?;
    // The coordinator has yet to hear from a consumer that has only just started.
    let is_due = steps.peek().is_some_and(|latest| latest.kind == EventKind::ConsumerStarted)
        && view.consumers.iter().any(|consumer| consumer.health == Health::Rebalancing);
    let end = match view.state {
        GroupState::Stable | GroupState::Empty | GroupState::Dead if !is_due => {
            steps.find(|event| is_outcome(event))?.at
        }
        _ => run.now() + USUAL_LENGTH,
    };
    let mut start = end.min(run.now());
    for step in steps.take_while(|event| !is_outcome(event) && end - event.at < LONGEST_WAIT) {
        start = step.at;
        if step.tone == Tone::Action {
            break;
        }
    }
    Some(start.saturating_sub(MARGIN) / SECOND * SECOND..(end + MARGIN).next_multiple_of(SECOND))
}
