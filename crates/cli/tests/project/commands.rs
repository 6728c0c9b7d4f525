use crate::*;
use serde_json::{Value, json};

const SCENARIO: &str = r#"version = 1
topics = [{ name = "orders", partitions = 3 }]
groups = [{ name = "billing", topics = ["orders"], consumers = 4 }]
timeline = [{ at = "20s", expect.groups.billing.idle = 1 }]
"#;

fn json_of(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn run_prints_a_summary_or_the_report() {
    assert!(succeeds(&["run", "-"], SCENARIO).contains("members 4 (1 idle)"));
    assert!(succeeds(&["run", "-", "--events"], SCENARIO).contains("[billing] "));
    let report = json_of(&succeeds(&["run", "-", "--json", "--until", "90s"], SCENARIO));
    assert_eq!((&report["time_ms"], &report["groups"]["billing"]["idle"]), (&json!(90_000), &json!(1)));
}

#[test]
fn an_unmet_expectation_exits_with_1_and_still_reports() {
    let output = offsetlab(&["run", "-", "--json"], &SCENARIO.replace("idle = 1", "idle = 2"));
    assert_eq!(output.code, 1);
    assert!(output.err.contains("Line 4") && output.err.contains("to be 2, but it is 1"), "{}", output.err);
    assert_eq!(json_of(&output.out)["time_ms"], 20_000);
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let cases: [(&[&str], &str, &str); 6] = [
        (&["run", "-"], "version = 1\ntopix = []", "“topics”?"),
        (&["run", "nowhere.toml"], "", "nowhere.toml"),
        (&["run", "-", "--until", "soon"], "", "such as 90s"),
        (&["run", "--lesson", "knitting"], "", "possible values"),
        (&["assign", "-"], "\n{", "Line 2"),
        (&["compare", "-", "--vary", "workers"], SCENARIO, "--values"),
    ];
    for (args, input, cause) in cases {
        let output = offsetlab(args, input);
        assert_eq!((output.code, &*output.out), (2, ""), "{args:?}");
        assert!(output.err.contains(cause), "{}", output.err);
    }
}

#[test]
fn assign_answers_each_recorded_case_as_kafka_did() {
    let cases: Vec<String> = read("conformance/recordings/assignors.jsonl").lines().map(String::from).collect();
    let cases: Vec<String> = cases.into_iter().filter(|case| case.contains("\"expected\"")).take(30).collect();
    let answers: Vec<Value> = succeeds(&["assign", "-"], &cases.join("\r\n")).lines().map(json_of).collect();
    assert_eq!(answers.len(), 30);
    assert_eq!(answers, cases.iter().map(|case| json_of(case)["expected"].take()).collect::<Vec<_>>());
}

#[test]
fn compare_has_a_column_for_each_value() {
    let table = succeeds(&["compare", "assets/scenarios/one-leaves.toml"], "");
    assert!(offsetlab_sim::compare::ASSIGNORS.iter().all(|name| table.contains(name)), "{table}");
    let figures = succeeds(&["compare", "-", "--json", "--vary", "consumers", "--values", "2,5"], SCENARIO);
    assert!(json_of(&figures).is_object() && figures.contains("partitions_moved"), "{figures}");
}

#[test]
fn link_prints_a_fragment_that_holds_the_scenario() {
    let link = offsetlab_sim::link::decode(&succeeds(&["link", "-", "--at", "5s"], SCENARIO)).unwrap();
    assert_eq!((link.scenario.text(), link.at), (SCENARIO, 5_000_000));
}
