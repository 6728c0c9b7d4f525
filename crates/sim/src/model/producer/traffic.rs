//! The application's calls of `send()`: a steady stream, and bursts on top of it.

use super::{Producer, ProducerState};
use crate::config::Keys;
use crate::key::Key;
use crate::model::facts::ProducerFact;
use crate::model::net::Outbox;
use crate::protocol::TopicId;
use crate::random::Random;
use crate::scenario::plan::Plan;
use crate::time::{Micros, SECOND};

const KILOSECOND: u128 = 1000 * SECOND as u128;
/// `buffer.memory`. While it is full, `send()` blocks and the application makes nothing.
const BUFFER_BYTES: u64 = 32 << 20;

/// Evenly spaced records. They are made only when something could depend on them, each with its own time.
#[derive(Clone)]
pub(super) struct Traffic {
    since: Micros,
    made: u64,
    turn: u64,
    keys: Random,
    pub placement: Random,
}

impl Traffic {
    pub fn new(plan: &Plan, name: &str) -> Self {
        let [keys, placement] = ["keys", "placement"].map(|kind| Random::of(plan.seed, kind, name, &plan.hashes));
        Self { since: 0, made: 0, turn: 0, keys, placement }
    }

    pub fn restart(&mut self, now: Micros) {
        self.since = now;
        self.made = 0;
    }

    pub fn time_of_next(&self, ahead: u64, rate: u64) -> Option<Micros> {
        let elapsed = (u128::from(self.made + ahead) * KILOSECOND).checked_div(rate.into())?;
        Some(self.since + elapsed as Micros)
    }

    fn due_before(&self, end: Micros, rate: u64) -> u64 {
        ((u128::from(end - self.since) * u128::from(rate)).div_ceil(KILOSECOND) as u64).saturating_sub(self.made)
    }

    fn next_key(&mut self, keys: &Keys) -> Key {
        self.turn += 1;
        match keys {
            Keys::Absent => Key::NONE,
            Keys::Numbered(count) => Key::numbered(self.keys.below(*count)),
            Keys::InTurn(keys) => keys[((self.turn - 1) % keys.len() as u64) as usize],
            Keys::Weighted(keys) => {
                let draw = self.keys.below(keys[keys.len() - 1].1);
                keys[keys.partition_point(|&(_, total)| total <= draw)].0
            }
        }
    }
}

/// Records that the application sends as fast as `send()` returns.
#[derive(Clone, Copy)]
pub(super) struct Burst {
    pub topic: TopicId,
    pub count: u64,
    /// None draws each key as the steady stream does.
    pub key: Option<Key>,
    pub partition: Option<u32>,
    pub tombstone: bool,
    /// Metadata has been fetched for its sake.
    pub has_waited: bool,
}

impl Burst {
    pub fn to(topic: TopicId) -> Self {
        Self { topic, count: 1, key: None, partition: None, tombstone: false, has_waited: false }
    }

    pub fn single(topic: TopicId, key: Key) -> Self {
        Self { key: Some(key), ..Self::to(topic) }
    }
}

impl Producer {
    pub fn sent_by(&self, now: Micros) -> u64 {
        let is_sending = self.state == ProducerState::Running && self.route(self.config.app.topic).is_some();
        let due = || self.traffic.due_before(now, self.config.app.rate_per_kilosecond).min(self.room());
        self.sent + if is_sending { due() } else { 0 }
    }

    /// How many more records the buffer takes.
    fn room(&self) -> u64 {
        (BUFFER_BYTES / self.config.record_bytes()).max(1).saturating_sub(self.unresolved)
    }

    /// Sends the steady stream's records that are due before `end`.
    pub(super) fn make_records(&mut self, end: Micros, out: &mut Outbox) {
        let rate = self.config.app.rate_per_kilosecond;
        if self.state != ProducerState::Running || self.traffic.time_of_next(0, rate).is_none_or(|at| at >= end) {
            return;
        }
        let config = self.config.clone();
        let Some(route) = self.route(config.app.topic) else { return self.ask_metadata(Some(config.app.topic), out) };
        let due = self.traffic.due_before(end, rate);
        let [first, last] = [0, due - 1].map(|ahead| self.traffic.time_of_next(ahead, rate).unwrap_or(end));
        let gap = (last - first) / (due - 1).max(1);
        let capacity = config.records_per_batch();
        for index in 0..due.min(self.room()) {
            let key = self.traffic.next_key(&config.app.keys);
            self.accept(route, key, None, first + index * gap, capacity, out);
        }
        self.traffic.made += due;
    }

    pub(super) fn produce(&mut self, burst: Burst, out: &mut Outbox) {
        let key = burst.key.filter(|_| burst.partition.is_none());
        let placement = key.zip(self.route(burst.topic)).and_then(|(key, route)| self.placement(route, key));
        self.note(ProducerFact::Produced { count: burst.count, placement }, out);
        self.blocked.push_back(burst);
        self.send_bursts(out);
    }

    /// Sends as much of the bursts as the metadata and the buffer allow.
    pub(super) fn send_bursts(&mut self, out: &mut Outbox) {
        while let Some(&burst) = self.blocked.front() {
            let is_ready = |&route: &usize| {
                burst.has_waited || burst.partition.is_none_or(|number| self.routes[route].has(number))
            };
            let Some(route) = self.route(burst.topic).filter(is_ready) else {
                return self.ask_metadata(Some(burst.topic), out);
            };
            let (config, count) = (self.config.clone(), burst.count.min(self.room()));
            for _ in 0..count {
                let key = burst.key.unwrap_or_else(|| self.traffic.next_key(&config.app.keys));
                let key = if burst.tombstone { key.as_tombstone() } else { key };
                self.accept(route, key, burst.partition, out.now, config.records_per_batch(), out);
            }
            if count < burst.count {
                return self.blocked[0].count -= count;
            }
            self.blocked.pop_front();
        }
    }
}
