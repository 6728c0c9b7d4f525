//! `enable.auto.commit`.

use super::client::Driver;
use super::standing::Gate;
use super::task::Thread;
use super::{Consumer, Context, Purpose, Standing};
use crate::model::net::{ConsumerTimer, backoff};
use crate::time::Micros;

impl Consumer {
    pub(super) fn auto_commits_from(&self, driver: Driver) -> bool {
        self.config.auto_commit && self.library().driver() == driver
    }

    pub(super) fn schedule_auto_commit(&mut self, cx: &mut Context) {
        if self.config.auto_commit {
            self.auto_commit_at(cx.now() + self.config.auto_commit_interval, cx);
        }
    }

    /// Java's timer starts again with each assignment.
    pub(super) fn restart_auto_commit(&mut self, cx: &mut Context) {
        if self.library().driver() == Driver::Poll {
            self.schedule_auto_commit(cx);
        }
    }

    pub(super) fn auto_commit_at(&mut self, at: Micros, cx: &mut Context) {
        self.process.auto_commit_at = at;
        self.wake_at(at, ConsumerTimer::AutoCommit, cx);
    }

    pub(super) fn on_auto_commit_due(&mut self, cx: &mut Context) {
        if self.library().driver() == Driver::Poll {
            self.poll_if_waiting(cx);
        } else if self.config.auto_commit && self.process.auto_commit_at <= cx.now() {
            let process = &self.process;
            let is_steady = process.offered.is_none() && !(self.config.is_classic() && process.must_rejoin);
            let holds_back = self.library().retries_auto_commits() && (!is_steady || self.is_auto_committing());
            if matches!(process.standing, Standing::Member | Standing::Standalone) && !holds_back {
                self.commit_all(Thread::Main, Purpose::Auto, cx);
            }
            self.schedule_next_auto_commit(cx);
        }
    }

    /// From inside `poll()`.
    #[inline]
    pub(super) fn auto_commit_if_due(&mut self, cx: &mut Context) {
        let process = &self.process;
        let is_classic = self.config.is_classic();
        let is_standalone = process.standing == Standing::Standalone;
        let is_settled =
            is_standalone || (process.standing == Standing::Member && !(is_classic && process.must_rejoin));
        if process.auto_commit_at > cx.now() || !is_settled || !self.auto_commits_from(Driver::Poll) {
            return;
        }
        // It tries no commit without a coordinator. Its heartbeats are looking for one.
        if !process.connection.is_open() && !is_standalone {
            return self.auto_commit_at(cx.now() + backoff(self.config.retry_backoff, 2), cx);
        }
        if is_classic || !self.is_auto_committing() {
            self.commit_all(Thread::Main, Purpose::Auto, cx);
        }
        self.schedule_next_auto_commit(cx);
    }

    /// False until the commit that `poll()` makes at this point has been answered.
    pub(super) fn auto_commit_before_rejoining(&mut self, cx: &mut Context) -> bool {
        if self.process.before_rejoin == Gate::Untried {
            let commits = self.auto_commits_from(Driver::Poll) && self.process.standing == Standing::Member;
            let waits = commits && self.commit_all(Thread::Main, Purpose::Rejoin, cx);
            self.process.before_rejoin = if waits { Gate::Waiting } else { Gate::Passed };
        }
        self.process.before_rejoin == Gate::Passed
    }
}
