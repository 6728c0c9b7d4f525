//! Documents in a storage, one to a key. There is no index, so two tabs never have to write the same key.

use super::document::Document;
use crate::state::storage::{Refused, Storage};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

const PREFIX: &str = "offset-lab.runs.";
/// Counted apart, so that looking through examples never pushes out anybody's work.
const MOST_WORKED: usize = 30;
const MOST_OPENED: usize = 10;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct RunId(pub u64);

#[derive(Clone, Copy)]
pub struct Shelf<'a>(pub &'a dyn Storage);

impl RunId {
    fn key(self) -> String {
        format!("{PREFIX}{}", self.0)
    }
}

impl Shelf<'_> {
    fn ids(self) -> impl Iterator<Item = RunId> {
        self.0.keys().into_iter().filter_map(|key| key.strip_prefix(PREFIX)?.parse().ok().map(RunId))
    }

    pub fn get(self, id: RunId) -> Option<Document> {
        serde_json::from_str(&self.0.get(&id.key())?).ok().filter(Document::is_readable)
    }

    /// The last changed first.
    pub fn all(self) -> Vec<(RunId, Document)> {
        let mut all: Vec<_> = self.ids().filter_map(|id| Some((id, self.get(id)?))).collect();
        all.sort_by_key(|(id, document)| Reverse((document.changed, *id)));
        all
    }

    /// The last changed of those that are wanted.
    pub fn find(self, is_wanted: impl Fn(&Document) -> bool) -> Option<(RunId, Document)> {
        self.all().into_iter().find(|(_, document)| is_wanted(document))
    }

    /// The date keeps an id from being used again after its run has been removed.
    pub fn unused_id(self, date: u64) -> RunId {
        RunId(self.ids().map(|id| id.0 + 1).fold(date, u64::max))
    }

    pub fn put(self, id: RunId, document: &Document) -> Result<(), Refused> {
        self.0.set(&id.key(), &serde_json::to_string(document).expect("it is plain data"))
    }

    pub fn add(self, document: &Document) -> Result<RunId, Refused> {
        let id = self.unused_id(document.changed);
        self.put(id, document)?;
        self.trim();
        Ok(id)
    }

    pub fn remove(self, id: RunId) {
        self.0.remove(&id.key());
    }

    fn trim(self) {
        let (opened, worked): (Vec<_>, Vec<_>) =
            self.all().into_iter().partition(|(_, document)| document.is_replaceable());
        for (id, _) in opened.iter().skip(MOST_OPENED).chain(worked.iter().skip(MOST_WORKED)) {
            self.remove(*id);
        }
    }
}
