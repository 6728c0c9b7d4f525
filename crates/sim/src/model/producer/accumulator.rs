//! Choosing each record's partition, and gathering records into batches.

use super::Producer;
use crate::config::{Keyless, ProducerConfig, ProducerSettings};
use crate::hash::key_hash;
use crate::key::Key;
use crate::model::facts::Placement;
use crate::model::net::Outbox;
use crate::protocol::{Delivery, PartId, RecordBatch, TopicId};
use crate::scenario::plan::Plan;
use crate::short_queue::ShortQueue;
use crate::time::{MILLISECOND, Micros};
use smallvec::SmallVec;

/// `buffer.memory`. While it is full, `send()` blocks and the application makes nothing.
const BUFFER_BYTES: u64 = 32 << 20;

/// What a producer knows of one topic.
#[derive(Clone)]
pub(super) struct Route {
    topic: TopicId,
    /// Whether this process has fetched the topic's metadata.
    pub is_known: bool,
    /// By partition number.
    queues: Vec<usize>,
    sticky: Option<Sticky>,
}

/// The partition that records without a key go to.
#[derive(Clone, Copy)]
struct Sticky {
    number: usize,
    bytes: u64,
    since: Micros,
    /// At a resolution, until when the batch that the exact run would have open lingers, and how many records it has.
    lingering: (Micros, u64),
}

impl Sticky {
    fn has_begun_batch(&self, at: Micros, config: &ProducerConfig) -> bool {
        at <= self.lingering.0 && self.lingering.1 < config.records_per_batch()
    }
}

/// The batches bound for one partition.
#[derive(Clone)]
pub(super) struct PartitionQueue {
    pub part: PartId,
    pub batches: ShortQueue<RecordBatch>,
    next_serial: u64,
    pub in_flight: SmallVec<[u64; 2]>,
    /// Whether a connection has it on its list.
    pub is_listed: bool,
}

impl Route {
    pub fn len(&self) -> usize {
        self.queues.len()
    }

    pub fn has(&self, number: u32) -> bool {
        (number as usize) < self.queues.len()
    }
}

impl PartitionQueue {
    /// The batch with this serial number is no longer in flight.
    pub fn land(&mut self, serial: u64) {
        let place = self.in_flight.iter().position(|&flying| flying == serial);
        self.in_flight.swap_remove(place.expect("a batch is answered once"));
    }

    pub fn clear(&mut self) {
        self.batches = ShortQueue::default();
        self.in_flight.clear();
        self.is_listed = false;
    }
}

impl ProducerConfig {
    pub(super) fn record_bytes(&self) -> u64 {
        self.app.record_bytes + ProducerSettings::RECORD_OVERHEAD
    }

    pub(super) fn records_per_buffer(&self) -> u64 {
        (BUFFER_BYTES / self.record_bytes()).max(1)
    }

    pub(super) fn records_per_batch(&self) -> u64 {
        (self.batch_bytes.saturating_sub(RecordBatch::HEADER_BYTES) / self.record_bytes()).max(1)
    }

    /// None where the key does not place its record.
    #[inline]
    pub(super) fn partition_of(&self, key: Key, partitions: usize, plan: &Plan) -> Option<usize> {
        let partitioner = self.partitioner?;
        let of_nothing = || (self.keyless == Keyless::Hashed).then(|| key_hash(partitioner, &[]));
        let hash = key.hash(&plan.keys, &plan.hashes, partitioner).or_else(of_nothing)?;
        Some((hash % partitions as u32) as usize)
    }
}

impl Producer {
    #[inline]
    pub(super) fn route(&self, topic: TopicId) -> Option<usize> {
        self.routes.iter().position(|route| route.topic == topic && route.is_known)
    }

    /// Takes in the partitions that the metadata has brought, and the topic that it was fetched for.
    pub(super) fn update_routes(&mut self, about: Option<TopicId>) {
        if let Some(topic) = about.filter(|&topic| self.routes.iter().all(|route| route.topic != topic)) {
            self.routes.push(Route { topic, is_known: true, queues: Vec::new(), sticky: None });
        }
        for route in &mut self.routes {
            route.is_known |= Some(route.topic) == about;
            for &part in self.metadata.latest.topics.partitions(route.topic).iter().skip(route.queues.len()) {
                route.queues.push(self.queues.len());
                let (batches, in_flight) = Default::default();
                self.queues.push(PartitionQueue { part, batches, next_serial: 0, in_flight, is_listed: false });
            }
        }
    }

    pub(super) fn placement(&self, route: usize, key: Key) -> Option<Placement> {
        let queues = &self.routes[route].queues;
        let partitioner = self.config.partitioner?;
        let hash = key.hash(&self.plan.keys, &self.plan.hashes, partitioner)?;
        let number = (hash as usize).checked_rem(queues.len())?;
        Some(Placement { key, partitioner, hash, among: queues.len(), number, part: self.queues[queues[number]].part })
    }

