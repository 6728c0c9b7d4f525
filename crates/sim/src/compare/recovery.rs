//! Time to recover: the longest that a partition stayed behind after losing its reader or after an action.
//!
//! A partition is behind while it has no reader, or while its oldest unfinished record is overdue.

use super::Window;
use crate::config::{ConsumerConfig, ProcessTime};
use crate::observer::Account;
use crate::protocol::{ConsumerId, GroupId, Offset, PartId};
use crate::ranges::RangeSet;
use crate::run::Simulation;
use crate::scenario::plan::{ConsumerOp, GroupOp, Op, Plan};
use crate::time::{Micros, SECOND};
use index_vec::IndexVec;

/// In units of [`patience`]: a partition that falls behind this soon after an action does so because of it.
const SOON: u64 = 3;
/// In the same units: being behind for longer than this is no ordinary queueing, whatever the cause.
const LONG: u64 = 10;
/// Records. With this many waiting at the end, even a slow record is no excuse.
const FAR_BEHIND: u64 = 1_000;

/// How long a record may wait in a healthy group.
fn patience(config: &ConsumerConfig) -> Micros {
    let filling = if config.fetch_min_bytes > 1 { config.fetch_max_wait } else { 0 };
    let slow_record = match config.app.process_time {
        ProcessTime::Constant(time) => time,
        ProcessTime::LogNormal(tail) => tail.p99,
    };
    SECOND + 2 * slow_record + filling
}

pub(super) fn has_tail(config: &ConsumerConfig) -> bool {
    matches!(config.app.process_time, ProcessTime::LogNormal(tail) if tail.p99 > tail.p50)
}

fn config_of<'a>(world: &'a Simulation, group: GroupId, account: &Account) -> &'a ConsumerConfig {
    account.reader.map_or(&world.groups[group].config, |reader| world.consumers[reader].config())
}

/// Its members overtake each other, so how far the quickest has got says nothing about the records that are left.
fn waiting_in_share_group(world: &Simulation, group: GroupId, part: PartId, account: &Account) -> RangeSet {
    let in_hand = world.in_hands_of(&account.sharers, part);
    let deleted = RangeSet::of(Offset::ZERO..world.cluster.partition(part).log.start);
    world.fates(group, part, &in_hand).pending.without(&deleted)
}

/// Whether the partition's oldest unfinished record has waited too long.
pub(super) fn is_overdue(world: &Simulation, group: GroupId, part: PartId) -> bool {
    let Some(account) = world.observer.group(group).get(part).filter(|account| account.subscribed) else {
        return false;
    };
    let partition = world.cluster.partition(part);
    let config = config_of(world, group, account);
    let is_old = |offset| partition.log.time_of(offset).is_some_and(|at| at + patience(config) < world.now());
    if world.groups[group].shares() {
        return waiting_in_share_group(world, group, part, account)
            .iter()
            .next()
            .is_some_and(|next| is_old(next.start));
    }
    let is_overdue_from = |offset| {
        let unfinished = partition.log.start.max(offset)..partition.visible_end(config.isolation);
        let Some(next) = (!unfinished.is_empty()).then(|| partition.log.next_readable(unfinished, config.isolation))
        else {
            return false;
        };
        !next.is_empty() && is_old(next.start)
    };
    // A record that was skipped or dead-lettered is never finished, and nobody waits for it.
    let is_in_hand = |reader: ConsumerId| world.consumers[reader].process().in_hand().any(|chunk| chunk.part == part);
    is_overdue_from(account.ledger.progress)
        && (is_overdue_from(account.ledger.cursor) || account.reader.is_none_or(is_in_hand))
}

#[derive(Clone, Copy, Default)]
struct Watched {
    /// Its time without a reader, as of the last look.
    paused: Micros,
    behind_for: Micros,
    /// The part of that which counts.
    recovering_for: Option<Micros>,
    is_long_behind: bool,
    /// Its unfinished records, while the oldest is overdue.
    waiting: u64,
}

pub(super) struct Recovery {
    window: Window,
    /// When the actions come that can put a partition behind while it keeps its reader.
    actions: Vec<Micros>,
    looked_at: Micros,
    parts: IndexVec<PartId, Watched>,
    /// How many of those the group reads.
    read: usize,
    longest: Micros,
}

