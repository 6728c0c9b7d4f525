//! The pasted figures behind a finding: those of the partitions that it names, and of a typical other for contrast.

use super::finding::Finding;
use super::setup::{Partition, Setup};
use crate::ids::{Place, label};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::msg;
use serde_json::{Value, json};

const MOST_ROWS: usize = 6;

/// Null where the paste has no offsets for them.
pub(super) fn table(finding: &Finding, setup: &Setup, words: &Catalogue) -> Value {
    let all = setup.read().filter(|(_, _, partition)| partition.offsets.lag().is_some());
    let (mut named, mut others): (Vec<(Place, &Partition)>, Vec<_>) = all
        .map(|(topic, number, partition)| ((topic.to_owned(), number), partition))
        .partition(|(place, _)| finding.partitions.binary_search(place).is_ok());
    if named.is_empty() {
        return Value::Null;
    }
    let rest = named.len().saturating_sub(MOST_ROWS);
    // From the worst to the best, at even steps, so that the few stand for all.
    named.sort_by_key(|(_, partition)| std::cmp::Reverse(partition.lag()));
    let step = |row: usize| if rest == 0 { row } else { row * (named.len() - 1) / (MOST_ROWS - 1) };
    let mut rows: Vec<_> = (0..named.len() - rest).map(|row| (&named[step(row)], true)).collect();
    others.sort_by_key(|(_, partition)| partition.lag());
    rows.extend(others.get(others.len() / 2).map(|other| (other, false)));

    let changes = || rows.iter().filter_map(|((_, partition), _)| partition.change);
    let most_moved = changes().map(|change| change.written.max(change.consumed.unwrap_or(0))).max();
    let lags = rows.iter().map(|((_, partition), _)| partition.lag());
    let most_lag = lags.chain(changes().map(|change| change.earlier_lag)).max().unwrap_or(0);
    let share = |count: u64, most: u64| count as f64 / most.max(1) as f64;
    let row = |&((place, partition), is_named): &(&(Place, &Partition), bool)| {
        let moved = |count: Option<u64>| {
            let text = count.map_or("–".into(), |count| words.count(count));
            most_moved.map(|most| json!({ "text": text, "share": share(count.unwrap_or(0), most) }))
        };
        let change = partition.change;
        let now = words.count(partition.lag());
        let lag = json!({
            "text": change.map_or(now.clone(), |change| format!("{} → {now}", words.count(change.earlier_lag))),
            "share": share(partition.lag(), most_lag),
            "earlier": change.map(|change| share(change.earlier_lag, most_lag)),
        });
        let cells = [moved(change.map(|it| it.written)), moved(change.and_then(|it| it.consumed)), Some(lag)];
        json!({
            "name": label(&place.0, place.1),
            "owner": setup.members.iter().find(|member| member.owns.contains(place)).map(|member| &member.name),
            "is_named": is_named,
            "cells": cells.into_iter().flatten().collect::<Value>(),
        })
    };
    let columns: &[&str] = match most_moved {
        Some(_) => &["figures.partition", "figures.arrived", "figures.committed", "figures.lag"],
        None => &["figures.partition", "figures.lag"],
    };
    let sample = (rest > 0).then(|| msg!("figures.rest", shown = MOST_ROWS, count = named.len()));
    let notes = sample.into_iter().chain((!others.is_empty()).then(|| msg!("figures.other")));
    let notes = Vec::from_iter(notes.map(|note| words.text(&note)));
    json!({
        "columns": columns.iter().map(|key| words.text(&msg!(key))).collect::<Value>(),
        "rows": rows.iter().map(row).collect::<Value>(),
        "rest": (!notes.is_empty()).then(|| notes.join(" ")),
    })
}
