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
fn an_expectation_beyond_the_end_is_checked_and_the_report_stays_at_the_end() {
    let lesson = "steps = [{ say = \"Watch.\", until = \"10s\" }]";
    for ending in ["duration = \"10s\"", lesson] {
        let scenario = format!("{SCENARIO}{ending}");
        assert!(succeeds(&["run", "-"], &scenario).contains("1 of 1 hold"));
        let output = offsetlab(&["run", "-", "--json"], &scenario.replace("idle = 1", "idle = 2"));
        assert_eq!((output.code, &json_of(&output.out)["time_ms"]), (1, &json!(10_000)));
        assert!(output.err.contains("Line 4"), "{}", output.err);
    }
}

#[test]
fn expectations_that_until_leaves_out_are_counted() {
    let lesson = "steps = [{ say = \"Watch.\", until = \"30s\", expect.groups.billing = { idle = 9, lost = 0 } }]";
    let output = offsetlab(&["run", "-", "--until", "10s"], &format!("{SCENARIO}{lesson}"));
    assert_eq!((output.code, output.err.trim()), (0, "-: warning: Expectations after --until are not checked: 3."));
}

#[test]
fn a_long_log_is_printed_whole_and_in_order() {
    // Each entry is one event, and the first 11,000 come before the run has left time zero.
    let entry = |n: u64| json!({ "at": format!("{}s", n.saturating_sub(11_000)), "poison": { "topic": "t", "partition": 0, "offset": n, "fails": true } });
    let timeline: Value = (0..25_000).map(entry).collect();
    let scenario = json!({ "version": 1, "topics": [{ "name": "t", "partitions": 1 }], "timeline": timeline });
    let log = succeeds(&["run", "-", "--events"], &scenario.to_string()).replace(',', "");
    let offset_in = |line: &str| {
        line.split([' ', '.']).skip_while(|word| !word.eq_ignore_ascii_case("offset")).nth(1)?.parse().ok()
    };
    let offsets: Vec<u64> = log.lines().filter_map(offset_in).collect();
    assert!(offsets.iter().copied().eq(0..25_000), "{} lines, from {:?}", offsets.len(), log.lines().next());
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let cases: [(&[&str], &str, &str); 10] = [
        (&["run", "-"], "version = 1\ntopix = []", "“topics”?"),
        (&["run", "nowhere.toml"], "", "nowhere.toml"),
        (&["run", "-", "--until", "soon"], "", "such as 90s"),
        (&["run", "--lesson", "knitting"], "", "possible values"),
        (&["trace", "-", "--group", "audit"], SCENARIO, "no group “audit”"),
        (&["trace", "-", "--from", "9s", "--until", "8s"], SCENARIO, "later than --until"),
        (&["assign", "-"], "\n{", "Line 2"),
        (&["compare", "-", "--vary", "workers"], SCENARIO, "--values"),
        (&["compare", "-", "--seeds", "0"], SCENARIO, "1..=100"),
        (&["compare", "-", "--from", "20s", "--until", "10s"], SCENARIO, "begin at 0:20 and end at 0:10"),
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
fn compare_takes_a_scenarios_variants_seeds_and_a_window() {
    let scenario = read("assets/scenarios/opening.toml")
        + "[[timeline]]\nat = '30s'\ncrash_consumer = { group = 'billing', name = 'c1' }\n\
           [[variants]]\nname = 'today'\n\
           [[variants]]\nname = 'quick'\nconsumers = 3\nconfig.session.timeout.ms = 6000\n";
    let compare =
        |args: &str| succeeds(&Vec::from_iter(["compare", "-"].into_iter().chain(args.split(' '))), &scenario);
    let figures = json_of(&compare("--json --seeds 5 --from 25s --until 2m"));
    assert_eq!(figures["windows"]["billing"], serde_json::json!({ "from_ms": 25_000, "until_ms": 120_000 }));
    let quick = &figures["groups"]["billing"][1];
    assert!(quick["value"] == "quick" && quick["best"].as_array().unwrap().contains(&"latency_p99_ms".into()));
    let [least, most] = [0, 1].map(|end| quick["spread"]["paused_ms"][end].as_u64().unwrap());
    assert!(least < most && (least..=most).contains(&quick["paused_ms"].as_u64().unwrap()), "{quick}");

    let by_setting = json_of(&compare("--json --vary static"));
    assert!(by_setting["groups"]["billing"][0]["duplicates"].as_u64() > Some(0), "it runs on after the last action");
    let markdown = compare("--markdown --page http://localhost/lab/");
    assert!(markdown.contains("| billing | today | quick |") && markdown.contains("(<http://localhost/lab/#run="));
}

#[test]
fn trace_prints_a_diagram_or_every_message() {
    let diagram = succeeds(&["trace", "-"], SCENARIO);
    assert!(diagram.starts_with("sequenceDiagram\n") && diagram.contains("M4->>K: JoinGroup\n"), "{diagram}");
    assert!(!diagram.contains("K: Heartbeat"), "{diagram}");

    let joined = SCENARIO.replace("expect.groups.billing.idle = 1", "add_consumer.group = \"billing\"");
    let list = |args: &[&str]| json_of(&succeeds(&[&["trace", "-", "--json"], args].concat(), &joined));
    let all = list(&["--until", "30s"]).as_array().unwrap().clone();
    let refusal =
        all.iter().find(|message| message["to"] == "c1" && message["error"] == "REBALANCE_IN_PROGRESS").unwrap();
    let expected = json!({
        "time_ms": refusal["time_ms"], "from": "coordinator", "to": "c1",
        "api": "Heartbeat", "kind": "response", "error": "REBALANCE_IN_PROGRESS",
    });
    assert_eq!(refusal, &expected);
    let later: Vec<Value> = all.into_iter().filter(|message| message["time_ms"].as_u64() >= Some(10_000)).collect();
    assert!(later.iter().any(|message| message["api"] == "Heartbeat" && message["error"].is_null()));
    assert_eq!(list(&["--from", "10s", "--until", "30s"]), Value::from(later));
}

#[test]
fn link_prints_a_fragment_that_holds_the_scenario() {
    let link = offsetlab_sim::link::decode(&succeeds(&["link", "-", "--at", "5s"], SCENARIO)).unwrap();
    assert_eq!((link.scenario.text(), link.at), (SCENARIO, 5_000_000));
}

#[test]
fn a_time_may_have_several_parts_or_a_word_for_its_unit() {
    for (time, milliseconds) in [("1m30s", 90_000), ("2min", 120_000), ("25 seconds", 25_000)] {
        let by_flag = succeeds(&["run", "-", "--json", "--until", time], SCENARIO);
        assert_eq!(json_of(&by_flag)["time_ms"], milliseconds);
        assert_eq!(succeeds(&["run", "-", "--json"], &SCENARIO.replace("20s", time)), by_flag);
    }
}

#[test]
fn compare_and_import_take_the_spellings_of_the_page() {
    let figures = |values| {
        let args = ["compare", "assets/scenarios/one-leaves.toml", "--json", "--values", values];
        succeeds(&args, "").lines().filter(|line| !line.contains("\"value\"")).collect::<String>()
    };
    assert_eq!(
        figures("Range,Round-robin,Cooperative,KIP-848"),
        figures("range,roundrobin,cooperative-sticky,kip-848")
    );

    let imported = |answers: [&str; 2]| {
        let paste = "crates/import/tests/pastes/d01-modern-two-topics.txt";
        offsetlab(&["import", paste, "--assume", answers[0], "--assume", answers[1]], "").out
    };
    let scenario = imported(["assignor=Round-robin", "commit=commitSync"]);
    assert!(scenario.contains("commit = \"sync\""), "{scenario}");
    assert_eq!(scenario, imported(["assignor=roundrobin", "commit=sync"]));
}

#[test]
fn import_says_that_nothing_stands_out_only_where_it_could_have() {
    let says_so = |paste| offsetlab(&["import", paste], "").err.contains("Nothing stands out");
    assert!(says_so("crates/import/tests/pastes/g06a-sarama-keeps-up.txt"));
    assert!(!says_so("crates/import/tests/pastes/d12-topics-describe-tabs.txt"));
}

#[test]
fn import_prints_its_findings_as_json() {
    let paste = "crates/import/tests/diagnoses/sarama-describe.txt";
    let findings = |args: &[&str]| json_of(&offsetlab(&[&["import", paste, "--findings"], args].concat(), "").out);
    let first = &findings(&[])[0];
    assert_eq!([&first["id"], &first["partitions"][3]], ["backlog", "t-3"]);
    assert!(first["text"].as_str().unwrap().contains("120,000") && first["observed"] == false, "{first}");
    let assumed = findings(&["--assume", "rate=900", "--assume", "process_time=25ms"]);
    assert_eq!([&assumed[0]["id"], &assumed[1]["id"]], ["backlog", "falling-behind"]);
    assert_eq!(offsetlab(&["import", paste, "--findings", "--assume", "pace=1"], "").code, 2);
}

#[test]
fn a_paste_given_as_a_scenario_is_pointed_to_import() {
    let kinds = ["txt", "md", "properties", "yml", "conf", "log", "go", "prom"];
    for paste in kinds.into_iter().flat_map(|kind| files("crates/import/tests/pastes", kind)) {
        let paste = paste.to_str().unwrap();
        let output = offsetlab(&["run", paste], "");
        assert!(output.code == 2 && output.err.contains(&format!("Try: offsetlab import {paste}")), "{}", output.err);
    }
}

#[test]
fn a_file_may_be_utf_16_or_have_a_byte_order_mark() {
    let text = format!("\u{feff}title = 'Заказы'\n{SCENARIO}");
    let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    for bytes in [text.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let output = offsetlab(&["run", "-"], &bytes);
        assert!(output.out.starts_with("Заказы, at 0:20") && output.err.is_empty(), "{}", output.err);
    }
}

#[test]
fn bytes_of_an_old_code_page_get_a_warning_and_spoil_nothing_else() {
    let output = offsetlab(&["run", "-"], &[b"# caf\xe9\n", SCENARIO.as_bytes()].concat());
    assert_eq!(output.out, succeeds(&["run", "-"], SCENARIO));
    assert!(output.err.contains("not UTF-8"), "{}", output.err);

    let table = read("crates/import/tests/pastes/d01-modern-two-topics.txt");
    let unbroken: Vec<u8> = table.bytes().map(|byte| if byte == b' ' { 0xa0 } else { byte }).collect();
    let facts = |bytes: &[u8]| json_of(&offsetlab(&["import", "--facts"], bytes).out);
    assert_eq!(facts(&unbroken), facts(table.as_bytes()));
}
