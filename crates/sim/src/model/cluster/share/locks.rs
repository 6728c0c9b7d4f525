//! How a lock ends: by an acknowledgement, by running out, with its holder's session, or with its leader.

use super::note_share;
use super::partition::{Holder, RecordState};
use crate::model::cluster::{Cluster, set_timer};
use crate::model::facts::{ShareFact, Unlocked, Unlocking};
use crate::model::net::{ClusterTimer, Outbox};
use crate::protocol::{AcknowledgeType, Acknowledgement, BrokerId, ErrorCode, GroupId, PartId, Refusals};
use crate::time::Micros;
use std::collections::BTreeSet;

/// When a write to `__share_group_state` that begins now is done.
fn stored_at(out: &Outbox) -> Micros {
    out.now + 2 * out.latency
}

impl Cluster {
    pub(super) fn take_acknowledgements(
        &mut self,
        id: GroupId,
        (holder, broker): (Holder, BrokerId),
        said: &[Acknowledgement],
        out: &mut Outbox,
    ) -> Refusals {
        let mut refusals = Refusals::new();
        for part in BTreeSet::from_iter(said.iter().map(|said| said.part)) {
            let own = || said.iter().filter(move |said| said.part == part);
            let group = &self.share_groups[&id];
            let is_held = group.partitions.get(&part).is_some_and(|shared| shared.is_held_by(holder, own()));
            let is_allowed = group.config.allows_renewal || own().all(|said| said.kind != AcknowledgeType::Renew);
            if self.live_leader(part) != Some(broker) {
                refusals.push((part, ErrorCode::NotLeaderOrFollower));
            } else if is_held && is_allowed {
                let unlocked = own().flat_map(|said| self.take_acknowledgement(id, said, out)).collect();
                self.store_unlocked(id, part, unlocked, out);
            } else {
                refusals.push((part, ErrorCode::InvalidRecordState));
            }
        }
        refusals
    }

    fn take_acknowledgement(&mut self, id: GroupId, said: &Acknowledgement, out: &mut Outbox) -> Vec<Unlocked> {
        let group = self.share_group(id);
        let shared = group.partitions.get_mut(&said.part).expect("it holds records there");
        if said.kind != AcknowledgeType::Renew {
            return shared.acknowledge(said, group.config.delivery_limit, stored_at(out));
        }
        for records in shared.carve(said.offsets.clone()) {
            if let Some(holder) = records.state.holder() {
                records.state =
                    RecordState::Acquired { holder, since: out.now, until: out.now + group.config.lock_duration };
                note_share(
                    id,
                    said.part,
                    ShareFact::Renewed { by: holder.consumer(), offsets: records.offsets.clone() },
                    out,
                );
            }
        }
        self.watch_locks(id, said.part, out);
        Vec::new()
    }

    /// Ends the locks that `is_over` picks, as far as the group has any there.
    fn unlock_where(
        &mut self,
        (id, part): (GroupId, PartId),
        is_over: impl Fn(RecordState) -> bool,
        cause: Unlocking,
        available_from: Micros,
    ) -> Vec<Unlocked> {
        let group = self.share_group(id);
        let limit = group.config.delivery_limit;
        let shared = group.partitions.get_mut(&part);
        shared.map(|shared| shared.unlock_where(is_over, cause, limit, available_from)).unwrap_or_default()
    }

    fn store_unlocked(&mut self, id: GroupId, part: PartId, unlocked: Vec<Unlocked>, out: &mut Outbox) {
        let has_dead_letter_topic = self.share_groups[&id].config.dead_letter_topic.is_some();
        let Some(shared) = self.share_group(id).partitions.get_mut(&part).filter(|_| !unlocked.is_empty()) else {
            return;
        };
        shared.store();
        if let Some(first) = unlocked.iter().find(|records| records.is_archived && has_dead_letter_topic) {
            shared.store_archived(first.offsets.start);
        }
        set_timer(stored_at(out), ClusterTimer::ShareStateStored(id, part), out);
        for records in unlocked {
            let archived = records.is_archived.then(|| records.offsets.clone());
            note_share(id, part, ShareFact::Unlocked(records), out);
            if let Some(offsets) = archived {
                self.write_dead_letters(id, part, offsets, out);
            }
        }
    }

    /// A release that leaves the start offset where it is wakes nobody. A waiting fetch finds the record when its
    /// time is up.
    pub(in crate::model::cluster) fn on_share_state_stored(&mut self, id: GroupId, part: PartId, out: &mut Outbox) {
        if self.share_group(id).partitions.get_mut(&part).is_some_and(|shared| shared.advance()) {
            self.serve_held_fetches(id, part, out);
        }
    }

    pub(super) fn watch_locks(&mut self, id: GroupId, part: PartId, out: &mut Outbox) {
        if let Some(shared) = self.share_group(id).partitions.get_mut(&part)
            && let Some(due) = shared.next_expiry().filter(|&due| shared.checked_at.is_none_or(|at| due < at))
        {
            shared.checked_at = Some(due);
            set_timer(due, ClusterTimer::ExpireLocks(id, part), out);
        }
    }

    pub(in crate::model::cluster) fn expire_locks(&mut self, id: GroupId, part: PartId, out: &mut Outbox) {
        let now = out.now;
        let shared = self.share_group(id).partitions.get_mut(&part);
        if shared.and_then(|shared| shared.checked_at.take_if(|at| *at == now)).is_none() {
            return;
        }
        let has_run_out = |state| matches!(state, RecordState::Acquired { until, .. } if until <= now);
        let expired = self.unlock_where((id, part), has_run_out, Unlocking::Expired, now);
        if !expired.is_empty() {
            self.store_unlocked(id, part, expired, out);
            self.serve_held_fetches(id, part, out);
        }
        self.watch_locks(id, part, out);
    }

    pub(super) fn release_all_of(&mut self, id: GroupId, (holder, broker): (Holder, BrokerId), out: &mut Outbox) {
        let parts = self.share_groups[&id].partitions.keys().copied();
        for part in parts.filter(|&part| self.live_leader(part) == Some(broker)).collect::<Vec<_>>() {
            let is_its = |state: RecordState| state.holder() == Some(holder);
            let released = self.unlock_where((id, part), is_its, Unlocking::SessionClosed, stored_at(out));
            self.store_unlocked(id, part, released, out);
        }
    }

    /// The partition has lost its leader, and with it whatever had not been stored.
    pub(in crate::model::cluster) fn forget_locks(&mut self, part: PartId, out: &mut Outbox) {
        let is_deleted = self.topics[self.partitions[part].topic].removed;
        for id in self.share_group_ids() {
            for records in self.unlock_where((id, part), |_| !is_deleted, Unlocking::LeaderChanged, out.now) {
                note_share(id, part, ShareFact::Unlocked(records), out);
            }
            let partitions = &mut self.share_group(id).partitions;
            match partitions.get_mut(&part) {
                Some(shared) if shared.stored_start().is_some() && !is_deleted => shared.forget_undelivered(),
                _ => _ = partitions.remove(&part),
            }
        }
    }
}
