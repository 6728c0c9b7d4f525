//! The settings that are read, and the values that each may have. Nothing else gets past this file.

use crate::facts::Clue;
use crate::facts::keys::{
    ACK_MODE, ASSIGNORS, CLIENT_ID, COMMIT_STRATEGY, CONCURRENCY, GROUP, ISOLATION, RESET, START_OFFSET, TOPICS,
};
use crate::ids::{is_plain_name, is_topic_name};
use offsetlab_sim::config::{Client, Scope};
use std::sync::LazyLock;

/// A binding's binder, or a channel's connector.
pub(super) const TRANSPORT: &str = "connector";

/// The model's keys under Java's names and librdkafka's, each with its letters alone.
static KEYS: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    let modelled = Scope::Consumer.keys().iter().map(|key| key.name).filter(|key| key.contains('.'));
    let own = |key| Scope::Consumer.of(Client::Librdkafka).names(key).filter(move |name| *name != key);
    let all = [GROUP].into_iter().chain(modelled.clone()).chain(modelled.flat_map(own));
    all.map(|key| (key, squashed(key))).collect()
});

pub(super) fn keys() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|(key, _)| *key)
}

pub(super) fn key(name: &str) -> Option<&'static str> {
    keys().find(|key| *key == name)
}

pub(super) fn java_key(name: &str) -> Option<&'static str> {
    key(name).filter(|&key| key == GROUP || Scope::Consumer.of(Client::Java).own_key(key).is_some())
}

/// Confluent's .NET client has a property for each of librdkafka's keys, named after it.
pub(super) fn dotnet_key(name: &str) -> Option<&'static str> {
    let letters = Some(name).filter(|name| name.chars().all(|c| c.is_ascii_alphabetic()))?;
    KEYS.iter().find(|(_, known)| known.eq_ignore_ascii_case(letters)).map(|(key, _)| *key)
}

pub(super) fn is_producers_too(name: &str) -> bool {
    let key = Scope::Consumer.key_named(name).map_or(name, |key| key.name);
    key == CLIENT_ID || Scope::Producer.key(key).is_some()
}

/// The settings that a text seems to be about, in whatever spelling.
pub(super) fn mentioned(text: &str) -> Vec<&'static str> {
    let text = squashed(text);
    // Web servers have sessions and requests too.
    let is_kafkas = text.contains("kafka") || text.contains("consumer");
    let is_in = |key: &str, letters: &str| match letters.trim_end_matches("ms") {
        stem if !text.contains(stem) || [GROUP, CLIENT_ID].contains(&key) => false,
        _ if is_producers_too(key) || key == ISOLATION => is_kafkas,
        _ => is_kafkas || key.contains("poll") || text.contains(letters),
    };
    let mut found: Vec<&str> = KEYS.iter().filter(|(key, letters)| is_in(key, letters)).map(|(key, _)| *key).collect();
    found.retain(|_| {
        !["producer", "admin", "zookeeper", "outgoing", "groupmaxsession", "groupminsession", "groupconsumer"]
            .iter()
            .any(|other| text.contains(other))
    });
    found
}

const PACKAGE: &str = "org.apache.kafka.clients.consumer.";
const CLASSES: [(&str, &str); 4] = [
    ("range", "RangeAssignor"),
    ("roundrobin", "RoundRobinAssignor"),
    ("sticky", "StickyAssignor"),
    ("cooperative-sticky", "CooperativeStickyAssignor"),
];

/// The short name of one of Kafka's own assignors.
pub(crate) fn assignor_name(class: &str) -> Option<&'static str> {
    let class = class.strip_prefix(PACKAGE)?;
    CLASSES.iter().find(|(_, known)| *known == class).map(|(name, _)| *name)
}

/// What a key, read or not, shows of the client.
pub(super) fn clue_in(key: &str) -> Option<Clue> {
    let librdkafkas = [
        "enable.auto.offset.store",
        "metadata.broker.list",
        "sasl.mechanisms",
        "sasl.username",
        "ssl.ca.location",
        "enable.partition.eof",
        "fetch.wait.max.ms",
        "fetch.message.max.bytes",
        "queued.min.messages",
        "queued.max.messages.kbytes",
        "statistics.interval.ms",
        "socket.timeout.ms",
        "topic.metadata.refresh.interval.ms",
    ];
    match key {
        "key.deserializer" | "value.deserializer" | "sasl.jaas.config" => Some(Clue::LikeJava),
        _ if librdkafkas.contains(&key) => Some(Clue::LikeLibrdkafka),
        _ => sarama_field(key).filter(|field| *field != "ClientID").map(|_| Clue::Sarama),
    }
}

