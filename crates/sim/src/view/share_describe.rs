//! A share group as its operators see it: `kafka-share-groups --describe`, and what the leaders know beyond that.

use super::{ConsumerId, GroupId, GroupState, Offset, PartId, table};
use crate::Run;
use crate::message::Message;
use crate::msg;
use std::collections::BTreeMap;

/// The model has no addresses. Broker 1 has the next port, which is Kafka's usual one.
const PORT_BEFORE_FIRST: usize = 9091;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShareListing {
    Offsets,
    Members,
    State,
}

impl ShareListing {
    pub const ALL: [Self; 3] = [Self::Offsets, Self::Members, Self::State];

    /// What asks the tool for it.
    pub fn options(self) -> &'static str {
        match self {
            Self::Offsets => "--describe",
            Self::Members => "--describe --members --verbose",
            Self::State => "--describe --state",
        }
    }
}

/// One partition of a share group, as its leader has it.
#[derive(Clone, Debug, PartialEq)]
pub struct ShareRow {
    pub part: PartId,
    /// Those to whom the coordinator has given it.
    pub members: Vec<(ConsumerId, String)>,
    pub start: Option<Offset>,
    /// How many records the window spans, finished or not.
    pub window: u64,
}

fn cells<const N: usize>(cells: [&dyn ToString; N]) -> Vec<String> {
    cells.map(ToString::to_string).to_vec()
}

#[doc(hidden)]
impl Run {
    /// Of the partitions that the group has a state for.
    pub fn share_rows(&self, id: GroupId) -> Vec<ShareRow> {
        let world = &self.world;
        let sharers = self.world.sharers(id);
        let row = |part| {
            let shared = world.cluster.share_partition(id, part);
            let members = sharers.get(&part).into_iter().flatten();
            ShareRow {
                part,
                members: members.map(|&member| (member, world.consumers[member].name().into())).collect(),
                start: shared.map(|shared| shared.start()),
                window: shared.map_or(0, |shared| shared.end() - shared.start()),
            }
        };
        self.shared_parts(id).map(row).collect()
    }

    fn shared_parts(&self, id: GroupId) -> impl Iterator<Item = PartId> {
        let cluster = &self.world.cluster;
        let coordinator = &self.world.groups[id].coordinator;
        cluster.live_parts().into_iter().filter(move |&part| {
            let partition = cluster.partition(part);
            (partition.number as usize) < coordinator.initialized_partitions(partition.topic)
        })
    }

    /// What `kafka-share-groups` would print.
    pub fn describe_share_group(&self, id: GroupId, listing: ShareListing) -> String {
        let name = self.group_name(id);
        let state = self.world.groups[id].described().state();
        let banner = format!("Share group '{name}' has no active members.\n");
        match (listing, state) {
            (_, GroupState::Dead) => format!("Error: Share group '{name}' does not exist.\n"),
            (ShareListing::Offsets, _) => self.list_start_offsets(id),
            (ShareListing::Members, GroupState::Empty) => banner,
            (ShareListing::Members, _) => self.list_members(id),
            (ShareListing::State, GroupState::Empty) => format!("{banner}\n{}", self.list_state(id)),
            (ShareListing::State, _) => self.list_state(id),
        }
    }

    /// Why the tool's start offsets are not the leaders', where they are not.
    pub fn start_offset_note(&self, id: GroupId) -> Option<Message> {
        let shared = || self.world.cluster.share_partitions(id).map(|(_, shared)| shared);
        let trails = shared().any(|shared| shared.stored_start().is_some_and(|stored| stored < shared.start()));
        let is_unstored = shared().any(|shared| shared.stored_start().is_none());
        match (trails, is_unstored) {
            (true, _) => Some(msg!("stored_start.trails")),
            (false, true) => Some(msg!("stored_start.missing")),
            (false, false) => None,
        }
    }

    fn list_start_offsets(&self, id: GroupId) -> String {
        let cluster = &self.world.cluster;
        let name = self.group_name(id);
        let mut parts: Vec<PartId> = self.shared_parts(id).collect();
        if parts.is_empty() {
            return format!("Share group '{name}' has no offset information.\n");
        }
        parts.sort_by_key(|&part| self.place_of(part));
        let row = |part| {
            let partition = cluster.partition(part);
            let stored = cluster.share_partition(id, part).and_then(|shared| {
                Some([shared.stored_start()?.to_string(), shared.lag(partition.high_watermark).to_string()])
            });
            let [start, lag] = stored.unwrap_or(["-".into(), "-".into()]);
            cells([&name, &cluster.topic(partition.topic).name, &partition.number, &start, &lag])
        };
        let head = cells([&"GROUP", &"TOPIC", &"PARTITION", &"START-OFFSET", &"LAG"]);
        table(&Vec::from_iter([head].into_iter().chain(parts.into_iter().map(row))))
    }

    fn list_members(&self, id: GroupId) -> String {
        let name = self.group_name(id);
        let mut rows = Vec::new();
        for (member_id, member) in self.world.groups[id].described().members() {
            let consumer = &self.world.consumers[member_id.consumer];
            let mut topics: BTreeMap<&str, Vec<String>> = BTreeMap::new();
            for (topic, number) in member.assigned().iter().filter_map(|&part| self.place_of(part)) {
                topics.entry(topic).or_default().push(number.to_string());
            }
            let topics = topics.iter().map(|(topic, numbers)| format!("{topic}:{}", numbers.join(",")));
            rows.push(cells([
                &name,
                &member.member_id(),
                &"/127.0.0.1",
                &consumer.config().client_id(consumer.name()),
                &member.assigned().len(),
                &member.epoch(),
                &Vec::from_iter(topics).join(";"),
            ]));
        }
        rows.sort();
        let head = ["GROUP", "CONSUMER-ID", "HOST", "CLIENT-ID", "#PARTITIONS", "MEMBER-EPOCH", "ASSIGNMENT"];
        rows.insert(0, head.map(String::from).to_vec());
        table(&rows)
    }

    fn list_state(&self, id: GroupId) -> String {
        let group = &self.world.groups[id];
        let broker = self.world.cluster.partition(group.home).leader.map(|broker| broker.number());
        let coordinator = broker.map_or("-".into(), |id| format!("127.0.0.1:{}  ({id})", PORT_BEFORE_FIRST + id));
        table(&[
            cells([&"GROUP", &"COORDINATOR (ID)", &"STATE", &"#MEMBERS"]),
            cells([&group.name, &coordinator, &group.described().state().name(), &group.described().members().len()]),
        ])
    }
}
