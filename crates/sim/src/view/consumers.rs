//! What each consumer is doing, and why.

use super::{ConsumerId, GroupId, GroupState, Seat};
use crate::config::Client;
use crate::message::{Arg, Message};
use crate::model::World;
use crate::model::consumer::{Activity, Purpose, Standing, Status};
use crate::model::group::{Member, MemberId};
use crate::msg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Active,
    Idle,
    Rebalancing,
    /// Running, but frozen or thrown out.
    Unwell,
    Crashed,
    Stopped,
}

/// The line of its poll loop that a consumer is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopLine {
    Poll,
    Process,
    Commit,
    Revoke,
    Close,
    Nowhere,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConsumerView {
    pub seat: Seat,
    pub name: String,
    pub running: bool,
    pub health: Health,
    pub status: Message,
    pub partitions: Vec<String>,
    pub leads: bool,
    pub is_static: bool,
    pub member_id: Option<String>,
    /// Under KIP-848.
    pub epoch: Option<i32>,
    /// Hundredths of the session timeout and of the poll interval that remain.
    pub session_left: Option<u8>,
    pub poll_left: Option<u8>,
    pub line: LoopLine,
}

impl World {
    /// Its latest membership, as the coordinator has it.
    pub(super) fn membership(&self, consumer: ConsumerId) -> Option<(&MemberId, &Member)> {
        let range = MemberId { consumer, serial: 0 }..=MemberId { consumer, serial: u32::MAX };
        self.groups[self.consumers[consumer].group].roll.members.range(range).next_back()
    }

    /// The members that a rebalance is waiting for.
    pub(super) fn stragglers(&self, group: GroupId) -> Vec<String> {
        let roll = &self.groups[group].roll;
        let is_late = |member: &Member| match roll.state {
            GroupState::PreparingRebalance => member.awaiting.is_none(),
            GroupState::Reconciling => {
                member.revoking.is_some() || member.assigned.iter().any(|p| !member.target.contains(p))
            }
            _ => false,
        };
        roll.members
            .iter()
            .filter(|(_, member)| is_late(member))
            .map(|(id, _)| self.consumers[id.consumer].name.clone())
            .collect()
    }

    pub(super) fn consumer_view(&self, id: ConsumerId, waiting_for: &[String]) -> ConsumerView {
        let consumer = &self.consumers[id];
        let (process, config, roll) = (&consumer.process, &consumer.config, &self.groups[consumer.group].roll);
        let membership = self.membership(id);
        let member = membership.map(|(_, member)| member);
        let hundredths =
            |until: u64, of: u64| (until.saturating_sub(self.now).saturating_mul(100) / of.max(1)).min(100) as u8;
        let outside_poll = !matches!(process.activity, Activity::Polling | Activity::Connecting);
        let (health, status) = self.status_of(id, member, waiting_for);
        let parts = if consumer.is_running() {
            process.parts()
        } else {
            member.map(|m| m.assigned.clone()).unwrap_or_default()
        };
        ConsumerView {
            seat: self.seat_of(id),
            name: consumer.name.clone(),
            running: consumer.is_running(),
            health,
            status,
            partitions: self.labels(&parts),
            leads: membership.is_some_and(|(id, _)| roll.leader == Some(*id)),
            is_static: config.instance_id(&consumer.name).is_some(),
            member_id: member.map(|member| member.subscription.text.to_string()),
            epoch: member.filter(|_| roll.modern).map(|member| member.epoch),
            session_left: member
                .map(|m| if m.awaiting.is_some() { 100 } else { hundredths(m.expires_at, m.config().session_timeout) }),
            poll_left: (consumer.is_running() && config.app.client != Client::Sarama).then(|| {
                if outside_poll {
                    hundredths(process.left_poll_at + config.max_poll_interval, config.max_poll_interval)
                } else {
                    100
                }
            }),
            line: match process.activity {
                _ if !consumer.is_running() => LoopLine::Nowhere,
                Activity::Connecting | Activity::Polling => LoopLine::Poll,
                Activity::Working => LoopLine::Process,
                Activity::Committing(Purpose::Revoke) => LoopLine::Revoke,
                Activity::Committing(Purpose::Close) | Activity::Draining => LoopLine::Close,
                Activity::Committing(_) | Activity::Writing => LoopLine::Commit,
            },
        }
    }

