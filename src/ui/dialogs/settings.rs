//! The settings of a group, consumer, producer or topic, and the things that can be done to it.

use super::{Content, poll_loop};
use crate::state::State;
use crate::ui::forms::{Ask, action_form, ask, checkbox, code, edit, input, options, refusal, section, select, typed};
use crate::ui::{div, tag, text, when};
use crate::{t, words};
use offsetlab_sim::config::{Client, CommitStyle, Kind, OnError, Scope};
use offsetlab_sim::view::Subject;
use serde_json::{Value, json};
use yew::prelude::*;

const CONSUMER_FIELDS: [&str; 6] = ["topics", "process_time", "commit", "on_error", "client", "static"];
const CONSUMER_HABITS: [&str; 5] = ["commit_on_revoke", "off_by_one", "retry_async", "workers", "output_topic"];
const PRODUCER_FIELDS: [&str; 6] = ["topic", "rate", "keys", "record_bytes", "transaction", "client"];

/// The fields that name the subject in an action.
fn address(settings: &Value) -> Value {
    Value::Object(
        ["group", "name"].into_iter().filter_map(|field| Some((field.into(), settings.get(field)?.clone()))).collect(),
    )
}

/// Changes one field or Kafka key. A refusal is shown at `place`.
pub fn set_field(state: &mut State, subject: Subject, field: &str, value: &str, place: &str) {
    let settings = state.run.settings(subject);
    let mut body = address(&settings);
    match settings["config"].get(field) {
        Some(_) => body["config"] = json!({ field: value }),
        None => body[field] = typed(field, value),
    }
    if (field, value) == ("commit", "transactional") && settings["output_topic"] == "-" && state.lesson.is_none() {
        // It has to write its results somewhere. The topic may be there already, from an earlier time.
        let output = format!("{}.out", settings["topics"][0].as_str().unwrap_or_default());
        _ = state.try_act(&json!({ "add_topic": { "name": output, "partitions": 1 } }));
        body["output_topic"] = output.into();
    }
    let action = match subject {
        Subject::Group(_) => "configure_group",
        Subject::Consumer(_) => "configure_consumer",
        Subject::Producer(_) => "configure_producer",
        Subject::Topic(_) => "configure_topic",
    };
    state.act_from(place, &json!({ action: body }));
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(", "),
        other => other.to_string().trim_end_matches(".0").into(),
    }
}

fn setting(
    state: &State,
    subject: Subject,
    name: &str,
    value: &Value,
    choices: &[&str],
    [label, hint]: [String; 2],
) -> Html {
    let (field, current) = (name.to_owned(), as_text(value));
    let change = edit(move |state, value| set_field(state, subject, &field, &value, &field));
    let control = match value {
        Value::Bool(checked) => checkbox(name, *checked, change),
        _ if choices.is_empty() => input(name, &current, Some(change)),
        _ => {
            let unlisted = (!choices.contains(&&*current)).then_some(&*current);
            select(name, &current, options(name, unlisted.into_iter().chain(choices.iter().copied())), Some(change))
        }
    };
    div(
        "setting",
        [tag("label", "", [text("span", "", label), control]), text("p", "hint", hint), refusal(state, name)],
    )
}

fn fields(state: &State, subject: Subject, settings: &Value, names: &[&str]) -> Vec<Html> {
    let field = |&name: &&str| {
        let choices = match name {
            "commit" => CommitStyle::NAMES.map(|choice| choice.0).to_vec(),
            "on_error" => OnError::NAMES.map(|choice| choice.0).to_vec(),
            "client" => Client::NAMES.map(|choice| choice.0).to_vec(),
            _ => Vec::new(),
        };
        let mut about = words::about("field", name).unwrap_or_default();
        if name == "client" && !matches!(subject, Subject::Producer(_)) {
            about[1] = words::about("client", &as_text(&settings[name])).unwrap_or_default()[1].clone();
        }
        setting(state, subject, name, &settings[name], &choices, about)
    };
    names.iter().map(field).collect()
}

fn kafka_keys(state: &State, subject: Subject, settings: &Value, scope: Scope) -> Vec<Html> {
    let client =
        Client::NAMES.iter().find(|(name, _)| settings["client"] == *name).map_or(Client::Java, |known| known.1);
    let key = |(name, value): (&String, &Value)| {
        let choices = match scope.key(name).map(|key| key.kind) {
            Some(Kind::Flag) => &["true", "false"],
            Some(Kind::OneOf(choices)) => choices,
            Some(Kind::OffsetReset) => &["earliest", "latest", "none", "by_duration:PT10S", "by_duration:PT1H"],
            _ => &[][..],
        };
        let hint = match scope.default_of(name, client) {
            "" => words::label("setting", name),
            default => t!("settings.default", about = words::label("setting", name), value = default),
        };
        setting(state, subject, name, value, choices, [name.clone(), hint])
    };
    settings["config"].as_object().into_iter().flatten().map(key).collect()
}

