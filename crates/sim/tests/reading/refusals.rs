use crate::*;
use offsetlab_sim::scenario::limits;
use serde_json::json;

#[track_caller]
fn refused(text: &str, parts: &[&str]) {
    let error = Scenario::parse(text).expect_err("it should be refused").to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "{error:?} should have {parts:?}");
}

fn with_entry(action: &str) -> String {
    format!("{BASE}[[timeline]]\nat = \"5s\"\n{action}\n")
}

#[test]
fn a_misspelling_gets_its_line_and_the_nearest_name() {
    refused(&BASE.replace("partitions =", "partitons ="), &["Line 6", "“partitions”?"]);
    refused(&BASE.replace("topic = \"orders\"", "topic = \"order\""), &["Line 10", "“orders”?"]);
    refused(&format!("{BASE}config.sesion.timeout.ms = 9000"), &["Line 19", "“session.timeout.ms”?"]);
    refused(&format!("{BASE}commit = \"synk\""), &["Line 19", "“sync”?"]);
    refused(&with_entry("crash_consumr = { group = \"billing\", name = \"c1\" }"), &["Line 21", "“crash_consumer”?"]);
    refused(&with_entry("crash_consumer = { group = \"billing\", name = \"c9\" }"), &["Line 21", "“c9”"]);
    refused(&with_entry("expect.groups.billing.duplicats = 0"), &["Line 21", "“duplicates”?"]);
}

#[test]
fn a_name_that_is_not_close_gets_what_is_allowed_and_no_guess() {
    let cases = [
        ("commit = 'manual'", "auto, sync, async, sync-each, before, transactional, external, none"),
        ("client = 'python'", "java, sarama, librdkafka"),
        ("colour = 'red'", "The fields are name, type, consumers, committed, slo, autoscale, topics"),
        ("config.colour = 'red'", "The model acts on group.protocol, "),
        ("output_topic = 'invoices'", "There is only orders."),
        ("[[timeline]]\nat = '5s'\ncrash_consumer = { group = 'billing', name = 'c9' }", "There are c1, c2."),
    ];
    for (lines, allowed) in cases {
        let error = Scenario::parse(&format!("{BASE}{lines}")).unwrap_err().to_string();
        assert!(error.contains(allowed) && !error.contains("Did you mean"), "{error}");
    }
}

#[test]
fn a_kafka_key_in_the_wrong_place_is_told_where_it_belongs() {
    let cases = [
        ("session.timeout.ms = 9000", "config.session.timeout.ms in the table of a group."),
        ("'max.poll.records' = 5", "config.max.poll.records in the table of a group."),
        ("max_poll_records = 5", "config.max.poll.records in the table of a group."),
        ("group.protocol = 'consumer'", "config.group.protocol in the table of a group."),
        ("client.id = 'a'", "config.client.id in the table of a group."),
        ("acks = 1", "config.acks in the table of a producer."),
        ("config.retention.ms = 1", "config.retention.ms in the table of a topic."),
        ("config.session_timeout_ms = 9000", "Did you mean “session.timeout.ms”?"),
        ("group.id = 'billing'", "the field “name”"),
        ("config.process_time = '1s'", "Write it outside config."),
        ("assignor = 'range'", "config.partition.assignment.strategy = "),
        ("config.assignor = 'range'", "config.partition.assignment.strategy = "),
        ("config.partition.assignment.strategy = 'KIP-848'", "set group.protocol to"),
    ];
    for (line, advice) in cases {
        refused(&format!("{BASE}{line}"), &["Line 19", advice]);
    }
    refused(&format!("config.min.insync.replicas = 2\n{BASE}"), &["Line 1:", "of a topic or the cluster."]);
    refused(&with_entry("configure_group = { group = 'billing', assignor = 'sticky' }"), &["Line 21", "strategy = "]);
}

