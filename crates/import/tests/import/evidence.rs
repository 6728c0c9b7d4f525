//! A finding says what the paste shows, and words the rest as a condition.

use crate::diagnosis::{Given, compared, healthy, overview, table};
use crate::{path, sample};
use serde_json::{Value, json};

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(path(&format!("tests/diagnoses/{name}.txt"))).unwrap()
}

pub fn a_minute_apart(first: &str, second: &str) -> String {
    format!("09:00:00\n{first}09:01:00\n{second}")
}

fn findings(text: &str, given: Given) -> Vec<Value> {
    overview(text, given)["findings"].as_array().unwrap().clone()
}

/// With a question mark after each that is not observed.
fn ids(text: &str, given: Given) -> Vec<String> {
    let id = |it: &Value| format!("{}{}", it["id"].as_str().unwrap(), if it["is_present"] == true { "" } else { "?" });
    findings(text, given).iter().map(id).collect()
}

#[track_caller]
fn assert_says(text: &str, given: Given, phrase: &str) {
    let said = overview(text, given).to_string().replace('\u{a0}', " ");
    assert!(said.contains(phrase), "{said}");
}

/// Each of three members gets 3,000 records a minute, and the second finishes half of them.
pub fn slow_member() -> String {
    let at = |minutes: u64| {
        let row =
            |number| ("t", number, minutes * if number == 1 { 1500 } else { 3000 }, minutes * 3000 + 9, number as u8);
        table(&[0, 1, 2].map(row))
    };
    a_minute_apart(&at(4), &at(5))
}

#[test]
fn a_growing_backlog_is_seen_without_dates_and_when_partitions_take_turns() {
    for (name, count) in [("two-snapshots-no-dates", 6), ("backlog-is-not-a-stall", 12)] {
        let text = fixture(name);
        assert_eq!(ids(&text, &[]), ["falling-behind"], "{name}");
        assert_eq!(findings(&text, &[])[0]["partitions"].as_array().unwrap().len(), count);
        let outcomes = compared(&text, &[], "falling_behind");
        let [now, .., most] = &outcomes[..] else { panic!("{outcomes:?}") };
        assert!(now.final_lag > overview_lag(&text) && most.final_lag < overview_lag(&text), "{outcomes:?}");
    }
    for interval in ["20s", "1h"] {
        assert_eq!(ids(&fixture("two-snapshots-no-dates"), &[("interval", interval)])[0], "falling-behind");
    }
    assert_says(&fixture("backlog-is-not-a-stall"), &[], "one partition at a time");
}

fn overview_lag(text: &str) -> u64 {
    overview(text, &[])["summary"].as_str().unwrap().rsplit(' ').next().unwrap().replace(',', "").parse().unwrap()
}

#[test]
fn a_shrinking_backlog_and_the_gap_between_commits_are_no_faults() {
    let one = |committed, end| table(&[("t", 0, committed, end, 1)]);
    assert_eq!(ids(&a_minute_apart(&one(0, 90_000), &one(9_000, 93_000)), &[]), ["catching-up"]);
    let quick = [one(999_000, 1_000_000), one(1_552_000, 1_600_000)];
    assert_eq!(ids(&a_minute_apart(&quick[0], &quick[1]), &[]), [""; 0]);
    assert_eq!(ids(&quick.concat(), &[]), [""; 0]);
    assert_eq!(ids(&quick[1], &[]), ["backlog?"]);
    assert_eq!(ids(&quick[1], &[("rate", "10000")]), [""; 0]);
    assert_eq!(ids(&fixture("sarama-keeps-up"), &[("process_time", "100ms")]), [""; 0]);
}

#[test]
fn one_table_names_every_lagging_partition_and_no_cause() {
    let text = fixture("one-starved-partition-each");
    assert_eq!(ids(&text, &[]), ["backlog"]);
    assert_eq!(findings(&text, &[])[0]["partitions"], json!(["views-1", "views-2"]));
    let outcomes = compared(&fixture("sarama-describe"), &[("rate", "200"), ("process_time", "50ms")], "backlog");
    assert!(outcomes[0].final_lag > 100_000 && outcomes[1].final_lag < 50_000, "{outcomes:?}");
}

#[test]
fn a_slow_member_falls_behind_alone_and_the_others_manage_without_it() {
    assert_eq!(ids(&slow_member(), &[]), ["slow-member"]);
    assert_eq!(findings(&slow_member(), &[])[0]["partitions"], json!(["t-1"]));
    let outcomes = compared(&slow_member(), &[], "slow");
    assert!(outcomes[0].final_lag > 12_000 && outcomes[1].final_lag < 6_000, "{outcomes:?}");
}

