//! How Spring Boot binds `spring.kafka.*` to the consumer's settings.

use super::binding::{Effect, Layer, Notation, Target};
use super::values::{self, java_key, squashed};
use crate::facts::keys::{ACK_MODE, CLIENT_ID, CONCURRENCY, ISOLATION, is_in_facts};
use offsetlab_sim::time::{MILLISECOND, parse_duration};

const NAMED: [(&str, &str); 11] = [
    ("groupid", "group.id"),
    ("autocommitinterval", "auto.commit.interval.ms"),
    ("autooffsetreset", "auto.offset.reset"),
    ("enableautocommit", "enable.auto.commit"),
    ("heartbeatinterval", "heartbeat.interval.ms"),
    ("isolationlevel", "isolation.level"),
    ("clientid", CLIENT_ID),
    ("fetchmaxwait", "fetch.max.wait.ms"),
    ("fetchminsize", "fetch.min.bytes"),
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
    Some(without_brackets(rest))
}

pub(super) fn without_brackets(key: &str) -> String {
    key.replace(".[", ".").replace('[', ".").replace(']', "")
}

/// For a fragment that was copied without its parents, if it is spelt as only Spring spells it.
pub(super) fn bind_fragment(key: &str) -> Option<Target> {
    let key = key.strip_prefix("kafka.").unwrap_or(key);
    let key = if key.contains('.') || !key.contains('-') { key.into() } else { format!("consumer.{key}") };
    // `properties` may as well have been under `consumer`.
    let key = if key.starts_with("properties.isolation") { format!("consumer.{key}") } else { key };
    let target = bind(&without_brackets(&key).replace("consumer.ack-mode", "listener.ack-mode"))?;
    let is_telling = is_in_facts(target.key) || (target.layer == Layer::Named && target.key != CLIENT_ID);
    (target.effect == Effect::Sets && is_telling).then_some(target)
}

/// The key is what follows `spring.kafka.`.
pub(super) fn bind(key: &str) -> Option<Target> {
    let (section, name) = key.split_once('.').unwrap_or(("", key));
    let named = |names: &[(&str, &'static str)]| {
        let found = names.iter().find(|(known, _)| !name.contains('.') && *known == squashed(name));
        found.map(|(_, key)| Target::new(key, Layer::Named))
    };
    // The maps are handed to Kafka as they are, so their keys must be exact.
    let exact = |name: &str, layer| java_key(name).map(|key| Target::new(key, layer));
    let bound = match (section, name.strip_prefix("properties.")) {
        ("producer" | "admin" | "streams" | "template" | "retry", _) => return None,
        // Boot's `isolation-level` has a default, which it always writes over this one.
        ("properties", _) if name == ISOLATION => None,
        ("properties", _) => exact(name, Layer::Common),
        ("", _) if squashed(name) == "clientid" => Some(Target::new(CLIENT_ID, Layer::Common)),
        ("consumer", Some(name)) => exact(name, Layer::Consumer),
        ("consumer", None) => named(&NAMED),
        ("listener", _) => named(&LISTENER),
        _ => None,
    };
    let target = bound.or_else(|| {
        let meant = meant_by(key)?;
        let right = match meant {
            CONCURRENCY | ACK_MODE => format!("spring.kafka.listener.{meant}"),
            ISOLATION => "spring.kafka.consumer.isolation-level".into(),
            _ => format!("spring.kafka.consumer.properties[{meant}]"),
        };
        let effect = Effect::Stray { spelling: format!("spring.kafka.{key}"), right };
        Some(Target { effect, ..Target::new(meant, Layer::Common) })
    })?;
    let is_new = target.key == "max.poll.interval.ms" && target.layer == Layer::Named;
    Some(Target { notation: Notation::Spring, doubt: is_new.then_some("doubt.new_in_boot"), ..target })
}

/// The setting that a misplaced or misspelt key looks like.
pub(super) fn meant_by(mut name: &str) -> Option<&'static str> {
    let parents =
        ["consumer.", "listener.", "properties.", "configuration.", "consumer-properties.", "consumerProperties."];
    for parent in parents {
        name = name.strip_prefix(parent).unwrap_or(name);
    }
    let stem = |name: &str| squashed(name).trim_end_matches("ms").to_owned();
    let keys = values::keys().filter_map(java_key).filter(|&key| key != CLIENT_ID);
    keys.chain([CONCURRENCY, ACK_MODE]).find(|key| stem(key) == stem(name))
}

/// A duration or a size as Kafka takes it. Anything else is left as it is.
pub(super) fn plain_value(key: &str, value: String) -> String {
    let bytes = || {
        let (digits, unit) = value.split_at(value.find(|c: char| !c.is_ascii_digit())?);
        let power = ["B", "KB", "MB", "GB"].iter().position(|known| *known == unit.trim())?;
        Some((u64::from(digits.parse::<u32>().ok()?) << (10 * power)).to_string())
    };
    if key.ends_with(".ms") { milliseconds(&value) } else { bytes() }.unwrap_or(value)
}

/// Spring's `5s`, `PT5S` or plain number, in milliseconds.
fn milliseconds(value: &str) -> Option<String> {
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
