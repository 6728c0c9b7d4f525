//! Logs captured from real programs get their known causes, however they are wrapped, and each cause is reproduced.

use crate::{Dice, answers, files, paste, path, sample, words};
use offsetlab_import::Paste;
use offsetlab_sim::Run;
use offsetlab_sim::compare::{Outcome, vary};
use serde_json::{Value, json};

/// One of `conformance/logs`, named `CAUSE.CLIENT.VERSION`.
struct Capture {
    name: String,
    /// The broker's first.
    logs: Vec<String>,
}

fn captures() -> Vec<Capture> {
    let folders = files("../../conformance/logs").into_iter().filter(|folder| folder.join("broker.log").exists());
    let capture = |folder: std::path::PathBuf| Capture {
        name: folder.file_name().unwrap().to_string_lossy().into(),
        logs: (files(folder.to_str().unwrap()).into_iter())
            .filter(|file| file.extension().unwrap() == "log")
            .map(|file| std::fs::read_to_string(file).unwrap())
            .collect(),
    };
    let all: Vec<Capture> = folders.map(capture).collect();
    assert!(all.len() >= 40);
    all
}

pub fn capture(name: &str) -> Vec<String> {
    captures().into_iter().find(|capture| capture.name == name).unwrap().logs
}

impl Capture {
    fn cause(&self) -> Vec<&str> {
        let cause = self.name.split('.').next().unwrap().trim_end_matches("-refused");
        [cause].into_iter().filter(|cause| !cause.starts_with("healthy") && *cause != "backlog").collect()
    }

    /// The log of the member that it happened to.
    fn victim(&self) -> &str {
        &self.logs[if self.name.starts_with("poll") || self.name.starts_with("rebalance") { 3 } else { 2 }]
    }
}

pub fn case(name: &str) -> String {
    std::fs::read_to_string(path("tests/logs").join(name)).unwrap()
}

pub fn overview(text: &str) -> Value {
    paste(text).study(&answers(&[])).unwrap().overview(&words())
}

pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn strings<'a>(values: impl Iterator<Item = &'a Value>, field: &str) -> Vec<String> {
    values.map(|value| value[field].as_str().unwrap().into()).collect()
}

pub fn observed(overview: &Value) -> Vec<String> {
    strings(list(&overview["findings"]).filter(|finding| finding["is_present"] == true), "id")
}

pub fn said(text: &str, index: usize) -> String {
    let finding = &overview(text)["findings"][index];
    format!("{}. {}", finding["title"].as_str().unwrap(), finding["detail"].as_str().unwrap()).replace('\u{a0}', " ")
}

/// Each lane's name and how its memberships ended.
pub fn lanes(text: &str) -> Vec<String> {
    let lane = |lane: &Value| {
        format!("{}: {}", lane["name"].as_str().unwrap(), strings(list(&lane["exits"]), "class").join(" "))
    };
    list(&overview(text)["timeline"]["lanes"]).map(|one| lane(one).trim().into()).collect()
}

#[test]
fn a_runs_logs_give_its_cause_and_no_other_as_files_or_as_one_text() {
    for capture in captures() {
        let pieces: Vec<(&str, &str)> = capture.logs.iter().map(|log| ("log", log.as_str())).collect();
        let apart = Paste::read(&pieces).unwrap().study(&answers(&[])).unwrap().overview(&words());
        assert_eq!(observed(&apart), capture.cause(), "{}", capture.name);
        let backwards: String = capture.logs.iter().rev().cloned().collect();
        for text in [capture.logs.concat(), backwards] {
            let together = overview(&text);
            assert_eq!(together["findings"], apart["findings"], "{}", capture.name);
            assert_eq!(together["timeline"]["lanes"], apart["timeline"]["lanes"], "{}", capture.name);
        }
    }
}

