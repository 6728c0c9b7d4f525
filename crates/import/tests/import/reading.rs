//! Layouts and spellings, and what is said where a reading is in doubt.

use crate::{account, facts, files, sample, samples, scenario};
use offsetlab_sim::Run;
use serde_json::{Value, json};

const ID: &str = "app-1-0b9d2c1e-7c55-4f0a-9d53-2f6a1c0e8b47";

fn rows(text: &str, group: &str) -> Vec<Value> {
    let row = |row: &Value| json!([row["topic"], row["partition"], row["committed"], row["end"], row["owner"]]);
    facts(text)["groups"][group]["partitions"].as_array().unwrap_or_else(|| panic!("{text}")).iter().map(row).collect()
}

#[test]
fn every_sample_reads_as_expected() {
    for sample in samples() {
        assert_eq!(facts(&sample.text), sample.facts, "{}", sample.name);
    }
}

#[test]
fn every_view_of_the_real_tools_is_read_whole_and_they_agree() {
    for run in ["eager-join", "kip848-join"] {
        let is_wanted =
            |file: &std::path::PathBuf| file.extension().unwrap() == "txt" && file.to_string_lossy().contains(run);
        let views: Vec<String> = files("../../conformance/recordings/behaviour")
            .into_iter()
            .filter(is_wanted)
            .map(|file| std::fs::read_to_string(file).unwrap())
            .collect();
        assert_eq!(views.len(), 5);
        let group = format!("{run}_g");
        let all = views.concat();
        for view in &views {
            assert!(account(view).ends_with(r#""doubts":[],"skipped":[]}"#), "{}", account(view));
            let owners = |text: &str| rows(text, &group).iter().map(|row| row[4].clone()).collect::<Vec<_>>();
            assert!(!view.contains("CONSUMER-ID") || owners(view) == owners(&views[0]));
        }
        let report = Run::new(scenario(&all, &[])).report();
        let assignor = if run == "eager-join" { "range" } else { "uniform" };
        assert_eq!(
            (report.groups[&group].member_count, report.groups[&group].assignor.as_deref()),
            (3, Some(assignor))
        );
        assert_eq!(report.groups[&group].offsets[&format!("{run}_t")].len(), 6);
    }
}

#[test]
fn other_releases_and_other_table_formats() {
    let layouts = [
        format!("Group Topic Pid Offset logSize Lag Owner\ng t 0 1200 1500 300 {ID}"),
        format!("GROUP, TOPIC, PARTITION, CURRENT OFFSET, LOG END OFFSET, LAG, OWNER\ng, t, 0, 1200, 1500, 300, {ID}"),
        format!(
            "$ kafka-consumer-groups --describe \\\n  --group=g\nTOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\nt 0 1200 1500 300 {ID}/192.0.2.1 app-1"
        ),
        format!(
            "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\ng t 0 1200 1500 300 {ID} <redacted> app-1"
        ),
        format!(
            "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\ng t 0 1200 1500 300 {ID} /2001:db8:0:0:0:0:0:1 app-1"
        ),
        format!(
            "GROUP g\nCOORDINATOR 0\nTOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG MEMBER-ID INSTANCE-ID CLIENT-ID HOST\nt 0 1200 1500 300 {ID} app-1 kgo 192.0.2.1"
        ),
        format!(
            "| GROUP | TOPIC | PARTITION | CURRENT-OFFSET | LOG-END-OFFSET | LAG | CONSUMER-ID |\n|--|--|--|--|--|--|--|\n| g | t | 0 | 1,200 | 1,500 | 300 | {ID} |"
        ),
        format!(
            "||GROUP||TOPIC||PARTITION||CURRENT-OFFSET||LOG-END-OFFSET||LAG||CONSUMER-ID||\n|g|t|0|1200|1500|300|{ID}|"
        ),
        format!(
            "GROUP;TOPIC;PARTITION;CURRENT-OFFSET;LOG-END-OFFSET;LAG;CONSUMER-ID;HOST;CLIENT-ID\ng;t;0;1200;1500;300;{ID};;"
        ),
        format!(
            "String out = \"GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\\n\"\n + \"g t 0 1200 1500 300 {ID} /192.0.2.1 app-1\";"
        ),
        format!(
            "out := `GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID\ng t 0 1200 1500 300 {ID}`"
        ),
    ];
    for text in layouts {
        assert_eq!(rows(&text, "g"), [json!(["t", 0, 1200, 1500, ID])], "{text}");
    }
    let topics = "Topic:t\tPartitionCount:2\tReplicationFactor:3\tConfigs:\n\tTopic: u\tPartition: 4\tLeader: none\tReplicas: 7,8\tIsr: ";
    let expected =
        json!({ "t": { "partitions": 2, "replication_factor": 3 }, "u": { "partitions": 5, "replication_factor": 2 } });
    assert_eq!(facts(topics)["topics"], expected);
}

#[test]
fn members_views_of_each_release() {
    let views = [
        format!(
            "GROUP CONSUMER-ID GROUP-INSTANCE-ID HOST CLIENT-ID #PARTITIONS ASSIGNMENT\ng {ID} app-1 /192.0.2.1 c 3 a(0,1), b(0)"
        ),
        format!(
            "GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS CURRENT-EPOCH CURRENT-ASSIGNMENT TARGET-EPOCH TARGET-ASSIGNMENT UPGRADED\ng {ID} /192.0.2.1 c 3 4 a:0,1;b:0 5 a:0 true"
        ),
    ];
    for text in views {
        assert_eq!(
            rows(&text, "g"),
            [("a", 0), ("a", 1), ("b", 0)].map(|(topic, number)| json!([topic, number, null, null, ID]))
        );
    }
}

#[test]
fn blank_cells_are_null_while_the_columns_line_up_and_are_not_guessed_after() {
    let text = "TOPIC  PARTITION  CURRENT-OFFSET  LOG-END-OFFSET  LAG  CONSUMER-ID  HOST  CLIENT-ID\n\
                t      0                          40                   -            -     -\n\
                t      1          5               40              35\n";
    assert_eq!(rows(text, ""), [json!(["t", 0, null, 40, null]), json!(["t", 1, 5, 40, null])]);
    let collapsed = format!(
        "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\nt 0 40 {ID} /192.0.2.1 app-1"
    );
    assert!(account(&collapsed).contains("Line 2: not recognised"));
}

#[test]
fn a_name_with_spaces_and_the_later_of_two_tables() {
    let table =
        |end: u32| format!("GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\nmy group 2 t 0 0 {end} {end}\n");
    assert_eq!(rows(&(table(5) + &table(9)), "my group 2"), [json!(["t", 0, 0, 9, null])]);
}

#[test]
fn tables_without_a_partition_in_common_make_one() {
    let table = |topic| format!("GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\ng {topic} 0 1 2 1\n");
    assert_eq!(
        rows(&["a", "b", "c"].map(table).concat(), "g"),
        ["a", "b", "c"].map(|topic| json!([topic, 0, 1, 2, null]))
    );
}

#[test]
fn settings_wherever_they_are_kept() {
    let places = [
        "props.put(ConsumerConfig.GROUP_ID_CONFIG, \"g\");\nprops.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG,\n  7);\n// props.put(\"max.poll.records\", 9);",
        "conf = {'group.id': 'g', 'sasl.password': 'x', 'max.poll.records': 7}",
        "{\n  \"group.id\": \"g\",\n  \"max.poll.records\": \"7\"\n}",
        "kafka-console-consumer --consumer-property group.id=g --consumer-property max.poll.records=7",
        "group.id=g sasl.password=x max.poll.records=7",
        "consumer.group.id=g\nconsumer.override.max.poll.records=7\nproducer.metadata.max.age.ms=1\nzookeeper.session.timeout.ms=1\ngroup.consumer.session.timeout.ms=1",
        "export SPRING_KAFKA_CONSUMER_GROUP_ID=g\nSPRING_KAFKA_CONSUMER_PROPERTIES_MAX_POLL_RECORDS=7",
        "env:\n  - name: SPRING_KAFKA_CONSUMER_GROUPID\n    value: g\n  - name: SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS\n    value: \"7\"",
        "spring.kafka.consumer.properties.max.poll.records=7\nspring.kafka.consumer.maxPollRecords=8\nspring.kafka.properties.max.poll.records=9\nspring.kafka.consumer.group_id=${spring.application.name}\nspring.application.name=g",
        "kind: ConfigMap\ndata:\n  application.yml: |\n    spring:\n      kafka.consumer:\n        group-id: g\n        max-poll-records: 7\n  other: x",
        "base: &base\n  group-id: old\n  max-poll-records: 7\nspring:\n  version: @project.version@\n  kafka:\n    consumer:\n      group-id: g\n      <<: *base",
        "spring: { kafka: { consumer: { group-id: g, max-poll-records: 7 } } }",
        "spring:\n  profiles.active: b\n  kafka.consumer.group-id: g\n---\nspring:\n  config.activate.on-profile: b\n  kafka.consumer.max-poll-records: 7\n---\nspring:\n  config.activate.on-profile: c\n  kafka.consumer.max-poll-records: 9",
        "c = {'group.id': 'g', 'max.poll.records': 7}  # 'session.timeout.ms': 6000",
        "p.put(\"group.id\", \"g\");\n/*\np.put(\"session.timeout.ms\", 1);\n*/\np.put(\"max.poll.records\", 7); // p.put(\"max.poll.records\", 9);",
        "```diff\n group.id=g\n+max.poll.records=7\n-session.timeout.ms=10000\n```",
        "$env:SPRING_KAFKA_CONSUMER_GROUP_ID=\"g\"\nset SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=7\nspring.kafka.consumer.max-poll-records=9",
        "%7|1.1|CONF|rdkafka#consumer-1| [thrd:app]:   group.id = g\nmax.poll.records=7",
        "SPRING_PROFILES_ACTIVE=a,b\nspring.kafka.consumer.group-id=g\n#---\nspring.config.activate.on-profile=a & b\nspring.kafka.consumer.max-poll-records=7",
        "ConsumerConfig values:\n\tgroup.id = g\n\tmax.poll.records = 7\nConsumerConfig values:\n\tgroup.id = null\n\tmax.poll.records = 9",
        "ConsumerConfig values:\n\tgroup.id = g\n\tmax.poll.records = 7\n\nspring.kafka.consumer.max-poll-records=9",
        "    consumer:\n      group-id: g\n      max-poll-records: 7",
        "INFO ConsumerConfig values:\n\tgroup.id = g\n\tmax.poll.records = 7\n\nINFO ProducerConfig values:\n\tmetadata.max.age.ms = 1\n",
    ];
    for text in places {
        assert_eq!(facts(text), json!({ "config": { "group.id": "g", "max.poll.records": "7" } }), "{text}");
    }
}

#[test]
fn spring_durations() {
    for (written, milliseconds) in [("1500", "1500"), ("2S", "2000"), ("PT1M30S", "90000"), ("250ms", "250")] {
        assert_eq!(
            facts(&format!("spring.kafka.consumer.heartbeat-interval={written}"))["config"]["heartbeat.interval.ms"],
            milliseconds
        );
    }
}

#[test]
fn doubts_name_their_line_and_cause() {
    let header = "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID";
    let cases = [
        (format!("{header}\nt 0 10 20 7 - - -"), "Line 2: LAG is not"),
        (format!("{header}\nt 0 10 20 10 app-1-0b9d"), "Line 2: cut short"),
        (format!("{header}\nt 0 5.1E+09 5.1E+09 0 - - -"), "Line 2: not recognised"),
        ("max.poll.records=lots".into(), "Line 1: max.poll.records has a value"),
        ("group.id=${GROUP}".into(), "Line 1: group.id is a placeholder without"),
        ("p.put(\"group.id\", name);".into(), "Line 1: group.id is computed"),
        ("p.put(\"session.timeout.ms\", 60000 / 2);".into(), "Line 1: session.timeout.ms is computed"),
        (
            "max.poll.records=9\nConsumerConfig values:\n\tmax.poll.records = 7".into(),
            "Line 1: max.poll.records has another",
        ),
        ("group.id=a\ngroup.id=b".into(), "Line 2: group.id is set again"),
        ("# group.id=a".into(), "Line 1: every line is a comment"),
        ("spring:\n  kafka:\n\tconsumer: x".into(), "Line 3: YAML cannot be indented with a tab"),
        ("spring:\n  kafka:\n    a: 1\n   b: 2".into(), "Line 4: the YAML does not parse"),
        (
            sample("c03").lines().map(|line| line.trim().to_owned() + "\n").collect(),
            "this YAML has lost its indentation",
        ),
    ];
    for (text, expected) in cases {
        assert!(account(&text).contains(expected), "{text}\n{}", account(&text));
    }
}
