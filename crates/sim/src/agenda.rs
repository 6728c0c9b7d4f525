//! Events in order of time and then of scheduling.

use crate::time::{MILLISECOND, Micros};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many milliseconds ahead an event can skip the heap.
const LINES: usize = 8;
const NEVER: Micros = Micros::MAX;

/// Events of one instant, in the order they were scheduled.
#[derive(Clone)]
struct Line<T> {
    at: Micros,
    events: Vec<T>,
}

/// Nearly every event is due within a few milliseconds, at an instant that it shares with many others. Those wait in
/// lines and need no sorting. An instant's events go to the heap only until it has a line, so the heap's come first.
#[derive(Clone)]
pub(crate) struct Agenda<T> {
    /// When the last event was due.
    pub now: Micros,
    /// What is left of the line being served, last first.
    current: Vec<T>,
    lines: [Line<T>; LINES],
    /// A time, a sequence number and a place in `parked`, where the event stays put.
    heap: BinaryHeap<Reverse<(Micros, u64, usize)>>,
    parked: Vec<Option<T>>,
    vacant: Vec<usize>,
    sequence: u64,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        let lines = std::array::from_fn(|_| Line { at: NEVER, events: Vec::new() });
        let (current, heap, parked, vacant) = Default::default();
        Self { now: 0, current, lines, heap, parked, vacant, sequence: 0 }
    }
}

impl<T> Agenda<T> {
    #[inline(always)]
    pub fn at(&mut self, at: Micros, event: T) {
        let line = &mut self.lines[(at / MILLISECOND) as usize % LINES];
        if line.at == at || (line.at == NEVER && at < self.now + LINES as Micros * MILLISECOND) {
            line.at = at;
            line.events.push(event);
        } else {
            self.park(at, event);
        }
    }

    #[inline(never)]
    fn park(&mut self, at: Micros, event: T) {
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.parked.push(None);
            self.parked.len() - 1
        });
        self.parked[place] = Some(event);
        self.sequence += 1;
        self.heap.push(Reverse((at, self.sequence, place)));
    }

    /// The next event, if it is due before `end`. An instant that has begun is finished whatever `end` is.
    #[inline]
    pub fn pop_before(&mut self, end: Micros) -> Option<T> {
        if self.current.is_empty() {
            self.refill(end);
        }
        self.current.pop()
    }

    /// Whether the next event is certain to be due at the same time as the last.
    #[inline]
    pub fn is_in_mid_instant(&self) -> bool {
        !self.current.is_empty()
    }

    fn refill(&mut self, end: Micros) {
        let (parked_at, _, place) = self.heap.peek().map_or((NEVER, 0, 0), |next| next.0);
        let Some(line) = self.lines.iter_mut().min_by_key(|line| line.at) else { return };
        if line.at < parked_at.min(end) {
            self.now = std::mem::replace(&mut line.at, NEVER);
            std::mem::swap(&mut self.current, &mut line.events);
            self.current.reverse();
        } else if parked_at < end {
            self.now = parked_at;
            self.heap.pop();
            self.vacant.push(place);
            self.current.extend(self.parked[place].take());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use std::collections::BTreeSet;

    #[test]
    fn events_come_by_time_and_then_by_order_of_scheduling() {
        let mut random = Random::new(1, "agenda", "");
        let mut agenda = Agenda::default();
        let mut sorted = BTreeSet::new();
        for event in 0..20_000 {
            let at = agenda.now + random.below(12) * [0, 250, MILLISECOND][random.below(3) as usize];
            agenda.at(at, event);
            sorted.insert((at, event));
            for _ in 0..random.below(3) {
                let end = agenda.now + 1 + random.below(3 * MILLISECOND);
                let expected = sorted.first().copied().filter(|&(at, _)| at < end);
                assert_eq!(agenda.pop_before(end).map(|event| (agenda.now, event)), expected);
                sorted.retain(|&entry| Some(entry) != expected);
            }
        }
    }
}
