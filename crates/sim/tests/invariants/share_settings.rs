//! Random settings for a share group.

use crate::generate::{Generator, Promise};
use serde_json::{Value, json};

impl Generator {
    /// What the checks of its locks go by, and so never changes.
    pub fn share_group(&mut self) -> Value {
        let config = json!({
            "share.record.lock.duration.ms": self.dice.pick(&[1000, 4000, 30000]),
            "share.delivery.count.limit": self.dice.pick(&[2, 3, 5]),
            "share.isolation.level": self.dice.pick(&["read_committed", "read_uncommitted"]),
        });
        json!({ "type": "share", "config": config })
    }

    /// What the brokers keep for the whole group.
    pub fn sharing(&mut self) -> Value {
        let resets = ["earliest", "earliest", "latest", "by_duration:PT5S"];
        let config = json!({
            "share.auto.offset.reset": self.dice.pick(&resets[..if self.promise == Promise::Nothing { 4 } else { 1 }]),
            "share.partition.max.record.locks": self.dice.pick(&[100, 2000]),
            "share.session.timeout.ms": self.dice.pick(&[6000, 15000]),
            "share.heartbeat.interval.ms": self.dice.pick(&[1000, 5000]),
            "share.renew.acknowledge.enable": !self.dice.one_in(6),
            "errors.deadletterqueue.topic.name": self.dice.pick(&["", "results", "results", "nowhere"]),
        });
        json!({ "config": config })
    }

    pub fn share_consumer(&mut self) -> Value {
        let is_careless = self.promise == Promise::Nothing || self.lacks(Promise::AtLeastOnce);
        let is_implicit = is_careless && self.dice.one_in(3);
        let commits = ["before", "auto", "auto", "sync", "async", "sync-each"];
        let commits = &commits[usize::from(!is_careless)..if is_implicit { 5 } else { 6 }];
        let answers = ["skip", "retry", "retry", "dead-letter"];
        let answers = &answers[usize::from(!is_careless)..if is_implicit { 1 } else { 4 }];
        let retry = json!({ "attempts": self.dice.pick(&[1, 3]), "backoff": self.dice.pick(&["0s", "300ms", "2s"]) });
        json!({
            "commit": self.dice.pick(commits),
            "on_error": self.dice.pick(answers),
            "retry": if self.dice.one_in(3) { retry } else { json!("-") },
            "renew": if is_implicit { "-" } else { self.dice.pick(&["-", "-", "700ms", "3s"]) },
            "process_time": self.process_time(),
            "config": {
                "share.acknowledgement.mode": if is_implicit { "implicit" } else { "explicit" },
                "share.acquire.mode": self.dice.pick(&["batch_optimized", "record_limit"]),
                "max.poll.records": self.dice.pick(&[1, 5, 500]),
                "max.poll.interval.ms": self.dice.pick(&[6000, 20000]),
                "request.timeout.ms": self.dice.pick(&[9000, 30000]),
                "metadata.max.age.ms": 10000,
            },
        })
    }
}
