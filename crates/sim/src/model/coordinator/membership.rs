//! What both protocols share: sessions, departures, static members and a change of broker.

use super::group::Awaiting;
use super::{Coordinator, Member};
use crate::model::facts::{Cause, GroupFact};
use crate::model::net::{CoordinatorTimer, Outbox};
use crate::protocol::{
    Api, Assignor, BrokerId, ErrorCode, Expulsion, GroupProtocol, GroupState, MemberId, Offset, PartId, Response,
    Subscription,
};
use std::rc::Rc;

impl Coordinator {
    pub(super) fn seat(&mut self, seats: Vec<(MemberId, Rc<Subscription>, Vec<PartId>)>, out: &mut Outbox) {
        let mut terms = seats.iter().map(|(_, subscription, _)| &subscription.terms);
        let kip_848 = terms.find(|terms| terms.protocol == GroupProtocol::Consumer).cloned();
        for (id, subscription, assigned) in seats {
            self.note(GroupFact::Granted { consumer: id.consumer, parts: assigned.clone() }, out);
            self.group.members.insert(id, Member { assigned, ..Member::new(subscription) });
            self.renew_session(id, out);
            match kip_848 {
                Some(_) => self.group.hold_assignment(id, 1),
                None => _ = self.group.leader.get_or_insert(id),
            }
        }
        let group = &mut self.group;
        group.generation = 1;
        group.assignment_epoch = 1;
        if let Some(terms) = kip_848 {
            group.protocol = GroupProtocol::Consumer;
            group.assignor = terms.assignors.first().copied().or(Some(Assignor::Uniform));
        } else {
            group.assignor = group.vote();
        }
        self.enter(GroupState::Stable, out);
        self.store_if_settled();
    }

    /// Gives a static member's place and partitions to the process that has come back under its instance id.
    pub(super) fn replace_member(
        &mut self,
        old: MemberId,
        new: MemberId,
        subscription: &Rc<Subscription>,
        out: &mut Outbox,
    ) {
        self.release_waiting(old, ErrorCode::FencedInstanceId, out);
        let group = &mut self.group;
        let mut member = group.members.remove(&old).expect("it was found by its instance id");
        member.resubscribe(subscription);
        member.checked_at = None;
        let parts: Vec<PartId> = member.holds().collect();
        for part in &parts {
            group.holders.entry(*part).and_modify(|holder| holder.0 = new);
        }
        group.members.insert(new, member);
        if group.leader == Some(old) {
            group.leader = Some(new);
        }
        self.note(GroupFact::MemberReplaced { old, by: new.consumer }, out);
        self.note(GroupFact::Granted { consumer: new.consumer, parts }, out);
    }

    /// Answers a member's waiting JoinGroup or SyncGroup with an error.
    pub(super) fn release_waiting(&mut self, id: MemberId, error: ErrorCode, out: &mut Outbox) {
        match self.group.member_mut(id).awaiting.take() {
            Some(Awaiting::Join(reply_to)) => out.respond(reply_to, Response::Error(Api::JoinGroup, error)),
            Some(Awaiting::Sync(reply_to)) => out.respond(reply_to, Response::Error(Api::SyncGroup, error)),
            None => return,
        }
        self.renew_session(id, out);
    }

    pub(super) fn renew_session(&mut self, id: MemberId, out: &mut Outbox) {
        let member = self.group.member_mut(id);
        member.expires_at = out.now + member.terms().session_timeout;
        self.watch_session(id, out);
    }

    /// Keeps one timer a member, which looks again later if the session has been renewed meanwhile.
    fn watch_session(&mut self, id: MemberId, out: &mut Outbox) {
        let member = self.group.member_mut(id);
        let revoked_by = member.revoking.as_ref().map_or(member.expires_at, |revoking| revoking.deadline);
        let due = member.expires_at.min(revoked_by).max(out.now);
        if member.checked_at.is_none_or(|at| due < at) {
            member.checked_at = Some(due);
            self.set_timer(due, CoordinatorTimer::Session(id), out);
        }
    }

