//! A scenario being run: going forwards, going back, and acting along the way.

mod checkpoints;
mod fates;
pub(crate) mod history;
pub(crate) mod latency_log;
mod progress;
mod renamed;
mod report;
mod saved;
mod simulation;
pub(crate) mod trace;
mod versions;

use crate::message::Message;
use crate::observer::output::Event;
use crate::protocol::PartId;
use crate::report::Report;
use crate::scenario::presentation::LessonStep;
use crate::scenario::{Problem, Scenario, ScenarioError};
use crate::time::Micros;
use checkpoints::Checkpoints;
use history::History;
pub use renamed::Renaming;
pub use saved::Saved;
use serde_json::Value;
use simulation::Interruption;
pub(crate) use simulation::Simulation;
use std::rc::Rc;
use versions::Version;

/// A scenario at some moment. Times are microseconds from its start.
#[derive(Clone)]
pub struct Run {
    scenario: Scenario,
    /// The scenario's text before any action.
    original: Rc<str>,
    pub(crate) world: Simulation,
    pub(crate) history: History,
    checkpoints: Checkpoints,
    /// How far the history goes. Before it, the run is replaying.
    frontier: Micros,
    /// Whether the history lacks what the timeline does at the frontier itself.
    reopened: bool,
    undone: Vec<Version>,
    redoable: Vec<Version>,
}

impl Run {
    /// Starts at time zero.
    pub fn new(scenario: Scenario) -> Self {
        Self::begin(scenario, true, History::default(), u64::MAX)
    }

    /// The same, but it may leave some of what the timeline does at time zero to the first seek.
    #[doc(hidden)]
    pub fn begun(scenario: Scenario, budget: u64) -> Self {
        Self::begin(scenario, true, History::default(), budget)
    }

    /// The same, without the history of single records and without checkpoints: for going straight to an end.
    #[doc(hidden)]
    pub fn lean(scenario: Scenario) -> Self {
        Self::begin(scenario, false, History::default(), u64::MAX)
    }

    /// A lean run that loses no event: see [`Run::take_dropped_events`].
    #[doc(hidden)]
    pub fn for_log(scenario: Scenario) -> Self {
        let mut history = History::default();
        history.dropped_events = Some(Vec::new());
        Self::begin(scenario, false, history, u64::MAX)
    }

    fn begin(scenario: Scenario, keeps_detail: bool, history: History, budget: u64) -> Self {
        let mut world = Simulation::new(scenario.plan().clone());
        world.output.keeps_detail = keeps_detail;
        let checkpoints = Checkpoints::new(&world, keeps_detail);
        let (undone, redoable) = Default::default();
        let mut run = Self {
            original: scenario.text().into(),
            scenario,
            world,
            history,
            checkpoints,
            frontier: 0,
            reopened: true,
            undone,
            redoable,
        };
        run.work_towards(0, budget);
        run
    }

    /// The scenario, with every action taken so far.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    pub fn now(&self) -> Micros {
        self.world.now()
    }

    pub fn report(&self) -> Report {
        self.world.report()
    }

    /// Goes to any time, past or future. Timeline entries at exactly that time have happened.
    pub fn seek(&mut self, time: Micros) {
        while !self.work_towards(time, u64::MAX) {}
    }

    /// Takes an action now: a timeline entry without `at`. In the past, that discards the actions seen after it.
    pub fn act(&mut self, action: &Value) -> Result<(), ScenarioError> {
        if self.is_inside_instant() {
            self.seek(self.now());
        }
        let scenario = self.scenario.with_action(self.now(), action, self.frontier)?;
        let fork = self.now();
        let before = self.version(self.now());
        if fork < self.frontier {
            self.switch_to(scenario, fork);
        } else {
            // At the frontier nothing has to be unwound: the new plan begins as the old one did.
            self.world.replan(scenario.plan().clone());
            self.scenario = scenario;
        }
        self.seek(fork);
        self.remember(before);
        Ok(())
    }

    /// The `expect` entries that have been reached and do not hold.
    pub fn unmet_expectations(&self) -> Vec<ScenarioError> {
        self.world.unmet.iter().map(|unmet| self.locate(unmet)).collect()
    }
}

#[doc(hidden)]
impl Run {
    pub fn frontier(&self) -> Micros {
        self.frontier
    }

    /// A copy for looking ahead with [`Run::play_towards`]. It has no past and records nothing, so it stays small.
    pub fn scout(&self) -> Self {
        Self {
            scenario: self.scenario.clone(),
            original: self.original.clone(),
            world: self.world.clone(),
            history: History::default(),
            checkpoints: Checkpoints::new(&self.world, false),
            frontier: Micros::MAX,
            reopened: false,
            undone: Vec::new(),
            redoable: Vec::new(),
        }
    }

