//! Where a run comes from: the element's attributes, or the page's address and history.

use super::documents::Origin;
use super::reset::Outset;
use super::{Bookmark, Effect, Page, Stamp, State, Stored};
use offsetlab_sim::link::{self, Link};
use offsetlab_sim::message::Message;
use offsetlab_sim::{Scenario, msg};

/// What an attribute names.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Scenario(Scenario),
    Link(Link),
}

/// What an address names.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Page(Page),
    /// Unread, since the tab may have the run already.
    Link(String),
    Lesson {
        id: String,
        scenario: Result<Scenario, Message>,
    },
}

#[derive(Default)]
pub struct Route {
    whereabouts: Whereabouts,
    /// Set when the address is to be written as well as the bookmark.
    due: Option<Stamp>,
    stamped: Option<Bookmark>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Whereabouts {
    /// The address is the host page's.
    #[default]
    Figure,
    Page,
    /// The address is a link, which follows the run.
    Link,
    /// The address has changed, and what it names is on its way.
    Between,
}

pub fn opening_scenario() -> Scenario {
    Scenario::parse(include_str!("../../assets/scenarios/opening.toml")).expect("the opening scenario is tested")
}

impl State {
    /// Whether the address and the storage are this element's to use.
    pub fn is_page(&self) -> bool {
        self.route.whereabouts != Whereabouts::Figure
    }

    pub(super) fn open_source(&mut self, source: Source) {
        self.put_away();
        match source {
            Source::Scenario(scenario) => self.start(scenario, None),
            Source::Link(link) => self.show(link),
        }
    }

    pub(super) fn become_the_page(&mut self, destination: Destination, bookmark: Bookmark, abandoned: Option<String>) {
        self.screen.is_dark = self.recall(Stored::Theme).map(|theme| theme == "dark");
        self.tab.home = bookmark.home;
        // By `paused`, `pause()` or `play()`, which count for more than what was stored.
        let host_wants_play =
            Some(self.player.playing).filter(|&playing| playing == self.surroundings.prefers_stillness);
        let complaint = self.open_storage(abandoned.as_deref());
        let has_failed =
            |link: &String| abandoned.as_ref() == Some(link) || bookmark.run.is_some_and(|key| self.is_set_aside(key));
        match destination {
            Destination::Link(link) if has_failed(&link) => {
                self.arrive(Destination::Page(Page::Playground), Bookmark::default());
                self.route.due = Some(Stamp::Replace);
            }
            destination => self.arrive(destination, bookmark),
        }
        self.player.playing = host_wants_play.unwrap_or(self.player.playing);
        self.screen.notice = complaint.or(self.screen.notice.take());
    }

    pub(super) fn depart(&mut self) {
        self.route = Route { whereabouts: Whereabouts::Between, ..Route::default() };
    }

    pub(super) fn arrive(&mut self, destination: Destination, bookmark: Bookmark) {
        self.route = Route { whereabouts: Whereabouts::Page, ..Route::default() };
        match destination {
            Destination::Page(page) => {
                // These pages show no run, and going back to them should not take the present one away.
                let keeps_run = matches!(page, Page::Lessons | Page::Import) && self.has_free_run();
                let is_found = keeps_run || self.return_to(&bookmark);
                self.turn_to(page, is_found && page == Page::Playground);
                if !is_found && bookmark.run.is_some_and(|key| self.started && self.tab.get(key).is_none()) {
                    self.screen.notice = Some(msg!("notice.run_gone"));
                }
                if let Some(question) = bookmark.question.filter(|_| page == Page::Compare) {
                    self.ask(question);
                }
            }
            Destination::Link(link) => self.follow_link(&link, &bookmark),
            Destination::Lesson { id, scenario: Ok(scenario) } => {
                self.put_away();
                (self.surroundings.watch)("");
                self.start(scenario, None);
                if let Some(lesson) = &mut self.lesson {
                    lesson.id = Some(id);
                }
                self.go_to_step(bookmark.step.unwrap_or(0));
                self.load_course();
            }
            Destination::Lesson { scenario: Err(reason), .. } => {
                if !self.started {
                    self.turn_to(Page::Lessons, false);
                }
                // So that the same link can be tried again.
                self.route.due = Some(Stamp::Replace);
                self.screen.notice = Some(reason);
            }
        }
    }

    fn has_free_run(&self) -> bool {
        self.tab.current.is_some() && self.lesson.is_none()
    }

