//! Which records each share consumer was given, when, and on which delivery.

use super::tolerances::{CALLBACK_MS, POLLS, Tolerances};
use offsetlab_sim::Run;
use offsetlab_sim::protocol::{AcquiredRecords, Response, TracedKind};
use offsetlab_sim::time::MILLISECOND;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

/// A partition, its first and last offsets, and their delivery count.
type Records = (String, u64, u64, u64);

/// A `poll()` that returned records.
#[derive(Debug, Deserialize)]
pub struct Poll {
    at_ms: u64,
    records: Vec<Records>,
}

/// One group's, by consumer.
pub type Polls = BTreeMap<String, Vec<Poll>>;

/// In these scenarios no fetch brings more than one `poll()` returns.
pub fn of_model(run: &Run, group: &str) -> Polls {
    let records = |AcquiredRecords { part, offsets, delivery_count, .. }: &AcquiredRecords| {
        let (topic, number) = run.place_of(*part).unwrap();
        (format!("{topic}-{number}"), offsets.start.0, offsets.end.0 - 1, *delivery_count)
    };
    let mut polls = Polls::new();
    for traced in run.trace(group, 0, run.now()) {
        if let TracedKind::Response { consumer, response, .. } = traced.kind
            && let Response::ShareFetch(fetched) = &*response
            && !fetched.acquired.is_empty()
        {
            let poll = Poll { at_ms: traced.at / MILLISECOND, records: fetched.acquired.iter().map(records).collect() };
            polls.entry(run.consumer(consumer).name).or_default().push(poll);
        }
    }
    polls
}

fn one_by_one(polls: &[Poll]) -> Vec<(u64, (&str, u64, u64))> {
    let mut each = Vec::new();
    for Poll { at_ms, records } in polls {
        for (partition, first, last, count) in records {
            each.extend((*first..=*last).map(|offset| (*at_ms, (partition.as_str(), offset, *count))));
        }
    }
    each
}

pub fn differences(real: &Polls, model: &Polls, tolerances: &Tolerances) -> Vec<String> {
    let differs = |name: &String| {
        let [real, model] = [real, model].map(|side| side.get(name).map_or(&[][..], Vec::as_slice));
        let theirs = one_by_one(real);
        let ours = one_by_one(model);
        let agrees = tolerances.allow(POLLS, real.len() as u64, model.len() as u64)
            && theirs.len() == ours.len()
            && theirs
                .iter()
                .zip(&ours)
                .all(|(real, model)| real.1 == model.1 && tolerances.allow(CALLBACK_MS, real.0, model.0));
        (!agrees).then(|| format!("{name}: Kafka {real:?}; model {model:?}"))
    };
    BTreeSet::from_iter(real.keys().chain(model.keys())).into_iter().filter_map(differs).collect()
}

#[test]
fn another_delivery_count_or_another_batch_is_a_difference() {
    let polls = |list| -> Polls { serde_json::from_value(serde_json::json!({ "c1": list })).unwrap() };
    let real = polls(serde_json::json!([[100, [["t-0", 0, 1, 1]]]]));
    let agrees =
        |list| differences(&real, &polls(list), &Tolerances::stated_in("# tolerance: callback_ms = 50")).is_empty();
    assert!(agrees(serde_json::json!([[150, [["t-0", 0, 0, 1], ["t-0", 1, 1, 1]]]])));
    assert!(!agrees(serde_json::json!([[151, [["t-0", 0, 1, 1]]]])));
    assert!(!agrees(serde_json::json!([[100, [["t-0", 0, 1, 2]]]])));
    assert!(!agrees(serde_json::json!([[100, [["t-0", 0, 0, 1]]], [100, [["t-0", 1, 1, 1]]]])));
}
