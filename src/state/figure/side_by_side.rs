//! A run for each of `view.assignors`. They are made from the main run's scenario and follow its clock, so whatever
//! is done to that run is done to them.

use crate::state::State;
use crate::state::player::BATCH;
use offsetlab_scene::figure::variants_of_group;
use offsetlab_sim::{Run, Scenario};

#[derive(Default)]
pub(super) struct SideBySide {
    /// What the runs were made from.
    source: Option<Scenario>,
    runs: Vec<Run>,
}

impl State {
    /// Those that a picture shows.
    pub fn runs_on_show(&self) -> Vec<&Run> {
        match &self.figure.side_by_side.runs[..] {
            [] => vec![&self.run],
            runs => runs.iter().collect(),
        }
    }

    pub(super) fn refresh_side_by_side(&mut self) {
        let scenario = self.run.scenario();
        let source = (self.is_picture() && !scenario.presentation().assignors.is_empty()).then_some(scenario);
        if source.map(Scenario::text) == self.figure.side_by_side.source.as_ref().map(Scenario::text) {
            return;
        }
        let variants = source.map_or(Ok(Vec::new()), |source| variants_of_group(source, self.screen.group.as_deref()));
        let variants = variants.unwrap_or_else(|error| {
            self.screen.notice = Some(offsetlab_sim::msg!("notice.no_side_by_side", why = error.message()));
            Vec::new()
        });
        let runs = variants.into_iter().map(|variant| Run::begun(variant, BATCH)).collect();
        self.figure.side_by_side = SideBySide { source: source.cloned(), runs };
    }

    pub(in crate::state) fn is_in_step(&self) -> bool {
        self.figure.side_by_side.runs.iter().all(|run| run.now() == self.run.now() && !run.is_inside_instant())
    }

    /// Brings them to the main run's moment, working until this time on the page's clock at the most.
    pub(in crate::state) fn keep_in_step(&mut self, until: f64) {
        let moment = self.run.now();
        let clock = self.surroundings.now;
        for run in &mut self.figure.side_by_side.runs {
            while !run.work_towards(moment, BATCH) && clock() < until {}
        }
    }
}
