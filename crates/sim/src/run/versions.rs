//! A run's earlier and later versions: undo, redo, reset and edits of the whole scenario.

use super::{History, Run};
use crate::scenario::{Scenario, ScenarioError};
use crate::time::Micros;
use std::mem::take;
use std::rc::Rc;

const MOST_UNDOS: usize = 200;

/// The run on the other side of a change. It is kept as text, so that a saved run opens without reading them all.
#[derive(Clone)]
pub(super) struct Version {
    pub text: Rc<str>,
    pub original: Rc<str>,
    /// When the change was made, and so where the two part.
    pub fork: Micros,
    pub frontier: Micros,
}

#[doc(hidden)]
impl Run {
    pub(super) fn version(&self, fork: Micros) -> Version {
        Version { text: self.scenario.text().into(), original: self.original.clone(), fork, frontier: self.frontier }
    }

    pub(super) fn remember(&mut self, before: Version) {
        self.undone.push(before);
        self.undone.drain(..self.undone.len().saturating_sub(MOST_UNDOS));
        self.redoable.clear();
    }

    /// Swaps in a scenario that is the same until `fork`, and goes back to before they part.
    pub(super) fn switch_to(&mut self, scenario: Scenario, fork: Micros) {
        if fork == 0 {
            return self.begin_again(scenario);
        }
        self.scenario = scenario;
        self.frontier = self.history.seam_before(fork.min(self.frontier));
        self.reopened = true;
        // A checkpoint at the fork itself may already hold the action, so the one before it is needed.
        let world = self.checkpoints.discard_from(self.frontier);
        self.restore(world);
        self.history.truncate(self.frontier);
    }

    /// The two scenarios may have nothing in common, not even the seed.
    fn begin_again(&mut self, scenario: Scenario) {
        let mut history = History::default();
        history.dropped_events = self.history.dropped_events.take();
        let mut run = Self::begin(scenario, self.world.output.keeps_detail, history, 0);
        run.watch(self.world.output.watched);
        let undone = take(&mut self.undone);
        let redoable = take(&mut self.redoable);
        *self = Self { original: self.original.clone(), undone, redoable, ..run };
    }

    /// Returns the version that it leaves.
    fn go_over_to(&mut self, version: &Version) -> Option<Version> {
        let scenario = Scenario::parse(&version.text).ok()?;
        let left = self.version(version.fork);
        self.original = version.original.clone();
        self.switch_to(scenario, version.fork);
        Some(left)
    }

    /// Takes back the latest change, and returns the time to seek to: where the run had got to without it.
    pub fn undo(&mut self) -> Option<Micros> {
        let left = self.go_over_to(&self.undone.last()?.clone())?;
        self.redoable.push(left);
        Some(self.undone.pop()?.frontier)
    }

    pub fn redo(&mut self) -> Option<Micros> {
        let left = self.go_over_to(&self.redoable.last()?.clone())?;
        self.undone.push(left);
        Some(self.redoable.pop()?.frontier)
    }

    /// Starts again with another scenario, in a way that undo takes back. A seek has to follow.
    pub fn replace(&mut self, scenario: Scenario) {
        self.remember(self.version(0));
        self.original = scenario.text().into();
        self.switch_to(scenario, 0);
    }

    /// The same, for an edit of the run's own text. Actions that it leaves as they were still go at a reset.
    pub fn edit(&mut self, scenario: Scenario) {
        let actions =
            self.scenario.text().strip_prefix(self.original.trim_end()).map(str::trim).filter(|text| !text.is_empty());
        let around = actions.and_then(|actions| scenario.text().rsplit_once(actions));
        let original = around.and_then(|(before, after)| Scenario::parse(&[before.trim_end(), after].concat()).ok());
        self.replace(scenario);
        if let Some(original) = original {
            self.set_original(&original);
        }
    }

    /// Gives the scenario other variants, which changes nothing in the run. Undo takes that back, and a reset does not.
    pub fn set_variants(&mut self, variants: &[serde_json::Value]) -> Result<(), ScenarioError> {
        let scenario = self.scenario.with_variants(variants)?;
        self.remember(self.version(self.frontier));
        if let Ok(original) = Scenario::parse(&self.original).and_then(|original| original.with_variants(variants)) {
            self.set_original(&original);
        }
        self.scenario = scenario;
        Ok(())
    }

    /// Starts again with the scenario as it was before any action.
    pub fn reset(&mut self) {
        if let Ok(original) = Scenario::parse(&self.original) {
            self.replace(original);
        }
    }

    /// Says what a reset is to give, for a scenario that came with actions already taken.
    pub fn set_original(&mut self, original: &Scenario) {
        self.original = original.text().into();
    }

    /// How many changes undo can take back.
    pub fn changes(&self) -> usize {
        self.undone.len()
    }

    pub fn can_undo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redoable.is_empty()
    }
}
