//! A run is the same however it is stepped through, watched or rewound.

use crate::dice::Dice;
use crate::{Verdict, ensure};
use offsetlab_sim::time::{MILLISECOND, Micros, SECOND};
use offsetlab_sim::view::{Event, Mishap};
use offsetlab_sim::{Run, Scenario};
use serde_json::json;

pub fn check(scenario: &Scenario) -> Verdict {
    let end = scenario.duration();
    let mut dice = Dice::new(end);
    let mut moments: Vec<Micros> = (0..5).map(|_| dice.below(end)).chain([end]).collect();
    moments.sort_unstable();
    let mut straight = Run::lean(scenario.clone());
    let mut expected = Vec::new();
    for &moment in &moments {
        straight.seek(moment);
        expected.push((moment, straight.report()));
    }

    let mut stepped = Run::new(scenario.clone());
    for (moment, report) in &expected {
        while stepped.now() < *moment {
            let reach = dice.pick(&[50, 16 * MILLISECOND, SECOND]);
            let budget = dice.pick(&[1, 7, u64::MAX]);
            stepped.work_towards((stepped.now() + 1 + dice.below(reach)).min(*moment), budget);
        }
        ensure!(stepped.report() == *report, "any step size gives the same run", "at {moment}");
        look_at(&stepped);
    }
    let rebalances = |run: &Run| run.group_or_first(None).map(|group| run.rebalances(group));
    let seen = rebalances(&stepped);
    let events = |run: &Run| run.events().cloned().collect::<Vec<Event>>();
    ensure!(events(&stepped) == events(&straight), "any step size gives the same events", "");

    for _ in 0..6 {
        let (moment, report) = dice.pick(&expected);
        stepped.seek(moment);
        ensure!(stepped.report() == report, "seeking equals a straight run", "at {moment}");
        look_at(&stepped);
    }

    // An action in the past forks the run, and undoing it brings the old one back.
    stepped.seek(dice.pick(&moments));
    stepped.act(&json!({ "crash_broker": { "id": 1 } })).unwrap();
    stepped.seek(end);
    let mut forked = Run::lean(stepped.scenario().clone());
    forked.seek(end);
    ensure!(stepped.report() == forked.report(), "a fork equals a run of its scenario", "");
    stepped.undo();
    stepped.seek(end);
    ensure!(stepped.report() == straight.report(), "undoing restores the run", "");
    ensure!(events(&stepped) == events(&straight), "undoing restores the events", "");
    ensure!(rebalances(&stepped) == seen, "undoing restores the rebalances", "");
    Ok(())
}

/// Asks for what the page draws, which must not panic in any state.
fn look_at(run: &Run) {
    let group = run.group_or_first(None);
    let parts = run.parts().collect::<Vec<_>>();
    drop((run.picture(group), run.situation(group), run.brokers(group), run.flows(group, &parts, SECOND)));
    for part in parts {
        drop((run.tape(group, part, 12, None), run.replication(part, 12)));
    }
    if let Some(group) = group {
        (0..run.rebalances(group).len()).for_each(|index| drop(run.rebalance(group, index)));
        drop((
            run.describe(group),
            run.lag_view(group),
            run.timeline(group, 50, 10),
            run.offsets_topic(group, true, 9),
        ));
        for mishap in [Mishap::Duplicated, Mishap::Lost, Mishap::Skipped, Mishap::DeadLettered, Mishap::OutOfOrder] {
            run.incidents(group, mishap);
        }
    }
}
