//! A scenario with one group held to other settings throughout.

use super::retype::{Changes, retype};
use super::settings::{chosen, flattened};
use super::{Variant, settings_for};
use crate::config::{Client, ConsumerConfig, Scope};
use crate::scenario::properties::as_text;
use crate::scenario::{Action, Field};
use crate::{Scenario, ScenarioError};
use serde_json::Value;

/// Any one of these takes the place of the others.
const SOURCES: [&str; 3] = ["topics", "pattern", "assign"];

/// The scenario with `group` held to one value of `setting` throughout.
pub fn vary(scenario: &Scenario, group: &str, setting: &str, value: &str) -> Result<Scenario, ScenarioError> {
    held_to(scenario, group, &Variant::new(value, &settings_for(setting, value))).0
}

/// With what had to change if the variant gives the group another type.
pub(super) fn held_to(
    scenario: &Scenario,
    group: &str,
    variant: &Variant,
) -> (Result<Scenario, ScenarioError>, Option<Changes>) {
    let mut document = scenario.document().clone();
    document["duration"] = crate::time::format_duration(scenario.duration()).into();
    let changes = variant.group_type().and_then(|to| retype(&mut document, group, to));
    let scope = variant.group_type().unwrap_or(scenario.group_type(group)).scope();
    (patched(document, group, variant, scope), changes)
}

fn patched(mut document: Value, group: &str, variant: &Variant, scope: Scope) -> Result<Scenario, ScenarioError> {
    let mut patch = variant.clone();
    let count = patch.fields.shift_remove("consumers");
    let mut timeline = document["timeline"].as_array().cloned().unwrap_or_default();
    timeline.retain(|entry| entry.get(Action::Expect.name()).is_none());
    let mut resize = Vec::new();
    let mut declare = |table: &mut Value| {
        let client = hold(table, &patch, scope, true, Client::default());
        for member in table["consumers"].as_array_mut().into_iter().flatten() {
            hold(member, &patch, scope, false, client);
        }
        match (&count, &table["consumers"]) {
            // Listed members may own partitions, so the change is made as it would be in production.
            (Some(count), Value::Array(members)) if count.is_u64() => resize = resizing(group, members, count),
            (Some(count), _) => table["consumers"] = count.clone(),
            (None, _) => {}
        }
        client
    };
    let mut tables = document["groups"].as_array_mut().into_iter().flatten();
    let mut client = tables.find(|table| table["name"] == group).map(&mut declare).unwrap_or_default();
    for (action, body) in timeline.iter_mut().filter_map(Value::as_object_mut).flatten() {
        if action == Action::AddGroup.name() && body["name"] == group {
            client = declare(body);
        } else if body["group"] == group {
            let own = hold(body, &patch, scope, false, client);
            if body.get("name").is_none() && action != Action::AddConsumer.name() {
                client = own;
            }
        }
    }
    timeline.splice(..0, resize);
    document["steps"] = Value::Null;
    document["variants"] = Value::Null;
    loop {
        document["timeline"] = timeline.clone().into();
        // With fewer consumers, an action on one that is no longer there is left out.
        let result = Scenario::from_document(&document);
        let is_absent = |error: &&ScenarioError| count.is_some() && error.field().ends_with(".name");
        match result.as_ref().err().filter(is_absent).and_then(ScenarioError::timeline_entry) {
            Some(index) => drop(timeline.remove(index)),
            None => return result.map_err(ScenarioError::without_line),
        }
    }
}

fn resizing(group: &str, members: &[Value], count: &Value) -> Vec<Value> {
    let count = count.as_u64().unwrap_or(0);
    match count.checked_sub(members.len() as u64) {
        Some(0) => Vec::new(),
        Some(more) => vec![Action::AddConsumer.with(Field::Group, group).with(Field::Count, more).at(0)],
        None => {
            let stop = |member: &Value| {
                Action::StopConsumer.with(Field::Group, group).with(Field::Name, member["name"].clone()).at(0)
            };
            members[count as usize..].iter().map(stop).collect()
        }
    }
}

/// Clears from a table whatever would contradict the patch, and applies the patch if asked to. Returns the client
/// that the table was written for.
fn hold(table: &mut Value, patch: &Variant, scope: Scope, apply: bool, inherited: Client) -> Client {
    let written_for = chosen(&Client::NAMES, table.get("client")).unwrap_or(inherited);
    let Some(table) = table.as_object_mut() else { return written_for };
    let mut config = flattened(&table.shift_remove("config").unwrap_or_default());
    let new_client = chosen(&Client::NAMES, patch.fields.get("client"));
    if let Some(client) = new_client.filter(|&client| client != written_for) {
        let translate = |(name, value): (String, Value)| {
            let (key, value) = scope.of(written_for).setting(&name, &as_text(&value))?;
            let (name, value) = scope.of(client).entry(key, &value);
            scope.of(client).setting(name, &value).map(|_| (name.into(), value.into()))
        };
        config = config.into_iter().filter_map(translate).collect();
    }
    let setting = |name: &str| scope.key_named(name).map(|key| key.name);
    let dormant: &[&str] = match patch.is_kip_848() {
        Some(true) => &ConsumerConfig::CLASSIC_ONLY,
        Some(false) => &["group.remote.assignor"],
        None => &[],
    };
    let is_contradicted = |key| dormant.contains(&key) || patch.config.keys().any(|held| setting(held) == Some(key));
    config.retain(|name, _| setting(name).is_some_and(|key| !is_contradicted(key)));
    let sets_source = SOURCES.iter().any(|source| patch.fields.contains_key(*source));
    table.retain(|field, _| !(patch.fields.contains_key(field) || sets_source && SOURCES.contains(&field.as_str())));
    if apply {
        table.extend(patch.fields.clone());
        // Two of Java's names mean something else to librdkafka, and it is the setting that is to vary.
        let dialect = scope.of(written_for);
        let is_translated = written_for == Client::Librdkafka && new_client.is_none();
        let name = |name: String| if is_translated { dialect.name(&name).into() } else { name };
        config.extend(patch.config.clone().into_iter().map(|(key, value)| (name(key), value)));
    }
    if !config.is_empty() {
        table.insert("config".into(), config.into());
    }
    written_for
}
