//! What one of the application's threads is doing.

use crate::model::facts::Chunk;
use crate::protocol::{AppendTimes, PartId};
use crate::short_queue::ShortQueue;
use crate::time::Micros;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Thread {
    /// The one that polls, or that calls sarama's `Consume`.
    Main,
    Claim(PartId),
}

/// Where a thread is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Activity {
    #[default]
    Connecting,
    Polling,
    Working,
    /// Asleep until a failed record's next try.
    BackingOff(Micros),
    Committing(Purpose),
    /// Waiting for its own producer: a dead letter, or the end of a transaction.
    Writing,
    /// Waiting for its worker threads before it closes.
    Draining,
    /// `ConsumeClaim` is over.
    Returned,
}

/// Why a commit is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Auto,
    Async,
    /// Java's auto-commit before a rebalance, which holds up the rebalance but not the application.
    Rejoin,
    /// Spring's commit of where it starts, of what a rebalance made it put off, or of what came before a failure.
    Container,
    AfterBatch,
    AfterRecord,
    BeforeBatch,
    Revoke,
    Close,
    Transaction,
}

/// The first records of the batch, being processed one after another under a single timer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub since: Micros,
    pub count: u64,
    pub each: Micros,
    pub fails: bool,
}

impl Stretch {
    pub fn ends_at(&self) -> Micros {
        self.since.saturating_add(self.count.saturating_mul(self.each))
    }

    /// On the record in hand.
    pub fn spent_by(&self, now: Micros) -> Micros {
        now.saturating_sub(self.since).min(self.each)
    }
}

/// What one thread is doing, and the records that it has to do it to.
#[derive(Clone, Default)]
pub(crate) struct Task {
    pub activity: Activity,
    pub batch: ShortQueue<Chunk>,
    pub(super) stretch: Option<Stretch>,
    /// Whether another consumer has been at work on one of this batch's partitions.
    pub(super) overlaps: bool,
    /// Of the stretch's records, as the log had them when it began. The log forgets detail as it grows, and a
    /// latency must not depend on when the consumer is asked for it.
    pub(super) appended: AppendTimes,
}

impl Task {
    /// The records of its batch that it has yet to finish.
    pub fn left(&self) -> u64 {
        self.batch.iter().map(|chunk| chunk.offsets.end - chunk.offsets.start).sum()
    }

    /// When it is through with the records in hand, or with its sleep.
    pub fn busy_until(&self) -> Option<Micros> {
        match self.activity {
            Activity::BackingOff(until) => Some(until),
            _ => self.stretch.map(|stretch| stretch.ends_at()),
        }
    }
}
