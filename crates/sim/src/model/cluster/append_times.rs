//! When records were appended, even those that have been deleted since a consumer fetched them.

use super::log::{Log, Span};
use crate::protocol::{AppendRun, AppendTimes, Offset};
use crate::time::Micros;
use std::ops::Range;

/// The times of everything up to the latest deletion, more coarsely the older it is.
#[derive(Clone, Default)]
pub(super) struct Past(Vec<Span>);

impl Past {
    fn end(&self) -> Offset {
        self.0.last().map_or(Offset::ZERO, Span::end)
    }

    pub fn cut_from(&mut self, offset: Offset) {
        self.0 = self.0.iter().filter_map(|span| span.clip(Offset::ZERO..offset)).collect();
    }
}

impl Log {
    /// Comes before any record below `end` is deleted.
    pub(super) fn remember_times(&mut self, end: Offset, now: Micros) {
        let window = self.past.end()..end;
        self.past.0.extend(self.spans.iter().filter_map(|span| span.clip(window.clone())));
        self.past.0.dedup_by(|next, kept| {
            let merges = next.last_at - kept.first_at <= (now - next.last_at) / 8;
            if merges {
                kept.count = next.end() - kept.base;
                kept.last_at = next.last_at;
            }
            merges
        });
        self.past.0.shrink_to_fit();
    }

    #[inline]
    pub fn append_times(&self, offsets: Range<Offset>) -> AppendTimes {
        let border = self.past.end().clamp(offsets.start, offsets.end);
        let old = covering(&self.past.0, offsets.start..border);
        let new = covering(&self.spans, border..offsets.end);
        match (old.first().or(new.first()), new.last().or(old.last())) {
            (Some(first), Some(last)) if first.first_at < last.last_at => {
                let old = old.iter().filter_map(|span| span.clip(Offset::ZERO..border));
                let new = new
                    .iter()
                    .filter_map(|span| if span.base < border { span.clip(border..Offset::MAX) } else { Some(*span) });
                AppendTimes::Runs(old.chain(new).map(as_run).collect())
            }
            // Without any, the log has been truncated, and these records count for nothing.
            (first, _) => AppendTimes::At(first.map_or(0, |span| span.first_at)),
        }
    }
}

#[inline]
fn covering(spans: &[Span], offsets: Range<Offset>) -> &[Span] {
    if offsets.is_empty() {
        return &[];
    }
    // Readers are mostly near the end.
    let near = spans.iter().enumerate().rev().take(8).find(|(_, span)| span.base <= offsets.start);
    let spans = match near {
        Some((index, span)) => &spans[index + usize::from(span.end() <= offsets.start)..],
        None => &spans[spans.partition_point(|span| span.end() <= offsets.start)..],
    };
    &spans[..spans.iter().position(|span| span.end() >= offsets.end).map_or(spans.len(), |last| last + 1)]
}

fn as_run(span: Span) -> AppendRun {
    let gap_nanos = (span.last_at - span.first_at) * 1000 / (span.count - 1).max(1);
    AppendRun { offsets: span.base..span.end(), first_nanos: span.first_at * 1000, gap_nanos }
}
