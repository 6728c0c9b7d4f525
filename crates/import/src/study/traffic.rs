//! How fast records arrive and are processed: measured between two snapshots, or else assumed.

use super::questions::{Basis, Questions};
use super::readers::{Reader, State, readers};
use super::setup::Setup;
use crate::facts::{Churn, Group, Snapshot};
use crate::ids::label;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{MILLISECOND, MINUTE, Micros, SECOND};
use std::collections::BTreeMap;

const USUAL_RATE: f64 = 10.0;
const USUAL_PROCESS_TIME: Micros = 10 * MILLISECOND;

/// What happened to a partition between the snapshots.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub written: u64,
    pub consumed: Option<u64>,
    /// How far the commit moved back, which leaves nothing to count as consumed.
    pub rewound: u64,
    pub earlier_lag: u64,
    pub changed_owner: bool,
}

/// What is known about the group as a whole.
#[derive(Default)]
pub(super) struct Traffic {
    /// The interval between the snapshots is no guess.
    pub is_timed: bool,
    pub is_rate_given: bool,
    pub knows_members: bool,
    pub churn: Churn,
    /// The processing time of each member that is slower or quicker than the rest, by its name.
    pub own_times: BTreeMap<String, Micros>,
    /// The time goes with the partition, whereas a run has one for each member.
    pub has_unlike_records: bool,
}

pub(super) fn decide(setup: &mut Setup, group: &Group, questions: &mut Questions) {
    if let Some((earliest, latest)) = group.earliest.as_ref().zip(group.latest.as_ref()) {
        setup.traffic.churn = group.churn(earliest, latest);
        compare_snapshots(setup, earliest, latest, questions);
    }
    setup.traffic.is_timed = setup.interval.is_some() && !questions.is_guess("interval");
    setup.traffic.knows_members = !questions.is_guess("members");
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
    let readers = readers(setup);
    let time = questions.duration("process_time", process_time(setup, &readers, basis));
    let is_given = |name| questions.asked.iter().any(|it| it.name == name && it.basis == Basis::Answer);
    // The user's own time holds for all but the slow members.
    let measured = Some(time).filter(|_| !is_given("process_time"));
    let are_unlike = measured.is_some() && has_unlike_records(setup, &readers);
    let named_time = |it: &Reader| Some((it.member?.name.clone(), own_time(setup, it, measured, are_unlike)?));
    setup.traffic.own_times = readers.iter().filter_map(named_time).collect();
    setup.traffic.has_unlike_records = are_unlike;
    setup.process_time = time;
    setup.traffic.is_rate_given = is_given("rate");
    setup.knows_rate = !questions.is_guess("rate");
    setup.knows_process_time = !questions.is_guess("process_time");
}

fn compare_snapshots(setup: &mut Setup, earliest: &Snapshot, latest: &Snapshot, questions: &mut Questions) {
    let pairs = || latest.offsets.iter().filter_map(|(place, now)| Some((place, earliest.offsets.get(place)?, now)));
    let elapsed = earliest.clock.zip(latest.clock).and_then(|(from, to)| from.seconds_until(to));
    let dropped = earliest.offsets.keys().filter(|place| !latest.offsets.contains_key(place));
    let dropped: Vec<String> = dropped.map(|(topic, number)| label(topic, number)).collect();
    setup.caveats.extend((!dropped.is_empty()).then(|| msg!("caveat.only_earlier", names = dropped)));
    if pairs().any(|(_, then, now)| then.end.zip(now.end).is_some_and(|(then, now)| then > now)) {
        return setup.caveats.push(msg!("caveat.snapshots_reversed"));
    }
    if pairs().all(|(_, then, now)| (then.end, then.committed) == (now.end, now.committed))
        && elapsed.is_none()
        && !setup.traffic.churn.is_suspect()
    {
        return setup.caveats.push(msg!("caveat.snapshots_alike"));
    }
    let usual = elapsed
        .map_or((MINUTE, Basis::Guess, "why.no_clock"), |seconds| (seconds * SECOND, Basis::Derived, "why.clock"));
    setup.interval = Some(questions.duration("interval", usual));
    let compares_owners = earliest.shows_owners && latest.shows_owners;
    for (place @ (topic, number), then, now) in pairs() {
        let partition = setup.topics.get_mut(topic).and_then(|topic| topic.partitions.get_mut(*number as usize));
        let grown = |then: Option<u64>, now: Option<u64>| now?.checked_sub(then?);
        if let Some((partition, written)) = partition.zip(grown(then.end, now.end)) {
            let earlier_lag = then.lag().unwrap_or(0).clamp(0, limits::OFFSET as i64) as u64;
            let consumed = grown(then.committed, now.committed);
            let rewound = grown(now.committed, then.committed).unwrap_or(0);
            let changed_owner = compares_owners && earliest.owners.get(place) != latest.owners.get(place);
            partition.change = Some(Change { written, consumed, rewound, earlier_lag, changed_owner });
        }
    }
}

