//! The stretch that an embedded figure is to repeat: a suggestion at first, and then what the user types.

use offsetlab_sim::message::Message;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{Micros, SECOND, format_duration, parse_duration};
use offsetlab_sim::view::{Event, EventKind, GroupId, Tone};
use offsetlab_sim::{Run, msg};
use std::ops::Range;

/// Time to see how things stood before a rebalance, and after it.
const MARGIN: Micros = 2 * SECOND;
const USUAL_LENGTH: Micros = 10 * SECOND;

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

fn is_outcome(event: &Event) -> bool {
    matches!(event.kind, EventKind::FirstAssignment | EventKind::Rebalanced)
}

fn leads_to_outcome(event: &Event) -> bool {
    event.tone == Tone::Phase || matches!(event.kind, EventKind::ConsumerStarted | EventKind::ConsumerClosed)
}

/// It may have only just begun.
fn latest_rebalance(run: &Run, group: GroupId) -> Option<Range<Micros>> {
    let own = run.events().rev().filter(|event| event.group == Some(group));
    let mut steps = own.filter(|event| is_outcome(event) || leads_to_outcome(event));
    let last = steps.next()?;
    let first = steps.take_while(|event| !is_outcome(event)).last().unwrap_or(last);
    Some(first.at.saturating_sub(MARGIN)..last.at + if is_outcome(last) { MARGIN } else { USUAL_LENGTH })
}

impl Stretch {
    pub(super) fn suggested(run: &Run, group: Option<GroupId>) -> Self {
        let times = run.scenario().presentation().repeat.clone().unwrap_or_else(|| {
            let lately = run.now().saturating_sub(USUAL_LENGTH)..run.now().max(USUAL_LENGTH);
            let Range { start, end } = group.and_then(|group| latest_rebalance(run, group)).unwrap_or(lately);
            start / SECOND * SECOND..end.next_multiple_of(SECOND).min(limits::DURATION)
        });
        Self { typed: [times.start, times.end].map(format_duration), times, refusal: None }
    }

    pub fn typed(&self, end: End) -> &str {
        &self.typed[end as usize]
    }

    /// What is refused stays in its field, since the other end may be about to change too.
    pub(super) fn type_in(&mut self, end: End, text: String) {
        self.typed[end as usize] = text;
        self.refusal = self.read(end).map(|times| self.times = times).err();
    }

    fn read(&self, changed: End) -> Result<Range<Micros>, (End, Message)> {
        let time = |end| match parse_duration(self.typed(end)) {
            Some(time) if time <= limits::DURATION => Ok(time),
            Some(_) => Err((end, msg!("embed.too_late"))),
            None => Err((end, msg!("embed.bad_time"))),
        };
        let times = time(End::From)?..time(End::To)?;
        if times.is_empty() { Err((changed, msg!("embed.empty_loop"))) } else { Ok(times) }
    }
}
