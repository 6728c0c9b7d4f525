//! A session: from `Setup`, through the claims, to `Cleanup` and the last commit. The application then calls `Consume`
//! again.

use super::TRIES;
use crate::model::consumer::{Consumer, Context, Standing};
use crate::model::facts::{Callback, ConsumerFact, Reason};
use crate::model::net::ConsumerTimer;
use crate::protocol::{ErrorCode, PartId};
use crate::time::{Micros, SECOND};

/// How long the application waits after `Consume` has returned an error.
const CONSUME_PAUSE: Micros = SECOND;
/// `Consumer.Group.Rebalance.Retry.Backoff`.
const REBALANCE_BACKOFF: Micros = 2 * SECOND;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Session {
    #[default]
    Absent,
    Open,
    /// Its context is cancelled, and it waits for its claims to return.
    Ending,
    /// `Cleanup` has run, and the last commit follows.
    CleanedUp,
}

impl Consumer {
    /// Whether the application's main thread may go on, to rejoin or to close.
    pub(in crate::model::consumer) fn tend_session(&mut self, cx: &mut Context) -> bool {
        let process = &self.process;
        let is_foreign = |part| !self.terms.topics.contains(&cx.records.topic_of(part));
        let starts_anew = process.must_rejoin
            && (!self.config.cooperative || process.holdings.iter().any(|holding| is_foreign(holding.part)));
        if process.closing || process.lost || starts_anew {
            self.end_session();
        }
        if matches!(self.process.session, Session::Absent | Session::Open) {
            return true;
        }
        let parts = self.process.parts();
        if self.process.session == Session::Ending {
            let is_in_join = matches!(self.process.standing, Standing::Joining | Standing::Syncing);
            if !self.close_claims(&parts, cx) || is_in_join {
                return false;
            }
            self.clean_up(&parts, starts_anew, cx);
        }
        if !self.commit_before_revoking(&parts, cx) {
            return false;
        }
        self.give_up(&parts, None, self.reason_for_release(), cx);
        let process = &mut self.process;
        process.session = Session::Absent;
        process.standing = Standing::Outside;
        process.offered = None;
        process.claims_due = None;
        process.must_rejoin = true;
        process.lost = false;
        if !process.closing {
            self.require_metadata(cx);
        }
        true
    }

    pub(in crate::model::consumer) fn reason_for_release(&self) -> Reason {
        match (self.process.closing, self.process.lost) {
            (true, _) => Reason::Stopped,
            (_, true) => Reason::Evicted,
            _ => Reason::Revoked,
        }
    }

    fn clean_up(&mut self, parts: &[PartId], is_for_rebalance: bool, cx: &mut Context) {
        self.process.session = Session::CleanedUp;
        match self.reason_for_release() {
            _ if parts.is_empty() => {}
            Reason::Evicted => self.note(ConsumerFact::Lost(parts.to_vec()), cx),
            Reason::Revoked if is_for_rebalance => self.note(ConsumerFact::Revoked(parts.to_vec()), cx),
            _ => {}
        }
        self.note_callback(Callback::Cleanup, parts, cx);
    }

    pub(in crate::model::consumer) fn end_session(&mut self) {
        if self.process.session == Session::Open {
            self.process.session = Session::Ending;
        }
    }

    pub(in crate::model::consumer) fn fail_session(&mut self, why: Reason, cx: &mut Context) {
        if self.process.session == Session::Open {
            self.note(ConsumerFact::SessionFailed(why), cx);
            self.end_session();
            self.poll_soon(cx);
        }
    }

    /// A rebalance has given it these, which may be none.
    pub(in crate::model::consumer) fn start_claims(&mut self, added: &[PartId], cx: &mut Context) {
        if std::mem::replace(&mut self.process.session, Session::Open) == Session::Absent {
            self.note_callback(Callback::Setup, added, cx);
            self.schedule_auto_commit(cx);
        } else if !added.is_empty() {
            self.note_callback(Callback::ClaimsStarted, added, cx);
        }
        self.schedule_heartbeat(cx.now(), cx);
    }

    /// In a cooperative rebalance. False until the revoked claims have returned.
    pub(in crate::model::consumer) fn revoke_claims(&mut self, parts: &[PartId], cx: &mut Context) -> bool {
        if parts.is_empty() || self.close_claims(parts, cx) {
            self.process.claims_due = None;
            return true;
        }
        match self.process.claims_due {
            Some(due) if due <= cx.now() => self.fail_session(Reason::ClaimOverdue, cx),
            Some(_) => {}
            None => {
                let due = cx.now() + self.config.max_poll_interval;
                self.process.claims_due = Some(due);
                self.wake_at(due, ConsumerTimer::Poll, cx);
            }
        }
        false
    }

    /// The heartbeat loop tries again, at once after a broken connection, and soon gives the session up.
    pub(in crate::model::consumer) fn on_session_heartbeat_failed(&mut self, error: ErrorCode, cx: &mut Context) {
        self.process.failures += 1;
        if self.process.failures >= TRIES {
            return self.fail_session(Reason::HeartbeatsFailed, cx);
        }
        self.schedule_heartbeat(
            cx.now() + if error == ErrorCode::NotCoordinator { self.config.retry_backoff } else { 0 },
            cx,
        );
    }

    /// When to join again after this error.
    pub(in crate::model::consumer) fn on_session_join_failed(&mut self, error: ErrorCode, cx: &mut Context) -> Micros {
        if matches!(
            error,
            ErrorCode::RebalanceInProgress | ErrorCode::NotCoordinator | ErrorCode::CoordinatorLoadInProgress
        ) {
            return cx.now() + REBALANCE_BACKOFF;
        }
        self.fail_session(Reason::Unreachable, cx);
        cx.now() + CONSUME_PAUSE
    }
}
