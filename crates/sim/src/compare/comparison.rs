//! One group's comparison: the jobs that it still needs, and what has come of the others.

use super::deal::{Deal, dealt};
use super::job::{Found, Task, seeded};
use super::probe::Start;
use super::prune::pruned;
use super::retype::Changes;
use super::vary::held_to;
use super::window::{Bounds, actions};
use super::{Answer, Job, MOST_SEEDS, Outcome, Question, Sketch, Variant, Window};
use crate::message::Message;
use crate::time::{Micros, format_duration};
use crate::{Scenario, ScenarioError};
use std::sync::Arc;

pub struct Column {
    pub variant: Variant,
    /// Or why Kafka would refuse its settings.
    pub(super) scenario: Result<Scenario, ScenarioError>,
    /// None unless the variant gives the group another type.
    pub(super) changes: Option<Changes>,
    /// None unless the group is seated and the variant names an assignor.
    pub(super) deal: Option<Deal>,
    pub(super) start: Option<Start>,
    /// By seed.
    outcomes: Vec<Option<Outcome>>,
    /// Of the first seed, so that every column's picture has the same traffic.
    pub sketch: Option<Sketch>,
}

impl Column {
    pub fn refusal(&self) -> Option<&ScenarioError> {
        self.scenario.as_ref().err()
    }

    /// Those that are in.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().flatten()
    }

    /// Of the run that is sketched.
    pub fn first_outcome(&self) -> Option<&Outcome> {
        self.outcomes.first()?.as_ref()
    }
}

pub struct Comparison {
    pub group: String,
    pub question: Question,
    pub columns: Vec<Column>,
    /// What of the scenario can affect the group.
    pub(super) base: Scenario,
    /// How many groups that leaves out.
    pub(super) other_groups: usize,
    /// The names of the variants that there was no room for.
    pub(super) left_out: Vec<String>,
    bounds: Bounds,
}

impl Comparison {
    pub fn new(scenario: &Scenario, group: &str, question: &Question, most_columns: usize) -> Result<Self, Message> {
        let question = Question { seeds: question.seeds.clamp(1, MOST_SEEDS), ..question.clone() };
        let mut variants = question.alternatives.variants(scenario);
        let left_out = variants.drain(most_columns.min(variants.len())..).map(|variant| variant.name).collect();
        let base = pruned(scenario, group, &variants);
        let column = |variant: Variant| {
            let (scenario, changes) = held_to(&base, group, &variant);
            let dealt = scenario.as_ref().ok().filter(|_| variant.names_assignor()).and_then(|held| dealt(held, group));
            let (scenario, deal) = dealt.map_or((scenario, None), |(scenario, deal)| (Ok(scenario), Some(deal)));
            Column { variant, scenario, changes, deal, start: None, outcomes: vec![None; question.seeds], sketch: None }
        };
        let columns: Vec<Column> = variants.into_iter().map(column).collect();
        let bounds = Bounds::of(&base, group, columns.iter().flat_map(|column| &column.scenario), &question)?;
        let other_groups = scenario.group_names().len() - base.group_names().len();
        Ok(Self { group: group.into(), question, columns, base, other_groups, left_out, bounds })
    }

    /// The columns that Kafka would accept.
    pub fn runnable(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.scenario.is_ok())
    }

    /// None until every variant has been seen to form.
    pub fn window(&self) -> Option<Window> {
        let latest = || self.runnable().try_fold(0, |latest, column| Some(column.start?.at.max(latest)));
        Some(self.bounds.window(self.bounds.from.or_else(latest)?))
    }

    /// The lag that the window begins with, if the scenario starts with a backlog. How old those records are is
    /// unknown, so their latency would only tell how far into the run they were reached.
    pub fn backlog(&self) -> Option<u64> {
        self.runnable().flat_map(Column::outcomes).filter_map(|outcome| outcome.backlog).max()
    }

    /// None for the scenario as it is written.
    pub fn seed(&self, run: usize) -> Option<i64> {
        (self.question.seeds > 1).then(|| (self.base.plan().seed as i64).wrapping_add(run as i64))
    }

    /// All that can be run now, in the order that fills the columns evenly. Once the window is known, more are due.
    pub fn jobs(&self) -> Vec<Job> {
        let text = |column: &Column| column.scenario.as_ref().ok().map(|scenario| Arc::from(scenario.text()));
        let window = self.window();
        let texts = Vec::from_iter(self.columns.iter().map(text));
        let job = |(run, index): (usize, usize)| {
            let column: &Column = &self.columns[index];
            let task = match window {
                None if run == 0 && column.start.is_none() => Task::Probe { limit: self.bounds.latest_from },
                Some(window) if column.outcomes[run].is_none() => Task::Trial { run, seed: self.seed(run), window },
                _ => return None,
            };
            Some(Job { column: index, scenario: texts[index].clone()?, group: self.group.clone(), task })
        };
        let places = (0..self.question.seeds).flat_map(|run| (0..self.columns.len()).map(move |index| (run, index)));
        places.filter_map(job).collect()
    }

    pub fn accept(&mut self, Answer { column, found }: Answer) {
        let column = &mut self.columns[column];
        match found {
            Found::Start(start) => column.start = Some(start),
            Found::Outcome { run, outcome, sketch } => {
                column.outcomes[run] = Some(Outcome { value: column.variant.name.clone(), ..*outcome });
                column.sketch = sketch.or(column.sketch.take());
            }
        }
    }

    /// How many runs are in, and how many there are in all.
    pub fn progress(&self) -> (usize, usize) {
        let done = self.runnable().map(|column| column.outcomes().count()).sum();
        (done, self.runnable().count() * self.question.seeds)
    }

    pub fn is_complete(&self) -> bool {
        let (done, all) = self.progress();
        done == all
    }

    /// When the actions in the window come, and what a scenario calls them.
    pub fn actions(&self) -> Vec<(Micros, &str)> {
        let is_inside = |at| self.window().is_some_and(|window| (window.from..=window.until).contains(&at));
        actions(&self.base).into_iter().filter(|&(at, ..)| is_inside(at)).map(|(at, action, _)| (at, action)).collect()
    }

    /// The run that a column's sketch shows.
    pub fn first_run(&self, column: &Column) -> Result<Scenario, ScenarioError> {
        let mut document = seeded(column.scenario.clone()?, self.seed(0))?.document().clone();
        document["duration"] = self.window().map(|window| format_duration(window.until)).into();
        document["view"]["group"] = self.group.as_str().into();
        Scenario::from_document(&document)
    }
}
