//! Random settings. Those that constrain each other are chosen together, so that any layering of them is valid.

use crate::generate::{Generator, Promise};
use serde_json::{Value, json};

/// Adds the fields of `extra` to `base`, and the keys of its `config` to that of `base`.
pub fn merged(mut base: Value, extra: Value) -> Value {
    for (name, value) in extra.as_object().unwrap() {
        base[name] = match base.get(name) {
            Some(config) if name == "config" => merged(config.clone(), value.clone()),
            _ => value.clone(),
        };
    }
    base
}

impl Generator {
    pub fn cluster(&mut self) -> Value {
        let mut config = json!({
            "group.initial.rebalance.delay.ms": self.dice.pick(&[0, 500, 3000]),
            "group.consumer.min.session.timeout.ms": 6000,
            "group.consumer.session.timeout.ms": self.dice.pick(&[6000, 15000]),
            "group.consumer.min.heartbeat.interval.ms": 1000,
            "group.consumer.heartbeat.interval.ms": self.dice.pick(&[2000, 5000]),
            "group.share.min.session.timeout.ms": 6000,
            "group.share.min.heartbeat.interval.ms": 1000,
            "group.share.min.record.lock.duration.ms": 1000,
            "errors.deadletterqueue.topic.name.prefix": "",
            "replica.lag.time.max.ms": self.dice.pick(&[4000, 30000]),
            "leader.imbalance.check.interval.seconds": self.dice.pick(&[7, 3600]),
            "log.retention.check.interval.ms": 5000,
            "log.initial.task.delay.ms": 5000,
            "log.cleaner.backoff.ms": 5000,
        });
        if self.promise == Promise::Nothing {
            config["offsets.retention.minutes"] = 1.into();
            config["offsets.retention.check.interval.ms"] = 10_000.into();
            config["min.insync.replicas"] = self.dice.pick(&[1, 1, 2]).into();
        }
        json!({ "brokers": self.brokers, "latency": self.dice.pick(&["1ms", "2ms", "2ms", "40ms"]), "config": config })
    }

    pub fn topic_config(&mut self) -> Value {
        if self.promise != Promise::Nothing && !self.lacks(Promise::Durable) {
            return json!({ "min.insync.replicas": 2 });
        }
        let mut config = json!({ "min.insync.replicas": self.dice.pick(&[1, 1, 2]), "unclean.leader.election.enable": self.dice.one_in(2) });
        if self.promise == Promise::Nothing && self.dice.one_in(3) {
            let policy = self.dice.pick(&["delete", "compact", "compact,delete"]);
            let cleaning = json!({ "cleanup.policy": policy, "segment.ms": 3000, "retention.ms": 8000, "delete.retention.ms": 4000 });
            config = merged(config, cleaning);
        }
        config
    }

    pub fn producer_settings(&mut self) -> Value {
        let anything = self.promise == Promise::Nothing;
        let safe = if anything { self.dice.one_in(2) } else { !self.lacks(Promise::Durable) };
        let keys = match self.dice.below(4) {
            _ if self.promise == Promise::ExactlyOnce => json!(1_000_000_000),
            0 => json!(0),
            1 => json!(["a", "b", "c"]),
            2 => json!({ "hot": 9, "cold": 1 }),
            _ => json!(20),
        };
        let profile = json!([{ "at": "3s", "rate": 0 }, { "at": "9s", "rate": 8 }, { "at": "9s", "rate": 2 }]);
        let (field, rate) = if self.dice.one_in(6) {
            ("profile", profile)
        } else {
            ("rate", self.dice.pick(&[0.5, 2.0, 2.0, 5.0]).into())
        };
        json!({
            field: rate,
            "arrivals": self.dice.pick(&["even", "even", "poisson"]),
            "keys": keys,
            "client": self.dice.pick(&["java", "java", "sarama", "librdkafka"]),
            "transaction": if safe && self.promise != Promise::Durable { self.dice.pick(&[0, 0, 0, 1, 4]) } else { 0 },
            "config": {
                "acks": if safe { "all" } else { self.dice.pick(&["0", "1", "all"]) },
                "enable.idempotence": safe,
                "retries": self.dice.pick(&[2, i32::MAX, i32::MAX]),
                "linger.ms": self.dice.pick(&[0, 5, 700]),
                "batch.size": self.dice.pick(&[300, 16384]),
                "max.in.flight.requests.per.connection": self.dice.pick(&[1, 5]),
                "request.timeout.ms": self.dice.pick(&[1500, 5000]),
                "delivery.timeout.ms": self.dice.pick(&[6000, 40000]),
                "transaction.timeout.ms": self.dice.pick(&[3000, 20000]),
                "metadata.max.age.ms": 10000,
                "topic.metadata.refresh.interval.ms": 10000,
            },
        })
    }

