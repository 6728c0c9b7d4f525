//! A comparison's runs as plain data, which another thread or a worker can take.

use super::probe::{Probe, Start};
use super::{Outcome, Sketch, Trial, Window};
use crate::time::Micros;
use crate::{Scenario, ScenarioError};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Job {
    pub(super) column: usize,
    pub(super) scenario: Arc<str>,
    pub(super) group: String,
    pub(super) task: Task,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(super) enum Task {
    Probe {
        limit: Micros,
    },
    Trial {
        /// Its place among the column's runs.
        run: usize,
        seed: Option<i64>,
        window: Window,
    },
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Answer {
    pub(super) column: usize,
    pub(super) found: Found,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(super) enum Found {
    Start(Start),
    Outcome {
        run: usize,
        outcome: Box<Outcome>,
        /// Of a column's first run only.
        sketch: Option<Sketch>,
    },
}

/// The scenario with this seed, which then also decides where an action falls among the members' timers.
pub(super) fn seeded(scenario: Scenario, seed: Option<i64>) -> Result<Scenario, ScenarioError> {
    let Some(seed) = seed else { return Ok(scenario) };
    let mut document = scenario.document().clone();
    document["seed"] = seed.into();
    document["jitter"] = true.into();
    Scenario::from_document(&document)
}

/// A job under way.
pub struct Work {
    column: usize,
    runner: Runner,
}

enum Runner {
    Probe(Box<Probe>),
    Trial(usize, Box<Trial>),
}

impl Job {
    pub fn begin(&self) -> Result<Work, ScenarioError> {
        let scenario = Scenario::parse(&self.scenario)?;
        let runner = match self.task {
            Task::Probe { limit } => Runner::Probe(Box::new(Probe::new(scenario, &self.group, limit))),
            Task::Trial { run, seed, window } => {
                Runner::Trial(run, Box::new(Trial::new(seeded(scenario, seed)?, &self.group, window)))
            }
        };
        Ok(Work { column: self.column, runner })
    }

    /// Does it all, and tells `watch` now and then how far it has got, from 0 to 1.
    pub fn run(&self, mut watch: impl FnMut(f64)) -> Result<Answer, ScenarioError> {
        const SLICE: u64 = 100_000;
        let mut work = self.begin()?;
        loop {
            if let Some(answer) = work.advance(SLICE) {
                return Ok(answer);
            }
            if let Runner::Trial(_, trial) = &work.runner {
                watch(trial.progress());
            }
        }
    }
}

impl Work {
    /// Does a bounded share of it.
    pub fn advance(&mut self, budget: u64) -> Option<Answer> {
        let found = match &mut self.runner {
            Runner::Probe(probe) => Found::Start(probe.work(budget)?),
            Runner::Trial(run, trial) => trial.work(budget).then(|| Found::Outcome {
                run: *run,
                outcome: Box::new(trial.outcome()),
                sketch: (*run == 0).then(|| trial.sketch()),
            })?,
        };
        Some(Answer { column: self.column, found })
    }
}
