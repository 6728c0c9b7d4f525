//! kafka_exporter's scrapes as snapshots.

use crate::*;
use offsetlab_import::Paste;
use serde_json::json;

const LABELS: &str = r#"partition="0",topic="t""#;

fn scrape(committed: u64, end: u64, stamp: &str) -> String {
    format!(
        "go_goroutines 12\nkafka_broker_info{{address=\"broker1.example.com:9092\",id=\"1\"}} 1\n\
         kafka_consumergroup_current_offset{{consumergroup=\"g\",{LABELS}}} {committed}{stamp}\n\
         kafka_topic_partition_current_offset{{{LABELS}}} {end}{stamp}\n"
    )
}

#[test]
fn two_scrapes_give_a_rate() {
    let first = scrape(0, 100, "");
    let second = scrape(50, 700, "");
    let cases = [
        (format!("{first}{second}"), 10),
        (format!("Tue Mar  4 10:00:00 UTC 2025\n{first}Tue Mar  4 10:00:30 UTC 2025\n{second}"), 20),
        (scrape(0, 100, " 1741078800000") + &scrape(50, 700, " 1741078920000"), 5),
    ];
    for (text, rate) in cases {
        assert_eq!(scenario(&text, &[]).document()["producers"][0]["rate"], rate, "{text}");
        assert!(!account(&text).contains("not recognised") && account(&text).contains(r#""doubts":[]"#), "{text}");
    }
    let files = Paste::read(&[("a", &first), ("b", &second)]).unwrap();
    assert_eq!(files.study(&answers(&[])).unwrap().scenario(&words()).unwrap().document()["producers"][0]["rate"], 10);
}

#[test]
fn any_two_of_the_commit_the_lag_and_the_end_give_the_third() {
    let lines = [
        format!("kafka_consumergroup_current_offset{{consumergroup=\"g\",{LABELS}}} 1e+03\n"),
        "kafka_consumergroup_lag{consumergroup=\"g\", instance=\"h:9308\", partition=\"0\", topic=\"t\"}\n20\n".into(),
        format!("kafka_topic_partition_current_offset{{{LABELS}}}\t1020\n"),
    ];
    for [one, other] in [[0, 1], [0, 2], [1, 2]] {
        let row = &facts(&format!("{}{}", lines[one], lines[other]))["groups"]["g"]["partitions"][0];
        assert_eq!(json!([row["committed"], row["end"]]), json!([1000, 1020]));
    }
    assert!(account(&lines[1]).contains("Paste kafka_consumergroup_current_offset"));
}

#[test]
fn a_table_of_the_same_group_is_preferred() {
    let table = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID\ng t 0 1 2 1 one\n";
    assert_eq!(facts(&format!("{table}{}", scrape(5, 9, ""))), facts(table));
}

#[test]
fn a_group_that_two_exporters_disagree_on_is_not_read() {
    let from = |instance: &str, committed| {
        scrape(committed, 900, "").replace("partition=", &format!("instance=\"{instance}\",partition="))
    };
    let text = from("a", 1) + &from("b", 2);
    assert!(facts(&text).is_null() && account(&text).contains("metrics of one exporter"));
    assert_eq!(facts(&(from("a", 1) + &from("b", 1))), facts(&from("a", 1)));
}

#[test]
fn times_in_other_zones_or_on_unknown_days_give_no_interval() {
    let cases = [
        ("Tue Mar  4 10:00:00 UTC 2025", "Tue Mar  4 11:01:00 CET 2025", false),
        ("2025-03-04T10:00:00+00:00", "2025-03-04T11:01:00+01:00", false),
        ("Di 4. Mär 10:00:00 CET 2025", "Mi 5. Mär 10:01:00 CET 2025", false),
        ("10:00:00 04/03/2025", "10:01:00 05/03/2025", false),
        ("Di 4. Mär 09:59:30 CET 2025", "Di 4. Mär 10:01:00 CET 2025", true),
        ("2025-03-04T10:00:00.123+01:00", "2025-03-04T10:01:00.456+01:00", true),
    ];
    for (first, second, is_derived) in cases {
        let said = overview(&format!("{first}\n{}{second}\n{}", scrape(0, 100, ""), scrape(50, 700, "")), &[]);
        assert_eq!(said.contains("From the times printed"), is_derived, "{first}\n{said}");
    }
    let next_day = scrape(0, 100, " 1741078800000") + &scrape(50, 700, " 1741165260000");
    assert!(overview(&next_day, &[]).contains("1441m"));
}
