//! Doing what the reducer has asked for.

use super::importer::Importer;
use super::{Shell, browser, dispatch, source};
use crate::state::{CompareIntent, Effect, ImportIntent, Intent, Stamp};
use crate::words;
use offsetlab_sim::msg;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn warn(text: &str);
}

impl Shell {
    pub(super) fn carry_out(&mut self, effect: Effect) {
        match effect {
            // It is done once, after the others.
            Effect::Redraw => {}
            Effect::Stamp { how, address, bookmark } => {
                // What the user has just opened is not to be replaced by a lesson that they asked for earlier.
                if how == Stamp::Push {
                    source::supersede();
                }
                browser::stamp(how, address.as_deref(), &bookmark);
            }
            Effect::Emit(kind, detail) => self.emit(kind, &detail),
            Effect::Complain(message) => self.emit("error", &json!({ "message": words::text(&message) })),
            Effect::Warn(message) => warn(&words::text(&message)),
            Effect::Reject(message) => {
                if let Some((_, reject)) = self.waiting.pop() {
                    _ = reject.call1(&JsValue::NULL, &js_sys::Error::new(&words::text(&message)));
                }
            }
            Effect::Fetch(resource) => {
                let url = self.base() + &resource.path();
                spawn_local(async move { dispatch(Intent::Fetched(resource, browser::fetch_text(&url).await)) });
            }
            Effect::UseWords { language, translation } => browser::use_words(language, &translation),
            Effect::Copy(text) => spawn_local(async move {
                let outcome = if browser::copy(&text).await { "notice.copied" } else { "notice.copy_by_hand" };
                dispatch(Intent::Copied(msg!(outcome)));
            }),
            Effect::Save { name, media_type, text } => browser::save(name, media_type, &text),
            Effect::SavePng { svg } => spawn_local(async move {
                if browser::save_png("offset-lab.png", &svg).await.is_err() {
                    dispatch(Intent::Notify(Some(msg!("notice.no_png"))));
                }
            }),
            Effect::AskImporter { text, question, language } => {
                self.importer = self.importer.take().or_else(|| Importer::start(&self.base()));
                if self.importer.as_ref().is_none_or(|importer| importer.ask([&text, &question, language]).is_err()) {
                    dispatch(Intent::Import(ImportIntent::Reply(None)));
                }
            }
            Effect::StopImporter => self.importer = None,
            Effect::RunJobs(jobs) => {
                if self.workers.run(jobs, &self.base()).is_err() {
                    dispatch(Intent::Compare(CompareIntent::WorkersUnavailable));
                }
            }
            Effect::StopJobs => self.workers = Default::default(),
        }
    }

    pub(super) fn base(&self) -> String {
        self.state.borrow().surroundings.base.clone()
    }

    fn emit(&self, kind: &str, detail: &Value) {
        _ = self.emit.call2(&JsValue::NULL, &kind.into(), &detail.to_string().into());
    }
}
