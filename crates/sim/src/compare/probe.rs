//! A short run that finds when a group has got over its own start.

use super::recovery::{has_tail, is_overdue};
use super::window::Birth;
use crate::protocol::{GroupId, PartId};
use crate::run::Simulation;
use crate::time::{MILLISECOND, MINUTE, Micros, SECOND};
use crate::view::GroupState;
use crate::{Run, Scenario};
use serde::{Deserialize, Serialize};

const LOOK_EVERY: Micros = 200 * MILLISECOND;
const FORMS_WITHIN: Micros = 2 * MINUTE;
/// A group that needs longer is too slow for its traffic, which is a result and no part of its start.
const CATCHES_UP_WITHIN: Micros = 30 * SECOND;
/// A heartbeat under KIP-848, by which another seed may take longer.
const MARGIN: Micros = 5 * SECOND;

/// Whether it is at rest with a reader for every partition.
pub(super) fn is_formed(world: &Simulation, group: GroupId) -> bool {
    let mut accounts = world.observer.group(group).all().filter(|(_, account)| account.subscribed);
    matches!(world.groups[group].described().state(), GroupState::Stable | GroupState::Empty)
        && accounts.all(|(_, account)| account.reader.is_some())
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Start {
    /// The earliest time at which a window may begin.
    pub at: Micros,
    /// Whether it has to begin before the group has caught up.
    pub is_cut_short: bool,
}

pub(super) struct Probe {
    run: Run,
    group: String,
    birth: Micros,
    limit: Micros,
    next_look: Micros,
    /// When it formed, and the partitions that have been behind ever since.
    formed: Option<(Micros, Vec<PartId>)>,
}

impl Probe {
    /// It looks no further than `limit`.
    pub fn new(scenario: Scenario, group: &str, limit: Micros) -> Self {
        let birth = Birth::of(scenario.plan(), group).at;
        Self { run: Run::lean(scenario), group: group.into(), birth, limit, next_look: birth, formed: None }
    }

    /// Does a bounded share of the run.
    pub fn work(&mut self, budget: u64) -> Option<Start> {
        if self.next_look >= self.limit {
            return Some(Start { at: self.limit, is_cut_short: true });
        }
        if !self.run.work_towards(self.next_look, budget) {
            return None;
        }
        self.next_look += LOOK_EVERY;
        Some(Start { at: self.look()?.next_multiple_of(MARGIN).min(self.limit), is_cut_short: false })
    }

    fn look(&mut self) -> Option<Micros> {
        let world = &self.run.world;
        let now = self.run.now();
        let group = self.run.group_named(&self.group);
        if let Some(group) = group.filter(|&group| self.formed.is_none() && is_formed(world, group)) {
            self.formed = Some((now, world.observer.group(group).all().map(|(part, _)| part).collect()));
        }
        let Some(((formed_at, behind), group)) = self.formed.as_mut().zip(group) else {
            return (now >= self.birth + FORMS_WITHIN).then_some(self.birth);
        };
        behind.retain(|&part| is_overdue(world, group, part));
        let config = &world.groups[group].config;
        // Lag counts what was caught up on until that has been committed.
        let commit = if config.auto_commit { config.auto_commit_interval.min(CATCHES_UP_WITHIN) } else { 0 };
        // With another seed, one slow record may hold the forming up.
        let margin = if has_tail(config) { CATCHES_UP_WITHIN } else { MARGIN };
        if behind.is_empty() {
            Some(now + commit.max(margin))
        } else {
            (now >= *formed_at + CATCHES_UP_WITHIN).then_some(*formed_at + margin)
        }
    }
}
