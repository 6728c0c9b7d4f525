//! Members that lost their place against their will: one finding for each reason.

use super::{Log, explained, held, logged, median, reproduce, seconds};
use crate::history::entry::Reason;
use crate::history::{Departure, Exit};
use crate::ids::label;
use crate::study::client::{HEARTBEAT, Origin, POLL_INTERVAL, POLL_RECORDS, SESSION};
use crate::study::finding::{Finding, Kind};
use offsetlab_sim::config::Client;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;
use offsetlab_sim::time::{MILLISECOND, Micros, SECOND};
use std::collections::BTreeSet;

/// In seconds.
const USUAL_SESSIONS: [Micros; 11] = [6, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300];

pub(super) fn find(log: &Log) -> Vec<Finding> {
    type Diagnosis = fn(&Log, &[Departure]) -> Option<Finding>;
    let diagnoses: [(Reason, Diagnosis); 7] = [
        (Reason::PollOverrun, poll_overrun),
        (Reason::Unreachable, unreachable),
        (Reason::RebalanceTimeout, rebalance_timeout),
        (Reason::SessionExpired, session_expired),
        (Reason::Fenced, fenced),
        (Reason::Dropped, dropped),
        (Reason::Unlogged, unlogged),
    ];
    let exits = log.history.exits();
    let finding = |(reason, diagnose): (Reason, Diagnosis)| {
        let own: Vec<Departure> = exits.iter().copied().filter(|one| log.reason(one) == reason).collect();
        Some((own.len(), diagnose(log, &own)?.on(held(&own))))
    };
    let mut found: Vec<(usize, Finding)> = diagnoses.into_iter().filter_map(finding).collect();
    // What is known comes before what is only seen to have happened.
    found.sort_by_key(|(times, finding)| (finding.kind == Kind::MemberDropped, std::cmp::Reverse((*times).max(1))));
    found.into_iter().map(|(_, finding)| finding).collect()
}

impl Log<'_> {
    /// librdkafka times its own session. A timer that fired on time shows that the process was not paused.
    pub(super) fn reason(&self, Departure { exit, .. }: &Departure) -> Reason {
        let is_on_time = |elapsed: Micros| match self.pasted(SESSION) {
            Some(session) => elapsed < session + SECOND,
            None => USUAL_SESSIONS
                .iter()
                .any(|&seconds| (0..600 * MILLISECOND).contains(&elapsed.wrapping_sub(seconds * SECOND))),
        };
        match exit.reason {
            Reason::SessionExpired if exit.elapsed.is_some_and(is_on_time) && !woke_late(exit) => Reason::Unreachable,
            reason => reason,
        }
    }

    fn pasted(&self, key: &str) -> Option<Micros> {
        let is_brokers = key == SESSION && self.setup.settings.is_modern();
        (self.setup.settings.origin(key) == Origin::Pasted && !is_brokers).then(|| self.setup.settings.time(key))
    }

    /// As the group's client calls it.
    fn key(&self, key: &'static str) -> &str {
        match key {
            SESSION if self.setup.settings.is_modern() => "group.consumer.session.timeout.ms",
            _ => self.setup.settings.dialect().name(key),
        }
    }
}

/// The consumer noticed well after the coordinator did.
fn woke_late(exit: &Exit) -> bool {
    exit.is_confirmed && exit.reported.is_some_and(|at| at > exit.at + 5 * SECOND)
}

fn headline(key: &'static str, log: &Log, all: &[Departure]) -> Message {
    let times = match all.len() {
        1 => msg!("logged.once"),
        2 => msg!("logged.twice"),
        count => msg!("logged.times", count = count),
    };
    msg!(key, who = log.who(all), times = times)
}

fn refusal(all: &[Departure]) -> Option<Message> {
    let refusals = || all.iter().filter_map(|one| one.exit.refusal.as_ref());
    match (refusals().count(), refusals().flatten().next()) {
        (0, _) => None,
        (_, Some(((topic, number), offset))) => {
            Some(msg!("logged.refused_at", partition = label(topic, number), offset = *offset))
        }
        (_, None) => Some(msg!("logged.refused")),
    }
}

