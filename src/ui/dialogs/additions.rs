//! Adding things: a topic, a producer, a group, or one record.

use super::Content;
use crate::state::State;
use crate::ui::forms::{Ask, action_form, ask};
use crate::ui::{div, text, when, with};
use crate::{t, words};
use offsetlab_sim::view::Subject;
use serde_json::json;
use yew::Html;

fn unused(stem: &str, taken: &[&String]) -> String {
    let names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}{number}")));
    names.into_iter().find(|name| !taken.contains(&name)).unwrap_or_default()
}

pub fn add(state: &State) -> Content {
    let picture = state.run.picture(None);
    let topics: Vec<&String> = picture.topics.iter().map(|topic| &topic.name).collect();
    let groups: Vec<&String> = picture.groups.iter().map(|group| &group.1).collect();
    let producers: Vec<&String> = picture.producers.iter().map(|producer| &producer.name).collect();
    let one_of = |field, values: &[&str]| Ask::OneOf(field, values.iter().map(|&value| value.into()).collect());
    let names: Vec<&str> = topics.iter().rev().map(|name| name.as_str()).collect();
    let form = |label, action, asks| action_form(state, label, action, json!({}), asks);
    let copies = picture.broker_count.min(3).to_string();
    let body = vec![
        text("h3", "", t!("kind.topic")),
        form(
            "add.topic",
            "add_topic",
            vec![ask("name", &unused("payments", &topics)), ask("partitions", "3"), ask("replication_factor", &copies)],
        ),
        text("h3", "", t!("kind.producer")),
        form(
            "add.producer",
            "add_producer",
            vec![
                ask("name", &unused("shop", &producers)),
                one_of("topic", &names),
                ask("rate", "2"),
                ask("keys", "100"),
            ],
        ),
        text("h3", "", t!("kind.group")),
        form(
            "add.group",
            "add_group",
            vec![
                ask("name", &unused("audit", &groups)),
                ask("topics", &names.iter().rev().take(4).copied().collect::<Vec<_>>().join(", ")),
                ask("consumers", "1"),
                one_of("auto.offset.reset", &["earliest", "latest", "none"]),
            ],
        ),
    ];
    Some((t!("add.title"), body))
}

pub fn send_key(state: &State, producer: usize) -> Content {
    let name = state.run.settings(Subject::Producer(producer))["name"].as_str()?.to_owned();
    let sent = state.run.events().rfind(|event| ["event.key_sent", "event.produced"].contains(&event.message.key));
    let result =
        sent.map(|sent| [text("strong", "", words::text(&sent.message)), text("p", "", words::detail(&sent.message))]);
    let form = |label, fixed| action_form(state, label, "produce", fixed, vec![ask("key", "user_123")]);
    let body: Vec<Html> = vec![
        form("do.send", json!({ "producer": name })),
        with(div("result", result.into_iter().flatten()), &[("role", "status")]),
        when(state.is_full(), || {
            crate::ui::forms::section(
                "do.more",
                false,
                [
                    action_form(
                        state,
                        "do.burst",
                        "produce",
                        json!({ "producer": name }),
                        vec![ask("count", "100"), ask("partition", "")],
                    ),
                    form("do.tombstone", json!({ "producer": name, "tombstone": true })),
                ],
            )
        }),
    ];
    Some((t!("producer.send_from", name = name), body))
}
