//! Giving the user their run back if the model ever panics.

use super::browser;
use crate::state::{State, Stored, opening_scenario};
use crate::t;
use js_sys::Function;
use offsetlab_sim::Scenario;
use serde_json::json;
use std::cell::{Cell, RefCell};
use wasm_bindgen::JsValue;

struct Latest {
    scenario: Scenario,
    /// A stored run must not bring the panic back on the next visit.
    is_stored: bool,
    emit: Function,
}

// Apart from the state, which is borrowed when a panic comes and is never released.
thread_local! {
    static LATEST: RefCell<Option<Latest>> = const { RefCell::new(None) };
    static PANICKED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn has_panicked() -> bool {
    PANICKED.get()
}

pub(super) fn keep(state: &State) {
    LATEST.with_borrow_mut(|latest| {
        if let Some(latest) = latest {
            latest.scenario = state.run.scenario().clone();
            latest.is_stored = state.is_stored();
        }
    });
}

pub(super) fn on_panic(emit: Function) {
    LATEST.set(Some(Latest { scenario: opening_scenario(), is_stored: false, emit }));
    yew::set_custom_panic_hook(Box::new(|panic| {
        PANICKED.set(true);
        let Some(Latest { scenario, is_stored, emit }) = LATEST.take() else { return };
        if is_stored {
            browser::remember(Stored::Rescued, &browser::recall(Stored::Run).unwrap_or_default());
            browser::remember(Stored::Run, "");
        }
        let detail = json!({
            "message": t!("notice.panic", detail = panic.to_string()),
            "scenario": scenario.text(),
            "save": t!("notice.save_run"),
            "restart": t!("notice.restart"),
        });
        _ = emit.call2(&JsValue::NULL, &"panic".into(), &detail.to_string().into());
    }));
}
