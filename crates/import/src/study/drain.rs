//! How many consumers clear the lag in a given time, found by running the group with different numbers.

use super::setup::Setup;
use offsetlab_sim::compare::vary;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::{Run, Scenario, msg};

/// The most records to produce in one run. More would keep the user waiting for minutes.
const MOST_RECORDS: f64 = 50_000_000.0;
/// Up to this many candidates are tried in turn, since with whole partitions more is not always better.
const TRIED_IN_TURN: usize = 12;
const CHECKS: u64 = 60;

pub(super) struct Drain {
    pub message: Message,
    /// The numbers of consumers that are worth comparing.
    pub counts: Vec<usize>,
}

struct Trial {
    cleared_at: Option<Micros>,
    left: u64,
    /// The partition with the most lag at the end.
    worst: String,
}

/// Is told, time and again, the number of consumers being tried and how far their run has got.
pub type Watcher<'a> = &'a dyn Fn(usize, Micros);

fn attempt(scenario: &Scenario, setup: &Setup, count: usize, time: Micros, watch: Watcher) -> Result<Trial, Message> {
    let scenario = vary(scenario, &setup.name, "consumers", &count.to_string()).map_err(|error| error.message())?;
    // A group that keeps up still has the records that it is working on, and the last second's on their way.
    let slack = setup.concurrency(count) as u64 + setup.rate().ceil() as u64;
    let (mut run, mut trial) = (Run::lean(scenario), Trial { cleared_at: None, left: 0, worst: String::new() });
    for check in 1..=CHECKS {
        watch(count, run.now());
        run.seek(time * check / CHECKS);
        let group = run.report().groups.remove(&setup.name).unwrap_or_default();
        // Before its members have positions a group has nothing pending, and has cleared nothing either.
        let is_clear = group.pending <= slack && group.member_count > 0;
        (trial.cleared_at, trial.left) = (trial.cleared_at.or(Some(run.now())).filter(|_| is_clear), group.pending);
        let lags = group
            .offsets
            .iter()
            .flat_map(|(topic, all)| all.iter().map(move |(number, offsets)| (offsets.lag, topic, number)));
        trial.worst = lags.max().map(|(_, topic, number)| format!("{topic}-{number}")).unwrap_or_default();
    }
    Ok(trial)
}

/// `scenario` has only the topics that the group reads.
pub(super) fn search(scenario: &Scenario, setup: &Setup, time: Micros, watch: Watcher) -> Result<Drain, Message> {
    let seconds = time as f64 / SECOND as f64;
    if setup.rate() * seconds > MOST_RECORDS {
        return Err(msg!("refusal.too_long", time = Arg::Duration((MOST_RECORDS / setup.rate()) as u64 * SECOND)));
    }
    let (now, most) = (setup.members.len(), setup.most_useful_members().min(limits::CONSUMERS as usize));
    let has_stall = setup.read().any(|(_, _, partition)| super::findings::is_stalled(partition));
    let say = |key| {
        msg!(
            key,
            proviso = msg!(if has_stall { "drain.stall_cured" } else { "format.empty" }),
            time = Arg::Duration(time),
            lag = setup.lag(),
            now = now,
            most = most,
            assignor = setup.settings.assignor()
        )
    };
    let mut best = (most, attempt(scenario, setup, most, time, watch)?);
    if best.1.cleared_at.is_none() {
        let key = if setup.concurrency(most) < setup.read().count() { "drain.none_with_range" } else { "drain.none" };
        let message = say(key).with("left", best.1.left.into()).with("partition", best.1.worst.into());
        return Ok(Drain { message, counts: vec![now, most] });
    }
    // Fewer than this lack the time for the work, however it is shared out.
    let work = (setup.lag() as f64 + setup.rate() * (seconds - 1.0) - most as f64) * setup.process_time as f64;
    let mut fewest = ((work / time as f64) as usize).clamp(1, most);
    if setup.works_by_partition() {
        // One member does as much as any number, so only the rebalance on the way there can make it too few.
        let trial = attempt(scenario, setup, 1, time, watch)?;
        if trial.cleared_at.is_some() {
            best = (1, trial);
        }
        fewest = 2;
    }
    while fewest < best.0 {
        let count = if best.0 - fewest > TRIED_IN_TURN { fewest.midpoint(best.0) } else { fewest };
        match attempt(scenario, setup, count, time, watch)? {
            trial if trial.cleared_at.is_some() => best = (count, trial),
            _ => fewest = count + 1,
        }
    }
    let (count, after) = (best.0, Arg::Duration(best.1.cleared_at.unwrap_or(time)));
    let mut counts = vec![now, (count - 1).max(1), count];
    counts.sort_unstable();
    Ok(Drain { message: say("drain.enough").with("count", count.into()).with("after", after), counts })
}
