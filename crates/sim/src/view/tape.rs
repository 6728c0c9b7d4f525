//! A partition as a row of records, folded so that its markers stay in view.

use super::folding::{Stretch, fold, window_start};
use super::locks::{Lock, Locking, Locks};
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
    Acknowledged,
    /// Its holder has processed it, and the leader has not been told.
    Unacknowledged,
    Acquired,
    /// Available, after a delivery that came to nothing.
    Returned,
    Unread,
    Archived,
    /// What a queue would no longer have.
    Gone,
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
            Self::Acknowledged => "look.acknowledged",
            Self::Unacknowledged => "look.unacknowledged",
            Self::Acquired => "look.acquired",
            Self::Returned => "look.returned",
            Self::Unread => "look.unread",
            Self::Archived => "look.archived",
            Self::Gone => "look.gone",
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
    pub lock: Option<Lock>,
    /// A share group's delivery count, until the record is acknowledged or archived.
    pub deliveries: u64,
}

impl Cell {
    pub(super) fn plain((offset, count, slots): Stretch, look: Look) -> Self {
        Self { offset, count, slots, look, repeated: false, poisoned: false, lock: None, deliveries: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkerKind {
    Committed,
    /// Kept by the application, outside Kafka.
    Stored,
    Position,
    HighWatermark,
    LastStable,
    WindowStart,
    /// It stands after the share-partition end offset.
    WindowEnd,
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
    /// None unless it is a share group's.
    pub locking: Option<Locking>,
}

/// Tells how each record of a partition looks to one group.
pub(super) struct Painter<'a> {
    world: &'a Simulation,
    group: Option<GroupId>,
    part: PartId,
    pub in_hand: RangeSet,
    pub fates: Fates,
    locks: Option<Locks<'a>>,
}

impl<'a> Painter<'a> {
    pub fn new(world: &'a Simulation, group: Option<GroupId>, part: PartId) -> Self {
        let in_hand = group.map(|group| world.in_hands_of(&world.groups[group].consumers, part)).unwrap_or_default();
        let fates = group.map(|group| world.fates(group, part, &in_hand)).unwrap_or_default();
        Self { world, group, part, in_hand, fates, locks: group.and_then(|group| Locks::new(world, group, part)) }
    }

    pub fn look(&self, offset: Offset) -> Look {
        let partition = self.world.cluster.partition(self.part);
        let progress = self.group.and_then(|group| self.world.progress(group, self.part));
        let passed = progress
            .and_then(|progress| progress.committed.map(|committed| committed.offset).max(progress.stored))
            .unwrap_or_default();
        let finished = progress.is_some_and(|progress| progress.account.ledger.finished.contains(offset));
        if let Some(look) = self.locks.as_ref().and_then(|locks| locks.held_look(offset)) {
            return look;
        }
        match partition.log.markers.get(&offset) {
            Some(true) => Look::CommitMarker,
            Some(false) => Look::AbortMarker,
            None if self.locks.is_none() && self.in_hand.contains(offset) => Look::InHand,
            None if self.fates.lost.contains(offset) => Look::Lost,
            None if self.fates.skipped.contains(offset) => Look::Skipped,
            None if offset < partition.log.start => Look::Deleted,
            None if partition.log.holes.contains(offset) => Look::Compacted,
            None if partition.log.holes_when_committed.contains(offset) => Look::Aborted,
            None if offset >= partition.high_watermark => Look::Unreplicated,
            None if self.locks.is_some() => {
                let unread = if partition.is_undecided(offset) { Look::Undecided } else { Look::Unread };
                self.locks.as_ref().and_then(|locks| locks.settled_look(offset)).unwrap_or(unread)
            }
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
        let log = &partition.log;
        let progress = self.group.and_then(|group| self.world.progress(group, self.part));
        let sets = [&self.in_hand, &self.fates.lost, &self.fates.skipped, &log.holes, &log.holes_when_committed];
        let sets = (progress
            .into_iter()
            .map(|progress| &progress.account.ledger)
            .flat_map(|ledger| [&ledger.finished, &ledger.dead_lettered, &ledger.accepted]))
        .chain(sets)
        .chain(partition.undecided());
        let start = range.start;
        let end = range.end;
        let commits = progress
            .into_iter()
            .flat_map(|progress| [progress.committed.map(|committed| committed.offset), progress.stored]);
        (commits.flatten().chain([log.start, partition.high_watermark]))
            .chain(sets.flat_map(move |set| set.within(start..end)).flat_map(|run| [run.start, run.end]))
            .chain(log.markers.range(range).flat_map(|(&offset, _)| [offset, offset + 1]))
            .chain(self.locks.iter().flat_map(move |locks| locks.edges(start..end)))
            .filter(move |&edge| start < edge && edge < end && !self.are_alike([edge - 1, edge]))
    }

    fn are_alike(&self, offsets: [Offset; 2]) -> bool {
        self.look(offsets[0]) == self.look(offsets[1])
            && self.locks.as_ref().is_none_or(|locks| locks.are_alike(offsets))
    }

    fn markers(&self) -> Vec<Marker> {
        let world = self.world;
        let part = self.part;
        let partition = world.cluster.partition(part);
        let progress = self.group.and_then(|id| world.progress(id, part));
        let reader = progress.and_then(|progress| progress.account.reader);
        let own = match self.locks.as_ref().map(Locks::window) {
            Some(window) => vec![
                (window.as_ref().map(|window| window.start), MarkerKind::WindowStart),
                (window.map(|window| window.end), MarkerKind::WindowEnd),
            ],
            None => vec![
                (progress.and_then(|progress| Some(progress.committed?.offset)), MarkerKind::Committed),
                (progress.and_then(|progress| progress.stored), MarkerKind::Stored),
                (reader.and_then(|id| world.consumers[id].process().holding(part)?.position), MarkerKind::Position),
            ],
        };
        let limits = [
            (Some(partition.last_stable()).filter(|&stable| stable < partition.high_watermark), MarkerKind::LastStable),
            (Some(partition.high_watermark).filter(|_| world.replication_is_visible(part)), MarkerKind::HighWatermark),
        ];
        own.into_iter().chain(limits).filter_map(|(offset, kind)| Some(Marker { offset: offset?, kind })).collect()
    }

    /// The offsets that should not be folded away, the most important first.
    fn anchors(&self, markers: &[Marker], slots: usize) -> Vec<Offset> {
        let mut anchors: Vec<Offset> = markers.iter().map(|marker| marker.offset).collect();
        anchors.extend(self.locks.iter().flat_map(Locks::anchors).take(2 * slots));
        if let Some(progress) = self.group.and_then(|group| self.world.progress(group, self.part)) {
            anchors
                .extend(progress.committed.is_none().then(|| progress.stored.unwrap_or(progress.account.ledger.start)));
            anchors.extend(self.in_hand.iter().next().map(|held| held.start));
            anchors.extend([progress.account.ledger.finished.end()].into_iter().filter(|&done| done > Offset::ZERO));
        }
        anchors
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
        let is_mixed = self.edges(offset..offset + count).next().is_some();
        // A batch that is partly processed is still one holder's.
        let locks = self.locks.as_ref().filter(|locks| !is_mixed || locks.is_one_lock(offset..offset + count));
        Cell {
            offset,
            count,
            slots,
            look: match locks {
                _ if !is_mixed => self.look(offset),
                Some(_) => Look::Acquired,
                None => Look::Mixed,
            },
            repeated: (copied && count == 1)
                || progress
                    .is_some_and(|progress| progress.account.ledger.repeated.count_in(offset..offset + count) == count),
            poisoned: count == 1 && partition.poison.contains_key(&offset),
            lock: locks.and_then(|locks| locks.lock(offset)),
            deliveries: locks.map_or(0, |locks| locks.deliveries(offset)),
        }
    }
}

#[doc(hidden)]
impl Run {
    /// `focus` is a record to keep in view.
    pub fn tape(&self, group: Option<GroupId>, part: PartId, slots: usize, focus: Option<Offset>) -> Tape {
        self.aligned_tapes(&[group], part, slots, focus).pop().unwrap_or_default()
    }

    /// A tape for each group, all folded alike, so that a record has the same place in each.
    pub fn aligned_tapes(
        &self,
        groups: &[Option<GroupId>],
        part: PartId,
        slots: usize,
        focus: Option<Offset>,
    ) -> Vec<Tape> {
        let world = &self.world;
        let Some(partition) = world.cluster.partitions().get(part) else { return Vec::new() };
        // A record that is replicated within a blink would only make the tape and its legend flicker.
        let end = if world.replication_is_visible(part) { partition.log.end } else { partition.high_watermark };
        let painters = groups.iter().map(|&group| Painter::new(world, group, part));
        let painters: Vec<_> = painters.map(|painter| (painter.markers(), painter)).collect();

        let own = painters.iter().flat_map(|(markers, painter)| painter.anchors(markers, slots));
        let mut anchors: Vec<Offset> = focus.into_iter().chain(own).collect();
        let others = world.groups.iter_enumerated().filter(|(_, other)| !other.removed);
        anchors.extend(others.filter_map(|(other, _)| Some(world.committed(other, part)?.offset)).take(slots));
        anchors.retain(|&anchor| anchor <= end);
        let from = window_start(end, anchors.iter().copied().min(), slots as u64);
        anchors.extend(painters.iter().flat_map(|(_, painter)| painter.edges(from..end).take(slots)));
        let mut seen = std::collections::BTreeSet::new();
        anchors.retain(|&anchor| seen.insert(anchor));
        let stretches = fold(from, end, &anchors, slots);
        let tape = |(markers, painter): (Vec<Marker>, Painter)| {
            let before = Offset::each(from.saturating_sub(slots as u64 / 3 + 1)..from);
            Tape {
                before: before.map(|offset| painter.cell((offset, 1, 1))).collect(),
                cells: stretches.iter().map(|&stretch| painter.cell(stretch)).collect(),
                markers,
                end,
                locking: painter.locks.as_ref().map(Locks::locking),
            }
        };
        painters.into_iter().map(tape).collect()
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
