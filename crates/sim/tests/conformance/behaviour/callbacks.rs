//! What each application hears: rebalance callbacks and exceptions.

use super::tolerances::{CALLBACK_MS, Tolerances};
use offsetlab_sim::Run;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::time::MILLISECOND;
use offsetlab_sim::view::Subject;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Assigned,
    Revoked,
    Lost,
    CommitFailed,
    Died,
    /// A record could not be processed.
    Failed,
}

#[derive(Debug, Deserialize)]
pub struct Callback {
    at_ms: u64,
    kind: Kind,
    /// Partitions with spaces between them, an exception's name, or a partition and an offset.
    detail: String,
}

/// One group's, by consumer.
pub type Callbacks = BTreeMap<String, Vec<Callback>>;

/// A client only logs an auto-commit that fails. sarama and Spring's container do so with any commit.
pub fn hears_failed_commits(run: &Run, group: &str) -> bool {
    let id = run.group_named(group);
    let client = &run.settings(Subject::Group(id.unwrap()))["client"];
    run.picture(id).group.unwrap().auto_commit_interval.is_none() && (client == "java" || client == "librdkafka")
}

pub fn failed_commits(callbacks: &Callbacks) -> u64 {
    callbacks.values().flatten().filter(|callback| callback.kind == Kind::CommitFailed).count() as u64
}

pub fn of_model(run: &Run, group: &str) -> Callbacks {
    let hears_failed_commits = hears_failed_commits(run, group);
    let group = run.group_named(group);
    let only_topic = run.scenario().document()["topics"][0]["name"].as_str().unwrap();
    let spell = |label: &String| label.strip_prefix('P').map_or(label.clone(), |n| format!("{only_topic}-{n}"));
    let mut callbacks = Callbacks::new();
    for event in run.events().filter(|event| event.group == group) {
        let kind = match event.message.key {
            "event.on_assigned" | "event.on_setup" | "event.claims_started" => Kind::Assigned,
            "event.on_revoked" | "event.on_cleanup" | "event.claims_returned" => Kind::Revoked,
            key if key.starts_with("event.record_") => Kind::Failed,
            "event.on_lost" => Kind::Lost,
            "event.commit_failed" if hears_failed_commits => Kind::CommitFailed,
            key if key.starts_with("event.acknowledgement_") => Kind::CommitFailed,
            "event.failed" => Kind::Died,
            _ => continue,
        };
        let detail = match ["partitions", "exception", "partition", "offset"].map(|name| event.message.arg(name)) {
            _ if event.message.key.starts_with("event.acknowledgement_") => exception_of(&event.message),
            [Some(Arg::List(labels)), ..] => {
                BTreeSet::from_iter(labels.iter().map(spell)).into_iter().collect::<Vec<_>>().join(" ")
            }
            [_, Some(Arg::Text(exception)), ..] => exception.clone(),
            [.., Some(Arg::Text(label)), Some(Arg::Count(offset))] => format!("{} {offset}", spell(label)),
            other => panic!("{other:?}"),
        };
        let Some(Arg::List(names)) = event.message.arg("who") else { panic!("{event:?}") };
        for name in names {
            let callback = Callback { at_ms: event.at / MILLISECOND, kind, detail: detail.clone() };
            callbacks.entry(name.clone()).or_default().push(callback);
        }
    }
    callbacks
}

/// The Java client names an exception after the error code.
fn exception_of(message: &Message) -> String {
    let Some(Arg::Text(code)) = message.arg("error") else { panic!("{message:?}") };
    code.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect::<String>() + "Exception"
}

pub fn differences(real: &Callbacks, model: &Callbacks, tolerances: &Tolerances) -> Vec<String> {
    let mut differences = Vec::new();
    for name in real.keys().chain(model.keys()).collect::<BTreeSet<_>>() {
        let [real, model] = [real, model].map(|side| without_repeats(side.get(name).into_iter().flatten()));
        let agree = |(real, model): (&&Callback, &&Callback)| {
            (real.kind, &real.detail) == (model.kind, &model.detail)
                && tolerances.allow(CALLBACK_MS, real.at_ms, model.at_ms)
        };
        if real.len() != model.len() || !real.iter().zip(&model).all(agree) {
            differences.push(format!("{name}: Kafka {}; model {}", listed(&real), listed(&model)));
        }
    }
    let model = handovers(model);
    for (partition, real) in handovers(real) {
        let model = model.get(partition).map_or(&[][..], Vec::as_slice);
        differences.extend((real != model).then(|| format!("{partition}: Kafka {real:?}; model {model:?}")));
    }
    differences
}

/// Leaves only how many partitions each callback is about.
pub fn count_partitions(callbacks: &mut Callbacks) {
    for callback in callbacks.values_mut().flatten().filter(|c| matches!(c.kind, Kind::Assigned | Kind::Revoked)) {
        callback.detail = format!("×{}", callback.detail.split_whitespace().count());
    }
}

/// The model's log has one line for commits that fail in quick succession, so their number is compared apart.
fn without_repeats<'a>(callbacks: impl Iterator<Item = &'a Callback>) -> Vec<&'a Callback> {
    let mut kept = Vec::from_iter(callbacks);
    kept.dedup_by(|later, first| [later.kind, first.kind] == [Kind::CommitFailed; 2] && later.detail == first.detail);
    kept
}

/// Who was given each partition and who gave it up, in order. A tolerance on times alone would let a new owner start
/// before the old one has finished.
fn handovers(callbacks: &Callbacks) -> BTreeMap<&str, Vec<(&str, Kind)>> {
    let mut all = Vec::new();
    for (name, own) in callbacks {
        for (index, callback) in own.iter().enumerate() {
            // Nobody waits for a member that has lost its partitions, or for one that closes after being fenced.
            let has_died = own[..index].last().is_some_and(|previous| previous.kind == Kind::Died);
            if callback.kind == Kind::Assigned || (callback.kind == Kind::Revoked && !has_died) {
                all.push((name, callback));
            }
        }
    }
    all.sort_by_key(|(_, callback)| callback.at_ms);
    let mut handovers = BTreeMap::<_, Vec<_>>::new();
    for (name, callback) in all {
        for partition in callback.detail.split_whitespace().filter(|word| !word.starts_with('×')) {
            handovers.entry(partition).or_default().push((name.as_str(), callback.kind));
        }
    }
    handovers
}

fn listed(callbacks: &[&Callback]) -> String {
    let each = callbacks.iter().map(|callback| format!("{} {:?}({})", callback.at_ms, callback.kind, callback.detail));
    each.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_partition_that_is_assigned_before_it_is_revoked_is_a_difference_within_any_tolerance() {
    let assigned_at = |at: u64| -> Callbacks {
        let callbacks = serde_json::json!({
            "c1": [[0, "assigned", "t-0 t-1"], [5000, "revoked", "t-1"]],
            "c2": [[at, "assigned", "t-1"]],
        });
        serde_json::from_value(callbacks).unwrap()
    };
    let compare = |at| {
        differences(&assigned_at(5010), &assigned_at(at), &Tolerances::stated_in("# tolerance: callback_ms = 500"))
    };
    assert!(compare(5510).is_empty());
    assert!(matches!(&compare(5511)[..], [late] if late.starts_with("c2: ")));
    assert!(matches!(&compare(4990)[..], [early] if early.starts_with("t-1: ")));
}
