//! What leaves the page: a link, a picture for slides, and tables for a spreadsheet.

use super::{Effect, Place, State, Switch};
use crate::words;
use offsetlab_scene::poster::Poster;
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
    /// The scenario and the chosen group as others are to get them. None rather than names that were to be hidden.
    pub(super) fn shared(&self) -> Option<(Scenario, Option<String>)> {
        if self.is_on(Switch::HideNames) {
            return self.run.scenario().renamed(self.screen.group.as_deref()).ok();
        }
        Some((self.run.scenario().clone(), self.screen.group.clone()))
    }

    pub(super) fn shared_link(&self) -> String {
        self.shared().map(|(scenario, group)| self.link_to(&scenario, group.as_deref())).unwrap_or_default()
    }

    pub(super) fn export(&mut self, export: Export) {
        let (name, media_type, text) = match export {
            Export::Scenario => {
                let Some((scenario, _)) = self.shared() else { return };
                ("scenario.toml", "application/toml", scenario.lasting(self.run.now()).text().into())
            }
            Export::Draft => ("scenario.toml", "application/toml", self.editor_text().into()),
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
