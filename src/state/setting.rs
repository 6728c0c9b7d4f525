//! What a field of a form or of a list of settings fills in.

use offsetlab_sim::scenario::{Entry, Field};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Field(Field),
    /// One of Kafka's own keys.
    Key(&'static str),
}

impl From<Field> for Setting {
    fn from(field: Field) -> Self {
        Self::Field(field)
    }
}

impl Setting {
    pub fn name(self) -> &'static str {
        match self {
            Self::Field(field) => field.name(),
            Self::Key(key) => key,
        }
    }

    /// Adds typed text to an entry, as the kind of value that the scenario format expects there.
    pub(super) fn fill(self, entry: Entry, text: &str) -> Entry {
        match self {
            Self::Field(field) => entry.with(field, typed(field, text)),
            Self::Key(key) => entry.with_key(key, text),
        }
    }
}

fn typed(field: Field, text: &str) -> Value {
    match field {
        Field::Topics => text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect(),
        Field::Key => text.into(),
        Field::Name | Field::Topic | Field::OutputTopic => text.trim().into(),
        _ => (serde_json::from_str::<Value>(text).ok())
            .filter(|value| value.is_number() || value.is_boolean())
            .unwrap_or_else(|| text.trim().into()),
    }
}
