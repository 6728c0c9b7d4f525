//! Java's sticky assignors: whose claims stand, and the answer when every member reads the same topics.

use super::sticky_greedy::{self, Dialect, Start, least_wanted_first};
use super::{Assignment, Input, PerSlot, RebalanceProtocol, Rule, Witness};
use std::collections::VecDeque;

struct Claims {
    held: Assignment,
    /// Claimed by two members of one generation.
    contested: PerSlot<bool>,
}

pub(super) fn assign(input: &Input, protocol: RebalanceProtocol, witness: &mut impl Witness) -> Assignment {
    let order = input.members_by_hash();
    let Claims { held, contested } = settle_claims(input, &order);
    // A member without topics is overlooked until one with topics has been seen.
    let mut subscriptions = order.iter().map(|&member| &input.members[member].topics).skip_while(|t| t.is_empty());
    let first = subscriptions.next();
    let equal = subscriptions.all(|topics| Some(topics) == first);

    let (mut target, withheld) = if equal {
        let mut withheld = contested.clone();
        (share_equally(input, &order, held, &contested, &mut withheld, witness), withheld)
    } else {
        let start =
            Start { held: &held, stale_claimant: stale_claimants(input, &order), order: least_wanted_first(input) };
        let target = sticky_greedy::assign(input, Dialect::Java, start, witness);
        let withheld = changing_hands(input, &target);
        (target, withheld)
    };
    if protocol == RebalanceProtocol::Cooperative {
        withhold(input, &mut target, &withheld, witness);
    }
    target
}

pub(super) fn withhold(input: &Input, target: &mut Assignment, withheld: &PerSlot<bool>, witness: &mut impl Witness) {
    witness.note(Rule::Withhold, None, input.slots().filter(|&slot| withheld[slot]));
    target.iter_mut().for_each(|slots| slots.retain(|&slot| !withheld[slot]));
}

fn settle_claims(input: &Input, order: &[usize]) -> Claims {
    let mut claims = Claims { held: vec![Vec::new(); order.len()], contested: input.per_slot(false) };
    let mut holders: PerSlot<Option<usize>> = input.per_slot(None);
    for &member in order {
        let generation = input.members[member].generation;
        for &slot in input.members[member].owned.iter().filter(|&&slot| input.exists(slot)) {
            let rival = holders[slot].map(|rival| (rival, input.members[rival].generation));
            if rival.is_some_and(|(_, theirs)| theirs > generation) {
                continue;
            }
            holders[slot] = Some(member);
            if let Some((rival, _)) = rival {
                claims.held[rival].retain(|&held| held != slot);
            }
            if rival.is_some_and(|(_, theirs)| theirs == generation) {
                claims.contested[slot] = true;
            } else {
                claims.held[member].push(slot);
            }
        }
    }
    claims
}

/// For each partition, its newest claimant among the members that have missed a generation.
fn stale_claimants(input: &Input, order: &[usize]) -> PerSlot<Option<usize>> {
    let newest = input.members.iter().map(|member| member.generation).max().unwrap_or(-1);
    let mut claimants: PerSlot<Option<usize>> = input.per_slot(None);
    for &member in order.iter().filter(|&&member| input.members[member].generation < newest) {
        let generation = input.members[member].generation;
        for &slot in input.members[member].owned.iter().filter(|&&slot| input.exists(slot)) {
            if claimants[slot].is_none_or(|rival| input.members[rival].generation < generation) {
                claimants[slot] = Some(member);
            }
        }
    }
    claimants
}

fn share_equally(
    input: &Input,
    order: &[usize],
    mut held: Assignment,
    contested: &PerSlot<bool>,
    revoked: &mut PerSlot<bool>,
    witness: &mut impl Witness,
) -> Assignment {
    let quota = input.partition_count() / order.len();
    let mut extras = input.partition_count() % order.len();
    witness.note(Rule::Quota { each: quota, extras }, None, []);
    let mut taken = input.per_slot(false);
    for &member in order {
        let slots = &mut held[member];
        slots.retain(|&slot| !contested[slot]);
        slots.sort_by_key(|&(topic, partition)| (partition, topic));
        let keeps_extra = slots.len() > quota && extras > 0;
        extras -= usize::from(keeps_extra);
        let keep = slots.len().min(quota + usize::from(keeps_extra));
        witness.note(Rule::Keep, Some(member), slots[..keep].iter().copied());
        witness.note(Rule::Spare, Some(member), slots[keep..].iter().copied());
        slots.drain(keep..).for_each(|slot| revoked[slot] = true);
        slots.iter().for_each(|&slot| taken[slot] = true);
    }

    let by_id = input.members_by_id();
    let mut short: VecDeque<usize> = by_id.iter().copied().filter(|&member| held[member].len() < quota).collect();
    let mut at_quota: VecDeque<usize> = by_id.into_iter().filter(|&member| held[member].len() == quota).collect();
    for slot in input.slots().filter(|&slot| !taken[slot]) {
        let Some(member) = short.pop_front().or_else(|| at_quota.pop_front()) else { break };
        held[member].push(slot);
        witness.note(Rule::Hand, Some(member), [slot]);
        if held[member].len() < quota {
            short.push_back(member);
        } else if held[member].len() == quota {
            at_quota.push_back(member);
        }
    }
    held
}

/// Partitions that the target gives to a member that does not hold them, while another member still does.
pub(super) fn changing_hands(input: &Input, target: &Assignment) -> PerSlot<bool> {
    let mut gained = input.per_slot(None);
    let mut changing = input.per_slot(false);
    for (member, slots) in target.iter().enumerate() {
        let new = slots.iter().filter(|slot| input.members[member].owned.binary_search(slot).is_err());
        new.for_each(|&slot| gained[slot] = Some(member));
    }
    for &slot in input.members.iter().flat_map(|member| &member.owned).filter(|&&slot| input.exists(slot)) {
        changing[slot] = gained[slot].is_some();
    }
    changing
}
