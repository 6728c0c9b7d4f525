//! What an application depends on outside Kafka, and where it may keep its offsets beside its results. A group's
//! consumers share one.

use crate::protocol::{Offset, PartId};
use crate::time::Micros;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(crate) struct Database {
    offsets: BTreeMap<PartId, Offset>,
    back_at: Micros,
}

impl Database {
    pub fn offset(&self, part: PartId) -> Option<Offset> {
        self.offsets.get(&part).copied()
    }

    #[inline]
    pub fn down_until(&self, now: Micros) -> Option<Micros> {
        Some(self.back_at).filter(|&back| back > now)
    }

    /// False if it was going to be down for that long anyway.
    pub(in crate::model) fn go_down(&mut self, until: Micros) -> bool {
        let is_longer = until > self.back_at;
        self.back_at = self.back_at.max(until);
        is_longer
    }

    pub(super) fn store(&mut self, part: PartId, offset: Offset) {
        self.offsets.insert(part, offset);
    }
}
