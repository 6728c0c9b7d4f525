//! One thing that is wrong with a group, or could be.

use super::demos::Demo;
use offsetlab_sim::message::{Catalogue, Message};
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
        }
    }
}

/// How much the paste says for it. Findings are listed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Observed,
    Possible,
}

pub(super) struct Finding {
    pub kind: Kind,
    pub standing: Standing,
    pub message: Message,
    pub demo: Option<Demo>,
}

impl Finding {
    pub fn new(kind: Kind, standing: Standing, message: Message) -> Self {
        Self { kind, standing, message, demo: None }
    }

    pub fn shown_by(self, demo: Demo) -> Self {
        Self { demo: Some(demo), ..self }
    }

    pub fn to_json(&self, words: &Catalogue) -> Value {
        json!({
            "id": self.kind.id(),
            "kind": self.message.key.trim_start_matches("finding."),
            "title": words.text(&self.message),
            "detail": words.detail(&self.message),
            "is_present": self.standing == Standing::Observed,
            "setting": self.demo.as_ref().map(|demo| demo.setting),
            "values": self.demo.as_ref().map(|demo| &demo.values),
        })
    }
}
