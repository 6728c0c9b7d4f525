//! Scenarios that were played against real brokers, with real Java consumers and producers.

use crate::{assert_none, conformance, recording};
use offsetlab_sim::message::Arg;
use offsetlab_sim::time::MILLISECOND;
use offsetlab_sim::view::Subject;
use offsetlab_sim::{KAFKA_VERSION, Run, Scenario};
use serde_json::{Map, Value, json};

/// A real client takes up to a second to load its classes and connect, which the model does in 12 ms. That also
/// shifts its heartbeats, which are a second apart in these scenarios and carry the news of a rebalance.
const TIME_TOLERANCE_MS: u64 = 2_000;
/// The same late start changes how far a batch has got when a crash or the end comes: up to a second, at 400 ms a
/// record or more.
const MID_BATCH_TOLERANCE_RECORDS: u64 = 3;

/// The model's callbacks and exceptions, in the shape of a recording.
fn callbacks(run: &Run) -> Value {
    let (mut groups, report) = (json!({}), run.report());
    let only_topic = report.topics.keys().next().unwrap();
    let spell = |label: &String| label.strip_prefix('P').map_or(label.clone(), |n| format!("{only_topic}-{n}"));
    let auto_commits = |group| run.picture(group).group.unwrap().auto_commit_interval.is_some();
    for event in run.events() {
        let what = match event.message.key {
            "event.on_assigned" => "assigned",
            "event.on_revoked" => "revoked",
            "event.on_lost" => "lost",
            // The real client only logs an auto-commit that fails.
            "event.commit_failed" if !auto_commits(event.group) => "commit_failed",
            "event.failed" => "died",
            _ => continue,
        };
        let detail = match event.message.arg("partitions").or(event.message.arg("exception")) {
            Some(Arg::List(labels)) => labels.iter().map(spell).collect::<Vec<_>>().join(" "),
            Some(Arg::Text(exception)) => exception.clone(),
            other => panic!("{other:?}"),
        };
        let Some(Arg::List(names)) = event.message.arg("who") else { panic!("{event:?}") };
        for name in names {
            let list = &mut groups[run.group_name(event.group.unwrap())][name];
            let earlier = list.as_array().cloned().unwrap_or_default();
            *list = earlier.into_iter().chain([json!([event.at / MILLISECOND, what, detail])]).collect();
        }
    }
    groups
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn compare_callbacks(real: &Value, model: &Value, differences: &mut Vec<String>) {
    let consumers = |groups| entries(groups).flat_map(|(g, members)| entries(members).map(move |(name, _)| (g, name)));
    let everyone: std::collections::BTreeSet<_> = consumers(real).chain(consumers(model)).collect();
    for (group, name) in everyone {
        let [real, model] = [real, model].map(|side| side[group][name].as_array().cloned().unwrap_or_default());
        let agree = |(a, b): (&Value, &Value)| {
            (&a[1], &a[2]) == (&b[1], &b[2])
                && a[0].as_u64().unwrap().abs_diff(b[0].as_u64().unwrap()) <= TIME_TOLERANCE_MS
        };
        if real.len() != model.len() || !real.iter().zip(&model).all(agree) {
            differences.push(format!("{group}/{name}: Kafka {}, model {}", json!(real), json!(model)));
        }
    }
}

/// Compares everything that the recording holds. `slack` is for the counts that are cut off in mid-batch.
fn compare_report(path: &str, real: &Value, model: &Value, slack: u64, differences: &mut Vec<String>) {
    let field = path.rsplit('.').next().unwrap();
    let agrees = match (real.as_u64(), model.as_u64()) {
        _ if real.is_object() && field != "members" => {
            for (key, value) in entries(real) {
                compare_report(&format!("{path}.{key}"), value, &model[key], slack, differences);
            }
            true
        }
        (Some(real), Some(model)) if ["processed", "duplicates", "lost", "high_watermark"].contains(&field) => {
            real.abs_diff(model) <= slack && (real == 0) == (model == 0)
        }
        _ => real == model,
    };
    differences.extend((!agrees).then(|| format!("{path}: Kafka {real}, model {model}")));
}

/// Kafka goes on describing a static member by the client id of its first process, which here is its instance id.
fn report_as_kafka_names_members(run: &Run) -> Value {
    let mut report = run.report().to_json();
    for (name, group) in report["groups"].as_object_mut().unwrap() {
        let consumers = run.picture(run.group_named(name)).group.unwrap().consumers;
        let rename = |(name, held): (&String, &Value)| {
            let consumer = consumers.iter().find(|consumer| consumer.name == *name && consumer.is_static);
            let settings =
                consumer.map(|consumer| run.settings(Subject::Consumer(consumer.seat.id))).unwrap_or_default();
            (settings["config"]["group.instance.id"].as_str().unwrap_or(name).to_owned(), held.clone())
        };
        group["members"] = entries(&group["members"]).map(rename).collect::<Map<_, _>>().into();
    }
    report
}

fn compare(scenario: Scenario, real: &Value) -> Vec<String> {
    assert_eq!(real["kafka"], KAFKA_VERSION);
    let mut run = Run::lean(scenario.clone());
    run.seek(scenario.duration());
    let mut differences = Vec::new();
    compare_callbacks(&real["callbacks"], &callbacks(&run), &mut differences);
    let crashes_mid_batch = scenario.text().contains("crash_consumer") && scenario.text().contains("process_time");
    let mut later = run.clone();
    later.seek(run.now() + TIME_TOLERANCE_MS * MILLISECOND);
    let finishes = |run: &Run| run.report().groups.values().map(|g| g.processed + g.duplicates).sum::<u64>();
    let slack = if crashes_mid_batch || finishes(&later) > finishes(&run) { MID_BATCH_TOLERANCE_RECORDS } else { 0 };
    compare_report("report", &real["report"], &report_as_kafka_names_members(&run), slack, &mut differences);
    let refusals = run.events().filter(|event| event.message.key == "event.reset_refused").count();
    if real["refusals"].as_array().unwrap().len() != refusals {
        differences.push(format!("refusals: Kafka {}, model {refusals}", real["refusals"]));
    }
    differences
}

#[test]
fn scenarios_go_as_they_did_on_real_brokers() {
    let mut differences = Vec::new();
    for path in std::fs::read_dir(conformance().join("scenarios")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let scenario = Scenario::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let real = serde_json::from_str(&recording(&format!("behaviour/{name}.json"))).unwrap();
        differences.extend(compare(scenario, &real).into_iter().map(|difference| format!("{name}: {difference}")));
    }
    assert_none(&differences);
}
