//! Who reads each partition, and what becomes of its records.

use super::latency::Finishes;
use super::output::{Happening, Scribe, Tone};
use super::{EventKind, Observer};
use crate::config::Source;
use crate::model::World;
use crate::model::facts::{Chunk, Positioning, ReadFact, Reason};
use crate::msg;
use crate::protocol::{AppendTimes, ConsumerId, Cut, GroupId, Offset, PartId};
use crate::ranges::RangeSet;
use crate::time::Micros;
use std::rc::Rc;

impl Observer {
    pub(super) fn on_reading(&mut self, consumer: ConsumerId, fact: ReadFact, scribe: &mut Scribe) {
        let world = scribe.world;
        let id = world.consumers[consumer].group();
        let config = world.consumers[consumer].config();
        let is_standalone = config.app.is_standalone();
        // A leader serves a share consumer without asking whether it is still a member.
        let needs_no_place = is_standalone || config.share.is_some();
        let can_read =
            |member| (needs_no_place || world.is_member(member)) && world.cut_until(consumer, Cut::Brokers).is_none();
        match fact {
            ReadFact::Staged(chunks) => _ = self.staged.insert(consumer, chunks),

            ReadFact::Dropped { chunk: Chunk { part, offsets, .. }, reason } => {
                if reason == Reason::CommitFailed {
                    self.groups[id].open(part, world).ledger.abandoned.insert(offsets.clone());
                }
                let dropped = Happening::Dropped { from: offsets.start, to: offsets.end, why: reason };
                scribe.trace(id, part, Some(consumer), dropped);
            }
            ReadFact::Subscribed { is_new } => {
                if is_new {
                    self.group_of.push(id);
                }
                let is_known = |topic| self.groups[id].topics.contains(topic);
                // Asking every consumer each time one is added would be quadratic.
                let is_as_group = Rc::ptr_eq(config, &world.groups[id].config);
                let is_plain = config.app.source == Source::Topics && config.app.topics.iter().all(is_known);
                if !is_new || is_standalone || !(is_as_group || is_plain) {
                    self.groups[id].track_topics(id, world);
                }
            }
            ReadFact::Acquired { member, parts } | ReadFact::Retained { member, parts }
                if config.share.is_some() && can_read(member) =>
            {
                parts.into_iter().for_each(|part| self.add_sharer(consumer, part, scribe));
            }
            ReadFact::Acquired { member, parts } if can_read(member) && !is_standalone => {
                parts.into_iter().for_each(|part| self.set_reader(id, part, Ok(consumer), scribe));
            }
            ReadFact::Acquired { member, parts } | ReadFact::Retained { member, parts } if can_read(member) => {
                for part in parts {
                    if self.groups[id].open(part, world).reader.is_none() {
                        self.set_reader(id, part, Ok(consumer), scribe);
                    }
                }
            }
            ReadFact::Acquired { .. } | ReadFact::Retained { .. } => {}
            ReadFact::Released { parts, reason } => self.release(consumer, parts, reason, scribe),
            ReadFact::Positioned { member, part, offset, how } => {
                let reason = self.explain_position(consumer, part, offset, how, scribe);
                if world.is_member(member)
                    || (is_standalone && self.groups[id].open(part, world).reader == Some(consumer))
                {
                    self.move_cursor(id, part, Some(consumer), offset, reason, scribe);
                }
            }
        }
    }

    #[inline]
    pub(super) fn hand_over(&mut self, consumer: ConsumerId, chunk: Chunk, scribe: &mut Scribe) {
        let id = self.group_of[consumer];
        let Chunk { part, offsets, epoch, .. } = chunk;
        let valid = offsets.start..offsets.end.min(self.valid_below(part, epoch));
        if !valid.is_empty() {
            let account = self.groups[id].open(part, scribe.world);
            account.ledger.hand_over(valid);
            account.has_been_read = true;
        }
        scribe.trace(id, part, Some(consumer), Happening::Handed { from: offsets.start, to: offsets.end });
    }

    #[inline]
    pub(super) fn finish(
        &mut self,
        consumer: ConsumerId,
        Chunk { part, offsets, epoch, dead }: Chunk,
        first_at: Micros,
        each: Micros,
        appended: AppendTimes,
        scribe: &mut Scribe,
    ) {
        let id = self.group_of[consumer];
        let valid_below = self.valid_below(part, epoch);
        let valid = offsets.start..offsets.end.min(valid_below);
        if !dead && !valid.is_empty() {
            self.time(id, part, Finishes { offsets: valid, first_at, each, appended }, scribe.world);
        }
        let ledger = &mut self.groups[id].open(part, scribe.world).ledger;
        let what = if dead {
            ledger.dead_lettered.insert(offsets.start..offsets.end.min(valid_below));
            Happening::DeadLettered(offsets.start)
        } else {
            if offsets.start < ledger.finished.end() {
                ledger.count_overtaken(offsets.start..offsets.end.min(valid_below));
            }
            ledger.finish(offsets.clone(), valid_below);
            Happening::Finished { from: offsets.start, to: offsets.end, each }
        };
        scribe.trace_at(first_at, id, part, Some(consumer), what);
    }

