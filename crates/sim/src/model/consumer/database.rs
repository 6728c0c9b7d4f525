//! Where an application keeps its offsets beside its results, outside Kafka. A group's consumers share one.

use crate::protocol::{Offset, PartId};
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(crate) struct Database {
    offsets: BTreeMap<PartId, Offset>,
}

impl Database {
    pub fn offset(&self, part: PartId) -> Option<Offset> {
        self.offsets.get(&part).copied()
    }

    pub(super) fn store(&mut self, part: PartId, offset: Offset) {
        self.offsets.insert(part, offset);
    }
}
