//! Keyboard shortcuts. In a figure they act only on keys pressed inside it.

use super::dom::is_on;
use super::{Dispatch, Snapshot};
use crate::state::{Dialog, Intent, LessonIntent, Page, State};
use gloo::events::{EventListener, EventListenerOptions};
use offsetlab_sim::scenario::presentation::Control;
use offsetlab_sim::scenario::{Action, Address};
use wasm_bindgen::JsCast;
use yew::prelude::*;

/// Each key as it is printed, and what it does.
pub const SHORTCUTS: [(&str, &str); 9] = [
    ("K", "shortcut.play"),
    ("J, PageUp", "shortcut.back"),
    ("L, PageDown", "shortcut.forward"),
    ("A", "shortcut.add"),
    ("R", "shortcut.rebalance"),
    ("Z", "shortcut.undo"),
    ("Shift Z", "shortcut.redo"),
    ("← →", "shortcut.lesson"),
    ("Esc", "shortcut.close"),
];

/// A presenter's clicker sends arrows or PageUp and PageDown.
fn step_of(state: &State, event: &KeyboardEvent) -> Option<LessonIntent> {
    let lesson = state.lesson.as_ref()?;
    // These have their own use for the keys.
    if is_on(event, "input, .drawer, .drawer *, .scrolls, .log ol") || event.shift_key() {
        return None;
    }
    match &*event.key() {
        "ArrowRight" | "ArrowDown" | "PageDown" => Some(LessonIntent::Forward),
        "ArrowLeft" | "ArrowUp" | "PageUp" => Some(LessonIntent::GoTo(lesson.index.saturating_sub(1))),
        _ => None,
    }
}

/// A clicker's keys are free only where they would scroll nothing, which in a figure is nowhere.
fn has_nothing_to_page(state: &State, event: &KeyboardEvent) -> bool {
    let page = gloo::utils::document_element();
    let has_own_use = is_on(event, "input, .drawer, .drawer *, .scrolls, .scrolls *, .log *, .code *, .protocol *");
    state.host.app && !has_own_use && page.scroll_height() <= page.client_height()
}

fn intent_of(state: &State, event: &KeyboardEvent) -> Option<Intent> {
    let is_typing = is_on(event, "textarea, select, input:not([type=range], [type=checkbox])");
    // By position, so that they work on a Cyrillic layout too.
    let code = event.code();
    let is_held = event.alt_key() || ((event.ctrl_key() || event.meta_key()) && code != "KeyZ");
    let group = state.group().map(|group| Address::Group { group: state.run.group_name(group).into() });
    Some(match &*code {
        "Escape" if state.screen.dialog.is_some() => Intent::Close,
        _ if is_typing || is_held || state.screen.page != Page::Playground => return None,
        _ if state.lesson.is_some() => return step_of(state, event).map(Intent::Lesson),
        _ if !state.is_full() => return None,
        "KeyK" => Intent::SetPlaying(!state.player.playing),
        "KeyJ" => Intent::StepBack,
        "KeyL" => Intent::StepForward,
        "PageUp" if has_nothing_to_page(state, event) => Intent::StepBack,
        "PageDown" if has_nothing_to_page(state, event) => Intent::StepForward,
        "KeyA" => Intent::Act(Action::AddConsumer.on(group?)),
        "KeyR" if state.has_control(Control::Rebalance) => Intent::Act(Action::Rebalance.on(group?)),
        "KeyZ" if event.shift_key() => Intent::Redo,
        "KeyZ" => Intent::Undo,
        "Slash" if event.shift_key() => Intent::Open(Dialog::Help),
        _ => return None,
    })
}

/// The root's handler. As the whole page it also listens before anything has the focus.
#[hook]
pub fn use_shortcuts(snapshot: &Snapshot, dispatch: &Dispatch) -> Callback<KeyboardEvent> {
    let is_app = snapshot.read().host.app;
    let snapshot = snapshot.clone();
    let dispatch = dispatch.clone();
    let onkeydown = use_callback((), move |event: KeyboardEvent, _| {
        let intent = intent_of(&snapshot.read(), &event);
        if let Some(intent) = intent {
            event.prevent_default();
            event.stop_propagation();
            dispatch.emit(intent);
        }
    });
    let handler = onkeydown.clone();
    use_effect_with(is_app, move |is_app| {
        let listener = is_app.then(|| {
            let options = EventListenerOptions::enable_prevent_default();
            EventListener::new_with_options(&gloo::utils::document(), "keydown", options, move |event| {
                if is_on(event, "body") {
                    handler.emit(event.clone().unchecked_into());
                }
            })
        });
        move || drop(listener)
    });
    onkeydown
}