#[test]
fn a_disconnect_needs_a_consumer_a_length_and_a_known_side() {
    let cut = |fields: &str| with_entry(&format!("disconnect = {{ group = \"billing\", {fields} }}"));
    refused(&cut(r#"name = "c1""#), &["Line 21", "“for”"]);
    refused(&cut(r#"name = "c9", for = "5s""#), &["Line 21", "“c9”"]);
    refused(
        &cut(r#"name = "c1", for = "5s", from = "broker""#),
        &["Line 21", "coordinator, brokers, all", "“brokers”?"],
    );
    parse(&cut(r#"name = "c1", for = "5s""#));
}

#[test]
fn json_errors_have_lines_too() {
    refused("{\n\"version\": 1,\n\"topics\": [{\n\"name\": \"a\",\n\"partitions\": 0 }] }", &["Line 5", "from 1"]);
    refused("{\n\"version\": 1,\n]", &["Line 3", "JSON"]);
}

#[test]
fn settings_that_kafka_rejects_get_its_reason() {
    let consumer = |line: &str, parts| refused(&format!("{BASE}{line}"), parts);
    consumer("config.heartbeat.interval.ms = 45000", &["Line 19", "lower than session.timeout.ms"]);
    consumer("config.session.timeout.ms = 4000", &["Line 19", "InvalidSessionTimeoutException"]);
    consumer("config.session.timeout.ms = '1m30s'", &["Line 19", "so write 90000."]);
    consumer("config.max.poll.records = 0", &["Line 19", "at least 1"]);
    consumer("config.group.protocol = \"consumer\"\nconfig.session.timeout.ms = 9000", &["Line 20", "cannot be set"]);
    refused(&BASE.replace("partitions = 6", "partitions = 6\nreplication_factor = 2"), &["Line 7", "1 broker"]);
    refused(&BASE.replace("keys = 100", "config = { acks = 1, enable.idempotence = true }"), &["acks=all"]);
}

#[test]
fn a_real_key_that_is_not_modelled_is_only_a_warning() {
    let scenario = parse(&format!("{BASE}config.check.crcs = false"));
    let warnings: Vec<String> = scenario.warnings().iter().map(ToString::to_string).collect();
    assert_eq!(warnings, ["Line 19: The model ignores “check.crcs”."]);
}

#[test]
fn each_limit_is_named() {
    refused(&BASE.replace("partitions = 6", "partitions = 50001"), &["Line 6", "50,000"]);
    refused(&BASE.replace("consumers = 2", "consumers = 5001"), &["Line 17", "5,000"]);
    refused(&BASE.replace("rate = 6", "rate = 1e30"), &["Line 11", "2,000,000"]);
    refused(&BASE.replace("40s", "366d"), &["Line 2", "365"]);
    refused(&format!("{BASE}#{}", "x".repeat(limits::FILE_BYTES)), &["8 MB"]);
    refused(&format!("version = 1\ntitle = {}{}", "[".repeat(40), "]".repeat(40)), &["32 levels"]);
    refused(&format!("version = 1\ntitle = {}", "[".repeat(100_000)), &["TOML"]);
    refused(&format!("version = 1\n{}b = 1", "a.".repeat(100_000)), &["TOML"]);
    refused(&"{\"a\":".repeat(100_000), &["JSON"]);
    refused("version = 2", &["version 2"]);
}

#[test]
fn the_limit_on_steps_counts_what_the_docs_say() {
    let with_entries = |action: &str, count: usize| {
        BASE.replace("consumers = 2", "consumers = 5000")
            + &format!("[[timeline]]\nat = \"1s\"\n{action}\n").repeat(count)
    };
    let restart = r#"rolling_restart = { group = "billing", every = "1s" }"#;
    for action in [restart, r#"configure_group = { group = "billing", commit = "sync" }"#] {
        let at_the_limit = with_entries(action, limits::STEPS / 5000);
        parse(&at_the_limit);
        let one_more = "[[timeline]]\nat = \"2s\"\nrebalance = { group = \"billing\" }";
        refused(&(at_the_limit + one_more), &["Line 139", "200,000 timeline steps"]);
    }
}

#[test]
fn production_sizes_are_within_the_limits() {
    let text = BASE.replace("partitions = 6", "partitions = 10000").replace("consumers = 2", "consumers = 2000");
    assert_eq!(Run::new(parse(&text)).report().topics["orders"].partitions.len(), 10_000);
}

#[test]
fn a_refused_action_leaves_the_run_as_it_was() {
    let mut run = Run::new(parse(BASE));
    run.seek(10 * SECOND);
    let before = run.report().to_json();
    for action in [json!({ "add_consumer": { "group": "biling" } }), json!({}), json!(7), json!({ "explode": {} })] {
        run.act(&action).unwrap_err();
    }
    assert_eq!((run.report().to_json(), run.scenario().text()), (before, BASE));
}

#[test]
fn what_an_application_cannot_do_is_refused_with_its_cause() {
    let reading = |source: &str| BASE.replace("topics = [\"orders\"]", source);
    refused(&reading("pattern = 'orders('"), &["not a regular expression", "group"]);
    refused(&reading("pattern = 'a)|(b'"), &["not a regular expression"]);
    refused(&reading("pattern = 'o.*'\nclient = 'sarama'"), &["sarama cannot subscribe by pattern"]);
    refused(&reading("pattern = 'o.*'\noutput_topic = 'orders'"), &["output topic"]);
    refused(&reading("assign = { orders = [99] }"), &["99"]);
    refused(&reading("assign = { orders = [] }"), &["at least one topic"]);
    refused(&format!("{BASE}assign = {{ orders = [0] }}"), &["Line 19", "exactly one of topics, pattern, assign"]);
    refused(&format!("{BASE}retry = {{ attempts = 0 }}"), &["Line 19", "attempts"]);
    refused(&format!("{BASE}retry = {{ multiplier = 0.5 }}"), &["Line 19", "from 1 to 100"]);
    refused(&format!("{BASE}retry = {{ atempts = 2 }}"), &["“attempts”?"]);
    refused(&format!("{BASE}retry.backoff.ms = 200"), &["config.retry.backoff.ms"]);
    let late = "[[timeline]]\nat = '9s'\nadd_topic = { name = 'late', partitions = 1 }\n";
    let early = "[[timeline]]\nat = '5s'\nadd_partitions = { topic = 'late', total = 2 }\n";
    refused(&format!("{}{late}{early}", reading("topics = ['late']")), &["“late” has not been added yet"]);
}

#[test]
fn a_workload_that_makes_no_sense_is_refused_with_its_cause() {
    for (line, cause) in [
        ("slo = 5", "slo"),
        ("autoscale = { lag = 100, min = 5, max = 2 }", "max cannot be less than min"),
        ("autoscale = { lag = 0, max = 2 }", "lag"),
        ("autoscale = { lag = 100 }", "max"),
        ("autoscale = { lag = 100, max = 2, every = '10ms' }", "at least 1s"),
        ("autoscale = { lag = 100, max = 2, cool_down = '1m' }", "“cooldown”?"),
    ] {
        refused(&format!("{BASE}{line}"), &["Line 19", cause]);
    }
    for (fields, cause) in [
        ("process_time = { p50 = '2s', p99 = '1s' }", "p99 cannot be less than p50"),
        ("process_time = { p50 = '0s', p99 = '1s' }", "at least"),
        ("process_time = { p50 = '1s', p95 = '2s' }", "p95"),
    ] {
        refused(&with_entry(&format!("configure_group = {{ group = 'billing', {fields} }}")), &["Line 21", cause]);
    }
    for (fields, cause) in [
        ("profile = []", "at least one point"),
        ("profile = [{ at = '2s', rate = 1 }, { at = '1s', rate = 1 }]", "in order of time"),
        ("profile = [{ at = '2s', rate = -1 }]", "rate"),
        ("arrivals = 'poison'", "“poisson”?"),
    ] {
        refused(
            &with_entry(&format!("add_producer = {{ name = 'p', topic = 'orders', {fields} }}")),
            &["Line 21", cause],
        );
    }
    refused(&format!("resolution = '0s'\n{BASE}"), &["Line 1", "at least 1ms"]);
    let crowd = "add_consumer = { group = 'billing', count = 2600 }\n[[timeline]]\nat = '6s'\n\
                 rolling_restart = { group = 'billing', every = '1s', surge = true }";
    refused(&with_entry(crowd), &["Line 24", "5,000"]);
}

#[test]
fn a_workload_field_that_has_no_effect_gets_a_warning() {
    for action in [
        "rolling_restart = { group = 'billing', every = '1s', surge = true, downtime = '1s' }",
        "rolling_restart = { group = 'billing', every = '1s', overlap = '1s' }",
        "add_producer = { name = 'p', topic = 'orders', rate = 5, profile = [{ at = '0s', rate = 1 }] }",
    ] {
        let warnings = Scenario::parse(&with_entry(action)).unwrap().warnings();
        assert!(warnings.len() == 1 && warnings[0].to_string().contains("no effect"), "{warnings:?}");
    }
}