    pub(super) fn check_session(&mut self, id: MemberId, out: &mut Outbox) {
        if self.pending.get(&id) == Some(&out.now) {
            self.pending.remove(&id);
            return self.end_join_phase_if_all_joined(out);
        }
        let is_due = |member: &&mut Member| member.checked_at == Some(out.now);
        let Some(member) = self.group.members.get_mut(&id).filter(is_due) else { return };
        member.checked_at = None;
        if self.host.is_none() || member.is_waiting() {
            return;
        }
        let cause = if member.expires_at <= out.now {
            Expulsion::SessionExpired { timeout: member.terms().session_timeout }
        } else if member.revoking.as_ref().is_some_and(|revoking| revoking.deadline <= out.now) {
            Expulsion::RevocationOverdue
        } else {
            return self.watch_session(id, out);
        };
        self.note(GroupFact::Expelled { consumer: id.consumer, cause }, out);
        self.depart(id, out);
    }

    /// Takes a member out, and rebalances the rest.
    pub(super) fn depart(&mut self, id: MemberId, out: &mut Outbox) {
        self.remove_member(id, out);
        let cause = Cause::Left(id.consumer);
        match self.group.protocol {
            GroupProtocol::Consumer => self.after_consumer_group_departure(cause, out),
            GroupProtocol::Share => self.raise_share_epoch(cause, out),
            GroupProtocol::Classic => {
                self.prepare_rebalance(cause, out);
                self.end_join_phase_if_all_joined(out);
            }
        }
    }

    pub(super) fn remove_member(&mut self, id: MemberId, out: &mut Outbox) {
        self.release_waiting(id, ErrorCode::UnknownMemberId, out);
        self.note(GroupFact::MemberRemoved(id), out);
        let group = &mut self.group;
        group.leader.take_if(|leader| *leader == id);
        for part in group.members.remove(&id).iter().flat_map(Member::holds) {
            if group.holders.get(&part).is_some_and(|holder| holder.0 == id) {
                group.holders.remove(&part);
            }
        }
    }

    pub(super) fn conclude_rebalance(&mut self, out: &mut Outbox) {
        let group = &self.group;
        let mut withheld = Vec::new();
        for member in group.members.values().filter(|_| group.protocol == GroupProtocol::Classic) {
            let owned = member.subscription.owned.parts.iter();
            withheld.extend(owned.filter(|part| member.assigned.binary_search(part).is_err()));
        }
        let total = group.members.values().map(|member| member.assigned.len()).sum();
        let protocol = group.protocol;
        let generation = group.generation;
        self.note(GroupFact::Rebalanced { protocol, generation, assignor: self.assignor(), total, withheld }, out);
        self.empty_since = None;
    }

    pub(super) fn become_empty(&mut self, out: &mut Outbox) {
        self.empty_since = Some(out.now);
        self.enter(GroupState::Empty, out);
        self.note(GroupFact::Emptied, out);
    }

    pub(super) fn forget_requests(&mut self) {
        self.group.members.values_mut().for_each(|member| member.awaiting = None);
        self.offsets.forget_requests();
    }

    pub(super) fn unload(&mut self, out: &mut Outbox) {
        if self.host.take().is_none() {
            return;
        }
        self.pending.clear();
        self.note(GroupFact::CoordinatorLost, out);
        for id in self.group.member_ids() {
            self.release_waiting(id, ErrorCode::NotCoordinator, out);
        }
        self.give_up_writes(Offset::MAX, ErrorCode::NotCoordinator, out);
    }

    /// A new broker reads the group from the log, which holds no half-finished rebalance.
    pub(super) fn load(&mut self, broker: BrokerId, out: &mut Outbox) {
        self.host = Some(broker);
        self.note(GroupFact::CoordinatorElected(broker), out);
        if matches!(self.group.state, GroupState::PreparingRebalance | GroupState::CompletingRebalance) {
            self.group = self.stored.as_deref().cloned().unwrap_or_default();
            self.enter(self.group.state, out);
        }
        for id in self.group.member_ids() {
            let member = self.group.member_mut(id);
            member.awaiting = None;
            member.checked_at = None;
            self.renew_session(id, out);
        }
    }
}
