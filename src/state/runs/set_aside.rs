//! Runs that were on show when the page froze or failed. They wait on the shelf for the user to decide.

use crate::state::documents::{Document, Held, Key, Origin, RunId, Standing};
use crate::state::{Effect, Page, State};
use offsetlab_sim::{link, msg};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SetAsideIntent {
    Open,
    Save,
    Discard,
}

impl State {
    /// A mark is a place on the shelf, or a link that was being read.
    pub(super) fn set_aside(&mut self, mark: Option<&str>) {
        let shelved = mark.and_then(|mark| mark.parse().ok()).map(RunId);
        let linked = || Some(Document::of_link(link::contents(mark?).ok()?, Origin::Link, self.date()));
        if let Some(mut document) = shelved.and_then(|id| self.shelf().get(id)).or_else(linked) {
            document.standing = Standing::SetAside;
            match shelved {
                Some(_) => self.shelve(shelved, &document),
                None => self.shelve_once(&document),
            };
        }
        self.look_for_set_aside();
    }

    pub(super) fn look_for_set_aside(&mut self) {
        self.tab.set_aside = self.shelf().find(|run| run.standing == Standing::SetAside);
    }

    pub(in crate::state) fn is_set_aside(&self, key: Key) -> bool {
        let shelved = self.tab.get(key).and_then(|held| self.shelf().get(held.shelved?));
        shelved.is_some_and(|document| document.standing == Standing::SetAside)
    }

    pub fn offers_set_aside(&self) -> bool {
        self.tab.set_aside.is_some() && self.lesson.is_none() && self.screen.page == Page::Playground
    }

    pub(in crate::state) fn apply_to_set_aside(&mut self, intent: SetAsideIntent) {
        let Some((id, document)) = self.tab.set_aside.clone() else { return };
        match intent {
            SetAsideIntent::Open => self.reopen(None, Held { shelved: Some(id), document }),
            SetAsideIntent::Save => match document.history.text() {
                Some(text) => {
                    let text = text.to_string();
                    self.effects.push(Effect::Save { name: "run.toml", media_type: "application/toml", text });
                }
                None => self.screen.notice = Some(msg!("error.run_damaged")),
            },
            SetAsideIntent::Discard => self.discard(None, Some(id)),
        }
    }
}
