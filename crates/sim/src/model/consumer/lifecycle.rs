//! Starting, reconfiguring, freezing, closing and killing a consumer's process.

use super::client::{Driver, Retrying};
use super::pod::Role;
use super::standing::Gate;
use super::task::Thread;
use super::{Activity, Consumer, Context, Process, Purpose, Standing, Status};
use crate::config::{CommitStyle, ConsumerConfig};
use crate::model::facts::{Callback, ConsumerFact, Departure, Exception, ReadFact, Reason};
use crate::model::net::{ConsumerTimer, CoordinatorNotice, Notice, ProducerNotice};
use crate::protocol::{Claim, IsolationLevel};
use crate::scenario::plan::ConsumerOp;
use crate::time::Micros;
use std::rc::Rc;

impl Consumer {
    pub(super) fn operate(&mut self, op: &ConsumerOp, cx: &mut Context) {
        let running = self.is_running();
        match *op {
            ConsumerOp::Configure(_) | ConsumerOp::Restart(..) | ConsumerOp::KillAfter(_) | ConsumerOp::Remove
                if self.is_removed() && !running => {}
            _ if self.is_removed() && !running => self.note(ConsumerFact::Unchanged, cx),
            ConsumerOp::Configure(ref config) => self.configure(config.clone(), cx),
            ConsumerOp::Restart(ref config, downtime) => {
                self.next_config = Some(config.clone());
                if running && self.role == Role::Replica {
                    self.restart_after = Some(downtime);
                    self.stop(cx);
                }
            }
            ConsumerOp::Stop if running => {
                self.cancel_restart();
                self.stop(cx);
            }
            ConsumerOp::Crash if running => {
                self.cancel_restart();
                self.note(ConsumerFact::Crashed, cx);
                self.end_process(Status::Crashed, Reason::Crashed, cx);
            }
            ConsumerOp::Stop | ConsumerOp::Crash if self.restarts_at.is_some() => {
                self.restarts_at = None;
                self.incarnation = self.incarnation.next();
            }
            ConsumerOp::Start if !running => self.start(cx),
            ConsumerOp::Start if self.process.closing => {
                self.restart_after = Some(0);
                self.leave_reserve();
            }
            ConsumerOp::KillAfter(grace) => self.kill_after(grace, cx),
            ConsumerOp::Freeze(length) if running => self.freeze(length, cx),
            ConsumerOp::Pause(selection) if running => self.pause(selection, cx),
            ConsumerOp::Resume(selection) if running => self.resume(selection, cx),
            ConsumerOp::Remove => {
                self.role = Role::Removed;
                self.cancel_restart();
                if running {
                    self.stop(cx);
                }
            }
            ConsumerOp::Stop
            | ConsumerOp::Crash
            | ConsumerOp::Start
            | ConsumerOp::Freeze(_)
            | ConsumerOp::Pause(_)
            | ConsumerOp::Resume(_) => {
                self.note(ConsumerFact::Unchanged, cx);
            }
            ConsumerOp::Disconnect { .. } => unreachable!("that is done to its network"),
        }
    }

    fn cancel_restart(&mut self) {
        self.restart_after = None;
        self.is_switching = false;
    }

    pub(super) fn start(&mut self, cx: &mut Context) {
        if self.is_removed() {
            return;
        }
        self.leave_reserve();
        if let Some(config) = self.next_config.take() {
            self.set_config(config, cx);
        }
        self.status = Status::Running;
        self.incarnation = self.incarnation.next();
        self.restarts_at = None;
        self.process = Process { must_rejoin: true, generation: -1, held_generation: -1, ..Process::default() };
        if !std::mem::take(&mut self.is_switching) {
            self.note(ConsumerFact::Started, cx);
        }
        // Not at once: the scenario may go on to seat it.
        self.wake_at(cx.now(), ConsumerTimer::Bootstrap, cx);
        self.schedule_auto_commit(cx);
        if self.config.commit == CommitStyle::Transactional {
            self.start_output(cx);
        }
    }

    pub(super) fn bootstrap(&mut self, cx: &mut Context) {
        if self.process.standing == Standing::Outside {
            self.require_metadata(cx);
            self.find_coordinator(cx);
        }
        self.poll_if_waiting(cx);
    }

