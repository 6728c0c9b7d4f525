//! What both protocols share: sessions, departures, static members and a change of coordinator.

use super::{Awaiting, GroupError, GroupState, GroupTimer, Member, MemberId, Reply, Subscription};
use crate::message::{Arg, Message};
use crate::model::output::Tone;
use crate::model::queue::Event;
use crate::model::{GroupId, Life, PartId, World};
use crate::msg;
use std::rc::Rc;

impl World {
    /// The member, if it is in the group and in this generation.
    pub(super) fn check_member(
        &self,
        id: GroupId,
        member: MemberId,
        generation: Option<i32>,
    ) -> Result<&Member, GroupError> {
        let roll = &self.groups[id].roll;
        let Some(known) = roll.members.get(&member) else {
            let consumer = &self.consumers[member.consumer];
            let replaced = self.static_member(id, consumer.config.instance_id(&consumer.name)).is_some();
            return Err(if replaced && !consumer.config.modern {
                GroupError::FencedInstance
            } else {
                GroupError::UnknownMember
            });
        };
        let current = if roll.modern { known.epoch } else { roll.generation };
        if generation.is_some_and(|generation| generation != current) {
            Err(GroupError::IllegalGeneration)
        } else {
            Ok(known)
        }
    }

    pub(super) fn static_member(&self, id: GroupId, instance: Option<&str>) -> Option<MemberId> {
        let (instance, mut members) = (instance?, self.groups[id].roll.members.iter());
        members.find(|(_, member)| member.subscription.instance.as_deref() == Some(instance)).map(|(&id, _)| id)
    }

    /// Gives a static member's place and partitions to the process that has come back under its instance id.
    pub(super) fn replace_member(
        &mut self,
        id: GroupId,
        old: MemberId,
        new: MemberId,
        life: Life,
        subscription: &Rc<Subscription>,
    ) {
        self.release_waiting(id, old, GroupError::FencedInstance);
        self.stop_reading(old, "why.replaced");
        let roll = &mut self.groups[id].roll;
        let Some(member) = roll.members.remove(&old) else { return };
        roll.leader = roll.leader.map(|leader| if leader == old { new } else { leader });
        let held: Vec<PartId> = member.holds().collect();
        roll.members
            .insert(new, Member { subscription: subscription.clone(), life, checked_at: None, away: false, ..member });
        for part in held {
            let slot = self.slot_mut(id, part);
            slot.holder = slot.holder.map(|(_, since)| (new, since));
            self.note_owner(id, part, new.consumer);
        }
        self.say_of(new.consumer, Tone::Phase, msg!("event.static_returned"));
    }

    /// Answers a member's waiting JoinGroup or SyncGroup with an error.
    pub(super) fn release_waiting(&mut self, id: GroupId, member: MemberId, error: GroupError) {
        let Some(known) = self.groups[id].roll.members.get_mut(&member) else { return };
        let life = known.life;
        match known.awaiting.take() {
            Some(Awaiting::Join) => self.reply(member, life, Reply::Join(Err(error))),
            Some(Awaiting::Sync) => self.reply(member, life, Reply::Sync(Err(error))),
            None => return,
        }
        self.renew_session(id, member);
    }

    pub(super) fn member_ids(&self, id: GroupId) -> Vec<MemberId> {
        self.groups[id].roll.members.keys().copied().collect()
    }

    pub(super) fn renew_session(&mut self, id: GroupId, member: MemberId) {
        let Some(known) = self.groups[id].roll.members.get_mut(&member) else { return };
        known.expires_at = self.now + known.config().session_timeout;
        self.watch_session(id, member);
    }

    /// Keeps one timer a member, which looks again later if the session has been renewed meanwhile.
    fn watch_session(&mut self, id: GroupId, member: MemberId) {
        let Some(known) = self.groups[id].roll.members.get_mut(&member) else { return };
        let due =
            known.revoking.as_ref().map_or(known.expires_at, |revoking| revoking.1.min(known.expires_at)).max(self.now);
        if known.checked_at.is_none_or(|at| due < at) {
            known.checked_at = Some(due);
            self.queue.at(due, Event::GroupTimer(id, GroupTimer::Session(member)));
        }
    }

