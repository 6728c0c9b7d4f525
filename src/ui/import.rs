//! The import page. Its words come from the importer's worker, so that they are not part of the first download.

use super::dialogs::file_picker;
use super::forms::{code, edit, edited, labelled, select};
use super::{Button, button, div, on, tag, text, when, with};
use crate::state::import::{Import, Request};
use crate::state::{self, State};
use crate::{t, words};
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits::PASTE_BYTES;
use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::ClipboardEvent;
use yew::prelude::*;

const DESCRIBE: &str = "kafka-consumer-groups.sh --bootstrap-server HOST \\\n  --describe --group GROUP";

fn said(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn list(class: &str, sentences: &Value) -> Html {
    when(!items(sentences).is_empty(), || {
        tag("ul", class, items(sentences).iter().map(|sentence| text("li", "", said(sentence))))
    })
}

fn refusal(reply: &Value) -> Html {
    when(reply["refusal"].is_string(), || with(text("p", "refusal", said(&reply["refusal"])), &[("role", "alert")]))
}

impl Import {
    fn label(&self, name: &str) -> String {
        said(&self.overview["labels"][name]).into()
    }

    fn asks(&self, label: &str, class: &'static str, request: Request) -> Html {
        Button::new(self.label(label), class).does(on(move |state| state.ask_importer(request)))
    }
}

pub fn page(state: &State) -> Html {
    let import = &state.import;
    let failure = when(import.has_failed, || {
        let retry = button("notice.try_again", on(|state| state.ask_importer(Request::Overview)));
        with(div("refusal bar", [text("p", "", t!("notice.importer_failed")), retry]), &[("role", "alert")])
    });
    if import.overview.is_null() {
        let waiting = when(!import.has_failed, || with(tag("progress", "", []), &[("aria-label", &t!("nav.import"))]));
        return div("page import", [text("h2", "", t!("nav.import")), failure, waiting]);
    }
    let overview = &import.overview["overview"];
    let (left, right) = match overview.is_null() {
        true => (Html::default(), guide(import)),
        false => (assumptions(import, overview), div("stack", [diagnosis(import, overview), drain(import, overview)])),
    };
    let columns =
        with(div("intake", [paste_box(import), right, left]), &[("aria-busy", &import.pending.is_some().to_string())]);
    div(
        "page import",
        [text("h2", "", import.label("title")), text("p", "hint", import.label("about")), failure, columns],
    )
}

fn paste_box(import: &Import) -> Html {
    // A browser takes many seconds to lay out that much text, so it never gets in.
    let onpaste = Callback::from(|event: Event| {
        let pasted = event.unchecked_ref::<ClipboardEvent>().clipboard_data();
        if pasted.and_then(|data| data.get_data("text").ok()).is_some_and(|text| text.len() > PASTE_BYTES) {
            event.prevent_default();
            state::update(|state| state.screen.notice = Some(msg!("error.too_large", megabytes = PASTE_BYTES >> 20)));
        }
    });
    // Spelling checks can send the text to a server, and autocomplete would keep it.
    let area = html! {
        <textarea rows={if import.text.is_empty() { "16" } else { "8" }} wrap={if import.text.is_empty() { "soft" } else { "off" }}
            spellcheck="false" autocomplete="off" autocapitalize="off" aria-label={import.label("box")}
            placeholder={import.label("placeholder")} value={import.text.clone()} {onpaste}
            oninput={edited::<InputEvent>(edit(State::paste))} />
    };
    let (label, replacement) = if import.text.is_empty() {
        ("example", said(&import.overview["example"]).to_owned())
    } else {
        ("clear", String::new())
    };
    let replace = Button::new(import.label(label), "").does(on(move |state| state.paste(replacement.clone())));
    let account = &import.overview["account"];
    let lines = div(
        "account",
        [list("doubts", &account["doubts"]), list("hint", &account["read"]), list("hint", &account["skipped"])],
    );
    let lines = with(lines, &[("role", "group"), ("aria-label", &import.label("lines"))]);
    div(
        "panel stack",
        [area, div("row", [file_picker(), replace]), refusal(&import.overview), when(!account.is_null(), || lines)],
    )
}

fn guide(import: &Import) -> Html {
    let say = |label| text("p", "", import.label(label));
    let more = "… --describe --group GROUP --members --verbose\n… --describe --group GROUP --state\nkafka-topics.sh … --describe --topic TOPIC";
    let parts = [
        text("h3", "", import.label("what")),
        say("start"),
        code("", [Html::from(DESCRIBE)]),
        say("more"),
        code("", [Html::from(more)]),
        say("settings"),
        text("p", "hint", import.label("secrets")),
    ];
    div("panel stack", parts)
}

fn assumptions(import: &Import, overview: &Value) -> Html {
    let field = |asked: &Value| {
        let (name, value) = (said(&asked["name"]).to_owned(), said(&asked["value"]));
        let options: Vec<_> = items(&asked["choices"])
            .iter()
            .map(|choice| (said(choice).into(), words::label(&name, said(choice))))
            .collect();
        let typed = import.answers[&name].as_str().unwrap_or("").to_owned();
        let answer = edit({
            let name = name.clone();
            move |state, value| {
                // Answers about one group say nothing about the next.
                if name == "group" {
                    state.import.answers = Value::Null;
                }
                state.import.answers[&name] = value.into();
                state.ask_importer(Request::Overview);
            }
        });
        // An assumed value is the placeholder, so that it looks like one and emptying the field brings it back.
        let control = match options.is_empty() {
            true => {
                html! { <input name={name.clone()} value={typed} placeholder={value.to_owned()} autocomplete="off" oninput={edited::<InputEvent>(answer)} /> }
            }
            false => select(&name, value, options, Some(answer)),
        };
        let basis = text("span", if asked["is_guess"] == true { "pill busy" } else { "pill" }, said(&asked["basis"]));
        let reason = tag("p", "hint", [basis, Html::from(said(&asked["reason"]).to_owned())]);
        html! { <div key={name}>{labelled(said(&asked["label"]).into(), control)}{reason}{refusal(asked)}</div> }
    };
    let fields = html! { <div class="assumptions">{for items(&overview["assumptions"]).iter().map(field)}</div> };
    div(
        "panel stack",
        [
            text("h3", "", import.label("assumptions")),
            fields,
            with(list("hint caveats", &overview["caveats"]), &[("aria-label", &import.label("caveats"))]),
        ],
    )
}

fn diagnosis(import: &Import, overview: &Value) -> Html {
    let finding = |(index, found): (usize, &Value)| {
        let (class, label) = if found["is_present"] == true { ("pill busy", "present") } else { ("pill", "possible") };
        let values: Vec<&str> = items(&found["values"]).iter().map(said).collect();
        let varied = text("span", "hint", format!("{}: {}", said(&found["setting"]), values.join(" → ")));
        let actions = [
            import.asks("show", "small", Request::Show(index)),
            import.asks("fix", "small", Request::Fix(index)),
            varied,
        ];
        let heading =
            div("bar", [text("h4", "grows", said(&found["title"])), text("span", class, import.label(label))]);
        tag("li", "finding", [heading, text("p", "", said(&found["detail"])), div("row", actions)])
    };
    let found = items(&overview["findings"]);
    let findings = match found.is_empty() {
        true => text("p", "finding", import.label("healthy")),
        false => {
            with(tag("ul", "", found.iter().enumerate().map(finding)), &[("aria-label", &import.label("findings"))])
        }
    };
    let summary = with(text("h3", "grows", said(&overview["summary"])), &[("aria-live", "polite")]);
    div("panel", [div("bar summary", [summary, import.asks("run", "primary", Request::Run)]), findings])
}

fn drain(import: &Import, overview: &Value) -> Html {
    if overview["has_lag"] != true {
        return Html::default();
    }
    let onsubmit = Callback::from(|event: SubmitEvent| {
        event.prevent_default();
        state::update(|state| state.ask_importer(Request::Drain));
    });
    let oninput = edited::<InputEvent>(edit(|state, minutes| state.import.minutes = Some(minutes)));
    let minutes = html! { <input name="minutes" size="6" inputmode="numeric" autocomplete="off" value={import.minutes().to_owned()} {oninput} /> };
    let simulate = with(text("button", "", import.label("simulate")), &[("type", "submit")]);
    let working = when(import.pending == Some(Request::Drain), || {
        let progress = with(tag("progress", "", []), &[("aria-label", &import.label("working"))]);
        div("row", [progress, button("play.cancel", on(|state| state.import.stop_simulating()))])
    });
    let verdict = when(!import.drain["run"].is_null(), || {
        let compare = Button::new(import.label("compare"), "small")
            .does(on(|state| state.open_imported(&state.import.drain["run"].clone(), true)));
        div(
            "result stack",
            [
                text("h4", "", said(&import.drain["title"])),
                text("p", "", said(&import.drain["detail"])),
                div("row", [compare]),
            ],
        )
    });
    let row = div("row chooser", [labelled(import.label("minutes"), minutes), simulate, working]);
    html! {
        <form class="panel stack" {onsubmit}>
            {text("h3", "", import.label("drain"))}{row}{refusal(&import.drain)}<div role="status">{verdict}</div>
        </form>
    }
}
