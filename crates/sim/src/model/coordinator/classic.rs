//! The classic protocol: everyone joins, the leader assigns, everyone syncs.

use super::group::{Awaiting, InitialDelay};
use super::{Coordinator, Group, JoinPhase, Member, Outcome};
use crate::model::facts::{Cause, GroupFact};
use crate::model::net::{CoordinatorTimer, Outbox, ReplyTo};
use crate::protocol::{
    Api, Assignor, ConsumerId, ErrorCode, Expulsion, GroupProtocol, GroupState, Joined, MemberId, Membership, PartId,
    Response, Subscription, Terms,
};
use crate::time::Micros;
use std::rc::Rc;

impl Coordinator {
    pub(super) fn on_join(
        &mut self,
        reply_to: ReplyTo,
        from: &Membership,
        subscription: &Rc<Subscription>,
        is_new: bool,
        out: &mut Outbox,
    ) -> Outcome {
        if self.group.protocol == GroupProtocol::Consumer || self.group.state == GroupState::Dead {
            self.group = Group::default();
            self.stored = None;
        }
        let id = from.member;
        self.refuse_if_classic_group_full(id, out)?;
        self.group.admits(id, subscription)?;
        let is_new = self.is_joining_anew(from, subscription, is_new, out)?;
        let is_stable = self.group.state == GroupState::Stable;
        let cause = match (self.group.known(from), self.group.static_member(from.instance_id.as_deref())) {
            (Ok(known), _) => {
                let has_changed = !known.has_same_terms(subscription) || known.subscription.owned != subscription.owned;
                (has_changed || (is_stable && self.group.leader == Some(id))).then_some(Cause::Rejoined(id.consumer))
            }
            (Err(error), _) if !is_new => return Err(error),
            (Err(_), Some(old)) => {
                self.replace_member(old, id, subscription, out);
                (!is_stable || self.group.vote() != self.group.assignor).then_some(Cause::Rejoined(id.consumer))
            }
            (Err(_), None) => {
                self.group.members.insert(id, Member::new(subscription.clone()));
                if let Some(JoinPhase { initial: Some(delay), .. }) = &mut self.group.join_phase {
                    delay.someone_arrived = true;
                }
                Some(Cause::Joined(id.consumer))
            }
        };
        self.group.leader.get_or_insert(id);
        if let Some(cause) = cause {
            self.prepare_rebalance(cause, out);
        }
        let member = self.group.member_mut(id);
        member.resubscribe(subscription);
        member.awaiting = Some(Awaiting::Join(reply_to));
        if self.group.state == GroupState::PreparingRebalance {
            self.end_join_phase_if_all_joined(out);
        } else {
            self.answer_join(id, out);
            self.store_if_settled();
        }
        Ok(())
    }

    /// During a rebalance the places go to whoever asks first, so a newcomer can take that of a slower member.
    fn refuse_if_classic_group_full(&mut self, id: MemberId, out: &mut Outbox) -> Outcome {
        let members = &self.group.members;
        let most = self.config.classic_group_max_size;
        let has_room = match self.group.state {
            _ if members.len() < most => true,
            GroupState::PreparingRebalance => {
                members.iter().filter(|&(&other, member)| other != id && member.is_waiting()).count() < most
            }
            _ => members.contains_key(&id),
        };
        if has_room {
            return Ok(());
        }
        self.pending.remove(&id);
        if self.group.members.contains_key(&id) {
            self.depart(id, out);
        } else {
            self.end_join_phase_if_all_joined(out);
        }
        Err(ErrorCode::GroupMaxSizeReached)
    }

    /// A dynamic member first has to come back with the id that it is given, so that lost answers leave no ghosts.
    pub(super) fn is_joining_anew(
        &mut self,
        from: &Membership,
        subscription: &Subscription,
        lacks_id: bool,
        out: &mut Outbox,
    ) -> Result<bool, ErrorCode> {
        if !lacks_id || from.instance_id.is_some() {
            return Ok(self.pending.remove(&from.member).is_some() || lacks_id);
        }
        let expires_at = out.now + subscription.terms.session_timeout;
        self.pending.insert(from.member, expires_at);
        self.set_timer(expires_at, CoordinatorTimer::Session(from.member), out);
        Err(ErrorCode::MemberIdRequired)
    }

