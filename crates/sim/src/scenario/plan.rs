//! A scenario with every name resolved and every setting checked: what the model runs.

use super::expect::Expectation;
use crate::config::{ClusterConfig, ConsumerConfig, Policy, ProducerConfig, Rate, TopicConfig};
use crate::hash::Hashes;
use crate::key::Key;
pub use crate::protocol::Cut;
pub(crate) use crate::protocol::Poison;
use crate::protocol::{BrokerId, ConsumerId, GroupId, Offset, ProducerId, TopicId};
use crate::time::Micros;
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Debug)]
pub(crate) struct Plan {
    pub seed: u64,
    /// Whether the seed also decides where the members' timers stand.
    pub jitters: bool,
    /// The length of the steps that producers write in.
    pub resolution: Option<Micros>,
    pub duration: Micros,
    pub cluster: Rc<ClusterConfig>,
    /// The keys that the scenario spells out; a [`Key`] is an index here.
    pub keys: Vec<String>,
    pub hashes: Rc<Hashes>,
    /// The topics that a consumer subscribes to before the timeline has added them.
    pub awaited_topics: BTreeSet<String>,
    /// In the order they happen. What the scenario declares comes first, at time zero.
    pub steps: Vec<Step>,
}

impl Plan {
    /// Of every group that there will ever be, in the order of their ids.
    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match &step.op {
            Op::AddGroup { name, .. } => Some(name.as_str()),
            _ => None,
        })
    }

    /// When the last thing that the scenario does to the run is over.
    pub fn last_disturbance(&self) -> Micros {
        let end = |step: &Step| match &step.op {
            Op::Expect(_) => 0,
            Op::Consumer(
                _,
                ConsumerOp::Freeze(length) | ConsumerOp::Disconnect { length, .. } | ConsumerOp::Restart(_, length),
            )
            | Op::Group(_, GroupOp::Outage(length)) => step.at + length,
            Op::AddProducer(_, config) | Op::Producer(_, ProducerOp::Configure(config)) => match &config.app.rate {
                Rate::Profile(profile) => profile.points().map(|(at, _)| at).fold(step.at, Micros::max),
                Rate::Steady(_) => step.at,
            },
            _ => step.at,
        };
        self.steps.iter().map(end).max().unwrap_or(0)
    }
}

#[derive(Debug)]
pub(crate) struct Step {
    pub at: Micros,
    /// False for a declaration, which the event log does not mention.
    pub announced: bool,
    pub op: Op,
}

#[derive(Debug)]
pub(crate) enum Op {
    Cluster(ClusterOp),
    AddProducer(String, Rc<ProducerConfig>),
    Producer(ProducerId, ProducerOp),
    AddGroup { name: String, config: Rc<ConsumerConfig>, committed: Vec<(TopicId, u32, Offset)> },
    Group(GroupId, GroupOp),
    AddConsumer { group: GroupId, name: String, config: Rc<ConsumerConfig>, launch: Launch },
    Consumer(ConsumerId, ConsumerOp),
    Expect(Expectation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Launch {
    Now,
    /// By an autoscaler, or in place of another.
    WhenNeeded,
}

#[derive(Debug)]
pub(crate) enum ClusterOp {
    /// Names a topic. It has no partitions until it is created.
    NameTopic {
        name: String,
        /// The name's `hashCode`.
        hash: u32,
        config: Rc<TopicConfig>,
    },
    CreateTopic(TopicId, TopicLayout),
    ConfigureTopic(TopicId, Rc<TopicConfig>),
    AddPartitions(TopicId, u32),
    RemoveTopic(TopicId),
    Poison {
        place: (TopicId, u32),
        offset: Offset,
        poison: Option<Poison>,
    },
    Broker(BrokerId, BrokerOp),
}

#[derive(Debug, Default)]
pub(crate) struct TopicLayout {
    pub partitions: u32,
    pub replication_factor: usize,
    /// Empty leaves the placement to the cluster.
    pub replicas: Vec<Vec<BrokerId>>,
    pub records: Vec<u64>,
    pub log_start: Vec<u64>,
}

#[derive(Debug)]
pub(crate) enum ProducerOp {
    Configure(Rc<ProducerConfig>),
    Produce { count: u64, key: Option<Key>, partition: Option<u32>, tombstone: bool },
    DropAcks(u64),
    AbortTransaction,
    Crash,
    Start,
    Remove,
}

#[derive(Debug)]
pub(crate) enum GroupOp {
    Configure(Rc<ConsumerConfig>),
    SetPolicy(Policy),
    /// Starts the group stable, with these members holding these partitions.
    Seat(Vec<(ConsumerId, Vec<(TopicId, u32)>)>),
    Rebalance,
    RollingRestart {
        surges: bool,
    },
    /// `new` starts after `startup`, unless `old` is not running either.
    Replace {
        old: ConsumerId,
        new: ConsumerId,
        startup: Micros,
    },
    /// For this long, what the application depends on is down.
    Outage(Micros),
    ResetOffsets(Target),
    Seek(Target),
    FaultCommits {
        consumer: Option<ConsumerId>,
        fault: CommitFault,
    },
    Remove,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CommitFault {
    pub count: u64,
    pub fails: bool,
    pub delay: Micros,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub topic: TopicId,
    pub partition: Option<u32>,
    pub to: Destination,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Destination {
    Earliest,
    Latest,
    Offset(Offset),
    Shift(i64),
    Ago(Micros),
}

#[derive(Debug)]
pub(crate) enum ConsumerOp {
    Configure(Rc<ConsumerConfig>),
    Stop,
    Crash,
    Start,
    Freeze(Micros),
    /// The process keeps running. What it sends and is sent waits until the cut heals.
    Disconnect {
        from: Cut,
        length: Micros,
    },
    Pause(Selection),
    Resume(Selection),
    /// Stops it, and starts it with this configuration once it has been down this long.
    Restart(Rc<ConsumerConfig>, Micros),
    /// Unless it has finished stopping by then.
    KillAfter(Micros),
    Remove,
}

/// Among the partitions that a consumer holds. None stands for any.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selection {
    pub topic: Option<TopicId>,
    pub partition: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum BrokerOp {
    Stop,
    Crash,
    Start,
    Slow(Micros),
}
