//! What a share group refuses, what older files may say about one, and its names.

use crate::*;
use offsetlab_sim::config::REFUSED_KEYS;

pub const EVERY_FIELD: &str = include_str!("share-fields.toml");

fn shared() -> String {
    BASE.replace("config.auto.offset.reset = \"earliest\"", "type = \"share\"")
}

/// The fault has to be laid at the last line.
#[track_caller]
fn refused(text: &str, parts: &[&str]) {
    let error = Scenario::parse(text).expect_err(text);
    let has_parts = parts.iter().all(|part| error.to_string().contains(part));
    assert!(has_parts && error.line() == Some(text.lines().count()), "{error} should have {parts:?}\n{text}");
}

fn with_entry(action: &str) -> String {
    format!("{}[[timeline]]\nat = '5s'\n{action}", shared())
}

#[test]
fn each_key_that_the_share_consumer_refuses_gets_its_reason() {
    let cases = [
        ("auto.offset.reset", "'earliest'", "by share.auto.offset.reset"),
        ("isolation.level", "'read_committed'", "by share.isolation.level"),
        ("session.timeout.ms", "45000", "by share.session.timeout.ms"),
        ("heartbeat.interval.ms", "3000", "by share.heartbeat.interval.ms"),
        ("enable.auto.commit", "false", "commit no offsets"),
        ("group.instance.id", "'a'", "no static members"),
        ("group.protocol", "'consumer'", "protocol of its own"),
        ("group.remote.assignor", "'range'", "protocol of its own"),
        ("partition.assignment.strategy", "'range'", "protocol of its own"),
        ("interceptor.classes", "'a.B'", "no interceptors"),
    ];
    assert_eq!(cases.map(|(key, ..)| key), REFUSED_KEYS.map(|(key, _)| key));
    for (key, value, why) in cases {
        refused(&format!("{}config.{key} = {value}", shared()), &[&format!("{key} cannot be set"), why]);
    }
}

#[test]
fn each_field_without_a_meaning_gets_its_reason() {
    let cases = [
        ("client", "'sarama'", "only the Java"),
        ("client", "'spring'", "only the Java"),
        ("static", "true", "no static members"),
        ("commit", "'transactional'", "commit no offsets"),
        ("commit", "'external'", "commit no offsets"),
        ("commit", "'none'", "commit no offsets"),
        ("off_by_one", "true", "commit no offsets"),
        ("retry_async", "true", "commit no offsets"),
        ("output_topic", "'results'", "part of a transaction"),
        ("commit_on_revoke", "true", "no rebalance listener"),
        ("workers", "2", "add more of those"),
        ("retry", "{ pause = true }", "neither seek nor pause"),
    ];
    let base = shared().replace("[[producers]]", "[[topics]]\nname = 'results'\npartitions = 1\n[[producers]]");
    for (field, value, why) in cases {
        refused(&format!("{base}{field} = {value}"), &[&format!("this {field}:"), why]);
    }
    for source in ["pattern = 'ord.*'", "assign = { orders = [0] }"] {
        refused(&(shared().replace("topics = [\"orders\"]\n", "") + source), &["topics by name"]);
    }
}

#[test]
fn implicit_mode_is_refused_to_an_application_that_acknowledges() {
    let implicit = format!("{}config.share.acknowledgement.mode = 'implicit'\n", shared());
    parse(&implicit);
    for (field, value) in [("on_error", "retry"), ("on_error", "dead-letter"), ("commit", "sync-each"), ("renew", "5s")]
    {
        refused(&format!("{implicit}{field} = '{value}'"), &[field, "\"explicit\""]);
    }
}

#[test]
fn the_groups_keys_are_held_within_the_brokers_bounds() {
    let cases = [
        ("record.lock.duration.ms", 15_000, 60_000),
        ("delivery.count.limit", 2, 10),
        ("partition.max.record.locks", 100, 4000),
        ("session.timeout.ms", 45_000, 60_000),
        ("heartbeat.interval.ms", 5000, 15_000),
        ("assignment.interval.ms", 0, 15_000),
    ];
    for (key, least, most) in cases {
        let text = |value: i64| format!("{}config.share.{key} = {value}", shared());
        parse(&text(least));
        parse(&text(most));
        refused(&text(least - 1), &[key]);
        refused(&text(most + 1), &[&format!("from {least} to {most}"), &format!("group.share.max.{key}")]);
    }
    let on = |key: &str| shared().replace("[[topics]]", &format!("cluster.config.group.share.{key}\n[[topics]]"));
    parse(&(on("min.record.lock.duration.ms = 1000") + "config.share.record.lock.duration.ms = 1000"));
    let slow_heartbeat = on("max.heartbeat.interval.ms = 50000") + "config.share.heartbeat.interval.ms = 45000";
    refused(&slow_heartbeat, &["share.heartbeat.interval.ms", "share.session.timeout.ms"]);
    refused(&format!("{}config.share.auto.offset.reset = 'none'", shared()), &["earliest, latest"]);
}