impl Recovery {
    pub fn new(plan: &Plan, window: Window) -> Self {
        use ConsumerOp::{Crash, KillAfter, Remove, Restart, Start, Stop};
        use GroupOp::{Rebalance, Replace, RollingRestart, SetPolicy};
        let is_about_members = |op: &Op| {
            matches!(
                op,
                Op::AddConsumer { .. }
                    | Op::Group(_, RollingRestart { .. } | Replace { .. } | Rebalance | SetPolicy(_))
                    | Op::Consumer(_, Stop | Crash | Start | Restart(..) | Remove | KillAfter(_))
            )
        };
        let steps = plan.steps.iter().filter(|step| step.announced && step.at >= window.from);
        let actions = steps.filter(|step| !is_about_members(&step.op)).map(|step| step.at).collect();
        Self { window, actions, looked_at: window.from, parts: IndexVec::new(), read: 0, longest: 0 }
    }

    /// Takes note of the pauses before the window.
    pub fn begin(&mut self, world: &Simulation, group: GroupId) {
        self.parts.resize(world.cluster.partitions().len(), Watched::default());
        for (part, account) in world.observer.group(group).all() {
            self.parts[part].paused = account.paused_by(world.now());
        }
    }

    pub fn look(&mut self, world: &Simulation, group: GroupId) {
        let now = world.now();
        let step = now - std::mem::replace(&mut self.looked_at, now);
        let since_action = self.actions[..self.actions.partition_point(|&at| at < now)].last().map(|at| now - at);
        self.read = world.observer.group(group).all().filter(|(_, account)| account.subscribed).count();
        let are_most_long_behind = self.are_most(|watched| watched.is_long_behind);
        self.parts.resize(world.cluster.partitions().len(), Watched::default());
        for (part, account) in world.observer.group(group).all() {
            let is_overdue = is_overdue(world, group, part);
            let watched = &mut self.parts[part];
            let config = config_of(world, group, account);
            let paused = account.paused_by(now);
            let unread = paused.saturating_sub(std::mem::replace(&mut watched.paused, paused)).min(step);
            // A pause is known exactly, and most are far shorter than a step.
            let behind = if is_overdue { step } else { unread };
            watched.behind_for += behind;
            watched.waiting = match is_overdue {
                true if world.groups[group].shares() => waiting_in_share_group(world, group, part, account).len(),
                true => world.cluster.partition(part).high_watermark.since(account.ledger.progress),
                false => 0,
            };
            watched.is_long_behind = watched.behind_for > (LONG * patience(config)).min(self.window.length() / 2);
            watched.recovering_for = match watched.recovering_for {
                Some(so_far) => Some(so_far + behind),
                None if unread > 0 => Some(unread),
                None if !is_overdue => None,
                // One very slow record holds up its own consumer, with or without anything to recover from.
                None if watched.is_long_behind && (are_most_long_behind || !has_tail(config)) => {
                    Some(watched.behind_for)
                }
                None => since_action.filter(|&since| since <= SOON * patience(config)),
            };
            self.longest = self.longest.max(watched.recovering_for.unwrap_or(0));
            if !is_overdue && (account.reader.is_some() || !account.subscribed) {
                *watched = Watched { paused, ..Watched::default() };
            }
        }
    }

    fn are_most(&self, is_so: fn(&Watched) -> bool) -> bool {
        2 * self.parts.iter().filter(|watched| is_so(watched)).count() > self.read
    }

    /// None if the group has not recovered.
    pub fn time(&self) -> Option<Micros> {
        let is_open =
            |watched: &Watched| watched.recovering_for.is_some() || watched.behind_for > self.window.length() / 2;
        let are_most_overdue = self.are_most(|watched| watched.waiting > 0);
        let stuck = self.parts.iter().filter(|watched| watched.is_long_behind || are_most_overdue);
        let is_far_behind = stuck.map(|watched| watched.waiting).sum::<u64>() >= FAR_BEHIND;
        (!is_far_behind && !self.parts.iter().any(is_open)).then_some(self.longest)
    }
}