    /// The client, the protocol and their timeouts.
    pub fn membership(&mut self) -> Value {
        // sarama has no patterns, and its `Commit()` does not say whether processing may go ahead.
        let has_sarama = !self.has_patterns && self.promise != Promise::AtMostOnce;
        let clients = ["java", "java", "spring", "librdkafka", "sarama", "sarama"];
        let client = self.dice.pick(&clients[..if has_sarama { 6 } else { 4 }]);
        let session = self.dice.pick(&[6000, 10000]);
        let mut config = json!({ "max.poll.interval.ms": self.dice.pick(&[session, 20000]) });
        if client != "sarama" && self.dice.one_in(3) {
            config["group.protocol"] = "consumer".into();
            config["group.remote.assignor"] = self.dice.pick(&["uniform", "uniform", "range"]).into();
        } else {
            let strategies = [
                "range",
                "roundrobin,range",
                "cooperative-sticky",
                "cooperative-sticky",
                "sticky",
                "range,cooperative-sticky",
            ];
            config["group.protocol"] = "classic".into();
            config["partition.assignment.strategy"] =
                self.dice.pick(&strategies[..if client == "librdkafka" { 4 } else { 6 }]).into();
            config["session.timeout.ms"] = session.into();
            config["heartbeat.interval.ms"] = self.dice.pick(&[1000, 3000]).into();
        }
        json!({ "client": client, "static": self.dice.one_in(4), "config": config })
    }

    /// How the application commits, and what it does about failures.
    pub fn style(&mut self) -> Value {
        let styles: &[&str] = match self.promise {
            Promise::AtLeastOnce if self.earned => &["auto", "auto", "sync", "async", "sync-each"],
            Promise::AtMostOnce if self.earned => &["before"],
            Promise::StoredWithResults if self.earned => &["external"],
            Promise::ExactlyOnce => &["transactional"],
            Promise::Nothing => {
                &["auto", "auto", "sync", "async", "sync-each", "before", "transactional", "external", "none"]
            }
            _ => &["auto", "sync", "before"],
        };
        let commit = self.dice.pick(styles);
        let careless = self.promise == Promise::Nothing;
        let may_use_workers = careless && !["sync-each", "transactional", "external"].contains(&commit);
        let on_error: &[&str] = match self.promise {
            // Seeking back to a record whose offset is committed is no longer at most once.
            Promise::AtMostOnce => &["skip", "dead-letter"],
            Promise::Nothing => &["retry", "skip", "dead-letter"],
            _ => &["retry", "dead-letter"],
        };
        let retry = match self.promise {
            // A record that is sought back to after its commit may be read by two members.
            Promise::AtMostOnce => json!({ "attempts": 1 }),
            _ if self.dice.one_in(2) => json!("-"),
            _ => json!({
                "attempts": self.dice.pick(&[1, 3, 6]),
                "backoff": self.dice.pick(&["0s", "300ms", "2s"]),
                "multiplier": self.dice.pick(&[1.0, 1.5]),
                "pause": self.dice.one_in(2),
            }),
        };
        json!({
            "retry": retry,
            "ignores_session_end": self.dice.one_in(4),
            "commit": commit,
            "output_topic": "results",
            "on_error": self.dice.pick(on_error),
            "workers": if may_use_workers { self.dice.pick(&[0, 0, 0, 3]) } else { 0 },
            "commit_on_revoke": self.dice.one_in(3),
            "off_by_one": careless && self.dice.one_in(8),
            "retry_async": self.dice.one_in(2),
            "config": { "enable.auto.offset.store": careless && self.dice.one_in(2) },
        })
    }

    pub fn process_time(&mut self) -> Value {
        let constant = json!(self.dice.pick(&["0s", "1ms", "30ms", "200ms", "900ms"]));
        if self.dice.one_in(5) { json!({ "p50": "20ms", "p99": "900ms" }) } else { constant }
    }

    pub fn pace(&mut self) -> Value {
        let resets: &[&str] = match self.promise {
            Promise::Nothing => &["earliest", "earliest", "earliest", "latest", "latest", "by_duration:PT5S", "none"],
            _ => &["earliest"],
        };
        json!({
            "process_time": self.process_time(),
            "config": {
                "max.poll.records": self.dice.pick(&[1, 5, 500]),
                "auto.commit.interval.ms": self.dice.pick(&[1000, 5000]),
                "auto.offset.reset": self.dice.pick(resets),
                "fetch.min.bytes": self.dice.pick(&[1, 1, 1, 500]),
                "max.partition.fetch.bytes": self.dice.pick(&[400, 1 << 20]),
                "request.timeout.ms": self.dice.pick(&[9000, 30000]),
                "default.api.timeout.ms": self.dice.pick(&[4000, 20000]),
                "fetch.max.bytes": 2000,
                "socket.timeout.ms": 9000,
                "topic.metadata.refresh.interval.ms": 10000,
                "metadata.max.age.ms": 10000,
            },
        })
    }
}
