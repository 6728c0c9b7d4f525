//! Noticing that the page froze or failed last time. While a run is on show, storage holds a mark that names it, and
//! a page that is hidden or left in good order takes the mark away.

use super::browser::WebStorage;
use super::rescue;
use crate::state::{Storage, Stored};
use gloo::events::EventListener;
use gloo::utils::{document, window};
use js_sys::Promise;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{BroadcastChannel, Event, MessageEvent};

const ALIVE: &str = "alive";
/// How long another window has to say that the mark is its own, in milliseconds.
const PATIENCE: i32 = 1000;

thread_local! {
    static MARK: RefCell<String> = const { RefCell::new(String::new()) };
    static HAS_LEFT: Cell<bool> = const { Cell::new(false) };
}

/// A browser may discard a hidden page without a word.
fn is_on_show() -> bool {
    !document().hidden() && !HAS_LEFT.get()
}

fn store(mark: &str) {
    _ = WebStorage::Local.set(Stored::Running.key(), mark);
}

pub(super) fn mark(mark: &str) {
    MARK.set(mark.into());
    if is_on_show() {
        store(mark);
    }
}

/// Leaves the mark even if the page is hidden.
pub(super) fn insist() {
    MARK.with(|mark| {
        if let Some(mark) = mark.try_borrow().ok().filter(|mark| !mark.is_empty()) {
            store(&mark);
        }
    });
}

fn stored_mark() -> String {
    WebStorage::Local.get(Stored::Running.key()).unwrap_or_default()
}

fn refresh() {
    if rescue::has_failed() {
        return;
    }
    if is_on_show() {
        insist();
    } else if MARK.with_borrow(|mark| *mark == stored_mark()) {
        store("");
    }
}

/// The mark goes with it.
pub(super) fn stop() {
    HAS_LEFT.set(true);
    refresh();
    MARK.take();
}

fn channel() -> Option<BroadcastChannel> {
    BroadcastChannel::new(Stored::Running.key()).ok()
}

fn text_of(event: &Event) -> Option<String> {
    event.unchecked_ref::<MessageEvent>().data().as_string()
}

pub(super) fn listeners() -> Vec<EventListener> {
    HAS_LEFT.set(false);
    let leaving = |has_left: bool| {
        move |_: &Event| {
            HAS_LEFT.set(has_left);
            refresh();
        }
    };
    let answering = channel().map(|channel| {
        EventListener::new(&channel.clone(), "message", move |asked| {
            if !rescue::has_failed() && is_on_show() && text_of(asked) == Some(MARK.with_borrow(Clone::clone)) {
                _ = channel.post_message(&ALIVE.into());
            }
        })
    });
    let own = [
        EventListener::new(&document(), "visibilitychange", |_| refresh()),
        EventListener::new(&window(), "pagehide", leaving(true)),
        EventListener::new(&window(), "pageshow", leaving(false)),
    ];
    own.into_iter().chain(answering).collect()
}

async fn is_claimed(mark: &str) -> bool {
    let Some(channel) = channel() else { return false };
    let (is_claimed, mut listener) = (Rc::new(Cell::new(false)), None);
    let over = Promise::new(&mut |resolve, _| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, PATIENCE);
        let is_claimed = is_claimed.clone();
        listener = Some(EventListener::new(&channel, "message", move |answer| {
            if text_of(answer).as_deref() == Some(ALIVE) {
                is_claimed.set(true);
                _ = resolve.call0(answer);
            }
        }));
    });
    _ = channel.post_message(&mark.into());
    _ = JsFuture::from(over).await;
    drop(listener);
    channel.close();
    is_claimed.get()
}

/// Takes away a mark that no window claims.
pub(super) async fn take_abandoned() -> Option<String> {
    let mark = stored_mark();
    if mark.is_empty() || is_claimed(&mark).await || stored_mark() != mark {
        return None;
    }
    store("");
    Some(mark)
}
