//! Each group's latencies from one sample of the history to the next.

use super::Simulation;
use crate::observer::latency::percentile;
use crate::protocol::GroupId;
use crate::time::Micros;
use index_vec::IndexVec;
use std::ops::Range;

/// Over all groups and samples.
const MOST_TALLIES: usize = 1_000_000;

/// The latencies of the records that were finished in some stretch of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LatencyPoint {
    pub p50: Micros,
    pub p99: Micros,
    pub max: Micros,
}

/// The buckets of a histogram that are not empty, in order, with their counts.
type Tallies = Vec<(usize, u64)>;

#[derive(Clone, Default)]
pub(crate) struct LatencyLog {
    /// What was finished since the sample before.
    samples: Vec<IndexVec<GroupId, Tallies>>,
    /// The sum of the samples.
    seen: IndexVec<GroupId, Vec<u64>>,
    tallies: usize,
}

impl LatencyLog {
    pub fn sample(&mut self, world: &Simulation) {
        self.seen.resize(self.seen.len().max(world.groups.len()), Vec::new());
        let news = |group: GroupId| {
            let all = world.observer.group(group).latencies.buckets();
            let seen = &mut self.seen[group];
            seen.resize(all.len(), 0);
            // Whole blocks are compared first, since few buckets change.
            const BLOCK: usize = 64;
            let blocks = all.chunks(BLOCK).zip(seen.chunks(BLOCK)).enumerate().filter(|(_, (all, seen))| all != seen);
            let pairs = blocks.flat_map(|(block, (all, seen))| (block * BLOCK..).zip(all.iter().zip(seen)));
            let news: Tallies = pairs
                .filter(|(_, (all, seen))| all != seen)
                .map(|(bucket, (all, seen))| (bucket, all - seen))
                .collect();
            news.iter().for_each(|&(bucket, count)| seen[bucket] += count);
            self.tallies += news.len();
            news
        };
        self.samples.push(world.groups.indices().map(news).collect());
    }

    pub fn is_full(&self) -> bool {
        self.tallies > MOST_TALLIES
    }

    /// Joins every second sample to the one after it. Their number has to be odd.
    pub fn halve(&mut self) {
        let join = |index: usize| {
            self.samples[index].indices().map(|group| self.joined(group, index.saturating_sub(1)..index + 1)).collect()
        };
        self.samples = (0..self.samples.len()).step_by(2).map(join).collect();
        self.tallies = self.samples.iter().flatten().map(Vec::len).sum();
    }

    pub fn truncate(&mut self, count: usize) {
        for sample in self.samples.drain(count.min(self.samples.len())..) {
            for (seen, tallies) in self.seen.iter_mut().zip(sample) {
                self.tallies -= tallies.len();
                tallies.into_iter().for_each(|(bucket, count)| seen[bucket] -= count);
            }
        }
    }

    fn joined(&self, group: GroupId, samples: Range<usize>) -> Tallies {
        let samples = self.samples.iter().take(samples.end).skip(samples.start);
        let mut tallies: Tallies = samples.filter_map(|groups| groups.get(group)).flatten().copied().collect();
        tallies.sort_unstable();
        tallies.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0 };
            is_same
        });
        tallies.shrink_to_fit();
        tallies
    }

    /// None if nothing was finished.
    pub fn point(&self, group: GroupId, samples: Range<usize>) -> Option<LatencyPoint> {
        let tallies = self.joined(group, samples);
        let [p50, p99, max] = [50, 99, 100].map(|hundredths| percentile(tallies.iter().copied(), hundredths));
        Some(LatencyPoint { p50: p50?, p99: p99?, max: max? })
    }
}
