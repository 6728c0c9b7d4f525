//! How much a paste can show, and which further paste would tell more.

use crate::study::finding::{Finding, Kind, Standing};
use crate::study::setup::Setup;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::time::MINUTE;

/// Whether the paste could have shown a fault in the lag, so that the lack of a finding means something.
pub(in crate::study) fn is_checked(setup: &Setup) -> bool {
    let has_commits = setup.read().any(|(_, _, partition)| partition.flow().is_some());
    has_commits && setup.interval.is_some_and(|interval| interval > setup.commit_gap())
}

pub(in crate::study) fn next(setup: &Setup, findings: &[Finding]) -> Option<Message> {
    let has = |kind| findings.iter().any(|finding| finding.kind == kind);
    let is_unsure = |finding: &Finding| match finding.kind {
        Kind::FallingBehind | Kind::HotPartition | Kind::SlowMember => finding.standing == Standing::Possible,
        kind => kind == Kind::Backlog,
    };
    let is_apart = |minutes| setup.traffic.is_timed && setup.interval >= Some(minutes * MINUTE);
    let is_rewound = setup.read().any(|(_, _, partition)| partition.change.is_some_and(|it| it.rewound > 0));
    let longer = if is_apart(4) || is_rewound { "next.later" } else { "next.longer" };
    Some(msg!(match () {
        _ if setup.read().all(|(_, _, partition)| partition.offsets.end.is_none()) => "next.tables",
        _ if setup.interval.is_none() && setup.is_rebalancing => "next.rebalancing",
        _ if setup.interval.is_none() => "next.second",
        _ if has(Kind::RebalanceLoop) || (setup.members.is_empty() && !findings.is_empty()) => "next.log",
        _ if !is_checked(setup) => longer,
        _ if !setup.traffic.is_timed => "next.dates",
        _ if has(Kind::Stalled) && is_apart(10) => "next.long_stall",
        _ if has(Kind::Stalled) => "next.stall",
        _ if findings.iter().any(is_unsure) => longer,
        _ if has(Kind::FallingBehind) && !setup.is_seated => "next.members",
        _ => return None,
    }))
}
