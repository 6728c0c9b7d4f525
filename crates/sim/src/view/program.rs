//! The choices that a consumer's code has made, for writing that code out.

use super::ConsumerId;
use crate::Run;
use crate::config::{Client, CommitStyle, OnError, Source};
use crate::time::Micros;
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Reads {
    Topics(Vec<String>),
    Pattern(String),
    /// `assign()`, with the numbers of each topic's partitions.
    Partitions(BTreeMap<String, Vec<u32>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tries {
    pub attempts: u64,
    pub backoff: Micros,
    pub multiplier: f64,
    pub pauses: bool,
}

/// What only a share consumer chooses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sharing {
    pub is_explicit: bool,
    pub renews_every: Option<Micros>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub client: Client,
    pub reads: Reads,
    /// The style in effect, which for Spring may be its container's.
    pub commit: CommitStyle,
    pub auto_commit: bool,
    /// Whether an offset can be committed as soon as its record is handed over.
    pub stores_on_delivery: bool,
    pub commit_on_revoke: bool,
    pub off_by_one: bool,
    pub retry_async: bool,
    pub has_workers: bool,
    pub ignores_session_end: bool,
    pub tries: Option<Tries>,
    pub on_error: OnError,
    /// Whether any record of its topics is set to fail.
    pub meets_failures: bool,
    pub sharing: Option<Sharing>,
}

#[doc(hidden)]
impl Run {
    /// What it is running now, which a change of settings may not have reached yet.
    pub fn program(&self, id: ConsumerId) -> Program {
        let cluster = &self.world.cluster;
        let config = self.world.consumers[id].config();
        let app = &config.app;
        let topics = self.world.topics_of(config);
        let mut parts = topics.iter().flat_map(|&topic| &cluster.topic(topic).partitions);
        let reads = match &app.source {
            Source::Topics => Reads::Topics(topics.iter().map(|&topic| cluster.topic(topic).name.clone()).collect()),
            Source::Pattern(pattern) => Reads::Pattern(pattern.text.clone()),
            Source::Assign(_) => {
                let places = self.assigned_places(&app.source).into_iter().flatten();
                Reads::Partitions(places.map(|(topic, numbers)| (topic.into(), numbers)).collect())
            }
        };
        Program {
            client: app.client,
            reads,
            commit: config.commit,
            auto_commit: config.auto_commit,
            stores_on_delivery: config.stores_on_delivery,
            commit_on_revoke: app.commit_on_revoke && config.commits_on_revoke() && !app.is_standalone(),
            off_by_one: app.off_by_one && config.commit != CommitStyle::Auto,
            retry_async: app.retry_async,
            has_workers: app.workers > 0,
            ignores_session_end: app.ignores_session_end,
            tries: app.retry().map(|retry| Tries {
                attempts: retry.attempts,
                backoff: retry.backoff,
                multiplier: retry.multiplier_in_thousandths as f64 / 1000.0,
                pauses: retry.pauses,
            }),
            on_error: app.on_error(),
            meets_failures: parts.any(|&part| cluster.partition(part).poison.values().any(|poison| poison.fails)),
            sharing: (config.share.as_ref())
                .map(|_| Sharing { is_explicit: config.acknowledges_explicitly(), renews_every: app.renew }),
        }
    }
}
