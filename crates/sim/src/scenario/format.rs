//! The fields that each table of a scenario may have. The JSON Schema is checked against these lists.

pub type FieldList = &'static [&'static str];

pub const TOP: FieldList = &[
    "version",
    "title",
    "seed",
    "duration",
    "cluster",
    "topics",
    "producers",
    "groups",
    "timeline",
    "view",
    "steps",
    "$schema",
];
pub const CLUSTER: FieldList = &["brokers", "latency", "config"];
pub const VIEW: FieldList = &["start", "speed", "group", "scene", "caption", "controls", "panels", "private"];
pub const STEP: FieldList = &["say", "point", "until", "choices", "answer", "do", "expect", "group", "panel"];
pub const TOPIC: FieldList =
    &["name", "partitions", "replication_factor", "replicas", "records", "log_start", "config"];
pub const PRODUCER: FieldList = &["topic", "rate", "keys", "spread", "record_bytes", "transaction", "client", "config"];
pub const GROUP: FieldList = &["name", "consumers", "committed"];
pub const MEMBER: FieldList = &["name", "owns"];
pub const CONSUMER: FieldList = &[
    "topics",
    "process_time",
    "commit",
    "on_error",
    "static",
    "client",
    "output_topic",
    "commit_on_revoke",
    "off_by_one",
    "retry_async",
    "workers",
    "config",
];

const NAME: FieldList = &["name"];
const ONE_CONSUMER: FieldList = &["group", "name"];
const OFFSET_TARGET: FieldList = &["group", "topic", "partition", "to", "shift_by", "by_duration"];

pub const ACTIONS: &[(&str, &[FieldList])] = &[
    ("add_consumer", &[ONE_CONSUMER, &["count"], CONSUMER]),
    ("stop_consumer", &[ONE_CONSUMER]),
    ("crash_consumer", &[ONE_CONSUMER]),
    ("start_consumer", &[ONE_CONSUMER]),
    ("remove_consumer", &[ONE_CONSUMER]),
    ("freeze_consumer", &[ONE_CONSUMER, &["for"]]),
    ("disconnect", &[ONE_CONSUMER, &["for", "from"]]),
    ("configure_consumer", &[ONE_CONSUMER, CONSUMER]),
    ("rebalance", &[&["group"]]),
    ("rolling_restart", &[&["group", "every", "downtime"], CONSUMER]),
    ("configure_group", &[&["group"], CONSUMER]),
    ("reset_offsets", &[OFFSET_TARGET]),
    ("seek", &[OFFSET_TARGET]),
    ("fail_commit", &[ONE_CONSUMER, &["count", "after"]]),
    ("delay_commit", &[ONE_CONSUMER, &["count", "by"]]),
    ("add_group", &[GROUP, CONSUMER]),
    ("remove_group", &[NAME]),
    ("produce", &[&["producer", "count", "key", "partition", "tombstone"]]),
    ("configure_producer", &[&["name", "producer"], PRODUCER]),
    ("drop_ack", &[&["producer", "count"]]),
    ("abort_transaction", &[&["producer"]]),
    ("crash_producer", &[NAME]),
    ("start_producer", &[NAME]),
    ("add_producer", &[NAME, PRODUCER]),
    ("remove_producer", &[NAME]),
    ("poison", &[&["topic", "partition", "offset", "fails", "process_time"]]),
    ("add_partitions", &[&["topic", "total"]]),
    ("configure_topic", &[&["name", "topic", "config"]]),
    ("add_topic", &[TOPIC]),
    ("remove_topic", &[NAME]),
    ("stop_broker", &[&["id"]]),
    ("crash_broker", &[&["id"]]),
    ("start_broker", &[&["id"]]),
    ("slow_broker", &[&["id", "by"]]),
    ("expect", &[&["time_ms", "topics", "producers", "groups"]]),
];

pub(super) fn action_names() -> Vec<&'static str> {
    ACTIONS.iter().map(|(name, _)| *name).collect()
}
