//! KIP-848: the coordinator computes a target, and each member moves towards it on its own.

use super::{Applicant, GroupError, GroupState, Member, MemberId, Reply, Round, Subscription};
use crate::assign::Assignor;
use crate::message::Message;
use crate::model::output::Tone;
use crate::model::{GroupId, Life, PartId, World};
use crate::msg;
use std::rc::Rc;

fn has(sorted: &[PartId], part: &PartId) -> bool {
    sorted.binary_search(part).is_ok()
}

impl World {
    pub(super) fn on_reconcile(
        &mut self,
        id: GroupId,
        member: MemberId,
        life: Life,
        epoch: i32,
        subscription: &Rc<Subscription>,
    ) -> Result<(), GroupError> {
        if epoch == 0 {
            let twin = self.static_member(id, subscription.instance.as_deref()).filter(|&twin| twin != member);
            if twin
                .map(|twin| &self.groups[id].roll.members[&twin])
                .is_some_and(|twin| twin.config().modern && !twin.away)
            {
                return Err(GroupError::UnreleasedInstance);
            }
            self.upgrade(id);
        } else {
            let known = self.check_member(id, member, None)?;
            // The answer that raised its epoch may have been lost.
            let one_behind =
                epoch == known.previous_epoch && subscription.owned.0.iter().all(|p| has(&known.assigned, p));
            if known.away || (epoch != known.epoch && !one_behind) {
                return Err(GroupError::StaleEpoch);
            }
        }
        let answer = self.admit_and_reconcile(id, member, life, subscription);
        self.reply(member, life, Reply::Reconcile(Ok(answer)));
        Ok(())
    }

    /// Returns the member's epoch and partitions.
    pub(super) fn admit_and_reconcile(
        &mut self,
        id: GroupId,
        member: MemberId,
        life: Life,
        subscription: &Rc<Subscription>,
    ) -> (i32, Vec<PartId>) {
        let twin = || self.static_member(id, subscription.instance.as_deref());
        let existing = if self.groups[id].roll.members.contains_key(&member) { Some(member) } else { twin() };
        let changed = existing.is_none_or(|old| {
            let (old, new) = (self.groups[id].roll.members[&old].config(), &subscription.config);
            old.app.topics != new.app.topics || (old.modern && new.modern && old.assignors != new.assignors)
        });
        if let Some(old) = existing.filter(|&old| old != member) {
            self.replace_member(id, old, member, life, subscription);
        }
        let roll = &mut self.groups[id].roll;
        let known = roll.members.entry(member).or_insert_with(|| Member::new(subscription.clone(), life));
        (known.subscription, known.life, known.away) = (subscription.clone(), life, false);
        let who = &self.consumers[member.consumer].name;
        if changed {
            self.raise_epoch(id, msg!(if existing.is_some() { "cause.rejoined" } else { "cause.joined" }, who = who));
        } else if roll.partitions_changed {
            self.raise_epoch(id, msg!("cause.partitions"));
        }
        if self.groups[id].roll.state != GroupState::Stable {
            self.update_target(id);
            self.reconcile(id, member);
            self.update_modern_state(id);
        }
        self.renew_session(id, member);
        let known = &self.groups[id].roll.members[&member];
        (known.epoch, known.assigned.clone())
    }

    fn raise_epoch(&mut self, id: GroupId, cause: Message) {
        self.groups[id].settled_moves.clear();
        let roll = &mut self.groups[id].roll;
        (roll.generation, roll.partitions_changed, roll.state) = (roll.generation + 1, false, GroupState::Assigning);
        let epoch = roll.generation as u64;
        self.say(Some(id), Tone::Phase, msg!("event.epoch_raised", epoch = epoch, cause = cause));
    }

