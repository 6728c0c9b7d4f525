//! What a consumer is doing, and why, in a few words.

use super::{ConsumerId, GroupId, GroupState, Health};
use crate::message::{Arg, Message};
use crate::model::consumer::{Activity, Consumer, Session, Standing, Status, Task};
use crate::model::coordinator::Member;
use crate::model::facts::Reason;
use crate::msg;
use crate::protocol::{Cut, Offset, PartId};
use crate::run::Simulation;
use crate::time::Micros;

impl Simulation {
    pub(super) fn status_of(
        &self,
        id: ConsumerId,
        member: Option<&Member>,
        waiting_for: &[String],
    ) -> (Health, Message) {
        let consumer = &self.consumers[id];
        let until = |time: u64| Arg::Duration(time.saturating_sub(self.now()));
        match consumer.status() {
            Status::Running => match consumer.frozen_until(self.now()) {
                Some(thaw) => (Health::Unwell, msg!("status.frozen", time = until(thaw))),
                None => self.running_status(id, member, waiting_for),
            },
            Status::Failed(exception) => (
                Health::Crashed,
                msg!("format.value", value = exception.name(consumer.config().app.client, Reason::Unknown)),
            ),
            Status::Crashed => (Health::Crashed, msg!("status.crashed")),
            Status::Stopped if !consumer.has_run() => (Health::Stopped, msg!("status.starting")),
            Status::Stopped if consumer.restarts_at().is_some() => (Health::Stopped, msg!("status.restarting")),
            Status::Stopped => (Health::Stopped, msg!("status.stopped")),
        }
    }

    /// None while it waits for records.
    fn busy_status(&self, consumer: &Consumer, evicted: bool, awaited: bool) -> Option<(Health, Message)> {
        let process = consumer.process();
        let is_busy = |task: &&Task| !matches!(task.activity, Activity::Polling | Activity::Returned);
        let claims = process.tasks().skip(1).filter(is_busy).count();
        let mut busy: Vec<&Task> = process.tasks().filter(is_busy).collect();
        busy.sort_by_key(|task| !matches!(task.activity, Activity::BackingOff(_)));
        let task = busy.first().copied().unwrap_or(&process.main);
        let current = task.batch.front().or(process.pool.chunks().next());
        let record =
            |key| current.map(|chunk| msg!(key, partition = self.label(chunk.part), offset = chunk.offsets.start));
        let holds_up = awaited && (process.must_rejoin || process.offered.is_some()) && consumer.config().is_classic();
        let closing = process.closing_claims().count();
        // Otherwise a card would flash between working and failing at every try of an outage.
        let is_doomed = task.activity == Activity::Working
            && self.groups[consumer.group()].database.down_until(self.now()).is_some()
            && self.retried_record(consumer).is_some();
        let status = match task.activity {
            Activity::Connecting => return Some((Health::Rebalancing, msg!("status.connecting"))),
            _ if evicted && claims > 1 => return Some((Health::Unwell, msg!("status.zombie_claims", count = claims))),
            Activity::Working if evicted => return Some((Health::Unwell, record("status.zombie")?)),
            activity if matches!(activity, Activity::BackingOff(_)) || is_doomed => {
                let (part, offset) = self.retried_record(consumer)?;
                return Some((Health::Unwell, msg!("status.retrying", partition = self.label(part), offset = offset)));
            }
            _ if closing > 0 => msg!("status.claims_closing", count = closing),
            _ if claims > 1 => msg!("status.claims", count = claims),
            Activity::Working if process.closing => record("status.closing")?,
            Activity::Working if holds_up && !consumer.has_claims() => record("status.holding_up")?,
            Activity::Working => record("status.processing")?,
            Activity::Committing(_) if consumer.shares() => msg!("status.acknowledging"),
            Activity::Committing(_) => msg!("status.committing"),
            Activity::Writing => msg!("status.writing"),
            Activity::Draining | Activity::Polling | Activity::Returned if current.is_some() => {
                msg!(
                    "status.workers",
                    count = process.pool.chunks().map(|c| c.offsets.end - c.offsets.start).sum::<u64>()
                )
            }
            _ if process.session == Session::Ending => {
                return Some((Health::Rebalancing, msg!("status.session_ending")));
            }
            _ => return None,
        };
        Some((if evicted { Health::Unwell } else { Health::Active }, status))
    }

    /// A failed record that it is between two tries of, or trying again.
    pub(super) fn retried_record(&self, consumer: &Consumer) -> Option<(PartId, Offset)> {
        let process = consumer.process();
        let is_next = |&&(part, offset): &&(PartId, Offset)| {
            let mut in_hand = process.tasks().flat_map(|task| task.batch.iter()).filter(|chunk| chunk.part == part);
            in_hand.next().map(|chunk| chunk.offsets.start).or_else(|| process.holding(part)?.position) == Some(offset)
        };
        process.failed.keys().find(is_next).copied()
    }

