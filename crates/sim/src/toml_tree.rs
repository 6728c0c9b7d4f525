//! TOML as the kind of tree that JSON gives, for scenarios and catalogues alike.

use serde_json::{Number, Value};
use toml::de::{DeTable, DeValue, Error};

pub(crate) fn parse(text: &str) -> Result<Value, Error> {
    Ok(from_toml(&DeValue::Table(DeTable::parse(text)?.into_inner())))
}

fn from_toml(value: &DeValue) -> Value {
    // A number that does not fit stays text, to be refused by name where it is read.
    let number = |number: Option<Number>, text: &str| number.map_or_else(|| text.into(), Value::Number);
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(n) => number(i64::from_str_radix(n.as_str(), n.radix()).ok().map(Number::from), n.as_str()),
        DeValue::Float(n) => number(parse_number(n.as_str()), n.as_str()),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Datetime(date) => date.to_string().into(),
        DeValue::Array(items) => items.iter().map(|item| from_toml(item.get_ref())).collect(),
        DeValue::Table(table) => Value::Object(
            table.iter().map(|(key, item)| (key.get_ref().to_string(), from_toml(item.get_ref()))).collect(),
        ),
    }
}

/// By JSON's rules, so that a number reads the same in both formats.
pub(crate) fn parse_number(text: &str) -> Option<Number> {
    serde_json::from_str::<Value>(text.trim_start_matches('+')).ok()?.as_number().cloned()
}
