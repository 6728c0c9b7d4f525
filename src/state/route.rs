//! Where a run comes from and where it is kept: attributes, the address and the browser's storage.

use super::{Page, State, lesson, read, rescue, update};
use crate::browser;
use gloo::events::EventListener;
use gloo::utils::{document, window};
use offsetlab_sim::link::{self, Link};
use offsetlab_sim::message::Message;
use offsetlab_sim::{Scenario, ScenarioError, msg};
use wasm_bindgen::{JsCast, JsValue};

#[derive(Default)]
pub struct Visit {
    /// The run on show came from a link or a lesson, and the user's own is set aside.
    pub away: bool,
    /// The user's own run meanwhile, in case storage is refused.
    own: Option<String>,
    listeners: Vec<EventListener>,
}

pub fn opening_scenario() -> Scenario {
    Scenario::parse(include_str!("../../assets/scenarios/opening.toml")).expect("the opening scenario is tested")
}

/// Opens what the element's attributes name.
pub async fn open(kind: &str, value: &str) -> Result<(), Message> {
    let refused = |error: ScenarioError| error.message();
    let scenario = match kind {
        "src" => Scenario::parse(&browser::fetch_text(value).await?).map_err(refused)?,
        "lesson" => return lesson::open(value).await,
        "link" => return link::decode(value).map(|link| update(|state| state.follow(link))).map_err(refused),
        _ if !value.trim().is_empty() => Scenario::parse(value).map_err(refused)?,
        _ if read(|state| state.setting.app) == Some(true) => {
            update(State::become_the_page);
            follow_address().await;
            return Ok(());
        }
        _ => opening_scenario(),
    };
    update(|state| state.start(scenario, None));
    Ok(())
}

async fn follow_address() {
    let hash = window().location().hash().unwrap_or_default();
    let outcome = match hash.strip_prefix("#lesson=") {
        Some(id) => lesson::open(id).await,
        None if hash.starts_with(link::PREFIX) => {
            link::decode(&hash).map(|link| update(|state| state.follow(link))).map_err(|error| error.message())
        }
        None => {
            update(|state| state.go_to(&hash));
            Ok(())
        }
    };
    if let Err(message) = outcome {
        update(|state| {
            state.go_to("");
            state.screen.notice = Some(message);
        });
    }
}

pub(super) fn set_address(hash: &str) {
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(hash)));
}

impl State {
    fn become_the_page(&mut self) {
        self.chosen_dark = browser::recall("theme").map(|theme| theme == "dark");
        self.visit.listeners = vec![
            EventListener::new(&window(), "hashchange", |_| wasm_bindgen_futures::spawn_local(follow_address())),
            EventListener::new(&window(), "pagehide", |_| update(State::save)),
            // A shortcut should work before anything has been clicked.
            EventListener::new_with_options(
                &document(),
                "keydown",
                gloo::events::EventListenerOptions::enable_prevent_default(),
                |event| {
                    if event
                        .target()
                        .is_some_and(|target| target.unchecked_into::<web_sys::Element>().tag_name() == "BODY")
                    {
                        crate::ui::keys::on_key(event.unchecked_ref());
                    }
                },
            ),
        ];
        self.visit.own = browser::recall("run");
        self.visit.away = true;
        self.come_home();
    }

    fn come_home(&mut self) {
        if !std::mem::take(&mut self.visit.away) {
            return;
        }
        let stored = self.visit.own.take().filter(|stored| !stored.is_empty());
        match stored.as_deref().map(link::decode) {
            Some(Ok(link)) => self.show(link),
            Some(Err(_)) => {
                // Kept for a version that can read it.
                browser::remember("rescued", &stored.unwrap_or_default());
                self.start(opening_scenario(), None);
                self.screen.notice = Some(msg!("notice.stored_unreadable"));
            }
            None => self.start(opening_scenario(), None),
        }
        self.replaced.clear();
    }

    /// Sets the user's own run aside before something else takes the screen.
    pub(super) fn leave_home(&mut self) {
        if self.setting.app && !self.visit.away {
            self.save();
            (self.visit.own, self.visit.away) = (Some(self.link()), true);
        }
        rescue::mark_stored(false);
        self.replaced.clear();
    }

    fn show(&mut self, link: Link) {
        self.start(link.scenario, Some(link.at));
        self.screen.group = link.group;
        if link.model_changed {
            self.screen.notice = Some(msg!("notice.model_changed"));
        }
    }

    fn follow(&mut self, link: Link) {
        self.leave_home();
        // A link is to a moment, which should still be there when it has been looked at.
        self.player.playing &= !self.setting.app;
        self.show(link);
    }

    fn go_to(&mut self, hash: &str) {
        let page = match hash {
            "#lessons" => Page::Lessons,
            "#compare" => Page::Compare,
            "#import" => Page::Import,
            _ => Page::Playground,
        };
        if self.lesson.is_some() || (page == Page::Playground && self.screen.page == Page::Playground) {
            self.come_home();
        }
        (self.screen.page, self.screen.dialog) = (page, None);
        match page {
            Page::Lessons => self.load_course(),
            Page::Compare => self.compare(),
            _ => self.comparison.stop(),
        }
        self.save();
    }

    pub fn return_to_own_run(&mut self) {
        self.come_home();
        set_address("#playground");
    }

    /// Makes the run on show the user's own. Undo brings back the one that it replaces.
    pub fn keep_as_own(&mut self) {
        if let Some(own) = self.visit.own.take().and_then(|own| link::decode(&own).ok()) {
            self.replaced.insert(0, (own.scenario, own.at));
        }
        self.visit.away = false;
        self.show_playground();
    }

    /// For a page that has just put a run into the playground.
    pub fn show_playground(&mut self) {
        self.screen.page = Page::Playground;
        self.comparison.stop();
        if self.setting.app {
            set_address("#playground");
        }
        self.save();
    }

    pub fn link(&self) -> String {
        self.link_to(self.run.scenario(), self.screen.group.as_deref())
    }

    fn link_to(&self, scenario: &Scenario, group: Option<&str>) -> String {
        link::encode(scenario, self.player.seeking.map_or(self.run.now(), |seek| seek.to), group)
    }

    /// The scenario and the chosen group as others are to get them. None rather than names that were to be hidden.
    pub fn shared(&self) -> Option<(Scenario, Option<String>)> {
        match self.screen.hides_names {
            true => self.run.scenario().renamed(self.screen.group.as_deref()).ok(),
            false => Some((self.run.scenario().clone(), self.screen.group.clone())),
        }
    }

    pub fn shared_link(&self) -> String {
        self.shared().map(|(scenario, group)| self.link_to(&scenario, group.as_deref())).unwrap_or_default()
    }

    /// Keeps the run for a reload: one's own in storage, a visited one in the address.
    pub fn save(&mut self) {
        if !self.setting.app || self.lesson.is_some() || !self.started {
            return;
        }
        rescue::mark_stored(!self.visit.away);
        if !self.visit.away {
            browser::remember("run", &self.link());
        } else if self.screen.page == Page::Playground {
            set_address(&self.link());
        }
    }
}
