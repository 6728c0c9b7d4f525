//! What the parties report as they go. They cannot read any of it back.

mod cluster;
mod consumer;
mod group;
mod producer;
mod reading;
mod reason;
mod share;

pub(crate) use cluster::{BrokerFact, ClusterFact, Election, PartitionFact, TopicFact};
pub(crate) use consumer::{Callback, ConsumerFact, Departure, Exception, Reaction};
pub(crate) use group::{Cause, GroupFact, ResetRefusal};
pub(crate) use producer::{Placement, ProducerFact};
pub(crate) use reading::{Chunk, Positioning, ReadFact};
pub(crate) use reason::Reason;
pub(crate) use share::{DeadLetterFault, ShareFact, Unlocked, Unlocking};

use crate::protocol::{AppendTimes, ConsumerId, GroupId, PartId, SenderId, TracedKind};
use crate::time::Micros;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fact {
    Group(GroupId, GroupFact),
    Consumer(ConsumerId, ConsumerFact),
    Reading(ConsumerId, ReadFact),
    Handed(ConsumerId, Chunk),
    /// Done for good: the first at `first_at`, and each of the others `each` later.
    Finished {
        consumer: ConsumerId,
        chunk: Chunk,
        first_at: Micros,
        each: Micros,
        appended: AppendTimes,
    },
    /// Something on one of a consumer's connections.
    Wire(ConsumerId, TracedKind),
    /// A consumer's cut from the brokers is over.
    Reconnected(ConsumerId),
    Cluster(ClusterFact),
    Share(GroupId, PartId, ShareFact),
    Producer(SenderId, ProducerFact),
    /// A producer's records, by their sequence numbers, are in the log.
    Written(SenderId, PartId, Range<u64>),
    /// Their producer has been told so, or with `acks=0` assumes it.
    Acknowledged(SenderId, PartId, Range<u64>),
}
