//! How the partitions are shared out.

use super::*;

pub(super) fn idle(setup: &Setup) -> Option<Finding> {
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

pub(super) fn range_skew(setup: &Setup) -> Option<Finding> {
    let (fewest, most) = is_skewed(setup)?;
    Some(present(
        Kind::RangeSkew,
        msg!("finding.skew", fewest = fewest, most = most, topics = setup.read_topics().len()),
        Demo::rebalance(setup),
    ))
}
