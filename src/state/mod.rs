//! Everything that the page knows. It changes only through [`State::reduce`], and it never touches the browser.

mod acting;
pub mod comparison;
mod effect;
mod exports;
mod files;
mod host;
pub mod import;
mod intent;
pub mod lesson;
mod player;
mod post;
mod protocol;
mod route;
mod screen;
mod set_aside;
mod setting;
#[cfg(test)]
mod tests;
mod working;

pub use effect::{Effect, Resource, Running, Stored};
pub use exports::Export;
pub use host::{Controls, Host, Size};
pub use import::ImportIntent;
pub use intent::{Call, Intent};
pub use lesson::LessonIntent;
pub use protocol::ProtocolIntent;
pub use route::{Destination, opening_scenario};
pub use screen::{Areas, Dialog, Page, Panel, Place, Screen, Switch};
pub use set_aside::{SetAsideIntent, with_set_aside};
pub use setting::Setting;
pub use working::WorkingIntent;

use offsetlab_sim::message::Message;
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::GroupId;
use offsetlab_sim::{Run, Scenario};

const MOST_REPLACED: usize = 20;

/// What the reducer may read of the world around it.
pub struct Surroundings {
    /// Where the site's files are.
    pub base: String,
    /// Milliseconds on the page's own clock.
    pub now: fn() -> f64,
    pub recall: fn(Stored) -> Option<String>,
    pub prefers_stillness: bool,
}

pub struct State {
    pub surroundings: Surroundings,
    pub host: Host,
    pub language: host::Language,
    pub screen: Screen,
    pub run: Run,
    pub player: player::Player,
    pub working: working::Working,
    pub protocol: protocol::Protocol,
    pub lesson: Option<lesson::Lesson>,
    pub course: lesson::Course,
    pub comparison: comparison::Comparison,
    pub import: import::Import,
    pub visit: route::Visit,
    /// Why there is nothing to show.
    pub fault: Option<Message>,
    /// The first drawing waits for its run and its translation, so that the page does not flicker.
    pub is_drawn: bool,
    started: bool,
    /// Runs that were replaced whole, for undo.
    replaced: Vec<(Scenario, Micros)>,
    /// Links, one a line and the latest first.
    set_aside: String,
    effects: Vec<Effect>,
}

impl State {
    pub fn new(surroundings: Surroundings) -> Self {
        Self {
            player: player::Player::new(!surroundings.prefers_stillness),
            surroundings,
            host: Host::default(),
            language: host::Language::default(),
            screen: Screen::default(),
            run: Run::new(opening_scenario()),
            working: working::Working::default(),
            protocol: protocol::Protocol::default(),
            lesson: None,
            course: lesson::Course::default(),
            comparison: comparison::Comparison::default(),
            import: import::Import::default(),
            visit: route::Visit::default(),
            fault: None,
            is_drawn: false,
            started: false,
            replaced: Vec::new(),
            set_aside: String::new(),
            effects: Vec::new(),
        }
    }

    fn now(&self) -> f64 {
        (self.surroundings.now)()
    }

    pub fn group(&self) -> Option<GroupId> {
        self.run.group_or_first(self.screen.group.as_deref())
    }

    /// Starts a scenario where it asks to be started.
    fn start(&mut self, scenario: Scenario, at: Option<Micros>) {
        let shown = scenario.presentation().clone();
        self.screen.begin(&shown);
        self.screen.notice = scenario.warnings().first().map(|warning| warning.message());
        self.run = Run::begun(scenario.clone(), player::BATCH);
        self.player.begin(shown.speed.unwrap_or(1.0));
        self.working = working::Working::default();
        self.forget_protocol();
        self.fault = None;
        self.lesson = None;
        match at {
            None if !shown.steps.is_empty() => self.begin_lesson(scenario),
            _ => self.seek(at.unwrap_or(shown.start)),
        }
    }

    /// Replaces the run, in a way that undo can take back.
    fn adopt(&mut self, scenario: Scenario, at: Option<Micros>) {
        self.replaced.push((self.run.scenario().clone(), self.run.now()));
        self.replaced.drain(..self.replaced.len().saturating_sub(MOST_REPLACED));
        self.start(scenario, at);
        self.save();
    }

    pub fn can_undo(&self) -> bool {
        self.run.can_undo() || !self.replaced.is_empty()
    }

    fn undo(&mut self) {
        if let Some(time) = self.run.undo() {
            self.rewrite_to(time);
        } else if let Some((scenario, at)) = self.replaced.pop() {
            self.start(scenario, Some(at));
        }
        self.save();
    }

    fn redo(&mut self) {
        if let Some(time) = self.run.redo() {
            self.rewrite_to(time);
        }
        self.save();
    }

    /// Goes to a time in a run whose past has just changed.
    fn rewrite_to(&mut self, time: Micros) {
        self.screen.reply = None;
        self.working.forget();
        self.forget_protocol();
        self.seek(time);
    }

    /// The same scenario without the actions taken in the page.
    fn reset(&mut self) {
        if self.lesson.is_some() {
            return self.go_to_step(0);
        }
        self.run.reset();
        self.rewrite_to(self.run.scenario().presentation().start);
        self.save();
    }
}
