//! The list of lessons, and which of them the learner has finished.

use super::{Effect, Resource, State, Stored};
use offsetlab_sim::msg;
use serde_json::Value;

/// The bundled lessons: each one's id and its titles by language.
#[derive(Default)]
pub struct Course {
    pub lessons: Vec<(String, Value)>,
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
            Ok(Value::Object(lessons)) => self.course.lessons = lessons.into_iter().collect(),
            _ => self.screen.notice = Some(msg!("notice.unreadable")),
        }
    }
}
