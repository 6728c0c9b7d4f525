//! The page builds a system by acting on a small one. Those actions are no part of what is to be compared.

use super::settings::flattened;
use super::window::actions;
use crate::Scenario;
use crate::scenario::Action;
use crate::time::Micros;
use serde_json::Value;

/// They change what there is or how it is set, and nothing goes wrong in them.
const BUILDING: [Action; 10] = [
    Action::AddTopic,
    Action::AddPartitions,
    Action::ConfigureTopic,
    Action::AddProducer,
    Action::ConfigureProducer,
    Action::RemoveProducer,
    Action::AddConsumer,
    Action::RemoveConsumer,
    Action::ConfigureConsumer,
    Action::ConfigureGroup,
];
/// Each takes the place of the others in its list.
const RIVALS: [&[&str]; 2] = [&["rate", "profile"], &["topics", "pattern", "assign"]];

fn building(name: &str) -> Option<Action> {
    BUILDING.into_iter().find(|action| action.name() == name)
}

/// When the group's deploy begins, if the timeline has done nothing since `birth` but build towards it.
pub(super) fn deploy_after_building(scenario: &Scenario, group: &str, birth: Micros) -> Option<Micros> {
    let later: Vec<_> = actions(scenario).into_iter().filter(|&(at, ..)| at > birth).collect();
    let place = later.iter().position(|(_, action, _)| building(action).is_none()).filter(|&place| place > 0)?;
    let (at, action, table) = later[place];
    (action == Action::RollingRestart.name() && table["group"] == group).then_some(at)
}

/// The document with the first of the actions before `end` written into its tables, and how many those are.
pub(super) fn built_by(scenario: &Scenario, end: Micros) -> (Value, usize) {
    let mut document = scenario.document().clone();
    let early = actions(scenario).into_iter().take_while(|&(at, ..)| at < end);
    let count = early.map_while(|(_, action, table)| build(&mut document, building(action)?, table)).count();
    (document, count)
}

/// None, with nothing changed, if the tables cannot say it.
fn build(document: &mut Value, action: Action, fields: &Value) -> Option<()> {
    let (list, subject) = match action {
        Action::AddTopic | Action::AddPartitions | Action::ConfigureTopic => ("topics", "topic"),
        Action::AddProducer | Action::ConfigureProducer => ("producers", "producer"),
        Action::AddConsumer | Action::ConfigureGroup => ("groups", "group"),
        _ => return None,
    };
    let tables = document.get_mut(list)?.as_array_mut()?;
    if matches!(action, Action::AddTopic | Action::AddProducer) {
        tables.push(fields.clone());
        return Some(());
    }
    let name = fields.get(subject).or(fields.get("name"))?;
    let table = tables.iter_mut().find(|table| table["name"] == *name && !table["consumers"].is_array())?;
    let mut changes = fields.as_object()?.clone();
    changes.retain(|field, _| field != subject && field != "name");
    match action {
        Action::AddPartitions => {
            table["partitions"] = fields["total"].as_u64().max(table["partitions"].as_u64()).into()
        }
        Action::AddConsumer if changes.keys().any(|field| field != "count") => return None,
        Action::AddConsumer => {
            let count = table["consumers"].as_u64().unwrap_or(0) + fields["count"].as_u64().unwrap_or(1);
            table["consumers"] = count.into();
        }
        _ => {
            let config = flattened(&table["config"]).into_iter().chain(flattened(&fields["config"])).collect();
            let replaced = RIVALS.iter().filter(|rivals| rivals.iter().any(|field| changes.contains_key(*field)));
            let replaced: Vec<&str> = replaced.flat_map(|rivals| rivals.iter().copied()).collect();
            let table = table.as_object_mut()?;
            table.retain(|field, _| changes.contains_key(field) || !replaced.contains(&field.as_str()));
            table.extend(changes);
            table.insert("config".into(), Value::Object(config));
        }
    }
    Some(())
}
