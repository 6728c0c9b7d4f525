//! What the Brokers scene shows, for the page's table and for a picture of it.

use crate::offsets::tape::Metrics;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::view::{BrokerState, BrokerView, GroupId, Offset, Picture, ReplicaView, Replication};
use offsetlab_sim::{Run, msg};
use std::cmp::Reverse;

pub const FEW_ROWS: usize = 12;

/// The replicas of each partition, or of the `most` that are worst off, in tapes of this width. Then those of the
/// partition of `__consumer_offsets` that is `home` to a group.
pub fn rows(
    run: &Run,
    picture: &Picture,
    most: usize,
    home: Option<GroupId>,
    width: f64,
) -> Vec<(Replication, Metrics)> {
    let mut partitions: Vec<_> = picture.partitions().map(|(_, view)| view).collect();
    if partitions.len() > most {
        partitions.sort_by_key(|view| (!view.offline, Reverse(view.behind)));
    }
    let home = home.map(|group| (run.home_of(group), Offset(1000)));
    let row = |(part, end)| {
        let metrics = Metrics::fit(width, end, 20.0, false);
        (run.replication(part, metrics.slots()), metrics)
    };
    partitions.iter().take(most).map(|view| (view.part, view.end)).chain(home).map(row).collect()
}

pub fn caption(replica: &ReplicaView) -> Message {
    let role = match (replica.leads, replica.in_sync) {
        (true, _) => "brokers.leader",
        (false, true) => "brokers.in_sync",
        (false, false) => "brokers.out_of_sync",
    };
    msg!("brokers.replica", role = msg!(role), end = replica.end)
}

/// What is out of the ordinary about a broker, and whether that is a fault.
pub fn condition(broker: &BrokerView) -> Option<(bool, Message)> {
    match broker.state {
        BrokerState::Crashed => Some((true, msg!("status.crashed"))),
        BrokerState::Stopped => Some((false, msg!("status.stopped"))),
        BrokerState::Starting => Some((false, msg!("status.restarting"))),
        BrokerState::Up if broker.slow_by > 0 => {
            Some((true, msg!("brokers.behind", time = Arg::Duration(broker.slow_by))))
        }
        BrokerState::Up => None,
    }
}
