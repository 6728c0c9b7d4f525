//! A share group's side of a partition: who may read it, and who holds each of its records.

use super::{ConsumerId, GroupId, Look, Offset, PartId, Seat};
use crate::model::cluster::{RecordState, SharePartition};
use crate::observer::ledger::ReadLedger;
use crate::ranges::RangeSet;
use crate::run::Simulation;
use crate::time::Micros;
use std::collections::BTreeMap;
use std::ops::Range;

/// A lock is seen to run down in this many steps, so that its tape is not drawn again in every frame.
const LOCK_STEPS: u64 = 30;

/// A consumer that has a partition. Only in a share group can there be several.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assignee {
    pub seat: Seat,
    /// Whether it is alive and allowed to read it.
    pub is_read: bool,
    /// Whether it is gone, frozen or out of the group, and so is not about to read it either.
    pub is_stalled: bool,
}

/// As the leader has it. A consumer may work on after its lock has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lock {
    pub holder: Seat,
    pub left: Micros,
    pub of: Micros,
}

/// What a share group's tape has besides its records.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locking {
    /// Those that hold a lock, with their names.
    pub holders: Vec<(Seat, String)>,
    /// Whether records are waiting that the window has no room for.
    pub is_full: bool,
    /// Whether a poll may return several records, of which the first is finished before the last.
    pub has_batches: bool,
}

/// Tells how each record of a partition looks to a share group.
pub(super) struct Locks<'a> {
    world: &'a Simulation,
    group: GroupId,
    part: PartId,
    /// None until the group has a start offset.
    shared: Option<&'a SharePartition>,
    /// What each consumer has been sent and has yet to finish.
    unfinished: BTreeMap<ConsumerId, RangeSet>,
}

impl<'a> Locks<'a> {
    /// None for a consumer group.
    pub fn new(world: &'a Simulation, group: GroupId, part: PartId) -> Option<Self> {
        let consumers = &world.groups.get(group).filter(|group| group.shares())?.consumers;
        let mut unfinished = BTreeMap::<_, RangeSet>::new();
        for &id in consumers {
            let process = world.consumers[id].process();
            let in_hand = process.in_hand().map(|chunk| (chunk.part, &chunk.offsets));
            let buffered = process.share.buffered().map(|records| (records.part, &records.offsets));
            for (_, offsets) in in_hand.chain(buffered).filter(|records| records.0 == part) {
                unfinished.entry(id).or_default().insert(offsets.clone());
            }
        }
        Some(Self { world, group, part, shared: world.cluster.share_partition(group, part), unfinished })
    }

