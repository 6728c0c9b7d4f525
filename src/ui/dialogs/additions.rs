//! Adding things: a topic, a producer, a group, or one record.

use crate::state::Action;
use crate::ui::Snapshot;
use crate::ui::controls::Section;
use crate::ui::fields::{Ask, Form, ask};
use crate::{t, words};
use offsetlab_sim::view::Subject;
use yew::prelude::*;
use yew_autoprops::autoprops;

fn unused<'a>(stem: &str, taken: impl Iterator<Item = &'a String>) -> String {
    let taken: Vec<_> = taken.collect();
    let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}{number}")));
    names.find(|name| !taken.contains(&name)).unwrap_or_default()
}

#[autoprops]
#[component]
pub fn Add(snapshot: &Snapshot) -> Html {
    // As of when it opened, so that no field changes under the cursor.
    let picture = use_state(|| snapshot.read().run.picture(None));
    let topics: Vec<String> = picture.topics.iter().map(|topic| topic.name.clone()).collect();
    let topic = vec![
        ask("name", unused("payments", topics.iter())),
        ask("partitions", 3),
        ask("replication_factor", picture.broker_count.min(3)),
    ];
    let producer = vec![
        ask("name", unused("shop", picture.producers.iter().map(|producer| &producer.name))),
        Ask::OneOf("topic", topics.iter().rev().cloned().collect()),
        ask("rate", 2),
        ask("keys", 100),
    ];
    let group = vec![
        ask("name", unused("audit", picture.groups.iter().map(|group| &group.1))),
        ask("topics", topics[..topics.len().min(4)].join(", ")),
        ask("consumers", 1),
        Ask::OneOf("auto.offset.reset", ["earliest", "latest", "none"].map(String::from).into()),
    ];
    html! {
        <>
            <h3>{t!("kind.topic")}</h3>
            <Form snapshot={snapshot.clone()} message="add.topic" action={Action::AddTopic {}} asks={topic} />
            <h3>{t!("kind.producer")}</h3>
            <Form snapshot={snapshot.clone()} message="add.producer" action={Action::AddProducer {}} asks={producer} />
            <h3>{t!("kind.group")}</h3>
            <Form snapshot={snapshot.clone()} message="add.group" action={Action::AddGroup {}} asks={group} />
        </>
    }
}

#[autoprops]
#[component]
pub fn SendKey(snapshot: &Snapshot, producer: usize) -> Html {
    let state = snapshot.read();
    let settings = state.run.settings(Subject::Producer(producer));
    let producer = || settings["name"].as_str().unwrap_or_default().to_owned();
    let sent = state.run.events().rfind(|event| ["event.key_sent", "event.produced"].contains(&event.message.key));
    let form = |message, action, asks| html! { <Form snapshot={snapshot.clone()} {message} {action} {asks} /> };
    let key = || vec![ask("key", "user_123")];
    html! {
        <>
            {form("do.send", Action::Produce { producer: producer() }, key())}
            <div class="result" role="status">
                if let Some(sent) = sent {
                    <strong>{words::text(&sent.message)}</strong>
                    <p>{words::detail(&sent.message)}</p>
                }
            </div>
            if state.is_full() {
                <Section title={t!("do.more")}>
                    {form("do.burst", Action::Burst { producer: producer() }, vec![ask("count", 100), ask("partition", "")])}
                    {form("do.tombstone", Action::Tombstone { producer: producer(), tombstone: true }, key())}
                </Section>
            }
        </>
    }
}
