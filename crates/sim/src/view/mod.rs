//! Read-only pictures of a run, for whatever draws it.

mod applications;
mod brokers;
mod consumers;
mod coordinator;
mod deployment;
mod describe;
mod flows;
mod folding;
mod frame;
mod locks;
mod ownership;
mod picture;
mod program;
pub mod protocol;
mod rebalance;
mod settings;
mod share_describe;
mod share_situation;
mod share_story;
mod situation;
mod status;
mod story;
mod tape;
mod threads;
mod timeline;
mod trend;
mod workload;

pub use crate::assign::{Move, Rule};
pub use crate::model::cluster::BrokerState;
pub use crate::model::producer::ProducerState;
pub use crate::observer::output::{Event, Tone};
pub use crate::observer::{EventKind, has_moved};
pub use crate::protocol::{Assignor, ConsumerId, GroupId, GroupProtocol, GroupState, Offset, PartId, TopicId};
pub use crate::run::trace::{Replay, Stretch};
pub use brokers::{BrokerView, ReplicaView, Replication};
pub use consumers::{ConsumerView, Countdown, Health, Timeout};
pub use coordinator::{CoordinatorView, Wait};
pub use deployment::{AutoscalerView, Remaining};
pub use describe::{LagView, OffsetsRecord, OffsetsTopic, table};
pub use flows::{Flow, FlowKind};
pub use frame::{Found, Frame, MOST_TAPES, Neighbour, Viewport};
pub use locks::{Assignee, Lock, Locking};
pub use picture::{GroupView, PartitionView, Picture, ProducerView, TopicView};
pub use program::{Program, Reads, Sharing, Tries};
pub use rebalance::{Holders, Owners, Participant, Presence, Rebalance, RebalanceId, Working};
pub use settings::Subject;
pub use share_describe::{ShareListing, ShareRow};
pub use situation::Situation;
pub use story::{Incident, Mishap, Story};
pub use tape::{Cell, Look, Marker, MarkerKind, Tape};
pub use threads::{GoroutineView, LoopLine};
pub use timeline::{Lane, LatencyPoint, Timeline};
pub use workload::{RatePoint, Tail};

use crate::Run;
use crate::run::Simulation;

/// A consumer, and its place in its group, which gives it its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    pub id: ConsumerId,
    pub hue: usize,
}

impl Simulation {
    fn seat_of(&self, id: ConsumerId) -> Seat {
        Seat { id, hue: self.groups[self.consumers[id].group()].consumers.binary_search(&id).unwrap_or(0) }
    }

    fn names(&self, consumers: &[ConsumerId]) -> Vec<String> {
        consumers.iter().map(|&id| self.consumers[id].name().to_owned()).collect()
    }
}

#[doc(hidden)]
impl Run {
    pub fn group_named(&self, name: &str) -> Option<GroupId> {
        self.world.groups.position(|group| group.name == name && !group.removed)
    }

    /// The named group, or else the first.
    pub fn group_or_first(&self, name: Option<&str>) -> Option<GroupId> {
        name.and_then(|name| self.group_named(name)).or_else(|| self.world.groups.position(|group| !group.removed))
    }

    pub fn consumer(&self, id: ConsumerId) -> ConsumerView {
        self.world.consumer_view(id, &self.world.names(&self.world.stragglers(self.world.consumers[id].group())))
    }

    /// A partition's topic and number.
    pub fn place_of(&self, part: PartId) -> Option<(&str, u32)> {
        let partition = self.world.cluster.partitions().get(part)?;
        Some((&self.world.cluster.topic(partition.topic).name, partition.number))
    }

    /// The events so far, oldest first.
    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        let events = &self.history.events;
        // At the present instant the timeline has acted, and nothing else has happened yet.
        let now = self.now();
        events
            .range(..events.partition_point(|event| event.at <= now))
            .filter(move |event| event.at < now || event.tone == Tone::Action || now == self.frontier())
    }

    /// For each group, how many rebalances and commits it has completed.
    pub fn tallies(&self) -> Vec<[u64; 2]> {
        let totals = self.world.groups.indices().map(|id| &self.world.observer.group(id).totals);
        totals.map(|totals| [totals.rebalances, totals.commits]).collect()
    }

    pub fn has_producers(&self) -> bool {
        let world = &self.world;
        world.declared_producers.iter().any(|&id| world.producers[id].state() != ProducerState::Removed)
    }

    /// Including those that have gone.
    pub fn consumer_count(&self, group: GroupId) -> usize {
        self.world.groups[group].consumers.len()
    }

    /// Those of deleted topics too.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = PartId> + use<> {
        (0..self.partition_count()).map(PartId::new)
    }

    pub fn partition_count(&self) -> usize {
        self.world.cluster.partitions().len()
    }

    pub fn group_name(&self, group: GroupId) -> &str {
        self.world.groups.get(group).map_or("", |group| &group.name)
    }
}
