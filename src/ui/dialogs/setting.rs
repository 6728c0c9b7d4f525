//! Lists of settings, each showing the value in force and why a change to it was refused.

use crate::state::{Intent, Place, Setting, Subfield};
use crate::ui::controls::Refusal;
use crate::ui::fields::{
    Checkbox, Choices, Select, TextField, acknowledgement_choices, choices, client_choices, commit_choices,
    failure_answers,
};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_sim::config::{Arrivals, Client, Dialect, OnError, Scope};
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::Field;
use offsetlab_sim::view::Subject;
use serde_json::Value;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(", "),
        other => other.to_string().trim_end_matches(".0").into(),
    }
}

#[derive(PartialEq, Properties)]
struct RowProps {
    subject: Subject,
    setting: Setting,
    value: Value,
    /// Empty for free text.
    #[prop_or_default]
    allowed: Choices,
    label: AttrValue,
    hint: AttrValue,
    refusal: Option<Message>,
    caution: Option<Message>,
}

#[component]
fn Row(RowProps { subject, setting, value, allowed, label, hint, refusal, caution }: &RowProps) -> Html {
    let subject = *subject;
    let setting = *setting;
    let name = setting.name();
    // The field goes back to the value in force, so a refusal has to say what it is about.
    let tried = use_state(String::new);
    let shown = allowed.iter().find(|(value, _)| *value == *tried).map_or(&*tried, |(_, label)| label);
    let preface = t!("settings.refused", value = shown);
    let onchange = use_dispatch().reform(move |value: String| {
        tried.set(value.clone());
        Intent::Set { subject, setting, value, place: Place::Setting(setting) }
    });
    let current = as_text(value);
    let control = match value {
        Value::Bool(checked) => {
            html! { <Checkbox {name} checked={*checked} onchange={onchange.reform(|on: bool| on.to_string())} /> }
        }
        _ if allowed.is_empty() => html! { <TextField {name} value={current} {onchange} /> },
        _ => {
            let unlisted = allowed.iter().all(|choice| choice.0 != current).then_some(&*current);
            let choices = [choices(name, unlisted), allowed.clone()].concat();
            html! { <Select {name} value={current} {choices} {onchange} /> }
        }
    };
    html! {
        <div class="setting">
            <label><span>{label}</span>{control}</label>
            <Refusal message={refusal.clone()} {preface} />
            if let Some(caution) = caution {
                <p class="caution" role="status">{words::text(caution)}</p>
            }
            <p class="hint">{hint}</p>
        </div>
    }
}

fn replies(snapshot: &Snapshot, setting: Setting) -> (Option<Message>, Option<Message>) {
    let state = snapshot.read();
    let place = Place::Setting(setting);
    (state.screen.reply_at(&place), state.screen.caution_at(&place))
}

pub fn is_shared(settings: &Value) -> bool {
    settings[Field::Type.name()] == "share"
}

/// Empty for free text.
pub fn choices_of(field: Field, dialect: Dialect) -> Choices {
    let name = field.name();
    match (field, dialect.scope) {
        (Field::Commit, Scope::Share) => acknowledgement_choices(),
        (Field::Commit, _) => commit_choices(dialect.client),
        (Field::OnError, Scope::Share) => failure_answers(),
        (Field::OnError, _) => choices(name, OnError::NAMES.map(|choice| choice.0)),
        (Field::Arrivals, _) => choices(name, Arrivals::NAMES.map(|choice| choice.0)),
        (Field::Client, _) => client_choices(),
        _ => Choices::new(),
    }
}

/// A field's label and its hint.
fn about_field(field: Field, scope: Scope) -> [String; 2] {
    let own = match (field, scope) {
        (Field::Topics, Scope::Share) => msg!("settings.share_topics"),
        (Field::Commit, Scope::Share) => msg!("settings.share_commit"),
        (Field::OnError, Scope::Share) => msg!("settings.share_on_error"),
        _ => return words::about("field", field.name()).unwrap_or_default(),
    };
    [words::text(&own), words::detail(&own)]
}

