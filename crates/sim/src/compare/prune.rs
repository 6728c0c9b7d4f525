//! A scenario cut down to what can affect one group, so that comparing each of many groups costs only its own share.

use super::Variant;
use super::settings::flattened;
use crate::Scenario;
use crate::config::{DEAD_LETTER_TOPIC, Pattern};
use crate::scenario::Action;
use crate::scenario::properties::as_text;
use serde_json::Value;
use std::collections::BTreeSet;

/// What a declaration or an action is about.
#[derive(Clone, Copy, PartialEq)]
enum Subject<'a> {
    Group(&'a str),
    Producer(&'a str),
    Topic(&'a str),
    Cluster,
}

/// `holder` is the list or the action that the table stands under.
fn subject<'a>(holder: &str, table: &'a Value) -> Subject<'a> {
    let text = |field: &str| table[field].as_str().map(str::trim);
    let named = |kind: &str| text("name").filter(|_| holder.contains(kind));
    (text("group").or(named("group")).map(Subject::Group))
        .or(text("producer").or(named("producer")).map(Subject::Producer))
        .or(text("topic").or(named("topic")).map(Subject::Topic))
        .unwrap_or(Subject::Cluster)
}

/// A timeline entry's action and its table.
pub(super) fn action_of(entry: &Value) -> Option<(&str, &Value)> {
    entry.as_object()?.iter().find(|(key, _)| *key != "at").map(|(action, table)| (action.as_str(), table))
}

/// Where the brokers write what a share group archives.
fn dead_letter_topic(table: &Value) -> Option<String> {
    Some(as_text(flattened(&table["config"]).get(DEAD_LETTER_TOPIC)?).trim().into())
}

const LISTS: [&str; 3] = ["topics", "producers", "groups"];

fn tables(document: &Value) -> Vec<(Subject<'_>, &Value)> {
    let items = |list: &'static str| document[list].as_array().into_iter().flatten();
    let declared = LISTS.into_iter().flat_map(|list| items(list).map(move |table| (list, table)));
    let tables = declared.chain(items("timeline").filter_map(action_of));
    tables.map(|(holder, table)| (subject(holder, table), table)).collect()
}

/// The groups, producers and topics that matter. It errs towards too many.
#[derive(Default)]
struct Needed {
    groups: BTreeSet<String>,
    producers: BTreeSet<String>,
    topics: BTreeSet<String>,
    patterns: Vec<Pattern>,
}

impl Needed {
    fn includes(&self, subject: Subject) -> bool {
        match subject {
            Subject::Group(name) => self.groups.contains(name),
            Subject::Producer(name) => self.producers.contains(name),
            Subject::Topic(name) => self.has_topic(name),
            Subject::Cluster => true,
        }
    }

    fn has_topic(&self, name: &str) -> bool {
        self.topics.contains(name) || self.patterns.iter().any(|pattern| pattern.matches(name))
    }

    /// Adds the topics that a table, or a member listed in it, mentions.
    fn add_topics_of(&mut self, table: &Value) {
        let listed = table["topics"].as_array().into_iter().flatten();
        let named = listed.chain([&table["topic"], &table["output_topic"]]).filter_map(Value::as_str);
        let keyed = ["assign", "committed"].into_iter().flat_map(|field| flattened(&table[field]));
        self.topics.extend(named.map(String::from).chain(keyed.map(|(topic, _)| topic)).map(|name| name.trim().into()));
        self.topics.extend(dead_letter_topic(table));
        let pattern = table["pattern"].as_str().and_then(|text| Pattern::new(text.trim()).ok());
        self.patterns.extend(pattern.filter(|pattern| !self.patterns.contains(pattern)));
        table["consumers"].as_array().into_iter().flatten().for_each(|member| self.add_topics_of(member));
    }

    fn is_written_by(&self, subject: Subject, table: &Value) -> bool {
        let writes = |table: &Value, field: &str| table[field].as_str().is_some_and(|name| self.has_topic(name.trim()));
        let members = || table["consumers"].as_array().into_iter().flatten().chain([table]);
        // A dead-letter topic is named after what the group reads, which may be said in another table.
        let may_read_dead_letters = || !self.patterns.is_empty() || self.topics.iter().any(|t| t.ends_with(".dlq"));
        let has_dead_letters = |table: &Value| table.get("on_error").is_some() && may_read_dead_letters();
        match subject {
            Subject::Producer(_) => writes(table, "topic"),
            Subject::Group(_) => {
                members().any(|table| writes(table, "output_topic") || has_dead_letters(table))
                    || dead_letter_topic(table).is_some_and(|name| self.has_topic(&name))
            }
            Subject::Topic(_) | Subject::Cluster => false,
        }
    }

    fn grow(&mut self, tables: &[(Subject, &Value)]) {
        let size = |needed: &Self| needed.groups.len() + needed.producers.len();
        loop {
            let before = size(self);
            for &(subject, table) in tables {
                if self.includes(subject) {
                    self.add_topics_of(table);
                }
            }
            for &(subject, table) in tables {
                match subject {
                    _ if !self.is_written_by(subject, table) => {}
                    Subject::Group(name) => _ = self.groups.insert(name.into()),
                    Subject::Producer(name) => _ = self.producers.insert(name.into()),
                    Subject::Topic(_) | Subject::Cluster => {}
                }
            }
            if size(self) == before {
                return;
            }
        }
    }
}

/// With one broker, the group does in it exactly what it does in the whole scenario. With more, a follower fetches
/// all topics together, so the traffic that is left out could have held a record up by a few milliseconds.
pub(super) fn pruned(scenario: &Scenario, group: &str, variants: &[Variant]) -> Scenario {
    if scenario.group_names().len() == 1 {
        return scenario.clone();
    }
    let whole = scenario.document();
    let mut needed = Needed { groups: [group.into()].into(), ..Needed::default() };
    variants.iter().for_each(|variant| needed.add_topics_of(&variant.to_table()));
    needed.grow(&tables(whole));
    // Where a topic's replicas go depends on the topics before it.
    let keeps_topics = scenario.plan().cluster.brokers > 1;
    let stays = |holder: &str, table: &Value| match subject(holder, table) {
        _ if holder == Action::Expect.name() => false,
        Subject::Topic(_) if keeps_topics => true,
        subject => needed.includes(subject),
    };
    let kept = |(field, value): (&String, &Value)| {
        let items = || value.as_array().into_iter().flatten();
        let value = match field.as_str() {
            "steps" | "variants" => return None,
            "timeline" => {
                let stays = |entry: &&Value| action_of(entry).is_some_and(|(action, table)| stays(action, table));
                items().filter(stays).cloned().collect()
            }
            list if LISTS.contains(&list) => items().filter(|table| stays(list, table)).cloned().collect(),
            _ => value.clone(),
        };
        Some((field.clone(), value))
    };
    let document = whole.as_object().into_iter().flatten().filter_map(kept).collect();
    Scenario::from_document(&document).unwrap_or_else(|_| scenario.clone())
}
