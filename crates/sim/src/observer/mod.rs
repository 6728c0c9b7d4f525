//! Watches the parties, keeps the ledgers and the figures, and puts what happens into words.
//!
//! It is told [`Fact`]s and may look at the [`World`]. Nothing in the model can look at it.

mod accounts;
mod groups;
pub(crate) mod ledger;
mod narration;
pub(crate) mod output;
mod reading;

pub(crate) use accounts::{Account, GroupAccounts};

use crate::model::World;
use crate::model::facts::{Fact, Positioning, ReadFact};
use crate::protocol::{GroupId, LogEpoch, Offset, PartId};
use output::{Output, Scribe};
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(crate) struct Observer {
    groups: Vec<GroupAccounts>,
    /// Where each log has been truncated, as far as it has been told.
    cuts: BTreeMap<PartId, Vec<Offset>>,
}

impl Observer {
    pub fn group(&self, id: GroupId) -> &GroupAccounts {
        &self.groups[id]
    }

    /// Whether it has to have heard of every finished record before it hears of this.
    #[inline]
    pub fn counts_finished_records(fact: &Fact) -> bool {
        matches!(fact, Fact::Reading(_, ReadFact::Positioned { how: Positioning::Resumed, .. }) | Fact::Truncated(..))
    }

    #[inline]
    pub fn note(&mut self, fact: Fact, world: &World, output: &mut Output) {
        let scribe = &mut Scribe { world, output };
        match fact {
            Fact::Reading(consumer, fact) => self.on_reading(consumer, fact, scribe),
            Fact::Group(id, fact) => self.on_group(id, fact, scribe),
            Fact::Wire(consumer, kind) => scribe.trace_protocol(world.consumers[consumer].group, kind),
            Fact::Truncated(part, end) => {
                self.cuts.entry(part).or_default().push(end);
                for account in self.groups.iter_mut().filter_map(|group| group.existing_mut(part)) {
                    account.ledger.truncate(end);
                }
            }
            Fact::Partitions(topic) => self.groups.iter_mut().for_each(|group| group.notice_partitions(topic, world)),
            Fact::Said(group, tone, message) => scribe.say(group, tone, message),
        }
    }

    /// Where the log that was read in `epoch` stops agreeing with the present one.
    #[inline]
    fn valid_below(&self, part: PartId, epoch: LogEpoch) -> Offset {
        let since = self.cuts.get(&part).and_then(|cuts| cuts.get(epoch as usize..)).unwrap_or_default();
        since.iter().copied().min().unwrap_or(Offset::MAX)
    }
}
