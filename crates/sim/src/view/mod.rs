//! Read-only pictures of a run, for whatever draws it.

mod applications;
mod brokers;
mod consumers;
mod coordinator;
mod deployment;
mod describe;
mod frame;
mod locks;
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
pub use frame::{Found, Frame, MOST_TAPES, Neighbour, Viewport};
pub use locks::{Assignee, Lock, Locking};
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
use crate::protocol::SenderId;
use crate::report::{GroupReport, ProducerReport};
use crate::run::Simulation;
use crate::time::Micros;
use index_vec::{IndexVec, index_vec};

/// The main diagram, as one group sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub producers: Vec<ProducerView>,
    pub topics: Vec<TopicView>,
    pub groups: Vec<(GroupId, String)>,
    pub group: Option<GroupView>,
    pub broker_count: usize,
}

impl Picture {
    /// Those that write to a topic that the group reads.
    pub fn feeding_producers(&self) -> impl Iterator<Item = &ProducerView> {
        let is_read = |id| self.topics.iter().any(|topic| topic.id == id && topic.subscribed);
        self.producers.iter().filter(move |producer| is_read(producer.topic))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProducerView {
    pub id: SenderId,
    pub name: String,
    pub topic: TopicId,
    /// At this moment.
    pub rate: f64,
    pub profile: Option<Vec<RatePoint>>,
    pub state: ProducerState,
    pub in_transaction: bool,
    pub retrying: Option<&'static str>,
    pub totals: ProducerReport,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TopicView {
    pub id: TopicId,
    pub name: String,
    pub subscribed: bool,
    pub partitions: Vec<PartitionView>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionView {
    pub part: PartId,
    pub number: u32,
    pub end: Offset,
    pub committed: Option<Offset>,
    pub position: Option<Offset>,
    pub lag: Option<i64>,
    /// The lag, or without a commit everything that the group has yet to commit.
    pub behind: u64,
    /// In a share group, one of the `sharers` stands for them all: a reader, if there is any.
    pub owner: Option<Seat>,
    /// Empty in a consumer group.
    pub sharers: Vec<Assignee>,
    /// Whether the owner is alive and allowed to read it.
    pub is_read: bool,
    /// Whether the owner is gone, frozen or out of the group, and so is not about to read it either.
    pub is_stalled: bool,
    /// Whether the owner's application has paused it.
    pub is_paused: bool,
    /// Who had it before the latest rebalance, unless that is still its owner.
    pub origin: Option<Seat>,
    /// Under KIP-848, who is to have it next.
    pub target: Option<Seat>,
    pub offline: bool,
}

impl PartitionView {
    /// Its owner, or all who share it.
    pub fn assignees(&self) -> impl Iterator<Item = Assignee> {
        let owner = self.owner.filter(|_| self.sharers.is_empty());
        let owner = owner.map(|seat| Assignee { seat, is_read: self.is_read, is_stalled: self.is_stalled });
        owner.into_iter().chain(self.sharers.iter().copied())
    }

    pub fn assignee(&self, seat: Seat) -> Option<Assignee> {
        self.assignees().find(|assignee| assignee.seat == seat)
    }

    pub fn has_moved(&self) -> bool {
        self.owner.is_some() && self.origin.is_some()
    }
}

#[derive(Clone, Copy, Default)]
struct Ownership {
    owner: Option<ConsumerId>,
    is_stalled: bool,
    origin: Option<ConsumerId>,
    target: Option<ConsumerId>,
}

impl Ownership {
    fn among(sharers: &[Assignee]) -> Self {
        let best = sharers.iter().min_by_key(|sharer| (!sharer.is_read, sharer.is_stalled));
        let is_stalled = best.is_some_and(|best| best.is_stalled);
        Self { owner: best.map(|best| best.seat.id), is_stalled, ..Self::default() }
    }
}

/// A consumer, and its place in its group, which gives it its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    pub id: ConsumerId,
    pub hue: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupView {
    pub id: GroupId,
    pub name: String,
    pub state: GroupState,
    pub protocol: GroupProtocol,
    pub coordinator: CoordinatorView,
    /// The entry of [`crate::compare::ASSIGNORS`] that its settings ask for.
    pub choice: &'static str,
    pub client: crate::config::Client,
    pub commit: &'static str,
    pub auto_commit_interval: Option<Micros>,
    pub totals: GroupReport,
    pub consumers: Vec<ConsumerView>,
    pub outage: Option<Remaining>,
    pub autoscaler: Option<AutoscalerView>,
}

impl GroupView {
    pub fn shares(&self) -> bool {
        self.protocol == GroupProtocol::Share
    }
}

/// Something on its way, for drawing as a dot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub part: PartId,
    pub kind: FlowKind,
    pub at: Micros,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlowKind {
    Write { producer: SenderId },
    Ack { producer: SenderId },
    Read { consumer: ConsumerId },
}

impl Simulation {
    fn seat_of(&self, id: ConsumerId) -> Seat {
        Seat { id, hue: self.groups[self.consumers[id].group()].consumers.binary_search(&id).unwrap_or(0) }
    }

    fn names(&self, consumers: &[ConsumerId]) -> Vec<String> {
        consumers.iter().map(|&id| self.consumers[id].name().to_owned()).collect()
    }

    /// For each partition. It is its owner's from when the coordinator gives it until either side lets go.
    fn owners(&self, group: GroupId) -> IndexVec<PartId, Ownership> {
        let group_id = group;
        let group = &self.groups[group];
        let accounts = self.observer.group(group_id);
        let mut owners = index_vec![Ownership::default(); self.cluster.partitions().len()];
        for (id, member) in group.described().members() {
            let consumer = &self.consumers[id.consumer];
            let process = consumer.process();
            let is_absent = process.member != Some(*id);
            let is_stalled = is_absent || process.lost || consumer.frozen_until(self.now()).is_some();
            let is_on_its_way = !member.is_classic()
                || process.offered.is_some()
                || (group.described().state() == GroupState::Stable
                    && process.held_generation < group.described().generation());
            for part in member.holds() {
                if is_absent || process.holding(part).is_some() || (is_on_its_way && member.assigned().contains(&part))
                {
                    owners[part] = Ownership { owner: Some(id.consumer), is_stalled, ..owners[part] };
                }
            }
            member.target().iter().for_each(|&part| owners[part].target = Some(id.consumer));
        }
        for (part, progress) in self.tracked(group_id).filter(|(_, progress)| progress.account.reader.is_some()) {
            owners[part] = Ownership { owner: progress.account.reader, is_stalled: false, ..owners[part] };
        }
        for (part, origin) in
            accounts.owners_before_moves().into_iter().chain(accounts.settled_moves.iter().rev().copied())
        {
            owners[part].origin = Some(origin);
        }
        owners
    }

    fn topic_views(&self, group: Option<GroupId>) -> Vec<TopicView> {
        let shares = group.is_some_and(|group| self.groups[group].shares());
        let owners = group.filter(|_| !shares).map(|group| self.owners(group)).unwrap_or_default();
        let assignees = group.filter(|_| shares).map(|group| self.assignees(group)).unwrap_or_default();
        let partition = |&part: &PartId| {
            let sharers = assignees.get(&part).cloned().unwrap_or_default();
            let Ownership { owner, is_stalled, origin, target } =
                owners.get(part).copied().unwrap_or_else(|| Ownership::among(&sharers));
            let lag = group.and_then(|group| self.lag(group, part));
            let progress = group.and_then(|group| self.progress(group, part));
            let partition = self.cluster.partition(part);
            let committed = progress.and_then(|progress| progress.committed).map(|committed| committed.offset);
            let from = committed.or(progress.map(|progress| progress.stored.unwrap_or(progress.account.ledger.start)));
            PartitionView {
                part,
                number: partition.number,
                end: partition.high_watermark,
                committed,
                position: owner
                    .filter(|_| !shares)
                    .and_then(|owner| self.consumers[owner].process().holding(part)?.position),
                lag,
                behind: match lag {
                    Some(lag) => lag.max(0) as u64,
                    None => from.map_or(0, |from| partition.high_watermark.since(from)),
                },
                sharers,
                owner: owner.map(|owner| self.seat_of(owner)),
                is_read: progress.is_some_and(|progress| progress.account.reader.is_some()),
                is_stalled,
                is_paused: owner.is_some_and(|owner| self.consumers[owner].process().paused.contains(&part)),
                origin: origin.filter(|_| origin != owner).map(|origin| self.seat_of(origin)),
                target: target.filter(|_| target != owner).map(|target| self.seat_of(target)),
                offline: self.cluster.live_leader(part).is_none(),
            }
        };
        let topics = self.cluster.topics().iter_enumerated().skip(1).filter(|(_, topic)| !topic.partitions.is_empty());
        let view = |(id, topic): (TopicId, &crate::model::cluster::Topic)| TopicView {
            id,
            name: topic.name.clone(),
            subscribed: group.is_some_and(|group| self.observer.group(group).topics.contains(&id)),
            partitions: topic.partitions.iter().map(partition).collect(),
        };
        topics.map(view).collect()
    }

    fn group_view(&self, id: GroupId) -> GroupView {
        let group = &self.groups[id];
        let config = &self.groups[id].config;
        GroupView {
            id,
            name: group.name.clone(),
            state: group.described().state(),
            protocol: group.described().protocol(),
            coordinator: self.coordinator_view(id),
            choice: config
                .assignors
                .first()
                .filter(|_| config.is_classic())
                .map_or("kip-848", |assignor| assignor.name()),
            client: config.app.client,
            commit: crate::config::name_of(&crate::config::CommitStyle::NAMES, config.commit),
            auto_commit_interval: config.auto_commit.then_some(config.auto_commit_interval),
            totals: self.group_totals(id),
            consumers: self.consumer_views(id),
            outage: self.outage_view(id),
            autoscaler: self.autoscaler_view(id),
        }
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

    pub fn picture(&self, group: Option<GroupId>) -> Picture {
        let world = &self.world;
        let producer = |&id: &SenderId| {
            let producer = &world.producers[id];
            (producer.state() != ProducerState::Removed).then(|| ProducerView {
                id,
                name: producer.name().to_owned(),
                topic: producer.config().app.topic,
                rate: producer.config().app.rate.at(world.now()),
                profile: RatePoint::all_of(&producer.config().app.rate),
                state: producer.state(),
                in_transaction: producer.has_open_transaction(),
                retrying: producer.trouble(),
                totals: world.producer_report(id),
            })
        };
        Picture {
            producers: world.declared_producers.iter().filter_map(producer).collect(),
            topics: world.topic_views(group),
            groups: world
                .groups
                .iter_enumerated()
                .filter(|(_, g)| !g.removed)
                .map(|(id, g)| (id, g.name.clone()))
                .collect(),
            group: group.map(|group| world.group_view(group)),
            broker_count: world.cluster.brokers().len(),
        }
    }

    pub fn consumer(&self, id: ConsumerId) -> ConsumerView {
        self.world.consumer_view(id, &self.world.names(&self.world.stragglers(self.world.consumers[id].group())))
    }

    /// Writes, acknowledgements and deliveries of the last `window`.
    pub fn flows(&self, group: Option<GroupId>, parts: &[PartId], window: Micros) -> Vec<Flow> {
        const WRITES_EACH: usize = 3;
        let world = &self.world;
        let mut flows = Vec::new();
        let mut add = |part, kind, at: Option<Micros>| {
            flows.extend(at.filter(|&at| world.now() - at < window).map(|at| Flow { part, kind, at }));
        };
        for &part in parts.iter().filter(|&&part| part < world.cluster.partitions().len()) {
            for span in world.cluster.partition(part).log.spans.iter().rev().take(WRITES_EACH) {
                let Some(origin) = span.origin else { continue };
                let producer = origin.sender;
                add(part, FlowKind::Write { producer }, Some(span.last_at));
                let acked_at = world.observer.writes.get(producer, part).and_then(|written| written.acked_at);
                add(
                    part,
                    FlowKind::Ack { producer },
                    acked_at.filter(|_| span.end() == world.cluster.partition(part).log.end),
                );
            }
            let progress = group.and_then(|group| world.progress(group, part));
            for &consumer in progress.map_or(&[][..], |progress| progress.account.readers()) {
                let holding = world.consumers[consumer].process().holding(part);
                add(part, FlowKind::Read { consumer }, holding.and_then(|holding| holding.handed_at));
            }
        }
        flows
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