    fn set_config(&mut self, config: Rc<ConsumerConfig>, cx: &mut Context) -> Rc<ConsumerConfig> {
        let mut terms = config.terms(&self.name);
        if config.app.pattern().is_some() {
            terms.topics.clone_from(&self.terms.topics);
        }
        self.terms = Rc::new(terms);
        let old = std::mem::replace(&mut self.config, config);
        if (&old.app.source, &old.app.topics) != (&self.config.app.source, &self.config.app.topics) {
            self.report(ReadFact::Subscribed { is_new: false }, cx);
        }
        old
    }

    /// Some settings are woven into a running client, so it is closed and another takes its place.
    fn needs_new_client(&self, new: &ConsumerConfig) -> bool {
        let woven = |config: &ConsumerConfig| {
            let app = &config.app;
            let holds_offsets = [CommitStyle::Transactional, CommitStyle::External].map(|style| app.commit == style);
            let isolation = config.isolation == IsolationLevel::ReadCommitted && config.share.is_none();
            (config.protocol, isolation, app.client, holds_offsets, app.output_topic, app.workers > 0)
        };
        // It has kept partitions through its JoinGroup, and an eager assignor would hand them to others regardless.
        let is_caught_joining = self.config.cooperative
            && !new.cooperative
            && matches!(self.process.standing, Standing::Joining | Standing::Syncing)
            && !self.process.holdings.is_empty();
        let modes = |config: &ConsumerConfig| config.share.as_ref().map(|share| (share.acknowledgement, share.acquire));
        woven(&self.config) != woven(new)
            || modes(&self.config) != modes(new)
            || self.config.instance_id(&self.name) != new.instance_id(&self.name)
            || ([&*self.config, new].iter().any(|c| c.app.is_standalone()) && self.config.app.source != new.app.source)
            || is_caught_joining
    }

    fn configure(&mut self, config: Rc<ConsumerConfig>, cx: &mut Context) {
        if self.is_running() && (self.process.closing || self.needs_new_client(&config)) {
            self.next_config = Some(config);
            if !std::mem::replace(&mut self.process.closing, true) {
                self.is_switching = true;
                self.restart_after = Some(0);
                self.close_if_waiting(cx);
            }
            return;
        }
        self.next_config = None;
        self.settle_work(cx);
        let old = self.set_config(config.clone(), cx);
        cx.out.notify(Notice::Coordinator(self.group, CoordinatorNotice::Amend(self.id, self.terms.clone())));
        if !self.is_running() {
            return;
        }
        self.replan_work(cx);
        self.schedule_auto_commit(cx);
        if old.app.renew != config.app.renew {
            self.schedule_renewal(cx);
        }
        if old.app.source != config.app.source {
            self.match_pattern(cx);
        }
        if (&old.app.source, &old.app.topics) != (&config.app.source, &config.app.topics)
            || old.metadata_max_age != config.metadata_max_age
        {
            self.require_metadata(cx);
        }
        // The coordinator learns a member's timeouts only from its JoinGroup.
        let membership =
            |c: &ConsumerConfig| (c.app.topics.clone(), c.assignors.clone(), c.session_timeout, c.heartbeat_interval);
        if membership(&old) != membership(&config) && !config.app.is_standalone() {
            let process = &mut self.process;
            if !process.holdings.is_empty() {
                process.remembered = Claim { parts: process.parts(), generation: process.held_generation };
            }
            self.announce_subscription(cx);
        }
        // Not at once: the other members are changed first.
        self.poll_soon(cx);
    }

    fn freeze(&mut self, length: Micros, cx: &mut Context) {
        self.note(ConsumerFact::Frozen(length), cx);
        self.settle_work(cx);
        let process = &mut self.process;
        let added = (cx.now() + length).saturating_sub(process.thaws_at.max(cx.now()));
        process.thaws_at = process.thaws_at.max(cx.now() + length);
        process.connection.postpone(added);
        self.report(ReadFact::Released { parts: self.process.parts(), reason: Reason::Frozen }, cx);
        self.wake_at(self.process.thaws_at, ConsumerTimer::Thaw, cx);
        self.postpone_work(added, cx);
    }

