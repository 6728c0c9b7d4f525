//! KIP-848: the coordinator computes a target, and each member moves towards it on its own.

use super::group::Revocation;
use super::{Coordinator, Member, Outcome};
use crate::assign::{Applicant, Round};
use crate::model::facts::{Cause, GroupFact};
use crate::model::net::{Outbox, ReplyTo};
use crate::protocol::{
    Assignor, Claim, ErrorCode, GroupProtocol, GroupState, MemberId, Membership, PartId, Response, Subscription, Topics,
};
use crate::time::Micros;
use std::collections::btree_map::Entry;
use std::rc::Rc;

fn has(sorted: &[PartId], part: &PartId) -> bool {
    sorted.binary_search(part).is_ok()
}

impl Coordinator {
    pub(super) fn on_consumer_group_heartbeat(
        &mut self,
        reply_to: ReplyTo,
        from: &Membership,
        subscription: &Rc<Subscription>,
        out: &mut Outbox,
    ) -> Outcome {
        let id = from.member;
        let epoch = from.generation;
        if epoch == Membership::JOIN {
            self.refuse_if_consumer_group_full(id)?;
            let twin = self.group.static_member(from.instance_id.as_deref()).filter(|&twin| twin != id);
            if twin.map(|twin| &self.group.members[&twin]).is_some_and(|twin| !twin.is_classic() && !twin.is_away) {
                return Err(ErrorCode::UnreleasedInstanceId);
            }
            self.upgrade(out);
        } else {
            let member = self.group.members.get(&id).ok_or(ErrorCode::UnknownMemberId)?;
            if matches!(epoch, Membership::LEAVE | Membership::STEP_AWAY) {
                if epoch == Membership::LEAVE {
                    self.depart(id, out)
                } else {
                    self.step_away(id)
                }
                out.respond(reply_to, Response::ConsumerGroupHeartbeat { epoch, assignment: Vec::new() });
                return Ok(());
            }
            // The answer that raised its epoch may have been lost.
            let is_one_behind =
                epoch == member.previous_epoch && subscription.owned.parts.iter().all(|p| has(&member.assigned, p));
            if member.is_away || (epoch != member.epoch && !is_one_behind) {
                return Err(ErrorCode::FencedMemberEpoch);
            }
        }
        let member = self.admit_and_reconcile(id, subscription, out);
        let response = Response::ConsumerGroupHeartbeat { epoch: member.epoch, assignment: member.assigned.clone() };
        out.respond(reply_to, response);
        Ok(())
    }

    /// A static member that returns is refused too, since it comes under a new member id.
    pub(super) fn refuse_if_consumer_group_full(&self, id: MemberId) -> Outcome {
        let members = &self.group.members;
        let has_room = members.len() < self.config.consumer_group_max_size || members.contains_key(&id);
        if has_room { Ok(()) } else { Err(ErrorCode::GroupMaxSizeReached) }
    }

    pub(super) fn admit_and_reconcile(
        &mut self,
        id: MemberId,
        subscription: &Rc<Subscription>,
        out: &mut Outbox,
    ) -> &Member {
        let new = &subscription.terms;
        let existing = match self.group.members.contains_key(&id) {
            true => Some(id),
            false => self.group.static_member(new.instance_id.as_deref()),
        };
        let has_changed = |old: MemberId| {
            let old = self.group.members[&old].terms();
            let both_new = [old.protocol, new.protocol] == [GroupProtocol::Consumer; 2];
            old.topics != new.topics || (both_new && old.assignors != new.assignors)
        };
        let cause = match existing {
            None => Some(Cause::Joined(id.consumer)),
            Some(old) if has_changed(old) => Some(Cause::Rejoined(id.consumer)),
            Some(_) => self.group.partitions_changed.then_some(Cause::Partitions),
        };
        if let Some(old) = existing.filter(|&old| old != id) {
            self.replace_member(old, id, subscription, out);
        }
        self.group.members.entry(id).or_insert_with(|| Member::new(subscription.clone())).resubscribe(subscription);
        if let Some(cause) = cause {
            self.raise_epoch(cause, out);
        }
        if self.group.state != GroupState::Stable {
            self.update_target(out);
            self.reconcile(id, out);
            self.update_state(out);
        }
        self.renew_session(id, out);
        &self.group.members[&id]
    }

    fn raise_epoch(&mut self, cause: Cause, out: &mut Outbox) {
        self.group.generation += 1;
        self.group.partitions_changed = false;
        self.enter(GroupState::Assigning, out);
        self.note(GroupFact::EpochRaised { epoch: self.group.generation, cause }, out);
    }

