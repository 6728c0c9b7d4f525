//! The import page's text and answers, and the worker that makes sense of them. None of it is ever stored.

use super::{State, update};
use crate::browser;
use gloo::events::EventListener;
use gloo::utils::window;
use js_sys::Array;
use offsetlab_sim::{Scenario, msg};
use serde_json::{Value, json};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};
use yew::AttrValue;

/// The notice that says what a finding's run is about, which is no complaint.
pub const CAPTION: &str = "notice.caption";

#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    Overview,
    Run,
    Show(usize),
    Fix(usize),
    Drain,
}

#[derive(Default)]
pub struct Import {
    pub text: AttrValue,
    pub answers: Value,
    pub minutes: Option<String>,
    /// The worker's replies about the present text and answers.
    pub overview: Value,
    pub drain: Value,
    /// The worker could not be loaded, or it crashed.
    pub has_failed: bool,
    pub pending: Option<Request>,
    /// What to ask once the pending reply has come. Only the latest matters, however fast someone types.
    queued: Vec<Request>,
    language: &'static str,
    connection: Option<Connection>,
}

struct Connection {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl Connection {
    fn open(base: &str) -> Option<Self> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(&format!("{base}import-worker.js"), &options).ok()?;
        let listen = |kind| {
            EventListener::new(&worker, kind, |event| {
                let reply = event.unchecked_ref::<MessageEvent>().data().as_string();
                // Not at once, since a failure drops this very listener.
                wasm_bindgen_futures::spawn_local(async { update(|state| state.take_reply(reply)) });
            })
        };
        Some(Self { _listeners: [listen("message"), listen("error")], worker })
    }
}

impl Import {
    pub fn minutes(&self) -> &str {
        self.minutes.as_deref().unwrap_or("10")
    }

    /// A worker cannot be interrupted, so a simulation is stopped by ending it.
    pub fn stop_simulating(&mut self) {
        if self.pending == Some(Request::Drain) {
            (self.connection, self.pending) = (None, None);
        }
    }
}

impl State {
    pub fn paste(&mut self, text: String) {
        if text.trim().is_empty() {
            self.import.answers = Value::Null;
        }
        self.import.text = text.into();
        self.ask_importer(Request::Overview);
    }

    /// Loads the importer when its page is opened, and asks again in another language.
    pub(super) fn greet_importer(&mut self) {
        if self.screen.page == super::Page::Import && self.import.language != self.language {
            self.import.language = self.language;
            self.ask_importer(Request::Overview);
        }
    }

    pub fn ask_importer(&mut self, request: Request) {
        let import = &mut self.import;
        import.stop_simulating();
        if matches!(request, Request::Overview | Request::Drain) {
            import.drain = Value::Null;
        }
        if import.pending.is_some() {
            import.queued.retain(|&queued| queued == Request::Overview && request != queued);
            return import.queued.push(request);
        }
        let ask = match request {
            Request::Overview => json!("overview"),
            Request::Run => json!("run"),
            Request::Show(finding) | Request::Fix(finding) => json!({ "show": finding }),
            Request::Drain => json!({ "within": import.minutes() }),
        };
        let question = json!({ "ask": ask, "answers": import.answers }).to_string();
        let message = Array::of3(&import.text.as_str().into(), &question.into(), &self.language.into());
        import.connection = import.connection.take().or_else(|| Connection::open(&self.host.base));
        import.has_failed = import.connection.as_ref().is_none_or(|open| open.worker.post_message(&message).is_err());
        import.pending = (!import.has_failed).then_some(request);
    }

    fn take_reply(&mut self, reply: Option<String>) {
        let (request, queued) = (self.import.pending.take(), std::mem::take(&mut self.import.queued));
        let Some(reply) = reply.and_then(|reply| serde_json::from_str::<Value>(&reply).ok()) else {
            return (self.import.connection, self.import.has_failed) = (None, true);
        };
        match request {
            Some(Request::Overview) => self.import.overview = reply,
            _ if !queued.is_empty() => {}
            Some(Request::Drain) => self.import.drain = reply,
            _ if self.screen.page != super::Page::Import => {}
            _ if reply["run"].is_null() => {
                self.screen.notice = Some(msg!("format.value", value = reply["refusal"].as_str().unwrap_or("")))
            }
            _ => self.open_imported(&reply["run"], matches!(request, Some(Request::Fix(_)))),
        }
        queued.into_iter().for_each(|request| self.ask_importer(request));
    }

    /// Puts a run from the worker into the playground, or into the comparison.
    pub fn open_imported(&mut self, run: &Value, compares: bool) {
        let scenario = match Scenario::parse(run["scenario"].as_str().unwrap_or("")) {
            Ok(scenario) => scenario,
            Err(error) => return self.screen.notice = Some(error.message()),
        };
        let caption = scenario.presentation().caption.get("").to_owned();
        // A new entry, so that Back returns to the diagnosis.
        _ = window().history().and_then(|history| history.push_state(&JsValue::NULL, ""));
        self.adopt_at(scenario, compares.then_some(0));
        self.keep_as_own();
        self.screen.notice = (!caption.is_empty()).then(|| msg!(CAPTION, caption = caption));
        self.player.playing = !compares && !browser::prefers_stillness();
        if compares {
            let values = run["values"].as_array().into_iter().flatten();
            self.comparison.setting = run["setting"].as_str().unwrap_or("").into();
            self.comparison.values = values.filter_map(|value| Some(value.as_str()?.into())).collect();
            self.screen.page = super::Page::Compare;
            super::route::set_address("#compare");
            self.compare();
        }
    }
}
