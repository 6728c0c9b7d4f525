//! The run leaving and entering the page: links, embeds, exports and the scenario's text.

use super::Content;
use crate::draw::export;
use crate::state::{self, Dialog, Page, State};
use crate::ui::forms::{edit, edited, labelled, options, refusal, select, toggle};
use crate::ui::{Button, button, div, on, tag, text, when, with};
use crate::{browser, t};
use offsetlab_sim::scenario::limits;
use offsetlab_sim::{Scenario, link, msg};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{FileList, HtmlInputElement};
use yew::prelude::*;

const EXAMPLES: &str = include_str!("../../../assets/scenarios/index.txt");

fn copyable(label: &'static str, value: String, rows: &'static str) -> Html {
    let field = html! { <textarea readonly=true {rows} value={value.clone()} spellcheck="false" /> };
    let copy = Button::new(t!("share.copy"), "primary").named(format!("{}: {}", t!("share.copy"), t!(label)));
    div("stack", [labelled(t!(label), field), div("row", [copy.does(on(move |_| State::copy(value.clone())))])])
}

fn copied(state: &State) -> Html {
    let said = state
        .screen
        .refusal
        .as_ref()
        .filter(|(place, _)| place == "copy")
        .map(|(_, message)| crate::words::text(message));
    with(text("p", "hint", said.unwrap_or_default()), &[("role", "status")])
}

fn name_hiding(state: &State) -> Html {
    toggle("share.hide_names", state.screen.hides_names, |state, hide| {
        state.screen.hides_names = hide;
        state.screen.link = state.shared_link();
    })
}

fn save_scenario(state: &mut State) {
    if let Some((scenario, _)) = state.shared() {
        browser::save("scenario.toml", "application/toml", scenario.lasting(state.run.now()).text());
    }
}

pub fn share(state: &State) -> Content {
    let save_png = on(|state| {
        let svg = export::svg(state);
        spawn_local(async move {
            if browser::save_png("offset-lab.png", &svg).await.is_err() {
                state::update(|state| state.screen.notice = Some(msg!("notice.no_png")));
            }
        });
    });
    let exports = [
        button("share.scenario", on(save_scenario)),
        Button::new("SVG".into(), "")
            .does(on(|state| browser::save("offset-lab.svg", "image/svg+xml", &export::svg(state)))),
        Button::new("PNG".into(), "").does(save_png),
        button("share.lag_csv", on(|state| browser::save("lag.csv", "text/csv", &export::lag_csv(&state.run)))),
        button(
            "share.events_csv",
            on(|state| browser::save("events.csv", "text/csv", &export::events_csv(&state.run))),
        ),
    ];
    let address = match state.screen.link.len() > link::MOST_CHARACTERS {
        true => text("p", "refusal", t!("share.too_long")),
        false => copyable("share.link", format!("{}index.html{}", state.host.base, state.screen.link), "3"),
    };
    let body = vec![
        text("p", "hint", t!("share.about")),
        address,
        name_hiding(state),
        copied(state),
        text("h3", "", t!("share.export")),
        div("row", exports),
    ];
    Some((t!("nav.share"), body))
}

pub fn embed(state: &State) -> Content {
    let (base, fragment) = (&state.host.base, &state.screen.link);
    // Near enough to the figure's own, in a column of 700 px.
    let picture = state.run.picture(state.group());
    let tapes: usize = picture.topics.iter().map(|topic| 40 + 46 * topic.partitions.len()).sum();
    let cards = 130 + 62 * picture.group.map_or(0, |group| group.consumers.len());
    let height = (290 + tapes.max(cards)).min(1000);
    let element = format!(
        "<script type=\"module\" src=\"{base}offset-lab.js\"></script>\n<offset-lab link=\"{fragment}\"></offset-lab>"
    );
    let frame = format!(
        "<iframe src=\"{base}embed.html{fragment}\" title=\"Offset Lab\" width=\"100%\" height=\"{height}\" loading=\"lazy\"></iframe>"
    );
    let attributes =
        [("link", &**fragment), ("theme", if state.is_dark() { "dark" } else { "light" }), ("lang", state.language)];
    let body = vec![
        div("snippets", [copyable("embed.element", element, "3"), copyable("embed.iframe", frame, "3")]),
        div("bar", [name_hiding(state), copied(state)]),
        text("p", "hint", t!("embed.about")),
        with(tag("offset-lab", "preview", []), &attributes),
    ];
    Some((t!("nav.embed"), body))
}

