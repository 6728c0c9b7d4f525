//! The assignors that look only at the members' order, never at who held what.

use super::{Assignment, Input, Rule, Slot, Witness};

pub(super) fn range(input: &Input, witness: &mut impl Witness) -> Assignment {
    let mut assignment = vec![Vec::new(); input.members.len()];
    for (topic, readers) in input.subscribers(&input.members_static_first()).iter().enumerate() {
        let partitions = input.topics[topic].1 as usize;
        let mut slots = input.slots_of(topic);
        witness.note(Rule::Divide { readers: readers.len() }, None, input.slots_of(topic));
        for (place, &member) in readers.iter().enumerate() {
            let share = partitions / readers.len() + usize::from(place < partitions % readers.len());
            let start = assignment[member].len();
            assignment[member].extend(slots.by_ref().take(share));
            witness.note(Rule::Cut, Some(member), assignment[member][start..].iter().copied());
        }
    }
    assignment
}

pub(super) fn round_robin(input: &Input, witness: &mut impl Witness) -> Assignment {
    deal(input, &input.members_static_first(), &input.slots().collect::<Vec<_>>(), witness)
}

/// sarama sorts partitions as text, so that `orders-10` comes before `orders-2`.
pub(super) fn sarama_round_robin(input: &Input, witness: &mut impl Witness) -> Assignment {
    let mut slots: Vec<Slot> = input.slots().collect();
    slots.sort_by_cached_key(|&(topic, number)| format!("{}-{number}", input.topics[topic].0));
    deal(input, &input.members_by_id(), &slots, witness)
}

fn deal(input: &Input, members: &[usize], slots: &[Slot], witness: &mut impl Witness) -> Assignment {
    let mut assignment = vec![Vec::new(); members.len()];
    let mut ring = members.iter().copied().cycle();
    for &slot in slots {
        if let Some(member) = ring.find(|&member| input.members[member].reads(slot.0)) {
            assignment[member].push(slot);
            witness.note(Rule::Deal, Some(member), [slot]);
        }
    }
    assignment
}
