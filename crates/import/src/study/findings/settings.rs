//! What the settings risk. A value is always given with where it comes from.

use super::places;
use crate::study::client::{HEARTBEAT, Origin, POLL_INTERVAL, POLL_RECORDS, RESET, SESSION};
use crate::study::demos::Demo;
use crate::study::finding::{Finding, Kind, Standing, labels};
use crate::study::setup::Setup;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;
use offsetlab_sim::time::{MILLISECOND, Micros};

/// The time for each record of a full batch under Java's defaults. Settings that leave as much are no news.
const USUAL_BUDGET: Micros = 600 * MILLISECOND;

/// A setting under the client's own name, its value, and whether that is the user's.
fn stated(setup: &Setup, key: &str, value: Arg) -> Message {
    let settings = &setup.settings;
    let phrase = match settings.origin(key) {
        _ if key == HEARTBEAT && setup.caveats.iter().any(|it| it.key == "caveat.heartbeat_lowered") => {
            "origin.lowered"
        }
        Origin::Pasted => "origin.pasted",
        Origin::Default if settings.knows_client() => "origin.default",
        Origin::Default => "origin.java_default",
        Origin::Unread => "origin.unread",
    };
    msg!(phrase, key = settings.dialect().name(key), value = value)
}

fn stated_time(setup: &Setup, key: &str) -> Message {
    stated(setup, key, Arg::Duration(setup.settings.time(key)))
}

/// One of these was pasted, and none is in doubt.
fn are_chosen(setup: &Setup, keys: [&str; 2]) -> bool {
    let origins = keys.map(|key| setup.settings.origin(key));
    origins.contains(&Origin::Pasted) && !origins.contains(&Origin::Unread)
}

/// The settings that bound the work between two polls.
pub(in crate::study) fn poll_limits(setup: &Setup) -> Message {
    let interval = stated_time(setup, POLL_INTERVAL);
    match setup.settings.client.is_java() {
        true => msg!("origin.both", one = stated(setup, POLL_RECORDS, setup.batch().into()), other = interval),
        false => interval,
    }
}

/// The processing time is known, and is too long.
pub(super) fn overrun(setup: &Setup) -> Option<Finding> {
    if !setup.knows_process_time || !setup.overruns() || setup.settings.polls_while_busy() {
        return None;
    }
    let settings = &setup.settings;
    let records = setup.batch();
    let [time, batch] = [setup.process_time, setup.process_time.saturating_mul(records)].map(Arg::Duration);
    let key = if records > 1 { "finding.overrun" } else { "finding.overrun_one" };
    let claim = msg!(key, limits = poll_limits(setup), time = time, batch = batch);
    let full = places(setup, |partition| partition.lag() >= records);
    let is_pasted = |key| settings.origin(key) == Origin::Pasted;
    let condition = match () {
        _ if !is_pasted(POLL_INTERVAL) || (settings.client.is_java() && !is_pasted(POLL_RECORDS)) => {
            Some(msg!("condition.defaults"))
        }
        _ if full.is_empty() => Some(msg!("condition.backlog")),
        _ => None,
    };
    Some(Finding::provided(Kind::PollOverrun, claim, condition).on(full).shown_by(Demo::slow_batch(setup)))
}

/// The user's own settings, or a known processing time, leave little room.
pub(super) fn tight_budget(setup: &Setup) -> Option<Finding> {
    let budget = setup.settings.time(POLL_INTERVAL) / setup.batch();
    let is_tight = match setup.knows_process_time {
        true => !setup.overruns() && setup.process_time >= budget / 2,
        false => budget < USUAL_BUDGET && are_chosen(setup, [POLL_RECORDS, POLL_INTERVAL]),
    };
    (is_tight && setup.batch() > 1 && !setup.settings.polls_while_busy()).then(|| {
        let claim = msg!("finding.budget", budget = Arg::Duration(budget), limits = poll_limits(setup));
        let finding = match setup.settings.knows_client() {
            true => Finding::new(Kind::PollOverrun, Standing::Possible, claim),
            false => Finding::provided(Kind::PollOverrun, claim, Some(msg!("condition.java"))),
        };
        finding.shown_by(Demo::slow_batch(setup))
    })
}

pub(super) fn heartbeat(setup: &Setup) -> Option<Finding> {
    let session = setup.settings.time(SESSION);
    let heartbeat = setup.settings.time(HEARTBEAT);
    (!setup.settings.is_modern() && heartbeat * 3 > session && are_chosen(setup, [SESSION, HEARTBEAT])).then(|| {
        let values = msg!("origin.both", one = stated_time(setup, HEARTBEAT), other = stated_time(setup, SESSION));
        let [margin, third] = [session - heartbeat, session / 3].map(Arg::Duration);
        let claim = msg!("finding.heartbeat", margin = margin, third = third, values = values);
        Finding::new(Kind::HeartbeatTooClose, Standing::Possible, claim).shown_by(Demo::pause(setup))
    })
}

pub(super) fn latest(setup: &Setup) -> Option<Finding> {
    let settings = &setup.settings;
    let uncommitted = places(setup, |partition| {
        partition.offsets.committed.is_none() && partition.offsets.end > partition.offsets.start.or(Some(0))
    });
    let key = match uncommitted.is_empty() {
        _ if settings.get(RESET) != "latest" => return None,
        true if !settings.was_pasted || settings.origin(RESET) == Origin::Unread => return None,
        true => "finding.latest",
        false => "finding.uncommitted",
    };
    let setting = stated(setup, RESET, settings.dialect().spell(RESET, "latest").into());
    let claim = msg!(key, names = labels(&uncommitted), setting = setting);
    Some(
        Finding::new(Kind::LatestSkips, Standing::Possible, claim).on(uncommitted).shown_by(Demo::new_partition(setup)),
    )
}
