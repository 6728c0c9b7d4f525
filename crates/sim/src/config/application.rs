//! What an application chooses in its own code: what it reads, how it commits, and what it does about a failure.

use super::{Client, Properties};
use crate::protocol::TopicId;
use crate::time::{MILLISECOND, Micros};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CommitStyle {
    #[default]
    Auto,
    Sync,
    Async,
    SyncEach,
    Before,
    Transactional,
    External,
    Never,
}

impl CommitStyle {
    pub const NAMES: [(&str, Self); 8] = [
        ("auto", Self::Auto),
        ("sync", Self::Sync),
        ("async", Self::Async),
        ("sync-each", Self::SyncEach),
        ("before", Self::Before),
        ("transactional", Self::Transactional),
        ("external", Self::External),
        ("none", Self::Never),
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnError {
    #[default]
    Retry,
    Skip,
    DeadLetter,
}

impl OnError {
    pub const NAMES: [(&str, Self); 3] =
        [("retry", Self::Retry), ("skip", Self::Skip), ("dead-letter", Self::DeadLetter)];
}

/// What a scenario says about a consumer, after every layer of overrides.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ConsumerSettings {
    pub topics: Vec<TopicId>,
    pub process_time: Micros,
    pub commit: CommitStyle,
    pub on_error: OnError,
    pub is_static: bool,
    pub client: Client,
    pub output_topic: Option<TopicId>,
    pub commit_on_revoke: bool,
    pub off_by_one: bool,
    pub retry_async: bool,
    pub workers: u64,
    pub properties: Properties,
}

impl Default for ConsumerSettings {
    fn default() -> Self {
        Self {
            topics: Vec::new(),
            process_time: 10 * MILLISECOND,
            commit: CommitStyle::Auto,
            on_error: OnError::Retry,
            is_static: false,
            client: Client::Java,
            output_topic: None,
            commit_on_revoke: false,
            off_by_one: false,
            retry_async: false,
            workers: 0,
            properties: Properties::new(),
        }
    }
}
