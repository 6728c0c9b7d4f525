//! A group's coordinator: where it is, and what it is waiting for.

use super::{ConsumerId, Countdown, GroupId, GroupState, Timeout};
use crate::model::World;
use crate::model::group::Member;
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

impl World {
    fn members_where(&self, group: GroupId, test: impl Fn(&Member) -> bool) -> Vec<ConsumerId> {
        let members = self.groups[group].roll.members.iter();
        members.filter(|(_, member)| test(member)).map(|(id, _)| id.consumer).collect()
    }

    /// The members that hold a rebalance up.
    pub(super) fn stragglers(&self, group: GroupId) -> Vec<ConsumerId> {
        self.members_where(group, |member| match self.groups[group].roll.state {
            GroupState::PreparingRebalance => member.awaiting.is_none(),
            GroupState::Reconciling => {
                member.revoking.is_some() || member.assigned.iter().any(|part| !member.target.contains(part))
            }
            _ => false,
        })
    }

    /// Whether a heartbeat that was due has not come.
    pub(super) fn is_silent(&self, member: &Member) -> bool {
        let config = member.config();
        let silence = (self.now + config.session_timeout).saturating_sub(member.expires_at);
        member.awaiting.is_none() && silence > config.heartbeat_interval + SECOND
    }

    pub(super) fn coordinator_view(&self, id: GroupId) -> CoordinatorView {
        let (group, late) = (&self.groups[id], self.stragglers(id));
        let (roll, broker) = (&group.roll, self.live_leader(group.home).map(|broker| broker + 1));
        let is_forming = group.join_phase.is_some_and(|phase| phase.initial.is_some());
        let (members, silent) = (roll.members.len(), self.members_where(id, |member| self.is_silent(member)));
        let (wait, awaited) = match roll.state {
            _ if broker.is_none() => (None, Vec::new()),
            GroupState::PreparingRebalance if is_forming => (Some(Wait::MoreMembers), Vec::new()),
            GroupState::PreparingRebalance => (Some(Wait::JoinGroup { joined: members - late.len(), members }), late),
            GroupState::CompletingRebalance => {
                (Some(Wait::SyncGroup), roll.leader.iter().map(|leader| leader.consumer).collect())
            }
            GroupState::Reconciling if !late.is_empty() => (Some(Wait::Revocation), late),
            GroupState::Reconciling => {
                let is_behind = |m: &Member| m.epoch < roll.assignment_epoch || m.assigned.len() < m.target.len();
                (Some(Wait::Heartbeat), self.members_where(id, is_behind))
            }
            GroupState::Assigning => (Some(Wait::Heartbeat), self.members_where(id, |_| true)),
            _ => ((!silent.is_empty()).then_some(Wait::Heartbeat), silent),
        };
        let countdown = group.join_phase.filter(|_| broker.is_some()).and_then(|phase| {
            let left = phase.ends_at.saturating_sub(self.now);
            if is_forming {
                return Some(Countdown {
                    timeout: Timeout::InitialDelay,
                    left,
                    of: self.cluster.initial_rebalance_delay,
                });
            }
            // Until every member could have heard, the wait is the ordinary one.
            let of = roll.rebalance_timeout().max(left);
            let usual = roll.members.values().map(|member| member.config().heartbeat_interval).max()? + SECOND;
            // A silent member's session ends the wait sooner, and its card counts that down.
            let expires_first = |id: &ConsumerId| {
                self.membership(*id)
                    .is_some_and(|(_, member)| self.is_silent(member) && member.expires_at < phase.ends_at)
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