/// What the application does, by the scenario format's names.
#[autoprops]
#[component]
pub fn Fields(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>, fields: &Vec<Field>) -> Html {
    let row = |&field: &Field| {
        let setting = Setting::Field(field);
        let name = field.name();
        let dialect = dialect(*subject, settings);
        let allowed = choices_of(field, dialect);
        let [label, mut hint] = about_field(field, dialect.scope);
        if field == Field::Client && !matches!(subject, Subject::Producer(_)) {
            [_, hint] = words::about("client", &as_text(&settings[name])).unwrap_or_default();
        }
        let (refusal, caution) = replies(snapshot, setting);
        html! {
            <Row subject={*subject} {setting} value={settings[name].clone()} {allowed} {label} {hint} {refusal}
                {caution} />
        }
    };
    fields.iter().map(row).collect()
}

#[autoprops]
#[component]
pub fn Subfields(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>, subfields: &Vec<Subfield>) -> Html {
    let row = |&subfield: &Subfield| {
        let setting = Setting::Within(subfield);
        let (field, name) = subfield.path();
        let value = settings[field.name()][name].clone();
        let [label, hint] = words::about("field", name).unwrap_or_default();
        let (refusal, caution) = replies(snapshot, setting);
        html! { <Row subject={*subject} {setting} {value} {label} {hint} {refusal} {caution} /> }
    };
    subfields.iter().map(row).collect()
}

pub fn dialect(subject: Subject, settings: &Value) -> Dialect {
    let scope = match subject {
        _ if is_shared(settings) => Scope::Share,
        Subject::Group(_) | Subject::Consumer(_) => Scope::Consumer,
        Subject::Producer(_) => Scope::Producer,
        Subject::Topic(_) => Scope::Topic,
    };
    scope.of(Client::NAMES.iter().find(|(name, _)| settings["client"] == *name).map_or(Client::Java, |known| known.1))
}

/// What a setting does, where a client does something a little different with it.
fn about(dialect: Dialect, key: &str) -> String {
    match (dialect.client, dialect.scope, key) {
        (Client::Sarama, _, "max.poll.interval.ms") => t!("settings.rebalance_timeout"),
        (Client::Sarama, _, "batch.size") => t!("settings.flush_bytes"),
        (Client::Librdkafka, _, "auto.commit.interval.ms") => t!("settings.commit_timer"),
        (Client::Spring, _, "enable.auto.commit") => t!("settings.container_commits"),
        (_, Scope::Share, "client.id") => t!("settings.share_client_id"),
        (_, Scope::Share, "max.poll.records") => t!("settings.share_poll_records"),
        (_, Scope::Share, "fetch.max.wait.ms") => t!("settings.share_fetch_wait"),
        (_, Scope::Share, "request.timeout.ms") => t!("settings.share_request_timeout"),
        _ => words::label("setting", key),
    }
}

/// The settings that the client has, by its own names and in its own spelling.
#[autoprops]
#[component]
pub fn KafkaKeys(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>) -> Html {
    let dialect = dialect(*subject, settings);
    let row = |(name, value): (&String, &Value)| {
        let key = dialect.scope.key(name).filter(|key| dialect.has(key.name))?;
        let (label, value) = dialect.entry(key.name, &as_text(value));
        let setting = Setting::Key(label);
        let allowed = choices(label, dialect.choices(key));
        let hint = match dialect.default(name) {
            "" => about(dialect, name),
            default => t!("settings.default", about = about(dialect, name), value = dialect.spell(name, default)),
        };
        let (refusal, caution) = replies(snapshot, setting);
        Some(html! {
            <Row key={label} subject={*subject} {setting} value={Value::from(value)} {allowed} {label} {hint} {refusal}
                {caution} />
        })
    };
    settings[Field::Config.name()].as_object().into_iter().flatten().filter_map(row).collect()
}
