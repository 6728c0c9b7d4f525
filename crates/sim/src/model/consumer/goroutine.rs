//! The thread that sarama starts for a partition, and the channel that feeds it.

use super::{Activity, Task};

/// How a claim's channel stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Channel {
    Open,
    /// The next answer about the partition can be acted on only once the channel is empty.
    Emptying,
    Closed,
}

#[derive(Clone)]
pub(crate) struct Goroutine {
    pub task: Task,
    pub(super) channel: Channel,
}

impl Goroutine {
    pub(super) fn started() -> Self {
        Self { task: Task { activity: Activity::Polling, ..Task::default() }, channel: Channel::Open }
    }

    /// Whether it has been told to stop.
    pub fn is_closed(&self) -> bool {
        self.channel == Channel::Closed
    }
}
