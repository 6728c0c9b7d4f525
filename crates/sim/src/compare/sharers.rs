//! Who shared each partition in a run of a share group, for its picture.

use crate::protocol::{ConsumerId, GroupId, PartId};
use crate::run::Simulation;
use crate::time::Micros;
use std::collections::BTreeMap;

/// From when the consumers with these hues shared a partition.
pub type Sharing = Vec<(Micros, Vec<usize>)>;

#[derive(Default)]
pub(super) struct Sharers(BTreeMap<PartId, Vec<(Micros, Vec<ConsumerId>)>>);

impl Sharers {
    pub fn look(&mut self, world: &Simulation, group: GroupId) {
        for (part, account) in world.observer.group(group).all() {
            let changes = self.0.entry(part).or_default();
            if changes.last().is_none_or(|(_, sharers)| *sharers != account.sharers) {
                changes.push((world.now(), account.sharers.clone()));
            }
        }
    }

    /// By the partition's label.
    pub fn in_hues(&self, world: &Simulation, group: GroupId) -> BTreeMap<String, Sharing> {
        let members = world.consumers.iter_enumerated().filter(|(_, consumer)| consumer.group() == group);
        let members: Vec<ConsumerId> = members.map(|(id, _)| id).collect();
        let hues = |sharers: &[ConsumerId]| sharers.iter().filter_map(|id| members.binary_search(id).ok()).collect();
        let sharing =
            |changes: &[(Micros, Vec<ConsumerId>)]| changes.iter().map(|(at, all)| (*at, hues(all))).collect();
        self.0.iter().map(|(&part, changes)| (world.label(part), sharing(changes))).collect()
    }
}
