//! With a `resolution`, a step's records are made at once, as one counted run for each partition.

use super::Producer;
use crate::config::{Keyless, Keys};
use crate::key::Key;
use crate::model::net::Outbox;
use crate::time::Micros;
use std::rc::Rc;

/// More numbered keys than this are taken to fall evenly, as they then nearly do.
const MOST_HASHED: u64 = 1 << 18;

/// Running totals of each partition's share of the stream.
pub(super) type Shares = Rc<[u64]>;

/// A step is written at its middle, so that on average the log is neither ahead of the exact run's nor behind it.
#[derive(Clone, Copy)]
pub(super) struct Steps(pub Micros);

impl Steps {
    /// Every record that is due before this has been written by `now`.
    pub fn horizon(self, now: Micros) -> Micros {
        (now + self.0 / 2) / self.0 * self.0
    }

    /// When a record that is due at this time is written.
    pub fn middle(self, due: Micros) -> Micros {
        (due / self.0 + 1) * self.0 - self.0 / 2
    }
}

impl Producer {
    /// Sends the records that are due before `end`.
    pub(super) fn make_step(&mut self, route: usize, end: Micros, out: &Outbox) {
        let due = self.traffic.stream.count_off(end);
        // Spread over the step they would have found room, unless the buffer is stuck.
        if self.room() == 0 {
            return;
        }
        let (config, partitions) = (self.config.clone(), self.routes[route].len());
        let needs_keys = self.transacting.is_some() || self.compacted.contains(&config.app.topic);
        // Java fills a batch for one partition before it turns to another, which no even share would show.
        let is_unplaced =
            config.app.spread.is_empty() && (config.app.keys == Keys::Absent || config.partitioner.is_none());
        let sticks = is_unplaced && config.keyless == Keyless::StickForBatch;
        let shares = (due > partitions as u64 && !needs_keys && !sticks).then(|| self.shares(route)).flatten();
        let Some(shares) = shares else {
            for _ in 0..due {
                let key = self.traffic.next_key(&config.app.keys);
                self.accept(route, key, None, out.now, config.records_per_batch(), out);
            }
            return;
        };
        // A comb of evenly spaced teeth, laid over the shares at a random place.
        let total = shares[partitions - 1];
        let (start, mut dealt) = (self.traffic.placement.below(total), 0);
        let key = if config.app.keys == Keys::Absent { Key::NONE } else { Key::UNKNOWN };
        for (number, &share) in shares.iter().enumerate() {
            let reached = ((u128::from(share) * u128::from(due) + u128::from(start)) / u128::from(total)) as u64;
            self.accept_run(route, number, key, reached - dealt, out);
            dealt = reached;
        }
    }

    /// None where each record has to be placed by itself.
    fn shares(&mut self, route: usize) -> Option<Shares> {
        let partitions = self.routes[route].len();
        if self.traffic.shares.as_ref().is_none_or(|shares| shares.len() != partitions) {
            let running_total = |total: &mut u64, weight| {
                *total += weight;
                Some(*total)
            };
            self.traffic.shares = Some(self.weights(partitions)?.into_iter().scan(0, running_total).collect());
        }
        self.traffic.shares.clone()
    }

    fn weights(&self, partitions: usize) -> Option<Vec<u64>> {
        let (app, mut weights) = (&self.config.app, vec![0; Some(partitions).filter(|&count| count > 0)?]);
        let each = |totals: &mut dyn Iterator<Item = u64>| {
            Vec::from_iter(totals.scan(0, |last, total| Some(total - std::mem::replace(last, total))))
        };
        if !app.spread.is_empty() {
            (0..).zip(each(&mut app.spread.iter().copied())).for_each(|(n, weight)| weights[n % partitions] += weight);
            return Some(weights);
        }
        let even = || Some(vec![1; partitions]);
        let keys: Vec<(Key, u64)> = match &app.keys {
            Keys::Absent => vec![(Key::NONE, 1)],
            Keys::Numbered(count) if *count > MOST_HASHED && self.config.partitioner.is_some() => return even(),
            Keys::Numbered(count) => (0..MOST_HASHED.min(*count)).map(|number| (Key::numbered(number), 1)).collect(),
            Keys::InTurn(keys) => keys.iter().map(|&key| (key, 1)).collect(),
            Keys::Weighted(keys) => keys.iter().map(|key| key.0).zip(each(&mut keys.iter().map(|key| key.1))).collect(),
        };
        for (key, weight) in keys {
            match self.config.partition_of(key, partitions, &self.plan) {
                Some(number) => weights[number] += weight,
                None => return even(),
            }
        }
        Some(weights)
    }
}