#[test]
fn the_members_own_log_is_enough() {
    // At its usual level librdkafka logs nothing unless there is a fault.
    for capture in captures().iter().filter(|capture| !capture.victim().is_empty()) {
        assert_eq!(observed(&overview(capture.victim())), capture.cause(), "{}", capture.name);
    }
}

#[test]
fn the_coordinators_log_claims_only_what_it_can_know() {
    for capture in captures() {
        let expected = match capture.name.as_str() {
            name if name.contains("refused") => vec![],
            name if name.starts_with("coordinator") => vec!["session-expired"],
            name if name.starts_with("poll-overrun.librdkafka") => vec!["rebalance-loop"],
            "poll-overrun.java-kip848.4.4" => vec!["rebalance-timeout", "rebalance-loop"],
            _ => capture.cause(),
        };
        assert_eq!(observed(&overview(&capture.logs[0])), expected, "{}", capture.name);
    }
    assert!(said(&capture("poll-overrun.librdkafka.4.4")[0], 0).contains("A late poll can look like this too"));
    assert!(said(&capture("session-expired.java.3.9")[0], 0).contains("all look like this"));
}

#[test]
fn a_bystander_is_blamed_for_nothing_and_is_told_where_to_look() {
    for capture in captures().iter().filter(|it| !it.logs[1].is_empty() && !it.name.contains("refused")) {
        let overview = overview(&capture.logs[1]);
        let own = if capture.name.starts_with("rolling") { "rolling-deploy" } else { "rebalance-loop" };
        assert!(observed(&overview).iter().all(|id| id == own), "{}", capture.name);
    }
    let next = overview(&capture("session-expired.java.4.4")[1])["next"].to_string();
    assert!(next.contains("does not say why 3 generations began"), "{next}");
}

#[test]
fn the_timeline_has_each_member_once_with_how_it_left() {
    for capture in captures() {
        let expected: &[&str] = match capture.name.split('.').next().unwrap() {
            "healthy" if !capture.name.contains("kip848") => &["c1:", "c2:", "c3:", "c4:"],
            "session-expired" => &["c1:", "c2: expired", "c3: expired"],
            "coordinator-unreachable" => &["c1:", "c2: unreachable", "c3:"],
            "rebalance-timeout" => &["c1:", "c2:", "c3: late late", "c4:", "c5:"],
            "rolling-deploy" if capture.name.contains("static") => {
                &["consumer#1: replaced", "consumer#2: replaced", "consumer#3: replaced"]
            }
            "rolling-deploy" if capture.logs[1].is_empty() => &["c1: asked", "c2: asked", "c3: asked"],
            "rolling-deploy" => &["c1: closed", "c2: closed", "c3: closed"],
            "poll-overrun" if capture.name.contains("kip848") => &["c1:", "c2:", "c3: overrun overrun"],
            _ => continue,
        };
        assert_eq!(lanes(&capture.logs.concat()), expected, "{}", capture.name);
    }
    let timeline = &overview(&capture("session-expired.java.4.4")[0])["timeline"];
    let generations = strings(list(&timeline["events"]).filter(|event| event["class"] == "generation"), "text");
    let sizes = [(1, 3), (2, 2), (3, 3), (4, 2)];
    assert_eq!(generations, sizes.map(|(number, size)| format!("Generation {number}, with {size} members")));
}

#[test]
fn a_java_overrun_is_timed_from_the_log_and_its_batch_is_only_supposed() {
    let text = case("l01-java-poll-eviction.log");
    let finding = said(&text, 0);
    for part in [
        "left twice",
        "left 300 s after getting its partitions, and the work took up to 400 s",
        "3 joins in a row start at the same offsets (parcels-0: 5200, parcels-1: 4870)",
        "If a poll returned the default of 500, which the paste does not show, that is 800 ms",
    ] {
        assert!(finding.contains(part), "{finding}");
    }
    assert_eq!(overview(&text)["findings"][0]["partitions"], json!(["parcels-0", "parcels-1"]));
    assert!(said(&(text.clone() + "max.poll.records=100"), 0).contains("In a full poll of 100, that is 4 s"));

    let progressing = text.replacen("offset=5200", "offset=4700", 1).replacen("offset=4870", "offset=1", 2);
    assert!(!said(&progressing, 0).contains("in a row"));
    // One overrun may have come with any poll, so it does not show the limit.
    let once: String = text.split_inclusive('\n').take(11).collect();
    assert!(
        said(&once, 0).contains("next poll came up to 100 s after the deadline") && !said(&once, 0).contains("300")
    );
}

