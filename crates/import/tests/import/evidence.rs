//! A finding says what the paste shows, and words the rest as a condition.

use crate::diagnosis::{Given, compared, healthy, overview, table};
use crate::{case, path, sample};
use serde_json::{Value, json};

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(path(&format!("tests/diagnoses/{name}.txt"))).unwrap()
}

pub fn a_minute_apart(first: &str, second: &str) -> String {
    format!("09:00:00\n{first}09:01:00\n{second}")
}

/// A topic, the lag in the first table, the records that then arrive and are committed, and the owner's number.
pub type Row<'a> = (&'a str, u64, u64, u64, u8);

/// Each topic's partitions are numbered in the order of its rows.
pub fn tables(rows: &[Row]) -> [String; 2] {
    [0, 1].map(|step| {
        let row = |(at, &(topic, lag, written, consumed, owner)): (usize, &Row<'_>)| {
            let number = rows[..at].iter().filter(|other| other.0 == topic).count() as u32;
            table(&[(topic, number, 5_000_000 - lag + step * consumed, 5_000_000 + step * written, owner)])
        };
        table(&[]) + &rows.iter().enumerate().map(row).collect::<String>().replace(&table(&[]), "")
    })
}

pub fn apart(seconds: u64, rows: &[Row]) -> String {
    let [first, second] = tables(rows);
    format!("09:00:00\n{first}09:{:02}:{:02}\n{second}", seconds / 60, seconds % 60)
}

/// The same rows a minute apart, with new ids for all the members.
pub fn replaced(rows: &[Row]) -> String {
    let [first, second] = tables(rows);
    a_minute_apart(&first, &second.replace("-0b9d", "-1c8e"))
}

/// Two scrapes a minute apart, which have no owners.
pub fn scraped(members: u8, rows: &[Row]) -> String {
    let [first, second] = [0, 1].map(|step| {
        let row = |(number, &(topic, lag, written, consumed, _)): (usize, &Row<'_>)| {
            let labels = format!("partition=\"{number}\",topic=\"{topic}\"");
            let committed = 5_000_000 - lag + step * consumed;
            let end = 5_000_000 + step * written;
            format!(
                "kafka_consumergroup_current_offset{{consumergroup=\"g\",{labels}}} {committed}\n\
                 kafka_topic_partition_current_offset{{{labels}}} {end}\n"
            )
        };
        let rows: String = rows.iter().enumerate().map(row).collect();
        format!("{rows}kafka_consumergroup_members{{consumergroup=\"g\"}} {members}\n")
    });
    format!("Tue Mar  4 10:00:00 UTC 2025\n{first}Tue Mar  4 10:01:00 UTC 2025\n{second}")
}

pub const QUARKUS: &str = "mp.messaging.incoming.t.group.id=g\nmp.messaging.incoming.t.auto.offset.reset=earliest\n";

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
    assert_eq!(ids(&a_minute_apart(&early, &at(5, 1500, 1)), &[])[0], "rebalance-loop?");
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

#[test]
fn a_group_that_was_stopped_has_no_members_before_it_may_have_a_loop() {
    let empty = format!("Consumer group 'g' has no active members.\n{}g t 0 100 1200 1100 - - -\n", table(&[]));
    for end in [100, 600] {
        let text = a_minute_apart(&table(&[("t", 0, 100, end, 1)]), &empty);
        assert_eq!(ids(&text, &[]), ["no-members", "rebalance-loop?"]);
    }
}

#[test]
fn a_few_waiting_records_prove_no_stall_and_no_loop() {
    let rows = [("t", 20, 600, 605, 1), ("t", 2, 1, 0, 1)];
    assert_eq!(ids(&replaced(&rows), &[]), ["rebalance-loop?", "stalled?"]);
    assert_eq!(ids(&replaced(&[("t", 0, 600, 0, 1)]), &[])[0], "rebalance-loop?");
    for seconds in [15, 600] {
        assert_eq!(ids(&apart(seconds, &[("t", 3, 4, 0, 1), ("t", 0, 5, 5, 1)]), &[]), ["stalled?"]);
    }
}

#[test]
fn a_stall_is_a_condition_where_commits_may_be_rarer_than_the_tables() {
    let rows = [("t", 300, 2000, 0, 1), ("t", 2800, 2000, 3000, 2)];
    assert_eq!(ids(&apart(20, &rows), &[]), ["stalled?"]);
    assert_says(&apart(20, &rows), &[], "if commits are usually less than 20 s apart");
    assert_says(&apart(20, &rows), &[], "may only be the gap between their commits");
    assert_eq!(ids(&(apart(20, &rows) + "auto.commit.interval.ms=5000"), &[])[0], "stalled");
    assert_eq!(ids(&apart(20, &[rows[0], ("t", 90, 2000, 2000, 2)]), &[]), ["stalled"]);

    let rows = [("t", 300, 600, 0, 1)];
    for (mode, first) in [("time", "stalled?"), ("count", "stalled?"), ("count_time", "stalled?"), ("batch", "stalled")]
    {
        let text = format!("{}spring.kafka.listener.ack-mode={mode}", apart(60, &rows));
        assert_eq!(ids(&text, &[])[0], first, "{mode}");
    }
}

