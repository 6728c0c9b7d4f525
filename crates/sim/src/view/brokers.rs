//! Replicas side by side.

use super::folding::fold;
use super::tape::{Cell, Look, Painter};
use super::{BrokerState, GroupId, Offset, PartId};
use crate::Run;
use crate::model::cluster::log::Span;
use crate::run::Simulation;
use crate::time::{Micros, SECOND};

#[derive(Clone, Debug, PartialEq)]
pub struct BrokerView {
    pub id: usize,
    pub state: BrokerState,
    pub slow_by: Micros,
    /// Whether it coordinates the selected group.
    pub coordinates: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replication {
    pub label: String,
    pub leader_epoch: u32,
    pub high_watermark: Offset,
    pub under_min_in_sync: bool,
    /// By broker.
    pub replicas: Vec<Option<ReplicaView>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReplicaView {
    pub leads: bool,
    pub in_sync: bool,
    pub end: Offset,
    pub cells: Vec<Cell>,
}

impl Simulation {
    /// Whether the high watermark trails for longer than the moment that healthy replication takes.
    pub(super) fn replication_is_visible(&self, part: PartId) -> bool {
        let partition = self.cluster.partition(part);
        partition.log.time_of(partition.high_watermark).is_some_and(|written| self.now() - written > SECOND / 10)
    }

    fn diverged_look(&self, part: PartId, span: &Span, offset: Offset) -> Look {
        let origin = span.clip(offset..offset + 1).and_then(|record| record.origin);
        let lost = origin.is_some_and(|o| {
            self.observer.writes.get(o.sender, part).is_some_and(|written| written.ledger.is_acked_lost(o.serial))
        });
        if lost { Look::AckedLost } else { Look::Diverged }
    }
}

#[doc(hidden)]
impl Run {
    pub fn brokers(&self, group: Option<GroupId>) -> Vec<BrokerView> {
        let coordinator = group.and_then(|group| self.world.cluster.partition(self.world.groups[group].home).leader);
        let brokers = self.world.cluster.brokers().iter_enumerated();
        brokers
            .map(|(index, b)| BrokerView {
                id: index.number(),
                state: b.state,
                slow_by: b.slow_by,
                coordinates: coordinator == Some(index),
            })
            .collect()
    }

    /// The group's partition of `__consumer_offsets`.
    pub fn home_of(&self, group: GroupId) -> PartId {
        self.world.groups[group].home
    }

    pub fn replication(&self, part: PartId, slots: usize) -> Replication {
        let world = &self.world;
        let partition = self.world.cluster.partition(part);
        let painter = Painter::new(world, None, part);
        let mut replicas = vec![None; world.cluster.brokers().len()];
        let ahead = partition.replicas.iter().map(|replica| replica.end.since(partition.high_watermark));
        let context =
            (slots as u64 * 2 / 3).saturating_sub(ahead.max().unwrap_or(0).saturating_sub(slots as u64 / 3)).max(2);
        for replica in &partition.replicas {
            let end = replica.diverged().last().map_or(replica.end, Span::end);
            // Live replicas share their left edge, so that what one lacks shows as a shorter row.
            let agreed = if replica.diverged().is_empty() { partition.high_watermark.min(end) } else { replica.end };
            let cell = |(offset, count, slots): (Offset, u64, usize)| match replica
                .diverged()
                .iter()
                .find(|span| offset < span.end())
            {
                Some(span) if offset >= replica.end => {
                    // Acknowledgements come in order, so the two ends tell whether all look alike.
                    let last = offset + count - 1;
                    let ending = replica.diverged().iter().find(|span| last < span.end()).unwrap_or(span);
                    let look = Some(world.diverged_look(part, span, offset))
                        .filter(|&look| look == world.diverged_look(part, ending, last));
                    Cell::plain((offset, count, slots), look.unwrap_or(Look::Mixed))
                }
                _ => painter.cell((offset, count, slots)),
            };
            let cells = fold(agreed.saturating_sub(context), end, &[agreed], slots).into_iter().map(cell).collect();
            let leads = partition.leader == Some(replica.broker);
            replicas[replica.broker.index()] = Some(ReplicaView { leads, in_sync: replica.in_sync, end, cells });
        }
        Replication {
            label: format!("{}-{}", world.cluster.topic(partition.topic).name, partition.number),
            leader_epoch: partition.leader_epoch,
            high_watermark: partition.high_watermark,
            under_min_in_sync: partition.leader.is_some() && partition.under_min_in_sync(),
            replicas,
        }
    }
}
