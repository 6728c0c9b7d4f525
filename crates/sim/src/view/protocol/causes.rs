//! The events of the log that explain messages, or their absence, in a way that the trace itself does not.

use super::{Entry, Names, What};
use crate::message::Arg;
use crate::protocol::{ConsumerId, GroupId};
use crate::view::{Event, Tone};
use std::collections::BTreeMap;

const OF_A_GROUP: [&str; 5] =
    ["event.poll_overdue", "event.poll_overdue_static", "event.failed", "event.thawed", "event.zombie"];
const OF_THE_CLUSTER: [&str; 3] = ["event.broker_crashed", "event.broker_stopped", "event.partitions_added"];

pub(super) fn entries<'a>(events: impl Iterator<Item = &'a Event>, group: GroupId, names: &Names) -> Vec<Entry> {
    let ids: BTreeMap<&str, ConsumerId> = names.consumers.iter().map(|(&id, (_, name))| (&**name, id)).collect();
    let mut entries = Vec::new();
    for event in events.filter(|event| event.group.is_none_or(|theirs| theirs == group)) {
        let life: Option<fn(ConsumerId) -> What> = match event.message.key {
            "event.started" => Some(|consumer| What::Started { consumer }),
            "event.crashed" | "event.closed" | "event.closed_static" => Some(|consumer| What::Ended { consumer }),
            _ => None,
        };
        if !is_cause(event) && life.is_none() {
            continue;
        }
        let consumers: Vec<ConsumerId> = match event.message.arg("who") {
            Some(Arg::List(who)) => who.iter().filter_map(|name| ids.get(&**name).copied()).collect(),
            _ => Vec::new(),
        };
        let cause =
            is_cause(event).then(|| What::Event { message: event.message.clone(), consumers: consumers.clone() });
        let lives = consumers.iter().filter_map(|&consumer| Some(life?(consumer)));
        entries.extend(cause.into_iter().chain(lives).map(|what| Entry { at: event.at, what }));
    }
    entries
}

fn is_cause(Event { group, tone, message, .. }: &Event) -> bool {
    match group {
        Some(_) => *tone == Tone::Action || OF_A_GROUP.contains(&message.key),
        None => OF_THE_CLUSTER.contains(&message.key),
    }
}
