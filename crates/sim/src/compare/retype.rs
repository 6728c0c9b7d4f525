//! A scenario with one group turned into a group of the other type, and what that has cost it.

use super::prune::action_of;
use super::reseat::reseat;
use super::settings::{Table, chosen, flattened};
use crate::config::{Client, CommitStyle, GroupType, Pattern, counterpart, is_group_key, name_of};
use crate::scenario::properties::as_text;
use crate::scenario::{Action, Field, format};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// What a reader has to be told.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Changes {
    /// Fields and keys, as the scenario spells them.
    pub settings_left_out: BTreeSet<String>,
    pub actions_left_out: BTreeSet<&'static str>,
    /// Whether `topics` has taken the place of `pattern` or `assign`.
    pub names_topics: bool,
    /// Whether the members begin with other partitions than the scenario gives them.
    pub is_reseated: bool,
}

/// Whom a table's settings are for.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Group,
    Member,
}

struct Retyping {
    to: GroupType,
    /// All that the scenario declares or adds.
    topics: Vec<String>,
    changes: Changes,
}

/// None if the group has that type already.
pub(super) fn retype(document: &mut Value, group: &str, to: GroupType) -> Option<Changes> {
    let items = |list: &str| document[list].as_array().into_iter().flatten();
    let added = items("timeline").map(|entry| &entry[Action::AddTopic.name()]);
    let topics = items("topics").chain(added).filter_map(|topic| Some(topic["name"].as_str()?.trim().into()));
    let mut retyping = Retyping { to, topics: topics.collect(), changes: Changes::default() };

    let mut tables = document.get_mut("groups").and_then(Value::as_array_mut).into_iter().flatten();
    // The client that its tables are written for, while the group of that name is of the other type.
    let mut client = tables.find(|table| table["name"] == group).and_then(|table| retyping.declare(table));
    let mut is_retyped = client.is_some();
    let stays = |entry: &mut Value| {
        let name = action_of(entry).map(|(name, _)| name);
        let Some(&action) = Action::ALL.iter().find(|action| Some(action.name()) == name) else { return true };
        let body = &mut entry[action.name()];
        if action == Action::AddGroup && body["name"] == group {
            client = retyping.declare(body);
            is_retyped |= client.is_some();
        } else if let Some(client) = client.as_mut().filter(|_| body["group"] == group) {
            return retyping.act(action, body, client);
        }
        true
    };
    if let Some(timeline) = document.get_mut("timeline").and_then(Value::as_array_mut) {
        timeline.retain_mut(stays);
    }
    is_retyped.then_some(retyping.changes)
}

impl Retyping {
    fn declare(&mut self, table: &mut Value) -> Option<Client> {
        let from = chosen(&GroupType::NAMES, table.get(Field::Type.name())).unwrap_or_default();
        if from == self.to {
            return None;
        }
        let client = self.carry(table, Reach::Group, Client::default());
        table[Field::Type.name()] = name_of(&GroupType::NAMES, self.to).into();
        // What a client does unasked is part of the workload too.
        let dialect = from.scope().of(client);
        for key in dialect.scope.keys().iter().filter(|key| dialect.default(key.name) != key.default) {
            let usual = dialect.default(key.name);
            if let Some(own) = counterpart(key.name, usual, self.to).filter(|own| is_group_key(own))
                && table["config"].get(own).is_none()
            {
                table["config"][own] = usual.into();
            }
        }
        for member in table.get_mut("consumers").and_then(Value::as_array_mut).into_iter().flatten() {
            self.carry(member, Reach::Member, client);
        }
        self.changes.is_reseated |= reseat(table, self.to);
        Some(client)
    }

    /// Says whether the action can stay.
    fn act(&mut self, action: Action, body: &mut Value, client: &mut Client) -> bool {
        match action {
            _ if self.to == GroupType::Share && action.why_not_in_share_group().is_some() => {
                self.changes.actions_left_out.insert(action.name());
                return false;
            }
            Action::AddConsumer | Action::ConfigureConsumer => _ = self.carry(body, Reach::Member, *client),
            Action::ConfigureGroup | Action::RollingRestart => *client = self.carry(body, Reach::Group, *client),
            _ => {}
        }
        true
    }

    /// Returns the client that the table was written for.
    fn carry(&mut self, table: &mut Value, reach: Reach, inherited: Client) -> Client {
        let client = chosen(&Client::NAMES, table.get(Field::Client.name())).unwrap_or(inherited);
        let Some(table) = table.as_object_mut() else { return client };
        for &field in format::CONSUMER {
            let Some(mut value) = table.shift_remove(field.name()) else { continue };
            let carried = match field {
                Field::Topics | Field::ProcessTime | Field::OnError => Some((field, value)),
                Field::Pattern | Field::Assign => Some((Field::Topics, self.topics_of(field, &value))),
                Field::Commit => match chosen(&CommitStyle::NAMES, Some(&value)) {
                    Some(style) if !style.suits_share_group() => {
                        self.leave_out(field.name(), &value);
                        Some((field, "auto".into()))
                    }
                    _ => Some((field, value)),
                },
                Field::Retry => {
                    let pause = value.as_object_mut().and_then(|retry| retry.shift_remove("pause"));
                    self.leave_out("retry.pause", &pause.unwrap_or_default());
                    Some((field, value))
                }
                Field::Config => Some((field, self.keys_of(&value, reach, client).into())),
                Field::Client if client == Client::Java => None,
                _ => {
                    self.leave_out(field.name(), &value);
                    None
                }
            };
            table.extend(carried.map(|(field, value)| (field.name().into(), value)));
        }
        client
    }

    fn topics_of(&mut self, field: Field, value: &Value) -> Value {
        self.changes.names_topics = true;
        let pattern =
            value.as_str().filter(|_| field == Field::Pattern).and_then(|text| Pattern::new(text.trim()).ok());
        match pattern {
            Some(pattern) => {
                BTreeSet::from_iter(&self.topics).into_iter().filter(|t| pattern.matches(t)).cloned().collect()
            }
            None => flattened(value).into_iter().map(|(topic, _)| topic).collect(),
        }
    }

    /// Keys that the model ignores go without a word, since they decide no figure.
    fn keys_of(&mut self, config: &Value, reach: Reach, client: Client) -> Table {
        let from = match self.to {
            GroupType::Share => GroupType::Consumer,
            GroupType::Consumer => GroupType::Share,
        };
        let mut carried = Table::new();
        for (name, written) in flattened(config) {
            let Some((key, value)) = from.scope().of(client).setting(&name, &as_text(&written)) else { continue };
            match counterpart(key, &value, self.to).filter(|own| reach == Reach::Group || !is_group_key(own)) {
                Some(own) => _ = carried.insert(own.into(), value.into()),
                None => _ = self.changes.settings_left_out.insert(format!("{name} = {}", as_text(&written))),
            }
        }
        carried
    }

    /// A field that only says “no” is no loss.
    fn leave_out(&mut self, name: &str, value: &Value) {
        if ![json!(null), json!(false), json!(0), json!(""), json!("-")].contains(value) {
            self.changes.settings_left_out.insert(format!("{name} = {}", as_text(value)));
        }
    }
}
