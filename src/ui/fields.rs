//! Fields that show the value in force, and small forms that each send one action.

use super::controls::Refusal;
use super::{Snapshot, dom, use_dispatch};
use crate::state::{Intent, Page, Place, Setting, Switch};
use crate::{t, words};
use offsetlab_sim::config::{Client, CommitStyle, OnError};
use offsetlab_sim::msg;
use offsetlab_sim::scenario::{Entry, Field};
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;
use yew::prelude::*;
use yew_autoprops::autoprops;

/// Values and their labels.
pub type Choices = Vec<(String, String)>;

pub fn choices<'a>(section: &str, values: impl IntoIterator<Item = &'a str>) -> Choices {
    values.into_iter().map(|value| (value.into(), words::label(section, value))).collect()
}

/// With the languages that each is used from, since not everyone knows the libraries' names.
pub fn client_choices() -> Choices {
    let languages = |client| match client {
        Client::Java => "",
        Client::Spring => " (Java)",
        Client::Sarama => " (Go)",
        Client::Librdkafka => " (Go, C)",
    };
    Client::NAMES.map(|(name, client)| (name.into(), words::label("client", name) + languages(client))).into()
}

/// `commitSync` and `commitAsync` are the Java client's calls, which an application on another does not make.
pub fn commit_choices(client: Client) -> Choices {
    let label = |(name, style): (&str, CommitStyle)| match (client, style) {
        (Client::Sarama | Client::Librdkafka, CommitStyle::Sync) => "Commit()".into(),
        (Client::Spring, CommitStyle::Sync) => t!("group.commit_after_batch"),
        (Client::Sarama | Client::Librdkafka | Client::Spring, CommitStyle::Async) => t!("group.commit_unawaited"),
        _ => words::label("commit", name),
    };
    CommitStyle::NAMES.into_iter().map(|choice| (choice.0.into(), label(choice))).collect()
}

/// When a share consumer sends its acknowledgements.
pub fn acknowledgement_choices() -> Choices {
    let choice = |(name, style): (&str, CommitStyle)| match style {
        CommitStyle::Auto => Some((name.into(), t!("group.with_next_poll"))),
        _ => style.suits_share_group().then(|| (name.into(), words::label("commit", name))),
    };
    CommitStyle::NAMES.into_iter().filter_map(choice).collect()
}

/// What a share consumer answers for a record that has failed.
pub fn failure_answers() -> Choices {
    let label = |on_error| match on_error {
        OnError::Retry => t!("settings.release"),
        OnError::Skip => t!("settings.accept"),
        OnError::DeadLetter => t!("settings.reject"),
    };
    OnError::NAMES.into_iter().map(|(name, on_error)| (name.into(), label(on_error))).collect()
}

/// Of the field that an event came from. Selects and text areas have a `value` too.
pub fn value_of(event: impl TargetCast) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// The values of a form's fields, in order. The page takes them, so the browser sends nothing.
pub fn answers(event: &SubmitEvent) -> impl Iterator<Item = String> + use<> {
    event.prevent_default();
    let fields = dom::find_all(&event.target_unchecked_into(), "[name]").into_iter();
    fields.map(|field| field.unchecked_into::<HtmlInputElement>().value())
}

/// A committed edit is only a request: the field goes back to `value`, and changes when that does.
#[hook]
fn use_value_in_force(value: &AttrValue, onchange: &Callback<String>) -> (NodeRef, Callback<Event>) {
    let node = use_node_ref();
    let show = {
        let node = node.clone();
        let value = value.clone();
        move || {
            if let Some(field) = node.cast::<HtmlInputElement>() {
                field.set_value(&value);
            }
        }
    };
    let show_new = show.clone();
    use_effect_with(value.clone(), move |_| show_new());
    let onchange = onchange.reform(move |event: Event| {
        let typed = value_of(event);
        show();
        typed
    });
    (node, onchange)
}

#[autoprops]
#[component]
pub fn TextField(
    name: &AttrValue,
    value: &AttrValue,
    onchange: &Callback<String>,
    #[prop_or_default] label: &Option<AttrValue>,
    #[prop_or_default] placeholder: &Option<AttrValue>,
) -> Html {
    let (node, onchange) = use_value_in_force(value, onchange);
    html! {
        <input ref={node} name={name.clone()} aria-label={label.clone()} placeholder={placeholder.clone()}
            autocomplete="off" autocapitalize="off" spellcheck="false" {onchange} />
    }
}

