//! The main diagram: producers, topics with their partitions, and one group.

use super::ownership::Ownership;
use super::{
    Assignee, AutoscalerView, ConsumerView, CoordinatorView, GroupId, GroupProtocol, GroupState, Offset, PartId,
    ProducerState, RatePoint, Remaining, Seat, TopicId,
};
use crate::Run;
use crate::protocol::SenderId;
use crate::report::{GroupReport, ProducerReport};
use crate::run::Simulation;
use crate::time::Micros;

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

impl Simulation {
    pub(super) fn topic_views(&self, group: Option<GroupId>) -> Vec<TopicView> {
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
}