fn poll_overrun(log: &Log, all: &[Departure]) -> Option<Finding> {
    let first = all.first()?;
    let stated = all.iter().find_map(|one| one.exit.limit).or(log.pasted(POLL_INTERVAL));
    // An overrun comes at least the limit after an assignment. Two of one member's after the same time came with the first poll.
    let wait = |one: &Departure| Some((log.between(one.stay.assigned_at?, one.exit.at)?, one.lane));
    let waits: Vec<(Micros, usize)> = all.iter().filter_map(wait).collect();
    let shortest = waits.iter().map(|&(wait, _)| wait).min();
    let is_alike = |wait: &Micros| {
        let mut lanes = BTreeSet::new();
        waits.iter().filter(|(other, _)| other.abs_diff(*wait) <= wait / 50).any(|(_, lane)| !lanes.insert(lane))
    };
    let measured = shortest.filter(is_alike).map(|wait| (wait + SECOND / 2) / SECOND * SECOND).filter(|&wait| wait > 0);
    let limit = stated.or(measured);
    // A line at the very moment of the warning is its echo.
    let away = |one: &Departure| one.exit.resumed?.checked_sub(one.exit.at).filter(|&time| time >= SECOND / 10);
    let late = |one: &Departure| Some(away(one)? + one.exit.elapsed.unwrap_or(0));
    let late = all.iter().filter_map(late).max();
    let work = limit.zip(late).map(|(limit, late)| reproduce::tidy(limit + late));

    let timing = match (stated, measured, work, late) {
        (Some(limit), _, Some(work), _) => Some(msg!("logged.work", limit = seconds(limit), work = seconds(work))),
        (_, Some(limit), Some(work), _) => {
            Some(msg!("logged.work_measured", limit = seconds(limit), work = seconds(work)))
        }
        (Some(limit), ..) => Some(msg!("logged.limit", limit = seconds(limit))),
        (.., late) => late.map(|late| msg!("logged.late", late = seconds(late))),
    };
    let is_batched = log.setup.settings.client.is_java();
    let pace = work.filter(|_| is_batched).map(|work| {
        let records = log.setup.batch();
        let key = if log.setup.settings.origin(POLL_RECORDS) == Origin::Pasted {
            "logged.pace"
        } else {
            "logged.pace_assumed"
        };
        msg!(key, records = records, each = Arg::Duration(work / records))
    });
    let target = work.map_or(msg!("logged.longest_work"), |work| msg!("format.value", value = seconds(work)));
    let cure = msg!(if is_batched { "logged.cure_batch" } else { "logged.cure_record" }, work = target);
    let sentences = [timing, no_progress(all).or(refusal(all)), pace, Some(cure)];

    let limit = limit.unwrap_or(log.setup.settings.time(POLL_INTERVAL).min(shortest.unwrap_or(Micros::MAX)));
    let demo = reproduce::overrun(log, first, limit, late.unwrap_or(limit / 4));
    Some(logged(Kind::PollOverrun, explained(headline("logged.poll_overrun", log, all), sentences)).shown_by(demo))
}

/// Memberships that follow one another and all start from the same offsets.
fn no_progress(all: &[Departure]) -> Option<Message> {
    let is_repeated =
        |one: &&Departure| !one.stay.starts.is_empty() && one.next.is_some_and(|next| next.starts == one.stay.starts);
    let first = all.iter().find(is_repeated)?;
    let repeats = all.iter().filter(is_repeated).filter(|one| one.stay.starts == first.stay.starts).count();
    let starts =
        first.stay.starts.iter().map(|((topic, number), offset)| format!("{}: {offset}", label(topic, number)));
    let key = if first.exit.refusal.is_some() { "logged.refused_and_repeated" } else { "logged.repeated" };
    Some(msg!(key, count = repeats + 1, starts = starts.collect::<Vec<_>>()))
}

fn unreachable(log: &Log, all: &[Departure]) -> Option<Finding> {
    let history = log.history;
    let lanes: Vec<usize> = all.iter().map(|one| one.lane).chain(history.outages().map(|(lane, _)| lane)).collect();
    let lane = *lanes.first()?;
    let outages = history
        .outages()
        .filter_map(|(_, outage)| log.between(outage.from, outage.until))
        .filter(|&time| time >= SECOND);
    let is_doubted = history.outages().any(|(_, outage)| outage.is_session_long);
    let longest = outages.chain(all.iter().filter_map(|one| one.exit.elapsed)).max();
    let sentences = [
        longest
            .map(|time| msg!("logged.silent_for", time = seconds(time)))
            .or(is_doubted.then(|| msg!("logged.silent_session"))),
        (!all.is_empty()).then(|| msg!("logged.session_ended")),
        Some(msg!(if history.outages().any(|(_, outage)| outage.rules_out_pause()) {
            "logged.network"
        } else {
            "logged.network_or_pause"
        })),
        Some(msg!("logged.cure_network", key = log.key(SESSION))),
    ];
    let message = explained(msg!("logged.unreachable", who = log.named(lanes.into_iter())), sentences);
    // librdkafka states how long it waited, which is its session timeout and a little.
    let stated = all.iter().find_map(|one| one.exit.elapsed).map(|time| time / SECOND * SECOND);
    let demo =
        reproduce::cut(log, lane, log.pasted(SESSION).or(stated), longest.or(Some(log.session())), !all.is_empty());
    Some(logged(Kind::CoordinatorUnreachable, message).shown_by(demo))
}

