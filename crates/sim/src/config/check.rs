//! Checking one setting's value, as Kafka checks it.

use super::{Key, Kind};
use crate::message::Message;
use crate::protocol::Assignor;
use crate::time::{MILLISECOND, parse_duration, parse_iso_duration};
use crate::{msg, spelling, toml_tree};

impl Key {
    /// The value in its usual spelling, or Kafka's reason for refusing it.
    pub fn check(&self, value: &str) -> Result<String, Message> {
        let value = value.trim();
        self.parse(value).map_err(|why| msg!("error.config", key = self.name, value = value, why = why))
    }

    /// The same, with the reason alone.
    pub(super) fn parse(&self, value: &str) -> Result<String, Message> {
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

pub(super) fn ratio(text: &str) -> Option<f64> {
    let number = toml_tree::parse_number(&if text.starts_with('.') { format!("0{text}") } else { text.into() });
    number.and_then(|number| number.as_f64()).filter(|ratio| (0.0..=1.0).contains(ratio))
}
