//! The drawer that detail opens in. It is not modal, so the diagram stays in view and keeps running.

mod additions;
mod files;
mod inspect;
mod poll_loop;
mod settings;

pub use files::{file_picker, on_drop};
pub use settings::set_field;

use super::forms::toggle;
use super::{Button, course, div, find, keys, on, tag, text, with};
use crate::state::{Dialog, State};
use crate::t;
use offsetlab_sim::view::Subject;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ShadowRoot};
use yew::prelude::*;

/// A dialog's title and body, or none if its subject does not exist at this moment.
type Content = Option<(String, Vec<Html>)>;

pub fn dialog(state: &State) -> Html {
    let Some(dialog) = state.screen.dialog else { return Html::default() };
    let content = match dialog {
        Dialog::Settings(subject) => settings::content(state, subject),
        Dialog::Partition(part) => inspect::partition(state, part),
        Dialog::Record(part, offset) => inspect::record(state, part, offset),
        Dialog::Incidents(mishap) => inspect::incidents(state, mishap),
        Dialog::SendKey(producer) => additions::send_key(state, producer),
        Dialog::Add => additions::add(state),
        Dialog::Share => files::share(state),
        Dialog::Embed => files::embed(state),
        Dialog::Editor => files::editor(state),
        Dialog::Help => help(state),
    };
    let (title, body) = content.unwrap_or_else(|| (t!("dialog.gone"), Vec::new()));
    // On the side away from the thing that it is about.
    let class = match dialog {
        Dialog::Settings(Subject::Group(_) | Subject::Consumer(_)) | Dialog::Incidents(_) => "drawer left",
        Dialog::Embed | Dialog::Editor => "drawer broad",
        _ => "drawer",
    };
    let close = Button::new("✕".into(), "icon").named(t!("dialog.close")).does(on(|state| state.screen.dialog = None));
    // Keyed, so that what was typed into one dialog does not turn up in the next.
    let body = html! { <div key={format!("{dialog:?}")} class="stack">{for body}</div> };
    let drawer = div(class, [div("bar", [text("h2", "", title.clone()), close]), div("drawer-body", [body])]);
    with(drawer, &[("role", "dialog"), ("aria-label", &title), ("tabindex", "-1")])
}

fn help(state: &State) -> Content {
    let shortcuts = keys::SHORTCUTS.iter().map(|&(key, meaning)| [key.into(), t!(meaning)]).collect();
    let fidelity = with(
        text("a", "", t!("help.fidelity")),
        &[("href", &format!("{}fidelity.html", state.host.base)), ("target", "_blank")],
    );
    let body = vec![
        tag("p", "", [Html::from(t!("help.about", version = offsetlab_sim::KAFKA_VERSION) + " "), fidelity]),
        text("p", "", t!("help.rings")),
        toggle("help.linger", state.player.lingers, |state, on| state.player.lingers = on),
        text("h3", "", t!("help.shortcuts")),
        course::definitions(shortcuts),
        super::forms::section("lesson.glossary", false, [course::definitions(crate::words::glossary())]),
        text("p", "hint", t!("help.independent")),
    ];
    Some((t!("help.title"), body))
}

/// Moves the keyboard's focus into a dialog that opens, and back when it closes.
#[derive(Default)]
pub struct Focus {
    open: Option<Dialog>,
    opener: Option<HtmlElement>,
}

impl Focus {
    pub fn follow(&mut self, root: &Element, dialog: Option<Dialog>) {
        let before = std::mem::replace(&mut self.open, dialog);
        if before == dialog {
            return;
        }
        if before.is_none() {
            self.opener =
                root.get_root_node().unchecked_into::<ShadowRoot>().active_element().map(JsCast::unchecked_into);
        }
        let target = if dialog.is_some() { find(root, ".drawer") } else { self.opener.take() };
        let options = web_sys::FocusOptions::new();
        options.set_prevent_scroll(true);
        target.into_iter().for_each(|target| _ = target.focus_with_options(&options));
    }
}
