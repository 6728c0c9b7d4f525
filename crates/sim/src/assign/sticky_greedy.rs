//! A greedy placement, then sweeps that even it out. Java's sticky assignors work so when members read different
//! topics, and sarama's and librdkafka's always.

use super::order::{bucket, by_small_key, table_size};
use super::{Assignment, Input, PerSlot, Rule, Slot, Witness};
use std::collections::BTreeMap;

/// Kafka sweeps without a bound, and stale claims can make it go round in circles.
const MAX_SWEEPS: usize = 1000;

/// Whose implementation to follow where they differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Java,
    Sarama,
    Librdkafka,
}

pub(super) struct Start<'a> {
    /// The claims that stand.
    pub held: &'a Assignment,
    /// A member of an older generation that claims the partition, and is the first choice if it has to move.
    pub stale_claimant: PerSlot<Option<usize>>,
    /// Every partition, in the order in which they are placed and offered.
    pub order: Vec<Slot>,
}

/// Every partition, beginning with the topics that have the fewest subscribers.
pub(super) fn least_wanted_first(input: &Input) -> Vec<Slot> {
    let mut readers = vec![0; input.topics.len()];
    input.members.iter().flat_map(|member| &member.topics).for_each(|&topic| readers[topic] += 1);
    by_small_key(&readers).into_iter().flat_map(|topic| input.slots_of(topic)).collect()
}

pub(super) fn assign(input: &Input, dialect: Dialect, start: Start, witness: &mut impl Witness) -> Assignment {
    let Start { held, stale_claimant, order: mut all } = start;
    let mut balancer = Balancer::new(input, dialect, stale_claimant);
    let mut dropped_a_claim = false;
    for (member, slots) in held.iter().enumerate() {
        for &slot in slots {
            if input.members[member].reads(slot.0) {
                balancer.give(slot, member);
            } else {
                dropped_a_claim = true;
            }
        }
        witness.note(
            Rule::Keep,
            Some(member),
            slots.iter().copied().filter(|slot| input.members[member].reads(slot.0)),
        );
    }
    let fresh = balancer.load.iter().all(|&load| load == 0);

    let mut free: Vec<Slot> = all.iter().copied().filter(|&slot| balancer.owner[slot].is_none()).collect();
    for &slot in &free {
        balancer.give(slot, balancer.lightest(slot.0));
        witness.note(Rule::Hand, balancer.owner[slot], [slot]);
    }
    for slots in [&mut all, &mut free] {
        slots.retain(|slot| balancer.readers[slot.0].len() > 1);
    }

    // sarama does not try the free partitions alone first, and keeps the outcome even if it is no better.
    if dialect == Dialect::Sarama {
        balancer.sweep(&all, witness);
        return input.gather(&balancer.owner);
    }
    let owners_before = balancer.owner.clone();
    let spread_before = balancer.spread();
    if !dropped_a_claim {
        balancer.sweep(&free, witness);
    }
    let fruitless = balancer.sweep(&all, witness) && !fresh && balancer.spread() >= spread_before;
    for &slot in all.iter().filter(|&&slot| fruitless && balancer.owner[slot] != owners_before[slot]) {
        witness.note(Rule::Restore, owners_before[slot], [slot]);
    }
    input.gather(if fruitless { &owners_before } else { &balancer.owner })
}

struct Balancer<'a> {
    input: &'a Input<'a>,
    dialect: Dialect,
    /// Each topic's subscribers, by id.
    readers: Vec<Vec<usize>>,
    /// Members that share a topic with someone. The rest can neither give nor take.
    movable: Vec<usize>,
    owner: PerSlot<Option<usize>>,
    load: Vec<usize>,
    /// Per topic and member.
    held: Vec<Vec<u32>>,
    stale_claimant: PerSlot<Option<usize>>,
    /// Where a moved partition began.
    origin: PerSlot<Option<usize>>,
    /// Moved partitions by topic, origin and present owner.
    moves: BTreeMap<(usize, usize, usize), MovedSet>,
    /// The topic in which an imbalance was last found, and most likely still is.
    suspect: usize,
}

/// In the order of moving. Java has a `HashSet`, whose first element depends on how large its table has grown.
#[derive(Default)]
struct MovedSet {
    slots: Vec<Slot>,
    largest: usize,
}

impl<'a> Balancer<'a> {
    fn new(input: &'a Input, dialect: Dialect, stale_claimant: PerSlot<Option<usize>>) -> Self {
        let members = input.members.len();
        let readers = input.subscribers(&input.members_by_id());
        let shares = |member: usize| input.members[member].topics.iter().any(|&topic| readers[topic].len() > 1);
        Self {
            input,
            dialect,
            movable: (0..members).filter(|&member| shares(member)).collect(),
            readers,
            owner: input.per_slot(None),
            load: vec![0; members],
            held: vec![vec![0; members]; input.topics.len()],
            stale_claimant,
            origin: input.per_slot(None),
            moves: BTreeMap::new(),
            suspect: 0,
        }
    }

