//! Where Spring Cloud Stream, Quarkus and Micronaut keep a consumer's settings.

use super::binding::{Effect, Layer, Target};
use super::spring;
use super::values::{TRANSPORT, java_key, squashed};
use crate::facts::Framework::{self, CloudStream, Micronaut, Quarkus};
use crate::facts::keys::{ACK_MODE, COMMIT_STRATEGY, CONCURRENCY, GROUP, START_OFFSET, TOPICS};
use crate::ids::is_topic_name;

/// What may follow a rule's path.
#[derive(Clone, Copy)]
enum Tail {
    /// One of Kafka's keys, exactly.
    Kafka,
    /// The framework's own names, in any case and with any punctuation.
    Named(&'static [(&'static str, &'static str)]),
    /// Something like one of Kafka's keys, which has no effect here.
    Stray,
}
use Tail::{Kafka, Named, Stray};

const BINDING: Tail =
    Named(&[("group", GROUP), ("destination", TOPICS), ("consumerconcurrency", CONCURRENCY), ("binder", TRANSPORT)]);
const KAFKA_BINDING: Tail = Named(&[("consumerstartoffset", START_OFFSET), ("consumerackmode", ACK_MODE)]);
const CHANNEL: Tail = Named(&[
    ("topic", TOPICS),
    ("topics", TOPICS),
    ("concurrency", CONCURRENCY),
    ("partitions", CONCURRENCY),
    ("connector", TRANSPORT),
    STRATEGY,
]);
const STRATEGY: (&str, &str) = ("commitstrategy", COMMIT_STRATEGY);

/// Paths without their punctuation. `*` is a consumer's label, and the first rule that fits counts.
const RULES: [(Framework, &str, Tail, Layer); 18] = [
    (CloudStream, "cloudstreamkafkabinderconfiguration", Kafka, Layer::Binder),
    (CloudStream, "cloudstreamkafkabinderconsumerproperties", Kafka, Layer::BinderConsumer),
    (CloudStream, "cloudstreamkafkabinder", Stray, Layer::Binder),
    (CloudStream, "cloudstreamkafkadefaultconsumerconfiguration", Kafka, Layer::EveryConsumer),
    (CloudStream, "cloudstreamkafkadefault", KAFKA_BINDING, Layer::EveryConsumer),
    (CloudStream, "cloudstreamkafkadefault", Stray, Layer::EveryConsumer),
    (CloudStream, "cloudstreamdefault", BINDING, Layer::EveryConsumer),
    (CloudStream, "cloudstreamdefault", Stray, Layer::EveryConsumer),
    (CloudStream, "cloudstreamkafkabindings*consumerconfiguration", Kafka, Layer::OneConsumer),
    (CloudStream, "cloudstreamkafkabindings*", KAFKA_BINDING, Layer::OneConsumer),
    (CloudStream, "cloudstreamkafkabindings*", Stray, Layer::OneConsumer),
    (CloudStream, "cloudstreambindings*", BINDING, Layer::OneConsumer),
    (CloudStream, "cloudstreambindings*", Stray, Layer::OneConsumer),
    (Quarkus, "messagingconnectorsmallryekafka", Kafka, Layer::EveryConsumer),
    (Quarkus, "messagingconnectorsmallryekafka", Named(&[STRATEGY]), Layer::EveryConsumer),
    (Quarkus, "messagingincoming*", Kafka, Layer::OneConsumer),
    (Quarkus, "messagingincoming*", CHANNEL, Layer::OneConsumer),
    (Micronaut, "kafkaconsumers*", Kafka, Layer::OneConsumer),
];

/// What follows these letters at the start of a path, if they end where one of its parts does.
fn below<'a>(path: &'a str, letters: &str) -> Option<&'a str> {
    let mut rest = path;
    for letter in letters.chars() {
        rest = rest.trim_start_matches(['.', '-', '_']).strip_prefix([letter, letter.to_ascii_uppercase()])?;
    }
    if letters.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