    fn update_target(&mut self, out: &mut Outbox) {
        let group = &self.group;
        let is_too_soon = group.assigned_at.is_some_and(|at| out.now < at + self.config.assignment_interval);
        if group.assignment_epoch == group.generation || is_too_soon {
            return;
        }
        let votes = |assignor| group.members.values().filter(|member| member.terms().assignors == [assignor]).count();
        let prefers_range = votes(Assignor::ServerRange) > votes(Assignor::Uniform);
        let assignor = if prefers_range { Assignor::ServerRange } else { Assignor::Uniform };
        let round = self.compute_target(assignor, self.topics.clone(), out.now);
        let leaving = |member: &Member| member.assigned.iter().filter(|part| !has(&member.target, part)).count();
        let epoch = round.generation;
        let moving = self.group.members.values().map(leaving).sum();
        self.note(GroupFact::Assigned(Rc::new(round)), out);
        self.note(GroupFact::TargetComputed { epoch, assignor, moving }, out);
    }

    /// Runs the assignor for the present epoch, from the last target.
    pub(super) fn compute_target(&mut self, assignor: Assignor, topics: Rc<Topics>, now: Micros) -> Round {
        let group = &mut self.group;
        let applicant = |(id, member): (&MemberId, &Member)| Applicant {
            consumer: id.consumer,
            subscription: member.subscription.clone(),
            claim: Claim { parts: member.target.clone(), ..Claim::default() },
        };
        let members = group.members.iter().map(applicant).collect();
        let round = Round { generation: group.generation, assignor, members, topics };
        for (member, target) in group.members.values_mut().zip(round.assign()) {
            member.target = target;
        }
        group.assignor = Some(assignor);
        group.assignment_epoch = group.generation;
        group.assigned_at = Some(now);
        round
    }

    /// A member gives up what it must before it advances, and then receives whatever is free.
    fn reconcile(&mut self, id: MemberId, out: &mut Outbox) {
        let group = &mut self.group;
        let member = group.members.get_mut(&id).expect("it has just been admitted");
        let still_holds = |parts: &[PartId]| parts.iter().any(|part| has(&member.subscription.owned.parts, part));
        if member.revoking.as_ref().is_some_and(|revoking| still_holds(&revoking.parts)) {
            return;
        }
        for part in member.revoking.take().iter().flat_map(|revoking| &revoking.parts) {
            group.holders.remove(part);
        }
        let excess: Vec<PartId> = member.assigned.extract_if(.., |part| !has(&member.target, part)).collect();
        if still_holds(&excess) {
            let deadline = out.now + member.terms().rebalance_timeout;
            member.revoking = Some(Revocation { parts: excess.clone(), deadline });
            return self.note(GroupFact::ToldToRevoke { consumer: id.consumer, parts: excess }, out);
        }
        for part in &excess {
            group.holders.remove(part);
        }
        member.previous_epoch = std::mem::replace(&mut member.epoch, group.assignment_epoch);
        let mut parts = Vec::new();
        for &part in &member.target {
            if let Entry::Vacant(free) = group.holders.entry(part) {
                free.insert((id, member.epoch));
                parts.push(part);
            }
        }
        member.assigned.extend(&parts);
        member.assigned.sort_unstable();
        self.note(GroupFact::Granted { consumer: id.consumer, parts }, out);
    }

    fn update_state(&mut self, out: &mut Outbox) {
        let group = &self.group;
        let has_arrived =
            |m: &Member| m.epoch == group.assignment_epoch && !m.is_revoking() && m.assigned.len() == m.target.len();
        if group.assignment_epoch < group.generation {
            self.enter(GroupState::Assigning, out);
        } else if group.members.values().rev().all(has_arrived) {
            self.enter(GroupState::Stable, out);
            self.conclude_rebalance(out);
        } else {
            self.enter(GroupState::Reconciling, out);
        }
    }

    pub(super) fn after_consumer_group_departure(&mut self, cause: Cause, out: &mut Outbox) {
        if self.group.members.is_empty() {
            self.group.generation += 1;
            self.become_empty(out);
        } else if self.group.members.values().all(Member::is_classic) {
            self.downgrade(cause, out);
        } else {
            self.raise_epoch(cause, out);
        }
    }

    /// A static member leaves for now, and keeps its partitions until its session ends.
    fn step_away(&mut self, id: MemberId) {
        let member = self.group.member_mut(id);
        member.is_away = true;
        for part in member.revoking.take().iter().flat_map(|revoking| &revoking.parts) {
            self.group.holders.remove(part);
        }
    }
}
