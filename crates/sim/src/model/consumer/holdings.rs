//! The partitions that a consumer holds: taking them, giving them up, and finding a position in each.

use super::asking::*;
use super::held::{Holding, Lookup};
use super::{ConsumerEvent, Gate, Purpose};
use crate::config::{Client, CommitStyle, OffsetReset};
use crate::model::{ConsumerId, GroupId, Offset, PartId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::scenario::plan::{Destination, Target};

impl World {
    pub(super) fn is_in_group(&self, id: ConsumerId) -> bool {
        let consumer = &self.consumers[id];
        let members = self.groups[consumer.group].described().members();
        !consumer.process.lost && consumer.process.member.is_some_and(|member| members.contains_key(&member))
    }

    pub(super) fn claim_partitions(&mut self, id: ConsumerId) {
        let (member, parts) = (self.believed_member(id), self.consumers[id].process.parts());
        self.report_reading(id, ReadFact::Retained { member, parts });
    }

    fn resume(&mut self, id: ConsumerId, part: PartId, offset: Offset, epoch: u32) {
        self.set_position(id, part, offset, epoch, Positioning::Resumed);
    }

    /// Adds the partitions that are new to it, and runs `onPartitionsAssigned`.
    pub(super) fn take(&mut self, id: ConsumerId, parts: &[PartId]) {
        let process = &mut self.consumers[id].process;
        let added: Vec<PartId> = parts.iter().copied().filter(|&part| process.holding(part).is_none()).collect();
        let holding =
            |&part: &PartId| Holding { part, leader: self.cluster.partition(part).leader, ..Holding::default() };
        process.holdings.edit(|list| list.extend(added.iter().map(holding)));
        process.lacks_positions |= !added.is_empty();
        let key =
            if self.consumers[id].config.app.client == Client::Sarama { "event.on_setup" } else { "event.on_assigned" };
        self.say_of(id, Tone::Detail, msg!(key, partitions = self.labels(&added)));
        self.report_reading(id, ReadFact::Acquired { member: self.believed_member(id), parts: added });
    }

    /// Runs the commit that the revocation callback makes, if any. False while the callback waits for it.
    pub(super) fn commit_before_revoking(&mut self, id: ConsumerId, parts: &[PartId]) -> bool {
        let consumer = &mut self.consumers[id];
        let config = &consumer.config;
        let commits = config.commits_on_revoke() || (config.auto_commit && config.app.client != Client::Java);
        if std::mem::take(&mut consumer.process.before_revoke) == Gate::Passed || !commits {
            return true;
        }
        let marks = self.marks(id).into_iter().filter(|mark| parts.binary_search(&mark.part).is_ok()).collect();
        !self.commit(id, marks, Purpose::Revoke)
    }

    /// Gives partitions up in a rebalance.
    pub(super) fn revoke(&mut self, id: ConsumerId, parts: &[PartId]) {
        if !parts.is_empty() {
            let consumer = &self.consumers[id];
            let key = if consumer.config.cooperative { "event.revoked_some" } else { "event.revoked_all" };
            self.report_reading(id, ReadFact::Revoked(parts.len()));
            self.say_of(id, Tone::Phase, msg!(key, partitions = self.labels(parts)));
            self.give_up(id, parts, "event.on_revoked", Reason::Revoked);
        }
    }

    /// Tells the application that its partitions went to others while it was not looking.
    pub(super) fn lose_everything(&mut self, id: ConsumerId) {
        let consumer = &mut self.consumers[id];
        consumer.process.lost = false;
        let (parts, config) = (consumer.process.parts(), consumer.config.clone());
        if parts.is_empty() {
            return;
        }
        if (config.auto_commit && config.is_classic()) || config.commits_on_revoke() {
            self.note_failed_commit(id, "CommitFailedException", Reason::NotAMember);
        }
        self.say_of(id, Tone::Trouble, msg!("event.lost_partitions", partitions = self.labels(&parts)));
        self.give_up(id, &parts, "event.on_lost", Reason::Evicted);
    }

    /// `parts` is sorted. `callback` is the event that names the listener's method, if it is called.
    pub(super) fn give_up(&mut self, id: ConsumerId, parts: &[PartId], callback: &'static str, why: Reason) {
        if !parts.is_empty() && !callback.is_empty() {
            let key =
                if self.consumers[id].config.app.client == Client::Sarama { "event.on_cleanup" } else { callback };
            self.say_of(id, Tone::Detail, msg!(key, partitions = self.labels(parts)));
        }
        let process = &mut self.consumers[id].process;
        process.holdings.edit(|list| list.retain(|holding| parts.binary_search(&holding.part).is_err()));
        process.buffered.retain(|part| parts.binary_search(part).is_err());
        if !parts.is_empty() {
            process.sessions.stale = u64::MAX;
        }
        self.release_readers(id, parts.to_vec(), why);
    }

    /// For partitions without a position: the application's own store, else the committed offset, else the policy.
    pub(super) fn find_positions(&mut self, id: ConsumerId) {
        let (group, config) = (self.consumers[id].group, self.consumers[id].config.clone());
        let process = &mut self.consumers[id].process;
        let may_ask = !process.fetching_offsets && process.retry_at <= self.net.now;
        // Before any partition here can ask for another pause, which would keep the rest from ever looking.
        for holding in process.holdings.iter_mut().filter(|_| process.retry_at <= self.net.now) {
            holding.leader = holding.leader.or(self.cluster.partition(holding.part).leader);
        }
        let mut unknown = Vec::new();
        for index in 0..self.consumers[id].process.holdings.len() {
            let Holding { part, lookup, .. } = self.consumers[id].process.holdings[index];
            let stored = self.groups[group].database.offset(part);
            match (lookup, stored.filter(|_| config.app.commit == CommitStyle::External)) {
                (Lookup::Unasked, Some(offset)) => {
                    self.resume(id, part, offset, self.cluster.partition(part).log.epoch())
                }
                (Lookup::Unasked, None) if may_ask => {
                    self.consumers[id].process.holdings[index].lookup = Lookup::Asked;
                    unknown.push(part);
                }
                (Lookup::NoCommit | Lookup::OutOfRange, _) => self.reset_position(id, part, lookup),
                _ => {}
            }
        }
        let process = &mut self.consumers[id].process;
        process.lacks_positions = process.holdings.iter().any(|holding| holding.lookup != Lookup::Done);
        if !unknown.is_empty() {
            process.fetching_offsets = true;
            self.ask(id, Request::OffsetFetch { from: self.from(id), parts: unknown });
        }
    }

    pub(super) fn on_offsets(
        &mut self,
        id: ConsumerId,
        offsets: Option<&Vec<(PartId, Option<crate::protocol::Committed>)>>,
    ) {
        self.consumers[id].process.fetching_offsets = false;
        let Some(offsets) = offsets else {
            let asked =
                self.consumers[id].process.holdings.iter_mut().filter(|holding| holding.lookup == Lookup::Asked);
            asked.for_each(|holding| holding.lookup = Lookup::Unasked);
            return self.retry_later(id);
        };
        for &(part, committed) in offsets {
            let holding =
                self.consumers[id].process.holding_mut(part).filter(|holding| holding.lookup == Lookup::Asked);
            match (holding, committed) {
                (Some(_), Some(found)) => self.resume(id, part, found.offset, found.epoch),
                (Some(holding), None) => holding.lookup = Lookup::NoCommit,
                (None, _) => {}
            }
        }
    }

    /// Has `poll()` try again after a pause.
    pub(super) fn retry_later(&mut self, id: ConsumerId) {
        if self.consumers[id].process.retry_at <= self.net.now {
            let at = self.back_off(id);
            self.consumers[id].process.retry_at = at;
            self.wake_at(id, at, ConsumerEvent::Poll);
        }
    }

    fn reset_position(&mut self, id: ConsumerId, part: PartId, reason: Lookup) {
        let config = self.consumers[id].config.clone();
        let partition = self.cluster.partition(part);
        let offset = match config.offset_reset {
            OffsetReset::Fail if reason == Lookup::NoCommit => {
                return self.fail(id, "NoOffsetForPartitionException", Reason::NoOffset);
            }
            OffsetReset::Fail => return self.fail(id, "OffsetOutOfRangeException", Reason::OutOfRange),
            _ if self.cluster.live_leader(part).is_none() => return self.retry_later(id),
            OffsetReset::Earliest => partition.log.start,
            OffsetReset::Latest => partition.visible_end(config.read_committed),
            OffsetReset::ByDuration(ago) => partition
                .log
                .offset_at(self.net.now.saturating_sub(ago))
                .min(partition.visible_end(config.read_committed)),
        };
        let (epoch, why) =
            (partition.log.epoch(), if reason == Lookup::NoCommit { Reason::NoOffset } else { Reason::OutOfRange });
        self.set_position(id, part, offset.max(self.cluster.partition(part).log.start), epoch, Positioning::Reset(why));
    }

    /// Drops whatever was fetched from the old position.
    pub(super) fn set_position(&mut self, id: ConsumerId, part: PartId, offset: Offset, epoch: u32, how: Positioning) {
        let process = &mut self.consumers[id].process;
        let Some(holding) = process.holding_mut(part) else { return };
        let stale = holding.leader.filter(|_| holding.in_fetch).map_or(0, |broker| 1 << broker);
        (holding.position, holding.fetched, holding.epoch) = (Some(offset), offset, epoch);
        (holding.lookup, holding.in_fetch) = (Lookup::Done, false);
        holding.marked = holding.marked.map(|_| offset);
        process.sessions.stale |= stale;
        process.buffered.retain(|&buffered| buffered != part);
        self.report_reading(id, ReadFact::Positioned { member: self.believed_member(id), part, offset, how });
    }

    /// `seek()`, by whichever members hold the partitions.
    pub(in crate::model) fn seek(&mut self, group: GroupId, target: Target) {
        self.settle_all_work();
        let mut moves = Vec::new();
        for part in self.targeted(target) {
            let reads = |&id: &ConsumerId| {
                let consumer = &self.consumers[id];
                consumer.process.holding(part).is_some()
                    && self.is_in_group(id)
                    && consumer.frozen_until(self.net.now).is_none()
            };
            let Some(id) = self.groups[group].consumers.iter().copied().rfind(reads) else { continue };
            let position = self.consumers[id].process.holding(part).and_then(|holding| holding.position);
            let offset = match target.to {
                Destination::Offset(offset) => Some(offset.min(2 * crate::scenario::limits::OFFSET)),
                to => self.destination(part, to, position),
            };
            if let Some(offset) = offset {
                moves.push((part, offset));
                if self.consumers[id].config.app.commit == CommitStyle::External {
                    self.groups[group].database.store(part, offset);
                }
                self.abandon_after_current(id, part);
                self.set_position(
                    id,
                    part,
                    offset,
                    self.cluster.partition(part).log.epoch(),
                    Positioning::Moved(Reason::Seek),
                );
                self.wake_at(id, self.net.now, ConsumerEvent::Poll);
            }
        }
        self.net.note(Fact::Group(group, GroupFact::Sought(moves)));
    }
}
