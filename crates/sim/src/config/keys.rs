//! The Kafka settings that the model acts on, with the names, defaults and valid values that they have in Java.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Consumer,
    /// A share consumer, together with its group.
    Share,
    Producer,
    Topic,
    Broker,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A 32-bit number and its least valid value.
    Int(i64),
    /// A 64-bit number and its least valid value.
    Long(i64),
    /// A 32-bit number, and its least and greatest valid values.
    Between(i64, i64),
    Flag,
    Ratio,
    OneOf(&'static [&'static str]),
    ListOf(&'static [&'static str]),
    Assignors,
    OffsetReset,
    Text,
    /// Text that may be empty.
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// Empty when Kafka leaves it unset.
    pub default: &'static str,
}

const fn key(name: &'static str, kind: Kind, default: &'static str) -> Key {
    Key { name, kind, default }
}

use Kind::*;

const CLEANUP_POLICIES: Kind = ListOf(&["compact", "delete"]);

const CONSUMER: &[Key] = &[
    key("group.protocol", OneOf(&["classic", "consumer"]), "classic"),
    key("partition.assignment.strategy", Assignors, "range,cooperative-sticky"),
    key("group.remote.assignor", OneOf(&["uniform", "range"]), ""),
    key("group.instance.id", Text, ""),
    key("client.id", Label, ""),
    key("session.timeout.ms", Int(1), "45000"),
    key("heartbeat.interval.ms", Int(1), "3000"),
    key("max.poll.interval.ms", Int(1), "300000"),
    key("max.poll.records", Int(1), "500"),
    key("enable.auto.commit", Flag, "true"),
    key("auto.commit.interval.ms", Int(0), "5000"),
    key("enable.auto.offset.store", Flag, "true"),
    key("auto.offset.reset", OffsetReset, "latest"),
    key("isolation.level", OneOf(&["read_committed", "read_uncommitted"]), "read_uncommitted"),
    key("metadata.max.age.ms", Long(0), "300000"),
    key("fetch.min.bytes", Int(0), "1"),
    key("fetch.max.wait.ms", Int(0), "500"),
    key("max.partition.fetch.bytes", Int(0), "1048576"),
    key("fetch.max.bytes", Int(0), "52428800"),
    key("request.timeout.ms", Int(0), "30000"),
    key("default.api.timeout.ms", Int(0), "60000"),
    key("retry.backoff.ms", Long(0), "100"),
    key("ChannelBufferSize", Int(0), "256"),
];

const SHARE: &[Key] = &[
    key("share.acknowledgement.mode", OneOf(&["implicit", "explicit"]), "implicit"),
    key("share.acquire.mode", OneOf(&["batch_optimized", "record_limit"]), "batch_optimized"),
    key("max.poll.records", Int(1), "500"),
    key("share.record.lock.duration.ms", Int(1000), "30000"),
    key("share.delivery.count.limit", Int(2), "5"),
    key("share.partition.max.record.locks", Int(100), "2000"),
    key("share.auto.offset.reset", OffsetReset, "latest"),
    key("share.isolation.level", OneOf(&["read_committed", "read_uncommitted"]), "read_uncommitted"),
    key("share.renew.acknowledge.enable", Flag, "true"),
    key("errors.deadletterqueue.topic.name", Label, ""),
    key("errors.deadletterqueue.copy.record.enable", Flag, "false"),
    key("share.session.timeout.ms", Int(1), "45000"),
    key("share.heartbeat.interval.ms", Int(1), "5000"),
    key("share.assignment.interval.ms", Int(0), "1000"),
    key("client.id", Label, ""),
    key("max.poll.interval.ms", Int(1), "300000"),
    key("metadata.max.age.ms", Long(0), "300000"),
    key("fetch.max.wait.ms", Int(0), "500"),
    key("request.timeout.ms", Int(0), "30000"),
    key("retry.backoff.ms", Long(0), "100"),
];

