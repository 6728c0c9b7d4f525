//! The list of what a consumer holds, laid out for the lookups that each record makes.

use super::goroutine::Goroutine;
use crate::model::facts::Reason;
use crate::protocol::{BrokerId, LogEpoch, Offset, PartId};
use crate::time::Micros;
use smallvec::SmallVec;

/// How far the search for a position has got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Lookup {
    #[default]
    Unasked,
    Asked,
    /// `auto.offset.reset` has to decide, for this reason.
    Reset(Reason),
    /// The leader has been asked for the offset that it decided on.
    Listing(Reason),
    Done,
}

#[derive(Clone, Default)]
pub(crate) struct Holding {
    pub part: PartId,
    pub position: Option<Offset>,
    pub(super) lookup: Lookup,
    /// The end of what has been fetched.
    pub fetched: Offset,
    pub(super) epoch: LogEpoch,
    pub(super) leader: Option<BrokerId>,
    pub(super) in_fetch: bool,
    /// One past the last record handed over or finished, whichever this client counts.
    pub marked: Option<Offset>,
    pub(super) last_committed: Option<Offset>,
    /// It is not fetched before then, as when a failing record waits for its next try.
    pub(super) paused_until: Micros,
    /// When it last handed records over.
    pub handed_at: Option<Micros>,
    pub goroutine: Option<Box<Goroutine>>,
}

impl Holding {
    /// How many offsets have been fetched and not handed over.
    #[inline]
    pub fn unread(&self) -> u64 {
        self.position.map_or(0, |position| self.fetched.since(position))
    }

    /// Its mark, unless that has been committed. `slip` is how far the application's own offsets fall short.
    pub(super) fn new_mark(&self, slip: u64) -> Option<Offset> {
        self.marked.filter(|&marked| self.last_committed != Some(marked.saturating_sub(slip)))
    }
}

/// Sorted by partition.
#[derive(Clone, Default)]
pub(crate) struct Holdings {
    list: Vec<Holding>,
    /// The same partitions, packed so that a search reads one cache line.
    parts: SmallVec<[PartId; 8]>,
    /// A bit for each place that may be outside a fetch. The last stands for every place from there on.
    touched: u64,
}

const LAST_BIT: usize = u64::BITS as usize - 1;

impl std::ops::Deref for Holdings {
    type Target = [Holding];

    fn deref(&self) -> &[Holding] {
        &self.list
    }
}

impl std::ops::DerefMut for Holdings {
    fn deref_mut(&mut self) -> &mut [Holding] {
        self.touched = u64::MAX;
        &mut self.list
    }
}

impl Holdings {
    pub(super) fn edit(&mut self, edit: impl FnOnce(&mut Vec<Holding>)) {
        edit(&mut self.list);
        self.sort_by_key(|holding| holding.part);
        self.parts = self.list.iter().map(|holding| holding.part).collect();
    }

    #[inline]
    pub fn of(&self, part: PartId) -> Option<&Holding> {
        self.list.get(self.place_of(part)?)
    }

    #[inline]
    pub(super) fn of_mut(&mut self, part: PartId) -> Option<&mut Holding> {
        let place = self.place_of(part)?;
        self.touched |= 1 << place.min(LAST_BIT);
        self.list.get_mut(place)
    }

    #[inline]
    fn place_of(&self, part: PartId) -> Option<usize> {
        match self.parts.len() {
            ..=8 => self.parts.iter().position(|&held| held == part),
            _ => self.parts.binary_search(&part).ok(),
        }
    }

    /// Visits, in order, those that no fetch is asking for.
    #[inline]
    pub(super) fn visit_unfetched(&mut self, mut visit: impl FnMut(&mut Holding)) {
        let mut touched = std::mem::take(&mut self.touched);
        let mut place = touched.trailing_zeros() as usize;
        while let Some(holding) = self.list.get_mut(place).filter(|_| touched != 0) {
            if !holding.in_fetch {
                visit(holding);
                self.touched |= u64::from(!holding.in_fetch) << place.min(LAST_BIT);
            }
            if place < LAST_BIT {
                touched &= touched - 1;
                place = touched.trailing_zeros() as usize;
            } else {
                place += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn every_holding_outside_a_fetch_is_visited_however_many_there_are() {
        let mut random = Random::new(1, "held", "");
        for count in [1, 5, 63, 64, 65, 200] {
            let mut holdings = Holdings::default();
            holdings.edit(|list| {
                list.extend((0..count).rev().map(PartId::new).map(|part| Holding { part, ..Holding::default() }))
            });
            for _ in 0..300 {
                holdings.of_mut(PartId::new(random.below(count as u64) as usize)).unwrap().in_fetch = false;
                let expected: Vec<_> = holdings.iter().filter(|h| !h.in_fetch).map(|h| h.part).collect();
                let mut visited = Vec::new();
                holdings.visit_unfetched(|holding| {
                    visited.push(holding.part);
                    holding.in_fetch = random.below(4) > 0;
                });
                assert_eq!(visited, expected);
            }
        }
    }
}
