//! Members that left of their own accord: a deploy, or a loop that only looks like one.

use super::{Log, explained, logged, median, reproduce, seconds};
use crate::history::entry::Reason;
use crate::history::{Departure, Generation, Stay, Trigger};
use crate::study::finding::{Finding, Kind};
use offsetlab_sim::msg;
use offsetlab_sim::time::{MINUTE, Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// A replacement comes within this of the exit, and so does a deploy's next step.
const SOON: Micros = 10 * MINUTE;
/// The threads of one process leave within this.
const AT_ONCE: Micros = 2 * SECOND;
/// This many rebalances that no coming or going explains, each soon after the last, are a loop.
const MANY: usize = 5;

/// A voluntary exit, and the arrival that made up for it. A group that shrinks or shuts down has none.
#[derive(Clone, Copy)]
pub(super) struct Restart<'a> {
    pub left: Departure<'a>,
    pub back: Micros,
}

fn restarts<'a>(log: &Log<'a>) -> Vec<Restart<'a>> {
    let stays: Vec<&Stay> = log.history.stays().collect();
    let (voluntary, others): (Vec<_>, Vec<_>) =
        log.history.exits().into_iter().partition(|one| one.exit.reason.is_voluntary());
    let returns: BTreeSet<_> = others.iter().filter_map(|one| one.next?.arrival).collect();
    let arrivals = stays.iter().enumerate().filter_map(|(index, stay)| Some((stay.arrival?, index)));
    let mut spare: BTreeSet<(Micros, usize)> = arrivals
        .filter(|(arrival, _)| !returns.contains(arrival))
        .map(|(arrival, index)| (arrival.at, index))
        .collect();
    let restart = |left: Departure<'a>| {
        let at = left.exit.at;
        // In a surge the replacement comes first. It is younger than the member that it replaces, and outlasts it.
        let younger = left.stay.arrival.map_or(0, |arrival| arrival.at + 5 * AT_ONCE).max(at.saturating_sub(SOON / 2));
        let outlasts =
            |(_, stay): &&(Micros, usize)| stays[*stay].exit.as_ref().is_none_or(|exit| exit.at > at + MINUTE);
        let is_newer = |(time, _): &&(Micros, usize)| left.stay.arrival.is_none_or(|arrival| *time > arrival.at);
        let before = spare.range((younger.min(at), 0)..(at, 0)).find(outlasts);
        let after = spare.range((at.saturating_sub(AT_ONCE), 0)..(at + SOON, 0)).find(is_newer);
        let found = *before.or(after)?;
        spare.remove(&found);
        Some(Restart { left, back: found.0 })
    };
    voluntary.into_iter().filter_map(restart).collect()
}

fn episodes<'a>(all: &'a [Restart]) -> impl Iterator<Item = &'a [Restart<'a>]> {
    all.chunk_by(|one, next| next.left.exit.at < one.left.exit.at + SOON)
}

fn lanes(restarts: &[Restart]) -> BTreeSet<usize> {
    restarts.iter().map(|one| one.left.lane).collect()
}

/// Those of members that keep restarting: within one episode, or time and again on their own.
fn repeated<'a>(all: &'a [Restart]) -> Vec<Restart<'a>> {
    let mut alone: BTreeMap<usize, usize> = BTreeMap::new();
    for episode in episodes(all).filter(|episode| lanes(episode).len() == 1) {
        *alone.entry(episode[0].left.lane).or_default() += 1;
    }
    // A KIP-848 member keeps its id for as long as its process lives.
    let is_same_process = |Restart { left, .. }: &Restart| {
        left.stay.id.is_some() && left.next.is_some_and(|next| next.id == left.stay.id)
    };
    let is_loop = |episode: &&[Restart]| {
        let count = lanes(episode).len();
        episode.len() >= 2 * count
            || (count == 1 && alone[&episode[0].left.lane] > 2)
            || episode.iter().any(is_same_process)
    };
    episodes(all).filter(is_loop).flatten().copied().collect()
}

fn has_reason(all: &[Restart]) -> bool {
    all.iter().all(|one| one.left.exit.reason != Reason::Asked)
}

