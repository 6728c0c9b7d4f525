//! Topics and producers: their declarations and the actions on them.

use super::compile::{Compiler, find, new_name, within_limit};
use super::fields::{Fields, Node, Parsed};
use super::plan::{ClusterOp, Op, Poison, ProducerOp, TopicLayout};
use super::{Field, format, limits, properties};
use crate::config::{Client, Conflict, Keys, ProducerConfig, ProducerSettings, Scope, TopicConfig};
use crate::msg;
use crate::protocol::{BrokerId, OFFSETS_TOPIC, Offset, TopicId};
use serde_json::Value;
use std::rc::Rc;

impl Compiler {
    pub(super) fn add_topic(&mut self, node: &Node) -> Parsed<()> {
        let fields = node.fields_among(&[format::TOPIC])?;
        let name_node = fields.required(Field::Name)?;
        let name = name_node.name()?;
        let is_legal = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if !name.chars().all(is_legal) || [".", "..", OFFSETS_TOPIC].contains(&name) {
            return Err(name_node.problem(msg!("error.topic_name", name = name)));
        }
        if self.topics.names.get(name).is_some_and(|&known| self.topics.all[known].partitions > 0) {
            return Err(name_node.problem(msg!("error.name_taken", name = name)));
        }
        within_limit(node, self.topics.all.len() as u64, limits::TOPICS, "limit.topics")?;
        let layout = self.read_layout(&fields)?;
        let topic = self.name_topic(name);
        self.create_topic(topic, layout);
        self.on_topic_added(topic, name);
        self.check_size(node)?;
        self.configure_topic(topic, &fields)
    }

    fn read_layout(&self, fields: &Fields) -> Parsed<TopicLayout> {
        let partitions = fields.required(Field::Partitions)?.number(1..=limits::PARTITIONS)? as u32;
        let brokers = self.cluster.brokers as u64;
        let replica_list = |node: &Node| {
            let ids = node.each(|id| self.broker(id))?;
            let repeats = ids.iter().enumerate().any(|(index, id)| ids[..index].contains(id));
            if ids.is_empty() || repeats { Err(node.problem(msg!("error.replica_list"))) } else { Ok(ids) }
        };
        let replicas = fields.read(Field::Replicas, |node| one_each(node, partitions, node.each(replica_list)?))?;
        let replicas = replicas.unwrap_or_default();
        let factor = fields.read(Field::ReplicationFactor, |node| match node.number(1..=i16::MAX as u64)? {
            factor if factor > brokers => {
                Err(node.problem(msg!("error.replication", factor = factor, brokers = brokers)))
            }
            factor => Ok(factor as usize),
        })?;
        let replication_factor = factor.or(replicas.first().map(Vec::len)).unwrap_or(1);
        if replicas.iter().any(|ids| ids.len() != replication_factor) {
            return Err(fields.required(Field::Replicas)?.problem(msg!("error.replica_list")));
        }
        let offsets = |name| {
            let list = fields.read(name, |node| match node.value {
                Value::Array(_) => one_each(node, partitions, node.each(|n| n.number(0..=limits::OFFSET))?),
                _ => Ok(vec![node.number(0..=limits::OFFSET)?; partitions as usize]),
            });
            list.map(Option::unwrap_or_default)
        };
        Ok(TopicLayout {
            partitions,
            replication_factor,
            replicas,
            records: offsets(Field::Records)?,
            log_start: offsets(Field::LogStart)?,
        })
    }

    fn create_topic(&mut self, topic: TopicId, layout: TopicLayout) {
        self.topics.all[topic].partitions = layout.partitions;
        self.partition_total += u64::from(layout.partitions);
        self.emit(Op::Cluster(ClusterOp::CreateTopic(topic, layout)));
    }

    pub(super) fn broker(&self, node: &Node) -> Parsed<BrokerId> {
        Ok(BrokerId::new(node.number(1..=self.cluster.brokers as u64)? as usize - 1))
    }

    pub(super) fn topic(&mut self, node: &Node) -> Parsed<TopicId> {
        self.topic_named(node, node.name()?)
    }

