//! What has become of a group's records, from its ledger and from where its consumers stand.

use super::Simulation;
use crate::model::cluster::RecordState;
use crate::observer::ledger::Fates;
use crate::protocol::{ConsumerId, GroupId, Offset, PartId};
use crate::ranges::RangeSet;
use index_vec::{IndexVec, index_vec};

impl Simulation {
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
        let group = &self.groups[id];
        let partition = self.cluster.partition(part);
        let Some(progress) = self.progress(id, part) else { return Fates::default() };
        let isolation = group.config.isolation;
        let readable = RangeSet::of(progress.account.ledger.start..partition.visible_end(isolation));
        if group.shares() {
            let readable = readable.without(partition.log.holes_for(isolation));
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
            &readable.without(partition.log.holes_for(isolation)),
            in_hand,
            passed,
            &within_reach,
        )
    }

    /// What a share group has finished with, or has lost to retention before anybody fetched it.
    fn undeliverable(&self, id: GroupId, part: PartId) -> RangeSet {
        let shared = self.cluster.share_partition(id, part);
        let log = &self.cluster.partition(part).log;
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
}
