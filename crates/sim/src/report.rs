//! The state of a run as plain data. These types are a public promise; the model behind them is not.

use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub time_ms: u64,
    pub topics: BTreeMap<String, TopicReport>,
    pub producers: BTreeMap<String, ProducerReport>,
    pub groups: BTreeMap<String, GroupReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TopicReport {
    pub partitions: BTreeMap<u32, PartitionReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartitionReport {
    pub log_start: u64,
    pub log_end: u64,
    pub high_watermark: u64,
    pub last_stable: u64,
    pub leader: Option<u32>,
    pub leader_epoch: u32,
    pub isr: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProducerReport {
    pub sent: u64,
    pub acked: u64,
    pub failed: u64,
    pub acked_lost: u64,
    pub written_twice: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupReport {
    pub state: String,
    pub generation: i32,
    pub assignor: Option<String>,
    pub coordinator: Option<u32>,
    pub member_count: u64,
    pub idle: u64,
    pub members: BTreeMap<String, BTreeMap<String, Vec<u32>>>,
    pub offsets: BTreeMap<String, BTreeMap<u32, OffsetReport>>,
    pub lag: u64,
    pub rebalances: u64,
    pub partitions_moved: u64,
    pub partitions_revoked: u64,
    pub paused_ms: u64,
    pub processed: u64,
    pub duplicates: u64,
    pub lost: u64,
    pub skipped: u64,
    /// In a share group, the archived records.
    pub dead_lettered: u64,
    pub pending: u64,
    /// Times that a record was handed to an application beyond its first.
    pub redelivered: u64,
    /// Records that were first finished after a later record of the same partition.
    pub out_of_order: u64,
    /// In a share group, the times that a partition's acknowledgements failed.
    pub commits_failed: u64,
    /// None until a record has been finished.
    pub latency_ms: Option<LatencyReport>,
    /// Records whose latency was over the group's `slo`.
    pub late: u64,
}

/// From a record's append to its first finish, in milliseconds. The percentiles keep three digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LatencyReport {
    pub mean: f64,
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OffsetReport {
    /// In a share group, the start offset.
    pub committed: Option<u64>,
    pub position: Option<u64>,
    /// Negative when the committed offset is beyond the log, as Kafka's tool prints it.
    pub lag: Option<i64>,
    /// In a share group, none while several members read the partition.
    pub owner: Option<String>,
}

impl Report {
    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

/// The fields of the report at a path, where they are fixed and not the names of things.
pub(crate) fn fields_at(path: &[&str]) -> Option<Vec<String>> {
    let sample = match path {
        [] => serde_json::to_value(Report::default()),
        ["topics", _] => serde_json::to_value(TopicReport::default()),
        ["topics", _, "partitions", _] => serde_json::to_value(PartitionReport::default()),
        ["producers", _] => serde_json::to_value(ProducerReport::default()),
        ["groups", _] => serde_json::to_value(GroupReport::default()),
        ["groups", _, "latency_ms"] => serde_json::to_value(LatencyReport::default()),
        ["groups", _, "offsets", _, _] => serde_json::to_value(OffsetReport::default()),
        _ => return None,
    };
    Some(sample.ok()?.as_object()?.keys().cloned().collect())
}
