//! The assignor of share groups, which gives a partition to several members when they outnumber the partitions.
//!
//! Kafka's answer also depends on the topics' random UUIDs. Here they rise with the topics' names.

use super::order::{copied_set_order, presized_table, table_order, table_size};
use super::{Assignment, Input, Rule, Slot, Witness};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Equal subscriptions are balanced over all their topics together, and unequal ones over each topic alone.
pub(super) fn assign(input: &Input, witness: &mut impl Witness) -> Assignment {
    let order = input.members_by_hash();
    let count = input.topics.len();
    let mut assignment = vec![Vec::new(); order.len()];
    let is_pooled = input.subscriptions_are_equal();
    let width = if is_pooled { count.max(1) } else { 1 };
    for first in (0..count).step_by(width) {
        let mut pool = Pool::new(input, &order, first..first + width, is_pooled);
        pool.balance(witness);
        for (&member, slots) in order.iter().zip(pool.held) {
            assignment[member].extend(slots);
        }
    }
    assignment
}

/// Partitions that are shared out together. A member goes by its seat, which is its place in Kafka's table of members.
struct Pool<'a> {
    /// The input's member in each seat.
    members: &'a [usize],
    slots: Vec<Slot>,
    /// Whether Kafka's tables are keyed by topic and number, and not by number alone.
    keys_have_topics: bool,
    /// How many members each partition should have.
    sharing: usize,
    /// By seat.
    quotas: Vec<usize>,
    /// By seat, in the order that Kafka meets them.
    held: Vec<Vec<Slot>>,
}

impl<'a> Pool<'a> {
    fn new(input: &Input, members: &'a [usize], topics: Range<usize>, keys_have_topics: bool) -> Self {
        let slots: Vec<Slot> = topics.clone().flat_map(|topic| input.slots_of(topic)).collect();
        let readers: Vec<usize> =
            (0..members.len()).filter(|&seat| input.members[members[seat]].reads(topics.start)).collect();
        let sharing = readers.len().div_ceil(slots.len().max(1));
        // In floating point, as Kafka has it. Rounding now and then moves an odd partition to a neighbour.
        let mean = (sharing * slots.len()) as f64 / readers.len() as f64;
        let due_to_first = |count: usize| (mean * count as f64).ceil() as usize;
        let mut quotas = vec![0; members.len()];
        for (rank, &seat) in readers.iter().enumerate() {
            quotas[seat] = due_to_first(rank + 1) - due_to_first(rank);
        }
        let claims = |&member: &usize| {
            let owned = input.members[member].owned.iter().copied();
            in_stored_order(&owned.filter(|&slot| topics.contains(&slot.0) && input.exists(slot)).collect::<Vec<_>>())
        };
        Self { members, slots, keys_have_topics, sharing, quotas, held: members.iter().map(claims).collect() }
    }

    fn balance(&mut self, witness: &mut impl Witness) {
        witness.note(Rule::Share { members: self.sharing }, None, self.slots.iter().copied());
        let turns = self.slots_in_table_order();
        let mut holders: BTreeMap<Slot, Vec<usize>> = BTreeMap::new();
        for (seat, slots) in self.held.iter().enumerate() {
            for &slot in slots {
                holders.entry(slot).or_default().push(seat);
            }
        }
        for seats in holders.values_mut() {
            *seats = as_a_set(seats, |seat| seat as u32);
        }
        self.trim_members(&mut holders, witness);
        self.trim_partitions(&mut holders, witness);
        for (&member, slots) in self.members.iter().zip(&mut self.held) {
            slots.sort_unstable();
            witness.note(Rule::Keep, Some(member), slots.iter().copied());
        }
        self.fill(&turns, &holders, witness);
    }

    fn hash(&self, (topic, partition): Slot) -> u32 {
        if self.keys_have_topics { 31 * topic_hash(topic) + partition } else { partition }
    }

