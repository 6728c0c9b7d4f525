//! The hashes that made-up names take over. A hash lets a guess at a name be checked, so only those go that the run
//! could depend on.

use super::{Kind, Names, consumers};
use crate::config::{CommitStyle, ConsumerConfig, OnError, ProcessTime};
use crate::hash::Function;
use crate::protocol::{GroupId, TopicId, output_name};
use crate::scenario::plan::{ConsumerOp, Op, Plan, ProducerOp};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

/// What a plan's settings make use of.
#[derive(Default)]
struct Uses {
    partitioners: BTreeSet<Function>,
    /// Those that draw random numbers, as a mere `transactional.id` does not.
    producers: BTreeSet<String>,
    /// Only then do the sticky assignors hash a topic's name.
    has_mixed_subscriptions: bool,
    /// A record's time is then drawn from its topic's hash.
    has_tails: bool,
}

impl Uses {
    fn of(plan: &Plan) -> Self {
        let mut uses = Self::default();
        let consumers = consumers(plan);
        let mut subscriptions: BTreeMap<GroupId, &[TopicId]> = BTreeMap::new();
        let mut added = consumers.iter();
        for step in &plan.steps {
            if let Op::AddProducer(name, _) = &step.op {
                uses.producers.insert(name.clone());
            }
            let (consumer, config) = match &step.op {
                Op::AddProducer(_, config) | Op::Producer(_, ProducerOp::Configure(config)) => {
                    uses.partitioners.extend(config.partitioner.map(Function::from));
                    continue;
                }
                Op::AddConsumer { config, .. } => (added.next(), config),
                Op::Consumer(id, ConsumerOp::Configure(config) | ConsumerOp::Restart(config, _)) => {
                    (consumers.get(id.index()), config)
                }
                _ => continue,
            };
            let Some(&(group, group_name, name)) = consumer else { continue };
            let topics = config.app.topics.as_slice();
            uses.has_mixed_subscriptions |= *subscriptions.entry(group).or_insert(topics) != topics;
            uses.has_mixed_subscriptions |= config.app.pattern().is_some();
            uses.has_tails |= matches!(config.app.process_time, ProcessTime::LogNormal(_));
            if writes(config) {
                uses.producers.insert(output_name(group_name, name));
                uses.partitioners.insert(Function::Murmur2);
            }
        }
        uses
    }

    fn functions(&self, kind: Kind, name: &str) -> Vec<Function> {
        match kind {
            Kind::Topic if self.has_mixed_subscriptions || self.has_tails => vec![Function::Java],
            Kind::Producer if self.producers.contains(name) => vec![Function::Murmur2],
            Kind::Topic | Kind::Producer => Vec::new(),
            Kind::Group => vec![Function::OffsetsPartition],
            Kind::Member => vec![Function::Murmur2, Function::Java],
            Kind::Key => self.partitioners.iter().copied().collect(),
        }
    }
}

fn writes(config: &ConsumerConfig) -> bool {
    let writes_dead_letters = config.app.on_error() == OnError::DeadLetter && config.share.is_none();
    config.app.commit == CommitStyle::Transactional || writes_dead_letters
}

/// The `hashes` table of the renamed scenario.
pub(super) fn table(plan: &Plan, names: &Names) -> Map<String, Value> {
    let uses = Uses::of(plan);
    let mut table = Map::new();
    for ((kind, old), new) in names {
        let hash = |function: Function| match function {
            Function::OffsetsPartition => plan.hashes.offsets_partition(old, plan.cluster.offsets_partitions),
            _ => plan.hashes.of(function, old),
        };
        let mut functions = uses.functions(*kind, old);
        functions.retain(|&function| old != new || plan.hashes.is_given(function, old));
        if !functions.is_empty() {
            table
                .insert(new.clone(), functions.into_iter().map(|function| (function.name(), hash(function))).collect());
        }
    }
    table
}
