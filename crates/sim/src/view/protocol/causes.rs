//! The events of the log that explain messages, or their absence, in a way that the trace itself does not.

use super::{Entry, Names, What};
use crate::message::Arg;
use crate::protocol::{ConsumerId, GroupId};
use crate::view::{Event, EventKind, Tone};
use std::collections::BTreeMap;

pub(super) fn entries<'a>(events: impl Iterator<Item = &'a Event>, group: GroupId, names: &Names) -> Vec<Entry> {
    let ids: BTreeMap<&str, ConsumerId> = names.consumers.iter().map(|(&id, (_, name))| (&**name, id)).collect();
    let mut entries = Vec::new();
    for event in events.filter(|event| event.group.is_none_or(|theirs| theirs == group)) {
        let life: Option<fn(ConsumerId) -> What> = match event.kind {
            EventKind::ConsumerStarted => Some(|consumer| What::Started { consumer }),
            EventKind::ConsumerCrashed | EventKind::ConsumerClosed => Some(|consumer| What::Ended { consumer }),
            _ => None,
        };
        if !is_cause(event) && life.is_none() {
            continue;
        }
        let consumers: Vec<ConsumerId> = match event.message.arg("who") {
            Some(Arg::List(who)) => who.iter().filter_map(|name| ids.get(&**name).copied()).collect(),
            _ => Vec::new(),
        };
        let cause = is_cause(event).then(|| What::Event {
            kind: event.kind,
            message: event.message.clone(),
            consumers: consumers.clone(),
        });
        let lives = consumers.iter().filter_map(|&consumer| Some(life?(consumer)));
        entries.extend(cause.into_iter().chain(lives).map(|what| Entry { at: event.at, what }));
    }
    entries
}

fn is_cause(event: &Event) -> bool {
    event.kind == EventKind::Disturbance || (event.group.is_some() && event.tone == Tone::Action)
}
