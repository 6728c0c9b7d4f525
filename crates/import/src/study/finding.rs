//! One thing that is wrong with a group, or could be.

use super::demos::Demo;
use crate::ids::{Place, label};
use offsetlab_sim::message::{Catalogue, Message};
use offsetlab_sim::msg;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    NoMembers,
    Stalled,
    HotPartition,
    FallingBehind,
    PollOverrun,
    IdleMembers,
    RangeSkew,
    HeartbeatTooClose,
    LagOfOne,
    LatestSkips,
    NoEffect,
    RebalanceLoop,
    SlowMember,
    Backlog,
    CatchingUp,
    SessionExpired,
    RollingDeploy,
    RebalanceTimeout,
    CoordinatorUnreachable,
    InstanceFenced,
    MemberDropped,
}

impl Kind {
    /// Programs go by these, so they never change.
    pub fn id(self) -> &'static str {
        match self {
            Self::NoMembers => "no-members",
            Self::Stalled => "stalled",
            Self::HotPartition => "hot-partition",
            Self::FallingBehind => "falling-behind",
            Self::PollOverrun => "poll-overrun",
            Self::IdleMembers => "idle-members",
            Self::RangeSkew => "range-skew",
            Self::HeartbeatTooClose => "heartbeat-too-close",
            Self::LagOfOne => "lag-of-one",
            Self::LatestSkips => "latest-skips",
            Self::NoEffect => "no-effect",
            Self::RebalanceLoop => "rebalance-loop",
            Self::SlowMember => "slow-member",
            Self::Backlog => "backlog",
            Self::CatchingUp => "catching-up",
            Self::SessionExpired => "session-expired",
            Self::RollingDeploy => "rolling-deploy",
            Self::RebalanceTimeout => "rebalance-timeout",
            Self::CoordinatorUnreachable => "coordinator-unreachable",
            Self::InstanceFenced => "instance-fenced",
            Self::MemberDropped => "member-dropped",
        }
    }
}

/// How much the paste says for it. Findings are listed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// A log says that it happened.
    Logged,
    /// The tables or the settings show it.
    Observed,
    Possible,
}

pub(super) struct Finding {
    pub kind: Kind,
    pub standing: Standing,
    pub message: Message,
    /// What has to be true for the message to hold, where it does not say so itself.
    condition: Option<Message>,
    /// Those that show it, in order.
    pub partitions: Vec<Place>,
    pub demo: Option<Demo>,
}

pub(super) fn labels(places: &[Place]) -> Vec<String> {
    places.iter().map(|(topic, number)| label(topic, number)).collect()
}

impl Finding {
    pub fn new(kind: Kind, standing: Standing, message: Message) -> Self {
        Self { kind, standing, message, condition: None, partitions: Vec::new(), demo: None }
    }

    /// It is observed unless there is a condition.
    pub fn provided(kind: Kind, message: Message, condition: Option<Message>) -> Self {
        let standing = if condition.is_some() { Standing::Possible } else { Standing::Observed };
        Self { condition, ..Self::new(kind, standing, message) }
    }

    pub fn on(self, mut partitions: Vec<Place>) -> Self {
        partitions.sort();
        Self { partitions, ..self }
    }

    pub fn shown_by(self, demo: Demo) -> Self {
        Self { demo: Some(demo), ..self }
    }

    pub fn to_json(&self, words: &Catalogue) -> Value {
        let title = match &self.condition {
            Some(condition) => msg!("condition.on", claim = self.message.clone(), condition = condition.clone()),
            None => self.message.clone(),
        };
        json!({
            "id": self.kind.id(),
            "kind": self.message.key.trim_start_matches("finding."),
            "title": words.text(&title),
            "detail": words.detail(&self.message),
            "is_present": self.standing != Standing::Possible,
            "is_logged": self.standing == Standing::Logged,
            "partitions": labels(&self.partitions),
            "setting": self.demo.as_ref().map(|demo| demo.setting),
            "values": self.demo.as_ref().map(|demo| &demo.values),
        })
    }
}
