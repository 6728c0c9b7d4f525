//! What becomes of a share group's records, in words.

use crate::config::{CommitStyle, OnError};
use crate::message::{Arg, Message};
use crate::model::facts::{ConsumerFact, DeadLetterFault, Departure, Reaction, Unlocked, Unlocking};
use crate::msg;
use crate::observer::EventKind;
use crate::observer::output::Tone::{Action, Detail, Note, Trouble};
use crate::observer::output::{Scribe, Tone};
use crate::protocol::{ConsumerId, Cut, ErrorCode, GroupId, Offset, PartId};
use std::ops::Range;

impl Scribe<'_> {
    /// Where a share consumer's lot needs other words than any consumer's.
    pub(super) fn share_consumers_words(&self, id: ConsumerId, fact: &ConsumerFact) -> Option<(Tone, Message)> {
        let world = self.world;
        let consumer = &self.world.consumers[id];
        let has_outage = world.groups[consumer.group()].database.down_until(world.now()).is_some();
        Some(match *fact {
            ConsumerFact::Closed(Departure::Left) if world.cut_until(id, Cut::Coordinator).is_none() => {
                (Note, msg!("event.share_closed"))
            }
            ConsumerFact::Crashed => (Action, msg!("event.share_crashed")),
            ConsumerFact::Thawed { .. } => (Note, msg!("event.thawed")),
            ConsumerFact::Cut { from, length } if from != Cut::All => {
                let key = if from == Cut::Brokers {
                    "event.share_cut_from_brokers"
                } else {
                    "event.share_cut_from_coordinator"
                };
                (Action, msg!(key, length = Arg::Duration(length)))
            }
            ConsumerFact::RecordFailed(part, offset, Reaction::OnError(on_error)) if !has_outage => {
                let key = match on_error {
                    _ if consumer.config().commit == CommitStyle::Before => "event.record_accepted_before",
                    OnError::Retry => "event.record_released",
                    OnError::Skip if consumer.config().acknowledges_explicitly() => "event.record_accepted",
                    OnError::Skip => "event.record_accepted_implicitly",
                    OnError::DeadLetter => "event.record_rejected",
                };
                (Trouble, msg!(key, partition = world.label(part), offset = offset))
            }
            _ => return None,
        })
    }

    pub(super) fn refusal_of_acknowledgements(&self, part: PartId, count: u64, error: ErrorCode) -> Message {
        let key = match error {
            _ if self.world.cluster.topic(self.world.cluster.partition(part).topic).partitions.is_empty() => {
                "event.acknowledgement_orphaned"
            }
            ErrorCode::InvalidRecordState => "event.acknowledgement_refused",
            ErrorCode::NotLeaderOrFollower | ErrorCode::ShareSessionNotFound => "event.acknowledgement_misdirected",
            _ => "event.acknowledgement_unanswered",
        };
        msg!(key, partitions = self.world.labels(&[part]), sum = count, error = error.name())
    }

    /// `skipped` is how many records the group will not come to because of it.
    pub(in crate::observer) fn narrate_share_start(&mut self, id: GroupId, part: PartId, skipped: u64) {
        let (key, tone) =
            if skipped > 0 { ("event.share_start_skips", Trouble) } else { ("event.share_start", Detail) };
        if skipped > 0 {
            self.kind = EventKind::Jump;
        }
        let policy = self.world.groups[id].config.property("share.auto.offset.reset");
        self.say(Some(id), tone, msg!(key, partitions = self.world.labels(&[part]), policy = policy, sum = skipped));
    }

    /// What the application has done by itself has been said already.
    pub(in crate::observer) fn narrate_unlocked(&mut self, id: GroupId, part: PartId, unlocked: &Unlocked) {
        let partitions = self.world.labels(&[part]);
        let sum = unlocked.offsets.end - unlocked.offsets.start;
        let key = match unlocked.cause {
            Unlocking::Expired => Some("event.locks_expired"),
            Unlocking::SessionClosed => Some("event.locks_released"),
            Unlocking::LeaderChanged => Some("event.locks_forgotten"),
            Unlocking::Accepted | Unlocking::Released | Unlocking::Rejected => None,
        };
        if let Some(key) = key {
            self.say_of(unlocked.holder, Trouble, msg!(key, partitions = partitions.clone(), sum = sum));
        }
        if unlocked.is_archived && unlocked.cause != Unlocking::Rejected {
            let message = msg!("event.archived", partitions = partitions, sum = sum, count = unlocked.delivery_count);
            self.say(Some(id), Trouble, message);
        }
    }

    pub(in crate::observer) fn narrate_dead_letters(
        &mut self,
        id: GroupId,
        part: PartId,
        offsets: Range<Offset>,
        into: Result<PartId, DeadLetterFault>,
    ) {
        let world = self.world;
        let topic = world.groups[id].config.property("errors.deadletterqueue.topic.name");
        let why = into.err().map(|fault| match fault {
            DeadLetterFault::NoSuchTopic => msg!("why.no_such_topic"),
            DeadLetterFault::NotEnabled => msg!("why.takes_no_dead_letters"),
            DeadLetterFault::WrongPrefix => {
                msg!("why.dead_letter_prefix", prefix = &world.plan.cluster.dead_letter_prefix)
            }
            DeadLetterFault::Unwritable => msg!("why.unwritable"),
        });
        let (tone, message) = match why {
            Some(why) => (Trouble, msg!("event.dead_letters_failed", why = why)),
            None => (Note, msg!("event.dead_letters_written")),
        };
        let message = message.with("partitions", world.labels(&[part]).into()).with("topic", topic.into());
        self.say(Some(id), tone, message.with("sum", (offsets.end - offsets.start).into()));
    }
}