    fn update_target(&mut self, id: GroupId) {
        let roll = &self.groups[id].roll;
        let too_soon = roll.assigned_at.is_some_and(|at| self.now < at + self.cluster.assignment_interval);
        if roll.assignment_epoch == roll.generation || too_soon {
            return;
        }
        let votes = |assignor| roll.members.values().filter(|member| member.config().assignors == [assignor]).count();
        let assignor = if votes(Assignor::ServerRange) > votes(Assignor::Uniform) {
            Assignor::ServerRange
        } else {
            Assignor::Uniform
        };
        let applicant = |(id, member): (&MemberId, &Member)| Applicant {
            consumer: id.consumer,
            subscription: member.subscription.clone(),
            claim: member.target.clone(),
            generation: -1,
        };
        let members = roll.members.iter().map(applicant).collect();
        let targets = self.assign(id, roll.generation, Round { assignor, members, counts: self.partition_counts() });
        let roll = &mut self.groups[id].roll;
        roll.members.values_mut().zip(targets).for_each(|(member, target)| member.target = target);
        (roll.assignor, roll.assignment_epoch, roll.assigned_at) = (Some(assignor), roll.generation, Some(self.now));
        let leaving =
            roll.members.values().flat_map(|member| member.assigned.iter().filter(|part| !has(&member.target, part)));
        let count = leaving.count();
        let key = if count == 0 { "event.target_takes_nothing" } else { "event.target" };
        let message = msg!(key, epoch = roll.generation as u64, assignor = assignor.name(), count = count);
        self.say(Some(id), Tone::Phase, message);
    }

    /// A member gives up what it must before it advances, and then receives whatever is free.
    fn reconcile(&mut self, id: GroupId, member: MemberId) {
        let epoch = self.groups[id].roll.assignment_epoch;
        let mut known = self.groups[id].roll.members[&member].clone();
        let subscription = known.subscription.clone();
        let still_holds = |parts: &[PartId]| parts.iter().any(|part| has(&subscription.owned.0, part));
        if known.revoking.as_ref().is_some_and(|revoking| still_holds(&revoking.0)) {
            return;
        }
        let (kept, excess): (Vec<PartId>, Vec<PartId>) =
            known.assigned.iter().partition(|part| has(&known.target, part));
        let mut released = known.revoking.take().map(|revoking| revoking.0).unwrap_or_default();
        known.assigned = kept;
        if still_holds(&excess) {
            self.say_of(member.consumer, Tone::Phase, msg!("event.told_to_revoke", partitions = self.labels(&excess)));
            known.revoking = Some((excess, self.now + known.config().max_poll_interval));
        } else {
            released.extend(excess);
            (known.previous_epoch, known.epoch) = (known.epoch, epoch);
        }
        released.into_iter().for_each(|part| self.slot_mut(id, part).holder = None);
        for &part in known.target.iter().filter(|_| known.revoking.is_none()) {
            if self.slot_mut(id, part).holder.is_none() {
                self.slot_mut(id, part).holder = Some((member, epoch));
                self.note_owner(id, part, member.consumer);
                known.assigned.push(part);
            }
        }
        known.assigned.sort_unstable();
        self.groups[id].roll.members.insert(member, known);
    }

    fn update_modern_state(&mut self, id: GroupId) {
        let roll = &mut self.groups[id].roll;
        let arrived =
            |m: &Member| m.epoch == roll.assignment_epoch && m.revoking.is_none() && m.assigned.len() == m.target.len();
        roll.state = match () {
            () if roll.members.is_empty() => GroupState::Empty,
            () if roll.assignment_epoch < roll.generation => GroupState::Assigning,
            () if roll.members.values().rev().all(arrived) => GroupState::Stable,
            () => GroupState::Reconciling,
        };
        match roll.state {
            GroupState::Stable => self.conclude_rebalance(id),
            GroupState::Empty => self.become_empty(id),
            _ => {}
        }
    }

    pub(super) fn after_modern_departure(&mut self, id: GroupId, cause: Message) {
        let roll = &mut self.groups[id].roll;
        if roll.members.is_empty() {
            roll.generation += 1;
            self.update_modern_state(id);
        } else if roll.members.values().any(|member| member.config().modern) {
            self.raise_epoch(id, cause);
        } else {
            self.downgrade(id, cause);
        }
    }

    /// A static member leaves for now, and keeps its partitions until its session ends.
    pub(super) fn step_away(&mut self, id: GroupId, member: MemberId) {
        let Some(known) = self.groups[id].roll.members.get_mut(&member) else { return };
        known.away = true;
        for part in known.revoking.take().into_iter().flat_map(|revoking| revoking.0) {
            self.slot_mut(id, part).holder = None;
        }
    }
}
