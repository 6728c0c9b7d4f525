//! Who is in a group, and with what. Others may look, and only the coordinator can change it.

use crate::model::net::ReplyTo;
use crate::protocol::{
    Assignor, ConsumerId, ErrorCode, GroupProtocol, GroupState, MemberId, Membership, PartId, Subscription, Terms,
};
use crate::time::Micros;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub(crate) struct Group {
    pub(super) state: GroupState,
    pub(super) protocol: GroupProtocol,
    /// Under KIP-848, the group epoch.
    pub(super) generation: i32,
    pub(super) assignor: Option<Assignor>,
    pub(super) leader: Option<MemberId>,
    pub(super) members: BTreeMap<MemberId, Member>,
    pub(super) join_phase: Option<JoinPhase>,

    // Only KIP-848 has these.
    pub(super) assignment_epoch: i32,
    pub(super) assigned_at: Option<Micros>,
    pub(super) partitions_changed: bool,
    /// Who has each partition, and since which epoch.
    pub(super) holders: BTreeMap<PartId, (MemberId, i32)>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub(super) subscription: Rc<Subscription>,
    pub(super) assigned: Vec<PartId>,
    pub(super) awaiting: Option<Awaiting>,
    pub(super) expires_at: Micros,
    /// When its timer will next look at it.
    pub(super) checked_at: Option<Micros>,
    /// Its terms were changed behind its back, so its next JoinGroup counts as a change.
    pub(super) is_amended: bool,

    // Only KIP-848 has these.
    pub(super) epoch: i32,
    pub(super) previous_epoch: i32,
    pub(super) target: Vec<PartId>,
    pub(super) revoking: Option<Revocation>,
    /// A static member that has left and whose partitions are kept for it.
    pub(super) is_away: bool,
}

/// A request that the coordinator has yet to answer.
#[derive(Clone, Copy)]
pub(super) enum Awaiting {
    Join(ReplyTo),
    Sync(ReplyTo),
}

/// What a member has been told to give up.
#[derive(Clone)]
pub(super) struct Revocation {
    pub parts: Vec<PartId>,
    pub deadline: Micros,
}

/// The wait for every member's JoinGroup.
#[derive(Clone, Copy)]
pub(crate) struct JoinPhase {
    pub(super) ends_at: Micros,
    pub(super) initial: Option<InitialDelay>,
}

/// A group that leaves `Empty` waits for more members.
#[derive(Clone, Copy)]
pub(super) struct InitialDelay {
    /// How much longer arrivals may prolong the wait.
    pub remaining: Micros,
    pub someone_arrived: bool,
}

impl Group {
    pub fn state(&self) -> GroupState {
        self.state
    }

    pub fn protocol(&self) -> GroupProtocol {
        self.protocol
    }

    pub fn generation(&self) -> i32 {
        self.generation
    }

    pub fn assignment_epoch(&self) -> i32 {
        self.assignment_epoch
    }

    pub fn assignor(&self) -> Option<Assignor> {
        self.assignor
    }

    pub fn leader(&self) -> Option<MemberId> {
        self.leader
    }

    pub fn members(&self) -> &BTreeMap<MemberId, Member> {
        &self.members
    }

    pub fn join_phase(&self) -> Option<JoinPhase> {
        self.join_phase
    }

    /// A consumer's latest membership.
    pub fn membership(&self, consumer: ConsumerId) -> Option<(&MemberId, &Member)> {
        self.members.range(MemberId::all_of(consumer)).next_back()
    }

    pub fn rebalance_timeout(&self) -> Micros {
        self.members.values().map(|member| member.terms().rebalance_timeout).max().unwrap_or(0)
    }

    pub(super) fn member_ids(&self) -> Vec<MemberId> {
        self.members.keys().copied().collect()
    }

    pub(super) fn member_mut(&mut self, id: MemberId) -> &mut Member {
        self.members.get_mut(&id).expect("the member was looked up before")
    }

    pub(super) fn static_member(&self, instance_id: Option<&str>) -> Option<MemberId> {
        let instance_id = instance_id?;
        let has_it = |member: &Member| member.terms().instance_id.as_deref() == Some(instance_id);
        self.members.iter().find(|(_, member)| has_it(member)).map(|(&id, _)| id)
    }

    /// The member that a classic request is from.
    pub(super) fn known(&self, from: &Membership) -> Result<&Member, ErrorCode> {
        self.members.get(&from.member).ok_or_else(|| match self.static_member(from.instance_id.as_deref()) {
            Some(_) => ErrorCode::FencedInstanceId,
            None => ErrorCode::UnknownMemberId,
        })
    }

