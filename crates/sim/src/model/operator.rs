//! The scenario's hand: it creates the parties and does to them what the timeline says.

use super::cluster;
use super::coordinator::{self, Coordinator};
use super::facts::{Fact, GroupFact};
use super::producer::{self, Producer};
use super::{ConsumerGroup, World};
use crate::config::{ConsumerConfig, ProducerConfig};
use crate::hash::offsets_partition;
use crate::msg;
use crate::observer::output::Tone;
use crate::protocol::{ConsumerId, GroupId, GroupProtocol, Offset, PartId, PartitionOffset, SenderId, TopicId};
use crate::scenario::plan::{ClusterOp, ConsumerOp, Destination, GroupOp, Op, Target};
use std::rc::Rc;

impl World {
    pub fn operate(&mut self, op: &Op) {
        match op {
            Op::Cluster(op) => {
                self.tell_cluster(cluster::Input::Op(op));
                match op {
                    ClusterOp::Poison { .. } => (0..self.consumers.len()).for_each(|id| self.replan_work(id)),
                    ClusterOp::RemoveTopic(_) => (0..self.consumers.len()).for_each(|id| self.refresh_metadata(id)),
                    _ => {}
                }
            }
            Op::AddProducer(name, config) => {
                let id = self.add_producer(name, config.clone(), None);
                self.declared_producers.push(id);
            }
            Op::Producer(id, op) => {
                self.producers[self.declared_producers[*id]].handle(producer::Input::Op(op, &self.plan), &mut self.net);
            }
            Op::AddGroup { name, config, committed } => self.add_group(name, config.clone(), committed),
            Op::Group(id, op) => self.operate_group(*id, op),
            Op::AddConsumer { group, name, config } => self.add_consumer(*group, name, config.clone()),
            Op::Consumer(id, op) => self.operate_consumer(*id, op),
            Op::Expect(_) => unreachable!("an expectation does nothing to the world"),
        }
        self.pass_notices();
    }

    pub(super) fn add_producer(
        &mut self,
        name: &str,
        config: Rc<ProducerConfig>,
        owner: Option<ConsumerId>,
    ) -> SenderId {
        let id = self.producers.len();
        let mut producer = Producer::new(id, name, config, owner, self.plan.clone());
        producer.handle(producer::Input::Start(self.cluster.metadata()), &mut self.net);
        self.producers.push(producer);
        id
    }

    fn add_group(&mut self, name: &str, config: Rc<ConsumerConfig>, committed: &[(TopicId, u32, Offset)]) {
        let id = self.groups.len();
        self.tell_cluster(cluster::Input::AddGroup(offsets_partition(name, self.plan.cluster.offsets_partitions)));
        let home = self.cluster.home(id);
        let (host, topics) = (self.cluster.live_leader(home), self.cluster.metadata().topics.clone());
        let coordinator = Coordinator::new(id, self.plan.cluster.clone(), host, topics, &mut self.net);
        self.groups.push(ConsumerGroup {
            name: name.into(),
            config,
            removed: false,
            consumers: Vec::new(),
            home,
            coordinator,
            database: Default::default(),
        });
        let start = |&(topic, number, offset): &(TopicId, u32, Offset)| {
            Some(self.offset_in(self.cluster.part(topic, number)?, offset))
        };
        let committed: Vec<PartitionOffset> = committed.iter().filter_map(start).collect();
        self.tell_coordinator(id, coordinator::Input::Preload(committed.clone()));
        self.net.note(Fact::Group(id, GroupFact::Added { committed }));
    }

    fn operate_group(&mut self, id: GroupId, op: &GroupOp) {
        match op {
            GroupOp::Configure(config) => {
                let old = std::mem::replace(&mut self.groups[id].config, config.clone());
                self.net.note(Fact::Group(id, GroupFact::Configured { old }));
            }
            GroupOp::Seat(seats) => self.seat(id, seats),
            GroupOp::Rebalance => self.enforce_rebalance(id),
            GroupOp::RollingRestart => self.net.note(Fact::Group(id, GroupFact::RollingRestart)),
            GroupOp::ResetOffsets(target) => self.reset_offsets(id, *target),
            GroupOp::Seek(target) => self.seek(id, *target),
            GroupOp::FaultCommits { consumer, fault } => {
                let key = if fault.fails { "event.commit_doomed" } else { "event.commit_delayed" };
                for consumer in consumer.map_or_else(|| self.groups[id].consumers.clone(), |one| vec![one]) {
                    self.consumers[consumer].commit_fault = Some(*fault);
                    self.say_of(consumer, Tone::Action, msg!(key));
                }
            }
            GroupOp::Remove => {
                self.groups[id].removed = true;
                self.net.note(Fact::Group(id, GroupFact::Removed));
                for consumer in self.groups[id].consumers.clone() {
                    self.operate_consumer(consumer, &ConsumerOp::Crash);
                    self.operate_consumer(consumer, &ConsumerOp::Remove);
                }
                self.tell_coordinator(id, coordinator::Input::Delete);
            }
        }
    }

    fn seat(&mut self, id: GroupId, seats: &[(ConsumerId, Vec<(TopicId, u32)>)]) {
        let is_classic = |consumer: ConsumerId| self.consumers[consumer].config.protocol == GroupProtocol::Classic;
        let has_leader = seats.iter().all(|seat| is_classic(seat.0));
        let mut members = Vec::new();
        for (consumer, places) in seats {
            let mut parts: Vec<PartId> =
                places.iter().filter_map(|&(topic, number)| self.cluster.part(topic, number)).collect();
            parts.sort_unstable();
            let (member, subscription) = self.take_seat(*consumer, &parts, has_leader && members.is_empty());
            members.push((member, subscription, parts));
        }
        self.tell_coordinator(id, coordinator::Input::Seat(members));
    }

    fn reset_offsets(&mut self, id: GroupId, target: Target) {
        let reset = |part: PartId| {
            let from = self.groups[id].coordinator.committed(part).map(|committed| committed.offset);
            Some(self.offset_in(part, self.destination(part, target.to, from)?))
        };
        let offsets = self.targeted(target).into_iter().map(reset).collect();
        self.tell_coordinator(id, coordinator::Input::ResetOffsets(offsets));
    }

    fn offset_in(&self, part: PartId, offset: Offset) -> PartitionOffset {
        PartitionOffset { part, offset, epoch: self.cluster.partition(part).log.epoch() }
    }

    pub(super) fn targeted(&self, target: Target) -> Vec<PartId> {
        let parts = self.cluster.topic(target.topic).partitions.iter().copied();
        parts
            .filter(|&part| target.partition.is_none_or(|number| self.cluster.partition(part).number == number))
            .collect()
    }

    /// The offset that a reset or a seek means, or none for a shift without anything to shift from.
    pub(super) fn destination(&self, part: PartId, to: Destination, from: Option<Offset>) -> Option<Offset> {
        let partition = self.cluster.partition(part);
        let offset = match to {
            Destination::Earliest => partition.log.start,
            Destination::Latest => partition.high_watermark,
            Destination::Offset(offset) => offset,
            Destination::Shift(by) => from?.saturating_add_signed(by),
            Destination::Ago(ago) => partition.log.offset_at(self.now().saturating_sub(ago)),
        };
        Some(offset.min(partition.high_watermark).max(partition.log.start))
    }
}
