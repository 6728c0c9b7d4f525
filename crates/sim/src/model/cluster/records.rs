//! The view of the logs that stands for the records in a fetch.

use super::{Cluster, DEAD_LETTER_SUFFIX};
use crate::key::Key;
use crate::protocol::{AppendTimes, IsolationLevel, Offset, PartId, PartitionOffset, Poison, Records, TopicId};
use std::ops::Range;

impl Records for Cluster {
    fn topic_of(&self, part: PartId) -> TopicId {
        self.partitions[part].topic
    }

    fn identity(&self, part: PartId) -> u64 {
        u64::from(self.topics[self.topic_of(part)].hash) << 32 | u64::from(self.partitions[part].number)
    }

    fn dead_letter_topic(&self, part: PartId) -> Option<TopicId> {
        let name = format!("{}{DEAD_LETTER_SUFFIX}", self.topics[self.topic_of(part)].name);
        self.topics.rposition(|topic| topic.name == name)
    }

    fn next_readable(&self, part: PartId, window: Range<Offset>, isolation: IsolationLevel) -> Range<Offset> {
        self.partitions[part].log.next_readable(window, isolation)
    }

    fn batch_end(&self, part: PartId, offset: Offset) -> Offset {
        self.partitions[part].log.batch_at(offset).end
    }

    fn key_of(&self, part: PartId, offset: Offset) -> Key {
        self.partitions[part].log.key_of(offset).identity().unwrap_or(Key::NONE)
    }

    #[inline]
    fn append_times(&self, part: PartId, offsets: Range<Offset>) -> AppendTimes {
        self.partitions[part].log.append_times(offsets)
    }

    fn first_poison(&self, part: PartId, offsets: Range<Offset>) -> Option<(Offset, Poison)> {
        self.partitions[part].poison.range(offsets).next().map(|(&offset, &poison)| (offset, poison))
    }

    fn as_of_now(&self, part: PartId, offset: Offset) -> PartitionOffset {
        PartitionOffset { part, offset, epoch: self.partitions[part].log.epoch() }
    }
}
