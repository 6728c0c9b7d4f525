use crate::*;
use serde_json::json;

#[test]
fn ordinary_damage_reads_like_a_clean_file() {
    let clean = parse(BASE);
    let texts = [
        format!("\u{feff}{BASE}"),
        BASE.replace('\n', "\r\n"),
        BASE.replace('\n', "\r"),
        BASE.replace('\n', " \t\n    "),
        BASE.replace(' ', "\u{a0}"),
        format!("{:#}", clean.document()),
    ];
    for text in texts {
        assert_eq!(parse(&text).document(), clean.document());
    }
}

#[test]
fn a_kafka_key_may_be_quoted_or_dotted_and_its_value_text_or_a_number() {
    let report = |line: &str| final_report(&parse(&format!("{BASE}{line}")));
    let dotted = report("config.auto.commit.interval.ms = 1700");
    assert_eq!(dotted, report("config.\"auto.commit.interval.ms\" = \"1700\""));
    assert_ne!(dotted, report(""));
}

#[test]
fn an_assignor_may_be_named_by_its_class() {
    let class = "org.apache.kafka.clients.consumer.CooperativeStickyAssignor";
    for value in [format!("\"{class}\""), format!("[\"{class}\", \"range\"]"), "\"cooperative-sticky, range\"".into()] {
        let report = final_report(&parse(&format!("{BASE}config.partition.assignment.strategy = {value}")));
        assert_eq!(report["groups"]["billing"]["assignor"], "cooperative-sticky");
    }
}

#[test]
fn hiding_the_names_renames_a_disconnected_consumer() {
    let entries = r#"
        [[timeline]]
        at = "1s"
        add_consumer = { group = "billing", name = "secret" }
        [[timeline]]
        at = "9s"
        disconnect = { group = "billing", name = "secret", for = "5s", from = "brokers" }"#;
    let (hidden, _) = parse(&format!("{BASE}{entries}")).renamed(None).unwrap();
    let renamed = json!({ "group": "group-1", "name": "consumer-1", "for": "5s", "from": "brokers" });
    assert_eq!(hidden.document()["timeline"][1]["disconnect"], renamed);
}

#[test]
fn the_text_after_actions_keeps_comments_and_gives_the_same_run() {
    for start in [format!("# Mine.\n{BASE}"), parse(BASE).document().to_string()] {
        let mut run = Run::new(parse(&start));
        let actions = [
            json!({ "add_consumer": { "group": "billing", "name": "a \"quoted\" имя" } }),
            json!({ "produce": { "producer": "checkout", "key": "line\nbreak" } }),
            json!({ "crash_consumer": { "group": "billing", "name": "c1" } }),
        ];
        for action in actions {
            run.seek(run.now() + 7_000_123);
            run.act(&action).unwrap();
        }
        run.seek(40 * SECOND);
        let text = run.scenario().text();
        assert_eq!(text.starts_with("# Mine."), start.starts_with('#'));
        assert_eq!(final_report(&parse(text)), run.report().to_json());
    }
}

#[test]
fn a_choice_may_be_spelt_as_the_page_spells_it() {
    let report = |line: &str| final_report(&parse(&format!("{BASE}{line}")));
    for (typed, name) in [("Range", "range"), ("round-robin", "roundrobin"), ("Cooperative", "cooperative-sticky")] {
        let report = report(&format!("config.partition.assignment.strategy = '{typed}'"));
        assert_eq!(report["groups"]["billing"]["assignor"], name);
    }
    assert_eq!(report("commit = 'never'\nclient = 'Java'"), report("commit = 'none'"));
    assert_eq!(report("commit = 'Sync_Each'"), report("commit = 'sync-each'"));
    assert_ne!(report("commit = 'none'"), report("commit = 'sync-each'"));
}
