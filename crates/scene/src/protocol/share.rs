//! What a share consumer's messages say about records, and which of them stand out.

use super::label::Label;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::protocol::{AcknowledgeType, Offset, PartId, Request, Response, ShareSession};
use offsetlab_sim::view::protocol::{Exchange, Leg, Names};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// More stretches of records than this are counted instead of listed.
const MOST_LISTED: usize = 2;

type Records = Vec<(PartId, Range<Offset>)>;

/// Whether a message has anything but first deliveries and acceptances.
pub(super) fn stands_out(exchange: &Exchange, leg: Leg) -> bool {
    match leg {
        Leg::Request => exchange.acknowledgements().iter().any(|said| said.kind != AcknowledgeType::Accept),
        Leg::Response => exchange.acquired().iter().any(|records| records.delivery_count > 1),
    }
}

/// "3", or "3–5".
pub(super) fn span(offsets: &Range<Offset>) -> String {
    match offsets.end - offsets.start {
        1 => offsets.start.to_string(),
        _ => format!("{}–{}", offsets.start, offsets.end - 1),
    }
}

/// "P0 offsets 3–5", or their number.
fn records(names: &Names, mut all: Records) -> Message {
    all.sort_by_key(|(part, offsets)| (*part, offsets.start));
    all.dedup_by(|next, kept| {
        let is_adjacent = (next.0, next.1.start) == (kept.0, kept.1.end);
        if is_adjacent {
            kept.1.end = next.1.end;
        }
        is_adjacent
    });
    let count: u64 = all.iter().map(|(_, offsets)| offsets.end - offsets.start).sum();
    match Vec::from_iter(BTreeSet::from_iter(all.iter().map(|(part, _)| *part)))[..] {
        [part] if all.len() <= MOST_LISTED => {
            let offsets: Vec<String> = all.iter().map(|(_, offsets)| span(offsets)).collect();
            let key = if count == 1 { "line.offset" } else { "line.offsets" };
            msg!(key, offsets = offsets, partition = names.ranges(&[part]))
        }
        _ => msg!("line.records", count = count),
    }
}

fn joined(clauses: impl Iterator<Item = Message>) -> Option<Message> {
    clauses.reduce(|first, second| msg!("line.both", first = first, second = second))
}

/// Of a ShareFetch or a ShareAcknowledge. What stands out comes first, since a narrow label loses its end.
pub(super) fn of_request(names: &Names, request: &Request) -> Label {
    let mut kinds: BTreeMap<_, Records> = BTreeMap::new();
    for said in request.acknowledgements() {
        kinds
            .entry((said.kind == AcknowledgeType::Accept, said.kind))
            .or_default()
            .push((said.part, said.offsets.clone()));
    }
    let clause = |((_, kind), all): ((_, AcknowledgeType), _)| {
        msg!("line.acknowledges", kind = kind.name(), records = records(names, all))
    };
    let session = match request {
        Request::ShareFetch(fetch) if fetch.session.epoch == ShareSession::OPEN => Some(msg!("line.opens_session")),
        Request::ShareAcknowledge { session, .. } if session.epoch == ShareSession::CLOSE => {
            Some(msg!("line.closes_session"))
        }
        _ => None,
    };
    match joined(kinds.into_iter().map(clause).chain(session)) {
        Some(said) => Label::answer(request.api(), said),
        None => msg!("format.value", value = request.api().name()).into(),
    }
}

/// A refusal comes first, and then the records that have been delivered most often.
pub(super) fn of_response(names: &Names, exchange: &Exchange, response: &Response) -> Label {
    let mut deliveries: BTreeMap<_, Records> = BTreeMap::new();
    for one in exchange.acquired() {
        deliveries.entry(Reverse(one.delivery_count)).or_default().push((one.part, one.offsets.clone()));
    }
    let clause = |(Reverse(count), all)| match count {
        1 => msg!("line.acquired", records = records(names, all)),
        _ => msg!("line.redelivered", records = records(names, all), n = count),
    };
    let error = response.first_error().map(|error| msg!("format.value", value = error.name()));
    match (joined(error.into_iter().chain(deliveries.into_iter().map(clause))), response) {
        (Some(said), _) => Label::answer(response.api(), said),
        (None, Response::ShareFetch(_)) => Label::answer(response.api(), msg!("line.no_records")),
        (None, _) => msg!("line.done", api = response.api().name()).into(),
    }
}
