//! Whether the code panel is on show, and whose code it has.

use super::{Answer, Size, State};
use offsetlab_sim::scenario::presentation::Part;
use offsetlab_sim::view::{ConsumerId, ConsumerView};

/// The least width that has room for the code, the scene, the group and a drawer.
const ROOM_FOR_ALL: f64 = 1700.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CodeIntent {
    Open,
    Follow(ConsumerId),
    Close,
}

impl State {
    pub(super) fn apply_to_code(&mut self, intent: CodeIntent) {
        self.screen.code.is_open = Some(intent != CodeIntent::Close);
        if let CodeIntent::Follow(id) = intent {
            self.screen.code.followed = Some(id);
        }
        if intent != CodeIntent::Close {
            if self.drawer_displaces_code() || self.size() == Size::Narrow {
                self.close_dialog();
            }
            self.screen.answer_with(Answer::Code);
        }
    }

    /// Whether its author has put it in the figure or the step, where it then stays.
    pub fn is_code_fixed(&self) -> bool {
        match &self.lesson {
            Some(lesson) if lesson.show().is_some() => self.shows(Part::Code) || lesson.panel() == Some(Part::Code),
            Some(lesson) => self.lists_code() || lesson.panel() == Some(Part::Code),
            None => self.lists_code() && !self.is_full(),
        }
    }

    fn lists_code(&self) -> bool {
        self.run.scenario().presentation().panels.iter().flatten().any(|&part| part == Part::Code)
    }

    pub(super) fn is_code_open(&self) -> bool {
        self.is_code_fixed() || self.screen.code.is_open.unwrap_or(self.lesson.is_none() && self.lists_code())
    }

    fn drawer_displaces_code(&self) -> bool {
        self.docked_dialog().is_some() && self.size() == Size::Wide && self.host.width < ROOM_FOR_ALL
    }

    pub fn shows_code(&self) -> bool {
        self.is_code_open() && !self.drawer_displaces_code()
    }

    /// The reader's choice, or else the first that is still there.
    pub fn followed<'a>(&self, consumers: &'a [ConsumerView]) -> Option<&'a ConsumerView> {
        (consumers.iter().find(|consumer| Some(consumer.seat.id) == self.screen.code.followed))
            .or_else(|| consumers.iter().find(|consumer| !consumer.has_gone))
            .or(consumers.first())
    }
}
