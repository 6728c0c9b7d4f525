//! Everything that the page knows, and the one way to change it.

pub mod comparison;
pub mod import;
pub mod lesson;
pub mod player;
pub mod rescue;
pub mod route;

use crate::ui::wires::Wires;
use crate::{browser, words};
use comparison::Comparison;
use js_sys::Function;
use lesson::Lesson;
use offsetlab_sim::message::Message;
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::{GroupId, Mishap, Offset, PartId, Subject};
use offsetlab_sim::{Run, Scenario, msg};
use player::Player;
use serde_json::Value;
use std::cell::RefCell;
use wasm_bindgen::JsValue;
use yew::Callback;

thread_local! {
    static STATE: RefCell<Option<State>> = const { RefCell::new(None) };
}

pub fn install(state: State) {
    STATE.set(Some(state));
}

pub fn uninstall() {
    if let Some(mut state) = STATE.take() {
        state.cancel_seek();
    }
}

/// None once the figure is gone or has panicked, so that late timers and fetches do nothing.
pub fn read<T>(look: impl FnOnce(&State) -> T) -> Option<T> {
    STATE.with(|state| state.try_borrow().ok()?.as_ref().filter(|_| !rescue::has_panicked()).map(look))
}

/// Changes something that needs no redrawing.
pub fn quietly(change: &mut dyn FnMut(&mut State)) {
    STATE.with(|state| {
        if let Ok(Some(state)) = state.try_borrow_mut().as_deref_mut().map(Option::as_mut)
            && !rescue::has_panicked()
        {
            change(state);
        }
    });
}

pub fn update(change: impl FnOnce(&mut State)) {
    let mut change = Some(change);
    quietly(&mut |state| {
        change.take().into_iter().for_each(|change| change(state));
        state.after_change();
    });
}

pub struct Host {
    pub root: web_sys::Element,
    /// Where the site's files are.
    pub base: String,
    pub emit: Function,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Controls {
    Full,
    #[default]
    Simple,
    None,
}

/// What the element's attributes and surroundings say.
#[derive(Default)]
pub struct Setting {
    /// The element is the whole page, and may use its address and storage.
    pub app: bool,
    pub controls: Controls,
    pub host_is_dark: bool,
    pub host_language: String,
    pub width: f64,
    pub visible: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Page {
    #[default]
    Playground,
    Lessons,
    Compare,
    Import,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Settings(Subject),
    Partition(PartId),
    Record(PartId, Offset),
    Incidents(Mishap),
    SendKey(usize),
    Add,
    Share,
    Embed,
    Editor,
    Help,
}

/// What the user has opened, chosen or begun, none of which changes the run.
#[derive(Default)]
pub struct Screen {
    pub page: Page,
    pub group: Option<String>,
    pub dialog: Option<Dialog>,
    pub panel: Option<&'static str>,
    /// A refusal, and the field or form to show it beside.
    pub refusal: Option<(String, Message)>,
    pub notice: Option<Message>,
    pub search: String,
    /// A rate slider that is being dragged.
    pub dragged: Option<(usize, f64)>,
    pub draft: String,
    pub shows_callbacks: bool,
    pub shows_compacted: bool,
    pub hides_names: bool,
    /// The link that the Share and Embed dialogs show, fixed when they open.
    pub link: String,
    pub has_been_drawn: bool,
    /// A panel has just been chosen, and may be below the fold.
    pub reveals_panel: bool,
    pub tape_width: f64,
    pub dock_width: f64,
}

pub struct State {
    pub host: Host,
    pub setting: Setting,
    pub screen: Screen,
    pub run: Run,
    pub player: Player,
    pub wires: Wires,
    pub lesson: Option<Lesson>,
    pub course: lesson::Course,
    pub comparison: Comparison,
    pub import: import::Import,
    pub visit: route::Visit,
    /// Runs that were replaced whole, for undo.
    replaced: Vec<(Scenario, Micros)>,
    pub language: &'static str,
    wanted_language: &'static str,
    pub chosen_dark: Option<bool>,
    pub started: bool,
    /// Why there is nothing to show.
    pub fault: Option<Message>,
    pub redraw: Callback<()>,
}

impl State {
    pub fn new(host: Host) -> Self {
        words::switch_to("en", "");
        Self {
            host,
            setting: Setting::default(),
            screen: Screen::default(),
            run: Run::new(route::opening_scenario()),
            player: Player::default(),
            wires: Wires::default(),
            lesson: None,
            course: Default::default(),
            comparison: Comparison::default(),
            import: Default::default(),
            visit: Default::default(),
            replaced: Vec::new(),
            language: "en",
            wanted_language: "en",
            chosen_dark: None,
            started: false,
            fault: None,
            redraw: Callback::noop(),
        }
    }

    fn after_change(&mut self) {
        rescue::keep(self.run.scenario());
        self.greet_importer();
        self.redraw.emit(());
        self.keep_going();
    }

    pub fn emit(&self, kind: &str, detail: &Value) {
        _ = self.host.emit.call2(&JsValue::NULL, &kind.into(), &detail.to_string().into());
    }

    pub fn group(&self) -> Option<GroupId> {
        self.run.group_or_first(self.screen.group.as_deref())
    }

    pub fn is_dark(&self) -> bool {
        self.chosen_dark.unwrap_or(self.setting.host_is_dark)
    }

    pub fn is_full(&self) -> bool {
        self.setting.controls == Controls::Full && self.lesson.is_none()
    }

