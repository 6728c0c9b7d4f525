//! Watches the parties, keeps the ledgers and the figures, and puts what happens into words.
//!
//! It is told [`Fact`]s and may look at the [`World`]. Nothing in the model can look at it.

mod accounts;
mod alternatives;
mod cluster;
mod consumers;
mod groups;
mod kind;
pub(crate) mod latency;
pub(crate) mod ledger;
mod narration;
pub(crate) mod output;
mod reading;
mod share;
mod writes;

pub(crate) use accounts::{Account, GroupAccounts};
pub(crate) use alternatives::Alternatives;
pub use kind::EventKind;
pub(crate) use share::Sharers;
pub use share::has_moved;

use crate::model::World;
use crate::model::facts::{Chunk, ClusterFact, Fact, PartitionFact, Positioning, ReadFact};
use crate::protocol::{ConsumerId, GroupId, LogEpoch, Offset, PartId};
use index_vec::IndexVec;
use latency::Race;
use output::{Output, Scribe};
use std::collections::BTreeMap;
use writes::Writes;

#[derive(Clone, Default)]
pub(crate) struct Observer {
    groups: IndexVec<GroupId, GroupAccounts>,
    /// Each consumer's, so that counting a record need not look at the consumer.
    group_of: IndexVec<ConsumerId, GroupId>,
    pub writes: Writes,
    /// What each transactional consumer has done, if the commit that its producer has begun succeeds.
    staged: BTreeMap<ConsumerId, Vec<Chunk>>,
    /// First finishes that are not yet among the latencies.
    races: BTreeMap<(GroupId, PartId), Race>,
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
        matches!(
            fact,
            Fact::Reading(_, ReadFact::Positioned { how: Positioning::Resumed, .. })
                | Fact::Cluster(ClusterFact::Partition(_, PartitionFact::Truncated { .. }))
        )
    }

    #[inline]
    pub fn note(&mut self, fact: Fact, world: &World, output: &mut Output) {
        let scribe = &mut Scribe { world, output, kind: EventKind::of(&fact, world) };
        match fact {
            Fact::Handed(consumer, chunk) => self.hand_over(consumer, chunk, scribe),
            Fact::Finished { consumer, chunk, first_at, each, appended } => {
                self.finish(consumer, chunk, first_at, each, appended, scribe)
            }
            Fact::Reading(consumer, fact) => self.on_reading(consumer, fact, scribe),
            Fact::Group(id, fact) => self.on_group(id, fact, scribe),
            Fact::Wire(consumer, kind) => scribe.trace_protocol(world.consumers[consumer].group(), kind),
            Fact::Cluster(fact) => self.on_cluster(fact, scribe),
            Fact::Share(id, part, fact) => self.on_share(id, part, fact, scribe),
            Fact::Producer(id, fact) => scribe.narrate_producer(id, fact),
            Fact::Written(sender, part, serials) => self.on_written(sender, part, serials, scribe),
            Fact::Acknowledged(sender, part, serials) => self.writes.acknowledge(sender, part, serials, world.now()),
            Fact::Consumer(id, fact) => self.on_consumer(id, fact, scribe),
            Fact::Reconnected(id) => self.on_reconnected(id, scribe),
        }
    }

    /// Every consumer has to have reported what it has finished so far.
    pub fn decide_races(&mut self, world: &World) {
        for ((id, _), race) in std::mem::take(&mut self.races) {
            race.leading.iter().for_each(|first| self.groups[id].latencies.add(first, world.groups[id].policy.slo));
        }
    }

    /// Where the log that was read in `epoch` stops agreeing with the present one.
    #[inline]
    fn valid_below(&self, part: PartId, epoch: LogEpoch) -> Offset {
        let since = self.cuts.get(&part).and_then(|cuts| cuts.get(epoch as usize..)).unwrap_or_default();
        since.iter().copied().min().unwrap_or(Offset::MAX)
    }
}
