//! The line of its code that each of a consumer's threads is on.

use super::{ConsumerId, Offset, PartId};
use crate::Run;
use crate::model::consumer::{Activity, Purpose};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopLine {
    /// Inside `poll()` or sarama's `Consume`. For a claim's goroutine, waiting at its channel.
    Poll,
    Process,
    /// Asleep before a failed record's next try.
    BackOff,
    Commit,
    /// Waiting for its own producer: a dead letter, or the end of a transaction.
    Write,
    Revoke,
    Close,
    /// A claim's goroutine has left `ConsumeClaim`.
    Returned,
    Nowhere,
}

impl LoopLine {
    pub(super) fn of(activity: Activity) -> Self {
        match activity {
            Activity::Connecting | Activity::Polling => Self::Poll,
            Activity::Working => Self::Process,
            Activity::BackingOff(_) => Self::BackOff,
            Activity::Committing(Purpose::Revoke) => Self::Revoke,
            Activity::Committing(Purpose::Close) | Activity::Draining => Self::Close,
            Activity::Committing(_) => Self::Commit,
            Activity::Writing => Self::Write,
            Activity::Returned => Self::Returned,
        }
    }
}

/// One run of sarama's `ConsumeClaim`.
#[derive(Clone, Debug, PartialEq)]
pub struct GoroutineView {
    pub part: PartId,
    pub partition: String,
    pub line: LoopLine,
    /// The record in hand.
    pub offset: Option<Offset>,
    /// What `MarkMessage` has left to be committed, or last left.
    pub marked: Option<Offset>,
    /// How many records wait in its channel.
    pub buffered: u64,
}

#[doc(hidden)]
impl Run {
    /// In the order of their partitions. Only sarama has any.
    pub fn goroutines(&self, id: ConsumerId) -> Vec<GoroutineView> {
        let consumer = &self.world.consumers[id];
        let views = consumer.process().holdings.iter().filter_map(|holding| {
            let goroutine = holding.goroutine.as_ref()?;
            Some(GoroutineView {
                part: holding.part,
                partition: self.world.label(holding.part),
                line: LoopLine::of(goroutine.task.activity),
                offset: goroutine.task.batch.front().map(|chunk| chunk.offsets.start),
                marked: holding.marked,
                buffered: holding.unread().min(consumer.config().channel_buffer),
            })
        });
        views.collect()
    }
}
