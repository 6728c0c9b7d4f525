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
        if matches!(self.screen.dialog, Some(Dialog::Share | Dialog::Embed)) {
            self.screen.link = self.shared_link();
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
        let (base, fragment) = (&self.surroundings.base, &self.screen.link);
        match snippet {
            Snippet::Link => format!("{base}index.html{fragment}"),
            Snippet::Element => format!(
                "<script type=\"module\" src=\"{base}offset-lab.js\"></script>\n\
                 <offset-lab link=\"{fragment}\"></offset-lab>"
            ),
            Snippet::Frame => format!(
                "<iframe src=\"{base}embed.html{fragment}\" title=\"Offset Lab\" width=\"100%\" height=\"{}\" \
                 loading=\"lazy\"></iframe>",
                self.frame_height()
            ),
        }
    }

    /// Near enough to the figure's own, in a column of 700 px.
    fn frame_height(&self) -> usize {
        let picture = self.run.picture(self.group());
        let tapes: usize = picture.topics.iter().map(|topic| 40 + 46 * topic.partitions.len()).sum();
        (270 + tapes.max(170 + 56 * picture.consumers().len())).min(1000)
    }

    pub(super) fn copy_snippet(&mut self, snippet: Snippet) {
        self.refresh_link();
        if self.why_no_link().is_none() {
            self.effects.push(Effect::Copy(self.snippet(snippet)));
        }
    }
}
