//! What the parties report as they go. They cannot read any of it back.

mod group;
mod reading;
mod reason;

pub(crate) use group::{Cause, GroupFact, ResetRefusal};
pub(crate) use reading::{Chunk, Positioning, ReadFact};
pub(crate) use reason::Reason;

use crate::protocol::{ConsumerId, GroupId, Offset, PartId, TracedKind};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fact {
    Group(GroupId, GroupFact),
    Reading(ConsumerId, ReadFact),
    /// Something on one of a consumer's connections.
    Wire(ConsumerId, TracedKind),
    Truncated(PartId, Offset),
    Partitions(crate::protocol::TopicId),
    Said(Option<GroupId>, crate::observer::output::Tone, crate::message::Message),
}
