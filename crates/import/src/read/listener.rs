//! Spring's `@KafkaListener`, whose attributes override the consumer factory's settings for that one listener.

use super::code::{expressions, literal};
use super::entry::Entry;
use super::settings::{self};
use super::values::{self};
use crate::facts::keys::{CLIENT_ID, GROUP};
use crate::facts::{Clue, Config, Facts, Source};

pub(super) const OPENING: &str = "@KafkaListener(";

/// Its settings under Spring Boot's names. None if the text has no such annotation, or has Micronaut's.
pub(super) fn entries(text: &str, line: usize) -> Option<Vec<Entry>> {
    let attributes = expressions(text.split_once(OPENING)?.1);
    let get =
        |name| attributes.iter().find_map(|it| Some(it.split_once('=').filter(|it| it.0.trim() == name)?.1.trim()));
    let properties = get("properties").filter(|list| !list.contains("@Property"));
    if properties.is_none() && !attributes.iter().any(|attribute| attribute.starts_with("topic")) {
        return None;
    }
    let plain = |code: &str| literal(code).filter(|value| !value.contains("#{"));
    let group = get("groupId").or(get("id").filter(|_| get("idIsGroup") != Some("false")));
    let mut found = Vec::new();
    for (key, code) in [("consumer.group-id", group), ("listener.concurrency", get("concurrency"))] {
        // A placeholder for the file's own key changes nothing.
        let code = code.filter(|code| !code.contains(&format!("${{spring.kafka.{key}")));
        found.extend(code.map(|code| (key.to_owned(), plain(code))));
    }
    for item in expressions(properties.unwrap_or_default().trim_start_matches(['{', '['])) {
        let text = plain(item);
        let pair = text.as_deref().and_then(|text| text.split_once(['=', ':', ' ']));
        let (key, value) = match pair {
            Some((key, value)) => (values::java_key(key), Some(value.trim_start_matches(['=', ':', ' ']).into())),
            None => (values::mentioned(&format!("consumer {item}")).first().copied(), None),
        };
        // Spring ignores these two here.
        let key = key.filter(|key| ![GROUP, CLIENT_ID].contains(key));
        found.extend(key.map(|key| (format!("consumer.properties.{key}"), value)));
    }
    let entry = |(key, value)| Entry { key: format!("spring.kafka.{key}"), value, line, ..Entry::default() };
    Some(found.into_iter().map(entry).collect())
}

/// Makes a consumer of each listener, unless all have just the factory's settings.
pub(super) fn resolve(listeners: Vec<Vec<Entry>>, facts: &mut Facts) {
    if listeners.iter().all(Vec::is_empty) {
        return;
    }
    for entries in listeners {
        let (Some(label), first) = (settings::new_label(facts), facts.configs.len()) else { return };
        settings::resolve(entries, Source::Listener, Some(Clue::Spring), facts);
        let own = facts.configs.drain(first..).next().unwrap_or_default();
        facts.configs.push(Config { source: Source::Listener, label: Some(label), ..own });
    }
}
