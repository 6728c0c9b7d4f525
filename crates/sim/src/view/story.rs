//! One record's life, and the records that something went wrong for.

use super::tape::{Look, Painter};
use super::{GroupId, Offset, PartId};
use crate::Run;
use crate::message::Message;
use crate::msg;
use crate::observer::output::{Happening, Trace};
use crate::time::Micros;
use std::collections::BTreeMap;

const MOST_LINES: usize = 40;
pub(super) const MOST_INCIDENTS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    pub key: Option<String>,
    pub look: Look,
    pub poisoned: bool,
    pub lines: Vec<(Micros, Message)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    Duplicated,
    Lost,
    Skipped,
    DeadLettered,
    OutOfOrder,
}

/// Consecutive records that one thing happened to.
#[derive(Clone, Debug, PartialEq)]
pub struct Incident {
    pub part: PartId,
    pub label: String,
    pub from: Offset,
    pub count: u64,
    pub cause: Message,
}

#[doc(hidden)]
impl Run {
    pub(super) fn traces(&self, group: GroupId) -> impl DoubleEndedIterator<Item = &Trace> {
        self.history.traces.iter().filter(move |trace| trace.group == group && trace.at <= self.now())
    }

    pub(super) fn who(&self, trace: &Trace) -> &str {
        trace.consumer.and_then(|id| self.world.consumers.get(id)).map_or("", |consumer| consumer.name())
    }

    pub fn story(&self, group: Option<GroupId>, part: PartId, offset: Offset) -> Option<Story> {
        let world = &self.world;
        let partition = self.world.cluster.partitions().get(part)?;
        let look = Painter::new(world, group, part).look(offset);
        let record = partition.log.span_from(offset).and_then(|span| span.clip(offset..offset + 1));
        let mut lines = Vec::new();
        if let Some((record, origin)) = record.and_then(|record| Some((record, record.origin?))) {
            let key = if record.key.is_tombstone() { "story.tombstone" } else { "story.written" };
            lines.push((record.first_at, msg!(key, producer = world.producers[origin.sender].name())));
        }
        let mut finishes = 0;
        let mut covered = false;
        let mut holder = None;
        let (share_group, consumer_group) = match group {
            Some(group) if world.groups[group].shares() => (Some(group), None),
            _ => (None, group),
        };
        lines.extend(share_group.into_iter().flat_map(|group| self.share_lines(group, part, offset)));
        for trace in consumer_group.into_iter().flat_map(|group| self.traces(group)).filter(|trace| trace.part == part)
        {
            let who = self.who(trace);
            let mut at = trace.at;
            let has = |from: Offset, to: Offset| (from..to).contains(&offset);
            let line = match trace.what {
                Happening::Handed { from, to } if has(from, to) => {
                    match holder.replace(who).filter(|&other| other != who) {
                        Some(other) => msg!("story.handed_twice", who = who, other = other),
                        None => msg!("story.handed", who = who),
                    }
                }
                Happening::Finished { from, to, each }
                    if has(from, to) && at + (offset - from) * each <= self.now() =>
                {
                    at += (offset - from) * each;
                    finishes += 1;
                    holder = None;
                    msg!(if finishes > 1 { "story.finished_again" } else { "story.finished" }, who = who)
                }
                Happening::Failed(failed) if failed == offset => msg!("story.failed", who = who),
                Happening::DeadLettered(dead) if dead == offset => msg!("story.dead_lettered", who = who),
                Happening::Dropped { from, to, why } if has(from, to) => {
                    holder = None;
                    msg!("story.dropped", who = who, why = why)
                }
                Happening::Committed { offset: next, .. } if (next > offset) != covered => {
                    covered = !covered;
                    msg!(if covered { "story.covered" } else { "story.uncovered" }, offset = next)
                }
                Happening::Moved { from, to, why } if has(to, from) => {
                    msg!("story.rewound", offset = to, why = why)
                }
                Happening::Moved { from, to, why } if has(from, to) => {
                    msg!("story.jumped", offset = to, why = why)
                }
                _ => continue,
            };
            lines.insert(lines.partition_point(|line| line.0 <= at), (at, line));
        }
        lines.truncate(MOST_LINES);
        let key = record.and_then(|record| record.key.text(&world.plan.keys));
        (offset < partition.log.end).then(|| Story {
            key,
            look,
            poisoned: partition.poison.contains_key(&offset),
            lines,
        })
    }

