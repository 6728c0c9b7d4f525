//! What the element's attributes and surroundings say, and its methods.

use super::lesson::Lesson;
use super::{Call, Effect, Page, Resource, State, Stored};
use crate::words;
use offsetlab_sim::config::GroupType;
use offsetlab_sim::message::Message;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::MILLISECOND;
use offsetlab_sim::{Scenario, msg};
use serde::Deserialize;

/// What a figure has unless its scenario's `view` says otherwise.
pub(super) const USUAL_CONTROLS: &[&str] = &["add", "stop", "crash", "playback"];
pub(super) const USUAL_PANELS: &[&str] = &["totals"];

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Host {
    /// The element is the whole page, and may use its address and storage.
    pub app: bool,
    /// The element is all of an iframe, whose height it has to do with.
    pub framed: bool,
    pub controls: Option<String>,
    pub scene: Option<String>,
    #[serde(rename = "loop")]
    pub loops: bool,
    pub dark: bool,
    pub lang: String,
    pub width: f64,
    pub touch: bool,
    pub visible: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Controls {
    Full,
    #[default]
    Simple,
    None,
}

impl Controls {
    /// As the element's attribute has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Simple => "simple",
            Self::None => "none",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Narrow,
    Medium,
    Wide,
}

pub struct Language {
    pub current: &'static str,
    /// Differs while a translation is on its way.
    pub(super) wanted: &'static str,
    chosen: Option<&'static str>,
}

impl Default for Language {
    fn default() -> Self {
        Self { current: "en", wanted: "en", chosen: None }
    }
}

impl State {
    pub fn controls(&self) -> Controls {
        match self.host.controls.as_deref() {
            _ if self.is_picture() => Controls::None,
            Some("none") => Controls::None,
            Some("full") => Controls::Full,
            None if self.host.app => Controls::Full,
            _ => Controls::Simple,
        }
    }

    pub fn size(&self) -> Size {
        match self.host.width {
            ..640.0 => Size::Narrow,
            ..1080.0 => Size::Medium,
            _ => Size::Wide,
        }
    }

    /// Whether a lesson is on show that has a whole window or frame to itself.
    pub fn is_teaching(&self) -> bool {
        self.lesson.is_some() && self.screen.page == Page::Playground && (self.host.app || self.host.framed)
    }

    pub fn is_dark(&self) -> bool {
        self.screen.is_dark.unwrap_or(self.host.dark)
    }

    pub fn is_full(&self) -> bool {
        self.controls() == Controls::Full && self.lesson.is_none()
    }

    /// By its name in a scenario's `view.controls`.
    pub fn has_control(&self, name: &str) -> bool {
        let chosen = self.run.scenario().presentation().controls.as_deref().unwrap_or(USUAL_CONTROLS);
        self.suits_group(name) && (self.is_full() || (self.controls() != Controls::None && chosen.contains(&name)))
    }

    pub fn shows_share_group(&self) -> bool {
        self.group().is_some_and(|group| self.run.group_type(group) == GroupType::Share)
    }

    /// Whether a control or a panel means anything for the group on show.
    pub fn suits_group(&self, name: &str) -> bool {
        !(["assignor", "rebalance", "offsets"].contains(&name) && self.shows_share_group())
    }

    /// By its name in a scenario's `view.panels`.
    pub fn has_panel(&self, name: &str) -> bool {
        let usual = if self.is_picture() { &[] } else { USUAL_PANELS };
        let chosen = self.run.scenario().presentation().panels.as_deref().unwrap_or(usual);
        let shown = self.lesson.as_ref().and_then(Lesson::show).unwrap_or(chosen);
        self.suits_group(name) && (self.is_full() || shown.contains(&name))
    }

    /// By its name in a scenario's `view.counters`.
    pub fn has_counter(&self, name: &str) -> bool {
        self.run.scenario().presentation().counters.as_ref().is_none_or(|chosen| chosen.contains(&name))
    }

    pub fn has_playback(&self) -> bool {
        self.has_control("playback") && self.lesson.is_none()
    }

    /// The user's choice, or else the element's, or else the scenario's.
    pub fn scene(&self) -> Scene {
        let named = self.host.scene.as_deref().and_then(Scene::named);
        self.screen.scene.or(named).unwrap_or(self.run.scenario().presentation().scene)
    }

    pub(super) fn configure(&mut self, host: Host) {
        if host.scene != self.host.scene {
            self.screen.scene = None;
        }
        if host.app && !self.host.app {
            self.language.chosen = self.recall(Stored::Language).map(|tag| words::supported(&tag));
        }
        let begins_loop = host.loops && !self.host.loops && self.lack_of_run().is_none();
        self.host = host;
        if begins_loop {
            self.open_loop();
        }
        self.follow_language();
    }

    pub(super) fn choose_language(&mut self, language: &'static str) {
        self.remember(Stored::Language, language);
        self.language.chosen = Some(language);
        self.follow_language();
    }

    fn follow_language(&mut self) {
        let wanted = self.language.chosen.unwrap_or(words::supported(&self.host.lang));
        match std::mem::replace(&mut self.language.wanted, wanted) {
            before if before == wanted => {}
            _ if wanted == "en" => self.use_words(wanted, Ok(String::new())),
            _ => self.effects.push(Effect::Fetch(Resource::Translation(wanted))),
        }
    }

    pub(super) fn use_words(&mut self, language: &'static str, translation: Result<String, Message>) {
        match translation {
            _ if language != self.language.wanted => {}
            Ok(translation) => {
                self.effects.push(Effect::UseWords { language, translation });
                self.language.current = language;
            }
            Err(message) => {
                self.screen.notice = Some(message);
                self.language.wanted = self.language.current;
            }
        }
    }

    /// Why the element's methods have no run to answer for.
    pub fn lack_of_run(&self) -> Option<Message> {
        self.fault.clone().or_else(|| (!self.started).then(|| msg!("notice.not_ready")))
    }

    pub(super) fn answer(&mut self, call: Call) {
        if let Some(reason) = self.lack_of_run().filter(|_| matches!(call, Call::Seek { .. } | Call::Act(_))) {
            // The failure has had its event already.
            return self.effects.push(Effect::Reject(reason));
        }
        if let Err(message) = self.try_call(call) {
            self.effects.push(Effect::Complain(message.clone()));
            self.effects.push(Effect::Reject(message));
        }
    }

    fn try_call(&mut self, call: Call) -> Result<(), Message> {
        match call {
            Call::Open(Ok(source)) => {
                self.started = true;
                self.open_source(source);
            }
            Call::Open(Err(reason)) => {
                self.started = true;
                self.player.seeking = None;
                self.fault = Some(reason.clone());
                return Err(reason);
            }
            Call::OpenPage { destination, bookmark, abandoned } => {
                self.become_the_page(destination, bookmark, abandoned);
                self.started = true;
            }
            Call::Load(text) => {
                let scenario = Scenario::parse(&text).map_err(|error| error.message())?;
                self.rewrite(scenario.clone());
                // Its actions are the author's, even those that a reader took first.
                if !self.is_page() {
                    self.run.set_original(&scenario);
                }
            }
            Call::Seek { ms } => {
                let time = (ms * MILLISECOND as f64).round();
                if !(0.0..=limits::DURATION as f64).contains(&time) {
                    return Err(msg!("notice.bad_time"));
                }
                self.seek(time as u64);
            }
            Call::Act(entry) => self.try_act(&entry)?,
        }
        Ok(())
    }
}
