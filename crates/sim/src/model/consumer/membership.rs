//! What both group protocols share on the member's side: who it is, its heartbeats, and leaving or being put out.

use super::connection::Connection;
use super::standing::Gate;
use super::{Consumer, Context, Seat, Standing};
use crate::hash::java_hash_after;
use crate::model::facts::{ReadFact, Reason};
use crate::model::net::{ConsumerTimer, backoff};
use crate::protocol::{Assignor, Claim, MemberId, Membership, Request, Subscription};
use crate::time::Micros;
use std::rc::Rc;

impl Consumer {
    pub(super) fn membership(&self) -> Membership {
        Membership {
            member: self.process.member.unwrap_or(MemberId { consumer: self.id, serial: 0 }),
            member_id: self.process.member_text.clone(),
            instance_id: self.terms.instance_id.clone(),
            generation: self.process.generation,
        }
    }

    /// Unless it has one.
    pub(super) fn draw_member_id(&mut self) {
        if self.process.member.is_none() {
            self.memberships += 1;
            self.process.member = Some(MemberId { consumer: self.id, serial: self.memberships });
            let prefix = self.config.member_prefix(&self.name);
            let suffix = format!("-{}", self.random.uuid());
            self.process.member_text = format!("{prefix}{suffix}").into();
            self.process.member_hash = java_hash_after(self.hashes.java(prefix), &suffix);
        }
    }

    /// What it tells the coordinator about itself.
    pub(super) fn subscription(&self) -> Rc<Subscription> {
        let owned = Claim { parts: self.process.parts(), generation: self.process.generation };
        self.subscription_owning(owned)
    }

    fn subscription_owning(&self, owned: Claim) -> Rc<Subscription> {
        let member_id = self.process.member_text.clone();
        let remembered = self.process.remembered.clone();
        Rc::new(Subscription {
            member_id,
            member_hash: self.process.member_hash,
            terms: self.terms.clone(),
            owned,
            remembered,
        })
    }

    pub(super) fn take_seat(&mut self, seat: Seat, cx: &mut Context) {
        self.draw_member_id();
        self.learn(seat.metadata, cx);
        let watched = seat.leads.or(self.library().followers_watch_partitions().then_some(&[]));
        let topics =
            watched.filter(|_| self.config.is_classic()).map(|theirs| theirs.iter().chain(&self.terms.topics).copied());
        self.process.assigned_from = topics.map(|topics| self.partition_counts(topics));
        let process = &mut self.process;
        process.connection = Connection::to(seat.coordinator);
        process.standing = Standing::Member;
        process.generation = 1;
        process.admitted = true;
        process.must_rejoin = false;
        process.offered = Some(seat.parts.to_vec());
        process.uses_sticky = self.config.assignors.first() == Some(&Assignor::Sticky);
        process.heard_at = cx.now();
        self.shift_heartbeats(0, cx);
        let next = self.next_heartbeat(cx);
        self.schedule_heartbeat(next, cx);
    }

    /// What a seated member told its coordinator when it joined.
    pub(in crate::model) fn seated_as(&self) -> (MemberId, Rc<Subscription>) {
        (self.membership().member, self.subscription_owning(Claim::default()))
    }

    pub(super) fn schedule_heartbeat(&mut self, at: Micros, cx: &mut Context) {
        self.process.heartbeat_at = at;
        self.wake_at(at, ConsumerTimer::Heartbeat, cx);
    }

    pub(super) fn on_heartbeat_due(&mut self, cx: &mut Context) {
        if self.process.heartbeat_at > cx.now() {
            return;
        }
        if self.config.is_classic() { self.send_heartbeat(cx) } else { self.send_consumer_group_heartbeat(cx) }
    }

    /// When to try the coordinator again.
    pub(super) fn back_off(&mut self, cx: &Context) -> Micros {
        self.process.failures += 1;
        cx.now() + backoff(self.config.retry_backoff, self.process.failures - 1)
    }

    /// Has `poll()` try again after a pause.
    pub(super) fn retry_later(&mut self, cx: &mut Context) {
        if self.process.retry_at <= cx.now() {
            self.process.retry_at = self.back_off(cx);
            self.wake_at(self.process.retry_at, ConsumerTimer::Poll, cx);
        }
    }

    /// False if the coordinator goes untold, since a client does not look for it in order to leave.
    pub(super) fn leave(&mut self, cx: &mut Context) -> bool {
        if self.process.member.is_none() {
            return true;
        }
        if !self.process.connection.is_open() {
            return false;
        }
        let mut from = self.membership();
        let request = if self.config.is_classic() {
            Request::LeaveGroup { from }
        } else {
            let stays = from.instance_id.is_some() && !self.is_switching;
            from.generation = if stays { Membership::STEP_AWAY } else { Membership::LEAVE };
            self.epoch_heartbeat(from)
        };
        self.ask_coordinator(request, None, cx);
        true
    }

    /// It is out of the group. The application hears of that at its next `poll()`.
    pub(super) fn drop_out(&mut self, reason: Reason, cx: &mut Context) {
        let process = &mut self.process;
        process.standing = Standing::Outside;
        process.generation = -1;
        process.lost = true;
        process.must_rejoin = true;
        process.offered = None;
        process.unread_join = None;
        process.unassigned_join = None;
        process.assigned_from = None;
        process.before_rejoin = Gate::Untried;
        process.awaits_heartbeat = false;
        self.report(ReadFact::Released { parts: self.process.parts(), reason }, cx);
        self.send_commits_behind_join(cx);
    }

    /// The same, and it will come back under a new member id.
    pub(super) fn drop_out_and_forget_id(&mut self, reason: Reason, cx: &mut Context) {
        self.process.member = None;
        self.process.admitted = false;
        self.drop_out(reason, cx);
    }
}
