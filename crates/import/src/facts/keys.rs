//! The names under which settings are kept.

pub(crate) const GROUP: &str = "group.id";
pub(crate) const CLIENT_ID: &str = "client.id";
pub(crate) const RESET: &str = "auto.offset.reset";
pub(crate) const ISOLATION: &str = "isolation.level";
pub(crate) const METADATA_AGE: &str = "metadata.max.age.ms";
pub(crate) const ASSIGNORS: &str = "partition.assignment.strategy";
/// The frameworks' own settings, kept among Kafka's under these names.
pub(crate) const CONCURRENCY: &str = "concurrency";
pub(crate) const ACK_MODE: &str = "ack-mode";
pub(crate) const TOPICS: &str = "topic";
pub(crate) const START_OFFSET: &str = "start-offset";
pub(crate) const COMMIT_STRATEGY: &str = "commit-strategy";

/// The keys of `--facts`. Scripts compare that output, so the list does not grow with the model.
pub(crate) fn is_in_facts(key: &str) -> bool {
    let others =
        ["session.timeout.ms", "heartbeat.interval.ms", "enable.auto.commit", ASSIGNORS, ISOLATION, METADATA_AGE];
    others.contains(&key) || ["group.", "max.poll.", "auto."].iter().any(|start| key.starts_with(start))
}
