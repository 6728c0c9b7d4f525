use crate::*;
use offsetlab_sim::Run;
use offsetlab_sim::compare::{Figure, Measure};
use offsetlab_sim::link;
use offsetlab_sim::message::Catalogue;
use serde_json::json;

#[test]
fn the_order_of_the_jobs_and_the_size_of_their_slices_change_nothing() {
    let text = with(BASE, &[("40s", JOIN)]);
    let question = assignors(3);
    let mut backwards = begun(&text, &question);
    while let Some(job) = backwards.jobs().pop() {
        let mut work = job.begin().unwrap();
        backwards.accept(std::iter::repeat_with(|| work.advance(7)).flatten().next().unwrap());
    }
    assert_eq!(backwards.to_json(), compared(&text, &question).to_json());
}

#[test]
fn one_seed_is_the_scenario_as_it_is_written() {
    let text = lasting("2m", &with(BASE, &[("40s", CRASH)]));
    let row = &compared(&text, &Question { from: Some(0), ..varying("static", &["false"], 1) }).to_json()[0];
    let mut run = Run::new(Scenario::parse(&text).unwrap());
    run.seek(120 * SECOND);
    let report = &run.report().to_json()["groups"]["billing"];
    for field in ["partitions_moved", "partitions_revoked", "rebalances", "paused_ms", "duplicates"] {
        assert_eq!(row[field], report[field], "{field}");
    }
    assert_eq!([&row["final_lag"], &row["latency_p99_ms"]], [&report["lag"], &report["latency_ms"]["p99"]]);
    assert_eq!(row["best"], json!([]));
}

#[test]
fn two_eager_assignors_pause_alike_and_neither_wins() {
    let comparison = compared(&with(BASE, &[("40s", JOIN)]), &varying("assignor", &["range", "roundrobin"], 10));
    for column in &comparison.columns {
        let paused = column.spread(Measure::Paused).unwrap();
        assert!(paused.least < paused.median && paused.median < paused.most);
        assert!(!comparison.is_best(column, Measure::Paused));
    }
    assert_eq!(comparison.to_json()[0]["best"], json!(["partitions_moved"]));
}

#[test]
fn a_winner_is_marked_only_once_every_run_is_in() {
    let question = varying("session.timeout.ms", &["6000", "20000"], 4);
    let mut comparison = begun(&with(BASE, &[("40s", CRASH)]), &question);
    while let Some(job) = comparison.jobs().first() {
        assert!(!comparison.has_winner());
        comparison.accept(job.run(drop).unwrap());
        let counts: Vec<usize> = comparison.columns.iter().map(|column| column.outcomes().count()).collect();
        assert!(counts[0] - counts[1] <= 1);
    }
    for measure in [Measure::P99, Measure::Recovery, Measure::Paused] {
        assert!(comparison.is_best(&comparison.columns[0], measure), "{measure:?}");
    }
}

#[test]
fn a_variant_does_not_win_latency_by_leaving_records_unfinished() {
    let text = lasting("70s", &with(BASE, &[("40s", CRASH)]));
    let comparison = compared(&text, &varying("session.timeout.ms", &["6000", "45000"], 3));
    let [quick, stuck] = [0, 1].map(|index| comparison.columns[index].spread(Measure::P99).unwrap());
    assert!(stuck.most < quick.least);
    assert!(!comparison.is_best(&comparison.columns[1], Measure::P99));
    assert!(comparison.findings(&title).iter().all(|finding| !finding.to_string().starts_with("Latency")));
}

#[test]
fn a_named_variant_holds_all_its_settings_against_the_timeline() {
    let variants = r#"
        [[variants]]
        name = "today"
        [[variants]]
        name = "tuned"
        consumers = 3
        pattern = "ord.*"
        process_time = "5ms"
        slo = "1ms"
    "#;
    let slower = r#"configure_group = { group = "billing", process_time = "30ms" }"#;
    let comparison = compared(&(with(BASE, &[("40s", slower)]) + variants), &Question::of(Alternatives::Named, 3));
    assert_eq!(firsts(&comparison, |outcome| outcome.balance), [[3, 3], [2, 2]]);
    assert_eq!(firsts(&comparison, |outcome| outcome.latency.unwrap().p50 / 10_000), [3, 0]);
    assert!(comparison.columns[1].spread(Measure::Late).unwrap().least > Figure::Of(1000));
    assert!(!comparison.is_best(&comparison.columns[1], Measure::Late), "the other has no objective to miss");
}

