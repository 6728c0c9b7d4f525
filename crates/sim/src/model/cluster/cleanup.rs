//! Retention and compaction. Neither asks who has read what.

use super::{Cluster, Span, note_partition};
use crate::config::TopicConfig;
use crate::model::facts::PartitionFact;
use crate::model::net::Outbox;
use crate::protocol::{Offset, PartId};
use crate::ranges::RangeSet;
use std::collections::BTreeMap;

impl Cluster {
    pub(super) fn clean_logs(
        &mut self,
        applies: fn(&TopicConfig) -> bool,
        clean: fn(&mut Self, PartId, &mut Outbox),
        out: &mut Outbox,
    ) {
        let topics = self.topics.iter().skip(1).filter(|topic| applies(&topic.config));
        let parts: Vec<PartId> = topics.flat_map(|topic| topic.partitions.iter().copied()).collect();
        for part in parts {
            if self.live_leader(part).is_some() {
                clean(self, part, out);
            }
        }
    }

    pub(super) fn apply_retention(&mut self, part: PartId, out: &mut Outbox) {
        let partition = &mut self.partitions[part];
        let log = &mut partition.log;
        let config = &self.topics[partition.topic].config;
        let mut bytes: u64 = log.segments.iter().map(|segment| segment.bytes).sum();
        let mut start = log.start;
        let mut deleted = 0;
        for (index, segment) in log.segments.iter().enumerate() {
            let end = log.segments.get(index + 1).map_or(log.end, |next| next.base);
            let expired =
                out.now - segment.last_at > config.retention || bytes - segment.bytes >= config.retention_bytes;
            if !expired || end > partition.high_watermark {
                break;
            }
            start = end;
            bytes -= segment.bytes;
            deleted += 1;
        }
        if deleted > 0 {
            log.remember_times(start, out.now);
            log.segments.drain(..deleted);
            log.spans = log.spans.iter().filter_map(|span| span.clip(start..Offset::MAX)).collect();
            log.superseded.remove(Offset::ZERO..start);
            log.markers = log.markers.split_off(&start);
            let gone = std::mem::replace(&mut log.start, start)..start;
            let count = gone.end - gone.start - log.holes.count_in(gone);
            note_partition(part, PartitionFact::Deleted { count, start }, out);
        }
    }

    pub(super) fn compact(&mut self, part: PartId, out: &mut Outbox) {
        let stable = self.partitions[part].last_stable();
        let partition = &mut self.partitions[part];
        let log = &mut partition.log;
        let config = &self.topics[partition.topic].config;
        let safe_below = partition.replicas.iter().map(|replica| replica.end).min().unwrap_or_default();
        log.merge_old_keyed_spans(self.topics[partition.topic].partitions.len(), stable, safe_below, out.now);
        // Whole segments only, and never the active one.
        let Some(limit) = log.segments.iter().map(|segment| segment.base).rfind(|&base| base <= stable) else { return };
        let held = |from: Offset| limit.since(from) - log.holes.count_in(from..limit);
        let dirty_enough = held(log.compacted_to.max(log.start)) * 1000 > held(log.start) * config.min_dirty_per_mille;
        // Even an expired tombstone waits for that.
        if !dirty_enough {
            return;
        }

        log.remember_times(limit, out.now);
        let keyed =
            || log.spans.iter().filter_map(|span| Some((span.key.identity()?, span.clip(Offset::ZERO..limit)?)));
        let survivors = keyed().filter(|(_, span)| !log.holes_when_committed.contains(span.end() - 1));
        let latest: BTreeMap<_, _> = survivors.map(|(key, span)| (key, span.end() - 1)).collect();
        let mut removed: Vec<_> = log.superseded.within(Offset::ZERO..limit).collect();
        let mut tombstones = BTreeMap::new();
        for (key, span) in keyed() {
            let last = span.end() - 1;
            let mut keeps_last = latest.get(&key) == Some(&last);
            if keeps_last && span.key.is_tombstone() {
                let due = log.tombstones.get(&last).copied().unwrap_or(out.now + config.tombstone_retention.max(1));
                keeps_last = due > out.now;
                tombstones.extend(keeps_last.then_some((last, due)));
            }
            removed.push(span.base..span.end() - u64::from(keeps_last));
        }
        let removed: RangeSet = removed.into_iter().collect();
        let kept = RangeSet::of(Offset::ZERO..Offset::MAX).without(&removed);
        let kept_of = |span: Span| kept.within(span.base..span.end()).filter_map(move |offsets| span.clip(offsets));
        log.spans = log.spans.iter().copied().flat_map(kept_of).collect();
        log.superseded.remove(Offset::ZERO..limit);
        for index in 1..log.segments.len() {
            let offsets = log.segments[index - 1].base..log.segments[index].base;
            let held = offsets.end - offsets.start - log.holes.count_in(offsets.clone());
            let bytes = &mut log.segments[index - 1].bytes;
            *bytes -=
                (u128::from(*bytes) * u128::from(removed.count_in(offsets).min(held)) / u128::from(held.max(1))) as u64;
        }
        removed.iter().for_each(|offsets| log.hide(offsets));
        log.compacted_to = limit;
        log.tombstones = tombstones;
        if removed.len() > 0 {
            note_partition(part, PartitionFact::Compacted { count: removed.len() }, out);
        }
    }
}
