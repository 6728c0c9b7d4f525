//! The drawer that detail opens in. It is not modal, so the diagram stays in view and keeps running.

mod additions;
mod application;
mod editor;
mod embed;
mod examples;
mod figure_files;
mod help;
mod inspect;
mod message;
mod profile;
mod recent;
mod setting;
mod settings;
mod share;
mod workload;

use super::controls::Button;
use super::{Snapshot, dom};
use crate::state::{Dialog, Intent, State};
use crate::{t, words};
use additions::{Add, SendKey};
use editor::Editor;
use embed::Embed;
use examples::Examples;
use help::Help;
use inspect::{Incidents, PartitionDetails, RecordStory};
use message::MessageDetails;
use offsetlab_sim::view::Subject;
use recent::RecentRuns;
use settings::Settings;
use share::Share;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ShadowRoot};
use yew::prelude::*;
use yew_autoprops::autoprops;

/// None if its subject does not exist at this moment.
fn title(state: &State, dialog: Dialog) -> Option<String> {
    let name = |subject| {
        let settings = state.run.settings(subject);
        settings["name"].as_str().or(settings["group"].as_str()).map(String::from)
    };
    let partition = |part| state.run.place_of(part).map(|(topic, number)| format!("{topic}-{number}"));
    Some(match dialog {
        Dialog::Settings(subject) => name(subject)?,
        Dialog::Partition(part) => partition(part)?,
        Dialog::Record(part, offset) => {
            state.run.story(None, part, offset)?;
            t!("inspect.record", partition = partition(part)?, offset = offset)
        }
        Dialog::Incidents(_) => t!("inspect.incidents"),
        Dialog::Message => {
            let (script, index) = state.protocol.chosen.as_ref()?;
            script.account(*index, &words::catalogue()).title
        }
        Dialog::SendKey(producer) => t!("producer.send_from", name = name(Subject::Producer(producer))?),
        Dialog::Add => t!("add.title"),
        Dialog::Share => t!("nav.share"),
        Dialog::Embed => t!("nav.embed"),
        Dialog::Editor => t!("nav.scenario"),
        Dialog::Examples => t!("nav.examples"),
        Dialog::Recent => t!("recent.title"),
        Dialog::Help => t!("help.title"),
    })
}

/// Moves the keyboard's focus into a dialog that opens, and back when it closes.
#[hook]
fn use_focus(dialog: Dialog) -> NodeRef {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let root = node.get().map(|drawer| drawer.get_root_node().unchecked_into::<ShadowRoot>());
        let opener = root.and_then(|root| root.active_element()).map(JsCast::unchecked_into::<HtmlElement>);
        move || {
            if let Some(opener) = opener {
                dom::focus(&opener);
            }
        }
    });
    use_effect_with((node.clone(), dialog), |(node, _)| {
        if let Some(drawer) = node.cast::<HtmlElement>() {
            dom::focus(&drawer);
        }
    });
    node
}

#[autoprops]
#[component]
pub fn Drawer(snapshot: &Snapshot, dialog: &Dialog) -> Html {
    let node = use_focus(*dialog);
    let dialog = *dialog;
    let title = title(&snapshot.read(), dialog);
    let snapshot = snapshot.clone();
    let body = match dialog {
        _ if title.is_none() => Html::default(),
        Dialog::Settings(subject) => html! { <Settings {snapshot} {subject} /> },
        Dialog::Partition(part) => html! { <PartitionDetails {snapshot} {part} /> },
        Dialog::Record(part, offset) => html! { <RecordStory {snapshot} {part} {offset} /> },
        Dialog::Incidents(mishap) => html! { <Incidents {snapshot} {mishap} /> },
        Dialog::Message => html! { <MessageDetails {snapshot} /> },
        Dialog::SendKey(producer) => html! { <SendKey {snapshot} {producer} /> },
        Dialog::Add => html! { <Add {snapshot} /> },
        Dialog::Share => html! { <Share {snapshot} /> },
        Dialog::Embed => html! { <Embed {snapshot} /> },
        Dialog::Editor => html! { <Editor {snapshot} /> },
        Dialog::Examples => html! { <Examples /> },
        Dialog::Recent => html! { <RecentRuns {snapshot} /> },
        Dialog::Help => html! { <Help {snapshot} /> },
    };
    let title = title.unwrap_or_else(|| t!("dialog.gone"));
    let class = match dialog {
        Dialog::Embed => "drawer floating broad with-preview",
        Dialog::Editor => "drawer floating broad",
        Dialog::Settings(Subject::Group(_)) => "drawer docked long",
        _ if dialog.is_docked() => "drawer docked",
        _ => "drawer floating",
    };
    html! {
        <div ref={node} {class} role="dialog" aria-label={title.clone()} tabindex="-1">
            <div class="bar">
                <h2>{title}</h2>
                <Button class="icon" label="✕" name={t!("dialog.close")} intent={Intent::Close} />
            </div>
            // Keyed, so that what was typed into one dialog does not turn up in the next.
            <div key={format!("{dialog:?}")} class="drawer-body stack">{body}</div>
        </div>
    }
}