pub fn content(state: &State, subject: Subject) -> Content {
    let settings = Some(state.run.settings(subject)).filter(|settings| !settings.is_null())?;
    let name = as_text(settings.get("name").unwrap_or(&settings["group"]));
    let on = address(&settings);
    let form = |label, action, fixed: &Value, asks| action_form(state, label, action, fixed.clone(), asks);
    let application =
        |names: &[&str], open| section("settings.application", open, fields(state, subject, &settings, names));
    let habits = || section("settings.habits", false, fields(state, subject, &settings, &CONSUMER_HABITS));
    let kafka = |scope, open| section("settings.kafka", open, kafka_keys(state, subject, &settings, scope));
    let commit_faults = || {
        [
            form("do.fail_commit", "fail_commit", &on, vec![ask("after", "2s")]),
            form("do.delay_commit", "delay_commit", &on, vec![ask("by", "5s")]),
        ]
    };
    let body = match subject {
        Subject::Group(_) => {
            let topics =
                || Ask::OneOf("topic", settings["topics"].as_array().into_iter().flatten().map(as_text).collect());
            let target = || vec![topics(), ask("partition", ""), ask("to", "earliest")];
            let operations = [
                rolling_restart(state, &on),
                form("do.reset_offsets", "reset_offsets", &on, target()),
                form("do.seek", "seek", &on, target()),
                form("do.remove", "remove_group", &json!({ "name": name }), Vec::new()),
            ];
            let sections =
                [section("settings.operations", false, operations), section("settings.faults", false, commit_faults())];
            [application(&CONSUMER_FIELDS, true), habits(), kafka(Scope::Consumer, false)]
                .into_iter()
                .chain(sections)
                .collect()
        }
        Subject::Consumer(id) => {
            let faults =
                [form("do.freeze", "freeze_consumer", &on, vec![ask("for", "60s")])].into_iter().chain(commit_faults());
            let set = settings["config"].as_object().into_iter().flatten().filter(|(_, value)| *value != "");
            let properties: String = set.map(|(key, value)| format!("{key}={}\n", as_text(value))).collect();
            let properties = format!("group.id={}\nclient.id={name}\n{properties}", as_text(&settings["group"]));
            let view = state.run.consumer(id);
            let life = match view.running {
                true => div(
                    "row",
                    [
                        form("consumer.stop", "stop_consumer", &on, Vec::new()),
                        form("consumer.crash", "crash_consumer", &on, Vec::new()),
                    ],
                ),
                false => form("consumer.restart", "start_consumer", &on, Vec::new()),
            };
            vec![
                text("p", "", words::text(&view.status)),
                text(
                    "p",
                    "hint",
                    [view.member_id.clone().unwrap_or_default(), view.partitions.join(" ")].join("\n").trim(),
                ),
                poll_loop::listing(&settings, view.line),
                section("settings.faults", true, [life].into_iter().chain(faults)),
                application(&CONSUMER_FIELDS, false),
                habits(),
                kafka(Scope::Consumer, false),
                section("settings.properties", false, [code("", [Html::from(properties)])]),
                form("do.remove", "remove_consumer", &on, Vec::new()),
            ]
        }
        Subject::Producer(_) => {
            let by_kind = json!({ "producer": name });
            let faults = [
                form("do.drop_ack", "drop_ack", &by_kind, Vec::new()),
                when(settings["transaction"] != 0, || form("do.abort", "abort_transaction", &by_kind, Vec::new())),
                div(
                    "row",
                    [
                        form("consumer.crash", "crash_producer", &on, Vec::new()),
                        form("consumer.restart", "start_producer", &on, Vec::new()),
                    ],
                ),
            ];
            let remove = form("do.remove", "remove_producer", &on, Vec::new());
            vec![
                application(&PRODUCER_FIELDS, true),
                kafka(Scope::Producer, false),
                section("settings.faults", true, faults),
                remove,
            ]
        }
        Subject::Topic(_) => {
            let grow = form("do.add_partitions", "add_partitions", &json!({ "topic": name }), vec![ask("total", "12")]);
            vec![grow, kafka(Scope::Topic, true), form("do.remove", "remove_topic", &on, Vec::new())]
        }
    };
    Some((name, body))
}

fn rolling_restart(state: &State, on: &Value) -> Html {
    let asks = vec![
        ask("every", "15s"),
        Ask::OneOf(
            "partition.assignment.strategy",
            [""].into_iter()
                .chain(["range", "roundrobin", "sticky", "cooperative-sticky", "cooperative-sticky,range"])
                .map(String::from)
                .collect(),
        ),
    ];
    action_form(state, "do.rolling_restart", "rolling_restart", on.clone(), asks)
}
