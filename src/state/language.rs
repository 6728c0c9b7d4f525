//! Which language the page is in, and fetching its words.

use super::{Effect, Resource, State, Stored};
use crate::words;
use offsetlab_sim::message::Message;

pub struct Language {
    pub current: &'static str,
    /// Differs while a translation is on its way.
    pub(super) wanted: &'static str,
    pub(super) chosen: Option<&'static str>,
}

impl Default for Language {
    fn default() -> Self {
        Self { current: "en", wanted: "en", chosen: None }
    }
}

impl State {
    pub(super) fn choose_language(&mut self, language: &'static str) {
        self.remember(Stored::Language, language);
        self.language.chosen = Some(language);
        self.follow_language();
    }

    pub(super) fn follow_language(&mut self) {
        let wanted = self.language.chosen.unwrap_or(words::supported(&self.host.lang));
        match std::mem::replace(&mut self.language.wanted, wanted) {
            before if before == wanted => {}
            _ if wanted == "en" => self.use_words(wanted, Ok(String::new())),
            _ => self.effects.push(Effect::Fetch(Resource::Translation(wanted))),
        }
    }

    pub(super) fn use_words(&mut self, language: &'static str, translation: Result<String, Message>) {
        match translation {
            _ if language != self.language.wanted => {}
            Ok(translation) => {
                self.effects.push(Effect::UseWords { language, translation });
                self.language.current = language;
            }
            Err(message) => {
                self.screen.notice = Some(message);
                self.language.wanted = self.language.current;
            }
        }
    }
}