#[test]
fn two_librdkafka_processes_have_two_faults() {
    let text = case("l03-librdkafka-maxpoll-sesstmout.log");
    assert_eq!(observed(&overview(&text)), ["poll-overrun", "coordinator-unreachable"]);
    assert_eq!(lanes(&text), ["resizer-1: overrun", "resizer-2: unreachable"]);
    let overrun = said(&text, 0);
    assert!(overrun.contains("up to 151 s") && overrun.contains("photos-2 at 9,114"), "{overrun}");
    assert!(!overrun.contains("max.poll.records") && said(&text, 1).contains("at least 45 s"));
}

/// What collectors do to a line, given its process's name.
const WRAPPERS: [fn(&str, &str) -> String; 9] = [
    |name, line| format!("{name}-1  | {line}"),
    |name, line| format!("[pod/{name}-7d9f-x2k4p/app] {line}"),
    |name, line| format!("{name}-7d9f-x2k4p app {line}"),
    |name, line| format!("Dec 31 23:59:59 {name}.example.com app[71]: {line}"),
    |name, line| format!("{name}.log:17:{line}"),
    |_, line| format!("> \u{1b}[32m{line}\u{1b}[0m\r"),
    |_, line| json!({ "log": format!("{line}\n"), "stream": "stderr" }).to_string(),
    |name, line| json!({ "level": "INFO", "message": line, "host": { "name": name } }).to_string(),
    |name, line| json!({ "log": json!({ "msg": line }).to_string(), "kubernetes": { "pod_name": name } }).to_string(),
];

#[test]
fn prefixes_and_json_wrappers_change_nothing() {
    for name in ["poll-overrun.spring.4.4", "coordinator-unreachable.librdkafka.4.4", "rebalance-timeout.sarama.3.9"] {
        let logs = capture(name);
        let outline = |text: &str| {
            let overview = overview(text);
            (
                observed(&overview),
                overview["timeline"]["generations"].clone(),
                list(&overview["timeline"]["events"]).count(),
            )
        };
        for (index, wrap) in WRAPPERS.iter().enumerate() {
            let wrapped = |(number, log): (usize, &String)| -> String {
                log.lines().map(|line| wrap(&format!("node{number}"), line) + "\n").collect()
            };
            let text: String = logs.iter().enumerate().map(wrapped).collect();
            assert_eq!(outline(&text), outline(&logs.concat()), "{name}, wrapper {index}");
            assert!(index == 0 || !overview(&text).to_string().contains("node"), "{name}, wrapper {index}");
        }
    }
}

