//! What changes to the logs mean for the ledgers.

use super::Observer;
use super::output::Scribe;
use crate::model::facts::{ClusterFact, PartitionFact, TopicFact};
use crate::protocol::{PartId, SenderId};
use std::ops::Range;

impl Observer {
    pub(super) fn on_cluster(&mut self, fact: ClusterFact, scribe: &mut Scribe) {
        scribe.narrate_cluster(&fact);
        let world = scribe.world;
        match fact {
            ClusterFact::Topic(topic, TopicFact::Created | TopicFact::Grown | TopicFact::Removed) => {
                self.groups.iter_mut_enumerated().for_each(|(id, group)| group.notice_partitions(id, topic, world));
            }
            ClusterFact::Partition(part, PartitionFact::Truncated { end, count, records }) => {
                let before = self.writes.acked_lost_in(part);
                for (sender, serials) in records {
                    self.writes.open(sender, part).ledger.unwrite(serials);
                }
                scribe.narrate_truncation(part, end, count, self.writes.acked_lost_in(part) - before);
                self.cuts.entry(part).or_default().push(end);
                for account in self.groups.iter_mut().filter_map(|group| group.existing_mut(part)) {
                    account.ledger.truncate(end);
                }
            }
            ClusterFact::Partition(part, PartitionFact::Restored(records)) => {
                for (sender, serials) in records {
                    self.writes.open(sender, part).ledger.write(serials);
                }
            }
            ClusterFact::TransactionCommitted { by } => {
                let Some(consumer) = world.producers[by].owner() else { return };
                for chunk in self.staged.remove(&consumer).unwrap_or_default() {
                    let appended = world.cluster.partition(chunk.part).log.append_times(chunk.offsets.clone());
                    self.finish(consumer, chunk, world.now(), 0, appended, scribe);
                }
            }
            // The rest change no figure.
            _ => {}
        }
    }

    #[inline]
    pub(super) fn on_written(&mut self, sender: SenderId, part: PartId, serials: Range<u64>, scribe: &mut Scribe) {
        if self.writes.open(sender, part).ledger.write(serials.clone()) {
            scribe.narrate_second_copy(sender, part, serials.end - serials.start);
        }
    }
}
