//! A scenario with its names replaced, for sharing a real system's shape without them.

use super::{Action, Scenario, ScenarioError};
use crate::assign::java_order;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Topic,
    Group,
    Consumer,
    Producer,
    Key,
    /// The value of `group.instance.id` or `transactional.id`.
    Id,
}

use Kind::*;

type Visitor<'a> = &'a mut dyn FnMut(Kind, &str) -> String;

const DEAD_LETTERS: &str = ".dlq";

impl Scenario {
    /// The same scenario with made-up names, and what `group` is called in it. Titles, captions, comments and
    /// expectations go, since they may mention the old ones. Names keep their order, which assignors go by; whatever
    /// depends on a name's hash or random stream may differ.
    #[doc(hidden)]
    pub fn renamed(&self, group: Option<&str>) -> Result<(Self, Option<String>), ScenarioError> {
        let mut document = self.document().clone();
        for (table, field) in [("", "title"), ("", "steps"), ("/view", "caption"), ("/view", "private")] {
            document.pointer_mut(table).and_then(Value::as_object_mut).map(|table| table.shift_remove(field));
        }
        if let Some(timeline) = document.get_mut("timeline").and_then(Value::as_array_mut) {
            timeline.retain(|entry| entry.get(Action::Expect.name()).is_none());
        }
        let mut found = BTreeSet::new();
        visit(&mut document, "", &mut |kind, name| {
            found.insert((kind, name.to_owned()));
            name.into()
        });
        let names = new_names(&found);
        let rename = |kind, name: &str| names.get(&(kind, name)).cloned().unwrap_or_default();
        visit(&mut document, "", &mut { rename });
        Ok((Self::from_document(&document)?, group.and_then(|name| names.get(&(Group, name)).cloned())))
    }
}

fn new_names(found: &BTreeSet<(Kind, String)>) -> BTreeMap<(Kind, &str), String> {
    let mut names = BTreeMap::new();
    for (kind, stem) in
        [(Topic, "topic"), (Group, "group"), (Consumer, "consumer"), (Producer, "producer"), (Key, "key"), (Id, "id")]
    {
        let of_kind = found.iter().filter(|(own, _)| *own == kind).map(|(_, name)| name.as_str());
        // A member id is the name, a dash and a UUID.
        let mut old: Vec<(String, &str)> =
            of_kind.map(|name| (format!("{name}{}", if kind == Consumer { "-" } else { "" }), name)).collect();
        old.sort_by(|a, b| java_order(&a.0, &b.0));
        let width = old.len().to_string().len();
        for (number, (order, name)) in (1..).zip(&old) {
            let source = name.strip_suffix(DEAD_LETTERS).and_then(|source| names.get(&(Topic, source)));
            // Consumers that a scenario only counts are c1, c2 and so on, and the others keep their side of them.
            let is_counted = name.strip_prefix('c').is_some_and(|number| number.parse::<u16>().is_ok());
            let new = match (kind, source) {
                (Topic, Some(source)) => format!("{source}{DEAD_LETTERS}"),
                (Consumer, _) if is_counted => (*name).into(),
                (Consumer, _) if order.as_str() < "c1" => format!("app-{number:0width$}"),
                _ => format!("{stem}-{number:0width$}"),
            };
            names.insert((kind, *name), new);
        }
    }
    names
}

/// Replaces every name in a value, which is that of the field or action `holder`.
fn visit(value: &mut Value, holder: &str, rename: Visitor) {
    let kind = match holder {
        "topic" | "topics" | "output_topic" => Some(Topic),
        "group" => Some(Group),
        "producer" => Some(Producer),
        "key" | "keys" => Some(Key),
        _ => None,
    };
    match value {
        Value::String(name) if !(holder == "output_topic" && name == "-") => {
            kind.into_iter().for_each(|kind| *name = rename(kind, name.trim()))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, holder, rename)),
        Value::Object(_) if holder == "config" => {
            *value = flattened(value, &mut |key, value| is_harmless(key, value, rename).then(|| key.into()))
        }
        Value::Object(_) if ["committed", "owns", "keys"].contains(&holder) => {
            *value = flattened(value, &mut |name, _| Some(rename(kind.unwrap_or(Topic), name)));
        }
        Value::Object(table) => {
            for (field, value) in table {
                match value {
                    Value::String(name) if field == "name" => *name = rename(kind_of_table(holder), name.trim()),
                    _ => visit(value, field, rename),
                }
            }
        }
        _ => {}
    }
}

fn kind_of_table(holder: &str) -> Kind {
    let kinds = [("topic", Topic), ("group", Group), ("producer", Producer)];
    kinds.into_iter().find(|(word, _)| holder.contains(word)).map_or(Consumer, |(_, kind)| kind)
}

/// Keys that the model ignores are dropped, since they can hold hosts and passwords.
fn is_harmless(key: &str, value: &mut Value, rename: Visitor) -> bool {
    use crate::config::Scope;
    if ["group.instance.id", "transactional.id"].contains(&key) {
        *value = rename(Id, &value.as_str().map_or_else(|| value.to_string(), String::from)).into();
    }
    [Scope::Consumer, Scope::Producer, Scope::Topic, Scope::Broker].iter().any(|scope| scope.key(key).is_some())
}

/// A table with its dotted keys joined, and each then replaced or dropped.
fn flattened(table: &Value, new_key: &mut dyn FnMut(&str, &mut Value) -> Option<String>) -> Value {
    let entries = super::fields::Node::root(table).dotted_entries().unwrap_or_default();
    let entry = |(key, node): (String, super::fields::Node)| {
        let mut value = node.value.clone();
        Some((new_key(&key, &mut value)?, value))
    };
    entries.into_iter().filter_map(entry).collect()
}
