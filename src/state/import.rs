//! The import page's text and answers, and its questions to the worker that makes sense of them. None of it is stored.

use super::documents::Origin;
use super::{Answer, Effect, Page, State};
use offsetlab_sim::compare::{Alternatives, Question, USUAL_SEEDS};
use offsetlab_sim::{Scenario, msg};
use serde_json::{Value, json};
use std::rc::Rc;

/// The notice that says what a finding's run is about, which is no complaint.
pub const CAPTION: &str = "notice.caption";

#[derive(Clone, Debug, PartialEq)]
pub enum ImportIntent {
    Paste(String),
    Answer {
        name: String,
        value: String,
    },
    Minutes(String),
    Ask(Request),
    /// None if the worker could not be loaded, or crashed.
    Reply(Option<String>),
    StopSimulating,
    CompareDrain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Overview,
    Run,
    Compare,
    Show(usize),
    Fix(usize),
    Drain,
}

#[derive(Default)]
pub struct Import {
    pub text: Rc<str>,
    pub answers: Value,
    minutes: Option<String>,
    /// The worker's replies about the present text and answers.
    pub overview: Value,
    pub drain: Value,
    pub has_failed: bool,
    pub pending: Option<Request>,
    /// What to ask once the pending reply has come. Only the latest matters, however fast someone types.
    queued: Vec<Request>,
    language: &'static str,
}

impl Import {
    pub fn minutes(&self) -> &str {
        self.minutes.as_deref().unwrap_or("10")
    }
}

impl State {
    pub(super) fn apply_to_import(&mut self, intent: ImportIntent) {
        match intent {
            ImportIntent::Paste(text) => self.paste(text),
            ImportIntent::Answer { name, value } => {
                // Answers about one group say nothing about the next.
                if name == "group" {
                    self.import.answers = Value::Null;
                }
                self.import.answers[&name] = value.into();
                self.ask_importer(Request::Overview);
            }
            ImportIntent::Minutes(minutes) => self.import.minutes = Some(minutes),
            ImportIntent::Ask(request) => self.ask_importer(request),
            ImportIntent::Reply(reply) => self.take_reply(reply),
            ImportIntent::StopSimulating => self.stop_simulating(),
            ImportIntent::CompareDrain => self.compare_imported(&self.import.drain["run"].clone()),
        }
    }

    pub(super) fn paste(&mut self, text: String) {
        if text.trim().is_empty() {
            self.import.answers = Value::Null;
        }
        self.import.text = text.into();
        self.ask_importer(Request::Overview);
    }

    /// A worker cannot be interrupted, so a simulation is stopped by ending it.
    fn stop_simulating(&mut self) {
        if self.import.pending.take_if(|pending| *pending == Request::Drain).is_some() {
            self.effects.push(Effect::StopImporter);
        }
    }

    /// Loads the importer when its page is opened, and asks again in another language.
    pub(super) fn greet_importer(&mut self) {
        if self.screen.page == Page::Import && self.import.language != self.language.current {
            self.import.language = self.language.current;
            self.ask_importer(Request::Overview);
        }
    }

    fn ask_importer(&mut self, request: Request) {
        self.stop_simulating();
        let import = &mut self.import;
        if matches!(request, Request::Overview | Request::Drain) {
            import.drain = Value::Null;
        }
        if import.pending.is_some() {
            import.queued.retain(|&queued| queued == Request::Overview && request != queued);
            return import.queued.push(request);
        }
        let ask = match request {
            Request::Overview => json!("overview"),
            Request::Run | Request::Compare => json!("run"),
            Request::Show(finding) | Request::Fix(finding) => json!({ "show": finding }),
            Request::Drain => json!({ "within": import.minutes() }),
        };
        let question = json!({ "ask": ask, "answers": import.answers }).to_string();
        import.has_failed = false;
        import.pending = Some(request);
        let text = import.text.to_string();
        let language = self.language.current;
        self.effects.push(Effect::AskImporter { text, question, language });
    }

    fn take_reply(&mut self, reply: Option<String>) {
        let request = self.import.pending.take();
        let queued = std::mem::take(&mut self.import.queued);
        let Some(reply) = reply.and_then(|reply| serde_json::from_str::<Value>(&reply).ok()) else {
            self.import.has_failed = true;
            return self.effects.push(Effect::StopImporter);
        };
        match request {
            Some(Request::Overview) => self.import.overview = reply,
            _ if !queued.is_empty() => {}
            Some(Request::Drain) => self.import.drain = reply,
            _ if self.screen.page != Page::Import => {}
            _ if reply["run"].is_null() => {
                self.screen.notice = Some(msg!("format.value", value = reply["refusal"].as_str().unwrap_or("")));
            }
            Some(Request::Fix(_) | Request::Compare) => self.compare_imported(&reply["run"]),
            _ => {
                if self.open_imported(&reply["run"], None) {
                    self.player.playing = !self.surroundings.prefers_stillness;
                }
            }
        }
        for request in queued {
            self.ask_importer(request);
        }
    }

    /// Says whether the worker's run could be put into the playground.
    fn open_imported(&mut self, run: &Value, at: Option<u64>) -> bool {
        let scenario = match Scenario::parse(run["scenario"].as_str().unwrap_or("")) {
            Ok(scenario) => scenario,
            Err(error) => {
                self.screen.notice = Some(error.message());
                return false;
            }
        };
        let caption = scenario.presentation().caption.get("").to_owned();
        let group = scenario.document()["groups"][0]["name"].as_str().unwrap_or_default().into();
        self.begin_run(scenario, at, Origin::Import { group });
        self.show_playground();
        self.screen.answer_with(Answer::Page);
        self.screen.notice = (!caption.is_empty()).then(|| msg!(CAPTION, caption = caption));
        true
    }

    fn compare_imported(&mut self, run: &Value) {
        if self.open_imported(run, Some(0)) {
            self.player.playing = false;
            self.screen.page = Page::Compare;
            let values = run["values"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let alternatives = match run["setting"].as_str().filter(|setting| !setting.is_empty()) {
                Some(setting) => Alternatives::values(setting, values),
                None => self.usual_alternatives("consumers"),
            };
            self.ask(Question::of(alternatives, USUAL_SEEDS));
        }
    }
}
