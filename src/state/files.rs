//! Files that come in: the user's scenarios, and the site's own.

use super::documents::Origin;
use super::{Page, Resource, State};
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;

pub const EXAMPLE: &str = "notice.example";

impl State {
    /// An example's caption says what to watch, which is only to be seen in the playground.
    pub fn notice(&self) -> Option<&Message> {
        self.screen.notice.as_ref().filter(|notice| notice.key != EXAMPLE || self.screen.page == Page::Playground)
    }

    pub(super) fn receive(&mut self, resource: Resource, text: Result<String, Message>) {
        match (resource, text) {
            (Resource::Translation(language), text) => self.use_words(language, text),
            (Resource::Course, Ok(index)) => self.read_course(&index),
            (Resource::Example(_), Ok(text)) => self.open_example(text),
            (_, Err(message)) => self.screen.notice = Some(message),
        }
    }

    /// Its caption says what to look for.
    fn open_example(&mut self, text: String) {
        self.open_text(text, Origin::Example);
        let caption = self.run.scenario().presentation().caption.get(self.language.current);
        if !caption.is_empty() && self.screen.notice.is_none() {
            self.screen.notice = Some(msg!(EXAMPLE, caption = caption));
        }
    }

    pub(super) fn open_file(&mut self, text: Result<String, Message>) {
        match text {
            Ok(text) if self.screen.page != Page::Import => self.open_text(text, Origin::File),
            Ok(text) if self.import.text.is_empty() => self.paste(text),
            Ok(text) => self.paste(format!("{}\n{text}", self.import.text)),
            Err(message) => self.screen.notice = Some(message),
        }
    }
}
