//! A document as TOML, laid out as a person would write it.

use serde_json::{Map, Value};
use toml_writer::{ToTomlKey, ToTomlValue};

type Table = Map<String, Value>;

pub(crate) fn to_toml(document: &Table) -> String {
    let is_section = |value: &Value| match value {
        Value::Array(items) => !items.is_empty() && items.iter().all(Value::is_object),
        other => other.is_object(),
    };
    let mut out = String::new();
    for (key, value) in document.iter().filter(|(_, value)| !is_section(value)) {
        write_pair(&mut out, &key.to_toml_key(), value);
    }
    for (key, value) in document.iter().filter(|(_, value)| is_section(value)) {
        match value {
            Value::Array(items) => {
                items.iter().for_each(|item| out += &section(&format!("[[{}]]", key.to_toml_key()), item))
            }
            table => out += &section(&format!("[{}]", key.to_toml_key()), table),
        }
    }
    out
}

pub(crate) fn section(header: &str, table: &Value) -> String {
    let mut out = format!("\n{header}\n");
    for (key, value) in table.as_object().into_iter().flatten() {
        match value {
            Value::Object(config) if key == "config" => {
                config
                    .iter()
                    .for_each(|(key, value)| write_pair(&mut out, &format!("config.{}", key.to_toml_key()), value));
            }
            _ => write_pair(&mut out, &key.to_toml_key(), value),
        }
    }
    out
}

fn write_pair(out: &mut String, key: &str, value: &Value) {
    match value {
        Value::Null => {}
        Value::Array(items) if items.len() > 1 && items[0].is_object() => {
            *out += &format!("{key} = [\n");
            items.iter().for_each(|item| *out += &format!("  {},\n", inline(item)));
            *out += "]\n";
        }
        _ => *out += &format!("{key} = {}\n", inline(value)),
    }
}

pub(crate) fn inline(value: &Value) -> String {
    match value {
        // TOML has no null. A list or an expectation, where one can stand, reads a dash as one.
        Value::Null => "\"-\"".into(),
        Value::String(text) => text.to_toml_value(),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(table) if table.is_empty() => "{}".into(),
        Value::Object(table) => {
            let pairs = table.iter().map(|(key, value)| format!("{} = {}", key.to_toml_key(), inline(value)));
            format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
        }
        number_or_flag => number_or_flag.to_string(),
    }
}
