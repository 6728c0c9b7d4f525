//! How tall a looping picture will get. Spare runs go through the stretch beforehand, so that the text below the
//! figure stays where it is when a consumer joins.

use super::Framing;
use crate::state::State;
use crate::state::player::BATCH;
use crate::words;
use offsetlab_sim::Run;
use offsetlab_sim::time::Micros;

/// The stretch is measured at both ends of this many equal parts.
const PARTS: u64 = 8;

#[derive(Default)]
pub(super) struct Survey {
    framing: Option<Framing>,
    runs: Vec<Run>,
    /// Those yet to be measured, the latest first.
    moments: Vec<Micros>,
    tallest: f64,
}

impl Survey {
    pub fn is_under_way(&self) -> bool {
        !self.moments.is_empty()
    }
}

impl State {
    /// The height that a picture is known to need at some point.
    pub fn reserved_height(&self) -> f64 {
        self.figure.survey.tallest
    }

    pub(super) fn refresh_survey(&mut self) {
        let stretch = self.stretch().filter(|_| self.is_picture() && self.lack_of_run().is_none());
        let Some(stretch) = stretch else { return self.figure.survey = Survey::default() };
        let framing = Some(self.framing());
        if framing != self.figure.survey.framing {
            let runs = self.runs_on_show().into_iter().map(|run| Run::begun(run.scenario().clone(), 1)).collect();
            let moment = |part| stretch.start + (stretch.end - stretch.start) * part / PARTS;
            self.figure.survey =
                Survey { framing, runs, moments: (0..=PARTS).rev().map(moment).collect(), tallest: 0.0 };
        }
    }

    pub(super) fn work_on_survey(&mut self, until: f64) {
        let survey = &mut self.figure.survey;
        let clock = self.surroundings.now;
        while let Some((&moment, framing)) = survey.moments.last().zip(survey.framing.as_ref()) {
            if clock() >= until {
                return;
            }
            if survey.runs.iter_mut().all(|run| run.work_towards(moment, BATCH)) {
                let runs: Vec<&Run> = survey.runs.iter().collect();
                survey.tallest = survey.tallest.max(framing.figure(&runs).draw(&words::catalogue()).height);
                survey.moments.pop();
            }
        }
        survey.runs.clear();
    }
}
