//! Running an assignor over a group's members, as a classic leader and a KIP-848 coordinator both do.

use super::{Candidate, Input, Rule, Slot, Step, Unwatched, Witness, java_order};
use crate::protocol::{Assignor, Claim, ConsumerId, PartId, Subscription, TopicId, Topics};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// A cooperative assignor needs two, and seldom a third when members read different topics.
const MAX_RETRIED_ROUNDS: usize = 8;

/// A member as an assignor meets it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Applicant {
    pub consumer: ConsumerId,
    pub subscription: Rc<Subscription>,
    pub claim: Claim,
}

/// Everything that an assignor is given, and so all that is needed to run it again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Round {
    pub generation: i32,
    pub assignor: Assignor,
    pub members: Vec<Applicant>,
    /// As whoever assigns knows them.
    pub topics: Rc<Topics>,
}

/// One of an assignor's steps, in the cluster's terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub rule: Rule,
    pub member: Option<ConsumerId>,
    pub parts: Vec<PartId>,
}

/// What the indices of an assignor's input stand for.
struct Legend {
    topics: Vec<TopicId>,
    /// Places in the round's members.
    members: Vec<usize>,
}

impl Round {
    /// Each member's partitions, sorted.
    pub fn assign(&self) -> Vec<Vec<PartId>> {
        self.run(&mut Unwatched).0
    }

    /// Runs it again, watching.
    pub fn working(&self) -> Vec<Move> {
        let mut steps = Vec::new();
        let (_, legend) = self.run(&mut steps);
        let translate = |step: Step| Move {
            rule: step.rule,
            member: step.member.map(|member| self.members[legend.members[member]].consumer),
            parts: self.parts_at(&legend, step.slots),
        };
        steps.into_iter().map(translate).collect()
    }

    /// The rounds that another assignor would have taken over the same members and partitions, from these owners.
    pub fn retried(&self, assignor: Assignor, owners: &BTreeMap<PartId, ConsumerId>) -> Vec<Self> {
        let first = self.claiming(assignor, owners);
        std::iter::successors(Some(first), Self::sequel).take(MAX_RETRIED_ROUNDS).collect()
    }

    /// The round that follows if this one withholds a partition.
    fn sequel(&self) -> Option<Self> {
        let withholds = self.assignor.is_cooperative() && self.working().iter().any(|step| step.rule == Rule::Withhold);
        withholds.then(|| self.claiming(self.assignor, &self.owners()))
    }

    /// Whom it gives each partition to.
    pub fn owners(&self) -> BTreeMap<PartId, ConsumerId> {
        let shares = self.members.iter().zip(self.assign());
        shares.flat_map(|(member, parts)| parts.into_iter().map(|part| (part, member.consumer))).collect()
    }

    /// The same members and partitions, with each member claiming what it owns.
    fn claiming(&self, assignor: Assignor, owners: &BTreeMap<PartId, ConsumerId>) -> Self {
        let mut claims: BTreeMap<ConsumerId, Vec<PartId>> = BTreeMap::new();
        for (&part, &owner) in owners {
            claims.entry(owner).or_default().push(part);
        }
        let member = |member: &Applicant| Applicant {
            consumer: member.consumer,
            subscription: member.subscription.clone(),
            claim: Claim { parts: claims.remove(&member.consumer).unwrap_or_default(), generation: 0 },
        };
        let members = self.members.iter().map(member).collect();
        Self { generation: self.generation, assignor, members, topics: self.topics.clone() }
    }

    fn parts_at(&self, legend: &Legend, slots: Vec<Slot>) -> Vec<PartId> {
        let part = |(topic, number): Slot| self.topics.partitions(legend.topics[topic])[number as usize];
        let mut parts: Vec<PartId> = slots.into_iter().map(part).collect();
        parts.sort_unstable();
        parts
    }

    fn run(&self, witness: &mut impl Witness) -> (Vec<Vec<PartId>>, Legend) {
        let known = &*self.topics;
        let wanted = self.members.iter().flat_map(|member| member.subscription.terms.topics.iter().copied());
        let wanted: BTreeSet<TopicId> = wanted.filter(|&topic| !known.partitions(topic).is_empty()).collect();
        let mut topics = Vec::from_iter(wanted);
        topics.sort_by(|&a, &b| java_order(&known.list[a].name, &known.list[b].name));
        let places: BTreeMap<TopicId, usize> = topics.iter().copied().zip(0..).collect();

        let named = |&topic: &TopicId| (known.list[topic].name.as_str(), known.partitions(topic).len() as u32);
        let mut input = Input {
            topics: topics.iter().map(named).collect(),
            topic_hashes: topics.iter().map(|&topic| known.list[topic].hash).collect(),
            members: Vec::new(),
        };
        let mut legend = Legend { topics, members: Vec::new() };
        for (place, Applicant { subscription, claim, .. }) in self.members.iter().enumerate() {
            let terms = &subscription.terms;
            let mut reads: Vec<usize> = terms.topics.iter().filter_map(|topic| places.get(topic).copied()).collect();
            // To the sticky assignors an empty subscription would look like everyone else's.
            if reads.is_empty() {
                continue;
            }
            reads.sort_unstable();
            let slot = |&part: &PartId| {
                let (topic, number) = known.places.get(part)?;
                Some((*places.get(topic)?, *number)).filter(|slot| reads.binary_search(&slot.0).is_ok())
            };
            let mut owned: Vec<Slot> = claim.parts.iter().filter_map(slot).collect();
            owned.sort_unstable();
            let id = &*subscription.member_id;
            let instance_id = terms.instance_id.as_deref();
            input.members.push(Candidate {
                id,
                hash: subscription.member_hash,
                instance_id,
                topics: reads,
                owned,
                generation: claim.generation,
            });
            legend.members.push(place);
        }
        let mut shares = vec![Vec::new(); self.members.len()];
        for (&place, slots) in legend.members.iter().zip(self.assignor.work(&input, witness)) {
            shares[place] = self.parts_at(&legend, slots);
        }
        (shares, legend)
    }
}
