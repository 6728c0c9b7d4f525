//! Logs that disagree after an election. A replica keeps its own tail until it next fetches, and brings it back if
//! it is elected first.

use super::{Partition, Span, TransactionId};
use crate::model::net::CoordinatorNotice;
use crate::model::{OFFSETS_TOPIC_ID, Offset, PartId, World};
use crate::msg;
use crate::observer::output::Tone;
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

impl World {
    /// The new leader's log becomes the log. Whatever only the others had is gone.
    pub(super) fn adopt_log_of(&mut self, part: PartId, index: usize) {
        let end = self.partitions[part].replicas[index].end;
        let Tail { spans, labels } = *self.partitions[part].replicas[index].tail.take().unwrap_or_default();
        if end < self.partitions[part].log.end {
            self.truncate(part, end);
        }
        for span in spans {
            self.recount(part, &span, true);
            let log = &mut self.partitions[part].log;
            log.hide(log.end..span.base);
            log.spans.push(span);
            log.end = span.end();
        }
        labels.into_iter().for_each(|(offsets, label)| self.partitions[part].relabel(offsets, label));
        self.partitions[part].replicas[index].end = self.partitions[part].log.end;
    }

    fn truncate(&mut self, part: PartId, end: Offset) {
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
        let acked_lost = |world: &Self| world.producers.iter().map(|producer| producer.acked_lost()).sum::<u64>();
        let before = acked_lost(self);
        removed.iter().for_each(|span| self.recount(part, span, false));
        if self.partitions[part].topic != OFFSETS_TOPIC_ID {
            let acked = acked_lost(self) - before;
            let (key, tone) =
                if acked > 0 { ("event.truncated", Tone::Trouble) } else { ("event.truncated_unacked", Tone::Note) };
            self.say_of_partition(part, tone, msg!(key, offset = end, count = count, acked = acked));
        }
        self.tell_coordinators(part, CoordinatorNotice::Truncated(end));
        self.net.note(crate::model::facts::Fact::Truncated(part, end));
    }
}
