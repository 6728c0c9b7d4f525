//! Storage format 1 held runs as links: the user's own, one that could not be read, and those set aside.

use super::document::{Document, Origin, Standing};
use super::shelf::Shelf;
use crate::state::storage::Storage;
use offsetlab_sim::{Scenario, link};

const RUN: &str = "offset-lab.run";
const RESCUED: &str = "offset-lab.rescued";
const SET_ASIDE: &str = "offset-lab.set-aside";
/// The mark that said that the run under [`RUN`] was on show.
const OWN: &str = "own";

#[derive(Debug, Default, PartialEq)]
pub struct Leftovers {
    /// The user's own run, for which there was no room in the new format.
    pub unmoved: Option<Document>,
    pub is_unreadable: bool,
}

/// An old key goes only when all that it held has been written anew.
pub fn migrate(storage: &dyn Storage, abandoned: Option<&str>, date: u64) -> Leftovers {
    let shelf = Shelf(storage);
    let has_frozen = abandoned == Some(OWN);
    let own = if has_frozen { Standing::SetAside } else { Standing::Worked };
    let mut leftovers = Leftovers::default();
    // The oldest first, since a later id settles a tie of dates.
    for (key, standing) in [(RESCUED, Standing::Worked), (SET_ASIDE, Standing::SetAside), (RUN, own)] {
        let Some(stored) = storage.get(key) else { continue };
        let mut is_moved = true;
        for line in stored.lines().rev() {
            let Ok(contents) = link::contents(line) else {
                is_moved &= key == RUN && storage.set(RESCUED, &stored).is_ok();
                leftovers.is_unreadable |= key == RUN;
                continue;
            };
            // One that was set aside is not read until the user asks.
            let scenario = (key == RUN && !has_frozen).then(|| Scenario::parse(&contents.text).ok()).flatten();
            let mut document = Document::of_link(contents, Origin::Unknown, date);
            document.standing = standing;
            document.title = scenario.as_ref().map(Document::title_of).unwrap_or_default();
            // That format did not keep a pause.
            document.moment.playing = true;
            let is_there = shelf.find(|other| other.has_same_work(&document)).is_some();
            if !is_there && shelf.add(&document).is_err() {
                is_moved = false;
                leftovers.unmoved = Some(document).filter(|_| key == RUN && !has_frozen);
            }
        }
        if is_moved {
            storage.remove(key);
        }
    }
    leftovers
}
