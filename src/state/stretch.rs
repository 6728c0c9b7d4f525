//! The stretch that a figure is to repeat or a film to show: a suggestion at first, and then what the user types.

use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{Micros, format_duration, parse_moment};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    From,
    To,
}

#[derive(Default)]
pub struct Stretch {
    /// The latest that made sense.
    pub times: Range<Micros>,
    typed: [String; 2],
    pub refusal: Option<(End, Message)>,
}

/// Times that are out of order are blamed on the end that has `changed`.
pub(super) fn read(typed: &[String; 2], changed: End) -> Result<Range<Micros>, (End, Message)> {
    let time = |end: End| {
        let text = &typed[end as usize];
        let time = parse_moment(text).filter(|&time| time <= limits::DURATION);
        time.ok_or((end, msg!("share.bad_time", text = text)))
    };
    Some(time(End::From)?..time(End::To)?).filter(|times| !times.is_empty()).ok_or((changed, msg!("share.backwards")))
}

impl Stretch {
    pub(super) fn new(times: Range<Micros>) -> Self {
        Self { typed: [times.start, times.end].map(format_duration), times, refusal: None }
    }

    pub fn typed(&self, end: End) -> &str {
        &self.typed[end as usize]
    }

    /// What is refused stays in its field, since the other end may be about to change too.
    pub(super) fn type_in(&mut self, end: End, text: String) {
        self.typed[end as usize] = text;
        self.refusal = read(&self.typed, end).map(|times| self.times = times).err();
    }
}
