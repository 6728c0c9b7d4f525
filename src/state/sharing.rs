//! The run as a link, alone or in the markup of an embed.

use super::{Dialog, Effect, State};
use offsetlab_sim::message::Message;
use offsetlab_sim::{Scenario, link, msg};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Snippet {
    Link,
    Element,
    Frame,
}

impl State {
    pub(super) fn link(&self) -> String {
        self.link_to(self.run.scenario(), self.screen.group.as_deref())
    }

    pub(super) fn link_to(&self, scenario: &Scenario, group: Option<&str>) -> String {
        link::encode(scenario, self.destined_time(), group)
    }

    /// Not at every frame: text that keeps changing cannot be selected.
    pub(super) fn refresh_link(&mut self) {
        match self.screen.dialog {
            Some(Dialog::Share) => self.screen.link = self.shared_link(),
            Some(Dialog::Embed) => self.screen.link = self.embedded_link().unwrap_or_default(),
            _ => {}
        }
    }

    pub fn why_no_link(&self) -> Option<Message> {
        match self.screen.link.len() {
            0 => Some(msg!("error.cannot_rename")),
            length if length > link::MOST_CHARACTERS => Some(msg!("share.too_long")),
            _ => None,
        }
    }

    pub fn snippet(&self, snippet: Snippet) -> String {
        match snippet {
            Snippet::Link => format!("{}index.html{}", self.surroundings.base, self.screen.link),
            Snippet::Element => self.element_snippet(),
            Snippet::Frame => self.frame_snippet(),
        }
    }

    pub(super) fn copy_snippet(&mut self, snippet: Snippet) {
        self.refresh_link();
        if self.why_no_link().is_none() && (snippet == Snippet::Link || !self.embedding.is_refused()) {
            self.effects.push(Effect::Copy(self.snippet(snippet)));
        }
    }
}