const PRODUCER: &[Key] = &[
    key("acks", OneOf(&["all", "-1", "0", "1"]), "all"),
    key("enable.idempotence", Flag, "true"),
    key("retries", Int(0), "2147483647"),
    key("delivery.timeout.ms", Int(0), "120000"),
    key("request.timeout.ms", Int(0), "30000"),
    key("linger.ms", Long(0), "5"),
    key("batch.size", Int(0), "16384"),
    key("max.in.flight.requests.per.connection", Int(1), "5"),
    key("retry.backoff.ms", Long(0), "100"),
    key("metadata.max.age.ms", Long(0), "300000"),
    key("transactional.id", Text, ""),
    key("transaction.timeout.ms", Int(1), "60000"),
    key("partitioner.ignore.keys", Flag, "false"),
    key("partitioner", OneOf(&["consistent_random", "murmur2_random", "fnv1a_random"]), "murmur2_random"),
    key("sticky.partitioning.linger.ms", Int(0), "10"),
];

const TOPIC: &[Key] = &[
    key("min.insync.replicas", Int(1), "1"),
    key("unclean.leader.election.enable", Flag, "false"),
    key("cleanup.policy", CLEANUP_POLICIES, "delete"),
    key("retention.ms", Long(-1), "604800000"),
    key("retention.bytes", Long(i64::MIN), "-1"),
    key("segment.ms", Long(1), "604800000"),
    key("segment.bytes", Int(1 << 20), "1073741824"),
    key("delete.retention.ms", Long(0), "86400000"),
    key("min.cleanable.dirty.ratio", Ratio, "0.5"),
    key("errors.deadletterqueue.group.enable", Flag, "false"),
];

const BROKER: &[Key] = &[
    key("group.initial.rebalance.delay.ms", Int(0), "3000"),
    key("group.min.session.timeout.ms", Int(0), "6000"),
    key("group.max.session.timeout.ms", Int(0), "1800000"),
    key("group.max.size", Int(1), "2147483647"),
    key("group.consumer.max.size", Int(1), "2147483647"),
    key("group.consumer.session.timeout.ms", Int(1), "45000"),
    key("group.consumer.min.session.timeout.ms", Int(1), "45000"),
    key("group.consumer.max.session.timeout.ms", Int(1), "60000"),
    key("group.consumer.heartbeat.interval.ms", Int(1), "5000"),
    key("group.consumer.min.heartbeat.interval.ms", Int(1), "5000"),
    key("group.consumer.max.heartbeat.interval.ms", Int(1), "15000"),
    key("group.consumer.assignment.interval.ms", Int(0), "1000"),
    key("group.share.max.size", Between(1, 1000), "200"),
    key("group.share.record.lock.duration.ms", Between(1000, 3_600_000), "30000"),
    key("group.share.min.record.lock.duration.ms", Between(1000, 30_000), "15000"),
    key("group.share.max.record.lock.duration.ms", Between(30_000, 3_600_000), "60000"),
    key("group.share.delivery.count.limit", Between(2, 10), "5"),
    key("group.share.min.delivery.count.limit", Between(2, 5), "2"),
    key("group.share.max.delivery.count.limit", Between(5, 25), "10"),
    key("group.share.partition.max.record.locks", Between(100, 10_000), "2000"),
    key("group.share.min.partition.max.record.locks", Between(100, 2000), "100"),
    key("group.share.max.partition.max.record.locks", Between(2000, 10_000), "4000"),
    key("group.share.session.timeout.ms", Int(1), "45000"),
    key("group.share.min.session.timeout.ms", Int(1), "45000"),
    key("group.share.max.session.timeout.ms", Int(1), "60000"),
    key("group.share.heartbeat.interval.ms", Int(1), "5000"),
    key("group.share.min.heartbeat.interval.ms", Int(1), "5000"),
    key("group.share.max.heartbeat.interval.ms", Int(1), "15000"),
    key("group.share.assignment.interval.ms", Int(0), "1000"),
    key("group.share.min.assignment.interval.ms", Int(0), "0"),
    key("group.share.max.assignment.interval.ms", Int(0), "15000"),
    key("errors.deadletterqueue.topic.name.prefix", Label, "dlq."),
    key("offsets.topic.num.partitions", Int(1), "50"),
    key("offsets.topic.replication.factor", Int(1), "3"),
    key("offsets.commit.timeout.ms", Int(1), "5000"),
    key("offsets.retention.minutes", Int(1), "10080"),
    key("offsets.retention.check.interval.ms", Long(1), "600000"),
    key("replica.lag.time.max.ms", Long(1), "30000"),
    key("broker.heartbeat.interval.ms", Int(1), "2000"),
    key("broker.session.timeout.ms", Int(1), "9000"),
    key("auto.leader.rebalance.enable", Flag, "true"),
    key("leader.imbalance.check.interval.seconds", Long(1), "300"),
    key("log.initial.task.delay.ms", Long(0), "30000"),
    key("log.retention.check.interval.ms", Long(1), "300000"),
    key("log.cleaner.backoff.ms", Long(0), "15000"),
    key("transaction.max.timeout.ms", Int(1), "900000"),
    key("transaction.abort.timed.out.transaction.cleanup.interval.ms", Int(1), "10000"),
    key("min.insync.replicas", Int(1), "1"),
    key("unclean.leader.election.enable", Flag, "false"),
    key("log.cleanup.policy", CLEANUP_POLICIES, "delete"),
    key("log.retention.ms", Long(-1), ""),
    key("log.retention.minutes", Int(i64::MIN), ""),
    key("log.retention.hours", Int(i64::MIN), "168"),
    key("log.retention.bytes", Long(i64::MIN), "-1"),
    key("log.roll.ms", Long(1), ""),
    key("log.segment.bytes", Int(1 << 20), "1073741824"),
];

