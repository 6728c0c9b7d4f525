//! What the model tells the outside as it runs. Nothing here is read back.

use super::{ConsumerId, GroupId, OFFSETS_TOPIC_ID, Offset, PartId, World};
use crate::message::Message;
use crate::time::Micros;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Something that the scenario or the user did.
    Action,
    /// A step of a rebalance or a failover, worth lingering on.
    Phase,
    Trouble,
    Note,
    /// For someone following the callbacks closely.
    Detail,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub at: Micros,
    pub group: Option<GroupId>,
    pub tone: Tone,
    pub message: Message,
}

/// Something that happened to a partition's records in one group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trace {
    pub at: Micros,
    pub group: GroupId,
    pub part: PartId,
    pub consumer: Option<ConsumerId>,
    pub what: Happening,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Happening {
    Handed {
        from: Offset,
        to: Offset,
    },
    /// The first finished at the trace's time, and each of the others `each` later.
    Finished {
        from: Offset,
        to: Offset,
        each: Micros,
    },
    Failed(Offset),
    DeadLettered(Offset),
    /// Let go of without being finished, with a message key that says why.
    Dropped {
        from: Offset,
        to: Offset,
        why: &'static str,
    },
    Committed {
        offset: Offset,
        log_offset: Offset,
    },
    /// The group's place in the partition jumped.
    Moved {
        from: Offset,
        to: Offset,
        why: &'static str,
    },
    /// A consumer became, or (with no consumer) ceased to be, the one reading the partition.
    Reader {
        why: &'static str,
    },
}

#[derive(Clone, Default)]
pub(crate) struct Output {
    pub events: Vec<Event>,
    pub traces: Vec<Trace>,
    pub(super) muted: bool,
    /// Whether anyone wants to know about single records.
    pub traces_records: bool,
    /// In a large cluster, the one partition whose records are traced.
    pub watched: Option<PartId>,
}

/// Tracing every record costs too much above this many partitions.
pub(crate) const TRACED_PARTITIONS: usize = 128;

impl World {
    pub(super) fn say(&mut self, group: Option<GroupId>, tone: Tone, message: Message) {
        if !self.output.muted {
            self.output.events.push(Event { at: self.now, group, tone, message });
        }
    }

    /// An event about a consumer, which the message knows as `who`.
    pub(super) fn say_of(&mut self, consumer: ConsumerId, tone: Tone, message: Message) {
        let consumer = &self.consumers[consumer];
        self.say(Some(consumer.group), tone, message.with("who", vec![consumer.name.clone()].into()));
    }

    pub(super) fn trace(&mut self, group: GroupId, part: PartId, consumer: Option<ConsumerId>, what: Happening) {
        self.trace_at(self.now, group, part, consumer, what);
    }

    pub(super) fn trace_at(
        &mut self,
        at: Micros,
        group: GroupId,
        part: PartId,
        consumer: Option<ConsumerId>,
        what: Happening,
    ) {
        let traces_all = self.output.traces_records && self.partitions.len() <= TRACED_PARTITIONS;
        if traces_all || self.output.watched == Some(part) || matches!(what, Happening::Reader { .. }) {
            self.output.traces.push(Trace { at, group, part, consumer, what });
        }
    }

    /// `orders-3`, or `P3` while the cluster has one topic.
    pub(crate) fn label(&self, part: PartId) -> String {
        let partition = &self.partitions[part];
        let mut others = self.topics.iter().skip(1).filter(|topic| !topic.partitions.is_empty()).skip(1);
        match others.next().is_none() && partition.topic != OFFSETS_TOPIC_ID {
            true => format!("P{}", partition.number),
            false => format!("{}-{}", self.topics[partition.topic].name, partition.number),
        }
    }

    pub(crate) fn labels(&self, parts: &[PartId]) -> Vec<String> {
        parts.iter().map(|&part| self.label(part)).collect()
    }
}
