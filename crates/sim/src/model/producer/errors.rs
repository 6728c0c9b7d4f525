//! What each client calls a failed write.

use crate::config::Client;
use crate::protocol::ProduceError;

impl ProduceError {
    /// Java's exception, sarama's error value, or librdkafka's code without its `RD_KAFKA_RESP_` prefix.
    pub fn name_in(self, client: Client) -> &'static str {
        let [java, sarama, librdkafka] = match self {
            Self::Disconnected => ["NetworkException", "io.EOF", "ERR__TRANSPORT"],
            Self::NotLeader => {
                ["NotLeaderOrFollowerException", "ErrNotLeaderForPartition", "ERR_NOT_LEADER_FOR_PARTITION"]
            }
            Self::NoLeader => ["LeaderNotAvailableException", "ErrLeaderNotAvailable", "ERR_LEADER_NOT_AVAILABLE"],
            Self::NotEnoughReplicas => {
                ["NotEnoughReplicasException", "ErrNotEnoughReplicas", "ERR_NOT_ENOUGH_REPLICAS"]
            }
            Self::TimedOut => ["TimeoutException", "ErrRequestTimedOut", "ERR_REQUEST_TIMED_OUT"],
            // sarama has no such timeout, and waits this long only when no broker answers.
            Self::Expired => ["TimeoutException", "ErrOutOfBrokers", "ERR__MSG_TIMED_OUT"],
            Self::OutOfOrder => {
                ["OutOfOrderSequenceException", "ErrOutOfOrderSequenceNumber", "ERR_OUT_OF_ORDER_SEQUENCE_NUMBER"]
            }
            Self::Fenced => ["InvalidProducerEpochException", "ErrInvalidProducerEpoch", "ERR__FENCED"],
            Self::KeyRequired => ["InvalidRecordException", "ErrInvalidRecord", "ERR_INVALID_RECORD"],
        };
        match client {
            Client::Java | Client::Spring => java,
            Client::Sarama => sarama,
            Client::Librdkafka => librdkafka,
        }
    }
}
