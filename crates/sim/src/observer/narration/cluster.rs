//! The words for what happens to brokers, topics and logs.

use crate::message::{Arg, Message};
use crate::model::facts::{BrokerFact, ClusterFact, Election, PartitionFact, TopicFact};
use crate::msg;
use crate::observer::EventKind;
use crate::observer::output::Tone::{Action, Note, Phase, Trouble};
use crate::observer::output::{Scribe, Tone};
use crate::protocol::{BrokerId, OFFSETS_TOPIC_ID, Offset, PartId, SenderId, TopicId};
use crate::scenario::plan::Poison;

impl Scribe<'_> {
    pub(in crate::observer) fn narrate_cluster(&mut self, fact: &ClusterFact) {
        let about = |key, id| msg!(key, id = self.world.cluster.transactional_id(id));
        match *fact {
            ClusterFact::Broker(id, fact) => self.narrate_broker(id, fact),
            ClusterFact::Topic(id, fact) => self.narrate_topic(id, fact),
            ClusterFact::Partition(part, ref fact) => self.narrate_partition(part, fact),
            ClusterFact::TransactionReplaced(id) => self.say(None, Trouble, about("event.transaction_replaced", id)),
            ClusterFact::TransactionExpired(id) => self.say(None, Trouble, about("event.transaction_expired", id)),
            ClusterFact::TransactionCommitted { .. } => {}
        }
    }

    fn narrate_broker(&mut self, id: BrokerId, fact: BrokerFact) {
        let about = |key| msg!(key, broker = id.number());
        let (tone, message) = match fact {
            BrokerFact::Started => (Action, about("event.broker_started")),
            BrokerFact::Stopped => (Action, about("event.broker_stopped")),
            BrokerFact::Crashed { fenced_in } => {
                (Action, about("event.broker_crashed").with("wait", Arg::Duration(fenced_in)))
            }
            BrokerFact::Fenced => (Phase, about("event.broker_fenced")),
            BrokerFact::Slowed(0) => (Action, about("event.broker_recovered")),
            BrokerFact::Slowed(by) => (Action, about("event.broker_slowed").with("by", Arg::Duration(by))),
            BrokerFact::Unchanged => (Note, msg!("event.no_change", name = about("term.broker"))),
        };
        self.say(None, tone, message);
    }

    fn narrate_topic(&mut self, id: TopicId, fact: TopicFact) {
        let topic = self.world.cluster.topic(id);
        let about = |key| msg!(key, topic = &topic.name, count = topic.partitions.len());
        let (tone, message) = match fact {
            TopicFact::Created => (Action, about("event.topic_created")),
            TopicFact::Configured => (Action, msg!("event.configured", name = &topic.name)),
            TopicFact::Grown => (Action, about("event.partitions_added")),
            TopicFact::GrowthRefused => (Trouble, about("event.partitions_refused")),
            TopicFact::Removed => (Action, msg!("event.topic_removed", topic = &topic.name)),
        };
        self.say(None, tone, message);
    }

    fn narrate_partition(&mut self, part: PartId, fact: &PartitionFact) {
        let world = self.world;
        let (tone, message) = match *fact {
            PartitionFact::Elected(broker, election) => {
                let key = match election {
                    Election::Clean => "event.leader_elected",
                    Election::Unclean => "event.unclean_election",
                    Election::Preferred => "event.preferred_leader",
                };
                (Phase, msg!(key, broker = broker.number()))
            }
            PartitionFact::Offline => (Trouble, msg!("event.offline")),
            PartitionFact::UncleanElectionAwaited { wait } => {
                (Note, msg!("event.unclean_awaited", wait = Arg::Duration(wait)))
            }
            PartitionFact::IsrExpanded(broker) => (Note, msg!("event.isr_expanded", broker = broker.number())),
            PartitionFact::IsrShrunk(broker) => (Trouble, msg!("event.isr_shrunk", broker = broker.number())),
            PartitionFact::Deleted { count, start } => (Note, msg!("event.retention", count = count, offset = start)),
            PartitionFact::Compacted { count } => (Note, msg!("event.compacted", count = count)),
            PartitionFact::DuplicateDropped(sender) => {
                let producer = world.producers[sender].name();
                return self.say(
                    None,
                    Note,
                    msg!("event.duplicate_dropped", producer = producer, partition = world.label(part)),
                );
            }
            PartitionFact::Poisoned(offset, poison) => {
                let key = match poison {
                    Some(Poison { fails: true, .. }) => "event.poisoned",
                    Some(_) if world.groups.iter().any(|group| group.shares()) => "event.share_slowed",
                    Some(_) => "event.slowed",
                    None => "event.cured",
                };
                return self.say(None, Action, msg!(key, partition = world.label(part), offset = offset));
            }
            PartitionFact::Truncated { .. } | PartitionFact::Restored(_) => return,
        };
        self.say_of_partition(part, tone, message);
    }

    /// `acked` of the `count` records that were cut had been acknowledged.
    pub(in crate::observer) fn narrate_truncation(&mut self, part: PartId, end: Offset, count: u64, acked: u64) {
        if self.world.cluster.partition(part).topic != OFFSETS_TOPIC_ID {
            if acked > 0 {
                self.kind = EventKind::AcknowledgedRecordsLost;
            }
            let (key, tone) = if acked > 0 { ("event.truncated", Trouble) } else { ("event.truncated_unacked", Note) };
            self.say_of_partition(part, tone, msg!(key, offset = end, count = count, acked = acked));
        }
    }

    pub(in crate::observer) fn narrate_second_copy(&mut self, sender: SenderId, part: PartId, count: u64) {
        let producer = self.world.producers[sender].name();
        let partition = self.world.label(part);
        self.say(None, Trouble, msg!("event.written_twice", producer = producer, count = count, partition = partition));
    }

    fn say_of_partition(&mut self, part: PartId, tone: Tone, message: Message) {
        self.say(None, tone, message.with("partitions", self.world.labels(&[part]).into()));
    }
}
