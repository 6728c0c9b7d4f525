//! Fetching and reading what the element's attributes or the page's address name.

use super::{browser, dispatch, read, watch, with_shell};
use crate::state::{Call, Destination, Intent, Page, Running, opening_scenario};
use gloo::events::EventListener;
use gloo::utils::window;
use offsetlab_sim::message::Message;
use offsetlab_sim::{Scenario, link, msg};

/// `kind` is the attribute that holds `value`, or else `value` is the text inside the element.
pub async fn open(kind: &str, value: &str) -> Call {
    Call::Open(match kind {
        "src" => browser::fetch_text(value).await.and_then(|text| scenario(&text)),
        "lesson" => lesson(value).await,
        "link" => linked(value),
        _ if !value.trim().is_empty() => scenario(value),
        _ if read(|state| state.host.app) == Some(true) => {
            watch::set_aside_what_failed().await;
            watch_the_page();
            watch::mark(Running::Own);
            return Call::OpenPage(addressed().await);
        }
        _ => Ok(Destination::Scenario(opening_scenario())),
    })
}

fn watch_the_page() {
    let follow = || wasm_bindgen_futures::spawn_local(async { dispatch(Intent::Follow(addressed().await)) });
    let listeners = [
        EventListener::new(&window(), "hashchange", move |_| follow()),
        EventListener::new(&window(), "pagehide", |_| dispatch(Intent::Leave)),
    ];
    with_shell(|shell| shell.listeners = listeners.into_iter().chain(watch::listeners()).collect());
}

async fn addressed() -> Result<Destination, Message> {
    let fragment = window().location().hash().unwrap_or_default();
    match fragment.strip_prefix("#lesson=") {
        Some(id) => lesson(id).await,
        None if fragment.starts_with(link::PREFIX) => {
            watch::mark(Running::Link(fragment.clone()));
            linked(&fragment)
        }
        None => Ok(Destination::Page(Page::at(&fragment))),
    }
}

fn scenario(text: &str) -> Result<Destination, Message> {
    Scenario::parse(text).map(Destination::Scenario).map_err(|error| error.message())
}

fn linked(fragment: &str) -> Result<Destination, Message> {
    link::decode(fragment).map(Destination::Link).map_err(|error| error.message())
}

async fn lesson(id: &str) -> Result<Destination, Message> {
    let unknown = || msg!("notice.no_lesson", name = id);
    if !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(unknown());
    }
    let base = with_shell(|shell| shell.base()).unwrap_or_default();
    // A development server answers a missing file with the page itself.
    let scenario = Scenario::parse(&browser::fetch_text(&format!("{base}lessons/{id}.toml")).await?);
    Ok(Destination::Lesson { id: id.into(), scenario: scenario.map_err(|_| unknown())? })
}
