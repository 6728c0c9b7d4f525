//! What parties in one process tell each other. A coordinator runs inside the broker that leads its group's
//! partition of `__consumer_offsets`.

use crate::protocol::{BrokerId, ConsumerId, GroupId, Offset, ProducerEpoch, Terms, Topics, TransactionId};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Notice {
    Cluster(GroupId, ClusterNotice),
    Coordinator(GroupId, CoordinatorNotice),
}

/// From a group's coordinator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClusterNotice {
    /// This many records for the group's partition. `Appended` answers it.
    Append(u64),
    /// The transaction is to cover the group's offsets. `Verified` answers it.
    AddOffsetsToTxn(ProducerEpoch),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CoordinatorNotice {
    /// This broker now leads the group's partition.
    Elected(BrokerId),
    /// Its broker no longer does.
    Resigned,
    Appended {
        base: Offset,
    },
    HighWatermark(Offset),
    Truncated(Offset),
    Topics(Rc<Topics>),
    Verified {
        may_write: bool,
    },
    Marker {
        transaction: TransactionId,
        commits: bool,
    },
    /// The teaching shortcut behind `configure_group`: the coordinator learns a member's new assignors at once, so
    /// that the first to rejoin is not refused for disagreeing with the rest.
    Amend(ConsumerId, Rc<Terms>),
}
