//! The application's calls of `send()`: a stream, and bursts on top of it.

use super::steps::{KeyTable, Steps};
use super::stream::Stream;
use super::{Producer, ProducerState};
use crate::config::{Keys, ProducerSettings};
use crate::key::Key;
use crate::model::facts::ProducerFact;
use crate::model::net::Outbox;
use crate::protocol::TopicId;
use crate::random::Random;
use crate::scenario::plan::Plan;
use crate::time::Micros;

/// The stream's records are made only when something could depend on them, each with its own time.
#[derive(Clone)]
pub(super) struct Traffic {
    pub stream: Stream,
    pub steps: Option<Steps>,
    /// A step reaches past the present, and a new stream must not repeat that part.
    made_until: Micros,
    /// Spare room for the times of the records being made.
    times: Vec<Micros>,
    turn: u64,
    pub keys: Random,
    pub table: Option<KeyTable>,
    pub placement: Random,
}

impl Traffic {
    pub fn new(plan: &Plan, name: &str) -> Self {
        let [gaps, keys, placement] =
            ["gaps", "keys", "placement"].map(|kind| Random::of(plan.seed, kind, name, &plan.hashes));
        Self {
            stream: Stream::new(gaps),
            steps: None,
            made_until: 0,
            times: Vec::new(),
            turn: 0,
            keys,
            table: None,
            placement,
        }
    }

    pub fn restart(&mut self, now: Micros, app: &ProducerSettings) {
        self.stream.restart(now.max(self.made_until), app);
    }

    /// The records that are due before this are to be made by now.
    #[inline]
    pub fn horizon(&self, now: Micros) -> Micros {
        self.steps.map_or(now + 1, |steps| steps.horizon(now))
    }

    pub fn next_key(&mut self, keys: &Keys) -> Key {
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
        let due = || self.traffic.stream.clone().count_off(now).min(self.room());
        self.sent + if is_sending && self.traffic.steps.is_none() { due() } else { 0 }
    }

    /// How many more records the buffer takes.
    pub(super) fn room(&self) -> u64 {
        self.config.records_per_buffer().saturating_sub(self.unresolved)
    }

    /// When the stream will next have made a batch that is ready to go.
    pub(super) fn next_batch_at(&self, now: Micros) -> Option<Micros> {
        let stream = &self.traffic.stream;
        let next = stream.next_at().filter(|&next| next >= self.traffic.horizon(now))?;
        Some(match self.traffic.steps {
            Some(steps) => steps.middle(next),
            None => {
                stream.time_of_next(self.config.records_per_batch() - 1).unwrap_or(next).min(next + self.config.linger)
            }
        })
    }

    /// Sends the stream's records that are due before `end`.
    pub(super) fn make_records(&mut self, end: Micros, out: &mut Outbox) {
        if self.state != ProducerState::Running || self.traffic.stream.next_at().is_none_or(|at| at >= end) {
            return;
        }
        let config = self.config.clone();
        let Some(route) = self.route(config.app.topic) else { return self.ask_metadata(Some(config.app.topic), out) };
        if self.traffic.steps.is_some() {
            self.traffic.made_until = end;
            return self.make_step(route, end, out);
        }
        let mut times = std::mem::take(&mut self.traffic.times);
        let room = self.room();
        self.traffic.stream.take_before(end, room, &mut times);
        let capacity = config.records_per_batch();
        for at in times.drain(..) {
            let key = self.traffic.next_key(&config.app.keys);
            self.accept(route, key, None, at, capacity, out);
        }
        self.traffic.times = times;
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
            let config = self.config.clone();
            let count = burst.count.min(self.room());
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
