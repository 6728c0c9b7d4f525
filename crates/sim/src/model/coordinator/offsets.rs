//! Committed offsets: accepting, storing, reading, resetting and expiring them.

use super::{Coordinator, Group, Outcome};
use crate::model::facts::{GroupFact, ResetRefusal};
use crate::model::net::{ClusterNotice, CoordinatorTimer, Notice, Outbox, ReplyTo};
use crate::protocol::{
    Api, Committed, ConsumerId, ErrorCode, GroupProtocol, GroupState, Membership, Offset, PartId, PartitionOffset,
    ProducerEpoch, Response, Topics, TransactionId,
};
use crate::time::Micros;
use index_vec::IndexVec;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

#[derive(Clone, Default)]
pub(super) struct Offsets {
    by_partition: IndexVec<PartId, Option<Committed>>,
    /// Waiting to hear where in the group's partition of `__consumer_offsets` they went.
    appending: VecDeque<Write>,
    /// Waiting for the high watermark to reach their ends.
    replicating: VecDeque<(Offset, Write)>,
    /// Waiting for the transaction coordinator's word.
    verifying: VecDeque<(Membership, TransactionId, Write)>,
    /// Waiting for their transactions' markers.
    in_transactions: BTreeMap<TransactionId, Write>,
}

#[derive(Clone)]
struct Write {
    offsets: Vec<PartitionOffset>,
    by: Option<ConsumerId>,
    reply_to: Option<ReplyTo>,
}

impl Offsets {
    fn set(&mut self, PartitionOffset { part, offset, epoch }: PartitionOffset, at: Micros) -> Option<Committed> {
        if self.by_partition.len() <= part {
            self.by_partition.resize(part.index() + 1, None);
        }
        self.by_partition[part].replace(Committed { offset, epoch, at })
    }

    pub fn preload(&mut self, offsets: &[PartitionOffset], now: Micros) {
        for &offset in offsets {
            self.set(offset, now);
        }
    }

    pub fn truncate(&mut self, end: Offset) {
        self.replicating.retain(|(write_end, _)| *write_end <= end);
    }

    /// The writes may still be replicated.
    pub fn forget_requests(&mut self) {
        self.replicating.iter_mut().for_each(|(_, write)| write.reply_to = None);
    }

    pub fn forget_deleted(&mut self, topics: &Topics) {
        for (part, committed) in self.by_partition.iter_mut_enumerated() {
            committed.take_if(|_| !topics.has(part));
        }
    }
}

impl Group {
    /// The coordinator checks who is asking, never whether the offsets make sense.
    fn check_commit(&self, from: &Membership, offsets: &[PartitionOffset]) -> Outcome {
        if self.protocol == GroupProtocol::Classic {
            return self.current(from).map(drop);
        }
        let member = self.members.get(&from.member).ok_or(ErrorCode::UnknownMemberId)?;
        // An older epoch will do for partitions that the member has held since then.
        let has_held = |offset: &PartitionOffset| {
            self.holders.get(&offset.part).is_some_and(|&(id, since)| id == from.member && since <= from.generation)
        };
        let is_current =
            from.generation == member.epoch || (from.generation < member.epoch && offsets.iter().all(has_held));
        let stale = if member.is_classic() { ErrorCode::IllegalGeneration } else { ErrorCode::StaleMemberEpoch };
        if is_current && !member.is_away { Ok(()) } else { Err(stale) }
    }
}

impl Coordinator {
    pub fn committed(&self, part: PartId) -> Option<Committed> {
        self.offsets.by_partition.get(part).copied().flatten()
    }

    pub fn all_committed(&self) -> impl Iterator<Item = (PartId, Committed)> {
        self.offsets.by_partition.iter_enumerated().filter_map(|(part, committed)| Some((part, (*committed)?)))
    }

