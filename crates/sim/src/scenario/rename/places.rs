//! Where a document has names.

use super::{Kind, Names, dead_letters};
use crate::config::{DEAD_LETTER_PREFIX, DEAD_LETTER_TOPIC, Pattern, Scope};
use crate::scenario::fields::Node;
use serde_json::Value;

type Visitor<'a> = &'a mut dyn FnMut(Kind, &str) -> String;

/// Replaces every name in a value, which is that of the field or action `holder`.
pub(super) fn visit(value: &mut Value, holder: &str, rename: Visitor) {
    match (holder, &mut *value) {
        ("output_topic", Value::String(name)) if name == "-" => {}
        ("topic" | "topics" | "output_topic", Value::String(name)) => *name = rename(Kind::Topic, name.trim()),
        ("group", Value::String(name)) => *name = rename(Kind::Group, name.trim()),
        ("producer", Value::String(name)) => *name = rename(Kind::Producer, name.trim()),
        ("key", Value::String(key)) => *key = rename(Kind::Key, key),
        ("key", Value::Number(key)) => *value = rename(Kind::Key, &key.to_string()).into(),
        ("keys", Value::Array(keys)) => keys.iter_mut().for_each(|key| visit(key, "key", rename)),
        ("keys", Value::Object(_)) => *value = flattened(value, &mut |key, _| Some(rename(Kind::Key, key))),
        ("committed" | "owns" | "assign", Value::Object(_)) => {
            *value = flattened(value, &mut |topic, _| Some(rename(Kind::Topic, topic)));
        }
        ("config", Value::Object(_)) => {
            *value = flattened(value, &mut |key, value| is_harmless(key, value, rename).then(|| key.into()));
        }
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| visit(item, holder, rename)),
        (_, Value::Object(table)) => {
            for (field, value) in table {
                match value {
                    _ if field == "name" && holder == "variants" => {}
                    Value::String(name) if field == "name" => *name = rename(kind_of_table(holder), name.trim()),
                    _ => visit(value, field, rename),
                }
            }
        }
        _ => {}
    }
}

/// Replaces each pattern with one that lists the new names of the topics that it matched.
pub(super) fn respell_patterns(value: &mut Value, names: &Names) {
    if let Some(field) = value.get_mut("pattern")
        && let Some(Ok(pattern)) = field.as_str().map(|text| Pattern::new(text.trim()))
    {
        let matched = names.iter().filter(|((kind, old), _)| *kind == Kind::Topic && pattern.matches(old));
        let choices: Vec<String> = matched.map(|(_, new)| regex_lite::escape(new)).collect();
        *field = format!("({})", choices.join("|")).into();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| respell_patterns(item, names)),
        Value::Object(table) => table.values_mut().for_each(|item| respell_patterns(item, names)),
        _ => {}
    }
}

fn kind_of_table(holder: &str) -> Kind {
    let kinds = [("topic", Kind::Topic), ("group", Kind::Group), ("producer", Kind::Producer)];
    kinds.into_iter().find(|(word, _)| holder.contains(word)).map_or(Kind::Member, |(_, kind)| kind)
}

/// Keys that the model ignores are dropped, since they can hold hosts and passwords.
fn is_harmless(key: &str, value: &mut Value, rename: Visitor) -> bool {
    let Some(key) = Scope::ALL.iter().find_map(|scope| scope.key_named(key)) else { return false };
    let name = crate::scenario::properties::as_text(value);
    let kind = match key.name {
        "group.instance.id" | "client.id" => Kind::Member,
        "transactional.id" => Kind::Producer,
        DEAD_LETTER_TOPIC => Kind::Topic,
        DEAD_LETTER_PREFIX if !name.trim().is_empty() => {
            *value = dead_letters::PREFIX.into();
            return true;
        }
        _ => return true,
    };
    if !name.trim().is_empty() {
        *value = rename(kind, name.trim()).into();
    }
    true
}

/// A table with its dotted keys joined, and each then replaced or dropped.
fn flattened(table: &Value, new_key: &mut dyn FnMut(&str, &mut Value) -> Option<String>) -> Value {
    let entries = Node::root(table).dotted_entries().unwrap_or_default();
    let entry = |(key, node): (String, Node)| {
        let mut value = node.value.clone();
        Some((new_key(&key, &mut value)?, value))
    };
    entries.into_iter().filter_map(entry).collect()
}
