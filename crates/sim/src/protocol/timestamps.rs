//! When the records in a consumer's hands were appended to the log.

use super::Offset;
use crate::time::Micros;
use std::ops::Range;
use std::rc::Rc;

/// Evenly spaced appends. Nanoseconds keep a short gap from being rounded away.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AppendRun {
    pub offsets: Range<Offset>,
    pub first_nanos: u64,
    pub gap_nanos: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum AppendTimes {
    /// All in one batch, which is the usual case and needs no list.
    At(Micros),
    Runs(Rc<[AppendRun]>),
}

impl Default for AppendTimes {
    fn default() -> Self {
        Self::At(0)
    }
}

impl AppendTimes {
    #[inline]
    pub fn within(&self, window: Range<Offset>) -> impl Iterator<Item = AppendRun> {
        let (whole, runs) = match self {
            Self::At(time) => {
                (Some(AppendRun { offsets: window.clone(), first_nanos: time * 1000, gap_nanos: 0 }), &[][..])
            }
            Self::Runs(runs) => (None, &runs[runs.partition_point(|run| run.offsets.end <= window.start)..]),
        };
        let clip = move |run: &AppendRun| {
            let offsets = run.offsets.start.max(window.start)..run.offsets.end.min(window.end);
            let first_nanos = run.first_nanos + (offsets.start - run.offsets.start) * run.gap_nanos;
            (!offsets.is_empty()).then_some(AppendRun { offsets, first_nanos, gap_nanos: run.gap_nanos })
        };
        whole.into_iter().chain(runs.iter().map_while(clip))
    }
}
