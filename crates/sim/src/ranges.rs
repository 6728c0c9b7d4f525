//! Sets of offsets, held as ranges so that their cost does not depend on how many records they cover.

use smallvec::SmallVec;
use std::ops::Range;

/// Sorted ranges that neither overlap nor touch. Nearly every insert extends the last one, which a flat list does
/// several times faster than the tree in a general-purpose crate. Most sets are one range, which needs no allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct RangeSet(SmallVec<[Range<u64>; 1]>);

impl RangeSet {
    pub fn of(range: Range<u64>) -> Self {
        let mut set = Self::default();
        set.insert(range);
        set
    }

    #[inline]
    pub fn insert(&mut self, range: Range<u64>) {
        match self.0.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.insert_anywhere(range),
        }
    }

    #[cold]
    fn insert_anywhere(&mut self, range: Range<u64>) {
        let first = self.0.partition_point(|r| r.end < range.start);
        let past = self.0.partition_point(|r| r.start <= range.end);
        let merged = self.0.drain(first..past).fold(range, |all, r| all.start.min(r.start)..all.end.max(r.end));
        self.0.insert(first, merged);
    }

    pub fn remove(&mut self, range: Range<u64>) {
        *self = self.without(&Self::of(range));
    }

    /// Forgets everything from `offset` on, and says how much that was.
    pub fn cut_from(&mut self, offset: u64) -> u64 {
        let removed = self.count_in(offset..u64::MAX);
        self.remove(offset..u64::MAX);
        removed
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut kept = SmallVec::new();
        for range in &self.0 {
            let mut from = range.start;
            for hole in other.within(range.clone()) {
                kept.extend((from < hole.start).then_some(from..hole.start));
                from = hole.end;
            }
            kept.extend((from < range.end).then_some(from..range.end));
        }
        Self(kept)
    }

    /// The parts of this set that lie inside `window`.
    pub fn within(&self, window: Range<u64>) -> impl Iterator<Item = Range<u64>> + '_ {
        let first = self.0.partition_point(|r| r.end <= window.start);
        let clipped = self.0[first..].iter().map(move |r| r.start.max(window.start)..r.end.min(window.end));
        clipped.take_while(|r| !r.is_empty())
    }

    pub fn count_in(&self, window: Range<u64>) -> u64 {
        self.within(window).map(|r| r.end - r.start).sum()
    }

    pub fn contains(&self, offset: u64) -> bool {
        self.within(offset..offset + 1).next().is_some()
    }

    pub fn len(&self) -> u64 {
        self.count_in(0..u64::MAX)
    }

    pub fn end(&self) -> u64 {
        self.0.last().map_or(0, |last| last.end)
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<u64>> + '_ {
        self.0.iter().cloned()
    }
}

impl FromIterator<Range<u64>> for RangeSet {
    fn from_iter<T: IntoIterator<Item = Range<u64>>>(ranges: T) -> Self {
        let mut sorted: Vec<_> = ranges.into_iter().collect();
        sorted.sort_unstable_by_key(|range| range.start);
        let mut set = Self::default();
        sorted.into_iter().for_each(|range| set.insert(range));
        set
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use std::collections::BTreeSet;

    #[test]
    fn behaves_like_a_set_of_single_offsets() {
        let mut random = Random::new(1, "ranges", "");
        let (mut ranges, mut singles) = (RangeSet::default(), BTreeSet::new());
        for _ in 0..3000 {
            let start = random.below(60);
            let range = start..start + random.below(6);
            if random.below(2) == 0 {
                ranges.insert(range.clone());
                singles.extend(range);
            } else {
                ranges.remove(range.clone());
                singles.retain(|offset| !range.contains(offset));
            }
            assert_eq!(ranges.iter().flatten().collect::<BTreeSet<_>>(), singles);
            assert_eq!(ranges.count_in(10..30), singles.range(10..30).count() as u64);
            assert!(ranges.0.windows(2).all(|pair| pair[0].end < pair[1].start));
        }
    }
}
