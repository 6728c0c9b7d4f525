//! How long records wait from their append to their first finish, counted in bounded memory.

use crate::protocol::{AppendTimes, Offset};
use crate::time::Micros;
use std::ops::Range;

/// A histogram keeps three digits of a latency, and nothing finer than this.
const FINEST: Micros = 10;
const BUCKETS_A_DECADE: usize = 900;
const NANOS: i64 = 1000;

fn bucket_of(latency: Micros) -> usize {
    let steps = latency / FINEST;
    let decade = steps.max(100).ilog10() - 2;
    decade as usize * BUCKETS_A_DECADE + (steps / 10u64.pow(decade)) as usize
}

/// The shortest latency in a bucket.
fn floor_of(bucket: usize) -> Micros {
    let decade = bucket.saturating_sub(100) / BUCKETS_A_DECADE;
    (bucket - decade * BUCKETS_A_DECADE) as u64 * 10u64.pow(decade as u32) * FINEST
}

/// The latency that this many hundredths of the records do not exceed. The buckets come in order, with their counts.
pub(crate) fn percentile(buckets: impl Iterator<Item = (usize, u64)> + Clone, hundredths: u64) -> Option<Micros> {
    let total: u128 = buckets.clone().map(|(_, count)| u128::from(count)).sum();
    let rank = (total * u128::from(hundredths)).div_ceil(100).max(1);
    let mut seen = 0;
    let mut reached = buckets.filter(|&(_, count)| {
        seen += u128::from(count);
        seen >= rank
    });
    reached.next().map(|(bucket, _)| floor_of(bucket))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Summary {
    pub mean: Micros,
    pub p50: Micros,
    pub p99: Micros,
    pub max: Micros,
}

/// Latencies in nanoseconds that rise evenly, as those of evenly written records do when they are worked through at
/// one pace.
#[derive(Clone, Copy)]
struct Progression {
    least: u64,
    step: u64,
    count: u64,
}

impl Progression {
    fn new(first: i64, step: i64, count: u64) -> Self {
        let least = first.min(first + step * (count as i64 - 1));
        Self { least: least.max(0) as u64, step: step.unsigned_abs(), count }
    }

    fn nth(self, index: u64) -> Micros {
        (self.least + index * self.step) / NANOS as u64
    }

    fn count_below(self, latency: Micros) -> u64 {
        match (latency * NANOS as u64).saturating_sub(self.least) {
            0 => 0,
            _ if self.step == 0 => self.count,
            room => room.div_ceil(self.step).min(self.count),
        }
    }
}

/// Consecutive records of one partition: the first was finished at `first_at`, and each of the others `each` later.
#[derive(Clone, Debug)]
pub(super) struct Finishes {
    pub offsets: Range<Offset>,
    pub first_at: Micros,
    pub each: Micros,
    pub appended: AppendTimes,
}

impl Finishes {
    fn time_of(&self, offset: Offset) -> Micros {
        self.first_at + (offset - self.offsets.start) * self.each
    }

    pub fn within(&self, window: Range<Offset>) -> Option<Self> {
        let offsets = self.offsets.start.max(window.start)..self.offsets.end.min(window.end);
        (!offsets.is_empty()).then(|| Self { first_at: self.time_of(offsets.start), offsets, ..self.clone() })
    }

    /// Those of its records that it finished before `other` did. Two even paces cross once at most.
    fn ahead_of(&self, other: &Self) -> Option<Self> {
        let Range { start, end } = self.within(other.offsets.clone())?.offsets;
        let ours = self.time_of(start);
        let theirs = other.time_of(start);
        let ahead = if ours < theirs {
            let loses = self.each.saturating_sub(other.each);
            start..if loses == 0 { end } else { end.min(start + (theirs - ours).div_ceil(loses)) }
        } else {
            start + (ours - theirs).checked_div(other.each.saturating_sub(self.each))? + 1..end
        };
        self.within(ahead)
    }
}

/// Records that two consumers have been handed. Each reports a run of them only when it ends or is asked, so who
/// finished one first is known once both have been asked.
#[derive(Clone, Default)]
pub(super) struct Race {
    pub leading: Vec<Finishes>,
    last_at: Micros,
}

impl Race {
    pub fn enter(&mut self, first: Finishes) {
        self.last_at = self.last_at.max(first.time_of(first.offsets.end - 1));
        self.leading.push(first);
    }

    pub fn challenge(&mut self, again: &Finishes) {
        if again.first_at >= self.last_at {
            return;
        }
        for held in std::mem::take(&mut self.leading) {
            let Some(won) = again.ahead_of(&held) else {
                self.leading.push(held);
                continue;
            };
            let kept = [Offset::ZERO..won.offsets.start, won.offsets.end..Offset::MAX].map(|side| held.within(side));
            self.leading.extend(kept.into_iter().flatten().chain([won]));
        }
    }
}

/// Those of one group since the run began.
#[derive(Clone, Debug, Default)]
pub(crate) struct Latencies {
    buckets: Vec<u64>,
    count: u64,
    total_nanos: u128,
    max: Micros,
    /// How many were over the group's `slo` at the time.
    pub late: u64,
}

impl Latencies {
    #[inline]
    pub(super) fn add(&mut self, finishes: &Finishes, slo: Option<Micros>) {
        for run in finishes.appended.within(finishes.offsets.clone()) {
            let first = finishes.time_of(run.offsets.start) as i64 * NANOS - run.first_nanos as i64;
            let step = finishes.each as i64 * NANOS - run.gap_nanos as i64;
            self.add_progression(Progression::new(first, step, run.offsets.end - run.offsets.start), slo);
        }
    }

    #[inline]
    fn add_progression(&mut self, all: Progression, slo: Option<Micros>) {
        let count = u128::from(all.count);
        let longest = all.nth(all.count - 1);
        self.count += all.count;
        self.total_nanos += count * u128::from(all.least) + count * (count - 1) / 2 * u128::from(all.step);
        self.max = self.max.max(longest);
        self.late += slo.map_or(0, |slo| all.count - all.count_below(slo + 1));
        let last = bucket_of(longest);
        if self.buckets.len() <= last {
            self.buckets.resize(last + 1, 0);
        }
        if all.count == 1 || all.step == 0 {
            self.buckets[last] += all.count;
        } else {
            self.spread(all);
        }
    }

    /// Goes by records where each has a bucket to itself, and otherwise by buckets.
    fn spread(&mut self, all: Progression) {
        let mut counted = 0;
        while counted < all.count {
            let mut bucket = bucket_of(all.nth(counted));
            let floor = floor_of(bucket);
            let next_floor = floor_of(bucket + 1);
            let width = (next_floor - floor) * NANOS as u64;
            if all.step < width {
                let below = all.count_below(next_floor);
                self.buckets[bucket] += below - std::mem::replace(&mut counted, below);
                continue;
            }
            // Buckets keep their width until the decade ends, so this needs no more division.
            let below = all.count_below((next_floor - floor) * 1000);
            let stride = (all.step / width) as usize;
            let rest = all.step % width;
            let mut inside = all.least + counted * all.step - floor * NANOS as u64;
            for _ in std::mem::replace(&mut counted, below)..below {
                self.buckets[bucket] += 1;
                let carries = inside + rest >= width;
                inside = inside + rest - if carries { width } else { 0 };
                bucket += stride + usize::from(carries);
            }
        }
    }

    pub fn buckets(&self) -> &[u64] {
        &self.buckets
    }

    /// Those that have been added since. Their maximum is exact only if it is the longest of all.
    pub fn since(&self, earlier: &Self) -> Self {
        let before = earlier.buckets.iter().chain(std::iter::repeat(&0));
        let buckets: Vec<u64> = self.buckets.iter().zip(before).map(|(now, before)| now - before).collect();
        let longest = buckets.iter().rposition(|&count| count > 0).map_or(0, floor_of);
        Self {
            buckets,
            count: self.count - earlier.count,
            total_nanos: self.total_nanos - earlier.total_nanos,
            max: if self.max > earlier.max { self.max } else { longest },
            late: self.late - earlier.late,
        }
    }

    pub fn summary(&self) -> Option<Summary> {
        let buckets = self.buckets.iter().copied().enumerate();
        let p50 = percentile(buckets.clone(), 50)?;
        let p99 = percentile(buckets, 99)?;
        let mean = (self.total_nanos / u128::from(self.count) / NANOS as u128) as Micros;
        Some(Summary { mean, p50, p99, max: self.max.max(mean) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::DURATION;
    use crate::random::Random;

    fn finishes(offsets: Range<u64>, first_at: Micros, each: Micros) -> Finishes {
        Finishes { offsets: Offset(offsets.start)..Offset(offsets.end), first_at, each, appended: AppendTimes::At(0) }
    }

    #[test]
    fn a_bucket_keeps_three_digits_and_a_year_needs_few_of_them() {
        for (latency, kept) in
            [(0, 0), (9, 0), (1_234, 1_230), (9_999, 9_990), (14_099, 14_000), (7_654_321, 7_650_000)]
        {
            assert_eq!(floor_of(bucket_of(latency)), kept);
        }
        assert!((0..bucket_of(DURATION)).all(|bucket| bucket_of(floor_of(bucket + 1) - 1) == bucket));
        assert!(bucket_of(DURATION) < 11_000);
    }

    #[test]
    fn a_run_of_records_counts_as_its_records_would_one_by_one() {
        let mut random = Random::new(1, "test", "runs");
        for _ in 0..200 {
            let scale = 10u64.pow(random.below(8) as u32);
            let count = 1 + random.below(300);
            let step = random.below(2 * scale) as i64 - scale as i64;
            let first = (300 * scale + random.below(scale)) as i64;
            let slo = Some(random.below(scale) * 3 / 5);
            let mut together = Latencies::default();
            let mut singly = Latencies::default();
            together.add_progression(Progression::new(first, step, count), slo);
            (0..count as i64)
                .for_each(|index| singly.add_progression(Progression::new(first + index * step, 0, 1), slo));
            assert_eq!(format!("{together:?}"), format!("{singly:?}"));
        }
    }

    #[test]
    fn a_race_leaves_each_record_with_its_earlier_finish() {
        let mut random = Random::new(1, "test", "races");
        for _ in 0..500 {
            let [one, other] = [(); 2].map(|()| {
                let start = random.below(10);
                finishes(start..start + 1 + random.below(20), random.below(40), random.below(6))
            });
            let mut race = Race::default();
            race.enter(one.clone());
            race.challenge(&other);
            for offset in (one.offsets.start.0..one.offsets.end.0).map(Offset) {
                let time = |run: &Finishes| run.offsets.contains(&offset).then(|| run.time_of(offset));
                let earlier = [&one, &other].into_iter().filter_map(time).min();
                assert_eq!(Vec::from_iter(race.leading.iter().filter_map(time)), Vec::from_iter(earlier));
            }
        }
    }
}
