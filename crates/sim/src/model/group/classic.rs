//! The classic protocol: everyone joins, the leader assigns, everyone syncs.

use super::{
    Awaiting, GroupError, GroupState, GroupTimer, JoinPhase, Joined, Member, MemberId, Reply, Roll, Subscription,
};
use crate::assign::Assignor;
use crate::message::{Arg, Message};
use crate::model::output::Tone;
use crate::model::queue::Event;
use crate::model::{ConsumerId, GroupId, Life, PartId, World};
use crate::msg;
use crate::time::Micros;
use std::rc::Rc;

/// A generation that no member has, which makes its next JoinGroup count as a change.
const AMENDED: i32 = -2;

impl Roll {
    /// The assignors among `wanted` that every classic member but `except` lists.
    fn shared_assignors(&self, wanted: &[Assignor], except: Option<MemberId>) -> Vec<Assignor> {
        let others = || self.members.iter().filter(|&(&id, member)| Some(id) != except && !member.config().modern);
        wanted.iter().copied().filter(|a| others().all(|(_, member)| member.config().assignors.contains(a))).collect()
    }

    pub(super) fn admits(&self, subscription: &Subscription, member: MemberId) -> Result<(), GroupError> {
        // Asking every other member each time would make a rebalance quadratic.
        let is_unchanged = |known: &Member| {
            Rc::ptr_eq(&known.subscription.config, &subscription.config) && known.subscription.owned.1 != AMENDED
        };
        if self.members.get(&member).is_some_and(is_unchanged) {
            return Ok(());
        }
        let shared = self.shared_assignors(&subscription.config.assignors, Some(member));
        if shared.is_empty() { Err(GroupError::InconsistentProtocol) } else { Ok(()) }
    }

    /// Each member votes for the first candidate on its own list.
    pub(super) fn vote(&self) -> Option<Assignor> {
        let candidates = self.shared_assignors(&Assignor::CLIENT_SIDE, None);
        let choice = |member: &Member| member.config().assignors.iter().copied().find(|a| candidates.contains(a));
        let votes = |&candidate: &Assignor| self.members.values().filter(|m| choice(m) == Some(candidate)).count();
        candidates.iter().copied().rev().max_by_key(votes)
    }

    pub fn rebalance_timeout(&self) -> Micros {
        self.members.values().map(|member| member.config().max_poll_interval).max().unwrap_or(0)
    }
}

impl World {
    pub(super) fn on_join(
        &mut self,
        id: GroupId,
        member: MemberId,
        life: Life,
        subscription: &Rc<Subscription>,
        is_new: bool,
    ) -> Result<(), GroupError> {
        if self.groups[id].roll.modern || self.groups[id].roll.state == GroupState::Dead {
            (self.groups[id].roll, self.groups[id].stored) = (Roll::empty(), None);
        }
        self.groups[id].roll.admits(subscription, member)?;
        let state = self.groups[id].roll.state;
        let known = self.check_member(id, member, None).map(|known| known.subscription.clone());
        let cause = match (known, self.static_member(id, subscription.instance.as_deref())) {
            (Ok(old), _) => {
                let leads = state == GroupState::Stable && self.groups[id].roll.leader == Some(member);
                let changed = !Rc::ptr_eq(&old.config, &subscription.config) || old.owned != subscription.owned;
                (leads || changed).then_some("cause.rejoined")
            }
            (Err(error), _) if !is_new => return Err(error),
            (Err(_), Some(old)) => {
                self.replace_member(id, old, member, life, subscription);
                let roll = &self.groups[id].roll;
                (state != GroupState::Stable || roll.vote() != roll.assignor).then_some("cause.rejoined")
            }
            (Err(_), None) => {
                let group = &mut self.groups[id];
                group.roll.members.insert(member, Member::new(subscription.clone(), life));
                if let Some(JoinPhase { initial: Some((_, arrived)), .. }) = &mut group.join_phase {
                    *arrived = true;
                }
                Some("cause.joined")
            }
        };
        self.groups[id].roll.leader.get_or_insert(member);
        if let Some(cause) = cause {
            self.prepare_rebalance(id, msg!(cause, who = &self.consumers[member.consumer].name));
        }
        let roll = &mut self.groups[id].roll;
        if let Some(known) = roll.members.get_mut(&member) {
            (known.subscription, known.life, known.awaiting) = (subscription.clone(), life, Some(Awaiting::Join));
        }
        if roll.state == GroupState::PreparingRebalance {
            self.end_join_phase_if_all_joined(id);
        } else {
            self.answer_join(id, member);
            self.store_roll_if_settled(id);
        }
        Ok(())
    }

