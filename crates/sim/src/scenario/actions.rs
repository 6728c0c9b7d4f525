//! One timeline entry.

use super::compile::Compiler;
use super::expect::Expectation;
use super::fields::{Fields, Node, Parsed};
use super::plan::{BrokerOp, ConsumerOp, Cut, GroupOp, Op, ProducerOp};
use super::{format, limits};
use crate::msg;

impl Compiler {
    pub(super) fn act(&mut self, entry: &Node) -> Parsed<()> {
        let mut actions = entry.entries()?;
        actions.retain(|(name, _)| *name != "at");
        let [(action, node)] = &actions[..] else {
            return Err(entry.problem(msg!("error.one_action", count = actions.len())));
        };
        let allowed = format::ACTIONS.iter().find(|(name, _)| name == action).map_or(&[][..], |(_, fields)| fields);
        let fields = node.fields_among(allowed)?;
        match *action {
            "expect" => self.emit(Op::Expect(Expectation::read(node)?)),
            "add_topic" => self.add_topic(node)?,
            "add_producer" => self.add_producer(node)?,
            "add_group" => self.add_group(node)?,
            "produce" => self.produce(&fields)?,
            "poison" => self.poison(&fields)?,
            "add_partitions" => self.add_partitions(&fields)?,
            "configure_topic" => {
                let topic = self.topic(&subject(&fields, "topic")?)?;
                self.configure_topic(topic, &fields)?;
            }
            "remove_topic" => {
                let topic = self.topic(&fields.required("name")?)?;
                self.topics.names.retain(|_, known| *known != topic);
                self.emit(Op::RemoveTopic(topic));
            }
            "remove_group" => {
                let group = self.group(&fields.required("name")?)?;
                self.groups.names.retain(|_, known| *known != group);
                self.emit(Op::Group(group, GroupOp::Remove));
            }
            "stop_broker" | "crash_broker" | "start_broker" | "slow_broker" => self.act_on_broker(action, &fields)?,
            "configure_producer" | "crash_producer" | "start_producer" | "remove_producer" | "drop_ack"
            | "abort_transaction" => self.act_on_producer(action, &fields)?,
            _ => self.act_on_group(action, &fields)?,
        }
        Ok(())
    }

    fn act_on_broker(&mut self, action: &str, fields: &Fields) -> Parsed<()> {
        let broker = self.broker(&fields.required("id")?)?;
        let op = match action {
            "stop_broker" => BrokerOp::Stop,
            "crash_broker" => BrokerOp::Crash,
            "start_broker" => BrokerOp::Start,
            _ => BrokerOp::Slow(fields.required("by")?.duration()?),
        };
        self.emit(Op::Broker(broker, op));
        Ok(())
    }

    fn act_on_producer(&mut self, action: &str, fields: &Fields) -> Parsed<()> {
        let named =
            if action.ends_with("_producer") { subject(fields, "producer") } else { fields.required("producer") };
        let producer = self.producer(&named?)?;
        let op = match action {
            "configure_producer" => {
                self.producers.all[producer] = self.read_producer(fields, self.producers.all[producer].app.clone())?;
                self.check_size(&fields.node)?;
                ProducerOp::Configure(self.producers.all[producer].clone())
            }
            "drop_ack" => ProducerOp::DropAcks(fields.read("count", |n| n.number(1..=limits::BURST))?.unwrap_or(1)),
            "abort_transaction" => ProducerOp::AbortTransaction,
            "crash_producer" => ProducerOp::Crash,
            "start_producer" => ProducerOp::Start,
            _ => {
                self.producers.names.retain(|_, known| *known != producer);
                ProducerOp::Remove
            }
        };
        self.emit(Op::Producer(producer, op));
        Ok(())
    }

    fn act_on_group(&mut self, action: &str, fields: &Fields) -> Parsed<()> {
        let group = self.group(&fields.required("group")?)?;
        let op = match action {
            "add_consumer" => {
                let config = self.override_consumer(fields, self.groups.all[group].config.clone())?;
                let count = fields.read("count", |count| count.number(1..=limits::CONSUMERS))?.unwrap_or(1);
                if count > 1 && fields.get("name").is_some() {
                    return Err(fields.node.problem(msg!("error.exactly_one", names = "name, count")));
                }
                return self.add_consumers(group, &fields.node, count, fields.get("name"), &config).map(drop);
            }
            "configure_group" => return self.configure_group(group, fields),
            "rolling_restart" => return self.rolling_restart(group, fields),
            "rebalance" => Op::Group(group, GroupOp::Rebalance),
            "reset_offsets" => Op::Group(group, GroupOp::ResetOffsets(self.read_target(fields)?)),
            "seek" => Op::Group(group, GroupOp::Seek(self.read_target(fields)?)),
            "fail_commit" | "delay_commit" => {
                Op::Group(group, self.read_commit_fault(group, fields, action == "fail_commit")?)
            }
            _ => {
                let consumer = self.consumer(group, &fields.required("name")?)?;
                let op = match action {
                    "stop_consumer" => ConsumerOp::Stop,
                    "crash_consumer" => ConsumerOp::Crash,
                    "start_consumer" => ConsumerOp::Start,
                    "freeze_consumer" => ConsumerOp::Freeze(fields.required("for")?.duration()?),
                    "disconnect" => ConsumerOp::Disconnect {
                        length: fields.required("for")?.duration()?,
                        from: fields.read("from", |from| from.choice(&Cut::NAMES))?.unwrap_or_default(),
                    },
                    "configure_consumer" => {
                        self.consumers[consumer] = self.override_consumer(fields, self.consumers[consumer].clone())?;
                        self.changed(consumer)
                    }
                    _ => {
                        self.groups.all[group].members.retain(|_, known| *known != consumer);
                        ConsumerOp::Remove
                    }
                };
                Op::Consumer(consumer, op)
            }
        };
        self.emit(op);
        Ok(())
    }
}

/// The thing to act on, which people name as `name` or by its kind.
fn subject<'a>(fields: &Fields<'a>, kind: &'static str) -> Parsed<Node<'a>> {
    fields.get(kind).map_or_else(|| fields.required("name"), Ok)
}
