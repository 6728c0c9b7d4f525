//! What a share group's locks mean for its figures, and who shares each partition.

use super::output::{Happening, Milestone, Scribe, Tone};
use super::{EventKind, Observer};
use crate::model::World;
use crate::model::facts::{Reason, ShareFact, Unlocked, Unlocking};
use crate::msg;
use crate::protocol::{ConsumerId, GroupId, PartId};
use std::collections::{BTreeMap, BTreeSet};

/// The consumers that the coordinator has given each partition to.
pub(crate) type Sharers = BTreeMap<PartId, BTreeSet<ConsumerId>>;

/// Whether a partition has lost one member and gained another.
pub fn has_moved(part: PartId, before: &Sharers, after: &Sharers) -> bool {
    before.get(&part).zip(after.get(&part)).is_some_and(|(old, new)| !old.is_subset(new) && !new.is_subset(old))
}

impl World {
    pub(crate) fn sharers(&self, id: GroupId) -> Sharers {
        let mut sharers = Sharers::new();
        for (member_id, member) in self.groups[id].described().members() {
            member.holds().for_each(|part| _ = sharers.entry(part).or_default().insert(member_id.consumer));
        }
        sharers
    }
}

impl Observer {
    pub(super) fn on_share(&mut self, id: GroupId, part: PartId, fact: ShareFact, scribe: &mut Scribe) {
        let ledger = &mut self.groups[id].open(part, scribe.world).ledger;
        let (by, what) = match fact {
            ShareFact::Started(offset) => {
                scribe.narrate_share_start(id, part, offset.since(ledger.cursor));
                return self.move_cursor(id, part, None, offset, Reason::NoOffset, scribe);
            }
            ShareFact::Acquired { by, offsets, delivery_count } => {
                (Some(by), Happening::Acquired { from: offsets.start, to: offsets.end, delivery_count })
            }
            ShareFact::Renewed { by, offsets } => {
                (Some(by), Happening::Renewed { from: offsets.start, to: offsets.end })
            }
            ShareFact::Unlocked(unlocked) => {
                scribe.narrate_unlocked(id, part, &unlocked);
                let Unlocked { holder, offsets, cause, is_archived, .. } = unlocked;
                if is_archived {
                    ledger.dead_lettered.insert(offsets.clone());
                } else if cause == Unlocking::Accepted {
                    ledger.accepted.insert(offsets.clone());
                }
                (Some(holder), Happening::Unlocked { from: offsets.start, to: offsets.end, cause, is_archived })
            }
            ShareFact::DeadLettered { offsets, into } => return scribe.narrate_dead_letters(id, part, offsets, into),
        };
        scribe.trace(id, part, by, what);
    }

    /// One more member can read the partition.
    pub(super) fn add_sharer(&mut self, consumer: ConsumerId, part: PartId, scribe: &mut Scribe) {
        let id = self.group_of[consumer];
        let account = self.groups[id].open(part, scribe.world);
        if let Err(place) = account.sharers.binary_search(&consumer) {
            account.sharers.insert(place, consumer);
            let first = account.sharers[0];
            scribe.trace(id, part, Some(consumer), Happening::Sharer { reads: true });
            self.set_reader(id, part, Ok(first), scribe);
        }
    }

    pub(super) fn remove_sharer(&mut self, consumer: ConsumerId, part: PartId, why: Reason, scribe: &mut Scribe) {
        let id = self.group_of[consumer];
        let account = self.groups[id].open(part, scribe.world);
        if let Ok(place) = account.sharers.binary_search(&consumer) {
            account.sharers.remove(place);
            let first = account.sharers.first().copied();
            scribe.trace(id, part, Some(consumer), Happening::Sharer { reads: false });
            self.set_reader(id, part, first.ok_or(why), scribe);
        }
    }

    pub(super) fn on_shares_settled(&mut self, id: GroupId, epoch: i32, scribe: &mut Scribe) {
        let group = &mut self.groups[id];
        let sharers = scribe.world.sharers(id);
        group.totals.moved +=
            sharers.keys().filter(|&&part| has_moved(part, &group.settled_sharers, &sharers)).count() as u64;
        scribe.kind = if group.totals.rebalances == 0 { EventKind::FirstAssignment } else { EventKind::Rebalanced };
        group.totals.rebalances += 1;
        let members = BTreeSet::from_iter(sharers.values().flatten()).len();
        let most = sharers.values().map(BTreeSet::len).max().unwrap_or(0);
        let key = match most {
            0 => "event.shares_of_nothing",
            1 => "event.shares_apart",
            _ => "event.shares_together",
        };
        scribe.say(
            Some(id),
            Tone::Phase,
            msg!(key, epoch = epoch as u64, members = members, total = sharers.len(), most = most),
        );
        scribe.milestone(id, || Milestone::Settled);
        group.settled_sharers = sharers;
    }
}
