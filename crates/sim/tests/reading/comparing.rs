use crate::*;
use offsetlab_sim::compare::{ASSIGNORS, Variant, vary};

fn with_a_join() -> Scenario {
    parse(&format!("{BASE}[[timeline]]\nat = \"15s\"\nadd_consumer = {{ group = \"billing\" }}\n"))
}

#[test]
fn every_assignor_gets_the_same_traffic() {
    let reports = ASSIGNORS.map(|name| final_report(&vary(&with_a_join(), "billing", "assignor", name).unwrap()));
    let used = reports.each_ref().map(|report| report["groups"]["billing"]["assignor"].as_str().unwrap());
    assert_eq!(used, ["range", "roundrobin", "sticky", "cooperative-sticky", "uniform"]);
    assert!(reports.iter().all(|report| report["topics"] == reports[0]["topics"]));
    let revoked = reports.map(|report| report["groups"]["billing"]["partitions_revoked"].as_u64().unwrap());
    assert_eq!(revoked[..4], [6, 6, 6, 2]);
}

#[test]
fn the_number_of_consumers_can_vary_and_a_bad_value_is_refused() {
    let report = final_report(&vary(&with_a_join(), "billing", "consumers", "7").unwrap());
    assert_eq!(report["groups"]["billing"]["idle"], 2);
    let error = vary(&with_a_join(), "billing", "session.timeout.ms", "soon").unwrap_err();
    assert!(error.to_string().contains("not a number"), "{error}");
}

const VARIANTS: &str = r#"
[[variants]]
name = "today"

[[variants]]
name = "bigger"
consumers = 4
topics = ["orders"]
on_error = "dead-letter"
config.group.protocol = "consumer"
"#;

#[test]
fn variants_change_nothing_in_the_run() {
    assert_eq!(final_report(&parse(&format!("{BASE}{VARIANTS}"))), final_report(&parse(BASE)));
}

#[test]
fn a_bad_variant_is_refused_with_its_line_and_its_cause() {
    let cases = [
        ("name = \"today\"", "already in use"),
        ("consumers = 2", "name"),
        ("name = \"x\"\nconsumers = [{ name = \"a\" }]", "whole number"),
        ("name = \"x\"\ncomit = \"sync\"", "commit"),
        ("name = \"x\"\ntopics = [\"order\"]", "orders"),
        ("name = \"x\"\nconfig.max.poll.record = 5", "max.poll.records"),
        (
            "name = \"x\"\nconfig = { \"group.protocol\" = \"consumer\", \"session.timeout.ms\" = 9000 }",
            "cannot be set",
        ),
    ];
    for (table, cause) in cases {
        let good = format!("{BASE}{VARIANTS}");
        let error = Scenario::parse(&format!("{good}[[variants]]\n{table}")).unwrap_err();
        assert!(error.to_string().contains(cause) && error.line() > Some(good.lines().count()), "{table}: {error}");
    }
    let error = Scenario::parse("version = 1\nvariants = [{ name = \"x\" }]").unwrap_err();
    assert!(error.to_string().contains("no group"), "{error}");
}

#[test]
fn renaming_replaces_a_variants_name_and_the_topics_in_it() {
    let (renamed, _) = parse(&format!("{BASE}{VARIANTS}")).renamed(None).unwrap();
    assert!(["today", "bigger", "orders"].iter().all(|name| !renamed.text().contains(name)), "{}", renamed.text());
    assert_eq!(renamed.variants()[1]["topics"], renamed.document()["groups"][0]["topics"]);
    assert_eq!(renamed.variants()[1]["consumers"], 4);
}

#[test]
fn new_variants_leave_the_comments_and_the_timeline_as_they_were() {
    let timeline = "# One more.\n[[timeline]]\nat = \"15s\"\nadd_consumer = { group = \"billing\" }\n";
    let scenario = parse(&format!("# Mine.\n{BASE}{VARIANTS}\n{timeline}"));
    let mut variant = Variant::of_table(&scenario.variants()[1]);
    variant.set("assignor", "Sticky");
    variant.set("max.poll.records", "7");
    variant.unset("topics");
    let edited = scenario.with_variants(&[variant.to_table()]).unwrap();
    assert!(edited.text().starts_with("# Mine.") && edited.text().ends_with(timeline), "{}", edited.text());
    let settings = [("assignor", "sticky"), ("consumers", "4"), ("on_error", "dead-letter"), ("max.poll.records", "7")];
    let read: Vec<_> = edited.variants().iter().map(|table| Variant::of_table(table).settings()).collect();
    assert_eq!(read, [settings.map(|(setting, value)| (setting.to_owned(), value.to_owned()))]);
    assert!(!edited.with_variants(&[]).unwrap().text().contains("variants"));
}
