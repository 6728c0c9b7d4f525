//! A share group beside a consumer group, and beside itself with other settings.

use crate::*;
use offsetlab_sim::compare::{Measure, Variant, usual_values, vary};
use offsetlab_sim::time::MILLISECOND;
use serde_json::{Value, json};

/// One partition, which leaves a consumer group two members with nothing to do.
const SEATED: &str = r#"version = 1
duration = "2m"
topics = [{ name = "orders", partitions = 1 }]
producers = [{ name = "checkout", topic = "orders", rate = 10 }]

[[groups]]
name = "billing"
topics = ["orders"]
consumers = [{ name = "c1", owns.orders = [0] }, { name = "c2" }, { name = "c3" }]
committed.orders = [0]
process_time = "20ms"
"#;
const SLOW_RECORD: &str = r#"poison = { topic = "orders", partition = 0, offset = 300, process_time = "10s" }"#;

fn types(seeds: usize) -> Question {
    varying("type", usual_values("type").unwrap(), seeds)
}

fn shared(base: &str) -> String {
    format!("{base}type = \"share\"\n")
}

fn said(comparison: &Comparison) -> String {
    let all = [comparison.findings(&title), comparison.cautions(&title), comparison.assumptions(&title)];
    Vec::from_iter(all.concat().iter().map(ToString::to_string)).join("\n")
}

fn retyped(text: &str, to: &str) -> Value {
    let scenario = Scenario::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    vary(&scenario, "billing", "type", to).unwrap_or_else(|error| panic!("{error}\n{text}")).document().clone()
}

#[test]
fn a_slow_record_holds_up_a_consumer_group_and_is_overtaken_in_a_share_group() {
    let comparison = compared(&with(SEATED, &[("0s", SLOW_RECORD)]), &types(3));
    let tails = firsts(&comparison, |outcome| outcome.latency.unwrap().p99);
    assert!(tails[0] > 8 * SECOND && tails[1..].iter().all(|&tail| tail < 100 * MILLISECOND), "{tails:?}");
    assert!(firsts(&comparison, |outcome| outcome.latency.unwrap().max).iter().all(|&most| most >= 10 * SECOND));
    assert_eq!(firsts(&comparison, |outcome| outcome.out_of_order), [0, 1, 1]);
    assert_eq!(firsts(&comparison, |outcome| outcome.balance), [[0, 1], [1, 1], [1, 1]]);
    let said = said(&comparison);
    assert!(said.contains("Finished out of order: 0 with type = consumer; 1 with type = share or share/1."), "{said}");
    assert!(said.contains("simple assignor") && !said.contains("left out") && !said.contains("archived records"));
    assert_eq!(comparison.to_json()[1]["out_of_order"], 1);
    let sharers = |column: usize| comparison.columns[column].sketch.as_ref().unwrap().sharers.clone();
    assert!(sharers(0).is_empty() && sharers(1)[0].last().unwrap().1 == [0, 1, 2], "{:?}", sharers(1));
}

#[test]
fn by_default_one_member_takes_a_whole_burst() {
    let burst = r#"produce = { producer = "checkout", count = 150 }"#;
    let comparison = compared(&with(&SEATED.replace("20ms", "50ms"), &[("30s", burst)]), &types(1));
    let worst = firsts(&comparison, |outcome| outcome.latency.unwrap().max);
    assert!(worst[1] > 7 * SECOND && worst[2] < 3500 * MILLISECOND, "{worst:?}");
    let named = Vec::from_iter(comparison.ready_made(&title).iter().map(ToString::to_string));
    assert_eq!(named, ["“share/1” sets share.acquire.mode = record_limit; max.poll.records = 1."]);
}

#[test]
fn the_rows_of_order_and_of_the_archive_are_shown_only_when_there_is_any() {
    let comparison = compared(SEATED, &types(1));
    assert!(!comparison.shows(Measure::OutOfOrder) && !comparison.shows(Measure::DeadLettered));
}

