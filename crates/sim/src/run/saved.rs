//! A run's scenario and every version that undo, redo and reset lead to, as one short text.

use super::{Run, Version};
use crate::packing::{pack, unpack};
use crate::scenario::{Scenario, ScenarioError};
use crate::time::Micros;
use crate::{limits, msg};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

const MOST_BYTES: usize = 16 * limits::FILE_BYTES;

/// Packed [`Contents`]. Browsers hold these, so a change to them needs a new storage format.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Saved(String);

#[derive(Deserialize, Serialize)]
struct Contents {
    /// Each is an edit of the one before it.
    texts: Vec<Edit>,
    /// From the oldest that undo reaches to the last that redo does.
    versions: Vec<SavedVersion>,
    current: usize,
}

/// How many bytes stay at the start, what comes after them, and how many stay at the end.
#[derive(Deserialize, Serialize)]
struct Edit(usize, String, usize);

/// The places in `texts` of its text and its original, and then its fork and its frontier.
#[derive(Deserialize, Serialize)]
struct SavedVersion(usize, usize, Micros, Micros);

impl Edit {
    fn between(before: &str, after: &str) -> Self {
        fn shared(ours: impl Iterator<Item = char>, theirs: impl Iterator<Item = char>) -> usize {
            ours.zip(theirs).take_while(|(ours, theirs)| ours == theirs).map(|(ours, _)| ours.len_utf8()).sum()
        }
        // Most actions only add to the end.
        let start = if after.starts_with(before) { before.len() } else { shared(before.chars(), after.chars()) };
        let end = shared(before[start..].chars().rev(), after[start..].chars().rev());
        Self(start, after[start..after.len() - end].into(), end)
    }

    fn apply(&self, before: &str) -> Option<Rc<str>> {
        let Self(start, middle, end) = self;
        Some([before.get(..*start)?, middle, before.get(before.len().checked_sub(*end)?..)?].concat().into())
    }
}

impl Saved {
    /// A run in which nothing has been done.
    pub fn of_text(text: &str) -> Self {
        Self::of(&[&Version { text: text.into(), original: text.into(), fork: 0, frontier: 0 }], 0)
    }

    fn of(versions: &[&Version], current: usize) -> Self {
        let mut texts: Vec<Rc<str>> = Vec::new();
        let mut place_of = |text: &Rc<str>| {
            texts.iter().position(|known| known == text).unwrap_or_else(|| {
                texts.push(text.clone());
                texts.len() - 1
            })
        };
        let mut save = |version: &&Version| {
            let original = place_of(&version.original);
            SavedVersion(place_of(&version.text), original, version.fork, version.frontier)
        };
        let versions = versions.iter().map(&mut save).collect();
        let befores = [""].into_iter().chain(texts.iter().map(|text| &**text));
        let texts = befores.zip(&texts).map(|(before, after)| Edit::between(before, after)).collect();
        Self(pack(&serde_json::to_string(&Contents { texts, versions, current }).expect("it is plain data")))
    }

    /// Every version, and the place of the current one.
    fn read(&self) -> Option<(Vec<Version>, usize)> {
        let contents: Contents = serde_json::from_str(&unpack(&self.0, MOST_BYTES).ok()?).ok()?;
        let mut texts: Vec<Rc<str>> = Vec::new();
        for edit in &contents.texts {
            texts.push(edit.apply(texts.last().map_or("", |text| text))?);
        }
        let version = |&SavedVersion(text, original, fork, frontier): &SavedVersion| {
            Some(Version { text: texts.get(text)?.clone(), original: texts.get(original)?.clone(), fork, frontier })
        };
        let versions: Vec<Version> = contents.versions.iter().map(version).collect::<Option<_>>()?;
        (contents.current < versions.len()).then_some((versions, contents.current))
    }

    /// The scenario's text, with the actions taken. None if this is damaged.
    pub fn text(&self) -> Option<Rc<str>> {
        self.read().map(|(versions, current)| versions[current].text.clone())
    }

    /// The run at time zero. As with [`Run::begun`], the first seek may have some of that instant left to do.
    pub fn resume(&self, budget: u64) -> Result<Run, ScenarioError> {
        let (mut undone, current) = self.read().ok_or_else(|| ScenarioError::new(None, msg!("error.run_damaged")))?;
        let redoable = undone.drain(current + 1..).rev().collect();
        let Version { text, original, .. } = undone.remove(current);
        Ok(Run { original, undone, redoable, ..Run::begun(Scenario::parse(&text)?, budget) })
    }
}

impl Run {
    /// It says nothing of the moment, so it changes only with the scenario.
    #[doc(hidden)]
    pub fn saved(&self) -> Saved {
        let current = Version { frontier: 0, ..self.version(0) };
        let versions: Vec<&Version> = self.undone.iter().chain([&current]).chain(self.redoable.iter().rev()).collect();
        Saved::of(&versions, self.undone.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_gives_the_text_that_it_was_made_from() {
        let texts = ["", "a", "aa", "aba", "заказы", "закаты", "зака", "ы"];
        for (before, after) in texts.iter().flat_map(|before| texts.map(|after| (before, after))) {
            assert_eq!(Edit::between(before, after).apply(before).as_deref(), Some(after), "from {before}");
        }
        assert_eq!(Edit(1, String::new(), 0).apply("ы"), None);
    }
}
