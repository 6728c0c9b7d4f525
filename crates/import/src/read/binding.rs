//! Which setting a key names, for which consumer, and how strongly.

use super::entry::Entry;
use super::values::{self, squashed};
use super::{frameworks, spring};
use crate::facts::keys::{CLIENT_ID, GROUP, ISOLATION, METADATA_AGE};
use crate::facts::{Clue, Framework};
use offsetlab_sim::config::{Client, Scope};
use std::collections::BTreeSet;

/// Later layers override earlier ones, wherever they stand in the file.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Layer {
    Common,
    /// Spring Boot's own names, such as `max-poll-records`.
    Named,
    Consumer,
    Binder,
    BinderConsumer,
    EveryConsumer,
    OneConsumer,
}

#[derive(Clone, PartialEq)]
pub(super) enum Effect {
    Sets,
    /// It looks like this setting, and has no effect.
    Stray {
        spelling: String,
        right: String,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notation {
    Kafka,
    Spring,
    Dotnet,
    Sarama,
}

#[derive(Clone)]
pub(super) struct Target {
    pub key: &'static str,
    pub layer: Layer,
    pub effect: Effect,
    pub notation: Notation,
    pub label: Option<String>,
    /// Something to tell the reader about it.
    pub doubt: Option<&'static str>,
}

impl Target {
    pub fn new(key: &'static str, layer: Layer) -> Self {
        Self { key, layer, effect: Effect::Sets, notation: Notation::Kafka, label: None, doubt: None }
    }

    fn written_in(notation: Notation, key: &'static str) -> Self {
        Self { notation, ..Self::new(key, Layer::Common) }
    }
}

/// What the keys of one file say about one another.
pub(super) struct File<'a> {
    pub framework: Option<Framework>,
    has_spring: bool,
    /// Those with a name that only Confluent's .NET client has.
    dotnet_sections: BTreeSet<&'a str>,
}

impl<'a> File<'a> {
    pub fn new(entries: &'a [Entry]) -> Self {
        let has = |starts: &[&str]| entries.iter().any(|entry| starts.iter().any(|start| entry.key.starts_with(start)));
        let has_spring = entries.iter().any(|entry| spring::below_kafka(&entry.key).is_some());
        let bound = entries.iter().filter_map(|entry| frameworks::bind(&entry.key)).map(|(framework, _)| framework);
        // In a Spring application `kafka.consumers` is the author's own invention.
        let is_spring = has_spring || has(&["spring."]);
        let framework = (bound.clone().find(|&framework| !(is_spring && framework == Framework::Micronaut)))
            .or(has(&["quarkus."]).then_some(Framework::Quarkus))
            .or(has(&["micronaut."]).then_some(Framework::Micronaut));
        let is_telling = |key: &str| ![GROUP, CLIENT_ID, ISOLATION].contains(&key);
        let dotnet_sections = entries.iter().filter_map(|entry| {
            let (section, name) = entry.dotnet_name()?;
            let is_kafkas = ["kafka", "consumer"].iter().any(|word| section.to_ascii_lowercase().contains(word));
            let is_dotnets = squashed(name) == "bootstrapservers" || values::dotnet_key(name).is_some_and(is_telling);
            (is_kafkas || is_dotnets).then_some(section)
        });
        Self { framework, has_spring, dotnet_sections: dotnet_sections.collect() }
    }

