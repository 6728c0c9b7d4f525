//! KIP-932: the coordinator computes who reads what, and each member has its share at its next heartbeat. A partition
//! may have several readers, so nobody waits for anybody.

use super::{Coordinator, Member, Outcome};
use crate::config::ShareGroupConfig;
use crate::model::facts::{Cause, GroupFact};
use crate::model::net::{ClusterNotice, Notice, Outbox, ReplyTo};
use crate::protocol::{
    Assignor, ErrorCode, GroupProtocol, GroupState, MemberId, Membership, PartId, PartitionOffset, Response,
    Subscription, TopicId, Topics,
};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// What only a share group's coordinator keeps.
#[derive(Clone)]
pub(super) struct Sharing {
    config: Rc<ShareGroupConfig>,
    /// How many of each topic's partitions have a state in `__share_group_state`. Only those can be assigned.
    initialized: BTreeMap<TopicId, usize>,
    /// Some have been initialized since the assignor last ran.
    has_unassigned: bool,
    /// The latest epoch that every member has reached.
    settled_epoch: i32,
}

impl Coordinator {
    pub(super) fn configure_share_group(&mut self, config: Rc<ShareGroupConfig>) {
        self.group.protocol = GroupProtocol::Share;
        let new = || Sharing {
            config: config.clone(),
            initialized: BTreeMap::new(),
            has_unassigned: false,
            settled_epoch: 0,
        };
        self.sharing.get_or_insert_with(new).config = config.clone();
    }

    /// How many of a topic's partitions a share group has a state for.
    pub fn initialized_partitions(&self, topic: TopicId) -> usize {
        self.sharing.as_ref().and_then(|sharing| sharing.initialized.get(&topic)).copied().unwrap_or(0)
    }

    fn sharing(&mut self) -> &mut Sharing {
        self.sharing.as_mut().expect("only a share group has share consumers")
    }

    /// The coordinator keeps no offsets for a share group, and only passes these on.
    pub(super) fn start_sharing_at(&mut self, offsets: &[PartitionOffset], out: &mut Outbox) {
        for start in offsets {
            out.notify(Notice::Cluster(self.id, ClusterNotice::StartSharing(start.part, start.offset)));
            let (topic, _) = self.topics.places[start.part];
            let count = self.topics.partitions(topic).len();
            self.sharing().initialized.insert(topic, count);
        }
    }

    pub(super) fn seat_share_group(&mut self, seats: Vec<(MemberId, Rc<Subscription>, Vec<PartId>)>, out: &mut Outbox) {
        for (id, subscription, assigned) in seats {
            let member = Member { target: assigned.clone(), assigned, epoch: 1, ..Member::new(subscription) };
            self.group.members.insert(id, member);
            self.renew_session(id, out);
        }
        self.group.generation = 1;
        self.group.assignment_epoch = 1;
        self.group.assignor = Some(Assignor::Simple);
        self.initialize_partitions();
        self.sharing().has_unassigned = false;
        self.sharing().settled_epoch = 1;
        self.enter(GroupState::Stable, out);
        self.note(GroupFact::SharesSeated, out);
    }

    pub(super) fn on_share_group_heartbeat(
        &mut self,
        reply_to: ReplyTo,
        from: &Membership,
        subscription: &Rc<Subscription>,
        out: &mut Outbox,
    ) -> Outcome {
        let id = from.member;
        let epoch = from.generation;
        let max_size = self.sharing().config.max_size;
        match self.group.members.get(&id) {
            None if epoch != Membership::JOIN => return Err(ErrorCode::UnknownMemberId),
            None if self.group.members.len() >= max_size => return Err(ErrorCode::GroupMaxSizeReached),
            Some(_) if epoch == Membership::LEAVE => {
                self.depart(id, out);
                out.respond(reply_to, Response::ShareGroupHeartbeat { epoch, assignment: Vec::new() });
                return Ok(());
            }
            // The answer that raised its epoch may have been lost.
            Some(member) if ![Membership::JOIN, member.epoch, member.previous_epoch].contains(&epoch) => {
                return Err(ErrorCode::FencedMemberEpoch);
            }
            _ => {}
        }
        self.admit_to_share_group(id, subscription, out);
        self.update_shares(out);
        let group_epoch = self.group.assignment_epoch;
        let member = self.group.member_mut(id);
        if member.epoch != group_epoch {
            member.previous_epoch = std::mem::replace(&mut member.epoch, group_epoch);
            member.assigned = member.target.clone();
        }
        out.respond(
            reply_to,
            Response::ShareGroupHeartbeat { epoch: member.epoch, assignment: member.assigned.clone() },
        );
        self.renew_session(id, out);
        self.conclude_sharing(out);
        Ok(())
    }

