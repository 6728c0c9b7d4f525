//! A variant's settings, as a scenario's table and as the names and texts that people type.

use super::ASSIGNORS;
use crate::config::{GroupType, counterpart};
use crate::scenario::Field;
use crate::scenario::document::parse_toml;
use crate::scenario::properties::as_text;
use crate::scenario::write::inline;
use crate::spelling;
use serde_json::{Map, Value, json};

pub(super) type Table = Map<String, Value>;

pub(super) const PROTOCOL: &str = "group.protocol";
const STRATEGY: &str = "partition.assignment.strategy";
pub(super) const ACQUIRE_MODE: &str = "share.acquire.mode";

/// The consumer settings that give `setting` this value.
pub fn settings_for(setting: &str, value: &str) -> Value {
    match (setting, value.split_once('/')) {
        ("assignor", _) if spelling::is_same(value, "kip-848") => json!({ "config": { PROTOCOL: "consumer" } }),
        ("assignor", _) => json!({ "config": { PROTOCOL: "classic", STRATEGY: value } }),
        ("process_time", Some((p50, p99))) => json!({ setting: { "p50": p50.trim(), "p99": p99.trim() } }),
        // By default one member acquires all that is waiting, and its slow record holds up the rest.
        ("type", Some((name, most))) => {
            json!({ setting: name.trim(), "config": { ACQUIRE_MODE: "record_limit", "max.poll.records": typed(most) } })
        }
        _ if setting.contains('.') => json!({ "config": { setting: value } }),
        _ => json!({ setting: typed(value) }),
    }
}

/// A number, a flag, a list or a table if the text is one in TOML, and otherwise the text.
fn typed(text: &str) -> Value {
    let read = parse_toml(&format!("value = {text}")).ok().map(|mut document| document["value"].take());
    read.filter(|value| !value.is_string()).unwrap_or_else(|| text.into())
}

/// The reverse of [`settings_for`].
fn as_typed(setting: &str, value: &Value) -> String {
    match (value, value["p50"].as_str().zip(value["p99"].as_str())) {
        (Value::String(text), _) => text.clone(),
        (_, Some((p50, p99))) if setting == Field::ProcessTime.name() => format!("{p50}/{p99}"),
        _ => inline(value),
    }
}

/// The choice that a field names, however it is spelt.
pub(super) fn chosen<T: Copy>(choices: &[(&str, T)], field: Option<&Value>) -> Option<T> {
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    Some(choices[spelling::position(field?.as_str()?.trim(), &names)?].1)
}

/// A table whose nested tables are spelt as dotted keys.
pub(super) fn flattened(table: &Value) -> Table {
    let entry = |(key, value): (&String, &Value)| match value {
        Value::Object(_) => flattened(value).into_iter().map(|(rest, leaf)| (format!("{key}.{rest}"), leaf)).collect(),
        _ => vec![(key.clone(), value.clone())],
    };
    table.as_object().into_iter().flatten().flat_map(entry).collect()
}

/// One alternative: a name, and the settings that a group is held to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    pub name: String,
    pub(super) fields: Table,
    /// Kafka's own keys.
    pub(super) config: Table,
}

impl Variant {
    pub fn new(name: &str, settings: &Value) -> Self {
        let mut variant = Self { name: name.trim().into(), ..Self::default() };
        variant.merge(settings);
        variant
    }

    /// Of an entry of a scenario's `variants`.
    pub fn of_table(table: &Value) -> Self {
        let mut variant = Self::new(table["name"].as_str().unwrap_or_default(), table);
        variant.fields.shift_remove("name");
        variant
    }

    pub fn to_table(&self) -> Value {
        let name = [("name".to_owned(), self.name.as_str().into())];
        let config = (!self.config.is_empty()).then(|| ("config".to_owned(), self.config.clone().into()));
        name.into_iter().chain(self.fields.clone()).chain(config).collect()
    }

    fn merge(&mut self, settings: &Value) {
        let fields = settings.as_object().into_iter().flatten();
        let fields = fields.filter(|(field, value)| *field != "config" && !value.is_null());
        self.fields.extend(fields.map(|(field, value)| (field.clone(), value.clone())));
        self.config.extend(flattened(&settings["config"]));
    }

    pub fn set(&mut self, setting: &str, value: &str) {
        if setting == "assignor" {
            self.config.shift_remove(STRATEGY);
        }
        self.merge(&settings_for(setting, value));
        if let Some(to) = self.group_type().filter(|_| setting == Field::Type.name()) {
            self.keep_keys_of(to);
        }
    }

    /// None if it leaves the type as it is.
    pub fn group_type(&self) -> Option<GroupType> {
        chosen(&GroupType::NAMES, self.fields.get(Field::Type.name()))
    }

    /// Otherwise a change of type would be refused for the keys that came with the old one.
    fn keep_keys_of(&mut self, to: GroupType) {
        let carried = |(key, value): (String, Value)| match to.scope().key_named(&key) {
            Some(_) => Some((key, value)),
            None => Some((counterpart(&key, &as_text(&value), to)?.into(), value)),
        };
        self.config = std::mem::take(&mut self.config).into_iter().filter_map(carried).collect();
    }

    pub fn unset(&mut self, setting: &str) {
        let is_meant = |key: &str| key == setting || (setting == "assignor" && [PROTOCOL, STRATEGY].contains(&key));
        self.fields.shift_remove(setting);
        self.config.retain(|key, _| !is_meant(key));
    }

    /// Each setting and its value, as [`Variant::set`] takes them.
    pub fn settings(&self) -> Vec<(String, String)> {
        let assignor = self.assignor();
        let is_covered = |key: &str| assignor.is_some() && [PROTOCOL, STRATEGY].contains(&key);
        let others = self.fields.iter().chain(&self.config).filter(|(key, _)| !is_covered(key));
        let others = others.map(|(key, value)| (key.clone(), as_typed(key, value)));
        assignor.map(|name| ("assignor".into(), name.into())).into_iter().chain(others).collect()
    }

    fn assignor(&self) -> Option<&'static str> {
        match self.config.get(STRATEGY) {
            Some(strategy) => spelling::position(strategy.as_str()?, &ASSIGNORS).map(|place| ASSIGNORS[place]),
            None => self.is_kip_848()?.then_some("kip-848"),
        }
    }

    pub(super) fn names_assignor(&self) -> bool {
        [PROTOCOL, STRATEGY, "group.remote.assignor"].iter().any(|key| self.config.contains_key(*key))
    }

    /// Whether it is called only by its number, as in a scenario whose names were replaced.
    pub fn is_nameless(&self) -> bool {
        self.name.strip_prefix("variant ").is_some_and(|number| number.parse::<usize>().is_ok())
    }

    /// None if it leaves the protocol as it is.
    pub(super) fn is_kip_848(&self) -> Option<bool> {
        Some(self.config.get(PROTOCOL)?.as_str()?.trim().eq_ignore_ascii_case("consumer"))
    }
}
