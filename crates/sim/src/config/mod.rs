//! Kafka's settings: checked as Kafka checks them, then resolved into the values that the model runs on.

mod application;
mod cluster;
mod consumer;
mod dialect;
mod keys;
mod librdkafka;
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
use crate::protocol::{Assignor, IsolationLevel};
use crate::time::{FOREVER, MILLISECOND, Micros, parse_duration, parse_iso_duration};
use crate::{msg, spelling, toml_tree};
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

impl Key {
    /// The value in its usual spelling, or Kafka's reason for refusing it.
    pub fn check(&self, value: &str) -> Result<String, Message> {
        let value = value.trim();
        self.parse(value).map_err(|why| msg!("error.config", key = self.name, value = value, why = why))
    }

    /// The same, with the reason alone.
    fn parse(&self, value: &str) -> Result<String, Message> {
        let one_of = |names: &[&str]| msg!("error.must_be_one_of", names = names.join(", "));
        let items = || value.trim_matches(['[', ']']).split(',').map(str::trim).filter(|item| !item.is_empty());
        let lower = value.to_ascii_lowercase();
        match self.kind {
            Kind::Int(least) | Kind::Long(least) => {
                let wide = matches!(self.kind, Kind::Long(_));
                let number = value.parse::<i64>().ok().filter(|&n| wide || i32::try_from(n).is_ok());
                let not_a_number = || match parse_duration(value).filter(|_| self.name.ends_with(".ms")) {
                    Some(time) => msg!("error.in_milliseconds", number = (time / MILLISECOND).to_string()),
                    None => msg!("error.not_a_number", kind = ["INT", "LONG"][wide as usize]),
                };
                match number.ok_or_else(not_a_number)? {
                    number if number < least => Err(msg!("error.at_least", least = least.to_string())),
                    number => Ok(number.to_string()),
                }
            }
            Kind::Between(least, most) => match (Key { kind: Kind::Int(i64::MIN), ..*self }).parse(value)? {
                number if number.parse().is_ok_and(|number: i64| (least..=most).contains(&number)) => Ok(number),
                _ => Err(msg!("error.between", least = least.to_string(), most = most.to_string())),
            },
            Kind::Flag if lower == "true" || lower == "false" => Ok(lower),
            Kind::Flag => Err(one_of(&["true", "false"])),
            Kind::Ratio if ratio(&lower).is_some() => Ok(lower),
            Kind::Ratio => Err(msg!("error.ratio")),
            Kind::OneOf(names) if names.contains(&lower.as_str()) => Ok(lower),
            Kind::ListOf(names) if items().all(|item| names.contains(&item)) => {
                Ok(items().collect::<Vec<_>>().join(","))
            }
            Kind::OneOf(names) | Kind::ListOf(names) => Err(one_of(names)),
            Kind::Assignors if spelling::is_same(value, "kip-848") => Err(msg!("error.kip_848")),
            Kind::Assignors => {
                let names: Option<Vec<&str>> = items().map(|item| Some(Assignor::parse(item)?.name())).collect();
                let names = names.filter(|names| !names.is_empty());
                names.map(|names| names.join(",")).ok_or_else(|| one_of(&Assignor::CLIENT_SIDE.map(Assignor::name)))
            }
            // The synonyms are librdkafka's.
            Kind::OffsetReset => match lower.as_str() {
                "earliest" | "smallest" | "beginning" => Ok("earliest".into()),
                "latest" | "largest" | "end" => Ok("latest".into()),
                "none" | "error" => Ok("none".into()),
                _ if value.strip_prefix("by_duration:").and_then(parse_iso_duration).is_some() => Ok(value.into()),
                _ => Err(one_of(&["earliest", "latest", "none", "by_duration:PT1H"])),
            },
            Kind::Text if value.is_empty() => Err(msg!("error.empty")),
            Kind::Text | Kind::Label => Ok(value.into()),
        }
    }
}

/// Reads checked properties, falling back on the client's defaults. One that the client lacks lies dormant.
#[derive(Clone, Copy)]
struct Lookup<'a>(&'a Properties, Dialect);

impl<'a> Lookup<'a> {
    fn given(self, name: &str) -> Option<&'a str> {
        debug_assert!(self.1.scope.key(name).is_some(), "{name} is not a modelled key");
        self.0.get(name).filter(|_| self.1.heeds(name)).map(String::as_str)
    }

    fn is_set(self, name: &str) -> bool {
        self.given(name).is_some()
    }

    fn text(self, name: &str) -> &'a str {
        self.given(name).unwrap_or_else(|| self.1.default(name))
    }

    fn flag(self, name: &str) -> bool {
        self.text(name) == "true"
    }

    fn isolation(self, name: &str) -> IsolationLevel {
        if self.text(name) == "read_committed" {
            IsolationLevel::ReadCommitted
        } else {
            IsolationLevel::ReadUncommitted
        }
    }

    /// Negative means unlimited.
    fn number(self, name: &str) -> u64 {
        self.text(name).parse().unwrap_or(u64::MAX)
    }

    fn time(self, name: &str, unit: Micros) -> Micros {
        self.number(name).saturating_mul(unit).min(FOREVER)
    }

    fn millis(self, name: &str) -> Micros {
        // librdkafka lingers for fractions of a millisecond.
        parse_duration(&format!("{}ms", self.text(name))).unwrap_or(FOREVER)
    }

    /// For something that repeats, where no wait at all would stop the clock.
    fn period(self, name: &str) -> Micros {
        self.millis(name).max(MILLISECOND)
    }

    /// For a timer that 0 turns off, except in Java, where it then never waits.
    fn period_or_never(self, name: &str) -> Micros {
        if self.millis(name) == 0 && !self.1.client.is_java() { FOREVER } else { self.period(name) }
    }
}

fn ratio(text: &str) -> Option<f64> {
    let number = toml_tree::parse_number(&if text.starts_with('.') { format!("0{text}") } else { text.into() });
    number.and_then(|number| number.as_f64()).filter(|ratio| (0.0..=1.0).contains(ratio))
}
