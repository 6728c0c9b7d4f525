//! A producer's settings: the traffic it makes, and the client's configuration.

use super::{Arrivals, Client, ClusterConfig, Conflict, Lookup, Properties, Rate, Scope, librdkafka, sarama};
use crate::hash::Partitioner;
use crate::key::Key;
use crate::msg;
use crate::protocol::{Acks, TopicId};
use crate::time::{FOREVER, MILLISECOND, Micros};

/// Where a record goes that its key does not place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyless {
    /// To one partition until a batch's worth has gone there.
    StickForBatch,
    /// To one partition for this long. For no time at all, each goes to a random one.
    StickFor(Micros),
    InTurn,
    /// Where an empty key would.
    Hashed,
}

const IN_FLIGHT: &str = "max.in.flight.requests.per.connection";
/// How many batches of a producer a broker remembers.
const IDEMPOTENT_IN_FLIGHT: u64 = 5;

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
    pub rate: Rate,
    pub arrivals: Arrivals,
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

    fn lookup(&self) -> Lookup<'_> {
        Lookup(&self.properties, Scope::Producer.of(self.client))
    }

    /// Whether it must be idempotent, as against being so where nothing is in the way.
    fn insists_on_idempotence(&self) -> bool {
        self.lookup().given("enable.idempotence").map_or(self.transaction.is_some(), |flag| flag == "true")
    }

    /// The first setting that an idempotent producer cannot have.
    fn obstacle_to_idempotence(&self) -> Option<&'static str> {
        let get = self.lookup();
        let obstacles = [
            ("acks", ["0", "1"].contains(&get.text("acks"))),
            ("retries", get.number("retries") == 0),
            (IN_FLIGHT, get.number(IN_FLIGHT) > IDEMPOTENT_IN_FLIGHT),
        ];
        obstacles.into_iter().find(|&(key, is_in_the_way)| is_in_the_way && get.is_set(key)).map(|(key, _)| key)
    }

    /// The setting that keeps it from being idempotent, unless its client would just do without.
    pub fn idempotence_conflict(&self) -> Option<Conflict> {
        let is_wanted = self.lookup().flag("enable.idempotence");
        let key = self.obstacle_to_idempotence();
        let key = key.filter(|&key| self.insists_on_idempotence() || (is_wanted && key == IN_FLIGHT))?;
        Some(Conflict(key, msg!("error.idempotence", key = self.lookup().1.name(key))))
    }

    /// What only the Java client refuses outright. For the others the model has [`ProducerConfig::objections`].
    pub fn javas_conflict(&self) -> Option<Conflict> {
        let get = self.lookup();
        let key = "delivery.timeout.ms";
        let is_too_short = get.is_set(key) && get.millis(key) < self.delivery_timeout();
        let too_short = || is_too_short.then(|| Conflict(key, msg!("error.delivery_timeout")));
        self.idempotence_conflict().or_else(too_short).filter(|_| self.client.is_java())
    }

    fn check(&self, cluster: &ClusterConfig) -> Result<(), Conflict> {
        let get = self.lookup();
        let transactional = self.transaction.is_some();
        self.javas_conflict().map_or(Ok(()), Err)?;
        if transactional && !self.insists_on_idempotence() {
            return Err(Conflict("enable.idempotence", msg!("error.transactions_need_idempotence")));
        }
        if get.is_set("transactional.id") && !transactional {
            return Err(Conflict("transactional.id", msg!("error.needs_transaction_size")));
        }
        if transactional && get.millis("transaction.timeout.ms") > cluster.max_transaction_timeout {
            return Err(Conflict("transaction.timeout.ms", msg!("error.transaction_timeout")));
        }
        Ok(())
    }

    fn delivery_timeout(&self) -> Micros {
        let get = self.lookup();
        let key = "delivery.timeout.ms";
        match self.client {
            Client::Librdkafka if self.transaction.is_some() && !get.is_set(key) => {
                get.millis("transaction.timeout.ms")
            }
            Client::Librdkafka => get.period_or_never(key),
            _ => get.millis(key).max(get.millis("linger.ms") + get.millis("request.timeout.ms")).min(FOREVER),
        }
    }

    fn placement(&self) -> (Option<Partitioner>, Keyless) {
        let get = self.lookup();
        let sticky = "sticky.partitioning.linger.ms";
        let spread = match self.client {
            Client::Java | Client::Spring => Keyless::StickForBatch,
            Client::Sarama => Keyless::StickFor(0),
            Client::Librdkafka if get.is_set(sticky) => Keyless::StickFor(get.millis(sticky)),
            Client::Librdkafka => Keyless::StickFor(2 * get.millis("linger.ms") / MILLISECOND * MILLISECOND),
        };
        match get.text("partitioner") {
            _ if get.flag("partitioner.ignore.keys") => (None, spread),
            "random" => (None, spread),
            "round_robin" => (None, Keyless::InTurn),
            "consistent" => (Some(Partitioner::Crc32), Keyless::Hashed),
            "consistent_random" => (Some(Partitioner::Crc32), spread),
            "fnv1a" => (Some(Partitioner::Fnv1a), Keyless::Hashed),
            "fnv1a_random" => (Some(Partitioner::Fnv1a), spread),
            "fnv1a_reference" => (Some(Partitioner::Fnv1aMasked), spread),
            "murmur2" => (Some(Partitioner::Murmur2), Keyless::Hashed),
            _ => (Some(Partitioner::Murmur2), spread),
        }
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
    /// None where keys have no say.
    pub partitioner: Option<Partitioner>,
    pub keyless: Keyless,
}

