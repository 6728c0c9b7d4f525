//! Facts in words. This is where a message key is chosen, and nothing depends on the choice.

mod cluster;
mod consumer;
mod group;
mod producer;
mod share;

use crate::message::Arg;
use crate::model::World;
use crate::model::facts::Reason;
use crate::msg;
use crate::protocol::{OFFSETS_TOPIC_ID, PartId};

impl World {
    /// `orders-3`, or `P3` while the cluster has one topic.
    pub(crate) fn label(&self, part: PartId) -> String {
        let partition = self.cluster.partition(part);
        let mut others = self.cluster.topics().iter().skip(1).filter(|topic| !topic.partitions.is_empty()).skip(1);
        match others.next().is_none() && partition.topic != OFFSETS_TOPIC_ID {
            true => format!("P{}", partition.number),
            false => format!("{}-{}", self.cluster.topic(partition.topic).name, partition.number),
        }
    }

    pub(crate) fn labels(&self, parts: &[PartId]) -> Vec<String> {
        parts.iter().map(|&part| self.label(part)).collect()
    }
}

impl From<Reason> for Arg {
    fn from(reason: Reason) -> Self {
        msg!(match reason {
            Reason::Unknown => "why.unknown",
            Reason::Crashed => "why.crashed",
            Reason::Killed => "why.killed",
            Reason::Stopped => "why.stopped",
            Reason::Frozen => "why.frozen",
            Reason::Disconnected => "why.disconnected",
            Reason::Evicted => "why.evicted",
            Reason::PollOverdue => "why.poll_overdue",
            Reason::Revoked => "why.revoked",
            Reason::Replaced => "why.replaced",
            Reason::Reset => "why.reset",
            Reason::Expired => "why.expired",
            Reason::Seek => "why.seek",
            Reason::Retried => "why.retried",
            Reason::Skipped => "why.skipped",
            Reason::Aborted => "why.aborted",
            Reason::CommitFailed => "why.commit_failed",
            Reason::NoOffset => "why.no_offset",
            Reason::OutOfRange => "why.out_of_range",
            Reason::Truncated => "why.truncated",
            Reason::NotAMember => "why.not_a_member",
            Reason::OldGeneration => "why.old_generation",
            Reason::Rebalancing => "why.rebalancing",
            Reason::Unreachable => "why.unreachable",
            Reason::TransactionExpired => "why.transaction_expired",
            Reason::GroupFull => "why.group_full",
            Reason::NoCommonAssignor => "why.no_common_assignor",
            Reason::InstanceInUse => "why.instance_in_use",
            Reason::HeartbeatsFailed => "why.heartbeats_failed",
            Reason::ClaimOverdue => "why.claim_overdue",
            Reason::Outsider => "why.outsider",
        })
        .into()
    }
}
