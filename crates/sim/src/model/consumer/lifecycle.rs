//! Starting, reconfiguring, freezing, closing and killing a consumer's process.

use super::asking::*;
use super::{Activity, Consumer, ConsumerEvent, Gate, Process, Purpose, Standing, Status};
use crate::config::{Client, CommitStyle, ConsumerConfig};
use crate::message::Arg;
use crate::model::net::{CoordinatorNotice, Notice, ProducerNotice};
use crate::model::{ConsumerId, GroupId, Life, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::random::Random;
use crate::scenario::plan::ConsumerOp;
use crate::time::Micros;
use std::rc::Rc;

/// Metadata, FindCoordinator, and the JoinGroup that only fetches a member id.
const ROUND_TRIPS_TO_CONNECT: u64 = 3;

impl World {
    pub(in crate::model) fn add_consumer(&mut self, group: GroupId, name: &str, config: Rc<ConsumerConfig>) {
        let id = self.consumers.len();
        self.consumers.push(Consumer {
            name: name.into(),
            group,
            terms: Rc::new(config.terms(name)),
            correlation: 0,
            config,
            status: Status::Stopped,
            process: Process::default(),
            removed: false,
            switching: false,
            next_config: None,
            restart_after: None,
            restarts_at: None,
            commit_fault: None,
            life: Life::default(),
            memberships: 0,
            // Not by group, so that two groups that differ in one setting get the same member ids.
            random: Random::new(self.plan.seed, "member", name),
        });
        self.groups[group].consumers.push(id);
        self.report_reading(id, ReadFact::Subscribed { is_new: true });
        self.start_consumer(id);
    }

    pub(in crate::model) fn operate_consumer(&mut self, id: ConsumerId, op: &ConsumerOp) {
        let consumer = &mut self.consumers[id];
        let (running, closing) = (consumer.is_running(), consumer.process.closing);
        match *op {
            _ if consumer.removed && !running => {}
            ConsumerOp::Configure(ref config) => self.configure_consumer(id, config.clone()),
            ConsumerOp::Restart(ref config, downtime) => {
                consumer.next_config = Some(config.clone());
                if running && !consumer.removed {
                    consumer.restart_after = Some(downtime);
                    self.stop_consumer(id);
                }
            }
            ConsumerOp::Stop if running => {
                (consumer.restart_after, consumer.switching) = (None, false);
                self.stop_consumer(id);
            }
            ConsumerOp::Crash if running => {
                (consumer.restart_after, consumer.switching) = (None, false);
                self.say_of(id, Tone::Action, msg!("event.crashed"));
                self.end_process(id, Status::Crashed, Reason::Crashed);
            }
            ConsumerOp::Stop | ConsumerOp::Crash if consumer.restarts_at.is_some() => {
                (consumer.restarts_at, consumer.life) = (None, consumer.life.next());
            }
            ConsumerOp::Start if !running => self.start_consumer(id),
            ConsumerOp::Start if closing => consumer.restart_after = Some(0),
            ConsumerOp::Freeze(length) if running => self.freeze(id, length),
            ConsumerOp::Disconnect { from: _from, length: _length } => {}
            ConsumerOp::Remove => {
                (consumer.removed, consumer.restart_after, consumer.switching) = (true, None, false);
                if running {
                    self.stop_consumer(id);
                }
            }
            _ => {
                let (group, message) = (consumer.group, msg!("event.no_change", name = &consumer.name));
                self.say(Some(group), Tone::Note, message);
            }
        }
    }

    pub(super) fn start_consumer(&mut self, id: ConsumerId) {
        if self.consumers[id].removed {
            return;
        }
        if let Some(config) = self.consumers[id].next_config.take() {
            self.set_config(id, config);
        }
        let metadata = self.cluster.metadata().topics.clone();
        let consumer = &mut self.consumers[id];
        (consumer.status, consumer.life, consumer.restarts_at) = (Status::Running, consumer.life.next(), None);
        let metadata_due = self.net.now + consumer.config.metadata_max_age;
        let (generation, held_generation, remembered) = (-1, -1, Claim::default());
        consumer.process = Process {
            must_rejoin: true,
            generation,
            held_generation,
            remembered,
            metadata,
            metadata_due,
            ..Process::default()
        };
        if !std::mem::take(&mut consumer.switching) {
            self.say_of(id, Tone::Action, msg!("event.started"));
        }
        self.wake_at(
            id,
            self.net.now + 2 * ROUND_TRIPS_TO_CONNECT * self.plan.cluster.latency,
            ConsumerEvent::Connected,
        );
        self.wake_at(id, metadata_due, ConsumerEvent::RefreshMetadata);
        self.schedule_auto_commit(id);
        self.start_output(id);
    }

    pub(super) fn on_connected(&mut self, id: ConsumerId) {
        if self.consumers[id].process.activity == Activity::Connecting {
            self.poll(id);
        }
    }

    fn set_config(&mut self, id: ConsumerId, config: Rc<ConsumerConfig>) -> Rc<ConsumerConfig> {
        let consumer = &mut self.consumers[id];
        let old = std::mem::replace(&mut consumer.config, config.clone());
        consumer.terms = Rc::new(config.terms(&consumer.name));
        if old.app.topics != config.app.topics {
            self.report_reading(id, ReadFact::Subscribed { is_new: false });
        }
        old
    }

    fn configure_consumer(&mut self, id: ConsumerId, config: Rc<ConsumerConfig>) {
        let consumer = &mut self.consumers[id];
        let (old, name) = (&consumer.config, &consumer.name);
        let holds_offsets = |config: &ConsumerConfig| {
            [CommitStyle::Transactional, CommitStyle::External].map(|style| config.app.commit == style)
        };
        // These are woven into a running client, so it is closed and another takes its place.
        let needs_new_client = (old.protocol, old.app.client, old.read_committed)
            != (config.protocol, config.app.client, config.read_committed)
            || old.instance_id(name) != config.instance_id(name)
            || (holds_offsets(old), old.app.output_topic, old.app.workers > 0)
                != (holds_offsets(&config), config.app.output_topic, config.app.workers > 0);
        // It has kept partitions through its JoinGroup, and an eager assignor would hand them to others regardless.
        let is_caught_joining = old.cooperative
            && !config.cooperative
            && matches!(consumer.process.standing, Standing::Joining | Standing::Syncing)
            && !consumer.process.holdings.is_empty();
        if consumer.is_running() && (needs_new_client || is_caught_joining || consumer.process.closing) {
            consumer.next_config = Some(config);
            if !consumer.process.closing {
                (consumer.switching, consumer.restart_after, consumer.process.closing) = (true, Some(0), true);
                self.close_if_waiting(id);
            }
            return;
        }
        consumer.next_config = None;
        self.settle_work(id);
        let old = self.set_config(id, config.clone());
        let (group, terms) = (self.consumers[id].group, self.consumers[id].terms.clone());
        self.net.notify(Notice::Coordinator(group, CoordinatorNotice::Amend(id, terms)));
        if !self.consumers[id].is_running() {
            return;
        }
        self.replan_work(id);
        self.schedule_auto_commit(id);
        if old.app.topics != config.app.topics || old.metadata_max_age != config.metadata_max_age {
            self.consumers[id].process.metadata_due = self.net.now;
            self.on_metadata_due(id);
        }
        // The coordinator learns a member's timeouts only from its JoinGroup.
        let membership =
            |c: &ConsumerConfig| (c.app.topics.clone(), c.assignors.clone(), c.session_timeout, c.heartbeat_interval);
        if membership(&old) != membership(&config) {
            let process = &mut self.consumers[id].process;
            if !process.holdings.is_empty() {
                process.remembered = Claim { parts: process.parts(), generation: process.held_generation };
            }
            process.must_rejoin = true;
            if !config.is_classic() {
                self.heartbeat_now(id);
            }
        }
        // Not at once: the other members are changed first.
        self.wake_at(id, self.net.now, ConsumerEvent::Poll);
    }

    fn freeze(&mut self, id: ConsumerId, length: Micros) {
        self.say_of(id, Tone::Action, msg!("event.frozen", length = Arg::Duration(length)));
        self.settle_work(id);
        let process = &mut self.consumers[id].process;
        let added = (self.net.now + length).saturating_sub(process.thaws_at.max(self.net.now));
        process.thaws_at = process.thaws_at.max(self.net.now + length);
        let thaws_at = process.thaws_at;
        let parts = process.parts();
        self.release_readers(id, parts, Reason::Frozen);
        self.wake_at(id, thaws_at, ConsumerEvent::Thaw);
        self.postpone_work(id, added);
    }

    pub(super) fn thaw(&mut self, id: ConsumerId) {
        let evicted = !self.is_in_group(id) && !self.consumers[id].process.holdings.is_empty();
        self.say_of(
            id,
            if evicted { Tone::Trouble } else { Tone::Note },
            msg!(if evicted { "event.zombie" } else { "event.thawed" }),
        );
        self.claim_partitions(id);
        match self.consumers[id].process.closing {
            true => self.close_if_waiting(id),
            false => self.poll_if_waiting(id),
        }
    }

    fn stop_consumer(&mut self, id: ConsumerId) {
        if !std::mem::replace(&mut self.consumers[id].process.closing, true) {
            self.say_of(id, Tone::Action, msg!("event.stopping"));
        }
        self.close_if_waiting(id);
    }

    /// An exception that `poll()` or a commit throws and that the application cannot recover from.
    pub(super) fn fail(&mut self, id: ConsumerId, exception: &'static str, why: Reason) {
        let consumer = &mut self.consumers[id];
        if consumer.process.failure.replace(exception).is_none() {
            consumer.process.closing = true;
            self.say_of(id, Tone::Trouble, msg!("event.failed", exception = exception, why = why));
            self.wake_at(id, self.net.now, ConsumerEvent::Poll);
        }
    }

    fn close_if_waiting(&mut self, id: ConsumerId) {
        let consumer = &self.consumers[id];
        if matches!(consumer.process.activity, Activity::Polling | Activity::Connecting)
            && consumer.frozen_until(self.net.now).is_none()
        {
            self.close(id);
        }
    }

    /// `close()`. It comes back here after each thing that it has to wait for.
    pub(super) fn close(&mut self, id: ConsumerId) {
        let Consumer { process, config, switching, name, .. } = &mut self.consumers[id];
        if !process.pool.is_idle() {
            process.activity = Activity::Draining;
            return;
        }
        let leaves = config.instance_id(name).is_none() || !config.is_classic() || *switching;
        let orderly = !process.lost && (!config.is_classic() || process.standing == Standing::Member);
        let java_auto = config.auto_commit && config.app.client == Client::Java;
        if std::mem::replace(&mut process.before_close, Gate::Passed) == Gate::Untried
            && java_auto
            && self.commit_all(id, Purpose::Close)
        {
            return;
        }
        let parts = self.consumers[id].process.parts();
        if orderly && !self.commit_before_revoking(id, &parts) {
            return;
        }
        self.give_up(id, &parts, if orderly { "event.on_revoked" } else { "event.on_lost" }, Reason::Stopped);
        let process = &self.consumers[id].process;
        let (status, is_member) = (process.failure.map_or(Status::Stopped, Status::Failed), process.member.is_some());
        if leaves && is_member {
            self.leave(id);
        }
        let consumer = &self.consumers[id];
        if status == Status::Stopped && !consumer.switching {
            let is_static = consumer.config.instance_id(&consumer.name).is_some();
            self.say_of(id, Tone::Note, msg!(if is_static { "event.closed_static" } else { "event.closed" }));
        }
        self.end_process(id, status, Reason::Stopped);
    }

    fn end_process(&mut self, id: ConsumerId, status: Status, why: Reason) {
        self.settle_work(id);
        let process = &self.consumers[id].process;
        let (in_hand, parts): (Vec<_>, _) = (process.in_hand().cloned().collect(), process.parts());
        in_hand.iter().for_each(|chunk| self.note_dropped(id, chunk, why));
        self.give_up(id, &parts, "", why);
        self.net.notify(Notice::Producer(id, ProducerNotice::Halt));
        let consumer = &mut self.consumers[id];
        (consumer.status, consumer.life, consumer.process) = (status, consumer.life.next(), Process::default());
        if let Some(downtime) = consumer.restart_after.take() {
            // The LeaveGroup has to be on its way before the next process's first request.
            let at = self.net.now + downtime.max(self.plan.cluster.latency + 1);
            consumer.restarts_at = Some(at);
            self.wake_at(id, at, ConsumerEvent::Restart);
        }
    }
}
