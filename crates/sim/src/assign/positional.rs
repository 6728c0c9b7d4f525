//! The assignors that look only at the members' order, never at who held what.

use super::{Assignment, Input};

pub(super) fn range(input: &Input) -> Assignment {
    let mut assignment = vec![Vec::new(); input.members.len()];
    for (topic, readers) in input.subscribers(&input.members_static_first()).iter().enumerate() {
        let partitions = input.topics[topic].1 as usize;
        let mut slots = input.slots_of(topic);
        for (place, &member) in readers.iter().enumerate() {
            let share = partitions / readers.len() + usize::from(place < partitions % readers.len());
            assignment[member].extend(slots.by_ref().take(share));
        }
    }
    assignment
}

pub(super) fn round_robin(input: &Input) -> Assignment {
    let mut assignment = vec![Vec::new(); input.members.len()];
    let mut ring = input.members_static_first().into_iter().cycle();
    for slot in input.slots() {
        if let Some(member) = ring.find(|&member| input.members[member].reads(slot.0)) {
            assignment[member].push(slot);
        }
    }
    assignment
}
