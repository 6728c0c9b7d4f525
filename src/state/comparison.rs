//! The run replayed under several values of one setting.

use super::State;
use super::player::{BATCH, SLICE};
use crate::browser;
use offsetlab_sim::Scenario;
use offsetlab_sim::compare::{DIMENSIONS, MOST_COLUMNS, Outcome, Trial, vary};
use offsetlab_sim::message::Message;
use offsetlab_sim::time::{MINUTE, Micros};
use offsetlab_sim::view::{Timeline, Tone};

pub struct Column {
    pub value: String,
    /// Or why Kafka would refuse this value.
    pub scenario: Result<Scenario, Message>,
    pub result: Option<(Outcome, Timeline)>,
}

pub struct Comparison {
    pub setting: String,
    pub values: Vec<String>,
    pub group: String,
    pub end: Micros,
    pub columns: Vec<Column>,
    /// The column being worked on, and its run.
    current: Option<(usize, Trial)>,
}

impl Default for Comparison {
    fn default() -> Self {
        let mut comparison = Self {
            setting: String::new(),
            values: Vec::new(),
            group: String::new(),
            end: 0,
            columns: Vec::new(),
            current: None,
        };
        comparison.choose(DIMENSIONS[0].0);
        comparison
    }
}

impl Comparison {
    pub fn choose(&mut self, setting: &str) {
        let usual = DIMENSIONS.iter().find(|(name, _)| *name == setting).map_or(&[][..], |(_, values)| values);
        (self.setting, self.values) = (setting.into(), usual.iter().map(|&value| value.into()).collect());
    }

    pub fn is_running(&self) -> bool {
        self.current.is_some()
    }

    pub fn stop(&mut self) {
        self.current = None;
    }

    /// From 0 to 1.
    pub fn progress(&self) -> Option<f64> {
        let (index, trial) = self.current.as_ref()?;
        Some((*index as f64 + trial.run.now() as f64 / self.end.max(1) as f64) / self.columns.len() as f64)
    }

    fn start_from(&mut self, first: usize) {
        let runnable = |(index, column): (usize, &Column)| {
            Some((index, Trial::new(column.scenario.clone().ok()?, &self.group, &column.value, self.end)))
        };
        self.current = self.columns.iter().enumerate().skip(first).find_map(runnable);
    }

    pub fn work(&mut self) {
        let began = browser::now();
        while let Some((index, trial)) = self.current.as_mut().filter(|_| browser::now() - began < SLICE) {
            if trial.work(BATCH) {
                let (index, column, run) = (*index, &mut self.columns[*index], &trial.run);
                let timeline = run.group_named(&self.group).map(|group| run.timeline(group, 200, 12));
                column.result = trial.outcome().zip(timeline);
                self.start_from(index + 1);
            }
        }
    }
}

impl State {
    pub fn compare(&mut self) {
        let group = self.group().map(|group| self.run.group_name(group).to_owned()).unwrap_or_default();
        // Long enough after the last action for a session to expire and the group to recover.
        let last_action = self.run.events().rfind(|event| event.tone == Tone::Action).map_or(0, |event| event.at);
        let scripted = self.run.scenario().duration();
        let (scenario, comparison) = (self.run.scenario(), &mut self.comparison);
        comparison.end = self.run.now().max(last_action + MINUTE).max(scripted);
        let column = |value: &String| Column {
            value: value.clone(),
            scenario: vary(scenario, &group, &comparison.setting, value).map_err(|error| error.message()),
            result: None,
        };
        comparison.columns =
            comparison.values.iter().take(MOST_COLUMNS).filter(|_| !group.is_empty()).map(column).collect();
        comparison.group = group;
        comparison.start_from(0);
    }
}