/// A member that was behind worked without a break, so its pace is the processing time. One that kept up only shows
/// that it is at least that quick. In sarama the same goes for each partition's goroutine.
fn process_time(setup: &Setup, readers: &[Reader], basis: Basis) -> (Micros, Basis, &'static str) {
    let Some(interval) = setup.interval else { return (USUAL_PROCESS_TIME, Basis::Guess, "why.no_process_time") };
    let has_members = !setup.is_seated && !setup.members.is_empty() && !setup.traffic.churn.is_suspect();
    let is_usual =
        |it: &&Reader| (it.member.is_some() || has_members) && it.shows_capacity() && it.state != State::Slow;
    let busy = || readers.iter().filter(is_usual);
    // Without owners some of the members may have been idle, but one of them did all that was done on a partition.
    let work = |it: &Reader| match it.member {
        None if !setup.works_by_partition() => it.work.consumed.max(it.threads * it.most_commits()),
        _ => it.work.consumed,
    };
    let (threads, consumed) = busy().fold((0, 0), |sum, it| (sum.0 + it.threads, sum.1 + work(it)));
    let (basis, reason) = match () {
        _ if !setup.is_seated => (Basis::Guess, "pace.no_owners"),
        _ if !busy().any(|reader| reader.is_surely_behind(setup)) => (Basis::Guess, "pace.unsure"),
        _ => (basis, "why.measured_process_time"),
    };
    let shown = |it: &Reader| it.proven_pace(setup).max(it.work.kept_pace() / it.threads);
    let quickest = readers.iter().map(shown).max().unwrap_or(0);
    let kept_up = if readers.iter().all(|it| it.state == State::KeepsUp) { "why.kept_up" } else { "pace.some_kept_up" };
    match (threads.saturating_mul(interval).checked_div(consumed), interval.checked_div(2 * quickest)) {
        (Some(pace), _) => (three_figures(pace.min(interval)), basis, reason),
        (None, Some(bound)) if bound < USUAL_PROCESS_TIME => (three_figures(bound), Basis::Guess, kept_up),
        _ => (USUAL_PROCESS_TIME, Basis::Guess, "why.no_process_time"),
    }
}

/// The pace of a busy member that is unlike the rest, or one with a little to spare for a member that kept up and
/// that the `usual` time would put behind.
fn own_time(setup: &Setup, reader: &Reader, usual: Option<Micros>, are_unlike: bool) -> Option<Micros> {
    let time = match reader.state {
        State::KeepsUp => {
            setup.interval?.checked_div(reader.proven_pace(setup)).filter(|&longest| Some(longest) < usual)? * 4 / 5
        }
        State::Slow => setup.interval? / reader.pace().max(1),
        _ if are_unlike && reader.shows_capacity() => setup.interval?.checked_div(reader.pace())?,
        _ => return None,
    };
    Some(three_figures(time))
}

/// One reader has two paces, or nobody on a busy reader's topics comes near the quickest reader of the others.
fn has_unlike_records(setup: &Setup, readers: &[Reader]) -> bool {
    let quickest = readers.iter().filter(|it| it.member.is_some()).map(|it| it.proven_pace(setup)).max().unwrap_or(0);
    readers.iter().any(|it| {
        let most = it.best_peer.max((it.work.consumed + setup.commit_error(it.work)) / it.threads);
        it.has_two_paces(setup) || (it.shows_capacity() && it.is_surely_behind(setup) && most < quickest * 4 / 5)
    })
}

fn three_figures(time: Micros) -> Micros {
    let unit = 10u64.pow(time.max(1).ilog10().saturating_sub(2));
    ((time + unit / 2) / unit * unit).max(1)
}
