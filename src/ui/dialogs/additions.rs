//! Adding things: a topic, a producer, a group, or one record.

use crate::state::Setting;
use crate::ui::Snapshot;
use crate::ui::controls::Section;
use crate::ui::fields::{Ask, Form, Select, ask, one_of};
use crate::{t, words};
use offsetlab_sim::config::GroupType;
use offsetlab_sim::msg;
use offsetlab_sim::protocol::SenderId;
use offsetlab_sim::scenario::{Action, Entry, Field};
use offsetlab_sim::view::EventKind;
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
        ask(Field::Name, unused("payments", topics.iter())),
        ask(Field::Partitions, 3),
        ask(Field::ReplicationFactor, picture.broker_count.min(3)),
    ];
    let producer = vec![
        ask(Field::Name, unused("shop", picture.producers.iter().map(|producer| &producer.name))),
        one_of(Field::Topic, topics.iter().rev()),
        ask(Field::Rate, 2),
        ask(Field::Keys, 100),
    ];
    let group = vec![
        ask(Field::Name, unused("audit", picture.groups.iter().map(|group| &group.1))),
        ask(Field::Topics, topics[..topics.len().min(4)].join(", ")),
        ask(Field::Consumers, 1),
    ];
    html! {
        <>
            <h3>{t!("kind.topic")}</h3>
            <Form snapshot={snapshot.clone()} message="add.topic" entry={Entry::from(Action::AddTopic)} asks={topic} />
            <h3>{t!("kind.producer")}</h3>
            <Form snapshot={snapshot.clone()} message="add.producer" entry={Entry::from(Action::AddProducer)} asks={producer} />
            <h3>{t!("kind.group")}</h3>
            <AddGroup snapshot={snapshot.clone()} asks={group} />
        </>
    }
}

/// `asks` are what a group of either type needs.
#[autoprops]
#[component]
fn AddGroup(snapshot: &Snapshot, asks: &Vec<Ask>) -> Html {
    let chosen = use_state(|| GroupType::NAMES[0]);
    let (name, group_type) = *chosen;
    let onchange = Callback::from(move |value: String| {
        chosen.set(GroupType::NAMES.into_iter().find(|known| known.0 == value).unwrap_or(*chosen));
    });
    let about = |group_type| match group_type {
        GroupType::Consumer => msg!("add.consumer_group"),
        GroupType::Share => msg!("add.share_group"),
    };
    let choices = GroupType::NAMES.map(|(name, group_type)| (name.into(), words::text(&about(group_type)))).to_vec();
    let (entry, reset) = match group_type {
        GroupType::Consumer => {
            (Entry::from(Action::AddGroup), one_of(Setting::Key("auto.offset.reset"), ["earliest", "latest", "none"]))
        }
        GroupType::Share => (
            Action::AddGroup.with(Field::Type, name),
            one_of(Setting::Key("share.auto.offset.reset"), ["earliest", "latest"]),
        ),
    };
    html! {
        <>
            <div class="setting">
                <label><span>{t!("add.group_type")}</span><Select name="type" value={name} {choices} {onchange} /></label>
                <p class="hint">{words::detail(&about(group_type))}</p>
            </div>
            <Form snapshot={snapshot.clone()} message="add.group" {entry} asks={[asks.clone(), vec![reset]].concat()} />
        </>
    }
}

#[autoprops]
#[component]
pub fn SendKey(snapshot: &Snapshot, producer: &SenderId) -> Html {
    let producer = *producer;
    let state = snapshot.read();
    let settings = state.run.settings(Subject::Producer(producer));
    let produce = || Action::Produce.with(Field::Producer, settings[Field::Name.name()].clone());
    let sent = state.run.events().rfind(|event| event.kind == EventKind::Produced);
    // What was sent before it opened is no answer to this form.
    let earlier = use_state(|| sent.cloned());
    let sent = sent.filter(|&sent| Some(sent) != earlier.as_ref());
    let form = |message, entry, asks| html! { <Form snapshot={snapshot.clone()} {message} {entry} {asks} /> };
    let key = || vec![ask(Field::Key, "user_123")];
    html! {
        <>
            {form("do.send", produce(), key())}
            <div class="result" role="status">
                if let Some(sent) = sent {
                    <strong>{words::text(&sent.message)}</strong>
                    <p>{words::detail(&sent.message)}</p>
                }
            </div>
            if state.is_full() {
                <Section title={t!("do.more")}>
                    {form("do.burst", produce(), vec![ask(Field::Count, 100), ask(Field::Partition, "")])}
                    {form("do.tombstone", produce().with(Field::Tombstone, true), key())}
                </Section>
            }
        </>
    }
}
