//! A partition as a row of records, folded so that its markers stay in view.

use super::{GroupId, Offset, PartId};
use crate::Run;
use crate::observer::ledger::Fates;
use crate::ranges::RangeSet;
use crate::run::Simulation;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Committed,
    Processed,
    InHand,
    Unread,
    Lost,
    Skipped,
    DeadLettered,
    Unreplicated,
    Undecided,
    Aborted,
    CommitMarker,
    AbortMarker,
    Compacted,
    Deleted,
    /// On a replica, and not in the leader's log.
    Diverged,
    /// The same, and its producer was told that it was written.
    AckedLost,
    Replicated,
    /// A fold of records that do not all look alike.
    Mixed,
}

impl Look {
    pub fn label(self) -> &'static str {
        match self {
            Self::Committed => "look.committed",
            Self::Processed => "look.processed",
            Self::InHand => "look.in_hand",
            Self::Unread => "look.unread",
            Self::Lost => "look.lost",
            Self::Skipped => "look.skipped",
            Self::DeadLettered => "look.dead_lettered",
            Self::Unreplicated => "look.unreplicated",
            Self::Undecided => "look.undecided",
            Self::Aborted => "look.aborted",
            Self::CommitMarker => "look.commit_marker",
            Self::AbortMarker => "look.abort_marker",
            Self::Compacted => "look.compacted",
            Self::Deleted => "look.deleted",
            Self::Diverged => "look.diverged",
            Self::AckedLost => "look.acked_lost",
            Self::Replicated => "look.replicated",
            Self::Mixed => "look.mixed",
        }
    }
}

/// One record, or a fold of several.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub offset: Offset,
    pub count: u64,
    /// How many records' width it is drawn in.
    pub slots: usize,
    pub look: Look,
    /// Processed or written more than once.
    pub repeated: bool,
    pub poisoned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkerKind {
    Committed,
    /// Kept by the application, outside Kafka.
    Stored,
    Position,
    HighWatermark,
    LastStable,
}

/// It stands just before the record at its offset.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub offset: Offset,
    pub kind: MarkerKind,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tape {
    /// The records just before the first cell, which slide out of view when the window moves.
    pub before: Vec<Cell>,
    pub cells: Vec<Cell>,
    pub markers: Vec<Marker>,
    pub end: Offset,
}

/// Tells how each record of a partition looks to one group.
pub(super) struct Painter<'a> {
    world: &'a Simulation,
    group: Option<GroupId>,
    part: PartId,
    pub in_hand: RangeSet,
    pub fates: Fates,
}

impl<'a> Painter<'a> {
    pub fn new(world: &'a Simulation, group: Option<GroupId>, part: PartId) -> Self {
        let mut in_hand = RangeSet::default();
        let consumers = group.iter().flat_map(|&group| &world.groups[group].consumers);
        let chunks = consumers.flat_map(|&consumer| world.consumers[consumer].process().in_hand());
        chunks.filter(|chunk| chunk.part == part).for_each(|chunk| in_hand.insert(chunk.offsets.clone()));
        let fates = group.map(|group| world.fates(group, part, &in_hand)).unwrap_or_default();
        Self { world, group, part, in_hand, fates }
    }

    pub fn look(&self, offset: Offset) -> Look {
        let partition = self.world.cluster.partition(self.part);
        let progress = self.group.and_then(|group| self.world.progress(group, self.part));
        let passed = progress
            .and_then(|progress| progress.committed.map(|committed| committed.offset).max(progress.stored))
            .unwrap_or_default();
        let finished = progress.is_some_and(|progress| progress.account.ledger.finished.contains(offset));
        match partition.log.markers.get(&offset) {
            Some(true) => Look::CommitMarker,
            Some(false) => Look::AbortMarker,
            None if self.in_hand.contains(offset) => Look::InHand,
            None if self.fates.lost.contains(offset) => Look::Lost,
            None if self.fates.skipped.contains(offset) => Look::Skipped,
            None if offset < partition.log.start => Look::Deleted,
            None if partition.log.holes.contains(offset) => Look::Compacted,
            None if partition.log.holes_when_committed.contains(offset) => Look::Aborted,
            None if offset >= partition.high_watermark => Look::Unreplicated,
            None if !finished
                && progress.is_some_and(|progress| progress.account.ledger.dead_lettered.contains(offset)) =>
            {
                Look::DeadLettered
            }
            None if offset < passed => Look::Committed,
            None if finished => Look::Processed,
            None if partition.is_undecided(offset) => Look::Undecided,
            None if self.group.is_none() => Look::Replicated,
            None => Look::Unread,
        }
    }

