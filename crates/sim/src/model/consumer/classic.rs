//! A member's side of the classic protocol. Its callbacks, and with Java the whole rejoining, wait for `poll()`.

use super::client::{Driver, Session};
use super::standing::Gate;
use super::{Activity, Consumer, Context, Purpose, Standing};
use crate::assign::{Applicant, Round};
use crate::model::facts::{Callback, ConsumerFact, Exception, Fact, GroupFact, Reason};
use crate::model::net::ConsumerTimer;
use crate::protocol::{Assignor, Claim, ErrorCode, Joined, MemberId, PartId, Request, Subscription, TopicId};
use std::collections::BTreeSet;
use std::rc::Rc;

fn subscribed_topics(joined: &Joined) -> BTreeSet<TopicId> {
    joined.members.iter().flat_map(|(_, member)| member.terms.topics.iter().copied()).collect()
}

impl Consumer {
    /// Whether `poll()` may go on to hand over records.
    #[inline]
    pub(super) fn tend_classic(&mut self, cx: &mut Context) -> bool {
        if self.process.unread_join.is_some() {
            self.read_join_answer(cx);
        }
        if self.process.lost {
            self.lose_everything(cx);
        }
        if self.process.offered.is_some() && !self.accept_assignment(cx) {
            return false;
        }
        !self.process.must_rejoin
            || matches!(self.process.standing, Standing::Joining | Standing::Syncing)
            || self.rejoin(cx)
    }

    /// A cooperative member that has nothing to tell the application need not wait for it.
    pub(super) fn rejoin_in_background(&mut self, cx: &mut Context) {
        let process = &self.process;
        let is_due = process.must_rejoin && process.standing == Standing::Member && process.offered.is_none();
        let is_wanted = |part| self.terms.topics.contains(&cx.records.topic_of(part));
        if is_due
            && self.config.is_classic()
            && self.config.cooperative
            && !matches!(process.main.activity, Activity::Committing(Purpose::Revoke | Purpose::Close))
            && process.holdings.iter().all(|holding| is_wanted(holding.part))
        {
            self.rejoin(cx);
        }
    }

    fn rejoin(&mut self, cx: &mut Context) -> bool {
        let config = self.config.clone();
        let is_backing_off = cx.now() < self.process.retry_at;
        // `Consume` fails for as long as one of its topics is unknown.
        if self.has_claims() && self.process.session == Session::Absent && self.missing_topic().is_some() {
            return true;
        }
        if !self.library().joins_without_topics() && self.process.generation < 0 && !self.knows_any_topic() {
            return true;
        }
        if !self.process.connection.is_open() || self.process.metadata.is_required() {
            if !is_backing_off {
                self.find_coordinator(cx);
            }
            return true;
        }
        if !self.auto_commit_before_rejoining(cx) || is_backing_off {
            return config.cooperative;
        }
        let mut leaving = self.process.parts();
        leaving.retain(|&part| !config.cooperative || !self.terms.topics.contains(&cx.records.topic_of(part)));
        if !self.commit_before_revoking(&leaving, cx) {
            return false;
        }
        let was_member = self.process.generation >= 0;
        if leaving.is_empty() && !config.cooperative && was_member && self.library().revokes_nothing_aloud() {
            self.note(ConsumerFact::Callback(Callback::Revoked, Vec::new()), cx);
        }
        self.revoke(&leaving, cx);
        self.process.standing = Standing::Joining;
        self.process.must_rejoin = false;
        self.process.before_rejoin = Gate::Untried;
        self.join(cx);
        true
    }

    fn join(&mut self, cx: &mut Context) {
        self.draw_member_id();
        let from = self.membership();
        let subscription = self.subscription();
        let is_new = !self.process.admitted;
        self.ask_coordinator(Request::JoinGroup { from, subscription, is_new }, None, cx);
    }

