//! A rebalance of the run, worked step by step by its own assignor and by the others from the same start.

use super::{ConsumerId, GroupId, Move, PartId, Seat};
use crate::Run;
use crate::assign::Round;
use crate::observer::Alternatives;
use crate::observer::output::Milestone;
use crate::protocol::Assignor;
use crate::run::Simulation;
use crate::time::Micros;
use std::collections::{BTreeMap, BTreeSet};

pub type Owners = BTreeMap<PartId, ConsumerId>;
/// Only in a share group does a partition have more than one.
pub type Holders = BTreeMap<PartId, BTreeSet<ConsumerId>>;

/// Tells a group's rebalances apart, and changes when one gains a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RebalanceId {
    pub at: Micros,
    pub generation: i32,
    pub rounds: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rebalance {
    pub id: RebalanceId,
    /// The generation or epoch of its last round so far.
    pub last_generation: i32,
    /// In the order of their cards, with those that have gone but owned something.
    pub members: Vec<Participant>,
    /// Each topic's name, and its partitions with their numbers.
    pub topics: Vec<(String, Vec<(PartId, u32)>)>,
    pub before: Holders,
    pub workings: Vec<Working>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Participant {
    pub seat: Seat,
    pub name: String,
    pub presence: Presence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Joined,
    Stayed,
    Left,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Working {
    pub assignor: Assignor,
    /// Whether it is the one that ran. The others say what they would have given.
    pub in_use: bool,
    pub rounds: Vec<Vec<Move>>,
}

impl Rebalance {
    pub fn in_use(&self) -> &Working {
        self.workings.iter().find(|working| working.in_use).expect("one assignor ran")
    }

    /// Whether the coordinator did the assigning, as under KIP-848.
    pub fn has_target(&self) -> bool {
        self.in_use().assignor.is_server_side()
    }

    pub fn is_of_share_group(&self) -> bool {
        self.in_use().assignor == Assignor::Simple
    }
}

/// The history's record of one rebalance.
struct Entry<'a> {
    at: Micros,
    rounds: Vec<(i32, &'a Round)>,
    before: &'a Owners,
    sharers: &'a Holders,
}

impl Entry<'_> {
    fn id(&self) -> RebalanceId {
        RebalanceId { at: self.at, generation: self.rounds[0].0, rounds: self.rounds.len() }
    }

    fn last_generation(&self) -> i32 {
        self.rounds[self.rounds.len() - 1].0
    }

    fn last(&self) -> &Round {
        self.rounds[self.rounds.len() - 1].1
    }

    fn owners_before(&self) -> Owners {
        let round = self.last();
        let mut before = self.before.clone();
        if round.assignor.is_server_side() {
            // The coordinator starts from its previous target, which the members may not have reached.
            before.extend(claims(round));
        }
        before
    }

    fn holders_before(&self) -> Holders {
        let round = self.last();
        let present = consumers(self.last());
        if round.assignor != Assignor::Simple {
            return self.owners_before().into_iter().map(|(part, owner)| (part, [owner].into())).collect();
        }
        let settled = self.sharers.iter().flat_map(|(&part, sharers)| sharers.iter().map(move |&id| (part, id)));
        let mut before = Holders::new();
        for (part, id) in settled.filter(|(_, id)| !present.contains(id)).chain(claims(round)) {
            before.entry(part).or_default().insert(id);
        }
        before
    }
}

fn claims(round: &Round) -> impl Iterator<Item = (PartId, ConsumerId)> {
    round.members.iter().flat_map(|member| member.claim.parts.iter().map(|&part| (part, member.consumer)))
}

/// A new share group's first epoch, which comes before any partition has a state to share.
fn has_nothing_to_share(round: &Round) -> bool {
    round.assignor == Assignor::Simple && round.topics.list.iter().all(|topic| topic.partitions.is_empty())
}

fn consumers(round: &Round) -> BTreeSet<ConsumerId> {
    round.members.iter().map(|member| member.consumer).collect()
}

impl Simulation {
    /// A topic that has since been deleted is left out.
    fn working(&self, round: &Round) -> Vec<Move> {
        let exists = |step: &Move| {
            step.parts.iter().all(|&part| !self.cluster.topic(self.cluster.partition(part).topic).removed)
        };
        round.working().into_iter().filter(exists).collect()
    }

    fn workings(&self, entry: &Entry) -> Vec<Working> {
        let round = entry.last();
        let before = &entry.owners_before();
        // A share group can have no other assignor.
        if round.assignor == Assignor::Simple {
            return vec![Working { assignor: round.assignor, in_use: true, rounds: vec![self.working(round)] }];
        }
        let Alternatives { range, round_robin, sticky } = Alternatives::to(round, self);
        let mut assignors = vec![range, round_robin, sticky];
        if round.assignor == Assignor::Uniform {
            assignors.push(round.assignor);
        }
        let work = |assignor| {
            let in_use = assignor == round.assignor;
            let rounds = match in_use {
                true => entry.rounds.iter().map(|(_, round)| self.working(round)).collect(),
                false => round.retried(assignor, before).iter().map(|round| self.working(round)).collect(),
            };
            Working { assignor, in_use, rounds }
        };
        assignors.into_iter().map(work).collect()
    }
}

#[doc(hidden)]
impl Run {
    /// A classic assignment counts once the coordinator has accepted it, and a target as soon as it is computed.
    fn entries(&self, group: GroupId) -> Vec<Entry<'_>> {
        let mut entries = Vec::<Entry>::new();
        let mut proposed = None;
        let mut continues = false;
        let so_far = self.history.milestones.iter().filter(|entry| entry.1 == group && entry.0 < self.now());
        for (at, _, milestone) in so_far {
            match milestone {
                Milestone::Assigned { round, .. } if has_nothing_to_share(round) => {}
                Milestone::Assigned { round, before, sharers } => {
                    proposed = Some(Entry { at: *at, rounds: vec![(round.generation, &**round)], before, sharers });
                    if round.assignor.is_server_side() {
                        entries.extend(proposed.take());
                        continues = false;
                    }
                }
                Milestone::Withheld | Milestone::Settled => {
                    match (proposed.take(), entries.last_mut().filter(|_| continues)) {
                        (Some(entry), Some(earlier)) if entry.id().generation == earlier.last_generation() + 1 => {
                            earlier.rounds.extend(entry.rounds)
                        }
                        (Some(entry), _) => entries.push(entry),
                        (None, _) => continue,
                    }
                    continues = matches!(milestone, Milestone::Withheld);
                }
            }
        }
        entries
    }

    /// The group's rebalances so far, oldest first.
    pub fn rebalances(&self, group: GroupId) -> Vec<RebalanceId> {
        self.entries(group).iter().map(Entry::id).collect()
    }

    /// One of [`Run::rebalances`]. This runs every assignor, so keep the answer.
    pub fn rebalance(&self, group: GroupId, index: usize) -> Option<Rebalance> {
        let world = &self.world;
        let entries = self.entries(group);
        let entry = entries.get(index)?;
        let round = entry.last();
        let mut before = entry.holders_before();
        let workings = world.workings(entry);
        let steps = workings.iter().flat_map(|working| working.rounds.last()).flatten();
        let parts: BTreeSet<PartId> = steps.flat_map(|step| step.parts.iter().copied()).collect();
        before.retain(|part, _| parts.contains(part));
        let mut topics: BTreeMap<&str, Vec<(PartId, u32)>> = BTreeMap::new();
        for &part in &parts {
            let partition = world.cluster.partition(part);
            topics.entry(&world.cluster.topic(partition.topic).name).or_default().push((part, partition.number));
        }

        let present = consumers(round);
        let mut earlier = index.checked_sub(1).map(|index| consumers(entries[index].last())).unwrap_or_default();
        earlier.extend(before.values().flatten());
        // One that came and went between two cooperative rounds still appears in the first.
        earlier.extend(entry.rounds.iter().flat_map(|(_, round)| consumers(round)).filter(|id| !present.contains(id)));
        let participant = |&id: &ConsumerId| Participant {
            seat: world.seat_of(id),
            name: world.consumers[id].name().to_owned(),
            presence: match (earlier.contains(&id), present.contains(&id)) {
                (false, _) => Presence::Joined,
                (true, true) => Presence::Stayed,
                (true, false) => Presence::Left,
            },
        };
        Some(Rebalance {
            id: entry.id(),
            last_generation: entry.last_generation(),
            members: earlier.union(&present).map(participant).collect(),
            topics: topics.into_iter().map(|(name, parts)| (name.into(), parts)).collect(),
            before,
            workings,
        })
    }
}
