//! What the lag says about a group.

use super::*;

pub(super) fn nobody(setup: &Setup) -> Option<Finding> {
    let demo = Demo::resized(msg!("demo.as_pasted"), [0, 1, setup.most_useful_members().min(100)], 2 * MINUTE);
    (setup.members.is_empty() && setup.lag() > 0)
        .then(|| present(Kind::NoMembers, msg!("finding.nobody", lag = setup.lag()), demo))
}

pub(in crate::study) fn is_stalled(partition: &Partition) -> bool {
    let has_waited = |change: Change| change.earlier_lag > 1 || partition.lag() >= NOTABLE_LAG;
    partition.has_owner && partition.change.is_some_and(|change| change.consumed == Some(0) && has_waited(change))
}

pub(super) fn stalled(setup: &Setup) -> Option<Finding> {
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

pub(super) fn hot(setup: &Setup) -> Option<Finding> {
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

pub(super) fn outpaced(setup: &Setup) -> Option<Finding> {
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
    let names: Vec<String> = stuck.iter().map(label).collect();
    let finding = |(key, is_marker)| {
        possible(Kind::LagOfOne, msg!(key, names = names.clone()), Demo::last_record(&stuck, is_marker))
    };
    [("finding.marker", true), ("finding.off_by_one", false)].map(finding).into()
}
