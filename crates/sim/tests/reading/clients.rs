//! Settings under each client's own names, and what is said about those that it would refuse or ignore.

use crate::*;
use offsetlab_sim::compare::vary;
use offsetlab_sim::protocol::{GroupId, SenderId};
use offsetlab_sim::view::Subject;

fn group(client: &str, lines: &str) -> String {
    format!("{BASE}client = '{client}'\n{lines}\n")
}

fn producer(client: &str, lines: &str) -> String {
    BASE.replace("keys = 100", &format!("keys = 100\nclient = '{client}'\n{lines}"))
}

fn warnings(text: &str) -> Vec<String> {
    parse(text).warnings().iter().map(ToString::to_string).collect()
}

#[track_caller]
fn warns(text: &str, part: &str) {
    let warnings = warnings(text);
    assert!(warnings.len() == 1 && warnings[0].contains(part), "{warnings:?} should have {part:?}");
}

fn in_force(scenario: Scenario, subject: Subject) -> Value {
    let mut run = Run::new(scenario);
    run.seek(10 * SECOND);
    run.settings(subject)["config"].take()
}

fn consumers(text: &str) -> Value {
    in_force(parse(text), Subject::Group(GroupId::new(0)))
}

fn producers(text: &str) -> Value {
    in_force(parse(text), Subject::Producer(SenderId::new(0)))
}

#[test]
fn saramas_fields_take_values_as_go_writes_them() {
    let cases = [
        ("Consumer.Group.Session.Timeout = '20s'", "session.timeout.ms", "20000"),
        ("Consumer.Group.Rebalance.Timeout = '2 * time.Minute'", "max.poll.interval.ms", "120000"),
        ("Consumer.MaxWaitTime = 'time.Millisecond * 250'", "fetch.max.wait.ms", "250"),
        ("Metadata.RefreshFrequency = 0", "metadata.max.age.ms", "0"),
        ("Consumer.IsolationLevel = 'sarama.ReadCommitted'", "isolation.level", "read_committed"),
        (
            "Consumer.Group.Rebalance.GroupStrategies = ['NewBalanceStrategySticky()', 'NewBalanceStrategyRange']",
            "partition.assignment.strategy",
            "sticky,range",
        ),
        ("ChannelBufferSize = 8", "ChannelBufferSize", "8"),
        ("session.timeout.ms = 20000", "session.timeout.ms", "20000"),
    ];
    for (line, key, value) in cases {
        let text = group("sarama", &format!("config.{line}"));
        assert_eq!((&consumers(&text)[key], warnings(&text)), (&value.into(), vec![]), "{line}");
    }
}

#[test]
fn a_mistake_is_explained_in_the_clients_own_words() {
    let cases = [
        ("sarama", "Consumer.Group.Session.Timeout = 10000", "a duration with a unit"),
        ("sarama", "Consumer.Group.Heartbeat.Interval = '10s'", "lower than Consumer.Group.Session.Timeout"),
        ("sarama", "Consumer.Offsets.Initial = 'Oldest'", "OffsetOldest, OffsetNewest"),
        ("sarama", "Consumer.Group.Sesion.Timeout = '9s'", "“Consumer.Group.Session.Timeout”?"),
        ("java", "Consumer.Offsets.Initial = 'OffsetOldest'", "client = \"sarama\""),
    ];
    for (client, line, part) in cases {
        let error = Scenario::parse(&group(client, &format!("config.{line}"))).unwrap_err().to_string();
        assert!(error.starts_with("Line 20") && error.contains(part), "{error}");
    }
}

#[test]
fn a_key_that_the_client_would_refuse_or_ignore_is_a_warning() {
    let cases = [
        ("librdkafka", "max.poll.records = 100", "has no “max.poll.records” and would refuse to start"),
        ("librdkafka", "default.api.timeout.ms = 100", "would refuse to start"),
        ("librdkafka", "fetch.max.wait.ms = 100", "reads it as “fetch.wait.max.ms”"),
        ("librdkafka", "metadata.max.age.ms = 15000", "Set “topic.metadata.refresh.interval.ms” instead"),
        ("librdkafka", "queued.min.messages = 5", "The model ignores"),
        ("java", "enable.auto.offset.store = false", "The Java client has no"),
        ("spring", "topic.metadata.refresh.interval.ms = 1000", "The Java client has no"),
        ("sarama", "max.poll.records = 100", "sarama has nothing like"),
        ("sarama", "Consumer.Return.Errors = true", "The model ignores"),
    ];
    for (client, line, part) in cases {
        warns(&group(client, &format!("config.{line}")), part);
    }
    for (client, reset) in [("librdkafka", "by_duration:PT1H"), ("sarama", "none"), ("java", "smallest")] {
        warns(&group(client, "").replace("earliest", reset), "would refuse to start");
    }
    warns(&producer("java", "config.partitioner = 'consistent_random'"), "The Java client has no");
    warns(&producer("sarama", "config.enable.idempotence = true"), "Net.MaxOpenRequests = 1");
}

