//! Which of a partition's records a share fetch gets.

use super::partition::{Holder, InFlight, RecordState, SharePartition};
use crate::config::ShareGroupConfig;
use crate::model::cluster::Partition;
use crate::protocol::{AcquireMode, Offset};
use crate::ranges::RangeSet;
use crate::time::Micros;
use std::ops::Range;

/// A fetch, as one partition meets it.
#[derive(Clone, Copy)]
pub(super) struct Demand<'a> {
    pub holder: Holder,
    pub mode: AcquireMode,
    pub max_records: u64,
    pub config: &'a ShareGroupConfig,
    pub now: Micros,
}

impl Demand<'_> {
    /// From this many deliveries on, a batch goes out in ever smaller pieces, so that one bad record does not use up
    /// its neighbours' deliveries.
    fn throttles_from(&self) -> u64 {
        self.config.delivery_limit.div_ceil(2).max(2)
    }

    /// What goes out of one batch's available records, lowest first.
    fn pick(&self, available: &[&InFlight], room: u64) -> Vec<Range<Offset>> {
        let limit = self.config.delivery_limit;
        let mut picked = Vec::new();
        let mut taken = 0;
        let mut most = if self.mode == AcquireMode::RecordLimit { room } else { u64::MAX };
        let mut is_halved = false;
        for &InFlight { offsets, delivery_count, batch, .. } in available {
            let goes_alone = limit > 2 && delivery_count + 1 == limit;
            if taken == most || (goes_alone && taken > 0) {
                break;
            }
            if *delivery_count >= self.throttles_from() && !std::mem::replace(&mut is_halved, true) {
                let piece = ((batch.end - batch.start) >> (delivery_count - self.throttles_from() + 1)).max(1);
                // The broker stops when it has exactly that many, and so not at all if it has more already.
                most = if piece > taken { most.min(piece) } else { most };
            }
            most = if goes_alone { 1 } else { most };
            let count = (offsets.end - offsets.start).min(most - taken);
            picked.push(offsets.start..offsets.start + count);
            taken += count;
        }
        picked
    }
}

impl SharePartition {
    /// Locks what the fetch gets, and returns it with its delivery counts.
    pub(super) fn acquire(&mut self, demand: Demand, partition: &Partition) -> Vec<(Range<Offset>, u64)> {
        loop {
            let chosen = self.choose(demand, partition);
            if chosen.is_empty() {
                return Vec::new();
            }
            let holes = partition.log.holes_for(demand.config.isolation);
            let holder = demand.holder;
            let since = demand.now;
            let mut acquired: Vec<(Range<Offset>, u64)> = Vec::new();
            for offsets in chosen {
                // A real client acknowledges these as gaps, and shows them to nobody.
                for hole in holes.within(offsets.clone()) {
                    self.carve(hole).iter_mut().for_each(|records| records.state = RecordState::Archived);
                }
                for readable in RangeSet::of(offsets).without(holes).iter() {
                    for records in self.carve(readable) {
                        records.state =
                            RecordState::Acquired { holder, since, until: since + demand.config.lock_duration };
                        records.delivery_count += 1;
                        acquired.push((records.offsets.clone(), records.delivery_count));
                    }
                }
            }
            if !acquired.is_empty() {
                return acquired;
            }
            self.advance();
        }
    }

    /// Records that have come back go first, and new ones only while the window has room.
    fn choose(&mut self, demand: Demand, partition: &Partition) -> Vec<Range<Offset>> {
        let visible = partition.visible_end(demand.config.isolation);
        let spare = demand.config.max_locks.saturating_sub(self.end() - self.start());
        let room = if spare > 0 { demand.max_records.min(spare) } else { demand.max_records };
        // After an unclean election the window may reach beyond the log.
        self.carve(visible..visible);
        let is_on_offer = |records: &&InFlight| records.is_available(demand.now) && records.offsets.end <= visible;
        let available: Vec<&InFlight> = self.window.iter().filter(is_on_offer).collect();
        let mut chosen = Vec::new();
        let mut taken = 0;
        for batch in available.chunk_by(|one, next| one.batch == next.batch) {
            let is_throttled = batch.iter().any(|records| records.delivery_count >= demand.throttles_from());
            if taken >= room || (is_throttled && taken > 0) {
                return chosen;
            }
            for offsets in demand.pick(batch, room - taken) {
                taken += offsets.end - offsets.start;
                chosen.push(offsets);
            }
            if is_throttled {
                return chosen;
            }
        }
        let first = self.end();
        if spare > 0 && taken < room && first < visible {
            let wanted = (first + (room - taken)).min(visible);
            let batch = first..partition.log.batch_at(wanted - 1).end.min(visible);
            chosen.push(if demand.mode == AcquireMode::RecordLimit { first..wanted } else { batch.clone() });
            let state = RecordState::Available { from: demand.now };
            self.window.push(InFlight { offsets: batch.clone(), state, delivery_count: 0, batch });
        }
        chosen
    }
}