    /// `send()`. A batch has room for `capacity` records.
    pub(super) fn accept(
        &mut self,
        route: usize,
        key: Key,
        partition: Option<u32>,
        at: Micros,
        capacity: u64,
        out: &Outbox,
    ) {
        self.sent += 1;
        let Some((number, sticks)) = self.choose_partition(route, key, partition, at) else {
            self.failed += 1;
            return;
        };
        let (transaction, ends_it) = self.transacting.as_mut().map_or((0, false), |t| t.add_record(&self.config));
        let place = self.routes[route].queues[number];
        let (_, opens_batch) = self.fill_batch(place, (key, 1), at, capacity, transaction, out);
        if let Some(sticky) = self.routes[route].sticky.as_mut().filter(|_| sticks) {
            sticky.bytes += self.config.record_bytes() + if opens_batch { RecordBatch::HEADER_BYTES } else { 0 };
        }
        if ends_it {
            self.flush(out);
        }
    }

    /// The partition that a record of a step would have gone to, had it been sent at its own time.
    #[inline]
    pub(super) fn place_in_step(&mut self, route: usize, key: Key, at: Micros) -> Option<usize> {
        let (number, sticks) = self.choose_partition(route, key, None, at)?;
        if let Some(sticky) = self.routes[route].sticky.as_mut().filter(|_| sticks) {
            if !sticky.has_begun_batch(at, &self.config) {
                sticky.lingering = ((at + self.config.linger).next_multiple_of(MILLISECOND), 0);
                sticky.bytes += RecordBatch::HEADER_BYTES;
            }
            sticky.lingering.1 += 1;
            sticky.bytes += self.config.record_bytes();
        }
        Some(number)
    }

    /// `send()` for many records whose partition is known, outside any transaction.
    pub(super) fn accept_run(&mut self, route: usize, number: usize, key: Key, mut count: u64, out: &Outbox) {
        let place = self.routes[route].queues[number];
        let capacity = self.config.records_per_batch();
        self.sent += count;
        while count > 0 {
            count -= self.fill_batch(place, (key, count), out.now, capacity, 0, out).0;
        }
    }

    /// Adds as many of these records as fit to the queue's open batch. Says how many, and whether it had to open one.
    #[inline(always)]
    fn fill_batch(
        &mut self,
        place: usize,
        (key, count): (Key, u64),
        at: Micros,
        capacity: u64,
        transaction: u64,
        out: &Outbox,
    ) -> (u64, bool) {
        let queue = &mut self.queues[place];
        let is_open = |batch: &RecordBatch| {
            batch.delivery.attempts == 0 && batch.count < capacity && batch.delivery.transaction == transaction
        };
        let opens_batch = !queue.batches.back().is_some_and(is_open);
        if opens_batch {
            let ready_at = at + self.config.linger;
            queue.batches.push_back(RecordBatch {
                part: queue.part,
                serial: queue.next_serial,
                count: 0,
                keys: SmallVec::new(),
                is_oldest: false,
                error: None,
                delivery: Delivery { queue: place, created_at: at, ready_at, transaction, ..Delivery::default() },
            });
        }
        let batch = queue.batches.back_mut().expect("one is open");
        let count = count.min(capacity - batch.count);
        match batch.keys.last_mut() {
            Some((last, run)) if *last == key => *run += count as u32,
            _ => batch.keys.push((key, count as u32)),
        }
        batch.count += count;
        let is_full = batch.count == capacity;
        if is_full {
            batch.delivery.ready_at = at;
        }
        queue.next_serial += count;
        self.unresolved += count;
        if opens_batch || is_full {
            self.list_queue(place, out);
        }
        (count, opens_batch)
    }

    /// A partition number, and whether the sticky partitioner chose it.
    #[inline(always)]
    fn choose_partition(&mut self, route: usize, key: Key, given: Option<u32>, at: Micros) -> Option<(usize, bool)> {
        let Self { config, routes, queues, traffic, metadata, plan, .. } = self;
        let route = &mut routes[route];
        let count = Some(route.queues.len()).filter(|&count| count > 0)?;
        if let Some(number) = given {
            return route.has(number).then_some((number as usize, false));
        }
        if let Some(&total) = config.app.spread.last() {
            let draw = traffic.placement.below(total);
            return Some((config.app.spread.partition_point(|&share| share <= draw) % count, false));
        }
        if let Some(number) = config.partition_of(key, count, plan) {
            return Some((number, false));
        }
        let stays = |sticky: &Sticky| match config.keyless {
            // Java finishes the batch that it has begun, within twice the size.
            Keyless::StickForBatch => {
                let last = queues[route.queues[sticky.number]].batches.back();
                let is_begun = match traffic.steps {
                    Some(_) => sticky.has_begun_batch(at, config),
                    None => last.is_some_and(|batch| batch.count < config.records_per_batch()),
                };
                sticky.bytes < config.batch_bytes * if is_begun { 2 } else { 1 }
            }
            // librdkafka's `random` places a keyed record afresh.
            Keyless::StickFor(time) => key.identity().is_none() && at < sticky.since + time,
            Keyless::InTurn | Keyless::Hashed => false,
        };
        let sticky = route.sticky.filter(stays).unwrap_or_else(|| {
            let first = match config.keyless {
                Keyless::InTurn => route.sticky.map_or(0, |last| (last.number + 1) % count),
                _ => traffic.placement.below(count as u64) as usize,
            };
            let is_led = |&number: &usize| metadata.latest.leader(queues[route.queues[number]].part).is_some();
            Sticky {
                number: (first..count).chain(0..first).find(is_led).unwrap_or(first),
                bytes: 0,
                since: at,
                lingering: (0, u64::MAX),
            }
        });
        Some((route.sticky.insert(sticky).number, true))
    }
}
