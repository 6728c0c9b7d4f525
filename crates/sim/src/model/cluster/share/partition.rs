//! One share group's records in one partition: who holds each, and how often it has been delivered.

use crate::model::facts::{Unlocked, Unlocking};
use crate::model::net::Address;
use crate::protocol::{AcknowledgeType, Acknowledgement, ConsumerId, Offset};
use crate::time::Micros;
use std::ops::Range;

/// The process that a lock was given to. A later one of the same consumer is another member.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Holder(pub(super) Address);

impl Holder {
    pub fn consumer(self) -> ConsumerId {
        self.0.consumer()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RecordState {
    /// A released record is not handed out before its release has been stored.
    Available {
        from: Micros,
    },
    Acquired {
        holder: Holder,
        since: Micros,
        until: Micros,
    },
    Acknowledged,
    Archived,
}

impl RecordState {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Acknowledged | Self::Archived)
    }

    pub fn holder(self) -> Option<Holder> {
        if let Self::Acquired { holder, .. } = self { Some(holder) } else { None }
    }
}

/// Consecutive records in the window that have everything in common.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InFlight {
    pub offsets: Range<Offset>,
    pub state: RecordState,
    pub delivery_count: u64,
    /// The records that were first acquired together with these, which are redelivered together.
    pub(super) batch: Range<Offset>,
}

impl InFlight {
    pub fn len(&self) -> u64 {
        self.offsets.end - self.offsets.start
    }

    pub(super) fn is_available(&self, now: Micros) -> bool {
        matches!(self.state, RecordState::Available { from } if from <= now)
    }

    /// Ends its lock. `stored_at` is when the group's state will say so.
    fn unlock(&mut self, cause: Unlocking, delivery_limit: u64, stored_at: Micros) -> Option<Unlocked> {
        let holder = self.state.holder()?.consumer();
        let delivery_count = self.delivery_count;
        self.state = match cause {
            Unlocking::Accepted => RecordState::Acknowledged,
            Unlocking::Rejected => RecordState::Archived,
            Unlocking::LeaderChanged => {
                // A delivery is stored only when it ends.
                self.delivery_count -= 1;
                RecordState::Available { from: stored_at }
            }
            _ if delivery_count >= delivery_limit => RecordState::Archived,
            _ => RecordState::Available { from: stored_at },
        };
        let is_archived = self.state == RecordState::Archived;
        Some(Unlocked { holder, offsets: self.offsets.clone(), delivery_count, cause, is_archived })
    }
}

#[derive(Clone)]
pub(crate) struct SharePartition {
    /// The share-partition start offset. Everything before it is finished.
    start: Offset,
    /// The window, from `start` on and without a gap.
    pub(super) window: Vec<InFlight>,
    /// The start offset in `__share_group_state`, which a write gives as it was before that write.
    stored_start: Option<Offset>,
    /// One timer serves every lock.
    pub(super) checked_at: Option<Micros>,
}

/// Others may look, and only the leader can change what they see.
impl SharePartition {
    pub fn start(&self) -> Offset {
        self.start
    }

    pub fn stored_start(&self) -> Option<Offset> {
        self.stored_start
    }

    /// One past the share-partition end offset.
    pub fn end(&self) -> Offset {
        self.window.last().map_or(self.start, |last| last.offsets.end)
    }

    pub fn window(&self) -> &[InFlight] {
        &self.window
    }

    pub fn at(&self, offset: Offset) -> Option<&InFlight> {
        self.within(offset..offset + 1).first()
    }

    /// Those that have any of these offsets.
    pub fn within(&self, offsets: Range<Offset>) -> &[InFlight] {
        &self.window[self.places(offsets)]
    }

    /// The records from the start offset up to `end` that are not finished. Negative if the log has been cut.
    pub fn lag(&self, end: Offset) -> i64 {
        let finished: u64 = self.window.iter().filter(|records| records.state.is_final()).map(InFlight::len).sum();
        end.0 as i64 - (self.start + finished).0 as i64
    }

    fn places(&self, offsets: Range<Offset>) -> Range<usize> {
        let first = self.window.partition_point(|records| records.offsets.end <= offsets.start);
        first..self.window.partition_point(|records| records.offsets.start < offsets.end).max(first)
    }
}

impl SharePartition {
    /// Where `share.auto.offset.reset` says, which is not stored before something else is.
    pub(super) fn provisional(start: Offset) -> Self {
        Self { start, window: Vec::new(), stored_start: None, checked_at: None }
    }

