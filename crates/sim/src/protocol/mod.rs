//! What the parties say to each other, under Kafka's names. Every part of the crate may use this one.

mod assignor;
mod error;
mod fetch;
mod group;
mod ids;
mod metadata;
mod offset;
mod produce;
mod records;
mod request;
mod share;
mod timestamps;
mod trace;

pub use assignor::Assignor;
pub use error::ErrorCode;
pub use fetch::IsolationLevel;
pub(crate) use fetch::{Fetch, FetchAnswer, FetchLimits, FetchPartition, FetchSessionId};
pub(crate) use group::DESCRIBE_COLUMNS;
pub use group::{Claim, Committed, GroupProtocol, GroupState, Joined, MemberId, Subscription, Terms};
pub use ids::*;
pub use metadata::{Metadata, TopicMetadata, Topics};
pub use offset::Offset;
pub(crate) use produce::{Acks, Delivery, Produce, ProduceError, RecordBatch, TransactionRequest, TransactionResponse};
pub(crate) use records::{Poison, Records};
pub use request::{Api, Membership, OffsetSpec, PartitionOffset, Request, Response};
pub use share::{
    AcknowledgeType, Acknowledgement, AcquireMode, AcquiredRecords, Refusals, ShareFetch, ShareFetched, ShareSession,
};
pub(crate) use timestamps::{AppendRun, AppendTimes};
pub use trace::{Cut, Expulsion, Peer, Traced, TracedKind};
