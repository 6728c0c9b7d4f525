//! The scenario's hand: it creates the parties and does to them what the timeline says.

use super::cluster;
use super::consumer::{self, Consumer, Seat, Standing};
use super::coordinator::{self, Coordinator};
use super::facts::{ConsumerFact, Fact, GroupFact};
use super::net::{Event, GroupTimer, Timer};
use super::producer::{self, Producer};
use super::{ConsumerGroup, World};
use crate::config::{ConsumerConfig, ProducerConfig};
use crate::limits;
use crate::protocol::{
    ConsumerId, Cut, GroupId, GroupProtocol, Offset, PartId, PartitionOffset, Records, SenderId, TopicId,
};
use crate::scenario::plan::{ClusterOp, ConsumerOp, Destination, GroupOp, Launch, Op, Target};
use crate::time::Micros;
use std::collections::BTreeSet;
use std::rc::Rc;

impl World {
    pub fn operate(&mut self, op: &Op) {
        match op {
            Op::Cluster(op) => {
                self.tell_cluster(cluster::Input::Op(op));
                if let ClusterOp::Poison { .. } = op {
                    self.consumers.indices().for_each(|id| self.tell_consumer(id, consumer::Input::Replan));
                }
                if let ClusterOp::CreateTopic(..) | ClusterOp::ConfigureTopic(..) = op {
                    self.tell_of_compaction(0);
                }
            }
            Op::AddProducer(name, config) => {
                let id = self.add_producer(name, config.clone(), None);
                self.declared_producers.push(id);
                self.tell_of_compaction(self.declared_producers.len() - 1);
            }
            Op::Producer(id, op) => {
                self.producers[self.declared_producers[*id]].handle(producer::Input::Op(op, &self.plan), &mut self.net);
            }
            Op::AddGroup { name, config, committed } => self.add_group(name, config.clone(), committed),
            Op::Group(id, op) => self.operate_group(*id, op),
            Op::AddConsumer { group, name, config, launch } => self.add_consumer(*group, name, config.clone(), *launch),
            &Op::Consumer(id, ConsumerOp::Disconnect { from, length }) => self.disconnect(id, from, length),
            Op::Consumer(id, op) => self.tell_consumer(*id, consumer::Input::Op(op)),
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
        let id = self.producers.next_idx();
        let mut producer = Producer::new(id, name, config, owner, self.plan.clone());
        producer.handle(producer::Input::Start(self.cluster.metadata()), &mut self.net);
        self.producers.push(producer);
        id
    }

    /// Tells the declared producers, from this one on, which topics need every record's key whatever the resolution.
    fn tell_of_compaction(&mut self, first: usize) {
        if self.plan.resolution.is_none() || first == self.declared_producers.len() {
            return;
        }
        let compacted = self.cluster.topics().iter_enumerated().filter(|(_, topic)| topic.config.compacts);
        let compacted: Rc<BTreeSet<TopicId>> = Rc::new(compacted.map(|(id, _)| id).collect());
        for &id in &self.declared_producers.raw[first..] {
            self.producers[id].handle(producer::Input::Compacted(compacted.clone()), &mut self.net);
        }
    }

    fn add_group(&mut self, name: &str, config: Rc<ConsumerConfig>, committed: &[(TopicId, u32, Offset)]) {
        let id = self.groups.next_idx();
        let number = self.plan.hashes.offsets_partition(name, self.plan.cluster.offsets_partitions);
        self.tell_cluster(cluster::Input::AddGroup(number));
        let home = self.cluster.home(id);
        let host = self.cluster.live_leader(home);
        let topics = self.cluster.metadata().topics.clone();
        let coordinator = Coordinator::new(id, self.plan.cluster.clone(), host, topics, &mut self.net);
        self.groups.push(ConsumerGroup {
            name: name.into(),
            config,
            policy: Default::default(),
            autoscaler: Default::default(),
            removed: false,
            consumers: Vec::new(),
            home,
            coordinator,
            database: Default::default(),
            turns: Default::default(),
        });
        self.tell_of_sharing(id);
        let start = |&(topic, number, offset): &(TopicId, u32, Offset)| {
            Some(self.cluster.as_of_now(self.cluster.part(topic, number)?, offset))
        };
        let committed: Vec<PartitionOffset> = committed.iter().filter_map(start).collect();
        self.tell_coordinator(id, coordinator::Input::Preload(committed.clone()));
        self.net.note(Fact::Group(id, GroupFact::Added { committed }));
    }

    /// The brokers keep a share group's settings.
    fn tell_of_sharing(&mut self, id: GroupId) {
        if let Some(config) = self.groups[id].config.share.as_ref().map(|share| share.group.clone()) {
            self.tell_cluster(cluster::Input::ConfigureShareGroup(id, config.clone()));
            self.tell_coordinator(id, coordinator::Input::Share(config));
        }
    }

    fn add_consumer(&mut self, group: GroupId, name: &str, config: Rc<ConsumerConfig>, launch: Launch) {
        let id = self.consumers.next_idx();
        self.consumers.push(Consumer::new(id, name, group, config, &self.plan));
        self.groups[group].consumers.push(id);
        self.tell_consumer(id, consumer::Input::Add(launch));
    }

    fn disconnect(&mut self, id: ConsumerId, from: Cut, length: Micros) {
        let until = self.now() + length;
        if ![Cut::Coordinator, Cut::Brokers].iter().any(|&link| self.cut_until(id, link) == Some(until)) {
            self.net.postpone(until, Event::Heal(id));
        }
        self.net.links.cut(id, from, until);
        self.net.note(Fact::Consumer(id, ConsumerFact::Cut { from, length }));
    }

    fn operate_group(&mut self, id: GroupId, op: &GroupOp) {
        match op {
            GroupOp::Configure(config) => {
                let old = std::mem::replace(&mut self.groups[id].config, config.clone());
                self.tell_of_sharing(id);
                self.net.note(Fact::Group(id, GroupFact::Configured { old }));
            }
            GroupOp::SetPolicy(policy) => {
                if std::mem::replace(&mut self.groups[id].policy, *policy).autoscale != policy.autoscale {
                    self.start_autoscaler(id);
                }
            }
            GroupOp::Seat(seats) => self.seat(id, seats),
            GroupOp::Rebalance => self.enforce_rebalance(id),
            &GroupOp::RollingRestart { surges } => self.net.note(Fact::Group(id, GroupFact::RollingRestart { surges })),
            &GroupOp::Replace { old, new, startup } => self.replace(id, old, new, startup),
            GroupOp::Outage(length) => self.begin_outage(id, *length),
            GroupOp::ResetOffsets(target) => self.reset_offsets(id, *target),
            GroupOp::Seek(target) => self.seek(id, *target),
            GroupOp::FaultCommits { consumer, fault } => {
                let all = self.groups[id].consumers.iter().copied().filter(|&id| !self.consumers[id].is_spare());
                for consumer in consumer.map_or_else(|| all.collect(), |one| vec![one]) {
                    self.net.links.fault_commits(consumer, *fault);
                    self.net.note(Fact::Consumer(consumer, ConsumerFact::CommitFaulted { fails: fault.fails }));
                }
            }
            GroupOp::Remove => {
                self.groups[id].removed = true;
                self.net.note(Fact::Group(id, GroupFact::Removed));
                for consumer in self.groups[id].consumers.clone() {
                    if !self.consumers[consumer].is_out_of_use() {
                        self.tell_consumer(consumer, consumer::Input::Op(&ConsumerOp::Crash));
                    }
                    self.tell_consumer(consumer, consumer::Input::Op(&ConsumerOp::Remove));
                }
                self.tell_coordinator(id, coordinator::Input::Delete);
            }
        }
    }

    fn replace(&mut self, id: GroupId, old: ConsumerId, new: ConsumerId, startup: Micros) {
        if self.consumers[old].is_wanted() {
            self.net.note(Fact::Group(id, GroupFact::Replacing { old, new, startup }));
            self.tell_consumer(new, consumer::Input::Launch(startup));
        }
        self.tell_consumer(old, consumer::Input::Replaced);
    }

    fn begin_outage(&mut self, id: GroupId, length: Micros) {
        let until = self.now() + length;
        if self.groups[id].database.go_down(until) {
            self.net.set_timer(until, Timer::Group(id, GroupTimer::EndOutage));
        }
        self.net.note(Fact::Group(id, GroupFact::OutageBegan(length)));
        for consumer in self.groups[id].consumers.clone() {
            self.tell_consumer(consumer, consumer::Input::Replan);
        }
    }

    pub(super) fn end_outage(&mut self, id: GroupId) {
        if self.groups[id].database.down_until(self.now()).is_none() && !self.groups[id].removed {
            self.net.note(Fact::Group(id, GroupFact::OutageEnded));
        }
    }

    fn seat(&mut self, id: GroupId, seats: &[(ConsumerId, Vec<(TopicId, u32)>)]) {
        let is_classic = |consumer: ConsumerId| self.consumers[consumer].config().protocol == GroupProtocol::Classic;
        let has_leader = seats.iter().all(|seat| is_classic(seat.0));
        let config = self.groups[id].config.clone();
        let coordinator = self.cluster.live_leader(self.groups[id].home);
        let mut members = Vec::new();
        for (consumer, places) in seats {
            let mut parts: Vec<PartId> =
                places.iter().filter_map(|&(topic, number)| self.cluster.part(topic, number)).collect();
            parts.sort_unstable();
            let leads = (has_leader && members.is_empty()).then_some(&config.app.topics[..]);
            let seat = Seat { parts: &parts, leads, metadata: self.cluster.metadata(), coordinator };
            self.tell_consumer(*consumer, consumer::Input::Seat(seat));
            let (member, subscription) = self.consumers[*consumer].seated_as();
            members.push((member, subscription, parts));
        }
        self.tell_coordinator(id, coordinator::Input::Seat(members));
    }

    fn reset_offsets(&mut self, id: GroupId, target: Target) {
        let reset = |part: PartId| {
            let from = self.committed(id, part).map(|committed| committed.offset);
            Some(self.cluster.as_of_now(part, self.destination(part, target.to, from)?))
        };
        let offsets = self.targeted(target).into_iter().map(reset).collect();
        self.tell_coordinator(id, coordinator::Input::ResetOffsets(offsets));
    }

    /// By the first member that can.
    fn enforce_rebalance(&mut self, group: GroupId) {
        let is_able = |&id: &ConsumerId| {
            let consumer = &self.consumers[id];
            consumer.process().standing == Standing::Member
                && consumer.config().is_classic()
                && consumer.frozen_until(self.now()).is_none()
        };
        match self.groups[group].consumers.iter().copied().find(is_able) {
            Some(id) => self.tell_consumer(id, consumer::Input::EnforceRebalance),
            None => self.net.note(Fact::Group(group, GroupFact::RebalanceRefused)),
        }
    }

    /// By whichever members hold the partitions.
    fn seek(&mut self, group: GroupId, target: Target) {
        self.settle_all_work();
        let mut moves = Vec::new();
        for part in self.targeted(target) {
            let reader = self.groups[group].consumers.iter().rev().find_map(|&id| {
                let consumer = &self.consumers[id];
                let process = self.consumers[id].process();
                let may_read = self.is_member(process.believed_member()) || process.standing == Standing::Standalone;
                let reads = may_read && consumer.frozen_until(self.now()).is_none();
                Some((id, process.holding(part).filter(|_| reads)?.position))
            });
            let Some((id, position)) = reader else { continue };
            let offset = match target.to {
                Destination::Offset(offset) => Some(offset.min(Offset(2 * limits::OFFSET))),
                to => self.destination(part, to, position),
            };
            if let Some(offset) = offset {
                moves.push((part, offset));
                self.tell_consumer(id, consumer::Input::Seek(part, offset));
            }
        }
        self.net.note(Fact::Group(group, GroupFact::Sought(moves)));
    }

    fn targeted(&self, target: Target) -> Vec<PartId> {
        let parts = self.cluster.topic(target.topic).partitions.iter().copied();
        parts
            .filter(|&part| target.partition.is_none_or(|number| self.cluster.partition(part).number == number))
            .collect()
    }

    /// The offset that a reset or a seek means, or none for a shift without anything to shift from.
    fn destination(&self, part: PartId, to: Destination, from: Option<Offset>) -> Option<Offset> {
        let partition = self.cluster.partition(part);
        let offset = match to {
            Destination::Earliest => partition.log.start,
            Destination::Latest => partition.high_watermark,
            Destination::Offset(offset) => offset,
            Destination::Shift(by) => Offset(from?.0.saturating_add_signed(by)),
            Destination::Ago(ago) => partition.log.offset_at(self.now().saturating_sub(ago)),
        };
        Some(offset.min(partition.high_watermark).max(partition.log.start))
    }
}
