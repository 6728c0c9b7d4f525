//! The browser's two storages, and what the page keeps in them apart from runs.

use super::State;

/// `localStorage` or `sessionStorage`. One that the browser refuses is empty, and stays so.
pub trait Storage {
    fn get(&self, key: &str) -> Option<String>;
    fn set(&self, key: &str, value: &str) -> Result<(), Refused>;
    fn remove(&self, key: &str);
    fn keys(&self) -> Vec<String>;
}

/// The storage is full or forbidden.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refused;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    /// Which run is on show.
    Running,
    Theme,
    Language,
    Lessons,
}

impl Stored {
    pub fn key(self) -> &'static str {
        match self {
            Self::Running => "offset-lab.running",
            Self::Theme => "offset-lab.theme",
            Self::Language => "offset-lab.language",
            Self::Lessons => "offset-lab.lessons",
        }
    }
}

impl State {
    pub(super) fn recall(&self, stored: Stored) -> Option<String> {
        self.surroundings.storage.get(stored.key())
    }

    pub(super) fn remember(&mut self, stored: Stored, value: &str) {
        let outcome = self.surroundings.storage.set(stored.key(), value);
        self.heed(outcome);
    }

    pub(super) fn heed(&mut self, outcome: Result<(), Refused>) {
        if outcome.is_err() {
            self.tab.refusal.raise();
        }
    }
}