    fn admit_to_share_group(&mut self, id: MemberId, subscription: &Rc<Subscription>, out: &mut Outbox) {
        let has_unassigned = self.sharing().has_unassigned && self.group.assignment_epoch == self.group.generation;
        let cause = match self.group.members.get(&id) {
            None => Some(Cause::Joined(id.consumer)),
            Some(known) if known.terms().topics != subscription.terms.topics => Some(Cause::Rejoined(id.consumer)),
            Some(_) if self.group.partitions_changed => Some(Cause::Partitions),
            Some(_) => has_unassigned.then_some(Cause::Initialized),
        };
        self.group.members.entry(id).or_insert_with(|| Member::new(subscription.clone())).resubscribe(subscription);
        if let Some(cause) = cause {
            // A new group is at epoch 1 before anybody has joined it.
            self.group.generation = self.group.generation.max(1);
            self.group.assignment_epoch = self.group.assignment_epoch.max(1);
            self.raise_share_epoch(cause, out);
        }
    }

    pub(super) fn raise_share_epoch(&mut self, cause: Cause, out: &mut Outbox) {
        self.group.generation += 1;
        self.group.partitions_changed = false;
        if self.group.members.is_empty() {
            return self.become_empty(out);
        }
        self.enter(GroupState::Stable, out);
        self.note(GroupFact::EpochRaised { epoch: self.group.generation, cause }, out);
    }

    /// A heartbeat that finds partitions without a state has them initialized, too late for its own answer.
    fn update_shares(&mut self, out: &mut Outbox) {
        if self.group.assignment_epoch == self.group.generation {
            return;
        }
        let interval = self.sharing().config.assignment_interval;
        if self.group.assigned_at.is_none_or(|at| at + interval <= out.now) {
            let topics = self.initialized_topics();
            let round = self.compute_target(Assignor::Simple, topics, out.now);
            self.sharing().has_unassigned = false;
            self.note(GroupFact::Assigned(Rc::new(round)), out);
        }
        self.initialize_partitions();
    }

    fn initialize_partitions(&mut self) {
        let subscribed: BTreeSet<TopicId> =
            self.group.members.values().flat_map(|member| &member.terms().topics).copied().collect();
        for topic in subscribed {
            let count = self.topics.partitions(topic).len();
            let sharing = self.sharing();
            sharing.has_unassigned |= count > sharing.initialized.insert(topic, count).unwrap_or(0);
        }
    }

    fn initialized_topics(&mut self) -> Rc<Topics> {
        let mut topics = Topics::clone(&self.topics);
        for (id, topic) in topics.list.iter_mut_enumerated() {
            topic.partitions.truncate(self.sharing().initialized.get(&id).copied().unwrap_or(0));
        }
        Rc::new(topics)
    }

    /// The group is Stable throughout, so its state does not tell when every member has heard.
    fn conclude_sharing(&mut self, out: &mut Outbox) {
        let epoch = self.group.generation;
        let is_open = self.sharing().settled_epoch < epoch && !self.sharing().has_unassigned;
        if is_open && self.group.members.values().rev().all(|member| member.epoch == epoch) {
            self.sharing().settled_epoch = epoch;
            self.note(GroupFact::SharesSettled { epoch }, out);
        }
    }
}
