//! `KafkaShareConsumer`: it is given records under a lock, and answers for each instead of committing an offset.

mod acknowledge;
mod membership;
mod sessions;

use super::{Activity, Consumer, Context, Purpose, Status};
use crate::model::facts::{Chunk, ConsumerFact, Departure, Fact, Reason};
use crate::protocol::{Acknowledgement, AcquiredRecords, BrokerId, PartId};
use crate::time::Micros;
use sessions::Session;
use std::collections::{BTreeMap, VecDeque};

/// Records that a broker has locked for it. Only that broker can be told what became of them.
#[derive(Clone)]
pub(crate) struct Delivered {
    broker: BrokerId,
    pub records: AcquiredRecords,
}

#[derive(Clone, Default)]
pub(crate) struct ShareClient {
    sessions: BTreeMap<BrokerId, Session>,
    /// Fetched, and not yet returned by `poll()`. Their locks run all the same.
    buffer: VecDeque<Delivered>,
    /// What the last `poll()` returned, while it can still be acknowledged.
    batch: Vec<Delivered>,
    /// What the application has said since the last `poll()` or commit.
    said: Vec<(BrokerId, Acknowledgement)>,
    /// From a `poll()` that found nothing until any records come.
    wants_records: bool,
    /// With `record_limit` it asks one broker at a time, for the first of these, which then goes to the back.
    turns: VecDeque<PartId>,
    renews_at: Micros,
}

impl ShareClient {
    pub fn buffered(&self) -> impl Iterator<Item = &AcquiredRecords> {
        self.buffer.iter().map(|delivered| &delivered.records)
    }
}

impl Consumer {
    /// One pass through `poll()`.
    pub(super) fn poll_share(&mut self, cx: &mut Context) {
        self.tend_share_group(cx);
        if !self.config.acknowledges_explicitly() {
            self.accept_batch();
        }
        self.process.share.batch.clear();
        self.collect_acquired(cx);
        if self.process.main.batch.is_empty() {
            self.process.share.wants_records = true;
            self.leave_for_next_fetch();
            self.send_share_requests(cx);
        } else {
            self.send_acknowledgements(cx);
            self.schedule_renewal(cx);
            self.leave_poll(cx);
        }
    }

    /// It never stops inside a producer's batch, and so may return more than `max.poll.records`.
    fn collect_acquired(&mut self, cx: &mut Context) {
        let mut room = self.config.max_poll_records;
        let share = &mut self.process.share;
        while let Some(next) = share.buffer.front_mut() {
            let part = next.records.part;
            let all = next.records.offsets.clone();
            let is_same_batch = |last: &Delivered| {
                last.records.part == part
                    && cx.records.batch_end(part, last.records.offsets.end - 1) > all.start
                    && last.records.offsets.end <= all.start
            };
            if room == 0 && !share.batch.last().is_some_and(is_same_batch) {
                break;
            }
            let offsets = all.start..cx.records.batch_end(part, all.start + room.saturating_sub(1)).min(all.end);
            room = room.saturating_sub(offsets.end - offsets.start);
            let chunk = Chunk { part, offsets: offsets.clone(), epoch: next.records.epoch, dead: false };
            share.batch.push(Delivered { broker: next.broker, records: AcquiredRecords { offsets, ..next.records } });
            next.records.offsets.start = chunk.offsets.end;
            if next.records.offsets.is_empty() {
                share.buffer.pop_front();
            }
            if let Some(holding) = self.process.holdings.of_mut(part) {
                holding.handed_at = Some(cx.now());
            }
            cx.out.note(Fact::Handed(self.id, chunk.clone()));
            self.process.main.batch.push_back(chunk);
        }
    }

    /// `close()`. It comes back here when every broker has answered. Nothing accepts an implicit batch on the way, so
    /// the brokers release it.
    pub(super) fn close_share(&mut self, cx: &mut Context) {
        if self.close_sessions(cx) {
            self.process.main.activity = Activity::Committing(Purpose::Close);
            return;
        }
        let departure = if self.leave(cx) { Departure::Left } else { Departure::Unannounced };
        let status = self.process.failure.map_or(Status::Stopped, Status::Failed);
        if status == Status::Stopped && !self.is_switching {
            self.note(ConsumerFact::Closed(departure), cx);
        }
        self.end_process(status, Reason::Stopped, cx);
    }
}
