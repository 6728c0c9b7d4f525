//! Fetching and reading what the element's attributes or the page's address name.

use super::{browser, dispatch, read, watch, with_shell};
use crate::state::{Bookmark, Call, Destination, Intent, Page, Source, opening_scenario};
use gloo::events::EventListener;
use gloo::utils::window;
use offsetlab_sim::message::Message;
use offsetlab_sim::{Scenario, link, msg};
use std::cell::Cell;

thread_local! {
    static ASKED: Cell<u64> = const { Cell::new(0) };
}

/// Makes whatever is on its way unwanted.
pub(super) fn supersede() -> u64 {
    ASKED.set(ASKED.get() + 1);
    ASKED.get()
}

/// None if something else was asked for while it was on its way.
async fn unless_superseded<T>(work: impl Future<Output = T>) -> Option<T> {
    let turn = supersede();
    Some(work.await).filter(|_| ASKED.get() == turn)
}

/// `kind` is the attribute that holds `value`, or else `value` is the text inside the element.
pub async fn open(kind: &str, value: &str) -> Option<Call> {
    if kind == "text" && value.trim().is_empty() && read(|state| state.host.app) == Some(true) {
        return Some(open_page().await);
    }
    unless_superseded(named(kind, value)).await.map(Call::Open)
}

async fn named(kind: &str, value: &str) -> Result<Source, Message> {
    let scenario = |text: &str| Scenario::parse(text).map(Source::Scenario).map_err(|error| error.message());
    match kind {
        "src" if value.contains(link::PREFIX) => Err(msg!("notice.link_in_src")),
        "src" => {
            let text = browser::fetch_text(value).await?;
            let is_markup = text.trim_start().starts_with('<');
            scenario(&text).map_err(|error| if is_markup { msg!("notice.page_in_src", url = value) } else { error })
        }
        "lesson" => lesson(value).await.map(Source::Scenario),
        "link" => link::decode(value).map(Source::Link).map_err(|error| error.message()),
        _ if value.trim().is_empty() => Ok(Source::Scenario(opening_scenario())),
        _ => scenario(value),
    }
}

async fn open_page() -> Call {
    let abandoned = watch::take_abandoned().await;
    // The address may change while a lesson is on its way.
    let (destination, bookmark) = loop {
        let fragment = fragment();
        let addressed = addressed().await;
        if fragment == self::fragment() {
            break addressed;
        }
    };
    let listeners = [
        // Unlike `hashchange`, this also comes between two entries with one address.
        EventListener::new(&window(), "popstate", |_| follow_address()),
        EventListener::new(&window(), "pagehide", |_| dispatch(Intent::Leave)),
    ];
    with_shell(|shell| shell.listeners = listeners.into_iter().chain(watch::listeners()).collect());
    Call::OpenPage { destination, bookmark, abandoned }
}

fn follow_address() {
    dispatch(Intent::Depart);
    wasm_bindgen_futures::spawn_local(async {
        if let Some((destination, bookmark)) = unless_superseded(addressed()).await {
            dispatch(Intent::Arrive(destination, bookmark));
        }
    });
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

async fn addressed() -> (Destination, Bookmark) {
    let (fragment, bookmark) = (fragment(), browser::bookmark());
    let destination = match fragment.strip_prefix("#lesson=") {
        Some(id) => Destination::Lesson { id: id.into(), scenario: lesson(id).await },
        None if fragment.starts_with(link::PREFIX) => Destination::Link(fragment),
        None => Destination::Page(Page::at(&fragment)),
    };
    (destination, bookmark)
}

async fn lesson(id: &str) -> Result<Scenario, Message> {
    let unknown = || msg!("notice.no_lesson", name = id);
    if !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(unknown());
    }
    let base = with_shell(|shell| shell.base()).unwrap_or_default();
    let is_missing = |error: &Message| error.arg("status") == Some(&"404".into());
    let text = browser::fetch_text(&format!("{base}lessons/{id}.toml")).await;
    let text = text.map_err(|error| if is_missing(&error) { unknown() } else { error })?;
    // A development server answers a missing file with the page itself.
    Scenario::parse(&text).map_err(|_| unknown())
}
