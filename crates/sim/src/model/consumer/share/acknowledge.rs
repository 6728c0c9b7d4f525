//! What the application says about its records, and when that is sent.

use super::Delivered;
use crate::config::OnError;
use crate::model::consumer::task::Thread;
use crate::model::consumer::{Activity, Consumer, Context, Purpose};
use crate::model::facts::{Chunk, ConsumerFact};
use crate::model::net::ConsumerTimer;
use crate::protocol::{AcknowledgeType, Acknowledgement, BrokerId, ErrorCode, PartId};

impl From<OnError> for AcknowledgeType {
    fn from(on_error: OnError) -> Self {
        match on_error {
            OnError::Retry => Self::Release,
            OnError::Skip => Self::Accept,
            OnError::DeadLetter => Self::Reject,
        }
    }
}

impl Consumer {
    /// `acknowledge()`, for records that the batch still has. In implicit mode there is no such call.
    pub(in crate::model::consumer) fn acknowledge(&mut self, records: &Chunk, kind: AcknowledgeType) {
        let is_there = |delivered: &&Delivered| {
            delivered.records.part == records.part && delivered.records.offsets.contains(&records.offsets.start)
        };
        if let Some(&Delivered { broker, .. }) = self.process.share.batch.iter().find(is_there)
            && self.config.acknowledges_explicitly()
        {
            self.say(broker, Acknowledgement { part: records.part, offsets: records.offsets.clone(), kind });
        }
    }

    pub(super) fn accept_batch(&mut self) {
        for Delivered { broker, records } in std::mem::take(&mut self.process.share.batch) {
            self.say(
                broker,
                Acknowledgement { part: records.part, offsets: records.offsets, kind: AcknowledgeType::Accept },
            );
        }
    }

    fn say(&mut self, broker: BrokerId, new: Acknowledgement) {
        let said = &mut self.process.share.said;
        match said.last_mut() {
            Some((to, last))
                if (*to, last.part, last.kind, last.offsets.end) == (broker, new.part, new.kind, new.offsets.start) =>
            {
                last.offsets.end = new.offsets.end;
            }
            _ => said.push((broker, new)),
        }
    }

    /// `commitSync()` or `commitAsync()`. False when there is no answer to wait for.
    pub(in crate::model::consumer) fn commit_acknowledgements(&mut self, purpose: Purpose, cx: &mut Context) -> bool {
        if purpose == Purpose::BeforeBatch || !self.config.acknowledges_explicitly() {
            self.accept_batch();
        }
        let waits = self.send_acknowledgements(cx) && purpose != Purpose::Async;
        if waits {
            self.process.main.activity = Activity::Committing(purpose);
        }
        waits
    }

    /// Goes on from the commit that it was waiting in, once every broker has answered.
    pub(super) fn resume_after_acknowledging(&mut self, cx: &mut Context) {
        match self.process.main.activity {
            _ if self.is_acknowledging() => {}
            Activity::Committing(Purpose::BeforeBatch | Purpose::AfterRecord) => self.work(Thread::Main, cx),
            Activity::Committing(_) => self.poll(cx),
            _ => {}
        }
    }

    /// The client tries none of these again. The records come back when their locks end.
    pub(super) fn fail_acknowledgements(
        &mut self,
        said: &[Acknowledgement],
        part: PartId,
        error: ErrorCode,
        cx: &mut Context,
    ) {
        let own = said.iter().filter(|said| said.part == part);
        if own.clone().any(|said| said.kind == AcknowledgeType::Renew) {
            // `poll()` does not return them again, so it can say no more about them.
            self.process.share.batch.retain(|delivered| delivered.records.part != part);
        }
        let count = own.map(|said| said.offsets.end - said.offsets.start).sum();
        self.note(ConsumerFact::AcknowledgementFailed { part, count, error }, cx);
    }

    pub(in crate::model::consumer) fn schedule_renewal(&mut self, cx: &mut Context) {
        if let Some(every) = self.config.app.renew {
            self.process.share.renews_at = cx.now() + every;
            self.wake_at(cx.now() + every, ConsumerTimer::Renew, cx);
        }
    }

    /// It renews what it has yet to finish, commits, and has `poll()` return those records again.
    pub(in crate::model::consumer) fn on_renewal_due(&mut self, cx: &mut Context) {
        let is_due = self.process.share.renews_at <= cx.now() && self.config.app.renew.is_some();
        if !is_due || self.process.main.batch.is_empty() {
            return;
        }
        for records in self.process.main.batch.iter().cloned().collect::<Vec<_>>() {
            self.acknowledge(&records, AcknowledgeType::Renew);
        }
        self.send_acknowledgements(cx);
        self.process.left_poll_at = cx.now();
        self.tend_share_group(cx);
        self.watch_poll_deadline(cx);
        self.schedule_renewal(cx);
    }
}