    /// Counts the latency of those that had not been finished before.
    #[inline]
    fn time(&mut self, id: GroupId, part: PartId, finishes: Finishes, world: &World) {
        let group = &mut self.groups[id];
        let ledger = &group.open(part, world).ledger;
        if finishes.offsets.start >= ledger.contested_below {
            return group.latencies.add(&finishes, world.groups[id].policy.slo);
        }
        let race = self.races.entry((id, part)).or_default();
        race.challenge(&finishes);
        let repeats: RangeSet = ledger.finished.within(finishes.offsets.clone()).collect();
        for first in RangeSet::of(finishes.offsets.clone()).without(&repeats).iter() {
            race.enter(finishes.within(first).expect("they are among them"));
        }
    }

    /// Says what a new position repeats or skips, and returns why the group is there.
    fn explain_position(
        &mut self,
        consumer: ConsumerId,
        part: PartId,
        offset: Offset,
        how: Positioning,
        scribe: &mut Scribe,
    ) -> Reason {
        let world = scribe.world;
        let account = self.groups[world.consumers[consumer].group()].open(part, world);
        match how {
            Positioning::Moved(reason) => reason,
            Positioning::Resumed => {
                let sum = account.ledger.finished.count_in(offset..Offset::MAX);
                let why = account.released;
                if sum > 0 {
                    let message = msg!("event.repeats", partitions = world.labels(&[part]), why = why, sum = sum);
                    scribe.say_of(consumer, Tone::Trouble, message);
                }
                why
            }
            Positioning::Reset(why) => {
                let sum = offset.since(account.ledger.cursor);
                let (key, tone) =
                    if sum > 0 { ("event.reset_skips", Tone::Trouble) } else { ("event.position_reset", Tone::Detail) };
                if sum > 0 {
                    scribe.kind = EventKind::Jump;
                }
                let policy = world.consumers[consumer].config().property("auto.offset.reset");
                let message = msg!(key, partitions = world.labels(&[part]), policy = policy, why = why, sum = sum);
                scribe.say_of(consumer, tone, message);
                why
            }
        }
    }

    /// Notes in the ledger that the group will next read this partition at `to`.
    pub(super) fn move_cursor(
        &mut self,
        id: GroupId,
        part: PartId,
        by: Option<ConsumerId>,
        to: Offset,
        why: Reason,
        scribe: &mut Scribe,
    ) {
        let ledger = &mut self.groups[id].open(part, scribe.world).ledger;
        let from = ledger.cursor;
        ledger.move_to(to);
        if from != to {
            scribe.trace(id, part, by, Happening::Moved { from, to, why });
        }
    }

    pub(super) fn release(&mut self, consumer: ConsumerId, parts: Vec<PartId>, reason: Reason, scribe: &mut Scribe) {
        let id = scribe.world.consumers[consumer].group();
        for part in parts {
            if scribe.world.groups[id].shares() {
                self.remove_sharer(consumer, part, reason, scribe);
            } else if self.groups[id].get(part).is_some_and(|account| account.reader == Some(consumer)) {
                self.set_reader(id, part, Err(reason), scribe);
                if let Some(other) = self.standalone_reader(id, part, scribe.world).filter(|&other| other != consumer) {
                    self.set_reader(id, part, Ok(other), scribe);
                }
            }
        }
    }

    /// One that reads it whatever the group's members do.
    fn standalone_reader(&self, id: GroupId, part: PartId, world: &World) -> Option<ConsumerId> {
        self.groups[id].standalone.iter().copied().find(|&id| {
            let consumer = &world.consumers[id];
            consumer.process().holding(part).is_some()
                && consumer.frozen_until(world.now()).is_none()
                && world.cut_until(id, Cut::Brokers).is_none()
        })
    }

    /// `reader` is who reads it now, or why nobody does.
    pub(super) fn set_reader(
        &mut self,
        id: GroupId,
        part: PartId,
        reader: Result<ConsumerId, Reason>,
        scribe: &mut Scribe,
    ) {
        let world = scribe.world;
        let account = self.groups[id].open(part, world);
        account.settle(world.now());
        account.reader = reader.ok();
        if reader.is_err() {
            // The next reader starts from the committed offset.
            account.ledger.abandoned = Default::default();
        }
        let committed = world.committed(id, part);
        let is_committed = committed.is_some_and(|committed| committed.offset >= account.ledger.cursor);
        if std::mem::take(&mut account.has_been_read)
            && !is_committed
            && let Err(reason) = reader
        {
            account.released = reason;
        }
        scribe.trace(id, part, reader.ok(), Happening::Reader);
    }
}
