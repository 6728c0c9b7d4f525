//! Where a run comes from and where it is kept: attributes, the address and the browser's storage.

use super::{Effect, Page, Running, State, Stored};
use offsetlab_sim::link::{self, Link};
use offsetlab_sim::message::Message;
use offsetlab_sim::{Scenario, msg};

/// What an attribute or an address names.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Scenario(Scenario),
    Lesson { id: String, scenario: Scenario },
    Link(Link),
    Page(Page),
}

#[derive(Default)]
pub struct Visit {
    /// The run on show came from a link or a lesson, and the user's own is set aside.
    pub away: bool,
    /// The user's own run meanwhile, in case storage is refused.
    own: Option<String>,
}

pub fn opening_scenario() -> Scenario {
    Scenario::parse(include_str!("../../assets/scenarios/opening.toml")).expect("the opening scenario is tested")
}

impl State {
    pub(super) fn become_the_page(&mut self) {
        let recall = self.surroundings.recall;
        self.screen.is_dark = recall(Stored::Theme).map(|theme| theme == "dark");
        self.set_aside = recall(Stored::SetAside).unwrap_or_default();
        self.visit = Visit { away: true, own: recall(Stored::Run) };
        self.come_home();
    }

    pub(super) fn follow_address(&mut self, destination: Result<Destination, Message>) {
        match destination {
            Ok(destination) => self.go_to(destination),
            Err(message) => {
                self.turn_to(Page::Playground);
                self.screen.notice = Some(message);
            }
        }
    }

    pub(super) fn go_to(&mut self, destination: Destination) {
        match destination {
            Destination::Scenario(scenario) => self.start(scenario, None),
            Destination::Lesson { id, scenario } => {
                self.leave_home();
                self.start(scenario, None);
                if let Some(lesson) = &mut self.lesson {
                    lesson.id = Some(id);
                }
                self.load_course();
                self.effects.extend(self.host.app.then_some(Effect::Watch(Running::Lesson)));
            }
            Destination::Link(link) => {
                self.leave_home();
                // A link is to a moment, which should still be there when it has been looked at.
                self.player.playing &= !self.host.app;
                self.show(link);
            }
            Destination::Page(page) => self.turn_to(page),
        }
    }

    fn come_home(&mut self) {
        if !std::mem::take(&mut self.visit.away) {
            return;
        }
        let stored = self.visit.own.take().unwrap_or_default();
        match link::decode(&stored) {
            Ok(link) => self.show(link),
            Err(_) if stored.is_empty() => self.start(opening_scenario(), None),
            Err(_) => {
                self.effects.push(Effect::Remember(Stored::Rescued, stored));
                self.start(opening_scenario(), None);
                self.screen.notice = Some(msg!("notice.stored_unreadable"));
            }
        }
        self.replaced.clear();
    }

    /// Sets the user's own run aside before something else takes the screen.
    fn leave_home(&mut self) {
        if self.host.app && !self.visit.away {
            self.save();
            // The shell has already marked what comes next, in case reading it is what fails.
            self.effects.retain(|effect| !matches!(effect, Effect::Watch(_)));
            self.visit = Visit { away: true, own: Some(self.link()) };
        }
        self.replaced.clear();
    }

    fn show(&mut self, link: Link) {
        self.start(link.scenario, Some(link.at));
        self.screen.group = link.group;
        if link.model_changed {
            self.screen.notice = Some(msg!("notice.model_changed"));
        }
    }

    fn turn_to(&mut self, page: Page) {
        if self.lesson.is_some() || (page == Page::Playground && self.screen.page == Page::Playground) {
            self.come_home();
        }
        self.screen.page = page;
        self.screen.dialog = None;
        match page {
            Page::Lessons => self.load_course(),
            Page::Compare => self.comparison.restart(),
            Page::Playground | Page::Import => self.comparison.stop(),
        }
        self.save();
    }

    pub(super) fn return_to_own_run(&mut self) {
        self.come_home();
        self.show_playground();
    }

    /// Makes the run on show the user's own. Undo brings back the one that it replaces.
    pub(super) fn keep_as_own(&mut self) {
        if let Some(own) = self.visit.own.take().and_then(|own| link::decode(&own).ok()) {
            self.replaced.insert(0, (own.scenario, own.at));
        }
        self.visit.away = false;
        self.reclaim_set_aside();
        self.show_playground();
    }

    /// For a page that has just put a run into the playground.
    pub(super) fn show_playground(&mut self) {
        self.screen.page = Page::Playground;
        self.comparison.stop();
        if self.host.app {
            self.effects.push(Effect::ReplaceAddress("#playground".into()));
        }
        self.save();
    }

    pub(super) fn link(&self) -> String {
        self.link_to(self.run.scenario(), self.screen.group.as_deref())
    }

    pub(super) fn link_to(&self, scenario: &Scenario, group: Option<&str>) -> String {
        link::encode(scenario, self.player.seeking.map_or(self.run.now(), |seek| seek.to), group)
    }

    /// Whether the run on show is the one in storage.
    pub fn is_stored(&self) -> bool {
        self.host.app && self.lesson.is_none() && !self.visit.away
    }

    /// Keeps the run for a reload: one's own in storage, a visited one in the address.
    pub(super) fn save(&mut self) {
        if !self.host.app || self.lesson.is_some() || !self.started {
            return;
        }
        if self.is_stored() {
            self.effects.extend([Effect::Remember(Stored::Run, self.link()), Effect::Watch(Running::Own)]);
        } else if self.screen.page == Page::Playground {
            let link = self.link();
            self.effects.extend([Effect::ReplaceAddress(link.clone()), Effect::Watch(Running::Link(link))]);
        }
    }
}
