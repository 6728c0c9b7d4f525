//! sarama's and librdkafka's sticky assignors. Both descend from Java's first, which had no quotas: they place
//! greedily and even out whatever the subscriptions.

use super::sticky::{changing_hands, withhold};
use super::sticky_greedy::{self, Dialect, Start};
use super::{Assignment, Input, PerSlot, RebalanceProtocol, Slot, Witness};

/// sarama meets partitions in the order of Go maps, which changes from call to call. This is its answer when they
/// come by topic and number.
pub(super) fn sarama(input: &Input, protocol: RebalanceProtocol, witness: &mut impl Witness) -> Assignment {
    let (mut target, _) = work(input, Dialect::Sarama, witness);
    if protocol == RebalanceProtocol::Cooperative {
        let withheld = changing_hands(input, &target);
        withhold(input, &mut target, &withheld, witness);
    }
    target
}

/// Where two members claim a partition, librdkafka's answer can depend on which the coordinator lists last. This is
/// its answer when they come oldest generation first.
pub(super) fn librdkafka(input: &Input, witness: &mut impl Witness) -> Assignment {
    let (mut target, claimants) = work(input, Dialect::Librdkafka, witness);
    let mut withheld = input.per_slot(false);
    for (member, slots) in target.iter().enumerate() {
        for &slot in slots {
            withheld[slot] = claimants[slot].last().is_some_and(|&last| last != member);
        }
    }
    withhold(input, &mut target, &withheld, witness);
    target
}

/// The target, and each partition's claimants, oldest generation first.
fn work(input: &Input, dialect: Dialect, witness: &mut impl Witness) -> (Assignment, PerSlot<Vec<usize>>) {
    let generation = |member: usize| input.members[member].generation;
    let mut claimants = input.per_slot(Vec::new());
    for member in input.members_by(|a, b| a.generation.cmp(&b.generation)) {
        for &slot in input.members[member].owned.iter().filter(|&&slot| input.exists(slot)) {
            claimants[slot].push(member);
        }
    }

    let mut held = vec![Vec::new(); input.members.len()];
    let mut stale_claimant = input.per_slot(None);
    for slot in input.slots() {
        let Some((&newest, rivals)) = claimants[slot].split_last() else { continue };
        // librdkafka then believes nobody, and sarama whichever of the two it meets first.
        let is_contested = claimants[slot].windows(2).any(|pair| generation(pair[0]) == generation(pair[1]));
        if is_contested && dialect == Dialect::Librdkafka {
            continue;
        }
        held[newest].push(slot);
        let stale = rivals.iter().copied().rfind(|&rival| generation(rival) < generation(newest));
        stale_claimant[slot] = stale.filter(|&member| input.members[member].reads(slot.0));
    }

    let order = if input.subscriptions_are_equal() && held.iter().any(|slots| !slots.is_empty()) {
        let mut order = heaviest_first(input, &held, &stale_claimant);
        let owned = order.len();
        let mut is_held = input.per_slot(false);
        order.iter().for_each(|&slot| is_held[slot] = true);
        order.extend(input.slots().filter(|&slot| !is_held[slot]));
        // Its own table is walked from the latest entry back.
        if dialect == Dialect::Librdkafka {
            order[owned..].reverse();
        }
        order
    } else {
        sticky_greedy::least_wanted_first(input)
    };
    (sticky_greedy::assign(input, dialect, Start { held: &held, stale_claimant, order }, witness), claimants)
}

/// The held partitions, each taken from the member that has most left, or of several from the last by id.
fn heaviest_first(input: &Input, held: &Assignment, stale_claimant: &PerSlot<Option<usize>>) -> Vec<Slot> {
    let mut by_remaining = vec![Vec::new(); held.iter().map(Vec::len).max().unwrap_or(0)];
    for member in input.members_by_id().into_iter().rev() {
        // A member offers first what another has held before.
        let with_history = |wanted| held[member].iter().filter(move |&&slot| stale_claimant[slot].is_some() == wanted);
        for (remaining, &slot) in with_history(true).chain(with_history(false)).rev().enumerate() {
            by_remaining[remaining].push(slot);
        }
    }
    by_remaining.into_iter().rev().flatten().collect()
}
