//! The import page. Its words come from the importer's worker, so that they are not part of the first download.

mod diagnosis;
mod evidence;
mod timeline;

use crate::state::import::{Import, Request};
use crate::state::{ImportIntent, Intent, Page};
use crate::t;
use crate::ui::controls::Button;
use crate::ui::dom::nothing;
use crate::ui::fields::{FilePicker, Labelled, Select, choices, value_of};
use crate::ui::{ReformSome, Snapshot, use_dispatch};
use diagnosis::Diagnosis;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits::PASTE_BYTES;
use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::ClipboardEvent;
use yew::prelude::*;
use yew_autoprops::autoprops;

const DESCRIBE: &str = "date; kafka-consumer-groups.sh \\\n  --bootstrap-server HOST \\\n  --describe --group GROUP";
const MORE: &str = "… --describe --group GROUP --members --verbose\n… --describe --group GROUP --state\nkafka-topics.sh … --describe --topic TOPIC";

fn said(value: &Value) -> String {
    value.as_str().unwrap_or("").into()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A share from 0 to 1, as SVG takes it.
fn percent(share: &Value) -> String {
    format!("{:.2}%", 100.0 * share.as_f64().unwrap_or(0.0))
}

fn asks(request: Request) -> Intent {
    Intent::Import(ImportIntent::Ask(request))
}

impl Import {
    fn label(&self, name: &str) -> String {
        said(&self.overview["labels"][name])
    }
}

#[autoprops]
#[component]
fn List(class: &Classes, sentences: &Value, #[prop_or_default] label: &Option<AttrValue>) -> Html {
    if items(sentences).is_empty() {
        return nothing();
    }
    html! {
        <ul class={class.clone()} aria-label={label.clone()}>
            {for items(sentences).iter().map(|item| html! { <li>{said(item)}</li> })}
        </ul>
    }
}

fn refusal(reply: &Value) -> Option<Html> {
    reply["refusal"].as_str().map(|reason| html! { <p class="refusal" role="alert">{reason}</p> })
}

#[autoprops]
#[component]
pub fn ImportPage(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let import = &state.import;
    let snapshot = || snapshot.clone();
    let is_loaded = !import.overview.is_null();
    html! {
        <div class="page import">
            <h2>{if is_loaded { import.label("title") } else { t!("nav.import") }}</h2>
            if is_loaded {
                <p class="hint">{import.label("about")}</p>
            }
            if import.has_failed {
                <div class="refusal bar" role="alert">
                    <p>{t!("notice.importer_failed")}</p>
                    <Button label={t!("notice.try_again")} intent={asks(Request::Overview)} />
                </div>
            }
            if is_loaded {
                <div class="intake" aria-busy={import.pending.is_some().to_string()}>
                    <PasteBox snapshot={snapshot()} />
                    if import.overview["overview"].is_null() {
                        <Guide snapshot={snapshot()} />
                    } else {
                        <div class="stack">
                            <Diagnosis snapshot={snapshot()} />
                            if import.overview["overview"]["has_lag"] == true {
                                <Drain snapshot={snapshot()} />
                            }
                        </div>
                        <Assumptions snapshot={snapshot()} />
                    }
                </div>
            } else if !import.has_failed {
                <progress aria-label={t!("nav.import")} />
            }
        </div>
    }
}

#[autoprops]
#[component]
fn PasteBox(snapshot: &Snapshot) -> Html {
    let dispatch = use_dispatch();
    let state = snapshot.read();
    let import = &state.import;
    // A browser takes many seconds to lay out that much text, so it never gets in.
    let onpaste = dispatch.reform_some(|event: Event| {
        let pasted = event.unchecked_ref::<ClipboardEvent>().clipboard_data()?.get_data("text").ok()?;
        (pasted.len() > PASTE_BYTES).then(|| {
            event.prevent_default();
            Intent::Notify(Some(msg!("error.too_large", megabytes = PASTE_BYTES >> 20)))
        })
    });
    let oninput = dispatch.reform(|event: InputEvent| Intent::Import(ImportIntent::Paste(value_of(event))));
    let is_empty = import.text.is_empty();
    let (label, replacement) =
        if is_empty { ("example", said(&import.overview["example"])) } else { ("clear", String::new()) };
    let account = &import.overview["account"];
    html! {
        <div class="panel stack">
            // Spelling checks can send the text to a server, and autocomplete would keep it.
            <textarea rows={if is_empty { "16" } else { "8" }} wrap={if is_empty { "soft" } else { "off" }}
                spellcheck="false" autocomplete="off" autocapitalize="off" aria-label={import.label("box")}
                placeholder={import.label("placeholder")} value={import.text.clone()} {onpaste} {oninput} />
            <div class="row">
                <FilePicker page={Page::Import} />
                <Button label={import.label(label)} intent={Intent::Import(ImportIntent::Paste(replacement))} />
            </div>
            {refusal(&import.overview)}
            if !account.is_null() {
                <div class="account" role="group" aria-label={import.label("lines")}>
                    <List class="doubts" sentences={account["doubts"].clone()} />
                    <List class="hint" sentences={account["read"].clone()} />
                    <List class="hint" sentences={account["skipped"].clone()} />
                </div>
            }
        </div>
    }
}

#[autoprops]
#[component]
fn Guide(snapshot: &Snapshot) -> Html {
    let import = &snapshot.read().import;
    html! {
        <div class="panel stack">
            <h3>{import.label("what")}</h3>
            <p>{import.label("start")}</p>
            <pre tabindex="0">{DESCRIBE}</pre>
            <p>{import.label("more")}</p>
            <pre tabindex="0">{MORE}</pre>
            <p>{import.label("logs")}</p>
            <p>{import.label("settings")}</p>
            <p class="hint">{import.label("secrets")}</p>
        </div>
    }
}

#[autoprops]
#[component]
fn Assumptions(snapshot: &Snapshot) -> Html {
    let import = &snapshot.read().import;
    let overview = &import.overview["overview"];
    let assumption = |asked: &Value| {
        let name = said(&asked["name"]);
        html! { <Assumption key={name.clone()} asked={asked.clone()} typed={said(&import.answers[&name])} /> }
    };
    html! {
        <div class="panel stack">
            <h3>{import.label("assumptions")}</h3>
            <div class="assumptions">{for items(&overview["assumptions"]).iter().map(assumption)}</div>
            <List class="hint caveats" sentences={overview["caveats"].clone()} label={import.label("caveats")} />
        </div>
    }
}

#[autoprops]
#[component]
fn Assumption(asked: &Value, typed: &AttrValue) -> Html {
    let name = said(&asked["name"]);
    let value = said(&asked["value"]);
    let choices = choices(&name, items(&asked["choices"]).iter().filter_map(Value::as_str));
    let answer = use_dispatch().reform({
        let name = name.clone();
        move |value| Intent::Import(ImportIntent::Answer { name: name.clone(), value })
    });
    html! {
        <div>
            <Labelled label={said(&asked["label"])}>
                if choices.is_empty() {
                    // An assumed value is the placeholder, so that it looks like one and emptying the field brings it
                    // back.
                    <input {name} value={typed} placeholder={value} autocomplete="off"
                        oninput={answer.reform(|event: InputEvent| value_of(event))} />
                } else {
                    <Select {name} {value} {choices} onchange={answer} />
                }
            </Labelled>
            <p class="hint">
                <span class={if asked["is_guess"] == true { "pill busy" } else { "pill" }}>
                    {said(&asked["basis"])}
                </span>
                {said(&asked["reason"])}
            </p>
            {refusal(asked)}
        </div>
    }
}

#[autoprops]
#[component]
fn Drain(snapshot: &Snapshot) -> Html {
    let dispatch = use_dispatch();
    let state = snapshot.read();
    let import = &state.import;
    let onsubmit = dispatch.reform(|event: SubmitEvent| {
        event.prevent_default();
        asks(Request::Drain)
    });
    let oninput = dispatch.reform(|event: InputEvent| Intent::Import(ImportIntent::Minutes(value_of(event))));
    html! {
        <form class="panel stack" {onsubmit}>
            <h3>{import.label("drain")}</h3>
            <div class="row chooser">
                <Labelled label={import.label("minutes")}>
                    <input name="minutes" size="6" inputmode="numeric" autocomplete="off"
                        value={import.minutes().to_owned()} {oninput} />
                </Labelled>
                <button type="submit">{import.label("simulate")}</button>
                if import.pending == Some(Request::Drain) {
                    <div class="row">
                        <progress aria-label={import.label("working")} />
                        <Button label={t!("play.cancel")} intent={Intent::Import(ImportIntent::StopSimulating)} />
                    </div>
                }
            </div>
            {refusal(&import.drain)}
            <div role="status">
                if !import.drain["run"].is_null() {
                    <div class="result stack">
                        <h4>{said(&import.drain["title"])}</h4>
                        <p>{said(&import.drain["detail"])}</p>
                        <div class="row">
                            <Button class="small" label={import.label("compare")}
                                intent={Intent::Import(ImportIntent::CompareDrain)} />
                        </div>
                    </div>
                }
            </div>
        </form>
    }
}
