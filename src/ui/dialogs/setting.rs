//! Lists of settings, each showing the value in force and why a change to it was refused.

use crate::state::{Intent, Place, Setting};
use crate::ui::controls::Refusal;
use crate::ui::fields::{Checkbox, Select, TextField, choices};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_sim::config::{Client, CommitStyle, Kind, OnError, Scope};
use offsetlab_sim::message::Message;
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
    allowed: Vec<&'static str>,
    label: AttrValue,
    hint: AttrValue,
    refusal: Option<Message>,
}

#[component]
fn Row(RowProps { subject, setting, value, allowed, label, hint, refusal }: &RowProps) -> Html {
    let (subject, setting, name) = (*subject, *setting, setting.name());
    // The field goes back to the value in force, so a refusal has to say what it is about.
    let tried = use_state(String::new);
    let preface = t!("settings.refused", value = &*tried);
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
            let unlisted = (!allowed.contains(&&*current)).then_some(&*current);
            let choices = choices(name, unlisted.into_iter().chain(allowed.iter().copied()));
            html! { <Select {name} value={current} {choices} {onchange} /> }
        }
    };
    html! {
        <div class="setting">
            <label><span>{label}</span>{control}</label>
            <Refusal message={refusal.clone()} {preface} />
            <p class="hint">{hint}</p>
        </div>
    }
}

/// What the application does, by the scenario format's names.
#[autoprops]
#[component]
pub fn Fields(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>, fields: &Vec<Field>) -> Html {
    let row = |&field: &Field| {
        let (setting, name) = (Setting::Field(field), field.name());
        let allowed = match field {
            Field::Commit => CommitStyle::NAMES.map(|choice| choice.0).to_vec(),
            Field::OnError => OnError::NAMES.map(|choice| choice.0).to_vec(),
            Field::Client => Client::NAMES.map(|choice| choice.0).to_vec(),
            _ => Vec::new(),
        };
        let [label, mut hint] = words::about("field", name).unwrap_or_default();
        if field == Field::Client && !matches!(subject, Subject::Producer(_)) {
            [_, hint] = words::about("client", &as_text(&settings[name])).unwrap_or_default();
        }
        let refusal = snapshot.read().screen.reply_at(&Place::Setting(setting));
        html! {
            <Row subject={*subject} {setting} value={settings[name].clone()} {allowed} {label} {hint} {refusal} />
        }
    };
    fields.iter().map(row).collect()
}

#[autoprops]
#[component]
pub fn KafkaKeys(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>) -> Html {
    let scope = match subject {
        Subject::Group(_) | Subject::Consumer(_) => Scope::Consumer,
        Subject::Producer(_) => Scope::Producer,
        Subject::Topic(_) => Scope::Topic,
    };
    let client =
        Client::NAMES.iter().find(|(name, _)| settings["client"] == *name).map_or(Client::Java, |known| known.1);
    let row = |(name, value): (&String, &Value)| {
        let key = scope.key(name)?;
        let setting = Setting::Key(key.name);
        let allowed = match key.kind {
            Kind::Flag => vec!["true", "false"],
            Kind::OneOf(choices) => choices.to_vec(),
            Kind::OffsetReset => vec!["earliest", "latest", "none", "by_duration:PT10S", "by_duration:PT1H"],
            _ => Vec::new(),
        };
        let hint = match scope.default_of(name, client) {
            "" => words::label("setting", name),
            default => t!("settings.default", about = words::label("setting", name), value = default),
        };
        let refusal = snapshot.read().screen.reply_at(&Place::Setting(setting));
        Some(html! {
            <Row key={key.name} subject={*subject} {setting} value={value.clone()} {allowed} label={key.name} {hint}
                {refusal} />
        })
    };
    settings[Field::Config.name()].as_object().into_iter().flatten().filter_map(row).collect()
}