    fn status_of(&self, id: ConsumerId, member: Option<&Member>, waiting_for: &[String]) -> (Health, Message) {
        let consumer = &self.consumers[id];
        let until = |time: u64| Arg::Duration(time.saturating_sub(self.now));
        let expiring = member.filter(|member| member.awaiting.is_none()).map(|member| until(member.expires_at));
        match (consumer.status, expiring) {
            (Status::Running, _) => match consumer.frozen_until(self.now) {
                Some(thaw) => (Health::Unwell, msg!("status.frozen", time = until(thaw))),
                None => self.running_status(id, member, waiting_for),
            },
            (Status::Failed(exception), _) => (Health::Crashed, msg!("format.value", value = exception)),
            (Status::Crashed, Some(time)) => (Health::Crashed, msg!("status.crashed_expiring", time = time)),
            (Status::Crashed, None) => (Health::Crashed, msg!("status.crashed")),
            (Status::Stopped, _) if consumer.restarts_at.is_some() => (Health::Stopped, msg!("status.restarting")),
            (Status::Stopped, Some(time)) => (Health::Stopped, msg!("status.away", time = time)),
            (Status::Stopped, None) => (Health::Stopped, msg!("status.stopped")),
        }
    }

    fn running_status(&self, id: ConsumerId, member: Option<&Member>, waiting_for: &[String]) -> (Health, Message) {
        let consumer = &self.consumers[id];
        let (process, group) = (&consumer.process, &self.groups[consumer.group]);
        let current = process.batch.front().or(process.pool.chunks().next());
        let record =
            |key| current.map(|chunk| msg!(key, partition = self.label(chunk.part), offset = chunk.offsets.start));
        let evicted = process.lost || (member.is_none() && !process.holdings.is_empty());
        let awaited = waiting_for.contains(&consumer.name);
        let busy = match process.activity {
            Activity::Connecting => return (Health::Rebalancing, msg!("status.connecting")),
            Activity::Working if evicted => {
                return (Health::Unwell, record("status.zombie").unwrap_or(msg!("status.caught_up")));
            }
            Activity::Working if process.closing => record("status.closing"),
            Activity::Working
                if awaited && (process.must_rejoin || process.offered.is_some()) && !consumer.config.modern =>
            {
                record("status.holding_up")
            }
            Activity::Working => record("status.processing"),
            Activity::Committing(_) => Some(msg!("status.committing")),
            Activity::Writing => Some(msg!("status.writing")),
            Activity::Draining | Activity::Polling => current.map(|_| {
                msg!(
                    "status.workers",
                    count = process.pool.chunks().map(|c| c.offsets.end - c.offsets.start).sum::<u64>()
                )
            }),
        };
        if let Some(status) = busy {
            return (Health::Active, status);
        }
        let retried = process.holdings.iter().find(|holding| holding.paused_until > self.now);
        let awaits_release = member.is_some_and(|member| member.assigned.len() < member.target.len());
        let rebalancing = match process.standing {
            Standing::Outside | Standing::Joining if self.live_leader(group.home).is_none() => {
                Some(msg!("status.no_coordinator"))
            }
            Standing::Joining if !waiting_for.is_empty() && !awaited => {
                Some(msg!("status.waiting_for", who = waiting_for.to_vec()))
            }
            Standing::Outside | Standing::Joining => Some(msg!("status.joining")),
            Standing::Syncing => Some(msg!("status.syncing")),
            Standing::Member if awaits_release && !waiting_for.is_empty() => {
                Some(msg!("status.awaiting_release", who = waiting_for.to_vec()))
            }
            Standing::Member if awaits_release => Some(msg!("status.awaiting_heartbeat")),
            Standing::Member if process.holdings.is_empty() && group.roll.state != GroupState::Stable => {
                Some(msg!("status.awaiting_heartbeat"))
            }
            Standing::Member => None,
        };
        match (rebalancing, retried) {
            (Some(status), _) => (Health::Rebalancing, status),
            (None, Some(holding)) => (
                Health::Unwell,
                msg!("status.retrying", partition = self.label(holding.part), offset = holding.position.unwrap_or(0)),
            ),
            _ if process.holdings.is_empty() && self.awaits_second_round(consumer.group) => {
                (Health::Rebalancing, msg!("status.second_round"))
            }
            _ if process.holdings.is_empty() => (Health::Idle, msg!("status.idle")),
            _ if process.holdings.iter().any(|h| self.live_leader(h.part).is_none()) => {
                (Health::Idle, msg!("status.no_leader"))
            }
            _ if process.holdings.iter().any(|h| h.position.is_none()) => {
                (Health::Active, msg!("status.finding_offsets"))
            }
            _ => (Health::Active, msg!("status.caught_up")),
        }
    }

    fn awaits_second_round(&self, group: GroupId) -> bool {
        let mut consumers = self.groups[group].consumers.iter().map(|&id| &self.consumers[id]);
        consumers.any(|consumer| consumer.config.cooperative && consumer.process.offered.is_some())
    }
}
