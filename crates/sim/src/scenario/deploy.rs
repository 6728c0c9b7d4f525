//! A rolling restart, and the turns of it that are still to come while a timeline is being compiled.

use super::compile::{Compiler, within_limit};
use super::fields::{Fields, Node, Parsed};
use super::plan::{ConsumerOp, GroupOp, Op};
use super::{Field, limits};
use crate::config::ConsumerConfig;
use crate::msg;
use crate::protocol::{ConsumerId, GroupId};
use crate::time::{Micros, SECOND};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone)]
enum Move {
    /// The same consumer comes back after this long.
    Restart(Rc<ConsumerConfig>, Micros),
    /// A new one takes its place, and both run for the `overlap`.
    Replace {
        startup: Micros,
        overlap: Micros,
    },
    Retire,
}

struct Turn {
    group: GroupId,
    consumer: ConsumerId,
    what: Move,
    grace: Option<Micros>,
}

#[derive(Default)]
pub(super) struct Deploys {
    /// By time, and then by serial number.
    turns: BTreeMap<(Micros, u64), Turn>,
    next_serial: u64,
    /// Settings that replace those of a consumer's turns with a lower serial number.
    overrides: BTreeMap<ConsumerId, (u64, Rc<ConsumerConfig>)>,
    successors: BTreeMap<ConsumerId, ConsumerId>,
    /// How many consumers the turns will add.
    pub newcomers: u64,
}

impl Deploys {
    fn schedule(&mut self, at: Micros, turn: Turn) {
        self.turns.insert((at, self.next_serial), turn);
        self.next_serial += 1;
    }

    /// A turn that is already scheduled must not undo these settings.
    pub fn reconfigure(&mut self, consumer: ConsumerId, config: Rc<ConsumerConfig>) {
        self.overrides.insert(consumer, (self.next_serial, config));
    }

    /// The one that has its place by now.
    fn heir(&self, consumer: ConsumerId) -> ConsumerId {
        std::iter::successors(Some(consumer), |old| self.successors.get(old).copied()).last().unwrap_or(consumer)
    }
}

impl Compiler {
    pub(super) fn rolling_restart(&mut self, group: GroupId, fields: &Fields) -> Parsed<()> {
        let length = |field| fields.read(field, Node::duration);
        let every = fields.required(Field::Every)?.duration()?;
        let startup = length(Field::Startup)?;
        let grace = length(Field::Grace)?;
        let usual_downtime = if startup.is_some() { 0 } else { (every / 2).min(5 * SECOND) };
        let downtime = length(Field::Downtime)?.unwrap_or(usual_downtime) + startup.unwrap_or(0);
        let replace =
            Move::Replace { startup: startup.unwrap_or(0), overlap: length(Field::Overlap)?.unwrap_or(SECOND) };
        let surges = fields.read(Field::Surge, Node::flag)?.unwrap_or(false);
        let (idle, why) = if surges {
            (Field::Downtime, "error.surge_has_no_downtime")
        } else {
            (Field::Overlap, "error.needs_surge")
        };
        self.warnings.extend(fields.get(idle).map(|node| node.problem(msg!(why))));

        self.emit(Op::Group(group, GroupOp::RollingRestart { surges }));
        let mut members = self.reconfigure(group, fields)?;
        // Whether those are running is not known yet, and their turns must not hold up the others'.
        members.sort_by_key(|member| self.groups.all[group].reserve.contains(member));
        for (turn, consumer) in (0..).zip(members) {
            let what = if surges { replace.clone() } else { Move::Restart(self.consumers[consumer].clone(), downtime) };
            self.deploys.newcomers += u64::from(surges);
            self.deploys.schedule(self.now + turn * every, Turn { group, consumer, what, grace });
        }
        self.check_consumers(&fields.node, 0)?;
        self.advance(self.now);
        Ok(())
    }

    /// An action on one that has been replaced may well have been meant for its successor.
    pub(super) fn warn_if_replaced(&mut self, group: GroupId, consumer: ConsumerId, node: &Node) {
        let heir = self.deploys.heir(consumer);
        if heir != consumer {
            let name = self.groups.all[group].members.iter().find(|(_, id)| **id == heir);
            self.warnings.extend(name.map(|(name, _)| node.problem(msg!("error.replaced", heir = name))));
        }
    }

    pub(super) fn check_consumers(&self, node: &Node, more: u64) -> Parsed<()> {
        let count = self.consumers.len() as u64 + self.deploys.newcomers + more;
        within_limit(node, count, limits::CONSUMERS, "limit.consumers")
    }

    /// Takes the turns that are due by then.
    pub(super) fn advance(&mut self, to: Micros) {
        while let Some(first) = self.deploys.turns.first_entry().filter(|first| first.key().0 <= to) {
            let ((at, serial), turn) = first.remove_entry();
            self.now = at;
            self.take_turn(turn, serial);
        }
        self.now = to;
    }

    fn take_turn(&mut self, turn: Turn, serial: u64) {
        let heir = self.deploys.heir(turn.consumer);
        let (consumer, stop) = match turn.what {
            Move::Retire => (turn.consumer, ConsumerOp::Remove),
            Move::Restart(_, downtime) if heir != turn.consumer => {
                (heir, ConsumerOp::Restart(self.consumers[heir].clone(), downtime))
            }
            Move::Restart(config, downtime) => match self.deploys.overrides.get(&heir) {
                Some((since, later)) if serial < *since => (heir, ConsumerOp::Restart(later.clone(), downtime)),
                _ => (heir, ConsumerOp::Restart(config, downtime)),
            },
            Move::Replace { startup, overlap } => {
                return self.replace(Turn { consumer: heir, what: Move::Retire, ..turn }, startup, overlap);
            }
        };
        self.emit(Op::Consumer(consumer, stop));
        if let Some(grace) = turn.grace {
            self.emit(Op::Consumer(consumer, ConsumerOp::KillAfter(grace)));
        }
    }

    fn replace(&mut self, retirement: Turn, startup: Micros, overlap: Micros) {
        let group = retirement.group;
        let old = retirement.consumer;
        self.deploys.newcomers -= 1;
        let known = &mut self.groups.all[group];
        // It may have been removed meanwhile.
        let Some(name) = known.members.iter().find(|(_, id)| **id == old).map(|(name, _)| name.clone()) else { return };
        known.members.remove(&name);
        known.replaced.insert(name, old);
        let new = self.add_spare(group, self.consumers[old].clone());
        self.deploys.successors.insert(old, new);
        let reserve = &mut self.groups.all[group].reserve;
        if reserve.remove(&old) {
            reserve.insert(new);
        }
        self.emit(Op::Group(group, GroupOp::Replace { old, new, startup }));
        self.deploys.schedule(self.now + startup + overlap, retirement);
    }
}
