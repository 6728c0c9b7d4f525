//! Runs that were on show when the page froze or failed. They wait in storage, as links, for the user to decide.

use super::{Destination, Effect, Page, State, Stored};
use offsetlab_sim::link::{self, Link};

const MOST_KEPT: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SetAsideIntent {
    Open,
    Save,
    Discard,
}

/// The stored list, one link a line, with a newer one in front.
pub fn with_set_aside(list: &str, link: &str) -> String {
    let others = list.lines().filter(|other| *other != link);
    [link].into_iter().chain(others).take(MOST_KEPT).collect::<Vec<_>>().join("\n")
}

impl State {
    pub fn offers_set_aside(&self) -> bool {
        !self.set_aside.is_empty() && self.is_stored() && self.screen.page == Page::Playground
    }

    pub(super) fn apply_to_set_aside(&mut self, intent: SetAsideIntent) {
        let Some(latest) = self.set_aside.lines().next().map(str::to_owned) else { return };
        let decoded = || link::decode(&latest).map_err(|error| error.message());
        match intent {
            // As a visit, so that a second failure does not take the user's present run with it.
            SetAsideIntent::Open => {
                self.follow_address(decoded().map(Destination::Link));
                self.save();
            }
            SetAsideIntent::Save => match decoded() {
                Ok(Link { scenario, .. }) => {
                    let text = scenario.text().into();
                    self.effects.push(Effect::Save { name: "run.toml", media_type: "application/toml", text });
                }
                Err(message) => self.screen.notice = Some(message),
            },
            SetAsideIntent::Discard => self.drop_latest_set_aside(),
        }
    }

    /// With its copies, which a run leaves if it is opened anyway and fails again.
    fn drop_latest_set_aside(&mut self) {
        let text = |link: &str| link::decode(link).map_or_else(|_| link.into(), |link| link.scenario.text().to_owned());
        let latest = self.set_aside.lines().next().map(text);
        let others: Vec<&str> = self.set_aside.lines().filter(|link| Some(text(link)) != latest).collect();
        self.set_aside = others.join("\n");
        self.effects.push(Effect::Remember(Stored::SetAside, self.set_aside.clone()));
    }

    /// For when the user has made the run on show their own.
    pub(super) fn reclaim_set_aside(&mut self) {
        let latest = self.set_aside.lines().next().and_then(|link| link::decode(link).ok());
        if latest.is_some_and(|link| link.scenario.text() == self.run.scenario().text()) {
            self.drop_latest_set_aside();
        }
    }
}
