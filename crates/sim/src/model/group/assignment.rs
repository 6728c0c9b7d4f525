//! Running an assignor over a group's members, and starting a group that is already assigned.

use super::{GroupState, Member, Subscription};
use crate::assign::{Assignor, Candidate, Input, Rule, Slot, Step, Unwatched, Witness, java_order};
use crate::model::output::Milestone;
use crate::model::{ConsumerId, GroupId, PartId, TopicId, World};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A member as an assignor meets it.
#[derive(Clone)]
pub(crate) struct Applicant {
    pub consumer: ConsumerId,
    pub subscription: Rc<Subscription>,
    pub claim: Vec<PartId>,
    /// The generation that gave it its claim.
    pub generation: i32,
}

/// Everything that an assignor is given, and so all that is needed to run it again.
#[derive(Clone)]
pub(crate) struct Round {
    pub assignor: Assignor,
    pub members: Vec<Applicant>,
    /// Each topic's number of partitions, as whoever assigns knows it.
    pub counts: Vec<u32>,
}

/// One of an assignor's steps, in the cluster's terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub rule: Rule,
    pub member: Option<ConsumerId>,
    pub parts: Vec<PartId>,
}

/// What the indices of an assignor's input stand for.
struct Key {
    topics: Vec<TopicId>,
    /// Places in the round's members.
    members: Vec<usize>,
}

impl Round {
    /// The same members and partitions for another assignor, with each member claiming what it owned.
    pub fn retried(&self, assignor: Assignor, owners: &BTreeMap<PartId, ConsumerId>) -> Self {
        let mut claims: BTreeMap<ConsumerId, Vec<PartId>> = BTreeMap::new();
        owners.iter().for_each(|(&part, &owner)| claims.entry(owner).or_default().push(part));
        let member = |member: &Applicant| Applicant {
            consumer: member.consumer,
            subscription: member.subscription.clone(),
            claim: claims.remove(&member.consumer).unwrap_or_default(),
            generation: 0,
        };
        Self { assignor, members: self.members.iter().map(member).collect(), counts: self.counts.clone() }
    }
}

impl World {
    /// Metadata: each topic's number of partitions.
    pub(in crate::model) fn partition_counts(&self) -> Vec<u32> {
        self.topics.iter().map(|topic| topic.partitions.len() as u32).collect()
    }

    /// Each member's partitions, sorted, for this generation or epoch.
    pub(in crate::model) fn assign(&mut self, id: GroupId, generation: i32, round: Round) -> Vec<Vec<PartId>> {
        let (shares, _) = self.run_assignor(&round, &mut Unwatched);
        if self.output.keeps_detail {
            let before = self.owners_before_moves(id);
            self.note_milestone(id, Milestone::Assigned { generation, round: Rc::new(round), before });
        }
        shares
    }

    /// Runs a round again, watching.
    pub(crate) fn working(&self, round: &Round) -> Vec<Move> {
        let mut steps = Vec::new();
        let (_, key) = self.run_assignor(round, &mut steps);
        let translate = |step: Step| Move {
            rule: step.rule,
            member: step.member.map(|member| round.members[key.members[member]].consumer),
            parts: self.parts_at(&key, step.slots),
        };
        // A topic that has since been deleted is left out.
        let exists = |step: &Step| step.slots.iter().all(|slot| !self.topics[key.topics[slot.0]].removed);
        steps.into_iter().filter(exists).map(translate).collect()
    }

    fn parts_at(&self, key: &Key, slots: Vec<Slot>) -> Vec<PartId> {
        let mut parts: Vec<PartId> =
            slots.into_iter().filter_map(|(topic, number)| self.part(key.topics[topic], number)).collect();
        parts.sort_unstable();
        parts
    }

