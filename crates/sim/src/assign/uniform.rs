//! The coordinator's default assignor under KIP-848.
//!
//! Kafka's answer also depends on the topics' random UUIDs. Here they rise with the topics' names.

use super::order::copied_set_order;
use super::{Assignment, Input, Rule, Slot, Witness, uniform_mixed};

pub(super) fn assign(input: &Input, witness: &mut impl Witness) -> Assignment {
    let order = input.members_by_hash();
    if !input.subscriptions_are_equal() {
        return uniform_mixed::assign(input, &order, witness);
    }
    let mut claimed = input.per_slot(false);
    let mut assignment: Assignment = input.members.iter().map(|member| member.owned.clone()).collect();
    assignment.iter_mut().for_each(|slots| slots.retain(|&slot| input.exists(slot)));
    assignment.iter().flatten().for_each(|&slot| claimed[slot] = true);
    let topics = copied_set_order(&(1..=input.topics.len() as u32).collect::<Vec<_>>());
    let mut free: Vec<Slot> = topics.into_iter().flat_map(|t| input.slots_of(t)).filter(|&s| !claimed[s]).collect();

    let share = input.partition_count() / order.len();
    let mut extras = input.partition_count() % order.len();
    witness.note(Rule::Quota { each: share, extras }, None, []);
    let mut quotas = Vec::with_capacity(order.len());
    for (place, &member) in order.iter().enumerate() {
        let slots = &mut assignment[member];
        // An extra partition goes to a member that already has it, unless too few members are left to wait for one.
        let gets_extra = extras > 0 && (slots.len() > share || order.len() - place <= extras);
        extras -= usize::from(gets_extra);
        let quota = share + usize::from(gets_extra);
        if slots.len() > quota {
            *slots = in_set_order(input, &input.members[member].owned);
        }
        let keep = slots.len().min(quota);
        witness.note(Rule::Keep, Some(member), slots[..keep].iter().copied());
        witness.note(Rule::Spare, Some(member), slots[keep..].iter().copied());
        free.extend(slots.drain(keep..));
        quotas.push(quota);
    }
    let mut free = free.into_iter();
    for (&member, quota) in order.iter().zip(quotas) {
        let kept = assignment[member].len();
        assignment[member].extend(free.by_ref().take(quota - kept));
        witness.note(Rule::Hand, Some(member), assignment[member][kept..].iter().copied());
    }
    assignment
}

/// A member's partitions as Kafka walks them: a hash map of topics, each a hash set of numbers.
fn in_set_order(input: &Input, owned: &[Slot]) -> Vec<Slot> {
    let topics: Vec<&[Slot]> = owned.chunk_by(|a, b| a.0 == b.0).collect();
    let topic_hashes: Vec<u32> = topics.iter().map(|slots| slots[0].0 as u32 + 1).collect();
    let mut walked = Vec::with_capacity(owned.len());
    for slots in copied_set_order(&topic_hashes).into_iter().map(|index| topics[index]) {
        let numbers: Vec<u32> = slots.iter().map(|slot| slot.1).collect();
        walked.extend(copied_set_order(&numbers).into_iter().map(|i| slots[i]).filter(|&slot| input.exists(slot)));
    }
    walked
}
