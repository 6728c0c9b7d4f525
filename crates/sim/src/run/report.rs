//! Filling in the report for the present moment.

use super::Simulation;
use crate::model::producer::ProducerState;
use crate::observer::latency::Summary;
use crate::protocol::{GroupId, PartId, SenderId};
use crate::report::{GroupReport, LatencyReport, OffsetReport, PartitionReport, ProducerReport, Report, TopicReport};
use crate::time::{MILLISECOND, Micros};
use std::collections::BTreeMap;

impl From<Summary> for LatencyReport {
    fn from(Summary { mean, p50, p99, max }: Summary) -> Self {
        let [mean, p50, p99, max] = [mean, p50, p99, max].map(|time: Micros| time as f64 / MILLISECOND as f64);
        Self { mean, p50, p99, max }
    }
}

impl Simulation {
    pub(crate) fn report(&self) -> Report {
        let mut report = Report { time_ms: self.now() / MILLISECOND, ..Report::default() };
        for topic in self.cluster.topics().iter().skip(1).filter(|topic| !topic.partitions.is_empty()) {
            let partitions: BTreeMap<_, _> =
                (0..).zip(topic.partitions.iter().map(|&part| self.partition_report(part))).collect();
            report.topics.insert(topic.name.clone(), TopicReport { partitions });
        }
        for &id in &self.declared_producers {
            if self.producers[id].state() != ProducerState::Removed {
                report.producers.insert(self.producers[id].name().to_owned(), self.producer_report(id));
            }
        }
        for (id, group) in self.groups.iter_enumerated().filter(|(_, group)| !group.removed) {
            let mut entry = self.group_totals(id);
            self.list_members(id, &mut entry);
            report.groups.insert(group.name.clone(), entry);
        }
        report
    }

    fn partition_report(&self, part: PartId) -> PartitionReport {
        let partition = self.cluster.partition(part);
        PartitionReport {
            log_start: partition.log.start.0,
            log_end: partition.log.end.0,
            high_watermark: partition.high_watermark.0,
            last_stable: partition.last_stable().0,
            leader: partition.leader.map(|broker| broker.number() as u32),
            leader_epoch: partition.leader_epoch,
            isr: partition.in_sync().map(|broker| broker.number() as u32).collect(),
        }
    }

    pub(crate) fn producer_report(&self, id: SenderId) -> ProducerReport {
        let producer = &self.producers[id];
        ProducerReport {
            sent: producer.sent_by(self.now()),
            acked: producer.acked(),
            failed: producer.failed(),
            acked_lost: self.observer.writes.acked_lost(id),
            written_twice: self.observer.writes.written_twice(id),
        }
    }

    /// A group's report without its members and offsets.
    pub(crate) fn group_totals(&self, id: GroupId) -> GroupReport {
        let group = &self.groups[id];
        let totals = &self.observer.group(id).totals;
        let mut report = GroupReport {
            state: group.described().state().name().into(),
            generation: group.described().generation(),
            assignor: group.described().assignor().map(|assignor| assignor.name().into()),
            coordinator: self.cluster.partition(group.home).leader.map(|broker| broker.number() as u32),
            member_count: group.described().members().len() as u64,
            idle: group.described().members().values().filter(|member| member.holds().next().is_none()).count() as u64,
            lag: self.total_lag(id),
            rebalances: totals.rebalances,
            partitions_moved: totals.moved,
            partitions_revoked: totals.revoked,
            paused_ms: self.tracked(id).map(|(_, progress)| progress.account.paused_by(self.now())).sum::<u64>()
                / MILLISECOND,
            commits_failed: totals.commits_failed,
            latency_ms: self.observer.group(id).latencies.summary().map(LatencyReport::from),
            late: self.observer.group(id).latencies.late,
            ..GroupReport::default()
        };
        let in_hand = self.in_hand(id);
        for (part, progress) in self.tracked(id) {
            let ledger = &progress.account.ledger;
            let fates = self.fates(id, part, &in_hand[part]);
            report.processed += ledger.processed();
            report.duplicates += ledger.duplicates;
            report.redelivered += ledger.redelivered;
            report.out_of_order += ledger.out_of_order;
            // A record whose lock has run out too often is archived even if somebody did finish it.
            report.dead_lettered += if group.shares() {
                ledger.dead_lettered.len()
            } else {
                ledger.dead_lettered.without(&ledger.finished).len()
            };
            report.lost += fates.lost.len();
            report.skipped += fates.skipped.len();
            report.pending += if progress.is_listed() { fates.pending.len() } else { 0 };
        }
        report
    }

    fn list_members(&self, id: GroupId, report: &mut GroupReport) {
        let group = &self.groups[id];
        let place = |part: PartId| {
            (self.cluster.topic(self.cluster.partition(part).topic).name.clone(), self.cluster.partition(part).number)
        };
        for (part, progress) in self.tracked(id).filter(|(_, progress)| progress.is_listed()) {
            let committed = progress.committed.map(|committed| committed.offset.0);
            let (topic, number) = place(part);
            let entry = OffsetReport { committed, lag: self.lag(id, part), position: None, owner: None };
            report.offsets.entry(topic).or_default().insert(number, entry);
        }
        let sharers = if group.shares() { self.sharers(id) } else { Default::default() };
        for (member_id, member) in group.described().members().iter().rev() {
            let consumer = &self.consumers[member_id.consumer];
            // A restarted consumer's old membership stays in the group until it expires.
            let mut name = consumer.name().to_owned();
            while report.members.contains_key(&name) {
                name.push('~');
            }
            let mut topics = BTreeMap::<String, Vec<u32>>::new();
            for part in member.holds() {
                let (topic, number) = place(part);
                if let Some(entry) = report.offsets.get_mut(&topic).and_then(|offsets| offsets.get_mut(&number)) {
                    let holding =
                        consumer.process().holding(part).filter(|_| consumer.process().member == Some(*member_id));
                    entry.owner = sharers.get(&part).is_none_or(|all| all.len() == 1).then(|| name.clone());
                    entry.position = holding.and_then(|holding| Some(holding.position?.0));
                }
                let numbers = topics.entry(topic).or_default();
                numbers.insert(numbers.partition_point(|&known| known < number), number);
            }
            report.members.insert(name, topics);
        }
    }
}
