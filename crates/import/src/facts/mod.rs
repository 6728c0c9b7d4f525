//! What a paste says, before anything is assumed.

mod clock;
mod config;
mod group;
pub(crate) mod keys;

pub(crate) use clock::Clock;
pub(crate) use config::{Clue, Config, Consumer, Framework, Source, Unbound};
pub(crate) use group::{Churn, Group, Offsets, Roster, Seat, Snapshot};

use crate::history::entry::Entry;
use crate::ids::Place;
use crate::{history, names};
use offsetlab_sim::message::Message;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(crate) struct Facts {
    pub groups: BTreeMap<String, Group>,
    pub topics: BTreeMap<String, Topic>,
    /// The groups that metrics show, until all the tables have been read.
    pub scraped: BTreeMap<String, Group>,
    pub configs: Vec<Config>,
    /// Each consumer's label as it was first spelt, by its letters alone.
    pub labels: BTreeMap<String, String>,
    /// Keys that something left unread seems to set.
    pub mentioned: BTreeSet<&'static str>,
    /// There are settings that were not understood at all.
    pub has_unread_settings: bool,
    /// How many tables have begun.
    pub tables: usize,
    /// What became of each line, as a message's key.
    pub fates: BTreeMap<usize, &'static str>,
    /// Doubts, each with the lines that it is about.
    pub notes: Vec<(Message, Vec<usize>)>,
}

#[derive(Default)]
pub(crate) struct Topic {
    pub stated_partitions: Option<u32>,
    pub stated_factor: Option<u32>,
    pub min_insync: Option<u32>,
    /// Each partition's brokers, leader first.
    pub replicas: BTreeMap<u32, Vec<u32>>,
}

impl Topic {
    pub fn partitions(&self) -> u32 {
        self.stated_partitions.unwrap_or(self.replicas.keys().last().map_or(0, |last| last.saturating_add(1)))
    }

    pub fn factor(&self) -> u32 {
        self.stated_factor.unwrap_or(self.replicas.values().map(Vec::len).max().unwrap_or(1) as u32)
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
        // A table has the owners too, and was not taken at a scrape's moment.
        for (name, scraped) in std::mem::take(&mut self.scraped) {
            let group = self.groups.entry(name).or_default();
            if group.latest.is_none() {
                group.earliest = scraped.earliest;
                group.latest = scraped.latest;
                group.stated_members = group.stated_members.or(scraped.stated_members);
            }
        }
        for group in self.groups.values_mut() {
            group.join_disjoint_snapshots();
            group.forget_outdated_state();
        }
        self.reconcile_configs();
    }

    /// A table that names no group is taken to be about the only one in the logs.
    pub fn add_histories(&mut self, entries: Vec<Entry>) {
        let consumers = self.consumers();
        let mut known: Vec<&str> = self.groups.keys().map(String::as_str).collect();
        if known.is_empty() {
            known.extend(consumers.iter().filter_map(|consumer| consumer.group));
        }
        let histories = history::by_group(entries, &known);
        let is_nameless = histories.len() == 1 && known == [""];
        for (name, history) in histories {
            let key = if is_nameless { String::new() } else { name };
            self.groups.entry(key).or_insert_with(|| Group { is_only_logged: true, ..Group::default() }).history =
                Some(history);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.topics.is_empty() && self.configs.iter().all(Config::is_blank)
    }

    pub fn to_json(&self) -> Value {
        let group = |group: &Group| {
            let row = |((topic, partition), (offsets, owner)): (&Place, (Offsets, Option<&str>))| json!({ "topic": topic, "partition": partition, "committed": offsets.committed, "end": offsets.end, "owner": owner });
            json!({ "members": group.member_count(), "partitions": group.partitions().into_iter().map(row).collect::<Value>() })
        };
        let topic = |topic: &Topic| json!({ "partitions": topic.partitions(), "replication_factor": topic.factor() });
        let mut all = Map::new();
        let tabled = || self.groups.iter().filter(|(_, group)| !group.is_only_logged);
        if tabled().next().is_some() {
            all.insert("groups".into(), tabled().map(|(name, found)| (name, group(found))).collect());
        }
        if !self.topics.is_empty() {
            all.insert("topics".into(), self.topics.iter().map(|(name, found)| (name, topic(found))).collect());
        }
        let consumers = self.consumers();
        if self.configs.iter().any(Config::is_in_facts) {
            all.insert("config".into(), self.config_for(consumers.first().copied().unwrap_or_default()).to_json());
        }
        if self.labels.len() > 1 {
            let labelled = consumers.iter().filter_map(|one| Some((one.label?, self.config_for(*one).to_json())));
            all.insert("consumers".into(), labelled.collect());
        }
        // Tables and settings give the same facts with log lines around them as without.
        if all.is_empty() {
            let logs = self.groups.iter().filter_map(|(name, group)| {
                Some((name, group.history.as_ref().map(|log| log.to_json(&names::of_lanes(log, name)))?))
            });
            all.extend(logs.clone().next().map(|_| ("logs".into(), logs.collect())));
        }
        all.into()
    }
}
