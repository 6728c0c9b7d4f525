//! Which buttons a consumer's card has, and the room that they need.

use crate::state::State;
use crate::t;
use offsetlab_scene::group::{ButtonRoom, Buttons};
use offsetlab_scene::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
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

impl Control {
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
            stop: state.has_control("stop"),
            crash: state.has_control("crash"),
            details: state.has_control("settings"),
        }
    }

    pub fn any(self) -> bool {
        self.stop || self.crash || self.details
    }

    /// Restart takes the place of Crash, so that the keyboard's focus stays where it was.
    pub fn on_card(self, buttons: Buttons, running: bool) -> [Option<Control>; 3] {
        // Without room for all three, Stop is among the details.
        let has_stop = self.stop && (buttons == Buttons::All || !(self.crash && self.details));
        let life = if running {
            self.crash.then_some(Control::Crash)
        } else {
            (self.stop || self.crash).then_some(Control::Restart)
        };
        [(has_stop && running).then_some(Control::Stop), life, self.details.then_some(Control::Details)]
    }

    pub fn room(self, touch: bool) -> ButtonRoom {
        let least = if touch { 44.0 } else { 26.0 };
        let width = |control: Control| match control {
            Control::Details => least + 4.0,
            _ => (text::width(&control.label(), 12.0) + 14.0).max(least) + 4.0,
        };
        let row = |buttons, running| self.on_card(buttons, running).into_iter().flatten().map(width).sum::<f64>();
        let either = |buttons| row(buttons, true).max(row(buttons, false));
        let restart = if self.stop || self.crash { width(Control::Restart) } else { 0.0 };
        ButtonRoom { all: either(Buttons::All), few: either(Buttons::Few), restart, touch }
    }
}
