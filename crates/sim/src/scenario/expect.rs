//! An `expect`: part of a report, to be compared with the real one.

use super::fields::{Node, Parsed};
use super::hints;
use crate::message::Message;
use crate::msg;
use crate::report;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expectation(Vec<Leaf>);

#[derive(Clone, Debug, PartialEq)]
struct Leaf {
    /// Where it stands in the document.
    source: Vec<String>,
    /// Where it points in the report.
    path: Vec<String>,
    wanted: Value,
}

fn is_bounds(value: &Value) -> bool {
    value.as_object().is_some_and(|table| {
        !table.is_empty() && table.iter().all(|(key, bound)| (key == "min" || key == "max") && bound.is_number())
    })
}

impl Expectation {
    pub fn read(node: &Node) -> Parsed<Self> {
        let mut leaves = Vec::new();
        collect(node, &mut Vec::new(), &mut leaves)?;
        Ok(Self(leaves))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Each leaf that does not hold: its path in the document, and what was found.
    pub fn check(&self, report: &Value) -> Vec<(Vec<String>, Message)> {
        let failure = |leaf: &Leaf| {
            let path = leaf.path.join(".");
            let wanted = leaf.wanted.to_string();
            match look_up(report, &leaf.path) {
                Some(found) if satisfies(found, &leaf.wanted) => None,
                Some(found) => Some(msg!("error.unmet", path = path, wanted = wanted, found = found.to_string())),
                // A member without partitions of a topic does not list it.
                None if leaf.wanted == "-" || leaf.wanted.is_null() || leaf.wanted == Value::Array(Vec::new()) => None,
                None => Some(msg!("error.not_in_report", path = path, wanted = wanted)),
            }
        };
        self.0.iter().filter_map(|leaf| Some((leaf.source.clone(), failure(leaf)?))).collect()
    }
}

fn collect(node: &Node, path: &mut Vec<String>, leaves: &mut Vec<Leaf>) -> Parsed<()> {
    if node.value.as_object().is_none_or(|table| table.is_empty()) || is_bounds(node.value) {
        leaves.push(Leaf { source: node.path(), path: path.clone(), wanted: node.value.clone() });
        return Ok(());
    }
    let known = report::fields_at(&path.iter().map(String::as_str).collect::<Vec<_>>());
    for (key, child) in node.entries()? {
        if let Some(known) = known.as_ref().filter(|known| known.iter().all(|known| known != key)) {
            let known: Vec<&str> = known.iter().map(String::as_str).collect();
            return Err(child.problem(hints::unknown_field(key, &known)));
        }
        path.push(key.into());
        collect(&child, path, leaves)?;
        path.pop();
    }
    Ok(())
}

fn look_up<'a>(report: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(report, |value, key| value.get(key))
}

fn satisfies(found: &Value, wanted: &Value) -> bool {
    match (found.as_f64(), wanted.as_f64()) {
        (Some(found), Some(wanted)) => found == wanted,
        (Some(found), None) if is_bounds(wanted) => {
            wanted["min"].as_f64().is_none_or(|min| found >= min)
                && wanted["max"].as_f64().is_none_or(|max| found <= max)
        }
        _ => found == wanted || (found.is_null() && wanted == "-"),
    }
}
