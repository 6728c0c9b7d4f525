//! Current settings, in the words of the scenario format.

use super::{ConsumerId, GroupId, RatePoint, Tail, TopicId};
use crate::Run;
use crate::config::{
    Arrivals, Autoscale, Client, CommitStyle, ConsumerConfig, Dialect, GroupType, Keys, OnError, ProcessTime, Rate,
    Retry, Scope, Source, is_group_key, name_of,
};
use crate::protocol::SenderId;
use crate::time::format_duration;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Group(GroupId),
    Consumer(ConsumerId),
    Producer(SenderId),
    Topic(TopicId),
}

/// Each setting that the client goes by, under Java's name. [`Dialect`] turns them into the client's own words.
fn effective(dialect: Dialect, value: impl Fn(&str) -> String) -> Map<String, Value> {
    let keys = dialect.scope.keys().iter().filter(|key| dialect.heeds(key.name));
    keys.map(|key| (key.name.into(), value(key.name).into())).collect()
}

fn describe_retry(retry: Retry) -> Value {
    json!({
        "attempts": retry.attempts, "backoff": format_duration(retry.backoff),
        "multiplier": retry.multiplier_in_thousandths as f64 / 1000.0, "pause": retry.pauses,
    })
}

fn describe_process_time(time: ProcessTime) -> Value {
    match time {
        ProcessTime::Constant(each) => format_duration(each).into(),
        ProcessTime::LogNormal(tail) => Tail { p50: tail.p50, p99: tail.p99 }.to_json(),
    }
}

fn describe_profile(rate: &Rate) -> Value {
    RatePoint::all_of(rate).map_or(Value::Null, |points| points.into_iter().map(RatePoint::to_json).collect())
}

fn describe_autoscale(Autoscale { lag, min, max, every, cooldown }: Autoscale) -> Value {
    json!({ "lag": lag, "min": min, "max": max, "every": format_duration(every), "cooldown": format_duration(cooldown) })
}

#[doc(hidden)]
impl Run {
    /// Every field with its value, and under `config` every key that applies, set or not. Null if there is no such
    /// thing at this moment.
    pub fn settings(&self, subject: Subject) -> Value {
        let world = &self.world;
        let found = match subject {
            Subject::Group(id) => world.groups.get(id).filter(|group| !group.removed).map(|group| {
                let mut settings = self.consumer_settings(&group.config);
                settings["group"] = group.name.as_str().into();
                settings["slo"] = group.policy.slo.map_or("-".into(), format_duration).into();
                settings["autoscale"] = group.policy.autoscale.map_or("-".into(), describe_autoscale);
                settings
            }),
            Subject::Consumer(id) => world.consumers.get(id).filter(|consumer| !consumer.is_removed()).map(|consumer| {
                let mut settings = self.consumer_settings(consumer.next_config().unwrap_or(consumer.config()));
                let config = settings["config"].as_object_mut().expect("it has just been made");
                if consumer.shares() {
                    config.retain(|key, _| !is_group_key(key));
                } else {
                    let instance_id = consumer.config().instance_id(consumer.name()).unwrap_or_default();
                    config.insert("group.instance.id".into(), instance_id.into());
                }
settings["group"] = self.group_name(consumer.group()).into();
settings["name"] = consumer.name().into();
                settings
            }),
            Subject::Producer(id) => world.producers.get(id).map(|producer| {
                let app = &producer.config().app;
                let config = effective(Scope::Producer.of(app.client), |key| producer.config().property(key));
                let keys = match &app.keys {
                    Keys::Absent => 0,
                    Keys::Numbered(count) => *count,
                    Keys::InTurn(keys) => keys.len() as u64,
                    Keys::Weighted(keys) => keys.len() as u64,
                };
                json!({
                    "name": producer.name(), "topic": world.cluster.topic(app.topic).name, "keys": keys,
                    "rate": app.rate.at(world.now()), "profile": describe_profile(&app.rate),
                    "arrivals": name_of(&Arrivals::NAMES, app.arrivals), "record_bytes": app.record_bytes,
                    "transaction": app.transaction.unwrap_or(0), "client": name_of(&Client::NAMES, app.client), "config": config,
                })
            }),
            Subject::Topic(id) => world.cluster.topics().get(id).filter(|topic| !topic.partitions.is_empty()).map(|topic| {
let dialect = Scope::Topic.of(Client::Java);
let set = &topic.config.properties;
                let value = |key: &str| set.get(key).map_or_else(|| dialect.default(key).into(), String::clone);
                json!({ "name": topic.name, "config": effective(dialect, value) })
            }),
        };
        found.unwrap_or_default()
    }

    pub fn group_type(&self, id: GroupId) -> GroupType {
        self.world.groups[id].config.app.group_type
    }

    pub(super) fn assigned_places(&self, source: &Source) -> Option<BTreeMap<&str, Vec<u32>>> {
        let Source::Assign(places) = source else { return None };
        let mut by_topic = BTreeMap::<_, Vec<_>>::new();
        for &(topic, number) in places {
            by_topic.entry(self.world.cluster.topic(topic).name.as_str()).or_default().push(number);
        }
        Some(by_topic)
    }

    fn consumer_settings(&self, config: &ConsumerConfig) -> Value {
        let app = &config.app;
        let name = |&topic: &TopicId| self.world.cluster.topic(topic).name.as_str();
        let mut properties = effective(app.dialect(), |key| match key {
            "client.id" => config.client_id("").into(),
            _ if is_group_key(key) => self.world.plan.cluster.share_setting(app, key).into(),
            _ => config.property(key).into(),
        });
        let dormant: &[&str] =
            if config.is_classic() { &["group.remote.assignor"] } else { &ConsumerConfig::CLASSIC_ONLY };
        properties.retain(|key, _| !dormant.contains(&key.as_str()));
        let mut settings = json!({
            "topics": self.world.topics_of(config).iter().map(name).collect::<Vec<_>>(),
            "process_time": describe_process_time(app.process_time),
            "commit": name_of(&CommitStyle::NAMES, app.commit),
            "on_error": name_of(&OnError::NAMES, app.on_error()),
            "retry": app.retry().map_or("-".into(), describe_retry),
            "pattern": app.pattern().map(|pattern| &pattern.text),
            "assign": self.assigned_places(&app.source),
            "ignores_session_end": app.ignores_session_end,
            "client": name_of(&Client::NAMES, app.client),
            "output_topic": app.output_topic.as_ref().map_or("-", name),
            "static": app.is_static, "commit_on_revoke": app.commit_on_revoke, "off_by_one": app.off_by_one,
            "retry_async": app.retry_async, "workers": app.workers, "config": properties,
        });
        if app.group_type == GroupType::Share {
            settings["type"] = name_of(&GroupType::NAMES, app.group_type).into();
            settings["renew"] = app.renew.map_or("-".into(), format_duration).into();
        }
        settings
    }
}