    /// Naming a dead-letter topic counts as needing it.
    pub(super) fn topic_named(&mut self, node: &Node, name: &str) -> Parsed<TopicId> {
        let topic = find(&self.topics.names, node, name, "error.unknown_topic")?;
        if self.topics.all[topic].partitions == 0 {
            if self.coming.is_awaited(name) {
                return Err(node.problem(msg!("error.topic_to_come", name = name)));
            }
            self.create_topic(topic, TopicLayout::dead_letter(self.cluster.brokers));
        }
        Ok(topic)
    }

    pub(super) fn partition(&self, topic: TopicId, node: &Node) -> Parsed<u32> {
        Ok(node.number(0..=u64::from(self.topics.all[topic].partitions) - 1)? as u32)
    }

    pub(super) fn configure_topic(&mut self, topic: TopicId, fields: &Fields) -> Parsed<()> {
        let changes = properties::read(fields, Scope::Topic.of(Client::Java), &mut self.warnings)?;
        if !changes.is_empty() {
            let mut all = self.topics.all[topic].config.properties.clone();
            all.extend(changes);
            self.topics.all[topic].config = Rc::new(TopicConfig::resolve(all));
            self.emit(Op::Cluster(ClusterOp::ConfigureTopic(topic, self.topics.all[topic].config.clone())));
        }
        Ok(())
    }

    pub(super) fn add_partitions(&mut self, fields: &Fields) -> Parsed<()> {
        let topic = self.topic(&fields.required(Field::Topic)?)?;
        let total = fields.required(Field::Total)?.number(1..=limits::PARTITIONS)? as u32;
        let partitions = &mut self.topics.all[topic].partitions;
        self.partition_total += u64::from(total.saturating_sub(*partitions));
        *partitions = total.max(*partitions);
        self.emit(Op::Cluster(ClusterOp::AddPartitions(topic, total)));
        self.check_size(&fields.node)
    }

    pub(super) fn poison(&mut self, fields: &Fields) -> Parsed<()> {
        let topic = self.topic(&fields.required(Field::Topic)?)?;
        let place = (topic, self.partition(topic, &fields.required(Field::Partition)?)?);
        let offset = fields.required(Field::Offset)?.number(0..=limits::OFFSET * 2)?;
        let process_time = fields.read(Field::ProcessTime, Node::duration)?;
        let fails = match process_time {
            Some(_) => fields.read(Field::Fails, Node::flag)?.unwrap_or(false),
            None => fields.required(Field::Fails)?.flag()?,
        };
        let poison = (fails || process_time.is_some()).then_some(Poison { fails, process_time });
        self.emit(Op::Cluster(ClusterOp::Poison { place, offset: Offset(offset), poison }));
        Ok(())
    }

    pub(super) fn add_producer(&mut self, node: &Node) -> Parsed<()> {
        let fields = node.fields_among(&[&[Field::Name], format::PRODUCER])?;
        let name = new_name(&self.producers.names, &fields.required(Field::Name)?)?;
        within_limit(node, self.producers.all.len() as u64 + 1, limits::PRODUCERS, "limit.producers")?;
        let config = self.read_producer(&fields, None)?;
        self.producers.add(name, config.clone());
        self.emit(Op::AddProducer(name.into(), config));
        self.check_size(node)
    }