    /// Says whether the bookmark's run is now on show.
    fn return_to(&mut self, bookmark: &Bookmark) -> bool {
        let is_there = |key| self.tab.current == Some(key) || (self.can_resume(key) && self.resume(key).is_ok());
        bookmark.run.is_some_and(is_there)
    }

    fn follow_link(&mut self, link: &str, bookmark: &Bookmark) {
        let mut question = bookmark.question.clone();
        if self.return_to(bookmark) {
            self.tab.home = bookmark.home;
        } else {
            self.put_away();
            self.tab.home = self.find_home();
            (self.surroundings.watch)(link);
            match link::decode(link) {
                Ok(link) => {
                    // A link is to a moment, which should still be there when it has been looked at.
                    self.player.playing = false;
                    question = link.comparison.clone();
                    self.show(link);
                    self.file_as(Origin::Link);
                }
                Err(error) => {
                    self.turn_to(Page::Playground, false);
                    self.screen.notice = Some(error.message());
                    // Without a bookmark, so that a reload reads the link again.
                    return self.depart();
                }
            }
        }
        self.turn_to(if question.is_some() { Page::Compare } else { Page::Playground }, true);
        if let Some(question) = question {
            self.ask(question);
        }
        self.route.whereabouts = Whereabouts::Link;
    }

    fn show(&mut self, link: Link) {
        self.start(link.scenario, Some(link.at));
        self.screen.group = link.group.or(self.screen.group.take());
        self.linked = Some(Outset { at: link.at, group: self.screen.group.clone() });
        if link.model_changed {
            self.screen.notice = Some(msg!("notice.model_changed"));
        }
    }

    /// A lesson is left for the user's own run, unless it is what the address is for.
    fn turn_to(&mut self, page: Page, is_wanted: bool) {
        if !is_wanted && !self.has_free_run() {
            self.come_home();
        }
        if page == Page::Compare {
            self.return_to_baseline();
        }
        self.screen.page = page;
        self.close_dialog();
        self.stop_comparing();
        match page {
            Page::Lessons => self.load_course(),
            Page::Compare => self.start_comparing(),
            Page::Playground | Page::Import => {}
        }
    }

    /// Whether the run on show came in a link, and the user has one of their own.
    pub fn offers_return(&self) -> bool {
        self.route.whereabouts == Whereabouts::Link && self.tab.home.is_some() && self.lesson.is_none()
    }

    pub(super) fn return_to_own_run(&mut self) {
        self.come_home();
        self.show_playground();
    }

    /// For when the page itself has put a run into the playground. Back returns to what it showed before.
    pub(super) fn show_playground(&mut self) {
        self.show_page(Page::Playground);
    }

    pub(super) fn show_page(&mut self, page: Page) {
        let is_new = self.screen.page != page || self.route.stamped != Some(self.bookmark());
        self.turn_to(page, true);
        if self.is_page() && is_new {
            self.route = Route { whereabouts: Whereabouts::Page, due: Some(Stamp::Push), stamped: None };
        }
    }

    pub(super) fn refresh_address(&mut self) {
        if self.route.whereabouts == Whereabouts::Link {
            self.route.due = Some(Stamp::Replace);
        }
    }

    fn bookmark(&self) -> Bookmark {
        Bookmark {
            run: self.tab.current,
            home: self.tab.home,
            step: self.lesson.as_ref().map(|lesson| lesson.index),
            question: (self.screen.page == Page::Compare).then(|| self.comparing.question.clone()),
        }
    }

    fn address(&self) -> String {
        match self.lesson.as_ref().and_then(|lesson| lesson.id.as_ref()) {
            Some(id) => format!("#lesson={id}"),
            None if self.route.whereabouts == Whereabouts::Link => {
                match self.compared_group().filter(|_| self.screen.page == Page::Compare) {
                    Some(group) => link::encode_comparison(self.run.scenario(), group, &self.comparing.question),
                    None => self.link(),
                }
            }
            None => self.screen.page.address().into(),
        }
    }

    /// Writes into the history what a reload needs.
    pub(super) fn stamp(&mut self) {
        if matches!(self.route.whereabouts, Whereabouts::Figure | Whereabouts::Between) {
            return;
        }
        let bookmark = self.bookmark();
        let due = self.route.due.take();
        if self.route.stamped.replace(bookmark.clone()).as_ref() != Some(&bookmark) || due.is_some() {
            let address = due.map(|_| self.address());
            self.effects.push(Effect::Stamp { how: due.unwrap_or(Stamp::Replace), address, bookmark });
        }
    }
}
