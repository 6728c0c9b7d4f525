//! A group's record of each partition, and the figures that are kept about it.

use super::{Group, MemberId};
use crate::assign::Assignor;
use crate::model::ledger::ReadLedger;
use crate::model::output::{Happening, Milestone, TRACED_PARTITIONS, Tone};
use crate::model::{ConsumerId, GroupId, Offset, PartId, TopicId, World};
use crate::msg;
use crate::time::Micros;
use std::collections::BTreeSet;

#[derive(Clone, Copy)]
pub(crate) struct Committed {
    pub offset: Offset,
    pub at: Micros,
    /// Stands for the leader epoch that is committed with it.
    pub era: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Slot {
    pub committed: Option<Committed>,
    /// The offset that the application keeps with its results, outside Kafka.
    pub stored: Option<Offset>,
    /// Under KIP-848: who has it, and since which epoch.
    pub(super) holder: Option<(MemberId, i32)>,
    pub(super) last_owner: Option<ConsumerId>,
    /// The live consumer that is allowed to read it.
    pub reader: Option<ConsumerId>,
    /// Why the last reader to leave uncommitted work stopped, as a message key.
    pub released: &'static str,
    /// Whether the present reader has been handed anything.
    pub has_been_read: bool,
    pub subscribed: bool,
    paused: Micros,
    changed_at: Micros,
    pub ledger: ReadLedger,
}

impl Slot {
    pub fn paused_by(&self, now: Micros) -> Micros {
        self.paused + if self.subscribed && self.reader.is_none() { now - self.changed_at } else { 0 }
    }

    /// Closes the books before `reader` or `subscribed` changes.
    fn settle(&mut self, now: Micros) {
        (self.paused, self.changed_at) = (self.paused_by(now), now);
    }

    pub fn is_listed(&self) -> bool {
        self.subscribed || self.committed.is_some()
    }
}

impl Group {
    pub fn slot(&self, part: PartId) -> Option<&Slot> {
        self.slots.get(part)?.as_deref()
    }

    pub fn tracked(&self) -> impl Iterator<Item = (PartId, &Slot)> {
        self.slots.iter().enumerate().filter_map(|(part, slot)| Some((part, slot.as_deref()?)))
    }
}

impl World {
    pub(in crate::model) fn slot_mut(&mut self, id: GroupId, part: PartId) -> &mut Slot {
        let slots = &mut self.groups[id].slots;
        if slots.len() <= part {
            slots.resize(part + 1, None);
        }
        let ledger = || ReadLedger::starting_at(self.partitions[part].log.start);
        slots[part]
            .get_or_insert_with(|| Box::new(Slot { ledger: ledger(), released: "why.unknown", ..Slot::default() }))
    }

    /// Brings the group's topics up to date with its own settings and its consumers'.
    pub(in crate::model) fn track_topics(&mut self, id: GroupId) {
        let group = &self.groups[id];
        let configs = group.consumers.iter().map(|&consumer| &self.consumers[consumer].config).chain([&group.config]);
        let topics: BTreeSet<_> = configs.flat_map(|config| config.app.topics.iter().copied()).collect();
        let old = std::mem::replace(&mut self.groups[id].topics, topics);
        let changed: Vec<TopicId> = old.symmetric_difference(&self.groups[id].topics).copied().collect();
        changed.into_iter().for_each(|topic| self.track_partitions(id, topic));
    }

    fn track_partitions(&mut self, id: GroupId, topic: TopicId) {
        let (subscribed, now) = (self.groups[id].topics.contains(&topic), self.now);
        for part in self.topics[topic].partitions.clone() {
            let slot = self.slot_mut(id, part);
            slot.settle(now);
            slot.subscribed = subscribed;
        }
    }

    /// A topic has gained or lost partitions.
    pub(in crate::model) fn notice_partitions(&mut self, topic: TopicId) {
        for id in 0..self.groups.len() {
            if self.groups[id].topics.contains(&topic) {
                self.groups[id].roll.partitions_changed = true;
                self.track_partitions(id, topic);
            }
        }
    }

    pub(in crate::model) fn forget_partition(&mut self, part: PartId) {
        for slot in self.groups.iter_mut().filter_map(|group| group.slots.get_mut(part)?.as_mut()) {
            slot.settle(self.now);
            (slot.subscribed, slot.committed) = (false, None);
        }
    }

