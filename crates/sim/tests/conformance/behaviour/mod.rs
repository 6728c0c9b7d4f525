//! Scenarios that were played against real brokers, with real consumers and Java producers.

mod callbacks;
mod deliveries;
mod report;
mod requests;
mod tolerances;

use crate::{assert_none, conformance, recording};
use callbacks::Callbacks;
use deliveries::Polls;
use offsetlab_sim::view::Subject;
use offsetlab_sim::{KAFKA_VERSION, Run, Scenario};
use requests::Requests;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use tolerances::Tolerances;

#[derive(Deserialize)]
struct Recording {
    kafka: String,
    /// By group.
    #[serde(default)]
    callbacks: BTreeMap<String, Callbacks>,
    /// By group, where the consumers went through a proxy.
    #[serde(default)]
    requests: BTreeMap<String, Requests>,
    /// By share group.
    #[serde(default)]
    polls: BTreeMap<String, Polls>,
    /// By share group, what the brokers wrote to its dead-letter topic.
    #[serde(default)]
    dead_letters: BTreeMap<String, Vec<Value>>,
    refusals: Vec<String>,
    report: Value,
}

/// One scenario as it went on Kafka and in the model.
struct Played {
    real: Recording,
    model: Run,
    tolerances: Tolerances,
}

impl Recording {
    fn of(name: &str) -> Self {
        let real: Self = serde_json::from_str(&recording(&format!("behaviour/{name}.json"))).unwrap();
        assert_eq!(real.kafka, KAFKA_VERSION, "{name}");
        real
    }
}

fn scenario_text(name: &str) -> String {
    std::fs::read_to_string(conformance().join(format!("scenarios/{name}.toml"))).unwrap()
}

/// Each scenario's name, and then that with each client that its line `# also: sarama, spring` lists.
fn recording_names() -> Vec<String> {
    let mut names = Vec::new();
    for path in std::fs::read_dir(conformance().join("scenarios")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        names.push(name.to_owned());
        for clients in scenario_text(name).lines().filter_map(|line| line.strip_prefix("# also: ")) {
            names.extend(clients.split(", ").map(|client| format!("{name}.{client}")));
        }
    }
    names
}

impl Played {
    fn new(name: &str) -> Self {
        let text = match name.split_once('.') {
            Some((file, client)) => scenario_text(file)
                .replace("[[groups]]\n", &format!("[[groups]]\nclient = '{client}'\n"))
                .replace(&format!("# tolerance for {client}:"), "# tolerance:"),
            None => scenario_text(name),
        };
        let mut model = Run::lean(Scenario::parse(&text).unwrap());
        model.seek(model.scenario().duration());
        Self { real: Recording::of(name), model, tolerances: Tolerances::stated_in(&text) }
    }

    /// sarama's sticky assignors choose among equals by the order of a Go map, which differs from run to run.
    fn has_random_owners(&self, group: &str) -> bool {
        let id = self.model.group_named(group);
        let is_sticky = self.model.picture(id).group.unwrap().choice.ends_with("sticky");
        is_sticky && self.model.settings(Subject::Group(id.unwrap()))["client"] == "sarama"
    }

    fn differences(mut self) -> Vec<String> {
        let mut differences = Vec::new();
        let mut report = report::of_model(&self.model);
        for (group, counts) in &self.model.report().groups {
            let mut heard = callbacks::of_model(&self.model, group);
            if self.has_random_owners(group) {
                [&mut heard, self.real.callbacks.get_mut(group).unwrap()]
                    .into_iter()
                    .for_each(callbacks::count_partitions);
                [&mut report, &mut self.real.report]
                    .map(|side| &mut side["groups"][group])
                    .into_iter()
                    .for_each(report::count_partitions);
            }
            if self.real.polls.contains_key(group) {
                report::as_admin_has_it(&self.model, group, &mut report["groups"][group]);
                [&mut report, &mut self.real.report]
                    .map(|side| &mut side["groups"][group])
                    .into_iter()
                    .for_each(report::count_shares);
            }
            let Self { real, model, tolerances } = &self;
            let mut found = callbacks::differences(&real.callbacks[group], &heard, tolerances);
            if let Some(polls) = real.polls.get(group) {
                found.extend(deliveries::differences(polls, &deliveries::of_model(model, group), tolerances));
                let real = real.dead_letters[group].len() as u64;
                let model = report::dead_letters(model, group);
                found.extend((real != model).then(|| format!("dead letters: Kafka {real}, model {model}")));
            }
            differences.extend(found.iter().map(|difference| format!("{group}/{difference}")));
            let failed = callbacks::failed_commits(&real.callbacks[group]);
            if callbacks::hears_failed_commits(model, group) && failed != counts.commits_failed {
                differences.push(format!("{group}: failed commits: Kafka {failed}, model {}", counts.commits_failed));
            }
        }
        let Self { real, model, tolerances } = &self;
        differences.extend(report::differences(&real.report, &report, tolerances));
        let refusals = model.events().filter(|event| event.message.key == "event.reset_refused").count();
        if real.refusals.len() != refusals {
            differences.push(format!("refusals: Kafka {:?}, model {refusals}", real.refusals));
        }
        differences
    }
}

#[test]
fn scenarios_go_as_they_did_on_real_brokers() {
    let mut differences = Vec::new();
    for name in recording_names() {
        differences.extend(Played::new(&name).differences().iter().map(|difference| format!("{name}: {difference}")));
    }
    differences.sort();
    assert_none(&differences);
}

#[test]
fn every_recording_is_compared() {
    let names = recording_names();
    let files = std::fs::read_dir(conformance().join("recordings/behaviour")).unwrap();
    let files = files.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let is_orphan = |file: &String| match file.strip_suffix(".json") {
        Some(stem) => !names.iter().any(|name| name == stem),
        // The output of Kafka's tools, as `NAME.describe.txt`.
        None => !names.iter().any(|name| file.split('.').next() == Some(name)),
    };
    assert_eq!(files.filter(is_orphan).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_recordings_tell_auto_sync_and_async_commits_apart() {
    let repeated =
        |style| Recording::of(&format!("cut-off-commit-{style}")).report["groups"]["g"]["duplicates"].as_u64();
    assert!(repeated("sync") < repeated("async") && repeated("async") < repeated("auto"));
}
