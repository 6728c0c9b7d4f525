//! Turns one timeline entry into steps of the plan.

use super::compile::Compiler;
use super::expect::Expectation;
use super::fields::{Fields, Node, Parsed};
use super::plan::{BrokerOp, ClusterOp, ConsumerOp, Cut, GroupOp, Op, ProducerOp, Selection};
use super::{Action, Field, limits};
use crate::msg;
use crate::protocol::{ConsumerId, GroupId, ProducerId};

impl Compiler {
    pub(super) fn act(&mut self, entry: &Node) -> Parsed<()> {
        let (action, node) = Action::read(entry)?;
        let fields = &node.fields_among(action.fields())?;
        self.refuse_in_share_group(action, fields)?;
        let op = match action {
            Action::AddConsumer => return self.add_consumer(fields),
            Action::StopConsumer => Op::Consumer(self.consumer_in(fields)?, ConsumerOp::Stop),
            Action::CrashConsumer => Op::Consumer(self.consumer_in(fields)?, ConsumerOp::Crash),
            Action::StartConsumer => Op::Consumer(self.consumer_in(fields)?, ConsumerOp::Start),
            Action::RemoveConsumer => {
                let group = self.group_in(fields)?;
                let consumer = self.consumer_in(fields)?;
                self.groups.all[group].members.retain(|_, known| *known != consumer);
                self.emit(Op::Consumer(consumer, ConsumerOp::Remove));
                return self.keep_spares(group, &node);
            }
            Action::FreezeConsumer => {
                Op::Consumer(self.consumer_in(fields)?, ConsumerOp::Freeze(fields.required(Field::For)?.duration()?))
            }
            Action::Disconnect => {
                let consumer = self.consumer_in(fields)?;
                let length = fields.required(Field::For)?.duration()?;
                let from = fields.read(Field::From, |from| from.choice(&Cut::NAMES))?.unwrap_or_default();
                Op::Consumer(consumer, ConsumerOp::Disconnect { from, length })
            }
            Action::PauseConsumer => {
                Op::Consumer(self.consumer_in(fields)?, ConsumerOp::Pause(self.selection(fields)?))
            }
            Action::ResumeConsumer => {
                Op::Consumer(self.consumer_in(fields)?, ConsumerOp::Resume(self.selection(fields)?))
            }
            Action::ConfigureConsumer => {
                let consumer = self.consumer_in(fields)?;
                self.consumers[consumer] = self.override_member(fields, self.consumers[consumer].clone())?;
                Op::Consumer(consumer, self.changed(consumer))
            }

            Action::Rebalance => Op::Group(self.group_in(fields)?, GroupOp::Rebalance),
            Action::RollingRestart => return self.rolling_restart(self.group_in(fields)?, fields),
            Action::Outage => {
                Op::Group(self.group_in(fields)?, GroupOp::Outage(fields.required(Field::For)?.duration()?))
            }
            Action::ConfigureGroup => return self.configure_group(self.group_in(fields)?, fields),
            Action::ResetOffsets => Op::Group(self.group_in(fields)?, GroupOp::ResetOffsets(self.read_target(fields)?)),
            Action::Seek => Op::Group(self.group_in(fields)?, GroupOp::Seek(self.read_target(fields)?)),
            Action::FailCommit | Action::DelayCommit => {
                let group = self.group_in(fields)?;
                Op::Group(group, self.read_commit_fault(group, fields, action == Action::FailCommit)?)
            }
            Action::AddGroup => return self.add_group(&node),
            Action::RemoveGroup => {
                let group = self.group(&fields.required(Field::Name)?)?;
                self.groups.names.retain(|_, known| *known != group);
                Op::Group(group, GroupOp::Remove)
            }

            Action::Produce => return self.produce(fields),
            Action::ConfigureProducer => {
                let producer = self.producer(&subject(fields, Field::Producer)?)?;
                self.producers.all[producer] =
                    self.read_producer(fields, Some(self.producers.all[producer].clone()))?;
                self.check_size(&node)?;
                Op::Producer(producer, ProducerOp::Configure(self.producers.all[producer].clone()))
            }
            Action::DropAck => {
                let producer = self.producer_in(fields, Field::Producer)?;
                let count = fields.read(Field::Count, |count| count.number(1..=limits::BURST))?.unwrap_or(1);
                Op::Producer(producer, ProducerOp::DropAcks(count))
            }
            Action::AbortTransaction => {
                Op::Producer(self.producer_in(fields, Field::Producer)?, ProducerOp::AbortTransaction)
            }
            Action::CrashProducer => Op::Producer(self.producer_in(fields, Field::Name)?, ProducerOp::Crash),
            Action::StartProducer => Op::Producer(self.producer_in(fields, Field::Name)?, ProducerOp::Start),
            Action::AddProducer => return self.add_producer(&node),
            Action::RemoveProducer => {
                let producer = self.producer_in(fields, Field::Name)?;
                self.producers.names.retain(|_, known| *known != producer);
                Op::Producer(producer, ProducerOp::Remove)
            }

            Action::Poison => return self.poison(fields),
            Action::AddPartitions => return self.add_partitions(fields),
            Action::ConfigureTopic => {
                let topic = self.topic(&subject(fields, Field::Topic)?)?;
                return self.configure_topic(topic, fields);
            }
            Action::AddTopic => return self.add_topic(&node),
            Action::RemoveTopic => {
                let topic = self.topic(&fields.required(Field::Name)?)?;
                self.topics.names.retain(|_, known| *known != topic);
                self.coming.removed.insert(self.topics.all[topic].name.clone(), topic);
                Op::Cluster(ClusterOp::RemoveTopic(topic))
            }

            Action::StopBroker => {
                Op::Cluster(ClusterOp::Broker(self.broker(&fields.required(Field::Id)?)?, BrokerOp::Stop))
            }
            Action::CrashBroker => {
                Op::Cluster(ClusterOp::Broker(self.broker(&fields.required(Field::Id)?)?, BrokerOp::Crash))
            }
            Action::StartBroker => {
                Op::Cluster(ClusterOp::Broker(self.broker(&fields.required(Field::Id)?)?, BrokerOp::Start))
            }
            Action::SlowBroker => {
                let broker = self.broker(&fields.required(Field::Id)?)?;
                Op::Cluster(ClusterOp::Broker(broker, BrokerOp::Slow(fields.required(Field::By)?.duration()?)))
            }

            Action::Expect => Op::Expect(Expectation::read(&node)?),
        };
        self.emit(op);
        Ok(())
    }

