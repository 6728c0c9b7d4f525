//! Counting a group's rebalances, and what they move.

use super::ledger::ReadLedger;
use super::output::{Happening, Milestone, Scribe, TRACED_PARTITIONS, Tone};
use super::{Alternatives, EventKind, GroupAccounts, Observer};
use crate::message::Message;
use crate::model::World;
use crate::model::facts::{GroupFact, Reason};
use crate::msg;
use crate::protocol::{Assignor, ConsumerId, GroupId, GroupProtocol, MemberId, PartId, TracedKind};
use std::collections::BTreeSet;

impl Observer {
    pub(super) fn on_group(&mut self, id: GroupId, fact: GroupFact, scribe: &mut Scribe) {
        scribe.narrate_group(id, &fact);
        let world = scribe.world;
        if let GroupFact::Added { .. } = fact {
            self.groups.push(GroupAccounts::default());
        }
        let group = &mut self.groups[id];
        match fact {
            GroupFact::Added { committed } => {
                for start in committed {
                    let offset = start.offset.min(world.cluster.partition(start.part).log.end);
                    group.open(start.part, world).ledger = ReadLedger::starting_at(offset);
                }
                group.track_topics(id, world);
                scribe.trace_protocol(id, TracedKind::Coordinator(world.cluster.live_leader(world.cluster.home(id))));
            }
            GroupFact::Configured { old } => {
                let is_classic = world.groups[id].config.is_classic();
                if is_classic != old.is_classic() {
                    group.is_switching = !is_classic && !world.groups[id].described().members().is_empty();
                }
                group.track_topics(id, world);
            }
            GroupFact::Entered { state, generation } => {
                scribe.trace_protocol(id, TracedKind::State { state, generation })
            }
            GroupFact::CoordinatorLost => scribe.trace_protocol(id, TracedKind::Coordinator(None)),
            GroupFact::CoordinatorElected(broker) => scribe.trace_protocol(id, TracedKind::Coordinator(Some(broker))),
            GroupFact::Expelled { consumer, cause } => {
                scribe.trace_protocol(id, TracedKind::Expelled { consumer, cause })
            }
            GroupFact::Forming { .. } | GroupFact::Preparing { .. } | GroupFact::EpochRaised { .. } => {
                group.settled_moves.clear();
            }
            GroupFact::Assigned(round) => {
                scribe.milestone(id, || Milestone::Assigned {
                    round: round.clone(),
                    before: group.owners_before_moves(),
                    sharers: group.settled_sharers.clone(),
                });
                group.last_round = Some(round);
            }
            GroupFact::Granted { consumer, parts } => {
                for part in parts {
                    let previous = group.open(part, world).last_owner.replace(consumer);
                    if let Some(previous) = previous.filter(|&previous| previous != consumer) {
                        group.totals.moved += 1;
                        group.moves.push((part, previous));
                    }
                }
            }
            GroupFact::Rebalanced { protocol, generation, assignor, total, withheld } => {
                let key = if protocol == GroupProtocol::Consumer { "term.epoch" } else { "term.generation" };
                let message = group
                    .outcome(generation, assignor, total, &withheld, world)
                    .with("round", msg!(key, n = generation as u64).into())
                    .with("total", total.into())
                    .with("assignor", assignor.name().into());
                if withheld.is_empty() {
                    let is_first = group.totals.rebalances == 0 && group.moves.is_empty();
                    scribe.kind = if is_first { EventKind::FirstAssignment } else { EventKind::Rebalanced };
                }
                scribe.say(Some(id), Tone::Phase, message);
                group.totals.rebalances += 1;
                if withheld.is_empty() {
                    group.settled_moves = group.net_moves();
                    group.moves.clear();
                    group.is_switching &= is_anyone_restarting(id, world);
                }
                scribe.milestone(id, || if withheld.is_empty() { Milestone::Settled } else { Milestone::Withheld });
            }
            GroupFact::SharesSeated => group.settled_sharers = world.sharers(id),
            GroupFact::SharesSettled { epoch } => self.on_shares_settled(id, epoch, scribe),
            GroupFact::MemberRemoved(member) => self.stop_reading(member, Reason::Evicted, scribe),
            GroupFact::MemberReplaced { old, .. } => self.stop_reading(old, Reason::Replaced, scribe),
            GroupFact::OffsetsStored { by, base, offsets } => {
                group.totals.commits += 1;
                for (stored, place) in offsets.iter().zip(0..) {
                    group.open(stored.part, world);
                    let what = Happening::Committed { offset: stored.offset, log_offset: base + place };
                    scribe.trace(id, stored.part, by, what);
                }
            }
            GroupFact::OffsetsReset(offsets) => {
                for reset in offsets {
                    self.groups[id].open(reset.part, world).released = Reason::Reset;
                    self.move_cursor(id, reset.part, None, reset.offset, Reason::Reset, scribe);
                }
            }
            GroupFact::OffsetsExpired(parts) => {
                parts.into_iter().for_each(|part| group.open(part, world).released = Reason::Expired);
            }
            // The rest change no figure.
            _ => {}
        }
    }

