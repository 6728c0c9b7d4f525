//! What a comparison is asked. Links and the browser's history hold this, so a change has to keep reading them.

use super::{ASSIGNORS, Variant, settings_for};
use crate::Scenario;
use crate::time::Micros;
use serde::{Deserialize, Serialize};

/// What people vary, and the values tried unless others are given.
pub const DIMENSIONS: [(&str, &[&str]); 8] = [
    ("assignor", &ASSIGNORS),
    ("consumers", &["1", "2", "3", "6", "12"]),
    ("commit", &["auto", "sync", "async", "sync-each", "before"]),
    ("static", &["false", "true"]),
    ("session.timeout.ms", &["6000", "10000", "45000"]),
    ("max.poll.records", &["10", "100", "500"]),
    ("process_time", &["10ms", "50ms", "20ms/500ms"]),
    ("client", &["java", "sarama", "librdkafka"]),
];
pub const USUAL_SEEDS: usize = 10;
pub const MOST_SEEDS: usize = 100;

pub fn usual_values(setting: &str) -> Option<&'static [&'static str]> {
    DIMENSIONS.iter().find(|(name, _)| *name == setting).map(|(_, values)| *values)
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Question {
    pub alternatives: Alternatives,
    /// One stands for the scenario exactly as it is written.
    pub seeds: usize,
    /// The ends of the window. Those that are not given follow from the scenario.
    pub from: Option<Micros>,
    pub until: Option<Micros>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Alternatives {
    Values {
        setting: String,
        values: Vec<String>,
    },
    /// The scenario's own `variants`.
    Named,
}

impl Question {
    pub fn of(alternatives: Alternatives, seeds: usize) -> Self {
        Self { alternatives, seeds, from: None, until: None }
    }
}

impl Alternatives {
    /// What a scenario is compared by when nothing is chosen.
    pub fn usual_for(scenario: &Scenario) -> Self {
        if scenario.variants().is_empty() { Self::values("assignor", ASSIGNORS) } else { Self::Named }
    }

    /// Blank values are left out.
    pub fn values(setting: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let values = values.into_iter().map(|value| value.as_ref().trim().to_owned());
        Self::Values { setting: setting.into(), values: values.filter(|value| !value.is_empty()).collect() }
    }

    /// What varies, as the scenario format names it.
    pub fn setting(&self) -> &str {
        match self {
            Self::Values { setting, .. } => setting,
            Self::Named => "variants",
        }
    }

    pub fn variants(&self, scenario: &Scenario) -> Vec<Variant> {
        match self {
            Self::Values { setting, values } => {
                values.iter().map(|value| Variant::new(value, &settings_for(setting, value))).collect()
            }
            Self::Named => scenario.variants().iter().map(Variant::of_table).collect(),
        }
    }
}
