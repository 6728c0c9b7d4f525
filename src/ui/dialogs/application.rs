//! What a consumer's own code chooses beyond its plain fields: what it reads, its retries and its pauses.

use super::setting::{Subfields, as_text, choices_of, dialect, is_shared};
use crate::state::{Intent, Subfield};
use crate::t;
use crate::ui::Snapshot;
use crate::ui::controls::{Button, Section};
use crate::ui::fields::{Form, ask};
use offsetlab_sim::scenario::{Action, Address, Entry, Field};
use offsetlab_sim::view::{ConsumerView, PartId, Subject};
use serde_json::{Value, json};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

pub fn configure(subject: Subject, settings: &Value) -> Entry {
    let action = if matches!(subject, Subject::Group(_)) { Action::ConfigureGroup } else { Action::ConfigureConsumer };
    action.on(Address::of(settings))
}

fn is_sarama(settings: &Value) -> bool {
    settings[Field::Client.name()] == "sarama"
}

/// Only sarama has a session to ignore.
pub fn commits_and_threads(usual: &[Field], settings: &Value) -> Vec<Field> {
    let own = is_sarama(settings).then_some(Field::IgnoresSessionEnd);
    own.into_iter().chain(usual.iter().copied()).collect()
}

#[autoprops]
#[component]
pub fn Retries(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>) -> Html {
    let retry = &settings[Field::Retry.name()];
    let (message, change) = match (retry.is_object(), settings[Field::Client.name()] == "spring") {
        (false, _) if is_shared(settings) => ("do.retry_in_place", json!({})),
        (false, _) => ("do.retry", json!({})),
        (true, false) => ("do.remove_retry", json!("-")),
        (true, true) => ("do.default_retry", json!("-")),
    };
    let mut subfields = vec![Subfield::Attempts, Subfield::Backoff, Subfield::Multiplier];
    subfields.extend((!is_sarama(settings) && !is_shared(settings)).then_some(Subfield::Pause));
    let mut reactions = choices_of(Field::OnError, dialect(*subject, settings)).into_iter();
    let then = reactions.find(|choice| settings[Field::OnError.name()] == choice.0).unwrap_or_default().1;
    html! {
        <Section title={t!("settings.retries")}>
            if retry.is_object() {
                <Subfields snapshot={snapshot.clone()} subject={*subject} {settings} {subfields} />
                <p class="in-force">{t!("settings.after_last_try", then = then)}</p>
            }
            <Form snapshot={snapshot.clone()} {message}
                entry={configure(*subject, settings).with(Field::Retry, change)} />
        </Section>
    }
}

/// As `assign` is typed.
fn places(assign: &Value) -> Option<String> {
    let of_topic = |(topic, numbers): (&String, &Value)| {
        Vec::from_iter(numbers.as_array().into_iter().flatten().map(|number| format!("{topic}-{number}")))
    };
    Some(assign.as_object()?.iter().flat_map(of_topic).collect::<Vec<_>>().join(", "))
}

#[autoprops]
#[component]
pub fn Subscription(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>) -> Html {
    let pattern = settings[Field::Pattern.name()].as_str();
    let assigned = places(&settings[Field::Assign.name()]);
    let topics = as_text(&settings[Field::Topics.name()]);
    // As of when it opened, so that no field changes under the cursor.
    let stem = use_state(|| settings[Field::Topics.name()][0].as_str().unwrap_or_default().to_owned());
    let first_place = format!("{}-0", *stem);
    // A blank answer is left out, which must not turn the action into another.
    let form = |message, entry: Entry, field, initial: &str| {
        let entry = entry.with(field, "");
        let asks = vec![ask(field, initial)];
        html! { <Form snapshot={snapshot.clone()} {message} {entry} {asks} /> }
    };
    let in_force = match (pattern, &assigned) {
        (Some(pattern), _) if topics.is_empty() => t!("settings.matches_nothing", pattern = pattern),
        (Some(pattern), _) => t!("settings.by_pattern", pattern = pattern, topics = &topics),
        (_, Some(assigned)) => t!("settings.by_assign", partitions = assigned),
        (None, None) => t!("settings.by_names", topics = &topics),
    };
    let change = || configure(*subject, settings);
    let matching = format!("{}-eu", *stem);
    // Not any ending at all, which would take in its dead letters.
    let any_suffix = format!("{}(-.*)?", stem.replace('.', "\\."));
    html! {
        <Section title={t!("settings.subscription")}>
            <p class="in-force" role="status">{in_force}</p>
            if !is_sarama(settings) {
                {form("do.subscribe_pattern", change(), Field::Pattern, pattern.unwrap_or(&any_suffix))}
            }
            if pattern.is_some() {
                {form("do.add_matching", Action::AddTopic.with(Field::Partitions, 2), Field::Name, &matching)}
            }
            if matches!(subject, Subject::Group(_)) {
                {form("do.add_assigning", Action::AddConsumer.on(Address::of(settings)), Field::Assign, &first_place)}
            } else {
                {form("do.assign", change(), Field::Assign, assigned.as_ref().unwrap_or(&first_place))}
            }
            if pattern.is_some() || assigned.is_some() {
                {form("do.subscribe", change(), Field::Topics, &stem)}
            }
        </Section>
    }
}

/// One button, so that the keyboard's focus stays on it. Without a `place` it is for all that the consumer holds.
#[autoprops]
#[component]
pub fn PauseButton(
    group: &AttrValue,
    consumer: &ConsumerView,
    #[prop_or_default] place: &Option<(PartId, String, u32)>,
) -> Html {
    let is_paused = match place {
        Some((part, ..)) => consumer.paused.contains(part),
        None => !consumer.paused.is_empty(),
    };
    let (action, label) = match (is_paused, place) {
        (false, None) => (Action::PauseConsumer, "consumer.pause_all"),
        (true, None) => (Action::ResumeConsumer, "consumer.resume_all"),
        (false, Some(_)) => (Action::PauseConsumer, "consumer.pause"),
        (true, Some(_)) => (Action::ResumeConsumer, "consumer.resume"),
    };
    let mut entry = action.on(Address::Consumer { group: group.to_string(), name: consumer.name.clone() });
    if let Some((_, topic, number)) = place {
        entry = entry.with(Field::Topic, &**topic).with(Field::Partition, *number);
    }
    let disabled = !consumer.running || (consumer.partitions.is_empty() && !is_paused);
    html! { <Button label={t!(label)} {disabled} intent={Intent::Act(entry)} single_click=true /> }
}
