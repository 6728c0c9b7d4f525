//! Making records, choosing their partitions and gathering them into batches.

use super::{Batch, Lane, Producer, ProducerState, Route};
use crate::config::{Client, Keys, ProducerConfig, ProducerSettings};
use crate::message::Message;
use crate::model::{Key, SenderId, TopicId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::protocol::Delivery;
use crate::random::Random;
use crate::time::{MILLISECOND, Micros, SECOND};

const KILOSECOND: u128 = 1000 * SECOND as u128;
/// `buffer.memory`. While it is full, `send()` blocks and the application makes nothing.
const BUFFER_BYTES: u64 = 32 << 20;
const LIBRDKAFKA_STICKINESS: Micros = 10 * MILLISECOND;

/// Evenly spaced records. They are made only when something could depend on them, each with its own time.
#[derive(Clone)]
pub(super) struct Traffic {
    since: Micros,
    made: u64,
    turn: u64,
    keys: Random,
    placement: Random,
}

impl Traffic {
    pub fn new(seed: u64, name: &str) -> Self {
        let (keys, placement) = (Random::new(seed, "keys", name), Random::new(seed, "placement", name));
        Self { since: 0, made: 0, turn: 0, keys, placement }
    }

    pub fn restart(&mut self, now: Micros) {
        (self.since, self.made) = (now, 0);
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

impl ProducerConfig {
    pub(in crate::model) fn record_bytes(&self) -> u64 {
        self.app.record_bytes + ProducerSettings::RECORD_OVERHEAD
    }

    pub(super) fn records_per_batch(&self) -> u64 {
        (self.batch_bytes.saturating_sub(Batch::HEADER_BYTES) / self.record_bytes()).max(1)
    }
}

impl Producer {
    /// Records due before `end` that the buffer has room for.
    fn records_due(&self, end: Micros) -> u64 {
        let room = (BUFFER_BYTES / self.config.record_bytes()).saturating_sub(self.unresolved);
        match self.state {
            ProducerState::Running => self.traffic.due_before(end, self.config.app.rate_per_kilosecond).min(room),
            _ => 0,
        }
    }

    pub fn sent_by(&self, now: Micros) -> u64 {
        self.sent + self.records_due(now)
    }
}

impl World {
    pub(super) fn make_records(&mut self, id: SenderId, end: Micros) {
        let producer = &self.producers[id];
        let rate = producer.config.app.rate_per_kilosecond;
        if producer.state != ProducerState::Running || producer.traffic.time_of_next(0, rate).is_none_or(|at| at >= end)
        {
            return;
        }
        let (config, due, count) =
            (producer.config.clone(), producer.traffic.due_before(end, rate), producer.records_due(end));
        let [first, last] = [0, due - 1].map(|ahead| producer.traffic.time_of_next(ahead, rate).unwrap_or(end));
        let (route, gap) = (self.route(id, config.app.topic, first), (last - first) / (due - 1).max(1));
        let capacity = config.records_per_batch();
        for index in 0..count {
            let key = self.producers[id].traffic.next_key(&config.app.keys);
            self.accept(id, route, key, None, first + index * gap, capacity);
        }
        self.producers[id].traffic.made += due;
    }

    pub(super) fn produce(
        &mut self,
        id: SenderId,
        count: u64,
        key: Option<Key>,
        partition: Option<u32>,
        tombstone: bool,
    ) {
        let config = self.producers[id].config.clone();
        let mut route = self.route(id, config.app.topic, self.net.now);
        if partition.is_some_and(|number| number as usize >= self.producers[id].routes[route].lanes.len()) {
            route = self.refresh_route(id, config.app.topic, self.net.now);
        }
        let mut message = msg!("event.produced", count = count);
        if let Some(placed) = key.filter(|_| partition.is_none()).and_then(|key| self.explain_key(id, route, key)) {
            message = placed;
        }
        self.say(None, Tone::Action, message.with("producer", (&self.producers[id].name).into()));
        for _ in 0..count {
            let key = key.unwrap_or_else(|| self.producers[id].traffic.next_key(&config.app.keys));
            let key = if tombstone { key.as_tombstone() } else { key };
            self.accept(id, route, key, partition, self.net.now, config.records_per_batch());
        }
    }

    fn explain_key(&self, id: SenderId, route: usize, key: Key) -> Option<Message> {
        let producer = &self.producers[id];
        let (lanes, partitioner) = (&producer.routes[route].lanes, producer.config.partitioner);
        let hash = key.hash(&self.plan.keys, partitioner)?;
        let number = (hash as usize).checked_rem(lanes.len())?;
        Some(msg!(
            "event.key_sent",
            key = key.text(&self.plan.keys)?,
            function = partitioner.name(),
            hash = hash.to_string(),
            count = lanes.len(),
            number = number,
            partition = self.label(producer.lanes[lanes[number]].part),
        ))
    }

    /// A consumer's result or dead letter.
    pub(in crate::model) fn produce_for_owner(&mut self, id: SenderId, topic: TopicId, key: Key) {
        let route = self.route(id, topic, self.net.now);
        self.accept(id, route, key, None, self.net.now, self.producers[id].config.records_per_batch());
        self.pump(id);
    }

    fn route(&mut self, id: SenderId, topic: TopicId, at: Micros) -> usize {
        let producer = &self.producers[id];
        let fresh = |route: &Route| route.topic == topic && at < route.refreshed_at + producer.config.metadata_max_age;
        producer.routes.iter().position(fresh).unwrap_or_else(|| self.refresh_route(id, topic, at))
    }

    pub(super) fn refresh_route(&mut self, id: SenderId, topic: TopicId, at: Micros) -> usize {
        let Producer { routes, lanes, .. } = &mut self.producers[id];
        let index = routes.iter().position(|route| route.topic == topic).unwrap_or_else(|| {
            routes.push(Route { topic, lanes: Vec::new(), refreshed_at: at, sticky: None });
            routes.len() - 1
        });
        let route = &mut routes[index];
        route.refreshed_at = at;
        for &part in self.cluster.topic(topic).partitions.iter().skip(route.lanes.len()) {
            route.lanes.push(lanes.len());
            let (queue, in_flight) = Default::default();
            lanes.push(Lane { part, queue, next_serial: 0, in_flight, listed: false });
        }
        index
    }

    /// `send()`.
    fn accept(&mut self, id: SenderId, route: usize, key: Key, partition: Option<u32>, at: Micros, capacity: u64) {
        self.producers[id].sent += 1;
        let Some((number, sticks)) = self.choose_partition(id, route, key, partition, at) else {
            self.producers[id].failed += 1;
            return;
        };
        let producer = &mut self.producers[id];
        let (unit, ends_unit) = producer.transacting.as_mut().map_or((0, false), |t| t.add_record(&producer.config));
        let lane_id = producer.routes[route].lanes[number];
        let lane = &mut producer.lanes[lane_id];
        let is_open = |batch: &Batch| {
            batch.delivery.attempts == 0 && batch.count < capacity && batch.delivery.transaction == unit
        };
        let opens_batch = !lane.queue.back().is_some_and(is_open);
        if opens_batch {
            let (part, serial, ready_at) = (lane.part, lane.next_serial, at + producer.config.linger);
            let (keys, is_oldest, error) = Default::default();
            let delivery =
                Delivery { queue: lane_id, created_at: at, ready_at, transaction: unit, ..Delivery::default() };
            let batch = Batch { part, serial, count: 0, keys, is_oldest, error, delivery };
            lane.queue.push_back(batch);
        }
        let Some(batch) = lane.queue.back_mut() else { return };
        match batch.keys.last_mut() {
            Some((last, run)) if *last == key => *run += 1,
            _ => batch.keys.push((key, 1)),
        }
        batch.count += 1;
        let full = batch.count == capacity;
        if full {
            batch.delivery.ready_at = at;
        }
        lane.next_serial += 1;
        producer.unresolved += 1;
        if let Some((_, bytes, _)) = producer.routes[route].sticky.as_mut().filter(|_| sticks) {
            *bytes += producer.config.record_bytes() + if opens_batch { Batch::HEADER_BYTES } else { 0 };
        }
        if opens_batch || full {
            self.list_lane(id, lane_id);
        }
        if ends_unit {
            self.flush(id);
        }
    }

    /// A partition number, and whether the sticky partitioner chose it.
    fn choose_partition(
        &mut self,
        id: SenderId,
        route: usize,
        key: Key,
        given: Option<u32>,
        at: Micros,
    ) -> Option<(usize, bool)> {
        let Producer { config, routes, lanes, traffic, .. } = &mut self.producers[id];
        let route = &mut routes[route];
        let count = Some(route.lanes.len()).filter(|&count| count > 0)?;
        if let Some(number) = given {
            return Some((number as usize, false)).filter(|_| (number as usize) < count);
        }
        if let Some(&total) = config.app.spread.last() {
            let draw = traffic.placement.below(total);
            return Some((config.app.spread.partition_point(|&share| share <= draw) % count, false));
        }
        if let Some(hash) = key.hash(&self.plan.keys, config.partitioner) {
            return Some(((hash % count as u32) as usize, false));
        }
        let stays = |&(number, bytes, since): &(usize, u64, Micros)| match config.app.client {
            // Java finishes the batch that it has begun, within twice the size.
            Client::Java => {
                let begun =
                    lanes[route.lanes[number]].queue.back().is_some_and(|b| b.count < config.records_per_batch());
                bytes < config.batch_bytes * if begun { 2 } else { 1 }
            }
            Client::Librdkafka => at < since + LIBRDKAFKA_STICKINESS,
            Client::Sarama => false,
        };
        let sticky = route.sticky.filter(stays).unwrap_or_else(|| {
            let first = traffic.placement.below(count as u64) as usize;
            let is_led = |&number: &usize| self.cluster.partition(lanes[route.lanes[number]].part).leader.is_some();
            ((first..count).chain(0..first).find(is_led).unwrap_or(first), 0, at)
        });
        Some((route.sticky.insert(sticky).0, true))
    }
}
