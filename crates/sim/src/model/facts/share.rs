//! What a partition's leader does with a share group's records.

use crate::protocol::{ConsumerId, Offset, PartId};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ShareFact {
    /// `share.auto.offset.reset` has decided where the group begins.
    Started(Offset),
    Acquired {
        by: ConsumerId,
        offsets: Range<Offset>,
        delivery_count: u64,
    },
    Renewed {
        by: ConsumerId,
        offsets: Range<Offset>,
    },
    Unlocked(Unlocked),
    DeadLettered {
        offsets: Range<Offset>,
        into: Result<PartId, DeadLetterFault>,
    },
}

/// Records whose lock has ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unlocked {
    pub holder: ConsumerId,
    pub offsets: Range<Offset>,
    pub delivery_count: u64,
    pub cause: Unlocking,
    /// They were rejected, or that was their last delivery.
    pub is_archived: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unlocking {
    Accepted,
    Released,
    Rejected,
    Expired,
    /// The holder has closed, or its connection has.
    SessionClosed,
    /// Only the leader knew of the lock.
    LeaderChanged,
}

/// Why an archived record did not reach the group's dead-letter topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeadLetterFault {
    NoSuchTopic,
    NotEnabled,
    WrongPrefix,
    /// The topic's leader is down, or has refused the write.
    Unwritable,
}
