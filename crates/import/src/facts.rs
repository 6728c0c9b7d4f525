//! What a paste says, before anything is assumed.

use crate::read::clock::Clock;
use crate::read::values::{ACK_MODE, CONCURRENCY, OFFSET_STORE};
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// A topic and one of its partitions.
pub(crate) type Place = (String, u32);

#[derive(Default)]
pub(crate) struct Facts {
    pub groups: BTreeMap<String, Group>,
    pub topics: BTreeMap<String, Topic>,
    pub configs: Vec<Config>,
    /// How many tables have begun.
    pub tables: usize,
    /// What became of each line, as a message's key.
    pub fates: BTreeMap<usize, &'static str>,
    /// Doubts, each with the lines that it is about.
    pub notes: Vec<(Message, Vec<usize>)>,
}

#[derive(Default)]
pub(crate) struct Group {
    pub latest: Option<Snapshot>,
    /// The first snapshot, where there are several.
    pub earliest: Option<Snapshot>,
    pub roster: Option<Roster>,
    pub state: Option<String>,
    pub stated_members: Option<u32>,
    /// The table of `--state` that gave those two.
    pub state_table: Option<usize>,
    pub assignor: Option<&'static str>,
    pub has_foreign_assignor: bool,
}

/// One table of offsets.
#[derive(Default)]
pub(crate) struct Snapshot {
    pub table: usize,
    /// The time printed before it.
    pub clock: Option<Clock>,
    pub shows_owners: bool,
    pub offsets: BTreeMap<Place, Offsets>,
    pub owners: BTreeMap<Place, String>,
    pub members: BTreeMap<String, Identity>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Offsets {
    pub committed: Option<u64>,
    pub start: Option<u64>,
    pub end: Option<u64>,
}

/// One table of members.
#[derive(Default)]
pub(crate) struct Roster {
    pub table: usize,
    pub seats: BTreeMap<String, Seat>,
}

pub(crate) struct Seat {
    pub who: Identity,
    pub count: u32,
    pub partitions: Option<Vec<Place>>,
}

pub(crate) struct Identity {
    pub id: String,
    pub client: Option<String>,
    pub is_static: bool,
    /// Its id has its host's name in it.
    pub names_host: bool,
}

#[derive(Default)]
pub(crate) struct Topic {
    pub stated_partitions: Option<u32>,
    pub stated_factor: Option<u32>,
    pub min_insync: Option<u32>,
    /// Each partition's brokers, leader first.
    pub replicas: BTreeMap<u32, Vec<u32>>,
}

/// Where settings come from. Each overrides those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// A consumer outside any group, such as the one that restores Kafka Streams' state.
    GrouplessLog,
    #[default]
    File,
    ProfileFile,
    /// What the client says that it runs with.
    Log,
}

#[derive(Clone, Default)]
pub(crate) struct Config {
    pub source: Source,
    /// The last that it has a value from.
    pub line: usize,
    /// There is an instance id, whose value is unknown.
    pub is_static: bool,
    pub values: BTreeMap<&'static str, String>,
    pub unbound: Vec<Unbound>,
    pub is_spring: bool,
    pub is_librdkafka: bool,
    pub is_sarama: bool,
}

/// A key under `spring.kafka` that is meant to set `key`, and does not.
#[derive(Clone)]
pub(crate) struct Unbound {
    pub key: &'static str,
    pub spelling: String,
    pub value: Option<String>,
}

pub(crate) fn is_topic_name(name: &str) -> bool {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    (1..=249).contains(&name.len()) && name.chars().all(is_legal) && !["-", ".", ".."].contains(&name)
}

/// Kafka allows any text as a group's name. This leaves out what could be another setting run into it, or an address.
pub(crate) fn is_plain_name(name: &str) -> bool {
    (1..=249).contains(&name.len())
        && name.trim() == name
        && !name.contains(['=', '"', '$', ';', '{', '\t'])
        && !name.contains("://")
        && !name.contains(": ")
}

/// A classic member id is the client's id, a dash and a UUID.
pub(crate) fn without_uuid(id: &str) -> Option<&str> {
    let (name, uuid) = id.split_at_checked(id.len().checked_sub(37)?)?;
    let fits = |(at, c): (usize, char)| if [0, 9, 14, 19, 24].contains(&at) { c == '-' } else { c.is_ascii_hexdigit() };
    uuid.char_indices().all(fits).then_some(name)
}

impl Offsets {
    pub fn lag(&self) -> Option<i64> {
        Some(self.end? as i64 - self.committed? as i64)
    }
}

impl Topic {
    pub fn partitions(&self) -> u32 {
        self.stated_partitions.unwrap_or(self.replicas.keys().last().map_or(0, |last| last.saturating_add(1)))
    }

    pub fn factor(&self) -> u32 {
        self.stated_factor.unwrap_or(self.replicas.values().map(Vec::len).max().unwrap_or(1) as u32)
    }
}

impl Config {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }
}

impl Group {
    /// Every partition with its offsets and its owner. Where two tables name an owner, the later one is right.
    pub fn partitions(&self) -> BTreeMap<&Place, (Offsets, Option<&str>)> {
        let mut all = BTreeMap::new();
        if let Some(snapshot) = &self.latest {
            all.extend(
                snapshot
                    .offsets
                    .iter()
                    .map(|(place, offsets)| (place, (*offsets, snapshot.owners.get(place).map(String::as_str)))),
            );
        }
        for seat in self.current_roster().into_iter().flat_map(|roster| roster.seats.values()) {
            for place in seat.partitions.iter().flatten() {
                let owner = &mut all.entry(place).or_insert((Offsets::default(), None)).1;
                if owner.is_none() || self.roster_is_later() {
                    *owner = Some(seat.who.id.as_str());
                }
            }
        }
        all
    }