fn rebalance_timeout(log: &Log, all: &[Departure]) -> Option<Finding> {
    let first = all.first()?;
    let settings = &log.setup.settings;
    let limit = log.pasted(POLL_INTERVAL).or(median(all.iter().filter_map(|one| one.exit.limit)));
    let cure = match settings.client {
        _ if !settings.knows_client() => msg!("logged.cure_rejoin_any"),
        Client::Sarama => msg!("logged.cure_rejoin_sarama", key = log.key(POLL_INTERVAL)),
        _ => msg!("logged.cure_rejoin"),
    };
    let sentences = [
        limit.map(|limit| msg!("logged.waited", limit = seconds(limit))),
        Some(msg!(if all.iter().any(|one| one.exit.is_confirmed) { "logged.was_alive" } else { "logged.was_busy" })),
        refusal(all),
        Some(cure),
    ];
    let message = explained(headline("logged.rebalance_timeout", log, all), sentences);
    Some(logged(Kind::RebalanceTimeout, message).shown_by(reproduce::missed_rebalance(log, first, limit)))
}

fn session_expired(log: &Log, all: &[Departure]) -> Option<Finding> {
    let first = all.first()?;
    let (woken, unheard): (Vec<Departure>, Vec<Departure>) =
        all.iter().partition(|one| one.exit.resumed.or(one.exit.reported).is_some() || !one.exit.is_confirmed);
    let woke = woken.first();
    let heartbeat = log.pasted(HEARTBEAT).filter(|&time| 3 * time > log.session() && !log.setup.settings.is_modern());
    let causes = match woke {
        _ if heartbeat.is_some() => {
            msg!("logged.heartbeat", key = log.key(HEARTBEAT), time = seconds(heartbeat.unwrap_or(0)))
        }
        Some(one) if one.exit.elapsed.is_some() && !woke_late(one.exit) && log.pasted(SESSION).is_none() => {
            msg!("logged.pause_or_network", name = &log.names[one.lane], time = seconds(one.exit.elapsed.unwrap_or(0)))
        }
        Some(one) => msg!("logged.paused", name = &log.names[one.lane], key = log.key(SESSION)),
        None => msg!("logged.silent_member"),
    };
    let key = if all.iter().any(|one| one.exit.is_confirmed) { "logged.no_heartbeat" } else { "logged.no_session" };
    let sentences = [
        Some(msg!(key)),
        log.pasted(SESSION).map(|limit| msg!("logged.limit", limit = seconds(limit))),
        refusal(all),
        Some(causes),
        Some(log.who(&unheard))
            .filter(|who| woke.is_some() && !who.is_empty())
            .map(|who| msg!("logged.unheard", who = who)),
    ];
    let demo = woke.map_or_else(|| reproduce::crash(log, first), |one| reproduce::freeze(log, one));
    Some(
        logged(Kind::SessionExpired, explained(headline("logged.session_expired", log, all), sentences)).shown_by(demo),
    )
}

fn fenced(log: &Log, all: &[Departure]) -> Option<Finding> {
    let message = explained(headline("logged.fenced", log, all), [Some(msg!("logged.cure_fenced"))]);
    Some(logged(Kind::InstanceFenced, message).shown_by(reproduce::twin(log, all.first()?)))
}

fn dropped(log: &Log, all: &[Departure]) -> Option<Finding> {
    let message = explained(headline("logged.dropped", log, all), [refusal(all), Some(msg!("logged.dropped_why"))]);
    (!all.is_empty()).then(|| logged(Kind::MemberDropped, message))
}

fn unlogged(log: &Log, all: &[Departure]) -> Option<Finding> {
    let message = explained(headline("logged.new_id", log, all), [Some(msg!("logged.new_id_why"))]);
    (!all.is_empty()).then(|| logged(Kind::MemberDropped, message))
}
