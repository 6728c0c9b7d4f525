//! Followers copying from leaders, and the high watermark that follows from it.

use crate::model::net::CoordinatorNotice;
use crate::model::queue::Event;
use crate::model::{BrokerId, OFFSETS_TOPIC_ID, Offset, PartId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::time::Micros;

/// How many spans the whole cluster keeps in full detail, and the least and most for one partition.
const DETAILED_SPANS: (usize, usize, usize) = (16_000, 16, 2_000);

/// One follower's fetch loop against one leader, covering every partition that they share.
#[derive(Clone, Default)]
pub(in crate::model) struct Link {
    /// Partitions with something to copy, and the follower's place in their replica lists.
    due: Vec<(PartId, usize)>,
    /// What the round trip under way carries.
    carrying: Vec<Copy>,
    busy: bool,
    wakes_at: Option<Micros>,
}

#[derive(Clone, Copy)]
struct Copy {
    part: PartId,
    replica: usize,
    end: Offset,
    leader_epoch: u32,
}

#[derive(Clone, Copy)]
pub(in crate::model) enum Leg {
    /// The leader answers the fetch that was waiting.
    Answer,
    Deliver,
    /// The follower's next fetch tells the leader how far it has got.
    Report,
    /// More has become old enough for a slow follower.
    Wake,
}

impl World {
    pub(in crate::model) fn after_append(&mut self, part: PartId) {
        let (count, partition) = (self.partitions.len(), &mut self.partitions[part]);
        if partition.log.has_grown()
            && (partition.topic == OFFSETS_TOPIC_ID || !self.topics[partition.topic].config.compacts)
        {
            let (total, least, most) = DETAILED_SPANS;
            let safe_below = partition.replicas.iter().map(|replica| replica.end).min().unwrap_or(0);
            partition.log.merge_old_spans((total / count).clamp(least, most), safe_below, self.net.now);
        }
        let is_alone = partition.in_sync().nth(1).is_none();
        self.offer_to_followers(part);
        if is_alone {
            self.advance_high_watermark(part);
        }
    }

    pub(super) fn offer_to_followers(&mut self, part: PartId) {
        let Some(leader) = self.live_leader(part) else { return };
        let partition = &mut self.partitions[part];
        for (index, replica) in partition.replicas.iter_mut().enumerate() {
            if replica.broker == leader {
                (replica.end, replica.reported) = (partition.log.end, Some(partition.log.end));
            } else if !replica.queued {
                replica.queued = true;
                let id = leader * self.brokers.len() + replica.broker;
                let link = &mut self.links[id];
                link.due.push((part, index));
                // Answering once this instant's appends are done lets one response carry them all.
                if !std::mem::replace(&mut link.busy, true) {
                    self.net.at(self.net.now, Event::Link(id, Leg::Answer));
                }
            }
        }
    }

    pub(in crate::model) fn on_link(&mut self, id: usize, leg: Leg) {
        let (leader, follower) = (id / self.brokers.len(), id % self.brokers.len());
        match leg {
            Leg::Answer => self.answer_follower(id, leader, follower),
            Leg::Wake => self.wake_link(id),
            Leg::Deliver => {
                let up = self.is_up(follower);
                self.links[id].carrying.retain(|copy| {
                    let partition = &mut self.partitions[copy.part];
                    let valid = up && partition.leader_epoch == copy.leader_epoch;
                    if valid {
                        let replica = &mut partition.replicas[copy.replica];
                        (replica.end, replica.tail) = (copy.end, None);
                    }
                    valid
                });
                self.send(Event::Link(id, Leg::Report));
            }
            Leg::Report => {
                let mut carried = std::mem::take(&mut self.links[id].carrying);
                for copy in carried.drain(..) {
                    if self.is_up(leader) && self.partitions[copy.part].leader_epoch == copy.leader_epoch {
                        self.hear_from_follower(copy);
                    }
                }
                self.links[id].carrying = carried;
                self.answer_follower(id, leader, follower);
            }
        }
    }

    pub(super) fn wake_link(&mut self, id: usize) {
        if !std::mem::replace(&mut self.links[id].busy, true) {
            self.on_link(id, Leg::Answer);
        }
    }

    fn answer_follower(&mut self, id: usize, leader: BrokerId, follower: BrokerId) {
        let (connected, slow_by, now) =
            (self.is_up(leader) && self.is_up(follower), self.brokers[follower].slow_by, self.net.now);
        let Link { due, carrying, busy, wakes_at } = &mut self.links[id];
        let mut wake = Micros::MAX;
        due.retain(|&(part, index)| {
            let partition = &mut self.partitions[part];
            if partition.leader != Some(leader) {
                return false;
            }
            let (log, replica) = (&partition.log, &mut partition.replicas[index]);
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
            self.send(Event::Link(id, Leg::Deliver));
        } else if wake < wakes_at.filter(|&at| at > now).unwrap_or(Micros::MAX) {
            *wakes_at = Some(wake);
            self.net.at(wake, Event::Link(id, Leg::Wake));
        }
    }

    fn hear_from_follower(&mut self, copy: Copy) {
        let partition = &mut self.partitions[copy.part];
        let replica = &mut partition.replicas[copy.replica];
        let broker = replica.broker;
        replica.reported = Some(copy.end);
        if !replica.in_sync && copy.end >= partition.high_watermark.max(partition.epoch_start) && self.is_up(broker) {
            self.set_in_sync(copy.part, copy.replica, true);
            self.say_of_partition(copy.part, Tone::Note, msg!("event.isr_expanded", broker = broker + 1));
        }
        self.advance_high_watermark(copy.part);
    }

    pub(super) fn advance_high_watermark(&mut self, part: PartId) {
        let partition = &self.partitions[part];
        let (mut reached, mut in_sync) = (partition.log.end, 0);
        for replica in partition.replicas.iter().filter(|replica| replica.in_sync) {
            (reached, in_sync) = (reached.min(replica.reported.unwrap_or(0)), in_sync + 1);
        }
        if reached <= partition.high_watermark || in_sync < partition.min_in_sync || self.live_leader(part).is_none() {
            return;
        }
        self.partitions[part].high_watermark = reached;
        self.release_writes(part, None);
        if !self.partitions[part].open_transactions.is_empty() {
            self.close_transactions(part);
        }
        match self.partitions[part].topic {
            OFFSETS_TOPIC_ID => self.tell_coordinators(part, CoordinatorNotice::HighWatermark(reached)),
            _ => self.wake_fetches(part),
        }
    }

    /// Drops followers whose oldest missing record has waited longer than `replica.lag.time.max.ms`.
    pub(super) fn shrink_in_sync_sets(&mut self) {
        for part in self.live_parts() {
            for index in 0..self.partitions[part].replicas.len() {
                let partition = &self.partitions[part];
                let replica = &partition.replicas[index];
                let behind_since = partition.log.time_of(replica.end).filter(|_| replica.in_sync);
                let lags = behind_since
                    .is_some_and(|at| self.net.now - at.max(partition.elected_at) > self.cluster.replica_max_lag);
                if lags && self.live_leader(part).is_some() {
                    self.say_of_partition(part, Tone::Trouble, msg!("event.isr_shrunk", broker = replica.broker + 1));
                    self.set_in_sync(part, index, false);
                    self.advance_high_watermark(part);
                }
            }
        }
    }
}
