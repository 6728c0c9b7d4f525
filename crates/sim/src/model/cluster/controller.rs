//! Brokers coming and going, and the elections that follow.

use super::{BrokerState, Cluster, ReplicaFetcher, note, note_partition, set_timer};
use crate::model::facts::{BrokerFact, ClusterFact, Election, PartitionFact};
use crate::model::net::{ClusterTimer, CoordinatorNotice, Notice, Outbox};
use crate::protocol::{BrokerId, OFFSETS_TOPIC_ID, PartId, ProduceError};
use crate::scenario::plan::BrokerOp;

impl Cluster {
    pub(super) fn operate_broker(&mut self, id: BrokerId, op: BrokerOp, out: &mut Outbox) {
        match (op, self.brokers[id].state) {
            (BrokerOp::Slow(by), _) => {
                note(ClusterFact::Broker(id, BrokerFact::Slowed(by)), out);
                self.brokers[id].slow_by = by;
                self.brokers
                    .indices()
                    .for_each(|leader| self.wake_fetcher(ReplicaFetcher::number(leader, id, self.brokers.len()), out));
            }
            (BrokerOp::Stop, BrokerState::Up) => {
                note(ClusterFact::Broker(id, BrokerFact::Stopped), out);
                self.take_down(id, BrokerState::Stopped, out);
                self.fence(id, out);
            }
            (BrokerOp::Crash, BrokerState::Up) => {
                let last_heartbeat = out.now - out.now % self.config.broker_heartbeat_interval;
                let fenced_at = (last_heartbeat + self.config.broker_session_timeout).max(out.now);
                note(ClusterFact::Broker(id, BrokerFact::Crashed { fenced_in: fenced_at - out.now }), out);
                self.take_down(id, BrokerState::Crashed, out);
                self.brokers[id].fenced_at = Some(fenced_at);
                set_timer(fenced_at, ClusterTimer::Fence(id), out);
            }
            (BrokerOp::Stop | BrokerOp::Crash, BrokerState::Starting) => self.brokers[id].state = BrokerState::Crashed,
            (BrokerOp::Start, BrokerState::Stopped | BrokerState::Crashed) => {
                note(ClusterFact::Broker(id, BrokerFact::Started), out);
                self.brokers[id].state = BrokerState::Starting;
                self.register(id, out);
            }
            _ => note(ClusterFact::Broker(id, BrokerFact::Unchanged), out),
        }
    }

    fn take_down(&mut self, id: BrokerId, state: BrokerState, out: &mut Outbox) {
        self.brokers[id].state = state;
        self.brokers[id].crashed_last = state == BrokerState::Crashed;
        self.forget_share_sessions(id);
        for (part, _) in self.replicas_on(id) {
            if self.partitions[part].leader == Some(id) {
                self.drop_connections(part, out);
            }
        }
        out.notify(Notice::BrokerDown(id));
    }

    fn replicas_on(&self, broker: BrokerId) -> Vec<(PartId, usize)> {
        let place = |part: PartId| self.partitions[part].replicas.iter().position(|replica| replica.broker == broker);
        self.live_parts().into_iter().filter_map(|part| Some((part, place(part)?))).collect()
    }

    /// Fails everything that was waiting on a partition's leader.
    pub(super) fn drop_connections(&mut self, part: PartId, out: &mut Outbox) {
        let crashed = self.partitions[part].leader.is_some_and(|id| self.brokers[id].state == BrokerState::Crashed);
        self.release_writes(
            part,
            Some(if crashed { ProduceError::Disconnected } else { ProduceError::NotLeader }),
            out,
        );
        self.forget_locks(part, out);
        self.wake_fetches(part, out);
        self.tell_coordinators(
            part,
            if crashed { CoordinatorNotice::Crashed } else { CoordinatorNotice::Resigned },
            out,
        );
    }

    pub(super) fn fence(&mut self, id: BrokerId, out: &mut Outbox) {
        if self.brokers[id].fenced_at.take().is_some() {
            note(ClusterFact::Broker(id, BrokerFact::Fenced), out);
        }
        for (part, index) in self.replicas_on(id) {
            if self.partitions[part].replicas[index].in_sync {
                self.set_in_sync(part, index, false);
            }
            if self.partitions[part].leader == Some(id) {
                self.partitions[part].leader = None;
                self.metadata = None;
                if !self.elect_if_leaderless(part, out) {
                    self.partitions[part].leader_epoch += 1;
                    note_partition(part, PartitionFact::Offline, out);
                }
            }
            self.advance_high_watermark(part, out);
        }
        self.register(id, out);
    }

