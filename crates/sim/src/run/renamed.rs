//! A run played again under made-up names, so that nothing that is drawn or written from it can hold a real one.

use super::Run;
use super::history::{History, Sample};
use crate::protocol::GroupId;
use crate::scenario::ScenarioError;
use crate::time::Micros;
use index_vec::IndexVec;

/// A run on its way to where the one with the real names stood.
pub struct Renaming {
    run: Run,
    /// The moments that it has yet to reach, the next one last.
    stops: Vec<Micros>,
    /// How often a run was sampled, and whether before or after an action, depends on how it was played.
    samples: Vec<IndexVec<GroupId, Sample>>,
    period: Micros,
}

#[doc(hidden)]
impl Run {
    /// Begins to make this run's like, with the same ids, moment and history, from its renamed scenario.
    pub fn renaming(&self) -> Result<Renaming, ScenarioError> {
        let (scenario, _) = self.scenario.renamed(None)?;
        Ok(Renaming {
            run: Self::begin(scenario, true, History::default(), 1),
            stops: vec![self.now(), self.frontier],
            samples: self.history.samples.clone(),
            period: self.history.period,
        })
    }
}

impl Renaming {
    /// Does a bounded share of the work, and says whether all of it is done.
    pub fn work(&mut self, budget: u64) -> bool {
        self.stops.pop_if(|&mut time| self.run.work_towards(time, budget));
        self.stops.is_empty()
    }

    /// Does whatever work is left.
    pub fn finish(mut self) -> Run {
        while !self.work(u64::MAX) {}
        self.run.history.samples = self.samples;
        self.run.history.period = self.period;
        self.run
    }
}
