//! Who last began a batch of each partition, so that two consumers at work on the same one are noticed without a search.

use crate::protocol::{ConsumerId, PartId};
use index_vec::IndexVec;

/// One group's. It is the model's own bookkeeping, and no client can know it.
#[derive(Clone, Default)]
pub(crate) struct Turns {
    /// The consumer that has had the partition to itself since its last batch began.
    alone: IndexVec<PartId, Option<ConsumerId>>,
    /// Partitions of a batch that has just begun, whose records somebody else may still have in hand.
    taken_over: Vec<PartId>,
}

impl Turns {
    #[inline]
    pub(super) fn begin(&mut self, part: PartId, consumer: ConsumerId) {
        if self.alone.len() <= part {
            self.alone.resize(part.index() + 1, None);
        }
        if self.alone[part].replace(consumer) != Some(consumer) {
            self.taken_over.push(part);
        }
    }

    #[inline]
    pub fn next_taken_over(&mut self) -> Option<PartId> {
        self.taken_over.pop()
    }

    /// The next batch of this partition is in doubt too, whoever begins it.
    pub fn mark_shared(&mut self, part: PartId) {
        self.alone[part] = None;
    }
}
