//! What `assets/offset-lab.js` calls.

use crate::shell;
use crate::state::{Call, Intent};
use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

#[wasm_bindgen]
pub fn styles() -> String {
    crate::ui::styles()
}

#[wasm_bindgen]
pub fn mount(root: web_sys::Element, base: String, emit: Function) {
    shell::mount(root, base, emit);
}

#[wasm_bindgen]
pub fn unmount() {
    shell::unmount();
}

#[wasm_bindgen]
pub fn halt() {
    shell::rescue::halt();
}

#[wasm_bindgen]
pub fn stack_position() -> usize {
    shell::rescue::stack_position()
}

#[wasm_bindgen]
pub fn configure(options: &str) {
    shell::dispatch(Intent::Configure(serde_json::from_str(options).unwrap_or_default()));
}

#[wasm_bindgen]
pub fn open(kind: String, value: String) -> Promise {
    future_to_promise(async move { JsFuture::from(shell::call(shell::source::open(&kind, &value).await)).await })
}

#[wasm_bindgen]
pub fn load(text: String) -> Promise {
    shell::call(Call::Load(text))
}

#[wasm_bindgen]
pub fn set_playing(playing: bool) {
    shell::dispatch(Intent::SetPlaying(playing));
}

#[wasm_bindgen]
pub fn seek(ms: f64) -> Promise {
    shell::call(Call::Seek { ms })
}

#[wasm_bindgen]
pub fn act(action: &str) -> Promise {
    shell::call(Call::Act(serde_json::from_str(action).unwrap_or_default()))
}

#[wasm_bindgen]
pub fn report() -> String {
    shell::read(|state| state.run.report().to_json().to_string()).unwrap_or_default()
}

#[wasm_bindgen]
pub fn scenario() -> String {
    shell::read(|state| state.run.scenario().text().to_owned()).unwrap_or_default()
}
