//! A group's coordinator: its members, its rebalances and its committed offsets.

mod classic;
mod consumer_group;
mod group;
mod membership;
mod migration;
mod offsets;
mod share_group;
#[cfg(test)]
mod tests;

pub(crate) use group::{Group, JoinPhase, Member};

use super::facts::{Fact, GroupFact};
use super::net::{CoordinatorNotice, CoordinatorTimer, Outbox, ReplyTo, Timer};
use crate::config::{ClusterConfig, ShareGroupConfig};
use crate::protocol::{
    BrokerId, ErrorCode, GroupId, GroupProtocol, GroupState, MemberId, PartId, PartitionOffset, Peer, Request,
    Response, Subscription, Topics,
};
use crate::time::Micros;
use offsets::Offsets;
use share_group::Sharing;
use std::collections::BTreeMap;
use std::rc::Rc;

type Outcome = Result<(), ErrorCode>;

pub(crate) enum Input {
    Request(ReplyTo, Rc<Request>),
    Timer(CoordinatorTimer),
    Notice(CoordinatorNotice),
    /// Offsets that were committed before the run began.
    Preload(Vec<PartitionOffset>),
    /// Members that were there before the run began. The first of a classic group leads it.
    Seat(Vec<(MemberId, Rc<Subscription>, Vec<PartId>)>),
    /// `kafka-consumer-groups --reset-offsets --execute`. None is a shift without anything to shift from.
    ResetOffsets(Option<Vec<PartitionOffset>>),
    /// It is a share group, with these settings.
    Share(Rc<ShareGroupConfig>),
    Delete,
}

/// One value follows the group from broker to broker, and forgets on the way what the log does not hold.
#[derive(Clone)]
pub(crate) struct Coordinator {
    id: GroupId,
    config: Rc<ClusterConfig>,
    /// The broker that it runs in, while one can.
    host: Option<BrokerId>,
    topics: Rc<Topics>,
    group: Group,
    /// The group as last written to the log, which is what the next broker loads.
    stored: Option<Rc<Group>>,
    /// The state and generation that it last reported.
    reported: (GroupState, i32),
    empty_since: Option<Micros>,
    /// Those that have been given a member id and have yet to join with it, and when it stops waiting for each.
    pending: BTreeMap<MemberId, Micros>,
    offsets: Offsets,
    sharing: Option<Sharing>,
    is_deleted: bool,
}

impl Coordinator {
    pub fn new(
        id: GroupId,
        config: Rc<ClusterConfig>,
        host: Option<BrokerId>,
        topics: Rc<Topics>,
        out: &mut Outbox,
    ) -> Self {
        let coordinator = Self {
            id,
            config,
            host,
            topics,
            group: Group::default(),
            stored: None,
            reported: (GroupState::Empty, 0),
            empty_since: None,
            pending: BTreeMap::new(),
            offsets: Offsets::default(),
            sharing: None,
            is_deleted: false,
        };
        coordinator.schedule_expiry(out);
        coordinator
    }

    pub fn group(&self) -> &Group {
        &self.group
    }

    pub fn handle(&mut self, input: Input, out: &mut Outbox) {
        match input {
            Input::Request(reply_to, request) => {
                if let Err(error) = self.on_request(reply_to, &request, out) {
                    out.respond(reply_to, Response::Error(request.api(), error));
                }
            }
            Input::Timer(timer) => self.on_timer(timer, out),
            Input::Notice(notice) => self.on_notice(notice, out),
            Input::Share(config) => self.configure_share_group(config),
            Input::Preload(offsets) if self.sharing.is_some() => self.start_sharing_at(&offsets, out),
            Input::Preload(offsets) => self.offsets.preload(&offsets, out.now),
            Input::Seat(seats) if self.sharing.is_some() => self.seat_share_group(seats, out),
            Input::Seat(seats) => self.seat(seats, out),
            Input::ResetOffsets(offsets) => self.reset_offsets(offsets, out),
            Input::Delete => {
                self.is_deleted = true;
                self.group = Group { protocol: self.group.protocol, ..Group::default() };
                self.stored = None;
            }
        }
    }

