//! Scenario text, TOML or JSON, as one kind of tree; and the way back from a place in the tree to its line.

use super::{ScenarioError, limits};
use crate::{msg, toml_tree};
use serde_json::Value;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::BTreeMap;
use toml::de::{DeTable, DeValue};

/// Undoes what editors, chats and web pages do to text, without moving anything to another line.
pub(crate) fn clean(text: &str) -> Cow<'_, str> {
    let text = with_plain_lines(text);
    let is_odd_space = |c: char| !c.is_ascii() && (c.is_whitespace() || c == '\u{200b}' || c == '\u{feff}');
    if !text.contains(is_odd_space) || parse_as_is(&text).is_ok() {
        return text;
    }
    text.replace(is_odd_space, " ").into()
}

/// Without a byte order mark, and with every line ended by a line feed alone.
pub(super) fn with_plain_lines(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

pub(crate) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

pub(crate) fn parse(text: &str) -> Result<Value, ScenarioError> {
    if text.len() > limits::FILE_BYTES {
        return Err(ScenarioError::new(None, msg!("error.too_large", megabytes = limits::FILE_BYTES >> 20)));
    }
    let document = parse_as_is(&clean(text))?;
    if depth(&document) > limits::NESTING {
        return Err(ScenarioError::new(None, msg!("error.too_deep", limit = limits::NESTING)));
    }
    Ok(document)
}

fn parse_as_is(text: &str) -> Result<Value, ScenarioError> {
    if !is_json(text) {
        return parse_toml(text);
    }
    serde_json::from_str(text).map_err(|error| {
        let detail = error.to_string();
        let detail = detail.split(" at line ").next().unwrap_or_default();
        ScenarioError::new(Some(error.line()), msg!("error.syntax", format = "JSON", detail = detail))
    })
}

pub(crate) fn parse_toml(text: &str) -> Result<Value, ScenarioError> {
    toml_tree::parse(text).map_err(|error| {
        let line = error.span().map(|span| line_at(text, span.start));
        ScenarioError::new(line, msg!("error.syntax", format = "TOML", detail = error.message()))
    })
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(table) => 1 + table.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn line_at(text: &str, byte: usize) -> usize {
    1 + text.bytes().take(byte).filter(|&byte| byte == b'\n').count()
}

/// The line of the deepest part of `path` that the text has.
pub(crate) fn line_of(text: &str, path: &[String]) -> Option<usize> {
    let text = clean(text);
    let byte = if is_json(&text) { json_position(&text, path) } else { toml_position(&text, path)? };
    Some(line_at(&text, byte))
}

fn toml_position(text: &str, path: &[String]) -> Option<usize> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let mut value = &root;
    let mut byte = 0;
    for step in path {
        let found = match value {
            DeValue::Table(table) => table.get_key_value(step.as_str()).map(|(key, item)| (key.span(), item)),
            DeValue::Array(items) => {
                step.parse().ok().and_then(|i: usize| items.get(i)).map(|item| (item.span(), item))
            }
            _ => None,
        };
        let Some((span, item)) = found else { break };
        value = item.get_ref();
        byte = span.start;
    }
    Some(byte)
}

fn json_position(text: &str, path: &[String]) -> usize {
    let mut part = text.trim_start();
    for step in path {
        let inner = match serde_json::from_str::<BTreeMap<String, &RawValue>>(part) {
            Ok(table) => table.get(step).copied(),
            Err(_) => {
                let items = serde_json::from_str::<Vec<&RawValue>>(part).unwrap_or_default();
                step.parse().ok().and_then(|index: usize| items.get(index).copied())
            }
        };
        let Some(inner) = inner else { break };
        part = inner.get();
    }
    part.as_ptr() as usize - text.as_ptr() as usize
}
