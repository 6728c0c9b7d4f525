//! What the observer tells the outside as a run goes on. Nothing here is read back.

use super::EventKind;
use super::share::Sharers;
use crate::assign::Round;
use crate::message::Message;
use crate::model::World;
use crate::model::facts::{Reason, Unlocking};
use crate::protocol::{ConsumerId, GroupId, Offset, PartId, Traced, TracedKind};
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
    pub kind: EventKind,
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
    /// Let go of without being finished.
    Dropped {
        from: Offset,
        to: Offset,
        why: Reason,
    },
    Committed {
        offset: Offset,
        log_offset: Offset,
    },
    /// A share group's leader has locked them for the consumer.
    Acquired {
        from: Offset,
        to: Offset,
        delivery_count: u64,
    },
    Renewed {
        from: Offset,
        to: Offset,
    },
    Unlocked {
        from: Offset,
        to: Offset,
        cause: Unlocking,
        is_archived: bool,
    },
    /// The group's place in the partition jumped.
    Moved {
        from: Offset,
        to: Offset,
        why: Reason,
    },
    /// A consumer became, or (with no consumer) ceased to be, the one reading the partition.
    Reader,
    /// A share consumer began, or ceased, to be among those reading the partition.
    Sharer {
        reads: bool,
    },
}

/// A point in a rebalance that its working is later shown from.
#[derive(Clone)]
pub(crate) enum Milestone {
    /// An assignor ran. A classic group may yet start over before anyone hears its answer.
    Assigned {
        round: Rc<Round>,
        before: BTreeMap<PartId, ConsumerId>,
        /// The same for a share group.
        sharers: Sharers,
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
    pub protocol: Vec<Traced>,
    /// While the scenario is declaring things, which the event log does not mention.
    pub muted: bool,
    /// Whether anyone wants to know about single records and assignments.
    pub keeps_detail: bool,
    /// In a large cluster, the one partition whose records are traced.
    pub watched: Option<PartId>,
}

/// Tracing every record costs too much above this many partitions.
pub(crate) const TRACED_PARTITIONS: usize = 128;

/// Writes to the output, with the world at hand for the time and for names.
pub(super) struct Scribe<'a> {
    pub world: &'a World,
    pub output: &'a mut Output,
    /// Of the events that it says.
    pub kind: EventKind,
}

impl Scribe<'_> {
    pub fn say(&mut self, group: Option<GroupId>, tone: Tone, message: Message) {
        if !self.output.muted && group.is_none_or(|id| !self.world.groups[id].removed) {
            self.output.events.push(Event { at: self.world.now(), group, kind: self.kind, tone, message });
        }
    }

    /// An event about a consumer, which the message knows as `who`.
    pub fn say_of(&mut self, consumer: ConsumerId, tone: Tone, message: Message) {
        let consumer = &self.world.consumers[consumer];
        self.say(Some(consumer.group()), tone, message.with("who", vec![consumer.name().to_owned()].into()));
    }

    pub fn milestone(&mut self, group: GroupId, milestone: impl FnOnce() -> Milestone) {
        if self.output.keeps_detail {
            self.output.milestones.push((self.world.now(), group, milestone()));
        }
    }

    pub fn trace_protocol(&mut self, group: GroupId, kind: TracedKind) {
        if self.output.keeps_detail {
            self.output.protocol.push(Traced { at: self.world.now(), group, kind });
        }
    }

    #[inline]
    pub fn trace(&mut self, group: GroupId, part: PartId, consumer: Option<ConsumerId>, what: Happening) {
        self.trace_at(self.world.now(), group, part, consumer, what);
    }

    #[inline]
    pub fn trace_at(
        &mut self,
        at: Micros,
        group: GroupId,
        part: PartId,
        consumer: Option<ConsumerId>,
        what: Happening,
    ) {
        // What goes wrong is rare enough to trace in a cluster of any size.
        let is_routine = matches!(
            what,
            Happening::Handed { .. }
                | Happening::Finished { .. }
                | Happening::Committed { .. }
                | Happening::Acquired { .. }
                | Happening::Unlocked { cause: Unlocking::Accepted, .. }
        );
        let traces_all =
            self.output.keeps_detail && (!is_routine || self.world.cluster.partitions().len() <= TRACED_PARTITIONS);
        if traces_all
            || self.output.watched == Some(part)
            || matches!(what, Happening::Reader | Happening::Sharer { .. })
        {
            self.output.traces.push(Trace { at, group, part, consumer, what });
        }
    }
}
