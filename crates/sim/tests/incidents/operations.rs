//! Deploys, outages and the autoscaler.

use crate::{played, said};
use offsetlab_sim::report::GroupReport;
use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};

fn begun(rate: Value, settings: Value, timeline: Value) -> Run {
    let mut group =
        json!({ "name": "g", "topics": ["t"], "consumers": 2, "config": { "auto.offset.reset": "earliest" } });
    group.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    let scenario = json!({
        "version": 1,
        "topics": [{ "name": "t", "partitions": 6 }],
        "producers": [{ "name": "p", "topic": "t", "keys": 500, if rate.is_array() { "profile" } else { "rate" }: rate }],
        "groups": [group],
        "timeline": timeline,
    });
    Run::new(Scenario::parse(&scenario.to_string()).unwrap())
}

fn at(run: &mut Run, seconds: f64) -> GroupReport {
    run.seek((seconds * SECOND as f64) as u64);
    run.report().groups["g"].clone()
}

fn members_at(run: &mut Run, seconds: f64) -> String {
    Vec::from_iter(at(run, seconds).members.into_keys()).join(" ")
}

fn cards(run: &Run) -> Vec<String> {
    let group = run.picture(run.group_named("g")).group.unwrap();
    group.consumers.iter().map(|card| format!("{} {}", card.name, card.status.key)).collect()
}

fn deploy(fields: Value) -> Value {
    let mut deploy = json!({ "group": "g", "every": "20s" });
    deploy.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!([{ "at": "20s", "rolling_restart": deploy }])
}

#[test]
fn a_surge_starts_each_replacement_under_a_new_name_before_the_old_one_stops() {
    let mut run = begun(10.into(), json!({}), deploy(json!({ "surge": true, "startup": "8s" })));
    assert_eq!(members_at(&mut run, 27.9), "c1 c2");
    assert_eq!(cards(&run)[1], "c3 status.replacing");
    assert_eq!(members_at(&mut run, 28.9), "c1 c2 c3");
    assert_eq!(members_at(&mut run, 35.0), "c2 c3");
    assert_eq!(members_at(&mut run, 60.0), "c3 c4");
    assert_eq!((cards(&run).len(), run.report().groups["g"].duplicates), (2, 0));
}

#[test]
fn without_a_surge_the_startup_comes_between_the_stop_and_the_return() {
    let mut run = begun(10.into(), json!({}), deploy(json!({ "startup": "8s" })));
    assert_eq!(members_at(&mut run, 27.9), "c2");
    assert_eq!(members_at(&mut run, 28.2), "c1 c2");
    assert_eq!(said(&run, "event.configured", "name"), [""; 0]);
}

#[test]
fn a_consumer_that_outlasts_its_grace_is_killed_and_its_work_is_repeated() {
    for surge in [false, true] {
        let outcome = |grace: &str| {
            let mut timeline = deploy(json!({ "surge": surge, "grace": grace, "every": "5m" }));
            let burst = json!({ "at": "15s", "produce": { "producer": "p", "partition": 0, "count": 100 } });
            timeline.as_array_mut().unwrap().push(burst);
            let mut run = begun(0.into(), json!({ "process_time": "200ms" }), timeline);
            let group = at(&mut run, 200.0);
            (said(&run, "event.killed", "who").len(), group.duplicates > 0, group.processed, group.member_count)
        };
        assert_eq!(outcome("5s"), (1, true, 100, 2));
        assert_eq!(outcome("30s"), (0, false, 100, 2));
    }
}

#[test]
fn a_frozen_consumer_is_killed_on_time() {
    let mut timeline = deploy(json!({ "grace": "5s", "downtime": "1s" }));
    let freeze = json!({ "at": "19s", "freeze_consumer": { "group": "g", "name": "c1", "for": "5m" } });
    timeline.as_array_mut().unwrap().push(freeze);
    let mut run = begun(10.into(), json!({}), timeline);
    assert_eq!(members_at(&mut run, 27.0), "c1 c1~ c2");
}

