//! Running an assignor over a group's members, and starting a group that is already assigned.

use super::{GroupState, Member, Subscription};
use crate::assign::{Assignor, Candidate, Input, Slot, java_order};
use crate::model::{ConsumerId, GroupId, PartId, TopicId, World};

impl World {
    /// Metadata: each topic's number of partitions.
    pub(in crate::model) fn partition_counts(&self) -> Vec<u32> {
        self.topics.iter().map(|topic| topic.partitions.len() as u32).collect()
    }

    /// Each member's partitions, sorted. A member comes with its claim and the generation of that claim.
    pub(in crate::model) fn compute_assignment(
        &self,
        assignor: Assignor,
        members: &[(&Subscription, &[PartId], i32)],
        counts: &[u32],
    ) -> Vec<Vec<PartId>> {
        let mut wanted = vec![false; self.topics.len()];
        members.iter().flat_map(|member| &member.0.config.app.topics).for_each(|&topic| wanted[topic] = true);
        let mut topics: Vec<TopicId> = (0..counts.len()).filter(|&topic| wanted[topic] && counts[topic] > 0).collect();
        topics.sort_by(|&a, &b| java_order(&self.topics[a].name, &self.topics[b].name));
        let mut places = vec![None; self.topics.len()];
        topics.iter().enumerate().for_each(|(place, &topic)| places[topic] = Some(place));

        let mut input = Input { topics: Vec::new(), members: Vec::new() };
        input.topics.extend(topics.iter().map(|&topic| (self.topics[topic].name.as_str(), counts[topic])));
        // To the sticky assignors an empty subscription would look like everyone else's.
        let has_topics =
            |subscription: &Subscription| subscription.config.app.topics.iter().any(|&t| places[t].is_some());
        for &(subscription, claim, generation) in members.iter().filter(|member| has_topics(member.0)) {
            let mut reads: Vec<usize> =
                subscription.config.app.topics.iter().filter_map(|&topic| places[topic]).collect();
            let slot = |&part: &PartId| Some((places[self.partitions[part].topic]?, self.partitions[part].number));
            reads.sort_unstable();
            let mut owned: Vec<Slot> = claim.iter().filter_map(slot).filter(|slot| reads.contains(&slot.0)).collect();
            owned.sort_unstable();
            let (id, instance_id) = (&*subscription.text, subscription.instance.as_deref());
            input.members.push(Candidate { id, instance_id, topics: reads, owned, generation });
        }
        let to_parts = |slots: Vec<Slot>| {
            let mut parts: Vec<PartId> =
                slots.into_iter().filter_map(|(t, number)| self.part(topics[t], number)).collect();
            parts.sort_unstable();
            parts
        };
        let mut shares = assignor.assign(&input).into_iter().map(to_parts);
        members.iter().map(|member| has_topics(member.0).then(|| shares.next()).flatten().unwrap_or_default()).collect()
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

    /// How many of the partitions that have owners another assignor would have moved in this rebalance.
    pub(super) fn would_move(&self, id: GroupId, assignor: Assignor) -> usize {
        let group = &self.groups[id];
        let before = |part: PartId| match group.moves.iter().find(|(moved, _)| *moved == part) {
            Some(&(_, owner)) => Some(owner),
            None => group.slot(part)?.last_owner,
        };
        let parts: Vec<PartId> = group.tracked().map(|(part, _)| part).collect();
        let held = |consumer| parts.iter().copied().filter(|&part| before(part) == Some(consumer)).collect::<Vec<_>>();
        let claims: Vec<_> = group.roll.members.keys().map(|member| held(member.consumer)).collect();
        let members: Vec<_> =
            group.roll.members.values().zip(&claims).map(|(m, claim)| (&*m.subscription, &claim[..], 0)).collect();
        let outcome = self.compute_assignment(assignor, &members, &self.partition_counts());
        let taken = |(member, parts): (&super::MemberId, Vec<PartId>)| {
            parts.into_iter().filter(|&part| before(part).is_some_and(|owner| owner != member.consumer)).count()
        };
        group.roll.members.keys().zip(outcome).map(taken).sum()
    }
}
