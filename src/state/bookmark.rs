//! What the page writes into the browser's history.

use super::documents::Key;
use offsetlab_sim::compare::Question;
use serde::{Deserialize, Serialize};

/// What an entry of the browser's history holds beside its address, for a reload, Back and Forward.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Bookmark {
    pub(super) run: Option<Key>,
    pub(super) home: Option<Key>,
    pub(super) step: Option<usize>,
    /// On the Compare page.
    pub(super) question: Option<Question>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stamp {
    /// On a new entry of the history.
    Push,
    Replace,
}
