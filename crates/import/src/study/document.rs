//! Groups with their gaps filled, as a scenario's document.

use super::client::SESSION;
use super::questions::{rounded, written};
use super::setup::{Member, Partition, Setup};
use crate::facts::Facts;
use offsetlab_sim::config::{Client, Scope, name_of};
use offsetlab_sim::scenario::limits;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Where groups share a topic, the first one's view of it counts.
pub(super) fn document(facts: &Facts, setups: &[&Setup], title: String) -> Value {
    let mut topics: BTreeMap<&str, Vec<Partition>> = BTreeMap::new();
    for (name, topic) in setups.iter().flat_map(|setup| &setup.topics) {
        let known = topics.entry(name).or_insert_with(|| topic.partitions.clone());
        known.iter_mut().zip(&topic.partitions).filter(|(known, _)| known.offsets.end.is_none()).for_each(
            |(known, other)| {
                known.offsets.start = other.offsets.start;
                known.offsets.end = other.offsets.end;
            },
        );
    }
    let described = || topics.keys().filter_map(|name| facts.topics.get(*name));
    let brokers: BTreeSet<u32> = described().flat_map(|topic| topic.replicas.values().flatten().copied()).collect();
    let count = described()
        .map(|topic| topic.factor() as usize)
        .fold(brokers.len().max(1), usize::max)
        .min(limits::BROKERS as usize);
    let brokers: Vec<u32> = brokers.into_iter().take(count).collect();
    let mut document = json!({ "version": 1, "title": title, "duration": "2m" });
    let config = session_bounds(setups);
    if count > 1 || !config.is_empty() {
        document["cluster"] = json!({ "brokers": count, "config": config });
    }
    document["view"] = json!({ "group": setups[0].name, "private": true });
    let table = |(name, partitions): (&&str, &Vec<Partition>)| {
        let mut table = topic(name, partitions);
        if let Some(described) = facts.topics.get(*name) {
            place_replicas(&mut table, described, &brokers, count);
        }
        table
    };
    document["topics"] = topics.iter().map(table).collect();
    document["producers"] = topics
        .iter()
        .filter_map(|(name, partitions)| producer(name, partitions.iter().map(|p| p.rate).collect()))
        .collect();
    document["groups"] = setups.iter().map(|setup| group(setup)).collect();
    document
}

/// A group that runs with a session timeout has brokers that allow it.
fn session_bounds(setups: &[&Setup]) -> Map<String, Value> {
    let sessions = || setups.iter().map(|setup| setup.settings.number(SESSION));
    let usual = |key| Scope::Broker.of(Client::Java).default(key).parse().unwrap_or(0);
    let least = "group.min.session.timeout.ms";
    let most = "group.max.session.timeout.ms";
    let bounds = [
        (least, sessions().min().filter(|&ms| ms < usual(least))),
        (most, sessions().max().filter(|&ms| ms > usual(most))),
    ];
    bounds.into_iter().filter_map(|(key, bound)| Some((key.into(), bound?.into()))).collect()
}

fn topic(name: &str, partitions: &[Partition]) -> Value {
    let end = |partition: &Partition| partition.offsets.end.or(partition.offsets.committed).unwrap_or(0);
    let start = |partition: &Partition| partition.offsets.start.unwrap_or(0).min(end(partition));
    let mut table = json!({ "name": name, "partitions": partitions.len() });
    if partitions.iter().any(|partition| start(partition) > 0) {
        table["log_start"] = partitions.iter().map(start).collect();
    }
    if partitions.iter().any(|partition| end(partition) > 0) {
        table["records"] = partitions.iter().map(|partition| end(partition) - start(partition)).collect();
    }
    table
}

