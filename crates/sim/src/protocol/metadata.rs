//! What a broker tells its clients about the cluster.

use super::{BrokerId, PartId, TopicId};
use index_vec::IndexVec;
use std::rc::Rc;

/// A picture of one moment, which everyone who asks before the next change shares.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub topics: Rc<Topics>,
    pub leaders: IndexVec<PartId, Option<BrokerId>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Topics {
    pub list: IndexVec<TopicId, TopicMetadata>,
    /// Each partition's topic and number.
    pub places: IndexVec<PartId, (TopicId, u32)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TopicMetadata {
    pub name: String,
    /// The name's `hashCode`.
    pub hash: u32,
    pub partitions: Vec<PartId>,
}

impl Metadata {
    pub fn leader(&self, part: PartId) -> Option<BrokerId> {
        self.leaders.get(part).copied().flatten()
    }
}

impl Topics {
    /// False for a partition of a deleted topic.
    pub fn has(&self, part: PartId) -> bool {
        self.places.get(part).is_some_and(|&(topic, number)| self.partitions(topic).get(number as usize) == Some(&part))
    }

    /// None for a topic that does not exist.
    pub fn partitions(&self, topic: TopicId) -> &[PartId] {
        self.list.get(topic).map_or(&[], |topic| &topic.partitions)
    }
}
