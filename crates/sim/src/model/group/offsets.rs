//! Committed offsets: accepting, storing, reading, resetting and expiring them.

use super::watch::Committed;
use super::{GroupError, GroupState, GroupTimer, MemberId, Reply};
use crate::config::CommitStyle;
use crate::model::consumer::Commit;
use crate::model::ledger::ReadLedger;
use crate::model::output::{Happening, Tone};
use crate::model::queue::Event;
use crate::model::{ConsumerId, GroupId, Key, Life, Offset, PartId, World};
use crate::msg;
use crate::scenario::plan::{Destination, Target};

/// A partition, the offset to resume from, and the era of the log that it refers to.
pub(in crate::model) type Mark = (PartId, Offset, usize);

/// Commits in the group's partition of `__consumer_offsets` that are not yet replicated.
#[derive(Clone)]
pub(super) struct PendingWrite {
    pub end: Offset,
    marks: Vec<Mark>,
    consumer: Option<ConsumerId>,
    asker: Option<(MemberId, Life, Commit)>,
}

impl World {
    pub(super) fn start_from(&mut self, id: GroupId, part: PartId, offset: Offset) {
        let (at, log) = (self.now, &self.partitions[part].log);
        let (era, start) = (log.cuts.len(), offset.min(log.end));
        let slot = self.slot_mut(id, part);
        (slot.committed, slot.ledger) = (Some(Committed { offset, at, era }), ReadLedger::starting_at(start));
    }

    pub(super) fn on_commit(&mut self, id: GroupId, member: MemberId, life: Life, generation: i32, commit: Commit) {
        if let Err(error) = self.check_commit(id, member, generation, &commit) {
            return self.reply(member, life, Reply::Commit(commit, Err(error)));
        }
        if !self.groups[id].roll.modern {
            self.renew_session(id, member);
        }
        let marks = commit.marks.clone();
        match commit.transaction {
            Some((transaction, _)) => {
                self.transactions[transaction].offsets = Some((id, marks));
                self.begin_transaction(transaction);
                self.reply(member, life, Reply::Commit(commit, Ok(())));
            }
            None => self.store_offsets(id, Some(member.consumer), &marks, Some((member, life, commit))),
        }
    }

    /// The coordinator checks who is asking, never whether the offsets make sense.
    fn check_commit(&self, id: GroupId, member: MemberId, generation: i32, commit: &Commit) -> Result<(), GroupError> {
        let group = &self.groups[id];
        if commit.transaction.is_some_and(|(transaction, epoch)| !self.transactions[transaction].accepts(epoch)) {
            return Err(GroupError::FencedProducer);
        }
        if generation < 0 && group.roll.members.is_empty() && commit.transaction.is_none() {
            return Ok(());
        }
        let known = self.check_member(id, member, (!group.roll.modern).then_some(generation))?;
        if group.roll.state == GroupState::CompletingRebalance && commit.transaction.is_none() {
            return Err(GroupError::RebalanceInProgress);
        }
        // An older epoch will do for partitions that the member has held since then.
        let held_since = |mark: &Mark| {
            group
                .slot(mark.0)
                .and_then(|slot| slot.holder)
                .is_some_and(|(holder, since)| holder == member && since <= generation)
        };
        let current = generation == known.epoch || (generation < known.epoch && commit.marks.iter().all(held_since));
        if group.roll.modern && (known.away || !current) { Err(GroupError::StaleEpoch) } else { Ok(()) }
    }