/// Runs the text if it is a good scenario. Otherwise it waits in the editor, with the reason.
fn try_text(state: &mut State, text: String) {
    match Scenario::parse(&text) {
        Ok(scenario) => {
            state.adopt(scenario);
            state.show_playground();
        }
        Err(error) => {
            state.screen.dialog = Some(Dialog::Editor);
            (state.screen.draft, state.screen.refusal) = (text, Some(("editor".into(), error.message())));
        }
    }
}

pub fn open_files(files: Option<FileList>) {
    let files: Vec<_> =
        files.iter().flat_map(|files| (0..files.length()).filter_map(|index| files.get(index))).collect();
    let is_paste = state::read(|state| state.screen.page == Page::Import) == Some(true);
    spawn_local(async move {
        for file in files {
            let text = browser::read_text(&file, if is_paste { limits::PASTE_BYTES } else { limits::FILE_BYTES }).await;
            state::update(|state| match text {
                Ok(text) if is_paste && state.import.text.is_empty() => state.paste(text),
                Ok(text) if is_paste => state.paste(format!("{}\n{text}", state.import.text)),
                Ok(text) => try_text(state, text),
                Err(message) => state.screen.notice = Some(message),
            });
        }
    });
}

pub fn on_drop(event: DragEvent) {
    if let Some(files) = event.data_transfer().and_then(|transfer| transfer.files()).filter(|files| files.length() > 0)
    {
        event.prevent_default();
        open_files(Some(files));
    }
}

pub fn file_picker() -> Html {
    let onchange = Callback::from(|event: Event| {
        if let Some(input) = event.target().map(JsCast::unchecked_into::<HtmlInputElement>) {
            open_files(input.files());
            // Otherwise choosing the same file again would do nothing.
            input.set_value("");
        }
    });
    html! { <label class="button">{t!("editor.open")}<input type="file" class="unseen" multiple=true {onchange} /></label> }
}

pub fn editor(state: &State) -> Content {
    let open_example = edit(|state, name| {
        let url = format!("{}scenarios/{name}.toml", state.host.base);
        spawn_local(async move {
            let text = browser::fetch_text(&url).await;
            state::update(|state| match text {
                Ok(text) => try_text(state, text),
                Err(message) => state.screen.notice = Some(message),
            });
        });
    });
    let examples =
        select("example", "", options("example", [""].into_iter().chain(EXAMPLES.lines())), Some(open_example));
    let area = html! {
        <textarea class="source" rows="22" wrap="off" spellcheck="false" aria-label={t!("nav.scenario")} value={state.screen.draft.clone()}
            oninput={edited::<InputEvent>(edit(|state, text| state.screen.draft = text))} />
    };
    let run = Button::new(t!("editor.run"), "primary").does(on(|state| try_text(state, state.screen.draft.clone())));
    let save =
        button("editor.save", on(|state| browser::save("scenario.toml", "application/toml", &state.screen.draft)));
    let refused = state.screen.refusal.as_ref().and_then(|(_, message)| match message.arg("line")? {
        offsetlab_sim::message::Arg::Text(line) => {
            state.screen.draft.lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?)
        }
        _ => None,
    });
    let quoted = when(refused.is_some(), || {
        text("code", "quoted", refused.unwrap_or_default().chars().take(200).collect::<String>())
    });
    let unmet = state
        .run
        .unmet_expectations()
        .into_iter()
        .take(10)
        .map(|unmet| text("p", "bad", crate::words::text(&unmet.message())));
    let body = vec![
        labelled(t!("editor.examples"), examples),
        area,
        refusal(state, "editor"),
        quoted,
        div("row", [run, file_picker(), save]),
        div("", unmet),
    ];
    Some((t!("nav.scenario"), body))
}
