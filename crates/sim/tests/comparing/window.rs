use crate::*;

fn seconds(text: &str, question: &Question) -> [u64; 2] {
    let window = compared(text, question).window().unwrap();
    [window.from / SECOND, window.until / SECOND]
}

fn unsettled(comparison: &Comparison) -> Option<String> {
    comparison.cautions(&title).iter().map(|finding| finding.to_string()).find(|text| text.contains("not settled"))
}

#[test]
fn it_counts_a_join_and_leaves_out_the_forming_of_the_group() {
    let comparison = compared(&with(BASE, &[("40s", JOIN)]), &assignors(1));
    assert_eq!(firsts(&comparison, |outcome| outcome.partitions_moved), [3, 4, 2, 2, 2]);
    assert_eq!(firsts(&comparison, |outcome| outcome.rebalances)[..4], [1, 1, 1, 2]);
    assert_eq!(unsettled(&comparison), None);
}

#[test]
fn a_slow_start_is_in_no_figure_with_any_seed() {
    let slow = format!("{BASE}[cluster]\nconfig.group.initial.rebalance.delay.ms = 20000\n");
    let comparison = compared(&slow, &assignors(5));
    for outcome in comparison.runnable().flat_map(Column::outcomes) {
        // Five seconds of traffic are uncommitted at most, where twenty waited for the group.
        assert!(outcome.peak_lag < 170 && outcome.latency.unwrap().max < SECOND, "{outcome:?}");
        assert_eq!((outcome.rebalances, outcome.paused_ms, outcome.recovery_ms), (0, 0, Some(0)));
    }
}

#[test]
fn it_ends_at_a_stated_duration_or_else_a_minute_after_everything_is_over() {
    let until = |text: &str| seconds(text, &assignors(1))[1];
    let freeze = r#"freeze_consumer = { group = "billing", name = "c1", for = "20s" }"#;
    assert_eq!(until(&with(BASE, &[("40s", CRASH)])), 100);
    assert_eq!(until(&with(BASE, &[("40s", freeze)])), 120);
    assert_eq!(until(&lasting("50s", &with(BASE, &[("40s", CRASH)]))), 50);
    assert_eq!(until(&lasting("40s", &with(BASE, &[("40s", CRASH)]))), 100);
    let [from, until] = seconds(BASE, &assignors(1));
    assert_eq!(until - from, 120);
}

#[test]
fn it_covers_the_deploy_of_the_largest_variant() {
    let deploy = with(BASE, &[("40s", r#"rolling_restart = { group = "billing", every = "10s", downtime = "2s" }"#)]);
    assert_eq!(seconds(&deploy, &varying("consumers", &["2", "6"], 1))[1], 40 + 50 + 2 + 60);
}

#[test]
fn it_is_the_same_for_any_number_of_seeds() {
    let text = with(BASE, &[("90s", JOIN)]);
    assert_eq!(seconds(&text, &assignors(1)), seconds(&text, &assignors(3)));
}

#[test]
fn it_leaves_out_no_action_and_says_who_was_still_forming() {
    let comparison = compared(&lasting("3m", &with(BASE, &[("2s", CRASH)])), &varying("assignor", &["range"], 1));
    assert_eq!(comparison.window().unwrap().from, 2 * SECOND);
    assert!(firsts(&comparison, |outcome| outcome.recovery_ms)[0] > Some(40_000));
    assert!(unsettled(&comparison).unwrap().starts_with("The group had not settled"));
    let comparison = compared(&with(BASE, &[("9250ms", JOIN)]), &assignors(1));
    assert_eq!(comparison.window().unwrap().clocks(), ["0:09", "1:10"]);
    assert!(unsettled(&comparison).unwrap().starts_with("With kip-848 the group had not settled"));
}

#[test]
fn a_group_that_comes_late_or_is_stable_from_the_start_is_measured_from_then() {
    let late = with(&BASE.replace("consumers = 2", ""), &[("60s", JOIN)]);
    assert!((61..=80).contains(&seconds(&late, &assignors(1))[0]));
    let seated = BASE.replace("consumers = 2", r#"consumers = [{ name = "c1", owns.orders = [0, 1, 2, 3, 4, 5] }]"#);
    let comparison = compared(&with(&seated, &[("0s", JOIN)]), &varying("assignor", &["range"], 1));
    assert_eq!(firsts(&comparison, |outcome| outcome.partitions_moved), [3]);
    assert_eq!(unsettled(&comparison), None);
}

#[test]
fn given_ends_count_for_more_and_an_empty_window_is_refused() {
    let text = lasting("100s", &with(BASE, &[("40s", JOIN)]));
    let between = |from: u64, until: Option<u64>| Question {
        from: Some(from * SECOND),
        until: until.map(|until| until * SECOND),
        ..varying("assignor", &["range"], 1)
    };
    let moved = |question| firsts(&compared(&text, &question), |outcome| outcome.partitions_moved)[0];
    assert_eq!([between(20, Some(39)), between(40, Some(200)), between(60, None)].map(moved), [0, 3, 0]);
    for question in [between(50, Some(50)), between(120, None)] {
        let refusal = Comparison::new(&Scenario::parse(&text).unwrap(), "billing", &question, 8).err().unwrap();
        assert_eq!(refusal.key, "compare.empty_window");
    }
}

#[test]
fn the_clicks_that_build_a_system_are_left_out_of_its_deploy_and_written_into_its_assumptions() {
    let mut clicks = vec![
        ("12217ms", r#"add_partitions = { topic = "orders", total = 12 }"#),
        ("14s", r#"add_consumer = { group = "billing", count = 4 }"#),
        ("15s", r#"configure_group = { group = "billing", process_time = { p50 = "5ms", p99 = "50ms" }, slo = "2s" }"#),
        ("400500ms", r#"rolling_restart = { group = "billing", every = "10s", surge = true }"#),
    ];
    let comparison = compared(&with(BASE, &clicks), &varying("assignor", &["range"], 1));
    assert_eq!((comparison.window().unwrap().from, unsettled(&comparison)), (400 * SECOND, None));
    let assumed = Vec::from_iter(comparison.assumptions(&title).iter().map(ToString::to_string)).join("\n");
    for part in ["partitions = 12", "consumers = 6", "p99 = 50ms", "slo = 2s", "after 3 earlier", "rolling_restart"] {
        assert!(assumed.contains(part), "{part} in {assumed}");
    }
    assert!(!assumed.contains("add_") && !assumed.contains("configure_"), "{assumed}");

    clicks.insert(2, ("14500ms", CRASH));
    let comparison = compared(&with(BASE, &clicks), &varying("assignor", &["range"], 1));
    assert!(comparison.window().unwrap().from <= 12 * SECOND);
    assert!(comparison.assumptions(&title).iter().any(|line| line.to_string().contains("consumers = 2")));
}
