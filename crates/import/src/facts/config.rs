//! The consumers' settings in a paste, and which of them override which.

use super::Facts;
use offsetlab_sim::msg;
use std::collections::{BTreeMap, BTreeSet};

/// Where settings come from. Each overrides those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// A consumer outside any group, such as the one that restores Kafka Streams' state.
    GrouplessLog,
    #[default]
    File,
    ProfileFile,
    /// What the client says that it runs with.
    Log,
}

#[derive(Clone, Default)]
pub(crate) struct Config {
    pub source: Source,
    /// The last that it has a value from.
    pub line: usize,
    /// There is an instance id, whose value is unknown.
    pub is_static: bool,
    pub values: BTreeMap<&'static str, String>,
    /// Keys whose values could not be read.
    pub unread: BTreeSet<&'static str>,
    /// There are settings that were not understood, so any key may be among them.
    pub is_partial: bool,
    pub unbound: Vec<Unbound>,
    pub is_spring: bool,
    pub is_librdkafka: bool,
    pub is_sarama: bool,
}

/// A key under `spring.kafka` that is meant to set `key`, and does not.
#[derive(Clone)]
pub(crate) struct Unbound {
    pub key: &'static str,
    pub spelling: String,
    pub value: Option<String>,
}

impl Config {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }
}

impl Facts {
    pub(super) fn reconcile_configs(&mut self) {
        self.configs.sort_by_key(|config| config.source);
        if self.configs.last().is_some_and(|config| config.source > Source::GrouplessLog) {
            self.configs.retain(|config| config.source > Source::GrouplessLog);
        }
        let group = self.configured_groups().next();
        let merged = self.config_for(group);
        let mut overridden = Vec::new();
        for config in self.configs_for(group) {
            let differs = |(key, value): &(&&str, &String)| merged.get(key) != Some(value);
            overridden.extend(config.values.iter().filter(differs).map(|(key, _)| (config.line, *key)));
        }
        overridden.into_iter().for_each(|(line, key)| self.note(line, msg!("doubt.overridden", key = key)));
    }

    /// The groups that settings name, the last first.
    pub fn configured_groups(&self) -> impl Iterator<Item = &str> {
        self.configs.iter().rev().filter_map(|config| config.get("group.id"))
    }

    /// The settings that name this group or none.
    fn configs_for(&self, group: Option<&str>) -> impl Iterator<Item = &Config> {
        self.configs.iter().filter(move |config| config.get("group.id").is_none_or(|id| Some(id) == group))
    }

    pub fn config_for(&self, group: Option<&str>) -> Config {
        let mut merged = Config::default();
        for config in self.configs_for(group) {
            merged.is_static |= config.is_static;
            merged.is_partial |= config.is_partial;
            merged.unread.extend(&config.unread);
            merged.values.extend(config.values.clone());
            merged.unbound.retain(|old| config.unbound.iter().all(|new| new.key != old.key));
            merged.unbound.extend(config.unbound.clone());
            merged.is_spring |= config.is_spring;
            merged.is_librdkafka |= config.is_librdkafka;
            merged.is_sarama |= config.is_sarama;
        }
        merged
    }
}
