//! A consumer group as its coordinator sees it.

mod assignment;
mod classic;
mod membership;
mod migration;
mod modern;
mod offsets;
mod protocol;
mod watch;

pub use crate::protocol::GroupState;
pub use assignment::Move;
pub(crate) use assignment::{Applicant, Round};
pub(super) use offsets::Mark;
pub(super) use protocol::{Ask, FetchedOffsets, GroupError, Joined, Reply, Request};
pub(crate) use protocol::{MemberId, Subscription};
pub(crate) use watch::Slot;

use super::consumer::ConsumerEvent;
use super::output::Tone;
use super::queue::Event;
use super::{ConsumerId, GroupId, Life, Offset, PartId, TopicId, World};
use crate::assign::Assignor;
use crate::config::ConsumerConfig;
use crate::hash::offsets_partition;
use crate::msg;
use crate::scenario::plan::{ConsumerOp, GroupOp};
use crate::time::Micros;
use offsets::PendingWrite;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

#[derive(Clone)]
pub(crate) struct Group {
    pub name: String,
    /// What a new consumer starts from.
    pub config: Rc<ConsumerConfig>,
    pub removed: bool,
    pub consumers: Vec<ConsumerId>,
    /// Its partition of `__consumer_offsets`, whose leader is the coordinator.
    pub home: PartId,
    pub roll: Roll,
    /// The roll as last written to the log, which is what a new coordinator loads.
    stored: Option<Rc<Roll>>,
    pub join_phase: Option<JoinPhase>,
    writes: VecDeque<PendingWrite>,
    empty_since: Option<Micros>,
    /// The topics that it reads or is set to read.
    pub topics: BTreeSet<TopicId>,
    slots: Vec<Option<Box<Slot>>>,
    pub totals: Totals,
    /// Partitions that have changed hands in the rebalance under way, with their old owners.
    moves: Vec<(PartId, ConsumerId)>,
    /// The same for the latest rebalance, until another begins.
    pub settled_moves: Vec<(PartId, ConsumerId)>,
}

/// Who is in the group, and with what.
#[derive(Clone)]
pub(crate) struct Roll {
    pub state: GroupState,
    /// Run by KIP-848.
    pub modern: bool,
    /// Under KIP-848, the group epoch.
    pub generation: i32,
    pub assignor: Option<Assignor>,
    pub leader: Option<MemberId>,
    pub members: BTreeMap<MemberId, Member>,
    pub assignment_epoch: i32,
    assigned_at: Option<Micros>,
    partitions_changed: bool,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub subscription: Rc<Subscription>,
    life: Life,
    pub assigned: Vec<PartId>,
    pub awaiting: Option<Awaiting>,
    pub expires_at: Micros,
    /// When its timer will next look at it.
    checked_at: Option<Micros>,
    pub epoch: i32,
    previous_epoch: i32,
    pub target: Vec<PartId>,
    /// What it has been told to give up, and by when.
    pub revoking: Option<(Vec<PartId>, Micros)>,
    /// A static member that has left and whose partitions are kept for it.
    pub away: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Awaiting {
    Join,
    Sync,
}

#[derive(Clone, Copy)]
pub(crate) struct JoinPhase {
    pub ends_at: Micros,
    /// While leaving `Empty`: how much longer arrivals may prolong the wait, and whether one just has.
    pub initial: Option<(Micros, bool)>,
}

#[derive(Clone, Default)]
pub(crate) struct Totals {
    pub rebalances: u64,
    pub moved: u64,
    pub revoked: u64,
    pub commits: u64,
    pub commits_failed: u64,
}

#[derive(Clone, Copy)]
pub(super) enum GroupTimer {
    JoinPhase,
    Session(MemberId),
    /// The write that ends at this offset of the group's partition.
    Write(Offset),
}

impl World {
    pub(super) fn add_group(&mut self, name: &str, config: Rc<ConsumerConfig>, committed: &[(TopicId, u32, Offset)]) {
        let id = self.groups.len();
        let home = self.offsets_part(offsets_partition(name, self.cluster.offsets_partitions));
        self.groups.push(Group {
            name: name.into(),
            config,
            removed: false,
            consumers: Vec::new(),
            home,
            roll: Roll::empty(),
            stored: None,
            join_phase: None,
            writes: VecDeque::new(),
            empty_since: None,
            topics: BTreeSet::new(),
            slots: Vec::new(),
            totals: Totals::default(),
            moves: Vec::new(),
            settled_moves: Vec::new(),
        });
        self.say(Some(id), Tone::Action, msg!("event.group_added", group = name));
        for &(topic, number, offset) in committed {
            if let Some(part) = self.part(topic, number) {
                self.start_from(id, part, offset);
            }
        }
        self.track_topics(id);
    }

