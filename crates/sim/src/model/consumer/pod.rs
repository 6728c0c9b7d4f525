//! What a deployment does to a consumer: it keeps one in reserve, replaces it, or kills one that is slow to stop.

use super::{Consumer, Context, Status};
use crate::model::facts::{ConsumerFact, Reason};
use crate::model::net::ConsumerTimer;
use crate::time::Micros;

/// Its place in its group's deployment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Replica,
    /// It is not needed, until an autoscaler or the scenario starts it.
    Spare,
    /// Its successor is on the way.
    Replaced,
    Removed,
}

impl Consumer {
    /// Starts once it has had this long to get ready.
    pub(super) fn launch(&mut self, startup: Micros, cx: &mut Context) {
        self.role = Role::Replica;
        self.start_at(cx.now() + startup, cx);
    }

    pub(super) fn leave_reserve(&mut self) {
        if self.is_spare() {
            self.role = Role::Replica;
        }
    }

    pub(super) fn start_at(&mut self, at: Micros, cx: &mut Context) {
        self.restarts_at = Some(at);
        self.wake_at(at, ConsumerTimer::Restart, cx);
    }

    pub(super) fn kill_after(&self, grace: Micros, cx: &mut Context) {
        if self.process.closing {
            self.wake_at(cx.now() + grace, ConsumerTimer::Kill, cx);
        }
    }

    /// A restart that was to follow its stop follows this instead.
    pub(super) fn kill(&mut self, cx: &mut Context) {
        self.note(ConsumerFact::Killed, cx);
        self.end_process(Status::Crashed, Reason::Killed, cx);
    }

    /// Whether an autoscaler may start and stop it.
    pub fn is_replica(&self) -> bool {
        matches!(self.role, Role::Replica | Role::Spare)
    }

    /// Whether it is running and has not been stopped for good, or is due to start.
    pub fn is_wanted(&self) -> bool {
        let is_due = self.restart_after.is_some() || self.restarts_at.is_some();
        !self.is_removed() && (is_due || (self.is_running() && !self.process.closing))
    }

    pub fn is_spare(&self) -> bool {
        self.role == Role::Spare
    }

    pub fn is_removed(&self) -> bool {
        self.role == Role::Removed
    }

    /// Whether it has no process, and its deployment no need of it.
    pub fn is_out_of_use(&self) -> bool {
        matches!(self.role, Role::Spare | Role::Removed) && !self.is_running()
    }

    /// Whether it has ever had a process.
    pub fn has_run(&self) -> bool {
        self.incarnation != Default::default()
    }
}
