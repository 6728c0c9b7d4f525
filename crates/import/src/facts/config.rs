//! The consumers' settings in a paste, and which of them override which.

use super::Facts;
use super::keys::{GROUP, RESET, START_OFFSET, TOPICS, is_in_facts};
use offsetlab_sim::msg;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Where settings come from. Each overrides those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// A consumer outside any group, such as the one that restores Kafka Streams' state.
    GrouplessLog,
    #[default]
    File,
    ProfileFile,
    /// The annotation on one of Spring's listeners.
    Listener,
    /// What the client says that it runs with.
    Log,
}

/// What settings show of their client. Each outweighs those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Clue {
    LikeJava,
    LikeLibrdkafka,
    Java,
    Librdkafka,
    Sarama,
    Spring,
}

/// What stands between a file and the Java client, with a precedence and defaults of its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framework {
    CloudStream,
    Quarkus,
    Micronaut,
}

#[derive(Clone, Default)]
pub(crate) struct Config {
    pub source: Source,
    /// The last that it has a value from.
    pub line: usize,
    /// The binding, channel or section that these settings are for, in a file that can have several.
    pub label: Option<String>,
    /// The labelled consumers start from these settings, whatever their groups.
    pub is_inherited: bool,
    /// There is an instance id, whose value is unknown.
    pub is_static: bool,
    pub values: BTreeMap<&'static str, String>,
    /// The framework's, for keys that are not set.
    pub defaults: BTreeMap<&'static str, String>,
    /// Keys whose values could not be read.
    pub unread: BTreeSet<&'static str>,
    /// There are settings that were not understood, so any key may be among them.
    pub is_partial: bool,
    pub unbound: Vec<Unbound>,
    pub clue: Option<Clue>,
    /// How many of its file's keys, read or not, only that client has.
    pub java_keys: usize,
    pub librdkafka_keys: usize,
    pub framework: Option<Framework>,
}

/// A key under `spring` that is meant to set `key`, and does not.
#[derive(Clone)]
pub(crate) struct Unbound {
    pub key: &'static str,
    pub spelling: String,
    /// The spelling that would work.
    pub right: String,
    pub value: Option<String>,
}

/// Whose settings are wanted.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Consumer<'a> {
    pub group: Option<&'a str>,
    pub label: Option<&'a str>,
}

impl Config {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    pub fn get_or_default(&self, key: &str) -> Option<&str> {
        self.get(key).or(self.defaults.get(key).filter(|_| !self.unread.contains(key)).map(String::as_str))
    }

    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.get_or_default(TOPICS).into_iter().flat_map(|list| list.split(','))
    }

    /// Whether it has anything to say to a reader of the facts.
    pub(super) fn is_in_facts(&self) -> bool {
        let is_of_note = match self.clue {
            Some(Clue::Spring) => {
                self.values.is_empty() || !self.unbound.is_empty() || self.values.keys().any(|key| !key.contains('.'))
            }
            clue => clue.is_some_and(|clue| ![Clue::LikeJava, Clue::Java].contains(&clue)),
        };
        is_of_note || self.is_static || self.values.keys().any(|key| is_in_facts(key))
    }

    /// It says at most which keys could not be read.
    pub(super) fn is_blank(&self) -> bool {
        self.values.is_empty() && !self.is_in_facts()
    }

    pub(super) fn to_json(&self) -> Value {
        self.values.iter().filter(|(key, _)| is_in_facts(key)).map(|(key, value)| (*key, value.as_str())).collect()
    }

    fn apply(&mut self, later: &Self) {
        self.is_static |= later.is_static;
        self.values.extend(later.values.clone());
        self.defaults.extend(later.defaults.clone());
        self.unread.retain(|key| !later.values.contains_key(key));
        self.unread.extend(&later.unread);
        self.unbound.retain(|old| later.unbound.iter().all(|new| new.key != old.key));
        self.unbound.extend(later.unbound.clone());
        self.clue = self.clue.max(later.clue);
        self.java_keys = self.java_keys.max(later.java_keys);
        self.librdkafka_keys = self.librdkafka_keys.max(later.librdkafka_keys);
        self.framework = later.framework.or(self.framework);
    }

    fn add_frameworks_defaults(&mut self, consumer: Consumer) {
        let mut doubt_reset = false;
        match self.framework {
            Some(Framework::CloudStream) => {
                // The binder starts a named group from the beginning, and an anonymous one from the end.
                if consumer.group.is_some() || self.unread.contains(GROUP) {
                    self.defaults.insert(RESET, "earliest".into());
                } else {
                    doubt_reset = self.get(TOPICS).is_none();
                }
                if self.get("enable.auto.commit") == Some("true") {
                    self.defaults.insert("auto.commit.interval.ms", "100".into());
                }
                if self.unread.remove(START_OFFSET) {
                    self.unread.insert(RESET);
                } else if let Some(start) = self.values.remove(START_OFFSET) {
                    self.values.insert(RESET, start);
                    self.unread.remove(RESET);
                }
            }
            // It is usually set in the listener's annotation.
            Some(Framework::Micronaut) => doubt_reset = true,
            Some(Framework::Quarkus) | None => {}
        }
        if doubt_reset && self.get(RESET).is_none() {
            self.unread.insert(RESET);
        }
    }
}