    pub(super) fn operate_group(&mut self, id: GroupId, op: &GroupOp) {
        match op {
            GroupOp::Configure(config) => {
                let old = std::mem::replace(&mut self.groups[id].config, config.clone());
                self.say(Some(id), Tone::Action, config.describe_change(&old, &self.groups[id].name));
                self.track_topics(id);
            }
            GroupOp::Seat(seats) => self.seat(id, seats),
            GroupOp::Rebalance => self.enforce_rebalance(id),
            GroupOp::RollingRestart => self.say(Some(id), Tone::Action, msg!("event.rolling_restart")),
            GroupOp::ResetOffsets(target) => self.reset_offsets(id, *target),
            GroupOp::Seek(target) => self.seek(id, *target),
            GroupOp::FaultCommits { consumer, fault } => {
                let key = if fault.fails { "event.commit_doomed" } else { "event.commit_delayed" };
                for consumer in consumer.map_or_else(|| self.groups[id].consumers.clone(), |one| vec![one]) {
                    self.consumers[consumer].commit_fault = Some(*fault);
                    self.say_of(consumer, Tone::Action, msg!(key));
                }
            }
            GroupOp::Remove => {
                self.say(None, Tone::Action, msg!("event.removed", name = &self.groups[id].name));
                self.output.muted = true;
                for consumer in self.groups[id].consumers.clone() {
                    self.operate_consumer(consumer, &ConsumerOp::Crash);
                    self.operate_consumer(consumer, &ConsumerOp::Remove);
                }
                let group = &mut self.groups[id];
                (group.removed, group.roll, group.stored, group.join_phase) = (true, Roll::empty(), None, None);
            }
        }
    }

    pub(super) fn on_group_request(&mut self, request: Request) {
        let id = self.consumers[request.member.consumer].group;
        let Request { member, life, broker, generation, ask } = request;
        let reachable =
            broker.is_some() && broker == self.live_leader(self.groups[id].home) && !self.groups[id].removed;
        let outcome = match ask {
            _ if !reachable => Err((ask, GroupError::Unavailable)),
            Ask::Commit(commit) => return self.on_commit(id, member, life, generation, commit),
            Ask::FetchOffsets(ref parts) => {
                self.on_fetch_offsets(id, member, life, parts).map_err(|error| (ask, error))
            }
            _ => self.on_membership_request(id, member, life, generation, &ask).map_err(|error| (ask, error)),
        };
        if let Some(refusal) = outcome.err().and_then(|(ask, error)| ask.refuse(generation, error)) {
            self.reply(member, life, refusal);
        }
    }

    fn on_membership_request(
        &mut self,
        id: GroupId,
        member: MemberId,
        life: Life,
        generation: i32,
        ask: &Ask,
    ) -> Result<(), GroupError> {
        let modern = self.groups[id].roll.modern && !self.groups[id].roll.members.is_empty();
        match ask {
            Ask::Reconcile(subscription) => self.on_reconcile(id, member, life, generation, subscription),
            Ask::Join { subscription, is_new } if modern => {
                self.on_join_to_modern(id, member, life, subscription, *is_new)
            }
            Ask::Join { subscription, is_new } => self.on_join(id, member, life, subscription, *is_new),
            Ask::Sync(assignments) => self.on_sync(id, member, generation, assignments),
            Ask::Heartbeat => self.on_heartbeat(id, member, generation),
            _ => self.on_leave(id, member),
        }
    }

    pub(super) fn on_group_timer(&mut self, id: GroupId, timer: GroupTimer) {
        let online = self.live_leader(self.groups[id].home).is_some();
        match timer {
            GroupTimer::Session(member) => self.check_session(id, member, online),
            GroupTimer::JoinPhase if online => self.on_join_phase_timeout(id),
            GroupTimer::JoinPhase => {}
            GroupTimer::Write(end) => self.give_up_writes(id, end),
        }
    }

    fn reply(&mut self, member: MemberId, life: Life, reply: Reply) {
        self.send(Event::Consumer(member.consumer, life, ConsumerEvent::Reply(member.serial, Box::new(reply))));
    }
}

impl Roll {
    fn empty() -> Self {
        Self {
            state: GroupState::Empty,
            modern: false,
            generation: 0,
            assignor: None,
            leader: None,
            members: BTreeMap::new(),
            assignment_epoch: 0,
            assigned_at: None,
            partitions_changed: false,
        }
    }
}

impl Member {
    fn new(subscription: Rc<Subscription>, life: Life) -> Self {
        Self {
            subscription,
            life,
            assigned: Vec::new(),
            awaiting: None,
            expires_at: 0,
            checked_at: None,
            epoch: 0,
            previous_epoch: 0,
            target: Vec::new(),
            revoking: None,
            away: false,
        }
    }

    pub fn config(&self) -> &ConsumerConfig {
        &self.subscription.config
    }

    /// Everything that it has not yet let go of.
    pub fn holds(&self) -> impl Iterator<Item = PartId> {
        self.assigned.iter().chain(self.revoking.iter().flat_map(|revoking| &revoking.0)).copied()
    }
}
