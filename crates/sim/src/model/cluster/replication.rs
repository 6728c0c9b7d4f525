//! Followers copying from leaders, and the high watermark that follows from it.

use super::{Cluster, note_partition, set_timer};
use crate::model::facts::PartitionFact;
use crate::model::net::{ClusterTimer, CoordinatorNotice, Leg, Outbox};
use crate::protocol::{BrokerId, OFFSETS_TOPIC_ID, Offset, PartId};
use crate::time::Micros;

/// How many spans the whole cluster keeps in full detail, and the least and most for one partition.
const DETAILED_SPANS: (usize, usize, usize) = (16_000, 16, 2_000);

/// One follower's fetch loop against one leader, covering every partition that they share.
#[derive(Clone, Default)]
pub(super) struct ReplicaFetcher {
    /// Partitions with something to copy, and the follower's place in their replica lists.
    due: Vec<(PartId, usize)>,
    /// What the round trip under way carries.
    carrying: Vec<Copy>,
    busy: bool,
    wakes_at: Option<Micros>,
}

impl ReplicaFetcher {
    pub fn number(leader: BrokerId, follower: BrokerId, brokers: usize) -> usize {
        leader.index() * brokers + follower.index()
    }
}

#[derive(Clone, Copy)]
struct Copy {
    part: PartId,
    replica: usize,
    end: Offset,
    leader_epoch: u32,
}

impl Cluster {
    pub(super) fn after_append(&mut self, part: PartId, out: &mut Outbox) {
        let count = self.partitions.len();
        let partition = &mut self.partitions[part];
        if partition.log.has_grown()
            && (partition.topic == OFFSETS_TOPIC_ID || !self.topics[partition.topic].config.compacts)
        {
            let (total, least, most) = DETAILED_SPANS;
            let safe_below = partition.replicas.iter().map(|replica| replica.end).min().unwrap_or_default();
            partition.log.merge_old_spans((total / count).clamp(least, most), safe_below, out.now);
        }
        let is_alone = partition.in_sync().nth(1).is_none();
        self.offer_to_followers(part, out);
        if is_alone {
            self.advance_high_watermark(part, out);
        }
    }

    pub(super) fn offer_to_followers(&mut self, part: PartId, out: &mut Outbox) {
        let Some(leader) = self.live_leader(part) else { return };
        let partition = &mut self.partitions[part];
        let brokers = self.brokers.len();
        let end = partition.log.end;
        for (index, replica) in partition.replicas.iter_mut().enumerate() {
            if replica.broker == leader {
                replica.end = end;
                replica.reported = Some(end);
            } else if !replica.queued {
                replica.queued = true;
                let id = ReplicaFetcher::number(leader, replica.broker, brokers);
                let fetcher = &mut self.fetchers[id];
                fetcher.due.push((part, index));
                // Answering once this instant's appends are done lets one response carry them all.
                if !std::mem::replace(&mut fetcher.busy, true) {
                    set_timer(out.now, ClusterTimer::Replication(id, Leg::Answer), out);
                }
            }
        }
    }

    pub(super) fn on_leg(&mut self, id: usize, leg: Leg, out: &mut Outbox) {
        let leader = BrokerId::new(id / self.brokers.len());
        let follower = BrokerId::new(id % self.brokers.len());
        match leg {
            Leg::Answer => self.answer_follower(id, leader, follower, out),
            Leg::Wake => self.wake_fetcher(id, out),
            Leg::Deliver => {
                let up = self.is_up(follower);
                self.fetchers[id].carrying.retain(|copy| {
                    let partition = &mut self.partitions[copy.part];
                    let valid = up && partition.leader_epoch == copy.leader_epoch;
                    if valid {
                        let replica = &mut partition.replicas[copy.replica];
                        replica.end = copy.end;
                        replica.tail = None;
                    }
                    valid
                });
                set_timer(out.now + out.latency, ClusterTimer::Replication(id, Leg::Report), out);
            }
            Leg::Report => {
                let mut carried = std::mem::take(&mut self.fetchers[id].carrying);
                for copy in carried.drain(..) {
                    if self.is_up(leader) && self.partitions[copy.part].leader_epoch == copy.leader_epoch {
                        self.hear_from_follower(copy, out);
                    }
                }
                self.fetchers[id].carrying = carried;
                self.answer_follower(id, leader, follower, out);
            }
        }
    }

