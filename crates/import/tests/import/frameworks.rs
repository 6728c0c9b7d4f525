//! Spring Boot, Spring Cloud Stream, Quarkus and Micronaut, each by its own precedence.

use crate::*;
use offsetlab_import::Paste;
use serde_json::json;

fn stream(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("spring.cloud.stream.{line}\n")).collect()
}

fn table(group: &str, topic: &str) -> String {
    format!("GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\n{group} {topic} 0 1 2 1\n\n")
}

fn choices(text: &str) -> Value {
    paste(text).study(&answers(&[])).unwrap().overview(&words())["assumptions"][0]["choices"].clone()
}

#[test]
fn boot_overwrites_a_common_isolation_level() {
    let text = "spring.kafka.consumer.group-id=g\nspring.kafka.properties.isolation.level=read_committed\n";
    assert_eq!(facts(text), json!({ "config": { "group.id": "g" } }));
    let said = overview(text, &[]);
    assert!(said.contains("spring.kafka.properties.isolation.level has no effect"), "{said}");
    assert!(said.contains("default of read_uncommitted. Write spring.kafka.consumer.isolation-level"), "{said}");
}

#[test]
fn a_binding_has_its_topic_its_concurrency_and_the_binders_defaults() {
    let group = group_of(&sample("f01a"), &[]);
    assert_eq!([&group["client"], &group["topics"][0], &group["commit"]], ["spring", "refunds", "sync"]);
    assert_eq!(group["consumers"], 4);
    let config = json!({ "auto.offset.reset": "earliest", "max.poll.records": 250, "session.timeout.ms": 30000 });
    assert_eq!(group["config"], config);
    let said = overview(&sample("f01a"), &[]);
    assert!(
        said.contains("refund-in-0.consumer.max.poll.interval.ms has no effect") && !said.contains("latest"),
        "{said}"
    );
    let anonymous = stream(&["bindings.a-in-0.destination=t", "kafka.binder.configuration.max.poll.records=1"]);
    assert_eq!(group_of(&anonymous, &[])["config"], json!({ "max.poll.records": 1 }));
}

#[test]
fn each_of_cloud_streams_places_overrides_those_before_it() {
    let places = [
        "spring.kafka.consumer.auto-offset-reset",
        "spring.cloud.stream.kafka.binder.configuration.auto.offset.reset",
        "spring.cloud.stream.kafka.binder.consumerProperties[auto.offset.reset]",
        "spring.cloud.stream.kafka.default.consumer.configuration.auto.offset.reset",
        "spring.cloud.stream.kafka.bindings.a-in-0.consumer.configuration.auto.offset.reset",
        "SPRING_CLOUD_STREAM_KAFKA_BINDINGS_A_IN_0_CONSUMER_CONFIGURATION_AUTO_OFFSET_RESET",
        "spring.cloud.stream.kafka.default.consumer.startOffset",
        "spring.cloud.stream.kafka.bindings.a-in-0.consumer.start-offset",
    ];
    for (at, place) in places.iter().enumerate() {
        let weaker: String = places[..at].iter().map(|place| format!("{place}=earliest\n")).collect();
        let text = format!("{place}=latest\n{weaker}{}", stream(&["bindings.a-in-0.group=g"]));
        assert_eq!(facts(&text), json!({ "config": { "group.id": "g", "auto.offset.reset": "latest" } }), "{text}");
    }
    let ignored = "spring.kafka.consumer.group-id=boot\nspring.kafka.consumer.enable-auto-commit=true\n";
    let text = stream(&["default.group=g", "bindings.a-in-0.destination=t"]) + ignored;
    assert_eq!(facts(&text), json!({ "config": { "group.id": "g" } }));
}

#[test]
fn only_kafkas_input_bindings_are_consumers_and_each_has_its_own_binder() {
    let text = stream(&[
        "bindings.a-in-0.group=a",
        "bindings.a-in-0.binder=east",
        "bindings.b-in-0.group=b",
        "bindings.b-in-0.binder=west",
        "bindings.a-out-0.destination=t",
        "bindings.mail.destination=u",
        "bindings.c-in-0.binder=rabbit",
        "binders.east.environment.spring.cloud.stream.kafka.binder.configuration.max.poll.records=1",
        "binders.west.environment.spring.kafka.consumer.max-poll-records=2",
    ]);
    assert_eq!(choices(&text), json!(["a", "b"]));
    assert_eq!(
        ["a", "b"].map(|name| group_of(&text, &[("group", name)])["config"]["max.poll.records"].clone()),
        [1, 2]
    );
}

