//! librdkafka's properties, and the combinations with which it refuses to start.

use super::dialect::Form::{self, AsInJava, Fraction, Whole, Words};
use super::dialect::{Own, own};
use super::{Conflict, ConsumerConfig, Lookup};
use crate::msg;

const ANY: i32 = i32::MAX;
const HOUR_MS: i32 = 3_600_000;
const DAY_MS: i32 = 24 * HOUR_MS;
/// The default of `message.max.bytes`.
const MESSAGE_BYTES: u64 = 1_000_000;

const FLAG: Form =
    Words(&[("true", "true"), ("t", "true"), ("1", "true"), ("false", "false"), ("f", "false"), ("0", "false")]);
const RESETS: &[(&str, &str)] = &[
    ("earliest", "earliest"),
    ("smallest", "earliest"),
    ("beginning", "earliest"),
    ("latest", "latest"),
    ("largest", "latest"),
    ("end", "latest"),
    ("error", "none"),
];
const PARTITIONERS: &[(&str, &str)] = &[
    ("consistent_random", "consistent_random"),
    ("consistent", "consistent"),
    ("murmur2_random", "murmur2_random"),
    ("murmur2", "murmur2"),
    ("fnv1a_random", "fnv1a_random"),
    ("fnv1a", "fnv1a"),
    ("random", "random"),
];
/// Its own `metadata.max.age.ms` only expires a cache.
const REFRESH: Own = own("metadata.max.age.ms", "topic.metadata.refresh.interval.ms", Whole(-1, HOUR_MS), "");
const BACKOFF: Own = own("retry.backoff.ms", "", Whole(1, 300_000), "");

pub(super) const CONSUMER: &[Own] = &[
    own("group.protocol", "", AsInJava, ""),
    own("partition.assignment.strategy", "", AsInJava, "range,roundrobin"),
    own("group.remote.assignor", "", AsInJava, ""),
    own("group.instance.id", "", AsInJava, ""),
    own("client.id", "", AsInJava, "rdkafka"),
    own("session.timeout.ms", "", Whole(1, HOUR_MS), ""),
    own("heartbeat.interval.ms", "", Whole(1, HOUR_MS), ""),
    own("max.poll.interval.ms", "", Whole(1, DAY_MS), ""),
    own("enable.auto.commit", "", FLAG, ""),
    own("auto.commit.interval.ms", "", Whole(0, DAY_MS), ""),
    own("enable.auto.offset.store", "", FLAG, ""),
    own("auto.offset.reset", "", Words(RESETS), ""),
    own("isolation.level", "", AsInJava, "read_committed"),
    REFRESH,
    own("fetch.min.bytes", "", Whole(1, 100_000_000), ""),
    own("fetch.max.wait.ms", "fetch.wait.max.ms", Whole(0, 300_000), ""),
    own("max.partition.fetch.bytes", "fetch.message.max.bytes max.partition.fetch.bytes", Whole(1, 1_000_000_000), ""),
    own("fetch.max.bytes", "", Whole(0, ANY - 512), ""),
    // Its own `request.timeout.ms` is for producers.
    own("request.timeout.ms", "socket.timeout.ms", Whole(10, 300_000), "60000"),
    BACKOFF,
];

pub(super) const PRODUCER: &[Own] = &[
    own("acks", "request.required.acks acks", Words(&[("all", "all"), ("-1", "all"), ("1", "1"), ("0", "0")]), ""),
    own("enable.idempotence", "", FLAG, "false"),
    own("retries", "message.send.max.retries retries", Whole(0, ANY), ""),
    own("delivery.timeout.ms", "message.timeout.ms delivery.timeout.ms", Whole(0, ANY), "300000"),
    own("request.timeout.ms", "", Whole(1, 900_000), ""),
    own("linger.ms", "queue.buffering.max.ms linger.ms", Fraction(900_000), ""),
    own("batch.size", "", Whole(1, ANY), "1000000"),
    own(
        "max.in.flight.requests.per.connection",
        "max.in.flight max.in.flight.requests.per.connection",
        Whole(1, 1_000_000),
        "1000000",
    ),
    BACKOFF,
    REFRESH,
    own("transactional.id", "", AsInJava, ""),
    own("transaction.timeout.ms", "", Whole(1000, ANY), ""),
    own("partitioner", "", Words(PARTITIONERS), "consistent_random"),
    own("sticky.partitioning.linger.ms", "", Whole(0, 900_000), ""),
];

pub(super) fn consumer_objections(get: Lookup) -> Vec<Conflict> {
    let is_left_over = |key: &&str| get.text("group.protocol") == "consumer" && get.is_set(key);
    let left_over = ConsumerConfig::CLASSIC_ONLY.into_iter().filter(is_left_over);
    let mut objections: Vec<_> =
        left_over.map(|key| Conflict("group.protocol", msg!("error.librdkafka_left_over", key = key))).collect();
    if get.number("fetch.max.bytes") < MESSAGE_BYTES {
        objections.push(Conflict("fetch.max.bytes", msg!("error.librdkafka_fetch_bytes")));
    }
    objections
}

pub(super) fn producer_objections(get: Lookup, is_transactional: bool) -> Vec<Conflict> {
    let key = "delivery.timeout.ms";
    let timeout = Some(get.millis(key)).filter(|&timeout| timeout > 0 && get.is_set(key));
    let cause = match timeout {
        Some(timeout) if get.is_set("linger.ms") && timeout <= get.millis("linger.ms") => {
            msg!("error.librdkafka_linger")
        }
        Some(timeout) if is_transactional && timeout > get.millis("transaction.timeout.ms") => {
            msg!("error.librdkafka_transaction")
        }
        _ => return Vec::new(),
    };
    vec![Conflict(key, cause)]
}
