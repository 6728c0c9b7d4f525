//! `poll()`, and the deadlines and metadata that hang on it.

use super::asking::*;
use super::{Activity, Chunk, Consumer, ConsumerEvent, Gate, Purpose};
use crate::config::{Client, CommitStyle};
use crate::message::Arg;
use crate::model::{ConsumerId, World};
use crate::msg;
use crate::observer::output::Tone;

impl World {
    pub(super) fn poll_if_waiting(&mut self, id: ConsumerId) {
        if self.consumers[id].process.activity == Activity::Polling {
            self.poll(id);
        }
    }

    /// One pass through `poll()`. With nothing to return it stays inside, and the next event calls this again.
    pub(super) fn poll(&mut self, id: ConsumerId) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        process.activity = Activity::Polling;
        if process.closing {
            return self.close(id);
        }
        let modern = !config.is_classic();
        if !process.failed_async.is_empty() {
            self.run_commit_callbacks(id);
        }
        if !(if modern { self.tend_modern(id) } else { self.tend_classic(id) }) {
            return;
        }
        self.auto_commit_if_due(id);
        if self.consumers[id].process.lacks_positions {
            self.find_positions(id);
            if self.consumers[id].process.closing {
                return;
            }
        }
        self.collect(id);
        self.send_fetches(id);
        if !self.consumers[id].process.batch.is_empty() {
            self.leave_poll(id);
        }
    }

    /// Drains one partition's fetched records before the next's, up to `max.poll.records`.
    fn collect(&mut self, id: ConsumerId) {
        let mut room = self.consumers[id].config.max_poll_records;
        while room > 0 && !self.consumers[id].process.buffered.is_empty() {
            let Consumer { process, config, .. } = &mut self.consumers[id];
            let leaving = |part| {
                process.before_rejoin == Gate::Waiting && process.offered.as_ref().is_some_and(|o| !o.contains(part))
            };
            let Some((place, &part)) = process.buffered.iter().enumerate().find(|(_, part)| !leaving(part)) else {
                break;
            };
            let Some(holding) = process.holding_mut(part) else { break };
            let unread = holding.position.unwrap_or(holding.fetched)..holding.fetched;
            let mut offsets = self.cluster.partition(part).log.next_readable(unread, config.read_committed);
            offsets.end = offsets.end.min(offsets.start + room);
            room -= offsets.end - offsets.start;
            holding.position = Some(offsets.end);
            if config.stores_on_delivery && (!offsets.is_empty() || config.app.client == Client::Librdkafka) {
                holding.marked = Some(offsets.end);
            }
            holding.handed_at = Some(self.net.now);
            let epoch = holding.epoch;
            if offsets.end == holding.fetched {
                process.buffered.remove(place);
            }
            if !offsets.is_empty() {
                let chunk = Chunk { part, offsets, epoch, dead: false };
                process.batch.push_back(chunk.clone());
                self.report_reading(id, ReadFact::Handed(chunk));
            }
        }
    }

    fn leave_poll(&mut self, id: ConsumerId) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        (process.activity, process.left_poll_at) = (Activity::Working, self.net.now);
        let commits_first = config.app.commit == CommitStyle::Before;
        self.watch_poll_deadline(id);
        if !(commits_first && self.commit_all(id, Purpose::BeforeBatch)) {
            self.work(id);
        }
    }

    /// Keeps one timer, which looks again later if there has been a poll meanwhile.
    pub(super) fn watch_poll_deadline(&mut self, id: ConsumerId) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        let deadline = (process.left_poll_at + config.max_poll_interval).max(self.net.now);
        if config.app.client != Client::Sarama && process.poll_checked_at.is_none_or(|at| deadline < at) {
            process.poll_checked_at = Some(deadline);
            self.wake_at(id, deadline, ConsumerEvent::PollDeadline);
        }
    }

    pub(super) fn on_poll_deadline(&mut self, id: ConsumerId) {
        let Consumer { process, config, name, .. } = &mut self.consumers[id];
        let inside =
            matches!(process.activity, Activity::Polling | Activity::Committing(Purpose::Revoke | Purpose::Close));
        if process.poll_checked_at.take_if(|at| *at <= self.net.now).is_none()
            || inside
            || process.member.is_none()
            || process.lost
        {
            return;
        }
        if self.net.now < process.left_poll_at + config.max_poll_interval {
            return self.watch_poll_deadline(id);
        }
        // While a JoinGroup is out, the heartbeat thread that would notice is stopped.
        if process.standing == super::Standing::Joining && config.is_classic() && config.app.client == Client::Java {
            return;
        }
        let is_static = config.instance_id(name).is_some();
        let (interval, leaves) = (config.max_poll_interval, !config.is_classic() || !is_static);
        let key = if is_static { "event.poll_overdue_static" } else { "event.poll_overdue" };
        self.say_of(id, Tone::Trouble, msg!(key, interval = Arg::Duration(interval)));
        if leaves {
            self.leave(id);
        }
        self.drop_out(id, true, Reason::PollOverdue);
    }

    pub(super) fn on_metadata_due(&mut self, id: ConsumerId) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        if process.metadata_due <= self.net.now {
            process.metadata_due = self.net.now + config.metadata_max_age;
            let due = process.metadata_due;
            self.wake_at(id, due, ConsumerEvent::RefreshMetadata);
            self.refresh_metadata(id);
        }
    }

    /// Only the leader acts on what it learns.
    pub(in crate::model) fn refresh_metadata(&mut self, id: ConsumerId) {
        let counts = self.cluster.metadata().topics.clone();
        let process = &mut self.consumers[id].process;
        let outdated = |known: &mut Vec<(usize, u32)>| {
            known.iter().any(|&(topic, count)| counts.partitions(topic).len() as u32 != count)
        };
        let noticed = process.assigned_from.take_if(outdated).is_some();
        process.metadata = counts;
        if noticed {
            process.must_rejoin = true;
            self.say_of(id, Tone::Phase, msg!("event.noticed_partitions"));
            self.wake_at(id, self.net.now, ConsumerEvent::Poll);
        }
    }
}
