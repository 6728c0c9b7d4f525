//! The list of recent runs.

use crate::state::State;
use crate::state::documents::{Document, Held, Key, RunId, Standing};
use std::cmp::Reverse;

/// Each names a row of the list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RecentIntent {
    Open(usize),
    Remove(usize),
    Restore(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    OnShow,
    Kept,
    /// Its row stays until the list is closed, so that a slip can be taken back.
    Removed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recent {
    pub presence: Presence,
    key: Option<Key>,
    held: Held,
}

impl Recent {
    pub fn document(&self) -> &Document {
        &self.held.document
    }
}

impl State {
    /// Those on the shelf, and those of this tab for which it had no room.
    pub(in crate::state) fn list_recent(&mut self) {
        self.keep();
        let shown = self.tab.current.and_then(|key| self.tab.get(key)).and_then(|held| held.shelved);
        let shelved = self.shelf().all().into_iter().map(|(id, document)| {
            (self.tab.current.filter(|_| shown == Some(id)), Held { shelved: Some(id), document })
        });
        let is_listed = |key: Key, held: &Held| self.tab.current == Some(key) || !held.document.is_untouched_opening();
        let unshelved = self.tab.all().filter(|(key, held)| held.shelved.is_none() && is_listed(*key, held));
        let row = |(key, held): (Option<Key>, Held)| {
            let presence = if key.is_some() && key == self.tab.current { Presence::OnShow } else { Presence::Kept };
            Recent { presence, key, held }
        };
        self.recent = shelved.chain(unshelved.map(|(key, held)| (Some(key), held.clone()))).map(row).collect();
        self.recent.sort_by_key(|row| (row.presence != Presence::OnShow, Reverse(row.document().changed)));
    }

    pub(in crate::state) fn apply_to_recent(&mut self, intent: RecentIntent) {
        let (RecentIntent::Open(index) | RecentIntent::Remove(index) | RecentIntent::Restore(index)) = intent;
        let Some(Recent { presence, key, mut held }) = self.recent.get(index).cloned() else { return };
        match (intent, presence) {
            (RecentIntent::Open(_), Presence::OnShow) => self.show_playground(),
            (RecentIntent::Open(_), Presence::Kept) => {
                // Another tab may have gone on with it since the list was made.
                held.document = held.shelved.and_then(|id| self.shelf().get(id)).unwrap_or(held.document);
                self.reopen(key, held);
            }
            (RecentIntent::Remove(_), Presence::Kept) => {
                self.discard(key, held.shelved);
                self.recent[index].presence = Presence::Removed;
            }
            (RecentIntent::Restore(_), Presence::Removed) => {
                held.shelved = self.shelve(held.shelved, &held.document);
                let key = held.shelved.is_none().then(|| self.hold(held.clone()));
                self.recent[index] = Recent { presence: Presence::Kept, key, held };
                self.look_for_set_aside();
            }
            _ => {}
        }
    }

    /// One that cannot be run waits in the editor, with the reason.
    pub(super) fn reopen(&mut self, key: Option<Key>, mut held: Held) {
        if held.document.standing == Standing::SetAside {
            held.document.standing = Standing::Worked;
            held.document.moment.playing = false;
            self.shelve(held.shelved, &held.document);
            self.look_for_set_aside();
        }
        let history = held.document.history.clone();
        let key = key.unwrap_or_else(|| self.hold(held));
        match self.resume(key) {
            Ok(()) => self.show_playground(),
            Err(reason) => self.refuse_text(history.text().as_deref().unwrap_or_default().into(), reason),
        }
    }

    pub(super) fn discard(&mut self, key: Option<Key>, shelved: Option<RunId>) {
        let is_copy = |held: &Held| shelved.is_some() && held.shelved == shelved;
        let copies: Vec<Key> = self.tab.all().filter(|(_, held)| is_copy(held)).map(|(key, _)| key).collect();
        let current = self.tab.current;
        for key in copies.into_iter().chain(key).filter(|&key| Some(key) != current) {
            self.tab.release(key, &*self.surroundings.session);
        }
        if let Some(id) = shelved {
            self.shelf().remove(id);
        }
        self.look_for_set_aside();
    }
}
