//! The words for what happens to a group.

use crate::message::{Arg, Message};
use crate::model::facts::{Cause, GroupFact, ResetRefusal};
use crate::msg;
use crate::observer::output::Scribe;
use crate::observer::output::Tone::{Action, Note, Phase, Trouble};
use crate::protocol::{Assignor, Expulsion, GroupId, GroupProtocol, Offset, PartId};

impl Scribe<'_> {
    pub(in crate::observer) fn narrate_group(&mut self, id: GroupId, fact: &GroupFact) {
        let world = self.world;
        let group = &world.groups[id];
        let step = |part: PartId, offset: Offset| format!("{}→{offset}", world.label(part));
        let (who, tone, message) = match *fact {
            GroupFact::Added { .. } => (None, Action, msg!("event.group_added", group = &group.name)),
            GroupFact::Configured { ref old } if group.config.assigns_as(old) => {
                (None, Action, msg!("event.configured", name = &group.name))
            }
            GroupFact::Configured { ref old } => {
                let key = match (old.is_classic(), group.config.is_classic()) {
                    (true, false) => "event.protocol_chosen",
                    (false, true) => "event.classic_chosen",
                    _ => "event.assignor_chosen",
                };
                let assignor = group.config.assignors.first().copied().unwrap_or(Assignor::Uniform);
                (None, Action, msg!(key, assignor = assignor.name()))
            }
            GroupFact::Removed => return self.say(None, Action, msg!("event.removed", name = &group.name)),
            GroupFact::RollingRestart { surges } => {
                (None, Action, msg!(if surges { "event.surge" } else { "event.rolling_restart" }))
            }
            GroupFact::Replacing { old, new, startup } => {
                let key = if startup == 0 { "event.replacing_at_once" } else { "event.replacing" };
                (Some(new), Note, msg!(key, old = world.consumers[old].name(), time = Arg::Duration(startup)))
            }
            GroupFact::Scaled { from, to, lag: None } => {
                (None, Action, msg!("event.scaled_blindly", from = from, to = to))
            }
            GroupFact::Scaled { from, to, lag: Some(lag) } => {
                let key = if to > from { "event.scaled_out" } else { "event.scaled_in" };
                (None, Action, msg!(key, from = from, to = to, lag = lag))
            }
            GroupFact::OutageBegan(length) => (None, Action, msg!("event.outage", length = Arg::Duration(length))),
            GroupFact::OutageEnded => (None, Note, msg!("event.outage_over")),
            GroupFact::RebalanceRefused => match group.coordinator.group().protocol() {
                GroupProtocol::Consumer | GroupProtocol::Share => (None, Trouble, msg!("event.rebalance_unsupported")),
                GroupProtocol::Classic => (None, Note, msg!("event.rebalance_pointless")),
            },
            GroupFact::Sought(ref moves) => {
                let moves: Vec<String> = moves.iter().map(|&(part, offset)| step(part, offset)).collect();
                let (tone, key) =
                    if moves.is_empty() { (Trouble, "event.seek_refused") } else { (Action, "event.sought") };
                (None, tone, msg!(key, moves = moves))
            }
            GroupFact::CoordinatorElected(broker) => {
                (None, Phase, msg!("event.coordinator_moved", broker = broker.number()))
            }
            GroupFact::Migrated(GroupProtocol::Consumer | GroupProtocol::Share) => {
                (None, Phase, msg!("event.upgraded"))
            }
            GroupFact::Migrated(GroupProtocol::Classic) => (None, Phase, msg!("event.downgraded")),
            GroupFact::Forming { delay: delay @ 1.. } => {
                (None, Phase, msg!("event.initial_delay", delay = Arg::Duration(delay)))
            }
            GroupFact::Preparing { cause, members: 1.. } => {
                (None, Phase, msg!("event.preparing", cause = self.cause(cause)))
            }
            GroupFact::AllJoined { leader, generation, assignor } => {
                let message = msg!("event.completing", generation = generation as u64, assignor = assignor.name());
                (Some(leader), Phase, message)
            }
            GroupFact::EpochRaised { epoch, cause } => {
                (None, Phase, msg!("event.epoch_raised", epoch = epoch as u64, cause = self.cause(cause)))
            }
            GroupFact::TargetComputed { epoch, assignor, moving } => {
                let key = if moving == 0 { "event.target_takes_nothing" } else { "event.target" };
                (None, Phase, msg!(key, epoch = epoch as u64, assignor = assignor.name(), count = moving))
            }
            GroupFact::ToldToRevoke { consumer, ref parts } => {
                (Some(consumer), Phase, msg!("event.told_to_revoke", partitions = world.labels(parts)))
            }
            GroupFact::Emptied if group.shares() => (None, Note, msg!("event.share_group_empty")),
            GroupFact::Emptied => (None, Note, msg!("event.empty")),
            GroupFact::Expelled { consumer, cause } => match cause {
                Expulsion::SessionExpired { timeout } => {
                    (Some(consumer), Phase, msg!("event.session_expired", timeout = Arg::Duration(timeout)))
                }
                Expulsion::MissedJoin => (Some(consumer), Trouble, msg!("event.missed_join")),
                Expulsion::RevocationOverdue => (Some(consumer), Phase, msg!("event.revocation_overdue")),
            },
            GroupFact::MemberReplaced { by, .. } => (Some(by), Phase, msg!("event.static_returned")),
            GroupFact::CommitRewound { by, part, from, to } => {
                (Some(by), Trouble, msg!("event.rewound", partition = world.label(part), from = from, to = to))
            }
            GroupFact::OffsetsReset(ref offsets) => {
                let moves: Vec<String> = offsets.iter().map(|reset| step(reset.part, reset.offset)).collect();
                (None, Action, msg!("event.offsets_reset", moves = moves))
            }
            GroupFact::ResetRefused(refusal) => {
                let message = match refusal {
                    ResetRefusal::NoCoordinator => msg!("event.reset_unreachable"),
                    ResetRefusal::Active(state) => msg!("event.reset_refused", state = state.name()),
                    ResetRefusal::NothingToShift => msg!("event.shift_refused"),
                };
                (None, Trouble, message)
            }
            GroupFact::OffsetsExpired(ref parts) => {
                (None, Trouble, msg!("event.offsets_expired", partitions = world.labels(parts)))
            }
            GroupFact::Entered { .. }
            | GroupFact::CoordinatorLost
            | GroupFact::Forming { .. }
            | GroupFact::Preparing { .. }
            | GroupFact::Assigned(_)
            | GroupFact::Granted { .. }
            | GroupFact::Rebalanced { .. }
            | GroupFact::MemberRemoved(_)
            | GroupFact::SharesSeated
            | GroupFact::SharesSettled { .. }
            | GroupFact::OffsetsStored { .. } => return,
        };
        match who {
            Some(consumer) => self.say_of(consumer, tone, message),
            None => self.say(Some(id), tone, message),
        }
    }

    fn cause(&self, cause: Cause) -> Message {
        let (key, consumer) = match cause {
            Cause::Joined(consumer) => ("cause.joined", consumer),
            Cause::Rejoined(consumer) => ("cause.rejoined", consumer),
            Cause::Left(consumer) => ("cause.left", consumer),
            Cause::Partitions => return msg!("cause.partitions"),
            Cause::Initialized => return msg!("cause.initialized"),
        };
        msg!(key, who = self.world.consumers[consumer].name())
    }
}
