//! What the ids in a trace are called. A trace can reach past the present, to things that do not exist yet.

use crate::Run;
use crate::config::GroupType;
use crate::protocol::{BrokerId, ConsumerId, GroupId, PartId, TopicId};
use crate::scenario::plan::{ClusterOp, Launch, Op};
use crate::view::Seat;
use index_vec::IndexVec;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    pub group: String,
    pub group_type: GroupType,
    /// Every consumer that the group ever has.
    pub(super) consumers: BTreeMap<ConsumerId, (Seat, String)>,
    /// Those that the timeline adds, and those that are kept in reserve.
    pub(super) latecomers: BTreeSet<ConsumerId>,
    topics: IndexVec<TopicId, String>,
    /// Each partition's topic and number.
    places: IndexVec<PartId, (TopicId, u32)>,
}

#[doc(hidden)]
impl Run {
    pub fn names(&self, group: GroupId) -> Names {
        let steps = &self.scenario().plan().steps;
        let ops = || steps.iter().map(|step| &step.op);
        let mut groups = ops().filter_map(|op| match op {
            Op::AddGroup { name, config, .. } => Some((name.clone(), config.app.group_type)),
            _ => None,
        });
        let (group_name, group_type) = groups.nth(group.index()).unwrap_or_default();
        let topics = ops().filter_map(|op| match op {
            Op::Cluster(ClusterOp::NameTopic { name, .. }) => Some(name.clone()),
            _ => None,
        });
        let consumers = steps.iter().filter_map(|step| match &step.op {
            Op::AddConsumer { group, name, launch, .. } => {
                Some((*group, name, step.announced || matches!(launch, Launch::WhenNeeded)))
            }
            _ => None,
        });
        let members: Vec<_> =
            (0..).map(ConsumerId::new).zip(consumers).filter(|(_, (theirs, ..))| *theirs == group).collect();
        let seat = |(hue, &(id, (_, name, _))): (usize, &(_, (_, &String, _)))| (id, (Seat { id, hue }, name.clone()));
        let mut places = self.history.protocol.places.clone();
        places.extend(self.world.cluster.partitions().iter().skip(places.len()).map(|one| (one.topic, one.number)));
        Names {
            group: group_name,
            group_type,
            consumers: members.iter().enumerate().map(seat).collect(),
            latecomers: members.iter().filter(|(_, (.., is_late))| *is_late).map(|(id, _)| *id).collect(),
            topics: topics.collect(),
            places,
        }
    }
}

impl Names {
    pub fn consumers(&self) -> impl Iterator<Item = ConsumerId> {
        self.consumers.keys().copied()
    }

    pub fn consumer(&self, id: ConsumerId) -> &str {
        self.consumers.get(&id).map_or("", |(_, name)| name)
    }

    pub fn seat(&self, id: ConsumerId) -> Seat {
        self.consumers.get(&id).map_or(Seat { id, hue: 0 }, |(seat, _)| *seat)
    }

    pub fn topic(&self, id: TopicId) -> &str {
        self.topics.get(id).map_or("", String::as_str)
    }

    /// Kafka's id.
    pub fn broker(id: BrokerId) -> usize {
        id.number()
    }

    /// As Kafka writes it: `orders-3`.
    pub fn partition(&self, part: PartId) -> String {
        self.places.get(part).map(|&(topic, number)| format!("{}-{number}", self.topic(topic))).unwrap_or_default()
    }

    /// With runs folded: `P0–P2` while the cluster has one topic, and otherwise `orders-0–2`.
    pub fn ranges(&self, parts: &[PartId]) -> Vec<String> {
        let mut places: Vec<(TopicId, u32)> = parts.iter().filter_map(|&part| self.places.get(part)).copied().collect();
        places.sort_unstable();
        // The first of them is `__consumer_offsets`.
        let is_alone = self.topics.len() <= 2;
        let name = |run: &[(TopicId, u32)]| {
            let (topic, first) = run[0];
            let (_, last) = run[run.len() - 1];
            match (is_alone, first == last) {
                (true, true) => format!("P{first}"),
                (true, false) => format!("P{first}–P{last}"),
                (false, true) => format!("{}-{first}", self.topic(topic)),
                (false, false) => format!("{}-{first}–{last}", self.topic(topic)),
            }
        };
        places.chunk_by(|a, b| (a.0, a.1 + 1) == *b).map(name).collect()
    }
}