#[test]
fn a_share_group_that_archives_its_way_through_an_outage_wins_nothing_by_it() {
    let comparison = compared(&with(SEATED, &[("30s", r#"outage = { group = "billing", for = "20s" }"#)]), &types(3));
    let archived = firsts(&comparison, |outcome| outcome.dead_lettered);
    assert!(archived[0] == 0 && archived[1] > 100 && comparison.shows(Measure::DeadLettered), "{archived:?}");
    let said = said(&comparison);
    assert!(said.contains("With type = share or share/1 the share group archived records."), "{said}");
    assert!(!said.contains("Latency, p99") && !said.contains("Time to recover:"), "{said}");
}

#[test]
fn a_share_group_has_not_recovered_while_one_record_is_stuck_behind_the_others() {
    let freeze = r#"freeze_consumer = { group = "billing", name = "c2", for = "40s" }"#;
    let text = with(
        &shared(SEATED).replace("\" }, { name = \"c3\"", "\", owns.orders = [0] }, { name = \"c3\""),
        &[("30s", freeze)],
    );
    let comparison = compared(&text, &varying("share.record.lock.duration.ms", &["15000", "30000"], 1));
    // The record is overdue after a second, and is delivered again when its lock runs out.
    let times = firsts(&comparison, |outcome| outcome.recovery_ms.unwrap());
    assert!((13_000..16_500).contains(&times[0]) && (28_000..31_500).contains(&times[1]), "{times:?}");
    assert_eq!(firsts(&comparison, |outcome| outcome.paused_ms), [0, 0]);
}

#[test]
fn a_crash_pauses_a_partition_only_if_nobody_else_shares_it() {
    let comparison = compared(&with(SEATED, &[("30s", CRASH)]), &types(1));
    let paused = firsts(&comparison, |outcome| outcome.paused_ms);
    assert!(paused[0] > 40_000 && paused[1..] == [0, 0], "{paused:?}");
    let times = firsts(&comparison, |outcome| outcome.recovery_ms.unwrap());
    assert!(times[0] > 40_000 && times[1..] == [0, 0], "{times:?}");
}

#[test]
fn the_window_begins_once_a_share_group_has_its_partitions() {
    let comparison = compared(BASE, &types(3));
    let outcomes = || comparison.runnable().flat_map(Column::outcomes);
    assert!(outcomes().all(|outcome| !outcome.began_unsettled && outcome.paused_ms == 0 && outcome.rebalances == 0));
    assert!(outcomes().all(|outcome| outcome.latency.unwrap().max < SECOND && outcome.recovery_ms == Some(0)));
}

#[test]
fn what_a_share_group_refuses_is_left_out_and_named() {
    let text = with(
        r#"version = 1
topics = [{ name = "orders", partitions = 2 }, { name = "other", partitions = 1 }]

[[groups]]
name = "billing"
pattern = "ord.*"
client = "librdkafka"
static = true
off_by_one = false
retry = { attempts = 2, pause = true }
consumers = [{ name = "a", workers = 2, process_time = "1s", config.auto.offset.reset = "latest" }, { name = "b" }]
config = { "auto.offset.reset" = "smallest", "fetch.wait.max.ms" = 100, "session.timeout.ms" = 9000, "sasl.password" = "qq" }
"#,
        &[
            ("10s", r#"pause_consumer = { group = "billing", name = "a" }"#),
            ("20s", r#"rolling_restart = { group = "billing", every = "5s", commit = "none" }"#),
        ],
    );
    let document = retyped(&text, "share");
    let group = &document["groups"][0];
    let config = json!({
        "share.auto.offset.reset": "earliest", "fetch.max.wait.ms": "100", "share.isolation.level": "read_committed"
    });
    assert_eq!((&group["config"], &group["topics"]), (&config, &json!(["orders"])));
    assert_eq!((&group["retry"], &group["consumers"][0]["process_time"]), (&json!({ "attempts": 2 }), &json!("1s")));
    assert_eq!(document["timeline"].as_array().unwrap().len(), 1);

    let said = said(&begun(&text, &types(1)));
    let settings = "them: auto.offset.reset = latest; client = librdkafka; commit = none; retry.pause = true; \
                    session.timeout.ms = 9000; static = true; workers = 2.";
    assert!([settings, "take them: pause_consumer.", "by name"].iter().all(|part| said.contains(part)), "{said}");
    assert!(!said.contains("KIP-848") && !said.contains("qq"), "{said}");
}

#[test]
fn a_share_group_becomes_a_consumer_group_with_one_owner_for_each_partition() {
    let text = include_str!("../../../../assets/scenarios/share-group.toml");
    let group = &retyped(text, "consumer")["groups"][0];
    let owns = Vec::from_iter(group["consumers"].as_array().unwrap().iter().map(|member| member["owns"].clone()));
    assert_eq!(owns, [json!({ "orders": [0] }), json!({}), json!({})]);
    assert_eq!(
        (&group["config"], &group["committed"]),
        (&json!({ "max.poll.records": "1" }), &json!({ "orders": [0] }))
    );

    let scenario = Scenario::parse(text).unwrap();
    assert_eq!(Alternatives::usual_for(&scenario), types(1).alternatives);
    let said = said(&begun(text, &types(1)));
    assert!(said.contains("With type = consumer, these settings") && said.contains("range assignor"), "{said}");
}

#[test]
fn a_share_group_keeps_its_own_keys_when_another_setting_varies() {
    let text = format!("{}config.share.delivery.count.limit = 2\n", shared(SEATED));
    let varied = vary(&Scenario::parse(&text).unwrap(), "billing", "process_time", "5ms").unwrap();
    assert_eq!(varied.document()["groups"][0]["config"], json!({ "share.delivery.count.limit": 2 }));
    assert!(said(&begun(&text, &types(1))).contains("share.delivery.count.limit = 2"));
}

#[test]
fn every_bundled_scenario_runs_as_either_type() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = ["assets/scenarios", "conformance/scenarios", "crates/sim/tests/reading/format-1"];
    let files =
        folders.iter().flat_map(|folder| root.join(folder).read_dir().unwrap()).map(|file| file.unwrap().path());
    let mut refused = Vec::new();
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")) {
        let scenario = Scenario::parse(&std::fs::read_to_string(&file).unwrap()).unwrap();
        for (group, to) in scenario.group_names().into_iter().flat_map(|group| [(group, "share"), (group, "consumer")])
        {
            let error = vary(&scenario, group, "type", to).err();
            refused.extend(error.map(|error| format!("{} as {to}: {error}", file.display())));
        }
    }
    assert_eq!(refused, [""; 0]);
}

#[test]
fn a_named_variant_loses_the_keys_of_its_old_type() {
    let mut variant = Variant::new("v", &Value::Null);
    variant.set("assignor", "sticky");
    variant.set("type", "share/1");
    let config = json!({ "share.acquire.mode": "record_limit", "max.poll.records": 1 });
    assert_eq!(variant.to_table(), json!({ "name": "v", "type": "share", "config": config }));
    variant.set("type", "consumer");
    assert_eq!(variant.to_table()["config"], json!({ "max.poll.records": 1 }));
}

#[test]
fn a_dead_letter_topic_and_the_share_group_that_feeds_it_are_not_pruned() {
    let text = r#"version = 1
duration = "1m"
topics = [
  { name = "orders", partitions = 1 },
  { name = "dlq.orders", partitions = 1, config.errors.deadletterqueue.group.enable = true },
]
producers = [{ name = "checkout", topic = "orders", rate = 10 }]
timeline = [{ at = "30s", outage = { group = "jobs", for = "5s" } }]

[[groups]]
name = "jobs"
type = "share"
topics = ["orders"]
consumers = 1
on_error = "dead-letter"
config.errors.deadletterqueue.topic.name = "dlq.orders"

[[groups]]
name = "billing"
topics = ["dlq.orders"]
consumers = 1
"#;
    let question = varying("process_time", &["1ms"], 1);
    assert!(firsts(&compared(text, &question), |outcome| outcome.latency)[0].is_some());
    let jobs = Comparison::new(&Scenario::parse(text).unwrap(), "jobs", &question, 1).unwrap();
    let alone = jobs.first_run(&jobs.columns[0]).unwrap();
    assert_eq!((alone.group_names(), &alone.document()["topics"][1]["name"]), (vec!["jobs"], &json!("dlq.orders")));
}
