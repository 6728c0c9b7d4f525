//! Writing an action down, for a program that takes one. A name that is misspelt here does not compile.
//!
//! The values stay as they were given, since people type them: the scenario's reader checks them and words the refusal.

use super::fields::{Node, Parsed};
use super::{Action, Field};
use crate::time::{Micros, format_duration};
use serde_json::{Value, json};

/// A timeline entry without its time.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    action: Action,
    body: Value,
}

/// A whole group, one of its consumers, or something that only has a name.
#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    Group { group: String },
    Consumer { group: String, name: String },
    Named { name: String },
}

impl Address {
    /// Of whatever `Run::settings` has described.
    pub fn of(settings: &Value) -> Self {
        let text = |field: Field| settings[field.name()].as_str().map(String::from);
        match (text(Field::Group), text(Field::Name)) {
            (Some(group), Some(name)) => Self::Consumer { group, name },
            (Some(group), None) => Self::Group { group },
            (None, name) => Self::Named { name: name.unwrap_or_default() },
        }
    }
}

impl Action {
    pub fn on(self, address: Address) -> Entry {
        match address {
            Address::Group { group } => self.with(Field::Group, group),
            Address::Consumer { group, name } => self.with(Field::Group, group).with(Field::Name, name),
            Address::Named { name } => self.with(Field::Name, name),
        }
    }

    pub fn with(self, field: Field, value: impl Into<Value>) -> Entry {
        Entry::from(self).with(field, value)
    }
}

impl From<Action> for Entry {
    fn from(action: Action) -> Self {
        Self { action, body: json!({}) }
    }
}

impl Entry {
    pub(super) fn read(table: &Node) -> Parsed<Self> {
        table.fields_among(&[&Action::names()])?;
        Action::read(table).map(|(action, body)| Self { action, body: body.value.clone() })
    }

    pub fn action(&self) -> Action {
        self.action
    }

    pub fn get(&self, field: Field) -> Option<&Value> {
        self.body.get(field.name())
    }

    pub fn with(mut self, field: Field, value: impl Into<Value>) -> Self {
        debug_assert!(self.action.fields().concat().contains(&field), "{:?} has no {field:?}", self.action);
        self.body[field.name()] = value.into();
        self
    }

    /// Adds one of Kafka's own keys to its `config`.
    pub fn with_key(self, key: &str, value: impl Into<Value>) -> Self {
        let mut config = self.get(Field::Config).cloned().unwrap_or_default();
        config[key] = value.into();
        self.with(Field::Config, config)
    }

    /// As `Run::act` takes it.
    pub fn to_json(&self) -> Value {
        json!({ self.action.name(): self.body })
    }

    /// As a timeline holds it.
    pub fn at(&self, time: Micros) -> Value {
        json!({ "at": format_duration(time), self.action.name(): self.body })
    }
}