    pub(super) fn check_session(&mut self, id: GroupId, member: MemberId, online: bool) {
        let members = &mut self.groups[id].roll.members;
        let Some(known) = members.get_mut(&member).filter(|known| known.checked_at == Some(self.now)) else { return };
        known.checked_at = None;
        // A member that waits on the coordinator owes it no heartbeat.
        if !online || known.awaiting.is_some() {
            return;
        }
        let timeout = Arg::Duration(known.config().session_timeout);
        if known.expires_at <= self.now {
            self.depart(id, member, Some(msg!("event.session_expired", timeout = timeout)));
        } else if known.revoking.as_ref().is_some_and(|revoking| revoking.1 <= self.now) {
            self.depart(id, member, Some(msg!("event.revocation_overdue")));
        } else {
            self.watch_session(id, member);
        }
    }

    pub(super) fn on_leave(&mut self, id: GroupId, member: MemberId) -> Result<(), GroupError> {
        let known = self.check_member(id, member, None)?;
        if known.subscription.instance.is_some() && known.config().modern && !self.consumers[member.consumer].switching
        {
            self.step_away(id, member);
        } else {
            self.depart(id, member, None);
        }
        Ok(())
    }

    /// Takes a member out, with the reason if it did not ask to go, and rebalances the rest.
    fn depart(&mut self, id: GroupId, member: MemberId, eviction: Option<Message>) {
        if let Some(message) = eviction {
            self.say_of(member.consumer, Tone::Phase, message);
        }
        self.remove_member(id, member);
        let cause = msg!("cause.left", who = &self.consumers[member.consumer].name);
        if self.groups[id].roll.modern {
            self.after_modern_departure(id, cause);
        } else {
            self.prepare_rebalance(id, cause);
            self.end_join_phase_if_all_joined(id);
        }
    }

    pub(super) fn remove_member(&mut self, id: GroupId, member: MemberId) {
        self.release_waiting(id, member, GroupError::UnknownMember);
        self.stop_reading(member, "why.evicted");
        let roll = &mut self.groups[id].roll;
        roll.leader = roll.leader.filter(|&leader| leader != member);
        for part in roll.members.remove(&member).iter().flat_map(Member::holds) {
            self.slot_mut(id, part).holder.take_if(|holder| holder.0 == member);
        }
    }

    fn groups_at(&self, home: PartId) -> Vec<GroupId> {
        (0..self.groups.len()).filter(|&id| self.groups[id].home == home && !self.groups[id].removed).collect()
    }

    /// The coordinator of these groups has gone.
    pub(in crate::model) fn unload_groups(&mut self, home: PartId) {
        for id in self.groups_at(home) {
            self.member_ids(id)
                .into_iter()
                .for_each(|member| self.release_waiting(id, member, GroupError::Unavailable));
            self.give_up_writes(id, u64::MAX);
        }
    }

    /// A new coordinator reads the groups from the log, which holds no half-finished rebalance.
    pub(in crate::model) fn load_groups(&mut self, home: PartId) {
        for id in self.groups_at(home) {
            let group = &mut self.groups[id];
            if matches!(group.roll.state, GroupState::PreparingRebalance | GroupState::CompletingRebalance) {
                group.roll = group.stored.as_deref().cloned().unwrap_or_else(super::Roll::empty);
                group.join_phase = None;
            }
            group.roll.members.values_mut().for_each(|member| (member.awaiting, member.checked_at) = (None, None));
            self.member_ids(id).into_iter().for_each(|member| self.renew_session(id, member));
            let broker = self.partitions[home].leader.map_or(0, |broker| broker + 1);
            self.say(Some(id), Tone::Phase, msg!("event.coordinator_moved", broker = broker));
        }
    }

    pub(in crate::model) fn truncate_groups(&mut self, part: PartId, end: u64) {
        for group in &mut self.groups {
            if group.home == part {
                group.writes.retain(|write| write.end <= end);
            }
            if let Some(Some(slot)) = group.slots.get_mut(part) {
                slot.ledger.truncate(end);
            }
        }
    }

    pub(in crate::model) fn apply_replicated_commits(&mut self, home: PartId) {
        for id in 0..self.groups.len() {
            if self.groups[id].home == home {
                self.apply_writes(id);
            }
        }
    }
}
