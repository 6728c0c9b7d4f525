//! The numbers that things go by.

pub type TopicId = usize;
/// A partition's place among all the cluster's partitions.
pub type PartId = usize;
/// A broker's place in the cluster: its Kafka id less one.
pub type BrokerId = usize;
pub type GroupId = usize;
pub type ConsumerId = usize;
/// A producer that the scenario declares.
pub type ProducerId = usize;
/// Any producer, including those that consumers own.
pub type SenderId = usize;
/// Stands for a `transactional.id`.
pub type TransactionId = usize;
pub type Offset = u64;
/// Pairs a response with its request. A consumer never uses one twice, even after a restart.
pub type CorrelationId = u32;
/// How many times a log had been truncated when something was read from it. It does the job of the leader epoch
/// that Kafka's clients keep beside an offset.
pub type LogEpoch = u32;

pub const OFFSETS_TOPIC: &str = "__consumer_offsets";
pub const OFFSETS_TOPIC_ID: TopicId = 0;

/// A transactional producer's right to write, which a newer producer with the same id takes away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProducerEpoch {
    pub transaction: TransactionId,
    pub epoch: u32,
}
