//! Finding where to read each partition, and moving there.

use super::holdings::{Holding, Lookup};
use super::{Consumer, Context};
use crate::config::{CommitStyle, OffsetReset};
use crate::model::facts::{Exception, Positioning, ReadFact, Reason};
use crate::model::net::Address;
use crate::protocol::{BrokerId, Committed, Offset, OffsetSpec, PartId, PartitionOffset, Request};
use std::collections::BTreeMap;

impl Consumer {
    /// For partitions without a position: the application's own store, else the committed offset, else the policy.
    pub(super) fn find_positions(&mut self, cx: &mut Context) {
        let may_ask = !self.process.fetching_offsets && self.process.retry_at <= cx.now();
        let mut unknown = Vec::new();
        for index in 0..self.process.holdings.len() {
            let Holding { part, lookup, .. } = self.process.holdings[index];
            let stored = cx.database.offset(part).filter(|_| self.config.commit == CommitStyle::External);
            match (lookup, stored) {
                (Lookup::Unasked, Some(offset)) => {
                    self.set_position(cx.records.as_of_now(part, offset), Positioning::Resumed, cx);
                }
                (Lookup::Unasked, None) if may_ask => {
                    self.process.holdings[index].lookup = Lookup::Asked;
                    unknown.push(part);
                }
                _ => {}
            }
        }
        if !unknown.is_empty() {
            self.process.fetching_offsets = true;
            self.ask_coordinator(Request::OffsetFetch { parts: unknown }, None, cx);
        }
        self.reset_positions(cx);
        self.process.lacks_positions = self.process.holdings.iter().any(|holding| holding.lookup != Lookup::Done);
    }

    pub(super) fn on_committed_offsets(&mut self, offsets: &[(PartId, Option<Committed>)], cx: &mut Context) {
        self.process.fetching_offsets = false;
        for &(part, committed) in offsets {
            let holding = self.process.holdings.of_mut(part).filter(|holding| holding.lookup == Lookup::Asked);
            match (holding, committed) {
                (Some(holding), Some(Committed { offset, epoch, .. })) => {
                    holding.last_committed = Some(offset);
                    self.set_position(PartitionOffset { part, offset, epoch }, Positioning::Resumed, cx);
                }
                (Some(holding), None) => holding.lookup = Lookup::Reset(Reason::NoOffset),
                (None, _) => {}
            }
        }
    }

    pub(super) fn on_offset_fetch_failed(&mut self, cx: &mut Context) {
        self.process.fetching_offsets = false;
        for holding in self.process.holdings.iter_mut().filter(|holding| holding.lookup == Lookup::Asked) {
            holding.lookup = Lookup::Unasked;
        }
        self.retry_later(cx);
    }

    /// Asks the leaders for the offsets that `auto.offset.reset` means.
    fn reset_positions(&mut self, cx: &mut Context) {
        let reason = |holding: &Holding| if let Lookup::Reset(reason) = holding.lookup { Some(reason) } else { None };
        let Some(first) = self.process.holdings.iter().find_map(reason) else { return };
        let spec = match self.config.offset_reset {
            OffsetReset::Earliest => OffsetSpec::Earliest,
            OffsetReset::Latest => OffsetSpec::Latest,
            OffsetReset::ByDuration(ago) => OffsetSpec::Timestamp(cx.now().saturating_sub(ago)),
            OffsetReset::Fail if first == Reason::NoOffset => {
                return self.fail(Exception::NoOffsetForPartition, first, cx);
            }
            OffsetReset::Fail => return self.fail(Exception::OffsetOutOfRange, first, cx),
        };
        let mut by_leader: BTreeMap<Option<BrokerId>, Vec<PartId>> = BTreeMap::new();
        for holding in self.process.holdings.iter_mut() {
            let Some(reason) = reason(holding) else { continue };
            by_leader.entry(holding.leader).or_default().push(holding.part);
            if holding.leader.is_some() {
                holding.lookup = Lookup::Listing(reason);
            }
        }
        for (leader, parts) in by_leader {
            let request = Request::ListOffsets { parts, spec, isolation: self.config.isolation };
            match leader {
                Some(broker) => _ = self.ask(Address::Broker(broker), request, cx),
                None => self.doubt_metadata(cx),
            }
        }
    }

    /// Both lists are sorted. What was asked for and not found has another leader.
    pub(super) fn on_listed(&mut self, asked: &[PartId], found: &[PartitionOffset], cx: &mut Context) {
        let commits_start = self.config.container_commits()
            && self.config.offset_reset == OffsetReset::Latest
            && !self.config.app.is_standalone();
        let mut has_marked = false;
        for &part in asked {
            let Some(holding) = self.process.holdings.of_mut(part) else { continue };
            let Lookup::Listing(reason) = holding.lookup else { continue };
            if let Ok(place) = found.binary_search_by_key(&part, |listed| listed.part) {
                // Or a restart before the first record would go to the end again, past whatever came meanwhile.
                if reason == Reason::NoOffset && commits_start {
                    holding.marked = Some(found[place].offset);
                    has_marked = true;
                }
                self.set_position(found[place], Positioning::Reset(reason), cx);
            } else {
                holding.lookup = Lookup::Reset(reason);
                holding.leader = None;
            }
        }
        if has_marked {
            self.commit_container_marks(cx);
        }
    }

    /// Drops whatever was fetched from the old position.
    pub(super) fn set_position(&mut self, to: PartitionOffset, how: Positioning, cx: &mut Context) {
        let PartitionOffset { part, offset, epoch } = to;
        self.stop_fetching(part, 0);
        let moves_mark = match how {
            Positioning::Moved(Reason::Retried) if self.config.container_commits() => false,
            // A transaction commits what the application says, whatever is stored.
            Positioning::Moved(Reason::Seek | Reason::Retried) if self.config.commit != CommitStyle::Transactional => {
                self.library().seek_moves_mark()
            }
            _ => true,
        };
        // It may have been lost while its records were in hand.
        let Some(holding) = self.process.holdings.of_mut(part) else { return };
        holding.position = Some(offset);
        holding.fetched = offset;
        holding.epoch = epoch;
        holding.lookup = Lookup::Done;
        if moves_mark {
            holding.marked = holding.marked.map(|_| offset);
        }
        self.report(ReadFact::Positioned { member: self.process.believed_member(), part, offset, how }, cx);
    }

    pub(super) fn seek(&mut self, part: PartId, offset: Offset, cx: &mut Context) {
        if self.config.commit == CommitStyle::External {
            cx.database.store(part, offset);
        }
        self.abandon_after_current(part, cx);
        self.set_position(cx.records.as_of_now(part, offset), Positioning::Moved(Reason::Seek), cx);
        self.poll_soon(cx);
    }
}