    fn run_assignor(&self, round: &Round, witness: &mut impl Witness) -> (Vec<Vec<PartId>>, Key) {
        let Round { assignor, members, counts } = round;
        let mut wanted = vec![false; self.topics.len()];
        members
            .iter()
            .flat_map(|member| &member.subscription.config.app.topics)
            .for_each(|&topic| wanted[topic] = true);
        let mut topics: Vec<TopicId> = (0..counts.len()).filter(|&topic| wanted[topic] && counts[topic] > 0).collect();
        topics.sort_by(|&a, &b| java_order(&self.topics[a].name, &self.topics[b].name));
        let mut places = vec![None; self.topics.len()];
        topics.iter().enumerate().for_each(|(place, &topic)| places[topic] = Some(place));

        let named = topics.iter().map(|&topic| (self.topics[topic].name.as_str(), counts[topic]));
        let mut input = Input { topics: named.collect(), members: Vec::new() };
        let mut key = Key { topics, members: Vec::new() };
        for (place, Applicant { subscription, claim, generation, .. }) in members.iter().enumerate() {
            let mut reads: Vec<usize> =
                subscription.config.app.topics.iter().filter_map(|&topic| places[topic]).collect();
            // To the sticky assignors an empty subscription would look like everyone else's.
            if reads.is_empty() {
                continue;
            }
            let slot = |&part: &PartId| Some((places[self.partitions[part].topic]?, self.partitions[part].number));
            reads.sort_unstable();
            let mut owned: Vec<Slot> = claim.iter().filter_map(slot).filter(|slot| reads.contains(&slot.0)).collect();
            owned.sort_unstable();
            let (id, instance_id) = (&*subscription.text, subscription.instance.as_deref());
            input.members.push(Candidate { id, instance_id, topics: reads, owned, generation: *generation });
            key.members.push(place);
        }
        let mut shares = vec![Vec::new(); members.len()];
        for (&place, slots) in key.members.iter().zip(assignor.work(&input, witness)) {
            shares[place] = self.parts_at(&key, slots);
        }
        (shares, key)
    }

    pub(super) fn seat(&mut self, id: GroupId, seats: &[(ConsumerId, Vec<(TopicId, u32)>)]) {
        let modern = seats.iter().any(|&(consumer, _)| self.consumers[consumer].config.modern);
        for (consumer, places) in seats {
            let mut parts: Vec<PartId> =
                places.iter().filter_map(|&(topic, number)| self.part(topic, number)).collect();
            parts.sort_unstable();
            parts.iter().for_each(|&part| self.note_owner(id, part, *consumer));
            let leads = !modern && self.groups[id].roll.members.is_empty();
            let (member, life, subscription) = self.take_seat(*consumer, &parts, leads);
            let roll = &mut self.groups[id].roll;
            roll.leader = roll.leader.or(leads.then_some(member));
            roll.members.insert(member, Member { assigned: parts, ..Member::new(subscription, life) });
            self.renew_session(id, member);
            if modern {
                self.hold_assignment(id, member, 1);
            }
        }
        let group = &mut self.groups[id];
        let roll = &mut group.roll;
        (roll.state, roll.modern, roll.generation, roll.assignment_epoch) = (GroupState::Stable, modern, 1, 1);
        roll.assignor =
            if modern { group.config.assignors.first().copied().or(Some(Assignor::Uniform)) } else { roll.vote() };
        self.store_roll_if_settled(id);
    }

    /// Each partition's owner before the rebalance under way began to move any.
    pub(crate) fn owners_before_moves(&self, id: GroupId) -> BTreeMap<PartId, ConsumerId> {
        let group = &self.groups[id];
        let latest = group.tracked().filter_map(|(part, slot)| Some((part, slot.last_owner?)));
        latest.chain(group.moves.iter().rev().copied()).collect()
    }

    /// How many of the partitions that have owners another assignor would have moved in this rebalance.
    pub(super) fn would_move(&self, id: GroupId, assignor: Assignor) -> usize {
        let (roll, before) = (&self.groups[id].roll, self.owners_before_moves(id));
        let applicant = |(id, member): (&super::MemberId, &Member)| Applicant {
            consumer: id.consumer,
            subscription: member.subscription.clone(),
            claim: Vec::new(),
            generation: 0,
        };
        // The leader may not have noticed new partitions, and another assignor would have had no more to go on.
        let mut counts = self.partition_counts();
        let known = roll.leader.and_then(|leader| self.consumers[leader.consumer].process.assigned_from.as_ref());
        known.into_iter().flatten().for_each(|&(topic, count)| counts[topic] = count);
        let round = Round { assignor, members: roll.members.iter().map(applicant).collect(), counts };
        let (shares, _) = self.run_assignor(&round.retried(assignor, &before), &mut Unwatched);
        let taken = |(member, parts): (&Applicant, Vec<PartId>)| {
            parts.iter().filter(|part| before.get(part).is_some_and(|&owner| owner != member.consumer)).count()
        };
        round.members.iter().zip(shares).map(taken).sum()
    }
}