    /// Kafka enters the held partitions and then the rest, each at the front of its bucket.
    fn slots_in_table_order(&self) -> Vec<Slot> {
        let mut seen = BTreeSet::new();
        let mut entered: Vec<Slot> =
            self.held.iter().flatten().chain(&self.slots).copied().filter(|&slot| seen.insert(slot)).collect();
        entered.reverse();
        let hashes: Vec<u32> = entered.iter().map(|&slot| self.hash(slot)).collect();
        table_order(&hashes, presized_table(entered.len())).into_iter().map(|index| entered[index]).collect()
    }

    /// Each member gives up what it has over its quota.
    fn trim_members(&mut self, holders: &mut BTreeMap<Slot, Vec<usize>>, witness: &mut impl Witness) {
        for seat in 0..self.members.len() {
            let excess = self.held[seat].len().saturating_sub(self.quotas[seat]);
            if excess == 0 {
                continue;
            }
            let mut spare = as_a_set(&self.held[seat], |slot| self.hash(slot));
            self.held[seat] = spare.split_off(excess);
            for &slot in &spare {
                holders.entry(slot).or_default().retain(|&holder| holder != seat);
            }
            witness.note(Rule::Spare, Some(self.members[seat]), spare);
        }
    }

    /// Each partition loses the members that it has too many.
    fn trim_partitions(&mut self, holders: &mut BTreeMap<Slot, Vec<usize>>, witness: &mut impl Witness) {
        for (&slot, seats) in holders {
            for seat in seats.drain(..seats.len().saturating_sub(self.sharing)) {
                self.held[seat].retain(|&held| held != slot);
                witness.note(Rule::Crowded, Some(self.members[seat]), [slot]);
            }
        }
    }

    /// Deals each partition's vacancies round the members that are short.
    ///
    /// Two of Kafka's habits can leave a partition with fewer members than it should have. A member that is dealt one
    /// partition twice uses up two vacancies, and the first lap that deals nothing is the last for every partition.
    fn fill(&mut self, turns: &[Slot], holders: &BTreeMap<Slot, Vec<usize>>, witness: &mut impl Witness) {
        let mut short: Vec<usize> =
            (0..self.members.len()).filter(|&seat| self.held[seat].len() < self.quotas[seat]).collect();
        let mut next = 0;
        let mut lap_has_dealt = false;
        for &slot in turns {
            let keepers = holders.get(&slot).map_or(&[][..], Vec::as_slice);
            let mut dealt_to = Vec::new();
            while keepers.len() + dealt_to.len() < self.sharing {
                if next == short.len() {
                    if short.is_empty() || !lap_has_dealt {
                        return;
                    }
                    next = 0;
                    lap_has_dealt = false;
                }
                let seat = short[next];
                if !keepers.contains(&seat) {
                    if !dealt_to.contains(&seat) {
                        let rule = if keepers.is_empty() && dealt_to.is_empty() { Rule::Hand } else { Rule::Join };
                        witness.note(rule, Some(self.members[seat]), [slot]);
                        self.held[seat].push(slot);
                    }
                    dealt_to.push(seat);
                    lap_has_dealt = true;
                }
                if self.held[seat].len() < self.quotas[seat] {
                    next += 1;
                } else {
                    short.remove(next);
                }
            }
        }
    }
}

fn topic_hash(topic: usize) -> u32 {
    topic as u32 + 1
}

/// As a hash set would walk them, had they been added in this order.
fn as_a_set<T: Copy>(items: &[T], hash: impl Fn(T) -> u32) -> Vec<T> {
    let hashes: Vec<u32> = items.iter().map(|&item| hash(item)).collect();
    table_order(&hashes, table_size(items.len())).into_iter().map(|index| items[index]).collect()
}

/// A member's target as the coordinator holds it: a hash map of topics, each a hash set of numbers.
fn in_stored_order(owned: &[Slot]) -> Vec<Slot> {
    let topics: Vec<&[Slot]> = owned.chunk_by(|a, b| a.0 == b.0).collect();
    let mut walked = Vec::with_capacity(owned.len());
    for slots in as_a_set(&topics, |slots| topic_hash(slots[0].0)) {
        let numbers: Vec<u32> = slots.iter().map(|slot| slot.1).collect();
        walked.extend(copied_set_order(&numbers).into_iter().map(|index| slots[index]));
    }
    walked
}
