//! What `assets/offset-lab.js` calls.

use crate::state::{Call, Intent};
use crate::{shell, words};
use js_sys::{Function, Promise};
use offsetlab_sim::Run;
use offsetlab_sim::compare::Job;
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
    future_to_promise(async move {
        match shell::source::open(&kind, &value).await {
            Some(call) => JsFuture::from(shell::call(call)).await,
            None => Ok(JsValue::UNDEFINED),
        }
    })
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

fn ask(question: impl FnOnce(&Run) -> String) -> Result<String, JsError> {
    let answer = shell::read(|state| state.lack_of_run().map_or_else(|| Ok(question(&state.run)), Err));
    answer
        .unwrap_or_else(|| Err(offsetlab_sim::msg!("notice.not_ready")))
        .map_err(|why| JsError::new(&words::text(&why)))
}

#[wasm_bindgen]
pub fn report() -> Result<String, JsError> {
    ask(|run| run.report().to_json().to_string())
}

#[wasm_bindgen]
pub fn scenario() -> Result<String, JsError> {
    ask(|run| run.scenario().text().to_owned())
}

/// For `assets/compare-worker.js`, whose instance is never mounted. The job and its answer are JSON.
#[wasm_bindgen]
pub fn run_job(job: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&serde_json::from_str::<Job>(job)?.run(drop)?)?)
}
