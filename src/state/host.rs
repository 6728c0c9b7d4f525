//! What the element's attributes and surroundings say.

use super::{Effect, Page, Size, State, Stored};
use crate::words;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::presentation::Scene;
use serde::Deserialize;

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

    /// The user's choice, or else the element's, or else the scenario's.
    pub fn scene(&self) -> Scene {
        let named = self.host.scene.as_deref().and_then(Scene::named);
        self.screen.scene.or(named).unwrap_or(self.run.scenario().presentation().scene)
    }

    /// The figure runs all the same, so this is for the page's author and not for its readers.
    fn warn_of_unknown_values(&mut self, host: &Host) {
        let scenes = Scene::NAMES.map(|(name, _)| name);
        let controls = [Controls::Simple, Controls::Full, Controls::None].map(Controls::name);
        for (name, value, before, known) in [
            ("scene", &host.scene, &self.host.scene, &scenes[..]),
            ("controls", &host.controls, &self.host.controls, &controls[..]),
        ] {
            if let Some(text) = value.as_deref().filter(|text| value != before && !known.contains(text)) {
                let warning = msg!("notice.unknown_value", name = name, text = text, known = known.join(", "));
                self.effects.push(Effect::Warn(warning));
            }
        }
    }

    pub(super) fn configure(&mut self, mut host: Host) {
        // As in HTML's own attributes, the case of a keyword does not matter.
        [&mut host.scene, &mut host.controls].into_iter().flatten().for_each(|value| value.make_ascii_lowercase());
        self.warn_of_unknown_values(&host);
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
}
