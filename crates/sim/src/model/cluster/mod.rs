//! The cluster: topics, their partitions and the brokers that hold them.

mod append_times;
mod cleanup;
mod controller;
mod divergence;
mod fetch;
pub(crate) mod log;
mod metadata;
mod partition;
mod produce;
mod records;
mod replication;
mod share;
#[cfg(test)]
mod tests;
mod timers;
mod topics;
mod transactions;

pub(crate) use partition::Partition;
pub(crate) use share::{RecordState, SharePartition};

use super::facts::{ClusterFact, Fact, PartitionFact};
use super::net::{Address, ClusterNotice, ClusterTimer, Envelope, Message, Outbox, ReplyTo, Timer};
use crate::config::{ClusterConfig, ShareGroupConfig, TopicConfig};
use crate::protocol::{BrokerId, GroupId, Metadata, PartId, TopicId, Topics, TransactionId};
use crate::scenario::plan::ClusterOp;
use crate::time::Micros;
use fetch::FetchSessions;
use index_vec::{IndexVec, index_vec};
use log::Span;
use partition::Replica;
use produce::WaitingWrites;
use replication::ReplicaFetcher;
use share::ShareGroup;
use std::collections::BTreeMap;
use std::rc::Rc;
use transactions::Transaction;

const DEAD_LETTER_SUFFIX: &str = ".dlq";

pub(crate) enum Input<'a> {
    Arrival(Envelope),
    Timer(ClusterTimer),
    Notice(GroupId, ClusterNotice),
    Op(&'a ClusterOp),
    /// The next group has been added, with this number among the partitions of `__consumer_offsets`.
    AddGroup(u32),
    ConfigureShareGroup(GroupId, Rc<ShareGroupConfig>),
}

/// The brokers, the controller and the transaction coordinator. Messages among them are its own timers.
#[derive(Clone)]
pub(crate) struct Cluster {
    config: Rc<ClusterConfig>,
    topics: IndexVec<TopicId, Topic>,
    partitions: IndexVec<PartId, Partition>,
    brokers: IndexVec<BrokerId, Broker>,
    /// One for each leader and follower.
    fetchers: Vec<ReplicaFetcher>,
    waiting_writes: WaitingWrites,
    sessions: FetchSessions,
    share_groups: BTreeMap<GroupId, ShareGroup>,
    transactions: IndexVec<TransactionId, Transaction>,
    /// Each group's partition of `__consumer_offsets`, whose leader is its coordinator.
    homes: IndexVec<GroupId, PartId>,
    /// What it last told a client, until that is out of date.
    metadata: Option<Rc<Metadata>>,
    topic_list: Option<Rc<Topics>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BrokerState {
    #[default]
    Up,
    Stopped,
    Crashed,
    /// Started again, and waiting for its old registration to expire.
    Starting,
}

#[derive(Clone, Default)]
pub(crate) struct Broker {
    pub state: BrokerState,
    /// When the controller will notice that it has crashed.
    pub fenced_at: Option<Micros>,
    pub slow_by: Micros,
    crashed_last: bool,
}

#[derive(Clone)]
pub(crate) struct Topic {
    pub name: String,
    hash: u32,
    pub config: Rc<TopicConfig>,
    /// Empty before it is created and after it is removed.
    pub partitions: Vec<PartId>,
    pub removed: bool,
}

impl Topic {
    /// A dead-letter topic has a name from the start, and partitions from its first record.
    fn is_dead_letter_to_be(&self) -> bool {
        self.partitions.is_empty() && self.name.ends_with(DEAD_LETTER_SUFFIX)
    }
}

impl Cluster {
    pub fn new(config: Rc<ClusterConfig>, out: &mut Outbox) -> Self {
        let cluster = Self {
            topics: IndexVec::new(),
            partitions: IndexVec::new(),
            brokers: index_vec![Broker::default(); config.brokers],
            fetchers: vec![ReplicaFetcher::default(); config.brokers * config.brokers],
            waiting_writes: WaitingWrites::default(),
            sessions: FetchSessions::default(),
            share_groups: BTreeMap::new(),
            transactions: IndexVec::new(),
            homes: IndexVec::new(),
            metadata: None,
            topic_list: None,
            config,
        };
        cluster.start_timers(out);
        cluster
    }

