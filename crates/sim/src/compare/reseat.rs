//! The partitions that a group begins with, once it is of the other type.
//!
//! A seated group keeps its `owns` until its members change. A share group with a consumer group's would leave members
//! idle, and a consumer group cannot have a share group's at all.

use super::settings::{Table, flattened};
use crate::assign::{Candidate, Input, Slot, java_order};
use crate::config::GroupType;
use crate::protocol::Assignor;
use crate::scenario::properties::as_text;
use serde_json::Value;
use std::collections::BTreeMap;

/// Has the type's usual assignor deal out what the listed members own. Says whether that changes anything.
pub(super) fn reseat(group: &mut Value, to: GroupType) -> bool {
    let Some(members) = group["consumers"].as_array() else { return false };
    let owns: Vec<Vec<(String, u32)>> = members.iter().map(owned_by).collect();
    let mut counts = BTreeMap::<&str, u32>::new();
    for (topic, number) in owns.iter().flatten() {
        let count = counts.entry(topic).or_default();
        *count = (number + 1).max(*count);
    }
    let mut topics = Vec::from_iter(counts);
    topics.sort_by(|one, other| java_order(one.0, other.0));
    let index_of = |name: &str| topics.iter().position(|topic| topic.0 == name.trim());
    // Members go by their places in the list, so that their names decide nothing.
    let ids: Vec<String> = (0..members.len()).map(|place| format!("{place:09}")).collect();
    let candidate = |(place, member): (usize, &Value)| {
        let names = member.get("topics").unwrap_or(&group["topics"]).as_array().into_iter().flatten();
        let mut topics: Vec<usize> = names.filter_map(|name| index_of(name.as_str()?)).collect();
        topics.sort_unstable();
        topics.dedup();
        let mut owned: Vec<Slot> = owns[place].iter().filter_map(|(t, number)| Some((index_of(t)?, *number))).collect();
        owned.sort_unstable();
        Candidate { id: &ids[place], hash: place as u32, instance_id: None, topics, owned, generation: 1 }
    };
    let members: Vec<Candidate> = members.iter().enumerate().map(candidate).collect();
    let input = Input { topic_hashes: (0..topics.len() as u32).collect(), topics, members };
    let has_subscriber = |topic| input.members.iter().any(|member| member.topics.contains(&topic));
    if input.topics.is_empty() || !(0..input.topics.len()).all(has_subscriber) {
        return false;
    }
    let dealt = match to {
        GroupType::Share => Assignor::Simple.assign(&input),
        GroupType::Consumer => Assignor::Range.assign(&input),
    };
    let is_changed = dealt.iter().zip(&input.members).any(|(slots, member)| *slots != member.owned);
    let table = |slots: &Vec<Slot>| -> Table {
        let of_topic = |slots: &[Slot]| (input.topics[slots[0].0].0.into(), slots.iter().map(|slot| slot.1).collect());
        slots.chunk_by(|one, next| one.0 == next.0).map(of_topic).collect()
    };
    let tables: Vec<Table> = dealt.iter().map(table).collect();
    for (member, table) in group["consumers"].as_array_mut().into_iter().flatten().zip(tables) {
        member["owns"] = table.into();
    }
    is_changed
}

fn owned_by(member: &Value) -> Vec<(String, u32)> {
    let places = |(topic, numbers): (String, Value)| {
        let numbers = numbers.as_array().into_iter().flatten();
        Vec::from_iter(numbers.filter_map(|number| Some((topic.clone(), as_text(number).trim().parse().ok()?))))
    };
    flattened(&member["owns"]).into_iter().flat_map(places).collect()
}