    pub(super) fn on_commit(
        &mut self,
        reply_to: ReplyTo,
        from: &Membership,
        offsets: &[PartitionOffset],
        out: &mut Outbox,
    ) -> Outcome {
        // Anyone may commit for a group without members.
        if from.generation >= 0 || !self.group.members.is_empty() {
            self.group.check_commit(from, offsets)?;
            if self.group.state == GroupState::CompletingRebalance {
                return Err(ErrorCode::RebalanceInProgress);
            }
            self.count_as_heartbeat(from, out);
        }
        if self.group.state == GroupState::Dead {
            self.enter(GroupState::Empty, out);
        }
        self.append(Write { offsets: offsets.to_vec(), by: Some(from.member.consumer), reply_to: Some(reply_to) }, out);
        Ok(())
    }

    fn count_as_heartbeat(&mut self, from: &Membership, out: &mut Outbox) {
        if self.group.protocol == GroupProtocol::Classic && self.group.members.contains_key(&from.member) {
            self.renew_session(from.member, out);
        }
    }

    pub(super) fn on_transactional_commit(
        &mut self,
        reply_to: ReplyTo,
        from: &Membership,
        offsets: &[PartitionOffset],
        producer: ProducerEpoch,
        out: &mut Outbox,
    ) {
        let write = Write { offsets: offsets.to_vec(), by: Some(from.member.consumer), reply_to: Some(reply_to) };
        self.offsets.verifying.push_back((from.clone(), producer.transaction, write));
        out.notify(Notice::Cluster(self.id, ClusterNotice::AddOffsetsToTxn(producer)));
    }

    pub(super) fn on_verified(&mut self, may_write: bool, out: &mut Outbox) {
        let (from, transaction, mut write) = self.offsets.verifying.pop_front().expect("it asked first");
        let outcome = match may_write {
            // A transaction may leave out who is asking, whether or not the group has members.
            true if from.member_id.is_empty() => Ok(()),
            true => self.group.check_commit(&from, &write.offsets),
            false => Err(ErrorCode::InvalidProducerEpoch),
        };
        let reply_to = write.reply_to.take().expect("a request brought it");
        if let Err(error) = outcome {
            return out.respond(reply_to, Response::Error(Api::TxnOffsetCommit, error));
        }
        self.count_as_heartbeat(&from, out);
        self.offsets.in_transactions.insert(transaction, write);
        out.respond(reply_to, Response::Done(Api::TxnOffsetCommit));
    }

    pub(super) fn on_marker(&mut self, transaction: TransactionId, commits: bool, out: &mut Outbox) {
        if let Some(write) = self.offsets.in_transactions.remove(&transaction).filter(|_| commits) {
            self.append(write, out);
        }
    }

    fn append(&mut self, write: Write, out: &mut Outbox) {
        out.notify(Notice::Cluster(self.id, ClusterNotice::Append(write.offsets.len() as u64)));
        self.offsets.appending.push_back(write);
    }

    pub(super) fn on_appended(&mut self, base: Offset, out: &mut Outbox) {
        let write = self.offsets.appending.pop_front().expect("it asked first");
        // A transaction's offsets were replicated before it ended, and a reset is made to take effect at once.
        if write.reply_to.is_none() {
            return self.apply(write, base, out);
        }
        let end = base + write.offsets.len() as u64;
        self.offsets.replicating.push_back((end, write));
        self.set_timer(out.now + self.config.commit_timeout, CoordinatorTimer::Write(end), out);
    }

    pub(super) fn on_high_watermark(&mut self, offset: Offset, out: &mut Outbox) {
        while self.offsets.replicating.front().is_some_and(|&(end, _)| end <= offset)
            && let Some((end, write)) = self.offsets.replicating.pop_front()
        {
            let base = end - write.offsets.len() as u64;
            self.apply(write, base, out);
        }
    }

