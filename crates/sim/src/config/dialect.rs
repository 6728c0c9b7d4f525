//! One client's names and spellings for the settings. The model keeps each under Java's name, in Java's spelling.

use super::keys::{LATE_KEYS, TOLERATED, lists};
use super::{Client, Key, Kind, Scope, librdkafka, name_of, sarama, share};
use crate::message::Message;
use crate::msg;
use crate::time::{MILLISECOND, format_duration, parse_duration};

/// The modelled settings that Java has no name for.
const NOT_JAVAS: [&str; 4] =
    ["enable.auto.offset.store", "ChannelBufferSize", "partitioner", "sticky.partitioning.linger.ms"];

/// A setting as sarama or librdkafka has it.
pub(super) struct Own {
    key: &'static str,
    /// Apart by spaces, the usual one first. Empty if it is just the key.
    names: &'static str,
    form: Form,
    /// Empty if it is the key's.
    default: &'static str,
}

pub(super) const fn own(key: &'static str, names: &'static str, form: Form, default: &'static str) -> Own {
    Own { key, names, form, default }
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    AsInJava,
    /// The least and the most.
    Whole(i32, i32),
    /// Milliseconds that may have a fraction, up to this many.
    Fraction(u32),
    /// Go's `time.Duration`, of at least this many milliseconds.
    Duration(u32),
    /// Each word, with the value that it stands for.
    Words(&'static [(&'static str, &'static str)]),
}

impl Own {
    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        if self.names.is_empty() { self.key } else { self.names }.split(' ')
    }

    /// A value in this client's spelling.
    fn parse(&self, key: &Key, text: &str) -> Result<String, Message> {
        let between = |least: i64, most: i64| msg!("error.between", least = least.to_string(), most = most.to_string());
        match self.form {
            Form::AsInJava => key.parse(text),
            Form::Whole(least, most) => {
                let number = text.parse::<i32>().ok().filter(|number| (least..=most).contains(number));
                number.map(|number| number.to_string()).ok_or_else(|| between(least.into(), most.into()))
            }
            Form::Fraction(most) => {
                let is_plain = text.chars().all(|c| c.is_ascii_digit() || c == '.');
                let time = parse_duration(&format!("{text}ms")).filter(|&time| time <= u64::from(most) * MILLISECOND);
                time.filter(|_| is_plain).map(|_| text.into()).ok_or_else(|| between(0, most.into()))
            }
            Form::Duration(least) => {
                let millis = sarama::duration(text).map(|time| time / MILLISECOND);
                let millis = millis.filter(|&millis| millis >= least.into());
                let wanted = || msg!("error.go_duration", least = format_duration(u64::from(least) * MILLISECOND));
                millis.map(|millis| millis.to_string()).ok_or_else(wanted)
            }
            Form::Words(words) => {
                let meaning = |word: &str| {
                    let word = word.trim().trim_start_matches("sarama.").trim_end_matches("()");
                    words.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, value)| *value)
                };
                let most = if key.kind == Kind::Assignors { usize::MAX } else { 1 };
                // Go writes a list as a slice literal.
                let list = text.split_once('{').map_or(text, |(_, items)| items).trim_end_matches(['}', ',', ' ']);
                let values: Option<Vec<&str>> = list.splitn(most, ',').map(meaning).collect();
                let names = || usual(words).join(", ");
                values.map(|values| values.join(",")).ok_or_else(|| msg!("error.must_be_one_of", names = names()))
            }
        }
    }

    fn spell(&self, value: &str) -> String {
        match (self.form, value.parse::<u64>()) {
            (Form::Duration(_), Ok(millis)) => sarama::written(millis.saturating_mul(MILLISECOND)),
            (Form::Words(words), _) => {
                let word = |item| words.iter().find(|pair| pair.1 == item).map_or(item, |pair| pair.0);
                value.split(',').map(word).collect::<Vec<&str>>().join(",")
            }
            _ => value.into(),
        }
    }
}

