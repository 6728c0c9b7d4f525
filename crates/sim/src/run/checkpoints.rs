//! Copies of the model's state at intervals, under a memory cap. A seek restores one and replays the gap.

use crate::model::cluster::log::Span;
use crate::run::Simulation;
use crate::time::{Micros, SECOND};

const MOST_BYTES: usize = 96 << 20;
const MOST_COPIES: usize = 256;

#[derive(Clone)]
pub(super) struct Checkpoints {
    /// Before anything has been declared, and so the same for every version of a scenario.
    genesis: Simulation,
    copies: Vec<(Simulation, usize)>,
    interval: Micros,
}

impl Checkpoints {
    pub fn new(genesis: &Simulation, enabled: bool) -> Self {
        Self { genesis: genesis.clone(), copies: Vec::new(), interval: if enabled { 2 * SECOND } else { Micros::MAX } }
    }

    pub fn offer(&mut self, world: &Simulation) {
        if world.now() - self.copies.last().map_or(0, |(last, _)| last.now().min(world.now())) < self.interval {
            return;
        }
        self.copies.push((world.clone(), rough_bytes(world)));
        if self.copies.len() > MOST_COPIES || self.copies.iter().map(|(_, bytes)| bytes).sum::<usize>() > MOST_BYTES {
            let mut keep = true;
            self.copies.retain(|_| {
                keep = !keep;
                keep
            });
            self.interval *= 2;
        }
    }

    pub fn latest(&self, by: Micros) -> &Simulation {
        self.copies.iter().map(|(world, _)| world).rfind(|world| world.now() <= by).unwrap_or(&self.genesis)
    }

    /// A state to get to `target` from, if there is a better one than the state at `now`.
    pub fn shortcut(&self, now: Micros, target: Micros) -> Option<Simulation> {
        Some(self.latest(target)).filter(|world| target < now || world.now() > now).cloned()
    }

    /// Returns the latest state that is left.
    pub fn discard_from(&mut self, time: Micros) -> Simulation {
        self.copies.retain(|(world, _)| world.now() < time);
        self.latest(time).clone()
    }
}

fn rough_bytes(world: &Simulation) -> usize {
    const EACH: usize = 1024;
    let logs = world
        .cluster
        .partitions()
        .iter()
        .map(|partition| (partition.log.spans.len() + 2 * partition.log.markers.len()) * size_of::<Span>());
    let queued = world
        .producers
        .iter()
        .map(|producer| producer.known_partitions() * EACH / 4 + producer.unresolved() as usize * 16);
    let slots = world.groups.indices().map(|group| world.tracked(group).count() * EACH / 2);
    let histograms = world.groups.indices().map(|group| size_of_val(world.observer.group(group).latencies.buckets()));
    logs.chain(queued).chain(slots).chain(histograms).sum::<usize>()
        + (world.cluster.partitions().len() + 2 * world.consumers.len()) * EACH
}
