//! A live group changing protocol, and classic members being served by a KIP-848 coordinator meanwhile.

use super::{GroupError, GroupState, Joined, Member, MemberId, Reply, Roll, Subscription};
use crate::message::Message;
use crate::model::output::Tone;
use crate::model::{GroupId, Life, PartId, World};
use crate::msg;
use std::rc::Rc;

impl World {
    /// The first KIP-848 member to join turns the group into a KIP-848 group.
    pub(super) fn upgrade(&mut self, id: GroupId) {
        let group = &mut self.groups[id];
        if group.roll.modern && group.roll.state != GroupState::Dead {
            return;
        }
        group.join_phase = None;
        if group.roll.members.is_empty() {
            group.roll = Roll { modern: true, generation: 1, assignment_epoch: 1, ..Roll::empty() };
            return;
        }
        let epoch = group.roll.generation;
        (group.roll.modern, group.roll.leader, group.roll.assignment_epoch) = (true, None, epoch);
        group.roll.state = GroupState::Reconciling;
        self.say(Some(id), Tone::Phase, msg!("event.upgraded"));
        for member in self.member_ids(id) {
            self.release_waiting(id, member, GroupError::RebalanceInProgress);
            self.hold_assignment(id, member, epoch);
        }
    }

    /// Makes what a member has been assigned its KIP-848 target and holding.
    pub(super) fn hold_assignment(&mut self, id: GroupId, member: MemberId, epoch: i32) {
        let Some(known) = self.groups[id].roll.members.get_mut(&member) else { return };
        (known.epoch, known.previous_epoch, known.target) = (epoch, epoch, known.assigned.clone());
        known.target.clone().into_iter().for_each(|part| self.slot_mut(id, part).holder = Some((member, epoch)));
    }

    /// The last KIP-848 member has gone, and classic ones remain.
    pub(super) fn downgrade(&mut self, id: GroupId, cause: Message) {
        let roll = &mut self.groups[id].roll;
        let held: Vec<PartId> = roll.members.values().flat_map(Member::holds).collect();
        roll.members.values_mut().for_each(|member| (member.revoking, member.target) = (None, Vec::new()));
        (roll.modern, roll.state, roll.assignor) = (false, GroupState::Stable, roll.vote());
        roll.leader = roll.members.keys().next().copied();
        held.into_iter().for_each(|part| self.slot_mut(id, part).holder = None);
        self.say(Some(id), Tone::Phase, msg!("event.downgraded"));
        self.store_roll_if_settled(id);
        self.prepare_rebalance(id, cause);
    }

    pub(super) fn on_join_to_modern(
        &mut self,
        id: GroupId,
        member: MemberId,
        life: Life,
        subscription: &Rc<Subscription>,
        is_new: bool,
    ) -> Result<(), GroupError> {
        self.groups[id].roll.admits(subscription, member)?;
        if !is_new {
            self.check_member(id, member, None)?;
        }
        let (generation, _) = self.admit_and_reconcile(id, member, life, subscription);
        let joined = Joined { generation, assignor: subscription.config.assignors[0], members: None };
        self.reply(member, life, Reply::Join(Ok(joined)));
        if self.groups[id].roll.members.values().all(|member| !member.config().modern) {
            self.downgrade(id, msg!("cause.joined", who = &self.consumers[member.consumer].name));
        }
        Ok(())
    }

    /// Whether a classic member has to rejoin to move towards its target.
    pub(super) fn has_news_for(&self, id: GroupId, member: &Member) -> bool {
        let group = &self.groups[id];
        let is_free = |part: &PartId| group.slot(*part).is_none_or(|slot| slot.holder.is_none());
        member.epoch < group.roll.generation || member.revoking.is_some() || member.target.iter().any(is_free)
    }
}
