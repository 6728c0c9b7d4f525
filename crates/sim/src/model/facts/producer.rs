//! What happens to a producer.

use crate::hash::Partitioner;
use crate::key::Key;
use crate::protocol::{PartId, ProduceError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ProducerFact {
    Started,
    Configured,
    Crashed,
    Removed,
    /// It was already as the action wanted it.
    Unchanged,
    Produced {
        count: u64,
        placement: Option<Placement>,
    },
    AckDoomed,
    AckDropped,
    TransactionAborted,
    Fenced,
    WriteRetried(ProduceError),
    WriteFailed(ProduceError),
}

/// How a key found its partition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub key: Key,
    pub partitioner: Partitioner,
    pub hash: u32,
    pub among: usize,
    pub number: usize,
    pub part: PartId,
}