    pub(super) fn wake_fetcher(&mut self, id: usize, out: &mut Outbox) {
        if !std::mem::replace(&mut self.fetchers[id].busy, true) {
            self.on_leg(id, Leg::Answer, out);
        }
    }

    fn answer_follower(&mut self, id: usize, leader: BrokerId, follower: BrokerId, out: &mut Outbox) {
        let connected = self.is_up(leader) && self.is_up(follower);
        let slow_by = self.brokers[follower].slow_by;
        let now = out.now;
        let ReplicaFetcher { due, carrying, busy, wakes_at } = &mut self.fetchers[id];
        let mut wake = Micros::MAX;
        due.retain(|&(part, index)| {
            let partition = &mut self.partitions[part];
            if partition.leader != Some(leader) {
                return false;
            }
            let log = &partition.log;
            let replica = &mut partition.replicas[index];
            let old_enough = if slow_by == 0 { log.end } else { log.offset_at((now + 1).saturating_sub(slow_by)) };
            let end = old_enough.max(replica.end);
            if connected && (replica.reported != Some(end) || end > replica.end) {
                carrying.push(Copy { part, replica: index, end, leader_epoch: partition.leader_epoch });
            }
            replica.queued = connected && end < log.end;
            if replica.queued {
                wake = wake.min(log.time_of(end).map_or(Micros::MAX, |written| (written + slow_by).max(now + 1)));
            }
            replica.queued
        });
        *busy = !carrying.is_empty();
        if *busy {
            set_timer(out.now + out.latency, ClusterTimer::Replication(id, Leg::Deliver), out);
        } else if wake < wakes_at.filter(|&at| at > now).unwrap_or(Micros::MAX) {
            *wakes_at = Some(wake);
            set_timer(wake, ClusterTimer::Replication(id, Leg::Wake), out);
        }
    }

    fn hear_from_follower(&mut self, copy: Copy, out: &mut Outbox) {
        let partition = &mut self.partitions[copy.part];
        let replica = &mut partition.replicas[copy.replica];
        let broker = replica.broker;
        replica.reported = Some(copy.end);
        if !replica.in_sync && copy.end >= partition.high_watermark.max(partition.epoch_start) && self.is_up(broker) {
            self.set_in_sync(copy.part, copy.replica, true);
            note_partition(copy.part, PartitionFact::IsrExpanded(broker), out);
        }
        self.advance_high_watermark(copy.part, out);
    }

    pub(super) fn advance_high_watermark(&mut self, part: PartId, out: &mut Outbox) {
        let partition = &self.partitions[part];
        let mut reached = partition.log.end;
        let mut in_sync = 0;
        for replica in partition.replicas.iter().filter(|replica| replica.in_sync) {
            reached = reached.min(replica.reported.unwrap_or_default());
            in_sync += 1;
        }
        if reached <= partition.high_watermark || in_sync < partition.min_in_sync || self.live_leader(part).is_none() {
            return;
        }
        self.partitions[part].high_watermark = reached;
        self.release_writes(part, None, out);
        if !self.partitions[part].open_transactions.is_empty() {
            self.close_transactions(part, out);
        }
        match self.partitions[part].topic {
            OFFSETS_TOPIC_ID => self.tell_coordinators(part, CoordinatorNotice::HighWatermark(reached), out),
            _ => self.wake_fetches(part, out),
        }
    }

    /// Drops followers whose oldest missing record has waited longer than `replica.lag.time.max.ms`.
    pub(super) fn shrink_in_sync_sets(&mut self, out: &mut Outbox) {
        for part in self.live_parts() {
            for index in 0..self.partitions[part].replicas.len() {
                let partition = &self.partitions[part];
                let replica = &partition.replicas[index];
                let behind_since = partition.log.time_of(replica.end).filter(|_| replica.in_sync);
                let lags =
                    behind_since.is_some_and(|at| out.now - at.max(partition.elected_at) > self.config.replica_max_lag);
                if lags && self.live_leader(part).is_some() {
                    note_partition(part, PartitionFact::IsrShrunk(replica.broker), out);
                    self.set_in_sync(part, index, false);
                    self.advance_high_watermark(part, out);
                }
            }
        }
    }
}
