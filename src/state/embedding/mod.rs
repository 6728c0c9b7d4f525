//! What the Embed dialog has been asked for, and the figure that comes of it. The user's own run is left as it is.

mod height;
#[cfg(test)]
mod tests;

use super::offer::{USUAL_CONTROLS, USUAL_PANELS};
use super::stretch::Stretch;
use super::{Controls, End, State};
use offsetlab_scene::film::Highlight;
use offsetlab_sim::scenario::presentation::{Control, Part, Scene};
use offsetlab_sim::time::format_duration;
use offsetlab_sim::{Scenario, link};
use serde_json::{Value, json};

const SIDE_BY_SIDE: [&str; 3] = ["range", "roundrobin", "sticky"];

#[derive(Clone, Debug, PartialEq)]
pub enum EmbedIntent {
    Scene(Scene),
    Controls(Controls),
    Control(Control, bool),
    Panel(Part, bool),
    Theme(Option<Theme>),
    Language(Option<&'static str>),
    Loop(bool),
    Time(End, String),
    SideBySide(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Theme {
    Light,
    Dark,
}

impl Theme {
    pub fn name(self) -> &'static str {
        match self {
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }
}

#[derive(Default)]
pub struct Embedding {
    pub scene: Scene,
    pub controls: Controls,
    /// What simple controls come to.
    pub named_controls: Vec<Control>,
    pub panels: Vec<Part>,
    /// None follows the host page, as does the language.
    pub theme: Option<Theme>,
    pub language: Option<&'static str>,
    pub loops: bool,
    pub stretch: Stretch,
    pub is_side_by_side: bool,
}

/// Keeps the order of `all`, so that ticking a box twice changes nothing.
fn tick<T: Copy + PartialEq>(chosen: &mut Vec<T>, all: &[T], one: T, is_on: bool) {
    *chosen = all.iter().copied().filter(|known| if *known == one { is_on } else { chosen.contains(known) }).collect();
}

impl Embedding {
    pub(super) fn apply(&mut self, intent: EmbedIntent) {
        match intent {
            EmbedIntent::Scene(scene) => self.scene = scene,
            EmbedIntent::Controls(controls) => self.controls = controls,
            EmbedIntent::Control(control, is_on) => tick(&mut self.named_controls, Control::ALL, control, is_on),
            EmbedIntent::Panel(part, is_on) => tick(&mut self.panels, Part::PANELS, part, is_on),
            EmbedIntent::Theme(theme) => self.theme = theme,
            EmbedIntent::Language(language) => self.language = language,
            EmbedIntent::Loop(loops) => self.loops = loops,
            EmbedIntent::Time(end, text) => self.stretch.type_in(end, text),
            EmbedIntent::SideBySide(is_on) => self.is_side_by_side = is_on,
        }
    }

    /// Only a figure that is nothing but its picture has room for that.
    pub fn shows_assignors(&self) -> bool {
        self.is_side_by_side && self.controls == Controls::None
    }

    pub fn is_refused(&self) -> bool {
        self.loops && self.stretch.refusal.is_some()
    }

    /// The element's attributes, which are also the iframe's query. One without a value is a flag.
    pub fn attributes(&self) -> Vec<(&'static str, Option<&'static str>)> {
        // A looping figure has no controls unless they are named.
        let controls = (self.controls != Controls::Simple || self.loops).then(|| self.controls.name());
        let theme = self.theme.map(Theme::name);
        let values = [
            ("scene", Some(scene_name(self.scene))),
            ("controls", controls),
            ("theme", theme),
            ("lang", self.language),
        ];
        values.into_iter().filter(|(_, value)| value.is_some()).chain(self.loops.then_some(("loop", None))).collect()
    }

    /// A scenario that says it all already keeps its text, with the author's comments.
    fn dress(&self, scenario: &Scenario, speed: f64) -> Option<Scenario> {
        let shown = scenario.presentation();
        let mut document = scenario.document().clone();
        let mut set = |field: &str, value: Value| document["view"][field] = value;
        if self.controls == Controls::Simple {
            if self.named_controls != shown.controls.as_deref().unwrap_or(USUAL_CONTROLS) {
                set("controls", self.named_controls.iter().map(|control| control.name()).collect());
            }
            if self.panels != shown.panels.as_deref().unwrap_or(USUAL_PANELS) {
                set("panels", self.panels.iter().map(|part| part.name()).collect());
            }
        }
        if self.controls == Controls::None && shown.panels.is_some() {
            set("panels", Value::Null);
        }
        let times = &self.stretch.times;
        if self.loops && shown.repeat.as_ref() != Some(times) {
            set("loop", json!({ "from": format_duration(times.start), "to": format_duration(times.end) }));
        }
        if self.shows_assignors() == shown.assignors.is_empty() {
            set("assignors", if self.shows_assignors() { json!(SIDE_BY_SIDE) } else { Value::Null });
        }
        if speed != shown.speed.unwrap_or(1.0) {
            set("speed", speed.into());
        }
        if document == *scenario.document() { Some(scenario.clone()) } else { Scenario::from_document(&document).ok() }
    }
}

pub fn scene_name(scene: Scene) -> &'static str {
    Scene::NAMES.iter().find(|known| known.1 == scene).map_or("", |known| known.0)
}

impl State {
    /// Starts from what is on screen. Of the playground's many panels that is only the one that the user has opened.
    pub(super) fn begin_embedding(&mut self) {
        let shown = self.run.scenario().presentation();
        let mut panels = shown.panels.as_deref().unwrap_or(USUAL_PANELS).to_vec();
        if let Some(panel) = self.screen.panel {
            tick(&mut panels, Part::PANELS, panel.part(), true);
        }
        tick(&mut panels, Part::PANELS, Part::Code, self.is_code_open());
        let is_side_by_side = !shown.assignors.is_empty();
        let (highlight, times) = Highlight::of(&self.run, self.group());
        // One at the very start is only the group forming.
        let has_rebalance = highlight == Highlight::Rebalance && times.start > 0;
        self.embedding = Embedding {
            scene: self.scene(),
            controls: if is_side_by_side { Controls::None } else { Controls::Simple },
            named_controls: shown.controls.as_deref().unwrap_or(USUAL_CONTROLS).to_vec(),
            panels,
            theme: None,
            language: Some(self.language.current),
            loops: shown.repeat.is_some() || has_rebalance,
            stretch: Stretch::new(times),
            is_side_by_side,
        };
    }

    pub(super) fn embedded_link(&self) -> Option<String> {
        let (scenario, group) = self.shared()?;
        let at = if self.embedding.loops { self.embedding.stretch.times.start } else { self.destined_time() };
        Some(link::encode(&self.embedding.dress(&scenario, self.player.speed)?, at, group.as_deref()))
    }

    pub(super) fn element_snippet(&self) -> String {
        let base = &self.surroundings.base;
        let link = &self.screen.link;
        let attributes = self.written_attributes(|name, value| format!("{name}=\"{value}\"")).join(" ");
        format!(
            "<script type=\"module\" src=\"{base}offset-lab.js\"></script>\n\
             <offset-lab {attributes} link=\"{link}\"></offset-lab>"
        )
    }

    pub(super) fn frame_snippet(&self) -> String {
        let base = &self.surroundings.base;
        let link = &self.screen.link;
        let height = self.frame_height();
        let query = self.written_attributes(|name, value| format!("{name}={value}")).join("&");
        format!(
            "<iframe src=\"{base}embed.html?{query}{link}\" title=\"Offset Lab\" width=\"100%\" height=\"{height}\" \
             frameborder=\"0\" loading=\"lazy\"></iframe>"
        )
    }

    fn written_attributes(&self, write: fn(&str, &str) -> String) -> Vec<String> {
        let attributes = self.embedding.attributes().into_iter();
        attributes.map(|(name, value)| value.map_or_else(|| name.into(), |value| write(name, value))).collect()
    }
}
