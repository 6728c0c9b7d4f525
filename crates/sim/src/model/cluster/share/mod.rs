//! Share groups as the partitions' leaders serve them (KIP-932). The coordinator only says who reads what.
//!
//! `__share_group_state` is taken to be always available, so it is no topic here, and a write to it is a short wait.

mod acquire;
mod dead_letters;
mod locks;
mod partition;
mod sessions;

pub(crate) use partition::{RecordState, SharePartition};

use super::Cluster;
use crate::config::ShareGroupConfig;
use crate::model::facts::{Fact, ShareFact};
use crate::model::net::Outbox;
use crate::protocol::{BrokerId, ConsumerId, GroupId, Offset, PartId};
use partition::Holder;
use sessions::HeldFetch;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct ShareGroup {
    config: Rc<ShareGroupConfig>,
    /// Those that have a start offset.
    partitions: BTreeMap<PartId, SharePartition>,
    /// The process that has each open session.
    sessions: BTreeMap<(ConsumerId, BrokerId), Holder>,
    /// In the order they came, which is the order they are served in.
    held: Vec<HeldFetch>,
}

impl Cluster {
    pub fn share_partition(&self, group: GroupId, part: PartId) -> Option<&SharePartition> {
        self.share_groups.get(&group)?.partitions.get(&part)
    }

    pub fn share_partitions(&self, group: GroupId) -> impl Iterator<Item = (PartId, &SharePartition)> {
        self.share_groups
            .get(&group)
            .into_iter()
            .flat_map(|group| &group.partitions)
            .map(|(&part, shared)| (part, shared))
    }

    pub(super) fn configure_share_group(&mut self, id: GroupId, config: Rc<ShareGroupConfig>) {
        let new = || ShareGroup {
            config: config.clone(),
            partitions: BTreeMap::new(),
            sessions: BTreeMap::new(),
            held: Vec::new(),
        };
        self.share_groups.entry(id).or_insert_with(new).config = config.clone();
    }

    /// As a reset does, it forgets every record's state.
    pub(super) fn start_share_partition(&mut self, id: GroupId, part: PartId, start: Offset) {
        self.share_group(id).partitions.insert(part, SharePartition::stored(start));
    }

    fn share_group(&mut self, id: GroupId) -> &mut ShareGroup {
        self.share_groups.get_mut(&id).expect("it was configured when it was added")
    }

    fn share_group_ids(&self) -> Vec<GroupId> {
        self.share_groups.keys().copied().collect()
    }
}

fn note_share(group: GroupId, part: PartId, fact: ShareFact, out: &mut Outbox) {
    out.note(Fact::Share(group, part, fact));
}