/// The field of a `sarama.Config` that a Go statement assigns to, whatever the variable is called.
pub(super) fn sarama_field(target: &str) -> Option<&str> {
    let mut paths = std::iter::successors(Some(target), |path| Some(path.split_once('.')?.1)).take(4);
    // A field at the top, such as `Version`, could be any struct's.
    let is_saramas = |path: &&str| {
        path.starts_with(char::is_uppercase)
            && (path.contains('.') || (*path != target && ["ClientID", "ChannelBufferSize"].contains(path)))
            && Scope::Consumer.of(Client::Sarama).accepted_names().any(|name| name == *path)
    };
    paths.find(is_saramas)
}

/// The member of one of the .NET client's enums, as librdkafka spells it.
pub(super) fn dotnet_value(key: &str, value: String) -> String {
    let word = match key {
        RESET => value.parse().ok().and_then(|number: usize| ["latest", "earliest", "error"].get(number).copied()),
        ASSIGNORS => CLASSES.iter().map(|(name, _)| *name).find(|name| squashed(name) == squashed(&value)),
        _ => None,
    };
    word.map_or(value, String::from)
}

/// Whether only librdkafka would accept this spelling.
pub(super) fn is_librdkafka_value(key: &str, value: &str) -> bool {
    let value = value.split([' ', '\t']).next().unwrap_or(value).trim_matches(['"', '\'', ',', ';']);
    match key {
        ASSIGNORS => CLASSES.iter().any(|(name, _)| value.split(',').any(|item| item.trim() == *name)),
        RESET => ["smallest", "largest", "beginning", "end", "error"].contains(&value),
        _ => false,
    }
}

/// The value in its usual spelling, if it is one that the key can have.
pub(super) fn check(key: &str, value: &str) -> Option<String> {
    let lower = value.to_ascii_lowercase();
    match key {
        "group.id" | "group.instance.id" => is_plain_name(value).then(|| value.into()),
        TOPICS => {
            let names: Vec<&str> = value.split(',').map(str::trim).collect();
            names.iter().all(|name| is_topic_name(name)).then(|| names.join(","))
        }
        START_OFFSET => ["earliest", "latest"].contains(&lower.as_str()).then_some(lower),
        COMMIT_STRATEGY => Some(if ["throttled", "latest"].contains(&lower.as_str()) { lower } else { "other".into() }),
        CONCURRENCY => value.parse::<u16>().ok().filter(|&count| count > 0).map(|count| count.to_string()),
        ACK_MODE => {
            let modes = ["RECORD", "BATCH", "TIME", "COUNT", "COUNT_TIME", "MANUAL", "MANUAL_IMMEDIATE"];
            modes.into_iter().find(|mode| squashed(mode) == squashed(value)).map(String::from)
        }
        ASSIGNORS => {
            let items = value.trim_matches(['[', ']']).split(',').map(|item| item.trim().trim_matches(['"', '\'']));
            let classes: Option<Vec<String>> = items.filter(|item| !item.is_empty()).map(assignor_class).collect();
            classes.filter(|classes| !classes.is_empty()).map(|classes| classes.join(","))
        }
        ISOLATION => ["read_committed", "read_uncommitted"]
            .into_iter()
            .find(|level| squashed(level) == squashed(&lower))
            .map(String::from),
        _ => match Scope::Consumer.key(key) {
            Some(key) => key.check(value).ok(),
            None => Scope::Consumer.of(Client::Librdkafka).setting(key, value).map(|(_, value)| value),
        },
    }
}

fn assignor_class(item: &str) -> Option<String> {
    let item = item.strip_prefix("class ").unwrap_or(item).trim();
    match CLASSES.iter().find(|(name, class)| name.eq_ignore_ascii_case(item) || *class == item) {
        Some((_, class)) => Some(format!("{PACKAGE}{class}")),
        None => {
            let is_class = item.chars().all(|c| c.is_ascii_alphanumeric() || "._$".contains(c));
            (is_class && (item.ends_with("Assignor") || item.ends_with("Strategy"))).then(|| item.into())
        }
    }
}

/// A name with its case and punctuation gone, which is how Spring compares them.
pub(super) fn squashed(name: &str) -> String {
    name.chars().filter(|c| !"-_.".contains(*c)).collect::<String>().to_ascii_lowercase()
}