impl ProducerConfig {
    /// For a consumer's results or dead letters. Each record names its own topic.
    pub fn for_output(is_transactional: bool, cluster: &ClusterConfig) -> Self {
        let transaction = is_transactional.then_some(ProducerSettings::UNTIL_ENDED);
        let mut app = ProducerSettings { transaction, ..ProducerSettings::new(TopicId::default()) };
        let key = "transaction.timeout.ms";
        let timeout = app.lookup().millis(key).min(cluster.max_transaction_timeout);
        app.properties.insert(key, (timeout / MILLISECOND).to_string());
        Self::resolve(app, cluster).expect("the defaults agree with each other")
    }

    pub fn resolve(app: ProducerSettings, cluster: &ClusterConfig) -> Result<Self, Conflict> {
        app.check(cluster)?;
        let get = app.lookup();
        let insists = app.insists_on_idempotence();
        let idempotent = insists || (get.flag("enable.idempotence") && app.obstacle_to_idempotence().is_none());
        let (partitioner, keyless) = app.placement();
        let delivery_timeout = app.delivery_timeout();
        let most_in_flight = match app.client {
            _ if !idempotent => u64::MAX,
            Client::Sarama => 1,
            _ => IDEMPOTENT_IN_FLIGHT,
        };
        Ok(Self {
            acks: match get.text("acks") {
                "0" if !idempotent => Acks::None,
                "1" if !idempotent => Acks::Leader,
                _ => Acks::All,
            },
            idempotent,
            retries: get.number("retries").max(idempotent.into()),
            delivery_timeout,
            request_timeout: get.period("request.timeout.ms"),
            // librdkafka shortens it so that a record is sent before it expires.
            linger: get.millis("linger.ms").min(delivery_timeout.saturating_sub(MILLISECOND)),
            batch_bytes: match get.number("batch.size") {
                0 if app.client == Client::Sarama => sarama::BATCH_BYTES,
                bytes => bytes,
            },
            max_in_flight: get.number(IN_FLIGHT).min(most_in_flight) as usize,
            retry_backoff: get.period("retry.backoff.ms"),
            metadata_max_age: get.period_or_never("metadata.max.age.ms"),
            transaction_timeout: get.millis("transaction.timeout.ms"),
            partitioner,
            keyless,
            app,
        })
    }

    /// What the real client would refuse to start with, and the model runs all the same.
    pub fn objections(&self) -> Vec<Conflict> {
        let app = &self.app;
        let get = self.app.lookup();
        let mut objections = match app.client {
            Client::Java | Client::Spring => Vec::new(),
            Client::Sarama => sarama::producer_objections(get),
            Client::Librdkafka => librdkafka::producer_objections(get, app.transaction.is_some()),
        };
        if let Some(Conflict(key, cause)) = app.idempotence_conflict().filter(|_| objections.is_empty()) {
            objections
                .push(Conflict(key, msg!("error.made_idempotent", complaint = cause, client = get.1.client_name())));
        }
        objections
    }

    /// The effective value of a modelled key, by Java's name and in its spelling.
    pub fn property(&self, name: &str) -> String {
        let get = self.app.lookup();
        let millis = |time: Micros| (time / MILLISECOND).to_string();
        // sarama has to be told all that idempotence needs, so what it was told is the thing to show.
        let adapts = self.app.client != Client::Sarama || !get.is_set("enable.idempotence");
        match (name, self.keyless) {
            ("enable.idempotence", _) => self.idempotent.to_string(),
            ("acks", _) if adapts && self.acks == Acks::All => "all".into(),
            (IN_FLIGHT, _) if adapts => self.max_in_flight.to_string(),
            ("delivery.timeout.ms", _) if !get.is_set(name) => millis(self.delivery_timeout),
            ("sticky.partitioning.linger.ms", Keyless::StickFor(time)) => millis(time),
            _ => get.text(name).into(),
        }
    }
}

impl Partitioner {
    pub fn name(self) -> &'static str {
        match self {
            Self::Murmur2 => "murmur2",
            Self::Fnv1a | Self::Fnv1aMasked => "FNV-1a",
            Self::Crc32 => "CRC32",
        }
    }
}