    pub(super) fn on_joined(&mut self, joined: Joined, cx: &mut Context) {
        if self.process.standing != Standing::Joining {
            return;
        }
        self.process.unread_join = Some(joined);
        // With no thread of its own, the client reads the answer only when the application uses the network.
        if self.library().driver() == Driver::Background
            || matches!(self.process.main.activity, Activity::Committing(_))
        {
            self.read_join_answer(cx);
        }
    }

    pub(super) fn read_join_answer(&mut self, cx: &mut Context) {
        let process = &mut self.process;
        let Some(joined) = process.unread_join.take() else { return };
        process.standing = Standing::Syncing;
        process.generation = joined.generation;
        process.admitted = true;
        process.refused = None;
        process.uses_sticky = joined.assignor == Assignor::Sticky;
        process.assigned_from = None;
        process.failures = 0;
        process.heard_at = cx.now();
        self.send_commits_behind_join(cx);
        // Its metadata covers only its own topics.
        let topics = subscribed_topics(&joined);
        let refreshes = self.library().refreshes_before_assigning();
        if topics.iter().any(|topic| refreshes || !self.terms.topics.contains(topic)) {
            self.require_metadata(cx);
        }
        if !topics.is_empty() && self.process.metadata.is_required() {
            self.process.unassigned_join = Some(joined);
        } else {
            self.sync(&joined, cx);
        }
        self.schedule_heartbeat(cx.now() + self.config.heartbeat_interval, cx);
        self.shift_heartbeats(self.config.heartbeat_interval, cx);
    }

    pub(super) fn sync(&mut self, joined: &Joined, cx: &mut Context) {
        let leads = !joined.members.is_empty();
        let watched = if leads { subscribed_topics(joined) } else { self.terms.topics.iter().copied().collect() };
        let watches = leads || self.library().followers_watch_partitions();
        self.process.assigned_from = watches.then(|| self.partition_counts(watched.into_iter()));
        let assignments = if leads && !joined.skip_assignment { self.assign(joined, cx) } else { Vec::new() };
        self.ask_coordinator(Request::SyncGroup { from: self.membership(), assignments }, None, cx);
    }

    fn assign(&self, joined: &Joined, cx: &mut Context) -> Vec<(MemberId, Vec<PartId>)> {
        let applicant = |(id, member): &(MemberId, Rc<Subscription>)| {
            let claim = if joined.assignor == Assignor::Sticky { &member.remembered } else { &member.owned };
            Applicant { consumer: id.consumer, subscription: member.clone(), claim: claim.clone() }
        };
        let round = Round {
            generation: joined.generation,
            assignor: self.library().assignor(joined.assignor),
            members: joined.members.iter().map(applicant).collect(),
            topics: self.process.metadata.latest.topics.clone(),
        };
        let parts = round.assign();
        cx.out.note(Fact::Group(self.group, GroupFact::Assigned(Rc::new(round))));
        joined.members.iter().map(|(member, _)| *member).zip(parts).collect()
    }

    pub(super) fn on_synced(&mut self, parts: Vec<PartId>, cx: &mut Context) {
        if self.process.standing == Standing::Syncing {
            self.process.standing = Standing::Member;
            self.process.offered = Some(parts);
            self.process.heard_at = cx.now();
            self.send_commits_behind_join(cx);
            self.notice_partitions(cx);
            // Java asks over and over while it joins with a pattern, so its next refresh counts from here.
            if self.config.app.pattern().is_some() {
                self.doubt_metadata(cx);
            }
        }
    }

    /// False while the revocation callback is committing.
    fn accept_assignment(&mut self, cx: &mut Context) -> bool {
        let is_foreign = |&part: &PartId| !self.terms.topics.contains(&cx.records.topic_of(part));
        // An assignment made for an earlier subscription is turned down, without a callback.
        if self.process.before_revoke == Gate::Untried
            && self.process.offered.take_if(|parts| parts.iter().any(is_foreign)).is_some()
        {
            self.process.must_rejoin = true;
            return true;
        }
        let Some(has_revoked) = self.adopt_offer(cx) else { return false };
        let process = &mut self.process;
        // Giving something up calls for the second round at once.
        process.must_rejoin |= has_revoked;
        if process.uses_sticky {
            process.remembered = Claim { parts: process.parts(), generation: process.generation };
        }
        self.restart_auto_commit(cx);
        true
    }

