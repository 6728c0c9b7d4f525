//! A `config` table: Kafka's own keys.

use super::error::Problem;
use super::fields::{Fields, Node, Parsed};
use super::hints;
use crate::config::{Conflict, Properties, Scope};
use crate::msg;
use serde_json::Value;

pub(super) fn read(fields: &Fields, scope: Scope, warnings: &mut Vec<Problem>) -> Parsed<Properties> {
    let mut properties = Properties::new();
    for (name, node) in fields.read("config", Node::dotted_entries)?.unwrap_or_default() {
        if let Some(key) = scope.key(&name) {
            let value = key.check(&as_text(node.value)).map_err(|cause| node.problem(cause))?;
            if properties.insert(key.name, value).is_some() {
                return Err(node.problem(msg!("error.set_twice", key = &name)));
            }
        } else if scope.real_keys().any(|known| known == name) {
            warnings.push(node.problem(msg!("error.ignored_key", key = &name)));
        } else {
            return Err(node.problem(hints::unknown_key(&name, scope)));
        }
    }
    Ok(properties)
}

pub(super) fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Points at the key or field that a conflict names, or at the table when it was inherited.
pub(super) fn blame(fields: &Fields, Conflict(name, cause): Conflict) -> Problem {
    let config = fields.read("config", Node::dotted_entries).ok().flatten().unwrap_or_default();
    let key = config.into_iter().find(|(key, _)| key == name).map(|(_, node)| node);
    key.or_else(|| fields.get(name)).unwrap_or_else(|| fields.node.clone()).problem(cause)
}
