//! From keys and values, wherever they were found, to the settings that a consumer would end up with.

use super::spring::{self, Binding, Layer};
use super::values::{self, ASSIGNORS, KEYS};
use crate::facts::{Config, Facts, Source, Unbound};
use offsetlab_sim::config::{Client, Scope};
use offsetlab_sim::msg;
use std::collections::BTreeMap;

pub(super) struct Entry {
    pub key: String,
    /// None where a program computes it.
    pub value: Option<String>,
    pub line: usize,
    /// Which of a file's `---` documents it is in.
    pub document: usize,
}

/// The setting that a key names outside Spring, perhaps under a framework's prefix.
fn plain_key(key: &str) -> Option<(&'static str, bool)> {
    let is_variable = key.starts_with("KAFKA_") || key.starts_with("CONSUMER_") || key.starts_with("CONNECT_");
    let key = if is_variable { key.to_ascii_lowercase().replace('_', ".") } else { key.into() };
    let (known, prefix) = KEYS.into_iter().find_map(|known| Some((known, key.strip_suffix(known)?)))?;
    if prefix.is_empty() {
        return Some((known, false));
    }
    let parents: Vec<&str> = prefix.strip_suffix('.')?.split('.').collect();
    let is_foreign = |parent: &&str| ["producer", "admin", "group", "outgoing", "restore", "global"].contains(parent);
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
    let is_held = parents.last().is_some_and(|parent| holders.contains(parent)) || parents.contains(&"incoming");
    (is_held && !parents.iter().any(is_foreign)).then_some((known, true))
}

/// One file's settings, or one logged block's.
pub(super) fn resolve(entries: &[Entry], source: Source, facts: &mut Facts) {
    let kind = if matches!(source, Source::Log | Source::GrouplessLog) { "read.log" } else { "read.properties" };
    let last = |key: &str| entries.iter().rfind(|entry| entry.key == key).and_then(|entry| entry.value.as_deref());
    let application = last("spring.application.name");
    let active = last("SPRING_PROFILES_ACTIVE")
        .or(last("spring.profiles.active"))
        .and_then(|value| fill(value, None))
        .unwrap_or_default();
    let is_condition =
        |entry: &&Entry| ["spring.config.activate.on-profile", "spring.profiles"].contains(&entry.key.as_str());
    let is_active = |entry: &Entry| {
        let mut wanted = entry.value.as_deref().unwrap_or("").split([',', '|']).map(str::trim);
        let is_on =
            |name: &str| active.split(',').any(|on| on.trim() == name) || (active.is_empty() && name == "default");
        let holds = |name: &str| name.strip_prefix('!').map_or_else(|| is_on(name), |name| !is_on(name));
        wanted.any(|all| all.split('&').map(str::trim).all(holds))
    };
    let applies: BTreeMap<usize, bool> =
        entries.iter().filter(is_condition).map(|entry| (entry.document, is_active(entry))).collect();

    let mut config = Config { source, ..Config::default() };
    let mut chosen: BTreeMap<&'static str, ((Layer, bool), Option<String>)> = BTreeMap::new();
    let has_spring = entries.iter().any(|entry| spring::below_kafka(&entry.key).is_some());
    for entry in entries {
        config.is_librdkafka |= values::is_librdkafka_key(&entry.key);
        let field = values::sarama_field(&entry.key);
        config.is_sarama |= field.is_some();
        let plain = field.and_then(values::sarama_key).map(|key| (key, false)).or_else(|| plain_key(&entry.key));
        let orphan = spring::below_missing_parents(&entry.key).filter(|_| !has_spring);
        let in_spring = spring::below_kafka(&entry.key).or(orphan.clone());
        let is_dormant = applies.get(&entry.document) == Some(&false);
        let (key, layer) = match (in_spring.as_deref().map(spring::bind), plain) {
            (Some(Binding::Bound(key, layer)), _) => (key, layer),
            (Some(Binding::Unbound(key)), _) if !is_dormant => {
                facts.recognise(entry.line, "read.spring");
                let value = entry.value.as_deref().and_then(|value| fill(value, None));
                let value = value.map(|value| spring::milliseconds(&value).unwrap_or(value));
                let spelling = format!("spring.kafka.{}", in_spring.unwrap_or_default());
                config.unbound.retain(|known| known.key != key);
                config.unbound.push(Unbound {
                    key,
                    spelling,
                    value: value.and_then(|value| values::check(key, &value)),
                });
                config.is_spring = true;
                continue;
            }
            // Beside Spring's own keys, a prefixed one is the application's business.
            (None, Some((key, is_prefixed))) if !(is_prefixed && has_spring) => (key, Layer::Common),
            _ => {
                facts.skip(entry.line, "skipped.settings");
                continue;
            }
        };
        if is_dormant {
            facts.note(entry.line, msg!("doubt.profile"));
            continue;
        }
        config.is_spring |= in_spring.is_some();
        facts.recognise(entry.line, if in_spring.is_some() { "read.spring" } else { kind });
        match () {
            _ if orphan.is_some() => facts.note(entry.line, msg!("doubt.fragment")),
            _ if in_spring.is_none() && plain.is_some_and(|plain| plain.1) => {
                facts.note(entry.line, msg!("doubt.prefix"))
            }
            _ if key == "max.poll.interval.ms" && layer == Layer::Named => {
                facts.note(entry.line, msg!("doubt.new_in_boot"))
            }
            _ => {}
        }
        let Some(value) = read_value(entry, key, layer, application, &mut config, facts) else {
            // Whatever fills it in, the members are static.
            config.is_static |= key == "group.instance.id";
            config.unread.insert(key);
            continue;
        };
        config.line = entry.line;
        // An environment variable overrides the same key in a file.
        let layer = (layer, entry.key.starts_with("SPRING_"));
        match chosen.get(key) {
            Some((held, _)) if *held > layer => continue,
            Some((held, old)) if *held == layer && *old != value => {
                facts.note(entry.line, msg!("doubt.set_again", key = key))
            }
            _ => {}
        }
        chosen.insert(key, (layer, value));
    }
    config.values.extend(chosen.into_iter().filter_map(|(key, (_, value))| Some((key, value?))));
    if !config.values.is_empty() || config.is_static || config.is_spring || config.is_librdkafka || config.is_sarama {
        facts.configs.push(config);
    }
}

