//! What is wrong with a group or could go wrong, the most pressing first.

mod assignment;
mod lag;
mod settings;

pub(super) use lag::is_stalled;

use super::client::{HEARTBEAT, POLL_INTERVAL, POLL_RECORDS, RESET, SESSION};
use super::demos::Demo;
use super::finding::{Finding, Kind, Standing};
use super::setup::{Partition, Setup};
use super::traffic::Change;
use crate::facts::Place;
use crate::read::values::METADATA_AGE;
use assignment::{idle, range_skew};
use lag::{hot, lag_of_one, nobody, outpaced, stalled};
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;
use offsetlab_sim::time::{MINUTE, SECOND};
use settings::{heartbeat, latest, slow_batch};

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
