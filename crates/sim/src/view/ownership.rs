//! Whose each partition is, which the coordinator and its members may see differently.

use super::{Assignee, ConsumerId, GroupId, GroupState, PartId};
use crate::run::Simulation;
use index_vec::{IndexVec, index_vec};

#[derive(Clone, Copy, Default)]
pub(super) struct Ownership {
    pub owner: Option<ConsumerId>,
    pub is_stalled: bool,
    pub origin: Option<ConsumerId>,
    pub target: Option<ConsumerId>,
}

impl Ownership {
    pub fn among(sharers: &[Assignee]) -> Self {
        let best = sharers.iter().min_by_key(|sharer| (!sharer.is_read, sharer.is_stalled));
        let is_stalled = best.is_some_and(|best| best.is_stalled);
        Self { owner: best.map(|best| best.seat.id), is_stalled, ..Self::default() }
    }
}

impl Simulation {
    /// For each partition. It is its owner's from when the coordinator gives it until either side lets go.
    pub(super) fn owners(&self, group: GroupId) -> IndexVec<PartId, Ownership> {
        let group_id = group;
        let group = &self.groups[group];
        let accounts = self.observer.group(group_id);
        let mut owners = index_vec![Ownership::default(); self.cluster.partitions().len()];
        for (id, member) in group.described().members() {
            let consumer = &self.consumers[id.consumer];
            let process = consumer.process();
            let is_absent = process.member != Some(*id);
            let is_stalled = is_absent || process.lost || consumer.frozen_until(self.now()).is_some();
            let is_on_its_way = !member.is_classic()
                || process.offered.is_some()
                || (group.described().state() == GroupState::Stable
                    && process.held_generation < group.described().generation());
            for part in member.holds() {
                if is_absent || process.holding(part).is_some() || (is_on_its_way && member.assigned().contains(&part))
                {
                    owners[part] = Ownership { owner: Some(id.consumer), is_stalled, ..owners[part] };
                }
            }
            member.target().iter().for_each(|&part| owners[part].target = Some(id.consumer));
        }
        for (part, progress) in self.tracked(group_id).filter(|(_, progress)| progress.account.reader.is_some()) {
            owners[part] = Ownership { owner: progress.account.reader, is_stalled: false, ..owners[part] };
        }
        for (part, origin) in
            accounts.owners_before_moves().into_iter().chain(accounts.settled_moves.iter().rev().copied())
        {
            owners[part].origin = Some(origin);
        }
        owners
    }
}
