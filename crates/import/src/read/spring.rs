//! How Spring Boot binds `spring.kafka.*` to the consumer's settings.

use super::values::{ACK_MODE, CONCURRENCY, KEYS, squashed};
use offsetlab_sim::time::{MILLISECOND, parse_duration};

/// Later layers override earlier ones, wherever they stand in the file.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Layer {
    Common,
    Named,
    Consumer,
}

pub(super) enum Binding {
    Bound(&'static str, Layer),
    /// It looks like this setting, and has no effect.
    Unbound(&'static str),
    Unrelated,
}

const NAMED: [(&str, &str); 8] = [
    ("groupid", "group.id"),
    ("autocommitinterval", "auto.commit.interval.ms"),
    ("autooffsetreset", "auto.offset.reset"),
    ("enableautocommit", "enable.auto.commit"),
    ("heartbeatinterval", "heartbeat.interval.ms"),
    ("isolationlevel", "isolation.level"),
    ("maxpollrecords", "max.poll.records"),
    ("maxpollinterval", "max.poll.interval.ms"),
];
const LISTENER: [(&str, &str); 2] = [("concurrency", CONCURRENCY), ("ackmode", ACK_MODE)];

/// What follows `spring.kafka.`, in a file's spelling or an environment variable's.
pub(super) fn below_kafka(key: &str) -> Option<String> {
    if let Some((_, name)) = key.split_once("SPRING_KAFKA_") {
        let name = name.to_ascii_lowercase().replace('_', ".");
        return Some(match name.split_once('.') {
            Some((section @ ("consumer" | "listener"), rest)) if !rest.starts_with("properties.") => {
                format!("{section}.{}", rest.replace('.', "-"))
            }
            _ => name,
        });
    }
    let (_, rest) = key.split_once("spring.kafka.")?;
    Some(rest.replace(".[", ".").replace('[', ".").replace(']', ""))
}

/// The same for a fragment that was copied without its parents, if it is spelt as only Spring spells it.
pub(super) fn below_missing_parents(key: &str) -> Option<String> {
    let key = key.strip_prefix("kafka.").unwrap_or(key);
    let key = if key.contains('.') || !key.contains('-') { key.into() } else { format!("consumer.{key}") };
    let key = below_kafka(&format!("spring.kafka.{key}"))?.replace("consumer.ack-mode", "listener.ack-mode");
    matches!(bind(&key), Binding::Bound(..)).then_some(key)
}

pub(super) fn bind(key: &str) -> Binding {
    let (section, name) = key.split_once('.').unwrap_or(("", key));
    let named = |names: &[(&str, &'static str)]| {
        let found = names.iter().find(|(known, _)| !name.contains('.') && *known == squashed(name));
        found.map(|(_, key)| Binding::Bound(key, Layer::Named))
    };
    // The maps are handed to Kafka as they are, so their keys must be exact.
    let exact = |name: &str, layer| KEYS.into_iter().find(|key| *key == name).map(|key| Binding::Bound(key, layer));
    let bound = match (section, name.strip_prefix("properties.")) {
        ("producer" | "admin" | "streams" | "template" | "retry", _) => return Binding::Unrelated,
        ("properties", _) => exact(name, Layer::Common),
        ("consumer", Some(name)) => exact(name, Layer::Consumer),
        ("consumer", None) => named(&NAMED),
        ("listener", _) => named(&LISTENER),
        _ => None,
    };
    bound.unwrap_or_else(|| {
        let mut name = key;
        for parent in ["consumer.", "listener.", "properties."] {
            name = name.strip_prefix(parent).unwrap_or(name);
        }
        let stem = |name: &str| squashed(name).trim_end_matches("ms").to_owned();
        KEYS.into_iter()
            .chain([CONCURRENCY, ACK_MODE])
            .find(|key| stem(key) == stem(name))
            .map_or(Binding::Unrelated, Binding::Unbound)
    })
}

/// Spring's `5s`, `PT5S` or plain number, in milliseconds.
pub(super) fn milliseconds(value: &str) -> Option<String> {
    let value = value.to_ascii_lowercase();
    let total = match value.strip_prefix('p') {
        _ if value.parse::<u64>().is_ok() => return Some(value),
        Some(iso) => {
            let parts = iso.replace('t', "");
            let mut parts = parts.split_inclusive(char::is_alphabetic).map(parse_duration);
            parts.try_fold(0, |total: u64, part| total.checked_add(part?))?
        }
        None => parse_duration(&value)?,
    };
    Some((total / MILLISECOND).to_string())
}