    /// The same, if the request is from this generation.
    pub(super) fn current(&self, from: &Membership) -> Result<&Member, ErrorCode> {
        let member = self.known(from)?;
        let generation = match self.protocol {
            GroupProtocol::Classic => self.generation,
            GroupProtocol::Consumer | GroupProtocol::Share => member.epoch,
        };
        if from.generation == generation { Ok(member) } else { Err(ErrorCode::IllegalGeneration) }
    }

    /// The assignors among `wanted` that every classic member with a say lists.
    fn shared_assignors(&self, wanted: &[Assignor], has_say: impl Fn(MemberId, &Member) -> bool) -> Vec<Assignor> {
        let asked = || self.members.iter().filter(|&(&id, member)| member.is_classic() && has_say(id, member));
        wanted.iter().copied().filter(|a| asked().all(|(_, member)| member.terms().assignors.contains(a))).collect()
    }

    /// Refuses a classic member that shares no assignor with the rest.
    pub(super) fn admits(&self, id: MemberId, subscription: &Subscription) -> Result<(), ErrorCode> {
        // Asking every other member each time would make a rebalance quadratic.
        let is_unchanged = self.members.get(&id).is_some_and(|known| known.has_same_terms(subscription));
        if is_unchanged || !self.shared_assignors(&subscription.terms.assignors, |other, _| other != id).is_empty() {
            Ok(())
        } else {
            Err(ErrorCode::InconsistentGroupProtocol)
        }
    }

    /// An amended member that disagrees with the rest will be refused when it rejoins, and has no say until then.
    pub(super) fn vote(&self) -> Option<Assignor> {
        self.vote_among(|_| true).or_else(|| self.vote_among(|member| !member.is_amended))
    }

    /// Each member votes for the first candidate on its own list.
    fn vote_among(&self, has_say: impl Fn(&Member) -> bool) -> Option<Assignor> {
        let voters = || self.members.values().filter(|member| has_say(member));
        let candidates = self.shared_assignors(&Assignor::CLIENT_SIDE, |_, member| has_say(member));
        let choice = |member: &Member| member.terms().assignors.iter().copied().find(|a| candidates.contains(a));
        let votes = |&candidate: &Assignor| voters().filter(|m| choice(m) == Some(candidate)).count();
        candidates.iter().copied().rev().max_by_key(votes)
    }
}

impl Member {
    pub(super) fn new(subscription: Rc<Subscription>) -> Self {
        Self {
            subscription,
            assigned: Vec::new(),
            awaiting: None,
            expires_at: 0,
            checked_at: None,
            is_amended: false,
            epoch: 0,
            previous_epoch: 0,
            target: Vec::new(),
            revoking: None,
            is_away: false,
        }
    }

    pub(super) fn resubscribe(&mut self, subscription: &Rc<Subscription>) {
        self.subscription = subscription.clone();
        self.is_amended = false;
        self.is_away = false;
    }

    pub(super) fn has_same_terms(&self, subscription: &Subscription) -> bool {
        Rc::ptr_eq(&self.subscription.terms, &subscription.terms) && !self.is_amended
    }

    /// As Kafka spells it.
    pub fn member_id(&self) -> &str {
        &self.subscription.member_id
    }

    pub fn terms(&self) -> &Terms {
        &self.subscription.terms
    }

    pub fn is_classic(&self) -> bool {
        self.terms().protocol == GroupProtocol::Classic
    }

    pub fn assigned(&self) -> &[PartId] {
        &self.assigned
    }

    pub fn target(&self) -> &[PartId] {
        &self.target
    }

    pub fn epoch(&self) -> i32 {
        self.epoch
    }

    pub fn expires_at(&self) -> Micros {
        self.expires_at
    }

    /// Whether it waits for an answer to JoinGroup or SyncGroup, and so owes no heartbeat.
    pub fn is_waiting(&self) -> bool {
        self.awaiting.is_some()
    }

    pub fn is_revoking(&self) -> bool {
        self.revoking.is_some()
    }

    /// Everything that it has not yet let go of.
    pub fn holds(&self) -> impl Iterator<Item = PartId> {
        self.assigned.iter().chain(self.revoking.iter().flat_map(|revoking| &revoking.parts)).copied()
    }
}

impl JoinPhase {
    pub fn ends_at(&self) -> Micros {
        self.ends_at
    }

    pub fn is_initial(&self) -> bool {
        self.initial.is_some()
    }
}
