//! Fitting a range of offsets into a few slots.

use super::Offset;
use crate::ranges::RangeSet;

/// A first offset, a count of records, and the slots that they take.
pub(super) type Stretch = (Offset, u64, usize);

/// Lays `from..end` out in at most `slots`. Every anchor falls on a boundary, as far as they fit, and the records next
/// to the anchors are the ones spelt out. A fold takes two slots, or one if that keeps more anchors.
pub(super) fn fold(from: Offset, end: Offset, anchors: &[Offset], slots: usize) -> Vec<Stretch> {
    let layout = |edges: &RangeSet, cuts: &[Offset], width: usize| {
        let mut cells = Vec::new();
        let mut at = from;
        while at < end {
            let next_shown = edges.within(at..end).next().map_or(end, |shown| shown.start);
            let stop = cuts.iter().copied().filter(|&cut| cut > at).fold(next_shown, Offset::min);
            let cell = if stop > at + width as u64 { (at, stop - at, width) } else { (at, 1, 1) };
            cells.push(cell);
            at += cell.1;
        }
        cells
    };
    let fits = |cells: &[Stretch]| cells.iter().map(|cell| cell.2).sum::<usize>() <= slots;
    if end - from <= slots as u64 {
        return Offset::each(from..end).map(|offset| (offset, 1, 1)).collect();
    }
    let mut cuts = anchors;
    let mut shown = RangeSet::default();
    let width = if fits(&layout(&shown, cuts, 2)) { 2 } else { 1 };
    while !cuts.is_empty() && !fits(&layout(&shown, cuts, width)) {
        cuts = &cuts[..cuts.len() - 1];
    }
    for reach in 0..slots as u64 {
        for offset in cuts.iter().chain([&end]).flat_map(|&anchor| [anchor + reach, anchor.saturating_sub(reach + 1)]) {
            let mut more = shown.clone();
            more.insert(offset..offset + 1);
            if fits(&layout(&more, cuts, width)) {
                shown = more;
            }
        }
    }
    layout(&shown, cuts, width)
}

/// The window moves in jumps as the log grows, and not when a commit moves, so that committing never looks like
/// deleting.
pub(super) fn window_start(end: Offset, first_anchor: Option<Offset>, slots: u64) -> Offset {
    let fitting = Offset(end.0.saturating_sub(slots).next_multiple_of((slots / 3).max(1)));
    // A short tape needs all its room for what comes after the anchor.
    fitting.min(first_anchor.map_or(fitting, |anchor| anchor.saturating_sub(u64::from(slots > 6))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_commit_does_not_move_the_window() {
        let start = |end, anchor| window_start(Offset(end), Some(Offset(anchor)), 12).0;
        assert_eq!([93, 96, 100].map(|committed| start(100, committed)), [88; 3]);
        assert_eq!([start(12, 12), start(100, 40)], [0, 39]);
    }

    #[test]
    fn folds_cover_the_range_and_fit() {
        let mut random = Random::new(2, "fold", "");
        for _ in 0..300 {
            let end = random.below(5000);
            let slots = 6 + random.below(14) as usize;
            let anchors: Vec<Offset> = (0..random.below(5)).map(|_| Offset(random.below(end + 1))).collect();
            let cells = fold(Offset::ZERO, Offset(end), &anchors, slots);
            assert_eq!(cells.iter().map(|cell| cell.1).sum::<u64>(), end);
            assert!(cells.iter().map(|cell| cell.2).sum::<usize>() <= slots);
            assert!(anchors.iter().all(|&anchor| anchor.0 == end || cells.iter().any(|cell| cell.0 == anchor)));
        }
    }
}
