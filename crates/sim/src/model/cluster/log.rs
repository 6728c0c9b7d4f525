//! One partition's log, held as spans of records.

use super::append_times::Past;
use crate::config::{ProducerSettings, TopicConfig};
use crate::key::Key;
use crate::protocol::{IsolationLevel, LogEpoch, Offset, SenderId};
use crate::ranges::RangeSet;
use crate::time::Micros;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// How many spans a compacted topic keeps in full detail, and how many older ones may keep their keys.
const COMPACTED_DETAIL: usize = 30_000;
const MOST_KEYS: usize = 400_000;

/// Consecutive records. A recent span has one key and one time; old ones merge, and give up that detail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub base: Offset,
    pub count: u64,
    pub first_at: Micros,
    pub last_at: Micros,
    pub key: Key,
    pub origin: Option<Origin>,
    batching: Batching,
}

/// Where a span stands among the batches that producers wrote.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Batching {
    Begins,
    Continues,
    /// It was there from the start, or has been merged. Any of its records may begin a batch.
    Unknown,
}

/// Who wrote a span, and the serial number of its first record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Origin {
    pub sender: SenderId,
    pub serial: u64,
}

impl Span {
    pub fn end(&self) -> Offset {
        self.base + self.count
    }

    pub fn time_of(&self, offset: Offset) -> Micros {
        let along = u128::from(offset.since(self.base).min(self.count - 1));
        self.first_at + (u128::from(self.last_at - self.first_at) * along / u128::from((self.count - 1).max(1))) as u64
    }