    /// Appends to the group's partition. The offsets count once that is replicated.
    pub(in crate::model) fn store_offsets(
        &mut self,
        id: GroupId,
        consumer: Option<ConsumerId>,
        marks: &[Mark],
        asker: Option<(MemberId, Life, Commit)>,
    ) {
        let home = self.groups[id].home;
        if asker.is_none() {
            // A transaction's offsets were replicated before it ended, and a reset is made to take effect at once.
            let first = self.partitions[home].log.end;
            self.apply_marks(id, consumer, marks, first);
        }
        let log = &mut self.partitions[home].log;
        if !marks.is_empty() {
            log.push(marks.len() as u64, Key::UNKNOWN, None, self.now);
        }
        let end = log.end;
        if asker.is_some() {
            self.groups[id].writes.push_back(PendingWrite { end, marks: marks.to_vec(), consumer, asker });
        }
        self.after_append(home);
        self.apply_writes(id);
        if !self.groups[id].writes.is_empty() {
            self.queue.at(self.now + self.cluster.commit_timeout, Event::GroupTimer(id, GroupTimer::Write(end)));
        }
    }

    pub(super) fn apply_writes(&mut self, id: GroupId) {
        let replicated = self.partitions[self.groups[id].home].high_watermark;
        while self.groups[id].writes.front().is_some_and(|write| write.end <= replicated) {
            let Some(write) = self.groups[id].writes.pop_front() else { break };
            self.apply_marks(id, write.consumer, &write.marks, write.end - write.marks.len() as u64);
            if let Some((member, life, commit)) = write.asker {
                self.reply(member, life, Reply::Commit(commit, Ok(())));
            }
        }
    }

    fn apply_marks(&mut self, id: GroupId, consumer: Option<ConsumerId>, marks: &[Mark], first: Offset) {
        self.groups[id].totals.commits += 1;
        for (&(part, offset, era), log_offset) in marks.iter().zip(first..) {
            if self.topics[self.partitions[part].topic].removed {
                continue;
            }
            let at = self.now;
            let before = self.slot_mut(id, part).committed.replace(Committed { offset, at, era });
            self.trace(id, part, consumer, Happening::Committed { offset, log_offset });
            if let Some((consumer, before)) = consumer.zip(before.filter(|before| before.offset > offset)) {
                let message = msg!("event.rewound", partition = self.label(part), from = before.offset, to = offset);
                self.say_of(consumer, Tone::Trouble, message);
            }
        }
    }

    /// Tells those who wait on writes up to `end` that they have failed. The writes may still be replicated.
    pub(super) fn give_up_writes(&mut self, id: GroupId, end: Offset) {
        let waiting = self.groups[id].writes.iter_mut().filter(|write| write.end <= end);
        for (member, life, commit) in waiting.filter_map(|write| write.asker.take()).collect::<Vec<_>>() {
            self.reply(member, life, Reply::Commit(commit, Err(GroupError::Unavailable)));
        }
    }

    pub(super) fn on_fetch_offsets(
        &mut self,
        id: GroupId,
        member: MemberId,
        life: Life,
        parts: &[PartId],
    ) -> Result<(), GroupError> {
        let group = &self.groups[id];
        let in_transactions =
            self.transactions.iter().filter_map(|t| t.offsets.as_ref()).filter(|offsets| offsets.0 == id);
        let mut unsettled =
            in_transactions.flat_map(|offsets| &offsets.1).chain(group.writes.iter().flat_map(|w| &w.marks));
        if unsettled.any(|mark| parts.binary_search(&mark.0).is_ok()) {
            return Err(GroupError::Unavailable);
        }
        let committed = |part: PartId| group.slot(part)?.committed.map(|committed| (committed.offset, committed.era));
        let offsets = parts.iter().map(|&part| (part, committed(part))).collect();
        self.reply(member, life, Reply::Offsets(Ok(offsets)));
        Ok(())
    }

    pub(in crate::model) fn targeted(&self, target: Target) -> Vec<PartId> {
        let parts = self.topics[target.topic].partitions.iter().copied();
        parts.filter(|&part| target.partition.is_none_or(|number| self.partitions[part].number == number)).collect()
    }

    /// The offset that a reset or a seek means, or none for a shift without anything to shift from.
    pub(in crate::model) fn destination(&self, part: PartId, to: Destination, from: Option<Offset>) -> Option<Offset> {
        let partition = &self.partitions[part];
        let offset = match to {
            Destination::Earliest => 0,
            Destination::Latest => Offset::MAX,
            Destination::Offset(offset) => offset,
            Destination::Shift(by) => from?.saturating_add_signed(by),
            Destination::Ago(ago) => partition.log.offset_at(self.now.saturating_sub(ago)),
        };
        Some(offset.min(partition.high_watermark).max(partition.log.start))
    }

