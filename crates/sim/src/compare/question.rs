//! What a comparison is asked. Links and the browser's history hold this, so a change has to keep reading them.

use super::deal::first_topics;
use super::findings::configs;
use super::settings::ACQUIRE_MODE;
use super::{ASSIGNORS, Variant, settings_for};
use crate::config::GroupType::{self, Consumer, Share};
use crate::time::Micros;
use crate::{Scenario, limits};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A number after the slash is the most records that a member acquires at a time.
const TYPES: [&str; 3] = ["consumer", "share", "share/1"];
/// What people vary, the values tried unless others are given, and the one type of group that has it, if only one does.
const DIMENSIONS: [(&str, &[&str], Option<GroupType>); 12] = [
    ("assignor", &ASSIGNORS, Some(Consumer)),
    ("consumers", &["1", "2", "3", "6", "12"], None),
    ("commit", &["auto", "sync", "async", "sync-each", "before"], None),
    ("static", &["false", "true"], Some(Consumer)),
    ("session.timeout.ms", &["6000", "10000", "45000"], Some(Consumer)),
    ("max.poll.records", &["10", "100", "500"], None),
    (ACQUIRE_MODE, &["batch_optimized", "record_limit"], Some(Share)),
    ("share.record.lock.duration.ms", &["15000", "30000", "60000"], Some(Share)),
    ("share.delivery.count.limit", &["2", "5", "10"], Some(Share)),
    ("process_time", &["10ms", "50ms", "20ms/500ms"], None),
    ("client", &["java", "sarama", "librdkafka", "spring"], Some(Consumer)),
    ("type", &TYPES, None),
];
pub const USUAL_SEEDS: usize = 10;
pub const MOST_SEEDS: usize = 100;

pub fn usual_values(setting: &str) -> Option<&'static [&'static str]> {
    DIMENSIONS.iter().find(|(name, ..)| *name == setting).map(|(_, values, _)| *values)
}

/// The size that a group is declared with, and some larger ones. None if it is declared empty.
fn sizes(scenario: &Scenario, group: &str) -> Option<BTreeSet<u64>> {
    let consumers =
        &scenario.document()["groups"].as_array()?.iter().find(|table| table["name"] == group)?["consumers"];
    let size = consumers.as_u64().or(consumers.as_array().map(|all| all.len() as u64)).filter(|&size| size > 0)?;
    let config = configs(scenario, group).next()?;
    let read = first_topics(scenario.plan()).into_iter().filter(|&(name, id, _)| config.app.reads(id, name));
    let partitions: u64 = read.map(|(.., count)| u64::from(count)).sum();
    // More members than partitions would be idle, which is worth showing only where nothing else is left to try.
    let is_capped = partitions > size && scenario.group_type(group) == Consumer;
    let most = limits::CONSUMERS.min(if is_capped { partitions } else { u64::MAX });
    Some([size, size + size.div_ceil(3), 2 * size, 4 * size].map(|size| size.min(most)).into())
}

/// The settings to offer for a group of this type.
pub fn dimensions(group_type: GroupType) -> impl Iterator<Item = &'static str> {
    DIMENSIONS.into_iter().filter(move |(.., only)| only.is_none_or(|only| only == group_type)).map(|(name, ..)| name)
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
    /// What a scenario is compared by when nothing is chosen. A share group has no choice of assignor.
    pub fn usual_for(scenario: &Scenario) -> Self {
        match scenario.variants() {
            [] if scenario.group_names().iter().any(|group| scenario.group_type(group) == Share) => {
                Self::values("type", TYPES)
            }
            [] => Self::values("assignor", ASSIGNORS),
            _ => Self::Named,
        }
    }

    /// The usual values of a setting for this group. None if there are none.
    pub fn usual_of(setting: &str, scenario: &Scenario, group: Option<&str>) -> Option<Self> {
        match group.filter(|_| setting == "consumers").and_then(|group| sizes(scenario, group)) {
            Some(sizes) => Some(Self::values(setting, sizes.iter().map(u64::to_string))),
            None => Some(Self::values(setting, usual_values(setting)?)),
        }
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
