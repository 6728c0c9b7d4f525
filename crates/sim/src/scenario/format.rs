//! The fields that each table of a scenario may have. The JSON Schema is checked against these lists.

use Field::*;
use strum::IntoStaticStr;

pub type NameList = &'static [&'static str];
pub type FieldList = &'static [Field];

pub const TOP: NameList = &[
    "version",
    "title",
    "seed",
    "jitter",
    "resolution",
    "duration",
    "cluster",
    "topics",
    "producers",
    "groups",
    "timeline",
    "variants",
    "view",
    "steps",
    "hashes",
    "$schema",
];
pub const CLUSTER: NameList = &["brokers", "latency", "config"];
pub const VIEW: NameList = &[
    "start",
    "speed",
    "group",
    "scene",
    "caption",
    "controls",
    "panels",
    "counters",
    "private",
    "loop",
    "assignors",
    "queue",
];
pub const LOOP: NameList = &["from", "to"];
pub const STEP: NameList = &[
    "say",
    "point",
    "until",
    "choices",
    "answer",
    "do",
    "expect",
    "group",
    "panel",
    "watch",
    "scene",
    "show",
    "assignors",
];
pub const TOPIC: FieldList = &[Name, Partitions, ReplicationFactor, Replicas, Records, LogStart, Config];
pub const PRODUCER: FieldList =
    &[Topic, Rate, Arrivals, Profile, Keys, Spread, RecordBytes, Transaction, Client, Config];
pub const GROUP: FieldList = &[Name, Type, Consumers, Committed];
pub const VARIANT: FieldList = &[Name, Type, Consumers];
pub const POLICY: FieldList = &[Slo, Autoscale];
pub const MEMBER: FieldList = &[Name, Owns];
pub const CONSUMER: FieldList = &[
    Topics,
    Pattern,
    Assign,
    ProcessTime,
    Commit,
    OnError,
    Retry,
    Renew,
    Static,
    Client,
    OutputTopic,
    CommitOnRevoke,
    OffByOne,
    RetryAsync,
    Workers,
    IgnoresSessionEnd,
    Config,
];
pub const TAIL: NameList = &["p50", "p99"];
pub const PROFILE_POINT: NameList = &["at", "rate"];
pub const AUTOSCALE: NameList = &["lag", "min", "max", "every", "cooldown"];
pub const RETRY: NameList = &["attempts", "backoff", "multiplier", "pause"];

/// A field of an action, or of a table that an action can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    After,
    Arrivals,
    Assign,
    Autoscale,
    By,
    ByDuration,
    Client,
    Commit,
    CommitOnRevoke,
    Committed,
    Config,
    Consumers,
    Count,
    Downtime,
    Every,
    Fails,
    For,
    From,
    Grace,
    Group,
    Groups,
    Id,
    IgnoresSessionEnd,
    Key,
    Keys,
    LogStart,
    Name,
    OffByOne,
    Offset,
    OnError,
    OutputTopic,
    Overlap,
    Owns,
    Partition,
    Partitions,
    Pattern,
    ProcessTime,
    Producer,
    Producers,
    Profile,
    Rate,
    RecordBytes,
    Records,
    Renew,
    Replicas,
    ReplicationFactor,
    Retry,
    RetryAsync,
    ShiftBy,
    Slo,
    Spread,
    Startup,
    Static,
    Surge,
    TimeMs,
    To,
    Tombstone,
    Topic,
    Topics,
    Total,
    Transaction,
    Type,
    Workers,
}

impl Field {
    /// As a scenario spells it.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