    pub(super) fn prepare_rebalance(&mut self, cause: Cause, out: &mut Outbox) {
        let before = self.group.state;
        if before == GroupState::PreparingRebalance {
            return;
        }
        self.enter(GroupState::PreparingRebalance, out);
        for id in self.group.member_ids() {
            self.release_waiting(id, ErrorCode::RebalanceInProgress, out);
        }
        let timeout = self.group.rebalance_timeout();
        if before == GroupState::Empty {
            let delay = self.config.initial_rebalance_delay;
            self.note(GroupFact::Forming { delay }, out);
            self.start_join_phase(delay, Some(timeout.saturating_sub(delay)), out);
        } else {
            self.note(GroupFact::Preparing { cause, members: self.group.members.len() }, out);
            self.start_join_phase(timeout, None, out);
        }
    }

    /// `prolongable` is how much longer arrivals may make a new group's first wait.
    fn start_join_phase(&mut self, length: Micros, prolongable: Option<Micros>, out: &mut Outbox) {
        let initial = prolongable.map(|remaining| InitialDelay { remaining, someone_arrived: false });
        self.group.join_phase = Some(JoinPhase { ends_at: out.now + length, initial });
        self.set_timer(out.now + length, CoordinatorTimer::JoinPhase, out);
    }

    pub(super) fn on_join_phase_timeout(&mut self, out: &mut Outbox) {
        let Some(phase) = self.group.join_phase.filter(|phase| phase.ends_at == out.now) else { return };
        match phase.initial {
            Some(InitialDelay { remaining: remaining @ 1.., someone_arrived: true }) => {
                let delay = self.config.initial_rebalance_delay.min(remaining);
                self.start_join_phase(delay, Some(remaining - delay), out);
            }
            _ => self.end_join_phase(out),
        }
    }

    pub(super) fn end_join_phase_if_all_joined(&mut self, out: &mut Outbox) {
        let all_joined = || self.pending.is_empty() && self.group.members.values().rev().all(Member::is_waiting);
        if self.group.join_phase.is_some_and(|phase| !phase.is_initial()) && all_joined() {
            self.end_join_phase(out);
        }
    }

    fn end_join_phase(&mut self, out: &mut Outbox) {
        for id in self.group.member_ids() {
            let member = &self.group.members[&id];
            if !member.is_waiting() && member.terms().instance_id.is_none() {
                self.note(GroupFact::Expelled { consumer: id.consumer, cause: Expulsion::MissedJoin }, out);
                self.remove_member(id, out);
            }
        }
        let group = &mut self.group;
        let has_joined = |id: &MemberId| group.members[id].is_waiting();
        let leader = group.leader.filter(has_joined).or_else(|| group.members.keys().copied().find(has_joined));
        if leader.is_none() && !group.members.is_empty() {
            // Only absent static members are left: wait for one to return, or for their sessions to end.
            let timeout = group.rebalance_timeout();
            return self.start_join_phase(timeout, None, out);
        }
        group.leader = leader;
        group.generation += 1;
        group.assignor = leader.and(group.vote());
        group.join_phase = None;
        let Some(leader) = leader else {
            self.become_empty(out);
            return self.store_if_settled();
        };
        self.enter(GroupState::CompletingRebalance, out);
        let generation = self.group.generation;
        let assignor = self.assignor();
        self.note(GroupFact::AllJoined { leader: leader.consumer, generation, assignor }, out);
        for id in self.group.member_ids() {
            self.answer_join(id, out);
        }
    }

    /// Members that share no assignor are refused, so a vote fails only after an amendment.
    pub(super) fn assignor(&self) -> Assignor {
        self.group.assignor.unwrap_or(Assignor::Range)
    }

