//! What is wrong with a group or could go wrong, the most pressing first.

use super::client::{HEARTBEAT, POLL_INTERVAL, POLL_RECORDS, RESET, SESSION};
use super::demos::Demo;
use super::finding::{Finding, Kind, Standing};
use super::setup::{Partition, Setup};
use super::traffic::Change;
use crate::facts::Place;
use crate::read::values::METADATA_AGE;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;
use offsetlab_sim::time::{MINUTE, SECOND};

/// A lag below this is the ordinary gap between two commits.
const NOTABLE_LAG: u64 = 100;

fn present(kind: Kind, message: Message, demo: Demo) -> Finding {
    Finding::new(kind, Standing::Observed, message).shown_by(demo)
}

fn possible(kind: Kind, message: Message, demo: Demo) -> Finding {
    Finding::new(kind, Standing::Possible, message).shown_by(demo)
}

fn label((topic, number): &Place) -> String {
    format!("{topic}-{number}")
}

fn places(setup: &Setup, wanted: impl Fn(&Partition) -> bool) -> Vec<Place> {
    setup
        .read()
        .filter(|(_, _, partition)| wanted(partition))
        .map(|(topic, number, _)| (topic.into(), number))
        .collect()
}

/// A rate a minute, which is a whole number even when it is low.
fn per_minute(rate: f64) -> u64 {
    (rate * 60.0).round() as u64
}

pub(super) fn diagnose(setup: &Setup) -> Vec<Finding> {
    let checks = [nobody, stalled, hot, outpaced, slow_batch, idle, range_skew, heartbeat];
    let mut found: Vec<Finding> = checks.iter().filter_map(|check| check(setup)).collect();
    found.extend(lag_of_one(setup));
    found.extend(super::unbound::findings(setup));
    found.extend(latest(setup));
    found.sort_by_key(|finding| finding.standing);
    found
}

fn nobody(setup: &Setup) -> Option<Finding> {
    let demo = Demo::resized(msg!("demo.as_pasted"), [0, 1, setup.most_useful_members().min(100)], 2 * MINUTE);
    (setup.members.is_empty() && setup.lag() > 0)
        .then(|| present(Kind::NoMembers, msg!("finding.nobody", lag = setup.lag()), demo))
}

pub(super) fn is_stalled(partition: &Partition) -> bool {
    let has_waited = |change: Change| change.earlier_lag > 1 || partition.lag() >= NOTABLE_LAG;
    partition.has_owner && partition.change.is_some_and(|change| change.consumed == Some(0) && has_waited(change))
}

fn stalled(setup: &Setup) -> Option<Finding> {
    // Between two commits every partition stands still.
    let interval = setup.interval.filter(|&interval| interval > setup.settings.time("auto.commit.interval.ms"))?;
    let stalled = places(setup, is_stalled);
    let worst = stalled.iter().max_by_key(|place| setup.partition(place).lag())?;
    let partition = setup.partition(worst);
    let message = msg!(
        "finding.stalled",
        names = stalled.iter().map(label).collect::<Vec<_>>(),
        partition = label(worst),
        offset = partition.offsets.committed?,
        lag = partition.lag(),
        time = Arg::Duration(interval)
    );
    Some(present(Kind::Stalled, message, Demo::poison(setup, worst.clone())))
}

/// The partition that stands out most from the median of its topic's others, with both figures.
fn outlier(setup: &Setup, measure: impl Fn(&Partition) -> Option<u64>, factor: u64) -> Option<(Place, u64, u64)> {
    let topics = setup.topics.iter().filter(|(_, topic)| topic.is_read);
    let outliers = topics.filter_map(|(name, topic)| {
        let mut figures: Vec<(u64, u32)> =
            (0..).zip(&topic.partitions).filter_map(|(number, p)| Some((measure(p)?, number))).collect();
        figures.sort_unstable();
        let (most, number) = figures.pop()?;
        let usual = figures.get(figures.len() / 2)?.0;
        (most >= NOTABLE_LAG && most >= factor * usual).then(|| ((name.clone(), number), most, usual))
    });
    outliers.max_by_key(|(_, most, _)| *most)
}

fn hot(setup: &Setup) -> Option<Finding> {
    if let Some((place, written, _)) = outlier(setup, |partition| Some(partition.change?.written), 3) {
        let all: u64 = setup.topics[&place.0].partitions.iter().filter_map(|p| Some(p.change?.written)).sum();
        let message = msg!(
            "finding.hot",
            partition = label(&place),
            percent = written * 100 / all,
            rate = per_minute(setup.partition(&place).rate),
            capacity = MINUTE / setup.process_time
        );
        return Some(present(Kind::HotPartition, message, Demo::hot(setup, place, true)));
    }
    let lag = |partition: &Partition| {
        partition.offsets.lag().filter(|_| partition.has_owner && !is_stalled(partition)).map(|_| partition.lag())
    };
    let (place, lag, usual) = outlier(setup, lag, 10)?;
    let key = if setup.interval.is_some() { "finding.behind" } else { "finding.hot_or_stalled" };
    let message = msg!(key, partition = label(&place), lag = lag, usual = usual, total = setup.lag());
    Some(present(Kind::HotPartition, message, Demo::hot(setup, place, setup.interval.is_some())))
}

