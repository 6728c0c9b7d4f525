//! A classic member's heartbeats, and what it makes of their silence.

use super::client::Silence;
use super::{Consumer, Context, Standing};
use crate::model::facts::{ConsumerFact, Reason};
use crate::protocol::{Api, ErrorCode, Request};

impl Consumer {
    pub(super) fn send_heartbeat(&mut self, cx: &mut Context) {
        if !matches!(self.process.standing, Standing::Member | Standing::Syncing) {
            return;
        }
        let silence = self.library().silence();
        let next = self.next_heartbeat(cx);
        let silent_at = self.process.heard_at + self.config.session_timeout;
        match silence {
            Silence::EndsMembership if silent_at <= cx.now() => return self.time_out_session(cx),
            Silence::EndsMembership => self.schedule_heartbeat(next.min(silent_at), cx),
            Silence::EndsConnection | Silence::Unnoticed => self.schedule_heartbeat(next, cx),
        }
        if silence == Silence::EndsConnection && silent_at <= cx.now() {
            self.give_up_on_coordinator(cx);
            self.poll_soon(cx);
        }
        let connection = &self.process.connection;
        let is_due = match silence {
            Silence::EndsConnection => !connection.has_unsent(Api::Heartbeat),
            Silence::EndsMembership => !connection.awaits(Api::Heartbeat),
            Silence::Unnoticed => !connection.awaits(Api::Heartbeat) && self.process.standing == Standing::Member,
        };
        if is_due && matches!(self.process.standing, Standing::Member | Standing::Syncing) {
            self.ask_coordinator(Request::Heartbeat { from: self.membership() }, None, cx);
        }
    }

    /// It takes itself to have been put out, without having been told.
    fn time_out_session(&mut self, cx: &mut Context) {
        self.note(ConsumerFact::SessionTimedOut(self.config.session_timeout), cx);
        self.drop_out_and_forget_id(Reason::Evicted, cx);
        self.poll_soon(cx);
    }

    pub(super) fn on_heartbeat_answer(&mut self, generation: i32, outcome: Result<(), ErrorCode>, cx: &mut Context) {
        let is_answered = !outcome.is_err_and(ErrorCode::is_retriable);
        if is_answered {
            self.process.heard_at = cx.now();
            self.process.failures = 0;
        }
        match outcome {
            Err(error) if is_answered && self.is_classic_member_in(generation) => self.on_membership_error(error, cx),
            Err(error) if self.is_classic_member_in(generation) && self.has_claims() => {
                self.on_session_heartbeat_failed(error, cx);
            }
            Err(_) if self.is_classic_member_in(generation) => {
                let at = self.back_off(cx);
                self.schedule_heartbeat(at, cx);
            }
            _ => {}
        }
    }
}
