//! What an application chooses in its own code: what it reads, how it commits, and what it does about a failure.

use super::{Client, Dialect, GroupType, ProcessTime, Properties};
use crate::limits;
use crate::protocol::{OFFSETS_TOPIC, TopicId};
use crate::time::{MILLISECOND, Micros, SECOND};
use regex_lite::Regex;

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

/// How often a failing record is tried before `on_error` applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Retry {
    pub attempts: u64,
    pub backoff: Micros,
    pub multiplier_in_thousandths: u64,
    /// Whether it pauses the partition and goes on polling, instead of sleeping.
    pub pauses: bool,
}

impl Retry {
    /// For what a `retry` table leaves out.
    pub const USUAL: Self = Self { attempts: 3, backoff: SECOND, multiplier_in_thousandths: 1000, pauses: false };
    /// `DefaultErrorHandler`.
    const SPRING: Self = Self { attempts: 10, backoff: 0, ..Self::USUAL };

    /// The wait after a record has failed this many times.
    pub fn wait_after(&self, failures: u64) -> Micros {
        let grow = |wait: Micros| (wait.saturating_mul(self.multiplier_in_thousandths) / 1000).min(limits::DURATION);
        (1..failures).fold(self.backoff, |wait, _| grow(wait))
    }
}

/// A regular expression that a topic's whole name has to match.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub text: String,
    whole: Regex,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, regex_lite::Error> {
        // On its own first, since the brackets around it could balance a stray one.
        Regex::new(text)?;
        Ok(Self { text: text.into(), whole: Regex::new(&format!("^(?:{text})$"))? })
    }

    pub fn matches(&self, topic: &str) -> bool {
        topic != OFFSETS_TOPIC && self.whole.is_match(topic)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// How a consumer comes by its partitions.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Source {
    /// It subscribes to its `topics`.
    #[default]
    Topics,
    Pattern(Pattern),
    /// `assign()`, with each partition's topic and number.
    Assign(Vec<(TopicId, u32)>),
}

/// What a scenario says about a consumer, after every layer of overrides.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ConsumerSettings {
    pub group_type: GroupType,
    pub source: Source,
    /// Those that it names, and so none with a pattern.
    pub topics: Vec<TopicId>,
    pub process_time: ProcessTime,
    pub commit: CommitStyle,
    pub on_error: Option<OnError>,
    pub retry: Option<Retry>,
    /// How often a share consumer renews the locks of the records that it is still working on.
    pub renew: Option<Micros>,
    pub is_static: bool,
    pub client: Client,
    pub output_topic: Option<TopicId>,
    pub commit_on_revoke: bool,
    pub off_by_one: bool,
    pub retry_async: bool,
    pub workers: u64,
    /// sarama's `ConsumeClaim` looks only at its channel, never at the session's context.
    pub ignores_session_end: bool,
    pub properties: Properties,
}

impl Default for ConsumerSettings {
    fn default() -> Self {
        Self {
            group_type: GroupType::Consumer,
            source: Source::Topics,
            topics: Vec::new(),
            process_time: ProcessTime::Constant(10 * MILLISECOND),
            commit: CommitStyle::Auto,
            on_error: None,
            retry: None,
            renew: None,
            is_static: false,
            client: Client::Java,
            output_topic: None,
            commit_on_revoke: false,
            off_by_one: false,
            retry_async: false,
            workers: 0,
            ignores_session_end: false,
            properties: Properties::new(),
        }
    }
}

impl ConsumerSettings {
    /// The keys that its `config` takes, and their spelling.
    pub fn dialect(&self) -> Dialect {
        self.group_type.scope().of(self.client)
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        if let Source::Pattern(pattern) = &self.source { Some(pattern) } else { None }
    }

    /// Whether it reads without joining its group.
    pub fn is_standalone(&self) -> bool {
        matches!(self.source, Source::Assign(_))
    }

    pub fn reads(&self, topic: TopicId, name: &str) -> bool {
        self.topics.contains(&topic) || self.pattern().is_some_and(|pattern| pattern.matches(name))
    }

    /// With its client's default.
    pub fn retry(&self) -> Option<Retry> {
        let has_handler = self.client == Client::Spring && self.on_error != Some(OnError::Retry);
        self.retry.or(has_handler.then_some(Retry::SPRING))
    }

    /// Unless it is told otherwise, an application that counts its tries gives the record up after the last.
    /// So does a share consumer that acknowledges implicitly, since it has no way to give one back.
    pub fn on_error(&self) -> OnError {
        self.on_error.unwrap_or(if self.retry().is_some() || self.is_set_to_implicit() {
            OnError::Skip
        } else {
            OnError::Retry
        })
    }
}
