//! Kafka's settings: checked as Kafka checks them, then resolved into the values that the model runs on.

mod application;
mod check;
mod cluster;
mod consumer;
mod dialect;
mod keys;
mod librdkafka;
mod lookup;
mod policy;
mod producer;
mod sarama;
mod share;
mod workload;

pub use application::{CommitStyle, OnError};
pub(crate) use application::{ConsumerSettings, Pattern, Retry, Source};
pub(crate) use cluster::{ClusterConfig, TopicConfig};
pub(crate) use consumer::{ConsumerConfig, OffsetReset};
pub use dialect::Dialect;
pub use keys::{Key, Kind, Scope};
pub(crate) use policy::{Autoscale, Policy};
pub(crate) use producer::{Keyless, Keys, ProducerConfig, ProducerSettings};
pub use share::{AcknowledgementMode, GroupType, REFUSED_KEYS, counterpart, is_group_key};
pub(crate) use share::{DEAD_LETTER_PREFIX, DEAD_LETTER_TOPIC, ShareConfig, ShareGroupConfig};
pub use workload::Arrivals;
pub(crate) use workload::{KILOSECOND, LogNormal, ProcessTime, Profile, Rate};

use crate::message::Message;
use check::ratio;
use lookup::Lookup;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Client {
    #[default]
    Java,
    Sarama,
    Librdkafka,
    /// Spring Kafka, which wraps the Java client.
    Spring,
}

impl Client {
    pub const NAMES: [(&str, Self); 4] =
        [("java", Self::Java), ("sarama", Self::Sarama), ("librdkafka", Self::Librdkafka), ("spring", Self::Spring)];

    /// Whether Kafka's own client is inside it.
    pub fn is_java(self) -> bool {
        matches!(self, Self::Java | Self::Spring)
    }
}

/// The name that a scenario uses for a choice.
pub fn name_of<T: PartialEq>(names: &[(&'static str, T)], choice: T) -> &'static str {
    names.iter().find(|(_, known)| *known == choice).map_or("", |(name, _)| name)
}

/// The keys that someone set, with their values checked and in one spelling.
pub type Properties = BTreeMap<&'static str, String>;

/// A combination that Kafka or a client rejects, and the field or key to blame.
#[derive(Debug, PartialEq)]
pub(crate) struct Conflict(pub &'static str, pub Message);