#[test]
fn a_key_that_the_client_ignores_has_no_effect() {
    let cases = [("java", "topic.metadata.refresh.interval.ms"), ("librdkafka", "metadata.max.age.ms")];
    for (client, key) in cases {
        assert_eq!(consumers(&group(client, &format!("config.{key} = 1000")))["metadata.max.age.ms"], "300000");
    }
    let report = |lines| final_report(&parse(&producer("java", lines)));
    assert_eq!(report("config.partitioner = 'consistent_random'"), report(""));
}

#[test]
fn a_classic_key_left_in_an_upgrade_is_named_once() {
    let upgrade = "[[timeline]]\nat = '5s'\nrolling_restart = { group = 'billing', every = '5s', config.group.protocol = 'consumer' }";
    let again = "[[timeline]]\nat = '30s'\nconfigure_group = { group = 'billing', commit = 'sync' }";
    let text = group("librdkafka", &format!("config.session.timeout.ms = 30000\n{upgrade}\n{again}"));
    warns(&text, "Line 23: librdkafka would refuse to start with session.timeout.ms still set");
}

#[test]
fn librdkafkas_producer_takes_its_own_names_and_values() {
    let cases = [
        ("request.required.acks = 0", "acks", "0"),
        ("message.timeout.ms = 5000", "delivery.timeout.ms", "5000"),
        ("delivery.timeout.ms = 10000", "delivery.timeout.ms", "10000"),
        ("queue.buffering.max.ms = 100", "sticky.partitioning.linger.ms", "200"),
        ("message.send.max.retries = 0", "retries", "0"),
        ("max.in.flight = 1", "max.in.flight.requests.per.connection", "1"),
        ("enable.idempotence = false", "max.in.flight.requests.per.connection", "1000000"),
        ("enable.idempotence = true", "max.in.flight.requests.per.connection", "5"),
        ("partitioner = 'murmur2'", "partitioner", "murmur2"),
    ];
    for (line, key, value) in cases {
        let text = producer("librdkafka", &format!("config.{line}"));
        assert_eq!((&producers(&text)[key], warnings(&text)), (&value.into(), vec![]), "{line}");
    }
}

#[test]
fn whatever_the_first_release_ignored_still_opens() {
    let cluster = |line: &str| format!("{BASE}[cluster.config]\n{line}");
    let to_java = "[[timeline]]\nat = '5s'\nconfigure_producer = { name = 'checkout', client = 'java' }";
    let cases = [
        (cluster("group.max.size = 0"), "at least 1. The model runs without it."),
        (cluster("log.retention.hours = 'a week'"), "runs without it"),
        (group("java", "config.fetch.max.bytes = '50MB'"), "runs without it"),
        (group("librdkafka", "config.fetch.wait.max.ms = -1"), "from 0 to 300000"),
        (producer("librdkafka", "config.linger.ms = 1\nconfig.queue.buffering.max.ms = 2"), "are one setting"),
        (producer("librdkafka", "config.enable.idempotence = true\nconfig.request.required.acks = 1"), "would refuse"),
        (producer("librdkafka", "config.message.timeout.ms = 5000") + to_java, "runs without it"),
    ];
    for (text, part) in cases {
        warns(&text, part);
    }
}

#[test]
fn a_comparison_carries_settings_from_one_client_to_another() {
    let lines = "config.Consumer.Group.Session.Timeout = '20s'\nconfig.Metadata.RefreshFrequency = '15s'";
    let scenario = parse(&group("sarama", lines));
    let varied = |setting, value| {
        let varied = vary(&scenario, "billing", setting, value).unwrap();
        assert_eq!(varied.warnings(), []);
        let config = in_force(varied, Subject::Group(GroupId::new(0)));
        ["session.timeout.ms", "metadata.max.age.ms"].map(|key| config[key].clone())
    };
    for client in ["java", "sarama", "librdkafka"] {
        assert_eq!(varied("client", client), ["20000", "15000"], "{client}");
    }
    assert_eq!(varied("session.timeout.ms", "7000"), ["7000", "15000"]);
}

#[test]
fn ids_are_replaced_with_the_other_names_whatever_their_key_is_called() {
    let lines = "config.ClientID = 'secret-host'\nconfig.Consumer.Group.Session.Timeout = '20s'";
    let scenario = parse(&group("sarama", lines));
    let (renamed, _) = scenario.renamed(None).unwrap();
    assert!(!renamed.text().contains("secret") && renamed.text().contains("20s"), "{}", renamed.text());
}
