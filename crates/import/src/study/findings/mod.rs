//! What is wrong with a group or could go wrong, the most pressing first.

mod assignment;
mod doubts;
mod lag;
mod next;
mod rebalances;
mod settings;
mod trend;

pub(super) use next::{is_checked, next};
pub(super) use settings::poll_limits;

use super::finding::{Finding, Kind, Standing};
use super::readers::readers;
use super::setup::{Partition, Setup};
use crate::ids::Place;

fn places(setup: &Setup, wanted: impl Fn(&Partition) -> bool) -> Vec<Place> {
    let found = setup.read().filter(|(_, _, partition)| wanted(partition));
    found.map(|(topic, number, _)| (topic.into(), number)).collect()
}

pub(super) fn diagnose(setup: &Setup) -> Vec<Finding> {
    let mut readers = readers(setup);
    // A group that has only changed its size is less likely to be in a loop than to have been scaled for its lag.
    let is_likely = |finding: &Finding| finding.standing == Standing::Observed || setup.traffic.churn.is_suspect();
    let (mut found, resized): (Vec<Finding>, Vec<Finding>) =
        rebalances::looping(setup).into_iter().partition(is_likely);
    found.extend(lag::nobody(setup));
    // These two leave nothing to explain about the partitions that they name.
    for finding in found.iter().filter(|finding| finding.standing == Standing::Observed) {
        readers.retain(|reader| reader.lagging.iter().all(|p| finding.partitions.binary_search(&p.place).is_err()));
    }
    found.extend(trend::findings(setup, &readers).into_iter().chain(resized));
    let is_falling_behind = found.iter().find(|finding| finding.kind == Kind::FallingBehind).map(|f| f.standing);
    found.extend(lag::outpaced(setup).filter(|_| is_falling_behind.is_none()));
    found.extend(lag::rewound(setup));
    found.extend(lag::unexplained(setup).filter(|_| !setup.members.is_empty()));
    found.extend(settings::overrun(setup));
    found.extend(assignment::range_skew(setup, is_falling_behind.unwrap_or(Standing::Possible)));
    found.extend(assignment::idle(setup));
    found.extend(super::unbound::findings(setup));
    found.extend(settings::heartbeat(setup));
    found.extend(lag::lag_of_one(setup));
    found.extend(settings::latest(setup));
    found.extend(settings::tight_budget(setup));
    found.sort_by_key(|finding| finding.standing);
    found
}