    /// `kafka-consumer-groups --reset-offsets --execute`.
    pub(super) fn reset_offsets(&mut self, id: GroupId, target: Target) {
        let group = &self.groups[id];
        let mark = |part: PartId| {
            let from = group.slot(part).and_then(|slot| slot.committed).map(|committed| committed.offset);
            Some((part, self.destination(part, target.to, from)?, self.partitions[part].log.cuts.len()))
        };
        let marks: Option<Vec<Mark>> = self.targeted(target).into_iter().map(mark).collect();
        let refusal = match &marks {
            _ if self.live_leader(group.home).is_none() => msg!("event.reset_unreachable"),
            _ if !group.roll.members.is_empty() => msg!("event.reset_refused", state = group.roll.state.name()),
            None => msg!("event.shift_refused"),
            Some(marks) => {
                let steps: Vec<String> =
                    marks.iter().map(|mark| format!("{}→{}", self.label(mark.0), mark.1)).collect();
                self.say(Some(id), Tone::Action, msg!("event.offsets_reset", moves = steps));
                marks.iter().for_each(|&(part, offset, _)| self.move_cursor(id, part, None, offset, "why.reset"));
                let roll = &mut self.groups[id].roll;
                roll.state = if roll.state == GroupState::Dead { GroupState::Empty } else { roll.state };
                return self.store_offsets(id, None, marks, None);
            }
        };
        self.say(Some(id), Tone::Trouble, refusal);
    }

    /// Notes in the ledger that the group will next read this partition at `to`.
    pub(in crate::model) fn move_cursor(
        &mut self,
        id: GroupId,
        part: PartId,
        by: Option<ConsumerId>,
        to: Offset,
        why: &'static str,
    ) {
        let external = by.is_some_and(|consumer| self.consumers[consumer].config.app.commit == CommitStyle::External);
        let slot = self.slot_mut(id, part);
        let from = slot.ledger.cursor;
        slot.ledger.move_to(to);
        if external && why == "why.seek" {
            slot.stored = Some(to);
        }
        if why == "why.reset" {
            slot.released = why;
        }
        if from != to {
            self.trace(id, part, by, Happening::Moved { from, to, why });
        }
    }

    pub(in crate::model) fn expire_offsets(&mut self, id: GroupId) {
        let group = &self.groups[id];
        let (empty, retention) = (group.roll.members.is_empty(), self.cluster.offsets_retention);
        if group.removed || self.live_leader(group.home).is_none() {
            return;
        }
        let is_read = |part: PartId| {
            group.roll.members.values().any(|m| m.config().app.topics.contains(&self.partitions[part].topic))
        };
        let has_expired = |part: PartId, committed: Committed| {
            let since = group.empty_since.filter(|_| empty && !group.roll.modern).unwrap_or(committed.at);
            self.now - since >= retention && !is_read(part)
        };
        let expired = group.tracked().filter(|&(part, slot)| slot.committed.is_some_and(|c| has_expired(part, c)));
        let expired: Vec<PartId> = expired.map(|(part, _)| part).collect();
        let has_been_used = group.roll.generation > 0 || !expired.is_empty();
        if !expired.is_empty() {
            self.say(Some(id), Tone::Trouble, msg!("event.offsets_expired", partitions = self.labels(&expired)));
        }
        for part in expired {
            let slot = self.slot_mut(id, part);
            (slot.committed, slot.released) = (None, "why.expired");
        }
        let is_forming = self.groups[id].join_phase.is_some();
        if empty && has_been_used && !is_forming && self.groups[id].tracked().all(|(_, slot)| slot.committed.is_none())
        {
            self.groups[id].roll = super::Roll { state: GroupState::Dead, ..super::Roll::empty() };
        }
    }
}