    /// A JoinGroup or a SyncGroup has failed.
    pub(super) fn on_rebalance_error(&mut self, error: ErrorCode, cx: &mut Context) {
        if error == ErrorCode::MemberIdRequired {
            self.process.admitted = true;
            return self.join(cx);
        }
        self.process.standing = Standing::Outside;
        self.process.must_rejoin = true;
        self.process.before_rejoin = Gate::Passed;
        match error {
            _ if error.is_retriable() => self.retry_join(error, cx),
            ErrorCode::RebalanceInProgress if self.has_claims() => self.retry_join(error, cx),
            ErrorCode::GroupMaxSizeReached => self.on_refused(Exception::GroupMaxSizeReached, Reason::GroupFull, cx),
            ErrorCode::InconsistentGroupProtocol => {
                self.on_refused(Exception::InconsistentGroupProtocol, Reason::NoCommonAssignor, cx);
            }
            _ => self.on_membership_error(error, cx),
        }
        self.send_commits_behind_join(cx);
    }

    /// The group will not have it.
    fn on_refused(&mut self, exception: Exception, why: Reason, cx: &mut Context) {
        let Some(wait) = self.library().wait_after_refusal() else { return self.fail(exception, why, cx) };
        if self.process.refused.replace(exception) != Some(exception) {
            self.note(ConsumerFact::Refused(exception, why), cx);
        }
        // The group goes on without it, so whatever it has kept through its JoinGroup is lost.
        if !self.process.holdings.is_empty() {
            self.drop_out(Reason::Evicted, cx);
        }
        self.process.retry_at = cx.now() + wait;
        self.wake_at(self.process.retry_at, ConsumerTimer::Poll, cx);
    }

    pub(super) fn retry_join(&mut self, error: ErrorCode, cx: &mut Context) {
        if !self.has_claims() {
            return self.retry_later(cx);
        }
        self.process.retry_at = self.on_session_join_failed(error, cx);
        self.wake_at(self.process.retry_at, ConsumerTimer::Poll, cx);
    }

    /// What any answer from the coordinator can say about this member's place in the group.
    pub(super) fn on_membership_error(&mut self, error: ErrorCode, cx: &mut Context) {
        match error {
            ErrorCode::RebalanceInProgress => self.process.must_rejoin = true,
            ErrorCode::IllegalGeneration => self.drop_out(Reason::Evicted, cx),
            ErrorCode::UnknownMemberId => self.drop_out_and_forget_id(Reason::Evicted, cx),
            // Only the next `Consume` returns the error, when its JoinGroup is fenced too.
            ErrorCode::FencedInstanceId if self.has_claims() && self.process.standing == Standing::Member => {
                self.fail_session(Reason::Replaced, cx);
            }
            ErrorCode::FencedInstanceId => {
                self.drop_out_and_forget_id(Reason::Replaced, cx);
                self.fail(Exception::FencedInstanceId, Reason::Replaced, cx);
            }
            _ => debug_assert!(error.is_retriable(), "{error:?} is not for a classic member"),
        }
    }

    pub(super) fn is_classic_member_in(&self, generation: i32) -> bool {
        self.config.is_classic() && self.process.generation == generation && self.process.standing == Standing::Member
    }

    pub(super) fn enforce_rebalance(&mut self, cx: &mut Context) {
        self.note(ConsumerFact::RebalanceRequested, cx);
        self.end_session();
        self.process.must_rejoin = true;
        self.poll_if_waiting(cx);
    }
}
