//! A `config` table: Kafka's own keys, or a client's.

use super::error::Problem;
use super::fields::{Fields, Node, Parsed};
use super::hints;
use crate::config::{Conflict, Dialect, Properties};
use crate::msg;
use serde_json::Value;
use std::collections::BTreeMap;

pub(super) fn read(fields: &Fields, dialect: Dialect, warnings: &mut Vec<Problem>) -> Parsed<Properties> {
    let mut properties = Properties::new();
    let mut names = BTreeMap::new();
    for (name, node) in entries(fields)? {
        let reading = dialect.read(&name, &as_text(node.value));
        let reading = reading.unwrap_or_else(|| Err(hints::unknown_key(&name, dialect)));
        let reading = reading.map_err(|cause| node.problem(cause))?;
        warnings.extend(reading.warning.map(|cause| node.problem(cause)));
        let Some((key, value)) = reading.setting else { continue };
        match names.insert(key, name.clone()) {
            Some(earlier) if earlier == name && dialect.is_strict_about(&name) => {
                return Err(node.problem(msg!("error.set_twice", key = name)));
            }
            Some(earlier) => warnings.push(node.problem(msg!("error.same_setting", key = name, other = earlier))),
            None => {}
        }
        properties.insert(key, value);
    }
    Ok(properties)
}

fn entries<'a>(fields: &Fields<'a>) -> Parsed<Vec<(String, Node<'a>)>> {
    Ok(fields.read("config", Node::dotted_entries)?.unwrap_or_default())
}

/// Whether the table has this very name.
pub(super) fn names(fields: &Fields, name: &str) -> bool {
    entries(fields).is_ok_and(|entries| entries.iter().any(|(key, _)| key == name))
}

pub(crate) fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Points at the key or field that a conflict names, or at the table when it was inherited.
pub(super) fn blame(fields: &Fields, dialect: Dialect, Conflict(name, cause): Conflict) -> Problem {
    let is_named = |typed: &str| typed == name || dialect.names(name).any(|own| own == typed);
    let key = entries(fields).unwrap_or_default().into_iter().find(|(key, _)| is_named(key)).map(|(_, node)| node);
    key.or_else(|| fields.get(name)).unwrap_or_else(|| fields.node.clone()).problem(cause)
}

/// Warnings for what the client objects to now, and did not before this table.
pub(super) fn new_objections(
    fields: &Fields,
    dialect: Dialect,
    before: &[Conflict],
    now: Vec<Conflict>,
) -> Vec<Problem> {
    let new = now.into_iter().filter(|objection| !before.contains(objection));
    new.map(|objection| blame(fields, dialect, objection)).collect()
}