    fn add_consumer(&mut self, fields: &Fields) -> Parsed<()> {
        let group = self.group_in(fields)?;
        let config = self.override_member(fields, self.groups.all[group].config.clone())?;
        let count = fields.read(Field::Count, |count| count.number(1..=limits::CONSUMERS))?.unwrap_or(1);
        let name = fields.get(Field::Name);
        if count > 1 && name.is_some() {
            return Err(fields.node.problem(msg!("error.exactly_one", names = "name, count")));
        }
        self.add_consumers(group, &fields.node, count, name, &config).map(drop)
    }

    /// A partition's number alone means it in every topic.
    fn selection(&mut self, fields: &Fields) -> Parsed<Selection> {
        let topic = fields.read(Field::Topic, |node| self.topic(node))?;
        let partition = fields.read(Field::Partition, |node| match topic {
            Some(topic) => self.partition(topic, node),
            None => Ok(node.number(0..=limits::PARTITIONS - 1)? as u32),
        })?;
        Ok(Selection { topic, partition })
    }

    fn group_in(&self, fields: &Fields) -> Parsed<GroupId> {
        self.group(&fields.required(Field::Group)?)
    }

    fn consumer_in(&mut self, fields: &Fields) -> Parsed<ConsumerId> {
        let group = self.group_in(fields)?;
        let name = fields.required(Field::Name)?;
        let consumer = self.consumer(group, &name)?;
        self.warn_if_replaced(group, consumer, &name);
        Ok(consumer)
    }

    fn producer_in(&self, fields: &Fields, field: Field) -> Parsed<ProducerId> {
        self.producer(&fields.required(field)?)
    }
}

/// The thing to act on, which people name as `name` or by its kind.
fn subject<'a>(fields: &Fields<'a>, kind: Field) -> Parsed<Node<'a>> {
    fields.get(kind).map_or_else(|| fields.required(Field::Name), Ok)
}
