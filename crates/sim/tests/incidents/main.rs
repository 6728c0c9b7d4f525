//! Incidents that no recording covers, with the outcomes that Kafka's and the clients' source lead to.

mod operations;
mod settings;
mod workloads;

use offsetlab_sim::protocol::{GroupId, PartId};
use offsetlab_sim::{Run, Scenario};
use serde_json::json;

fn played(text: &str) -> Run {
    let scenario = Scenario::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let mut run = Run::new(scenario.clone());
    run.seek(scenario.duration());
    run
}

/// The value named `name` in each event of one kind.
fn said(run: &Run, key: &str, name: &str) -> Vec<String> {
    let events = run.events().filter(|event| event.message.key == key);
    events.map(|event| format!("{:?}", event.message.arg(name).unwrap())).collect()
}

#[test]
fn every_incident_goes_as_expected() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/incidents")).unwrap();
    let mut unmet = Vec::new();
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "toml") {
        let run = played(&std::fs::read_to_string(&path).unwrap());
        assert!(run.expectations_checked() > 0, "{}", path.display());
        unmet.extend(run.unmet_expectations().iter().map(|error| format!("{}: {error}", path.display())));
    }
    assert!(unmet.is_empty(), "{}", unmet.join("\n"));
}

#[test]
fn a_write_that_waits_on_a_crashed_leader_sees_the_connection_break_and_is_retried_only_until_it_succeeds() {
    let scenario = json!({
        "version": 1,
        "duration": "20s",
        "cluster": { "brokers": 3 },
        "topics": [{ "name": "t", "partitions": 1, "replication_factor": 3 }],
        "producers": [{ "name": "p", "topic": "t", "rate": 10 }],
        "timeline": [
            { "at": "0s", "slow_broker": { "id": 3, "by": "300ms" } },
            { "at": "5s", "crash_broker": { "id": 1 } },
        ],
    });
    let run = played(&scenario.to_string());
    assert!(said(&run, "event.write_retried", "exception")[0].contains("NetworkException"));
    assert_eq!(run.picture(None).producers[0].retrying, None);
}

#[test]
fn a_repeat_is_blamed_on_the_reader_that_left_it() {
    // The second owner commits 10 of the first's 30 records, and then gives the partition up cleanly.
    let scenario = json!({
        "version": 1,
        "duration": "40s",
        "topics": [{ "name": "t", "partitions": 1, "records": 30 }],
        "groups": [{
            "name": "g", "topics": ["t"], "consumers": 1, "commit": "none", "static": true,
            "config": { "auto.offset.reset": "earliest", "max.poll.records": 10 },
        }],
        "timeline": [
            { "at": "10s", "crash_consumer": { "group": "g", "name": "c1" } },
            { "at": "11s", "configure_group": { "group": "g", "commit": "sync", "process_time": "1s" } },
            { "at": "12s", "start_consumer": { "group": "g", "name": "c1" } },
            { "at": "15s", "rebalance": { "group": "g" } },
        ],
    });
    let causes = said(&played(&scenario.to_string()), "event.repeats", "why");
    assert!(causes.len() == 1 && causes[0].contains("why.crashed"), "{causes:?}");
}

#[test]
fn a_record_that_is_replicated_at_once_is_never_drawn_above_the_high_watermark() {
    let scenario = json!({
        "version": 1,
        "duration": "1007ms",
        "cluster": { "brokers": 2 },
        "topics": [{ "name": "t", "partitions": 1, "replication_factor": 2 }],
        "producers": [{ "name": "p", "topic": "t", "config": { "linger.ms": 4 } }],
        "timeline": [{ "at": "1s", "produce": { "producer": "p" } }],
    });
    let run = played(&scenario.to_string());
    let log = &run.report().topics["t"].partitions[&0];
    assert_eq!((log.log_end, log.high_watermark, run.tape(None, PartId::new(0), 10, None).cells.len()), (1, 0, 0));
}

#[test]
fn a_group_that_falls_behind_slowly_is_told_so_and_one_that_keeps_up_is_not() {
    for (consumers, expected) in [(1, true), (2, false)] {
        let scenario = json!({
            "version": 1,
            "topics": [{ "name": "t", "partitions": 6 }],
            "producers": [{ "name": "p", "topic": "t", "rate": 5, "keys": 100 }],
            "groups": [{ "name": "g", "topics": ["t"], "consumers": consumers, "process_time": "250ms" }],
        });
        let mut run = played(&scenario.to_string());
        for seconds in 60..120 {
            run.seek(seconds * 1_000_000);
            assert_eq!(run.lag_view(GroupId::new(0)).growing, expected, "{consumers} at {seconds} s");
        }
    }
}

#[test]
fn another_assignor_is_tried_on_the_partitions_that_the_leader_knew_of() {
    let run = played(
        r#"
        version = 1
        duration = "30s"
        topics = [{ name = "t", partitions = 2 }]
        groups = [{ name = "g", topics = ["t"], consumers = 1 }]
        timeline = [
          { at = "10s", add_partitions = { topic = "t", total = 4 } },
          { at = "20s", add_consumer = { group = "g" } },
        ]
        "#,
    );
    // Sticky would move the same one partition, so there is nothing to add.
    assert_eq!(said(&run, "event.moved", "count"), ["Count(1)"]);
    assert!(said(&run, "event.moved", "aside")[0].contains("format.empty"));
}