    fn running_status(&self, id: ConsumerId, member: Option<&Member>, waiting_for: &[String]) -> (Health, Message) {
        let consumer = &self.consumers[id];
        let process = consumer.process();
        let group = &self.groups[consumer.group()];
        let is_standalone = consumer.config().app.is_standalone();
        let evicted = !is_standalone && (process.lost || (member.is_none() && !process.holdings.is_empty()));
        let awaited = waiting_for.iter().any(|name| name == consumer.name());
        if let Some(busy) = self.busy_status(consumer, evicted, awaited) {
            return busy;
        }
        if evicted && !process.lost {
            return (Health::Unwell, msg!("status.unaware"));
        }
        let is_hindered = |&(from, _): &(Cut, Micros)| {
            from != Cut::Coordinator || !matches!(process.standing, Standing::Member | Standing::Standalone)
        };
        if let Some((_, until)) = self.cut_of(id).filter(is_hindered) {
            return (Health::Unwell, msg!("status.cut_off", time = Arg::Duration(until - self.now())));
        }
        if let Some(exception) = process.refused {
            let name = exception.name(consumer.config().app.client, Reason::Unknown);
            return (Health::Unwell, msg!("format.value", value = name));
        }
        let paused: Vec<PartId> = process.paused.iter().copied().filter(|&p| process.holding(p).is_some()).collect();
        let missing = consumer.missing_topic().filter(|_| consumer.has_claims() || process.holdings.is_empty());
        let awaits_release =
            !consumer.shares() && member.is_some_and(|member| member.assigned().len() < member.target().len());
        let rebalancing = match process.standing {
            Standing::Standalone => None,
            Standing::Outside if is_standalone => Some(msg!("status.connecting")),
            Standing::Outside if missing.is_some() || consumer.matches_nothing() => None,
            Standing::Outside | Standing::Joining if self.cluster.live_leader(group.home).is_none() => {
                Some(msg!("status.no_coordinator"))
            }
            Standing::Joining if !waiting_for.is_empty() && !awaited && consumer.config().is_classic() => {
                Some(msg!("status.waiting_for", who = waiting_for.to_vec()))
            }
            Standing::Outside | Standing::Joining => Some(msg!("status.joining")),
            Standing::Syncing => Some(msg!("status.syncing")),
            Standing::Member if awaits_release && !waiting_for.is_empty() => {
                Some(msg!("status.awaiting_release", who = waiting_for.to_vec()))
            }
            Standing::Member if awaits_release => Some(msg!("status.awaiting_heartbeat")),
            Standing::Member if process.holdings.is_empty() && member.is_some_and(|m| !m.assigned().is_empty()) => {
                Some(msg!("status.syncing"))
            }
            Standing::Member
                if process.holdings.is_empty()
                    && (group.described().state() != GroupState::Stable
                        || (consumer.shares() && missing.is_none())) =>
            {
                Some(msg!("status.awaiting_heartbeat"))
            }
            Standing::Member => None,
        };
        match (rebalancing, self.retried_record(consumer), missing) {
            (Some(status), ..) => (Health::Rebalancing, status),
            (_, Some((part, offset)), _) => {
                (Health::Unwell, msg!("status.retrying", partition = self.label(part), offset = offset))
            }
            (.., Some(topic)) if process.holdings.is_empty() => {
                (Health::Idle, msg!("status.missing_topic", topic = &self.cluster.topic(topic).name))
            }
            _ if consumer.matches_nothing() => (Health::Idle, msg!("status.no_match")),
            _ if !paused.is_empty() => (Health::Idle, msg!("status.paused", partitions = self.labels(&paused))),
            _ if process.holdings.is_empty() && self.awaits_second_round(consumer.group()) => {
                (Health::Rebalancing, msg!("status.second_round"))
            }
            _ if process.holdings.is_empty() => (Health::Idle, msg!("status.idle")),
            _ if process.holdings.iter().any(|h| self.cluster.live_leader(h.part).is_none()) => {
                (Health::Idle, msg!("status.no_leader"))
            }
            _ if consumer.shares() => (Health::Active, msg!("status.awaiting_records")),
            _ if process.holdings.iter().any(|h| h.position.is_none()) => {
                (Health::Active, msg!("status.finding_offsets"))
            }
            _ => (Health::Active, msg!("status.caught_up")),
        }
    }

    fn awaits_second_round(&self, group: GroupId) -> bool {
        let mut consumers = self.groups[group].consumers.iter().map(|&id| &self.consumers[id]);
        consumers.any(|consumer| consumer.config().cooperative && consumer.process().offered.is_some())
    }
}
