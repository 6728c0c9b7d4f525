//! What parties in one process tell each other. A coordinator runs inside the broker that leads its group's
//! partition of `__consumer_offsets`, and an application that writes what it has read has a producer inside it.

use crate::key::Key;
use crate::protocol::{
    BrokerId, ConsumerId, GroupId, Offset, PartId, ProducerEpoch, Terms, TopicId, Topics, TransactionId,
};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Notice {
    /// To the producer that this consumer owns.
    Producer(ConsumerId, ProducerNotice),
    Consumer(ConsumerId, ConsumerNotice),
    /// To the network: every connection to this broker has closed.
    BrokerDown(BrokerId),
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
    /// A share group is to read this partition from here.
    StartSharing(PartId, Offset),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CoordinatorNotice {
    /// This broker now leads the group's partition.
    Elected(BrokerId),
    /// Its broker no longer does.
    Resigned,
    /// Its broker has died, and answers nobody.
    Crashed,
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

/// From the consumer that owns it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ProducerNotice {
    /// Unless it is running already.
    Start {
        is_transactional: bool,
    },
    Send(TopicId, Key),
    EndTransaction {
        commit: bool,
    },
    Halt,
}

/// From the producer that it owns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ConsumerNotice {
    /// A dead letter or a transaction is finished.
    Written {
        succeeded: bool,
    },
    /// Its id and epoch, while a transaction is open.
    Transaction(Option<ProducerEpoch>),
    Fenced,
}
