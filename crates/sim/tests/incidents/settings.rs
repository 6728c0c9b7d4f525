//! What single settings do to a run.

use crate::{played, said};
use offsetlab_sim::Run;
use offsetlab_sim::protocol::GroupId;
use serde_json::{Value, json};

fn play(mut document: Value) -> Run {
    document["version"] = 1.into();
    played(&document.to_string())
}

fn report(document: Value) -> Value {
    play(document).report().to_json()
}

/// How many of twelve partitions get any of four seconds' records.
fn partitions_written(client: &str, keys: u64, config: Value) -> usize {
    let run = play(json!({
        "duration": "10s",
        "topics": [{ "name": "t", "partitions": 12 }],
        "producers": [{ "name": "p", "topic": "t", "client": client, "rate": 20, "keys": keys, "config": config }],
        "timeline": [{ "at": "4s", "configure_producer": { "name": "p", "rate": 0 } }],
    }));
    run.report().topics["t"].partitions.values().filter(|log| log.log_end > 0).count()
}

#[test]
fn librdkafka_sticks_to_a_partition_for_twice_its_linger() {
    assert_eq!(partitions_written("librdkafka", 0, json!({ "linger.ms": 2500 })), 1);
    assert!(partitions_written("librdkafka", 0, json!({ "linger.ms": 2500, "sticky.partitioning.linger.ms": 0 })) > 9);
}

#[test]
fn a_partitioner_can_ignore_keys() {
    assert!(partitions_written("java", 100, json!({})) > 9);
    assert_eq!(partitions_written("java", 100, json!({ "partitioner.ignore.keys": true })), 1);
    assert!(partitions_written("librdkafka", 1, json!({ "partitioner": "random", "linger.ms": 2500 })) > 9);
    assert!(partitions_written("sarama", 1, json!({ "Producer.Partitioner": "NewRandomPartitioner" })) > 9);
}

#[test]
fn librdkafka_notices_a_partition_by_its_refresh_interval() {
    let owned = |key: &str, millis: i64| {
        let report = report(json!({
            "duration": "60s",
            "topics": [{ "name": "t", "partitions": 1 }],
            "groups": [{ "name": "g", "topics": ["t"], "consumers": 1, "client": "librdkafka", "config": { key: millis } }],
            "timeline": [{ "at": "10s", "add_partitions": { "topic": "t", "total": 2 } }],
        }));
        report["groups"]["g"]["members"]["c1"]["t"].clone()
    };
    assert_eq!(owned("metadata.max.age.ms", 15_000), json!([0]));
    assert_eq!(owned("topic.metadata.refresh.interval.ms", 15_000), json!([0, 1]));
    assert_eq!(owned("topic.metadata.refresh.interval.ms", 0), json!([0]));
}

#[test]
fn the_finest_unit_of_retention_wins() {
    let is_deleted = |config: Value| {
        let report = report(json!({
            "duration": "90m", "cluster": { "config": config }, "topics": [{ "name": "t", "partitions": 1, "records": 5 }],
        }));
        report["topics"]["t"]["partitions"]["0"]["log_start"] == 5
    };
    assert!(is_deleted(json!({ "log.retention.hours": 1 })));
    assert!(!is_deleted(json!({ "log.retention.hours": 2 })));
    assert!(!is_deleted(json!({ "log.retention.hours": -1 })));
    assert!(!is_deleted(json!({ "log.retention.hours": 1, "log.retention.minutes": 100 })));
    assert!(is_deleted(json!({ "log.retention.minutes": 100, "log.retention.ms": 1000 })));
}

#[test]
fn a_joiner_of_a_full_group_dies_and_disturbs_nobody() {
    for (protocol, limit, other) in [
        ("classic", "group.max.size", "group.consumer.max.size"),
        ("consumer", "group.consumer.max.size", "group.max.size"),
    ] {
        let run = play(json!({
            "duration": "60s",
            "cluster": { "config": { limit: 2, other: 1 } },
            "topics": [{ "name": "t", "partitions": 6 }],
            "groups": [{ "name": "g", "topics": ["t"], "consumers": 2, "config": { "group.protocol": protocol } }],
            "timeline": [{ "at": "30s", "add_consumer": { "group": "g" } }],
        }));
        let deaths = said(&run, "event.failed", "exception");
        assert!(deaths.len() == 1 && deaths[0].contains("GroupMaxSizeReachedException"), "{protocol}: {deaths:?}");
        let members = &run.report().to_json()["groups"]["g"]["members"];
        assert_eq!(members.as_object().unwrap().keys().collect::<Vec<_>>(), ["c1", "c2"]);
    }
}

