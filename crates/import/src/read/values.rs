//! The settings that are read, and the values that each may have. Nothing else gets past this file.

use crate::facts::is_plain_name;
use offsetlab_sim::config::{Client, Scope};

pub(crate) const KEYS: [&str; 16] = [
    "group.id",
    "group.instance.id",
    "group.protocol",
    "group.remote.assignor",
    "partition.assignment.strategy",
    "session.timeout.ms",
    "heartbeat.interval.ms",
    "max.poll.interval.ms",
    "max.poll.records",
    "enable.auto.commit",
    "auto.commit.interval.ms",
    "auto.offset.reset",
    "isolation.level",
    METADATA_AGE,
    OFFSET_STORE,
    REFRESH,
];
pub(crate) const OFFSET_STORE: &str = "enable.auto.offset.store";
pub(crate) const METADATA_AGE: &str = "metadata.max.age.ms";
/// What librdkafka has for that.
pub(crate) const REFRESH: &str = "topic.metadata.refresh.interval.ms";
pub(crate) const ASSIGNORS: &str = "partition.assignment.strategy";
/// Spring's listener settings, kept among Kafka's under these names.
pub(crate) const CONCURRENCY: &str = "concurrency";
pub(crate) const ACK_MODE: &str = "ack-mode";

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

pub(super) fn is_librdkafka_key(key: &str) -> bool {
    let keys = [
        OFFSET_STORE,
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
        REFRESH,
    ];
    keys.contains(&key)
}

/// The field of a `sarama.Config` that a Go statement assigns to, whatever the variable is called.
pub(super) fn sarama_field(target: &str) -> Option<&str> {
    let mut paths = std::iter::successors(Some(target), |path| Some(path.split_once('.')?.1)).take(4);
    // A field at the top, such as `Version`, could be any struct's.
    let is_saramas = |path: &&str| {
        path.starts_with(char::is_uppercase)
            && path.contains('.')
            && Scope::Consumer.of(Client::Sarama).accepted_names().any(|name| name == *path)
    };
    paths.find(is_saramas)
}

/// The setting that such a field is, if it is among those that are read.
pub(super) fn sarama_key(field: &str) -> Option<&'static str> {
    Scope::Consumer.of(Client::Sarama).own_key(field).map(|key| key.name).filter(|key| KEYS.contains(key))
}

/// Whether only librdkafka would accept this spelling.
pub(super) fn is_librdkafka_value(key: &str, value: &str) -> bool {
    match key {
        ASSIGNORS => CLASSES.iter().any(|(name, _)| value.split(',').any(|item| item.trim() == *name)),
        "auto.offset.reset" => ["smallest", "largest", "beginning", "end", "error"].contains(&value),
        _ => false,
    }
}

/// The value in its usual spelling, if it is one that the key can have.
pub(super) fn check(key: &str, value: &str) -> Option<String> {
    let lower = value.to_ascii_lowercase();
    match key {
        "group.id" | "group.instance.id" => is_plain_name(value).then(|| value.into()),
        REFRESH => Scope::Consumer.of(Client::Librdkafka).setting(key, value).map(|(_, value)| value),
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
        "isolation.level" => ["read_committed", "read_uncommitted"]
            .into_iter()
            .find(|level| squashed(level) == squashed(&lower))
            .map(String::from),
        _ => Scope::Consumer.key(key)?.check(value).ok(),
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