    pub(super) fn prepare_rebalance(&mut self, id: GroupId, cause: Message) {
        let before = self.groups[id].roll.state;
        if before == GroupState::PreparingRebalance {
            return;
        }
        self.member_ids(id)
            .into_iter()
            .for_each(|member| self.release_waiting(id, member, GroupError::RebalanceInProgress));
        self.groups[id].settled_moves.clear();
        let roll = &mut self.groups[id].roll;
        roll.state = GroupState::PreparingRebalance;
        let (timeout, delay) = (roll.rebalance_timeout(), self.cluster.initial_rebalance_delay);
        if before == GroupState::Empty {
            if delay > 0 {
                self.say(Some(id), Tone::Phase, msg!("event.initial_delay", delay = Arg::Duration(delay)));
            }
            self.start_join_phase(id, delay, Some((timeout.saturating_sub(delay), false)));
        } else {
            if !roll.members.is_empty() {
                self.say(Some(id), Tone::Phase, msg!("event.preparing", cause = cause));
            }
            self.start_join_phase(id, timeout, None);
        }
    }

    fn start_join_phase(&mut self, id: GroupId, length: Micros, initial: Option<(Micros, bool)>) {
        self.groups[id].join_phase = Some(JoinPhase { ends_at: self.now + length, initial });
        self.queue.at(self.now + length, Event::GroupTimer(id, GroupTimer::JoinPhase));
    }

    pub(super) fn on_join_phase_timeout(&mut self, id: GroupId) {
        match self.groups[id].join_phase.filter(|phase| phase.ends_at == self.now) {
            Some(JoinPhase { initial: Some((remaining @ 1.., true)), .. }) => {
                let delay = self.cluster.initial_rebalance_delay.min(remaining);
                self.start_join_phase(id, delay, Some((remaining - delay, false)));
            }
            Some(_) => self.end_join_phase(id),
            None => {}
        }
    }

    pub(super) fn end_join_phase_if_all_joined(&mut self, id: GroupId) {
        let group = &self.groups[id];
        let all_joined = || group.roll.members.values().rev().all(|member| member.awaiting == Some(Awaiting::Join));
        if group.join_phase.is_some_and(|phase| phase.initial.is_none()) && all_joined() {
            self.end_join_phase(id);
        }
    }

    fn end_join_phase(&mut self, id: GroupId) {
        for member in self.member_ids(id) {
            let known = &self.groups[id].roll.members[&member];
            if known.awaiting.is_none() && known.subscription.instance.is_none() {
                self.say_of(member.consumer, Tone::Trouble, msg!("event.missed_join"));
                self.remove_member(id, member);
            }
        }
        let roll = &mut self.groups[id].roll;
        let has_joined = |member: &MemberId| roll.members[member].awaiting.is_some();
        let leader = roll.leader.filter(has_joined).or_else(|| roll.members.keys().copied().find(has_joined));
        if leader.is_none() && !roll.members.is_empty() {
            // Only absent static members are left: wait for one to return, or for their sessions to end.
            let timeout = roll.rebalance_timeout();
            return self.start_join_phase(id, timeout, None);
        }
        (roll.leader, roll.generation, roll.assignor) = (leader, roll.generation + 1, leader.and(roll.vote()));
        roll.state = if leader.is_some() { GroupState::CompletingRebalance } else { GroupState::Empty };
        let (generation, assignor) = (roll.generation as u64, roll.assignor.map_or("", Assignor::name));
        self.groups[id].join_phase = None;
        let Some(leader) = leader else {
            self.become_empty(id);
            return self.store_roll_if_settled(id);
        };
        self.say_of(
            leader.consumer,
            Tone::Phase,
            msg!("event.completing", generation = generation, assignor = assignor),
        );
        self.member_ids(id).into_iter().for_each(|member| self.answer_join(id, member));
    }

