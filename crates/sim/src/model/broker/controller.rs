//! Brokers coming and going, and the elections that follow.

use super::{BrokerState, Chore, WriteError};
use crate::message::{Arg, Message};
use crate::model::net::CoordinatorNotice;
use crate::model::queue::Event;
use crate::model::{BrokerId, OFFSETS_TOPIC_ID, PartId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::scenario::plan::BrokerOp;

impl World {
    pub(in crate::model) fn operate_broker(&mut self, id: BrokerId, op: BrokerOp) {
        let about = |key| msg!(key, broker = id + 1);
        match (op, self.brokers[id].state) {
            (BrokerOp::Slow(by), _) => {
                let key = if by == 0 { "event.broker_recovered" } else { "event.broker_slowed" };
                self.say(None, Tone::Action, about(key).with("by", Arg::Duration(by)));
                self.brokers[id].slow_by = by;
                let brokers = self.brokers.len();
                (0..brokers).for_each(|leader| self.wake_link(leader * brokers + id));
            }
            (BrokerOp::Stop, BrokerState::Up) => {
                self.say(None, Tone::Action, about("event.broker_stopped"));
                self.take_down(id, BrokerState::Stopped);
                self.fence(id);
            }
            (BrokerOp::Crash, BrokerState::Up) => {
                let last_heartbeat = self.net.now - self.net.now % self.cluster.broker_heartbeat_interval;
                let fenced_at = (last_heartbeat + self.cluster.broker_session_timeout).max(self.net.now);
                self.say(
                    None,
                    Tone::Action,
                    about("event.broker_crashed").with("wait", Arg::Duration(fenced_at - self.net.now)),
                );
                self.take_down(id, BrokerState::Crashed);
                self.brokers[id].fenced_at = Some(fenced_at);
                self.net.at(fenced_at, Event::Chore(Chore::Fence(id)));
            }
            (BrokerOp::Stop | BrokerOp::Crash, BrokerState::Starting) => self.brokers[id].state = BrokerState::Crashed,
            (BrokerOp::Start, BrokerState::Stopped | BrokerState::Crashed) => {
                self.say(None, Tone::Action, about("event.broker_started"));
                self.brokers[id].state = BrokerState::Starting;
                self.register(id);
            }
            _ => self.say(None, Tone::Note, msg!("event.no_change", name = msg!("term.broker", broker = id + 1))),
        }
    }

    fn take_down(&mut self, id: BrokerId, state: BrokerState) {
        self.brokers[id].state = state;
        self.brokers[id].crashed_last = state == BrokerState::Crashed;
        for (part, _) in self.replicas_on(id) {
            if self.partitions[part].leader == Some(id) {
                self.drop_connections(part);
            }
        }
    }

    fn replicas_on(&self, broker: BrokerId) -> Vec<(PartId, usize)> {
        let place = |part: PartId| self.partitions[part].replicas.iter().position(|replica| replica.broker == broker);
        self.live_parts().into_iter().filter_map(|part| Some((part, place(part)?))).collect()
    }

    /// Fails everything that was waiting on a partition's leader.
    pub(super) fn drop_connections(&mut self, part: PartId) {
        let crashed = self.partitions[part].leader.is_some_and(|id| self.brokers[id].state == BrokerState::Crashed);
        self.release_writes(part, Some(if crashed { WriteError::Disconnected } else { WriteError::NotLeader }));
        self.wake_fetches(part);
        self.tell_coordinators(part, CoordinatorNotice::Resigned);
    }

    pub(super) fn fence(&mut self, id: BrokerId) {
        if self.brokers[id].fenced_at.take().is_some() {
            self.say(None, Tone::Phase, msg!("event.broker_fenced", broker = id + 1));
        }
        for (part, index) in self.replicas_on(id) {
            if self.partitions[part].replicas[index].in_sync {
                self.set_in_sync(part, index, false);
            }
            if self.partitions[part].leader == Some(id) {
                self.partitions[part].leader = None;
                if !self.elect_if_leaderless(part) {
                    self.partitions[part].leader_epoch += 1;
                    self.say_of_partition(part, Tone::Trouble, msg!("event.offline"));
                }
            }
            self.advance_high_watermark(part);
        }
        self.register(id);
    }

    /// A restarted broker is refused until its old session has run out.
    fn register(&mut self, id: BrokerId) {
        if self.brokers[id].state != BrokerState::Starting || self.brokers[id].fenced_at.is_some() {
            return;
        }
        self.brokers[id].state = BrokerState::Up;
        for (part, index) in self.replicas_on(id) {
            let replica = &mut self.partitions[part].replicas[index];
            // After a crash the controller cannot trust it to have kept everything.
            replica.eligible &= !self.brokers[id].crashed_last;
            replica.reported = None;
            self.elect_if_leaderless(part);
            self.offer_to_followers(part);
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
    pub(super) fn elect_if_leaderless(&mut self, part: PartId) -> bool {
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
        self.elect(part, index, if clean.is_some() { "event.leader_elected" } else { "event.unclean_election" });
        true
    }

    pub(super) fn restore_preferred_leaders(&mut self) {
        for part in self.live_parts() {
            let preferred = &self.partitions[part].replicas[0];
            if preferred.in_sync && self.partitions[part].leader.is_some_and(|leader| leader != preferred.broker) {
                self.partitions[part].leader = None;
                self.drop_connections(part);
                self.elect(part, 0, "event.preferred_leader");
            }
        }
    }

    fn elect(&mut self, part: PartId, index: usize, how: &'static str) {
        let broker = self.partitions[part].replicas[index].broker;
        self.say_of_partition(part, Tone::Phase, msg!(how, broker = broker + 1));
        self.adopt_log_of(part, index);
        self.set_in_sync(part, index, true);
        let partition = &mut self.partitions[part];
        (partition.leader, partition.last_leader) = (Some(broker), broker);
        partition.leader_epoch += 1;
        (partition.epoch_start, partition.elected_at) = (partition.log.end, self.net.now);
        for replica in &mut partition.replicas {
            (replica.reported, replica.queued) = (None, false);
        }
        self.offer_to_followers(part);
        self.advance_high_watermark(part);
        if self.is_up(broker) {
            self.tell_coordinators(part, CoordinatorNotice::Elected(broker));
        }
        self.drive_transactions();
    }

    pub(super) fn say_of_partition(&mut self, part: PartId, tone: Tone, message: Message) {
        self.say(None, tone, message.with("partitions", self.labels(&[part]).into()));
    }
}