fn outpaced(setup: &Setup) -> Option<Finding> {
    let (count, most) = (setup.members.len(), setup.most_useful_members());
    let working = setup.working_members();
    let capacity = setup.concurrency(working) as f64 * SECOND as f64 / setup.process_time as f64;
    // The processing time is rounded, and in a steady group it is derived from the same figures as the rate.
    if !setup.knows_rate || !setup.knows_process_time || count == 0 || setup.rate() <= 1.01 * capacity {
        return None;
    }
    if setup.works_by_partition() {
        let (rate, count) = (per_minute(setup.rate()), setup.concurrency(working));
        let message = msg!("finding.outpaced_goroutines", rate = rate, capacity = per_minute(capacity), count = count);
        return Some(present(Kind::FallingBehind, message, Demo::quicker(setup)));
    }
    let needed = (setup.rate() * setup.process_time as f64 / SECOND as f64) as usize + 1;
    let message = msg!(
        "finding.outpaced",
        rate = per_minute(setup.rate()),
        capacity = per_minute(capacity),
        count = working,
        needed = needed,
        most = most
    );
    let counts = [count, needed.min(most).max(count), most.min(2 * needed).max(count + 1)];
    Some(present(Kind::FallingBehind, message, Demo::resized(msg!("demo.as_pasted"), counts, 2 * MINUTE)))
}

fn slow_batch(setup: &Setup) -> Option<Finding> {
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

fn idle(setup: &Setup) -> Option<Finding> {
    let (count, most) = (setup.members.len(), setup.most_useful_members());
    let working = setup.working_members();
    let partitions = setup.read().count();
    let fewer = Demo::resized(msg!("demo.as_pasted"), [count, working], 2 * MINUTE);
    let (key, demo) = match working {
        _ if working == count || !setup.knows_partitions => return None,
        // The others may own the partitions that the paste leaves out.
        _ if count <= partitions && setup.read().any(|(_, _, partition)| !partition.is_listed) => return None,
        _ if working == partitions => ("finding.idle", fewer),
        _ if working == most => ("finding.idle_by_range", Demo::rebalance(setup)),
        _ => ("finding.idle_with_spare", fewer),
    };
    Some(present(Kind::IdleMembers, msg!(key, idle = count - working, count = count, partitions = partitions), demo))
}

/// The fewest and the most partitions that range gives a member, if another assignor would do better.
fn is_skewed(setup: &Setup) -> Option<(usize, usize)> {
    let count = setup.members.len();
    if setup.settings.assignor() != "range" || count < 2 || setup.members.iter().any(|member| member.topics.is_some()) {
        return None;
    }
    let sizes = || setup.topics.values().filter(|topic| topic.is_read).map(|topic| topic.partitions.len());
    let loads = || setup.members.iter().map(|member| member.owns.len());
    let (fewest, most) = match setup.is_seated {
        true => (loads().min()?, loads().max()?),
        false => (sizes().map(|size| size / count).sum(), sizes().map(|size| size.div_ceil(count)).sum()),
    };
    (most >= fewest + 2 && sizes().count() > 1).then_some((fewest, most))
}

fn range_skew(setup: &Setup) -> Option<Finding> {
    let (fewest, most) = is_skewed(setup)?;
    Some(present(
        Kind::RangeSkew,
        msg!("finding.skew", fewest = fewest, most = most, topics = setup.read_topics().len()),
        Demo::rebalance(setup),
    ))
}

fn heartbeat(setup: &Setup) -> Option<Finding> {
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

fn lag_of_one(setup: &Setup) -> Vec<Finding> {
    let is_stuck =
        |partition: &Partition| partition.lag() == 1 && partition.change.is_none_or(|change| change.earlier_lag == 1);
    // In a topic whose other partitions reach zero, a lag of 1 is a record on its way.
    let is_mostly_stuck = |name: &&str| {
        let partitions = || setup.topics[*name].partitions.iter();
        partitions().filter(|p| is_stuck(p)).count() > partitions().filter(|p| p.offsets.lag() == Some(0)).count()
    };
    let topics: Vec<&str> = setup.read_topics().into_iter().filter(is_mostly_stuck).collect();
    let mut stuck = places(setup, is_stuck);
    stuck.retain(|(topic, _)| topics.contains(&topic.as_str()));
    if stuck.is_empty() || setup.members.is_empty() {
        return Vec::new();
    }
    let names: Vec<String> = stuck.iter().map(label).collect();
    let finding = |(key, is_marker)| {
        possible(Kind::LagOfOne, msg!(key, names = names.clone()), Demo::last_record(&stuck, is_marker))
    };
    [("finding.marker", true), ("finding.off_by_one", false)].map(finding).into()
}

fn latest(setup: &Setup) -> Option<Finding> {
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