    fn answer_join(&mut self, id: GroupId, member: MemberId) {
        let roll = &mut self.groups[id].roll;
        let Some(known) = roll.members.get_mut(&member) else { return };
        let life = known.life;
        if known.awaiting.take().is_some() {
            let everyone = || roll.members.iter().map(|(&id, member)| (id, member.subscription.clone())).collect();
            let members = (roll.leader == Some(member)).then(|| (everyone(), roll.state != GroupState::Stable));
            let joined =
                Joined { generation: roll.generation, assignor: roll.assignor.unwrap_or(Assignor::Range), members };
            self.reply(member, life, Reply::Join(Ok(joined)));
            self.renew_session(id, member);
        }
    }

    pub(super) fn on_sync(
        &mut self,
        id: GroupId,
        member: MemberId,
        generation: i32,
        assignments: &[(MemberId, Vec<PartId>)],
    ) -> Result<(), GroupError> {
        self.check_member(id, member, Some(generation))?;
        let roll = &mut self.groups[id].roll;
        if roll.state == GroupState::PreparingRebalance {
            return Err(GroupError::RebalanceInProgress);
        }
        roll.members.entry(member).and_modify(|known| known.awaiting = Some(Awaiting::Sync));
        if roll.state != GroupState::CompletingRebalance {
            self.answer_sync(id, member);
        } else if roll.leader == Some(member) {
            roll.state = GroupState::Stable;
            for (member, parts) in assignments {
                self.groups[id].roll.members.entry(*member).and_modify(|known| known.assigned = parts.clone());
                parts.iter().for_each(|&part| self.note_owner(id, part, member.consumer));
                self.answer_sync(id, *member);
            }
            self.conclude_rebalance(id);
            self.store_roll_if_settled(id);
        }
        Ok(())
    }

    fn answer_sync(&mut self, id: GroupId, member: MemberId) {
        let Some(known) = self.groups[id].roll.members.get_mut(&member) else { return };
        if known.awaiting.take().is_some() {
            let (life, assigned) = (known.life, known.assigned.clone());
            self.reply(member, life, Reply::Sync(Ok(assigned)));
            self.renew_session(id, member);
        }
    }

    pub(super) fn store_roll_if_settled(&mut self, id: GroupId) {
        let group = &mut self.groups[id];
        if matches!(group.roll.state, GroupState::Stable | GroupState::Empty) {
            group.stored = Some(Rc::new(group.roll.clone()));
        }
    }

    pub(super) fn on_heartbeat(&mut self, id: GroupId, member: MemberId, generation: i32) -> Result<(), GroupError> {
        let known = self.check_member(id, member, Some(generation))?;
        let (life, roll) = (known.life, &self.groups[id].roll);
        let must_rejoin =
            if roll.modern { self.has_news_for(id, known) } else { roll.state == GroupState::PreparingRebalance };
        self.renew_session(id, member);
        if must_rejoin {
            return Err(GroupError::RebalanceInProgress);
        }
        self.reply(member, life, Reply::Heartbeat(generation, Ok(())));
        Ok(())
    }

    /// The teaching shortcut behind `configure_group`: the coordinator learns a member's new assignors at once, so
    /// that the first to rejoin is not refused for disagreeing with the rest.
    pub(in crate::model) fn amend_subscription(&mut self, id: GroupId, consumer: ConsumerId) {
        let config = self.consumers[consumer].config.clone();
        let memberships = MemberId { consumer, serial: 0 }..=MemberId { consumer, serial: u32::MAX };
        for (_, known) in self.groups[id].roll.members.range_mut(memberships) {
            if !known.config().modern && !config.modern && known.config().assignors != config.assignors {
                let amended = Rc::make_mut(&mut known.subscription);
                (amended.config, amended.owned.1) = (config.clone(), AMENDED);
            }
        }
    }
}