#[test]
fn new_owners_and_no_new_commit_are_a_loop_and_a_deploy_is_not_taken_for_one() {
    let at = |committed, end, owner| table(&[("t", 0, committed, end, owner)]);
    let looping = a_minute_apart(&at(5, 900, 1), &at(5, 1500, 2));
    assert_eq!(ids(&looping, &[]), ["rebalance-loop"]);
    for client in ["java", "librdkafka"] {
        let outcomes = compared(&looping, &[("client", client), ("rate", "0")], "loop");
        assert!(outcomes[0].rebalances > 0 && outcomes[1].rebalances == 0, "{outcomes:?}");
    }
    assert_eq!(ids(&a_minute_apart(&at(5, 9, 1), &at(1495, 1500, 2)), &[]), ["rebalance-loop?"]);

    let banner = "Warning: Consumer group 'g' is rebalancing.\n";
    let [early, late] = [900, 1500].map(|end| format!("{banner}{}g t 0 5 {end} {} - - -\n", table(&[]), end - 5));
    assert_eq!(ids(&a_minute_apart(&early, &late), &[]), ["rebalance-loop"]);
    assert_says(&a_minute_apart(&early, &late), &[], "Both tables");
    assert_says(&a_minute_apart(&early, &at(5, 1500, 1)), &[], "One of the two");
}

#[test]
fn commits_that_move_without_members_are_not_nobody() {
    let at = |committed: u64| {
        format!(
            "Consumer group 'g' has no active members.\n{}g t 0 {committed} {} 7 - - -\n",
            table(&[]),
            committed + 7
        )
    };
    assert_eq!(ids(&a_minute_apart(&at(100), &at(900)), &[]), [""; 0]);
    assert_eq!(ids(&a_minute_apart(&at(100), &at(100)), &[]), ["no-members"]);
}

#[test]
fn the_advice_on_a_stall_fits_the_client() {
    let spring = fixture("spring-stalled");
    assert_says(&spring, &[], "skips a record after 10 tries");
    let outcomes = compared(&spring, &[], "stalled");
    assert!(outcomes[0].final_lag > 1500 && outcomes[1].final_lag < 100, "{outcomes:?}");
    assert_says(spring.split("spring").next().unwrap(), &[("client", "sarama")], "ConsumeClaim");
}

#[test]
fn a_default_is_not_given_as_the_users_value() {
    assert_eq!(ids("group.id=g\nauto.offset.reset=earliest\nmax.poll.records=50", &[]), [""; 0]);
    assert_says("max.poll.records=5000", &[], "max.poll.records is 5,000 and max.poll.interval.ms defaults to 5 min");
    assert_says("max.poll.interval.ms=9000", &[], "max.poll.records defaults to 500 in the Java client");
    assert_says("session.timeout.ms=10000\nheartbeat.interval.ms=10000", &[], "lowers heartbeat.interval.ms to 9 s");
    assert_eq!(ids(&healthy(), &[("process_time", "1s")]), ["poll-overrun?"]);
    let slow = [("process_time", "11m")];
    assert_says(&sample("c04"), &slow, "One record overruns");
    assert!(!overview(&sample("c04"), &slow).to_string().contains("max.poll.records"));
    let pasted = table(&[("t", 0, 0, 900, 1)]) + "max.poll.records=100\nmax.poll.interval.ms=60000";
    assert_eq!(ids(&pasted, &[("process_time", "1s")])[0], "poll-overrun");
}

#[test]
fn a_paste_that_cannot_show_a_fault_says_what_would() {
    let later = table(&[("t", 0, 90, 90, 1), ("t", 1, 90, 90, 1), ("t", 2, 90, 90, 2), ("t", 3, 90, 90, 2)]);
    for (text, is_checked, next) in [
        ("group.id=g".into(), false, Some("no offsets")),
        (healthy(), false, Some("second --describe")),
        (sample("d03"), false, Some("whether it settles")),
        (format!("09:00:00\n{}09:00:03\n{later}", healthy()), false, Some("five minutes")),
        (healthy() + &later, true, Some("no times")),
        (a_minute_apart(&healthy(), &later), true, None),
    ] {
        let overview = overview(&text, &[]);
        assert_eq!(
            (&overview["is_checked"], overview["next"].is_null()),
            (&is_checked.into(), next.is_none()),
            "{text}"
        );
        assert!(next.is_none_or(|next| overview["next"].as_str().unwrap().contains(next)), "{overview}");
    }
}
