//! Giving the user their run back if the wasm fails. A wasm that is out of memory can say nothing more, so the
//! element is told beforehand what to offer.

use crate::state::State;
use crate::t;
use js_sys::Function;
use offsetlab_sim::Scenario;
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use wasm_bindgen::JsValue;

/// Where the element puts the cause.
const BLANK: &str = "{detail}";

// Apart from the shell, which is borrowed when a failure comes and is never released.
thread_local! {
    static EMIT: RefCell<Option<Function>> = const { RefCell::new(None) };
    /// The run that the element has, and the language of its words.
    static TOLD: RefCell<Option<(Scenario, &'static str)>> = const { RefCell::new(None) };
    static FAILED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn has_failed() -> bool {
    FAILED.get()
}

/// It allocates nothing.
pub fn halt() {
    FAILED.set(true);
    super::watch::insist();
}

/// An exception that passes through the wasm skips the code that gives each frame back, so this never returns to
/// what it was. That tells whose an uncaught error is, when a page has many figures and scripts of its own.
pub fn stack_position() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

fn tell(kind: &str, detail: &Value) {
    if let Some(emit) = EMIT.with_borrow(Clone::clone) {
        _ = emit.call2(&JsValue::NULL, &kind.into(), &detail.to_string().into());
    }
}

pub(super) fn keep(state: &State) {
    let latest = Some((state.run.scenario().clone(), state.language.current));
    if TOLD.replace(latest.clone()) != latest {
        let kit = json!({
            "scenario": state.run.scenario().text(),
            "bug": t!("notice.panic", detail = BLANK),
            "memory": t!("notice.out_of_memory"),
            "save": t!("notice.save_run"),
            "restart": t!("notice.restart"),
        });
        tell("rescue", &kit);
    }
}

pub(super) fn prepare(emit: Function) {
    EMIT.set(Some(emit));
    TOLD.set(None);
    yew::set_custom_panic_hook(Box::new(|panic| {
        halt();
        tell("panic", &panic.to_string().into());
    }));
}
