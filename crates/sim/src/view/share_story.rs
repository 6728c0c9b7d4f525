//! A record's deliveries in a share group, and why one was repeated, lost, archived or overtaken.

use super::story::{Incident, MOST_INCIDENTS, Mishap};
use super::{GroupId, Offset, PartId};
use crate::Run;
use crate::message::Message;
use crate::model::facts::{Reason, Unlocking};
use crate::msg;
use crate::observer::output::{Happening, Trace};
use crate::ranges::RangeSet;
use crate::time::Micros;
use std::collections::BTreeMap;

fn is_about(trace: &Trace, offset: Offset) -> bool {
    match trace.what {
        Happening::Acquired { from, to, .. }
        | Happening::Renewed { from, to }
        | Happening::Unlocked { from, to, .. }
        | Happening::Finished { from, to, .. }
        | Happening::Dropped { from, to, .. } => (from..to).contains(&offset),
        Happening::Moved { from, to, .. } => (from.min(to)..from.max(to)).contains(&offset),
        Happening::Failed(failed) => failed == offset,
        _ => false,
    }
}

fn end_of_lock(cause: Unlocking) -> &'static str {
    match cause {
        Unlocking::Accepted => "story.accepted",
        Unlocking::Released => "story.released",
        Unlocking::Rejected => "story.rejected",
        Unlocking::Expired => "story.lock_expired",
        Unlocking::SessionClosed => "story.session_closed",
        Unlocking::LeaderChanged => "story.lock_forgotten",
    }
}

fn jump(from: Offset, to: Offset, why: Reason) -> Message {
    match why {
        Reason::NoOffset => msg!("story.started_at", offset = to),
        _ => msg!(if to < from { "story.rewound" } else { "story.jumped" }, offset = to, why = why),
    }
}

impl Run {
    /// In order of time. A share consumer's records are finished one at a time, so each trace has its own moment.
    fn traces_of(&self, group: GroupId, part: PartId, offset: Offset) -> Vec<&Trace> {
        let own = self.traces(group).filter(|trace| trace.part == part && is_about(trace, offset));
        let mut traces: Vec<&Trace> = own.collect();
        traces.sort_by_key(|trace| trace.at);
        traces
    }

    pub(super) fn share_lines(&self, group: GroupId, part: PartId, offset: Offset) -> Vec<(Micros, Message)> {
        let traces = self.traces_of(group, part, offset);
        let mut lines = Vec::new();
        let mut finishes = 0;
        let is_renewal = |trace: &Trace| matches!(trace.what, Happening::Renewed { .. });
        for alike in traces.chunk_by(|one, next| is_renewal(one) && is_renewal(next)) {
            let trace = alike[alike.len() - 1];
            let who = self.who(trace);
            let line = match trace.what {
                Happening::Acquired { delivery_count, .. } => msg!("story.acquired", who = who, n = delivery_count),
                Happening::Renewed { .. } if alike.len() == 1 => msg!("story.renewed", who = who),
                Happening::Renewed { .. } => msg!("story.renewed_again", who = who, count = alike.len()),
                Happening::Unlocked { cause, .. } => msg!(end_of_lock(cause), who = who),
                Happening::Finished { .. } => {
                    finishes += 1;
                    msg!(if finishes > 1 { "story.finished_again" } else { "story.finished" }, who = who)
                }
                Happening::Failed(_) => msg!("story.failed", who = who),
                Happening::Dropped { .. } => msg!("story.unfinished", who = who),
                Happening::Moved { from, to, why } => jump(from, to, why),
                _ => continue,
            };
            lines.push((trace.at, line));
            if matches!(trace.what, Happening::Unlocked { is_archived: true, cause, .. } if cause != Unlocking::Rejected)
            {
                lines.push((trace.at, msg!("story.exhausted")));
            }
        }
        lines
    }

    /// None if the history does not say.
    pub(super) fn share_cause(&self, group: GroupId, part: PartId, offset: Offset, mishap: Mishap) -> Option<Message> {
        let traces = self.traces_of(group, part, offset);
        let explain = |trace: &&Trace| match (mishap, trace.what) {
            (Mishap::Duplicated, Happening::Moved { from, to, why }) if to < from => Some(jump(from, to, why)),
            (Mishap::Skipped, Happening::Moved { from, to, why }) if to > from => Some(jump(from, to, why)),
            (Mishap::Lost, Happening::Dropped { why, .. }) => {
                let key = if why == Reason::Skipped { "story.accepted_failure" } else { "story.accepted_early" };
                Some(msg!(key, who = self.who(trace)))
            }
            (Mishap::DeadLettered, Happening::Unlocked { is_archived: true, cause, .. }) => Some(match cause {
                Unlocking::Rejected => msg!("story.rejected", who = self.who(trace)),
                _ => msg!(
                    "story.then",
                    first = msg!(end_of_lock(cause), who = self.who(trace)),
                    second = msg!("story.exhausted")
                ),
            }),
            _ => None,
        };
        let repeated = if mishap == Mishap::Duplicated { self.unacknowledged_finish(&traces) } else { None };
        repeated.or_else(|| traces.iter().rev().find_map(explain))
    }

    /// How the lock ended in the first delivery that was processed and not acknowledged. The two come in either order.
    fn unacknowledged_finish(&self, traces: &[&Trace]) -> Option<Message> {
        let mut deliveries: BTreeMap<_, (bool, Option<Unlocking>)> = BTreeMap::new();
        traces.iter().find_map(|trace| {
            let delivery = deliveries.entry(trace.consumer).or_default();
            match trace.what {
                Happening::Acquired { .. } => *delivery = Default::default(),
                Happening::Finished { .. } => delivery.0 = true,
                Happening::Unlocked { cause, .. } => delivery.1 = Some(cause),
                _ => {}
            }
            let key = match *delivery {
                (true, Some(Unlocking::Expired)) => "story.repeated_by_expiry",
                (true, Some(Unlocking::SessionClosed)) => "story.repeated_by_closing",
                (true, Some(Unlocking::LeaderChanged)) => "story.repeated_by_failover",
                _ => return None,
            };
            Some(msg!(key, who = self.who(trace)))
        })
    }

    /// Records that were first finished after a later one of their partition, the latest first.
    pub(super) fn overtaken(&self, group: GroupId) -> Vec<Incident> {
        let mut finished = BTreeMap::<PartId, RangeSet>::new();
        let mut overtaken = Vec::new();
        for trace in self.traces(group) {
            let Happening::Finished { from, to, .. } = trace.what else { continue };
            let done = finished.entry(trace.part).or_default();
            if from < done.end() && !done.contains(from) {
                overtaken.push((trace, from..to, done.end() - 1));
            }
            done.insert(from..to);
        }
        let incident = |(trace, offsets, later): (&Trace, std::ops::Range<Offset>, Offset)| Incident {
            part: trace.part,
            label: self.world.label(trace.part),
            from: offsets.start,
            count: offsets.end - offsets.start,
            cause: msg!("story.finished_late", who = self.who(trace), offset = later),
        };
        overtaken.into_iter().rev().take(MOST_INCIDENTS).map(incident).collect()
    }
}