    #[inline]
    pub fn handle(&mut self, input: Input, out: &mut Outbox) {
        match input {
            Input::Arrival(Envelope { from, to, message }) => match message {
                Message::Connect | Message::Request(..) if !self.is_listening(to) => {
                    out.send(to, from, Message::Disconnected)
                }
                Message::Connect => out.send(to, from, Message::Connected),
                Message::Disconnected => self.close_share_session(from, to.broker(), out),
                Message::Fetch(fetch) => self.on_fetch(from, to.broker(), fetch, out),
                Message::Produce(request) => self.on_produce(from, to.broker(), request, out),
                Message::TransactionRequest(request) => self.on_transaction_request(from, *request, out),
                Message::Request(correlation, request) => {
                    self.on_request(ReplyTo { client: from, server: to, correlation }, &request, out);
                }
                other => unreachable!("a broker was sent {other:?}"),
            },
            Input::Timer(timer) => self.on_timer(timer, out),
            Input::Notice(group, notice) => self.on_notice(group, notice, out),
            Input::Op(op) => self.operate(op, out),
            Input::AddGroup(number) => self.add_group(number, out),
            Input::ConfigureShareGroup(id, config) => self.configure_share_group(id, config),
        }
    }

    fn operate(&mut self, op: &ClusterOp, out: &mut Outbox) {
        match *op {
            ClusterOp::NameTopic { ref name, hash, ref config } => self.name_topic(name, hash, config.clone()),
            ClusterOp::CreateTopic(topic, ref layout) => self.create_topic(topic, layout, out),
            ClusterOp::ConfigureTopic(topic, ref config) => self.configure_topic(topic, config.clone(), out),
            ClusterOp::AddPartitions(topic, total) => self.add_partitions(topic, total, out),
            ClusterOp::RemoveTopic(topic) => self.remove_topic(topic, out),
            ClusterOp::Poison { place, offset, poison } => self.poison(place, offset, poison, out),
            ClusterOp::Broker(id, op) => self.operate_broker(id, op, out),
        }
    }
}

/// Others may look, and only the cluster can change what they see.
impl Cluster {
    pub fn topics(&self) -> &IndexVec<TopicId, Topic> {
        &self.topics
    }

    pub fn topic(&self, topic: TopicId) -> &Topic {
        &self.topics[topic]
    }

    pub fn partitions(&self) -> &IndexVec<PartId, Partition> {
        &self.partitions
    }

    #[inline]
    pub fn partition(&self, part: PartId) -> &Partition {
        &self.partitions[part]
    }

    pub fn brokers(&self) -> &IndexVec<BrokerId, Broker> {
        &self.brokers
    }

    pub fn home(&self, group: GroupId) -> PartId {
        self.homes[group]
    }

    pub fn transactional_id(&self, id: TransactionId) -> &str {
        &self.transactions[id].name
    }

    pub fn is_up(&self, broker: BrokerId) -> bool {
        self.brokers[broker].state == BrokerState::Up
    }

    pub fn is_listening(&self, address: Address) -> bool {
        match address {
            Address::AnyBroker => self.brokers.iter().any(|broker| broker.state == BrokerState::Up),
            _ => self.is_up(address.broker()),
        }
    }

    /// The leader, if it can answer.
    pub fn live_leader(&self, part: PartId) -> Option<BrokerId> {
        self.partitions[part].leader.filter(|&leader| self.is_up(leader))
    }

    pub fn part(&self, topic: TopicId, number: u32) -> Option<PartId> {
        self.topics[topic].partitions.get(number as usize).copied()
    }

    /// Every partition of a topic that still exists.
    pub fn live_parts(&self) -> Vec<PartId> {
        self.topics.iter().flat_map(|topic| topic.partitions.iter().copied()).collect()
    }
}

#[inline]
fn set_timer(at: Micros, timer: ClusterTimer, out: &mut Outbox) {
    out.set_timer(at, Timer::Cluster(timer));
}

fn note(fact: ClusterFact, out: &mut Outbox) {
    out.note(Fact::Cluster(fact));
}

fn note_partition(part: PartId, fact: PartitionFact, out: &mut Outbox) {
    note(ClusterFact::Partition(part, fact), out);
}
