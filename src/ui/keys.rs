//! Keyboard shortcuts. They act only on keys pressed inside the element.

use crate::state::{self, Dialog, Page, State};
use serde_json::json;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

/// Each key as it is printed, and what it does.
pub const SHORTCUTS: [(&str, &str); 8] = [
    ("K", "shortcut.play"),
    ("J", "shortcut.back"),
    ("L", "shortcut.forward"),
    ("A", "shortcut.add"),
    ("R", "shortcut.rebalance"),
    ("Z", "shortcut.undo"),
    ("Shift Z", "shortcut.redo"),
    ("Esc", "shortcut.close"),
];

pub fn on_key(event: &KeyboardEvent) {
    let target: Option<Element> = event.target().map(JsCast::unchecked_into);
    let is_typing = target
        .is_some_and(|target| target.matches("textarea, select, input:not([type=range], [type=checkbox])") == Ok(true));
    // By position, so that they work on a Cyrillic layout too.
    let code = event.code();
    let held = event.alt_key() || ((event.ctrl_key() || event.meta_key()) && code != "KeyZ");
    let mut handled = false;
    state::quietly(&mut |state| {
        handled = (code == "Escape" || !(is_typing || held)) && press(state, &code, event.shift_key())
    });
    if handled {
        event.prevent_default();
        event.stop_propagation();
        state::update(|_| {});
    }
}

fn press(state: &mut State, code: &str, shift: bool) -> bool {
    let group = state.group().map(|group| json!({ "group": state.run.group_name(group) }));
    match (code, group) {
        ("Escape", _) => return state.screen.dialog.take().is_some(),
        _ if state.screen.page != Page::Playground || !state.is_full() => return false,
        ("KeyK", _) => state.toggle_playing(),
        ("KeyJ" | "KeyL", _) => state.step(code == "KeyL"),
        ("KeyA", Some(group)) => _ = state.act_from("", &json!({ "add_consumer": group })),
        ("KeyR", Some(group)) => _ = state.act_from("", &json!({ "rebalance": group })),
        ("KeyZ", _) if shift => state.redo(),
        ("KeyZ", _) => state.undo(),
        ("Slash", _) if shift => state.open_dialog(Dialog::Help),
        _ => return false,
    }
    true
}
