//! What each consumer is doing, and why.

use super::{ConsumerId, GroupId, GroupState, Seat};
use crate::config::Client;
use crate::message::{Arg, Message};
use crate::model::consumer::{Activity, Purpose, Standing, Status};
use crate::model::coordinator::Member;
use crate::msg;
use crate::protocol::{Cut, GroupProtocol, MemberId};
use crate::run::Simulation;
use crate::time::Micros;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeout {
    Session,
    Poll,
    InitialDelay,
    Rebalance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Countdown {
    pub timeout: Timeout,
    pub left: Micros,
    pub of: Micros,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConsumerView {
    pub seat: Seat,
    pub name: String,
    pub running: bool,
    pub health: Health,
    pub status: Message,
    /// What it believes that it holds.
    pub partitions: Vec<String>,
    pub leads: bool,
    pub is_static: bool,
    pub member_id: Option<String>,
    /// Under KIP-848.
    pub epoch: Option<i32>,
    pub countdown: Option<Countdown>,
    /// Stopped or crashed, out of the group, and not due back.
    pub has_gone: bool,
    pub line: LoopLine,
    /// What it is cut off from, and when the last of that heals.
    pub cut: Option<(Cut, Micros)>,
}

impl Simulation {
    /// Its latest membership, as the coordinator has it.
    pub(super) fn membership(&self, consumer: ConsumerId) -> Option<(&MemberId, &Member)> {
        self.groups[self.consumers[consumer].group()].described().membership(consumer)
    }

    pub(super) fn consumer_views(&self, group: GroupId) -> Vec<ConsumerView> {
        // One that was removed keeps its card for as long as the coordinator counts on it.
        let shown = |&&id: &&ConsumerId| {
            !self.consumers[id].is_removed() || self.consumers[id].is_running() || self.membership(id).is_some()
        };
        let waiting_for = self.names(&self.stragglers(group));
        self.groups[group].consumers.iter().filter(shown).map(|&id| self.consumer_view(id, &waiting_for)).collect()
    }

    /// The timeout that will put it out of the group, once that is in prospect.
    pub(super) fn countdown(&self, id: ConsumerId) -> Option<Countdown> {
        let (consumer, (member_id, member)) = (&self.consumers[id], self.membership(id)?);
        let (process, config) = (consumer.process(), consumer.config());
        let is_absent = process.member != Some(*member_id) || consumer.frozen_until(self.now()).is_some();
        let is_cut = self.cut_until(id, Cut::Coordinator).is_some();
        let is_watched = self.cluster.live_leader(self.groups[consumer.group()].home).is_some();
        if is_watched && !member.is_waiting() && (is_absent || is_cut || self.is_silent(id, member)) {
            let left = member.expires_at().saturating_sub(self.now());
            return Some(Countdown { timeout: Timeout::Session, left, of: member.terms().session_timeout });
        }
        let outside_poll = !matches!(process.activity, Activity::Polling | Activity::Connecting);
        let (of, spent) = (config.max_poll_interval, self.now().saturating_sub(process.left_poll_at));
        let records: u64 = process.batch.iter().map(|chunk| chunk.offsets.end - chunk.offsets.start).sum();
        let ahead = records.saturating_mul(config.app.process_time);
        let is_close = spent.saturating_add(ahead) > of / 2 && spent <= of;
        (outside_poll && is_close && !is_absent && config.app.client != Client::Sarama).then(|| Countdown {
            timeout: Timeout::Poll,
            left: of - spent,
            of,
        })
    }

    pub(super) fn consumer_view(&self, id: ConsumerId, waiting_for: &[String]) -> ConsumerView {
        let consumer = &self.consumers[id];
        let (process, config, described) =
            (consumer.process(), consumer.config(), self.groups[consumer.group()].described());
        let membership = self.membership(id);
        let member = membership.map(|(_, member)| member);
        let (health, status) = self.status_of(id, member, waiting_for);
        let parts = if consumer.is_running() {
            process.parts()
        } else {
            member.map(|m| m.assigned().to_vec()).unwrap_or_default()
        };
        ConsumerView {
            seat: self.seat_of(id),
            name: consumer.name().to_owned(),
            running: consumer.is_running(),
            health,
            status,
            partitions: self.labels(&parts),
            leads: membership.is_some_and(|(id, _)| described.leader() == Some(*id)),
            is_static: config.instance_id(consumer.name()).is_some(),
            member_id: member.map(|member| member.member_id().to_string()),
            epoch: member.filter(|_| described.protocol() == GroupProtocol::Consumer).map(|member| member.epoch()),
            countdown: self.countdown(id),
            has_gone: member.is_none()
                && matches!(consumer.status(), Status::Stopped | Status::Crashed)
                && consumer.restarts_at().is_none(),
            cut: self.cut_of(id),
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

    fn cut_of(&self, id: ConsumerId) -> Option<(Cut, Micros)> {
        match (self.cut_until(id, Cut::Coordinator), self.cut_until(id, Cut::Brokers)) {
            (Some(one), Some(other)) => Some((Cut::All, one.max(other))),
            (Some(until), None) => Some((Cut::Coordinator, until)),
            (None, until) => Some((Cut::Brokers, until?)),
        }
    }

    fn status_of(&self, id: ConsumerId, member: Option<&Member>, waiting_for: &[String]) -> (Health, Message) {
        let consumer = &self.consumers[id];
        let until = |time: u64| Arg::Duration(time.saturating_sub(self.now()));
        match consumer.status() {
            Status::Running => match consumer.frozen_until(self.now()) {
                Some(thaw) => (Health::Unwell, msg!("status.frozen", time = until(thaw))),
                None => self.running_status(id, member, waiting_for),
            },
            Status::Failed(exception) => (Health::Crashed, msg!("format.value", value = exception.name())),
            Status::Crashed => (Health::Crashed, msg!("status.crashed")),
            Status::Stopped if consumer.restarts_at().is_some() => (Health::Stopped, msg!("status.restarting")),
            Status::Stopped => (Health::Stopped, msg!("status.stopped")),
        }
    }

    fn running_status(&self, id: ConsumerId, member: Option<&Member>, waiting_for: &[String]) -> (Health, Message) {
        let consumer = &self.consumers[id];
        let (process, group) = (consumer.process(), &self.groups[consumer.group()]);
        let current = process.batch.front().or(process.pool.chunks().next());
        let record =
            |key| current.map(|chunk| msg!(key, partition = self.label(chunk.part), offset = chunk.offsets.start));
        let evicted = process.lost || (member.is_none() && !process.holdings.is_empty());
        let awaited = waiting_for.iter().any(|name| name == consumer.name());
        let busy = match process.activity {
            Activity::Connecting => return (Health::Rebalancing, msg!("status.connecting")),
            Activity::Working if evicted => {
                return (Health::Unwell, record("status.zombie").unwrap_or(msg!("status.caught_up")));
            }
            Activity::Working if process.closing => record("status.closing"),
            Activity::Working
                if awaited && (process.must_rejoin || process.offered.is_some()) && consumer.config().is_classic() =>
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
        if evicted && !process.lost {
            return (Health::Unwell, msg!("status.unaware"));
        }
        let is_hindered = |&(from, _): &(Cut, Micros)| from != Cut::Coordinator || process.standing != Standing::Member;
        if let Some((_, until)) = self.cut_of(id).filter(is_hindered) {
            return (Health::Unwell, msg!("status.cut_off", time = Arg::Duration(until - self.now())));
        }
        let retried = process.holdings.iter().find(|holding| holding.paused_until > self.now());
        let awaits_release = member.is_some_and(|member| member.assigned().len() < member.target().len());
        let rebalancing = match process.standing {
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
            Standing::Member if process.holdings.is_empty() && group.described().state() != GroupState::Stable => {
                Some(msg!("status.awaiting_heartbeat"))
            }
            Standing::Member => None,
        };
        match (rebalancing, retried) {
            (Some(status), _) => (Health::Rebalancing, status),
            (None, Some(holding)) => (
                Health::Unwell,
                msg!(
                    "status.retrying",
                    partition = self.label(holding.part),
                    offset = holding.position.unwrap_or_default()
                ),
            ),
            _ if process.holdings.is_empty() && self.awaits_second_round(consumer.group()) => {
                (Health::Rebalancing, msg!("status.second_round"))
            }
            _ if process.holdings.is_empty() => (Health::Idle, msg!("status.idle")),
            _ if process.holdings.iter().any(|h| self.cluster.live_leader(h.part).is_none()) => {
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
        consumers.any(|consumer| consumer.config().cooperative && consumer.process().offered.is_some())
    }
}
