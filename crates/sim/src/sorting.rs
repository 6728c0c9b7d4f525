//! Sorting through one copy of the algorithm. The standard methods add about 4 KB of wasm for each place they are used.
//! So does collecting into a `BTreeMap`, which sorts first; extending one does not.

use std::cmp::Ordering;

/// Both sorts are stable.
pub trait Sorting<T> {
    fn order_by(&mut self, compare: &dyn Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(&|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, compare: &dyn Fn(&T, &T) -> Ordering) {
        let swaps = swaps_that_sort(self.len(), &|a, b| compare(&self[a], &self[b]));
        swaps.into_iter().enumerate().for_each(|(place, source)| self.swap(place, source));
    }
}

pub(crate) fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// For each place in turn, the place to swap it with.
fn swaps_that_sort(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = sorted_indices(length, compare);
    for place in 0..length {
        // An item that was wanted from an earlier place has been swapped on from there.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut random = Random::new(1, "sorting", "");
        for length in 0..100 {
            let mut ours: Vec<(u64, usize)> = (0..length).map(|index| (random.below(20), index)).collect();
            let mut theirs = ours.clone();
            ours.order_by_key(|item| item.0);
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }
}
