//! Things to say, as data. A catalogue puts words to them in one language.

use crate::protocol::Offset;
use crate::time::{DAY, HOUR, MILLISECOND, MINUTE, Micros, SECOND};
use crate::toml_tree;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

/// The model's own messages in English.
pub const ENGLISH: &str = include_str!("../messages.toml");

/// A catalogue key and the values for its placeholders.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub key: &'static str,
    pub args: Vec<(&'static str, Arg)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    Text(String),
    Count(u64),
    Duration(Micros),
    /// Shown as its first few items and a count of the rest.
    List(Vec<String>),
    Nested(Box<Message>),
}

macro_rules! arg_from {
    ($($source:ty => $convert:expr),*) => {$(
        impl From<$source> for Arg {
            fn from(value: $source) -> Self {
                $convert(value)
            }
        }
    )*};
}

arg_from!(
    String => Arg::Text,
    &str => |text: &str| Arg::Text(text.into()),
    &String => |text: &String| Arg::Text(text.clone()),
    u64 => Arg::Count,
    u32 => |count: u32| Arg::Count(count.into()),
    usize => |count: usize| Arg::Count(count as u64),
    Vec<String> => Arg::List,
    Message => |message| Arg::Nested(Box::new(message))
);

/// Builds a [`Message`]: `msg!(key, name = value, …)`.
#[doc(hidden)]
#[macro_export]
macro_rules! msg {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::message::Message::new($key)$(.with(stringify!($name), $value.into()))*
    };
}

impl From<Offset> for Arg {
    fn from(offset: Offset) -> Self {
        Self::Count(offset.0)
    }
}

impl Message {
    pub fn new(key: &'static str) -> Self {
        Self { key, args: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, value: Arg) -> Self {
        self.args.push((name, value));
        self
    }

    pub fn arg(&self, name: &str) -> Option<&Arg> {
        self.args.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        thread_local!(static CATALOGUE: Catalogue = Catalogue::english());
        CATALOGUE.with(|catalogue| out.write_str(&catalogue.text(self)))
    }
}

/// Templates by key. `{name}` is a value, and `{name|one|other}` picks the plural form that suits it. An entry is
/// one template, or a headline and its explanation.
pub struct Catalogue {
    entries: BTreeMap<String, [String; 2]>,
    plural_form: Box<dyn Fn(u64) -> usize>,
}

impl Catalogue {
    const LISTED_ITEMS: usize = 6;

    pub fn english() -> Self {
        Self::new(&[ENGLISH], Box::new(|count| usize::from(count != 1)))
    }

    /// Later sources override earlier ones, so a translation goes after English.
    pub fn new(sources: &[&str], plural_form: Box<dyn Fn(u64) -> usize>) -> Self {
        let mut entries = BTreeMap::new();
        for document in sources.iter().filter_map(|source| toml_tree::parse(source).ok()) {
            for (section, table) in document.as_object().into_iter().flatten() {
                for (name, entry) in table.as_object().into_iter().flatten() {
                    let part = |value: &Value| value.as_str().unwrap_or_default().to_owned();
                    let parts = [part(entry.get(0).unwrap_or(entry)), part(&entry[1])];
                    entries.insert(format!("{section}.{name}"), parts);
                }
            }
        }
        Self { entries, plural_form }
    }

    pub fn entries(&self) -> &BTreeMap<String, [String; 2]> {
        &self.entries
    }

    pub fn text(&self, message: &Message) -> String {
        self.part(message.key, 0, message)
    }

    pub fn detail(&self, message: &Message) -> String {
        self.part(message.key, 1, message)
    }

    fn part(&self, key: &str, index: usize, message: &Message) -> String {
        let Some(entry) = self.entries.get(key) else { return key.into() };
        let mut pieces = entry[index].split('{');
        let mut out = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (placeholder, rest) = piece.split_once('}').unwrap_or((piece, ""));
            let (name, forms) = placeholder.split_once('|').unwrap_or((placeholder, ""));
            match (message.arg(name), forms) {
                (Some(value), "") => out += &self.value(value),
                (Some(value), forms) => {
                    let form = match value {
                        Arg::Count(count) => (self.plural_form)(*count),
                        Arg::List(items) => usize::from(items.len() != 1),
                        _ => 0,
                    };
                    out += forms.split('|').take(form + 1).last().unwrap_or_default();
                }
                (None, _) => _ = write!(out, "{{{name}}}"),
            }
            out += rest;
        }
        out
    }

    fn value(&self, value: &Arg) -> String {
        match value {
            Arg::Text(text) => text.clone(),
            Arg::Count(count) => self.count(*count),
            Arg::Duration(time) => self.duration(*time),
            Arg::Nested(message) => self.text(message),
            Arg::List(items) if items.is_empty() => self.text(&msg!("format.nothing")),
            Arg::List(items) if items.len() <= Self::LISTED_ITEMS => items.join(", "),
            Arg::List(items) => {
                let (shown, rest) = items.split_at(Self::LISTED_ITEMS - 2);
                self.text(&msg!("format.and_more", items = shown.join(", "), count = rest.len()))
            }
        }
    }

    pub fn count(&self, count: u64) -> String {
        match count {
            0..1000 => count.to_string(),
            _ => format!("{}{}{:03}", self.count(count / 1000), self.text(&msg!("format.thousands")), count % 1000),
        }
    }

    /// A duration rounded for reading, to a tenth of its unit.
    pub fn duration(&self, time: Micros) -> String {
        self.rounded(time, |tenth| tenth != 0)
    }

    /// A duration that is seen ticking. It keeps a tenth of 0, so that its width holds still.
    pub fn countdown(&self, time: Micros) -> String {
        self.rounded(time, |tenth| tenth != 0 || time >= SECOND)
    }

    fn rounded(&self, time: Micros, shows_tenth: impl Fn(u64) -> bool) -> String {
        let (key, unit) = match time {
            _ if time >= 2 * DAY => ("format.days", DAY),
            _ if time >= 2 * HOUR => ("format.hours", HOUR),
            _ if time >= 2 * MINUTE => ("format.minutes", MINUTE),
            _ if time >= SECOND || time == 0 => ("format.seconds", SECOND),
            _ => ("format.milliseconds", MILLISECOND),
        };
        let tenths = (time + unit / 20) / (unit / 10);
        let mut number = self.count(tenths / 10);
        if shows_tenth(tenths % 10) {
            _ = write!(number, "{}{}", self.text(&msg!("format.decimal")), tenths % 10);
        }
        self.text(&msg!(key, n = number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_values_and_plurals_without_reading_braces_in_values() {
        let source = "[t]\nx = '{who} has {n} {n|record|records} after {time}'";
        let catalogue = Catalogue::new(&[ENGLISH, source], Box::new(|count| usize::from(count != 1)));
        let say = |n: u64| catalogue.text(&msg!("t.x", who = "{n}", n = n, time = Arg::Duration(4_240_000)));
        assert_eq!(say(1), "{n} has 1 record after 4.2\u{a0}s");
        assert_eq!(say(1_004_463), "{n} has 1,004,463 records after 4.2\u{a0}s");
    }
}