/// A scenario's brokers are numbered from 1, so the real ids keep only their order.
fn place_replicas(table: &mut Value, described: &crate::facts::Topic, brokers: &[u32], count: usize) {
    let factor = (described.factor() as usize).clamp(1, count);
    table["replication_factor"] = factor.into();
    let renumbered = |partition: u64| {
        let ids = described.replicas.get(&(partition as u32))?;
        let ids: Vec<usize> = ids.iter().filter_map(|id| Some(brokers.binary_search(id).ok()? + 1)).collect();
        (ids.len() == factor && ids.iter().collect::<BTreeSet<_>>().len() == factor).then_some(ids)
    };
    if let Some(replicas) =
        (0..table["partitions"].as_u64().unwrap_or(0)).map(renumbered).collect::<Option<Vec<_>>>().filter(|_| count > 1)
    {
        table["replicas"] = json!(replicas);
    }
    if let Some(least) = described.min_insync.filter(|&least| (2..=factor).contains(&(least as usize))) {
        table["config"] = json!({ "min.insync.replicas": least });
    }
}

pub(super) fn producer(topic: &str, rates: Vec<f64>) -> Option<Value> {
    let number = |rate: f64| if rate.fract() == 0.0 { json!(rate as u64) } else { json!(rate) };
    let rate = rounded(rates.iter().sum()).min(limits::RATE as f64);
    // Weights are the rates themselves, unless those are too small to write.
    let scale = if rates.iter().any(|&rate| rate > 0.0 && rate < 0.1) {
        100.0 / rates.iter().copied().fold(0.0, f64::max)
    } else {
        1.0
    };
    let spread: Value = rates.iter().map(|rate| number(rounded(rate * scale))).collect();
    let name = if topic.len() + 3 <= limits::NAME_LENGTH { format!("to-{topic}") } else { topic.into() };
    (rate > 0.0).then(|| json!({ "name": name, "topic": topic, "rate": number(rate), "spread": spread }))
}

fn group(setup: &Setup) -> Value {
    let settings = &setup.settings;
    let mut table = json!({ "name": setup.name, "topics": setup.read_topics(), "process_time": written(setup.process_time), "commit": settings.commit });
    if settings.client != Client::Java {
        table["client"] = name_of(&Client::NAMES, settings.client).into();
    }
    if settings.is_static {
        table["static"] = true.into();
    }
    let entry = |(key, value): (&&str, &String)| {
        let (name, value) = settings.dialect().entry(key, value);
        (name.to_owned(), typed(value))
    };
    table["config"] = settings.config.iter().map(entry).collect();
    let has_commits =
        |partitions: &[Partition]| partitions.iter().any(|partition| partition.offsets.committed.is_some());
    let committed = setup.topics.iter().filter(|(_, topic)| has_commits(&topic.partitions));
    let committed: Map<String, Value> = committed
        .map(|(name, topic)| (name.clone(), topic.partitions.iter().map(|p| p.offsets.committed).collect()))
        .collect();
    if !committed.is_empty() {
        table["committed"] = committed.into();
    }
    let is_numbered =
        !setup.is_seated && (1..).zip(&setup.members).all(|(number, member)| member.name == format!("c{number}"));
    table["consumers"] = match is_numbered {
        true => setup.members.len().into(),
        false => setup.members.iter().map(|listed| member(listed, setup)).collect(),
    };
    table
}

/// A setting's value, as a number if it is one.
pub(super) fn typed(value: String) -> Value {
    value.parse::<u64>().map_or(json!(value), Value::from)
}

fn member(member: &Member, setup: &Setup) -> Value {
    let mut table = json!({ "name": member.name });
    if member.is_static && !setup.settings.is_static {
        table["static"] = true.into();
    }
    if let Some(&time) = setup.traffic.own_times.get(&member.name) {
        table["process_time"] = written(time).into();
    }
    if let Some(topics) = &member.topics {
        table["topics"] = json!(topics);
    }
    if setup.is_seated {
        let by_topic = member.owns.chunk_by(|a, b| a.0 == b.0);
        table["owns"] =
            by_topic.map(|places| (&places[0].0, places.iter().map(|place| place.1).collect::<Value>())).collect();
    }
    table
}
