//! What else could keep a commit in place between two tables of a healthy group.

use crate::study::client::Origin;
use crate::study::flow::{COMMIT_INTERVAL, FEW_RECORDS, Flow, LONG_WAIT};
use crate::study::setup::Setup;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;

pub(super) fn rare_commits(setup: &Setup) -> Option<Message> {
    setup.settings.may_commit_rarely().then(|| msg!("condition.ack_mode"))
}

/// Too little has waited on each of these partitions. A lag of one or two may be transaction markers.
pub(super) fn little_waiting(flows: &[Flow]) -> Option<Message> {
    match () {
        _ if flows.iter().all(|flow| flow.lag < FEW_RECORDS) => Some(msg!("condition.few")),
        _ if flows.iter().all(|flow| flow.earlier <= 2) => Some(msg!("condition.waited")),
        _ => None,
    }
}

/// The tables may both lie between two commits.
pub(super) fn short_gap(setup: &Setup) -> Option<Message> {
    let interval = setup.interval?;
    // A partition that was close behind its log both times has been through a whole round of commits.
    let mut flows = setup.read().filter_map(|(_, _, partition)| partition.flow());
    let saw_commits = flows.any(|flow| flow.written >= FEW_RECORDS && flow.peak() <= flow.written / 4);
    let knows_commits = setup.settings.commit == "auto" && setup.settings.origin(COMMIT_INTERVAL) == Origin::Pasted;
    let key = match () {
        _ if saw_commits => return None,
        _ if !setup.traffic.is_timed => "condition.interval",
        _ if interval <= LONG_WAIT + LONG_WAIT / 2 && !knows_commits => "condition.commits",
        _ => return None,
    };
    Some(msg!(key, time = Arg::Duration(interval)))
}
