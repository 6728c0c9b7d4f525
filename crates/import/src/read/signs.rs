//! Words that give away a client, or a format that is not read.

use crate::facts::Clue;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;

const CLIENTS: [(Clue, &[&str]); 4] = [
    (Clue::Sarama, &["sarama.New"]),
    (Clue::Spring, &["DefaultKafkaConsumerFactory", "ConcurrentKafkaListenerContainerFactory"]),
    (
        Clue::Librdkafka,
        &[
            "ConfigMap{",
            "confluent_kafka",
            "confluent-kafka",
            "Confluent.Kafka",
            "Consumer({",
            "default.topic.config",
            "rdkafka",
            "rd_kafka_conf_set",
            "ClientConfig::new",
            "kcat ",
            "kafkacat ",
        ],
    ),
    (Clue::LikeJava, &["ConsumerConfig.", "new Properties(", "KafkaConsumer<", "kafka-console-consumer"]),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Settings,
    Offsets,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Declined {
    pub name: &'static str,
    pub holds: Holds,
}

const DECLINED: [(&str, Holds, &[&str]); 9] = [
    ("kafkajs", Holds::Settings, &["kafkajs", "new Kafka(", "consumer({", "eachMessage", "eachBatch", "fromBeginning"]),
    (
        "kafka-python",
        Holds::Settings,
        &[
            "from kafka import",
            "from kafka.consumer",
            "kafka.KafkaConsumer(",
            "aiokafka",
            "AIOKafkaConsumer",
            "KafkaConsumer('",
            "KafkaConsumer(\"",
            "bootstrap_servers=",
            "'bootstrap_servers'",
            "\"bootstrap_servers\"",
            "group_id=",
            "auto_offset_reset=",
            "enable_auto_commit=",
            "max_poll_records=",
            "max_poll_interval_ms=",
            "session_timeout_ms=",
        ],
    ),
    ("kafka-go", Holds::Settings, &["ReaderConfig{", "segmentio/kafka-go"]),
    ("franz-go", Holds::Settings, &["kgo.NewClient", "kgo.ConsumerGroup"]),
    ("Burrow", Holds::Offsets, &["\"totallag\"", "\"current_lag\"", "\"current-lag\"", "burrow_kafka_"]),
    ("kaf", Holds::Offsets, &["kaf group", "High Watermark", "Protocol Type:"]),
    (
        "kcat",
        Holds::Offsets,
        &["kcat -", "kafkacat -", "Metadata for ", "originating_broker", "% Group ", "% Reached end of", "] offset "],
    ),
    ("kafka-lag-exporter", Holds::Offsets, &["kafka_consumergroup_group_", "kafka_partition_latest_offset"]),
    ("Prometheus HTTP API", Holds::Offsets, &["\"resultType\""]),
];

pub(super) fn client(text: &str) -> Option<Clue> {
    CLIENTS.iter().find(|(_, signs)| signs.iter().any(|sign| text.contains(sign))).map(|(clue, _)| *clue)
}

/// Whether a program begins another set of Kafka's keys here.
pub(super) fn opens_dictionary(text: &str) -> bool {
    let signs = ["Consumer({", "= {", "return {", "ConfigMap{", "new Properties()", "new HashMap<>()"];
    signs.iter().any(|sign| text.contains(sign))
        && !text.trim_start().trim_start_matches(['"', '\'']).starts_with("default.topic.config")
        && !text.contains("default.topic.config\"]")
}

pub(super) fn copies_dictionary(text: &str) -> bool {
    text.trim_start().starts_with("**") || ["{**", ".putAll(", ".copy()"].iter().any(|sign| text.contains(sign))
}

pub(super) fn declined(text: &str) -> Option<Declined> {
    // Outside a call, `group_id = ` is any program's variable.
    let is_argument = text.trim_end().ends_with(',') || text.contains("KafkaConsumer(");
    let text =
        &if is_argument { text.split('=').map(str::trim_end).collect::<Vec<_>>().join("=") } else { text.into() };
    // `spring.kafka.consumer.group_id=` and `make_consumer({` only end in one.
    let is_whole = |sign: &str, at: usize| {
        let runs_on = |c: char| c.is_alphanumeric() || c == '_' || (c == '.' && sign.ends_with('='));
        !(sign.starts_with(char::is_alphabetic) && text[..at].ends_with(runs_on))
    };
    let has = |sign: &&str| text.contains(sign) && text.match_indices(sign).any(|(at, _)| is_whole(sign, at));
    DECLINED.iter().find(|(.., signs)| signs.iter().any(has)).map(|&(name, holds, _)| Declined { name, holds })
}

impl Declined {
    pub fn message(self) -> Message {
        match self.holds {
            Holds::Settings => msg!("doubt.declined_settings", name = self.name),
            Holds::Offsets => msg!("doubt.declined_output", name = self.name),
        }
    }
}
