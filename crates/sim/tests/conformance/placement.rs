//! Who gets which partition, and which partition gets which key.

use crate::{assert_none, lines_with};
use offsetlab_sim::protocol::GroupId;
use offsetlab_sim::{Run, Scenario, assign_case};
use serde_json::{Value, json};

fn run(document: Value, until: u64) -> Run {
    let mut run = Run::lean(Scenario::parse(&document.to_string()).unwrap());
    run.seek(until);
    run
}

fn partition_of(case: &Value, client: &str) -> u32 {
    let document = json!({
        "version": 1,
        "topics": [{ "name": "t", "partitions": case["partitions"] }],
        "producers": [{ "name": "p", "topic": "t", "client": client }],
        "timeline": [{ "at": "0s", "produce": { "producer": "p", "key": case["key"] } }],
    });
    *run(document, 100_000).report().topics["t"].partitions.iter().find(|(_, log)| log.log_end == 1).unwrap().0
}

#[test]
fn assignors_answer_as_kafkas_classes() {
    let differs = |case: &Value| {
        let answer = assign_case(&case.to_string()).unwrap();
        (answer != case["expected"]).then(|| format!("{case} gave {answer}"))
    };
    assert_none(&lines_with("assignors.jsonl", "expected").iter().filter_map(differs).collect::<Vec<_>>());
}

#[test]
fn keys_go_where_the_java_client_puts_them() {
    for case in lines_with("keys.jsonl", "partition") {
        assert_eq!(case["partition"], partition_of(&case, "java"), "{case}");
    }
}

#[test]
fn keys_go_where_sarama_and_librdkafka_put_them() {
    for case in lines_with("clients.jsonl", "key") {
        for client in ["sarama", "librdkafka"] {
            assert_eq!(case[client], partition_of(&case, client), "{client}: {case}");
        }
    }
}

#[test]
fn groups_commit_to_the_same_partition_of_consumer_offsets() {
    for case in lines_with("keys.jsonl", "offsets_partition") {
        let run = run(json!({ "version": 1, "groups": [{ "name": case["key"] }] }), 0);
        assert_eq!(case["offsets_partition"], run.place_of(run.home_of(GroupId::new(0))).unwrap().1, "{case}");
    }
}

#[test]
fn sarama_and_librdkafka_groups_get_the_same_partitions() {
    let mut differences = Vec::new();
    for case in lines_with("clients.jsonl", "assigned") {
        let topics = case["topics"].as_object().unwrap();
        let document = json!({
            "version": 1,
            "topics": topics.iter().map(|(name, count)| json!({ "name": name, "partitions": count })).collect::<Value>(),
            "groups": [{
                "name": "g",
                "topics": topics.keys().collect::<Vec<_>>(),
                "consumers": case["members"],
                "client": case["client"],
                "config": { "partition.assignment.strategy": case["assignor"] },
            }],
        });
        let members = run(document, 10_000_000).report().to_json()["groups"]["g"]["members"].take();
        differences.extend((members != case["assigned"]).then(|| format!("{case} gave {members}")));
    }
    assert_none(&differences);
}
