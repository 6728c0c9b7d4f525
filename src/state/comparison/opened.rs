//! A column of a comparison in the playground.

use crate::state::documents::{Opened, Origin};
use crate::state::{Answer, State};
use offsetlab_sim::compare::Measure;
use offsetlab_sim::msg;

/// The notice that says which run it is.
pub const OPENED: &str = "comparing.opened";

impl State {
    /// None if its first run is not in.
    pub(super) fn open_column(&mut self, index: usize) -> Option<()> {
        let comparison = self.comparing.current()?;
        let column = comparison.columns.get(index)?;
        let window = comparison.window()?;
        let outcome = column.first_outcome()?;
        let scenario = comparison.first_run(column).ok()?;
        let opened = Opened { baseline: self.tab.current, from: window.from, before: column.sketch.as_ref()?.before };
        let origin = Origin::Comparison {
            setting: comparison.question.alternatives.setting().into(),
            value: column.variant.name.clone(),
            opened: Some(opened),
        };
        let [from, until] = window.clocks();
        let name = self.comparing.title(column);
        let [latency, recovery] = [Measure::P99, Measure::Recovery].map(|measure| measure.show(measure.of(outcome)));
        let run = match comparison.seed(0) {
            Some(seed) => msg!("comparing.one_seed", name = name, seed = seed.to_string()),
            None => msg!("format.value", value = name),
        };
        let figures = match comparison.backlog() {
            Some(_) => msg!("comparing.opened_lag", peak = outcome.peak_lag, lag = outcome.final_lag),
            None => msg!("comparing.opened_latency", latency = latency, recovery = recovery),
        };
        let caption = msg!(OPENED, run = run, from = from, until = until, figures = figures);
        let group = comparison.group.clone();

        self.begin_run(scenario, Some(window.until), origin);
        self.screen.group = Some(group);
        self.player.playing = false;
        self.show_playground();
        self.screen.notice = Some(caption);
        self.screen.answer_with(Answer::Notice);
        Some(())
    }

    /// While the run on show is a column as it was opened. One that the user has changed is a run in its own right.
    fn opened_column(&self) -> Option<Opened> {
        match self.tab.document()?.origin {
            Origin::Comparison { opened, .. } if !self.run.can_undo() => opened,
            _ => None,
        }
    }

    /// Where the compared group's counters begin, so that they agree with its comparison.
    pub fn counted_from(&self) -> Option<Opened> {
        let is_compared = |opened: &Opened| opened.from > 0 && opened.from <= self.run.now();
        let shown = self.run.scenario().presentation().group.as_deref();
        self.opened_column().filter(|opened| is_compared(opened) && self.compared_group() == shown)
    }

    /// So that the next comparison does not start from one variant of the last.
    pub(in crate::state) fn return_to_baseline(&mut self) {
        if let Some(key) = self.opened_column().and_then(|opened| opened.baseline).filter(|&key| self.can_resume(key)) {
            _ = self.resume(key);
        }
    }
}
