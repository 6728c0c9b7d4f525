//! What two snapshots say about a group that does not settle.

use super::{doubts, places};
use crate::facts::Offsets;
use crate::study::demos::Demo;
use crate::study::finding::{Finding, Kind, labels};
use crate::study::flow::{FEW_RECORDS, Flow, Measured};
use crate::study::setup::{Partition, Setup};
use offsetlab_sim::config::Client;
use offsetlab_sim::msg;

/// What waited in each table on a partition whose commit has not moved. Without a commit, that is its whole log.
fn waiting(partition: &Partition) -> Flow {
    let Offsets { committed, start, end } = partition.offsets;
    let lag = end.unwrap_or(0).saturating_sub(committed.or(start).unwrap_or(0));
    let written = partition.change.map_or(0, |change| change.written);
    Flow { written, consumed: 0, earlier: lag.saturating_sub(written), lag }
}

pub(super) fn looping(setup: &Setup) -> Option<Finding> {
    let interval = setup.interval?;
    let churn = setup.traffic.churn;
    let is_unsettled = |partition: &Partition| {
        partition.change.is_some_and(|change| change.changed_owner || (churn.rebalancing > 0 && !partition.has_owner))
    };
    let unsettled = places(setup, is_unsettled);
    let measured: Vec<Measured> =
        unsettled.iter().filter_map(|place| Measured::new(place.clone(), setup.partition(place))).collect();
    let stuck = places(setup, |partition| {
        let has_no_commit = partition.offsets.committed.is_none() && partition.change.is_some_and(|c| c.written > 0);
        let stands_still = partition.flow().is_some_and(Flow::stands_still);
        is_unsettled(partition) && (has_no_commit || stands_still)
    });
    let waiting: Vec<Flow> = stuck.iter().map(|place| waiting(setup.partition(place))).collect();
    // In a backlog, a partition may stand still only because it is waiting for its turn.
    let is_stuck = waiting.iter().any(|flow| flow.lag >= FEW_RECORDS)
        && !setup.is_busy(&measured)
        && interval > setup.commit_gap();
    if !is_stuck && !churn.is_suspect() && (unsettled.is_empty() || setup.members.is_empty()) {
        return None;
    }

    let evidence = match churn.rebalancing {
        0 => msg!("evidence.members", left = churn.left, joined = churn.joined),
        1 => msg!("evidence.rebalancing"),
        _ => msg!("evidence.rebalancing_twice"),
    };
    let settings = &setup.settings;
    let advice = msg!(match settings.client {
        _ if settings.polls_while_busy() => "advice.loop_polling",
        _ if !settings.knows_client() => "advice.loop",
        Client::Java | Client::Spring => "advice.loop_java",
        Client::Librdkafka => "advice.loop_librdkafka",
        Client::Sarama => "advice.loop_sarama",
    });
    // A group that was stopped has no members and no commits either.
    let finding = match is_stuck && !setup.members.is_empty() {
        true => {
            let claim = msg!("finding.loop", names = labels(&stuck), evidence = evidence, advice = advice);
            let condition = match () {
                // Members came and went without a commit, however short the interval.
                _ if churn.left > 0 => None,
                // It may have settled just before the second table.
                _ if churn.rebalancing < 2 && !setup.is_rebalancing => Some(msg!("condition.not_new")),
                _ => doubts::short_gap(setup),
            };
            let condition = condition.or(doubts::little_waiting(&waiting)).or(doubts::rare_commits(setup));
            Finding::provided(Kind::RebalanceLoop, claim, condition).on(stuck)
        }
        false => {
            let claim = msg!("finding.unsettled", evidence = evidence, advice = advice);
            Finding::provided(Kind::RebalanceLoop, claim, Some(msg!("condition.no_deploy"))).on(unsettled)
        }
    };
    let can_overrun = !setup.works_by_partition() && !settings.polls_while_busy();
    Some(if can_overrun { finding.shown_by(Demo::slow_batch(setup)) } else { finding })
}
