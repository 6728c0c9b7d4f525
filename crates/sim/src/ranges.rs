//! Sets of offsets, held as ranges so that their cost does not depend on how many records they cover.

use crate::protocol::Offset;
use smallvec::SmallVec;
use std::ops::{Add, Range, Sub};

/// An offset, or a producer's serial number.
pub(crate) trait Point: Copy + Default + Ord + Add<u64, Output = Self> + Sub<Output = u64> {
    const MAX: Self;
}

impl Point for Offset {
    const MAX: Self = Self::MAX;
}

impl Point for u64 {
    const MAX: Self = Self::MAX;
}

/// Sorted ranges that neither overlap nor touch. Nearly every insert extends the last one, which a flat list does
/// several times faster than the tree in a general-purpose crate. Most sets are one range, which needs no allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct RangeSet<T = Offset>(SmallVec<[Range<T>; 1]>);

impl<T: Point> RangeSet<T> {
    pub fn of(range: Range<T>) -> Self {
        let mut set = Self::default();
        set.insert(range);
        set
    }

    #[inline]
    pub fn insert(&mut self, range: Range<T>) {
        match self.0.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.insert_anywhere(range),
        }
    }

    #[cold]
    fn insert_anywhere(&mut self, range: Range<T>) {
        let first = self.0.partition_point(|r| r.end < range.start);
        let past = self.0.partition_point(|r| r.start <= range.end);
        let merged = self.0.drain(first..past).fold(range, |all, r| all.start.min(r.start)..all.end.max(r.end));
        self.0.insert(first, merged);
    }

    pub fn remove(&mut self, range: Range<T>) {
        *self = self.without(&Self::of(range));
    }

    /// Forgets everything from `offset` on, and says how much that was.
    pub fn cut_from(&mut self, offset: T) -> u64 {
        let removed = self.count_in(offset..T::MAX);
        self.remove(offset..T::MAX);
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
    pub fn within(&self, window: Range<T>) -> impl Iterator<Item = Range<T>> + '_ {
        let first = self.0.partition_point(|r| r.end <= window.start);
        let clipped = self.0[first..].iter().map(move |r| r.start.max(window.start)..r.end.min(window.end));
        clipped.take_while(|r| !r.is_empty())
    }

    pub fn count_in(&self, window: Range<T>) -> u64 {
        self.within(window).map(|r| r.end - r.start).sum()
    }

    pub fn contains(&self, offset: T) -> bool {
        self.within(offset..offset + 1).next().is_some()
    }

    pub fn len(&self) -> u64 {
        self.count_in(T::default()..T::MAX)
    }

    pub fn end(&self) -> T {
        self.0.last().map_or(T::default(), |last| last.end)
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<T>> + '_ {
        self.0.iter().cloned()
    }
}

impl<T: Point> FromIterator<Range<T>> for RangeSet<T> {
    fn from_iter<I: IntoIterator<Item = Range<T>>>(ranges: I) -> Self {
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
        let mut ranges = RangeSet::<u64>::default();
        let mut singles = BTreeSet::new();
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