    /// Tables with no partition in common are parts of one, as after a `grep` for each topic.
    pub fn join_disjoint_snapshots(&mut self) {
        let Some(latest) = &mut self.latest else { return };
        let is_disjoint = |other: &mut Snapshot| other.offsets.keys().all(|place| !latest.offsets.contains_key(place));
        if let Some(earlier) = self.earliest.take_if(is_disjoint) {
            latest.offsets.extend(earlier.offsets);
            latest.owners.extend(earlier.owners);
            latest.members.extend(earlier.members);
        }
    }

    fn forget_outdated_state(&mut self) {
        if let Some((earliest, latest)) = self.earliest.as_ref().zip(self.latest.as_ref())
            && self.state_table.is_some_and(|table| table < latest.table)
            && !earliest.members.keys().eq(latest.members.keys())
        {
            (self.state, self.stated_members) = (None, None);
        }
    }

    fn roster_is_later(&self) -> bool {
        self.roster.as_ref().map(|roster| roster.table) > self.latest.as_ref().map(|snapshot| snapshot.table)
    }

    /// The list of members, unless a later table has an owner who is not on it.
    pub fn current_roster(&self) -> Option<&Roster> {
        let owners = || self.latest.iter().flat_map(|snapshot| snapshot.members.keys());
        self.roster.as_ref().filter(|roster| self.roster_is_later() || owners().all(|id| roster.seats.contains_key(id)))
    }

    /// By member id, which is the order that assignors go by.
    pub fn members(&self) -> Vec<&Identity> {
        match self.current_roster() {
            Some(roster) => roster.seats.values().map(|seat| &seat.who).collect(),
            None => self.latest.iter().flat_map(|snapshot| snapshot.members.values()).collect(),
        }
    }

    pub fn member_count(&self) -> usize {
        self.stated_members.map_or_else(|| self.members().len(), |count| count as usize)
    }

    pub fn is_rebalancing(&self) -> bool {
        self.state.as_deref().is_some_and(|state| !["Stable", "Empty", "Dead", "Unknown"].contains(&state))
    }
}

impl Facts {
    pub fn recognise(&mut self, line: usize, kind: &'static str) {
        self.fates.insert(line, kind);
    }

    pub fn skip(&mut self, line: usize, reason: &'static str) {
        self.fates.entry(line).or_insert(reason);
    }

    pub fn note(&mut self, line: usize, message: Message) {
        match self.notes.iter_mut().find(|(known, _)| *known == message) {
            Some((_, lines)) => lines.push(line),
            None => self.notes.push((message, vec![line])),
        }
    }

    /// Settles what the pieces say about one another, once all have been read.
    pub fn reconcile(&mut self) {
        for group in self.groups.values_mut() {
            group.join_disjoint_snapshots();
            group.forget_outdated_state();
        }
        self.configs.sort_by_key(|config| config.source);
        if self.configs.last().is_some_and(|config| config.source > Source::GrouplessLog) {
            self.configs.retain(|config| config.source > Source::GrouplessLog);
        }
        let group = self.configured_groups().next();
        let merged = self.config_for(group);
        let mut overridden = Vec::new();
        for config in self.configs_for(group) {
            let differs = |(key, value): &(&&str, &String)| merged.get(key) != Some(value);
            overridden.extend(config.values.iter().filter(differs).map(|(key, _)| (config.line, *key)));
        }
        overridden.into_iter().for_each(|(line, key)| self.note(line, msg!("doubt.overridden", key = key)));
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.topics.is_empty() && self.configs.is_empty()
    }

    /// The groups that settings name, the last first.
    pub fn configured_groups(&self) -> impl Iterator<Item = &str> {
        self.configs.iter().rev().filter_map(|config| config.get("group.id"))
    }

    /// The settings that name this group or none.
    fn configs_for(&self, group: Option<&str>) -> impl Iterator<Item = &Config> {
        self.configs.iter().filter(move |config| config.get("group.id").is_none_or(|id| Some(id) == group))
    }

    pub fn config_for(&self, group: Option<&str>) -> Config {
        let mut merged = Config::default();
        for config in self.configs_for(group) {
            merged.is_static |= config.is_static;
            merged.values.extend(config.values.clone());
            merged.unbound.retain(|old| config.unbound.iter().all(|new| new.key != old.key));
            merged.unbound.extend(config.unbound.clone());
            merged.is_spring |= config.is_spring;
            merged.is_librdkafka |= config.is_librdkafka;
            merged.is_sarama |= config.is_sarama;
        }
        merged
    }

    pub fn to_json(&self) -> Value {
        let group = |group: &Group| {
            let row = |((topic, partition), (offsets, owner)): (&Place, (Offsets, Option<&str>))| json!({ "topic": topic, "partition": partition, "committed": offsets.committed, "end": offsets.end, "owner": owner });
            json!({ "members": group.member_count(), "partitions": group.partitions().into_iter().map(row).collect::<Value>() })
        };
        let topic = |topic: &Topic| json!({ "partitions": topic.partitions(), "replication_factor": topic.factor() });
        let mut config = self.config_for(self.configured_groups().next()).values;
        config.retain(|key, _| ![ACK_MODE, CONCURRENCY, OFFSET_STORE].contains(key));
        let mut all = Map::new();
        if !self.groups.is_empty() {
            all.insert("groups".into(), self.groups.iter().map(|(name, found)| (name, group(found))).collect());
        }
        if !self.topics.is_empty() {
            all.insert("topics".into(), self.topics.iter().map(|(name, found)| (name, topic(found))).collect());
        }
        if !self.configs.is_empty() {
            all.insert("config".into(), config.into_iter().collect());
        }
        all.into()
    }
}
