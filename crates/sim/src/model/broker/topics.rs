//! Creating, growing and removing topics.

use super::chores::UNCLEAN_ELECTION_INTERVAL;
use super::log::Log;
use super::{Partition, Replica};
use crate::config::TopicConfig;
use crate::message::Arg;
use crate::model::{BrokerId, OFFSETS_TOPIC_ID, Offset, PartId, TopicId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::scenario::plan::{Poison, TopicLayout};
use std::rc::Rc;

impl World {
    pub(in crate::model) fn create_topic(&mut self, topic: TopicId, layout: &TopicLayout) {
        let existing = self.topics[topic].partitions.len() as u32;
        for number in existing..layout.partitions {
            let index = number as usize;
            let replicas = layout.replicas.get(index).cloned();
            let replicas = replicas.unwrap_or_else(|| {
                let mut brokers = self.place(topic - 1 + index, self.brokers.len());
                brokers.sort_by_key(|&broker| !self.is_up(broker));
                brokers[..layout.replication_factor].to_vec()
            });
            let [start, records] =
                [&layout.log_start, &layout.records].map(|list| list.get(index).copied().unwrap_or(0));
            let log = Log::preloaded(start, records, self.net.now, &self.topics[topic].config);
            self.add_partition(topic, number, &replicas, log);
        }
        if existing == 0 {
            let message = msg!("event.topic_created", topic = &self.topics[topic].name, count = layout.partitions);
            self.say(None, Tone::Action, message);
        }
        self.notice_partitions(topic);
    }

    /// Kafka starts at a random broker and goes round; this starts at a fixed one.
    fn place(&self, first: usize, copies: usize) -> Vec<BrokerId> {
        (first..first + copies).map(|broker| broker % self.brokers.len()).collect()
    }

    fn add_partition(&mut self, topic: TopicId, number: u32, brokers: &[BrokerId], log: Log) -> PartId {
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
            elected_at: self.net.now,
            last_leader: leader.unwrap_or(brokers[0]),
            waiters: Default::default(),
            sequences: Default::default(),
            open_transactions: Vec::new(),
            readers: Default::default(),
            poison: Default::default(),
        });
        self.topics[topic].partitions.push(self.partitions.len() - 1);
        self.partitions.len() - 1
    }

    /// Of the partitions of `__consumer_offsets`, only those that a group uses are modelled.
    pub(in crate::model) fn offsets_part(&mut self, number: u32) -> PartId {
        let known =
            self.topics[OFFSETS_TOPIC_ID].partitions.iter().find(|&&part| self.partitions[part].number == number);
        known.copied().unwrap_or_else(|| {
            let brokers = self.place(number as usize, self.cluster.offsets_replicas);
            self.add_partition(OFFSETS_TOPIC_ID, number, &brokers, Log::default())
        })
    }

    pub(in crate::model) fn configure_topic(&mut self, topic: TopicId, config: Rc<TopicConfig>) {
        self.say(None, Tone::Action, msg!("event.configured", name = &self.topics[topic].name));
        let old = std::mem::replace(&mut self.topics[topic].config, config.clone());
        for part in self.topics[topic].partitions.clone() {
            let partition = &mut self.partitions[part];
            partition.min_in_sync = config.min_in_sync.min(partition.replicas.len());
            // Under another minimum the high watermark may pass a replica that had everything.
            partition.replicas.iter_mut().for_each(|replica| replica.eligible &= old.min_in_sync == config.min_in_sync);
            if partition.leader.is_none() && config.unclean_election && !old.unclean_election {
                let wait = Arg::Duration(UNCLEAN_ELECTION_INTERVAL - self.net.now % UNCLEAN_ELECTION_INTERVAL);
                self.say_of_partition(part, Tone::Note, msg!("event.unclean_awaited", wait = wait));
            }
            self.advance_high_watermark(part);
        }
    }

    pub(in crate::model) fn add_partitions(&mut self, topic: TopicId, total: u32) {
        let (name, parts) = (self.topics[topic].name.clone(), &self.topics[topic].partitions);
        if total as usize <= parts.len() {
            return self.say(None, Tone::Trouble, msg!("event.partitions_refused", topic = name, count = parts.len()));
        }
        let replication_factor = self.partitions[parts[0]].replicas.len();
        self.say(None, Tone::Action, msg!("event.partitions_added", topic = name, count = total));
        self.create_topic(topic, &TopicLayout { partitions: total, replication_factor, ..TopicLayout::default() });
    }

    pub(in crate::model) fn remove_topic(&mut self, topic: TopicId) {
        self.say(None, Tone::Action, msg!("event.topic_removed", topic = &self.topics[topic].name));
        self.topics[topic].removed = true;
        for part in std::mem::take(&mut self.topics[topic].partitions) {
            self.partitions[part].leader = None;
            self.partitions[part].open_transactions.clear();
            self.drop_connections(part);
        }
        self.notice_partitions(topic);
        (0..self.consumers.len()).for_each(|consumer| self.refresh_metadata(consumer));
        self.drive_transactions();
    }

    pub(in crate::model) fn poison(&mut self, (topic, number): (TopicId, u32), offset: Offset, poison: Option<Poison>) {
        let Some(part) = self.part(topic, number) else { return };
        let key = match poison {
            Some(Poison { fails: true, .. }) => "event.poisoned",
            Some(_) => "event.slowed",
            None => "event.cured",
        };
        self.say(None, Tone::Action, msg!(key, partition = self.label(part), offset = offset));
        match poison {
            Some(poison) => self.partitions[part].poison.insert(offset, poison),
            None => self.partitions[part].poison.remove(&offset),
        };
        (0..self.consumers.len()).for_each(|consumer| self.replan_work(consumer));
    }
}