/// Broker settings, and the topic setting that each gives a default to.
pub(super) const TOPIC_DEFAULTS: [(&str, &str); 7] = [
    ("min.insync.replicas", "min.insync.replicas"),
    ("unclean.leader.election.enable", "unclean.leader.election.enable"),
    ("log.cleanup.policy", "cleanup.policy"),
    ("log.retention.ms", "retention.ms"),
    ("log.retention.bytes", "retention.bytes"),
    ("log.roll.ms", "segment.ms"),
    ("log.segment.bytes", "segment.bytes"),
];

/// Modelled keys that the first release ignored.
pub(super) const LATE_KEYS: [&str; 7] = [
    "client.id",
    "fetch.max.bytes",
    "partitioner.ignore.keys",
    "group.max.size",
    "group.consumer.max.size",
    "log.retention.minutes",
    "log.retention.hours",
];

/// Those of librdkafka's names that the first release took from every client.
pub(super) const TOLERATED: &str = include_str!("../../kafka-keys/tolerated.txt");

pub(super) fn lists(names: &str, name: &str) -> bool {
    names.lines().any(|known| known == name)
}

impl Scope {
    pub const ALL: [Self; 5] = [Self::Consumer, Self::Share, Self::Producer, Self::Topic, Self::Broker];

    pub fn keys(self) -> &'static [Key] {
        match self {
            Self::Consumer => CONSUMER,
            Self::Share => SHARE,
            Self::Producer => PRODUCER,
            Self::Topic => TOPIC,
            Self::Broker => BROKER,
        }
    }

    pub fn key(self, name: &str) -> Option<&'static Key> {
        self.keys().iter().find(|key| key.name == name)
    }

    pub(super) fn javas_keys(self) -> &'static str {
        match self {
            Self::Consumer => include_str!("../../kafka-keys/consumer.txt"),
            Self::Share => include_str!("../../kafka-keys/share.txt"),
            Self::Producer => include_str!("../../kafka-keys/producer.txt"),
            Self::Topic => include_str!("../../kafka-keys/topic.txt"),
            Self::Broker => include_str!("../../kafka-keys/broker.txt"),
        }
    }

    /// Every key that is accepted here whatever the client, modelled or not.
    pub fn real_keys(self) -> impl Iterator<Item = &'static str> {
        let tolerated = if matches!(self, Self::Consumer | Self::Producer) { TOLERATED } else { "" };
        self.keys().iter().map(|key| key.name).chain(self.javas_keys().lines()).chain(tolerated.lines())
    }
}
