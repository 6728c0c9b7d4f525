//! What to tell someone whose name or key is not known where they wrote it.

use super::error::Problem;
use super::fields::Node;
use super::format;
use crate::config::{Client, Dialect, Scope};
use crate::message::{Arg, Message};
use crate::{msg, spelling};

/// Each kind of Kafka key, and the message that names the table whose `config` takes it.
const HOMES: [(Scope, &str); 5] = [
    (Scope::Consumer, "error.of_group"),
    (Scope::Share, "error.of_share_group"),
    (Scope::Producer, "error.of_producer"),
    (Scope::Topic, "error.of_topic"),
    (Scope::Broker, "error.of_cluster"),
];

/// Adds “did you mean” to a complaint about a name, if a known one is close.
pub(super) fn suggest(complaint: &Message, name: &str, known: &[&str]) -> Option<Message> {
    let nearest = spelling::nearest(name, known)?;
    Some(msg!("error.did_you_mean", complaint = complaint.clone(), nearest = nearest))
}

pub(super) fn unknown_field(name: &str, known: &[&str]) -> Message {
    let complaint = msg!("error.unknown_field", name = name);
    suggest(&complaint, name, known)
        .unwrap_or_else(|| msg!("error.known_fields", complaint = complaint, names = known.join(", ")))
}

/// For a topic, group, producer or consumer, of which there may be thousands or none.
pub(super) fn unknown_name(complaint: Message, name: &str, known: &[&str]) -> Message {
    if known.is_empty() {
        return complaint;
    }
    let names = || Arg::List(known.iter().map(|&name| name.into()).collect());
    suggest(&complaint, name, known)
        .unwrap_or_else(|| msg!("error.known_names", complaint = complaint, names = names()))
}

/// For a key in a `config` table.
pub(super) fn unknown_key(key: &str, dialect: Dialect) -> Message {
    let scope = dialect.scope;
    let fields = match scope {
        Scope::Consumer | Scope::Share => format::CONSUMER,
        Scope::Producer => format::PRODUCER,
        Scope::Topic => format::TOPIC,
        Scope::Broker => &[],
    };
    if fields.iter().any(|field| field.name() == key) {
        return msg!("error.misplaced_field", name = key);
    }
    if scope == Scope::Consumer && Scope::Share.key(key).is_some() {
        return msg!("error.only_share_groups", name = key);
    }
    let owns = |&&(_, client): &&(&str, Client)| scope.of(client).accepted_names().any(|name| name == key);
    if let Some(&(client, _)) = Client::NAMES.iter().find(owns).filter(|_| where_it_belongs(key).is_none()) {
        return msg!("error.other_client", key = key, client = client);
    }
    let complaint = msg!("error.unknown_key", key = key);
    let real: Vec<&str> = dialect.accepted_names().collect();
    let is_respelt = real.iter().any(|known| spelling::is_same(known, key));
    let elsewhere = if is_respelt { None } else { where_it_belongs(key) };
    elsewhere.or_else(|| suggest(&complaint, key, &real)).unwrap_or_else(|| {
        let modelled: Vec<&str> = scope.keys().iter().filter_map(|key| dialect.names(key.name).next()).collect();
        msg!("error.known_keys", complaint = complaint, names = modelled.join(", "))
    })
}

/// For a field that is really one of Kafka's keys. TOML reads a dotted one as tables under its first word.
pub(super) fn misplaced(field: &str, node: &Node) -> Option<Problem> {
    let first = node.dotted_entries().ok().and_then(|entries| entries.into_iter().next());
    let (key, leaf) =
        first.map_or_else(|| (field.into(), node.clone()), |(rest, leaf)| (format!("{field}.{rest}"), leaf));
    where_it_belongs(key.strip_prefix("config.").unwrap_or(&key)).map(|cause| leaf.problem(cause))
}

fn where_it_belongs(typed: &str) -> Option<Message> {
    if spelling::is_same(typed, "assignor") {
        return Some(msg!("error.assignor_field"));
    }
    if spelling::is_same(typed, "group.id") {
        return Some(msg!("error.group_id"));
    }
    let key = HOMES.iter().flat_map(|(scope, _)| scope.real_keys()).find(|key| spelling::is_same(key, typed))?;
    // Where the model acts on a key, the tables that would only ignore it are not worth naming.
    let is_modelled = HOMES.iter().any(|(scope, _)| scope.key(key).is_some());
    let takes =
        |scope: Scope| if is_modelled { scope.key(key).is_some() } else { scope.real_keys().any(|real| real == key) };
    let is_named = |scope: Scope| takes(scope) && !(scope == Scope::Share && takes(Scope::Consumer));
    let homes = HOMES.into_iter().filter(|&(scope, _)| is_named(scope)).map(|(_, table)| msg!(table));
    let table = homes.reduce(|one, other| msg!("error.either", one = one, other = other))?;
    Some(msg!("error.misplaced_key", key = key, table = table))
}