/// The largest one, if the log has several.
pub(super) fn deploy(log: &Log) -> Option<Finding> {
    let all = restarts(log);
    let looping: BTreeSet<usize> = repeated(&all).iter().map(|one| one.left.exit.line).collect();
    let deploys: Vec<&[Restart]> =
        episodes(&all).filter(|episode| !looping.contains(&episode[0].left.exit.line)).collect();
    let all = *deploys.iter().max_by_key(|episode| episode.len())?;
    let times = || all.iter().flat_map(|one| [one.left.exit.at, one.back]);
    let from = times().min()?;
    let until = times().max()?;
    let is_static = all.iter().all(|one| one.left.stay.is_static);
    let is_last = |one: &&Generation| one.at >= until && one.at < until + MINUTE && !is_static;
    let end = log.history.generations.iter().find(is_last).map_or(until, |one| one.at);
    let rebalances = log.history.generations.iter().filter(|one| (from..=end).contains(&one.at)).count();
    let is_turn = |gap: &Micros| *gap > AT_ONCE;
    let every = median(
        all.windows(2).filter_map(|pair| log.between(pair[0].left.exit.at, pair[1].left.exit.at)).filter(is_turn),
    );
    let downtime = median(all.iter().filter_map(|one| log.between(one.left.exit.at, one.back)));
    let is_closed = all.iter().all(|one| one.left.exit.reason == Reason::Closed);
    let sentences = [
        (deploys.len() > 1).then(|| msg!("logged.deploys", count = deploys.len())),
        every.map(|time| msg!("logged.every", time = seconds(time))),
        (log.history.has_broker_log || every.is_some()).then(|| match rebalances {
            0 => msg!("logged.no_generations"),
            count => msg!("logged.generations", count = count),
        }),
        is_closed.then(|| msg!("logged.clean")),
        (!has_reason(all)).then(|| msg!("logged.no_reason")),
        (!is_static && downtime.is_some()).then(|| msg!("logged.cure_deploy")),
    ];
    let who = log.named(lanes(all).into_iter());
    let headline = match (every.is_some() || (all.len() > 1 && !log.history.is_timed), has_reason(all)) {
        (true, _) => msg!("logged.rolling", count = all.len()),
        (false, true) => msg!("logged.restarted", who = who),
        (false, false) => msg!("logged.replaced", who = who),
    };
    let lead = median(all.iter().filter_map(|one| log.between(one.back, one.left.exit.at)))
        .filter(|_| downtime.is_none() && !is_static);
    let demo = reproduce::deploy(log, every, downtime, lead, is_static);
    Some(logged(Kind::RollingDeploy, explained(headline, sentences)).shown_by(demo))
}

pub(super) fn looping(log: &Log) -> Option<Finding> {
    let restarts = restarts(log);
    if let Some(all) = Some(repeated(&restarts)).filter(|all| !all.is_empty()) {
        let cause = msg!(if has_reason(&all) { "logged.restart_loop" } else { "logged.no_reason" });
        let headline = msg!("logged.comes_and_goes", who = log.named(lanes(&all).into_iter()), count = all.len());
        return Some(
            logged(Kind::RebalanceLoop, explained(headline, [Some(cause)])).shown_by(reproduce::restarts(log, &all)),
        );
    }
    let others: Vec<_> = log.history.generations.iter().filter(|one| one.trigger != Trigger::Membership).collect();
    let gap = median(others.windows(2).map(|pair| pair[1].at - pair[0].at))?;
    let resubscribed = others.iter().filter(|one| one.trigger == Trigger::Subscription).count();
    let has_cause = !log.history.exits().is_empty();
    let rest = if log.history.has_broker_log { "logged.asked_to_rejoin" } else { "logged.elsewhere" };
    let sentences = [
        log.history.is_timed.then(|| msg!("logged.apart", time = seconds(gap))),
        (resubscribed > 0).then(|| msg!("logged.resubscribed", count = resubscribed)),
        (resubscribed < others.len()).then(|| msg!(rest)),
    ];
    let message = explained(msg!("logged.many_rebalances", count = others.len()), sentences);
    (others.len() >= MANY && gap < 3 * SOON && (resubscribed > 0 || !has_cause))
        .then(|| logged(Kind::RebalanceLoop, message))
}