#[test]
fn a_binder_that_only_sends_leaves_a_plain_listener_alone() {
    let text = stream(&["bindings.a-out-0.destination=t", "kafka.binder.configuration.max.poll.records=99"]);
    let group = group_of(&(text + "spring.kafka.consumer.group-id=g\nspring.kafka.consumer.max-poll-records=5"), &[]);
    assert_eq!(json!([group["name"], group["config"]]), json!(["g", { "max.poll.records": 5 }]));
}

#[test]
fn a_profiles_file_adds_to_the_same_binding() {
    let base = stream(&["bindings.a-in-0.group=g", "kafka.bindings.a-in-0.consumer.configuration.max.poll.records=1"]);
    let profile = stream(&[
        "kafka.binder.configuration.max.poll.records=2",
        "kafka.bindings.a-in-0.consumer.configuration.session.timeout.ms=9000",
    ]);
    let paste = Paste::read(&[("application-prod.properties", &profile), ("application.properties", &base)]).unwrap();
    let config = json!({ "group.id": "g", "max.poll.records": "1", "session.timeout.ms": "9000" });
    assert_eq!(paste.facts().unwrap()["config"], config);
}

#[test]
fn quarkus_channels_are_kept_apart() {
    let text = case("f02a-quarkus-two-channels.properties");
    assert_eq!(choices(&text), json!(["report-builder", "scan-indexer"]));
    let scans = group_of(&text, &[("group", "scan-indexer")]);
    assert_eq!([&scans["topics"], &scans["config"]], [&json!(["scans"]), &json!({ "max.poll.records": 1000 })]);
    let reports = group_of(&text, &[("group", "report-builder")]);
    assert_eq!(reports["config"], json!({ "max.poll.interval.ms": 20000, "auto.offset.reset": "earliest" }));
    assert_eq!(group_of(&(table("scan-indexer", "scans") + &text), &[])["config"], scans["config"]);
}

#[test]
fn channels_that_share_or_lack_a_group_can_be_chosen() {
    let channels = "mp.messaging.incoming.a.max.poll.records=1\nmp.messaging.incoming.b.max.poll.records=2\n";
    for (shared, names) in
        [("", ["b", "a"]), ("kafka.group.id=g\n", ["g/b", "g/a"]), ("quarkus.application.name=g\n", ["g/b", "g/a"])]
    {
        let text = format!("{shared}{channels}");
        assert_eq!(choices(&text), json!(names));
        assert_eq!(names.map(|name| group_of(&text, &[("group", name)])["config"]["max.poll.records"].clone()), [2, 1]);
        assert_eq!(group_of(&(table("g", "a") + &text), &[])["config"]["max.poll.records"], 1, "by its topic");
    }
}

#[test]
fn each_of_quarkuss_places_overrides_those_before_it() {
    let places = [
        "kafka.max.poll.records",
        "mp.messaging.connector.smallrye-kafka.max.poll.records",
        "mp.messaging.incoming.a-in.max.poll.records",
        "%prod.mp.messaging.incoming.a-in.max.poll.records",
        "MP_MESSAGING_INCOMING_A_IN_MAX_POLL_RECORDS",
    ];
    let others = "mp.messaging.incoming.a-in.group.id=g\n%dev,test.mp.messaging.incoming.a-in.max.poll.records=3\n\
                  mp.messaging.incoming.q.connector=smallrye-amqp\nmp.messaging.outgoing.o.metadata.max.age.ms=1";
    for (at, place) in places.iter().enumerate() {
        let weaker: String = places[..at].iter().map(|place| format!("{place}=1\n")).collect();
        let text = format!("{place}=2\n{weaker}{others}");
        assert_eq!(facts(&text), json!({ "config": { "group.id": "g", "max.poll.records": "2" } }), "{text}");
    }
    let yaml = "\"%prod\":\n  kafka:\n    max.poll.records: 2\nmp:\n  messaging:\n    incoming:\n      a:\n        topics: t,u\n        concurrency: 3";
    let group = group_of(yaml, &[]);
    assert_eq!(
        json!([group["topics"], group["consumers"], group["config"]["max.poll.records"]]),
        json!([["t", "u"], 3, 2])
    );
}

