//! With a `resolution`, a step's records are made at once, as one counted run for each partition.
//!
//! Each record is still placed by itself, because the unevenness of that is what makes a partition's queue.

use super::Producer;
use crate::config::{Keys, ProducerConfig};
use crate::hash::Partitioner;
use crate::key::Key;
use crate::model::net::Outbox;
use crate::time::{Micros, SECOND};
use std::rc::Rc;

/// A step that would bring more than this many buffers' worth, or this many records, is divided.
const MOST_BUFFERS: u64 = 8;
const MOST_RECORDS: u64 = 2_500_000;
/// More numbered keys than this are taken to fall evenly, as they then nearly do.
const MOST_HASHED: u64 = 1 << 18;

/// Each numbered key's partition, since hashing would be much of a step's cost.
#[derive(Clone)]
pub(super) struct KeyTable {
    made_for: (u64, usize, Partitioner),
    partitions: Rc<[u16]>,
}

/// A step is written at its middle, so that on average the log is neither ahead of the exact run's nor behind it.
#[derive(Clone, Copy)]
pub(super) struct Steps(Micros);

impl Steps {
    pub fn new(resolution: Micros, config: &ProducerConfig) -> Self {
        let records = (config.app.rate.peak() * resolution as f64 / SECOND as f64) as u64;
        let most = (MOST_BUFFERS * config.records_per_buffer()).min(MOST_RECORDS);
        Self((resolution / records.div_ceil(most).max(1)).max(1))
    }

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
        let first = self.traffic.stream.next_at().unwrap_or(end);
        let due = self.traffic.stream.count_off(end);
        // Spread over the step they would have found room, unless the last step's are still in the way.
        let count = if self.unresolved == 0 { due } else { due.min(self.room()) };
        let config = self.config.clone();
        let partitions = self.routes[route].len();
        let needs_keys = self.transacting.is_some() || self.compacted.contains(&config.app.topic);
        let is_counted = count > partitions as u64 && !needs_keys;
        let mut runs = vec![0; if is_counted { partitions } else { 0 }];
        let gap = (end - first) as f64 / due as f64;
        let is_dealt = is_counted && self.deal_numbered_keys(count, &mut runs).is_some();
        for index in 0..if is_dealt { 0 } else { count } {
            let key = self.traffic.next_key(&config.app.keys);
            match self.place_in_step(route, key, first + (index as f64 * gap) as Micros) {
                Some(number) if is_counted => runs[number] += 1,
                number => self.accept(route, key, number.map(|n| n as u32), out.now, config.records_per_batch(), out),
            }
        }
        let key = if config.app.keys == Keys::Absent { Key::NONE } else { Key::UNKNOWN };
        for (number, count) in runs.into_iter().enumerate() {
            self.accept_run(route, number, key, count, out);
        }
    }

    /// A quicker way for the commonest traffic. None if this is other traffic, or too light to be worth a table.
    fn deal_numbered_keys(&mut self, count: u64, runs: &mut [u64]) -> Option<()> {
        let config = &self.config;
        let traffic = &mut self.traffic;
        let Keys::Numbered(keys) = config.app.keys else { return None };
        let made_for = (keys, runs.len(), config.partitioner.filter(|_| config.app.spread.is_empty())?);
        if count < keys.min(MOST_HASHED) / 64 {
            return None;
        }
        if keys > MOST_HASHED {
            (0..count).for_each(|_| runs[traffic.keys.below(runs.len() as u64) as usize] += 1);
            return Some(());
        }
        if traffic.table.as_ref().is_none_or(|table| table.made_for != made_for) {
            let place = |number| Some(config.partition_of(Key::numbered(number), runs.len(), &self.plan)? as u16);
            traffic.table = Some(KeyTable { made_for, partitions: (0..keys).map(place).collect::<Option<_>>()? });
        }
        let table = &traffic.table.as_ref()?.partitions;
        (0..count).for_each(|_| runs[usize::from(table[traffic.keys.below(keys) as usize])] += 1);
        Some(())
    }
}