#[test]
fn a_stall_is_not_taken_for_a_slow_member() {
    let frozen = ("t", 900_000, 6000, 0, 1);
    let usual = |owner| ("t", 1500, 6000, 6001, owner);
    let beside_a_sibling = apart(60, &[frozen, usual(1), usual(2), usual(2)]);
    assert_eq!(ids(&beside_a_sibling, &[]), ["stalled"]);
    assert_eq!(findings(&beside_a_sibling, &[])[0]["partitions"], json!(["t-0"]));

    // The second member commits under two batches, but no batch lasts half an hour.
    let rows = [frozen, ("t", 1200, 900, 900, 2), ("t", 50, 6000, 6003, 3)];
    assert_eq!(ids(&apart(1800, &rows), &[])[0], "stalled");
    assert!(!overview(&apart(1800, &rows), &[])["next"].to_string().contains("minutes"));
    assert_says(&apart(60, &rows), &[], "unless it has stalled");
}

#[test]
fn a_slow_member_is_held_against_a_figure_of_the_tables() {
    let text = apart(60, &[("t", 30_000, 6000, 2000, 1), ("t", 30_000, 6000, 9000, 2)]);
    assert_says(&text, &[], "Another member committed 9,000, against 2,000 here");
}

#[test]
fn a_backlog_does_not_clear_by_itself_while_one_goroutine_loses_ground() {
    let text = apart(60, &[("t", 100_000, 6000, 30_000, 1), ("t", 100_000, 6000, 5000, 1)]);
    assert_eq!(ids(&text, &[("client", "java")]), ["catching-up"]);
    assert_eq!(ids(&text, &[("client", "sarama")]), ["backlog"]);
    assert_says(&text, &[("client", "sarama")], "not shrinking on t-1");
}

#[test]
fn commits_that_moved_back_are_named() {
    let text = a_minute_apart(&table(&[("t", 0, 499_990, 500_000, 1)]), &table(&[("t", 0, 99_990, 500_600, 1)]));
    assert_eq!(ids(&text, &[]), ["backlog"]);
    assert_says(&text, &[], "Commits moved back by 400,000 on t-0");
}

#[test]
fn metrics_are_judged_without_inventing_owners() {
    let frozen = ("t", 900_000, 6000, 0, 0);
    let behind = ("t", 30_000, 6000, 2000, 0);
    let fine = ("t", 40, 6000, 6000, 0);
    for rows in [[behind; 4], [behind, behind, fine, fine], [frozen, frozen, fine, fine]] {
        assert!(!overview(&scraped(2, &rows), &[]).to_string().contains("Nobody was behind"), "{rows:?}");
    }
    assert_says(&scraped(2, &[behind, behind, fine, fine]), &[], "may be one slow member");
    let rows = [frozen, ("t", 9000, 6000, 6500, 0), fine, fine];
    assert_eq!(ids(&scraped(4, &rows), &[])[0], "stalled");
    assert_says(&scraped(2, &rows), &[], "a stall cannot be told from a wait");
}

#[test]
fn quarkus_has_no_batch_overrun() {
    let behind = apart(60, &[("t", 3000, 60, 40, 1)]);
    assert_eq!(ids(&behind, &[]), ["falling-behind", "poll-overrun?"]);
    assert_eq!(ids(&(behind + QUARKUS), &[]), ["falling-behind"]);
    for group in ["scan-indexer", "report-builder"] {
        let found = ids(&case("f02a-quarkus-two-channels.properties"), &[("group", group)]);
        assert!(!found.contains(&"poll-overrun?".into()), "{found:?}");
    }
}

#[test]
fn the_advice_for_a_slow_topic_does_not_count_a_quick_ones_records() {
    let slow = ("slow", 30_000, 400, 250, 1);
    let fast = |owner| ("fast", 20, 60_000, 60_000, owner);
    assert_says(&apart(60, &[slow, slow, fast(2)]), &[], "It needs more consumers or faster processing");
    assert_says(&apart(60, &[slow, fast(1)]), &[], "Either their records are slower");
}

#[test]
fn one_members_shrinking_backlog_does_not_confirm_anothers_burst() {
    let rows = [("t", 157, 310, 255, 1), ("t", 164, 519, 255, 1), ("t", 710, 97, 255, 2), ("t", 0, 388, 201, 3)];
    assert_eq!(ids(&apart(32, &rows), &[("client", "sarama")]), ["falling-behind?"]);
}

#[test]
fn a_few_batches_on_one_partition_do_not_prove_it_hot() {
    for (lag, id) in [(338, "hot-partition?"), (3380, "hot-partition")] {
        let rows = [("t", 0, 201, 201, 1), ("t", 0, 161, 161, 2), ("t", lag, 883, 302, 1), ("t", 0, 101, 101, 2)];
        assert_eq!(ids(&apart(60, &rows), &[("client", "sarama")]), [id]);
    }
}
