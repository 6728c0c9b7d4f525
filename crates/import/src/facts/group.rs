//! What the tools' tables say about one group.

use super::Clock;
use crate::history::History;
use crate::ids::{Identity, Place};
use std::collections::BTreeMap;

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
    /// The tables that had a state above them, and which.
    pub announced: BTreeMap<usize, String>,
    pub assignor: Option<&'static str>,
    pub has_foreign_assignor: bool,
    pub history: Option<History>,
    /// No table is about it.
    pub is_only_logged: bool,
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

/// How the membership differs between two snapshots.
#[derive(Clone, Copy, Default)]
pub(crate) struct Churn {
    pub left: usize,
    pub joined: usize,
    /// Those that are in both.
    pub stayed: usize,
    /// How many of the two were taken during a rebalance.
    pub rebalancing: usize,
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

impl Offsets {
    pub fn lag(&self) -> Option<i64> {
        Some(self.end? as i64 - self.committed? as i64)
    }
}

impl Churn {
    /// It is more than a change of the group's size.
    pub fn is_suspect(self) -> bool {
        self.rebalancing > 0 || (self.joined > 0 && (self.left > 0 || self.stayed == 0))
    }
}

fn is_rebalancing(state: &str) -> bool {
    !["Stable", "Empty", "Dead", "Unknown"].contains(&state)
}

impl Group {
    /// Takes the state that is printed after this many tables, above the next.
    pub fn announce(&mut self, state: Option<String>, tables: usize) {
        self.announced.extend(state.clone().map(|state| (tables + 1, state)));
        self.state = state;
    }

    pub fn churn(&self, earlier: &Snapshot, later: &Snapshot) -> Churn {
        let is_caught = |snapshot: &&Snapshot| self.announced.get(&snapshot.table).is_some_and(|it| is_rebalancing(it));
        let rebalancing = [earlier, later].into_iter().filter(is_caught).count();
        // A rebalance hides the owners.
        let shows_members = rebalancing == 0 && earlier.shows_owners && later.shows_owners;
        let only_in = |one: &Snapshot, other: &Snapshot| {
            one.members.keys().filter(|id| shows_members && !other.members.contains_key(*id)).count()
        };
        let left = only_in(earlier, later);
        let joined = only_in(later, earlier);
        Churn { left, joined, stayed: later.members.len() - joined, rebalancing }
    }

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

    pub(super) fn forget_outdated_state(&mut self) {
        // The tool prints no banner above a stable group.
        if let Some(latest) = self.latest.as_ref().filter(|latest| !latest.owners.is_empty())
            && self.earliest.is_some()
            && self.state_table.is_none_or(|table| table < latest.table)
            && self.announced.last_key_value().is_some_and(|(&table, _)| table < latest.table)
        {
            self.state = None;
        }
        if let Some((earliest, latest)) = self.earliest.as_ref().zip(self.latest.as_ref())
            && self.state_table.is_some_and(|table| table < latest.table)
            && !earliest.members.keys().eq(latest.members.keys())
        {
            self.state = None;
            self.stated_members = None;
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

    /// Those in its tables, or else those in its logs.
    pub fn member_ids(&self) -> impl Iterator<Item = &str> {
        let listed = self.members();
        let stays = self.history.as_ref().filter(|_| listed.is_empty()).into_iter().flat_map(History::stays);
        listed.into_iter().map(|who| who.id.as_str()).chain(stays.filter_map(|stay| stay.id.as_deref()))
    }

    pub fn is_static_by_log(&self) -> bool {
        self.is_only_logged && self.history.iter().flat_map(History::stays).any(|stay| stay.is_static)
    }

    pub fn member_count(&self) -> usize {
        self.stated_members.map_or_else(|| self.members().len(), |count| count as usize)
    }

    pub fn is_rebalancing(&self) -> bool {
        self.state.as_deref().is_some_and(is_rebalancing)
    }
}
