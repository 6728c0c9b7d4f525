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
    let (first, second) = (scrape(0, 100, ""), scrape(50, 700, ""));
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
