//! Each finding appears when it should, its run shows it, and its fix cures it.

use crate::{answers, paste, sample, scenario, words};
use offsetlab_sim::Run;
use offsetlab_sim::compare::{Outcome, vary};
use offsetlab_sim::time::{MINUTE, SECOND};
use serde_json::Value;

pub type Given<'a> = &'a [(&'a str, &'a str)];

/// Rows are a topic, a partition, the committed and end offsets, and the owner's number.
pub fn table(rows: &[(&str, u32, u64, u64, u8)]) -> String {
    let row = |&(topic, number, committed, end, owner): &(&str, u32, u64, u64, u8)| {
        format!(
            "g {topic} {number} {committed} {end} {} m{owner}-0b9d2c1e-7c55-4f0a-9d53-2f6a1c0e8b47 /192.0.2.1 m{owner}\n",
            end - committed
        )
    };
    "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n".to_owned()
        + &rows.iter().map(row).collect::<String>()
}

pub fn healthy() -> String {
    table(&[("t", 0, 50, 50, 1), ("t", 1, 60, 61, 1), ("t", 2, 70, 70, 2), ("t", 3, 70, 74, 2)])
}

pub fn overview(text: &str, given: Given) -> Value {
    paste(text).study(&answers(given)).unwrap().overview(&words())
}

