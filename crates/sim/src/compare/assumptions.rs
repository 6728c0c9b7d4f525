//! What a comparison's figures rest on, in the scenario's own terms.

use super::findings::{Title, configs};
use super::recovery::has_tail;
use super::settings::{Table, flattened};
use super::setup::built_by;
use super::window::{actions, clock};
use super::{Comparison, Measure};
use crate::config::Scope;
use crate::message::{Arg, Message};
use crate::scenario::plan::{ClusterOp, Op, Poison, Step};
use crate::{KAFKA_VERSION, msg};
use serde_json::{Value, json};

const MOST_OF_A_KIND: usize = 12;
const MOST_ITEMS: usize = 24;
/// A longer list is given as its least and its most.
const MOST_NUMBERS: usize = 12;

/// To three digits, or to a whole number: a rate that was worked out from two pasted tables has no more.
#[doc(hidden)]
pub fn rounded_for_show(number: f64) -> String {
    let scale = match number {
        100.0.. => 1.0,
        10.0.. => 10.0,
        1.0.. => 100.0,
        _ => 1000.0,
    };
    ((number * scale).round() / scale).to_string()
}

fn spelt(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.len() > MOST_NUMBERS && items.iter().all(Value::is_number) => {
            let numbers = || items.iter().filter_map(Value::as_f64);
            let [least, most] =
                [numbers().fold(f64::MAX, f64::min), numbers().fold(f64::MIN, f64::max)].map(rounded_for_show);
            if least == most { format!("{} × {least}", items.len()) } else { format!("{least}…{most}") }
        }
        Value::Array(items) if items.len() > MOST_ITEMS => format!("{}, …", spelt(&items[..MOST_ITEMS].into())),
        Value::Array(items) => items.iter().map(spelt).collect::<Vec<_>>().join(", "),
        Value::Object(table) => format!("{{ {} }}", pairs(table.clone()).join(", ")),
        Value::Number(number) if number.is_f64() => rounded_for_show(number.as_f64().unwrap_or_default()),
        other => other.to_string(),
    }
}

fn pairs(table: Table) -> Vec<String> {
    table.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| format!("{key} = {}", spelt(value))).collect()
}

/// A table's fields, with the defaults that a reader should not have to know. Keys that the model ignores are left
/// out, since they can hold hosts and passwords.
pub(super) fn listed(table: &Value, left_out: &[&str], defaults: &Value) -> String {
    let mut fields = table.as_object().cloned().unwrap_or_default();
    fields.retain(|field, _| field != "config" && !left_out.contains(&field.as_str()));
    if let Some(members) = table["consumers"].as_array() {
        fields["consumers"] = members.len().into();
    }
    for (field, default) in defaults.as_object().into_iter().flatten() {
        fields.entry(field).or_insert(default.clone());
    }
    let is_modelled = |(key, _): &(String, Value)| Scope::ALL.iter().any(|scope| scope.key_named(key).is_some());
    fields.extend(flattened(&table["config"]).into_iter().filter(is_modelled));
    pairs(fields).join("; ")
}

fn first_few(lines: impl Iterator<Item = Message>) -> Vec<Message> {
    let mut lines: Vec<Message> = lines.collect();
    if lines.len() > MOST_OF_A_KIND {
        let count = lines.drain(MOST_OF_A_KIND - 1..).count();
        lines.push(msg!("compare.more", count = count));
    }
    lines
}

impl Comparison {
    /// The window and the seeds. None until the window is known.
    pub fn method(&self) -> Option<Message> {
        let [from, until] = self.window()?.clocks();
        let count = self.question.seeds;
        Some(match self.seed(0).zip(self.seed(count - 1)) {
            Some((first, last)) => {
                let seeds = format!("{first}…{last}");
                msg!("compare.method", from = from, until = until, count = count, seeds = seeds)
            }
            None => msg!("compare.method_once", from = from, until = until),
        })
    }

    /// The assumption that most often decides which assignor wins, if it is made.
    pub fn constant_time(&self) -> Option<Message> {
        let scenarios = self.columns.iter().flat_map(|column| &column.scenario);
        let mut configs = scenarios.flat_map(|scenario| configs(scenario, &self.group));
        let is_slowed = |step: &Step| {
            matches!(step.op, Op::Cluster(ClusterOp::Poison { poison: Some(Poison { process_time: Some(_), .. }), .. }))
        };
        let is_uneven = configs.any(has_tail) || self.base.plan().steps.iter().any(is_slowed);
        (self.shows(Measure::P99) && !is_uneven).then(|| msg!("compare.constant_time"))
    }

    /// The workload as it is when the window begins, before any variant is applied, and what another type changes in it.
    pub fn assumptions(&self, title: Title) -> Vec<Message> {
        let from = self.window().map_or(0, |window| window.from);
        let (document, built) = built_by(&self.base, from.max(1));
        let items = |list: &str| document[list].as_array().into_iter().flatten();
        let line = |key: &'static str, table: &Value, defaults: &Value| {
            let settings = listed(table, &["name", "committed", "owns", "records", "log_start"], defaults);
            msg!(key, name = spelt(&table["name"]), settings = settings)
        };
        let kinds = [
            ("topics", "compare.topic", json!({})),
            ("producers", "compare.producer", json!({ "arrivals": "even" })),
            ("groups", "compare.group", json!({ "process_time": "10ms", "commit": "auto", "client": "java" })),
        ];
        let mut lines = Vec::new();
        for (list, key, defaults) in &kinds {
            lines.extend(first_few(items(list).map(|table| line(key, table, defaults))));
        }
        let members = items("groups").filter_map(|group| group["consumers"].as_array()).flatten();
        let members = members.filter(|member| !listed(member, &["name", "owns"], &Value::Null).is_empty());
        lines.extend(first_few(members.map(|member| line("compare.member", member, &Value::Null))));
        lines.extend((built > 0 && from > 0).then(|| msg!("compare.built", count = built, from = clock(from))));
        lines.extend(first_few(actions(&self.base).into_iter().skip(built).map(|(at, action, table)| {
            msg!("compare.action", at = clock(at), action = action, settings = listed(table, &[], &Value::Null))
        })));
        lines.extend(self.conversions(title));
        lines.extend(self.lag_means());
        lines.extend((self.other_groups > 0).then(|| msg!("compare.other_groups", count = self.other_groups)));
        let cluster = listed(&document["cluster"], &[], &json!({ "brokers": 1, "latency": "2ms" }));
        lines.push(msg!("compare.cluster", settings = cluster, version = KAFKA_VERSION));
        lines.extend((self.question.seeds > 1).then(|| msg!("compare.seeds_vary")));
        lines.extend(self.base.plan().resolution.map(|step| msg!("compare.resolution", step = Arg::Duration(step))));
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_three_digits_and_equal_ones_are_no_range() {
        let table = json!({ "rate": 573.317, "spread": vec![0.417; 24], "weights": [19.483, 2.487, 1234] });
        assert_eq!(listed(&table, &[], &Value::Null), "rate = 573; spread = 24 × 0.417; weights = 19.5, 2.49, 1234");
    }
}
