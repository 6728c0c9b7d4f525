//! A group's coordinator: where it is, and what it is waiting for.

use super::{ConsumerId, Countdown, GroupId, GroupState, Timeout};
use crate::model::coordinator::Member;
use crate::run::Simulation;
use crate::time::SECOND;

#[derive(Clone, Debug, PartialEq)]
pub struct CoordinatorView {
    /// Kafka's id of the broker, unless none is alive to do the job.
    pub broker: Option<usize>,
    pub wait: Option<Wait>,
    /// The members that the wait is for.
    pub awaited: Vec<ConsumerId>,
    pub countdown: Option<Countdown>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// A new group holds its first rebalance open.
    MoreMembers,
    JoinGroup {
        joined: usize,
        members: usize,
    },
    /// The leader's assignment.
    SyncGroup,
    /// Under KIP-848, for partitions to be given up.
    Revocation,
    Heartbeat,
}

impl Simulation {
    fn members_where(&self, group: GroupId, test: impl Fn(ConsumerId, &Member) -> bool) -> Vec<ConsumerId> {
        let members = self.groups[group].described().members().iter();
        members.filter(|(id, member)| test(id.consumer, member)).map(|(id, _)| id.consumer).collect()
    }

    /// The members that hold a rebalance up.
    pub(super) fn stragglers(&self, group: GroupId) -> Vec<ConsumerId> {
        self.members_where(group, |_, member| match self.groups[group].described().state() {
            GroupState::PreparingRebalance => !member.is_waiting(),
            GroupState::Reconciling => {
                member.is_revoking() || member.assigned().iter().any(|part| !member.target().contains(part))
            }
            _ => false,
        })
    }

    /// Whether a heartbeat that was due has not come.
    pub(super) fn is_silent(&self, id: ConsumerId, member: &Member) -> bool {
        let config = self.consumers[id].config();
        let silence = (self.now() + member.terms().session_timeout).saturating_sub(member.expires_at());
        !member.is_waiting() && silence > config.heartbeat_interval + SECOND
    }

    pub(super) fn coordinator_view(&self, id: GroupId) -> CoordinatorView {
        let group = &self.groups[id];
        let late = self.stragglers(id);
        let described = group.described();
        let broker = self.cluster.live_leader(group.home).map(|broker| broker.number());
        let is_forming = group.described().join_phase().is_some_and(|phase| phase.is_initial());
        let members = described.members().len();
        let silent = self.members_where(id, |id, member| self.is_silent(id, member));
        let (wait, awaited) = match described.state() {
            _ if broker.is_none() => (None, Vec::new()),
            GroupState::PreparingRebalance if is_forming => (Some(Wait::MoreMembers), Vec::new()),
            GroupState::PreparingRebalance => (Some(Wait::JoinGroup { joined: members - late.len(), members }), late),
            GroupState::CompletingRebalance => {
                (Some(Wait::SyncGroup), described.leader().iter().map(|leader| leader.consumer).collect())
            }
            GroupState::Reconciling if !late.is_empty() => (Some(Wait::Revocation), late),
            GroupState::Reconciling => {
                let is_behind =
                    |_, m: &Member| m.epoch() < described.assignment_epoch() || m.assigned().len() < m.target().len();
                (Some(Wait::Heartbeat), self.members_where(id, is_behind))
            }
            GroupState::Assigning => (Some(Wait::Heartbeat), self.members_where(id, |_, _| true)),
            _ => ((!silent.is_empty()).then_some(Wait::Heartbeat), silent),
        };
        let countdown = group.described().join_phase().filter(|_| broker.is_some()).and_then(|phase| {
            let left = phase.ends_at().saturating_sub(self.now());
            if is_forming {
                return Some(Countdown {
                    timeout: Timeout::InitialDelay,
                    left,
                    of: self.plan.cluster.initial_rebalance_delay,
                });
            }
            // Until every member could have heard, the wait is the ordinary one.
            let of = described.rebalance_timeout().max(left);
            let usual =
                described.members().keys().map(|id| self.consumers[id.consumer].config().heartbeat_interval).max()?
                    + SECOND;
            // A silent member's session ends the wait sooner, and its card counts that down.
            let expires_first = |id: &ConsumerId| {
                self.membership(*id)
                    .is_some_and(|(_, member)| self.is_silent(*id, member) && member.expires_at() < phase.ends_at())
            };
            (of - left > usual && !awaited.iter().all(expires_first)).then_some(Countdown {
                timeout: Timeout::Rebalance,
                left,
                of,
            })
        });
        CoordinatorView { broker, wait, awaited, countdown }
    }
}