    pub(in crate::model) fn start_reading(&mut self, consumer: ConsumerId, part: PartId) {
        self.set_reader(self.consumers[consumer].group, part, Some(consumer), "");
    }

    pub(in crate::model) fn release_reader(&mut self, consumer: ConsumerId, part: PartId, why: &'static str) {
        let id = self.consumers[consumer].group;
        if self.groups[id].slot(part).is_some_and(|slot| slot.reader == Some(consumer)) {
            self.set_reader(id, part, None, why);
        }
    }

    /// The member may no longer read, whether or not its process knows.
    pub(super) fn stop_reading(&mut self, member: MemberId, why: &'static str) {
        let process = &self.consumers[member.consumer].process;
        if process.member == Some(member) {
            process.parts().into_iter().for_each(|part| self.release_reader(member.consumer, part, why));
        }
    }

    fn set_reader(&mut self, id: GroupId, part: PartId, reader: Option<ConsumerId>, why: &'static str) {
        let now = self.now;
        let slot = self.slot_mut(id, part);
        slot.settle(now);
        slot.reader = reader;
        let is_committed = slot.committed.is_some_and(|committed| committed.offset >= slot.ledger.cursor);
        if std::mem::take(&mut slot.has_been_read) && !is_committed && reader.is_none() {
            slot.released = why;
        }
        self.trace(id, part, reader, Happening::Reader { why });
    }

    pub(super) fn note_owner(&mut self, id: GroupId, part: PartId, owner: ConsumerId) {
        if let Some(previous) = self.slot_mut(id, part).last_owner.replace(owner).filter(|&previous| previous != owner)
        {
            self.groups[id].totals.moved += 1;
            self.groups[id].moves.push((part, previous));
        }
    }

    pub(super) fn conclude_rebalance(&mut self, id: GroupId) {
        let group = &self.groups[id];
        let roll = &group.roll;
        let total: usize = roll.members.values().map(|member| member.assigned.len()).sum();
        let leaving = |member: &super::Member| {
            let owned = member.subscription.owned.0.iter().copied();
            owned.filter(|part| !roll.modern && member.assigned.binary_search(part).is_err()).collect::<Vec<_>>()
        };
        let withheld: Vec<PartId> = roll.members.values().flat_map(leaving).collect();
        let assignor = roll.assignor.unwrap_or(Assignor::Range);
        let mut message = if !withheld.is_empty() {
            msg!("event.first_round", partitions = self.labels(&withheld))
        } else if group.moves.is_empty() {
            msg!(if group.totals.rebalances == 0 { "event.first_assignment" } else { "event.nothing_moved" })
        } else {
            let name = |consumer: ConsumerId| self.consumers[consumer].name.as_str();
            let step = |&(part, from): &(PartId, ConsumerId)| {
                let to = group.slot(part).and_then(|slot| slot.last_owner).unwrap_or(from);
                format!("{}\u{a0}{}→{}", self.label(part), name(from), name(to))
            };
            let positional = matches!(assignor, Assignor::Range | Assignor::RoundRobin | Assignor::ServerRange);
            let other = if positional { Assignor::Sticky } else { Assignor::Range };
            let theirs = (total <= TRACED_PARTITIONS).then(|| self.would_move(id, other));
            let aside = match theirs.filter(|&count| count != group.moves.len()) {
                Some(count) => msg!("cause.would_move", assignor = other.name(), count = count),
                None => msg!("format.empty"),
            };
            msg!(
                "event.moved",
                count = group.moves.len(),
                moves = group.moves.iter().map(step).collect::<Vec<_>>(),
                aside = aside
            )
        };
        let round = msg!(if roll.modern { "term.epoch" } else { "term.generation" }, n = roll.generation as u64);
        message =
            message.with("round", round.into()).with("total", total.into()).with("assignor", assignor.name().into());
        self.say(Some(id), Tone::Phase, message);
        let group = &mut self.groups[id];
        (group.totals.rebalances, group.empty_since) = (group.totals.rebalances + 1, None);
        if withheld.is_empty() {
            group.settled_moves = std::mem::take(&mut group.moves);
        }
        self.note_milestone(id, if withheld.is_empty() { Milestone::Settled } else { Milestone::Withheld });
    }

    pub(super) fn become_empty(&mut self, id: GroupId) {
        self.groups[id].empty_since = Some(self.now);
        self.say(Some(id), Tone::Note, msg!("event.empty"));
    }
}