    /// The offsets in a range that look different from the one before.
    fn edges(&self, range: Range<Offset>) -> impl Iterator<Item = Offset> {
        let partition = self.world.cluster.partition(self.part);
        let (log, progress) = (&partition.log, self.group.and_then(|group| self.world.progress(group, self.part)));
        let sets = [&self.in_hand, &self.fates.lost, &self.fates.skipped, &log.holes, &log.holes_when_committed];
        let sets = (progress
            .into_iter()
            .flat_map(|progress| [&progress.account.ledger.finished, &progress.account.ledger.dead_lettered]))
        .chain(sets)
        .chain(partition.undecided());
        let (start, end) = (range.start, range.end);
        let commits = progress
            .into_iter()
            .flat_map(|progress| [progress.committed.map(|committed| committed.offset), progress.stored]);
        (commits.flatten().chain([log.start, partition.high_watermark]))
            .chain(sets.flat_map(move |set| set.within(start..end)).flat_map(|run| [run.start, run.end]))
            .chain(log.markers.range(range).flat_map(|(&offset, _)| [offset, offset + 1]))
            .filter(move |&edge| start < edge && edge < end && self.look(edge) != self.look(edge - 1))
    }

    pub fn cell(&self, (offset, count, slots): Stretch) -> Cell {
        let progress = self.group.and_then(|group| self.world.progress(group, self.part));
        let partition = self.world.cluster.partition(self.part);
        let origin = partition.log.span_from(offset).and_then(|span| span.clip(offset..offset + 1)?.origin);
        let copied = origin.is_some_and(|o| {
            self.world
                .observer
                .writes
                .get(o.sender, self.part)
                .is_some_and(|written| written.ledger.is_copied(o.serial))
        });
        Cell {
            offset,
            count,
            slots,
            look: if self.edges(offset..offset + count).next().is_some() { Look::Mixed } else { self.look(offset) },
            repeated: (copied && count == 1)
                || progress
                    .is_some_and(|progress| progress.account.ledger.repeated.count_in(offset..offset + count) == count),
            poisoned: count == 1 && partition.poison.contains_key(&offset),
        }
    }
}

/// A first offset, a count of records, and the slots that they take.
pub(super) type Stretch = (Offset, u64, usize);

/// Lays `from..end` out in at most `slots`. Every anchor falls on a boundary, as far as they fit, and the records next
/// to the anchors are the ones spelt out. A fold takes two slots, or one if that keeps more anchors.
pub(super) fn fold(from: Offset, end: Offset, anchors: &[Offset], slots: usize) -> Vec<Stretch> {
    let layout = |edges: &RangeSet, cuts: &[Offset], width: usize| {
        let mut cells = Vec::new();
        let mut at = from;
        while at < end {
            let next_shown = edges.within(at..end).next().map_or(end, |shown| shown.start);
            let stop = cuts.iter().copied().filter(|&cut| cut > at).fold(next_shown, Offset::min);
            let cell = if stop > at + width as u64 { (at, stop - at, width) } else { (at, 1, 1) };
            cells.push(cell);
            at += cell.1;
        }
        cells
    };
    let fits = |cells: &[Stretch]| cells.iter().map(|cell| cell.2).sum::<usize>() <= slots;
    if end - from <= slots as u64 {
        return Offset::each(from..end).map(|offset| (offset, 1, 1)).collect();
    }
    let mut cuts = anchors;
    let mut shown = RangeSet::default();
    let width = if fits(&layout(&shown, cuts, 2)) { 2 } else { 1 };
    while !cuts.is_empty() && !fits(&layout(&shown, cuts, width)) {
        cuts = &cuts[..cuts.len() - 1];
    }
    for reach in 0..slots as u64 {
        for offset in cuts.iter().chain([&end]).flat_map(|&anchor| [anchor + reach, anchor.saturating_sub(reach + 1)]) {
            let mut more = shown.clone();
            more.insert(offset..offset + 1);
            if fits(&layout(&more, cuts, width)) {
                shown = more;
            }
        }
    }
    layout(&shown, cuts, width)
}

/// The window moves in jumps as the log grows, and not when a commit moves, so that committing never looks like
/// deleting.
fn window_start(end: Offset, first_anchor: Option<Offset>, slots: u64) -> Offset {
    let fitting = Offset(end.0.saturating_sub(slots).next_multiple_of((slots / 3).max(1)));
    // A short tape needs all its room for what comes after the anchor.
    fitting.min(first_anchor.map_or(fitting, |anchor| anchor.saturating_sub(u64::from(slots > 6))))
}

