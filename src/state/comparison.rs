//! The run replayed under several values of one setting.

use super::State;
use super::player::{BATCH, SLICE};
use super::runs::Origin;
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

enum Work {
    /// It begins once the run has got to its moment.
    Due,
    /// The column being worked on, and its run.
    On(usize, Box<Trial>),
}

pub struct Comparison {
    pub setting: String,
    pub values: Vec<String>,
    pub group: String,
    pub end: Micros,
    pub columns: Vec<Column>,
    work: Option<Work>,
}

impl Default for Comparison {
    fn default() -> Self {
        let (setting, values) = DIMENSIONS[0];
        let values = values.iter().map(|&value| value.into()).collect();
        Self { setting: setting.into(), values, group: String::new(), end: 0, columns: Vec::new(), work: None }
    }
}

impl Comparison {
    pub(super) fn choose(&mut self, setting: &str) {
        let usual = DIMENSIONS.iter().find(|(name, _)| *name == setting).map_or(&[][..], |(_, values)| values);
        self.setting = setting.into();
        self.try_values(usual.iter().copied());
    }

    pub(super) fn try_values<'a>(&mut self, values: impl Iterator<Item = &'a str>) {
        self.values = values.map(str::trim).filter(|value| !value.is_empty()).map(String::from).collect();
        self.restart();
    }

    pub(super) fn restart(&mut self) {
        self.columns.clear();
        self.work = Some(Work::Due);
    }

    pub(super) fn stop(&mut self) {
        self.work = None;
    }

    pub fn is_running(&self) -> bool {
        self.work.is_some()
    }

    /// From 0 to 1.
    pub fn progress(&self) -> Option<f64> {
        Some(match self.work.as_ref()? {
            Work::Due => 0.0,
            Work::On(index, trial) => {
                (*index as f64 + trial.run.now() as f64 / self.end.max(1) as f64) / self.columns.len() as f64
            }
        })
    }

    fn start_from(&mut self, first: usize) {
        let runnable = |(index, column): (usize, &Column)| {
            let trial = Trial::new(column.scenario.clone().ok()?, &self.group, &column.value, self.end);
            Some(Work::On(index, Box::new(trial)))
        };
        self.work = self.columns.iter().enumerate().skip(first).find_map(runnable);
    }
}

impl State {
    pub(super) fn work_on_comparison(&mut self) {
        let began = self.now();
        while self.now() - began < SLICE {
            let comparison = &mut self.comparison;
            match &mut comparison.work {
                None => return,
                Some(Work::Due) => self.begin_comparison(),
                Some(Work::On(index, trial)) => {
                    if trial.work(BATCH) {
                        let (index, run) = (*index, &trial.run);
                        let timeline = run.group_named(&comparison.group).map(|group| run.timeline(group, 200, 12));
                        comparison.columns[index].result = trial.outcome().zip(timeline);
                        comparison.start_from(index + 1);
                    }
                }
            }
        }
    }

    fn begin_comparison(&mut self) {
        let group = self.group().map(|group| self.run.group_name(group).to_owned()).unwrap_or_default();
        // Long enough after the last action for a session to expire and the group to recover.
        let last_action = self.run.events().rfind(|event| event.tone == Tone::Action).map_or(0, |event| event.at);
        let (scenario, comparison) = (self.run.scenario(), &mut self.comparison);
        comparison.end = self.run.now().max(last_action + MINUTE).max(scenario.duration());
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

    pub(super) fn open_variant(&mut self, column: usize) {
        let Some(Column { value, scenario: Ok(scenario), .. }) = self.comparison.columns.get(column) else { return };
        let origin = Origin::Comparison { setting: self.comparison.setting.clone(), value: value.clone() };
        self.begin_run(scenario.clone(), Some(self.comparison.end), origin);
        self.screen.group = Some(self.comparison.group.clone());
        self.player.playing = false;
        self.show_playground();
    }
}
