//! Each consumer, as its card shows it.

use super::{ConsumerId, GroupId, LoopLine, PartId, Seat};
use crate::message::Message;
use crate::model::consumer::{Activity, Status};
use crate::model::coordinator::Member;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeout {
    Session,
    Poll,
    InitialDelay,
    Rebalance,
    /// Until a new process joins.
    Startup,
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
    pub parts: Vec<PartId>,
    pub leads: bool,
    pub is_static: bool,
    pub member_id: Option<String>,
    /// Under KIP-848, and in a share group.
    pub epoch: Option<i32>,
    pub countdown: Option<Countdown>,
    /// Stopped or crashed, out of the group, and not due back.
    pub has_gone: bool,
    /// Those of its partitions that the application has paused.
    pub paused: Vec<PartId>,
    /// Whether it uses `assign()`.
    pub is_standalone: bool,
    pub line: LoopLine,
    /// What it is cut off from, and when the last of that heals.
    pub cut: Option<(Cut, Micros)>,
    /// Whom a deploy has started it in place of, for as long as that one is still there.
    pub replaces: Option<String>,
}

impl Simulation {
    /// Its latest membership, as the coordinator has it.
    pub(super) fn membership(&self, consumer: ConsumerId) -> Option<(&MemberId, &Member)> {
        self.groups[self.consumers[consumer].group()].described().membership(consumer)
    }

    pub(super) fn consumer_views(&self, group: GroupId) -> Vec<ConsumerView> {
        // One that was removed keeps its card for as long as the coordinator counts on it.
        let shown = |&&id: &&ConsumerId| !self.consumers[id].is_out_of_use() || self.membership(id).is_some();
        let waiting_for = self.names(&self.stragglers(group));
        let shown = self.groups[group].consumers.iter().filter(shown);
        let mut views = Vec::from_iter(shown.map(|&id| self.consumer_view(id, &waiting_for)));
        self.line_up(group, &mut views);
        views
    }

    /// The timeout that will put it out of the group, once that is in prospect.
    pub(super) fn countdown(&self, id: ConsumerId) -> Option<Countdown> {
        let consumer = &self.consumers[id];
        let (member_id, member) = self.membership(id)?;
        let process = consumer.process();
        let config = consumer.config();
        let is_absent = process.member != Some(*member_id) || consumer.frozen_until(self.now()).is_some();
        let is_cut = self.cut_until(id, Cut::Coordinator).is_some();
        let is_watched = self.cluster.live_leader(self.groups[consumer.group()].home).is_some();
        if is_watched && !member.is_waiting() && (is_absent || is_cut || self.is_silent(id, member)) {
            let left = member.expires_at().saturating_sub(self.now());
            return Some(Countdown { timeout: Timeout::Session, left, of: member.terms().session_timeout });
        }
        let outside_poll = !matches!(process.main.activity, Activity::Polling | Activity::Connecting);
        let of = config.max_poll_interval;
        let spent = self.now().saturating_sub(process.left_poll_at);
        let ahead = consumer.time_to_poll(self.now(), &self.cluster);
        let is_close = spent.saturating_add(ahead) > of / 2 && spent <= of;
        (outside_poll && is_close && !is_absent && !consumer.has_claims()).then(|| Countdown {
            timeout: Timeout::Poll,
            left: of - spent,
            of,
        })
    }

    pub(super) fn consumer_view(&self, id: ConsumerId, waiting_for: &[String]) -> ConsumerView {
        let consumer = &self.consumers[id];
        let process = consumer.process();
        let config = consumer.config();
        let described = self.groups[consumer.group()].described();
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
            epoch: member.filter(|_| described.protocol() != GroupProtocol::Classic).map(|member| member.epoch()),
            countdown: self.countdown(id),
            has_gone: member.is_none()
                && matches!(consumer.status(), Status::Stopped | Status::Crashed)
                && consumer.restarts_at().is_none(),
            cut: self.cut_of(id),
            replaces: None,
            paused: parts.iter().copied().filter(|part| process.paused.contains(part)).collect(),
            is_standalone: config.app.is_standalone(),
            line: if consumer.is_running() { LoopLine::of(process.main.activity) } else { LoopLine::Nowhere },
            parts,
        }
    }

    pub(super) fn cut_of(&self, id: ConsumerId) -> Option<(Cut, Micros)> {
        match (self.cut_until(id, Cut::Coordinator), self.cut_until(id, Cut::Brokers)) {
            (Some(one), Some(other)) => Some((Cut::All, one.max(other))),
            (Some(until), None) => Some((Cut::Coordinator, until)),
            (None, until) => Some((Cut::Brokers, until?)),
        }
    }
}