    pub fn expectations_checked(&self) -> usize {
        self.world.expectations_checked
    }

    /// Whether bounded work has stopped part of the way through the present instant.
    pub fn is_inside_instant(&self) -> bool {
        self.world.interruption.is_some()
    }

    /// The first moment that can be reached without going back.
    fn earliest_ahead(&self) -> Micros {
        self.now() + Micros::from(self.world.interruption == Some(Interruption::AmongEvents))
    }

    /// Does a bounded share of a seek, and says whether it has arrived.
    pub fn work_towards(&mut self, time: Micros, budget: u64) -> bool {
        let time = time.min(crate::limits::DURATION);
        if let Some(world) = self.checkpoints.shortcut(self.earliest_ahead(), time) {
            self.restore(world);
        }
        self.reach(time, budget, None);
        self.now() == time && !self.is_inside_instant()
    }

    /// Goes forwards, and stops early just after an event that `stop` picks, which it returns.
    pub fn play_towards(&mut self, time: Micros, budget: u64, stop: &dyn Fn(&Event) -> bool) -> Option<Event> {
        self.reach(time.min(crate::limits::DURATION).max(self.earliest_ahead()), budget, Some(stop))
    }

    fn restore(&mut self, mut world: Simulation) {
        if self.is_inside_instant() {
            self.keep_output_from(Micros::MAX);
        }
        world.replan(self.scenario.plan().clone());
        world.output = std::mem::take(&mut self.world.output);
        self.world = world;
    }

    /// Runs to the next place where something has to be recorded, or to `time` if that is sooner.
    fn reach(&mut self, time: Micros, budget: u64, stop: Option<&dyn Fn(&Event) -> bool>) -> Option<Event> {
        let is_arriving = self.world.interruption == Some(Interruption::AmongEntries);
        let replaying = self.now() < self.frontier || (self.now() == self.frontier && is_arriving);
        let pause = if replaying { self.frontier } else { self.history.next_sample_at().max(self.now()) };
        self.world.run_until(time.min(pause), budget, stop);
        // The history and the checkpoints take only whole instants, so the output waits.
        if self.is_inside_instant() {
            return None;
        }
        let found = stop.and_then(|stop| self.world.output.events.iter().rfind(|event| stop(event)).cloned());
        if replaying {
            self.keep_output_from(if self.reopened { self.frontier } else { Micros::MAX });
        }
        if self.now() >= self.frontier {
            self.reopened = false;
            self.history.record(&mut self.world);
            self.checkpoints.offer(&self.world);
            self.frontier = self.now();
        }
        found
    }

    fn keep_output_from(&mut self, time: Micros) {
        let output = &mut self.world.output;
        output.events.retain(|event| event.at >= time);
        output.traces.retain(|trace| trace.at >= time);
        output.milestones.retain(|milestone| milestone.0 >= time);
        output.protocol.retain(|traced| traced.at >= time);
    }

    /// Does what a lesson's step has the learner do, waits as long as the step does, and checks what it claims.
    /// Returns how many claims there were, and those that do not hold.
    pub fn perform(&mut self, step: &LessonStep) -> Result<(usize, Vec<ScenarioError>), ScenarioError> {
        if let Some(action) = &step.action {
            self.act(&action.to_json())?;
        }
        self.seek(step.until.unwrap_or(0).max(self.now()));
        Ok((step.claims(), self.unmet_claims(step)))
    }

    /// The claims of a lesson's step that do not hold now.
    pub fn unmet_claims(&self, step: &LessonStep) -> Vec<ScenarioError> {
        let Some(expectation) = &step.expect else { return Vec::new() };
        expectation.check(&self.report().to_json()).iter().map(|unmet| self.locate(unmet)).collect()
    }

    /// Whether [`Run::events`] has lost its oldest to make room.
    pub fn has_dropped_events(&self) -> bool {
        self.history.has_dropped_events
    }

    /// The events that have made room since this was last called. Only a run that was begun for a log keeps them.
    pub fn take_dropped_events(&mut self) -> Vec<Event> {
        self.history.dropped_events.as_mut().map(std::mem::take).unwrap_or_default()
    }

    fn locate(&self, (path, cause): &(Vec<String>, Message)) -> ScenarioError {
        Problem { path: path.clone(), cause: cause.clone() }.locate(self.scenario.text())
    }

    /// Traces this partition's records from now on, in a cluster too large to trace them all.
    pub fn watch(&mut self, part: Option<PartId>) {
        self.world.output.watched = part;
    }
}