/// The value, which may be "unset". None if it cannot be read, and then a note says why without repeating it.
fn read_value(
    entry: &Entry,
    key: &'static str,
    layer: Layer,
    application: Option<&str>,
    config: &mut Config,
    facts: &mut Facts,
) -> Option<Option<String>> {
    let mut doubt = |cause| facts.note(entry.line, msg!(cause, key = key));
    let Some(mut text) = entry.value.as_deref().map(str::trim) else {
        doubt("doubt.computed");
        return None;
    };
    if let Some(at) = [" #", "\t#", " //", " ;"].iter().filter_map(|mark| text.find(mark)).min() {
        doubt("doubt.comment");
        text = text[..at].trim_end();
    }
    let text = text.trim_end_matches([',', ';']).trim_matches(['"', '\'']);
    let Some(text) = fill(text, application) else {
        doubt("doubt.placeholder");
        return None;
    };
    if entry.value.as_ref().is_some_and(|raw| raw.contains("${") && raw.contains(':')) {
        doubt("doubt.default");
    }
    if ["", "null", "~", "[]"].contains(&text.as_str()) {
        return Some(None);
    }
    let text = match values::sarama_field(&entry.key) {
        Some(field) => Scope::Consumer.of(Client::Sarama).setting(field, &text).map(|(_, value)| value),
        None if layer == Layer::Named && key.ends_with(".ms") => spring::milliseconds(&text).or(Some(text)),
        None => {
            config.is_librdkafka |= !config.is_spring && values::is_librdkafka_value(key, &text);
            Some(text)
        }
    };
    let value = text.and_then(|text| values::check(key, &text));
    match &value {
        None => doubt("doubt.value"),
        Some(classes) if key == ASSIGNORS && classes.split(',').any(|class| values::assignor_name(class).is_none()) => {
            doubt("doubt.custom_assignor")
        }
        Some(_) => {}
    }
    value.map(Some)
}

/// Replaces each `${NAME:default}` with its default. No other key is ever looked up, since it could be a secret.
fn fill(value: &str, application: Option<&str>) -> Option<String> {
    let mut text = Some(value).filter(|value| value.len() < 2_000)?.to_owned();
    while let Some(start) = text.rfind("${") {
        let end = start + text[start..].find('}')?;
        let filled = match text[start + 2..end].split_once(':') {
            Some((_, default)) => default.strip_prefix('-').unwrap_or(default),
            None if &text[start + 2..end] == "spring.application.name" => {
                application.filter(|name| name.len() < 250 && !name.contains(['$', '{']))?
            }
            None => return None,
        };
        text = format!("{}{filled}{}", &text[..start], &text[end + 1..]);
    }
    Some(text).filter(|text| !text.starts_with('$'))
}