    fn apply(&mut self, Write { mut offsets, by, reply_to }: Write, base: Offset, out: &mut Outbox) {
        offsets.retain(|offset| self.topics.has(offset.part));
        for &new in &offsets {
            let old = self.offsets.set(new, out.now);
            if let Some((by, old)) = by.zip(old.filter(|old| old.offset > new.offset)) {
                self.note(GroupFact::CommitRewound { by, part: new.part, from: old.offset, to: new.offset }, out);
            }
        }
        self.note(GroupFact::OffsetsStored { by, base, offsets }, out);
        if let Some(reply_to) = reply_to {
            out.respond(reply_to, Response::Done(Api::OffsetCommit));
        }
    }

    /// Tells those who wait on writes up to `end` that they have failed. The writes may still be replicated.
    pub(super) fn give_up_writes(&mut self, end: Offset, error: ErrorCode, out: &mut Outbox) {
        for (_, write) in self.offsets.replicating.iter_mut().take_while(|(write_end, _)| *write_end <= end) {
            if let Some(reply_to) = write.reply_to.take() {
                out.respond(reply_to, Response::Error(Api::OffsetCommit, error));
            }
        }
    }

    pub(super) fn on_offset_fetch(&mut self, reply_to: ReplyTo, parts: &[PartId], out: &mut Outbox) -> Outcome {
        let unsettled = self.offsets.replicating.iter().map(|(_, write)| write);
        let mut unsettled = unsettled.chain(self.offsets.in_transactions.values()).flat_map(|write| &write.offsets);
        if unsettled.any(|offset| parts.binary_search(&offset.part).is_ok()) {
            return Err(ErrorCode::UnstableOffsetCommit);
        }
        out.respond(reply_to, Response::OffsetFetch(parts.iter().map(|&part| (part, self.committed(part))).collect()));
        Ok(())
    }

    pub(super) fn reset_offsets(&mut self, offsets: Option<Vec<PartitionOffset>>, out: &mut Outbox) {
        let refusal = match offsets {
            _ if self.host.is_none() => ResetRefusal::NoCoordinator,
            _ if !self.group.members.is_empty() => ResetRefusal::Active(self.group.state),
            None => ResetRefusal::NothingToShift,
            Some(offsets) => {
                self.note(GroupFact::OffsetsReset(offsets.clone()), out);
                if self.sharing.is_some() {
                    return self.start_sharing_at(&offsets, out);
                }
                if self.group.state == GroupState::Dead {
                    self.enter(GroupState::Empty, out);
                }
                return self.append(Write { offsets, by: None, reply_to: None }, out);
            }
        };
        self.note(GroupFact::ResetRefused(refusal), out);
    }

    pub(super) fn schedule_expiry(&self, out: &mut Outbox) {
        let at = (out.now + 1).next_multiple_of(self.config.offsets_check_interval);
        self.set_timer(at, CoordinatorTimer::ExpireOffsets, out);
    }

    pub(super) fn expire_offsets(&mut self, out: &mut Outbox) {
        if self.host.is_none() {
            return;
        }
        let group = &self.group;
        let is_empty = group.members.is_empty();
        let empty_since = self.empty_since.filter(|_| is_empty && group.protocol == GroupProtocol::Classic);
        let subscribed: BTreeSet<_> = group.members.values().flat_map(|member| &member.terms().topics).collect();
        let has_expired = |&(part, committed): &(PartId, Committed)| {
            out.now - empty_since.unwrap_or(committed.at) >= self.config.offsets_retention
                && !subscribed.contains(&self.topics.places[part].0)
        };
        let expired: Vec<PartId> = self.all_committed().filter(has_expired).map(|(part, _)| part).collect();
        let has_been_used = group.generation > 0 || !expired.is_empty();
        for &part in &expired {
            self.offsets.by_partition[part] = None;
        }
        if !expired.is_empty() {
            self.note(GroupFact::OffsetsExpired(expired), out);
        }
        if is_empty && has_been_used && self.group.join_phase.is_none() && self.all_committed().next().is_none() {
            self.group = Group::default();
            self.enter(GroupState::Dead, out);
        }
    }
}
