//! Broker and topic settings.

use super::keys::TOPIC_DEFAULTS;
use super::{Client, Conflict, Lookup, Properties, Scope};
use crate::msg;
use crate::time::{HOUR, MILLISECOND, MINUTE, Micros, SECOND};
use std::ops::RangeInclusive;

#[derive(Debug)]
pub(crate) struct ClusterConfig {
    pub brokers: usize,
    pub latency: Micros,
    pub initial_rebalance_delay: Micros,
    pub session_bounds: RangeInclusive<Micros>,
    pub classic_group_max_size: usize,
    pub consumer_group_max_size: usize,
    pub consumer_group_session_timeout: Micros,
    pub consumer_group_heartbeat_interval: Micros,
    pub assignment_interval: Micros,
    pub offsets_partitions: u32,
    pub offsets_replicas: usize,
    pub commit_timeout: Micros,
    pub offsets_retention: Micros,
    pub offsets_check_interval: Micros,
    pub replica_max_lag: Micros,
    pub broker_heartbeat_interval: Micros,
    pub broker_session_timeout: Micros,
    pub restores_preferred_leaders: bool,
    pub leader_check_interval: Micros,
    pub first_retention_check: Micros,
    pub retention_check_interval: Micros,
    pub cleaner_interval: Micros,
    pub max_transaction_timeout: Micros,
    pub transaction_check_interval: Micros,
    pub topic_defaults: Properties,
    /// What the name of a share group's dead-letter topic has to begin with.
    pub dead_letter_prefix: String,
    /// For the keys that matter only to a share group, and are checked only when there is one.
    pub properties: Properties,
}

impl ClusterConfig {
    pub fn resolve(brokers: usize, latency: Micros, properties: &Properties) -> Result<Self, Conflict> {
        let get = Lookup(properties, Scope::Broker.of(Client::Java));
        let bounded = |key: &'static str, least: &str, most: &str| {
            if (get.number(least)..=get.number(most)).contains(&get.number(key)) {
                return Ok(get.millis(key));
            }
            Err(Conflict(key, msg!("error.outside_bounds", key = key, least = least, most = most)))
        };
        let inherited = TOPIC_DEFAULTS.iter().filter_map(|(from, to)| Some((*to, properties.get(from)?.clone())));
        let mut topic_defaults = Properties::new();
        // The finest unit that is set wins.
        for (key, unit) in [("log.retention.hours", HOUR), ("log.retention.minutes", MINUTE)] {
            if let Some(count) = properties.get(key) {
                let millis =
                    count.parse::<u64>().map_or("-1".into(), |count| (count * (unit / MILLISECOND)).to_string());
                topic_defaults.insert("retention.ms", millis);
            }
        }
        topic_defaults.extend(inherited);
        let config = Self {
            brokers,
            latency,
            initial_rebalance_delay: get.millis("group.initial.rebalance.delay.ms"),
            session_bounds: get.millis("group.min.session.timeout.ms")..=get.millis("group.max.session.timeout.ms"),
            classic_group_max_size: get.number("group.max.size") as usize,
            consumer_group_max_size: get.number("group.consumer.max.size") as usize,
            consumer_group_session_timeout: bounded(
                "group.consumer.session.timeout.ms",
                "group.consumer.min.session.timeout.ms",
                "group.consumer.max.session.timeout.ms",
            )?,
            consumer_group_heartbeat_interval: bounded(
                "group.consumer.heartbeat.interval.ms",
                "group.consumer.min.heartbeat.interval.ms",
                "group.consumer.max.heartbeat.interval.ms",
            )?,
            assignment_interval: get.millis("group.consumer.assignment.interval.ms"),
            offsets_partitions: get.number("offsets.topic.num.partitions") as u32,
            offsets_replicas: get.number("offsets.topic.replication.factor").min(brokers as u64) as usize,
            commit_timeout: get.millis("offsets.commit.timeout.ms"),
            offsets_retention: get.time("offsets.retention.minutes", MINUTE),
            offsets_check_interval: get.millis("offsets.retention.check.interval.ms"),
            replica_max_lag: get.millis("replica.lag.time.max.ms"),
            broker_heartbeat_interval: get.millis("broker.heartbeat.interval.ms"),
            broker_session_timeout: get.millis("broker.session.timeout.ms"),
            restores_preferred_leaders: get.flag("auto.leader.rebalance.enable"),
            leader_check_interval: get.time("leader.imbalance.check.interval.seconds", SECOND),
            first_retention_check: get.millis("log.initial.task.delay.ms"),
            retention_check_interval: get.millis("log.retention.check.interval.ms"),
            cleaner_interval: get.period("log.cleaner.backoff.ms"),
            max_transaction_timeout: get.millis("transaction.max.timeout.ms"),
            transaction_check_interval: get.millis("transaction.abort.timed.out.transaction.cleanup.interval.ms"),
            topic_defaults,
            dead_letter_prefix: get.text(super::DEAD_LETTER_PREFIX).into(),
            properties: properties.clone(),
        };
        if config.consumer_group_heartbeat_interval >= config.consumer_group_session_timeout {
            let key = "group.consumer.heartbeat.interval.ms";
            let other = "group.consumer.session.timeout.ms";
            return Err(Conflict(key, msg!("error.must_be_lower", key = key, other = other)));
        }
        Ok(config)
    }
}

#[derive(Debug)]
pub(crate) struct TopicConfig {
    pub properties: Properties,
    pub min_in_sync: usize,
    pub unclean_election: bool,
    pub deletes: bool,
    pub compacts: bool,
    pub retention: Micros,
    pub retention_bytes: u64,
    pub segment_age: Micros,
    pub segment_bytes: u64,
    pub tombstone_retention: Micros,
    pub min_dirty_per_mille: u64,
    pub takes_dead_letters: bool,
}

impl TopicConfig {
    pub fn resolve(properties: Properties) -> Self {
        let get = Lookup(&properties, Scope::Topic.of(Client::Java));
        let dirty_ratio = super::ratio(get.text("min.cleanable.dirty.ratio")).unwrap_or_default();
        Self {
            min_in_sync: get.number("min.insync.replicas") as usize,
            unclean_election: get.flag("unclean.leader.election.enable"),
            deletes: get.text("cleanup.policy").contains("delete"),
            compacts: get.text("cleanup.policy").contains("compact"),
            retention: get.millis("retention.ms"),
            retention_bytes: get.number("retention.bytes"),
            segment_age: get.millis("segment.ms"),
            segment_bytes: get.number("segment.bytes"),
            tombstone_retention: get.millis("delete.retention.ms"),
            min_dirty_per_mille: (dirty_ratio * 1000.0).round() as u64,
            takes_dead_letters: get.flag("errors.deadletterqueue.group.enable"),
            properties,
        }
    }
}
