//! Settings in programs, JSON, commands and properties files, and the formats that are declined.

use crate::*;
use offsetlab_sim::config::Scope;
use serde_json::json;

const TABLE: &str = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\ng t 0 1 2 1\n\n";

fn assert_reads(texts: &[&str], client: &str, config: &Value) {
    for text in texts {
        assert_eq!(facts(text), json!({ "config": config }), "{text}");
        assert_eq!(group_of(text, &[])["client"].as_str().unwrap_or("java"), client, "{text}");
        assert!(account(text).contains(r#""doubts":[]"#), "{text}\n{}", account(text));
    }
}

fn usual() -> Value {
    json!({ "group.id": "g", "session.timeout.ms": "30000", "auto.offset.reset": "earliest" })
}

#[test]
fn librdkafka_in_each_language() {
    let texts = [
        "conf = {'bootstrap.servers': 'h', 'group.id': 'g', 'session.timeout.ms': 30000,\n  'default.topic.config': {'auto.offset.reset': 'smallest'}}",
        "c = Consumer({\n  'group.id': 'g',\n  'default.topic.config': {\n    'auto.offset.reset': 'earliest',\n  },\n  'session.timeout.ms': 30_000,\n})",
        "conf = {\n  \"group.id\": \"g\",\n  \"session.timeout.ms\": 30000,  # slow pods\n  \"auto.offset.reset\": \"earliest\",\n}",
        "cm := &kafka.ConfigMap{\n\t\"group.id\": \"g\",\n\t\"default.topic.config\": kafka.ConfigMap{\"auto.offset.reset\": \"earliest\"},\n}\ncm.SetKey(\"session.timeout.ms\", 30000)",
        "var config = new ConsumerConfig\n{\n    GroupId = \"g\",\n    SessionTimeoutMs = 30 * 1000, // slow pods\n    AutoOffsetReset = AutoOffsetReset.Earliest\n};",
        "var c = new ConsumerConfig { GroupId = \"g\", AutoOffsetReset = Confluent.Kafka.AutoOffsetReset.Earliest };\nc.SessionTimeoutMs = (int)TimeSpan.FromSeconds(30).TotalMilliseconds;",
        "{\n  // Kafka\n  /* one\n  two */\n  \"Hosts\": [\n    \"a\",\n    \"b\"\n  ],\n  \"Db\": { \"IsolationLevel\": \"ReadCommitted\" },\n  \"Bus\": { \"GroupId\": \"g\", \"SessionTimeoutMs\": \"30000\", \"AutoOffsetReset\": 1, },\n}",
        "\"Kafka\": {\n  \"GroupId\": \"g\",\n  \"Consumer\": { \"SessionTimeoutMs\": 30000, \"AutoOffsetReset\": \"Earliest\" }\n},",
        "{\n  ...\n  \"Kafka\": {\n    \"GroupId\": \"g\",\n    \"SessionTimeoutMs\": 30000,\n    \"AutoOffsetReset\": \"Earliest\"\n",
        "Kafka__GroupId=g\nKAFKA__SESSIONTIMEOUTMS=30000\nKafka__AutoOffsetReset=Earliest",
        "{\"kafka\": {\"group.id\": \"g\", \"session.timeout.ms\": 30000, \"default.topic.config\": {\"auto.offset.reset\": \"earliest\"}}}",
        "consumer:\n  group.id: g\n  session.timeout.ms: 30000\n  default.topic.config:\n    auto.offset.reset: earliest",
        "kcat -C -X group.id=g -X session.timeout.ms=30000 -X topic.auto.offset.reset=earliest",
    ];
    for text in texts {
        assert_eq!(facts(text), json!({ "config": usual() }), "{text}");
        assert_eq!(group_of(text, &[])["client"], "librdkafka", "{text}");
        assert!(!account(text).contains("YAML") && !account(text).contains("not read."), "{text}\n{}", account(text));
    }
    assert!(!overview(&sample("f06a"), &[]).contains("max.poll.records"));
}

#[test]
fn sarama_as_programs_write_it() {
    let texts = [
        "c.Consumer.Group.Session.Timeout = time.Second * 30 // slow pods\nc.Consumer.Offsets.Initial = sarama.OffsetOldest\nsarama.NewConsumerGroup(strings.Split(hosts, \",\"), \"g\", c)",
        "s.cfg.Consumer.Group.Session.Timeout = time.Duration(30) * time.Second\ns.cfg.Consumer.Offsets.Initial = sarama.OffsetOldest\ng, err := sarama.NewConsumerGroup(\n\t[]string{\"a\", \"b\"},\n\t\"g\",\n\ts.cfg,\n)",
        "c.Consumer.Group.Session.Timeout = 30_000 * time.Millisecond; c.Consumer.Offsets.Initial = sarama.OffsetOldest\nif g, err = sarama.NewConsumerGroupFromClient(\"g\", client); err != nil {\n\treturn err\n}",
    ];
    assert_reads(&texts, "sarama", &usual());
    let text = "c.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{\n\tsarama.NewBalanceStrategySticky(),\n\tsarama.NewBalanceStrategyRange(),\n}\nc.ChannelBufferSize = 64\nc.Consumer.Fetch.Default = 2 * 1024\nc.Consumer.MaxWaitTime = 2 * time.Second";
    let config = json!({
        "Consumer.Group.Rebalance.GroupStrategies": "NewBalanceStrategySticky,NewBalanceStrategyRange",
        "ChannelBufferSize": 64,
        "Consumer.Fetch.Default": 2048,
        "Consumer.MaxWaitTime": "2s",
    });
    assert_eq!(group_of(text, &[])["config"], config);
    let branches = "if old {\nc.Consumer.Offsets.Initial = sarama.OffsetOldest\n} else {\nc.Consumer.Offsets.Initial = sarama.OffsetNewest\n}";
    assert!(overview(branches, &[]).contains("does not settle Consumer.Offsets.Initial"));
}

#[test]
fn nested_json_and_variables() {
    let config = json!({ "group.id": "g", "max.poll.records": "7" });
    let spring = [
        "{\n  \"spring\": {\n    \"kafka\": {\n      \"consumer\": {\n        \"group-id\": \"g\",\n        \"properties\": { \"max.poll.records\": 7 }\n      }\n    }\n  }\n}",
        "[\n {\"name\": \"SPRING_KAFKA_CONSUMER_GROUP_ID\", \"value\": \"g\"},\n {\n  \"name\": \"SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS\",\n  \"value\": \"7\"\n }\n]",
        "{\n \"Env\": [\n  \"SPRING_KAFKA_CONSUMER_GROUP_ID=g\",\n  \"SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=7\"\n ]\n}",
        "{\"Env\": [\"SPRING_KAFKA_CONSUMER_GROUP_ID=g\", \"SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=7\"]}",
        "{\"properties\": {\"spring.kafka.consumer.group-id\": {\"value\": \"g\"}, \"spring.kafka.consumer.max-poll-records\": {\"value\": 7}}}",
        "$ docker run --rm \\\n  -e SPRING_KAFKA_CONSUMER_GROUP_ID='g' \\\n  -e \"PASSWORD=x SPRING_KAFKA_CONSUMER_GROUP_ID=y\"\\\n  --env=SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=7 \\\n  app:1",
        "docker run `\n  -e SPRING_KAFKA_CONSUMER_GROUP_ID=g `\n  -e SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=7 app",
        "export SPRING_KAFKA_CONSUMER_GROUP_ID=g\nSPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=7 java Main",
        "ENV SPRING_KAFKA_CONSUMER_GROUP_ID=g \\\n    SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=7",
        "SPRING_KAFKA_CONSUMER_GROUP_ID=g \\\njava -Dspring.kafka.consumer.max-poll-records=7 -jar app.jar",
        "export SPRING_APPLICATION_JSON='{\"spring\":{\"kafka\":{\"consumer\":{\"group-id\":\"g\",\"max-poll-records\":7}}}}'",
    ];
    assert_reads(&spring, "spring", &config);
    let java = [
        "{\n  \"app\": {\n    \"orders\": { \"group.id\": \"g\", \"max.poll.records\": 7 },\n    \"producer\": { \"metadata.max.age.ms\": 1 }\n  }\n}",
        r#"{"kafka": {"consumer": {"groupId": "g", "maxPollRecords": 7}}}"#,
        "group\\u002eid = \\u0067\nmax\\.poll.records : \\\n   7",
    ];
    assert_reads(&java, "java", &config);
    assert_eq!(facts("group.id=\\ud83d\\ude42\\ \\\\u0041")["config"]["group.id"], "🙂 \\u0041");
}

#[test]
fn sections_that_each_name_a_group_are_kept_apart() {
    let texts = [
        r#"{"Kafka": {"Orders": {"GroupId": "a", "SessionTimeoutMs": 11000}, "Mail": {"GroupId": "b", "FetchMinBytes": 5}}}"#,
        "var a = new ConsumerConfig { GroupId = \"a\", SessionTimeoutMs = 11000 };\nvar b = new ConsumerConfig { GroupId = \"b\", FetchMinBytes = 5 };\nvar p = new ProducerConfig { SocketTimeoutMs = 5000 };",
    ];
    for text in texts {
        assert_eq!(group_of(text, &[("group", "a")])["config"], json!({ "session.timeout.ms": 11000 }), "{text}");
        assert_eq!(group_of(text, &[("group", "b")])["config"], json!({ "fetch.min.bytes": 5 }), "{text}");
    }
}

#[test]
fn every_key_of_the_model_reaches_the_scenario_and_the_facts_do_not_grow() {
    let elsewhere = ["group.remote.assignor", "group.instance.id", "enable.auto.commit", "enable.auto.offset.store"];
    for key in Scope::Consumer.keys().iter().filter(|key| key.name.contains('.') && !elsewhere.contains(&key.name)) {
        let text = format!("group.id=g\nmax.poll.records=500\n{}={}", key.name, key.default);
        assert!(!group_of(&text, &[("client", "java")])["config"][key.name].is_null(), "{text}");
    }
    let text = "group.id=g\nmax.poll.records=500\nmax.partition.fetch.bytes=10000\nfetch.min.bytes=1000000\nfetch.max.wait.ms=10000\nclient.id=node1";
    assert_eq!(facts(text), json!({ "config": { "group.id": "g", "max.poll.records": "500" } }));
    let config = &group_of(text, &[])["config"];
    assert_eq!([&config["fetch.min.bytes"], &config["fetch.max.wait.ms"]], [1_000_000, 10_000]);
    assert_eq!(config["client.id"], "client");

    let text = "group.id=g\ntopic.metadata.refresh.interval.ms=10000\nfetch.wait.max.ms=20\nrequest.timeout.ms=9";
    assert_eq!(facts(text), json!({ "config": { "group.id": "g" } }));
    let config = json!({ "topic.metadata.refresh.interval.ms": 10000, "fetch.wait.max.ms": 20 });
    assert_eq!(group_of(text, &[])["config"], config);

    let text = "spring.kafka.consumer.fetch-min-size=2KB\nspring.kafka.consumer.fetch-max-wait=2s";
    assert_eq!(group_of(text, &[])["config"], json!({ "fetch.min.bytes": 2048, "fetch.max.wait.ms": 2000 }));
    assert_eq!(facts(&format!("{TABLE}{text}")), facts(TABLE));
    let producers = format!("{TABLE}acks=all\nrequest.timeout.ms=5000\nclient.id=p");
    assert_eq!(scenario(&producers, &[]).text(), scenario(TABLE, &[]).text());
}

#[test]
fn other_formats_are_declined_by_name() {
    let cases = [
        ("kafka-python", case("f05a-kafka-python.py")),
        ("kafka-python", "c = KafkaConsumer('t', group_id = 'g')".into()),
        ("kafka-python", "c = KafkaConsumer(\n    TOPIC,\n    group_id  = \"g\",\n)".into()),
        ("kafka-python", "from kafka.consumer import KafkaConsumer\nc = KafkaConsumer(TOPIC, **options)".into()),
        ("Kafka Streams binder", "spring.cloud.stream.kafka.streams.binder.application-id=g\nspring.cloud.stream.bindings.a-in-0.destination=t".into()),
        ("Burrow", case("m02a-burrow.json")),
        ("Burrow", serde_json::from_str::<Value>(&case("m02a-burrow.json")).unwrap().to_string()),
        ("kafkajs", "const consumer = kafka.consumer({\n  groupId: 'g',\n  sessionTimeout: 30000,\n  retry: { retries: 3 },\n})".into()),
        ("kafka-go", "r := kafka.NewReader(kafka.ReaderConfig{\n\tGroupID: \"g\",\n})".into()),
        ("kaf", "Group ID:\tg\nState:\t\tStable\nOffsets:\t\n\tt:\n\t\tPartition\tGroup Offset\tHigh Watermark\tLag\n\t\t0\t10\t20\t10".into()),
        ("kcat", "Metadata for t (from broker 1: h:9092/1):\n 1 brokers:\n  broker 1 at h:9092\n 1 topics:\n  topic \"t\" with 1 partitions:\n    partition 0, leader 1, replicas: 1, isrs: 1".into()),
        ("kcat", "t [0] offset 120\nt [1] offset 7".into()),
        ("kafka-lag-exporter", "kafka_consumergroup_group_lag{group=\"g\",topic=\"t\",partition=\"0\",} 5.0".into()),
    ];
    for (name, text) in cases {
        let refusal = words().text(&paste(&text).facts().unwrap_err());
        assert!(refusal.contains(&format!(": {name} ")) && refusal.contains("--describe --group"), "{text}\n{refusal}");
        assert!(!account(&text).contains("YAML"), "{text}");
        assert_eq!(facts(&format!("{TABLE}{text}")), facts(TABLE), "{text}");
    }
}

#[test]
fn a_share_group_is_declined_and_never_read_as_a_consumer_group() {
    let recorded = |view: &str| {
        let file = format!("../../conformance/recordings/behaviour/share-three-members.{view}.txt");
        std::fs::read_to_string(path(&file)).unwrap()
    };
    let others = [
        "GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS ASSIGNMENT\ng 3QD99X9NTR64nugsilC86g /10.0.0.1 c2 2 t:0,1",
        "group.id=g\nshare.acknowledgement.mode=explicit\nmax.poll.records=5",
        "group.id=g\nshare.acknowledgement.mode=implicit",
        "props.put(\"group.id\", \"g\");\nvar consumer = new KafkaShareConsumer<>(props);",
        "INFO ShareConsumerConfig values:\n\tgroup.id = g\n\tmax.poll.records = 5",
    ];
    for text in ["describe", "verbose", "members", "state"].map(recorded).into_iter().chain(others.map(String::from)) {
        let refusal = words().text(&paste(&text).facts().expect_err(&text));
        assert!(refusal.contains("share group") && refusal.contains("type = \"share\""), "{text}\n{refusal}");
    }
}

#[test]
fn a_consumer_group_is_not_mistaken_for_a_share_group() {
    let texts = [
        "\tgroup.id = g\n\tshare.acknowledgement.mode = implicit\n\tshare.acquire.mode = BATCH_OPTIMIZED",
        "group.id=g\n# share.acquire.mode=record_limit\ngroup.share.delivery.count.limit=5",
        "GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS ASSIGNMENT\ng c-1 /10.0.0.1 c 2 t(0,1)",
    ];
    for text in texts {
        assert!(!facts(text).is_null() && !account(text).contains("share group"), "{text}");
    }
}

#[test]
fn valid_json_never_gets_a_yaml_error() {
    let documents = [
        json!({ "a": { "b": [1, { "c": null }], "d": "x: y\n\tz:\n  w: [" }, "e": [[], {}] }),
        json!([{ "kafka": { "consumer": { "note": "“quoted” &quot;" } } }, "spring:\nkafka:"]),
    ];
    for document in documents {
        for text in [format!("{document}"), format!("{document:#}")] {
            assert!(!account(&text).contains("YAML"), "{text}\n{}", account(&text));
        }
    }
}

#[test]
fn a_default_is_not_passed_off_as_the_users_value() {
    let cases = [
        ("", "No consumer settings were pasted"),
        ("group.id=g\nserver.servlet.session.timeout=5m", "Settings that the paste leaves out"),
        ("group.id=g\nCaused by: CommitFailedException: max.poll.interval.ms", "Settings that the paste leaves out"),
        ("max.poll.records=${RECORDS}", "does not settle max.poll.records"),
        ("p.put(\"session.timeout.ms\", timeout);", "does not settle session.timeout.ms"),
        ("group.id=g\nmax.poll.interval.ms=long", "does not settle max.poll.interval.ms"),
        ("app:\n  kafka:\n    maxPollRecords: 5", "does not settle max.poll.records"),
        ("spring.kafka.consumer.max-poll-records=5\nSPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=$N", "does not settle max"),
        ("kcat -G g -X session.timeout.ms=6000 -o beginning t", "Some settings were not read"),
        ("a = {'group.id': 'a', 'fetch.min.bytes': 5}\nb = {**a, 'group.id': 'g'}", "Some settings were not read"),
        ("quarkus.application.name=g\nkafka.consumer.max.poll.records=5", "does not settle max.poll.records"),
        ("KafkaConsumer('t', group_id='g')", "Some settings were not read"),
        ("spring:\n  kafka:\n    a: 1\n   b: 2", "Some settings were not read"),
    ];
    for (settings, expected) in cases {
        let said = overview(&format!("{TABLE}{settings}"), &[]);
        assert!(said.contains(expected), "{settings}\n{said}");
    }
}

#[test]
fn a_row_of_totals_is_no_topic() {
    let table = "TOPIC,PARTITION,CURRENT-OFFSET,LOG-END-OFFSET,LAG\nt,0,1,5,4\nt,1,1,5,4\n";
    assert_eq!(facts(&format!("{table}Total,1,2,10,8")), facts(table));
    assert_eq!(facts(&format!("{table}total,0,2,3,1"))["groups"][""]["partitions"][2]["topic"], "total");
}

#[test]
fn a_value_that_sounds_like_a_secret_hides_no_setting() {
    let texts = [
        "Consumer({'group.id': 'user-events', 'auto.offset.reset': 'earliest'})",
        r#"kafka.ConfigMap{"group.id": "user-events", "sasl.password": password, "auto.offset.reset": "earliest"}"#,
        r#"Map.of("group.id", "user-events", "auto.offset.reset", "earliest")"#,
        r#"List.of("group.id=user-events", "auto.offset.reset=earliest")"#,
    ];
    for text in texts {
        assert_eq!(
            facts(text)["config"],
            json!({ "group.id": "user-events", "auto.offset.reset": "earliest" }),
            "{text}"
        );
    }
}

#[test]
fn dictionaries_with_different_groups_are_kept_apart() {
    let forms = [
        ("c = Consumer({\n", "  \"KEY\": \"VALUE\",\n", "})\n"),
        ("conf = {\n", "  'KEY': 'VALUE',\n", "}\n"),
        ("c, err := kafka.NewConsumer(&kafka.ConfigMap{\n", "\t\"KEY\": \"VALUE\",\n", "})\n"),
        ("p = new Properties();\n", "p.put(\"KEY\", \"VALUE\");\n", ""),
    ];
    for (start, pair, end) in forms {
        let pair = |key, value| pair.replace("KEY", key).replace("VALUE", value);
        let one = |group, key| format!("{start}{}{}{end}", pair(key, "11000"), pair("group.id", group));
        let text = one("a", "session.timeout.ms") + &one("b", "fetch.min.bytes");
        assert_eq!(group_of(&text, &[("group", "a")])["config"], json!({ "session.timeout.ms": 11000 }), "{text}");
        assert_eq!(group_of(&text, &[("group", "b")])["config"], json!({ "fetch.min.bytes": 11000 }), "{text}");
    }
}

#[test]
fn an_expression_that_begins_with_a_string_is_computed() {
    let values =
        [r#""a" if x else "b""#, r#""a-%s" % x"#, r#""a-{}".format(x)"#, r#""a".equals(x) ? "b" : "c""#, r#"f"a{x}""#];
    let texts = values.map(|value| format!("c = Consumer({{\n  \"group.id\": {value},\n}})"));
    let others = [
        r#"cm.Set("group.id=a-" + x)"#,
        r#"p.put("partition.assignment.strategy", x ? RangeAssignor.class : StickyAssignor.class);"#,
    ];
    for text in texts.iter().map(String::as_str).chain(others) {
        assert!(account(text).contains("is computed"), "{text}\n{}", account(text));
    }
    assert_eq!(facts(r#"map.insert("group.id", "g".to_string());"#)["config"]["group.id"], "g");
}

#[test]
fn a_continued_commands_settings_are_reported_on_their_own_lines() {
    let said = account(&sample("f09b"));
    assert!(said.contains("Lines 2–4: Spring's settings") && said.contains("Line 1: commands"), "{said}");
}
