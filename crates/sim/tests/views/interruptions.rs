//! Work that stops inside an instant, as the page's does when one instant holds a great deal.

use crate::*;
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::Viewport;
use std::collections::BTreeSet;

const END: Micros = 3 * SECOND;

/// Long bursts among the entries at 0 s and at 1 s, and at 2 s a request from every producer to every broker.
fn crowded() -> Scenario {
    let names = || (0..1500).map(|index| format!("p{index}"));
    let burst = |at, producer: String, count| json!({ "at": at, "produce": { "producer": producer, "count": count } });
    let joining = |at| json!({ "at": at, "add_consumer": { "group": "g" } });
    let long = |at| [joining(at), burst(at, "p0".into(), 450_000), joining(at)];
    let short = names().map(|name| burst("2s", name, 100));
    let scenario = json!({
        "version": 1,
        "cluster": { "brokers": 16 },
        "topics": [{ "name": "t", "partitions": 16 }],
        "producers": names().map(|name| json!({ "name": name, "topic": "t", "keys": 1000 })).collect::<Vec<_>>(),
        "groups": [{ "name": "g", "topics": ["t"], "consumers": 1 }],
        "timeline": long("0s").into_iter().chain(long("1s")).chain(short).collect::<Vec<_>>(),
    });
    Scenario::parse(&scenario.to_string()).unwrap()
}

fn outcome(run: &Run) -> (Value, Vec<String>, usize) {
    let events = run.events().map(|event| format!("{} {:?}", event.at, event.message)).collect();
    (run.report().to_json(), events, run.trace("g", 0, run.now()).len())
}

#[test]
fn a_run_that_stops_inside_instants_can_be_drawn_and_rewound_and_ends_the_same() {
    let mut straight = Run::new(crowded());
    straight.seek(END);
    let mut run = Run::begun(crowded(), 100);
    let mut stops = BTreeSet::new();
    loop {
        if run.is_inside_instant() && stops.insert(run.now()) {
            let now = run.now();
            let mut other = run.clone();
            assert_eq!(
                run.frame(&Viewport { group: run.first_group(), slots: Some(&|_, _| 9), search: "", focus: None }).now,
                now
            );
            for time in [now, now.saturating_sub(1), END] {
                other.seek(time);
                straight.seek(time);
                assert_eq!(other.report().to_json(), straight.report().to_json(), "from {now} to {time}");
            }
            assert_eq!(outcome(&other), outcome(&straight), "from {now}");
        }
        if run.work_towards(END, 100) {
            break;
        }
    }
    assert!(stops.contains(&0) && stops.contains(&SECOND) && stops.last() > Some(&(2 * SECOND)), "{stops:?}");
    assert_eq!(outcome(&run), outcome(&straight));
}

#[test]
fn an_action_inside_an_instant_follows_all_its_entries() {
    let mut whole = Run::new(crowded());
    let mut halted = Run::new(crowded());
    whole.seek(SECOND);
    while !(halted.work_towards(SECOND, 100) || halted.now() == SECOND) {}
    assert!(halted.is_inside_instant());
    for run in [&mut whole, &mut halted] {
        act(run, "crash_consumer", "c5");
        run.seek(END);
    }
    assert_eq!(outcome(&halted), outcome(&whole));
}