    fn ledger(&self) -> Option<&'a ReadLedger> {
        Some(&self.world.progress(self.group, self.part)?.account.ledger)
    }

    /// From the start offset to just after the end offset.
    pub fn window(&self) -> Option<Range<Offset>> {
        self.shared.map(|shared| shared.start()..shared.end())
    }

    fn state(&self, offset: Offset) -> Option<RecordState> {
        Some(self.shared?.at(offset)?.state)
    }

    /// How often a record has been delivered, for as long as it can be again.
    pub fn deliveries(&self, offset: Offset) -> u64 {
        let records = self.shared.and_then(|shared| shared.at(offset));
        records.filter(|records| !records.state.is_final()).map_or(0, |records| records.delivery_count)
    }

    pub fn lock(&self, offset: Offset) -> Option<Lock> {
        let RecordState::Acquired { holder, since, until } = self.state(offset)? else { return None };
        let of = until - since;
        let left = until.saturating_sub(self.world.now()).next_multiple_of((of / LOCK_STEPS).max(1)).min(of);
        Some(Lock { holder: self.world.seat_of(holder.consumer()), left, of })
    }

    /// Whether two records that look alike also have the same lock, or none, and the same count.
    pub fn are_alike(&self, offsets: [Offset; 2]) -> bool {
        let held = |offset| self.state(offset).filter(|state| state.holder().is_some());
        let [one, other] = offsets.map(|offset| (held(offset), self.deliveries(offset)));
        one == other
    }

    /// Whether one lock covers all of these.
    pub fn is_one_lock(&self, offsets: Range<Offset>) -> bool {
        let inner = |edge: &Offset| offsets.start < *edge && *edge < offsets.end;
        self.lock(offsets.start).is_some()
            && self.edges(offsets.clone()).filter(inner).all(|edge| self.are_alike([edge - 1, edge]))
    }

    /// None unless it is locked.
    pub fn held_look(&self, offset: Offset) -> Option<Look> {
        let holder = self.state(offset)?.holder()?.consumer();
        let is_finished = self.ledger().is_some_and(|ledger| ledger.finished.contains(offset))
            && !self.unfinished.get(&holder).is_some_and(|unfinished| unfinished.contains(offset));
        Some(if is_finished { Look::Unacknowledged } else { Look::Acquired })
    }

    /// None unless the leader has had it back, or its start offset has passed it.
    pub fn settled_look(&self, offset: Offset) -> Option<Look> {
        match self.state(offset) {
            Some(RecordState::Acknowledged) => Some(Look::Acknowledged),
            Some(RecordState::Archived) => Some(Look::Archived),
            Some(_) => (self.deliveries(offset) > 0).then_some(Look::Returned),
            None if offset >= self.shared?.start() => None,
            None => match self.ledger() {
                Some(ledger) if ledger.dead_lettered.contains(offset) => Some(Look::Archived),
                Some(ledger) if offset >= ledger.start && !ledger.accepted.contains(offset) => {
                    ledger.finished.contains(offset).then_some(Look::Unacknowledged)
                }
                _ => Some(Look::Acknowledged),
            },
        }
    }

    /// Where a record's state may differ from that of the one before.
    pub fn edges(&self, range: Range<Offset>) -> impl Iterator<Item = Offset> {
        let window = self.shared.map_or(&[][..], |shared| shared.within(range.clone()));
        let unfinished = self.unfinished.values().flat_map(move |set| set.within(range.clone()));
        window.iter().map(|records| records.offsets.clone()).chain(unfinished).flat_map(|run| [run.start, run.end])
    }

    /// The ends of each run of records that is locked, and then of those that have come back.
    pub fn anchors(&self) -> impl Iterator<Item = Offset> {
        let window = self.shared.map_or(&[][..], SharePartition::window).iter();
        let open = window.filter(|records| !records.state.is_final() && records.delivery_count > 0);
        let held = open.clone().filter(|records| records.state.holder().is_some());
        let runs = held.chain(open.filter(|records| records.state.holder().is_none()));
        runs.flat_map(|records| [records.offsets.start, records.offsets.end])
            .filter(|&edge| edge == Offset::ZERO || !self.are_alike([edge - 1, edge]))
    }

    pub fn locking(&self) -> Locking {
        let world = self.world;
        let config = &self.world.groups[self.group].config;
        let window = self.shared.iter().flat_map(|shared| shared.window());
        let mut holders: Vec<_> = window.filter_map(|records| Some(records.state.holder()?.consumer())).collect();
        holders.sort_unstable();
        holders.dedup();
        Locking {
            holders: holders.into_iter().map(|id| (world.seat_of(id), world.consumers[id].name().into())).collect(),
            is_full: world.held_back(self.group, self.part) > 0,
            has_batches: config.max_poll_records > 1,
        }
    }
}

impl Simulation {
    /// How many records wait beyond a window that is full.
    pub(super) fn held_back(&self, group: GroupId, part: PartId) -> u64 {
        let shared = self.cluster.share_partition(group, part);
        let share = self.groups[group].config.share.as_ref();
        let full = shared.zip(share).filter(|(shared, share)| shared.end() - shared.start() >= share.group.max_locks);
        full.map_or(0, |(shared, share)| {
            self.cluster.partition(part).visible_end(share.group.isolation).since(shared.end())
        })
    }

    /// For each partition, in a lasting order: those that the coordinator has given it to, and those that still read it.
    pub(super) fn assignees(&self, group: GroupId) -> BTreeMap<PartId, Vec<Assignee>> {
        let mut all = BTreeMap::<PartId, BTreeMap<ConsumerId, Assignee>>::new();
        for (id, member) in self.groups[group].described().members() {
            let consumer = &self.consumers[id.consumer];
            let process = consumer.process();
            let is_stalled = process.member != Some(*id) || process.lost || consumer.frozen_until(self.now()).is_some();
            let assignee = Assignee { seat: self.seat_of(id.consumer), is_read: false, is_stalled };
            // A restarted consumer is there twice until its old membership expires.
            for part in member.holds() {
                all.entry(part).or_default().entry(id.consumer).or_insert(assignee).is_stalled &= is_stalled;
            }
        }
        for (part, progress) in self.tracked(group) {
            for &id in &progress.account.sharers {
                let reader = Assignee { seat: self.seat_of(id), is_read: true, is_stalled: false };
                all.entry(part).or_default().insert(id, reader);
            }
        }
        all.into_iter().map(|(part, assignees)| (part, assignees.into_values().collect())).collect()
    }
}
