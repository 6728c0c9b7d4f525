//! The sentence about a share group.

use crate::{act, group, opening, wait};
use offsetlab_sim::Run;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::protocol::GroupId;
use serde_json::{Value, json};

/// Two consumers that take one record at a time from one partition, and spend 2 s on each.
fn sharing(changes: Value, records: u64, timeline: Value, seconds: u64) -> Run {
    let member = |name| json!({ "name": name, "owns": { "t": [0] } });
    let mut settings = json!({
        "type": "share", "consumers": [member("c1"), member("c2")], "committed": { "t": [0] }, "process_time": "2s",
        "config": { "share.acquire.mode": "record_limit", "max.poll.records": 1, "share.partition.max.record.locks": 100 },
    });
    settings.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let topics = json!([{ "name": "t", "partitions": 1, "records": records }]);
    opening(settings, json!({ "topics": topics, "producers": [], "timeline": timeline }), seconds)
}

fn slow_first(time: &str) -> Value {
    json!([{ "at": "0s", "poison": { "topic": "t", "partition": 0, "offset": 0, "process_time": time } }])
}

fn said(run: &Run) -> String {
    let message = run.situation(Some(GroupId::new(0))).message;
    let words = Catalogue::english();
    format!("{}. {}", words.text(&message), words.detail(&message)).replace('\u{a0}', " ")
}

#[track_caller]
fn assert_says(run: &Run, words: &str) {
    assert!(said(run).contains(words), "{}", said(run));
}

#[test]
fn it_counts_the_locks_and_says_when_there_are_none() {
    let mut run = sharing(json!({}), 3, json!([]), 1);
    assert_says(&run, "2 consumers share 1 partition. 2 records are locked");
    wait(&mut run, 2);
    assert_says(&run, "1 record is locked");
    wait(&mut run, 2);
    assert_says(&run, "No record is locked");
    assert!(group(&run).consumers.iter().all(|consumer| consumer.status.key == "status.awaiting_records"));
}

#[test]
fn a_consumer_that_has_taken_everything_is_named_beside_those_with_nothing() {
    assert_says(&sharing(json!({ "config": {} }), 3, json!([]), 1), "c1 holds 3 records, while c2 has none");
    let both_busy = json!({ "config": { "max.poll.records": 2, "share.acquire.mode": "record_limit" } });
    assert_says(&sharing(both_busy, 4, json!([]), 1), "4 records are locked");
}

#[test]
fn only_acknowledged_records_have_overtaken() {
    let mut run = sharing(json!({}), 3, slow_first("20s"), 9);
    assert_says(&run, "2 records have overtaken offset 0 of P0");
    wait(&mut run, 12);
    assert_says(&run, "No record is locked");
}

#[test]
fn a_window_is_called_full_only_while_records_wait_beyond_it() {
    let quick = json!({ "process_time": "10ms" });
    let mut run = sharing(quick.clone(), 130, slow_first("20s"), 9);
    assert_says(&run, "The window of P0 is full. 30 records wait beyond it until offset 0 is finished");
    wait(&mut run, 13);
    assert!(!said(&run).contains("window"));
    assert!(!said(&sharing(quick, 100, slow_first("20s"), 9)).contains("window"));
}

#[test]
fn a_frozen_consumer_loses_its_lock_only_if_it_wakes_too_late() {
    let frozen = |length| {
        let freeze = json!({ "at": "1s", "freeze_consumer": { "group": "g", "name": "c1", "for": length } });
        sharing(json!({}), 2, json!([freeze]), 10)
    };
    assert_says(&frozen("40s"), "c1 is frozen, and holds 1 record. The lock runs out in 20 s");
    assert!(!said(&frozen("20s")).contains("runs out"));
}

#[test]
fn a_crash_leaves_a_partition_unread_only_if_nobody_shares_it() {
    let mut run = sharing(json!({}), 0, json!([]), 1);
    act(&mut run, "crash_consumer", "c1");
    wait(&mut run, 10);
    assert_says(&run, "1 consumer reads 1 partition");
    act(&mut run, "crash_consumer", "c2");
    wait(&mut run, 10);
    assert_says(&run, "P0 goes unread");
    wait(&mut run, 60);
    assert_says(&run, "Its start offsets wait");
}

#[test]
fn a_new_group_waits_a_heartbeat_for_its_partitions() {
    let new =
        |consumers: u64, seconds| sharing(json!({ "consumers": consumers, "committed": {} }), 0, json!([]), seconds);
    assert_says(&new(0, 1), "It has no start offsets either");
    assert_says(&new(1, 1), "Nobody reads P0 yet");
    assert_says(&new(1, 20), "1 consumer reads 1 partition");
}

#[test]
fn an_outage_is_described_by_what_the_application_answers() {
    let outage = json!([{ "at": "0s", "outage": { "group": "g", "for": "20s" } }]);
    for (on_error, words) in [("retry", "is released"), ("skip", "is skipped"), ("dead-letter", "is rejected")] {
        assert_says(&sharing(json!({ "on_error": on_error }), 9, outage.clone(), 3), words);
    }
}

#[test]
fn a_record_that_was_accepted_beforehand_is_not_said_to_be_released() {
    let poison = json!([{ "at": "0s", "poison": { "topic": "t", "partition": 0, "offset": 0, "fails": true } }]);
    assert_says(&sharing(json!({ "commit": "before" }), 1, poison, 3), "It had accepted the record");
    let outage = json!([{ "at": "0s", "outage": { "group": "g", "for": "20s" } }]);
    assert_says(&sharing(json!({ "commit": "before" }), 9, outage, 3), "is skipped");
}

#[test]
fn an_expelled_consumer_that_reads_on_pauses_nothing() {
    let cut =
        json!([{ "at": "1s", "disconnect": { "group": "g", "name": "c1", "from": "coordinator", "for": "90s" } }]);
    let alone = json!({ "consumers": [{ "name": "c1", "owns": { "t": [0] } }], "config": { "request.timeout.ms": 120_000, "max.poll.records": 1 } });
    let mut run = sharing(alone, 50, cut, 40);
    assert!(!said(&run).contains("out of the group"));
    wait(&mut run, 21);
    assert_says(&run, "c1 is out of the group and does not know");
    let group = &run.report().groups["g"];
    assert_eq!((group.member_count, group.processed, group.paused_ms), (0, 30, 0));
}
