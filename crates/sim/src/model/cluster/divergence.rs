//! Logs that disagree after an election. A replica keeps its own tail until it next fetches, and brings it back if
//! it is elected first.

use super::{Cluster, Partition, Span, note_partition};
use crate::model::facts::PartitionFact;
use crate::model::net::{CoordinatorNotice, Outbox};
use crate::protocol::{Offset, PartId, SenderId, TransactionId};
use std::ops::Range;

#[derive(Clone, Default)]
pub(super) struct Tail {
    pub spans: Vec<Span>,
    labels: Vec<(Range<Offset>, Label)>,
}

/// What sets some offsets of a tail apart from ordinary records.
#[derive(Clone, Copy)]
enum Label {
    Hidden,
    Aborted,
    Marker { commits: bool },
    Undecided(TransactionId),
}

impl Partition {
    /// Keeps what is expected of an idempotent producer in step with records leaving or re-entering the log.
    fn move_sequence(&mut self, sender: SenderId, to: impl FnOnce(u64) -> u64) {
        if let Some((_, next)) = self.sequences.iter_mut().find(|entry| entry.0 == sender) {
            *next = to(*next);
        }
    }

    fn labels_from(&self, start: Offset) -> Vec<(Range<Offset>, Label)> {
        let mut labels = Vec::new();
        let sets = [(&self.log.holes, Label::Hidden), (&self.log.holes_when_committed, Label::Aborted)];
        let open = self.open_transactions.iter().map(|open| (&open.records, Label::Undecided(open.id)));
        for (set, label) in sets.into_iter().chain(open) {
            for offsets in set.within(start..Offset::MAX) {
                labels.push((offsets, label));
            }
        }
        for (&offset, &commits) in self.log.markers.range(start..) {
            labels.push((offset..offset + 1, Label::Marker { commits }));
        }
        labels
    }

    fn relabel(&mut self, offsets: Range<Offset>, label: Label) {
        let is_its_own = |id| matches!(label, Label::Undecided(own) if own == id);
        match (label, self.open_transactions.iter_mut().find(|open| is_its_own(open.id))) {
            (Label::Hidden, _) => self.log.hide(offsets),
            (Label::Marker { commits }, _) => drop(self.log.markers.insert(offsets.start, commits)),
            (_, Some(open)) => {
                open.first = open.first.min(offsets.start);
                open.records.insert(offsets);
            }
            // Only an unclean election brings back records whose transaction has ended without them.
            (_, None) => self.log.holes_when_committed.insert(offsets),
        }
    }
}

impl Cluster {
    /// The new leader's log becomes the log. Whatever only the others had is gone.
    pub(super) fn adopt_log_of(&mut self, part: PartId, index: usize, out: &mut Outbox) {
        let end = self.partitions[part].replicas[index].end;
        let Tail { spans, labels } = *self.partitions[part].replicas[index].tail.take().unwrap_or_default();
        if end < self.partitions[part].log.end {
            self.truncate(part, end, out);
        }
        let records = records_of(&spans);
        for (sender, serials) in &records {
            self.partitions[part].move_sequence(*sender, |next| next.max(serials.end));
        }
        note_partition(part, PartitionFact::Restored(records), out);
        for span in spans {
            let log = &mut self.partitions[part].log;
            log.hide(log.end..span.base);
            log.spans.push(span);
            log.end = span.end();
        }
        labels.into_iter().for_each(|(offsets, label)| self.partitions[part].relabel(offsets, label));
        self.partitions[part].replicas[index].end = self.partitions[part].log.end;
    }

    fn truncate(&mut self, part: PartId, end: Offset, out: &mut Outbox) {
        let partition = &mut self.partitions[part];
        let count = partition.log.end - end;
        let labels = partition.labels_from(end);
        let removed = partition.log.truncate(end);
        partition.high_watermark = partition.high_watermark.min(end);
        for replica in partition.replicas.iter_mut().filter(|replica| replica.end > end) {
            let tail = replica.tail.get_or_insert_default();
            tail.spans.splice(..0, removed.iter().filter_map(|span| span.clip(end..replica.end)));
            let held = labels.iter().map(|(offsets, label)| (offsets.start..offsets.end.min(replica.end), *label));
            tail.labels.extend(held.filter(|(offsets, _)| !offsets.is_empty()));
            replica.end = end;
        }
        partition.open_transactions.iter_mut().for_each(|open| open.truncate(end));
        let records = records_of(&removed);
        for (sender, serials) in &records {
            partition.move_sequence(*sender, |next| next.min(serials.start));
        }
        note_partition(part, PartitionFact::Truncated { end, count, records }, out);
        self.tell_coordinators(part, CoordinatorNotice::Truncated(end), out);
    }
}

/// Who wrote the spans, and under which sequence numbers.
fn records_of(spans: &[Span]) -> Vec<(SenderId, Range<u64>)> {
    let records = |span: &Span| span.origin.map(|origin| (origin.sender, origin.serial..origin.serial + span.count));
    spans.iter().filter_map(records).collect()
}