    /// The member may no longer read, whether or not its process knows.
    fn stop_reading(&mut self, member: MemberId, reason: Reason, scribe: &mut Scribe) {
        let process = scribe.world.consumers[member.consumer].process();
        if process.member == Some(member) && !scribe.world.consumers[member.consumer].shares() {
            self.release(member.consumer, process.parts(), reason, scribe);
        }
    }
}

/// Whether a consumer has yet to close for its new settings, or to come back and join.
fn is_anyone_restarting(id: GroupId, world: &World) -> bool {
    world.groups[id].consumers.iter().map(|&id| &world.consumers[id]).any(|consumer| {
        let is_outside = !consumer.config().app.is_standalone() && !world.is_member(consumer.process().member);
        consumer.restarts_at().is_some() || (consumer.is_running() && (consumer.next_config().is_some() || is_outside))
    })
}

impl GroupAccounts {
    /// Each partition that is no longer with the owner it had before the rebalance, once, with that owner.
    fn net_moves(&self) -> Vec<(PartId, ConsumerId)> {
        let mut seen = BTreeSet::new();
        let is_away = |&(part, from): &(PartId, ConsumerId)| self.get(part).is_some_and(|a| a.last_owner != Some(from));
        self.moves.iter().copied().filter(|&(part, _)| seen.insert(part)).filter(is_away).collect()
    }

    /// What a rebalance has come to.
    fn outcome(
        &self,
        generation: i32,
        assignor: Assignor,
        total: usize,
        withheld: &[PartId],
        world: &World,
    ) -> Message {
        if !withheld.is_empty() {
            return msg!("event.first_round", partitions = world.labels(withheld));
        }
        if self.moves.is_empty() {
            return msg!(if self.totals.rebalances == 0 { "event.first_assignment" } else { "event.nothing_moved" });
        }
        let moves = self.net_moves();
        if moves.is_empty() {
            return msg!("event.moved_back");
        }
        let name = |consumer: ConsumerId| world.consumers[consumer].name();
        let step = |&(part, from): &(PartId, ConsumerId)| {
            let to = self.get(part).and_then(|account| account.last_owner).unwrap_or(from);
            format!("{}\u{a0}{}→{}", world.label(part), name(from), name(to))
        };
        let theirs = (total <= TRACED_PARTITIONS).then(|| self.would_move(generation, assignor, world)).flatten();
        let aside = match theirs.filter(|&(_, count)| count != moves.len()) {
            Some((other, count)) => msg!("cause.would_move", assignor = other.name(), count = count),
            None => msg!("format.empty"),
        };
        let moves: Vec<String> = moves.iter().map(step).collect();
        msg!("event.moved", count = moves.len(), moves = moves, aside = aside)
    }

    /// An assignor unlike the chosen one, and how many owned partitions it would have moved in this generation.
    fn would_move(&self, generation: i32, chosen: Assignor, world: &World) -> Option<(Assignor, usize)> {
        let round = self.last_round.as_ref().filter(|round| round.generation == generation)?;
        let is_positional = matches!(chosen, Assignor::Range | Assignor::RoundRobin | Assignor::ServerRange);
        let other = if is_positional { Alternatives::to(round, world).sticky } else { Assignor::Range };
        let before = self.owners_before_moves();
        let after = round.retried(other, &before).last()?.owners();
        Some((other, after.iter().filter(|&(part, owner)| before.get(part).is_some_and(|old| old != owner)).count()))
    }
}
