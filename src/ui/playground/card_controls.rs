//! Which buttons a consumer's card has, and the room that they need.

use crate::state::State;
use crate::t;
use offsetlab_scene::group::{ButtonRoom, Buttons};
use offsetlab_scene::text;
use offsetlab_sim::scenario::presentation::Control;

#[derive(Clone, Copy, PartialEq)]
pub enum CardControl {
    Stop,
    Crash,
    Restart,
    Details,
}

/// Which of a consumer's controls the page offers.
#[derive(Clone, Copy, PartialEq)]
pub struct CardControls {
    pub stop: bool,
    pub crash: bool,
    pub details: bool,
}

impl CardControl {
    pub fn label(self) -> String {
        match self {
            Self::Stop => t!("consumer.stop"),
            Self::Crash => t!("consumer.crash"),
            Self::Restart => t!("consumer.restart"),
            Self::Details => "⋯".into(),
        }
    }
}

impl CardControls {
    pub fn of(state: &State) -> Self {
        Self {
            stop: state.has_control(Control::Stop),
            crash: state.has_control(Control::Crash),
            details: state.has_control(Control::Settings),
        }
    }

    pub fn any(self) -> bool {
        self.stop || self.crash || self.details
    }

    /// Restart takes the place of Crash, so that the keyboard's focus stays where it was.
    pub fn on_card(self, buttons: Buttons, running: bool) -> [Option<CardControl>; 3] {
        // Without room for all three, Stop is among the details.
        let has_stop = self.stop && (buttons == Buttons::All || !(self.crash && self.details));
        let life = if running {
            self.crash.then_some(CardControl::Crash)
        } else {
            (self.stop || self.crash).then_some(CardControl::Restart)
        };
        [(has_stop && running).then_some(CardControl::Stop), life, self.details.then_some(CardControl::Details)]
    }

    pub fn room(self, touch: bool) -> ButtonRoom {
        let least = if touch { 44.0 } else { 26.0 };
        let width = |control: CardControl| match control {
            CardControl::Details => least + 4.0,
            _ => (text::width(&control.label(), 12.0) + 14.0).max(least) + 4.0,
        };
        let row = |buttons, running| self.on_card(buttons, running).into_iter().flatten().map(width).sum::<f64>();
        let either = |buttons| row(buttons, true).max(row(buttons, false));
        let restart = if self.stop || self.crash { width(CardControl::Restart) } else { 0.0 };
        ButtonRoom { all: either(Buttons::All), few: either(Buttons::Few), restart, touch }
    }
}