/// Without the synonyms that follow a word.
fn usual(words: &[(&'static str, &str)]) -> Vec<&'static str> {
    words.chunk_by(|one, other| one.1 == other.1).map(|synonyms| synonyms[0].0).collect()
}

/// What comes of one name and its value.
#[derive(Default)]
pub(crate) struct Reading {
    pub setting: Option<(&'static str, String)>,
    pub warning: Option<Message>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub scope: Scope,
    pub client: Client,
}

impl Scope {
    pub fn of(self, client: Client) -> Dialect {
        Dialect { scope: self, client }
    }

    /// The modelled setting that any of the clients calls this.
    pub fn key_named(self, name: &str) -> Option<&'static Key> {
        self.key(name).or_else(|| Client::NAMES.iter().find_map(|&(_, client)| self.of(client).own_key(name)))
    }
}

impl Dialect {
    /// None where the names are Java's.
    fn table(self) -> Option<&'static [Own]> {
        match (self.scope, self.client) {
            (Scope::Consumer, Client::Sarama) => Some(sarama::CONSUMER),
            (Scope::Producer, Client::Sarama) => Some(sarama::PRODUCER),
            (Scope::Consumer, Client::Librdkafka) => Some(librdkafka::CONSUMER),
            (Scope::Producer, Client::Librdkafka) => Some(librdkafka::PRODUCER),
            _ => None,
        }
    }

    fn own(self, key: &str) -> Option<&'static Own> {
        self.table()?.iter().find(|own| own.key == key)
    }

    /// Whether this client has the setting, under whatever name.
    pub fn has(self, key: &str) -> bool {
        if self.table().is_some() { self.own(key).is_some() } else { !NOT_JAVAS.contains(&key) }
    }

    /// A client with one protocol still has to be told apart from one that is asked for the other.
    pub(crate) fn heeds(self, key: &str) -> bool {
        self.has(key) || key == "group.protocol"
    }

    /// What this client calls a setting, the usual name first.
    pub fn names(self, key: &str) -> impl Iterator<Item = &'static str> + use<> {
        let java = self.scope.key(key).filter(|_| self.table().is_none() && self.has(key)).map(|key| key.name);
        self.own(key).into_iter().flat_map(Own::names).chain(java)
    }

    /// Java's name, if this client has none.
    pub fn name(self, key: &str) -> &str {
        self.names(key).next().unwrap_or(key)
    }

    /// The setting that this client calls so.
    pub fn own_key(self, name: &str) -> Option<&'static Key> {
        let Some(table) = self.table() else { return self.scope.key(name).filter(|_| self.has(name)) };
        self.scope.key(table.iter().find(|own| own.names().any(|known| known == name))?.key)
    }

    /// In Java's spelling. Empty when it is unset.
    pub fn default(self, key: &str) -> &'static str {
        if self.client == Client::Spring && key == "enable.auto.commit" {
            return "false";
        }
        let own = self.own(key).map(|own| own.default).filter(|default| !default.is_empty());
        own.or_else(|| self.scope.key(key).map(|key| key.default)).unwrap_or_default()
    }

    /// A value as this client's users write it.
    pub fn spell(self, key: &str, value: &str) -> String {
        self.own(key).map_or_else(|| value.into(), |own| own.spell(value))
    }

    /// The values to offer. Empty for free text.
    pub fn choices(self, key: &Key) -> Vec<&'static str> {
        match (self.own(key.name).map(|own| own.form), key.kind) {
            (Some(Form::Words(words)), _) => usual(words),
            (_, Kind::Flag) => vec!["true", "false"],
            (_, Kind::OneOf(choices)) => choices.to_vec(),
            (_, Kind::OffsetReset) if self.scope == Scope::Share => {
                vec!["earliest", "latest", "by_duration:PT10S", "by_duration:PT1H"]
            }
            (_, Kind::OffsetReset) => vec!["earliest", "latest", "none", "by_duration:PT10S", "by_duration:PT1H"],
            _ => Vec::new(),
        }
    }

    /// Every name that may be written for this client, modelled or not.
    pub fn accepted_names(self) -> impl Iterator<Item = &'static str> {
        self.real_names().lines().chain(self.scope.real_keys())
    }

    fn real_names(self) -> &'static str {
        match (self.table(), self.client) {
            (None, _) => self.scope.javas_keys(),
            (_, Client::Sarama) => include_str!("../../kafka-keys/sarama.txt"),
            _ => include_str!("../../kafka-keys/librdkafka.txt"),
        }
    }

    pub(crate) fn client_name(self) -> &'static str {
        if self.client.is_java() { "Java" } else { name_of(&Client::NAMES, self.client) }
    }

    /// Whether a mistake with this name is an error. Where the first release ignored it, scenarios have to keep opening.
    pub(crate) fn is_strict_about(self, name: &str) -> bool {
        let is_about_share_groups = name.starts_with("group.share.") || name.starts_with("errors.deadletterqueue.");
        self.scope == Scope::Share || !(is_about_share_groups || LATE_KEYS.contains(&name) || lists(TOLERATED, name))
    }

    /// None if the name is unknown. An error is a value that nothing could run with.
    pub(crate) fn read(self, name: &str, text: &str) -> Option<Result<Reading, Message>> {
        if let Some(refusal) = share::refusal(name).filter(|_| self.scope == Scope::Share) {
            return Some(Err(refusal));
        }
        let is_real = lists(self.real_names(), name);
        let own_key = self.own_key(name);
        // Java's name stands for the client's own, unless the client means something else by it.
        let Some(key) = own_key.or_else(|| self.scope.key(name).filter(|_| !is_real)) else {
            let warning = (is_real || self.scope.real_keys().any(|known| known == name)).then(|| self.unused(name))?;
            return Some(Ok(Reading { setting: None, warning: Some(warning) }));
        };
        let invalid = |why: Message| msg!("error.config", key = name, value = text.trim(), why = why);
        let (value, refusal) = match self.parse(key, name, text.trim()) {
            Ok(parsed) => parsed,
            Err(why) if !self.is_strict_about(name) => {
                let warning = msg!("error.left_out", complaint = invalid(why));
                return Some(Ok(Reading { setting: None, warning: Some(warning) }));
            }
            Err(why) => return Some(Err(invalid(why))),
        };
        let client = self.client_name();
        let warning = match refusal {
            _ if !self.heeds(key.name) => Some(self.unused(name)),
            _ if own_key.is_none() && self.client == Client::Librdkafka => {
                Some(msg!("error.other_name", key = name, own = self.name(key.name)))
            }
            Some(why) => Some(msg!("error.refused_value", client = client, key = name, value = text.trim(), why = why)),
            None => None,
        };
        Some(Ok(Reading { setting: Some((key.name, value)), warning }))
    }

    /// The value, and why this client would refuse one that another takes.
    fn parse(self, key: &Key, name: &str, text: &str) -> Result<(String, Option<Message>), Message> {
        let Some(own) = self.own(key.name) else {
            let value = key.parse(text)?;
            let is_synonym = key.kind == Kind::OffsetReset && !value.eq_ignore_ascii_case(text);
            return Ok((value.clone(), is_synonym.then(|| msg!("error.java_word", word = value))));
        };
        let by_javas_rules = key.parse(text);
        match (own.parse(key, text), by_javas_rules) {
            // Under Java's name a number has no unit.
            (Ok(_), Err(why)) if name == key.name && matches!(own.form, Form::Duration(_)) => Err(why),
            (Ok(value), _) => Ok((value, None)),
            (Err(why), Ok(value)) if name == key.name || matches!(own.form, Form::Words(_)) => {
                // sarama's words are Go's identifiers, so no text could have been handed to it.
                let respelt = own.parse(key, &own.spell(&value));
                let is_shorthand = self.client == Client::Sarama || key.kind == Kind::Assignors;
                Ok((value, if is_shorthand { respelt.err() } else { Some(why) }))
            }
            (Err(_), Err(why)) if name == key.name && self.client == Client::Sarama => Err(why),
            (Err(why), _) => Err(why),
        }
    }

    /// Says why a name has no effect.
    fn unused(self, name: &str) -> Message {
        let is_real = lists(self.real_names(), name);
        match (self.client, self.scope.key(name).filter(|key| self.has(key.name))) {
            (_, Some(key)) => msg!("error.other_meaning", key = name, own = self.name(key.name)),
            _ if self.scope == Scope::Consumer && name.starts_with("share.") => {
                msg!("error.only_share_groups", name = name)
            }
            _ if is_real => msg!("error.ignored_key", key = name),
            (Client::Librdkafka, _) => msg!("error.not_librdkafkas", key = name),
            // Java's names stand for sarama's fields, and the model knows the pairs only where it acts on them.
            (Client::Sarama, _) if self.scope.key(name).is_none() && lists(self.scope.javas_keys(), name) => {
                msg!("error.ignored_key", key = name)
            }
            (Client::Sarama, _) => msg!("error.not_saramas", key = name),
            (Client::Java | Client::Spring, _) => msg!("error.not_javas", key = name),
        }
    }

    /// The setting that a name and a value come to, in Java's words. None if they have no effect.
    pub fn setting(self, name: &str, text: &str) -> Option<(&'static str, String)> {
        self.read(name, text)?.ok()?.setting
    }

    /// The reverse: a setting in this client's words.
    pub fn entry<'a>(self, key: &'a str, value: &str) -> (&'a str, String) {
        (self.name(key), self.spell(key, value))
    }
}