impl Facts {
    pub(super) fn reconcile_configs(&mut self) {
        if self.configs.iter().any(|config| config.source == Source::Listener) {
            let files = self.configs.iter_mut().filter(|it| matches!(it.source, Source::File | Source::ProfileFile));
            files.for_each(|config| config.is_inherited = config.label.is_none());
        }
        // A binding's own value wins over a shared one from any file.
        self.configs.sort_by_key(|config| (config.source == Source::Log, config.label.is_some(), config.source));
        if self.configs.iter().any(|config| config.source > Source::GrouplessLog && config.is_in_facts()) {
            self.configs.retain(|config| config.source > Source::GrouplessLog);
        }
        let consumer = self.consumers().first().copied().unwrap_or_default();
        let merged = self.config_for(consumer);
        let mut overridden = Vec::new();
        for config in self.configs_for(consumer).filter(|config| config.label.as_deref() == consumer.label) {
            let differs = |(key, value): &(&&str, &String)| merged.get(key).is_some_and(|kept| kept != *value);
            overridden.extend(config.values.iter().filter(differs).map(|(key, _)| (config.line, *key)));
        }
        overridden.into_iter().for_each(|(line, key)| self.note(line, msg!("doubt.overridden", key = key)));
    }

    /// The consumers that settings name, by a label or a group, the last first.
    pub fn consumers(&self) -> Vec<Consumer<'_>> {
        let is_inherited = |config: &Config| config.is_inherited && !self.labels.is_empty();
        // None if it is not set, and Some(None) if it is set to something unknown.
        let stated = |config| Config::get(config, GROUP).map(Some).or(config.unread.contains(GROUP).then_some(None));
        let mut groups = BTreeMap::new();
        let mut defaults = BTreeMap::new();
        for config in self.configs.iter().filter(|config| config.label.is_some() || is_inherited(config)) {
            let label = config.label.as_deref();
            groups.extend(stated(config).map(|group| (label, group)));
            defaults.extend(config.defaults.get(GROUP).map(|group| (label, Some(group.as_str()))));
        }
        let mut seen = BTreeSet::new();
        let consumers = self.configs.iter().rev().filter(|config| !is_inherited(config)).filter_map(|config| {
            let label = config.label.as_deref();
            let found = [groups.get(&label), defaults.get(&label), groups.get(&None), defaults.get(&None)];
            let group = match label {
                Some(_) => found.into_iter().flatten().next().copied().flatten(),
                None => Some(config.get_or_default(GROUP)?),
            };
            seen.insert((group, label)).then_some(Consumer { group, label })
        });
        let mut consumers: Vec<Consumer> = consumers.collect();
        // A log of a labelled consumer's group is about that consumer.
        let labelled: BTreeSet<_> = seen.iter().filter_map(|(group, label)| label.and(*group)).collect();
        consumers.retain(|one| one.label.is_some() || one.group.is_none_or(|group| !labelled.contains(group)));
        consumers
    }

    fn configs_for(&self, consumer: Consumer) -> impl Iterator<Item = &Config> {
        self.configs.iter().filter(move |config| match config.label.as_deref() {
            None if config.is_inherited && consumer.label.is_some() => true,
            None => config.get(GROUP).is_none_or(|id| Some(id) == consumer.group),
            label => label == consumer.label,
        })
    }

    pub fn config_for(&self, consumer: Consumer) -> Config {
        let mut merged = Config { is_partial: self.has_unread_settings, ..Config::default() };
        merged.unread.extend(&self.mentioned);
        self.configs_for(consumer).for_each(|config| merged.apply(config));
        merged.add_frameworks_defaults(consumer);
        merged
    }
}
