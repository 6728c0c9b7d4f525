//! What happens to consumers, in words.

use crate::config::OnError;
use crate::message::Arg;
use crate::model::facts::{Callback, ConsumerFact, Departure, Reaction};
use crate::msg;
use crate::observer::output::Scribe;
use crate::observer::output::Tone::{Action, Detail, Note, Phase, Trouble};
use crate::protocol::{ConsumerId, Cut};

impl Scribe<'_> {
    pub(in crate::observer) fn narrate_consumer(&mut self, id: ConsumerId, fact: &ConsumerFact) {
        let world = self.world;
        let consumer = &self.world.consumers[id];
        if let Some((tone, message)) = consumer.shares().then(|| self.share_consumers_words(id, fact)).flatten() {
            return self.say_of(id, tone, message);
        }
        let config = consumer.config();
        let about = |key, parts| msg!(key, partitions = world.labels(parts));
        let (tone, message) = match *fact {
            ConsumerFact::Started if config.app.is_standalone() => (Action, msg!("event.started_standalone")),
            ConsumerFact::Started => (Action, msg!("event.started")),
            ConsumerFact::Stopping if consumer.has_claims() && !config.app.is_standalone() => {
                (Action, msg!("event.stopping_session"))
            }
            ConsumerFact::Stopping => (Action, msg!("event.stopping")),
            ConsumerFact::Closed(Departure::KeptPlace) => (Note, msg!("event.closed_static")),
            ConsumerFact::Closed(Departure::NeverJoined) => (Note, msg!("event.closed_standalone")),
            ConsumerFact::Closed(Departure::Left) if world.cut_until(id, Cut::Coordinator).is_none() => {
                (Note, msg!("event.closed"))
            }
            ConsumerFact::Closed(_) => (Note, msg!("event.closed_unheard")),
            ConsumerFact::Crashed if config.app.is_standalone() => (Action, msg!("event.crashed_standalone")),
            ConsumerFact::Crashed => (Action, msg!("event.crashed")),
            ConsumerFact::Killed => (Trouble, msg!("event.killed")),
            ConsumerFact::Frozen(length) => (Action, msg!("event.frozen", length = Arg::Duration(length))),
            ConsumerFact::Thawed { member, holds_any: true }
                if !world.is_member(member) && !config.app.is_standalone() =>
            {
                (Trouble, msg!("event.zombie"))
            }
            ConsumerFact::Thawed { .. } => (Note, msg!("event.thawed")),
            ConsumerFact::Failed(exception, why) => {
                (Trouble, msg!("event.failed", exception = exception.name(config.app.client, why), why = why))
            }
            ConsumerFact::Refused(exception, why) => {
                (Trouble, msg!("event.join_refused", exception = exception.name(config.app.client, why), why = why))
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
                let key = match callback {
                    Callback::Assigned => "event.on_assigned",
                    Callback::Revoked => "event.on_revoked",
                    Callback::Lost => "event.on_lost",
                    Callback::Setup => "event.on_setup",
                    Callback::Cleanup => "event.on_cleanup",
                    Callback::ClaimsStarted => "event.claims_started",
                    Callback::ClaimsReturned => "event.claims_returned",
                };
                (Detail, about(key, parts))
            }
            ConsumerFact::Revoked(ref parts) if config.cooperative => (Phase, about("event.revoked_some", parts)),
            ConsumerFact::Revoked(ref parts) => (Phase, about("event.revoked_all", parts)),
            ConsumerFact::Lost(ref parts) => (Trouble, about("event.lost_partitions", parts)),
            ConsumerFact::RebalanceRequested if !config.app.client.is_java() => {
                (Action, msg!("event.rejoin_requested"))
            }
            ConsumerFact::RebalanceRequested => (Action, msg!("event.rebalance_requested")),
            ConsumerFact::NoticedPartitions => (Phase, msg!("event.noticed_partitions")),
            ConsumerFact::NoticedTopics => (Phase, msg!("event.noticed_topics")),
            // It has no session to speak of, and only opens its partitions anew.
            ConsumerFact::SessionFailed(_) if config.app.is_standalone() => return,
            ConsumerFact::SessionFailed(why) => (Trouble, msg!("event.session_failed", why = why)),
            ConsumerFact::SessionTimedOut(timeout) => {
                (Trouble, msg!("event.session_timed_out", timeout = Arg::Duration(timeout)))
            }
            ConsumerFact::PollOverdue(interval) => {
                let is_static = config.instance_id(consumer.name()).is_some();
                let key = if is_static { "event.poll_overdue_static" } else { "event.poll_overdue" };
                (Trouble, msg!(key, interval = Arg::Duration(interval)))
            }
            ConsumerFact::CommitFaulted { fails: true } => (Action, msg!("event.commit_doomed")),
            ConsumerFact::CommitFaulted { fails: false } => (Action, msg!("event.commit_delayed")),
            ConsumerFact::CommitRetried => (Note, msg!("event.commit_retried")),
            ConsumerFact::CommitFailed(exception, why) => {
                (Trouble, msg!("event.commit_failed", exception = exception.name(config.app.client, why), why = why))
            }
            ConsumerFact::AcknowledgementFailed { part, count, error } => {
                (Trouble, self.refusal_of_acknowledgements(part, count, error))
            }
            ConsumerFact::AsyncResent => (Note, msg!("event.async_resent")),
            ConsumerFact::Diverged(part, offset) => {
                (Trouble, msg!("event.diverged", partition = world.label(part), offset = offset))
            }
            // The outage has been announced, and a line for each record would push all else out of the log.
            ConsumerFact::RecordFailed(..)
                if world.groups[consumer.group()].database.down_until(world.now()).is_some() =>
            {
                return;
            }
            ConsumerFact::RecordFailed(part, offset, Reaction::TryAgain { failures, of, wait }) => {
                let key = if wait == 0 { "event.record_tried_again" } else { "event.record_backed_off" };
                let partition = world.label(part);
                let wait = Arg::Duration(wait);
                (Trouble, msg!(key, partition = partition, offset = offset, n = failures, of = of, wait = wait))
            }
            ConsumerFact::RecordFailed(part, offset, Reaction::OnError(on_error)) => {
                let key = match on_error {
                    OnError::Retry => "event.record_retried",
                    OnError::Skip => "event.record_skipped",
                    OnError::DeadLetter => "event.record_dead_lettered",
                };
                (Trouble, msg!(key, partition = world.label(part), offset = offset))
            }
            ConsumerFact::WorkAborted => (Trouble, msg!("event.work_aborted")),
            ConsumerFact::Paused(ref parts) if consumer.has_claims() => (Action, about("event.paused_claims", parts)),
            ConsumerFact::Paused(ref parts) => (Action, about("event.paused", parts)),
            ConsumerFact::Resumed(ref parts) => (Action, about("event.resumed", parts)),
            ConsumerFact::PauseForgotten(ref parts) => (Note, about("event.pause_forgotten", parts)),
        };
        self.say_of(id, tone, message);
    }
}
