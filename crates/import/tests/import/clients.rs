//! Each client's settings under its own names, and advice that suits the way it works.

use crate::*;
use serde_json::json;

#[test]
fn a_sarama_config_is_read_from_go() {
    let code = r#"
	config := sarama.NewConfig()
	config.Net.SASL.Password = "hunter2"
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.Group.Session.Timeout = 20 * time.Second // our pods are slow
	config.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{sarama.NewBalanceStrategyRoundRobin()}
	config.Consumer.Offsets.AutoCommit.Enable = false
	config.Consumer.Group.Heartbeat.Interval = options.Heartbeat
"#;
    let group = group_of(code, &[]);
    assert_eq!([&group["client"], &group["commit"]], ["sarama", "sync"]);
    let config = json!({
        "Consumer.Offsets.Initial": "OffsetOldest",
        "Consumer.Group.Session.Timeout": "20s",
        "Consumer.Group.Rebalance.GroupStrategies": "NewBalanceStrategyRoundRobin",
    });
    assert_eq!(group["config"], config);
    assert!(!format!("{}{}", account(code), facts(code)).contains("hunter2"));
}

#[test]
fn librdkafka_refreshes_by_its_own_key() {
    let text = "group.id=g\nmetadata.max.age.ms=5000\ntopic.metadata.refresh.interval.ms=9000\nauto.offset.reset=error";
    let config = json!({ "topic.metadata.refresh.interval.ms": 9000, "auto.offset.reset": "error" });
    assert_eq!(group_of(text, &[])["config"], config);
}

#[test]
fn springs_settings_make_a_spring_group() {
    let group = group_of("spring.kafka.consumer.group-id=g", &[]);
    assert_eq!([&group["client"], &group["commit"]], ["spring", "sync"]);
    let group = group_of("spring.kafka.consumer.enable-auto-commit=true", &[]);
    assert_eq!([&group["commit"], &group["config"]["enable.auto.commit"]], ["auto", "true"]);
}

/// One member far behind on twelve partitions, each of which it reads at 10 records a second.
fn two_snapshots(written_each: u64) -> String {
    let table = |minute: u64| {
        let row = |number| {
            let committed = 600 * minute;
            let end = 5000 + written_each * minute;
            format!("g t {number} {committed} {end} {} one-1 /10.0.0.1 one\n", end - committed)
        };
        let header = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID";
        format!("{header}\n{}\n", (0..12).map(row).collect::<String>())
    };
    table(0) + &table(1)
}

#[test]
fn a_sarama_member_works_on_all_its_partitions_at_once() {
    let time =
        |client| group_of(&two_snapshots(300), &[("client", client), ("interval", "1m")])["process_time"].clone();
    assert_eq!([time("sarama"), time("java")], ["100ms", "8.33ms"]);

    let account = |written_each, client| {
        let given = answers(&[("client", client), ("interval", "1m"), ("process_time", "100ms")]);
        paste(&two_snapshots(written_each)).study(&given).unwrap().overview(&words()).to_string()
    };
    assert!(account(900, "java").contains("keeping up takes at least 2"));
    assert!(!account(300, "sarama").contains("falling-behind"));
    assert!(account(900, "sarama").contains("a goroutine for each partition, so more consumers add none"));
}

#[test]
fn keys_of_two_clients_are_weighed_and_the_choice_is_an_assumption() {
    let cases = [
        ("metadata.broker.list=h\nfetch.wait.max.ms=100\nqueued.min.messages=100", "librdkafka"),
        ("key.deserializer=x\nsocket.timeout.ms=100", "java"),
    ];
    for (keys, client) in cases {
        let said = paste(&format!("max.poll.records=10\n{keys}")).study(&answers(&[])).unwrap().overview(&words());
        let asked = said["assumptions"].as_array().unwrap().iter().find(|it| it["name"] == "client").unwrap();
        assert_eq!(asked["value"], client);
        assert!(asked.to_string().contains("assumed") && asked.to_string().contains("signs of both"), "{asked}");
        assert!(client == "java" || !said.to_string().contains("the Java client's"), "{said}");
    }
}

#[test]
fn a_key_without_effect_says_what_holds_instead_only_if_that_is_known() {
    let said = |other: &str| crate::logs::said(&format!("spring.kafka.consumer.max.poll.records=5\n{other}"), 0);
    assert!(said("").contains("keeps its default of 500"));
    assert!(said("spring.kafka.consumer.max-poll-records=7").contains("is still 7"));
    assert!(!said("spring.kafka.consumer.max-poll-records=${BATCH}").contains("500"));
}