#[test]
fn a_run_has_only_the_groups_that_feed_the_compared_one() {
    let text = r#"version = 1
        topics = [
          { name = "raw", partitions = 2 }, { name = "orders", partitions = 2 }, { name = "logs", partitions = 2 },
        ]
        producers = [{ name = "web", topic = "raw", rate = 5 }, { name = "agent", topic = "logs", rate = 5 }]
        groups = [
          { name = "enrich", topics = ["raw"], consumers = 1, commit = "transactional", output_topic = "orders" },
          { name = "billing", topics = ["orders"], consumers = 1 },
          { name = "audit", topics = ["orders", "logs"], consumers = 1 },
        ]
        timeline = [{ at = "5m", add_consumer = { group = "audit" } }]
    "#;
    let question = varying("assignor", &["range"], 1);
    let job = json!(begun(text, &question).jobs()).to_string();
    assert!(["audit", "agent", "logs"].iter().all(|name| !job.contains(name)), "{job}");
    assert!(firsts(&compared(text, &question), |outcome| outcome.latency.is_some())[0]);
}

#[test]
fn a_link_holds_the_question() {
    let scenario = Scenario::parse(BASE).unwrap();
    let question = Question { until: Some(90 * SECOND), ..assignors(5) };
    let fragment = link::encode_comparison(&scenario, "billing", &question);
    let read = link::decode(&format!("(http://localhost/{fragment}).")).unwrap();
    assert_eq!((read.scenario.text(), read.group.as_deref(), read.comparison), (BASE, Some("billing"), Some(question)));
    assert_eq!(link::decode(&fragment[..fragment.len() - 9]).unwrap_err().cause().key, "error.link_damaged");
}

#[test]
fn markdown_has_the_assumptions_and_keeps_names_as_text() {
    let variants = "[[variants]]\nname = \"a|b <img> *c*\"\n[[variants]]\nname = \"[x](y)\"\ncommit = \"sync\"\n";
    let text = with(&format!("{BASE}config.sasl.jaas.config = \"secret\"\n"), &[("40s", JOIN)]) + variants;
    let comparison = compared(&text, &Question::of(Alternatives::Named, 3));
    let markdown = comparison.markdown(&Catalogue::english(), "http://localhost/#run=1");
    let expected = [
        "| billing | a\\|b \\<img\\> \\*c\\* | \\[x\\](y) |\n| --- | --- | --- |\n| Latency, p99 |",
        " to 1:40. It is the median of 3 runs (seeds 0…2)",
        "- Variant \\[x\\](y): commit = sync\n",
        "- Topic orders: partitions = 6\n",
        "rate = 30; keys = 1000; arrivals = even\n",
        "consumers = 2; process_time = 20ms",
        "- At 0:40, add_consumer: group = billing\n",
        "- Every record takes the same time to process.",
        "](<http://localhost/#run=1>)\n",
    ];
    for part in expected {
        assert!(markdown.contains(part), "{part} in\n{markdown}");
    }
    assert!(["secret", "<img", "[x]"].iter().all(|part| !markdown.replace("\\<", "").contains(part)), "{markdown}");
}

#[test]
fn an_autoscaler_decides_afresh_in_each_variant() {
    let text = lasting("3m", &format!("{BASE}autoscale = {{ lag = 300, min = 2, max = 6, every = \"10s\" }}\n"));
    let comparison = compared(&text, &varying("process_time", &["10ms", "150ms"], 1));
    assert_eq!(firsts(&comparison, |outcome| outcome.balance[1] < 3), [false, true]);
}
