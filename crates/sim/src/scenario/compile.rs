//! Walks a document in time order, keeping track of what exists, and turns it into a [`Plan`].

use super::application::Coming;
use super::deploy::Deploys;
use super::error::Problem;
use super::fields::{Fields, Node, Parsed};
use super::plan::{ClusterOp, Op, Plan, Step};
use super::{Action, FORMAT_VERSION, format, hints, limits, workload};
use crate::config::{Client, ClusterConfig, ConsumerConfig, Policy, ProducerConfig, Properties, Scope, TopicConfig};
use crate::hash::Hashes;
use crate::key::Key;
use crate::msg;
use crate::protocol::{ConsumerId, GroupId, OFFSETS_TOPIC, ProducerId, TopicId};
use crate::time::{MILLISECOND, MINUTE, Micros};
use index_vec::{Idx, IndexVec};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Things of one kind. Ids are never reused, though a removed thing's name may be.
pub(super) struct Roster<I: Idx, T> {
    pub all: IndexVec<I, T>,
    pub names: BTreeMap<String, I>,
}

impl<I: Idx, T> Default for Roster<I, T> {
    fn default() -> Self {
        Self { all: IndexVec::new(), names: BTreeMap::new() }
    }
}

impl<I: Idx, T> Roster<I, T> {
    pub fn add(&mut self, name: &str, entry: T) -> I {
        self.names.insert(name.into(), self.all.next_idx());
        self.all.push(entry)
    }
}

pub(super) fn find<I: Idx>(names: &BTreeMap<String, I>, node: &Node, name: &str, complaint: &'static str) -> Parsed<I> {
    let unknown = || {
        let known: Vec<&str> = names.keys().map(String::as_str).collect();
        node.problem(hints::unknown_name(msg!(complaint, name = name), name, &known))
    };
    names.get(name).copied().ok_or_else(unknown)
}

pub(super) fn new_name<'a, I>(names: &BTreeMap<String, I>, node: &Node<'a>) -> Parsed<&'a str> {
    let name = node.name()?;
    if names.contains_key(name) { Err(node.problem(msg!("error.name_taken", name = name))) } else { Ok(name) }
}

pub(super) fn within_limit(node: &Node, count: u64, limit: u64, things: &'static str) -> Parsed<()> {
    if count <= limit { Ok(()) } else { Err(node.problem(msg!("error.limit", limit = limit, things = msg!(things)))) }
}

index_vec::define_index_type! {
    struct KeyId = u32;
}

pub(super) struct KnownTopic {
    pub name: String,
    /// Zero for a dead-letter topic that nothing has needed yet, and for one that is awaited.
    pub partitions: u32,
    pub config: Rc<TopicConfig>,
}

pub(super) struct KnownGroup {
    pub config: Rc<ConsumerConfig>,
    pub policy: Policy,
    pub members: BTreeMap<String, ConsumerId>,
    /// Those that a deploy has replaced. An action can still name one, since it runs on for a while.
    pub replaced: BTreeMap<String, ConsumerId>,
    /// Those that were named for its autoscaler, and their successors.
    pub reserve: BTreeSet<ConsumerId>,
    /// How many of the names c1, c2, … have been given out.
    pub numbered: u64,
}

pub(super) struct Compiler {
    pub cluster: Rc<ClusterConfig>,
    pub now: Micros,
    pub announced: bool,
    pub topics: Roster<TopicId, KnownTopic>,
    pub producers: Roster<ProducerId, Rc<ProducerConfig>>,
    pub groups: Roster<GroupId, KnownGroup>,
    pub consumers: IndexVec<ConsumerId, Rc<ConsumerConfig>>,
    pub partition_total: u64,
    pub coming: Coming,
    keys: Roster<KeyId, String>,
    hashes: Hashes,
    pub deploys: Deploys,
    /// How many consumers the timeline entry in hand has added or acted on as a group.
    pub touched: usize,
    steps: Vec<Step>,
    pub warnings: Vec<Problem>,
}

