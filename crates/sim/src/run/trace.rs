//! The messages of a run. The latest are kept, under a memory cap, and any others are had by running again.

use super::Run;
use crate::protocol::{GroupId, PartId, Request, Response, TopicId, Traced, TracedKind};
use crate::run::Simulation;
use crate::scenario::plan::Op;
use crate::time::Micros;
use index_vec::IndexVec;
use std::collections::VecDeque;
use std::ops::Range;

const MOST_BYTES: usize = 16 << 20;
const MOST_LANDMARKS: usize = 20_000;
/// Events between two emptyings of a replay's output.
const BATCH: u64 = 10_000;

#[derive(Clone, Default)]
pub(crate) struct TraceLog {
    entries: VecDeque<Traced>,
    bytes: usize,
    /// Nothing from this time on has been dropped.
    whole_from: Micros,
    /// What stays in force after it has happened, and so is kept for longer.
    landmarks: VecDeque<Traced>,
    /// Each partition's topic and number, as of the frontier.
    pub places: IndexVec<PartId, (TopicId, u32)>,
}

/// What one group's trace holds from `from` up to, but not at, `until`.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub group: GroupId,
    pub from: Micros,
    pub until: Micros,
    pub entries: Vec<Traced>,
}

/// A copy of the model that runs through a stretch, a share at a time, and leaves the run itself where it is.
pub struct Replay {
    world: Simulation,
    stretch: Stretch,
}

impl TraceLog {
    pub fn record(&mut self, news: &mut Vec<Traced>) {
        for traced in news.drain(..) {
            if matches!(traced.kind, TracedKind::State { .. } | TracedKind::Coordinator(_) | TracedKind::Cut { .. }) {
                self.landmarks.push_back(traced.clone());
            }
            self.bytes += rough_bytes(&traced);
            self.entries.push_back(traced);
        }
        self.landmarks.drain(..self.landmarks.len().saturating_sub(MOST_LANDMARKS));
        while self.bytes > MOST_BYTES {
            let oldest = self.entries.pop_front().expect("the bytes are those of the entries");
            self.bytes -= rough_bytes(&oldest);
            self.whole_from = oldest.at + 1;
        }
    }

    /// Forgets everything from `time` on.
    pub fn truncate(&mut self, time: Micros) {
        self.entries.retain(|traced| traced.at < time);
        self.landmarks.retain(|traced| traced.at < time);
        self.bytes = self.entries.iter().map(rough_bytes).sum();
        self.whole_from = self.whole_from.min(time);
        self.places.clear();
    }

    /// A group's changes of state and of coordinator, and its cuts, before a time.
    pub fn landmarks(&self, group: GroupId, before: Micros) -> impl Iterator<Item = &Traced> {
        self.landmarks.iter().take_while(move |traced| traced.at < before).filter(move |traced| traced.group == group)
    }

    /// Partitions are only ever added, and a rewound model has forgotten the later ones.
    pub fn note_places(&mut self, world: &Simulation) {
        let added = world.cluster.partitions().iter().skip(self.places.len());
        self.places.extend(added.map(|partition| (partition.topic, partition.number)));
    }
}

fn rough_bytes(traced: &Traced) -> usize {
    const EACH: usize = 192;
    let items = match &traced.kind {
        TracedKind::Request { request, .. } => match &**request {
            Request::JoinGroup { subscription, .. } | Request::ConsumerGroupHeartbeat { subscription, .. } => {
                subscription.owned.parts.len() + subscription.remembered.parts.len()
            }
            Request::SyncGroup { assignments, .. } => assignments.iter().map(|(_, parts)| 5 + parts.len()).sum(),
            Request::OffsetCommit { offsets, .. } | Request::TxnOffsetCommit { offsets, .. } => 3 * offsets.len(),
            Request::ListOffsets { parts, .. } | Request::OffsetFetch { parts } => parts.len(),
            Request::ShareFetch(fetch) => 12 + fetch.parts.len() + 3 * fetch.acknowledgements.len(),
            Request::ShareAcknowledge { acknowledgements, .. } => 3 * acknowledgements.len(),
            _ => 0,
        },
        TracedKind::Response { response, .. } => match &**response {
            Response::JoinGroup(joined) => 3 * joined.members.len(),
            Response::SyncGroup(parts) | Response::ConsumerGroupHeartbeat { assignment: parts, .. } => parts.len(),
            Response::ShareGroupHeartbeat { assignment, .. } => assignment.len(),
            Response::ShareFetch(fetched) => 4 * fetched.acquired.len(),
            Response::ListOffsets(offsets) => 3 * offsets.len(),
            Response::OffsetFetch(offsets) => 5 * offsets.len(),
            // Many responses share one.
            Response::Metadata(metadata) => metadata.leaders.len() / 16,
            _ => 0,
        },
        _ => 0,
    };
    EACH + 8 * items
}

