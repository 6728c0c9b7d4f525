//! The run as files: scenarios that come in, a picture for slides, and tables for a spreadsheet.

use super::{Dialog, Effect, Page, Place, Resource, State};
use crate::words;
use offsetlab_scene::poster::Poster;
use offsetlab_sim::message::Message;
use offsetlab_sim::{Run, Scenario, msg};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Export {
    Scenario,
    Draft,
    Svg,
    Png,
    LagCsv,
    EventsCsv,
}

impl State {
    pub(super) fn receive(&mut self, resource: Resource, text: Result<String, Message>) {
        match (resource, text) {
            (Resource::Translation(language), text) => self.use_words(language, text),
            (Resource::Course, Ok(index)) => self.read_course(&index),
            (Resource::Example(_), Ok(text)) => self.try_text(text),
            (_, Err(message)) => self.screen.notice = Some(message),
        }
    }

    pub(super) fn open_file(&mut self, text: Result<String, Message>) {
        match text {
            Ok(text) if self.screen.page != Page::Import => self.try_text(text),
            Ok(text) if self.import.text.is_empty() => self.paste(text),
            Ok(text) => self.paste(format!("{}\n{text}", self.import.text)),
            Err(message) => self.screen.notice = Some(message),
        }
    }

    /// Runs the text if it is a good scenario. Otherwise it waits in the editor, with the reason.
    pub(super) fn try_text(&mut self, text: String) {
        match Scenario::parse(&text) {
            Ok(scenario) => {
                self.adopt(scenario, None);
                self.show_playground();
            }
            Err(error) => {
                self.screen.dialog = Some(Dialog::Editor);
                self.screen.draft = text;
                self.screen.reply = Some((Place::Editor, error.message()));
            }
        }
    }

    pub(super) fn export(&mut self, export: Export) {
        let (name, media_type, text) = match export {
            Export::Scenario => {
                let Some((scenario, _)) = self.shared() else { return };
                ("scenario.toml", "application/toml", scenario.lasting(self.run.now()).text().into())
            }
            Export::Draft => ("scenario.toml", "application/toml", self.screen.draft.clone()),
            Export::Svg => ("offset-lab.svg", "image/svg+xml", self.poster()),
            Export::Png => return self.effects.push(Effect::SavePng { svg: self.poster() }),
            Export::LagCsv => ("lag.csv", "text/csv", lag_csv(&self.run)),
            Export::EventsCsv => {
                if self.run.has_dropped_events() {
                    self.screen.reply = Some((Place::Clipboard, msg!("notice.events_cut")));
                }
                ("events.csv", "text/csv", events_csv(&self.run))
            }
        };
        self.effects.push(Effect::Save { name, media_type, text });
    }

    fn poster(&self) -> String {
        let current = self.working.current_owners(&self.run.picture(self.group()));
        let poster = Poster {
            run: &self.run,
            group: self.group(),
            sentence: &self.situation().message,
            working: self.working.shown.as_deref().map(|shown| (shown, self.working.step, current.as_ref())),
            script: self.protocol.script.as_deref(),
            colouring: self.screen.colouring,
            is_dark: self.is_dark(),
        };
        poster.svg(&words::catalogue())
    }
}

/// Quoted, and defused if a spreadsheet would take it for a formula.
fn csv_text(text: &str) -> String {
    let guard =
        if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

fn lag_csv(run: &Run) -> String {
    let rows = run.lag_samples().map(|(at, group, lag)| format!("{},{},{lag}\r\n", at / 1000, csv_text(group)));
    ["time_ms,group,lag\r\n".into()].into_iter().chain(rows).collect()
}

fn events_csv(run: &Run) -> String {
    let rows = run.events().map(|event| {
        let group = event.group.map_or("", |group| run.group_name(group));
        let texts = [group, &words::text(&event.message), &words::detail(&event.message)].map(csv_text);
        format!("{},{},{}\r\n", event.at / 1000, event.message.key.trim_start_matches("event."), texts.join(","))
    });
    ["time_ms,kind,group,event,detail\r\n".into()].into_iter().chain(rows).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(csv_text("=SUM(A1)"), "\"'=SUM(A1)\"");
        assert_eq!(csv_text(" @x, \"y\""), "\"' @x, \"\"y\"\"\"");
    }
}
