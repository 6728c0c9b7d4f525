//! The state of a run as plain data. These types are a public promise; the model behind them is not.

use crate::model::cluster::RecordState;
use crate::observer::latency::Summary;
use crate::observer::ledger::Fates;
use crate::protocol::{ConsumerId, GroupId, Offset, PartId, SenderId};
use crate::ranges::RangeSet;
use crate::run::Simulation;
use crate::time::{MILLISECOND, Micros};
use index_vec::{IndexVec, index_vec};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub time_ms: u64,
    pub topics: BTreeMap<String, TopicReport>,
    pub producers: BTreeMap<String, ProducerReport>,
    pub groups: BTreeMap<String, GroupReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TopicReport {
    pub partitions: BTreeMap<u32, PartitionReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartitionReport {
    pub log_start: u64,
    pub log_end: u64,
    pub high_watermark: u64,
    pub last_stable: u64,
    pub leader: Option<u32>,
    pub leader_epoch: u32,
    pub isr: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProducerReport {
    pub sent: u64,
    pub acked: u64,
    pub failed: u64,
    pub acked_lost: u64,
    pub written_twice: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupReport {
    pub state: String,
    pub generation: i32,
    pub assignor: Option<String>,
    pub coordinator: Option<u32>,
    pub member_count: u64,
    pub idle: u64,
    pub members: BTreeMap<String, BTreeMap<String, Vec<u32>>>,
    pub offsets: BTreeMap<String, BTreeMap<u32, OffsetReport>>,
    pub lag: u64,
    pub rebalances: u64,
    pub partitions_moved: u64,
    pub partitions_revoked: u64,
    pub paused_ms: u64,
    pub processed: u64,
    pub duplicates: u64,
    pub lost: u64,
    pub skipped: u64,
    /// In a share group, the archived records.
    pub dead_lettered: u64,
    pub pending: u64,
    /// Times that a record was handed to an application beyond its first.
    pub redelivered: u64,
    /// Records that were first finished after a later record of the same partition.
    pub out_of_order: u64,
    /// In a share group, the times that a partition's acknowledgements failed.
    pub commits_failed: u64,
    /// None until a record has been finished.
    pub latency_ms: Option<LatencyReport>,
    /// Records whose latency was over the group's `slo`.
    pub late: u64,
}

/// From a record's append to its first finish, in milliseconds. The percentiles keep three digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LatencyReport {
    pub mean: f64,
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

impl From<Summary> for LatencyReport {
    fn from(Summary { mean, p50, p99, max, .. }: Summary) -> Self {
        let [mean, p50, p99, max] = [mean, p50, p99, max].map(|time: Micros| time as f64 / MILLISECOND as f64);
        Self { mean, p50, p99, max }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OffsetReport {
    /// In a share group, the start offset.
    pub committed: Option<u64>,
    pub position: Option<u64>,
    /// Negative when the committed offset is beyond the log, as Kafka's tool prints it.
    pub lag: Option<i64>,
    /// In a share group, none while several members read the partition.
    pub owner: Option<String>,
}

impl Report {
    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

/// The fields of the report at a path, where they are fixed and not the names of things.
pub(crate) fn fields_at(path: &[&str]) -> Option<Vec<String>> {
    let sample = match path {
        [] => serde_json::to_value(Report::default()),
        ["topics", _] => serde_json::to_value(TopicReport::default()),
        ["topics", _, "partitions", _] => serde_json::to_value(PartitionReport::default()),
        ["producers", _] => serde_json::to_value(ProducerReport::default()),
        ["groups", _] => serde_json::to_value(GroupReport::default()),
        ["groups", _, "latency_ms"] => serde_json::to_value(LatencyReport::default()),
        ["groups", _, "offsets", _, _] => serde_json::to_value(OffsetReport::default()),
        _ => return None,
    };
    Some(sample.ok()?.as_object()?.keys().cloned().collect())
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
            if self.producers[id].state() != crate::model::producer::ProducerState::Removed {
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

    /// What the group's live consumers hold, by partition.
    pub(crate) fn in_hand(&self, id: GroupId) -> IndexVec<PartId, RangeSet> {
        let mut in_hand = index_vec![RangeSet::default(); self.cluster.partitions().len()];
        let chunks =
            self.groups[id].consumers.iter().flat_map(|&consumer| self.consumers[consumer].process().in_hand());
        chunks.for_each(|chunk| in_hand[chunk.part].insert(chunk.offsets.clone()));
        in_hand
    }

    /// What these consumers have in hand of one partition.
    pub(crate) fn in_hands_of(&self, consumers: &[ConsumerId], part: PartId) -> RangeSet {
        let mut in_hand = RangeSet::default();
        let chunks = consumers.iter().flat_map(|&consumer| self.consumers[consumer].process().in_hand());
        chunks.filter(|chunk| chunk.part == part).for_each(|chunk| in_hand.insert(chunk.offsets.clone()));
        in_hand
    }

    pub(crate) fn fates(&self, id: GroupId, part: PartId, in_hand: &RangeSet) -> Fates {
        let (group, partition) = (&self.groups[id], self.cluster.partition(part));
        let Some(progress) = self.progress(id, part) else { return Fates::default() };
        let read_committed = group.config.read_committed;
        let readable = RangeSet::of(progress.account.ledger.start..partition.visible_end(read_committed));
        if group.shares() {
            let readable = readable.without(partition.log.holes_for(read_committed));
            return progress.account.ledger.shared_fates(&readable, in_hand, &self.undeliverable(id, part));
        }
        let passed = progress.committed.map(|committed| committed.offset).max(progress.stored).unwrap_or_default();
        let passed =
            passed.min(progress.committed.map_or(Offset::MAX, |committed| partition.log.valid_below(committed.epoch)));
        let mut within_reach = RangeSet::of(partition.log.start..Offset::MAX);
        if let Some(holding) = progress.account.reader.and_then(|reader| self.consumers[reader].process().holding(part))
        {
            within_reach.insert(holding.position.unwrap_or(holding.fetched)..holding.fetched);
        }
        progress.account.ledger.fates(
            &readable.without(partition.log.holes_for(read_committed)),
            in_hand,
            passed,
            &within_reach,
        )
    }

    /// What a share group has finished with, or has lost to retention before anybody fetched it.
    fn undeliverable(&self, id: GroupId, part: PartId) -> RangeSet {
        let (shared, log) = (self.cluster.share_partition(id, part), &self.cluster.partition(part).log);
        let mut over = RangeSet::of(Offset::ZERO..shared.map_or(log.start, |shared| shared.start().max(log.start)));
        for records in shared.iter().flat_map(|shared| shared.window()) {
            match records.state {
                RecordState::Acknowledged | RecordState::Archived => over.insert(records.offsets.clone()),
                RecordState::Acquired { .. } if records.offsets.start < log.start => {
                    over.remove(records.offsets.clone())
                }
                RecordState::Acquired { .. } | RecordState::Available { .. } => {}
            }
        }
        over
    }

    /// A group's report without its members and offsets.
    pub(crate) fn group_totals(&self, id: GroupId) -> GroupReport {
        let (group, totals) = (&self.groups[id], &self.observer.group(id).totals);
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
            let (ledger, fates) = (&progress.account.ledger, self.fates(id, part, &in_hand[part]));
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
