//! Fetched records are a read-only view of the log, so that they need no copy.

use super::{AppendTimes, IsolationLevel, Offset, PartId, PartitionOffset, TopicId};
use crate::key::Key;
use crate::time::Micros;
use std::ops::Range;

/// What is wrong with one record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Poison {
    pub fails: bool,
    pub process_time: Option<Micros>,
}

/// What a consumer could tell from a partition's name, and from the records that a fetch has brought.
pub(crate) trait Records {
    fn topic_of(&self, part: PartId) -> TopicId;

    /// A number that depends only on its topic's name and its own number.
    fn identity(&self, part: PartId) -> u64;

    fn dead_letter_topic(&self, part: PartId) -> Option<TopicId>;

    /// The first run of records in the window that an application would see, or its empty end.
    fn next_readable(&self, part: PartId, window: Range<Offset>, isolation: IsolationLevel) -> Range<Offset>;

    /// Where the batch ends that its producer wrote this record in.
    fn batch_end(&self, part: PartId, offset: Offset) -> Offset;
    fn key_of(&self, part: PartId, offset: Offset) -> Key;

    fn append_times(&self, part: PartId, offsets: Range<Offset>) -> AppendTimes;

    fn first_poison(&self, part: PartId, offsets: Range<Offset>) -> Option<(Offset, Poison)>;

    /// An offset that comes without an epoch is not checked for truncation, so it means the log as it is.
    fn as_of_now(&self, part: PartId, offset: Offset) -> PartitionOffset;
}
