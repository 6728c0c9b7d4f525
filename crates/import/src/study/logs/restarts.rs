//! Members that left of their own accord: a deploy, or a loop that only looks like one.

use super::{Log, explained, median, reproduce, seconds};
use crate::facts::log::Reason;
use crate::history::{Arrival, Departure, Trigger};
use crate::study::finding::{Finding, Kind, Standing};
use offsetlab_sim::msg;
use offsetlab_sim::time::{MINUTE, Micros};
use std::collections::{BTreeMap, BTreeSet};

/// A member that leaves again within this is not being deployed again.
const SOON: Micros = 30 * MINUTE;
/// This many rebalances that no coming or going explains, each soon after the last, are a loop.
const MANY: usize = 5;

/// The voluntary exits that were made up for by an arrival. A group that shrinks or shuts down has none.
fn restarts<'a>(log: &Log<'a>) -> Vec<Departure<'a>> {
    let mut all = log.history.exits();
    let replaced: BTreeSet<_> =
        all.iter().filter(|one| !one.exit.reason.is_voluntary()).filter_map(|one| one.next?.arrival).collect();
    all.retain(|one| one.exit.reason.is_voluntary());
    let Some(first) = all.first().map(|one| one.exit.at) else { return all };
    let arrivals = log.history.stays().filter_map(|stay| stay.arrival).filter(|arrival| !replaced.contains(arrival));
    let later = arrivals.filter(|arrival| arrival.at >= first).count();
    // In a surge the first replacement comes before anybody leaves.
    let is_surge = all[0].next.is_none_or(|next| {
        next.arrival.is_some_and(|Arrival { at, .. }| all.get(1).is_some_and(|second| second.exit.at > at))
    });
    all.truncate(later + usize::from(later > 0 && is_surge));
    all
}

fn is_loop(all: &[Departure]) -> bool {
    let mut last: BTreeMap<usize, Micros> = BTreeMap::new();
    let again =
        all.iter().filter(|one| last.insert(one.lane, one.exit.at).is_some_and(|at| one.exit.at < at + SOON)).count();
    // A KIP-848 member keeps its id for as long as its process lives.
    let is_same_process =
        |one: &Departure| one.stay.id.is_some() && one.next.is_some_and(|next| next.id == one.stay.id);
    (again > 0 && 2 * again >= all.len()) || all.iter().any(is_same_process)
}

pub(super) fn deploy(log: &Log) -> Option<Finding> {
    let all = Some(restarts(log)).filter(|all| !all.is_empty() && !is_loop(all))?;
    let (from, until) = (all[0].exit.at, all[all.len() - 1].exit.at);
    let back = all.iter().filter_map(|one| Some(one.next?.arrival?.at)).max().unwrap_or(until);
    let end = log.history.generations.iter().map(|one| one.at).find(|&at| at >= back.max(until)).unwrap_or(until);
    let is_static = all.iter().all(|one| one.stay.is_static);
    let end = if is_static { back.max(until) } else { end };
    let rebalances = log.history.generations.iter().filter(|one| (from..=end).contains(&one.at)).count();
    let every = median(all.windows(2).filter_map(|pair| log.between(pair[0].exit.at, pair[1].exit.at)));
    let is_certain = all.iter().all(|one| one.exit.reason != Reason::Asked);
    let sentences = [
        every.map(|time| msg!("logged.every", time = seconds(time))),
        (log.history.has_broker_log || all.len() > 1).then(|| match rebalances {
            0 => msg!("logged.no_generations"),
            count => msg!("logged.generations", count = count),
        }),
        Some(msg!(if is_certain { "logged.clean" } else { "logged.no_reason" })),
        (!is_static).then(|| msg!("logged.cure_deploy")),
    ];
    let headline = match (all.len(), is_certain) {
        (1, true) => msg!("logged.restarted", who = log.who(&all)),
        (1, false) => msg!("logged.replaced", who = log.who(&all)),
        (count, _) => msg!("logged.rolling", count = count),
    };
    let downtime = median(all.iter().filter_map(|one| log.between(one.exit.at, one.next?.arrival?.at)));
    let demo = reproduce::deploy(log, every, downtime, is_static);
    Some(Finding::new(Kind::RollingDeploy, Standing::Logged, explained(headline, sentences)).shown_by(demo))
}

pub(super) fn looping(log: &Log) -> Option<Finding> {
    let logged = |message| Finding::new(Kind::RebalanceLoop, Standing::Logged, message);
    if let Some(all) = Some(restarts(log)).filter(|all| is_loop(all)) {
        let is_closed = all.iter().all(|one| one.exit.reason != Reason::Asked);
        let cause = msg!(if is_closed { "logged.restart_loop" } else { "logged.no_reason" });
        let message = explained(msg!("logged.comes_and_goes", who = log.who(&all), count = all.len()), [Some(cause)]);
        return Some(logged(message).shown_by(reproduce::restarts(log, &all)));
    }
    let others: Vec<_> = log.history.generations.iter().filter(|one| one.trigger != Trigger::Membership).collect();
    let gap = median(others.windows(2).map(|pair| pair[1].at - pair[0].at))?;
    let resubscribed = others.iter().filter(|one| one.trigger == Trigger::Subscription).count();
    let has_cause = log.history.exits().iter().any(|one| one.exit.reason != Reason::Unlogged);
    let sentences = [
        log.history.is_timed.then(|| msg!("logged.apart", time = seconds(gap))),
        (resubscribed > 0).then(|| msg!("logged.resubscribed", count = resubscribed)),
        (resubscribed < others.len()).then(|| msg!("logged.elsewhere")),
    ];
    let message = explained(msg!("logged.many_rebalances", count = others.len()), sentences);
    (others.len() >= MANY && gap < SOON && (resubscribed > 0 || !has_cause)).then(|| logged(message))
}
