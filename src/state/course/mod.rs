//! The list of lessons, and which of them the learner has finished.

mod search;
#[cfg(test)]
mod tests;

use super::{Effect, Resource, State, Stored};
use offsetlab_sim::msg;
use search::Query;
use serde_json::Value;

#[derive(Default)]
pub struct Course {
    /// By id, in the order in which they are taken.
    pub lessons: Vec<(String, Listing)>,
    /// What is typed into the search field.
    pub query: String,
}

/// What `assets/lessons/index.json` says of one lesson.
pub struct Listing(Value);

/// What a search comes to.
pub struct Found {
    /// Places in the course, the best first.
    pub lessons: Vec<usize>,
    pub terms: Vec<[String; 2]>,
}

fn in_language<'a>(texts: &'a Value, language: &str) -> &'a str {
    texts[language].as_str().or(texts["en"].as_str()).unwrap_or_default()
}

fn in_every_language(texts: &Value) -> String {
    let texts: Vec<_> = crate::words::languages().filter_map(|(code, _)| texts[code].as_str()).collect();
    texts.join(" ")
}

impl Listing {
    pub fn title(&self, language: &str) -> &str {
        in_language(&self.0, language)
    }

    pub fn question(&self, language: &str) -> &str {
        in_language(&self.0["question"], language)
    }

    /// The key of its chapter's name.
    pub fn chapter(&self) -> Option<&'static str> {
        let chapters = [
            "chapter.records",
            "chapter.groups",
            "chapter.rebalances",
            "chapter.commits",
            "chapter.limits",
            "chapter.go",
            "chapter.share",
        ];
        chapters.into_iter().find(|key| key.strip_prefix("chapter.") == self.0["chapter"].as_str())
    }

    /// In every language, since people mix Kafka's English terms into their own.
    fn text(&self) -> search::Text {
        let [title, question, words] = [&self.0, &self.0["question"], &self.0["words"]].map(in_every_language);
        search::Text::new(&[(&title, 1.0), (&question, 1.0), (&words, 0.8)])
    }
}

impl Course {
    /// None until something has been typed that says what to look for.
    pub fn search(&self, mut glossary: Vec<[String; 2]>) -> Option<Found> {
        let query = Query::new(&self.query)?;
        let texts: Vec<_> = self.lessons.iter().map(|(_, listing)| listing.text()).collect();
        glossary.retain(|[term, meaning]| query.names(term) || query.is_answered_by(meaning));
        Some(Found { lessons: query.rank(&texts), terms: glossary })
    }
}

impl State {
    pub fn finished_lessons(&self) -> Vec<String> {
        self.recall(Stored::Lessons).unwrap_or_default().split_whitespace().map(String::from).collect()
    }

    pub(super) fn load_course(&mut self) {
        if self.course.lessons.is_empty() && self.host.app {
            self.effects.push(Effect::Fetch(Resource::Course));
        }
    }

    pub(super) fn read_course(&mut self, index: &str) {
        match serde_json::from_str(index) {
            Ok(Value::Object(lessons)) => {
                self.course.lessons = lessons.into_iter().map(|(id, entry)| (id, Listing(entry))).collect();
            }
            _ => self.screen.notice = Some(msg!("notice.unreadable")),
        }
    }
}
