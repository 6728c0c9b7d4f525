//! The world with its observer, playing a plan.

use crate::message::Message;
use crate::model::World;
use crate::model::facts::Fact;
use crate::observer::Observer;
use crate::observer::output::{Event, Output};
use crate::scenario::plan::{GroupOp, Op, Plan, ProducerOp, Step};
use crate::time::Micros;
use std::rc::Rc;

/// More events in one instant than any test has use for. Beyond that, parties are answering each other for ever.
const LIVELOCK: u64 = 1_000_000;
/// How many events past its budget a run goes in order to finish an instant.
const MOST_OVERTIME: u64 = 20_000;
/// Making this many records takes about as long as one event.
const RECORDS_AN_EVENT: u64 = 20;

/// Where a run has stopped inside an instant. The timeline's entries come first in one, and then messages and timers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Interruption {
    /// The present moment has not quite been reached.
    AmongEntries,
    /// The present moment has been left behind.
    AmongEvents,
}

/// It is cheap to clone, which is what a checkpoint is.
#[derive(Clone)]
pub(crate) struct Simulation {
    world: World,
    pub observer: Observer,
    pub output: Output,
    next_step: usize,
    /// Events since the clock last moved.
    in_instant: u64,
    pub interruption: Option<Interruption>,
    /// When the consumers last reported the records that they had finished.
    settled_at: Option<Micros>,
    /// Spare room for the facts being observed.
    facts: Vec<Fact>,
    pub expectations_checked: usize,
    /// Each unmet expectation's path in the document.
    pub unmet: Vec<(Vec<String>, Message)>,
}

/// Whoever holds a simulation may look at its world, and only the simulation moves it.
impl std::ops::Deref for Simulation {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Simulation {
    pub fn new(plan: Rc<Plan>) -> Self {
        Self {
            world: World::new(plan),
            observer: Observer::default(),
            output: Output::default(),
            next_step: 0,
            in_instant: 0,
            interruption: None,
            settled_at: None,
            facts: Vec::new(),
            expectations_checked: 0,
            unmet: Vec::new(),
        }
    }

    /// The new plan has to begin with the steps that have been taken.
    pub fn replan(&mut self, plan: Rc<Plan>) {
        self.world.plan = plan;
    }

    /// Runs every message and timer due before `end`, and every timeline entry due by it.
    ///
    /// After `budget` events it stops at the next instant instead. It also stops once the instant is over in which
    /// an event satisfied `stop`. Wherever it stops, it leaves the state that running straight there would.
    /// Only an instant with a great deal in it is interrupted, and the next call goes on with it.
    pub fn run_until(&mut self, mut end: Micros, mut budget: u64, stop: Option<&dyn Fn(&Event) -> bool>) {
        let plan = self.plan.clone();
        if self.interruption.take().is_some() && stop.is_some_and(|stop| self.output.events.iter().any(stop)) {
            end = end.min(self.now() + 1);
        }
        let mut judged = self.output.events.len();
        let mut instant = self.now();
        let mut allowance = budget.saturating_add(MOST_OVERTIME);
        loop {
            let step = plan.steps.get(self.next_step).filter(|step| step.at <= end);
            let (cost, place) = if self.world.deliver_next(step.map_or(end, |step| step.at)) {
                if self.world.are_facts_due() {
                    self.observe();
                }
                (1, Interruption::AmongEvents)
            } else if let Some(step) = step {
                self.next_step += 1;
                self.apply(step);
                (cost_of(step), Interruption::AmongEntries)
            } else {
                break;
            };
            let stands_still = std::mem::replace(&mut instant, self.now()) == self.now();
            self.in_instant = if stands_still { self.in_instant + 1 } else { 0 };
            debug_assert!(self.in_instant < LIVELOCK, "time stands still at {instant}");
            budget = budget.saturating_sub(cost);
            allowance = allowance.saturating_sub(cost);
            if allowance == 0 {
                self.observe();
                self.interruption = Some(place);
                return;
            }
            if budget == 0 || stop.is_some_and(|stop| self.output.events[judged..].iter().any(stop)) {
                end = end.min(self.now() + 1);
            }
            judged = self.output.events.len();
        }
        if end > self.now() {
            self.in_instant = 0;
        }
        self.world.wait_until(end);
        self.close_books();
    }

    fn apply(&mut self, step: &Step) {
        self.world.wait_until(step.at);
        if let Op::Expect(expectation) = &step.op {
            self.close_books();
            self.expectations_checked += expectation.len();
            return self.unmet.extend(expectation.check(&self.report().to_json()));
        }
        if let Op::Group(_, GroupOp::SetPolicy(_)) = step.op {
            self.close_books();
        }
        self.output.muted = !step.announced;
        self.world.operate(&step.op);
        self.observe();
        self.output.muted = false;
    }

    /// Tells the observer what the parties have reported.
    #[inline]
    fn observe(&mut self) {
        if self.world.facts().is_empty() {
            return;
        }
        let mut facts = std::mem::replace(self.world.facts(), std::mem::take(&mut self.facts));
        if facts.iter().any(Observer::counts_finished_records) {
            self.settle();
        }
        for fact in facts.drain(..) {
            self.observer.note(fact, &self.world, &mut self.output);
        }
        self.facts = facts;
    }

    /// Brings every figure up to the present.
    fn close_books(&mut self) {
        self.settle();
        self.observer.decide_races(&self.world);
    }

    /// A consumer reports a run of records when it ends, unless it is asked for those that it has finished so far.
    fn settle(&mut self) {
        if self.settled_at.replace(self.now()) != Some(self.now()) {
            self.world.settle_all_work();
            self.observe();
        }
    }
}

/// In events.
fn cost_of(step: &Step) -> u64 {
    match step.op {
        Op::Producer(_, ProducerOp::Produce { count, .. }) => 1 + count / RECORDS_AN_EVENT,
        _ => 1,
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;
    use crate::config::{ClusterConfig, Properties};
    use crate::time::SECOND;

    #[test]
    #[should_panic(expected = "time stands still")]
    fn a_livelock_fails_instead_of_hanging() {
        let usual = ClusterConfig::resolve(1, 1, &Properties::new()).unwrap();
        // No scenario can ask for a check that comes round in no time.
        let cluster = ClusterConfig { cleaner_interval: 0, ..usual };
        let plan = Plan {
            seed: 0,
            jitters: false,
            resolution: None,
            duration: SECOND,
            cluster: Rc::new(cluster),
            keys: Vec::new(),
            hashes: Rc::default(),
            awaited_topics: Default::default(),
            steps: Vec::new(),
        };
        Simulation::new(Rc::new(plan)).run_until(60 * SECOND, u64::MAX, None);
    }
}
