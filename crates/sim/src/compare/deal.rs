//! The partitions that a seated group begins with, under a variant that names an assignor.
//!
//! A seated group keeps its `owns` until it rebalances, so the variant's assignor might otherwise never run.

use super::findings::{Title, configs};
use super::settings::Table;
use super::{Column, Comparison};
use crate::assign::{Candidate, Input, Slot, java_order};
use crate::message::Message;
use crate::model::consumer::assignor_of;
use crate::protocol::{Assignor, TopicId};
use crate::scenario::plan::{ClusterOp, GroupOp, Op, Plan};
use crate::{Scenario, msg};

/// What a variant's assignor made of the scenario's owners.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Deal {
    Kept,
    Changed,
}

/// The name, id and size of each topic that there is at time 0, in the order that assignors take them.
pub(super) fn first_topics(plan: &Plan) -> Vec<(&str, TopicId, u32)> {
    let ops = || plan.steps.iter().map(|step| (step.at, &step.op));
    let names = Vec::from_iter(ops().filter_map(|(_, op)| match op {
        Op::Cluster(ClusterOp::NameTopic { name, .. }) => Some(name.as_str()),
        _ => None,
    }));
    let mut topics = Vec::from_iter(ops().filter_map(|step| match step {
        (0, Op::Cluster(ClusterOp::CreateTopic(id, layout))) => Some((names[id.index()], *id, layout.partitions)),
        _ => None,
    }));
    topics.sort_by(|one, other| java_order(one.0, other.0));
    topics
}

/// The scenario with the owners that one run of the group's assignor leads to. None unless the group is seated.
pub(super) fn dealt(scenario: &Scenario, group: &str) -> Option<(Scenario, Deal)> {
    let plan = scenario.plan();
    let id = plan.group_names().position(|name| name == group)?;
    let ops = || plan.steps.iter().map(|step| &step.op);
    let seats = ops().find_map(|op| match op {
        Op::Group(group, GroupOp::Seat(seats)) if group.index() == id => Some(seats),
        _ => None,
    })?;
    let consumers = Vec::from_iter(ops().filter_map(|op| match op {
        Op::AddConsumer { name, config, .. } => Some((name, config)),
        _ => None,
    }));
    let mut seats = Vec::from_iter(seats.iter().map(|(consumer, owned)| {
        let (name, config) = consumers[consumer.index()];
        (format!("{name}-"), name, config, owned)
    }));
    seats.sort_by(|one, other| java_order(&one.0, &other.0));
    let mut topics = first_topics(plan);
    topics.retain(|&(name, id, _)| seats.iter().any(|(_, _, config, _)| config.app.reads(id, name)));
    let mut members = Vec::new();
    for (hash, (id, _, config, owned)) in (0..).zip(&seats) {
        let slot = |&(id, number): &(TopicId, u32)| Some((topics.iter().position(|topic| topic.1 == id)?, number));
        let mut owned: Vec<Slot> = owned.iter().filter_map(slot).collect();
        owned.sort_unstable();
        let topics = (0..topics.len()).filter(|&at| config.app.reads(topics[at].1, topics[at].0)).collect();
        members.push(Candidate { id, hash, instance_id: None, topics, owned, generation: 1 });
    }
    let sizes = topics.iter().map(|&(name, _, size)| (name, size)).collect();
    let mut input = Input { topic_hashes: (0..topics.len() as u32).collect(), topics: sizes, members };
    let before = Vec::from_iter(input.members.iter().map(|member| member.owned.clone()));
    let config = configs(scenario, group).next()?;
    let assignor = assignor_of(config.app.client, config.assignors.first().copied().unwrap_or(Assignor::Uniform));
    // A cooperative assignor hands over in its second round what it revoked in the first.
    for _ in 0..2 {
        let shares = assignor.assign(&input);
        for (member, mut share) in input.members.iter_mut().zip(shares) {
            share.sort_unstable();
            member.owned = share;
        }
    }
    if input.members.iter().map(|member| &member.owned).eq(&before) {
        return Some((scenario.clone(), Deal::Kept));
    }

    let mut document = scenario.document().clone();
    let table = document["groups"].as_array_mut()?.iter_mut().find(|table| table["name"] == group)?;
    let listed = table["consumers"].as_array_mut()?.iter_mut();
    let names = ops().filter_map(|op| match op {
        Op::AddConsumer { group, name, .. } if group.index() == id => Some(name),
        _ => None,
    });
    for (member, name) in listed.zip(names) {
        let Some(seat) = seats.iter().position(|seat| seat.1 == name) else { continue };
        let of_topic = |slots: &[Slot]| (topics[slots[0].0].0.into(), slots.iter().map(|slot| slot.1).collect());
        let owns: Table = input.members[seat].owned.chunk_by(|one, next| one.0 == next.0).map(of_topic).collect();
        member["owns"] = owns.into();
    }
    Some((Scenario::from_document(&document).ok()?, Deal::Changed))
}

impl Comparison {
    /// Which variants begin with the scenario's owners, and which with others.
    pub(super) fn deals(&self, title: Title) -> Vec<Message> {
        let sentence = |(deal, key)| {
            let columns: Vec<&Column> = self.runnable().filter(|column| column.deal == Some(deal)).collect();
            Some(msg!(key, with = self.naming(&columns, title)?))
        };
        [(Deal::Changed, "compare.dealt"), (Deal::Kept, "compare.kept")].into_iter().filter_map(sentence).collect()
    }
}
