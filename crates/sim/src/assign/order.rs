//! The orders in which Java sorts strings and walks hash tables.

use super::{Candidate, Input};
use std::cmp::Ordering;

/// Java compares UTF-16 units, which differs from byte order only outside the basic plane.
pub(crate) fn java_order(a: &str, b: &str) -> Ordering {
    if a.is_ascii() { a.cmp(b) } else { a.encode_utf16().cmp(b.encode_utf16()) }
}

/// The size of a table that started empty and has held `entries` at once.
pub(super) fn table_size(entries: usize) -> usize {
    (entries * 4).div_ceil(3).next_power_of_two().max(16)
}

/// The size of a table that the group coordinator makes ready for this many entries.
pub(super) fn presized_table(entries: usize) -> usize {
    ((entries + 1) * 4 / 3 + 1).next_power_of_two()
}

pub(super) fn bucket(hash: u32, table_size: usize) -> usize {
    (hash ^ (hash >> 16)) as usize & (table_size - 1)
}

/// Indices of `hashes` as a table of this size would iterate over them.
pub(super) fn table_order(hashes: &[u32], table_size: usize) -> Vec<usize> {
    by_small_key(&hashes.iter().map(|&hash| bucket(hash, table_size)).collect::<Vec<_>>())
}

/// Indices of `keys` in a stable order of them, by counting.
pub(super) fn by_small_key(keys: &[usize]) -> Vec<usize> {
    let mut starts = vec![0; keys.iter().max().map_or(0, |most| most + 2)];
    keys.iter().for_each(|&key| starts[key + 1] += 1);
    (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
    let mut order = vec![0; keys.len()];
    for (index, &key) in keys.iter().enumerate() {
        order[starts[key]] = index;
        starts[key] += 1;
    }
    order
}

/// The same for a `HashSet` built as a copy of another collection, which is sized up front.
pub(super) fn copied_set_order(hashes: &[u32]) -> Vec<usize> {
    table_order(hashes, (hashes.len() * 4 / 3 + 1).next_power_of_two().max(16))
}

impl Input<'_> {
    pub(super) fn members_by_hash(&self) -> Vec<usize> {
        let hashes: Vec<u32> = self.members.iter().map(|member| member.hash).collect();
        table_order(&hashes, table_size(hashes.len()))
    }

    pub(super) fn members_by(&self, compare: impl Fn(&Candidate, &Candidate) -> Ordering) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.members.len()).collect();
        order.sort_by(|&a, &b| compare(&self.members[a], &self.members[b]));
        order
    }

    pub(super) fn members_by_id(&self) -> Vec<usize> {
        self.members_by(|a, b| java_order(a.id, b.id))
    }

    /// Static members by instance id, then the others by member id.
    pub(super) fn members_static_first(&self) -> Vec<usize> {
        self.members_by(|a, b| match (a.instance_id, b.instance_id) {
            (Some(a), Some(b)) => java_order(a, b),
            (None, None) => java_order(a.id, b.id),
            (a, b) => a.is_none().cmp(&b.is_none()),
        })
    }
}