    fn answer_join(&mut self, id: MemberId, out: &mut Outbox) {
        // A static member may be absent.
        let Some(Awaiting::Join(reply_to)) = self.group.member_mut(id).awaiting.take() else { return };
        let group = &self.group;
        let leads = group.leader == Some(id);
        let everyone = || group.members.iter().map(|(&id, member)| (id, member.subscription.clone())).collect();
        let joined = Joined {
            generation: group.generation,
            assignor: self.assignor(),
            leader: group.leader,
            members: if leads { everyone() } else { Vec::new() },
            skip_assignment: leads && group.state == GroupState::Stable,
        };
        out.respond(reply_to, Response::JoinGroup(joined));
        self.renew_session(id, out);
    }

    pub(super) fn on_sync(
        &mut self,
        reply_to: ReplyTo,
        from: &Membership,
        assignments: &[(MemberId, Vec<PartId>)],
        out: &mut Outbox,
    ) -> Outcome {
        self.group.current(from)?;
        if self.group.state == GroupState::PreparingRebalance {
            return Err(ErrorCode::RebalanceInProgress);
        }
        self.group.member_mut(from.member).awaiting = Some(Awaiting::Sync(reply_to));
        if self.group.state != GroupState::CompletingRebalance {
            self.answer_sync(from.member, out);
        } else if self.group.leader == Some(from.member) {
            self.enter(GroupState::Stable, out);
            for (id, parts) in assignments {
                // Any change of members starts another generation.
                self.group.member_mut(*id).assigned = parts.clone();
                self.note(GroupFact::Granted { consumer: id.consumer, parts: parts.clone() }, out);
                self.answer_sync(*id, out);
            }
            self.conclude_rebalance(out);
            self.store_if_settled();
        }
        Ok(())
    }

    fn answer_sync(&mut self, id: MemberId, out: &mut Outbox) {
        let member = self.group.member_mut(id);
        if let Some(Awaiting::Sync(reply_to)) = member.awaiting.take() {
            out.respond(reply_to, Response::SyncGroup(member.assigned.clone()));
            self.renew_session(id, out);
        }
    }

    pub(super) fn store_if_settled(&mut self) {
        if matches!(self.group.state, GroupState::Stable | GroupState::Empty) {
            self.stored = Some(Rc::new(self.group.clone()));
        }
    }

    pub(super) fn on_heartbeat(&mut self, reply_to: ReplyTo, from: &Membership, out: &mut Outbox) -> Outcome {
        let member = self.group.current(from)?;
        let must_rejoin = match self.group.protocol {
            GroupProtocol::Classic => self.group.state == GroupState::PreparingRebalance,
            GroupProtocol::Consumer | GroupProtocol::Share => self.group.has_news_for(member),
        };
        self.renew_session(from.member, out);
        if must_rejoin {
            return Err(ErrorCode::RebalanceInProgress);
        }
        out.respond(reply_to, Response::Done(Api::Heartbeat));
        Ok(())
    }

    pub(super) fn on_leave(&mut self, reply_to: ReplyTo, from: &Membership, out: &mut Outbox) -> Outcome {
        if self.pending.remove(&from.member).is_some() {
            self.end_join_phase_if_all_joined(out);
        } else {
            self.group.known(from)?;
            self.depart(from.member, out);
        }
        out.respond(reply_to, Response::Done(Api::LeaveGroup));
        Ok(())
    }

    pub(super) fn amend_subscription(&mut self, consumer: ConsumerId, terms: &Rc<Terms>) {
        for (_, member) in self.group.members.range_mut(MemberId::all_of(consumer)) {
            let both_classic = member.is_classic() && terms.protocol == GroupProtocol::Classic;
            if both_classic && member.terms().assignors != terms.assignors {
                let instance_id = member.terms().instance_id.clone();
                Rc::make_mut(&mut member.subscription).terms = Rc::new(Terms { instance_id, ..Terms::clone(terms) });
                member.is_amended = true;
            }
        }
    }
}
