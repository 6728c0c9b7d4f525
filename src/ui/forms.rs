//! Inputs, and small forms that each send one action.

use super::{div, tag, text, when, with};
use crate::state::{self, State};
use crate::{t, words};
use serde_json::Value;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

/// What a field does with its new value.
pub type Edit = Rc<dyn Fn(&mut State, String)>;

pub fn edit(change: impl Fn(&mut State, String) + 'static) -> Edit {
    Rc::new(change)
}

fn value_of(field: &Element) -> String {
    // Selects and text areas have `value` too.
    let input: &HtmlInputElement = field.unchecked_ref();
    if field.get_attribute("type").as_deref() == Some("checkbox") { input.checked().to_string() } else { input.value() }
}

pub fn edited<E: AsRef<Event> + 'static>(edit: Edit) -> Callback<E> {
    Callback::from(move |event: E| {
        if let Some(field) = event.as_ref().target() {
            state::update(|state| edit(state, value_of(field.unchecked_ref())));
        }
    })
}

/// `options` are values and their labels.
pub fn select(name: &str, current: &str, options: Vec<(String, String)>, edit: Option<Edit>) -> Html {
    // The property, since the attribute is ignored once the user has chosen.
    let option = |(value, label): (String, String)| {
        let mut option = yew::virtual_dom::VTag::new("option");
        option.add_property("selected", value == current);
        option.add_attribute("value", value);
        option.add_child(Html::from(label));
        Html::from(option)
    };
    html! { <select name={name.to_owned()} onchange={edit.map(edited::<Event>)}>{for options.into_iter().map(option)}</select> }
}

/// It keeps what is typed into it until that is committed.
pub fn input(name: &str, initial: &str, edit: Option<Edit>) -> Html {
    html! {
        <input name={name.to_owned()} ~defaultValue={initial.to_owned()} autocomplete="off" autocapitalize="off"
            spellcheck="false" onchange={edit.map(edited::<Event>)} />
    }
}

pub fn checkbox(name: &str, checked: bool, edit: Edit) -> Html {
    html! { <input type="checkbox" name={name.to_owned()} {checked} onchange={edited::<Event>(edit)} /> }
}

pub fn toggle(key: &'static str, checked: bool, set: fn(&mut State, bool)) -> Html {
    tag(
        "label",
        "toggle",
        [checkbox(key, checked, edit(move |state, value| set(state, value == "true"))), Html::from(t!(key))],
    )
}

pub fn labelled(label: String, control: Html) -> Html {
    tag("label", "labelled", [text("span", "", label), control])
}

pub fn options<'a>(section: &str, values: impl IntoIterator<Item = &'a str>) -> Vec<(String, String)> {
    values.into_iter().map(|value| (value.into(), words::label(section, value))).collect()
}

pub fn refusal(state: &State, field: &str) -> Html {
    let ours = state.screen.refusal.as_ref().filter(|(refused, _)| refused == field);
    ours.map(|(_, message)| with(text("p", "refusal", words::text(message)), &[("role", "alert")])).unwrap_or_default()
}

/// Typed text as the value that the scenario format expects of this field.
pub fn typed(field: &str, text: &str) -> Value {
    let is_text = ["name", "key", "topic", "output_topic"].contains(&field);
    let plain =
        serde_json::from_str::<Value>(text).ok().filter(|value| !is_text && (value.is_number() || value.is_boolean()));
    match field {
        "topics" => text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect(),
        "key" => text.into(),
        _ => plain.unwrap_or_else(|| text.trim().into()),
    }
}

pub enum Ask {
    Text(&'static str, String),
    OneOf(&'static str, Vec<String>),
}

pub fn ask(field: &'static str, initial: &str) -> Ask {
    Ask::Text(field, initial.into())
}

/// A button that sends `action` with the `fixed` fields and whatever is asked for beside it. A blank is left out.
pub fn action_form(state: &State, label: &'static str, action: &'static str, fixed: Value, asks: Vec<Ask>) -> Html {
    let onsubmit = Callback::from(move |event: SubmitEvent| {
        event.prevent_default();
        let mut body = fixed.clone();
        for field in event.target().iter().flat_map(|form| super::find_all(form.unchecked_ref(), "[name]")) {
            let (name, value) = (field.get_attribute("name").unwrap_or_default(), value_of(&field));
            match name.contains('.') {
                _ if value.is_empty() => {}
                true => body["config"][&name] = value.into(),
                false => body[&name] = typed(&name, &value),
            }
        }
        state::update(|state| {
            if state.act_from(label, &serde_json::json!({ action: body })) && action.starts_with("add_") {
                state.screen.dialog = None;
                state.screen.group = body["name"]
                    .as_str()
                    .filter(|_| action == "add_group")
                    .map(|name| name.into())
                    .or(state.screen.group.take());
            }
        });
    });
    let field = |ask: Ask| match ask {
        Ask::Text(name, initial) => labelled(words::label("field", name), input(name, &initial, None)),
        Ask::OneOf(name, values) => labelled(
            words::label("field", name),
            select(name, values.first().map_or("", |v| v), options("", values.iter().map(|v| &**v)), None),
        ),
    };
    let hint = words::detail(&offsetlab_sim::msg!(label));
    let row =
        div("row", asks.into_iter().map(field).chain([with(text("button", "", t!(label)), &[("type", "submit")])]));
    html! { <form class="action" {onsubmit}>{row}{when(!hint.is_empty(), || text("p", "hint", hint))}{refusal(state, label)}</form> }
}

pub fn section(key: &'static str, open: bool, children: impl IntoIterator<Item = Html>) -> Html {
    let details = tag("details", "", [text("summary", "", t!(key))].into_iter().chain(children));
    if open { with(details, &[("open", "")]) } else { details }
}

/// Text to copy, which scrolls sideways and so has to be reachable by keyboard.
pub fn code(class: &str, children: impl IntoIterator<Item = Html>) -> Html {
    with(tag("pre", class, children), &[("tabindex", "0")])
}
