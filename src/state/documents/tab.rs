//! The runs that this tab has shown. A reload or Back finds them as they were left, whatever other tabs have done.

use super::Key;
use super::document::Document;
use super::shelf::RunId;
use crate::state::storage::Storage;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const PREFIX: &str = "offset-lab.tab.";
const WARNED: &str = "offset-lab.warned";
/// As many as Chromium has entries in a tab's history.
const MOST_HELD: usize = 50;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Held {
    /// None if it is not on the shelf.
    pub shelved: Option<RunId>,
    pub document: Document,
}

/// Something that is said once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Warning {
    #[default]
    Unsaid,
    OnShow,
    Dismissed,
}

#[derive(Default)]
pub struct Tab {
    /// The run on show. None in a figure and in a bundled lesson.
    pub current: Option<Key>,
    /// The user's own run, while a link or a lesson is on show.
    pub home: Option<Key>,
    /// That storage is refused or full.
    pub refusal: Warning,
    /// The run on show has been changed since it was last kept.
    pub(in crate::state) has_changed: bool,
    pub(in crate::state) set_aside: Option<(RunId, Document)>,
    held: BTreeMap<Key, Held>,
}

impl Key {
    fn name(self) -> String {
        format!("{PREFIX}{}", self.0)
    }
}

impl Warning {
    pub fn raise(&mut self) {
        if *self == Self::Unsaid {
            *self = Self::OnShow;
        }
    }
}

impl Tab {
    pub(in crate::state) fn load(&mut self, session: &dyn Storage) {
        let read = |name: String| {
            let key = Key(name.strip_prefix(PREFIX)?.parse().ok()?);
            let held: Held = serde_json::from_str(&session.get(&name)?).ok()?;
            held.document.is_readable().then_some((key, held))
        };
        self.held = session.keys().into_iter().filter_map(read).collect();
        if session.get(WARNED).is_some() {
            self.refusal = Warning::Dismissed;
        }
    }

    pub fn dismiss_refusal(&mut self, session: &dyn Storage) {
        self.refusal = Warning::Dismissed;
        _ = session.set(WARNED, "");
    }

    pub fn get(&self, key: Key) -> Option<&Held> {
        self.held.get(&key)
    }

    pub(in crate::state) fn all(&self) -> impl Iterator<Item = (Key, &Held)> {
        self.held.iter().map(|(key, held)| (*key, held))
    }

    pub fn document(&self) -> Option<&Document> {
        Some(&self.get(self.current?)?.document)
    }

    pub(in crate::state) fn key_of(&self, id: RunId) -> Option<Key> {
        self.all().find(|(_, held)| held.shelved == Some(id)).map(|(key, _)| key)
    }

    /// The date keeps it apart from the keys in the history, if the tab's storage has been refused or cleared.
    pub(in crate::state) fn unused_key(&self, date: u64) -> Key {
        Key(self.held.keys().map(|key| key.0 + 1).fold(date, u64::max))
    }

    pub(in crate::state) fn hold(&mut self, key: Key, held: Held, session: &dyn Storage) {
        if self.get(key) == Some(&held) {
            return;
        }
        // Without a copy a reload turns to the shelf, which is better than an outdated copy.
        if session.set(&key.name(), &serde_json::to_string(&held).expect("it is plain data")).is_err() {
            session.remove(&key.name());
        }
        self.held.insert(key, held);
        let is_spare = |other: &Key| ![Some(key), self.current, self.home].contains(&Some(*other));
        if let Some(oldest) = self.held.keys().copied().find(is_spare).filter(|_| self.held.len() > MOST_HELD) {
            self.release(oldest, session);
        }
    }

    pub(in crate::state) fn release(&mut self, key: Key, session: &dyn Storage) {
        self.held.remove(&key);
        session.remove(&key.name());
    }
}
