//! Owners, generations, offsets and counts at a scenario's end.

use super::tolerances::Tolerances;
use offsetlab_sim::Run;
use offsetlab_sim::view::Subject;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

/// Kafka goes on describing a static member by the client id of its first process, which here is its instance id.
pub fn of_model(run: &Run) -> Value {
    let mut report = run.report().to_json();
    for (name, group) in report["groups"].as_object_mut().unwrap() {
        let consumers = run.picture(run.group_named(name)).group.unwrap().consumers;
        let rename = |(name, held): (&String, &Value)| {
            let consumer = consumers.iter().find(|consumer| consumer.name == *name && consumer.is_static);
            let settings =
                consumer.map(|consumer| run.settings(Subject::Consumer(consumer.seat.id))).unwrap_or_default();
            (settings["config"]["group.instance.id"].as_str().unwrap_or(name).to_owned(), held.clone())
        };
        group["members"] = group["members"].as_object().unwrap().iter().map(rename).collect::<Map<_, _>>().into();
    }
    report
}

/// Leaves only how many partitions each member has.
pub fn count_partitions(group: &mut Value) {
    for held in group["members"].as_object_mut().unwrap().values_mut() {
        *held =
            held.as_object().unwrap().values().map(|numbers| numbers.as_array().unwrap().len()).sum::<usize>().into();
    }
}

/// A share group's offsets come from what is stored of them, and not from the partitions' leaders.
pub fn as_admin_has_it(run: &Run, name: &str, group: &mut Value) {
    for part in run.parts() {
        let (topic, number) = run.place_of(part).unwrap();
        if let Some(offset) = group["offsets"].get_mut(topic).and_then(|offsets| offsets.get_mut(number.to_string())) {
            let stored = run.stored_start(run.group_named(name).unwrap(), part);
            offset["committed"] = stored.map(|offset| offset.0).into();
            if stored.is_none() {
                offset["lag"] = Value::Null;
            }
        }
    }
}

/// Leaves how many partitions the members have and how many members each partition has. Random ids decide the rest.
pub fn count_shares(group: &mut Value) {
    let members = group["members"].as_object().unwrap().clone();
    for (topic, offsets) in group["offsets"].as_object_mut().unwrap() {
        for (number, offset) in offsets.as_object_mut().unwrap() {
            let has_it = |held: &&Value| {
                held[topic].as_array().is_some_and(|numbers| numbers.contains(&number.parse().unwrap()))
            };
            offset["members"] = members.values().filter(has_it).count().into();
        }
    }
    count_partitions(group);
    let mut counts = Vec::from_iter(group["members"].as_object().unwrap().values().map(|count| count.as_u64()));
    counts.sort_unstable();
    group["members"] =
        serde_json::json!({ "names": Vec::from_iter(BTreeSet::from_iter(members.keys())), "partitions": counts });
}

/// How many records a share group's dead-letter topic has.
pub fn dead_letters(run: &Run, group: &str) -> u64 {
    let settings = run.settings(Subject::Group(run.group_named(group).unwrap()));
    let topic = settings["config"]["errors.deadletterqueue.topic.name"].as_str().unwrap_or_default();
    run.report().topics.get(topic).map_or(0, |topic| topic.partitions.values().map(|log| log.high_watermark).sum())
}

/// Compares every field that the recording holds.
pub fn differences(real: &Value, model: &Value, tolerances: &Tolerances) -> Vec<String> {
    let real = fields(real);
    let model = fields(model);
    let unknown = tolerances.report_fields().filter(|path| !real.get(*path).is_some_and(|value| value.is_u64()));
    let mut differences: Vec<_> =
        unknown.map(|path| format!("{path} has a tolerance, but no recorded count")).collect();
    for (path, &real) in &real {
        let model = model.get(path).copied().unwrap_or(&Value::Null);
        let agrees = match (real.as_u64(), model.as_u64()) {
            // Whether anything was lost or repeated at all is never a matter of tolerance.
            (Some(real), Some(model)) => tolerances.allow(path, real, model) && (real == 0) == (model == 0),
            _ => real == model,
        };
        differences.extend((!agrees).then(|| format!("{path}: Kafka {real}, model {model}")));
    }
    differences
}

/// By dotted path. A group's members are one field, so that a member too many is a difference.
fn fields(table: &Value) -> BTreeMap<String, &Value> {
    let mut flat = BTreeMap::new();
    for (key, value) in table.as_object().unwrap() {
        if value.is_object() && key != "members" {
            flat.extend(fields(value).into_iter().map(|(path, leaf)| (format!("{key}.{path}"), leaf)));
        } else {
            flat.insert(key.clone(), value);
        }
    }
    flat
}

#[test]
fn a_tolerance_covers_only_the_field_that_it_names() {
    let report = |lost: u64, duplicates: u64| serde_json::json!({ "g": { "lost": lost, "duplicates": duplicates } });
    let compare = |model, stated| differences(&report(4, 4), &model, &Tolerances::stated_in(stated));
    assert!(compare(report(5, 4), "# tolerance: g.lost = 1").is_empty());
    assert_eq!(compare(report(6, 4), "# tolerance: g.lost = 1"), ["g.lost: Kafka 4, model 6"]);
    assert_eq!(compare(report(4, 5), "# tolerance: g.lost = 1"), ["g.duplicates: Kafka 4, model 5"]);
    assert_eq!(compare(report(0, 4), "# tolerance: g.lost = 4"), ["g.lost: Kafka 4, model 0"]);
    assert_eq!(compare(report(4, 4), "# tolerance: g.lots = 1"), ["g.lots has a tolerance, but no recorded count"]);
}
