//! One assignment asked for on its own, outside any run.

use crate::assign::{Candidate, Input, java_order};
use crate::hash::java_hash;
use crate::protocol::Assignor;
use crate::scenario::fields::{Node, Parsed};
use crate::scenario::{ScenarioError, document};
use crate::{limits, msg};
use serde_json::{Map, Value};

/// Answers one case, given as a JSON object with `assignor`, `topics` and `members`.
///
/// The answer maps each member id to its topics and their partitions.
pub fn assign_case(json: &str) -> Result<Value, ScenarioError> {
    let case = document::parse(json)?;
    let (assignor, input) = read(Node::root(&case)).map_err(|problem| problem.locate(json))?;
    let mut answer = Map::new();
    for (member, slots) in input.members.iter().zip(assignor.assign(&input)) {
        let by_topic = slots.chunk_by(|a, b| a.0 == b.0);
        let topics = by_topic.map(|run| (input.topics[run[0].0].0.into(), run.iter().map(|slot| slot.1).collect()));
        answer.insert(member.id.into(), Value::Object(topics.collect()));
    }
    Ok(answer.into())
}

/// Hands a benchmark the assignor's own work on a case, without the reading and writing of JSON around it.
#[doc(hidden)]
pub fn repeat_assignment(json: &str, time: &mut dyn FnMut(&dyn Fn())) -> Result<(), ScenarioError> {
    let case = document::parse(json)?;
    let (assignor, input) = read(Node::root(&case)).map_err(|problem| problem.locate(json))?;
    time(&|| drop(std::hint::black_box(assignor.assign(&input))));
    Ok(())
}

fn read(case: Node<'_>) -> Parsed<(Assignor, Input<'_>)> {
    let case = case.fields()?;
    let assignor = case.required("assignor")?.choice(&[
        ("range", Assignor::Range),
        ("roundrobin", Assignor::RoundRobin),
        ("sticky", Assignor::Sticky),
        ("cooperative-sticky", Assignor::CooperativeSticky),
        ("sarama-sticky", Assignor::SaramaSticky),
        ("sarama-cooperative-sticky", Assignor::SaramaCooperativeSticky),
        ("librdkafka-cooperative-sticky", Assignor::LibrdkafkaCooperativeSticky),
        ("uniform", Assignor::Uniform),
        ("server-range", Assignor::ServerRange),
        ("simple", Assignor::Simple),
    ])?;
    let members = case.required("members")?.items()?;
    let mut subscriptions = Vec::new();
    for member in &members {
        subscriptions.push(member.fields()?.required("topics")?.each(Node::text)?);
    }
    let mut input = Input { topics: Vec::new(), topic_hashes: Vec::new(), members: Vec::new() };
    let mut total = 0;
    for (name, count) in case.required("topics")?.entries()? {
        let partitions = count.number(0..=limits::PARTITIONS - total)?;
        total += partitions;
        if subscriptions.iter().any(|topics| topics.contains(&name)) {
            input.topics.push((name, partitions as u32));
        }
    }
    input.topics.sort_by(|a, b| java_order(a.0, b.0));
    input.topic_hashes = input.topics.iter().map(|topic| java_hash(topic.0)).collect();
    for (member, topics) in members.iter().zip(subscriptions) {
        let candidate = read_member(member, &topics, &input.topics)?;
        if input.members.iter().any(|known| known.id == candidate.id) {
            return Err(member.problem(msg!("error.name_taken", name = candidate.id)));
        }
        input.members.push(candidate);
    }
    Ok((assignor, input))
}

fn read_member<'a>(member: &Node<'a>, subscription: &[&str], known: &[(&str, u32)]) -> Parsed<Candidate<'a>> {
    let index = |name: &str| known.binary_search_by(|topic| java_order(topic.0, name)).ok();
    let fields = member.fields()?;
    let mut topics: Vec<usize> = subscription.iter().filter_map(|name| index(name)).collect();
    let mut owned = Vec::new();
    for (topic, partitions) in fields.read("owned", Node::entries)?.unwrap_or_default() {
        let partitions = partitions.each(|partition| partition.number(0..=i32::MAX as u64))?;
        owned.extend(partitions.into_iter().filter_map(|partition| Some((index(topic)?, partition as u32))));
    }
    topics.sort_unstable();
    topics.dedup();
    owned.sort_unstable();
    owned.dedup();
    let id = fields.required("id")?.text()?;
    Ok(Candidate {
        id,
        hash: java_hash(id),
        instance_id: fields.read("instance_id", Node::text)?,
        generation: fields.read("generation", |n| n.signed(-1..=i32::MAX.into()))?.unwrap_or(-1) as i32,
        topics,
        owned,
    })
}
