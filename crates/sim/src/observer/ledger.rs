//! An independent account of each record's fate.

use crate::protocol::Offset;
use crate::ranges::RangeSet;
use std::ops::Range;

/// One producer's records for one partition, by serial number.
#[derive(Clone, Default)]
pub(crate) struct WriteLedger {
    acknowledged: RangeSet<u64>,
    in_log: RangeSet<u64>,
    /// Copies beyond the first. The same record may be here several times.
    copies: Vec<Range<u64>>,
}

impl WriteLedger {
    pub fn acknowledge(&mut self, serials: Range<u64>) {
        self.acknowledged.insert(serials);
    }

    /// Says whether any of them was in the log already.
    pub fn write(&mut self, serials: Range<u64>) -> bool {
        let before = self.copies.len();
        if serials.start < self.in_log.end() {
            self.copies.extend(self.in_log.within(serials.clone()));
        }
        self.in_log.insert(serials);
        self.copies.len() > before
    }

    /// One copy of each was truncated.
    pub fn unwrite(&mut self, serials: Range<u64>) {
        let mut gone = RangeSet::of(serials);
        for copy in std::mem::take(&mut self.copies) {
            self.copies.extend(RangeSet::of(copy.clone()).without(&gone).iter());
            gone.remove(copy);
        }
        self.in_log = self.in_log.without(&gone);
    }

    pub fn acked_lost(&self) -> u64 {
        self.acknowledged.without(&self.in_log).len()
    }

    pub fn is_acked_lost(&self, serial: u64) -> bool {
        self.acknowledged.contains(serial) && !self.in_log.contains(serial)
    }

    pub fn is_copied(&self, serial: u64) -> bool {
        self.copies.iter().any(|copy| copy.contains(&serial))
    }

    pub fn written_twice(&self) -> u64 {
        let mut distinct = RangeSet::default();
        self.copies.iter().for_each(|copy| distinct.insert(copy.clone()));
        distinct.len()
    }
}

/// One group's dealings with one partition, by offset.
#[derive(Clone, Default)]
pub(crate) struct ReadLedger {
    pub start: Offset,
    /// Where the group will read next. Whatever lies before it and was never handed over has been skipped.
    pub cursor: Offset,
    /// How far its processing has got since it last jumped.
    pub progress: Offset,
    pub handed: RangeSet,
    /// Nothing from here on has been handed over twice.
    pub contested_below: Offset,
    pub finished: RangeSet,
    pub repeated: RangeSet,
    pub dead_lettered: RangeSet,
    /// In a share group. Its start offset can also pass a record by a reset, by retention or by being chosen again.
    pub accepted: RangeSet,
    /// Dropped by a consumer that read on. Only a new position brings them back.
    pub abandoned: RangeSet,
    pub duplicates: u64,
    /// Times that a record was handed over beyond its first.
    pub redelivered: u64,
    /// Records that were first finished after a later one.
    pub out_of_order: u64,
    /// Finished records that the log has since lost, and whose offsets now belong to others.
    truncated: u64,
}

/// Each record that a group could read, in exactly one set or already processed or dead-lettered.
#[derive(Default)]
pub(crate) struct Fates {
    pub lost: RangeSet,
    pub skipped: RangeSet,
    pub pending: RangeSet,
}

impl ReadLedger {
    pub fn starting_at(start: Offset) -> Self {
        Self { start, cursor: start, progress: start, ..Self::default() }
    }

    pub fn move_to(&mut self, offset: Offset) {
        self.abandoned.cut_from(offset);
        self.start = self.start.min(offset);
        self.cursor = offset;
        self.progress = offset;
    }

    pub fn hand_over(&mut self, offsets: Range<Offset>) {
        self.start = self.start.min(offsets.start);
        self.cursor = self.cursor.max(offsets.end);
        if offsets.start < self.handed.end() {
            self.redelivered += self.handed.count_in(offsets.clone());
            self.contested_below = self.contested_below.max(offsets.end.min(self.handed.end()));
        }
        self.handed.insert(offsets);
    }

    /// `valid_below` is where the log has been cut since these records were fetched.
    pub fn finish(&mut self, offsets: Range<Offset>, valid_below: Offset) {
        let valid = offsets.start..offsets.end.min(valid_below).max(offsets.start);
        self.truncated += offsets.end - valid.end;
        if valid.start < self.finished.end() {
            for again in self.finished.within(valid.clone()) {
                self.duplicates += again.end - again.start;
                self.repeated.insert(again);
            }
        }
        // A record that was in hand during a jump back is no progress from there.
        if valid.end <= self.cursor {
            self.progress = self.progress.max(valid.end);
        }
        self.finished.insert(valid);
    }

    /// Before they are finished.
    pub fn count_overtaken(&mut self, offsets: Range<Offset>) {
        let overtaken = offsets.start..offsets.end.min(self.finished.end());
        self.out_of_order += overtaken.end.since(overtaken.start) - self.finished.count_in(overtaken);
    }

    pub fn truncate(&mut self, offset: Offset) {
        self.truncated += self.finished.cut_from(offset);
        for set in [&mut self.handed, &mut self.repeated, &mut self.dead_lettered, &mut self.accepted] {
            set.cut_from(offset);
        }
        let progress = self.progress.min(offset);
        self.move_to(self.cursor.min(offset));
        self.progress = progress;
    }

    pub fn processed(&self) -> u64 {
        self.finished.len() + self.truncated
    }

    /// Sorts the unfinished records. `readable` includes those that retention has deleted, and `within_reach` is
    /// what is in the log or has been fetched from it.
    pub fn fates(&self, readable: &RangeSet, in_hand: &RangeSet, committed: Offset, within_reach: &RangeSet) -> Fates {
        let open = readable.without(&self.finished).without(&self.dead_lettered);
        let unseen = open.without(&self.handed);
        let skipped = unseen.without(in_hand).without(&within_reach.without(&RangeSet::of(Offset::ZERO..self.cursor)));
        let comes_back = RangeSet::of(committed..Offset::MAX).without(&self.abandoned);
        let lost = open.without(&unseen).without(in_hand).without(&comes_back);
        Fates { pending: open.without(&lost).without(&skipped), lost, skipped }
    }

    /// The same in a share group, where `over` is what the leader will not deliver again.
    pub fn shared_fates(&self, readable: &RangeSet, in_hand: &RangeSet, over: &RangeSet) -> Fates {
        let open = readable.without(&self.finished).without(&self.dead_lettered);
        let gone = open.without(in_hand).without(&open.without(over));
        let skipped = gone.without(&self.handed);
        Fates { pending: open.without(&gone), lost: gone.without(&skipped), skipped }
    }
}
