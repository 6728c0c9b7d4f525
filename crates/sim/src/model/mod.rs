//! The simulation: a cluster, coordinators, consumers and producers, as parties that exchange messages.
//!
//! Each party keeps its state to itself and imports no other. The [`World`] holds them all, and is cheap to clone.

mod autoscaler;
pub(crate) mod cluster;
pub(crate) mod consumer;
pub(crate) mod coordinator;
pub(crate) mod facts;
mod net;
mod operator;
pub(crate) mod producer;
mod router;

use crate::config::{ConsumerConfig, Policy};
use crate::protocol::{Committed, ConsumerId, Cut, GroupId, MemberId, PartId, ProducerId, SenderId, TopicId};
use crate::scenario::plan::Plan;
use crate::time::Micros;
use autoscaler::Autoscaler;
use cluster::{Cluster, SharePartition};
use consumer::{Consumer, Database, Turns};
use coordinator::Coordinator;
use facts::Fact;
use index_vec::IndexVec;
use net::Outbox;
use producer::Producer;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A group as it is deployed.
#[derive(Clone)]
pub(crate) struct ConsumerGroup {
    pub name: String,
    /// What a new consumer starts from.
    pub config: Rc<ConsumerConfig>,
    pub policy: Policy,
    pub autoscaler: Autoscaler,
    pub removed: bool,
    pub consumers: Vec<ConsumerId>,
    /// Its partition of `__consumer_offsets`, whose leader is the coordinator.
    pub home: PartId,
    pub coordinator: Coordinator,
    pub database: Database,
    turns: Turns,
}

impl ConsumerGroup {
    pub fn shares(&self) -> bool {
        self.config.share.is_some()
    }

    /// As its coordinator has it.
    pub fn described(&self) -> &coordinator::Group {
        self.coordinator.group()
    }
}

#[derive(Clone)]
pub(crate) struct World {
    pub plan: Rc<Plan>,
    net: Outbox,
    pub cluster: Cluster,
    pub producers: IndexVec<SenderId, Producer>,
    pub declared_producers: IndexVec<ProducerId, SenderId>,
    /// The producers that consumers own.
    outputs: BTreeMap<ConsumerId, SenderId>,
    pub groups: IndexVec<GroupId, ConsumerGroup>,
    pub consumers: IndexVec<ConsumerId, Consumer>,
}

impl World {
    pub fn new(plan: Rc<Plan>) -> Self {
        let mut net = Outbox::new(plan.cluster.latency);
        Self {
            cluster: Cluster::new(plan.cluster.clone(), &mut net),
            net,
            plan,
            producers: IndexVec::new(),
            declared_producers: IndexVec::new(),
            outputs: BTreeMap::new(),
            groups: IndexVec::new(),
            consumers: IndexVec::new(),
        }
    }

    pub fn now(&self) -> Micros {
        self.net.now
    }

    /// Nothing may be due before then.
    pub fn wait_until(&mut self, time: Micros) {
        self.net.now = time;
    }

    #[inline]
    pub fn are_facts_due(&self) -> bool {
        self.net.are_facts_due()
    }

    /// What the parties have reported since this was last emptied.
    #[inline]
    pub fn facts(&mut self) -> &mut Vec<Fact> {
        self.net.facts()
    }

    /// Whether the coordinator has it on its list.
    pub fn is_member(&self, member: Option<MemberId>) -> bool {
        member
            .is_some_and(|id| self.groups[self.consumers[id.consumer].group()].described().members().contains_key(&id))
    }

    /// The topics that these settings name, or whose names their pattern matches at present.
    pub fn topics_of(&self, config: &ConsumerConfig) -> Vec<TopicId> {
        let Some(pattern) = config.app.pattern() else { return config.app.topics.clone() };
        let existing = self.cluster.topics().iter_enumerated().filter(|(_, topic)| !topic.partitions.is_empty());
        existing.filter(|(_, topic)| pattern.matches(&topic.name)).map(|(id, _)| id).collect()
    }

    /// Where the group would resume. For a share group that is its start offset, which the partition's leader keeps.
    pub fn committed(&self, id: GroupId, part: PartId) -> Option<Committed> {
        let shared = || Some(self.started_at(part, self.cluster.share_partition(id, part)?));
        self.groups[id].coordinator.committed(part).or_else(shared)
    }

    pub fn all_committed(&self, id: GroupId) -> impl Iterator<Item = (PartId, Committed)> {
        let shared = self.cluster.share_partitions(id).map(|(part, shared)| (part, self.started_at(part, shared)));
        self.groups[id].coordinator.all_committed().chain(shared)
    }

    fn started_at(&self, part: PartId, shared: &SharePartition) -> Committed {
        Committed { offset: shared.start(), epoch: self.cluster.partition(part).log.epoch(), at: self.now() }
    }

    pub fn lag(&self, id: GroupId, part: PartId) -> Option<i64> {
        let end = self.cluster.partition(part).high_watermark;
        match self.groups[id].coordinator.committed(part) {
            Some(committed) => Some(end.0 as i64 - committed.offset.0 as i64),
            None => Some(self.cluster.share_partition(id, part)?.lag(end)),
        }
    }

    pub fn total_lag(&self, id: GroupId) -> u64 {
        self.all_committed(id).filter_map(|(part, _)| self.lag(id, part)).sum::<i64>().max(0) as u64
    }

    /// When a cut that is in force ends. `Cut::All` asks about any cut.
    pub fn cut_until(&self, consumer: ConsumerId, from: Cut) -> Option<Micros> {
        self.net.links.heals_at(consumer, from).filter(|&until| until > self.now())
    }

    /// Has every consumer report the records that it has finished so far.
    pub fn settle_all_work(&mut self) {
        self.consumers.indices().for_each(|id| self.tell_consumer(id, consumer::Input::Settle));
    }
}