    /// The part of it that lies in `window`.
    pub fn clip(&self, window: Range<Offset>) -> Option<Self> {
        let base = self.base.max(window.start);
        let end = self.end().min(window.end);
        (base < end).then(|| Self {
            base,
            count: end - base,
            first_at: self.time_of(base),
            last_at: self.time_of(end - 1),
            key: self.key,
            origin: self.origin.map(|origin| Origin { serial: origin.serial + (base - self.base), ..origin }),
            batching: self.batching,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub base: Offset,
    pub first_at: Micros,
    pub last_at: Micros,
    pub bytes: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Log {
    pub start: Offset,
    pub end: Offset,
    /// The size of the latest record, which stands for them all when a fetch is measured.
    pub record_bytes: u64,
    pub spans: Vec<Span>,
    pub(super) past: Past,
    merge_at: usize,
    /// How many spans were old at the last merge, and at the last one that went through them all.
    merged: usize,
    merged_throughout: usize,
    pub segments: SmallVec<[Segment; 1]>,
    /// Offsets that nobody is handed: markers, and what compaction removed. Kept after retention, for the ledger.
    pub holes: RangeSet,
    /// The same, and aborted records.
    pub holes_when_committed: RangeSet,
    /// Whether each marker commits.
    pub markers: BTreeMap<Offset, bool>,
    /// Where each truncation cut. A reader's epoch is how many of them it has seen.
    pub cuts: Vec<Offset>,
    pub compacted_to: Offset,
    /// When each tombstone may go.
    pub tombstones: BTreeMap<Offset, Micros>,
    /// Records that have given up their keys, because compaction will remove them whatever else is written.
    pub superseded: RangeSet,
    /// The records that replace them lie below this.
    successors_end: Offset,
}

impl Log {
    pub fn preloaded(start: Offset, records: u64, now: Micros, config: &TopicConfig) -> Self {
        const MOST_SEGMENTS: u64 = 16;
        let record_bytes = ProducerSettings::DEFAULT_RECORD_BYTES + ProducerSettings::RECORD_OVERHEAD;
        let mut log = Self { start, end: start, record_bytes, ..Self::default() };
        let each = (config.segment_bytes / record_bytes).max(records.div_ceil(MOST_SEGMENTS));
        while log.end < start + records {
            let count = each.min(start + records - log.end);
            log.make_room(count * record_bytes, now, config);
            log.push_span(count, Key::UNKNOWN, None, now, Batching::Unknown);
        }
        log
    }

    /// Counts a batch into the active segment, rolling a new one when that is full or old.
    pub fn make_room(&mut self, bytes: u64, now: Micros, config: &TopicConfig) {
        match self.segments.last_mut() {
            Some(active)
                if active.bytes + bytes <= config.segment_bytes && now - active.first_at <= config.segment_age =>
            {
                active.bytes += bytes;
                active.last_at = now;
            }
            _ => self.segments.push(Segment { base: self.end, first_at: now, last_at: now, bytes }),
        }
    }

    /// Appends a batch, or the first run of equal keys in one.
    pub fn push(&mut self, count: u64, key: Key, origin: Option<Origin>, now: Micros) {
        self.push_span(count, key, origin, now, Batching::Begins);
    }

    pub fn continue_batch(&mut self, count: u64, key: Key, origin: Option<Origin>, now: Micros) {
        self.push_span(count, key, origin, now, Batching::Continues);
    }

    fn push_span(&mut self, count: u64, key: Key, origin: Option<Origin>, now: Micros, batching: Batching) {
        self.spans.push(Span { base: self.end, count, first_at: now, last_at: now, key, origin, batching });
        self.end += count;
    }

    /// The offsets of the batch that holds `offset`, or that record alone where it is not known.
    pub fn batch_at(&self, offset: Offset) -> Range<Offset> {
        let (before, from) = self.spans.split_at(self.spans.partition_point(|span| span.end() <= offset));
        let Some(span) = from.first().filter(|span| span.base <= offset && span.batching != Batching::Unknown) else {
            return offset..offset + 1;
        };
        let is_sibling = |other: &&Span| other.first_at == span.first_at && other.batching != Batching::Unknown;
        let continues = |other: &&Span| other.batching == Batching::Continues;
        let mut earlier = std::iter::once(span).chain(before.iter().rev()).take_while(is_sibling);
        let first = earlier.find(|other| !continues(other)).unwrap_or(span);
        let last = from[1..].iter().take_while(is_sibling).take_while(continues).last().unwrap_or(span);
        first.base..last.end()
    }

    pub fn hide(&mut self, offsets: Range<Offset>) {
        self.holes.insert(offsets.clone());
        self.holes_when_committed.insert(offsets);
    }

    /// Enough, since its spans were last merged, for that to be worth doing again.
    pub fn has_grown(&self) -> bool {
        self.spans.len() >= self.merge_at
    }

    /// Merges all but the newest `detail` spans, more coarsely the older they are. Spans from `safe_below` on may
    /// yet be truncated, so they keep their serial numbers.
    pub fn merge_old_spans(&mut self, detail: usize, safe_below: Offset, now: Micros) {
        if self.spans.len() >= 2 * detail {
            // The oldest seldom have anything new to merge, and reading them would be much of a busy run's cost.
            let is_thorough = self.merged > self.merged_throughout + self.merged_throughout / 2;
            self.merge_spans(if is_thorough { 0 } else { self.merged }, detail, safe_below, now, |_| true);
            self.merged = self.spans.len() - detail;
            if is_thorough {
                self.merged_throughout = self.merged;
            }
            self.merge_at = self.spans.len() + detail.max(self.spans.len() / 8);
        }
    }

    /// The same for one of a compacted topic's `partitions`, which keeps the keys that compaction will go by.
    /// Records from `stable` on may yet be aborted, so they replace nothing.
    pub fn merge_old_keyed_spans(&mut self, partitions: usize, stable: Offset, safe_below: Offset, now: Micros) {
        let detail = (COMPACTED_DETAIL / partitions).max(16);
        if self.spans.len() >= 2 * detail {
            let old = self.spans.len() - detail;
            self.forget_superseded_keys(old, stable);
            self.forget_keys_beyond(old, (MOST_KEYS / partitions).max(256));
            self.merge_spans(0, detail, safe_below, now, |span| span.key.identity().is_none());
            self.merge_at = self.spans.len() + self.spans.len() / 2;
        }
    }

    /// A segment is cleaned as a whole, so a record is as good as gone once a later one in it has the same key.
    fn forget_superseded_keys(&mut self, old: usize, stable: Offset) {
        let mut segment_base = Offset::MAX;
        let mut later_keys = BTreeSet::new();
        let mut superseded: Vec<_> = self.superseded.iter().collect();
        for (index, span) in self.spans.iter_mut().enumerate().rev().filter(|(_, span)| span.end() <= stable) {
            let Some(key) = span.key.identity() else { continue };
            if span.base < segment_base {
                let begun = self.segments.partition_point(|segment| segment.base <= span.base);
                segment_base = self.segments[..begun].last().map_or(Offset::ZERO, |segment| segment.base);
                later_keys.clear();
            }
            let is_aborted = self.holes_when_committed.contains(span.end() - 1);
            if (is_aborted || !later_keys.insert(key)) && index < old {
                span.key = Key::UNKNOWN;
                superseded.push(span.base..span.end());
            }
        }
        self.superseded = superseded.into_iter().collect();
        self.successors_end = stable;
    }

    /// With ever new keys nothing is superseded. The oldest uncleaned records then lose theirs, and stay in the log.
    fn forget_keys_beyond(&mut self, old: usize, most: usize) {
        let is_keyed = |span: &Span| span.key.identity().is_some();
        let excess = self.spans[..old].iter().filter(|span| is_keyed(span)).count().saturating_sub(most);
        let uncleaned = self.spans[..old].iter_mut().filter(|span| span.base >= self.compacted_to && is_keyed(span));
        for span in uncleaned.take(excess) {
            span.key = Key::UNKNOWN;
        }
    }

    /// Leaves alone the first `skipped` spans and the last `detail`.
    fn merge_spans(
        &mut self,
        skipped: usize,
        detail: usize,
        safe_below: Offset,
        now: Micros,
        may_merge: fn(&Span) -> bool,
    ) {
        let recent = self.spans[self.spans.len() - detail].base;
        let mut place = 0;
        self.spans.dedup_by(|next, kept| {
            place += 1;
            if place < skipped {
                return false;
            }
            if next.base >= recent || kept.end() != next.base || next.last_at - kept.first_at > (now - next.last_at) / 4
            {
                return false;
            }
            let continues = kept.origin.map(|o| Origin { serial: o.serial + kept.count, ..o }) == next.origin;
            let merges = (continues || next.end() <= safe_below) && may_merge(kept) && may_merge(next);
            if merges {
                kept.count += next.count;
                if next.batching != Batching::Continues {
                    kept.batching = Batching::Unknown;
                }
                kept.last_at = next.last_at;
                kept.key = if kept.key == next.key { kept.key } else { Key::UNKNOWN };
                kept.origin = kept.origin.filter(|_| continues);
            }
            merges
        });
    }

    /// The span that holds `offset`, or the next one if it was removed.
    pub fn span_from(&self, offset: Offset) -> Option<&Span> {
        self.spans.get(self.spans.partition_point(|span| span.end() <= offset))
    }

    pub fn time_of(&self, offset: Offset) -> Option<Micros> {
        self.span_from(offset).map(|span| span.time_of(offset))
    }

    pub fn key_of(&self, offset: Offset) -> Key {
        self.span_from(offset).filter(|span| span.base <= offset).map_or(Key::UNKNOWN, |span| span.key)
    }

    /// The first offset written at or after `time`, or the end.
    pub fn offset_at(&self, time: Micros) -> Offset {
        let Some(span) = self.spans.get(self.spans.partition_point(|span| span.last_at < time)) else {
            return self.end;
        };
        let elapsed = u128::from(time.saturating_sub(span.first_at)) * u128::from(span.count - 1);
        span.base + elapsed.div_ceil(u128::from((span.last_at - span.first_at).max(1))) as u64
    }

    pub fn holes_for(&self, isolation: IsolationLevel) -> &RangeSet {
        match isolation {
            IsolationLevel::ReadCommitted => &self.holes_when_committed,
            IsolationLevel::ReadUncommitted => &self.holes,
        }
    }

    /// The first unbroken stretch of `window` that a consumer is handed.
    pub fn next_readable(&self, window: Range<Offset>, isolation: IsolationLevel) -> Range<Offset> {
        if self.holes_when_committed.end() <= window.start {
            return window;
        }
        let mut holes = self.holes_for(isolation).within(window.clone());
        match holes.next() {
            Some(hole) if hole.start == window.start => hole.end..holes.next().map_or(window.end, |next| next.start),
            Some(hole) => window.start..hole.start,
            None => window,
        }
    }

    pub fn epoch(&self) -> LogEpoch {
        self.cuts.len() as u32
    }

    /// Where the log that a reader knew in `epoch` stops agreeing with this one.
    pub fn valid_below(&self, epoch: LogEpoch) -> Offset {
        if epoch == self.epoch() {
            Offset::MAX
        } else {
            self.cuts[epoch as usize..].iter().copied().fold(Offset::MAX, Offset::min)
        }
    }

    /// Cuts the log at `offset`, and returns what was beyond it.
    pub fn truncate(&mut self, offset: Offset) -> Vec<Span> {
        let removed = self.spans.iter().filter_map(|span| span.clip(offset..Offset::MAX)).collect();
        self.spans = self.spans.iter().filter_map(|span| span.clip(Offset::ZERO..offset)).collect();
        self.segments.retain(|segment| segment.base < offset);
        if offset < self.successors_end {
            // What replaced a record of this segment may be gone.
            self.superseded.cut_from(self.segments.last().map_or(Offset::ZERO, |segment| segment.base));
        }
        self.past.cut_from(offset);
        self.holes.cut_from(offset);
        self.holes_when_committed.cut_from(offset);
        self.markers.split_off(&offset);
        self.cuts.push(offset);
        self.start = self.start.min(offset);
        self.end = offset;
        self.compacted_to = self.compacted_to.min(offset);
        removed
    }
}
