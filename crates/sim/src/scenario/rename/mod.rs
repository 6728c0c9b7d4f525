//! A scenario with its names replaced, for sharing a real system's shape without them.
//!
//! A name decides numbers in three ways, and its replacement keeps each. It sorts in the same place (`spelling`), it
//! is given the same hashes (`hashing`), and names that meet in Kafka are of one [`Kind`], so equal ones stay equal.

mod dead_letters;
mod hashing;
mod places;
mod spelling;

use super::plan::{ClusterOp, Op, Plan};
use super::{Action, Scenario, ScenarioError};
use crate::msg;
use crate::protocol::{GroupId, OFFSETS_TOPIC, output_name};
use crate::time::format_duration;
use index_vec::IndexVec;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Topic,
    Group,
    /// A consumer's name, a `group.instance.id` or a `client.id`. Each begins a member id.
    Member,
    /// A producer's name or a `transactional.id`, for which the name stands in.
    Producer,
    Key,
}

/// The new name for each old one.
type Names = BTreeMap<(Kind, String), String>;

impl Scenario {
    /// The same scenario with made-up names, and what `group` is called in it. It runs exactly as this one does.
    /// Titles, captions, comments, expectations and the variants' names go, since they may mention the old names.
    #[doc(hidden)]
    pub fn renamed(&self, group: Option<&str>) -> Result<(Self, Option<String>), ScenarioError> {
        let refusal = || ScenarioError::new(None, msg!("error.cannot_rename"));
        let mut document = self.without_prose();
        let mut found = implied_names(self.plan());
        places::visit(&mut document, "", &mut |kind, name| {
            found.entry(kind).or_default().insert(name.into());
            name.into()
        });
        let mut names = Names::new();
        for (&kind, old) in &found {
            names.extend(spelling::made_up(kind, old).into_iter().map(|(old, new)| ((kind, old), new)));
        }
        dead_letters::keep_prefix(&document, &self.plan().cluster.dead_letter_prefix, &mut names)
            .ok_or_else(refusal)?;
        name_outputs(self.plan(), &mut names).ok_or_else(refusal)?;

        let new_name = |kind, name: &str| names.get(&(kind, name.into())).cloned();
        places::visit(&mut document, "", &mut |kind, name| new_name(kind, name).unwrap_or_default());
        places::respell_patterns(&mut document, &names);
        document["hashes"] = hashing::table(self.plan(), &names).into();
        let renamed = Self::from_document(&document).map_err(|_| refusal())?;
        Ok((renamed, group.and_then(|name| new_name(Kind::Group, name))))
    }

    fn without_prose(&self) -> Value {
        let mut document = self.document().clone();
        let top = ["title", "steps", "hashes", "$schema"].map(|field| ("", field));
        for (table, field) in top.into_iter().chain([("/view", "caption"), ("/view", "private")]) {
            document.pointer_mut(table).and_then(Value::as_object_mut).map(|table| table.shift_remove(field));
        }
        if let Some(timeline) = document.get_mut("timeline").and_then(Value::as_array_mut) {
            timeline.retain(|entry| entry.get(Action::Expect.name()).is_none());
        }
        let variants = document.get_mut("variants").and_then(Value::as_array_mut).into_iter().flatten();
        for (number, variant) in (1..).zip(variants) {
            variant["name"] = format!("variant {number}").into();
        }
        // The last of them may have said how long the scenario lasts.
        if self.expectations().next().is_some() {
            document["duration"] = format_duration(self.duration()).into();
        }
        document
    }
}

/// Includes those that the document does not spell out: counted consumers and dead-letter topics.
fn implied_names(plan: &Plan) -> BTreeMap<Kind, BTreeSet<String>> {
    let mut found: BTreeMap<Kind, BTreeSet<String>> = BTreeMap::new();
    for step in &plan.steps {
        let (kind, name) = match &step.op {
            Op::Cluster(ClusterOp::NameTopic { name, .. }) if name != OFFSETS_TOPIC => (Kind::Topic, name),
            Op::AddConsumer { name, .. } => (Kind::Member, name),
            _ => continue,
        };
        found.entry(kind).or_default().insert(name.clone());
    }
    found
}

/// Each consumer's group, that group's name and its own, in the order of their ids.
fn consumers(plan: &Plan) -> Vec<(GroupId, &str, &str)> {
    let groups: IndexVec<GroupId, &str> = plan.group_names().collect();
    let added = plan.steps.iter().filter_map(|step| match &step.op {
        Op::AddConsumer { group, name, .. } => Some((*group, groups[*group], name.as_str())),
        _ => None,
    });
    added.collect()
}

/// A consumer's own producer is named after it. None if two of them share a name that they would no longer share.
fn name_outputs(plan: &Plan, names: &mut Names) -> Option<()> {
    let mut outputs = Names::new();
    for (_, group, consumer) in consumers(plan) {
        let new = output_name(names.get(&(Kind::Group, group.into()))?, names.get(&(Kind::Member, consumer.into()))?);
        if *outputs.entry((Kind::Producer, output_name(group, consumer))).or_insert_with(|| new.clone()) != new {
            return None;
        }
    }
    names.extend(outputs);
    Some(())
}
