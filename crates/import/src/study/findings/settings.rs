//! What the settings risk.

use super::*;

pub(super) fn slow_batch(setup: &Setup) -> Option<Finding> {
    let settings = &setup.settings;
    // The other clients hand over one record at a time.
    let records = Some(settings.number(POLL_RECORDS)).filter(|_| settings.client.is_java())?;
    let (interval, batch) = (settings.time(POLL_INTERVAL), setup.process_time.saturating_mul(records));
    let say = |key| {
        let [budget, time, batch, interval] =
            [interval / records, setup.process_time, batch, interval].map(Arg::Duration);
        msg!(key, records = records, budget = budget, time = time, batch = batch, interval = interval)
    };
    let is_open = !setup.knows_process_time && (settings.was_pasted || setup.is_rebalancing);
    match () {
        _ if batch >= interval && setup.knows_process_time => {
            Some(present(Kind::PollOverrun, say("finding.overrun"), Demo::slow_batch(setup)))
        }
        _ if batch >= interval / 2 || is_open => {
            Some(possible(Kind::PollOverrun, say("finding.budget"), Demo::slow_batch(setup)))
        }
        _ => None,
    }
}

pub(super) fn heartbeat(setup: &Setup) -> Option<Finding> {
    let (session, heartbeat) = (setup.settings.time(SESSION), setup.settings.time(HEARTBEAT));
    (!setup.settings.is_modern() && heartbeat * 3 > session).then(|| {
        let [margin, third, session, heartbeat] =
            [session - heartbeat, session / 3, session, heartbeat].map(Arg::Duration);
        possible(
            Kind::HeartbeatTooClose,
            msg!("finding.heartbeat", margin = margin, third = third, session = session, heartbeat = heartbeat)
                .with("key", setup.settings.dialect().name(HEARTBEAT).into()),
            Demo::pause(setup),
        )
    })
}

pub(super) fn latest(setup: &Setup) -> Option<Finding> {
    let uncommitted = places(setup, |partition| {
        partition.offsets.committed.is_none() && partition.offsets.end > partition.offsets.start.or(Some(0))
    });
    let refresh = Arg::Duration(setup.settings.time(METADATA_AGE));
    let (key, value) = setup.settings.dialect().entry(RESET, "latest");
    let message = match uncommitted.is_empty() {
        _ if setup.settings.get(RESET) != "latest" => return None,
        true if !setup.settings.was_pasted => return None,
        true => msg!("finding.latest", time = refresh),
        false => msg!("finding.uncommitted", names = uncommitted.iter().map(label).collect::<Vec<_>>(), time = refresh),
    };
    Some(possible(
        Kind::LatestSkips,
        message.with("setting", format!("{key}={value}").into()),
        Demo::new_partition(setup),
    ))
}