#[test]
fn a_group_that_starts_too_large_forms_with_those_who_fit() {
    let report = report(json!({
        "duration": "20s",
        "cluster": { "config": { "group.max.size": 2 } },
        "topics": [{ "name": "t", "partitions": 6 }],
        "groups": [{ "name": "g", "topics": ["t"], "consumers": 5 }],
    }));
    assert_eq!([&report["groups"]["g"]["member_count"], &report["groups"]["g"]["rebalances"]], [2, 1]);
}

#[test]
fn a_client_id_begins_the_member_id_and_so_orders_the_members() {
    let run = play(json!({
        "duration": "10s",
        "topics": [{ "name": "t", "partitions": 3 }],
        "groups": [{ "name": "g", "topics": ["t"], "consumers": [{ "config": { "client.id": "zebra" } }, {}] }],
    }));
    assert_eq!(run.report().to_json()["groups"]["g"]["members"], json!({ "c1": { "t": [2] }, "c2": { "t": [0, 1] } }));
    assert_eq!(run.describe(GroupId::new(0)).matches("zebra").count(), 2);
}

/// Whether a poll overruns when four partitions get 25 records of 1 kB each, which take 20 s in all.
fn overruns(batch_bytes: u64, key: &str, fetch_bytes: u64) -> bool {
    let send = |partition| json!({ "at": "5s", "produce": { "producer": "p", "count": 25, "partition": partition } });
    let mut timeline: Vec<Value> = (0..4).map(send).collect();
    timeline.push(json!({ "at": "20s", "add_consumer": { "group": "g" } }));
    let run = play(json!({
        "duration": "2m",
        "topics": [{ "name": "t", "partitions": 4 }],
        "producers": [{ "name": "p", "topic": "t", "record_bytes": 1000, "config": { "batch.size": batch_bytes } }],
        "groups": [{
            "name": "g", "topics": ["t"], "process_time": "200ms", "commit": "sync",
            "config": { "auto.offset.reset": "earliest", "max.poll.interval.ms": 4500, key: fetch_bytes },
        }],
        "timeline": timeline,
    }));
    let overruns = run.events().any(|event| event.message.key == "event.poll_overdue");
    assert!(overruns || run.report().groups["g"].processed == 100);
    overruns
}

#[test]
fn a_fetch_is_cut_between_batches_and_its_first_comes_whole() {
    let each = "max.partition.fetch.bytes";
    let all = "fetch.max.bytes";
    assert!(!overruns(2200, each, 5000));
    assert!(overruns(2200, each, 10_000));
    assert!(!overruns(2200, all, 10_000));
    assert!(overruns(200_000, each, 5000));
    assert!(overruns(200_000, all, 5000));
}

#[test]
fn a_producer_fails_in_its_clients_words() {
    let cases = [
        ("java", "NotEnoughReplicasException"),
        ("sarama", "ErrNotEnoughReplicas"),
        ("librdkafka", "ERR__MSG_TIMED_OUT"),
    ];
    for (client, error) in cases {
        let run = play(json!({
            "duration": "6m",
            "cluster": { "brokers": 2 },
            "topics": [{ "name": "t", "partitions": 1, "replication_factor": 2, "config": { "min.insync.replicas": 2 } }],
            "producers": [{
                "name": "p", "topic": "t", "client": client,
                "config": { "acks": "all", "retries": if client == "librdkafka" { i32::MAX } else { 3 } },
            }],
            "timeline": [{ "at": "1s", "stop_broker": { "id": 2 } }, { "at": "9s", "produce": { "producer": "p" } }],
        }));
        let errors = said(&run, "event.write_failed", "exception");
        assert!(errors.len() == 1 && errors[0].contains(error), "{client}: {errors:?}");
    }
}