    pub(super) fn stored(start: Offset) -> Self {
        Self { stored_start: Some(start), ..Self::provisional(start) }
    }

    /// Exactly these offsets, as far as the window has them.
    pub(super) fn carve(&mut self, offsets: Range<Offset>) -> &mut [InFlight] {
        for edge in [offsets.start, offsets.end] {
            let place = self.window.partition_point(|records| records.offsets.end <= edge);
            if let Some(records) = self.window.get_mut(place).filter(|records| records.offsets.start < edge) {
                let rest = InFlight { offsets: edge..records.offsets.end, ..records.clone() };
                records.offsets.end = edge;
                self.window.insert(place + 1, rest);
            }
        }
        let places = self.places(offsets);
        &mut self.window[places]
    }

    /// Whether it may say all this. Nobody minds what it says about records that the start offset has passed.
    pub(super) fn is_held_by<'a>(&self, holder: Holder, mut said: impl Iterator<Item = &'a Acknowledgement>) -> bool {
        said.all(|Acknowledgement { offsets, .. }| {
            let is_held = |records: &InFlight| records.state.holder() == Some(holder);
            offsets.end <= self.end() && self.within(offsets.clone()).iter().all(is_held)
        })
    }

    /// For anything but a renewal.
    pub(super) fn acknowledge(&mut self, said: &Acknowledgement, limit: u64, stored_at: Micros) -> Vec<Unlocked> {
        let cause = match said.kind {
            AcknowledgeType::Accept => Unlocking::Accepted,
            AcknowledgeType::Release => Unlocking::Released,
            AcknowledgeType::Reject => Unlocking::Rejected,
            AcknowledgeType::Renew => unreachable!("a renewal ends no lock"),
        };
        self.carve(said.offsets.clone())
            .iter_mut()
            .filter_map(|records| records.unlock(cause, limit, stored_at))
            .collect()
    }

    pub(super) fn unlock_where(
        &mut self,
        is_over: impl Fn(RecordState) -> bool,
        cause: Unlocking,
        limit: u64,
        stored_at: Micros,
    ) -> Vec<Unlocked> {
        let over = self.window.iter_mut().filter(|records| is_over(records.state));
        over.filter_map(|records| records.unlock(cause, limit, stored_at)).collect()
    }

    /// The leader learns of retention only when it finds nothing to read here.
    pub(super) fn next_fetch_offset(&self) -> Offset {
        let available = self.window.iter().find(|records| matches!(records.state, RecordState::Available { .. }));
        available.map_or(self.end(), |records| records.offsets.start)
    }

    pub(super) fn next_expiry(&self) -> Option<Micros> {
        let until = |records: &InFlight| {
            if let RecordState::Acquired { until, .. } = records.state { Some(until) } else { None }
        };
        self.window.iter().filter_map(until).min()
    }

    pub(super) fn store(&mut self) {
        self.stored_start = Some(self.start);
    }

    /// A second write follows a record's dead letter, and by then the start offset may have come as far as that record.
    pub(super) fn store_archived(&mut self, offset: Offset) {
        let open = self.window.iter().find(|records| !records.state.is_final());
        self.stored_start = Some(open.map_or(offset, |records| records.offsets.start.min(offset)));
    }

    /// Moves the start offset over what is finished, and says whether it has moved.
    pub(super) fn advance(&mut self) -> bool {
        let finished = self.window.iter().take_while(|records| records.state.is_final()).count();
        if let Some(last) = self.window.drain(..finished).next_back() {
            self.start = last.offsets.end;
        }
        self.window.dedup_by(|next, kept| {
            let is_alike = (next.state, next.delivery_count) == (kept.state, kept.delivery_count);
            let merges = is_alike && (kept.state.is_final() || kept.batch == next.batch);
            if merges {
                kept.offsets.end = next.offsets.end;
            }
            merges
        });
        finished > 0
    }

    /// Retention has deleted the records before `offset`, held or not.
    pub(super) fn skip_to(&mut self, offset: Offset) {
        let deleted = self.carve(self.start..offset).len();
        self.window.drain(..deleted);
        self.start = offset;
        self.advance();
    }

    /// What the next leader reads back does not have the records that were never given up.
    pub(super) fn forget_undelivered(&mut self) {
        let is_known = |records: &InFlight| records.delivery_count > 0 || records.state.is_final();
        self.window.truncate(self.window.iter().rposition(is_known).map_or(0, |last| last + 1));
    }
}
