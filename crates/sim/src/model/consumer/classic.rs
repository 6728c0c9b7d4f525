//! A member's side of the classic protocol. Heartbeats run in the background; rejoining happens only in `poll()`.

use super::asking::*;
use super::{Activity, Consumer, ConsumerEvent, Gate, Purpose, Standing};
use crate::assign::Assignor;
use crate::config::Client;
use crate::model::{ConsumerId, GroupId, PartId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::time::Micros;
use std::collections::BTreeSet;
use std::rc::Rc;

impl World {
    /// Whether `poll()` may go on to hand over records.
    pub(super) fn tend_classic(&mut self, id: ConsumerId) -> bool {
        if self.consumers[id].process.unread_join.is_some() {
            self.read_join_reply(id);
        }
        if self.consumers[id].process.lost {
            self.lose_everything(id);
        }
        if self.consumers[id].process.offered.is_some() && !self.accept_assignment(id) {
            return false;
        }
        let Consumer { process, config, .. } = &mut self.consumers[id];
        if !process.must_rejoin || matches!(process.standing, Standing::Joining | Standing::Syncing) {
            return true;
        }
        let config = config.clone();
        if !self.auto_commit_before_rejoining(id) || self.net.now < self.consumers[id].process.retry_at {
            return config.cooperative;
        }
        let mut leaving = self.consumers[id].process.parts();
        leaving.retain(|&part| !config.cooperative || !config.app.topics.contains(&self.cluster.partition(part).topic));
        if !self.commit_before_revoking(id, &leaving) {
            return false;
        }
        let generation = self.consumers[id].process.generation;
        if leaving.is_empty() && !config.cooperative && generation >= 0 && config.app.client == Client::Java {
            // An eager member's listener is called even when it holds nothing.
            self.say_of(id, Tone::Detail, msg!("event.on_revoked", partitions = self.labels(&[])));
        }
        self.revoke(id, &leaving);
        let subscription = self.subscription(id);
        let process = &mut self.consumers[id].process;
        (process.standing, process.must_rejoin, process.before_rejoin) = (Standing::Joining, false, Gate::Untried);
        let is_new = !process.admitted;
        self.ask(id, Request::JoinGroup { from: self.from(id), subscription, is_new });
        true
    }

    /// False until the commit that the Java client makes at this point has been answered.
    pub(super) fn auto_commit_before_rejoining(&mut self, id: ConsumerId) -> bool {
        let Consumer { process, config, .. } = &self.consumers[id];
        if process.before_rejoin == Gate::Untried {
            let commits =
                config.auto_commit && config.app.client == Client::Java && process.standing == Standing::Member;
            let waits = commits && self.commit_all(id, Purpose::Rejoin);
            self.consumers[id].process.before_rejoin = if waits { Gate::Waiting } else { Gate::Passed };
        }
        self.consumers[id].process.before_rejoin == Gate::Passed
    }

    /// False while the revocation callback is committing.
    fn accept_assignment(&mut self, id: ConsumerId) -> bool {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        let is_foreign = |&part: &PartId| !config.app.topics.contains(&self.cluster.partition(part).topic);
        // An assignment made for an earlier subscription is turned down, without a callback.
        if process.before_revoke == Gate::Untried
            && process.offered.take_if(|parts| parts.iter().any(is_foreign)).is_some()
        {
            process.must_rejoin = true;
            return true;
        }
        let Some(revoked) = self.adopt_offer(id) else { return false };
        let process = &mut self.consumers[id].process;
        // Giving something up calls for the second round at once.
        process.must_rejoin |= revoked;
        if process.uses_sticky {
            process.remembered = Claim { parts: process.parts(), generation: process.generation };
        }
        self.schedule_auto_commit(id);
        true
    }

    /// Runs the callbacks for an offered assignment, and says whether anything was revoked.
    pub(super) fn adopt_offer(&mut self, id: ConsumerId) -> Option<bool> {
        let process = &self.consumers[id].process;
        let offered = process.offered.clone().unwrap_or_default();
        let leaving: Vec<PartId> =
            process.parts().into_iter().filter(|part| offered.binary_search(part).is_err()).collect();
        if !self.commit_before_revoking(id, &leaving) {
            return None;
        }
        self.revoke(id, &leaving);
        self.take(id, &offered);
        self.claim_partitions(id);
        let process = &mut self.consumers[id].process;
        (process.offered, process.held_generation) = (None, process.generation);
        Some(!leaving.is_empty())
    }

    /// What it tells the coordinator about itself, under a new member id if it has none.
    pub(super) fn subscription(&mut self, id: ConsumerId) -> Rc<Subscription> {
        let Consumer { process, config, name, memberships, random, terms, .. } = &mut self.consumers[id];
        let instance = config.instance_id(name);
        if process.member.is_none() {
            *memberships += 1;
            process.member = Some(MemberId { consumer: id, serial: *memberships });
            process.member_text = format!("{}-{}", instance.unwrap_or(name), random.uuid()).into();
        }
        Rc::new(Subscription {
            member_id: process.member_text.clone(),
            terms: terms.clone(),
            owned: Claim { parts: process.parts(), generation: process.generation },
            remembered: process.remembered.clone(),
        })
    }

    pub(super) fn on_join_reply(&mut self, id: ConsumerId, outcome: Result<Joined, ErrorCode>) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        match outcome {
            _ if process.standing != Standing::Joining => {}
            Ok(joined) => {
                process.unread_join = Some(joined);
                // Java's heartbeat thread is stopped, so the answer waits until the application uses the network.
                if config.app.client != Client::Java || matches!(process.activity, Activity::Committing(_)) {
                    self.read_join_reply(id);
                }
            }
            Err(error) => self.on_rebalance_error(id, error),
        }
    }

    pub(super) fn read_join_reply(&mut self, id: ConsumerId) {
        let Some(joined) = self.consumers[id].process.unread_join.take() else { return };
        let Consumer { process, config, .. } = &mut self.consumers[id];
        (process.standing, process.generation, process.admitted) = (Standing::Syncing, joined.generation, true);
        (process.uses_sticky, process.assigned_from, process.failures) = (joined.assignor == Assignor::Sticky, None, 0);
        let (interval, mut assignments) = (config.heartbeat_interval, Vec::new());
        if let members @ [_, ..] = &joined.members[..] {
            let topics: BTreeSet<_> =
                members.iter().flat_map(|(_, member)| member.terms.topics.iter().copied()).collect();
            let assignor = match (joined.assignor, config.app.client) {
                (Assignor::RoundRobin, Client::Sarama) => Assignor::SaramaRoundRobin,
                (assignor, _) => assignor,
            };
            // Its metadata covers only its own topics, so anyone else's force a refresh.
            if topics.iter().any(|topic| !config.app.topics.contains(topic) || *topic >= process.metadata.list.len()) {
                self.refresh_metadata(id);
            }
            let counts = self.consumers[id].process.metadata.clone();
            self.consumers[id].process.assigned_from =
                Some(topics.into_iter().map(|topic| (topic, counts.partitions(topic).len() as u32)).collect());
            let applicant = |(id, member): &(MemberId, Rc<Subscription>)| {
                let claim =
                    if joined.assignor == Assignor::Sticky { member.remembered.clone() } else { member.owned.clone() };
                Applicant { consumer: id.consumer, subscription: member.clone(), claim }
            };
            if !joined.skip_assignment {
                let round = Round {
                    generation: joined.generation,
                    assignor,
                    members: members.iter().map(applicant).collect(),
                    topics: counts,
                };
                let parts = round.assign();
                self.net.note(Fact::Group(self.consumers[id].group, GroupFact::Assigned(Rc::new(round))));
                assignments = members.iter().map(|(member, _)| *member).zip(parts).collect();
            }
        }
        self.ask(id, Request::SyncGroup { from: self.from(id), assignments });
        self.schedule_heartbeat(id, self.net.now + interval);
        self.consumers[id].process.heard_at = self.net.now;
    }

    pub(super) fn on_sync_reply(&mut self, id: ConsumerId, outcome: Result<Vec<PartId>, ErrorCode>) {
        let process = &mut self.consumers[id].process;
        match outcome {
            _ if process.standing != Standing::Syncing => {}
            Ok(parts) => (process.standing, process.offered) = (Standing::Member, Some(parts)),
            Err(error) => self.on_rebalance_error(id, error),
        }
    }

    fn on_rebalance_error(&mut self, id: ConsumerId, error: ErrorCode) {
        let process = &mut self.consumers[id].process;
        (process.standing, process.must_rejoin, process.before_rejoin) = (Standing::Outside, true, Gate::Passed);
        match error {
            UNAVAILABLE => self.retry_later(id),
            ErrorCode::InconsistentGroupProtocol => {
                self.fail(id, "InconsistentGroupProtocolException", Reason::NoCommonAssignor)
            }
            error => self.on_membership_error(id, error),
        }
    }

    /// What any answer from the coordinator can say about this member's place in the group.
    pub(super) fn on_membership_error(&mut self, id: ConsumerId, error: ErrorCode) {
        match error {
            ErrorCode::RebalanceInProgress => self.consumers[id].process.must_rejoin = true,
            ErrorCode::IllegalGeneration => self.drop_out(id, false, Reason::Evicted),
            ErrorCode::UnknownMemberId => self.drop_out(id, true, Reason::Evicted),
            ErrorCode::FencedInstanceId => {
                self.drop_out(id, true, Reason::Replaced);
                self.fail(id, "FencedInstanceIdException", Reason::Replaced);
            }
            _ => {}
        }
    }

    /// It is out of the group. The application hears of that at its next `poll()`.
    pub(super) fn drop_out(&mut self, id: ConsumerId, forgets_id: bool, why: Reason) {
        let process = &mut self.consumers[id].process;
        (process.standing, process.generation, process.lost, process.must_rejoin) = (Standing::Outside, -1, true, true);
        (process.offered, process.unread_join, process.assigned_from) = (None, None, None);
        (process.before_rejoin, process.awaits_heartbeat) = (Gate::Untried, false);
        if forgets_id {
            (process.member, process.admitted) = (None, false);
        }
        let parts = process.parts();
        self.release_readers(id, parts, why);
    }

    pub(super) fn schedule_heartbeat(&mut self, id: ConsumerId, at: Micros) {
        self.consumers[id].process.heartbeat_at = at;
        self.wake_at(id, at, ConsumerEvent::Heartbeat);
    }

    pub(super) fn on_heartbeat_due(&mut self, id: ConsumerId) {
        let Consumer { process, config, .. } = &self.consumers[id];
        if process.heartbeat_at > self.net.now {
            return;
        }
        if !config.is_classic() {
            self.heartbeat_now(id);
        } else if matches!(process.standing, Standing::Member | Standing::Syncing) {
            self.schedule_heartbeat(id, self.net.now + config.heartbeat_interval);
            self.ask(id, Request::Heartbeat { from: self.from(id) });
        }
    }

    pub(super) fn on_heartbeat_reply(&mut self, id: ConsumerId, generation: i32, outcome: Result<(), ErrorCode>) {
        let process = &mut self.consumers[id].process;
        if generation != process.generation || process.standing != Standing::Member {
            return;
        }
        if outcome == Err(UNAVAILABLE) {
            let at = self.back_off(id);
            return self.schedule_heartbeat(id, at);
        }
        (process.heard_at, process.failures) = (self.net.now, 0);
        if let Err(error) = outcome {
            self.on_membership_error(id, error);
        }
    }

    /// `enforceRebalance()`, called by the first member that can.
    pub(in crate::model) fn enforce_rebalance(&mut self, group: GroupId) {
        let is_able = |&id: &ConsumerId| {
            let consumer = &self.consumers[id];
            consumer.process.standing == Standing::Member
                && consumer.config.is_classic()
                && consumer.frozen_until(self.net.now).is_none()
        };
        match self.groups[group].consumers.iter().copied().find(is_able) {
            Some(id) => {
                self.say_of(id, Tone::Action, msg!("event.rebalance_requested"));
                self.consumers[id].process.must_rejoin = true;
                self.poll_if_waiting(id);
            }
            None => self.net.note(Fact::Group(group, GroupFact::RebalanceRefused)),
        }
    }

    /// Makes it a member that was there before the run began.
    pub(in crate::model) fn take_seat(
        &mut self,
        id: ConsumerId,
        parts: &[PartId],
        leads: bool,
    ) -> (MemberId, Rc<Subscription>) {
        let subscription = self.subscription(id);
        let Consumer { process, config, memberships, group, .. } = &mut self.consumers[id];
        (process.standing, process.generation, process.admitted, process.must_rejoin) =
            (Standing::Member, 1, true, false);
        (process.offered, process.uses_sticky) =
            (Some(parts.to_vec()), config.assignors.first() == Some(&Assignor::Sticky));
        let known = self.groups[*group]
            .config
            .app
            .topics
            .iter()
            .chain(&config.app.topics)
            .map(|&topic| (topic, process.metadata.partitions(topic).len() as u32));
        (process.assigned_from, process.heard_at) = (leads.then(|| known.collect()), self.net.now);
        let (seat, interval) =
            ((MemberId { consumer: id, serial: *memberships }, subscription), config.heartbeat_interval);
        self.schedule_heartbeat(id, self.net.now + interval);
        self.wake_at(id, self.net.now, ConsumerEvent::Connected);
        seat
    }
}