    /// Newest first within each partition.
    pub fn incidents(&self, group: GroupId, mishap: Mishap) -> Vec<Incident> {
        if mishap == Mishap::OutOfOrder {
            return if self.world.groups[group].shares() { self.overtaken(group) } else { self.out_of_order(group) };
        }
        let world = &self.world;
        let in_hand = self.world.in_hand(group);
        let mut incidents = Vec::new();
        for (part, progress) in world.tracked(group) {
            let records = match mishap {
                Mishap::Duplicated => progress.account.ledger.repeated.clone(),
                Mishap::DeadLettered => progress.account.ledger.dead_lettered.clone(),
                Mishap::Lost => world.fates(group, part, &in_hand[part]).lost,
                _ => world.fates(group, part, &in_hand[part]).skipped,
            };
            let room = MOST_INCIDENTS - incidents.len();
            for range in records.iter().collect::<Vec<_>>().into_iter().rev().take(room) {
                let cause = self.cause(group, part, range.start, mishap);
                incidents.push(Incident {
                    part,
                    label: world.label(part),
                    from: range.start,
                    count: range.end - range.start,
                    cause,
                });
            }
        }
        incidents
    }

    fn cause(&self, group: GroupId, part: PartId, offset: Offset, mishap: Mishap) -> Message {
        let explain = |trace: &Trace| match (mishap, trace.what) {
            (Mishap::Duplicated, Happening::Moved { from, to, why }) if (to..from).contains(&offset) => {
                Some(msg!("story.rewound", offset = to, why = why))
            }
            (Mishap::Skipped, Happening::Moved { from, to, why }) if (from..to).contains(&offset) => {
                Some(msg!("story.jumped", offset = to, why = why))
            }
            (Mishap::Lost, Happening::Dropped { from, to, why }) if (from..to).contains(&offset) => {
                Some(msg!("story.lost", who = self.who(trace), why = why))
            }
            (Mishap::DeadLettered, Happening::DeadLettered(dead)) if dead == offset => {
                Some(msg!("story.dead_lettered", who = self.who(trace)))
            }
            _ => None,
        };
        let deleted = mishap == Mishap::Skipped && offset < self.world.cluster.partition(part).log.start;
        let found = match self.world.groups[group].shares() {
            true => self.share_cause(group, part, offset, mishap),
            false => self.traces(group).rev().filter(|trace| trace.part == part).find_map(explain),
        };
        found.unwrap_or_else(|| msg!(if deleted { "story.deleted" } else { "story.untraced" }))
    }

    /// Records that were finished after a later record of the same key.
    fn out_of_order(&self, group: GroupId) -> Vec<Incident> {
        const MOST_RECORDS: usize = 5_000;
        let world = &self.world;
        let finishes = self.traces(group).rev().filter_map(|trace| match trace.what {
            Happening::Finished { from, to, each } => {
                Some(Offset::each(from..to).rev().map(move |o| (trace.at + (o - from) * each, trace.part, o)))
            }
            _ => None,
        });
        let mut finishes: Vec<_> =
            finishes.flatten().take(MOST_RECORDS).filter(|finish| finish.0 <= self.now()).collect();
        finishes.sort();
        let mut latest = BTreeMap::new();
        let mut incidents = Vec::new();
        for (_, part, offset) in finishes {
            let partition = world.cluster.partition(part);
            let Some((key, written)) = partition.log.key_of(offset).identity().zip(partition.log.time_of(offset))
            else {
                continue;
            };
            let newest = latest.entry((partition.topic, key)).or_insert((written, offset, part));
            if written < newest.0 || (part == newest.2 && offset < newest.1) {
                let key = key.text(&world.plan.keys).unwrap_or_default();
                let cause = msg!("story.overtaken", key = key, partition = world.label(newest.2), offset = newest.1);
                incidents.push(Incident { part, label: world.label(part), from: offset, count: 1, cause });
            } else {
                *newest = (written, offset, part);
            }
        }
        incidents.into_iter().rev().take(MOST_INCIDENTS).collect()
    }
}