/// Each way to read a label off the start of a path. Only quotes and a variable's name can put a dot inside one.
fn labels(path: &str, is_variable: bool) -> Vec<(String, &str)> {
    let splits: Vec<(&str, &str)> = match path.strip_prefix('"') {
        Some(quoted) => quoted.split_once("\".").into_iter().collect(),
        None => {
            let dots = path.match_indices('.').take(if is_variable { 8 } else { 1 });
            dots.map(|(at, _)| (&path[..at], &path[at + 1..])).collect()
        }
    };
    let is_label =
        |label: &str| is_topic_name(label) && ![".producer", ".dead"].iter().any(|part| label.contains(part));
    let spelt = |label: &str| if is_variable { label.replace('.', "-") } else { label.into() };
    splits.into_iter().filter(|(label, _)| is_label(label)).map(|(label, rest)| (spelt(label), rest)).collect()
}

pub(super) fn bind(key: &str) -> Option<(Framework, Target)> {
    let is_variable = !key.contains(char::is_lowercase);
    let key = match is_variable {
        true => key.to_ascii_lowercase().replace("__", "_").replace('_', "."),
        false => spring::without_brackets(key),
    };
    let paths = || std::iter::successors(Some(key.as_str()), |path| Some(path.split_once('.')?.1)).take(12);
    RULES.into_iter().find_map(|(framework, pattern, tail, layer)| {
        let (head, middle) = pattern.split_once('*').unwrap_or((pattern, ""));
        let rest = paths().find_map(|path| below(path, head))?;
        let readings = match pattern.contains('*') {
            true => labels(rest, is_variable).into_iter().map(|(label, rest)| (Some(label), rest)).collect(),
            false => vec![(None, rest)],
        };
        readings.into_iter().find_map(|(label, rest)| {
            let name = below(rest, middle)?;
            let (known, effect) = match tail {
                Kafka => (java_key(name)?, Effect::Sets),
                Named(names) => (names.iter().find(|(known, _)| *known == squashed(name))?.1, Effect::Sets),
                Stray => {
                    let meant = spring::meant_by(name)?;
                    let spelling = format!("spring.{}", paths().find(|path| below(path, head).is_some())?);
                    (meant, Effect::Stray { spelling, right: right_place(meant, label.as_deref()) })
                }
            };
            Some((framework, Target { effect, label, ..Target::new(known, layer) }))
        })
    })
}

fn right_place(key: &str, label: Option<&str>) -> String {
    let binding = label.map_or("default".into(), |label| format!("bindings.{label}"));
    match key {
        GROUP => format!("spring.cloud.stream.{binding}.group"),
        CONCURRENCY => format!("spring.cloud.stream.{binding}.consumer.concurrency"),
        ACK_MODE => format!("spring.cloud.stream.kafka.{binding}.consumer.ack-mode"),
        _ => format!("spring.cloud.stream.kafka.{binding}.consumer.configuration.{key}"),
    }
}

/// Whether a binding or a channel reads from Kafka, given its binder or connector and the keys that it has.
pub(super) fn is_consumer(framework: Framework, label: &str, transport: Option<&str>, keys: &[&str]) -> bool {
    let label = label.to_ascii_lowercase();
    let is_kafka = |name: &str| match framework {
        Quarkus => name.contains("kafka") || name.contains('$'),
        _ => !["rabbit", "pubsub", "kinesis", "pulsar", "solace", "kstream"].iter().any(|other| name.contains(other)),
    };
    let is_input = match () {
        _ if framework != CloudStream || label.contains("-in-") || label.contains("input") => true,
        _ if label.contains("-out-") || label.contains("output") => false,
        _ => keys.iter().any(|key| ![TOPICS, TRANSPORT].contains(key)),
    };
    is_input && transport.is_none_or(is_kafka)
}

/// Whether a key is one of a connector's or a worker's in Kafka Connect.
pub(super) fn is_connects(key: &str) -> bool {
    key.starts_with("CONNECT_")
        || ["connector.class", "consumer.override.", "value.converter"].iter().any(|part| key.contains(part))
}

/// The binder whose own environment a key is in.
pub(super) fn binder_of(key: &str) -> Option<&str> {
    Some(key.split_once("stream.binders.")?.1.split_once(".environment.")?.0)
}
