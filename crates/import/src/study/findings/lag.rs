//! What the lag says where no second snapshot explains it.

use super::{doubts, places};
use crate::study::demos::Demo;
use crate::study::finding::{Finding, Kind, Standing, labels};
use crate::study::flow::NOTABLE_LAG;
use crate::study::setup::{Partition, Setup};
use offsetlab_sim::message::Arg;
use offsetlab_sim::msg;
use offsetlab_sim::time::{MINUTE, SECOND};

/// One partition seldom gets this many records between two commits.
const GREAT_LAG: u64 = 100_000;

/// A rate a minute, which is a whole number even when it is low.
fn per_minute(rate: f64) -> u64 {
    (rate * 60.0).round() as u64
}

pub(super) fn nobody(setup: &Setup) -> Option<Finding> {
    // Consumers that use assign() commit without being members.
    let is_read =
        setup.traffic.churn.left == 0 && setup.read().any(|(_, _, p)| p.change.is_some_and(|c| c.consumed > Some(0)));
    (setup.members.is_empty() && setup.lag() > 0 && !is_read).then(|| {
        let demo = Demo::resized(msg!("demo.as_pasted"), [0, 1, setup.most_useful_members().min(100)], 2 * MINUTE);
        let waiting = places(setup, |partition| partition.lag() > 0);
        Finding::new(Kind::NoMembers, Standing::Observed, msg!("finding.nobody", lag = setup.lag()))
            .on(waiting)
            .shown_by(demo)
    })
}

fn is_rewound(partition: &Partition) -> bool {
    partition.change.is_some_and(|change| change.rewound > 0) && partition.lag() >= NOTABLE_LAG
}

pub(super) fn rewound(setup: &Setup) -> Option<Finding> {
    let places = places(setup, is_rewound);
    let partitions = || places.iter().map(|place| setup.partition(place));
    let count: u64 = partitions().filter_map(|partition| Some(partition.change?.rewound)).sum();
    let lag: u64 = partitions().map(Partition::lag).sum();
    let claim = msg!("finding.rewound", names = labels(&places), count = count, lag = lag);
    (count > 0).then(|| Finding::new(Kind::Backlog, Standing::Observed, claim).on(places))
}

/// A lag that was seen only once.
pub(super) fn unexplained(setup: &Setup) -> Option<Finding> {
    let is_unmeasured = |partition: &Partition| partition.flow().is_none();
    let gap = (setup.commit_gap() / SECOND).max(1);
    let ordinary = |partition: &Partition| if setup.knows_rate { partition.rate * gap as f64 } else { 0.0 };
    let is_lagging =
        |p: &Partition| is_unmeasured(p) && !is_rewound(p) && p.lag() >= NOTABLE_LAG && p.lag() as f64 > ordinary(p);
    let mut lags: Vec<u64> = setup.read().filter_map(|(_, _, p)| p.offsets.lag().map(|_| p.lag())).collect();
    lags.sort_unstable();
    let most = *lags.last()?;
    // Where some stand far above the rest, the rest show what is ordinary here.
    let least = Some(10 * lags[(lags.len() - 1) / 4]).filter(|&least| least <= most && least < GREAT_LAG).unwrap_or(0);
    let lagging = places(setup, |partition| is_lagging(partition) && partition.lag() >= least);
    let worst = lagging.iter().max_by_key(|place| setup.partition(place).lag())?.clone();

    let lag = lagging.iter().map(|place| setup.partition(place).lag()).sum::<u64>();
    let most = setup.partition(&worst).lag();
    let others = setup.read().map(|(_, _, partition)| partition).filter(|p| !is_lagging(p) || p.lag() < least);
    let (claim, demo) = match others.filter_map(|partition| partition.offsets.lag()).max() {
        Some(rest) => {
            (msg!("finding.uneven", total = setup.lag(), rest = rest.max(0) as u64), Demo::hot(setup, worst, false))
        }
        None => (msg!("finding.backlog"), Demo::more_capacity(setup, 2 * setup.members.len())),
    };
    let claim = claim.with("names", labels(&lagging).into()).with("lag", lag.into());
    // The lag itself was pasted. What is in doubt is only whether it is more than a healthy group has.
    let (condition, doubt) = match !setup.knows_rate && most < GREAT_LAG {
        true => (Some(msg!("condition.maybe_backlog")), msg!("condition.rate", rate = most / gap)),
        false => (doubts::rare_commits(setup), msg!("format.empty")),
    };
    let claim = claim.with("doubt", doubt.into());
    Some(Finding::provided(Kind::Backlog, claim, condition).on(lagging).shown_by(demo))
}

/// Arithmetic on the user's own figures. Where the rate is measured, the snapshots say more.
pub(super) fn outpaced(setup: &Setup) -> Option<Finding> {
    let threads = setup.concurrency(setup.working_members());
    let capacity = threads as f64 * SECOND as f64 / setup.process_time as f64;
    // A measured processing time is rounded.
    if !setup.traffic.is_rate_given || !setup.knows_process_time || threads == 0 || setup.rate() <= 1.01 * capacity {
        return None;
    }
    let needed = (setup.rate() * setup.process_time as f64 / SECOND as f64).ceil() as usize;
    let advice = match () {
        _ if setup.works_by_partition() => msg!("advice.goroutines"),
        _ if needed > setup.read().count() => msg!("advice.partitions"),
        _ => msg!("advice.members", needed = needed, count = threads),
    };
    let rate = per_minute(setup.rate());
    let time = Arg::Duration(setup.process_time);
    let claim = msg!(
        "finding.outpaced",
        rate = rate,
        time = time,
        capacity = per_minute(capacity),
        count = threads,
        advice = advice
    );
    let finding = Finding::new(Kind::FallingBehind, Standing::Possible, claim);
    Some(
        finding
            .on(places(setup, |partition| partition.lag() >= NOTABLE_LAG))
            .shown_by(Demo::more_capacity(setup, needed)),
    )
}

pub(super) fn lag_of_one(setup: &Setup) -> Vec<Finding> {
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
    let finding = |(key, is_marker)| {
        Finding::new(Kind::LagOfOne, Standing::Possible, msg!(key, names = labels(&stuck)))
            .on(stuck.clone())
            .shown_by(Demo::last_record(&stuck, is_marker))
    };
    [("finding.marker", true), ("finding.off_by_one", false)].map(finding).into()
}