#[test]
fn the_time_may_be_a_json_field_lack_its_date_or_be_missing() {
    let text = case("l01-java-poll-eviction.log");
    let rewritten = |write: &dyn Fn(&str, &str) -> String| -> String {
        let parts =
            text.lines().map(|line| line.split_once("Z ").map_or(line.into(), |(time, rest)| write(time, rest)));
        parts.map(|line| line + "\n").collect()
    };
    let millis = |time: &str| {
        let clock = time[11..].split(':').fold(0.0, |sum, part| sum * 60.0 + part.parse::<f64>().unwrap());
        1_741_046_400_000 + (clock * 1000.0) as u64
    };
    let texts = [
        rewritten(&|time, rest| json!({ "@timestamp": format!("{time}+03:00"), "message": rest }).to_string()),
        rewritten(&|time, rest| json!({ "timeMillis": millis(time), "message": rest }).to_string()),
        rewritten(&|time, rest| json!({ "ts": millis(time) as f64 / 1000.0, "msg": rest }).to_string()),
        rewritten(&|time, rest| format!("{} {rest}", &time[11..])),
        // Midnight falls after the first overrun.
        rewritten(&|time, rest| {
            let minute = (time[14..16].parse::<u32>().unwrap() + 54) % 60;
            format!("{}:{minute:02}{} {rest}", if minute < 54 { "00" } else { "23" }, &time[16..])
        }),
    ];
    for other in texts {
        assert_eq!(said(&other, 0), said(&text, 0), "{other}");
    }
    let untimed = said(&rewritten(&|_, rest| rest.into()), 0);
    assert!(untimed.contains("left twice") && !untimed.contains("0 s"), "{untimed}");
}

#[test]
fn a_broker_in_another_time_zone_is_lined_up() {
    let mut logs = capture("session-expired.java.4.4");
    let expected = said(&logs.concat(), 0);
    logs[0] = logs[0].replace("-31 23:", "-31 20:");
    assert_eq!((said(&logs.concat(), 0), lanes(&logs.concat()).len()), (expected, 3));
}

#[test]
fn a_log_of_warnings_alone_still_counts_each_overrun() {
    let warnings: String =
        capture("poll-overrun.java.4.4")[3].split_inclusive('\n').filter(|line| line.contains("] WARN")).collect();
    assert!(said(&warnings, 0).contains("left 3 times"), "{}", said(&warnings, 0));
}

#[test]
fn a_refused_commit_alone_names_no_cause() {
    let text = "org.apache.kafka.clients.consumer.CommitFailedException: Commit cannot be completed since the group has already rebalanced and assigned the partitions to another member.";
    assert_eq!(observed(&overview(text)), ["member-dropped"]);
    assert!(said(text, 0).contains("do not say why"));
}

#[test]
fn a_shutdown_is_no_deploy_and_a_moved_coordinator_no_outage() {
    let deploy = capture("rolling-deploy.java.4.4");
    let until_closed: String =
        deploy[1].split_inclusive('\n').take_while(|line| !line.contains("unregistered")).collect();
    assert_eq!((observed(&overview(&until_closed)), lanes(&until_closed)), (vec![], vec!["c1: closed".into()]));

    let context = "INFO [Consumer clientId=a, groupId=g]";
    let moved = format!(
        "09:00:00 {context} Successfully joined group with generation 4
09:10:00 {context} Group coordinator b:9092 (id: 2147483646 rack: null) is unavailable or invalid, will attempt rediscovery
09:10:00 {context} Discovered group coordinator c:9092 (id: 2147483645 rack: null)
09:10:01 {context} Connection to node 1 (b/10.0.0.1:9092) could not be established. Broker may not be available.
09:10:40 {context} Connection to node 1 (b/10.0.0.1:9092) could not be established. Broker may not be available."
    );
    assert_eq!(observed(&overview(&moved)), [""; 0]);
    assert_eq!(observed(&overview(&moved.replace("Discovered", "Sought"))), ["coordinator-unreachable"]);
    let producer = "09:00:00 kafka: client has run out of available brokers to talk to\n09:01:00 kafka: client has run out of available brokers to talk to";
    assert!(paste(producer).facts().is_err());
}

#[test]
fn a_brokers_log_of_several_groups_starts_with_the_troubled_one() {
    let calm = &capture("healthy.java.3.9")[0];
    let troubled = &capture("session-expired.java.3.9")[0];
    let both = overview(&format!("{calm}{troubled}"));
    assert_eq!(
        (observed(&both), list(&both["assumptions"][0]["choices"]).count()),
        (vec!["session-expired".into()], 2)
    );
}

