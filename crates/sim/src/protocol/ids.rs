//! The numbers that things go by.

/// Places in lists, each with a type of its own so that one cannot be taken for another.
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),+ $(,)?) => {
        $(index_vec::define_index_type! {
            $(#[$doc])*
            pub struct $name = u32;
            DEFAULT = Self::from_raw_unchecked(0);
            DEBUG_FORMAT = "{}";
            DISPLAY_FORMAT = "{}";
            DISABLE_MAX_INDEX_CHECK = !cfg!(debug_assertions);
        })+
    };
}

ids! {
    TopicId,
    /// A partition's place among all the cluster's partitions.
    PartId,
    /// A broker's place in the cluster.
    BrokerId,
    GroupId,
    ConsumerId,
    /// A producer that the scenario declares.
    ProducerId,
    /// Any producer, including those that consumers own.
    SenderId,
    /// Stands for a `transactional.id`.
    TransactionId,
}

impl BrokerId {
    /// Its `node.id`, which counts from one.
    pub fn number(self) -> usize {
        self.index() + 1
    }
}

/// Pairs a response with its request. A consumer never uses one twice, even after a restart.
pub type CorrelationId = u32;
/// How many times a log had been truncated when something was read from it. It does the job of the leader epoch
/// that Kafka's clients keep beside an offset.
pub type LogEpoch = u32;

pub const OFFSETS_TOPIC: &str = "__consumer_offsets";
pub const OFFSETS_TOPIC_ID: TopicId = TopicId::from_raw_unchecked(0);

/// A transactional producer's right to write, which a newer producer with the same id takes away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProducerEpoch {
    pub transaction: TransactionId,
    pub epoch: u32,
}

/// The name of a consumer's own producer, which is also its `transactional.id`.
pub(crate) fn output_name(group: &str, consumer: &str) -> String {
    format!("{group}/{consumer}")
}
