use crate::*;

/// In milliseconds, with each seed.
fn recoveries(text: &str, seeds: usize) -> Vec<Option<u64>> {
    let comparison = compared(text, &varying("assignor", &["range"], seeds));
    comparison.columns[0].outcomes().map(|outcome| outcome.recovery_ms).collect()
}

fn recovery(text: &str) -> Option<u64> {
    recoveries(text, 1)[0]
}

fn at_rate(rate: u32) -> String {
    format!("configure_producer = {{ name = \"checkout\", rate = {rate} }}")
}

#[test]
fn a_crash_takes_the_session_and_the_catching_up() {
    // The survivor does 50 records a second, of which 30 are new, and finds about 750 waiting.
    let time = recovery(&lasting("3m", &with(BASE, &[("40s", CRASH)]))).unwrap();
    assert!((60_000..100_000).contains(&time), "{time}");
}

#[test]
fn a_partition_that_still_has_no_reader_has_not_recovered() {
    assert_eq!(recovery(&lasting("60s", &with(BASE, &[("40s", CRASH)]))), None);
}

#[test]
fn a_group_that_is_far_behind_has_not_recovered_however_short_its_rebalance_was() {
    let overloaded = BASE.replace("rate = 30", "rate = 300");
    assert_eq!(recovery(&with(&overloaded, &[("40s", JOIN)])), None);
    assert_eq!(recovery(&overloaded), None);
    assert_eq!(recovery(&BASE.replace("keys = 1000", "spread = [20, 1, 1, 1, 1, 1]").replace("= 30", "= 70")), None);
    let stop = r#"stop_consumer = { group = "billing", name = "c1" }"#;
    assert_eq!(recovery(&with(&BASE.replace("rate = 30", "rate = 55"), &[("40s", stop)])), None);
}

#[test]
fn a_backlog_counts_though_no_partition_loses_its_reader() {
    let burst = r#"produce = { producer = "checkout", count = 350 }"#;
    let time = recovery(&with(BASE, &[("40s", burst)])).unwrap();
    assert!((3_000..8_000).contains(&time), "{time}");
    let time = recovery(&with(BASE, &[("40s", &at_rate(110)), ("140s", &at_rate(30))])).unwrap();
    assert!((60_000..125_000).contains(&time), "{time}");
}

#[test]
fn a_brief_pause_is_measured_exactly() {
    let text =
        with(&BASE.replace("consumers = 2", "consumers = 1"), &[("40s", r#"rebalance = { group = "billing" }"#)]);
    assert!((1..100).contains(&recovery(&text).unwrap()));
}

#[test]
fn slow_records_and_those_that_are_given_up_are_nothing_to_recover_from() {
    let slow = BASE.replace("rate = 30", "rate = 0.3").replace("20ms", "2s");
    assert_eq!(recovery(&slow), Some(0));
    let idle = BASE.replace("rate = 30", "rate = 0") + "on_error = \"dead-letter\"\n";
    let poison = r#"poison = { topic = "orders", partition = 0, offset = 0, fails = true }"#;
    let send = r#"produce = { producer = "checkout", partition = 0 }"#;
    assert_eq!(recovery(&with(&idle, &[("30s", poison), ("40s", send)])), Some(0));
}

#[test]
fn an_outage_counts_from_its_start() {
    let time = recovery(&with(BASE, &[("40s", r#"outage = { group = "billing", for = "20s" }"#)])).unwrap();
    assert!((20_000..35_000).contains(&time), "{time}");
}

#[test]
fn a_long_tail_alone_is_nothing_to_recover_from_and_hides_no_overload() {
    let tail = BASE.replace("\"20ms\"", r#"{ p50 = "10ms", p99 = "500ms" }"#).replace("consumers = 2", "consumers = 3");
    assert_eq!(recoveries(&tail, 20), [Some(0); 20]);
    assert_eq!(recoveries(&tail.replace("rate = 30", "rate = 120"), 5), [None; 5]);
    let late_rush = "profile = [{ at = \"110s\", rate = 30 }, { at = \"111s\", rate = 900 }]";
    assert_eq!(recoveries(&lasting("2m", &tail.replace("rate = 30", late_rush)), 3), [None; 3]);
}
