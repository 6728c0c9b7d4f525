//! Giving the user their run back if the model ever panics.

use crate::{browser, t};
use js_sys::Function;
use offsetlab_sim::Scenario;
use serde_json::json;
use std::cell::{Cell, RefCell};
use wasm_bindgen::JsValue;

// Apart from the state, which is borrowed when a panic comes and is never released.
thread_local! {
    static LATEST: RefCell<Option<(Scenario, Function)>> = const { RefCell::new(None) };
    static PANICKED: Cell<bool> = const { Cell::new(false) };
    static SAVES: Cell<bool> = const { Cell::new(false) };
}

pub fn has_panicked() -> bool {
    PANICKED.get()
}

pub fn keep(scenario: &Scenario) {
    LATEST.with_borrow_mut(|latest| latest.iter_mut().for_each(|(kept, _)| *kept = scenario.clone()));
}

/// Whether the run is the one in storage, which must not bring the panic back on the next visit.
pub fn mark_stored(stored: bool) {
    SAVES.set(stored);
}

pub fn on_panic(emit: Function) {
    LATEST.set(Some((super::route::opening_scenario(), emit)));
    yew::set_custom_panic_hook(Box::new(|panic| {
        PANICKED.set(true);
        let Some((scenario, emit)) = LATEST.take() else { return };
        if SAVES.get() {
            browser::remember("rescued", &browser::recall("run").unwrap_or_default());
            browser::remember("run", "");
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