#[test]
fn a_second_deploy_replaces_the_replacements_and_a_stopped_consumer_stays_down() {
    let surge = json!({ "group": "g", "every": "20s", "surge": true });
    let timeline = json!([
        { "at": "10s", "stop_consumer": { "group": "g", "name": "c3" } },
        { "at": "20s", "rolling_restart": surge },
        { "at": "25s", "rolling_restart": surge },
    ]);
    let mut run = begun(10.into(), json!({ "consumers": 3 }), timeline);
    let members = members_at(&mut run, 120.0);
    assert_eq!((members.split(' ').count(), cards(&run).len()), (2, 2));
    assert_eq!(said(&run, "event.replacing_at_once", "old").len(), 4, "{members}");
}

#[test]
fn an_outage_holds_records_back_or_loses_them_as_the_error_handling_has_it() {
    for client in ["java", "sarama", "librdkafka"] {
        for workers in [0, 4] {
            let outcome = |on_error: &str, sentence: &str| {
                let timeline = json!([{ "at": "20050ms", "outage": { "group": "g", "for": "10s" } }]);
                let mut run =
                    begun(10.into(), json!({ "client": client, "workers": workers, "on_error": on_error }), timeline);
                let before = at(&mut run, 20.06).processed;
                assert_eq!(at(&mut run, 30.0).processed, before);
                assert_eq!(run.situation(run.group_named("g")).message.key, sentence);
                let group = at(&mut run, 60.05);
                assert!(
                    run.events().count() < 60 && !run.situation(run.group_named("g")).message.key.contains("outage")
                );
                (group.processed, group.lost, group.dead_lettered, group.latency_ms.unwrap().max > 9000.0)
            };
            let waits = if workers == 0 { "now.outage_retries" } else { "now.outage" };
            assert_eq!(outcome("retry", waits), (601, 0, 0, true), "{client} {workers}");
            assert_eq!(outcome("skip", "now.outage_skips"), (501, 100, 0, false), "{client} {workers}");
            assert_eq!(outcome("dead-letter", "now.outage_dead_letters"), (501, 0, 100, false), "{client} {workers}");
        }
    }
}

#[test]
fn an_outage_cuts_a_batch_short_and_the_longer_of_two_decides_the_end() {
    let run = played(
        r#"
        version = 1
        duration = "40s"
        topics = [{ name = "t", partitions = 1, records = 100 }]
        groups = [{ name = "g", topics = ["t"], consumers = [{ owns.t = [0] }], committed.t = [0], process_time = "1s" }]
        timeline = [
          { at = "10500ms", outage = { group = "g", for = "20s" } },
          { at = "12s", outage = { group = "g", for = "1s" } },
          { at = "30s", expect.groups.g.processed = 10 },
          { at = "40s", expect.groups.g.processed = { min = 18, max = 20 } },
        ]
        "#,
    );
    assert_eq!(run.unmet_expectations(), []);
    assert_eq!(run.events().filter(|event| event.message.key == "event.outage_over").count(), 1);
}

#[test]
fn the_autoscaler_adds_at_once_within_its_bounds_and_removes_only_after_the_cooldown() {
    let profile = json!([{ "at": "60s", "rate": 2 }, { "at": "60s", "rate": 35 }, { "at": "150s", "rate": 35 }, { "at": "150s", "rate": 2 }]);
    let autoscale = json!({ "lag": 100, "min": 1, "max": 5, "every": "10s", "cooldown": "1m" });
    let mut run = begun(profile, json!({ "consumers": 1, "process_time": "100ms", "autoscale": autoscale }), json!([]));
    assert_eq!(cards(&run).len(), 1);
    let mut wishes = Vec::new();
    let mut size = 1;
    for look in 1..60 {
        wishes.push(at(&mut run, f64::from(look * 10)).lag.div_ceil(100).clamp(1, 5));
        size = size.min(*wishes.iter().rev().take(6).max().unwrap()).max(*wishes.last().unwrap());
        at(&mut run, f64::from(look * 10) + 0.001);
        let scaled = run.events().rfind(|event| event.message.key.starts_with("event.scaled"));
        let decided = scaled.map_or("Count(1)".into(), |event| format!("{:?}", event.message.arg("to").unwrap()));
        assert_eq!(decided, format!("Count({size})"), "at look {look}");
    }
    assert_eq!((wishes.iter().max(), members_at(&mut run, 600.0), cards(&run).len()), (Some(&5), "c1".into(), 1));
}