pub(super) fn compile(root: &Node) -> Parsed<(Plan, Vec<Problem>)> {
    // A newer file may have fields that this version has never heard of; its version is the thing to mention.
    if let Some(node) = root.fields()?.get("version") {
        let version = node.number(1..=u32::MAX.into())?;
        if version > FORMAT_VERSION {
            return Err(node.problem(msg!("error.newer_version", version = version, known = FORMAT_VERSION)));
        }
    }
    let top = root.fields_among(&[format::TOP])?;
    top.required("version")?;
    let mut compiler = Compiler::new(&top)?;
    top.list("topics")?.iter().try_for_each(|topic| compiler.add_topic(topic))?;
    top.list("producers")?.iter().try_for_each(|producer| compiler.add_producer(producer))?;
    top.list("groups")?.iter().try_for_each(|group| compiler.add_group(group))?;

    let actions = Action::names();
    let mut entries = Vec::new();
    for entry in top.list("timeline")? {
        let fields = entry.fields_among(&[&["at"], &actions])?;
        entries.push((fields.required("at")?.duration()?, entry));
    }
    entries.sort_by_key(|(at, _)| *at);
    compiler.announced = true;
    let mut steps = 0;
    for (at, entry) in &entries {
        compiler.advance(*at);
        compiler.touched = 0;
        compiler.act(entry)?;
        steps += compiler.touched.max(1);
        within_limit(entry, steps as u64, limits::STEPS as u64, "limit.steps")?;
    }
    compiler.advance(Micros::MAX);
    let steps = std::mem::take(&mut compiler.steps);
    compiler.check_variants(&top)?;

    let plan = Plan {
        seed: top.read("seed", |seed| seed.signed(i64::MIN..=i64::MAX))?.unwrap_or(0) as u64,
        jitters: top.read("jitter", Node::flag)?.unwrap_or(false),
        resolution: top.read("resolution", workload::read_resolution)?.flatten(),
        duration: top.read("duration", Node::duration)?.or(entries.last().map(|(at, _)| *at)).unwrap_or(MINUTE),
        cluster: compiler.cluster,
        keys: compiler.keys.all.raw,
        hashes: Rc::new(compiler.hashes),
        awaited_topics: compiler.coming.awaited,
        steps,
    };
    Ok((plan, compiler.warnings))
}

impl Compiler {
    fn new(top: &Fields) -> Parsed<Self> {
        let mut warnings = Vec::new();
        let dialect = Scope::Broker.of(Client::Java);
        let mut brokers = 1;
        let mut latency = 2 * MILLISECOND;
        let mut properties = Properties::new();
        let section = top.read("cluster", |cluster| cluster.fields_among(&[format::CLUSTER]))?;
        if let Some(fields) = &section {
            fields.update("brokers", &mut brokers, |n| n.number(1..=limits::BROKERS))?;
            fields.update("latency", &mut latency, Node::duration)?;
            properties = super::properties::read(fields, dialect, &mut warnings)?;
        }
        // Without any latency, a request and its retry could fill one instant for ever.
        let cluster = ClusterConfig::resolve(brokers as usize, latency.max(1), &properties)
            .map_err(|conflict| super::properties::blame(section.as_ref().unwrap_or(top), dialect, conflict))?;
        let mut compiler = Self {
            cluster: Rc::new(cluster),
            now: 0,
            announced: false,
            topics: Roster::default(),
            producers: Roster::default(),
            groups: Roster::default(),
            consumers: IndexVec::new(),
            partition_total: 0,
            coming: Coming::in_timeline(top),
            keys: Roster::default(),
            hashes: top.read("hashes", super::hashes::read)?.unwrap_or_default(),
            deploys: Deploys::default(),
            touched: 0,
            steps: Vec::new(),
            warnings,
        };
        compiler.name_topic(OFFSETS_TOPIC);
        compiler.topics.names.clear();
        Ok(compiler)
    }

    pub fn emit(&mut self, op: Op) {
        self.steps.push(Step { at: self.now, announced: self.announced, op });
    }

    pub fn name_topic(&mut self, name: &str) -> TopicId {
        if let Some(&known) = self.topics.names.get(name) {
            return known;
        }
        let config = Rc::new(TopicConfig::resolve(self.cluster.topic_defaults.clone()));
        self.emit(Op::Cluster(ClusterOp::NameTopic {
            name: name.into(),
            hash: self.hashes.java(name),
            config: config.clone(),
        }));
        self.topics.add(name, KnownTopic { name: name.into(), partitions: 0, config })
    }

    pub fn key(&mut self, text: &str) -> Key {
        Key::numbered_like(text).unwrap_or_else(|| {
            Key::named(self.keys.names.get(text).copied().unwrap_or_else(|| self.keys.add(text, text.into())).index())
        })
    }

    pub fn group(&self, node: &Node) -> Parsed<GroupId> {
        find(&self.groups.names, node, node.name()?, "error.unknown_group")
    }

    pub fn producer(&self, node: &Node) -> Parsed<ProducerId> {
        find(&self.producers.names, node, node.name()?, "error.unknown_producer")
    }

    pub fn consumer(&self, group: GroupId, node: &Node) -> Parsed<ConsumerId> {
        let known = &self.groups.all[group];
        let name = node.name()?;
        find(&known.members, node, name, "error.unknown_consumer")
            .or_else(|unknown| known.replaced.get(name).copied().ok_or(unknown))
    }

    /// Refuses a scenario whose tables of partitions per group and per producer would grow too large.
    pub fn check_size(&self, node: &Node) -> Parsed<()> {
        within_limit(node, self.partition_total, limits::PARTITIONS, "limit.partitions")?;
        let written = self.producers.all.iter().map(|config| u64::from(self.topics.all[config.app.topic].partitions));
        let pairs = self.partition_total * self.groups.all.len() as u64 + written.sum::<u64>();
        within_limit(node, pairs, limits::PAIRS, "limit.pairs")
    }
}
