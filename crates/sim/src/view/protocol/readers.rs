//! Who began and ceased to read what, from the history of each partition.

use super::{Entry, What};
use crate::protocol::{ConsumerId, PartId, Traced, TracedKind};
use crate::time::Micros;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// How many partitions each consumer reads when `during` begins, and the changes in it, in order.
pub(super) fn changes<'a>(
    partitions: impl IntoIterator<Item = (PartId, &'a Vec<(Micros, Option<ConsumerId>)>)>,
    during: &Range<Micros>,
) -> (BTreeMap<ConsumerId, usize>, Vec<Entry>) {
    type Changes = BTreeMap<(Micros, ConsumerId), Vec<PartId>>;
    let mut reading = BTreeMap::new();
    let mut stops = Changes::new();
    let mut starts = Changes::new();
    for (part, history) in partitions {
        let (before, after) = history.split_at(history.partition_point(|change| change.0 < during.start));
        let mut reader = before.last().and_then(|change| change.1);
        if let Some(reader) = reader {
            *reading.entry(reader).or_default() += 1;
        }
        // Only how an instant ends counts, since its stops are listed before its starts.
        let instants = after.chunk_by(|one, other| one.0 == other.0).filter_map(<[_]>::last);
        for &(at, next) in instants.take_while(|change| change.0 < during.end) {
            if next != reader {
                for (list, consumer) in [(&mut stops, reader), (&mut starts, next)] {
                    if let Some(consumer) = consumer {
                        list.entry((at, consumer)).or_default().push(part);
                    }
                }
            }
            reader = next;
        }
    }
    let stops = stops.into_iter().map(|((at, consumer), parts)| Entry { at, what: What::Stops { consumer, parts } });
    let starts = starts.into_iter().map(|((at, consumer), parts)| Entry { at, what: What::Reads { consumer, parts } });
    let mut entries: Vec<Entry> = stops.chain(starts).collect();
    entries.sort_by_key(|entry| entry.at);
    (reading, entries)
}

/// Tells the partitions that an expulsion takes from those that a consumer gives up itself.
pub(super) fn with_losses(changes: Vec<Entry>, trace: &[Traced]) -> impl Iterator<Item = Entry> {
    let expulsion = |traced: &Traced| match traced.kind {
        TracedKind::Expelled { consumer, .. } => Some((traced.at, consumer)),
        _ => None,
    };
    let expulsions: BTreeSet<(Micros, ConsumerId)> = trace.iter().filter_map(expulsion).collect();
    changes.into_iter().map(move |Entry { at, what }| match what {
        What::Stops { consumer, parts } if expulsions.contains(&(at, consumer)) => {
            Entry { at, what: What::Loses { consumer, parts } }
        }
        what => Entry { at, what },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_consumer_that_starts_and_stops_in_one_instant_has_read_nothing() {
        let [first, second] = [0, 1].map(ConsumerId::new);
        let history = vec![(5, Some(first)), (5, None), (7, Some(first)), (7, Some(second))];
        let reads = What::Reads { consumer: second, parts: vec![PartId::new(0)] };
        assert_eq!(changes([(PartId::new(0), &history)], &(0..9)).1, [Entry { at: 7, what: reads }]);
    }
}