    /// A restarted broker is refused until its old session has run out.
    fn register(&mut self, id: BrokerId, out: &mut Outbox) {
        if self.brokers[id].state != BrokerState::Starting || self.brokers[id].fenced_at.is_some() {
            return;
        }
        self.brokers[id].state = BrokerState::Up;
        for (part, index) in self.replicas_on(id) {
            let replica = &mut self.partitions[part].replicas[index];
            // After a crash the controller cannot trust it to have kept everything.
            replica.eligible &= !self.brokers[id].crashed_last;
            replica.reported = None;
            self.elect_if_leaderless(part, out);
            self.offer_to_followers(part, out);
        }
    }

    pub(super) fn set_in_sync(&mut self, part: PartId, index: usize, in_sync: bool) {
        let partition = &mut self.partitions[part];
        partition.replicas[index].in_sync = in_sync;
        // Below the minimum the high watermark stands still, so a replica that drops out then misses nothing.
        if partition.under_min_in_sync() {
            partition.replicas[index].eligible = !in_sync;
        } else {
            partition.replicas.iter_mut().for_each(|replica| replica.eligible = false);
        }
    }

    /// Says whether a leader was elected.
    pub(super) fn elect_if_leaderless(&mut self, part: PartId, out: &mut Outbox) -> bool {
        let partition = &self.partitions[part];
        if partition.leader.is_some() {
            return false;
        }
        // The controller counts a crashed broker as alive until it is fenced.
        let unfenced = |broker: BrokerId| self.is_up(broker) || self.brokers[broker].fenced_at.is_some();
        let first = |suits: &dyn Fn(&super::Replica) -> bool| {
            partition.replicas.iter().position(|r| suits(r) && unfenced(r.broker))
        };
        let nobody_safer = partition.replicas.iter().all(|replica| !replica.in_sync && !replica.eligible);
        let clean = first(&|replica| replica.in_sync)
            .or_else(|| first(&|replica| replica.eligible))
            .or_else(|| first(&|replica| nobody_safer && replica.broker == partition.last_leader));
        let may_lose = self.topics[partition.topic].config.unclean_election && partition.topic != OFFSETS_TOPIC_ID;
        let Some(index) = clean.or_else(|| first(&|_| may_lose)) else { return false };
        if clean.is_none() {
            self.partitions[part].replicas.iter_mut().for_each(|replica| replica.eligible = false);
        }
        self.elect(part, index, if clean.is_some() { Election::Clean } else { Election::Unclean }, out);
        true
    }

    pub(super) fn restore_preferred_leaders(&mut self, out: &mut Outbox) {
        for part in self.live_parts() {
            let preferred = &self.partitions[part].replicas[0];
            if preferred.in_sync && self.partitions[part].leader.is_some_and(|leader| leader != preferred.broker) {
                self.partitions[part].leader = None;
                self.drop_connections(part, out);
                self.elect(part, 0, Election::Preferred, out);
            }
        }
    }

    fn elect(&mut self, part: PartId, index: usize, how: Election, out: &mut Outbox) {
        let broker = self.partitions[part].replicas[index].broker;
        note_partition(part, PartitionFact::Elected(broker, how), out);
        self.metadata = None;
        self.adopt_log_of(part, index, out);
        self.set_in_sync(part, index, true);
        let partition = &mut self.partitions[part];
        partition.leader = Some(broker);
        partition.last_leader = broker;
        partition.leader_epoch += 1;
        partition.epoch_start = partition.log.end;
        partition.elected_at = out.now;
        for replica in &mut partition.replicas {
            replica.reported = None;
            replica.queued = false;
        }
        self.offer_to_followers(part, out);
        self.advance_high_watermark(part, out);
        if self.is_up(broker) {
            self.tell_coordinators(part, CoordinatorNotice::Elected(broker), out);
        }
        self.drive_transactions(out);
    }
}