#[test]
fn a_log_beside_a_table_adds_its_cause_and_leaves_the_facts_alone() {
    let table = sample("d01");
    let name = crate::facts(&table)["groups"].as_object().unwrap().keys().next().unwrap().clone();
    for log in [
        case("l01-java-poll-eviction.log").replace("label-printer", &name),
        case("l03-librdkafka-maxpoll-sesstmout.log"),
    ] {
        let text = format!("{table}\n{log}");
        assert_eq!(crate::facts(&text), crate::facts(&table));
        assert_eq!(observed(&overview(&text))[0], "poll-overrun");
        assert_eq!(overview(&text)["summary"], overview(&table)["summary"]);
        assert!(tried(&text)[0].1.contains("overran max.poll.interval.ms"));
    }
}

/// For each value that the first finding compares: the outcome, and all that the run says.
pub fn tried(text: &str) -> Vec<(Outcome, String)> {
    let shown = paste(text).study(&answers(&[])).unwrap().demonstrate(0, &words()).unwrap();
    assert_eq!(shown.scenario.warnings(), []);
    let group = shown.scenario.presentation().group.clone().unwrap();
    let trial = |value: &String| {
        let mut run = Run::new(vary(&shown.scenario, &group, shown.setting, value).unwrap());
        run.seek(shown.scenario.duration());
        let story: Vec<String> = run.events().map(|event| words().text(&event.message)).collect();
        (Outcome::measure(&run, &group, value).unwrap(), story.join("\n"))
    };
    shown.values.iter().map(trial).collect()
}

#[test]
fn each_cause_is_reproduced_and_its_fix_cures_it() {
    let captures = captures();
    let mut texts: Vec<(&str, String)> = Vec::new();
    for capture in captures.iter().filter(|capture| !capture.cause().is_empty() && !capture.name.contains("refused")) {
        texts.push((&capture.name, capture.logs.concat()));
        texts.extend(Some((&*capture.name, capture.victim().into())).filter(|_| !capture.victim().is_empty()));
    }
    texts.extend(
        ["l01-java-poll-eviction.log", "l03-librdkafka-maxpoll-sesstmout.log"].map(|name| ("poll", case(name))),
    );
    for (name, text) in texts {
        let runs = tried(&text);
        let sign = match name.split(['-', '.']).next().unwrap() {
            "poll" => "overran max.poll.interval.ms",
            "session" | "coordinator" => "The session of",
            "rebalance" => "missed the rebalance",
            _ => {
                let (dynamic, fixed) = if name.contains("static") { (1, 0) } else { (0, 1) };
                assert!(runs[fixed].0.rebalances < runs[dynamic].0.rebalances, "{name}");
                continue;
            }
        };
        assert!(runs[0].1.contains(sign), "{name}: {}", runs[0].1);
        // Under KIP-848 the session is the brokers' setting, so the group has none to vary.
        assert_eq!(runs.len(), if name == "session-expired.java-kip848.4.4" { 1 } else { 2 }, "{name}");
        assert!(runs[1..].iter().all(|(_, story)| !story.contains(sign)), "{name}");
    }
}

#[test]
fn a_crash_a_restart_loop_and_a_twin_are_reproduced_too() {
    let crash = tried(&capture("session-expired.java.3.9")[0]);
    assert!(crash[0].1.contains("The session of") && crash[1].0.paused_ms < crash[0].0.paused_ms);
    let restarts = tried(&capture("poll-overrun.librdkafka.4.4")[0]);
    assert!(restarts[1].0.rebalances + 4 <= restarts[0].0.rebalances);
    let fenced = "09:00:00 ERROR [Consumer instanceId=i, clientId=a, groupId=g] Attempt to heartbeat with Generation{} and group instance id Optional[i] failed due to FENCED_INSTANCE_ID, resetting generation";
    assert_eq!(observed(&overview(fenced)), ["instance-fenced"]);
    assert!(tried(fenced)[0].1.contains("FencedInstanceId"), "{}", tried(fenced)[0].1);
}

