//! Random scenarios: a small cluster, and a timeline of actions and faults.

use crate::dice::Dice;
use crate::settings::merged;
use offsetlab_sim::Cut;
use offsetlab_sim::config::GroupType;
use offsetlab_sim::scenario::Action;
use serde_json::{Value, json};

/// What a scenario's settings guarantee. Its title names one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Promise {
    Nothing,
    AtLeastOnce,
    AtMostOnce,
    StoredWithResults,
    Durable,
    ExactlyOnce,
}

impl Promise {
    /// With nothing promised every setting and action is allowed, so that gets the most turns.
    pub const ALL: [Self; 7] = [
        Self::Nothing,
        Self::AtLeastOnce,
        Self::AtMostOnce,
        Self::Nothing,
        Self::StoredWithResults,
        Self::Durable,
        Self::ExactlyOnce,
    ];

    pub fn named(title: &str) -> Self {
        Self::ALL.into_iter().find(|promise| format!("{promise:?}") == title).expect("the title names a promise")
    }
}

/// These skip, repeat or delete records on purpose.
const DELIBERATE: [Action; 6] = [
    Action::ResetOffsets,
    Action::Seek,
    Action::RemoveTopic,
    Action::ConfigureTopic,
    Action::RemoveGroup,
    Action::AddGroup,
];
const NOT_IN_SHARE_GROUPS: [Action; 6] = [
    Action::Seek,
    Action::PauseConsumer,
    Action::ResumeConsumer,
    Action::FailCommit,
    Action::DelayCommit,
    Action::Rebalance,
];

const FREQUENT: [Action; 8] = [
    Action::CrashConsumer,
    Action::StartConsumer,
    Action::AddConsumer,
    Action::FreezeConsumer,
    Action::CrashBroker,
    Action::StartBroker,
    Action::StartBroker,
    Action::SlowBroker,
];

/// These fill a window, and make records come back.
const FREQUENT_IN_SHARE_GROUPS: [Action; 4] = [Action::Poison, Action::Poison, Action::Produce, Action::Outage];

pub struct Generator {
    pub dice: Dice,
    pub promise: Promise,
    /// Whether the settings that the promise needs are in place.
    pub earned: bool,
    pub brokers: u64,
    pub has_patterns: bool,
    /// Whether its first group is a share group. Any other may be one too.
    has_share_groups: bool,
    names: u64,
    topics: Vec<(String, u64)>,
    /// Each with its topic.
    producers: Vec<(String, String)>,
    /// Each with its consumers.
    groups: Vec<(String, GroupType, Vec<String>)>,
}

pub fn schedule(seed: u64, promise: Promise, earned: bool) -> Value {
    let mut dice = Dice::new(seed);
    let brokers = if promise == Promise::Nothing { dice.pick(&[1, 2, 3, 3]) } else { dice.pick(&[3, 3, 4]) };
    let (topics, producers, groups) = Default::default();
    let has_patterns = dice.one_in(4);
    let has_share_groups = matches!(promise, Promise::Nothing | Promise::AtLeastOnce) && seed % 3 == 2;
    let mut generator = Generator {
        dice,
        promise,
        earned,
        brokers,
        has_patterns,
        has_share_groups,
        names: 0,
        topics,
        producers,
        groups,
    };
    let mut document = json!({ "version": 1, "title": format!("{promise:?}"), "seed": seed, "duration": "" });
    document["jitter"] = generator.dice.one_in(3).into();
    document["resolution"] = generator.dice.pick(&["-", "-", "-", "-", "51ms", "2s"]).into();
    document["cluster"] = generator.cluster();
    let results = json!({ "name": "results", "partitions": 2, "replication_factor": brokers.min(3), "config": { "min.insync.replicas": 2, "errors.deadletterqueue.group.enable": true } });
    let count = 1 + generator.dice.below(2);
    document["topics"] = (0..count).map(|_| generator.topic()).chain([results]).collect();
    document["producers"] = (0..count).map(|_| generator.producer()).collect();
    let groups = if promise == Promise::Nothing { generator.dice.pick(&[1, 1, 2]) } else { 1 };
    document["groups"] = (0..groups).map(|_| generator.group()).collect();

    let mut at = generator.dice.below(8000);
    let mut timeline = Vec::new();
    for _ in 0..4 + generator.dice.below(30) {
        // Races need actions within a round trip of each other, and timeouts need them far apart.
        let reach = generator.dice.pick(&[1, 12, 300, 3000, 3000, 10000]);
        at += generator.dice.below(reach);
        let action = if has_share_groups && generator.dice.one_in(5) {
            generator.dice.pick(&FREQUENT_IN_SHARE_GROUPS)
        } else if generator.dice.one_in(3) {
            generator.dice.pick(&FREQUENT)
        } else {
            generator.dice.pick(Action::ALL)
        };
        if let Some(fields) = generator.action(action) {
            timeline.push(json!({ "at": format!("{at}ms"), action.name(): fields }));
        }
    }
    document["timeline"] = timeline.into();
    document["duration"] = format!("{}ms", at + 1 + generator.dice.below(15000)).into();
    document
}