#[test]
fn a_micronaut_groups_settings_replace_the_default_ones() {
    let text = "kafka:\n  session.timeout.ms: 20000\n  consumers:\n    default:\n      max.poll.records: 50\n    mail:\n      fetch:\n        min.bytes: 5\n";
    let config = |group| group_of(&(table(group, "t") + text), &[])["config"].clone();
    assert_eq!(config("mail"), json!({ "session.timeout.ms": 20000, "fetch.min.bytes": 5 }));
    assert_eq!(config("other"), json!({ "session.timeout.ms": 20000, "max.poll.records": 50 }));
}

#[test]
fn arguments_override_system_properties_and_those_override_variables() {
    let key = "spring.kafka.consumer.max-poll-records";
    let variable = "SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS";
    let texts = [
        format!("{variable}=1 \\\njava -jar app.jar --{key}=2"),
        format!("java -D{key}=2 -jar app.jar\nexport {variable}=1"),
        format!("java -jar app.jar --{key}=2\nJAVA_OPTS=\"-D{key}=1\""),
        format!("SPRING_APPLICATION_JSON='{{\"{key}\":2}}'\n{variable}=1"),
        format!("app:\n  args:\n    - --{key}=2\n  env:\n    - name: {variable}\n      value: \"1\""),
    ];
    for text in texts {
        assert_eq!(facts(&text), json!({ "config": { "max.poll.records": "2" } }), "{text}");
    }
}

#[test]
fn a_listeners_annotation_overrides_the_file() {
    let file = "spring.kafka.consumer.group-id=g\nspring.kafka.consumer.max-poll-records=2000\nspring.kafka.consumer.heartbeat-interval=1s\n";
    let code = "@KafkaListener(topics = \"t\", groupId = \"own\", concurrency = \"3\", properties = {\n    \"max.poll.records=10\", // slow\n    \"auto.offset.reset:earliest\"\n})\nvoid on(String m) {}\n";
    let config = json!({ "group.id": "own", "max.poll.records": "10", "auto.offset.reset": "earliest", "heartbeat.interval.ms": "1000" });
    assert_eq!(facts(&format!("{code}{file}")), json!({ "config": config }));
    assert_eq!(
        Paste::read(&[("A.java", code), ("application.properties", file)]).unwrap().facts().unwrap()["config"],
        config
    );

    let both = format!("{code}@KafkaListener(topics = \"u\")\nvoid other(String m) {{}}\n{file}");
    assert_eq!(group_of(&both, &[("group", "own")])["consumers"], 3);
    assert_eq!(group_of(&both, &[("group", "g")])["config"]["max.poll.records"], 2000);

    let computed = format!("@KafkaListener(topics = \"t\", properties = \"max.poll.records=\" + N)\n{file}");
    assert!(overview(&computed, &[]).contains("does not settle max.poll.records"));
    let same = format!("@KafkaListener(topics = \"t\", groupId = \"${{spring.kafka.consumer.group-id}}\")\n{file}");
    assert_eq!(group_of(&same, &[])["name"], "g");
}

#[test]
fn micronaut_overwrites_the_group_id() {
    let text = "micronaut.application.name=billing\nkafka.consumers.default.group.id=invoices\nkafka.consumers.default.max.poll.records=50";
    let group = group_of(text, &[]);
    assert_eq!(json!([group["name"], group["config"]]), json!(["billing", { "max.poll.records": 50 }]));
    assert!(account(text).contains("Line 2: Micronaut overwrites"));
}

#[test]
fn quarkuss_commit_strategy_is_read() {
    let text = |strategy| format!("mp.messaging.incoming.a.commit-strategy={strategy}");
    assert_eq!(group_of(&text("latest"), &[])["commit"], "async");
    assert!(overview(&text("throttled"), &[]).contains("usual strategy"));
    assert!(overview(&text("ignore"), &[]).contains("commit-strategy is not simulated"));
}

#[test]
fn a_connector_is_not_told_the_plain_clients_reset() {
    let said = overview(r#"{"config": {"consumer.override.max.poll.records": "5"}}"#, &[]);
    assert!(
        said.contains("does not settle") && said.contains("auto.offset.reset") && !said.contains("latest"),
        "{said}"
    );
}

#[test]
fn quarkus_does_not_apply_a_key_under_kafka_consumer() {
    let text = "kafka.consumer.max.poll.records=5000\nmp.messaging.incoming.a.group.id=g";
    assert_eq!(facts(text), json!({ "config": { "group.id": "g" } }));
    assert!(account(text).contains("Line 1: Quarkus and Micronaut do not apply"));
}
