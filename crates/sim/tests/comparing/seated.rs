//! Groups as the importer writes them: stable from the start, and perhaps with a backlog.

use crate::*;
use offsetlab_sim::compare::Measure;
use offsetlab_sim::message::Message;
use serde_json::json;

/// P0 and P1 together are too much for one consumer.
const SEATED: &str = r#"version = 1
duration = "1m"
topics = [{ name = "orders", partitions = 4, records = [5000, 5000, 5000, 5000] }]
producers = [{ name = "checkout", topic = "orders", rate = 70, spread = [30, 30, 5, 5] }]

[[groups]]
name = "billing"
topics = ["orders"]
process_time = "20ms"
committed.orders = [5000, 5000, 5000, 5000]
consumers = [{ name = "a", owns.orders = [0, 1] }, { name = "b", owns.orders = [2, 3] }]
"#;

fn said(sentences: Vec<Message>) -> String {
    sentences.iter().map(|sentence| format!("{sentence}\n")).collect()
}

fn first_owns(comparison: &Comparison) -> Vec<serde_json::Value> {
    let first = |column| comparison.first_run(column).unwrap().document()["groups"][0]["consumers"][0].clone();
    comparison.runnable().map(|column| first(column)["owns"]["orders"].clone()).collect()
}

#[test]
fn each_assignor_deals_out_the_partitions_before_the_window() {
    let comparison = compared(SEATED, &assignors(1));
    assert_eq!(first_owns(&comparison), [[0, 1], [0, 2], [0, 1], [0, 1], [0, 1]].map(|owns| json!(owns)));
    assert_eq!(firsts(&comparison, |run| run.recovery_ms.is_some()), [false, true, false, false, false]);
    assert_eq!(firsts(&comparison, |run| run.rebalances), [0; 5]);
    let said = said(comparison.assumptions(&title));
    assert!(said.contains("With roundrobin, the members begin with the partitions that the assignor"), "{said}");
    assert!(said.contains("With range, sticky, cooperative-sticky or kip-848, the assignor would leave"), "{said}");
}

#[test]
fn uneven_owners_are_evened_by_every_assignor_and_by_no_other_setting() {
    let uneven = SEATED.replace("[0, 1] }", "[0, 1, 2, 3] }").replace("= [2, 3]", "= []");
    assert_eq!(firsts(&compared(&uneven, &assignors(1)), |run| run.balance), [[2, 2]; 5]);
    assert_eq!(firsts(&compared(&uneven, &varying("commit", &["sync"], 1)), |run| run.balance), [[0, 4]]);
}

#[test]
fn a_backlog_is_compared_by_lag_and_not_by_latency() {
    let question = varying("process_time", &["20ms", "2ms"], 3);
    let behind = compared(&SEATED.replace("committed.orders = [5000", "committed.orders = [1000"), &question);
    assert!((4000..=4001).contains(&behind.backlog().unwrap()), "{:?}", behind.backlog());
    assert_eq!(behind.measures().next(), Some(Measure::FinalLag));
    assert!(!behind.shows(Measure::P99) && !behind.is_best(&behind.columns[1], Measure::P99));
    assert!(behind.is_best(&behind.columns[1], Measure::FinalLag));
    assert!(!said(behind.findings(&title)).contains("Latency"));
    assert!(said(behind.cautions(&title)).contains("latency is left out"));

    let healthy = compared(&SEATED.replace("committed.orders = [5000", "committed.orders = [4850"), &question);
    assert_eq!((healthy.backlog(), healthy.measures().next()), (None, Some(Measure::P99)));
}

#[test]
fn a_deploy_outlasts_the_duration_and_an_until_inside_it_is_warned_of() {
    for surge in [true, false] {
        let deploy = format!(r#"rolling_restart = {{ group = "billing", every = "20s", surge = {surge} }}"#);
        let text = with(SEATED, &[("1s", &deploy)]);
        let question = varying("consumers", &["2", "6"], 1);
        let whole = begun(&text, &question);
        assert!(whole.window().unwrap().until >= (101 + 60) * SECOND);
        assert_eq!(whole.cautions(&title), []);
        let said = said(begun(&text, &Question { until: Some(60 * SECOND), ..question }).cautions(&title));
        assert!(said.starts_with("With consumers = 6 the deploy goes on until 1:"), "{said}");
    }
}

#[test]
fn sizes_start_from_the_present_one_and_stop_at_the_partitions() {
    for (text, sizes) in [(SEATED, &["2", "3", "4"][..]), (BASE, &["2", "3", "4", "6"])] {
        let usual = Alternatives::usual_of("consumers", &Scenario::parse(text).unwrap(), Some("billing"));
        assert_eq!(usual, Some(Alternatives::values("consumers", sizes)));
    }
}
