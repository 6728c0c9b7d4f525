use crate::*;
use offsetlab_sim::view::protocol::{Folding, Presence};
use offsetlab_sim::view::{Health, LagView, Remaining, Tail, Timeout};

const GROUP: GroupId = GroupId::from_raw_unchecked(0);

/// Four partitions for each consumer, whose records take 100 ms on average, at this share of their capacity.
fn loaded(consumers: u32, load: f64, process_time: &Value) -> Run {
    let rate = (10.0 * f64::from(consumers) * load).round();
    let top = json!({
        "topics": [{ "name": "t", "partitions": 4 * consumers }],
        "producers": [{ "name": "p", "topic": "t", "rate": rate, "keys": 100_000, "arrivals": "poisson" }],
    });
    opening(json!({ "consumers": consumers, "process_time": process_time }), top, 60)
}

fn process_times() -> [Value; 3] {
    [json!("100ms"), json!({ "p50": "61ms", "p99": "610ms" }), json!({ "p50": "14ms", "p99": "1400ms" })]
}

/// In how many of the next seconds the lag is said to be so.
fn seconds_with(run: &mut Run, seconds: usize, is_so: impl Fn(LagView) -> bool) -> usize {
    let each = std::iter::repeat_with(|| {
        wait(run, 1);
        run.lag_view(GROUP)
    });
    each.take(seconds).filter(|&lag| is_so(lag)).count()
}

#[test]
fn a_queue_that_comes_and_goes_below_capacity_is_no_trend() {
    for (process_time, consumers) in process_times().iter().flat_map(|time| [(time, 1), (time, 12)]) {
        // One very slow record leaves a real backlog, and the group does then catch up.
        let is_false = |lag: LagView| lag.growing || (lag.drains_in.is_some() && lag.records < 100);
        let seconds = seconds_with(&mut loaded(consumers, 0.8, process_time), 900, is_false);
        assert_eq!(seconds, 0, "{consumers} consumers, {process_time}");
    }
}

#[test]
fn a_random_load_above_capacity_falls_behind_and_then_catches_up() {
    for (process_time, consumers) in process_times().iter().flat_map(|time| [(time, 1), (time, 12)]) {
        let mut run = loaded(consumers, 1.5, process_time);
        let growing = seconds_with(&mut run, 240, |lag| lag.growing);
        run.act(&json!({ "configure_producer": { "name": "p", "rate": 2 * consumers } })).unwrap();
        wait(&mut run, 20);
        let draining = seconds_with(&mut run, 60, |lag| lag.drains_in.is_some());
        assert!(growing >= 180 && draining >= 45, "{consumers} consumers, {process_time}: {growing}, {draining}");
    }
}

#[test]
fn a_ready_made_tail_keeps_the_mean() {
    for mean in [1_000, 10_000, 250_000, 2 * SECOND, 3600 * SECOND] {
        let tail = Tail::around(mean);
        assert!(tail.mean().abs_diff(mean) <= mean / 20, "{mean}: {tail:?}");
        assert_eq!(Tail::of(&tail.to_json()), Some(tail));
    }
    assert_eq!(Tail::around(0).p50, 1, "a median of nothing would be refused");
}

#[test]
fn a_replacement_stands_beside_the_old_consumer_and_then_in_its_place() {
    let mut run = opening(json!({ "consumers": 3 }), json!({}), 20);
    let deploy = json!({ "rolling_restart": { "group": "g", "every": "30s", "surge": true, "startup": "10s" } });
    let names = |run: &Run| Vec::from_iter(group(run).consumers.into_iter().map(|consumer| consumer.name)).join(" ");
    run.act(&deploy).unwrap();
    wait(&mut run, 4);
    let new = &group(&run).consumers[1];
    assert_eq!((names(&run), new.status.to_string()), ("c1 c4 c2 c3".into(), "starting in place of c1".into()));
    assert_eq!(new.countdown.map(|wait| (wait.timeout, wait.left)), Some((Timeout::Startup, 6 * SECOND)));
    wait(&mut run, 20);
    assert_eq!(names(&run), "c4 c2 c3");
    assert!(group(&run).consumers.iter().all(|consumer| consumer.replaces.is_none()));
    wait(&mut run, 100);
    run.act(&deploy).unwrap();
    wait(&mut run, 4);
    assert_eq!(names(&run), "c4 c7 c5 c6");
}

#[test]
fn an_autoscalers_reserve_is_nowhere_to_be_seen_until_it_is_started() {
    let autoscale = json!({ "lag": 5, "min": 2, "max": 5, "every": "30s" });
    let mut run = opening(json!({ "autoscale": autoscale, "process_time": "2s" }), json!({}), 20);
    let counts = |run: &Run| {
        let sequence = run.sequence(&run.stretch(GROUP, run.now() - SECOND, run.now()), Folding::Routine);
        let lanes = sequence.names.consumers().filter(|&id| sequence.opening.presence(id) != Presence::NotRunning);
        [group(run).consumers.len(), lanes.count(), group(run).autoscaler.unwrap().size as usize]
    };
    assert_eq!(counts(&run), [2; 3]);
    assert_eq!(group(&run).autoscaler.unwrap().next_look, Remaining { left: 10 * SECOND, of: 30 * SECOND });
    wait(&mut run, 60);
    assert_eq!(counts(&run), [5; 3]);
}

#[test]
fn a_consumer_looks_unwell_all_through_an_outage() {
    let mut run = opening(json!({}), json!({}), 20);
    run.act(&json!({ "outage": { "group": "g", "for": "30s" } })).unwrap();
    wait(&mut run, 5);
    while run.now() < 49 * SECOND {
        run.seek(run.now() + SECOND / 10);
        assert!(group(&run).consumers.iter().all(|consumer| consumer.health == Health::Unwell), "at {}", run.now());
    }
}

#[test]
fn of_two_outages_the_one_that_ends_last_is_shown() {
    let mut run = opening(json!({}), json!({}), 20);
    for length in ["30s", "5s"] {
        run.act(&json!({ "outage": { "group": "g", "for": length } })).unwrap();
        wait(&mut run, 1);
    }
    assert_eq!(group(&run).outage, Some(Remaining { left: 28 * SECOND, of: 30 * SECOND }));
    wait(&mut run, 28);
    assert_eq!(group(&run).outage, None);
}