#[doc(hidden)]
impl Run {
    /// `focus` is a record to keep in view.
    pub fn tape(&self, group: Option<GroupId>, part: PartId, slots: usize, focus: Option<Offset>) -> Tape {
        let world = &self.world;
        let Some(partition) = world.cluster.partitions().get(part) else { return Tape::default() };
        // A record that is replicated within a blink would only make the tape and its legend flicker.
        let is_behind = world.replication_is_visible(part);
        let end = if is_behind { partition.log.end } else { partition.high_watermark };
        let painter = Painter::new(world, group, part);
        let progress = group.and_then(|group| world.progress(group, part));
        let reader = progress.and_then(|progress| progress.account.reader);
        let markers: Vec<Marker> = [
            (progress.and_then(|progress| progress.committed).map(|committed| committed.offset), MarkerKind::Committed),
            (progress.and_then(|progress| progress.stored), MarkerKind::Stored),
            (reader.and_then(|reader| world.consumers[reader].process().holding(part)?.position), MarkerKind::Position),
            (Some(partition.last_stable()).filter(|&stable| stable < partition.high_watermark), MarkerKind::LastStable),
            (Some(partition.high_watermark).filter(|_| is_behind), MarkerKind::HighWatermark),
        ]
        .into_iter()
        .filter_map(|(offset, kind)| Some(Marker { offset: offset?, kind }))
        .collect();

        let mut anchors: Vec<Offset> = focus.into_iter().chain(markers.iter().map(|marker| marker.offset)).collect();
        if let Some(progress) = progress {
            anchors
                .extend(progress.committed.is_none().then(|| progress.stored.unwrap_or(progress.account.ledger.start)));
            anchors.extend(painter.in_hand.iter().next().map(|held| held.start));
            anchors.extend([progress.account.ledger.finished.end()].into_iter().filter(|&done| done > Offset::ZERO));
        }
        let others = world.groups.iter().filter(|other| !other.removed);
        anchors.extend(others.filter_map(|other| Some(other.coordinator.committed(part)?.offset)).take(slots));
        anchors.retain(|&anchor| anchor <= end);
        let from = window_start(end, anchors.iter().copied().min(), slots as u64);
        anchors.extend(painter.edges(from..end).take(slots));
        let mut seen = std::collections::BTreeSet::new();
        anchors.retain(|&anchor| seen.insert(anchor));
        let before =
            Offset::each(from.saturating_sub(slots as u64 / 3 + 1)..from).map(|offset| painter.cell((offset, 1, 1)));
        let cells = fold(from, end, &anchors, slots).into_iter().map(|stretch| painter.cell(stretch));
        Tape { before: before.collect(), cells: cells.collect(), markers, end }
    }

    /// The first record that the group has yet to be handed, unless it can still come to `offset`.
    pub fn has_passed(&self, group: GroupId, part: PartId, offset: Offset) -> Option<Offset> {
        let next = self.next_unread(group, part)?;
        let shared = self.world.cluster.share_partition(group, part).and_then(|shared| shared.at(offset));
        if shared.is_some_and(|records| !records.state.is_final()) {
            return None;
        }
        (offset < next && !Painter::new(&self.world, Some(group), part).in_hand.contains(offset)).then_some(next)
    }

    pub fn next_unread(&self, group: GroupId, part: PartId) -> Option<Offset> {
        let progress = self.world.progress(group, part).filter(|progress| progress.account.subscribed)?;
        // Without a reader, the next one starts from the commit.
        let resumes = progress.resumes_at();
        Some(resumes.filter(|_| progress.account.reader.is_none()).unwrap_or(progress.account.ledger.cursor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_commit_does_not_move_the_window() {
        let start = |end, anchor| window_start(Offset(end), Some(Offset(anchor)), 12).0;
        assert_eq!([93, 96, 100].map(|committed| start(100, committed)), [88; 3]);
        assert_eq!([start(12, 12), start(100, 40)], [0, 39]);
    }

    #[test]
    fn folds_cover_the_range_and_fit() {
        let mut random = Random::new(2, "fold", "");
        for _ in 0..300 {
            let (end, slots) = (random.below(5000), 6 + random.below(14) as usize);
            let anchors: Vec<Offset> = (0..random.below(5)).map(|_| Offset(random.below(end + 1))).collect();
            let cells = fold(Offset::ZERO, Offset(end), &anchors, slots);
            assert_eq!(cells.iter().map(|cell| cell.1).sum::<u64>(), end);
            assert!(cells.iter().map(|cell| cell.2).sum::<usize>() <= slots);
            assert!(anchors.iter().all(|&anchor| anchor.0 == end || cells.iter().any(|cell| cell.0 == anchor)));
        }
    }
}