impl Replay {
    /// Does a bounded share of the work, and says whether all of it is done.
    pub fn work(&mut self, budget: u64) -> bool {
        let Stretch { group, from, until, entries } = &mut self.stretch;
        self.world.run_until(*until, budget, None);
        let news = std::mem::take(&mut self.world.output).protocol.into_iter();
        self.world.output.keeps_detail = true;
        entries.extend(news.filter(|traced| traced.group == *group && (*from..*until).contains(&traced.at)));
        self.world.now() >= *until
    }

    /// What it has found so far.
    pub fn stretch(&self) -> &Stretch {
        &self.stretch
    }

    /// Does whatever work is left.
    pub fn finish(mut self) -> Stretch {
        while !self.work(BATCH) {}
        self.stretch
    }
}

#[doc(hidden)]
impl Run {
    /// Everything that the group's trace holds from `from` up to, but not at, `until`, which may lie in the future.
    pub fn trace(&self, group: &str, from: Micros, until: Micros) -> Vec<Traced> {
        self.groups_called(group).into_iter().flat_map(|group| self.stretch(group, from, until).entries).collect()
    }

    /// Past, present or to come. There are several if one was removed and its name used again.
    pub fn groups_called(&self, wanted: &str) -> Vec<GroupId> {
        let names = self.scenario.plan().group_names();
        names.enumerate().filter(|(_, name)| *name == wanted).map(|(id, _)| GroupId::new(id)).collect()
    }

    /// The first that the scenario has, even if only later.
    pub fn first_group(&self) -> Option<GroupId> {
        self.scenario.plan().steps.iter().any(|step| matches!(step.op, Op::AddGroup { .. })).then(GroupId::default)
    }

    /// From the history if it is all there, and otherwise by a replay.
    pub fn stretch(&self, group: GroupId, from: Micros, until: Micros) -> Stretch {
        match self.world.output.keeps_detail && from >= self.trace_kept_from() && until <= self.frontier {
            true => self.kept_stretch(group, from, until),
            false => self.replay(group, from, until).finish(),
        }
    }

    /// The history has every message from this time to the frontier.
    pub fn trace_kept_from(&self) -> Micros {
        self.history.protocol.whole_from
    }

    /// As much of a stretch as the history has.
    pub fn kept_stretch(&self, group: GroupId, from: Micros, until: Micros) -> Stretch {
        let log = &self.history.protocol;
        let from = from.max(self.trace_kept_from());
        let later = log.entries.range(log.entries.partition_point(|traced| traced.at < from)..);
        let entries = later.take_while(|traced| traced.at < until).filter(|traced| traced.group == group);
        Stretch { group, from, until, entries: entries.cloned().collect() }
    }

    /// The time around the present in which the history has about `count` of a group's entries, most of them in the
    /// past. Where it no longer has them, this goes by how dense the ones are that it has.
    pub fn span_of(&self, group: GroupId, count: usize) -> Range<Micros> {
        let log = &self.history.protocol;
        let now = self.now();
        let end = self.frontier + 1;
        let times = |range| log.entries.range(range).filter(|traced| traced.group == group).map(|traced| traced.at);
        if now < log.whole_from {
            let kept = times(0..log.entries.len()).count().max(count) as u64;
            let length = (end.saturating_sub(log.whole_from) / kept).max(1) * count as u64;
            return now.saturating_sub(length)..(now + 1 + length / 3).min(end);
        }
        let present = log.entries.partition_point(|traced| traced.at <= now);
        let from = times(0..present).nth_back(count).unwrap_or(0).max(log.whole_from);
        from..times(present..log.entries.len()).nth(count / 3).unwrap_or(end)
    }

    pub fn replay(&self, group: GroupId, from: Micros, until: Micros) -> Replay {
        // A checkpoint at `from` itself has already sent what the timeline does then.
        let mut world = self.checkpoints.latest(from.saturating_sub(1)).clone();
        world.replan(self.scenario.plan().clone());
        world.output.keeps_detail = true;
        let until = until.min(crate::limits::DURATION).max(from);
        Replay { world, stretch: Stretch { group, from, until, entries: Vec::new() } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::GroupState;

    #[test]
    fn the_log_stays_under_its_cap_and_knows_from_when_it_is_whole() {
        let kind = TracedKind::State { state: GroupState::Stable, generation: 1 };
        let mut log = TraceLog::default();
        log.record(
            &mut (0..300_000).map(|n| Traced { at: n / 7, group: GroupId::new(0), kind: kind.clone() }).collect(),
        );
        assert!(log.bytes <= MOST_BYTES && log.landmarks.len() == MOST_LANDMARKS);
        let whole = log.entries.iter().filter(|traced| traced.at >= log.whole_from).count() as u64;
        assert_eq!(whole, 300_000 - 7 * log.whole_from);

        log.truncate(10);
        assert_eq!((log.entries.len(), log.bytes, log.whole_from), (0, 0, 10));
    }
}