    fn give(&mut self, slot: Slot, member: usize) {
        if let Some(previous) = self.owner[slot].replace(member) {
            self.load[previous] -= 1;
            self.held[slot.0][previous] -= 1;
        }
        self.load[member] += 1;
        self.held[slot.0][member] += 1;
    }

    fn lightest(&self, topic: usize) -> usize {
        self.readers[topic].iter().copied().min_by_key(|&member| self.load[member]).unwrap_or(0)
    }

    /// The sum of pairwise load differences.
    fn spread(&self) -> i64 {
        let mut loads: Vec<usize> = self.movable.iter().map(|&member| self.load[member]).collect();
        loads.sort_unstable();
        let count = loads.len() as i64;
        loads.iter().zip(0..).map(|(&load, place)| load as i64 * (2 * place + 1 - count)).sum()
    }

    /// Whether no owner leads another subscriber of its partition by two or more.
    fn is_balanced(&mut self) -> bool {
        let topics = self.readers.len();
        let uneven = (0..topics).map(|step| (self.suspect + step) % topics).find(|&topic| {
            let floor = self.load[self.lightest(topic)];
            self.movable.iter().any(|&member| self.held[topic][member] > 0 && self.load[member] > floor + 1)
        });
        self.suspect = uneven.unwrap_or(0);
        uneven.is_none()
    }

    fn sweep(&mut self, slots: &[Slot], witness: &mut impl Witness) -> bool {
        let mut moved_any = false;
        let mut balanced = self.is_balanced();
        for _ in 0..MAX_SWEEPS {
            let mut moved = false;
            // The lightest subscriber changes only when something moves.
            let mut lightest = None;
            for &slot in slots {
                let Some(owner) = self.owner[slot].filter(|_| !balanced) else { break };
                let (_, light) = match lightest {
                    Some(known @ (topic, _)) if topic == slot.0 => known,
                    _ => *lightest.insert((slot.0, self.lightest(slot.0))),
                };
                let claimant = self.stale_claimant[slot].filter(|member| self.movable.binary_search(member).is_ok());
                let mut takers = claimant.into_iter().chain([light]);
                if let Some(taker) = takers.find(|&taker| self.load[owner] > self.load[taker] + 1) {
                    let shifted = self.prefer_undoing(slot, owner, taker);
                    self.shift(shifted, taker);
                    witness.note(Rule::Shift, Some(taker), [shifted]);
                    moved = true;
                    lightest = None;
                    balanced = self.is_balanced();
                }
            }
            moved_any |= moved;
            if !moved {
                break;
            }
        }
        moved_any
    }

    /// Two members should not swap partitions of one topic, so an earlier move the other way is undone instead.
    fn prefer_undoing(&self, slot: Slot, owner: usize, taker: usize) -> Slot {
        let giver = match self.dialect {
            Dialect::Java | Dialect::Sarama => self.origin[slot].unwrap_or(owner),
            Dialect::Librdkafka => owner,
        };
        let Some(opposed) = self.moves.get(&(slot.0, taker, giver)) else { return slot };
        let topic_hash = self.input.topic_hashes[slot.0];
        let place = |moved: &Slot| bucket(topic_hash.wrapping_add(31 * (31 + moved.1)), table_size(opposed.largest));
        match self.dialect {
            Dialect::Java => opposed.slots.iter().copied().min_by_key(place).unwrap_or(slot),
            Dialect::Sarama => opposed.slots[0],
            // It picks the first, drops it from the list, and moves what is then in its place. With nothing there it
            // reads freed memory, and the model moves the one that was meant.
            Dialect::Librdkafka => *opposed.slots.get(1).unwrap_or(&opposed.slots[0]),
        }
    }

    fn shift(&mut self, slot: Slot, taker: usize) {
        let owner = self.owner[slot].unwrap_or(taker);
        let origin = self.origin[slot].take().unwrap_or(owner);
        if let Some(set) = self.moves.get_mut(&(slot.0, origin, owner)) {
            set.slots.retain(|&moved| moved != slot);
            if set.slots.is_empty() {
                self.moves.remove(&(slot.0, origin, owner));
            }
        }
        if origin != taker {
            self.origin[slot] = Some(origin);
            let set = self.moves.entry((slot.0, origin, taker)).or_default();
            set.slots.push(slot);
            set.largest = set.largest.max(set.slots.len());
        }
        self.give(slot, taker);
    }
}
