//! What a run has been through: its events, its lag and who read what. This lives outside the model's state, so
//! that checkpoints stay small.

use super::Simulation;
use super::latency_log::LatencyLog;
use super::trace::TraceLog;
use crate::message::Arg;
use crate::observer::EventKind;
use crate::observer::output::{Event, Happening, Milestone, Trace};
use crate::protocol::{ConsumerId, GroupId, PartId};
use crate::time::{MILLISECOND, Micros};
use index_vec::IndexVec;
use std::collections::{BTreeMap, VecDeque};

const MOST_EVENTS: usize = 10_000;
const MOST_TRACES: usize = 100_000;
const MOST_READER_CHANGES: usize = 200_000;
/// Members and partitions, added up over the rebalances that are kept.
const MOST_ASSIGNED: usize = 500_000;
const MOST_SAMPLES: usize = 4_000;
const FEWEST_SAMPLES: usize = 32;
/// Events of one kind this close together read as one.
const MERGE_WINDOW: Micros = 20 * MILLISECOND;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    pub lag: u64,
    /// Still to be processed, or to be processed again, whatever has been committed.
    pub backlog: u64,
    /// Partitions that nobody is reading.
    pub unread: u32,
}

/// From when a partition was read, and by whom.
type ReaderChange = (Micros, Option<ConsumerId>);

#[derive(Clone)]
pub(crate) struct History {
    pub events: VecDeque<Event>,
    pub has_dropped_events: bool,
    /// The dropped events that have not been collected, if anyone collects them.
    pub dropped_events: Option<Vec<Event>>,
    pub traces: VecDeque<Trace>,
    pub milestones: VecDeque<(Micros, GroupId, Milestone)>,
    assigned: usize,
    pub protocol: TraceLog,
    /// For each group and partition.
    pub readers: IndexVec<GroupId, IndexVec<PartId, Vec<ReaderChange>>>,
    /// A share group's partition has such a list for each member that has read it.
    pub sharers: BTreeMap<(GroupId, PartId, ConsumerId), Vec<ReaderChange>>,
    reader_changes: usize,
    /// Each group's, at every multiple of `period`.
    pub samples: Vec<IndexVec<GroupId, Sample>>,
    pub latencies: LatencyLog,
    pub period: Micros,
}

impl Default for History {
    fn default() -> Self {
        let (events, traces, milestones, protocol, readers, samples) = Default::default();
        Self {
            events,
            has_dropped_events: false,
            dropped_events: None,
            traces,
            milestones,
            assigned: 0,
            protocol,
            readers,
            sharers: BTreeMap::new(),
            reader_changes: 0,
            samples,
            latencies: LatencyLog::default(),
            period: 200 * MILLISECOND,
        }
    }
}

impl History {
    pub fn next_sample_at(&self) -> Micros {
        self.samples.len() as u64 * self.period
    }

    pub fn record(&mut self, world: &mut Simulation) {
        world.output.events.drain(..).for_each(|event| self.add_event(event));
        for trace in world.output.traces.drain(..) {
            match (trace.what, trace.consumer) {
                (Happening::Reader, _) => self.add_reader(&trace),
                (Happening::Sharer { reads }, Some(consumer)) => {
                    let changes = self.sharers.entry((trace.group, trace.part, consumer)).or_default();
                    changes.push((trace.at, reads.then_some(consumer)));
                    self.count_reader_change();
                }
                _ => {}
            }
            self.traces.push_back(trace);
        }
        self.traces.drain(..self.traces.len().saturating_sub(MOST_TRACES));
        world.output.milestones.drain(..).for_each(|milestone| self.add_milestone(milestone));
        self.protocol.record(&mut world.output.protocol);
        self.protocol.note_places(world);
        if world.now() >= self.next_sample_at() {
            self.samples.push(world.groups.indices().map(|group| world.sample(group)).collect());
            self.latencies.sample(world);
        }
        let is_heavy = self.latencies.is_full() && self.samples.len() > FEWEST_SAMPLES && self.samples.len() % 2 == 1;
        if self.samples.len() > MOST_SAMPLES || is_heavy {
            self.latencies.halve();
            self.samples = std::mem::take(&mut self.samples).into_iter().step_by(2).collect();
            self.period *= 2;
        }
    }

    fn add_event(&mut self, event: Event) {
        let recent = self.events.iter_mut().rev().take(8).take_while(|earlier| event.at - earlier.at <= MERGE_WINDOW);
        if !recent.filter(|earlier| earlier.group == event.group).any(|earlier| merge(earlier, &event)) {
            self.events.push_back(event);
        }
        if self.events.len() > MOST_EVENTS {
            let oldest = self.events.pop_front();
            self.has_dropped_events = true;
            if let Some(dropped) = &mut self.dropped_events {
                dropped.extend(oldest);
            }
        }
    }

