//! Everything that the page knows. It changes only through [`State::reduce`], and it reaches the browser only
//! through its [`Surroundings`] and its effects.

mod acting;
mod bookmark;
mod calls;
mod code;
pub mod comparison;
pub mod course;
pub mod documents;
mod editor;
mod effect;
pub mod embedding;
mod exports;
mod figure;
pub mod files;
mod host;
pub mod import;
mod intent;
mod language;
pub mod lesson;
#[cfg(test)]
mod mock;
mod offer;
pub mod player;
mod post;
mod profile;
mod protocol;
mod reset;
mod route;
pub mod runs;
mod screen;
mod setting;
mod sharing;
mod storage;
mod stretch;
#[cfg(test)]
mod tests;
mod working;

pub use bookmark::{Bookmark, Stamp};
pub use calls::Call;
pub use code::CodeIntent;
pub use comparison::CompareIntent;
pub use effect::{Effect, Resource};
pub use exports::{Export, FigureExport, FigureFile};
pub use figure::Framing;
pub use host::{Controls, Host};
pub use import::ImportIntent;
pub use intent::Intent;
pub use lesson::LessonIntent;
pub use profile::ProfileShape;
pub use protocol::ProtocolIntent;
pub use route::{Destination, Source, opening_scenario};
pub use screen::{Answer, Areas, Dialog, Page, Panel, Place, Screen, Size, Switch};
pub use setting::{Coordinate, Setting, Subfield};
pub use sharing::Snippet;
pub use storage::{Refused, Storage, Stored};
pub use stretch::End;
pub use working::WorkingIntent;

use documents::Origin;
use offsetlab_sim::message::Message;
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::GroupId;
use offsetlab_sim::{Run, Scenario};
use std::rc::Rc;

/// What the reducer may use of the world around it.
pub struct Surroundings {
    /// Where the site's files are.
    pub base: String,
    /// Milliseconds on the page's own clock.
    pub now: fn() -> f64,
    /// Milliseconds since 1970.
    pub date: fn() -> u64,
    /// What every tab shares.
    pub storage: Rc<dyn Storage>,
    /// What is this tab's alone.
    pub session: Rc<dyn Storage>,
    /// Leaves the mark that says what to set aside if the page should freeze or fail. It cannot wait for an effect,
    /// since what fails may be the very next line.
    pub watch: fn(&str),
    pub prefers_stillness: bool,
    /// Until they turn out not to start.
    pub has_workers: bool,
}

pub struct State {
    pub surroundings: Surroundings,
    pub host: Host,
    pub language: language::Language,
    pub screen: Screen,
    pub run: Run,
    pub player: player::Player,
    pub working: working::Working,
    pub protocol: protocol::Protocol,
    pub lesson: Option<lesson::Lesson>,
    pub course: course::Course,
    pub comparing: comparison::Comparing,
    pub import: import::Import,
    pub editor: editor::Editor,
    pub embedding: embedding::Embedding,
    pub figure_file: FigureFile,
    pub tab: documents::Tab,
    /// The list of runs, while it is open.
    pub recent: Vec<runs::Recent>,
    /// Why there is nothing to show.
    pub fault: Option<Message>,
    /// The first drawing waits for its run and its translation, so that the page does not flicker.
    pub is_drawn: bool,
    started: bool,
    figure: figure::FigureState,
    route: route::Route,
    /// Where a link has opened the run, which then counts for more than its scenario's `view`.
    linked: Option<reset::Outset>,
    /// Files that wait for the run to be played under other names.
    exports: Vec<exports::Pending>,
    effects: Vec<Effect>,
}

impl State {
    pub fn new(surroundings: Surroundings) -> Self {
        Self {
            player: player::Player::new(!surroundings.prefers_stillness),
            surroundings,
            host: Host::default(),
            language: language::Language::default(),
            screen: Screen::default(),
            run: Run::new(opening_scenario()),
            working: working::Working::default(),
            protocol: protocol::Protocol::default(),
            lesson: None,
            course: course::Course::default(),
            comparing: comparison::Comparing::default(),
            import: import::Import::default(),
            editor: editor::Editor::default(),
            embedding: embedding::Embedding::default(),
            figure_file: FigureFile::default(),
            tab: documents::Tab::default(),
            recent: Vec::new(),
            fault: None,
            is_drawn: false,
            started: false,
            figure: figure::FigureState::default(),
            route: route::Route::default(),
            linked: None,
            exports: Vec::new(),
            effects: Vec::new(),
        }
    }

    fn now(&self) -> f64 {
        (self.surroundings.now)()
    }

    pub fn group(&self) -> Option<GroupId> {
        self.run.group_or_first(self.screen.group.as_deref())
    }

    fn start(&mut self, scenario: Scenario, at: Option<Micros>) {
        self.run = Run::begun(scenario, player::BATCH);
        self.present(at);
    }

    /// Shows a run that is new to the screen, at a time or else as its scenario asks.
    fn present(&mut self, at: Option<Micros>) {
        let scenario = self.run.scenario().clone();
        let shown = scenario.presentation();
        self.screen.begin(shown);
        self.screen.notice = scenario.warnings().first().map(|warning| warning.message());
        self.player.begin(shown.speed.unwrap_or(1.0));
        self.editor = editor::Editor::default();
        self.working = working::Working::default();
        self.forget_protocol();
        self.linked = None;
        self.fault = None;
        self.lesson = None;
        self.begin_figure();
        match at {
            None if !shown.steps.is_empty() => self.begin_lesson(scenario),
            _ => self.seek(at.unwrap_or(shown.start)),
        }
        self.open_loop();
    }

    /// Gives the run another scenario, in a way that undo takes back. A lesson has no undo, and is a run apart.
    fn rewrite(&mut self, scenario: Scenario) {
        if self.lesson.is_some() || self.fault.is_some() || !scenario.presentation().steps.is_empty() {
            self.begin_run(scenario, None, Origin::File);
        } else {
            self.run.edit(scenario);
            self.note_change();
            let page = self.screen.page;
            self.present(None);
            self.screen.page = page;
        }
        self.show_playground();
    }

    fn undo(&mut self) {
        if let Some(time) = self.run.undo() {
            self.rewrite_to(time);
        }
    }

    fn redo(&mut self) {
        if let Some(time) = self.run.redo() {
            self.rewrite_to(time);
        }
    }

    /// Goes to a time in a run whose past has just changed.
    fn rewrite_to(&mut self, time: Micros) {
        self.screen.follow(self.run.scenario().presentation());
        self.working.forget();
        self.forget_protocol();
        self.note_change();
        self.seek(time);
    }
}
