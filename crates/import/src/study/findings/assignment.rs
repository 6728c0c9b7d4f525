//! How the partitions are shared out.

use crate::study::demos::Demo;
use crate::study::finding::{Finding, Kind, Standing};
use crate::study::setup::Setup;
use offsetlab_sim::msg;
use offsetlab_sim::time::MINUTE;

pub(super) fn idle(setup: &Setup) -> Option<Finding> {
    let count = setup.members.len();
    let most = setup.most_useful_members();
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
    let claim = msg!(key, idle = count - working, count = count, partitions = partitions);
    let condition = (!setup.traffic.knows_members).then(|| msg!("condition.members", count = count));
    Some(Finding::provided(Kind::IdleMembers, claim, condition).shown_by(demo))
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

/// An uneven share is a fault only as far as the group is falling behind.
pub(super) fn range_skew(setup: &Setup, falling_behind: Standing) -> Option<Finding> {
    let (fewest, most) = is_skewed(setup).filter(|_| setup.is_seated || setup.traffic.knows_members)?;
    let (key, standing) =
        if setup.is_seated { ("finding.skew", falling_behind) } else { ("finding.would_skew", Standing::Possible) };
    let claim = msg!(key, fewest = fewest, most = most, topics = setup.read_topics().len());
    let fullest = setup.members.iter().filter(|member| member.owns.len() == most);
    let places = fullest.flat_map(|member| member.owns.clone()).collect();
    Some(Finding::new(Kind::RangeSkew, standing, claim).on(places).shown_by(Demo::rebalance(setup)))
}
