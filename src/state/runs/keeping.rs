//! Starting a run as a document, keeping it as it changes, and taking it up again.

use crate::state::documents::{Document, Held, Key, Moment, Origin, RunId, Shelf, Standing, migrate};
use crate::state::player::BATCH;
use crate::state::{State, Switch, opening_scenario};
use crate::words;
use offsetlab_sim::link::MODEL_REVISION;
use offsetlab_sim::message::Message;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::Tone;
use offsetlab_sim::{Saved, Scenario, msg};

impl State {
    pub(super) fn shelf(&self) -> Shelf<'_> {
        Shelf(&*self.surroundings.storage)
    }

    pub(super) fn date(&self) -> u64 {
        (self.surroundings.date)()
    }

    /// `abandoned` is the mark of a page that froze or failed. Returns a complaint about what was stored.
    pub(in crate::state) fn open_storage(&mut self, abandoned: Option<&str>) -> Option<Message> {
        self.tab.load(&*self.surroundings.session);
        let leftovers = migrate(&*self.surroundings.storage, abandoned, self.date());
        if let Some(document) = leftovers.unmoved {
            self.tab.home = Some(self.hold(Held { shelved: None, document }));
        }
        self.set_aside(abandoned);
        leftovers.is_unreadable.then(|| msg!("notice.stored_unreadable"))
    }

    pub(super) fn hold(&mut self, held: Held) -> Key {
        let key = held.shelved.and_then(|id| self.tab.key_of(id)).unwrap_or_else(|| self.tab.unused_key(self.date()));
        self.tab.hold(key, held, &*self.surroundings.session);
        key
    }

    /// Keeps the run on show for the last time, before another takes the screen.
    pub(in crate::state) fn put_away(&mut self) {
        self.keep();
        if self.tab.document().is_some_and(Document::is_own) {
            self.tab.home = self.tab.current;
        }
        self.tab.current = None;
    }

    /// Starts another run, and overwrites nothing.
    pub(in crate::state) fn begin_run(&mut self, scenario: Scenario, at: Option<Micros>, origin: Origin) {
        self.put_away();
        self.start(scenario, at);
        self.file_as(origin);
    }

    /// Makes a new document of what is on show.
    pub(in crate::state) fn file_as(&mut self, origin: Origin) {
        if !self.is_page() {
            return;
        }
        let mut document = Document::new(self.history(), origin, self.date());
        document.title = Document::title_of(self.run.scenario());
        document.moment = self.moment();
        self.tab.has_changed = false;
        let shelved = if document.is_untouched_opening() { None } else { self.shelve_once(&document) };
        let key = self.tab.unused_key(self.date());
        self.tab.hold(key, Held { shelved, document }, &*self.surroundings.session);
        self.tab.current = Some(key);
        self.watch(shelved);
    }

    /// Says that the run's scenario or its undo history has changed.
    pub(in crate::state) fn note_change(&mut self) {
        self.tab.has_changed = true;
        if let Some(draft) = &mut self.editor.draft {
            draft.is_behind = true;
        }
    }

    fn history(&self) -> Saved {
        self.lesson.as_ref().map_or_else(|| self.run.saved(), |lesson| Saved::of_text(lesson.scenario.text()))
    }

    fn moment(&self) -> Moment {
        let seek = self.player.seeking;
        let scene = Scene::NAMES.iter().find(|(_, scene)| Some(*scene) == self.screen.scene);
        let latest = self.run.events().rfind(|event| event.tone == Tone::Action);
        Moment {
            at: self.destined_time(),
            frontier: self.run.frontier().max(seek.and_then(|seek| seek.via).unwrap_or(0)),
            playing: self.player.playing,
            speed: Some(self.player.speed),
            group: self.screen.group.clone(),
            scene: scene.map(|(name, _)| (*name).into()),
            hides_names: self.is_on(Switch::HideNames),
            latest: latest.filter(|_| self.run.can_undo()).map(|event| words::text(&event.message)),
            step: self.lesson.as_ref().map(|lesson| lesson.index),
        }
    }

    /// Brings the tab's copy and the shelf up to date with the screen.
    pub(in crate::state) fn keep(&mut self) {
        self.keep_current();
        // Those for which there was no room when they were on show.
        let is_due = |(key, held): &(Key, &Held)| {
            held.shelved.is_none() && !held.document.is_replaceable() && Some(*key) != self.tab.current
        };
        let due: Vec<_> = self.tab.all().filter(is_due).map(|(key, held)| (key, held.document.clone())).collect();
        for (key, document) in due {
            let shelved = self.shelve(None, &document);
            self.tab.hold(key, Held { shelved, document }, &*self.surroundings.session);
        }
    }

    fn keep_current(&mut self) {
        let Some((key, before)) = self.tab.current.and_then(|key| Some((key, self.tab.get(key)?.clone()))) else {
            return;
        };
        let mut document = before.document.clone();
        document.moment = self.moment();
        document.draft = self.editor.draft.clone();
        if std::mem::take(&mut self.tab.has_changed) && self.lesson.is_none() {
            document.history = self.history();
            document.changes = self.run.changes();
            document.title = Document::title_of(self.run.scenario());
        }
        let is_work = !document.has_same_work(&before.document);
        if is_work {
            document.changed = self.date();
            document.standing = Standing::Worked;
        }
        if is_work || document.moment.playing != before.document.moment.playing {
            self.refresh_address();
        }
        let shelved = self.publish(&before, &document);
        if shelved != before.shelved {
            self.watch(shelved);
        }
        self.tab.hold(key, Held { shelved, document }, &*self.surroundings.session);
    }

    /// Returns its place on the shelf, which is a new one if another tab has taken the run another way.
    fn publish(&mut self, before: &Held, document: &Document) -> Option<RunId> {
        let there = before.shelved.and_then(|id| self.shelf().get(id));
        match there.filter(|there| there.has_same_work(&before.document)) {
            Some(there) if document.has_same_work(&there) => {
                // A tab that is left alone does not move the moment that another has chosen.
                let is_idle = *document == before.document || (document.moment.playing && there != before.document);
                if is_idle { before.shelved } else { self.shelve(before.shelved, document) }
            }
            Some(_) => self.shelve(before.shelved, document),
            None if document.is_replaceable() => None,
            None => self.shelve(None, document),
        }
    }

    /// Over one with the same work and standing, if there is one, since that is the same run.
    pub(super) fn shelve_once(&mut self, document: &Document) -> Option<RunId> {
        let twin = self.shelf().find(|other| other.standing == document.standing && other.has_same_work(document));
        self.shelve(twin.map(|(id, _)| id), document)
    }

    pub(super) fn shelve(&mut self, place: Option<RunId>, document: &Document) -> Option<RunId> {
        let shelf = self.shelf();
        let outcome = place.map_or_else(|| shelf.add(document), |id| shelf.put(id, document).map(|()| id));
        self.heed(outcome.map(drop));
        outcome.ok()
    }

    /// Says what to set aside if the page should freeze or fail.
    fn watch(&self, run: Option<RunId>) {
        (self.surroundings.watch)(&run.map(|id| id.0.to_string()).unwrap_or_default());
    }

    /// Puts one of the tab's runs on show as it was left, or else leaves the screen as it is.
    pub(in crate::state) fn resume(&mut self, key: Key) -> Result<(), Message> {
        self.keep();
        let mut held = self.tab.get(key).cloned().ok_or_else(|| msg!("error.run_damaged"))?;
        self.watch(held.shelved);
        let resumed = held.document.history.resume(BATCH).map_err(|error| error.message());
        let mut run = resumed.inspect_err(|_| self.watch(None))?;
        self.put_away();
        let document = &mut held.document;
        // Format 1 did not keep the original, but a run that grew from the opening scenario still begins with it.
        let opening = (document.origin == Origin::Unknown).then(opening_scenario);
        if let Some(opening) = opening.filter(|opening| run.scenario().text().starts_with(opening.text())) {
            run.set_original(&opening);
        }
        self.run = run;
        self.take_up(&document.moment);
        self.editor.draft = document.draft.clone();
        if std::mem::replace(&mut document.model, MODEL_REVISION) != MODEL_REVISION {
            self.screen.notice = Some(msg!("notice.model_changed"));
        }
        document.title = Document::title_of(self.run.scenario());
        self.tab.hold(key, held, &*self.surroundings.session);
        self.tab.current = Some(key);
        Ok(())
    }

    fn take_up(&mut self, moment: &Moment) {
        if let Some(step) = moment.step {
            self.present(None);
            return self.go_to_step(step);
        }
        self.present(Some(moment.at));
        self.seek_via(moment.frontier, moment.at);
        self.player.playing = moment.playing && !self.surroundings.prefers_stillness;
        self.player.speed = moment.speed.unwrap_or(self.player.speed);
        self.screen.group = moment.group.clone();
        self.switch(Switch::HideNames, moment.hides_names || self.is_on(Switch::HideNames));
        self.screen.scene = moment.scene.as_deref().and_then(Scene::named);
    }

    /// Whether the tab has it, and may open it unasked.
    pub(in crate::state) fn can_resume(&self, key: Key) -> bool {
        self.tab.get(key).is_some() && !self.is_set_aside(key)
    }

    /// The run that the tab had before a link or a lesson, or else the one last changed.
    pub(in crate::state) fn find_home(&mut self) -> Option<Key> {
        self.tab.home.filter(|&key| self.can_resume(key)).or_else(|| {
            let (id, document) = self.shelf().find(Document::is_own)?;
            Some(self.hold(Held { shelved: Some(id), document }))
        })
    }

    pub(in crate::state) fn come_home(&mut self) {
        let outcome = self.find_home().map(|key| self.resume(key));
        if outcome != Some(Ok(())) {
            self.begin_run(opening_scenario(), None, Origin::Opening);
            self.player.playing = !self.surroundings.prefers_stillness;
            self.screen.notice = outcome.map(|_| msg!("notice.stored_unreadable"));
        }
    }
}