#[test]
fn one_member_cannot_have_a_key_of_the_group() {
    let own = "config.share.delivery.count.limit = 3";
    let texts = [
        shared().replace("consumers = 2\n", "") + &format!("consumers = [{{ name = 'a', {own} }}]"),
        with_entry(&format!("add_consumer = {{ group = 'billing', {own} }}")),
        with_entry(&format!("configure_consumer = {{ group = 'billing', name = 'c1', {own} }}")),
    ];
    texts.iter().for_each(|text| refused(text, &["share.delivery.count.limit for the whole group"]));
    parse(&with_entry(&format!("configure_group = {{ group = 'billing', {own} }}")));
    parse(&with_entry("add_consumer = { group = 'billing', config.share.acquire.mode = 'record_limit' }"));
}

#[test]
fn each_action_without_a_meaning_gets_its_reason() {
    let cases = [
        ("seek", ", topic = 'orders', to = 0", "neither seek nor pause"),
        ("pause_consumer", ", name = 'c1'", "neither seek nor pause"),
        ("resume_consumer", ", name = 'c1'", "neither seek nor pause"),
        ("fail_commit", "", "commit no offsets"),
        ("delay_commit", ", by = '1s'", "commit no offsets"),
        ("rebalance", "", "only the coordinator assigns"),
    ];
    for (action, fields, why) in cases {
        refused(&with_entry(&format!("{action} = {{ group = 'billing'{fields} }}")), &[action, why]);
    }
}

#[test]
fn a_consumer_group_is_told_what_only_a_share_group_has() {
    for line in ["renew = '5s'", "config.share.delivery.count.limit = 3"] {
        refused(&format!("{BASE}{line}"), &["only for a share group"]);
    }
    refused(&format!("{BASE}type = 'shared'"), &["“share”?"]);
}

#[test]
fn a_variant_is_checked_as_the_type_that_it_gives() {
    let variant = |base: &str, lines: &str| format!("{base}[[variants]]\nname = 'v'\n{lines}");
    parse(&variant(&format!("{BASE}static = true\n"), "type = 'share'\nrenew = '5s'"));
    parse(&variant(&shared(), "type = 'consumer'\nconfig.group.protocol = 'consumer'"));
    refused(&variant(BASE, "type = 'share'\nstatic = true"), &["no static members"]);
    refused(&variant(&shared(), "type = 'consumer'\nrenew = '5s'"), &["only for a share group"]);
}

/// The first release took these keys with any value, and ignored them.
#[test]
fn files_that_mention_share_groups_in_passing_still_open_and_run_as_they_did() {
    let cluster = "cluster.config = { 'group.share.max.size' = 0, 'group.share.record.lock.duration.ms' = 1000, \
                   'group.share.min.session.timeout.ms' = 99000, 'group.share.delivery.count.limit' = 'many', \
                   'errors.deadletterqueue.topic.name.prefix' = 7 }\n[[topics]]";
    let text = BASE.replace("[[topics]]", cluster);
    let text = text.replace("partitions = 6", "partitions = 6\nconfig.errors.deadletterqueue.group.enable = 'perhaps'");
    let scenario = parse(&format!("{text}config.share.acknowledgement.mode = 'x'\nconfig.share.acquire.mode = 'y'"));
    assert_eq!(final_report(&scenario), final_report(&parse(BASE)));
    assert!(!scenario.warnings().is_empty());
}

#[test]
fn a_renamed_share_group_has_the_same_numbers_and_its_dead_letters_the_same_fate() {
    let figures = |scenario: &Scenario| {
        let report = final_report(scenario);
        let of_group = |group: &Value| {
            ["processed", "duplicates", "dead_lettered", "redelivered", "out_of_order", "paused_ms", "latency_ms"]
                .map(|field| group[field].clone())
        };
        Vec::from_iter(report["groups"].as_object().unwrap().values().map(of_group))
    };
    let prefix = "config.errors.deadletterqueue.topic.name.prefix = \"failed-\"\n";
    let cases = [
        (EVERY_FIELD.to_owned(), true),
        (EVERY_FIELD.replace(prefix, "").replace("failed-", "dlq."), true),
        (EVERY_FIELD.replace("\"failed-\"", "\"\""), true),
        (EVERY_FIELD.replace(prefix, ""), false),
        (EVERY_FIELD.replace("failed-orders", "dlq.orders"), false),
    ];
    for (text, is_written) in cases {
        let real = parse(&text);
        let (renamed, _) = parse(&text).renamed(None).unwrap();
        let names = ["orders", "failed", "billing", "audit", "east"];
        assert!(names.iter().all(|name| !renamed.text().contains(name)), "{}", renamed.text());
        assert_eq!(figures(&renamed), figures(&real), "{}", renamed.text());
        assert_eq!(figures(&real)[1][0] != 0, is_written, "{text}");
    }
}