    pub fn bind(&self, entry: &Entry) -> Option<Target> {
        if let Some(framework) = self.framework
            && let Some((owner, target)) = frameworks::bind(&entry.key)
        {
            let notation = if framework == Framework::CloudStream { Notation::Spring } else { Notation::Kafka };
            return (owner == framework).then_some(Target { notation, ..target });
        }
        if let Some(path) = spring::below_kafka(&entry.key) {
            return spring::bind(&path);
        }
        let may_be_spring =
            !self.has_spring && self.framework.is_none_or(|framework| framework == Framework::CloudStream);
        if let Some(target) = spring::bind_fragment(&entry.key)
            .filter(|_| may_be_spring && entry.dotnet_name().is_none_or(|_| entry.own_name().is_none()))
        {
            return Some(Target { doubt: Some("doubt.fragment"), ..target });
        }
        if let Some(field) = values::sarama_field(&entry.key) {
            let key = Scope::Consumer.of(Client::Sarama).own_key(field)?;
            return Some(Target::written_in(Notation::Sarama, key.name));
        }
        let target = match entry.dotnet_name().filter(|(section, _)| self.dotnet_sections.contains(section)) {
            Some((section, _)) if is_foreign(section) => return None,
            Some((_, name)) => Target::written_in(Notation::Dotnet, values::dotnet_key(name)?),
            None => self.plain(&entry.key).or_else(|| {
                // In JSON one of Kafka's own keys counts under any parent.
                values::key(entry.own_name()?)
                    .filter(|_| !is_foreign(&entry.section))
                    .map(|key| Target::new(key, Layer::Common))
            })?,
        };
        (!is_foreign(&entry.section) || !values::is_producers_too(target.key) || target.key == METADATA_AGE)
            .then_some(target)
    }

    /// One of Kafka's own keys, perhaps under a prefix.
    fn plain(&self, key: &str) -> Option<Target> {
        let is_variable = ["KAFKA_", "CONSUMER_", "CONNECT_"].iter().any(|start| key.starts_with(start));
        let key = if is_variable { key.to_ascii_lowercase().replace('_', ".") } else { key.into() };
        if let Some(known) = values::key(&key).or(key.strip_prefix("topic.").and_then(values::key)) {
            return Some(Target::new(known, Layer::Common));
        }
        let (known, prefix) =
            values::keys().find_map(|known| Some((known, key.strip_suffix(known)?.strip_suffix('.')?)))?;
        let parents: Vec<&str> = prefix.split('.').collect();
        let holders = [
            "consumer",
            "kafka",
            "properties",
            "config",
            "configuration",
            "override",
            "kafka-clients",
            "consumer-properties",
        ];
        let is_held = match parents.contains(&"incoming") {
            // What the framework's rules have not taken is a channel's dead-letter producer, or the like.
            true => self.framework.is_none(),
            false => parents.last().is_some_and(|parent| holders.contains(parent)),
        };
        let is_others = parents.iter().any(|parent| FOREIGN.contains(parent) || *parent == "group");
        let is_expected = (self.framework.is_some() && prefix == "kafka") || prefix.ends_with("default.topic.config");
        // Beside Spring's own keys, a prefixed one is the application's business.
        let is_applications = self.has_spring || self.framework == Some(Framework::CloudStream);
        (is_held && !is_others && !is_applications && !self.is_misprefixed(&key))
            .then(|| Target { doubt: (!is_expected).then_some("doubt.prefix"), ..Target::new(known, Layer::Common) })
    }

    /// Quarkus and Micronaut take off `kafka.` alone, and the client does not know what is left.
    pub fn is_misprefixed(&self, key: &str) -> bool {
        matches!(self.framework, Some(Framework::Quarkus | Framework::Micronaut))
            && key.strip_prefix("kafka.consumer.").and_then(values::key).is_some()
    }

    pub fn clue(&self, entry: &Entry, target: &Target) -> Option<Clue> {
        match target.notation {
            Notation::Spring => Some(Clue::Spring),
            Notation::Sarama if target.key != CLIENT_ID => Some(Clue::Sarama),
            // Any language's program could have made these names up.
            Notation::Dotnet if entry.own_name().is_some_and(|name| name.starts_with(char::is_lowercase)) => None,
            Notation::Dotnet => Some(Clue::Librdkafka),
            _ => self.framework.map(|_| Clue::Java),
        }
    }
}

const FOREIGN: [&str; 5] = ["producer", "admin", "outgoing", "restore", "global"];

fn is_foreign(section: &str) -> bool {
    let section = section.to_ascii_lowercase();
    !section.ends_with("consumer") && ["producer", "admin", "outgoing"].iter().any(|word| section.contains(word))
}
