//! One moment of a run, with tapes for only the partitions that are on show.

use super::{ConsumerView, GroupId, GroupState, LagView, Offset, PartId, PartitionView, Picture, Tape, TopicView};
use crate::Run;
use crate::time::Micros;
use std::cmp::Reverse;

/// With more partitions than this, only a few get tapes.
pub const MOST_TAPES: usize = 36;
const FEW_TAPES: usize = 6;
/// Groups beyond these are only named.
const MOST_NEIGHBOURS: usize = 3;

pub struct Viewport<'a> {
    pub group: Option<GroupId>,
    /// How many records fit across a tape, given the number of partitions and where the tape ends. None while no tapes are on show.
    pub slots: Option<&'a dyn Fn(usize, Offset) -> usize>,
    /// Chooses the tapes among many partitions.
    pub search: &'a str,
    /// A record to keep in view.
    pub focus: Option<(PartId, Offset)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub now: Micros,
    pub picture: Picture,
    /// In the order to show them.
    pub tapes: Vec<(PartId, Tape)>,
    /// The first few of the other groups.
    pub neighbours: Vec<Neighbour>,
    pub lag: LagView,
    pub found: Option<Found>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Neighbour {
    pub id: GroupId,
    pub name: String,
    pub state: GroupState,
    pub shares: bool,
    pub consumers: Vec<ConsumerView>,
    /// As this group sees those that it reads or has committed.
    pub partitions: Vec<PartitionView>,
}

/// What a search matches, the best first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    pub parts: Vec<PartId>,
    pub consumers: Vec<String>,
}

impl Picture {
    pub fn partitions(&self) -> impl Iterator<Item = (&TopicView, &PartitionView)> + Clone {
        self.topics.iter().flat_map(|topic| topic.partitions.iter().map(move |partition| (topic, partition)))
    }

    pub fn partition(&self, part: PartId) -> Option<(&TopicView, &PartitionView)> {
        self.partitions().find(|(_, partition)| partition.part == part)
    }

    pub fn consumers(&self) -> &[ConsumerView] {
        self.group.as_ref().map_or(&[], |group| &group.consumers)
    }

    /// Finds things by any name that the page gives them, such as `orders-3`, `P3`, `orders P3` or `c7`. A whole
    /// name hides the things that only contain it.
    fn search(&self, text: &str) -> Found {
        let text = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let find = |fits: &dyn Fn(&str) -> bool| {
            let consumers: Vec<_> = self.consumers().iter().filter(|c| fits(&c.name.to_lowercase())).collect();
            let is_found = |(topic, partition): &(&TopicView, &PartitionView)| {
                let topic = topic.name.to_lowercase();
                let number = partition.number;
                let names = [format!("{topic}-{number}"), format!("{topic} p{number}"), format!("p{number}")];
                names.iter().chain([&number.to_string(), &topic]).any(|name| fits(name))
                    || consumers.iter().any(|consumer| partition.assignee(consumer.seat).is_some())
            };
            Found {
                parts: worst_first(self.partitions().filter(is_found)),
                consumers: consumers.iter().map(|consumer| consumer.name.clone()).collect(),
            }
        };
        Some(find(&|name| name == text))
            .filter(|found| *found != Found::default())
            .unwrap_or_else(|| find(&|name| name.contains(&text)))
    }
}

fn worst_first<'a>(partitions: impl Iterator<Item = (&'a TopicView, &'a PartitionView)>) -> Vec<PartId> {
    let mut ranked: Vec<_> = partitions.map(|(_, partition)| (Reverse(partition.behind), partition.part)).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, part)| part).collect()
}

#[doc(hidden)]
impl Run {
    pub fn frame(&self, viewport: &Viewport) -> Frame {
        let world = &self.world;
        let picture = self.picture(viewport.group);
        let total = picture.partitions().count();
        let found = (!viewport.search.trim().is_empty()).then(|| picture.search(viewport.search));
        let shown: Vec<PartId> = match &found {
            _ if total <= MOST_TAPES => picture.partitions().map(|(_, partition)| partition.part).collect(),
            Some(found) => found.parts.iter().copied().take(FEW_TAPES).collect(),
            None => worst_first(picture.partitions()).into_iter().take(FEW_TAPES).collect(),
        };
        let tape = |part: PartId| {
            let (topic, partition) = picture.partition(part)?;
            let focus = viewport.focus.filter(|focus| focus.0 == part).map(|focus| focus.1);
            let group = viewport.group.filter(|_| topic.subscribed);
            Some((part, self.tape(group, part, viewport.slots?(total, partition.end), focus)))
        };
        let neighbour = |(id, name): &(GroupId, String)| {
            let group = &world.groups[*id];
            let topics = world.topic_views(Some(*id));
            let partitions = topics.into_iter().flat_map(|topic| topic.partitions);
            Neighbour {
                id: *id,
                name: name.clone(),
                state: group.described().state(),
                shares: group.shares(),
                consumers: world.consumer_views(*id),
                partitions: partitions
                    .filter(|p| world.progress(*id, p.part).is_some_and(|progress| progress.is_listed()))
                    .collect(),
            }
        };
        let others = picture.groups.iter().filter(|group| Some(group.0) != viewport.group);
        Frame {
            now: self.now(),
            tapes: shown.into_iter().filter_map(tape).collect(),
            neighbours: others.take(MOST_NEIGHBOURS).map(neighbour).collect(),
            lag: viewport.group.map(|group| self.lag_view(group)).unwrap_or_default(),
            found,
            picture,
        }
    }
}
