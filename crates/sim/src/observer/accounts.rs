//! What the observer keeps about one group and each of its partitions.

use super::Sharers;
use super::latency::Latencies;
use super::ledger::ReadLedger;
use crate::assign::Round;
use crate::model::World;
use crate::model::facts::Reason;
use crate::protocol::{ConsumerId, GroupId, PartId, TopicId};
use crate::time::Micros;
use index_vec::IndexVec;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Clone, Default)]
pub(crate) struct Account {
    pub(super) last_owner: Option<ConsumerId>,
    /// The live consumer that is allowed to read it.
    pub reader: Option<ConsumerId>,
    /// In a share group, all of those, sorted. The first stands as the reader.
    pub sharers: Vec<ConsumerId>,
    /// Why the last reader to leave uncommitted work stopped.
    pub(super) released: Reason,
    /// Whether the present reader has been handed anything.
    pub(super) has_been_read: bool,
    pub subscribed: bool,
    paused: Micros,
    changed_at: Micros,
    pub ledger: ReadLedger,
}

impl Account {
    /// Its reader, or all who share it.
    pub fn readers(&self) -> &[ConsumerId] {
        if self.sharers.is_empty() { self.reader.as_slice() } else { &self.sharers }
    }

    pub fn paused_by(&self, now: Micros) -> Micros {
        self.paused + if self.subscribed && self.reader.is_none() { now - self.changed_at } else { 0 }
    }

    /// Closes the books before `reader` or `subscribed` changes.
    pub(super) fn settle(&mut self, now: Micros) {
        self.paused = self.paused_by(now);
        self.changed_at = now;
    }
}

#[derive(Clone, Default)]
pub(crate) struct Totals {
    pub rebalances: u64,
    pub moved: u64,
    pub revoked: u64,
    pub commits: u64,
    pub commits_failed: u64,
}

#[derive(Clone, Default)]
pub(crate) struct GroupAccounts {
    /// The topics that it reads or is set to read.
    pub topics: BTreeSet<TopicId>,
    has_pattern: bool,
    /// Its consumers that use `assign()`.
    pub standalone: Vec<ConsumerId>,
    accounts: IndexVec<PartId, Option<Box<Account>>>,
    pub totals: Totals,
    pub latencies: Latencies,
    /// Partitions that have changed hands in the rebalance under way, with their old owners.
    pub(super) moves: Vec<(PartId, ConsumerId)>,
    /// Those that the latest rebalance left with a new owner, until another begins.
    pub settled_moves: Vec<(PartId, ConsumerId)>,
    /// From the choice of KIP-848 until the group has settled with all its restarted consumers.
    pub is_switching: bool,
    /// In a share group, who had each partition when every member had last heard of its share.
    pub settled_sharers: Sharers,
    pub(super) last_round: Option<Rc<Round>>,
}

impl GroupAccounts {
    pub fn get(&self, part: PartId) -> Option<&Account> {
        self.accounts.get(part)?.as_deref()
    }

    pub fn all(&self) -> impl Iterator<Item = (PartId, &Account)> {
        self.accounts.iter_enumerated().filter_map(|(part, account)| Some((part, account.as_deref()?)))
    }

    /// Each partition's owner before the rebalance under way began to move any.
    pub fn owners_before_moves(&self) -> BTreeMap<PartId, ConsumerId> {
        let latest = self.all().filter_map(|(part, account)| Some((part, account.last_owner?)));
        latest.chain(self.moves.iter().rev().copied()).collect()
    }

    pub(super) fn existing_mut(&mut self, part: PartId) -> Option<&mut Account> {
        self.accounts.get_mut(part)?.as_deref_mut()
    }

    #[inline]
    pub(super) fn open(&mut self, part: PartId, world: &World) -> &mut Account {
        if self.get(part).is_none() {
            self.add(part, world);
        }
        self.existing_mut(part).expect("it has been added")
    }

    #[cold]
    fn add(&mut self, part: PartId, world: &World) {
        self.accounts.resize(self.accounts.len().max(part.index() + 1), None);
        let ledger = ReadLedger::starting_at(world.cluster.partition(part).log.start);
        self.accounts[part] = Some(Box::new(Account { ledger, ..Account::default() }));
    }

    /// Brings the group's topics up to date with its own settings and its consumers'.
    pub(super) fn track_topics(&mut self, id: GroupId, world: &World) {
        let group = &world.groups[id];
        let configs = group.consumers.iter().map(|&consumer| world.consumers[consumer].config()).chain([&group.config]);
        let mut configs = Vec::from_iter(configs);
        configs.dedup_by(|one, other| Rc::ptr_eq(one, other));
        self.has_pattern = configs.iter().any(|config| config.app.pattern().is_some());
        let topics = configs.iter().flat_map(|config| world.topics_of(config)).collect();
        let is_standalone = |&consumer: &ConsumerId| world.consumers[consumer].config().app.is_standalone();
        self.standalone = group.consumers.iter().copied().filter(is_standalone).collect();
        let old = std::mem::replace(&mut self.topics, topics);
        for topic in old.symmetric_difference(&self.topics).copied().collect::<Vec<_>>() {
            self.track_partitions(topic, world);
        }
    }

    fn track_partitions(&mut self, topic: TopicId, world: &World) {
        let subscribed = self.topics.contains(&topic);
        for &part in &world.cluster.topic(topic).partitions {
            let account = self.open(part, world);
            account.settle(world.now());
            account.subscribed = subscribed;
        }
    }

    /// A topic has gained partitions, or lost them all.
    pub(super) fn notice_partitions(&mut self, id: GroupId, topic: TopicId, world: &World) {
        if self.has_pattern {
            self.track_topics(id, world);
        }
        if world.cluster.topic(topic).removed {
            for (part, account) in self.accounts.iter_mut_enumerated() {
                if let Some(account) = account.as_mut().filter(|_| world.cluster.partition(part).topic == topic) {
                    account.settle(world.now());
                    account.subscribed = false;
                }
            }
        } else if self.topics.contains(&topic) {
            self.track_partitions(topic, world);
        }
    }
}