    pub(super) fn read_producer(
        &mut self,
        fields: &Fields,
        base: Option<Rc<ProducerConfig>>,
    ) -> Parsed<Rc<ProducerConfig>> {
        let mut app = match &base {
            Some(base) => base.app.clone(),
            None => ProducerSettings::new(self.topic(&fields.required(Field::Topic)?)?),
        };
        fields.update(Field::Topic, &mut app.topic, |node| self.topic(node))?;
        self.read_stream(fields, &mut app)?;
        fields.update(Field::Keys, &mut app.keys, |node| self.read_keys(node))?;
        fields.update(Field::Spread, &mut app.spread, |node| {
            one_each(node, self.topics.all[app.topic].partitions, running_totals(node, &node.items()?)?)
        })?;
        fields.update(Field::RecordBytes, &mut app.record_bytes, |node| node.number(0..=limits::RECORD_BYTES))?;
        fields.update(Field::Transaction, &mut app.transaction, |n| {
            Ok(Some(n.number(0..=limits::BURST)?).filter(|&n| n > 0))
        })?;
        fields.update(Field::Client, &mut app.client, |node| node.choice(&Client::NAMES))?;
        let dialect = Scope::Producer.of(app.client);
        let blame = |conflict| properties::blame(fields, dialect, conflict);
        let changes = properties::read(fields, dialect, &mut self.warnings)?;
        app.properties.extend(changes.clone());
        if base.as_ref().is_some_and(|base| base.app.client != app.client) {
            // What the last client took must not stand in the way of the change.
            while let Some(Conflict(key, cause)) = app.javas_conflict().filter(|found| !changes.contains_key(found.0))
                && app.properties.remove(key).is_some()
            {
                self.warnings.push(blame(Conflict(key, msg!("error.left_out", complaint = cause))));
            }
        }
        // Under a client's own name this is only a warning, since the first release ignored those.
        if let Some(conflict) = app.idempotence_conflict().filter(|conflict| properties::names(fields, conflict.0))
            && !dialect.names(conflict.0).any(|own| own != conflict.0 && properties::names(fields, own))
        {
            return Err(blame(conflict));
        }
        let config = ProducerConfig::resolve(app, &self.cluster).map_err(blame)?;
        let before = base.map(|base| base.objections()).unwrap_or_default();
        self.warnings.extend(properties::new_objections(fields, dialect, &before, config.objections()));
        Ok(Rc::new(config))
    }

    fn read_keys(&mut self, node: &Node) -> Parsed<Keys> {
        Ok(match node.value {
            Value::Array(items) if items.is_empty() => Keys::Absent,
            Value::Array(_) => Keys::InTurn(node.each(|key| self.read_key(key))?),
            Value::Object(_) => {
                let (names, weights): (Vec<String>, Vec<Node>) = node.dotted_entries()?.into_iter().unzip();
                Keys::Weighted(names.iter().map(|name| self.key(name)).zip(running_totals(node, &weights)?).collect())
            }
            _ => Some(node.number(0..=limits::KEYS)?).filter(|&count| count > 0).map_or(Keys::Absent, Keys::Numbered),
        })
    }

    fn read_key(&mut self, node: &Node) -> Parsed<crate::key::Key> {
        match node.value {
            Value::Number(number) => Ok(self.key(&number.to_string())),
            _ => Ok(self.key(node.text()?)),
        }
    }

    pub(super) fn produce(&mut self, fields: &Fields) -> Parsed<()> {
        let producer = self.producer(&fields.required(Field::Producer)?)?;
        let topic = self.producers.all[producer].app.topic;
        let op = ProducerOp::Produce {
            count: fields.read(Field::Count, |count| count.number(0..=limits::BURST))?.unwrap_or(1),
            key: fields.read(Field::Key, |key| self.read_key(key))?,
            partition: fields.read(Field::Partition, |partition| self.partition(topic, partition))?,
            tombstone: fields.read(Field::Tombstone, Node::flag)?.unwrap_or(false),
        };
        self.emit(Op::Producer(producer, op));
        Ok(())
    }
}

impl TopicLayout {
    pub(crate) fn dead_letter(brokers: usize) -> Self {
        Self { partitions: 1, replication_factor: brokers.min(3), ..Self::default() }
    }
}

pub(super) fn one_each<T>(node: &Node, partitions: u32, list: Vec<T>) -> Parsed<Vec<T>> {
    if list.len() == partitions as usize {
        return Ok(list);
    }
    Err(node.problem(msg!("error.one_per_partition", found = list.len(), partitions = partitions)))
}

fn running_totals(node: &Node, weights: &[Node]) -> Parsed<Vec<u64>> {
    let mut totals = Vec::new();
    for weight in weights {
        totals.push(totals.last().unwrap_or(&0) + weight.thousandths(limits::KEYS)?);
    }
    if totals.last().is_some_and(|&total| total > 0) { Ok(totals) } else { Err(node.problem(msg!("error.no_weight"))) }
}
