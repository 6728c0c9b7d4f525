//! What a field of a form or of a list of settings fills in.

use offsetlab_sim::scenario::{Entry, Field};
use offsetlab_sim::time::{format_duration, parse_clock};
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Field(Field),
    /// One of Kafka's own keys.
    Key(&'static str),
    Within(Subfield),
    /// Of a profile, by its place in the list.
    Point(usize, Coordinate),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinate {
    At,
    Rate,
}

impl Coordinate {
    pub fn name(self) -> &'static str {
        match self {
            Self::At => "at",
            Self::Rate => "rate",
        }
    }
}

/// An entry of a field that holds a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subfield {
    Attempts,
    Backoff,
    Multiplier,
    Pause,
    P50,
    P99,
    Lag,
    Min,
    Max,
    Every,
    Cooldown,
}

impl Subfield {
    /// The field, and the name within it.
    pub fn path(self) -> (Field, &'static str) {
        match self {
            Self::Attempts => (Field::Retry, "attempts"),
            Self::Backoff => (Field::Retry, "backoff"),
            Self::Multiplier => (Field::Retry, "multiplier"),
            Self::Pause => (Field::Retry, "pause"),
            Self::P50 => (Field::ProcessTime, "p50"),
            Self::P99 => (Field::ProcessTime, "p99"),
            Self::Lag => (Field::Autoscale, "lag"),
            Self::Min => (Field::Autoscale, "min"),
            Self::Max => (Field::Autoscale, "max"),
            Self::Every => (Field::Autoscale, "every"),
            Self::Cooldown => (Field::Autoscale, "cooldown"),
        }
    }
}

impl From<Field> for Setting {
    fn from(field: Field) -> Self {
        Self::Field(field)
    }
}

impl Setting {
    pub fn name(self) -> &'static str {
        match self {
            Self::Field(field) => field.name(),
            Self::Key(key) => key,
            Self::Within(subfield) => subfield.path().1,
            Self::Point(_, coordinate) => coordinate.name(),
        }
    }

    /// The field that it is only a part of.
    pub(super) fn whole(self) -> Option<Field> {
        match self {
            Self::Field(_) | Self::Key(_) => None,
            Self::Within(subfield) => Some(subfield.path().0),
            Self::Point(..) => Some(Field::Profile),
        }
    }

    /// Adds typed text to an entry, as the kind of value that the scenario format expects there.
    pub(super) fn fill(self, entry: Entry, text: &str) -> Entry {
        match self {
            Self::Field(field) => entry.with(field, typed(field, text)),
            Self::Key(key) => entry.with_key(key, text),
            Self::Within(subfield) => {
                let (field, name) = subfield.path();
                let mut table = entry.get(field).filter(|table| table.is_object()).cloned().unwrap_or_default();
                table[name] = typed(field, text);
                entry.with(field, table)
            }
            Self::Point(index, coordinate) => {
                let mut points = entry.get(Field::Profile).cloned().unwrap_or_default();
                if let Some(point) = points.get_mut(index) {
                    let reading = parse_clock(text).filter(|_| coordinate == Coordinate::At);
                    point[coordinate.name()] =
                        reading.map_or_else(|| typed(Field::Profile, text), |at| format_duration(at).into());
                }
                entry.with(Field::Profile, points)
            }
        }
    }
}

fn typed(field: Field, text: &str) -> Value {
    match field {
        Field::Topics => text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect(),
        Field::Key => text.into(),
        Field::Slo | Field::Renew if text.trim().is_empty() => "-".into(),
        Field::Name | Field::Topic | Field::OutputTopic | Field::Pattern => text.trim().into(),
        Field::Assign => places(text).unwrap_or_else(|| text.into()),
        _ => (serde_json::from_str::<Value>(text).ok())
            .filter(|value| value.is_number() || value.is_boolean())
            .unwrap_or_else(|| text.trim().into()),
    }
}

/// `orders-0, orders-1` as an `assign` table.
fn places(text: &str) -> Option<Value> {
    let mut places = BTreeMap::<&str, Vec<u32>>::new();
    for place in text.split([',', ' ']).filter(|place| !place.is_empty()) {
        let (topic, number) = place.rsplit_once('-')?;
        places.entry(topic).or_default().push(number.parse().ok()?);
    }
    (!places.is_empty()).then(|| json!(places))
}

#[cfg(test)]
mod tests {
    use super::*;
    use offsetlab_sim::scenario::Action;
    use serde_json::json;

    #[test]
    fn a_profiles_point_takes_a_reading_of_the_clock() {
        let entry = Action::ConfigureProducer.with(Field::Profile, json!([{ "at": "0s", "rate": 5 }]));
        let filled = Setting::Point(0, Coordinate::At).fill(entry, "1:30");
        assert_eq!(filled.get(Field::Profile), Some(&json!([{ "at": "90s", "rate": 5 }])));
    }
}