    fn add_milestone(&mut self, entry: (Micros, GroupId, Milestone)) {
        self.assigned += weight(&entry.2);
        self.milestones.push_back(entry);
        while self.assigned > MOST_ASSIGNED {
            self.assigned -= self.milestones.pop_front().map_or(0, |oldest| weight(&oldest.2));
        }
    }

    fn add_reader(&mut self, trace: &Trace) {
        if self.readers.len() <= trace.group {
            self.readers.resize(trace.group.index() + 1, IndexVec::new());
        }
        let parts = &mut self.readers[trace.group];
        if parts.len() <= trace.part {
            parts.resize(trace.part.index() + 1, Vec::new());
        }
        parts[trace.part].push((trace.at, trace.consumer));
        self.count_reader_change();
    }

    fn reader_lists(&mut self) -> impl Iterator<Item = &mut Vec<ReaderChange>> {
        self.readers.iter_mut().flatten().chain(self.sharers.values_mut())
    }

    fn count_reader_change(&mut self) {
        self.reader_changes += 1;
        if self.reader_changes > MOST_READER_CHANGES {
            self.reader_lists().for_each(|changes| drop(changes.drain(..changes.len() / 2)));
            self.reader_changes /= 2;
        }
    }

    /// The latest time, by `time`, at which no event can have been joined by a later one.
    pub fn seam_before(&self, mut time: Micros) -> Micros {
        for event in self.events.iter().rev() {
            if event.at + MERGE_WINDOW < time {
                break;
            }
            time = time.min(event.at);
        }
        time
    }

    /// Forgets everything from `time` on.
    pub fn truncate(&mut self, time: Micros) {
        self.events.retain(|event| event.at < time);
        self.traces.retain_mut(|trace| {
            if let Happening::Finished { from, to, each: each @ 1.. } = &mut trace.what {
                *to = (*from + time.saturating_sub(trace.at).div_ceil(*each)).min(*to);
            }
            trace.at < time
        });
        self.protocol.truncate(time);
        self.milestones.retain(|milestone| milestone.0 < time);
        self.assigned = self.milestones.iter().map(|milestone| weight(&milestone.2)).sum();
        self.reader_lists().for_each(|changes| changes.retain(|change| change.0 < time));
        self.samples.truncate(time.div_ceil(self.period) as usize);
        self.latencies.truncate(self.samples.len());
    }
}

fn weight(milestone: &Milestone) -> usize {
    match milestone {
        Milestone::Assigned { round, before, sharers } => round.members.len() + before.len() + sharers.len(),
        Milestone::Withheld | Milestone::Settled => 1,
    }
}

/// Joins two messages that differ only in their lists and their `sum`. Callbacks stay with their own consumer.
fn merge(Event { message: earlier, .. }: &mut Event, Event { message: later, kind, .. }: &Event) -> bool {
    let personal = *kind == EventKind::Callback;
    let joinable = |((name, a), (_, b)): (&(&str, Arg), &(&str, Arg))| {
        a == b || *name == "sum" || (matches!(a, Arg::List(_)) && !personal)
    };
    let has_lists = earlier.args.iter().any(|(name, _)| ["who", "partitions"].contains(name));
    if earlier.key != later.key || !has_lists || !earlier.args.iter().zip(&later.args).all(joinable) {
        return false;
    }
    for ((name, ours), (_, theirs)) in earlier.args.iter_mut().zip(&later.args) {
        match (ours, theirs) {
            (Arg::List(ours), Arg::List(theirs)) if ours.last() != theirs.last() => ours.extend(theirs.iter().cloned()),
            (Arg::Count(ours), Arg::Count(theirs)) if *name == "sum" => *ours += theirs,
            _ => {}
        }
    }
    true
}

impl Simulation {
    fn sample(&self, group: GroupId) -> Sample {
        let mut sample = Sample { lag: self.total_lag(group), ..Sample::default() };
        for (part, progress) in self.tracked(group).filter(|(_, progress)| progress.account.subscribed) {
            let unprocessed = self.cluster.partition(part).high_watermark.since(progress.account.ledger.progress);
            let unfinished = self.groups[group].shares().then(|| self.lag(group, part)).flatten();
            sample.backlog += unfinished.map_or(unprocessed, |lag| lag.max(0) as u64);
            sample.unread += u32::from(progress.account.reader.is_none());
        }
        sample
    }
}
