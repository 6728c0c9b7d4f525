//! A consumer's configuration, as its client reads it.

use super::{
    AcknowledgementMode, Client, ClusterConfig, CommitStyle, Conflict, ConsumerSettings, GroupType, Lookup, Scope,
    ShareConfig, librdkafka, sarama, share,
};
use crate::msg;
use crate::protocol::{Assignor, GroupProtocol, IsolationLevel, Terms};
use crate::time::{MILLISECOND, Micros, parse_iso_duration};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OffsetReset {
    Earliest,
    Latest,
    Fail,
    ByDuration(Micros),
}

impl OffsetReset {
    pub(super) fn parse(text: &str) -> Self {
        match text {
            "earliest" => Self::Earliest,
            "latest" => Self::Latest,
            other => {
                other.strip_prefix("by_duration:").and_then(parse_iso_duration).map_or(Self::Fail, Self::ByDuration)
            }
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct ConsumerConfig {
    pub app: ConsumerSettings,
    pub protocol: GroupProtocol,
    /// A classic member's list, or the one assignor that a KIP-848 member asks the coordinator for.
    pub assignors: Vec<Assignor>,
    /// Whether it keeps its partitions while it rejoins.
    pub cooperative: bool,
    pub session_timeout: Micros,
    pub heartbeat_interval: Micros,
    pub max_poll_interval: Micros,
    pub max_poll_records: u64,
    /// How many records sarama keeps ready for each claim.
    pub channel_buffer: u64,
    /// The application's own choice, unless its client commits for it in another way.
    pub commit: CommitStyle,
    pub auto_commit: bool,
    /// [`crate::time::FOREVER`] for a client that commits by itself only when it gives partitions up.
    pub auto_commit_interval: Micros,
    /// Whether an offset becomes committable when its record is handed over, not when it is finished.
    pub stores_on_delivery: bool,
    pub offset_reset: OffsetReset,
    pub isolation: IsolationLevel,
    pub metadata_max_age: Micros,
    pub fetch_min_bytes: u64,
    pub fetch_max_wait: Micros,
    pub partition_fetch_bytes: u64,
    pub fetch_bytes: u64,
    pub request_timeout: Micros,
    pub api_timeout: Micros,
    pub retry_backoff: Micros,
    pub share: Option<ShareConfig>,
}

impl ConsumerConfig {
    pub const CLASSIC_ONLY: [&str; 3] =
        ["partition.assignment.strategy", "session.timeout.ms", "heartbeat.interval.ms"];

    pub fn resolve(app: ConsumerSettings, cluster: &ClusterConfig) -> Result<Self, Conflict> {
        let share = (app.group_type == GroupType::Share).then(|| ShareConfig::resolve(&app, cluster)).transpose()?;
        let get = Lookup(&app.properties, Scope::Consumer.of(app.client));
        let is_classic = get.text("group.protocol") != "consumer";
        let assignors: Vec<Assignor> = match get.text("group.remote.assignor") {
            _ if is_classic => {
                get.text("partition.assignment.strategy").split(',').filter_map(Assignor::parse).collect()
            }
            "range" => vec![Assignor::ServerRange],
            "uniform" => vec![Assignor::Uniform],
            _ => Vec::new(),
        };
        let all_cooperative = assignors.iter().all(|&assignor| assignor == Assignor::CooperativeSticky);
        let config = Self {
            protocol: if is_classic { GroupProtocol::Classic } else { GroupProtocol::Consumer },
            cooperative: !is_classic || all_cooperative,
            assignors,
            session_timeout: if is_classic {
                get.millis("session.timeout.ms")
            } else {
                cluster.consumer_group_session_timeout
            },
            heartbeat_interval: match is_classic {
                true => get.millis("heartbeat.interval.ms"),
                false => cluster.consumer_group_heartbeat_interval,
            },
            max_poll_interval: get.millis("max.poll.interval.ms"),
            // The other clients hand over one record at a time.
            max_poll_records: if app.client.is_java() { get.number("max.poll.records") } else { 1 },
            channel_buffer: get.number("ChannelBufferSize"),
            commit: match (app.client, app.commit) {
                (Client::Spring, CommitStyle::Auto) if !get.flag("enable.auto.commit") => CommitStyle::Sync,
                _ => app.commit,
            },
            auto_commit: app.commit == CommitStyle::Auto && get.flag("enable.auto.commit"),
            auto_commit_interval: match app.client {
                Client::Librdkafka => get.period_or_never("auto.commit.interval.ms"),
                _ => get.period("auto.commit.interval.ms"),
            },
            stores_on_delivery: match app.client {
                Client::Java => true,
                Client::Spring if app.commit == CommitStyle::Auto && get.flag("enable.auto.commit") => true,
                Client::Spring | Client::Sarama => app.commit == CommitStyle::Before || app.workers > 0,
                Client::Librdkafka => get.flag("enable.auto.offset.store") || app.commit == CommitStyle::Before,
            },
            offset_reset: OffsetReset::parse(get.text("auto.offset.reset")),
            isolation: get.isolation("isolation.level"),
            metadata_max_age: get.period_or_never("metadata.max.age.ms"),
            fetch_min_bytes: get.number("fetch.min.bytes"),
            fetch_max_wait: get.period("fetch.max.wait.ms"),
            partition_fetch_bytes: get.number("max.partition.fetch.bytes"),
            fetch_bytes: get.number("fetch.max.bytes"),
            request_timeout: get.period("request.timeout.ms"),
            api_timeout: get.millis("default.api.timeout.ms"),
            retry_backoff: get.period("retry.backoff.ms"),
            share: None,
            app,
        };
        match share {
            Some(share) => Ok(config.sharing(share)),
            None if config.app.renew.is_some() => {
                Err(Conflict("renew", msg!("error.only_share_groups", name = "renew")))
            }
            None => config.check(cluster).map(|()| config),
        }
    }

    /// A share consumer goes by its group's settings, where another has its own.
    fn sharing(self, share: ShareConfig) -> Self {
        Self {
            protocol: GroupProtocol::Share,
            assignors: vec![Assignor::Simple],
            cooperative: true,
            auto_commit: false,
            session_timeout: share.group.session_timeout,
            heartbeat_interval: share.group.heartbeat_interval,
            offset_reset: share.group.offset_reset,
            isolation: share.group.isolation,
            share: Some(share),
            ..self
        }
    }

    fn check(&self, cluster: &ClusterConfig) -> Result<(), Conflict> {
        let app = &self.app;
        let name = |key| self.lookup().1.name(key);
        // librdkafka starts with any heartbeat, and then loses its place.
        if self.is_classic() && self.heartbeat_interval >= self.session_timeout && app.client != Client::Librdkafka {
            let key = "heartbeat.interval.ms";
            let other = "session.timeout.ms";
            let blamed = if app.properties.contains_key(key) { key } else { other };
            return Err(Conflict(blamed, msg!("error.must_be_lower", key = name(key), other = name(other))));
        }
        if self.is_classic() && !cluster.session_bounds.contains(&self.session_timeout) {
            let [least, most] = [cluster.session_bounds.start(), cluster.session_bounds.end()].map(|t| t / MILLISECOND);
            return Err(Conflict(
                "session.timeout.ms",
                msg!("error.session_timeout", key = name("session.timeout.ms"), least = least, most = most),
            ));
        }
        if app.client == Client::Librdkafka && self.is_classic() {
            let mixed = !self.cooperative && self.assignors.contains(&Assignor::CooperativeSticky);
            if mixed || self.assignors.contains(&Assignor::Sticky) {
                return Err(Conflict("partition.assignment.strategy", msg!("error.librdkafka_assignors")));
            }
            if self.max_poll_interval < self.session_timeout {
                return Err(Conflict("max.poll.interval.ms", msg!("error.librdkafka_poll_interval")));
            }
        }
        if app.client == Client::Sarama && !self.is_classic() {
            return Err(Conflict("group.protocol", msg!("error.sarama_protocol")));
        }
        if app.client == Client::Sarama && app.pattern().is_some() {
            return Err(Conflict("pattern", msg!("error.sarama_pattern")));
        }
        if app.commit == CommitStyle::Transactional && app.output_topic.is_none() {
            return Err(Conflict("commit", msg!("error.needs_output_topic")));
        }
        let commits_with_result = [CommitStyle::SyncEach, CommitStyle::Transactional, CommitStyle::External];
        if app.workers > 0 && commits_with_result.contains(&app.commit) {
            return Err(Conflict("workers", msg!("error.workers_and_commit")));
        }
        Ok(())
    }

    fn lookup(&self) -> Lookup<'_> {
        Lookup(&self.app.properties, self.app.dialect())
    }

    /// What the real client would refuse to start with, and the model runs all the same.
    pub fn objections(&self) -> Vec<Conflict> {
        match self.app.client {
            Client::Java | Client::Spring => Vec::new(),
            Client::Sarama => sarama::consumer_objections(self.lookup()),
            Client::Librdkafka => librdkafka::consumer_objections(self.lookup()),
        }
    }

    pub fn is_classic(&self) -> bool {
        self.protocol == GroupProtocol::Classic
    }

    pub fn acknowledges_explicitly(&self) -> bool {
        self.share.as_ref().is_some_and(|share| share.acknowledgement == AcknowledgementMode::Explicit)
    }

    /// What a consumer of this name tells its coordinator.
    pub fn terms(&self, consumer_name: &str) -> Terms {
        Terms {
            protocol: self.protocol,
            instance_id: self.instance_id(consumer_name).map(String::from),
            topics: self.app.topics.clone(),
            assignors: self.assignors.clone(),
            session_timeout: self.session_timeout,
            rebalance_timeout: self.max_poll_interval,
        }
    }

    /// Styles that keep offsets elsewhere have nothing for the listener to commit.
    pub fn commits_on_revoke(&self) -> bool {
        let is_wanted = self.app.commit_on_revoke || self.container_commits();
        is_wanted && ![CommitStyle::Transactional, CommitStyle::External].contains(&self.commit)
    }

    /// Whether Spring's listener container makes the commits.
    pub fn container_commits(&self) -> bool {
        self.app.client == Client::Spring
            && [CommitStyle::Sync, CommitStyle::SyncEach, CommitStyle::Async].contains(&self.commit)
    }

    /// The effective value of a modelled key, by Java's name and in its spelling.
    pub fn property(&self, name: &str) -> &str {
        match name {
            "enable.auto.commit" if !self.auto_commit => "false",
            share::ACKNOWLEDGEMENT_MODE if self.acknowledges_explicitly() => "explicit",
            _ => self.lookup().text(name),
        }
    }

    pub fn instance_id<'a>(&'a self, consumer_name: &'a str) -> Option<&'a str> {
        let given = self.app.properties.get("group.instance.id").map(String::as_str);
        given.or(self.app.is_static.then_some(consumer_name)).filter(|_| !self.app.is_standalone())
    }

    /// The consumer's name stands in for every client's default, so that members can be told apart.
    pub fn client_id<'a>(&'a self, consumer_name: &'a str) -> &'a str {
        self.lookup().given("client.id").filter(|id| !id.is_empty()).unwrap_or(consumer_name)
    }

    /// What its member id begins with. A real KIP-848 id is all random, so `client.id` has no say in its order.
    pub fn member_prefix<'a>(&'a self, consumer_name: &'a str) -> &'a str {
        let dynamic = if self.is_classic() { self.client_id(consumer_name) } else { consumer_name };
        self.instance_id(consumer_name).unwrap_or(dynamic)
    }

    pub fn assigns_as(&self, other: &Self) -> bool {
        self.protocol == other.protocol && self.assignors == other.assignors
    }
}