    pub(super) fn thaw(&mut self, cx: &mut Context) {
        let member = self.process.believed_member();
        let holds_any = !self.process.holdings.is_empty();
        self.note(ConsumerFact::Thawed { member, holds_any }, cx);
        self.report_retained(cx);
        if self.process.closing {
            self.close_if_waiting(cx);
        } else if !self.process.metadata.was_never_sought() {
            // One that froze as it started has yet to bootstrap, which ends in its first `poll()`.
            self.poll_if_waiting(cx);
        }
    }

    fn stop(&mut self, cx: &mut Context) {
        if !std::mem::replace(&mut self.process.closing, true) {
            self.note(ConsumerFact::Stopping, cx);
        }
        self.close_if_waiting(cx);
    }

    /// An exception that `poll()` or a commit throws and that the application cannot recover from.
    pub(super) fn fail(&mut self, exception: Exception, why: Reason, cx: &mut Context) {
        if self.process.failure.replace(exception).is_none() {
            self.process.closing = true;
            self.note(ConsumerFact::Failed(exception, why), cx);
            self.poll_soon(cx);
        }
    }

    fn close_if_waiting(&mut self, cx: &mut Context) {
        let is_waiting = match self.process.main.activity {
            Activity::Polling | Activity::Connecting => true,
            // Spring's sleep between tries ends with its container.
            Activity::BackingOff(_) => self.library().retrying() == Retrying::AfterPoll,
            _ => false,
        };
        if is_waiting && self.frozen_until(cx.now()).is_none() {
            self.poll(cx);
        }
    }

    /// `close()`. It comes back here after each thing that it has to wait for.
    pub(super) fn close(&mut self, cx: &mut Context) {
        if self.shares() {
            return self.close_share(cx);
        }
        if !self.process.pool.is_idle() {
            self.process.main.activity = Activity::Draining;
            return;
        }
        let is_untried = std::mem::replace(&mut self.process.before_close, Gate::Passed) == Gate::Untried;
        if is_untried && self.auto_commits_from(Driver::Poll) && self.commit_all(Thread::Main, Purpose::Close, cx) {
            return;
        }
        let is_classic = self.config.is_classic();
        let is_orderly = !self.process.lost
            && (!is_classic || matches!(self.process.standing, Standing::Member | Standing::Standalone));
        let parts = self.process.parts();
        if is_orderly && !self.commit_before_revoking(&parts, cx) {
            return;
        }
        let is_told = is_orderly || self.process.failure.is_none() || self.library().tells_listener_everything();
        let callback = is_told.then_some(if is_orderly { Callback::Revoked } else { Callback::Lost });
        self.give_up(&parts, callback, Reason::Stopped, cx);
        let is_static = self.terms.instance_id.is_some();
        let is_heard = (is_static && is_classic && !self.is_switching) || self.leave(cx);
        let status = self.process.failure.map_or(Status::Stopped, Status::Failed);
        if status == Status::Stopped && !self.is_switching {
            let departure = match (is_static, is_heard) {
                _ if self.config.app.is_standalone() => Departure::NeverJoined,
                (true, _) => Departure::KeptPlace,
                (false, true) => Departure::Left,
                (false, false) => Departure::Unannounced,
            };
            self.note(ConsumerFact::Closed(departure), cx);
        }
        self.end_process(status, Reason::Stopped, cx);
    }

    pub(super) fn end_process(&mut self, status: Status, why: Reason, cx: &mut Context) {
        self.settle_work(cx);
        self.process.in_hand().for_each(|chunk| self.report_dropped(chunk, why, cx));
        self.process.paused.clear();
        self.give_up(&self.process.parts(), None, why, cx);
        cx.out.notify(Notice::Producer(self.id, ProducerNotice::Halt));
        self.hang_up(cx);
        self.status = status;
        self.incarnation = self.incarnation.next();
        self.process = Process::default();
        if let Some(downtime) = self.restart_after.take() {
            // The LeaveGroup has to be on its way before the next process's first request.
            self.start_at(cx.now() + downtime.max(cx.out.latency + 1), cx);
        }
    }
}