fn kinds(text: &str, given: Given) -> Vec<String> {
    overview(text, given)["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["kind"].as_str().unwrap().into())
        .collect()
}

/// The comparison behind a finding: the group as it is, then with each fix.
pub fn compared(text: &str, given: Given, kind: &str) -> Vec<Outcome> {
    let index =
        kinds(text, given).iter().position(|found| found == kind).unwrap_or_else(|| panic!("{:?}", kinds(text, given)));
    let shown = paste(text).study(&answers(given)).unwrap().demonstrate(index, &words()).unwrap();
    let outcome = |value: &String| {
        let group = shown.scenario.presentation().group.clone().unwrap();
        let mut run = Run::lean(vary(&shown.scenario, &group, shown.setting, value).unwrap());
        run.seek(shown.scenario.duration());
        Outcome::measure(&run, &group, value).unwrap()
    };
    shown.values.iter().map(outcome).collect()
}

#[test]
fn a_healthy_group_has_no_findings() {
    assert_eq!(kinds(&healthy(), &[]), [""; 0]);
    let settings = "auto.offset.reset=earliest\nheartbeat.interval.ms=15000";
    assert_eq!(kinds(&(healthy() + settings), &[("process_time", "20ms"), ("rate", "50")]), [""; 0]);
}

#[test]
fn idle_members_can_go_without_changing_the_lag() {
    let outcomes = compared(&sample("d05"), &[], "idle");
    assert_eq!((outcomes[0].balance, outcomes[1].balance), ([0, 1], [1, 1]));
    assert!(outcomes[1].final_lag < 100);
}

#[test]
fn another_assignor_evens_out_range_skew() {
    let text = table(&["a", "b"].map(|topic| [(topic, 0, 5, 5, 1), (topic, 1, 5, 5, 1), (topic, 2, 5, 5, 2)]).concat());
    let balances = |text: &str| compared(text, &[], "skew").iter().map(|outcome| outcome.balance).collect::<Vec<_>>();
    assert_eq!(balances(&text), [[2, 4], [3, 3], [3, 3]]);
    let modern = text.replace("-0b9d2c1e-7c55-4f0a-9d53-2f6a1c0e8b47", "TnVQ1e_hB7xkP0uWgAbC")
        + "group.protocol=consumer\ngroup.remote.assignor=range";
    assert_eq!(balances(&modern), [[2, 4], [3, 3]]);
}

#[test]
fn members_with_topics_of_their_own_are_not_taken_for_skew() {
    let text = table(&[
        ("a", 0, 5, 5, 1),
        ("a", 1, 5, 5, 1),
        ("a", 2, 5, 5, 1),
        ("a", 3, 5, 5, 1),
        ("b", 0, 5, 5, 2),
        ("b", 1, 5, 5, 2),
    ]);
    assert_eq!(kinds(&text, &[]), [""; 0]);
}

fn two_snapshots() -> String {
    let before = table(&[("t", 0, 1000, 9000, 1), ("t", 1, 500, 510, 2), ("t", 2, 700, 900, 3)]);
    let after = table(&[("t", 0, 2500, 12000, 1), ("t", 1, 800, 810, 2), ("t", 2, 700, 1200, 3)]);
    format!("Tue Mar  3 23:59:45 UTC 2026\n{before}Wed Mar  4 00:00:15 UTC 2026\n{after}")
}

#[test]
fn two_snapshots_give_each_partitions_rate_and_the_processing_time() {
    let document = |given| scenario(&two_snapshots(), given).document().clone();
    assert_eq!(document(&[])["producers"][0]["spread"], serde_json::json!([100, 10, 10]));
    assert_eq!(document(&[])["groups"][0]["process_time"], "20ms");
    assert_eq!(document(&[("interval", "1m")])["producers"][0]["rate"], 60);
    assert!(overview(&(healthy() + &healthy()), &[])["caveats"].to_string().contains("count as one"));
}

#[test]
fn a_hot_partition_needs_faster_processing_and_a_stalled_one_an_error_policy() {
    assert_eq!(kinds(&two_snapshots(), &[]), ["stalled", "hot"]);
    for (text, kind) in [(two_snapshots(), "hot"), (sample("d01"), "uneven")] {
        let outcomes = compared(&text, &[], kind);
        assert!(outcomes[0].final_lag > 9000 && outcomes[2].final_lag < 1500, "{outcomes:?}");
    }
    let outcomes = compared(&two_snapshots(), &[], "stalled");
    assert!(outcomes[0].final_lag > outcomes[2].final_lag + 1000, "{outcomes:?}");
}

#[test]
fn a_group_that_is_outpaced_catches_up_with_more_members() {
    let outcomes = compared(&healthy(), &[("rate", "30"), ("process_time", "100ms")], "outpaced");
    assert!(outcomes[0].final_lag > 1000 && outcomes[1].final_lag < 300, "{outcomes:?}");
}

#[test]
fn smaller_batches_stop_the_poll_interval_being_overrun() {
    let cases: [(String, Given, &str); 3] = [
        (healthy(), &[("process_time", "1s"), ("rate", "1")], "overrun"),
        (sample("d01") + "max.poll.records=2000", &[], "budget"),
        (sample("d09") + &sample("c05"), &[("process_time", "500ms"), ("rate", "1")], "budget"),
    ];
    for (text, given, kind) in cases {
        let outcomes = compared(&text, given, kind);
        assert!(outcomes[0].rebalances > 0 && outcomes[0].duplicates > 0, "{outcomes:?}");
        assert_eq!((outcomes[1].rebalances, outcomes[1].duplicates), (0, 0));
    }
}

#[test]
fn a_shorter_heartbeat_survives_the_same_pause() {
    for (session, heartbeat) in [(10_000, 9_000), (45_000, 20_000), (6_000, 3_000), (10_000, 10_000)] {
        let settings = format!("session.timeout.ms={session}\nheartbeat.interval.ms={heartbeat}");
        for (text, first) in [(healthy() + &settings, 0), (settings, 1)] {
            let outcomes = compared(&text, &[], "heartbeat");
            assert!(outcomes[0].rebalances > first && outcomes[1].rebalances == first, "{text}: {outcomes:?}");
        }
    }
}

#[test]
fn earliest_reads_what_latest_skips_on_a_new_partition() {
    let outcomes = compared(&(healthy() + "auto.offset.reset=latest"), &[], "latest");
    assert_eq!((outcomes[0].skipped, outcomes[1].skipped), (100, 0));
    assert!(kinds(&sample("d01"), &[]).contains(&"uncommitted".into()));
}

#[test]
fn both_causes_leave_a_lag_of_one_and_both_fixes_clear_it() {
    for kind in ["marker", "off_by_one"] {
        let outcomes = compared(&sample("d14"), &[], kind);
        assert_eq!((outcomes[0].final_lag, outcomes[1].final_lag), (2, 0), "{kind}");
    }
}

#[test]
fn a_key_that_spring_does_not_bind_is_compared_with_what_was_meant() {
    let outcomes = compared(&(sample("d07") + &sample("c02")), &[], "unbound.default");
    assert_eq!([&outcomes[0].value, &outcomes[1].value], ["45000", "90000"]);
    assert!(outcomes[0].paused_ms < outcomes[1].paused_ms);
    let keys = [
        "consumer.max.poll.records=5",
        "consumer.properties.max-poll-interval-ms=9000",
        "consumer.concurrency=3",
        "consumer.ack-mode=record",
    ];
    for key in keys {
        let text = format!("{}spring.kafka.{key}", healthy());
        assert!(
            compared(&text, &[], &kinds(&text, &[])[0]).len() > 1 && kinds(&text, &[])[0].starts_with("unbound"),
            "{key}"
        );
    }
}

#[test]
fn springs_container_settings_reach_the_scenario() {
    let group = scenario(&sample("c03"), &[]).document()["groups"][0].clone();
    assert_eq!((&group["consumers"], &group["commit"]), (&4.into(), &"sync-each".into()));
    let group = scenario(&sample("c04"), &[]).document()["groups"][0].clone();
    assert_eq!([&group["client"], &group["config"]["enable.auto.offset.store"]], ["librdkafka", "false"]);
}

#[test]
fn the_number_of_consumers_that_clears_the_lag_is_the_least_that_does() {
    // Each partition holds a minute's work, so a member with three of them needs three minutes.
    let text = table(&(0..12).map(|number| ("t", number, 0, 6000, 1)).collect::<Vec<_>>());
    let verdict = |time, rate| {
        let (verdict, _) =
            paste(&text).study(&answers(&[("rate", rate)])).unwrap().clear_within(time, &words(), &|_, _| ()).unwrap();
        words().text(&verdict)
    };
    assert!(verdict(13 * MINUTE, "0").starts_with("1 consumer clears"));
    assert!(verdict(210 * SECOND, "0").starts_with("4 consumers"));
    assert!(verdict(170 * SECOND, "0").starts_with("6 consumers"));
    assert!(verdict(210 * SECOND, "120").starts_with("6 consumers"));
    assert!(verdict(50 * SECOND, "0").starts_with("No number"));
    assert!(verdict(5 * MINUTE, "1300").starts_with("No number"));
}

#[test]
fn a_heavy_group_and_its_what_ifs_run_at_a_resolution_that_is_listed() {
    let text = table(&(0..12).map(|number| ("t", number, 0, 600_000, 1)).collect::<Vec<_>>());
    for (rate, answer, step) in
        [("19999", "", None), ("20000", "", Some(SECOND / 5)), ("200000", "", Some(SECOND)), ("20000", "exact", None)]
    {
        let given = [("rate", rate), ("process_time", "100us"), ("resolution", answer)];
        let overview = overview(&text, &given);
        let listed = overview["assumptions"].as_array().unwrap().iter().any(|asked| asked["name"] == "resolution");
        assert_eq!((listed, scenario(&text, &given).resolution()), (rate != "19999", step), "{rate} {answer}");

        let paste = paste(&text);
        let study = paste.study(&answers(&given)).unwrap();
        assert_eq!(study.demonstrate(0, &words()).unwrap().scenario.resolution(), step, "{rate} {answer}");
    }
}

#[test]
fn a_resolution_does_not_change_how_many_consumers_clear_the_lag() {
    let text = table(&(0..12).map(|number| ("t", number, 0, 30_000, 1)).collect::<Vec<_>>());
    let verdict = |resolution| {
        let given = answers(&[("rate", "20000"), ("process_time", "100us"), ("resolution", resolution)]);
        let (verdict, shown) =
            paste(&text).study(&given).unwrap().clear_within(30 * SECOND, &words(), &|_, _| ()).unwrap();
        (verdict.arg("count").cloned().unwrap(), shown.scenario.resolution())
    };
    let (count, _) = verdict("exact");
    assert_eq!([verdict("200ms"), verdict("1s")], [(count.clone(), Some(SECOND / 5)), (count, Some(SECOND))]);
}

#[test]
fn one_sarama_consumer_clears_what_would_take_twelve_of_javas() {
    let text = table(&(0..12).map(|number| ("t", number, 0, 6000, 1)).collect::<Vec<_>>());
    let verdict = |client| {
        let given = answers(&[("rate", "0"), ("client", client)]);
        let (verdict, _) = paste(&text).study(&given).unwrap().clear_within(90 * SECOND, &words(), &|_, _| ()).unwrap();
        words().text(&verdict)
    };
    assert!(verdict("java").starts_with("12 consumers"));
    assert!(verdict("sarama").starts_with("1 consumer clears"));
}

#[test]
fn an_answer_that_cannot_be_used_is_refused_beside_its_question() {
    let asked = &overview(&healthy(), &[("rate", "1,500")])["assumptions"][0];
    assert_eq!([&asked["name"], &asked["value"]], ["rate", "10"]);
    assert!(asked["refusal"].as_str().unwrap().contains("without separators"));
}

#[test]
fn the_interval_is_derived_only_from_times_that_can_be_compared() {
    let warning = "\n[2026-12-21 08:01:02,123] WARN something";
    for (first, second, expected) in [
        ("Mon Dec 21 12:59:30 PM UTC 2026", "Mon Dec 21 01:00:30 PM UTC 2026".into(), ("1m", "derived")),
        ("Mon Dec 21 09:00:00 UTC 2026", "Tue Dec 22 09:01:00 UTC 2026".into(), ("1441m", "derived")),
        ("Monday, 21 December 2026 9:00:00 AM", "Monday, 21 December 2026 9:02:00 AM".into(), ("2m", "derived")),
        ("2026-12-31 23:59:00", "2027-01-01 00:02:00".into(), ("3m", "derived")),
        ("09:00:00", format!("09:04:00{warning}"), ("4m", "derived")),
        ("09:00:00", warning.into(), ("1m", "assumed")),
        ("09:00:00", "08:00:00".into(), ("1m", "assumed")),
    ] {
        let text = format!("{first}\n{}{second}\n{}", table(&[("t", 0, 1, 2, 1)]), table(&[("t", 0, 8, 9, 1)]));
        let asked = &overview(&text, &[])["assumptions"][0];
        assert_eq!((asked["value"].as_str().unwrap(), asked["basis"].as_str().unwrap()), expected, "{text}");
    }
}

#[test]
fn a_finding_needs_its_evidence() {
    let twice = |first: String, second: String| format!("09:00:00\n{first}09:01:00\n{second}");
    let state = |members| {
        format!("GROUP COORDINATOR (ID) ASSIGNMENT-STRATEGY STATE #MEMBERS\ng b:9092 (1) range Stable {members}\n")
    };
    let seats = "GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS\ng a-1 /192.0.2.1 a 2\ng b-1 /192.0.2.1 b 0\n";
    let owned_by = |second| table(&[("t", 0, 5, 5, 1), ("t", 1, 5, 5, second)]);
    let cases: [(String, &[&str]); 8] = [
        (twice(table(&[("t", 0, 0, 120, 1)]), table(&[("t", 0, 410, 530, 1)])), &[]),
        (twice(table(&[("t", 0, 7, 7, 1)]), table(&[("t", 0, 7, 507, 1)])), &["stalled"]),
        ("GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\ng t 0 10 60 50\n".into(), &[]),
        (owned_by(2) + &state(2) + &owned_by(1), &[]),
        (table(&[("t", 7, 10, 60, 1)]) + &state(3), &[]),
        (state(8), &[]),
        (seats.into(), &["idle_with_spare"]),
        (table(&[("a", 0, 4, 5, 1), ("b", 0, 5, 5, 1)]), &["marker", "off_by_one"]),
    ];
    for (text, expected) in cases {
        assert_eq!(kinds(&text, &[]), expected, "{text}");
    }
}

/// A minute in which member 1 commits 6,000 records, and its two hot partitions get these many.
fn crowded(hot: [u64; 2]) -> String {
    let snapshot = |minute: u64| {
        let row = |number: u32| match hot.get(number as usize) {
            Some(rate) => ("t", number, 500_000 + 2_700 * minute, 520_000 + rate * minute, 1),
            None if number == 2 => ("t", number, 90_000 + 600 * minute, 92_000 + 700 * minute, 1),
            None => ("t", number, 90_000 + 700 * minute, 90_010 + 700 * minute, 1 + number as u8 / 3),
        };
        format!("Mon Mar  3 10:0{minute}:00 UTC 2025\n{}", table(&Vec::from_iter((0..9).map(row))))
    };
    snapshot(0) + &snapshot(1)
}

#[test]
fn more_consumers_are_ruled_out_only_by_a_partition_that_outruns_one() {
    let text = crowded([4_000, 3_500]);
    let found = &overview(&text, &[])["findings"][0];
    let detail = found["detail"].as_str().unwrap();
    assert!(found["title"].as_str().unwrap().starts_with("t-0, t-1 are hot"), "{found}");
    assert!(detail.starts_with("Between the tables the lag on t-0, t-1 went"), "{detail}");
    assert!(detail.contains("committed 6,000 of the 8,200") && !detail.contains("cannot share"), "{detail}");
    let outcomes = compared(&text, &[], "hot");
    let (today, most) = (&outcomes[0], outcomes.last().unwrap());
    assert_eq!((&*today.value, today.rebalances, today.balance), ("3", 0, [3, 3]));
    assert!(today.final_lag > 44_000 && most.final_lag < 30_000, "{outcomes:?}");

    let text = crowded([7_000, 3_500]);
    assert!(overview(&text, &[])["findings"][0]["detail"].as_str().unwrap().contains("cannot share"));
    assert_eq!(compared(&text, &[], "hot")[0].balance, [3, 3]);
    // A consumer that only just keeps up with one partition never clears its lag.
    assert!(
        overview(&crowded([6_000, 3_500]), &[])["findings"][0]["detail"].as_str().unwrap().contains("cannot share")
    );
}
