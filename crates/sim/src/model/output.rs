//! What the model tells the outside as it runs. Nothing here is read back.

use super::group::Round;
use super::{ConsumerId, GroupId, OFFSETS_TOPIC_ID, Offset, PartId, World};
use crate::message::Message;
use crate::time::Micros;
use std::collections::BTreeMap;
use std::rc::Rc;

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

impl Event {
    /// Whether Kafka turned an action down.
    pub fn is_refusal(&self) -> bool {
        let refusals = [
            "event.no_change",
            "event.partitions_refused",
            "event.rebalance_pointless",
            "event.rebalance_unsupported",
            "event.reset_refused",
            "event.reset_unreachable",
            "event.seek_refused",
            "event.shift_refused",
        ];
        refusals.contains(&self.message.key)
    }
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

/// A point in a rebalance that its working is later shown from.
#[derive(Clone)]
pub(crate) enum Milestone {
    /// An assignor ran. A classic group may yet start over before anyone hears its answer.
    Assigned {
        generation: i32,
        round: Rc<Round>,
        before: BTreeMap<PartId, ConsumerId>,
    },
    /// A cooperative round ended by taking partitions away, so another follows.
    Withheld,
    Settled,
}

#[derive(Clone, Default)]
pub(crate) struct Output {
    pub events: Vec<Event>,
    pub traces: Vec<Trace>,
    pub milestones: Vec<(Micros, GroupId, Milestone)>,
    pub protocol: Vec<crate::protocol::Traced>,
    pub(super) muted: bool,
    /// Whether anyone wants to know about single records and assignments.
    pub keeps_detail: bool,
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

    pub(super) fn note_milestone(&mut self, group: GroupId, milestone: Milestone) {
        if self.output.keeps_detail {
            self.output.milestones.push((self.now, group, milestone));
        }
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
        // What goes wrong is rare enough to trace in a cluster of any size.
        let is_routine =
            matches!(what, Happening::Handed { .. } | Happening::Finished { .. } | Happening::Committed { .. });
        let traces_all = self.output.keeps_detail && (!is_routine || self.partitions.len() <= TRACED_PARTITIONS);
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
