//! The uniform assignor when members read different topics.

use super::order::by_small_key;
use super::{Assignment, Input, PerSlot, Rule, Slot, Witness};

const MAX_PASSES: usize = 16;

struct Shares {
    owner: PerSlot<Option<usize>>,
    load: Vec<i64>,
}

impl Shares {
    fn give(&mut self, slot: Slot, member: usize) {
        if let Some(previous) = self.owner[slot].replace(member) {
            self.load[previous] -= 1;
        }
        self.load[member] += 1;
    }
}

pub(super) fn assign(input: &Input, order: &[usize], witness: &mut impl Witness) -> Assignment {
    let readers = input.subscribers(order);
    let mut shares = Shares { owner: input.per_slot(None), load: vec![0; order.len()] };
    for &member in order {
        let candidate = &input.members[member];
        let kept = || candidate.owned.iter().copied().filter(|&slot| input.exists(slot) && candidate.reads(slot.0));
        kept().for_each(|slot| shares.give(slot, member));
        witness.note(Rule::Keep, Some(member), kept());
    }

    // Most partitions per subscriber first, then fewest subscribers.
    let mut topics: Vec<usize> = (0..input.topics.len()).collect();
    let cross = |a: usize, b: usize| u64::from(input.topics[a].1) * readers[b].len() as u64;
    topics.sort_by(|&a, &b| cross(b, a).cmp(&cross(a, b)).then(readers[a].len().cmp(&readers[b].len())));

    for &topic in &topics {
        let mut line = Line::new(&readers[topic], &shares.load);
        for slot in input.slots_of(topic) {
            if shares.owner[slot].is_none() {
                let member = line.next_lightest(&shares.load);
                shares.give(slot, member);
                witness.note(Rule::Hand, Some(member), [slot]);
            }
        }
    }

    topics.retain(|&topic| readers[topic].len() > 1);
    let mut last_changed = None;
    for &topic in topics.iter().cycle().take(MAX_PASSES * topics.len()) {
        if last_changed == Some(topic) {
            break;
        }
        if even_out(input, topic, &readers[topic], &mut shares, witness) || last_changed.is_none() {
            last_changed = Some(topic);
        }
    }
    input.gather(&shares.owner)
}

fn even_out(input: &Input, topic: usize, readers: &[usize], shares: &mut Shares, witness: &mut impl Witness) -> bool {
    let mut line = Line::new(readers, &shares.load);
    if line.high - line.low <= 3 {
        return false;
    }
    let mut spare = vec![Vec::new(); shares.load.len()];
    for slot in input.slots_of(topic) {
        spare[shares.owner[slot].unwrap_or(0)].push(slot);
    }
    let mut moved = false;
    while !line.is_level() {
        let Some(slot) = line.take_from_heaviest(&shares.load, &mut spare) else { break };
        let taker = line.next_lightest(&shares.load);
        if line.is_level() {
            break;
        }
        shares.give(slot, taker);
        witness.note(Rule::Shift, Some(taker), [slot]);
        moved = true;
    }
    moved
}

/// A topic's subscribers by load. One cursor raises the light end a level at a time; another lowers the heavy end.
struct Line {
    members: Vec<usize>,
    low: i64,
    light_end: usize,
    next_light: usize,
    high: i64,
    heavy: std::ops::Range<usize>,
    /// One past the next member to take from.
    next_heavy: usize,
}

impl Line {
    fn new(readers: &[usize], load: &[i64]) -> Self {
        let loads: Vec<usize> = readers.iter().map(|&member| load[member] as usize).collect();
        let members: Vec<usize> = by_small_key(&loads).into_iter().map(|index| readers[index]).collect();
        let count = members.len();
        // Each level starts one step outside the line and steps in on first use.
        let low = load[members[0]] - 1;
        let high = load[members[count - 1]] + 1;
        Self { members, low, light_end: 0, next_light: 0, high, heavy: count..count, next_heavy: count }
    }

    fn is_level(&self) -> bool {
        self.high - self.low <= 1
    }

    fn next_lightest(&mut self, load: &[i64]) -> usize {
        if self.next_light >= self.light_end {
            self.low += 1;
            self.light_end += self.members[self.light_end..].iter().take_while(|&&m| load[m] == self.low).count();
            self.next_light = 0;
        }
        self.next_light += 1;
        self.members[self.next_light - 1]
    }

    fn take_from_heaviest(&mut self, load: &[i64], spare: &mut [Vec<Slot>]) -> Option<Slot> {
        loop {
            if self.next_heavy <= self.heavy.start {
                let lighter = &self.members[..self.heavy.start];
                self.high = lighter.last().filter(|_| self.heavy.is_empty()).map_or(self.high - 1, |&m| load[m]);
                self.heavy.start -= lighter.iter().rev().take_while(|&&m| load[m] == self.high).count();
                self.next_heavy = self.heavy.end;
            }
            self.next_heavy = self.next_heavy.checked_sub(1)?;
            if let Some(slot) = spare[self.members[self.next_heavy]].pop() {
                return Some(slot);
            }
            // This member has nothing left of the topic, so it leaves the line.
            self.heavy.end -= 1;
            self.members.swap(self.next_heavy, self.heavy.end);
        }
    }
}
