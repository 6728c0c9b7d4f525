//! What each party can ask to be woken for.

use crate::protocol::{GroupId, MemberId, Offset};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Timer {
    Coordinator(GroupId, CoordinatorTimer),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CoordinatorTimer {
    JoinPhase,
    Session(MemberId),
    /// For the write that ends at this offset of the group's partition.
    Write(Offset),
    ExpireOffsets,
}
