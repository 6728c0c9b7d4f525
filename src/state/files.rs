//! Files that come in: the user's scenarios, and the site's own.

use super::{Dialog, Page, Place, Resource, State};
use offsetlab_sim::Scenario;
use offsetlab_sim::message::Message;

impl State {
    pub(super) fn receive(&mut self, resource: Resource, text: Result<String, Message>) {
        match (resource, text) {
            (Resource::Translation(language), text) => self.use_words(language, text),
            (Resource::Course, Ok(index)) => self.read_course(&index),
            (Resource::Example(_), Ok(text)) => self.try_text(text),
            (_, Err(message)) => self.screen.notice = Some(message),
        }
    }

    pub(super) fn open_file(&mut self, text: Result<String, Message>) {
        match text {
            Ok(text) if self.screen.page != Page::Import => self.try_text(text),
            Ok(text) if self.import.text.is_empty() => self.paste(text),
            Ok(text) => self.paste(format!("{}\n{text}", self.import.text)),
            Err(message) => self.screen.notice = Some(message),
        }
    }

    /// Runs the text if it is a good scenario. Otherwise it waits in the editor, with the reason.
    pub(super) fn try_text(&mut self, text: String) {
        match Scenario::parse(&text) {
            Ok(scenario) => {
                self.adopt(scenario, None);
                self.show_playground();
            }
            Err(error) => {
                self.screen.dialog = Some(Dialog::Editor);
                self.screen.draft = text;
                self.screen.reply = Some((Place::Editor, error.message()));
            }
        }
    }
}
