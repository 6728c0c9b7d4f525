//! The worker that reads what is pasted into the import page.

use super::{dispatch, workers};
use crate::state::{ImportIntent, Intent};
use gloo::events::EventListener;
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};

pub(super) struct Importer {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Importer {
    pub fn start(base: &str) -> Option<Self> {
        let worker = workers::start(&format!("{base}import-worker.js")).ok()?;
        let listen = |kind| {
            EventListener::new(&worker, kind, |event| {
                let reply = event.unchecked_ref::<MessageEvent>().data().as_string();
                // Not at once, since a failure drops this very listener.
                wasm_bindgen_futures::spawn_local(async { dispatch(Intent::Import(ImportIntent::Reply(reply))) });
            })
        };
        Some(Self { _listeners: [listen("message"), listen("error")], worker })
    }

    pub fn ask(&self, message: [&str; 3]) -> Result<(), JsValue> {
        self.worker.post_message(&message.into_iter().map(JsValue::from).collect::<Array>())
    }
}

impl Drop for Importer {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
