//! Requests to the coordinator, and their answers.

use super::{Commit, ConsumerEvent};
use crate::model::World;
pub(super) use crate::model::facts::{Fact, GroupFact, Positioning, ReadFact, Reason};
use crate::model::net::{Address, Envelope, Message};
pub(super) use crate::protocol::{
    Applicant, Claim, ErrorCode, Joined, MemberId, PartitionOffset, Request, Round, Subscription,
};
use crate::protocol::{ConsumerId, CorrelationId, Membership, Response};
use std::rc::Rc;

pub(super) const UNAVAILABLE: ErrorCode = ErrorCode::CoordinatorNotAvailable;

#[derive(Clone)]
pub(super) struct InFlight {
    correlation: CorrelationId,
    serial: u32,
    generation: i32,
    commit: Option<Commit>,
}

impl World {
    pub(super) fn report_reading(&mut self, id: ConsumerId, fact: ReadFact) {
        self.net.note(Fact::Reading(id, fact));
    }

    pub(super) fn believed_member(&self, id: ConsumerId) -> Option<MemberId> {
        let process = &self.consumers[id].process;
        process.member.filter(|_| !process.lost)
    }

    pub(super) fn release_readers(&mut self, id: ConsumerId, parts: Vec<usize>, reason: Reason) {
        self.report_reading(id, ReadFact::Released { parts, reason });
    }

    pub(super) fn from(&self, id: ConsumerId) -> Membership {
        let consumer = &self.consumers[id];
        Membership {
            member: consumer.process.member.unwrap_or(MemberId { consumer: id, serial: 0 }),
            member_id: consumer.process.member_text.clone(),
            instance_id: consumer.terms.instance_id.clone(),
            generation: consumer.process.generation,
        }
    }

    pub(super) fn leave(&mut self, id: ConsumerId) {
        let (mut from, consumer) = (self.from(id), &self.consumers[id]);
        if consumer.config.is_classic() {
            return self.ask_in_line(id, Request::LeaveGroup { from }, None);
        }
        let stays = from.instance_id.is_some() && !consumer.switching;
        from.generation = if stays { Membership::STEP_AWAY } else { Membership::LEAVE };
        let subscription = self.subscription(id);
        self.ask_in_line(id, Request::ConsumerGroupHeartbeat { from, subscription }, None);
    }

    pub(super) fn ask(&mut self, id: ConsumerId, request: Request) {
        self.post(id, request, None, 0);
    }

    /// Sends behind any commit that is held up, since one connection keeps their order.
    pub(super) fn ask_in_line(&mut self, id: ConsumerId, request: Request, commit: Option<Commit>) {
        self.post(id, request, commit, self.consumers[id].process.stalled_until);
    }

    fn post(&mut self, id: ConsumerId, request: Request, commit: Option<Commit>, not_before: u64) {
        let consumer = &mut self.consumers[id];
        consumer.correlation += 1;
        let (correlation, process) = (consumer.correlation, &mut consumer.process);
        let serial = process.member.map_or(0, |member| member.serial);
        process.in_flight.push(InFlight { correlation, serial, generation: process.generation, commit });
        let broker = self.cluster.partition(self.groups[consumer.group].home).leader.unwrap_or(0);
        let envelope = Envelope {
            from: Address::Consumer(id, consumer.life),
            to: Address::Coordinator(consumer.group, broker),
            message: Message::Request(correlation, Rc::new(request)),
        };
        self.net.send_at(not_before.max(self.net.now + self.net.latency), envelope);
    }

    pub(super) fn on_response(&mut self, id: ConsumerId, correlation: CorrelationId, response: &Response) {
        use crate::protocol::Api;
        let process = &mut self.consumers[id].process;
        let place = process.in_flight.iter().position(|asked| asked.correlation == correlation);
        let asked = process.in_flight.remove(place.expect("every request is answered once"));
        let is_current = process.member.is_some_and(|member| member.serial == asked.serial);
        let error = response.error().map(|error| if error.is_retriable() { UNAVAILABLE } else { error });
        let outcome = error.map_or(Ok(()), Err);
        if let Some(commit) = asked.commit {
            return self.on_commit_reply(id, commit, outcome, is_current);
        }
        match (response, response.api(), error) {
            (Response::OffsetFetch(offsets), ..) => self.on_offsets(id, is_current.then_some(offsets)),
            (_, Api::OffsetFetch, _) => self.on_offsets(id, None),
            _ if !is_current => return,
            (Response::JoinGroup(joined), ..) => self.on_join_reply(id, Ok(joined.clone())),
            (Response::SyncGroup(parts), ..) => self.on_sync_reply(id, Ok(parts.clone())),
            (Response::ConsumerGroupHeartbeat { epoch, assignment }, ..) => {
                self.on_reconcile_reply(id, Ok((*epoch, assignment.clone())));
            }
            (_, Api::Heartbeat, _) => self.on_heartbeat_reply(id, asked.generation, outcome),
            (_, Api::JoinGroup, Some(error)) => self.on_join_reply(id, Err(error)),
            (_, Api::SyncGroup, Some(error)) => self.on_sync_reply(id, Err(error)),
            (_, Api::ConsumerGroupHeartbeat, Some(error)) => self.on_reconcile_reply(id, Err(error)),
            _ => unreachable!("{response:?} was not asked for"),
        }
        self.poll_if_waiting(id);
    }

    pub(super) fn refuse_commit(&mut self, id: ConsumerId, at: u64, commit: Commit, error: ErrorCode) {
        self.wake_at(id, at, ConsumerEvent::CommitRefused(Box::new(commit), error));
    }
}