    fn on_request(&mut self, reply_to: ReplyTo, request: &Request, out: &mut Outbox) -> Outcome {
        if self.is_deleted || self.host.map(Peer::Coordinator) != Some(reply_to.server.peer()) {
            return Err(ErrorCode::NotCoordinator);
        }
        match request {
            Request::JoinGroup { from, subscription, is_new } => {
                if self.group.protocol == GroupProtocol::Consumer && !self.group.members.is_empty() {
                    self.on_join_to_consumer_group(reply_to, from, subscription, *is_new, out)
                } else {
                    self.on_join(reply_to, from, subscription, *is_new, out)
                }
            }
            Request::SyncGroup { from, assignments } => self.on_sync(reply_to, from, assignments, out),
            Request::Heartbeat { from } => self.on_heartbeat(reply_to, from, out),
            Request::LeaveGroup { from } => self.on_leave(reply_to, from, out),
            Request::ConsumerGroupHeartbeat { from, subscription } => {
                self.on_consumer_group_heartbeat(reply_to, from, subscription, out)
            }
            Request::ShareGroupHeartbeat { from, subscription } => {
                self.on_share_group_heartbeat(reply_to, from, subscription, out)
            }
            Request::OffsetCommit { from, offsets } => self.on_commit(reply_to, from, offsets, out),
            Request::TxnOffsetCommit { from, offsets, producer } => {
                self.on_transactional_commit(reply_to, from, offsets, *producer, out);
                Ok(())
            }
            Request::OffsetFetch { parts } => self.on_offset_fetch(reply_to, parts, out),
            Request::Metadata { .. }
            | Request::FindCoordinator { .. }
            | Request::ListOffsets { .. }
            | Request::ShareFetch(_)
            | Request::ShareAcknowledge { .. } => {
                unreachable!("{} is for the cluster", request.api().name())
            }
        }
    }

    fn on_timer(&mut self, timer: CoordinatorTimer, out: &mut Outbox) {
        match timer {
            CoordinatorTimer::Session(member) => self.check_session(member, out),
            CoordinatorTimer::JoinPhase if self.host.is_some() => self.on_join_phase_timeout(out),
            CoordinatorTimer::JoinPhase => {}
            CoordinatorTimer::Write(end) => self.give_up_writes(end, ErrorCode::CoordinatorNotAvailable, out),
            CoordinatorTimer::ExpireOffsets if self.is_deleted || self.sharing.is_some() => {}
            CoordinatorTimer::ExpireOffsets => {
                self.expire_offsets(out);
                self.schedule_expiry(out);
            }
        }
    }

    fn on_notice(&mut self, notice: CoordinatorNotice, out: &mut Outbox) {
        match notice {
            CoordinatorNotice::Elected(broker) => self.load(broker, out),
            CoordinatorNotice::Resigned => self.unload(out),
            CoordinatorNotice::Crashed => {
                self.forget_requests();
                self.unload(out);
            }
            CoordinatorNotice::Appended { base } => self.on_appended(base, out),
            CoordinatorNotice::HighWatermark(offset) => self.on_high_watermark(offset, out),
            CoordinatorNotice::Truncated(end) => self.offsets.truncate(end),
            CoordinatorNotice::Topics(topics) => self.on_topics(topics),
            CoordinatorNotice::Verified { may_write } => self.on_verified(may_write, out),
            CoordinatorNotice::Marker { transaction, commits } => self.on_marker(transaction, commits, out),
            CoordinatorNotice::Amend(consumer, terms) => self.amend_subscription(consumer, &terms),
        }
    }

    fn on_topics(&mut self, topics: Rc<Topics>) {
        let old = std::mem::replace(&mut self.topics, topics);
        let mut subscribed = self.group.members.values().flat_map(|member| &member.terms().topics);
        self.group.partitions_changed |=
            subscribed.any(|&topic| old.partitions(topic).len() != self.topics.partitions(topic).len());
        self.offsets.forget_deleted(&self.topics);
    }

    /// Goes to a state, in the generation that the group now has.
    fn enter(&mut self, state: GroupState, out: &mut Outbox) {
        self.group.state = state;
        let generation = self.group.generation;
        if std::mem::replace(&mut self.reported, (state, generation)) != (state, generation) {
            self.note(GroupFact::Entered { state, generation }, out);
        }
    }

    fn note(&self, fact: GroupFact, out: &mut Outbox) {
        out.note(Fact::Group(self.id, fact));
    }

    fn set_timer(&self, at: Micros, timer: CoordinatorTimer, out: &mut Outbox) {
        out.set_timer(at, Timer::Coordinator(self.id, timer));
    }
}