#[test]
fn real_backlogs_are_falling_behind_and_real_busy_groups_are_not() {
    for client in ["java", "sarama"] {
        for (run, expected) in [("backlog", vec!["falling-behind"]), ("healthy-busy", vec![])] {
            let file = path(&format!("../../conformance/logs/{run}.{client}.4.4/describe.txt"));
            assert_eq!(observed(&overview(&std::fs::read_to_string(file).unwrap())), expected, "{run} {client}");
        }
    }
}

fn everything(text: &str) -> String {
    let paste = paste(text);
    let Ok(study) = paste.study(&answers(&[])) else { return String::new() };
    let overview = study.overview(&words());
    let shown = list(&overview["findings"]).enumerate().filter(|(_, finding)| !finding["setting"].is_null());
    let scenarios = shown.map(|(index, _)| match study.demonstrate(index, &words()) {
        Ok(shown) => shown.scenario.text().to_owned(),
        Err(refusal) => panic!("{}\n{text}", words().text(&refusal)),
    });
    format!("{overview}{}{}", paste.account(&words()), scenarios.collect::<String>())
}

#[test]
fn hosts_stay_out() {
    let cases = ["l01-java-poll-eviction.log", "l03-librdkafka-maxpoll-sesstmout.log"].map(case);
    let hosted = capture("rolling-deploy.java-static.4.4").concat().replace("c1", "db7.example.com");
    let addressed = capture("session-expired.sarama.4.4").concat().replace("c2-", "app-192.0.2.9-");
    for text in captures().iter().map(|capture| capture.logs.concat()).chain(cases).chain([hosted, addressed]) {
        let out = everything(&text);
        assert!(
            !out.is_empty() && ["example", "127.0", "192.0", "db7"].iter().all(|host| !out.contains(host)),
            "{out}"
        );
    }
}

/// Set `OFFSETLAB_FUZZ` for more than the usual number of cases.
#[test]
fn shuffled_and_damaged_logs_never_panic_or_make_a_scenario_that_is_refused() {
    let cases = ["l01-java-poll-eviction.log", "l03-librdkafka-maxpoll-sesstmout.log"].map(case);
    let texts: Vec<String> = captures().iter().map(|capture| capture.logs.concat()).chain(cases).collect();
    let numbers = ["0", "1", "59", "99", "2099", "4000", "2147483647", "999999999999999", "-1", "é", "", "{\"", "|"];
    for seed in 0..std::env::var("OFFSETLAB_FUZZ").map_or(600, |count| count.parse().unwrap()) {
        let mut dice = Dice(seed);
        let mut lines: Vec<String> = Vec::new();
        for _ in 0..1 + dice.below(3) {
            let all: Vec<&str> = dice.pick(&texts).lines().filter(|line| !line.starts_with('\t')).collect();
            lines.extend(all.iter().skip(dice.below(all.len())).take(60).map(|&line| line.into()));
        }
        for _ in 0..dice.below(30) {
            let at = dice.below(lines.len());
            let other = dice.below(lines.len());
            let mut parts: Vec<&str> = lines[at].split_inclusive(|c: char| !c.is_ascii_digit()).collect();
            let digits: Vec<usize> = (0..parts.len()).filter(|&part| parts[part].len() > 1).collect();
            match dice.below(4) {
                0 => lines.swap(at, other),
                1 => lines[at] = parts[dice.below(parts.len() + 1)..].concat(),
                _ if digits.is_empty() => {}
                _ => {
                    let part = *dice.pick(&digits);
                    let damaged =
                        format!("{}{}", dice.pick(&numbers), parts[part].trim_start_matches(char::is_numeric));
                    parts[part] = &damaged;
                    lines[at] = parts.concat();
                }
            }
        }
        let out = everything(&lines.join("\n"));
        assert!(!out.contains("127.0.0.1"), "seed {seed}: {out}");
    }
}
