//! Creating, growing and removing topics.

use super::log::Log;
use super::timers::UNCLEAN_ELECTION_INTERVAL;
use super::{Cluster, Partition, Replica, Topic, note, note_partition};
use crate::config::TopicConfig;
use crate::model::facts::{ClusterFact, PartitionFact, TopicFact};
use crate::model::net::Outbox;
use crate::protocol::{BrokerId, OFFSETS_TOPIC_ID, Offset, PartId, TopicId};
use crate::scenario::plan::{Poison, TopicLayout};
use std::rc::Rc;

impl Cluster {
    pub(super) fn name_topic(&mut self, name: &str, hash: u32, config: Rc<TopicConfig>) {
        self.topics.push(Topic { name: name.into(), hash, config, partitions: Vec::new(), removed: false });
    }

    pub(super) fn create_topic(&mut self, topic: TopicId, layout: &TopicLayout, out: &mut Outbox) {
        let existing = self.topics[topic].partitions.len() as u32;
        for number in existing..layout.partitions {
            let index = number as usize;
            let replicas = layout.replicas.get(index).cloned();
            let replicas = replicas.unwrap_or_else(|| {
                let mut brokers = self.place(topic.index() - 1 + index, self.brokers.len());
                brokers.sort_by_key(|&broker| !self.is_up(broker));
                brokers[..layout.replication_factor].to_vec()
            });
            let [start, records] =
                [&layout.log_start, &layout.records].map(|list| list.get(index).copied().unwrap_or(0));
            let log = Log::preloaded(Offset(start), records, out.now, &self.topics[topic].config);
            self.add_partition(topic, number, &replicas, log, out);
        }
        self.topics[topic].removed = false;
        note(ClusterFact::Topic(topic, if existing == 0 { TopicFact::Created } else { TopicFact::Grown }), out);
        self.announce_topics(out);
    }

    /// Kafka starts at a random broker and goes round; this starts at a fixed one.
    fn place(&self, first: usize, copies: usize) -> Vec<BrokerId> {
        (first..first + copies).map(|broker| BrokerId::new(broker % self.brokers.len())).collect()
    }

    fn add_partition(
        &mut self,
        topic: TopicId,
        number: u32,
        brokers: &[BrokerId],
        log: Log,
        out: &mut Outbox,
    ) -> PartId {
        let replica = |&broker: &BrokerId| Replica {
            broker,
            end: log.end,
            reported: Some(log.end),
            in_sync: self.is_up(broker),
            eligible: false,
            queued: false,
            tail: None,
        };
        let leader = brokers.iter().copied().find(|&broker| self.is_up(broker));
        self.partitions.push(Partition {
            topic,
            number,
            replicas: brokers.iter().map(replica).collect(),
            min_in_sync: self.topics[topic].config.min_in_sync.min(brokers.len()),
            high_watermark: log.end,
            epoch_start: log.end,
            log,
            leader,
            leader_epoch: 0,
            elected_at: out.now,
            last_leader: leader.unwrap_or(brokers[0]),
            waiters: Default::default(),
            sequences: Default::default(),
            open_transactions: Vec::new(),
            fetches: Default::default(),
            poison: Default::default(),
        });
        self.topic_list = None;
        self.metadata = None;
        self.topics[topic].partitions.push(self.partitions.last_idx());
        self.partitions.last_idx()
    }

    /// Of the partitions of `__consumer_offsets`, only those that a group uses are modelled.
    pub(super) fn add_group(&mut self, number: u32, out: &mut Outbox) {
        let known =
            self.topics[OFFSETS_TOPIC_ID].partitions.iter().find(|&&part| self.partitions[part].number == number);
        let home = known.copied().unwrap_or_else(|| {
            let brokers = self.place(number as usize, self.config.offsets_replicas);
            self.add_partition(OFFSETS_TOPIC_ID, number, &brokers, Log::default(), out)
        });
        self.homes.push(home);
    }

    pub(super) fn configure_topic(&mut self, topic: TopicId, config: Rc<TopicConfig>, out: &mut Outbox) {
        note(ClusterFact::Topic(topic, TopicFact::Configured), out);
        let old = std::mem::replace(&mut self.topics[topic].config, config.clone());
        for part in self.topics[topic].partitions.clone() {
            let partition = &mut self.partitions[part];
            partition.min_in_sync = config.min_in_sync.min(partition.replicas.len());
            // Under another minimum the high watermark may pass a replica that had everything.
            partition.replicas.iter_mut().for_each(|replica| replica.eligible &= old.min_in_sync == config.min_in_sync);
            if partition.leader.is_none() && config.unclean_election && !old.unclean_election {
                let wait = UNCLEAN_ELECTION_INTERVAL - out.now % UNCLEAN_ELECTION_INTERVAL;
                note_partition(part, PartitionFact::UncleanElectionAwaited { wait }, out);
            }
            self.advance_high_watermark(part, out);
        }
    }

    pub(super) fn add_partitions(&mut self, topic: TopicId, total: u32, out: &mut Outbox) {
        let parts = &self.topics[topic].partitions;
        if total as usize <= parts.len() {
            return note(ClusterFact::Topic(topic, TopicFact::GrowthRefused), out);
        }
        let replication_factor = self.partitions[parts[0]].replicas.len();
        self.create_topic(topic, &TopicLayout { partitions: total, replication_factor, ..TopicLayout::default() }, out);
    }

    pub(super) fn remove_topic(&mut self, topic: TopicId, out: &mut Outbox) {
        note(ClusterFact::Topic(topic, TopicFact::Removed), out);
        self.topics[topic].removed = true;
        for part in std::mem::take(&mut self.topics[topic].partitions) {
            self.partitions[part].leader = None;
            self.partitions[part].open_transactions.clear();
            self.drop_connections(part, out);
        }
        self.announce_topics(out);
        self.drive_transactions(out);
    }

    pub(super) fn poison(
        &mut self,
        (topic, number): (TopicId, u32),
        offset: Offset,
        poison: Option<Poison>,
        out: &mut Outbox,
    ) {
        let Some(part) = self.part(topic, number) else { return };
        note_partition(part, PartitionFact::Poisoned(offset, poison), out);
        match poison {
            Some(poison) => self.partitions[part].poison.insert(offset, poison),
            None => self.partitions[part].poison.remove(&offset),
        };
    }
}
