//! What happens to brokers, topics and logs.

use crate::protocol::{BrokerId, Offset, PartId, SenderId, TopicId, TransactionId};
use crate::scenario::plan::Poison;
use crate::time::Micros;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ClusterFact {
    Broker(BrokerId, BrokerFact),
    Topic(TopicId, TopicFact),
    Partition(PartId, PartitionFact),
    /// Its open transaction was aborted, because a new producer took the id.
    TransactionReplaced(TransactionId),
    TransactionExpired(TransactionId),
    TransactionCommitted {
        by: SenderId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BrokerFact {
    Started,
    Stopped,
    Crashed {
        fenced_in: Micros,
    },
    Fenced,
    Slowed(Micros),
    /// It was already as the action wanted it.
    Unchanged,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TopicFact {
    Created,
    Configured,
    Grown,
    GrowthRefused,
    Removed,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PartitionFact {
    Elected(BrokerId, Election),
    Offline,
    UncleanElectionAwaited {
        wait: Micros,
    },
    IsrExpanded(BrokerId),
    IsrShrunk(BrokerId),
    DuplicateDropped(SenderId),
    Truncated {
        end: Offset,
        count: u64,
        records: Vec<(SenderId, Range<u64>)>,
    },
    /// A replica that had kept truncated records was elected.
    Restored(Vec<(SenderId, Range<u64>)>),
    Deleted {
        count: u64,
        start: Offset,
    },
    Compacted {
        count: u64,
    },
    Poisoned(Offset, Option<Poison>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Election {
    Clean,
    Unclean,
    Preferred,
}
