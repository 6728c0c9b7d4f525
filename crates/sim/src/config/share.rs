//! The settings of a share consumer, and those that the brokers keep for its group.

use super::{
    Client, ClusterConfig, CommitStyle, Conflict, ConsumerSettings, Lookup, OffsetReset, OnError, Scope, Source,
};
use crate::message::Message;
use crate::msg;
use crate::protocol::{AcquireMode, IsolationLevel};
use crate::time::{MILLISECOND, Micros};
use std::rc::Rc;

pub(super) const ACKNOWLEDGEMENT_MODE: &str = "share.acknowledgement.mode";
pub(crate) const DEAD_LETTER_TOPIC: &str = "errors.deadletterqueue.topic.name";
pub(crate) const DEAD_LETTER_PREFIX: &str = "errors.deadletterqueue.topic.name.prefix";
const RESET: &str = "share.auto.offset.reset";

/// What `KafkaShareConsumer` will not start with, and the group's own key that does the job, if any.
pub const REFUSED_KEYS: [(&str, Option<&str>); 10] = [
    ("auto.offset.reset", Some(RESET)),
    ("isolation.level", Some("share.isolation.level")),
    ("session.timeout.ms", Some("share.session.timeout.ms")),
    ("heartbeat.interval.ms", Some("share.heartbeat.interval.ms")),
    ("enable.auto.commit", None),
    ("group.instance.id", None),
    ("group.protocol", None),
    ("group.remote.assignor", None),
    ("partition.assignment.strategy", None),
    ("interceptor.classes", None),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupType {
    #[default]
    Consumer,
    Share,
}

impl GroupType {
    pub const NAMES: [(&str, Self); 2] = [("consumer", Self::Consumer), ("share", Self::Share)];

    /// The keys that its `config` takes.
    pub fn scope(self) -> Scope {
        match self {
            Self::Consumer => Scope::Consumer,
            Self::Share => Scope::Share,
        }
    }
}

impl CommitStyle {
    /// The others are about where offsets are kept, and a share consumer has none.
    pub fn suits_share_group(self) -> bool {
        !matches!(self, Self::Transactional | Self::External | Self::Never)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AcknowledgementMode {
    /// The next `poll()` or commit accepts the whole batch.
    Implicit,
    Explicit,
}

#[derive(Debug, PartialEq)]
pub(crate) struct ShareConfig {
    pub acknowledgement: AcknowledgementMode,
    pub acquire: AcquireMode,
    pub group: Rc<ShareGroupConfig>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct ShareGroupConfig {
    pub lock_duration: Micros,
    pub delivery_limit: u64,
    /// How long a partition's window may grow.
    pub max_locks: u64,
    pub session_timeout: Micros,
    pub heartbeat_interval: Micros,
    pub assignment_interval: Micros,
    pub max_size: usize,
    pub offset_reset: OffsetReset,
    pub isolation: IsolationLevel,
    pub allows_renewal: bool,
    pub dead_letter_topic: Option<String>,
    pub copies_dead_letters: bool,
}

/// Whether the brokers keep this setting for the whole group, so that no one member can have its own.
pub fn is_group_key(key: &str) -> bool {
    let is_clients = [ACKNOWLEDGEMENT_MODE, "share.acquire.mode"].contains(&key);
    !is_clients && (key.starts_with("share.") || key.starts_with("errors."))
}

/// Why a share consumer will not take this key.
pub(super) fn refusal(name: &str) -> Option<Message> {
    let &(key, own) = REFUSED_KEYS.iter().find(|(key, _)| *key == name)?;
    let why = match (key, own) {
        (_, Some(own)) => msg!("error.share_has_own_key", own = own),
        ("enable.auto.commit", _) => msg!("error.share_has_no_offsets"),
        ("group.instance.id", _) => msg!("error.share_has_no_static"),
        ("interceptor.classes", _) => msg!("error.share_has_no_interceptors"),
        _ => msg!("error.share_has_one_protocol"),
    };
    Some(msg!("error.share_refuses", key = key, why = why))
}

impl ClusterConfig {
    /// A share group's key as the group sets it, or else as the brokers' default for it stands.
    pub(crate) fn share_setting<'a>(&'a self, app: &'a ConsumerSettings, key: &str) -> &'a str {
        let own = Lookup(&app.properties, Scope::Share.of(Client::Java));
        let inherited = || self.properties.get(format!("group.{key}").as_str()).map(String::as_str);
        own.given(key).or_else(inherited).unwrap_or_else(|| own.text(key))
    }

    /// The same for a number that the brokers keep within bounds.
    fn bounded_share_setting(&self, app: &ConsumerSettings, key: &'static str) -> Result<u64, Conflict> {
        let brokers = Lookup(&self.properties, Scope::Broker.of(Client::Java));
        let names = ["min", "max"].map(|bound| key.replace("share.", &format!("group.share.{bound}.")));
        let [least, most] = names.each_ref().map(|name| brokers.number(name));
        let value = self.share_setting(app, key).parse().ok().filter(|value| (least..=most).contains(value));
        let [lower, upper] = names;
        let [least, most] = [least, most].map(|bound| bound.to_string());
        let complaint =
            || msg!("error.share_bounds", key = key, least = least, most = most, lower = lower, upper = upper);
        value.ok_or_else(|| Conflict(key, complaint()))
    }
}

impl ShareConfig {
    pub(super) fn resolve(app: &ConsumerSettings, cluster: &ClusterConfig) -> Result<Self, Conflict> {
        app.check_for_share_group()?;
        let get = Lookup(&app.properties, Scope::Share.of(Client::Java));
        let bounded = |key| cluster.bounded_share_setting(app, key);
        let group = ShareGroupConfig {
            lock_duration: bounded("share.record.lock.duration.ms")? * MILLISECOND,
            delivery_limit: bounded("share.delivery.count.limit")?,
            max_locks: bounded("share.partition.max.record.locks")?,
            session_timeout: bounded("share.session.timeout.ms")? * MILLISECOND,
            heartbeat_interval: bounded("share.heartbeat.interval.ms")? * MILLISECOND,
            assignment_interval: bounded("share.assignment.interval.ms")? * MILLISECOND,
            max_size: Lookup(&cluster.properties, Scope::Broker.of(Client::Java)).number("group.share.max.size")
                as usize,
            offset_reset: OffsetReset::parse(get.text(RESET)),
            isolation: get.isolation("share.isolation.level"),
            allows_renewal: get.flag("share.renew.acknowledge.enable"),
            dead_letter_topic: get.given(DEAD_LETTER_TOPIC).filter(|name| !name.is_empty()).map(String::from),
            copies_dead_letters: get.flag("errors.deadletterqueue.copy.record.enable"),
        };
        if group.offset_reset == OffsetReset::Fail {
            let why = msg!("error.must_be_one_of", names = "earliest, latest, by_duration:PT1H");
            return Err(Conflict(RESET, msg!("error.config", key = RESET, value = get.text(RESET), why = why)));
        }
        if group.heartbeat_interval >= group.session_timeout {
            let key = "share.heartbeat.interval.ms";
            let other = "share.session.timeout.ms";
            return Err(Conflict(key, msg!("error.must_be_lower", key = key, other = other)));
        }
        let acquire = match get.text("share.acquire.mode") {
            "record_limit" => AcquireMode::RecordLimit,
            _ => AcquireMode::BatchOptimized,
        };
        Ok(Self { acknowledgement: app.acknowledgement_mode(), acquire, group: Rc::new(group) })
    }
}

impl ConsumerSettings {
    pub(super) fn is_set_to_implicit(&self) -> bool {
        self.properties.get(ACKNOWLEDGEMENT_MODE).is_some_and(|mode| mode == "implicit")
    }

    /// The field for which the application has to call `acknowledge()`, and the message that says what for.
    fn acknowledges_for(&self) -> Option<(&'static str, &'static str)> {
        let needs = [
            ("on_error", self.on_error() != OnError::Skip, "error.answer_failure"),
            ("commit", self.commit == CommitStyle::SyncEach, "error.answer_each"),
            ("renew", self.renew.is_some(), "error.answer_renewal"),
        ];
        needs.into_iter().find_map(|(field, is_needed, what)| is_needed.then_some((field, what)))
    }

    /// Kafka's default is implicit, which an application that acknowledges anything has to change.
    fn acknowledgement_mode(&self) -> AcknowledgementMode {
        let is_asked_for = self.properties.contains_key(ACKNOWLEDGEMENT_MODE) && !self.is_set_to_implicit();
        match is_asked_for || self.acknowledges_for().is_some() {
            true => AcknowledgementMode::Explicit,
            false => AcknowledgementMode::Implicit,
        }
    }

    fn check_for_share_group(&self) -> Result<(), Conflict> {
        let faults = [
            ("client", self.client != Client::Java, "error.share_is_javas"),
            ("pattern", self.pattern().is_some(), "error.share_names_topics"),
            ("assign", matches!(self.source, Source::Assign(_)), "error.share_names_topics"),
            ("static", self.is_static, "error.share_has_no_static"),
            ("commit", !self.commit.suits_share_group(), "error.share_has_no_offsets"),
            ("off_by_one", self.off_by_one, "error.share_has_no_offsets"),
            ("retry_async", self.retry_async, "error.share_has_no_offsets"),
            ("output_topic", self.output_topic.is_some(), "error.share_has_no_transactions"),
            ("commit_on_revoke", self.commit_on_revoke, "error.share_has_no_listener"),
            ("workers", self.workers > 0, "error.share_has_no_workers"),
            ("retry", self.retry.is_some_and(|retry| retry.pauses), "error.share_has_no_position"),
        ];
        if let Some((field, _, why)) = faults.into_iter().find(|&(_, is_there, _)| is_there) {
            return Err(Conflict(field, msg!("error.not_in_share_group", name = field, why = msg!(why))));
        }
        match self.acknowledges_for().filter(|_| self.is_set_to_implicit()) {
            Some((field, what)) => Err(Conflict(field, msg!("error.needs_explicit", name = field, what = msg!(what)))),
            None => Ok(()),
        }
    }

    /// The same application in a group of another type. What has no meaning there is left out.
    pub(crate) fn convert(&mut self, group_type: GroupType) {
        let Self { topics, process_time, commit, on_error, retry, properties, .. } = self.clone();
        let carried =
            properties.into_iter().filter_map(|(key, value)| Some((counterpart(key, &value, group_type)?, value)));
        *self = Self {
            group_type,
            topics,
            process_time,
            commit: if commit.suits_share_group() { commit } else { CommitStyle::Auto },
            on_error,
            retry: retry.map(|retry| super::Retry { pauses: false, ..retry }),
            properties: carried.collect(),
            ..Self::default()
        };
    }
}

/// The key that means the same in a group of this type, if it can have that value there.
pub fn counterpart(key: &str, value: &str, group_type: GroupType) -> Option<&'static str> {
    let own = match (key, group_type) {
        ("auto.offset.reset", GroupType::Share) if value != "none" => RESET,
        ("isolation.level", GroupType::Share) => "share.isolation.level",
        (RESET, GroupType::Consumer) => "auto.offset.reset",
        ("share.isolation.level", GroupType::Consumer) => "isolation.level",
        _ => key,
    };
    group_type.scope().key(own).map(|key| key.name)
}