#[test]
fn the_autoscaler_keeps_its_numbers_through_a_deploy_a_crash_and_a_removal_until_it_is_taken_away() {
    let mut timeline = deploy(json!({ "surge": true, "startup": "15s" }));
    timeline.as_array_mut().unwrap().extend([
        json!({ "at": "121s", "crash_consumer": { "group": "g", "name": "c4" } }),
        json!({ "at": "201s", "remove_consumer": { "group": "g", "name": "c5" } }),
        json!({ "at": "301s", "configure_group": { "group": "g", "autoscale": "-" } }),
        json!({ "at": "302s", "stop_consumer": { "group": "g", "name": "c4" } }),
    ]);
    let autoscale = json!({ "lag": 1000, "min": 2, "max": 3, "every": "10s" });
    let mut run = begun(10.into(), json!({ "autoscale": autoscale }), timeline);
    assert_eq!(members_at(&mut run, 120.0), "c4 c5");
    assert_eq!(said(&run, "event.scaled_out", "to").len() + said(&run, "event.scaled_in", "to").len(), 0);
    assert_eq!(members_at(&mut run, 200.0), "c4 c5");
    assert_eq!(members_at(&mut run, 300.0), "c4 c6");
    assert_eq!(members_at(&mut run, 400.0), "c6");
}

#[test]
fn a_group_scales_to_nothing_only_once_it_has_a_commit_and_comes_back_for_new_records() {
    let autoscale = json!({ "lag": 100, "min": 0, "max": 3, "every": "10s", "cooldown": "0s" });
    let timeline = json!([{ "at": "61s", "produce": { "producer": "p", "count": 5 } }]);
    let mut run = begun(0.into(), json!({ "consumers": 0, "autoscale": autoscale }), timeline);
    assert_eq!([15.0, 60.0, 75.0].map(|time| members_at(&mut run, time)), ["c1", "", "c1"]);
    assert_eq!(at(&mut run, 100.0).processed, 5);
}

#[test]
fn without_commits_the_autoscaler_holds_its_size_and_the_scenario_is_warned() {
    let autoscale = json!({ "lag": 100, "max": 5, "every": "10s", "cooldown": "0s" });
    let mut run = begun(10.into(), json!({ "commit": "external", "autoscale": autoscale }), json!([]));
    assert_eq!((members_at(&mut run, 100.0), run.scenario().warnings().len()), ("c1 c2".into(), 1));
}

#[test]
fn a_deploy_does_not_wait_for_the_reserve_and_an_action_on_a_replaced_consumer_is_told_so() {
    let mut timeline = deploy(json!({ "surge": true }));
    timeline.as_array_mut().unwrap().extend([
        json!({ "at": "1s", "add_consumer": { "group": "g" } }),
        json!({ "at": "70s", "crash_consumer": { "group": "g", "name": "c1" } }),
    ]);
    let autoscale = json!({ "lag": 1000, "min": 3, "max": 9 });
    let mut run = begun(10.into(), json!({ "autoscale": autoscale }), timeline);
    assert_eq!(members_at(&mut run, 75.0), "c11 c12 c13");
    assert_eq!(said(&run, "event.no_change", "name"), ["Text(\"c1\")"]);
    assert!(run.scenario().warnings()[0].to_string().contains("c11"));
    assert!(run.act(&json!({ "add_consumer": { "group": "g", "name": "c1" } })).is_err());
}
