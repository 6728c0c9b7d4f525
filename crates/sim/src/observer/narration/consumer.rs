//! What happens to consumers, in words.

use crate::config::{Client, OnError};
use crate::message::Arg;
use crate::model::facts::{Callback, ConsumerFact, Departure};
use crate::msg;
use crate::observer::output::Scribe;
use crate::observer::output::Tone::{Action, Detail, Note, Phase, Trouble};
use crate::protocol::{ConsumerId, Cut};

impl Scribe<'_> {
    pub(in crate::observer) fn narrate_consumer(&mut self, id: ConsumerId, fact: &ConsumerFact) {
        let (world, consumer) = (self.world, &self.world.consumers[id]);
        let config = consumer.config();
        let about = |key, parts| msg!(key, partitions = world.labels(parts));
        let (tone, message) = match *fact {
            ConsumerFact::Started => (Action, msg!("event.started")),
            ConsumerFact::Stopping => (Action, msg!("event.stopping")),
            ConsumerFact::Closed(Departure::KeptPlace) => (Note, msg!("event.closed_static")),
            ConsumerFact::Closed(Departure::Left) if world.cut_until(id, Cut::Coordinator).is_none() => {
                (Note, msg!("event.closed"))
            }
            ConsumerFact::Closed(_) => (Note, msg!("event.closed_unheard")),
            ConsumerFact::Crashed => (Action, msg!("event.crashed")),
            ConsumerFact::Frozen(length) => (Action, msg!("event.frozen", length = Arg::Duration(length))),
            ConsumerFact::Thawed { member, holds_any: true } if !world.is_member(member) => {
                (Trouble, msg!("event.zombie"))
            }
            ConsumerFact::Thawed { .. } => (Note, msg!("event.thawed")),
            ConsumerFact::Failed(exception, why) => {
                (Trouble, msg!("event.failed", exception = exception.name(), why = why))
            }
            ConsumerFact::Unchanged => {
                return self.say(Some(consumer.group()), Note, msg!("event.no_change", name = consumer.name()));
            }
            ConsumerFact::Cut { from, length } => {
                let key = match from {
                    Cut::Coordinator => "event.cut_from_coordinator",
                    Cut::Brokers => "event.cut_from_brokers",
                    Cut::All => "event.cut_from_all",
                };
                (Action, msg!(key, length = Arg::Duration(length)))
            }
            ConsumerFact::Healed => (Note, msg!("event.healed")),
            ConsumerFact::CoordinatorSilent => (Note, msg!("event.coordinator_silent")),
            ConsumerFact::Callback(callback, ref parts) => {
                let key = match (callback, config.app.client) {
                    (Callback::Assigned, Client::Sarama) => "event.on_setup",
                    (_, Client::Sarama) => "event.on_cleanup",
                    (Callback::Assigned, _) => "event.on_assigned",
                    (Callback::Revoked, _) => "event.on_revoked",
                    (Callback::Lost, _) => "event.on_lost",
                };
                (Detail, about(key, parts))
            }
            ConsumerFact::Revoked(ref parts) if config.cooperative => (Phase, about("event.revoked_some", parts)),
            ConsumerFact::Revoked(ref parts) => (Phase, about("event.revoked_all", parts)),
            ConsumerFact::Lost(ref parts) => (Trouble, about("event.lost_partitions", parts)),
            ConsumerFact::RebalanceRequested => (Action, msg!("event.rebalance_requested")),
            ConsumerFact::NoticedPartitions => (Phase, msg!("event.noticed_partitions")),
            ConsumerFact::PollOverdue(interval) => {
                let is_static = config.instance_id(consumer.name()).is_some();
                let key = if is_static { "event.poll_overdue_static" } else { "event.poll_overdue" };
                (Trouble, msg!(key, interval = Arg::Duration(interval)))
            }
            ConsumerFact::CommitFaulted { fails: true } => (Action, msg!("event.commit_doomed")),
            ConsumerFact::CommitFaulted { fails: false } => (Action, msg!("event.commit_delayed")),
            ConsumerFact::CommitRetried => (Note, msg!("event.commit_retried")),
            ConsumerFact::CommitFailed(exception, why) => {
                (Trouble, msg!("event.commit_failed", exception = exception.name(), why = why))
            }
            ConsumerFact::AsyncResent => (Note, msg!("event.async_resent")),
            ConsumerFact::Diverged(part, offset) => {
                (Trouble, msg!("event.diverged", partition = world.label(part), offset = offset))
            }
            ConsumerFact::RecordFailed(part, offset, on_error) => {
                let key = match on_error {
                    OnError::Retry => "event.record_retried",
                    OnError::Skip => "event.record_skipped",
                    OnError::DeadLetter => "event.record_dead_lettered",
                };
                (Trouble, msg!(key, partition = world.label(part), offset = offset))
            }
            ConsumerFact::WorkAborted => (Trouble, msg!("event.work_aborted")),
        };
        self.say_of(id, tone, message);
    }
}
