//! The fields of a `sarama.Config`, and what its `Validate` refuses.

use super::dialect::Form::{AsInJava, Duration, Whole, Words};
use super::dialect::{Own, own};
use super::{Conflict, Lookup};
use crate::msg;
use crate::time::{DAY, HOUR, Micros, format_duration, parse_duration};

const ANY: i32 = i32::MAX;
const REFRESH: Own = own("metadata.max.age.ms", "Metadata.RefreshFrequency", Duration(0), "600000");

const STRATEGIES: &[(&str, &str)] = &[
    ("NewBalanceStrategyRange", "range"),
    ("BalanceStrategyRange", "range"),
    ("NewBalanceStrategyRoundRobin", "roundrobin"),
    ("BalanceStrategyRoundRobin", "roundrobin"),
    ("NewBalanceStrategySticky", "sticky"),
    ("BalanceStrategySticky", "sticky"),
    ("NewBalanceStrategyCooperativeSticky", "cooperative-sticky"),
];
const INITIAL: &[(&str, &str)] = &[("OffsetOldest", "earliest"), ("OffsetNewest", "latest")];
const ISOLATION: &[(&str, &str)] = &[("ReadUncommitted", "read_uncommitted"), ("ReadCommitted", "read_committed")];
const ACKS: &[(&str, &str)] = &[("WaitForAll", "all"), ("-1", "all"), ("WaitForLocal", "1"), ("NoResponse", "0")];
const PARTITIONERS: &[(&str, &str)] = &[
    ("NewHashPartitioner", "fnv1a_random"),
    ("NewReferenceHashPartitioner", "fnv1a_reference"),
    ("NewMurmur2Partitioner", "murmur2_random"),
    ("NewConsistentCRCHashPartitioner", "consistent_random"),
    ("NewRandomPartitioner", "random"),
    ("NewRoundRobinPartitioner", "round_robin"),
];

pub(super) const CONSUMER: &[Own] = &[
    own(
        "partition.assignment.strategy",
        "Consumer.Group.Rebalance.GroupStrategies Consumer.Group.Rebalance.Strategy",
        Words(STRATEGIES),
        "range",
    ),
    own("group.instance.id", "Consumer.Group.InstanceId", AsInJava, ""),
    own("client.id", "ClientID", AsInJava, "sarama"),
    own("session.timeout.ms", "Consumer.Group.Session.Timeout", Duration(3), "10000"),
    own("heartbeat.interval.ms", "Consumer.Group.Heartbeat.Interval", Duration(1), ""),
    own("max.poll.interval.ms", "Consumer.Group.Rebalance.Timeout", Duration(2), "60000"),
    own("enable.auto.commit", "Consumer.Offsets.AutoCommit.Enable", AsInJava, ""),
    own("auto.commit.interval.ms", "Consumer.Offsets.AutoCommit.Interval", Duration(1), "1000"),
    own("auto.offset.reset", "Consumer.Offsets.Initial", Words(INITIAL), ""),
    own("isolation.level", "Consumer.IsolationLevel", Words(ISOLATION), ""),
    REFRESH,
    own("fetch.min.bytes", "Consumer.Fetch.Min", Whole(1, ANY), ""),
    own("fetch.max.wait.ms", "Consumer.MaxWaitTime", Duration(1), ""),
    own("max.partition.fetch.bytes", "Consumer.Fetch.Default", Whole(1, ANY), ""),
    own("fetch.max.bytes", "Consumer.Fetch.MaxBytes", Whole(1, ANY), ""),
    own("request.timeout.ms", "Net.ReadTimeout", Duration(1), ""),
    // It is also the pause after a failed heartbeat.
    own("retry.backoff.ms", "Metadata.Retry.Backoff", Duration(0), "250"),
    own("ChannelBufferSize", "", AsInJava, ""),
];

pub(super) const PRODUCER: &[Own] = &[
    own("acks", "Producer.RequiredAcks", Words(ACKS), "1"),
    own("enable.idempotence", "Producer.Idempotent", AsInJava, "false"),
    own("retries", "Producer.Retry.Max", Whole(0, ANY), "3"),
    own("request.timeout.ms", "Producer.Timeout", Duration(1), "10000"),
    own("linger.ms", "Producer.Flush.Frequency", Duration(0), "0"),
    own("batch.size", "Producer.Flush.Bytes", Whole(0, ANY), "0"),
    own("max.in.flight.requests.per.connection", "Net.MaxOpenRequests", Whole(1, ANY), ""),
    own("retry.backoff.ms", "Producer.Retry.Backoff", Duration(0), ""),
    REFRESH,
    own("transactional.id", "Producer.Transaction.ID", AsInJava, ""),
    own("transaction.timeout.ms", "Producer.Transaction.Timeout", Duration(1), ""),
    own("partitioner", "Producer.Partitioner", Words(PARTITIONERS), "fnv1a_random"),
];

/// `Producer.MaxMessageBytes`, which ends a batch that `Producer.Flush.Bytes` does not.
pub(super) const BATCH_BYTES: u64 = 1 << 20;

/// Reads `10s`, `time.Minute` or `10 * time.Second`. A bare number other than 0 would be nanoseconds, and a slip.
pub(super) fn duration(text: &str) -> Option<Micros> {
    let mut unit = None;
    let mut count = 1u64;
    for factor in text.split('*').map(str::trim) {
        match factor.parse::<u64>() {
            Ok(number) => count = count.checked_mul(number)?,
            Err(_) if unit.is_some() => return None,
            Err(_) => unit = Some(parse_duration(&factor.replacen("time.", "1", 1))?),
        }
    }
    unit.or((count == 0).then_some(0))?.checked_mul(count)
}

/// Go has no unit longer than an hour.
pub(super) fn written(time: Micros) -> String {
    if time >= DAY && time.is_multiple_of(HOUR) { format!("{}h", time / HOUR) } else { format_duration(time) }
}

pub(super) fn consumer_objections(get: Lookup) -> Vec<Conflict> {
    let key = "group.instance.id";
    let is_legal = |id: &str| {
        id.len() < 250
            && ![".", ".."].contains(&id)
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    (!is_legal(get.text(key))).then(|| Conflict(key, msg!("error.sarama_instance_id"))).into_iter().collect()
}

/// Unlike the other clients, it changes no setting to suit idempotence.
pub(super) fn producer_objections(get: Lookup) -> Vec<Conflict> {
    let blamed = ["transactional.id", "enable.idempotence"].into_iter().rfind(|key| get.is_set(key));
    let is_wanted = get.flag("enable.idempotence") || get.is_set("transactional.id");
    let is_possible = get.flag("enable.idempotence")
        && get.text("acks") == "all"
        && get.number("retries") > 0
        && get.number("max.in.flight.requests.per.connection") == 1;
    let objection = blamed.filter(|_| is_wanted && !is_possible);
    objection.map(|key| Conflict(key, msg!("error.sarama_idempotence"))).into_iter().collect()
}