impl Generator {
    pub fn lacks(&self, promise: Promise) -> bool {
        self.promise == promise && !self.earned
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn topic(&mut self) -> Value {
        let name = self.name("t");
        let partitions = 1 + self.dice.below(4);
        self.topics.push((name.clone(), partitions));
        let copies = if self.promise == Promise::Nothing { 1 + self.dice.below(self.brokers) } else { 3 };
        // Records that were there from the start have no keys to be recognised by in the output.
        let records = if self.promise == Promise::ExactlyOnce { 0 } else { self.dice.pick(&[0, 0, 12]) };
        json!({ "name": name, "partitions": partitions, "replication_factor": copies, "records": records, "config": self.topic_config() })
    }

    fn producer(&mut self) -> Value {
        let name = self.name("p");
        let topic = self.dice.pick(&self.topics).0;
        self.producers.push((name.clone(), topic.clone()));
        merged(json!({ "name": name, "topic": topic }), self.producer_settings())
    }

    fn subscription(&mut self) -> Value {
        if self.has_patterns && self.dice.one_in(2) {
            return json!({ "pattern": "t[0-9]+" });
        }
        // Two readers of one partition keep no promise.
        if self.promise == Promise::Nothing && self.dice.one_in(6) {
            let (topic, partitions) = self.dice.pick(&self.topics);
            return json!({ "assign": { topic: [0, self.dice.below(partitions)] } });
        }
        self.topic_names()
    }

    fn topic_names(&mut self) -> Value {
        let one = self.dice.pick(&self.topics).0;
        let all = self.topics.iter().map(|topic| &topic.0);
        if self.dice.one_in(3) { json!({ "topics": [one] }) } else { json!({ "topics": all.collect::<Vec<_>>() }) }
    }

    fn group(&mut self) -> Value {
        let name = self.name("g");
        let count = 1 + self.dice.below(3);
        let shares = self.has_share_groups && (self.groups.is_empty() || self.dice.one_in(2));
        let group_type = if shares { GroupType::Share } else { GroupType::Consumer };
        self.groups.push((name.clone(), group_type, (1..=count).map(|number| format!("c{number}")).collect()));
        if shares {
            let settings =
                [self.topic_names(), self.share_group(), self.sharing(), self.share_consumer(), self.policy()];
            return settings.into_iter().fold(json!({ "name": name, "consumers": count }), merged);
        }
        let committed_only = match self.promise {
            Promise::ExactlyOnce => self.earned,
            _ => self.dice.one_in(2),
        };
        let isolation = if committed_only { "read_committed" } else { "read_uncommitted" };
        let group = json!({ "name": name, "consumers": count, "config": { "isolation.level": isolation } });
        [self.subscription(), self.membership(), self.style(), self.pace(), self.policy()]
            .into_iter()
            .fold(group, merged)
    }

    fn policy(&mut self) -> Value {
        let mut policy = json!({ "slo": self.dice.pick(&["-", "50ms", "3s"]) });
        if self.dice.one_in(8) {
            let min = self.dice.below(2);
            let every = self.dice.pick(&["1s", "4s"]);
            let cooldown = self.dice.pick(&["0s", "9s"]);
            policy["autoscale"] = json!({ "lag": 6, "min": min, "max": 3, "every": every, "cooldown": cooldown });
        }
        policy
    }

    fn change(&mut self, group_type: GroupType, fields: Value) -> Value {
        let change = match self.dice.below(5) {
            0 if group_type == GroupType::Share => self.topic_names(),
            1..=3 if group_type == GroupType::Share => self.share_consumer(),
            0 => self.subscription(),
            1 => self.membership(),
            2 => self.style(),
            3 => self.pace(),
            _ => json!({}),
        };
        merged(fields, change)
    }

    /// None when there is nothing to do it to, or the promise rules it out.
    fn action(&mut self, action: Action) -> Option<Value> {
        if self.promise != Promise::Nothing && DELIBERATE.contains(&action) {
            return None;
        }
        let topic = self.dice.below(self.topics.len() as u64) as usize;
        let broker = 1 + self.dice.below(self.brokers);
        let (name, partitions) = self.topics[topic].clone();
        Some(match action {
            Action::Expect => return None,
            Action::StopBroker | Action::CrashBroker | Action::StartBroker => json!({ "id": broker }),
            Action::SlowBroker => json!({ "id": broker, "by": self.dice.pick(&["0s", "300ms", "3s", "1m"]) }),
            Action::AddTopic => self.topic(),
            Action::AddProducer => self.producer(),
            Action::AddGroup => self.group(),
            Action::ConfigureTopic => json!({ "name": name, "config": self.topic_config() }),
            Action::RemoveTopic if self.topics.len() == 1 => return None,
            Action::RemoveTopic => json!({ "name": self.topics.remove(topic).0 }),
            Action::AddPartitions => {
                self.topics[topic].1 += self.dice.below(3);
                json!({ "topic": name, "total": self.topics[topic].1 })
            }
            Action::Poison => {
                let record =
                    json!({ "topic": name, "partition": self.dice.below(partitions), "offset": self.dice.below(30) });
                merged(record, self.dice.pick(&[json!({ "fails": true }), json!({ "process_time": "12s" })]))
            }
            Action::Produce | Action::DropAck | Action::AbortTransaction => self.producer_action(action)?,
            Action::ConfigureProducer | Action::CrashProducer | Action::StartProducer | Action::RemoveProducer => {
                self.producer_action(action)?
            }
            _ => self.group_action(action, &name)?,
        })
    }

    fn producer_action(&mut self, action: Action) -> Option<Value> {
        let index = self.dice.below(self.producers.len().max(1) as u64) as usize;
        let name = self.producers.get(index)?.0.clone();
        Some(match action {
            Action::Produce if self.dice.one_in(3) => {
                json!({ "producer": name, "key": "hot", "tombstone": self.dice.one_in(2) })
            }
            Action::Produce if self.has_share_groups && self.dice.one_in(3) => {
                json!({ "producer": name, "count": 150 })
            }
            Action::Produce => json!({ "producer": name, "count": 1 + self.dice.below(40) }),
            Action::DropAck => json!({ "producer": name, "count": 1 + self.dice.below(3) }),
            Action::AbortTransaction => json!({ "producer": name }),
            Action::ConfigureProducer => merged(json!({ "name": name }), self.producer_settings()),
            Action::RemoveProducer => json!({ "name": self.producers.remove(index).0 }),
            _ => json!({ "name": name }),
        })
    }

    fn group_action(&mut self, action: Action, topic: &str) -> Option<Value> {
        let index = self.dice.below(self.groups.len().max(1) as u64) as usize;
        let (group, group_type, consumers) = self.groups.get(index)?.clone();
        let shares = group_type == GroupType::Share;
        let fields = json!({ "group": group });
        let extra = match action {
            _ if shares && NOT_IN_SHARE_GROUPS.contains(&action) => return None,
            Action::ConfigureGroup if shares && self.dice.one_in(3) => self.sharing(),
            Action::Rebalance => json!({}),
            Action::RemoveGroup => return Some(json!({ "name": self.groups.remove(index).0 })),
            Action::ConfigureGroup if self.dice.one_in(4) => self.policy(),
            Action::ConfigureGroup => self.change(group_type, json!({})),
            Action::Outage => json!({ "for": self.dice.pick(&["5ms", "2s", "9s"]) }),
            Action::RollingRestart => {
                let every = self.dice.pick(&["5ms", "1s", "4s"]);
                let mut deploy = json!({ "every": every, "surge": self.dice.one_in(3) });
                if self.dice.one_in(2) {
                    deploy["startup"] = self.dice.pick(&["0s", "2s"]).into();
                    deploy["grace"] = self.dice.pick(&["0s", "5ms", "2s"]).into();
                }
                self.change(group_type, deploy)
            }
            Action::AddConsumer => {
                let name = self.name("n");
                self.groups[index].2.push(name.clone());
                let twin = (!shares && self.dice.one_in(8)).then(|| json!({ "config": { "group.instance.id": "c1" } }));
                merged(json!({ "name": name }), twin.unwrap_or_else(|| self.change(group_type, json!({}))))
            }
            Action::ResetOffsets | Action::Seek => {
                let targets = [
                    json!({ "to": "earliest" }),
                    json!({ "to": "latest" }),
                    json!({ "to": 20 }),
                    json!({ "shift_by": -3 }),
                    json!({ "by_duration": "5s" }),
                ];
                merged(json!({ "topic": topic }), self.dice.pick(&targets))
            }
            Action::FailCommit => json!({ "count": 1 + self.dice.below(4), "after": self.dice.pick(&["0s", "2s"]) }),
            Action::DelayCommit => json!({ "count": 1 + self.dice.below(2), "by": self.dice.pick(&["500ms", "8s"]) }),
            _ if consumers.is_empty() => return None,
            _ => {
                let name = self.dice.pick(&consumers);
                self.groups[index].2.retain(|other| action != Action::RemoveConsumer || *other != name);
                match action {
                    Action::FreezeConsumer => {
                        json!({ "name": name, "for": self.dice.pick(&["1s", "7s", "14s", "25s"]) })
                    }
                    // Sessions last from 6 to 45 seconds, and a request times out after 30.
                    Action::Disconnect => json!({
                        "name": name,
                        "for": self.dice.pick(&["5ms", "1s", "4s", "14s", "35s", "50s"]),
                        "from": self.dice.pick(&Cut::NAMES).0,
                    }),
                    Action::PauseConsumer | Action::ResumeConsumer if self.dice.one_in(2) => {
                        json!({ "name": name, "topic": topic, "partition": 0 })
                    }
                    Action::ConfigureConsumer => self.change(group_type, json!({ "name": name })),
                    _ => json!({ "name": name }),
                }
            }
        };
        Some(merged(fields, extra))
    }
}
