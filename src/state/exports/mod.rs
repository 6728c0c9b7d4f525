//! What leaves the page: a link, a picture for slides, and tables for a spreadsheet.

mod csv;
mod figure;
#[cfg(test)]
mod tests;
mod view;

pub use figure::{FigureExport, FigureFile};
pub(super) use view::as_mermaid;

use super::embedding::scene_name;
use super::player::{BATCH, SLICE};
use super::{Effect, Place, State, Switch};
use csv::{events_csv, lag_csv};
use offsetlab_scene::poster::{Image, pixel_ratio};
use offsetlab_sim::message::Message;
use offsetlab_sim::{Renaming, Run, Scenario, msg};
use view::View;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Export {
    Scenario,
    Draft,
    Svg,
    Png,
    LagCsv,
    EventsCsv,
    Mermaid,
}

/// A file with the names replaced. It is made from a second run that never had the real ones.
pub(super) struct Pending {
    export: Export,
    view: View,
    renaming: Renaming,
}

impl State {
    /// The scenario and the chosen group as others are to get them. None rather than names that were to be hidden.
    pub(super) fn shared(&self) -> Option<(Scenario, Option<String>)> {
        self.shared_with(self.screen.group.as_deref())
    }

    pub(super) fn shared_with(&self, group: Option<&str>) -> Option<(Scenario, Option<String>)> {
        if self.is_on(Switch::HideNames) {
            return self.run.scenario().renamed(group).ok();
        }
        Some((self.run.scenario().clone(), group.map(String::from)))
    }

    pub(super) fn shared_link(&self) -> String {
        self.shared()
            .map(|(scenario, group)| self.link_to(&self.on_this_scene(scenario), group.as_deref()))
            .unwrap_or_default()
    }

    /// A lesson's steps choose its scenes.
    pub(super) fn on_this_scene(&self, scenario: Scenario) -> Scenario {
        match self.lesson.is_some() || scenario.presentation().scene == self.scene() {
            true => scenario,
            false => scenario.with_view("scene", scene_name(self.scene())),
        }
    }

    /// Unlike a link, a file has only its `view` to say which group was on show.
    fn saved_scenario(&self) -> Option<Scenario> {
        let (scenario, group) = self.shared()?;
        let scenario = self.on_this_scene(scenario).lasting(self.run.now());
        let usual = scenario.presentation().group.as_deref().or(scenario.group_names().first().copied());
        let other = group.filter(|group| Some(&**group) != usual);
        Some(other.map_or_else(|| scenario.clone(), |group| scenario.with_view("group", &group)))
    }

    pub(super) fn export(&mut self, export: Export) {
        self.screen.reply = None;
        let (name, media_type, text) = match export {
            Export::Scenario => {
                let Some(scenario) = self.saved_scenario() else { return self.tell(msg!("error.cannot_rename")) };
                ("scenario.toml", "application/toml", scenario.text().into())
            }
            Export::Draft => ("scenario.toml", "application/toml", self.editor_text().into()),
            _ if self.is_on(Switch::HideNames) => return self.begin_renamed(export),
            _ => return self.hand_over(file(export, &self.run, &self.view())),
        };
        self.effects.push(Effect::Save { name, media_type, text });
    }

    fn begin_renamed(&mut self, export: Export) {
        let Ok(renaming) = self.run.renaming() else { return self.tell(msg!("error.cannot_rename")) };
        self.exports.push(Pending { export, view: self.view(), renaming });
        self.tell(msg!("notice.preparing"));
    }

    pub(super) fn work_on_export(&mut self) {
        let began = self.now();
        while !self.exports.is_empty() && self.now() - began < SLICE {
            if self.exports[0].renaming.work(BATCH) {
                let Pending { export, view, renaming } = self.exports.remove(0);
                if self.exports.is_empty() {
                    self.screen.reply.take_if(|(_, reply)| reply.key == "notice.preparing");
                }
                let run = renaming.finish();
                self.hand_over(file(export, &run, &view.moved_to(&run)));
            }
        }
    }

    fn hand_over(&mut self, (save, caveat): (Effect, Option<Message>)) {
        self.effects.push(save);
        if let Some(caveat) = caveat {
            self.tell(caveat);
        }
    }

    fn tell(&mut self, message: Message) {
        self.screen.reply = Some((Place::Clipboard, message));
    }
}

/// What saves a picture or a table of a run, and anything that the file lacks.
fn file(export: Export, run: &Run, view: &View) -> (Effect, Option<Message>) {
    let table = |name, text| Effect::Save { name, media_type: "text/csv", text };
    match export {
        Export::LagCsv => (table("lag.csv", lag_csv(run)), None),
        Export::EventsCsv => {
            (table("events.csv", events_csv(run)), run.has_dropped_events().then(|| msg!("notice.events_cut")))
        }
        Export::Mermaid => (Effect::Copy(view.mermaid(run)), None),
        Export::Png => {
            let Image { svg, width, height } = view.draw(run);
            (Effect::SavePng { svg }, (pixel_ratio(width, height) < 1.0).then(|| msg!("notice.png_shrunk")))
        }
        _ => (Effect::Save { name: "offset-lab.svg", media_type: "image/svg+xml", text: view.draw(run).svg }, None),
    }
}