    pub fn has_control(&self, name: &str) -> bool {
        let usual = ["add", "stop", "crash", "playback"];
        let chosen = self.run.scenario().presentation().controls.as_deref().unwrap_or(&usual);
        self.is_full() || (self.setting.controls != Controls::None && chosen.contains(&name))
    }

    pub fn has_panel(&self, name: &str) -> bool {
        let chosen = self.run.scenario().presentation().panels.as_deref().unwrap_or(&["totals"]);
        self.is_full() || chosen.contains(&name)
    }

    pub fn try_act(&mut self, action: &Value) -> Result<(), Message> {
        self.cancel_seek();
        let before = self.run.scenario().clone();
        rescue::keep(&before);
        self.run.act(action).map_err(|error| error.message())?;
        (self.screen.refusal, self.screen.notice, self.player.lingering) = (None, None, None);
        if self.run.scenario().warnings().len() > before.warnings().len() {
            self.screen.notice = self.run.scenario().warnings().last().map(|warning| warning.cause().clone());
        }
        self.save();
        Ok(())
    }

    /// Takes an action, or shows why not beside the named field, or failing that in a notice.
    pub fn act_from(&mut self, field: &str, action: &Value) -> bool {
        if self.lesson.is_some() {
            return self.act_in_lesson(action);
        }
        let Err(message) = self.try_act(action) else { return true };
        match field {
            "" => self.screen.notice = Some(message),
            _ => self.screen.refusal = Some((field.into(), message)),
        }
        false
    }

    /// Starts a scenario where it asks to be started.
    pub fn start(&mut self, scenario: Scenario, at: Option<Micros>) {
        let shown = scenario.presentation().clone();
        self.cancel_seek();
        self.screen.notice = scenario.warnings().first().map(|warning| warning.message());
        (self.screen.group, self.screen.dialog, self.screen.panel) = (shown.group, None, None);
        (self.screen.page, self.screen.search, self.screen.hides_names) =
            (Page::Playground, String::new(), shown.private);
        (self.run, self.fault, self.player.speed) = (Run::new(scenario.clone()), None, shown.speed.unwrap_or(1.0));
        self.player.tallies.clear();
        self.lesson = None;
        if !shown.steps.is_empty() && at.is_none() {
            return self.begin_lesson(scenario);
        }
        self.seek(at.unwrap_or(shown.start));
    }

    /// Replaces the run, in a way that undo can take back.
    pub fn adopt(&mut self, scenario: Scenario) {
        self.adopt_at(scenario, None);
    }

    pub fn adopt_at(&mut self, scenario: Scenario, at: Option<Micros>) {
        const MOST_KEPT: usize = 20;
        self.replaced.push((self.run.scenario().clone(), self.run.now()));
        self.replaced.drain(..self.replaced.len().saturating_sub(MOST_KEPT));
        self.start(scenario, at);
        self.save();
    }

    pub fn can_undo(&self) -> bool {
        self.run.can_undo() || !self.replaced.is_empty()
    }

    pub fn undo(&mut self) {
        match self.run.undo() {
            Some(time) => self.seek(time),
            None => self.replaced.pop().into_iter().for_each(|(scenario, at)| self.start(scenario, Some(at))),
        }
        self.save();
    }

    pub fn redo(&mut self) {
        self.run.redo().into_iter().for_each(|time| self.seek(time));
        self.save();
    }

    /// The same scenario without the actions taken in the page.
    pub fn reset(&mut self) {
        match self.lesson.is_some() {
            true => self.go_to_step(0),
            false => self.adopt(self.run.original().clone()),
        }
    }

    pub fn open_dialog(&mut self, dialog: Dialog) {
        (self.screen.dialog, self.screen.refusal) = (Some(dialog), None);
        match dialog {
            Dialog::Partition(part) | Dialog::Record(part, _) => self.run.watch(Some(part)),
            Dialog::Editor => self.screen.draft = self.run.scenario().text().into(),
            Dialog::Share | Dialog::Embed => self.screen.link = self.shared_link(),
            _ => {}
        }
    }

    pub fn choose_language(&mut self, language: &str) {
        browser::remember("language", language);
        self.setting.host_language = language.into();
        self.follow_language();
    }

    /// Fetches the translation that the page should be in, if it is not the one in use.
    pub fn follow_language(&mut self) {
        let chosen = self.setting.app.then(|| browser::recall("language")).flatten();
        let wanted = words::supported(chosen.as_ref().unwrap_or(&self.setting.host_language));
        if std::mem::replace(&mut self.wanted_language, wanted) == wanted {
            return;
        }
        let url = format!("{}locales/{wanted}.toml", self.host.base);
        wasm_bindgen_futures::spawn_local(async move {
            let translation = if wanted == "en" { Ok(String::new()) } else { browser::fetch_text(&url).await };
            update(|state| match translation {
                _ if state.wanted_language != wanted => {}
                Ok(translation) => {
                    words::switch_to(wanted, &translation);
                    state.language = wanted;
                }
                Err(message) => (state.screen.notice, state.wanted_language) = (Some(message), state.language),
            });
        });
    }

    /// The first drawing waits for its translation, since showing English first would make the page flicker.
    pub fn can_be_drawn(&self) -> bool {
        self.started && (self.screen.has_been_drawn || self.wanted_language == self.language)
    }

    pub fn copy(text: String) {
        wasm_bindgen_futures::spawn_local(async move {
            let key = if browser::copy(&text).await { "notice.copied" } else { "notice.copy_by_hand" };
            update(|state| state.screen.refusal = Some(("copy".into(), msg!(key))));
        });
    }
}
