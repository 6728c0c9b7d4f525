//! Which of a paste's groups is studied, and with which consumer's settings.

use super::questions::{Basis, Questions};
use super::setup::UNNAMED_GROUP;
use crate::facts::{Config, Consumer, Facts, Group};
use crate::history::History;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use std::collections::BTreeSet;

/// The group that settings name, or else the one that is furthest behind.
pub(super) fn choose_group(facts: &Facts, questions: &mut Questions) -> String {
    let lag = |group: &Group| {
        group.partitions().values().map(|(offsets, _)| i128::from(offsets.lag().unwrap_or(0))).sum::<i128>()
    };
    let consumers = facts.consumers();
    let configured = || consumers.iter().map(|consumer| consumer.group.unwrap_or_default());
    let mut keys: Vec<&str> = facts.groups.keys().map(String::as_str).collect();
    if keys.is_empty() {
        keys.extend(configured());
        keys.sort_unstable();
        keys.dedup();
    }
    let is_known = |key: &&str| keys.binary_search(key).is_ok() && (facts.groups.is_empty() || !key.is_empty());
    let furthest = || {
        let worry = |group: &Group| (!group.is_only_logged, lag(group), group.history.as_ref().map(History::troubles));
        let (name, group) = facts.groups.iter().max_by_key(|(_, group)| worry(group))?;
        Some((name.as_str(), if group.is_only_logged { "logged.why_group" } else { "why.lagging_group" }))
    };
    let (usual, reason) =
        configured().find(is_known).map(|key| (key, "why.configured_group")).or_else(furthest).unwrap_or_default();
    // A log can name thousands of groups, and only labels give a group more than one choice.
    let labelled: Vec<Consumer> = consumers.iter().copied().filter(|consumer| consumer.label.is_some()).collect();
    let is_configured: BTreeSet<&str> = configured().collect();
    let mut choices: Vec<(&str, String)> = Vec::new();
    for key in keys {
        let is_plain = is_configured.contains(key) && labelled.iter().all(|one| one.group.unwrap_or_default() != key);
        let among = if is_plain { &[][..] } else { &labelled };
        choices.extend(candidates(facts, among, key).into_iter().map(|(name, _)| (key, name)));
    }
    let Some((_, first)) = choices.iter().find(|(key, _)| *key == usual).filter(|_| choices.len() > 1) else {
        return usual.into();
    };
    let proposal = match (facts.groups.is_empty(), choices.iter().filter(|(key, _)| *key == usual).count()) {
        (true, _) | (_, 2..) => (first.as_str(), Basis::Guess, "why.several_consumers"),
        _ => (first.as_str(), Basis::Derived, reason),
    };
    let chosen =
        questions.choice("group", proposal, &choices.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>());
    choices.iter().find(|(_, name)| *name == chosen).map_or(usual, |(key, _)| key).into()
}

/// The consumers whose settings this group may have, each with the name to choose it by. There is at least one.
fn candidates<'a>(facts: &Facts, consumers: &[Consumer<'a>], key: &'a str) -> Vec<(String, Consumer<'a>)> {
    let group = Some(key).filter(|key| !key.is_empty());
    let with = |wanted| consumers.iter().copied().filter(move |one| one.group == wanted && one.label.is_some());
    let mut found: Vec<Consumer> = with(group).collect();
    if found.is_empty() && consumers.iter().all(|consumer| consumer.group != group) {
        // Micronaut's `default` is for every listener that has no settings of its own.
        let open = consumers.iter().filter(|one| one.group.is_none() || one.label == Some("default"));
        found.extend(open.map(|one| Consumer { group: one.group.or(group), ..*one }));
        // Files often hold a placeholder for the name, so beside a single group they are taken as its own.
        if found.is_empty() && facts.groups.len() <= 1 {
            let labelled = consumers.iter().filter(|consumer| consumer.label.is_some());
            found.extend(labelled.clone().chain(consumers.first().filter(|_| labelled.count() == 0)));
        }
    }
    if let Some(table) = facts.groups.get(key).filter(|_| found.len() > 1 && facts.groups.len() <= 1_000) {
        let topics: BTreeSet<&str> = table.partitions().keys().map(|place| &*place.0).collect();
        found.sort_by_cached_key(|one| !facts.config_for(*one).topics().any(|topic| topics.contains(topic)));
    }
    if found.is_empty() {
        found.push(Consumer { group, label: None });
    }
    let name = |consumer: &Consumer| match (group, consumer.label) {
        (Some(group), Some(label)) if found.len() > 1 => format!("{group}/{label}"),
        (None, Some(label)) if found.len() > 1 || facts.groups.is_empty() => label.into(),
        _ => group.unwrap_or(UNNAMED_GROUP).into(),
    };
    found.iter().map(|consumer| (name(consumer), *consumer)).collect()
}

/// The settings of this group, or of the one among its consumers that was chosen.
pub(super) fn config_of(facts: &Facts, key: &str, questions: &Questions, caveats: &mut Vec<Message>) -> Config {
    let consumers = facts.consumers();
    let candidates = candidates(facts, &consumers, key);
    let chosen = questions.asked.iter().find(|asked| asked.name == "group").map(|asked| &asked.value);
    let (_, consumer) = *candidates.iter().find(|(name, _)| Some(name) == chosen).unwrap_or(&candidates[0]);
    let other = consumers.iter().find_map(|consumer| consumer.group);
    match consumer.group.filter(|&name| name != key) {
        _ if key.is_empty() && facts.groups.len() <= 1 => {}
        Some(name) => caveats.push(msg!("caveat.other_group_used", name = name)),
        None if consumer.label.is_some() || consumers.contains(&consumer) => {}
        None => caveats.extend(other.map(|name| msg!("caveat.other_group_unused", name = name))),
    }
    if let Some(label) = consumer.label.filter(|_| candidates.len() > 1 && facts.groups.contains_key(key)) {
        caveats.push(msg!("caveat.one_consumer", name = label));
    }
    facts.config_for(consumer)
}