#[autoprops]
#[component]
pub fn Select(
    name: &AttrValue,
    value: &AttrValue,
    #[prop_or_default] choices: &Choices,
    #[prop_or_default] groups: &Vec<(String, Choices)>,
    onchange: &Callback<String>,
    #[prop_or_default] label: &Option<AttrValue>,
) -> Html {
    let (node, onchange) = use_value_in_force(value, onchange);
    let option = |(choice, label): &(String, String)| {
        html! { <option key={choice.clone()} value={choice.clone()} selected={value == choice}>{label}</option> }
    };
    html! {
        <select ref={node} name={name.clone()} aria-label={label.clone()} {onchange}>
            {for choices.iter().map(option)}
            for (title, choices) in groups {
                <optgroup label={title.clone()}>{for choices.iter().map(option)}</optgroup>
            }
        </select>
    }
}

#[autoprops]
#[component]
pub fn Checkbox(name: &AttrValue, checked: bool, onchange: &Callback<bool>) -> Html {
    let onchange = onchange.reform(move |event: Event| {
        // The redraw that follows ticks it, if the change was made.
        event.target_unchecked_into::<HtmlInputElement>().set_checked(checked);
        !checked
    });
    html! { <input type="checkbox" {name} {checked} {onchange} /> }
}

#[autoprops]
#[component]
pub fn Toggle(snapshot: &Snapshot, switch: &Switch, label: &AttrValue) -> Html {
    let switch = *switch;
    let onchange = use_dispatch().reform(move |on| Intent::Switch(switch, on));
    html! {
        <label class="toggle">
            <Checkbox name={format!("{switch:?}")} checked={snapshot.read().is_on(switch)} {onchange} />{label}
        </label>
    }
}

#[autoprops]
#[component]
pub fn Labelled(label: &AttrValue, children: &Html) -> Html {
    html! { <label class="labelled"><span>{label}</span>{children.clone()}</label> }
}

#[autoprops]
#[component]
pub fn FilePicker(page: &Page) -> Html {
    let dispatch = use_dispatch();
    let page = *page;
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(files) = input.files() {
            dom::open_files(&files, page, dispatch.clone());
        }
        // Otherwise choosing the same file again would do nothing.
        input.set_value("");
    };
    html! {
        <label class="button">{t!("editor.open")}<input type="file" class="unseen" multiple=true {onchange} /></label>
    }
}

/// A field of an action, as its form asks for it.
#[derive(Clone, PartialEq)]
pub enum Ask {
    Text(Setting, String),
    /// Blank, with words for what blank means.
    Optional(Setting, String),
    OneOf(Setting, Choices),
}

impl Ask {
    fn setting(&self) -> Setting {
        let (Self::Text(setting, _) | Self::Optional(setting, _) | Self::OneOf(setting, _)) = self;
        *setting
    }
}

pub fn ask(field: Field, initial: impl ToString) -> Ask {
    Ask::Text(field.into(), initial.to_string())
}

/// For values that are their own labels.
pub fn one_of(setting: impl Into<Setting>, values: impl IntoIterator<Item = impl ToString>) -> Ask {
    Ask::OneOf(setting.into(), values.into_iter().map(|value| (value.to_string(), value.to_string())).collect())
}

/// A button that sends `entry` with whatever is asked for beside it. `message` names it and may explain it.
#[autoprops]
#[component]
pub fn Form(snapshot: &Snapshot, message: &'static str, entry: &Entry, #[prop_or_default] asks: &Vec<Ask>) -> Html {
    let place = Place::Form(message);
    let entry = entry.clone();
    let settings: Vec<Setting> = asks.iter().map(Ask::setting).collect();
    let onsubmit = use_dispatch().reform(move |event: SubmitEvent| {
        Intent::Submit(place, entry.clone(), settings.iter().copied().zip(answers(&event)).collect())
    });
    let hint = words::detail(&msg!(message));
    html! {
        <form class="action" {onsubmit}>
            <div class="row">
                {for asks.iter().map(|ask| html! { <Question ask={ask.clone()} /> })}
                <button type="submit">{t!(message)}</button>
            </div>
            <Refusal message={snapshot.read().screen.reply_at(&place)} />
            if !hint.is_empty() {
                <p class="hint">{hint}</p>
            }
        </form>
    }
}

#[autoprops]
#[component]
fn Question(ask: &Ask) -> Html {
    let name = ask.setting().name();
    let text = |initial: &str, placeholder: Option<String>| {
        html! {
            <input {name} ~defaultValue={initial.to_owned()} {placeholder} autocomplete="off" autocapitalize="off"
                spellcheck="false" />
        }
    };
    let field = match ask {
        Ask::Text(_, initial) => text(initial, None),
        Ask::Optional(_, meaning) => text("", Some(meaning.clone())),
        Ask::OneOf(_, choices) => {
            let options = choices.iter().enumerate().map(|(index, (value, label))| {
                html! { <option value={value.clone()} selected={index == 0}>{label}</option> }
            });
            html! { <select {name}>{for options}</select> }
        }
    };
    html! { <Labelled label={words::label("field", name)}>{field}</Labelled> }
}
