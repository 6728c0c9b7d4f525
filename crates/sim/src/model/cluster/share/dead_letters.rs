//! A share group's dead-letter topic, which the brokers write (KIP-1191).

use super::note_share;
use crate::key::Key;
use crate::model::cluster::Cluster;
use crate::model::facts::{DeadLetterFault, ShareFact};
use crate::model::net::Outbox;
use crate::protocol::{GroupId, Offset, PartId, RecordBatch, Records};
use std::ops::Range;

impl Cluster {
    /// The records stay archived whether or not this succeeds.
    pub(super) fn write_dead_letters(&mut self, id: GroupId, part: PartId, offsets: Range<Offset>, out: &mut Outbox) {
        let config = self.share_groups[&id].config.clone();
        let Some(name) = &config.dead_letter_topic else { return };
        let key = |offset| if config.copies_dead_letters { self.key_of(part, offset) } else { Key::NONE };
        let keys: Vec<Key> = Offset::each(offsets.clone()).map(key).collect();
        let into = self.dead_letter_partition(name, part, &keys);
        if let Ok(into) = into {
            let record_bytes = self.partitions[part].log.record_bytes;
            let partition = &mut self.partitions[into];
            let bytes = RecordBatch::HEADER_BYTES + keys.len() as u64 * record_bytes;
            partition.log.record_bytes = record_bytes;
            partition.log.make_room(bytes, out.now, &self.topics[partition.topic].config);
            partition.log.push(1, keys[0], None, out.now);
            keys[1..].iter().for_each(|&key| partition.log.continue_batch(1, key, None, out.now));
            self.after_append(into, out);
        }
        note_share(id, part, ShareFact::DeadLettered { offsets, into }, out);
    }

    fn dead_letter_partition(&self, name: &str, source: PartId, keys: &[Key]) -> Result<PartId, DeadLetterFault> {
        if !name.starts_with(&self.config.dead_letter_prefix) {
            return Err(DeadLetterFault::WrongPrefix);
        }
        let topic = self.topics.iter().find(|topic| topic.name == name && !topic.partitions.is_empty());
        let topic = topic.ok_or(DeadLetterFault::NoSuchTopic)?;
        let part = topic.partitions[self.partitions[source].number as usize % topic.partitions.len()];
        let lacks_key = topic.config.compacts && keys.contains(&Key::NONE);
        match topic.config.takes_dead_letters {
            false => Err(DeadLetterFault::NotEnabled),
            true if lacks_key || self.live_leader(part).is_none() || self.partitions[part].under_min_in_sync() => {
                Err(DeadLetterFault::Unwritable)
            }
            true => Ok(part),
        }
    }
}
