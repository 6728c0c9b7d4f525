//! A live group changing protocol, and classic members being served by a KIP-848 coordinator meanwhile.

use super::{Coordinator, Group, Member, Outcome};
use crate::model::facts::{Cause, GroupFact};
use crate::model::net::{Outbox, ReplyTo};
use crate::protocol::{ErrorCode, GroupProtocol, GroupState, Joined, MemberId, Membership, Response, Subscription};
use std::rc::Rc;

impl Group {
    /// Makes what a member has been assigned its KIP-848 target and holding.
    pub(super) fn hold_assignment(&mut self, id: MemberId, epoch: i32) {
        let member = self.members.get_mut(&id).expect("only members have assignments");
        member.epoch = epoch;
        member.previous_epoch = epoch;
        member.target = member.assigned.clone();
        self.holders.extend(member.target.iter().map(|&part| (part, (id, epoch))));
    }

    /// Whether a classic member has to rejoin to move towards its target.
    pub(super) fn has_news_for(&self, member: &Member) -> bool {
        let has_free_partition = || member.target.iter().any(|part| !self.holders.contains_key(part));
        member.epoch < self.generation || member.is_revoking() || has_free_partition()
    }
}

impl Coordinator {
    /// The first KIP-848 member to join turns the group into a KIP-848 group.
    pub(super) fn upgrade(&mut self, out: &mut Outbox) {
        let group = &mut self.group;
        if group.protocol == GroupProtocol::Consumer {
            return;
        }
        if group.members.is_empty() {
            *group =
                Group { protocol: GroupProtocol::Consumer, generation: 1, assignment_epoch: 1, ..Group::default() };
            return;
        }
        let epoch = group.generation;
        group.protocol = GroupProtocol::Consumer;
        group.join_phase = None;
        group.leader = None;
        group.assignment_epoch = epoch;
        self.enter(GroupState::Reconciling, out);
        self.note(GroupFact::Migrated(GroupProtocol::Consumer), out);
        for id in self.group.member_ids() {
            self.release_waiting(id, ErrorCode::RebalanceInProgress, out);
            self.group.hold_assignment(id, epoch);
        }
    }

    /// The last KIP-848 member has gone, and classic ones remain.
    pub(super) fn downgrade(&mut self, cause: Cause, out: &mut Outbox) {
        let group = &mut self.group;
        for member in group.members.values_mut() {
            member.revoking = None;
            member.target.clear();
        }
        group.holders.clear();
        group.protocol = GroupProtocol::Classic;
        group.state = GroupState::Stable;
        group.assignor = group.vote();
        group.leader = group.members.keys().next().copied();
        self.note(GroupFact::Migrated(GroupProtocol::Classic), out);
        self.store_if_settled();
        self.prepare_rebalance(cause, out);
    }

    pub(super) fn on_join_to_consumer_group(
        &mut self,
        reply_to: ReplyTo,
        from: &Membership,
        subscription: &Rc<Subscription>,
        is_new: bool,
        out: &mut Outbox,
    ) -> Outcome {
        self.refuse_if_consumer_group_full(from.member)?;
        self.group.admits(from.member, subscription)?;
        if !self.is_joining_anew(from, subscription, is_new, out)? {
            self.group.known(from)?;
        }
        let generation = self.admit_and_reconcile(from.member, subscription, out).epoch;
        let assignor = subscription.terms.assignors[0];
        let joined = Joined { generation, assignor, leader: None, members: Vec::new(), skip_assignment: false };
        out.respond(reply_to, Response::JoinGroup(joined));
        if self.group.members.values().all(Member::is_classic) {
            self.downgrade(Cause::Joined(from.member.consumer), out);
        }
        Ok(())
    }
}
