//! What passed through some partitions between two snapshots, and how much of their lag is only the gap between commits.

use super::client::{POLL_INTERVAL, POLL_RECORDS};
use super::setup::{Partition, Setup};
use crate::ids::Place;
use offsetlab_sim::time::{Micros, SECOND};

/// A smaller lag is no sign of anything by itself.
pub(super) const NOTABLE_LAG: u64 = 100;
/// A producer without keys sends this many records to one partition by chance, in a few batches.
pub(super) const CHANCE_RUN: u64 = 500;
/// Fewer records than this are too few to judge by.
pub(super) const FEW_RECORDS: u64 = 20;
/// Commits are taken to come at least this often, whatever the settings say.
const USUAL_COMMIT_INTERVAL: Micros = 5 * SECOND;
pub(super) const COMMIT_INTERVAL: &str = "auto.commit.interval.ms";
/// Tables without times may be as close as this, whatever interval is assumed.
const SHORT_INTERVAL: Micros = 30 * SECOND;
/// A lag of this many seconds' records is a backlog under any usual way of committing. Kafka Streams commits this seldom.
pub(super) const LONG_WAIT: Micros = 30 * SECOND;

#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    pub written: u64,
    pub consumed: u64,
    pub earlier: u64,
    pub lag: u64,
}

/// A partition that has a commit in both snapshots.
#[derive(Clone)]
pub(super) struct Measured {
    pub place: Place,
    pub flow: Flow,
    pub changed_owner: bool,
}

impl Partition {
    /// None unless it has a commit in both snapshots.
    pub fn flow(&self) -> Option<Flow> {
        let change = self.change?;
        Some(Flow { written: change.written, consumed: change.consumed?, earlier: change.earlier_lag, lag: self.lag() })
    }
}

impl Measured {
    pub fn new(place: Place, partition: &Partition) -> Option<Self> {
        Some(Self { place, flow: partition.flow()?, changed_owner: partition.change?.changed_owner })
    }
}

impl Flow {
    pub fn of<'a>(partitions: impl IntoIterator<Item = &'a Measured>) -> Self {
        partitions.into_iter().fold(Self::default(), |sum, Measured { flow, .. }| Self {
            written: sum.written + flow.written,
            consumed: sum.consumed + flow.consumed,
            earlier: sum.earlier + flow.earlier,
            lag: sum.lag + flow.lag,
        })
    }

    pub fn growth(self) -> i64 {
        self.lag as i64 - self.earlier as i64
    }

    pub fn peak(self) -> u64 {
        self.lag.max(self.earlier)
    }

    /// The new records that were committed too.
    pub fn kept_pace(self) -> u64 {
        self.consumed.min(self.written)
    }

    /// Records of the first snapshot that a later commit has not reached. They show a backlog whatever the interval.
    pub fn overdue(self) -> u64 {
        if self.consumed > 0 { self.earlier.saturating_sub(self.consumed) } else { 0 }
    }

    /// A lag of one or two that never changes may be transaction markers.
    pub fn stands_still(self) -> bool {
        let has_waited = self.earlier > 1 && (self.written > 0 || self.earlier >= FEW_RECORDS);
        self.consumed == 0 && (has_waited || self.lag >= NOTABLE_LAG)
    }
}

impl Setup {
    /// The most records that one poll hands over.
    pub fn batch(&self) -> u64 {
        if self.settings.client.is_java() { self.settings.number(POLL_RECORDS).max(1) } else { 1 }
    }

    /// A full batch takes longer than the poll interval. sarama has no such limit.
    pub fn overruns(&self) -> bool {
        !self.works_by_partition()
            && self.process_time.saturating_mul(self.batch()) >= self.settings.time(POLL_INTERVAL)
    }

    /// A smaller batch that takes a tenth of the poll interval, if there is one that fits it.
    pub fn safe_batch(&self) -> Option<u64> {
        let fitting = self.settings.time(POLL_INTERVAL).saturating_sub(1) / self.process_time.max(1);
        Some((fitting / 10).max(1)).filter(|&safe| fitting > 0 && safe < self.batch())
    }

    /// How far commits may trail the log in a group that keeps up: one commit interval, and as much for the work.
    pub fn commit_gap(&self) -> Micros {
        self.settings.time(COMMIT_INTERVAL).max(USUAL_COMMIT_INTERVAL).saturating_mul(2)
    }

    /// The part of these records that arrives in `time`.
    fn part_of(&self, records: u64, time: Micros) -> u64 {
        let interval = self.interval.filter(|_| self.traffic.is_timed).unwrap_or(SHORT_INTERVAL);
        (records as f64 * time as f64 / interval as f64) as u64
    }

    pub fn ordinary_lag(&self, flow: Flow) -> u64 {
        self.part_of(flow.written, self.commit_gap())
    }

    pub fn is_behind(&self, flow: Flow) -> bool {
        flow.lag > self.ordinary_lag(flow) && (flow.lag >= NOTABLE_LAG || flow.overdue() >= FEW_RECORDS)
    }

    /// No guess about the interval or the commits could explain the lag away. Nor could a producer's batches.
    pub fn is_surely_behind(&self, flow: Flow, longest_lag: u64) -> bool {
        let has_waited_long = self.traffic.is_timed && flow.lag > self.part_of(flow.written, LONG_WAIT);
        (flow.lag >= CHANCE_RUN && flow.overdue() > flow.written / 4) || (longest_lag >= CHANCE_RUN && has_waited_long)
    }

    /// Whether those of these partitions that moved had a backlog, which would have kept their reader from the rest.
    pub fn is_busy(&self, partitions: &[Measured]) -> bool {
        let moving = Flow::of(partitions.iter().filter(|partition| partition.flow.consumed > 0));
        // Each was fetched anew, so a partition with a far older backlog would have had its turn.
        let is_passed_over = partitions.iter().all(|it| it.flow.consumed == 0 || it.flow.peak() < it.flow.consumed)
            && partitions.iter().any(|it| it.flow.consumed == 0 && it.flow.earlier > 10 * moving.peak());
        moving.overdue() > 2 || (moving.peak() > self.ordinary_lag(moving).max(NOTABLE_LAG) && !is_passed_over)
    }

    /// How far one reader's commits may be from the work that it did. Whole batches show as a multiple of their size.
    pub fn commit_error(&self, flow: Flow) -> u64 {
        let batch = Some(self.batch()).filter(|&batch| flow.consumed.is_multiple_of(batch));
        self.part_of(flow.consumed, self.commit_gap() / 2).max(batch.unwrap_or(0))
    }
}
