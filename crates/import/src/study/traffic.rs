//! How fast records arrive and are processed: measured between two snapshots, or else assumed.

use super::questions::{Basis, Questions};
use super::setup::Setup;
use crate::facts::{Group, Snapshot};
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{MILLISECOND, MINUTE, Micros, SECOND};

const USUAL_RATE: f64 = 10.0;
const USUAL_PROCESS_TIME: Micros = 10 * MILLISECOND;

/// What happened to a partition between the snapshots.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub written: u64,
    pub consumed: Option<u64>,
    pub earlier_lag: u64,
}

pub(super) fn decide(setup: &mut Setup, group: &Group, questions: &mut Questions) {
    if let Some((earliest, latest)) = group.earliest.as_ref().zip(group.latest.as_ref()) {
        compare_snapshots(setup, earliest, latest, questions);
    }
    let weight = |change: Option<Change>| change.map_or(0.0, |change| change.written as f64);
    let written: f64 = setup.read().map(|(_, _, partition)| weight(partition.change)).sum();
    let basis = if questions.is_guess("interval") { Basis::Guess } else { Basis::Derived };
    let usual = match setup.interval {
        Some(interval) => {
            ((written * SECOND as f64 / interval as f64).min(limits::RATE as f64), basis, "why.measured_rate")
        }
        None => (USUAL_RATE, Basis::Guess, "why.no_rate"),
    };
    let rate = questions.rate("rate", usual, limits::RATE);
    let listed = setup.read().filter(|(_, _, partition)| partition.is_listed).count() as f64;
    for topic in setup.topics.values_mut().filter(|topic| topic.is_read) {
        for partition in topic.partitions.iter_mut().filter(|partition| partition.is_listed) {
            partition.rate = if written > 0.0 { rate * weight(partition.change) / written } else { rate / listed };
        }
    }
    setup.process_time = questions.duration("process_time", process_time(setup, basis));
    setup.knows_rate = !questions.is_guess("rate");
    setup.knows_process_time = !questions.is_guess("process_time");
}

fn compare_snapshots(setup: &mut Setup, earliest: &Snapshot, latest: &Snapshot, questions: &mut Questions) {
    let pairs = || latest.offsets.iter().filter_map(|(place, now)| Some((place, earliest.offsets.get(place)?, now)));
    let elapsed = earliest.clock.zip(latest.clock).and_then(|(from, to)| from.seconds_until(to));
    let dropped = earliest.offsets.keys().filter(|place| !latest.offsets.contains_key(place));
    let dropped: Vec<String> = dropped.map(|(topic, number)| format!("{topic}-{number}")).collect();
    setup.caveats.extend((!dropped.is_empty()).then(|| msg!("caveat.only_earlier", names = dropped)));
    if pairs().any(|(_, then, now)| then.end.zip(now.end).is_some_and(|(then, now)| then > now)) {
        return setup.caveats.push(msg!("caveat.snapshots_reversed"));
    }
    if pairs().all(|(_, then, now)| (then.end, then.committed) == (now.end, now.committed)) && elapsed.is_none() {
        return setup.caveats.push(msg!("caveat.snapshots_alike"));
    }
    let usual = elapsed
        .map_or((MINUTE, Basis::Guess, "why.no_clock"), |seconds| (seconds * SECOND, Basis::Derived, "why.clock"));
    setup.interval = Some(questions.duration("interval", usual));
    for ((topic, number), then, now) in pairs() {
        let partition = setup.topics.get_mut(topic).and_then(|topic| topic.partitions.get_mut(*number as usize));
        let grown = |then: Option<u64>, now: Option<u64>| now?.checked_sub(then?);
        if let Some((partition, written)) = partition.zip(grown(then.end, now.end)) {
            let earlier_lag = then.lag().unwrap_or(0).max(0) as u64;
            partition.change = Some(Change { written, consumed: grown(then.committed, now.committed), earlier_lag });
        }
    }
}

/// A member that was far behind both times worked without a break, so its pace is the processing time. One that
/// kept up only shows that it is at least that quick. In sarama the same goes for each partition's goroutine.
fn process_time(setup: &Setup, basis: Basis) -> (Micros, Basis, &'static str) {
    let (mut busy, mut busy_consumed, mut most_consumed) = (0, 0u64, 0);
    let Some(interval) = setup.interval else { return (USUAL_PROCESS_TIME, Basis::Guess, "why.no_process_time") };
    let at_a_time = if setup.works_by_partition() { 1 } else { usize::MAX };
    for share in setup.members.iter().flat_map(|member| member.owns.chunks(at_a_time)) {
        let (mut consumed, mut lag) = (0, 0);
        for (change, partition) in share.iter().map(|place| setup.partition(place)).filter_map(|p| Some((p.change?, p)))
        {
            // A stalled partition's lag is no sign of work.
            let moved = change.consumed.unwrap_or(0);
            consumed += moved;
            lag += if moved > 0 { change.earlier_lag.min(partition.lag()) } else { 0 };
        }
        // Commits trail the work by a few seconds even in a member that keeps up.
        if consumed > 0 && lag >= 100 && lag as f64 * interval as f64 > consumed as f64 * 15.0 * SECOND as f64 {
            (busy, busy_consumed) = (busy + 1, busy_consumed + consumed);
        }
        most_consumed = most_consumed.max(consumed);
    }
    match ((busy * interval).checked_div(busy_consumed), interval.checked_div(2 * most_consumed)) {
        (Some(pace), _) => (three_figures(pace.min(interval)), basis, "why.measured_process_time"),
        (None, Some(bound)) if bound < USUAL_PROCESS_TIME => (three_figures(bound), Basis::Guess, "why.kept_up"),
        _ => (USUAL_PROCESS_TIME, Basis::Guess, "why.no_process_time"),
    }
}

fn three_figures(time: Micros) -> Micros {
    let unit = 10u64.pow(time.max(1).ilog10().saturating_sub(2));
    ((time + unit / 2) / unit * unit).max(1)
}
