//! A producer's settings: the traffic it makes, and the client's configuration.

use super::{Client, ClusterConfig, Conflict, Lookup, Properties, Scope};
use crate::key::Key;
use crate::msg;
use crate::protocol::TopicId;
use crate::time::{MILLISECOND, Micros};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Acks {
    None,
    Leader,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Partitioner {
    Murmur2,
    Fnv1a,
    Crc32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Keys {
    #[default]
    Absent,
    Numbered(u64),
    InTurn(Vec<Key>),
    /// Each key with the running total of the weights.
    Weighted(Vec<(Key, u64)>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ProducerSettings {
    pub topic: TopicId,
    /// Records in a thousand seconds, so that slow rates are whole numbers too.
    pub rate_per_kilosecond: u64,
    pub keys: Keys,
    /// Running totals of each partition's share of the traffic. Empty leaves the choice to the partitioner.
    pub spread: Vec<u64>,
    pub record_bytes: u64,
    pub transaction: Option<u64>,
    pub client: Client,
    pub properties: Properties,
}

impl ProducerSettings {
    pub const DEFAULT_RECORD_BYTES: u64 = 100;
    /// Length, attributes and deltas, which Kafka adds to each record.
    pub const RECORD_OVERHEAD: u64 = 9;

    /// The size of transactions that their application ends itself.
    pub const UNTIL_ENDED: u64 = u64::MAX;

    pub fn new(topic: TopicId) -> Self {
        Self { topic, record_bytes: Self::DEFAULT_RECORD_BYTES, ..Self::default() }
    }
}

#[derive(Debug)]
pub(crate) struct ProducerConfig {
    pub app: ProducerSettings,
    pub acks: Acks,
    pub idempotent: bool,
    pub retries: u64,
    pub delivery_timeout: Micros,
    pub request_timeout: Micros,
    pub linger: Micros,
    pub batch_bytes: u64,
    pub max_in_flight: usize,
    pub retry_backoff: Micros,
    pub metadata_max_age: Micros,
    pub transaction_timeout: Micros,
    pub partitioner: Partitioner,
}

impl ProducerConfig {
    /// For a consumer's results or dead letters. Each record names its own topic.
    pub fn for_output(is_transactional: bool, cluster: &ClusterConfig) -> Self {
        let transaction = is_transactional.then_some(ProducerSettings::UNTIL_ENDED);
        let mut app = ProducerSettings { transaction, ..ProducerSettings::new(TopicId::default()) };
        let key = "transaction.timeout.ms";
        let timeout =
            Lookup(&app.properties, Scope::Producer, app.client).millis(key).min(cluster.max_transaction_timeout);
        app.properties.insert(key, (timeout / MILLISECOND).to_string());
        Self::resolve(app, cluster).ok().expect("the defaults agree with each other")
    }

    pub fn resolve(app: ProducerSettings, cluster: &ClusterConfig) -> Result<Self, Conflict> {
        let get = Lookup(&app.properties, Scope::Producer, app.client);
        let is_set = |key: &str| app.properties.contains_key(key);
        let transactional = app.transaction.is_some();
        let wanted = get.flag("enable.idempotence") || (transactional && !is_set("enable.idempotence"));
        let insisted = wanted && (is_set("enable.idempotence") || transactional);
        let acks = match get.text("acks") {
            _ if insisted && !is_set("acks") => Acks::All,
            "0" => Acks::None,
            "1" => Acks::Leader,
            _ => Acks::All,
        };
        let in_flight = "max.in.flight.requests.per.connection";
        let obstacle = [("acks", acks != Acks::All), ("retries", get.number("retries") == 0)];
        let obstacle = obstacle.into_iter().find(|(_, in_the_way)| *in_the_way).map(|(key, _)| key);
        let too_many_in_flight = (wanted && obstacle.is_none() && get.number(in_flight) > 5).then_some(in_flight);
        if let Some(key) = obstacle.filter(|_| insisted).or(too_many_in_flight) {
            return Err(Conflict(key, msg!("error.idempotence", key = key)));
        }
        if transactional && !wanted {
            return Err(Conflict("enable.idempotence", msg!("error.transactions_need_idempotence")));
        }
        if is_set("transactional.id") && !transactional {
            return Err(Conflict("transactional.id", msg!("error.needs_transaction_size")));
        }
        if transactional && get.millis("transaction.timeout.ms") > cluster.max_transaction_timeout {
            return Err(Conflict("transaction.timeout.ms", msg!("error.transaction_timeout")));
        }
        let shortest_delivery = get.millis("linger.ms") + get.millis("request.timeout.ms");
        if is_set("delivery.timeout.ms") && get.millis("delivery.timeout.ms") < shortest_delivery {
            return Err(Conflict("delivery.timeout.ms", msg!("error.delivery_timeout")));
        }
        Ok(Self {
            acks,
            idempotent: wanted && obstacle.is_none(),
            retries: get.number("retries"),
            delivery_timeout: get.millis("delivery.timeout.ms").max(shortest_delivery),
            request_timeout: get.period("request.timeout.ms"),
            linger: get.millis("linger.ms"),
            batch_bytes: get.number("batch.size"),
            max_in_flight: get.number(in_flight) as usize,
            retry_backoff: get.period("retry.backoff.ms"),
            metadata_max_age: get.period("metadata.max.age.ms"),
            transaction_timeout: get.millis("transaction.timeout.ms"),
            partitioner: match get.text("partitioner") {
                "consistent_random" => Partitioner::Crc32,
                "fnv1a_random" => Partitioner::Fnv1a,
                _ => Partitioner::Murmur2,
            },
            app,
        })
    }
}

impl Partitioner {
    pub fn name(self) -> &'static str {
        match self {
            Self::Murmur2 => "murmur2",
            Self::Fnv1a => "FNV-1a",
            Self::Crc32 => "CRC32",
        }
    }
}
