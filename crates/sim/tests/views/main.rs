//! What the views say about a run, in the cases where it would be easy to say something false.

mod applications;
mod interruptions;
mod ownership;
mod sentence;
mod share_sentence;
mod share_tools;
mod tapes;
mod versions;
mod workloads;

use offsetlab_sim::protocol::GroupId;
use offsetlab_sim::time::SECOND;
use offsetlab_sim::view::{GroupView, PartitionView};
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};

/// Six partitions and two consumers, at `seconds`, with these changes to the scenario's group and top level.
fn opening(group: Value, top: Value, seconds: u64) -> Run {
    let mut scenario = json!({
        "version": 1,
        "cluster": { "brokers": 3 },
        "topics": [{ "name": "t", "partitions": 6, "replication_factor": 3 }],
        "producers": [{ "name": "p", "topic": "t", "rate": 5, "keys": 100 }],
        "groups": [{ "name": "g", "topics": ["t"], "consumers": 2, "process_time": "250ms" }],
    });
    scenario["groups"][0].as_object_mut().unwrap().extend(group.as_object().unwrap().clone());
    scenario.as_object_mut().unwrap().extend(top.as_object().unwrap().clone());
    let mut run = Run::new(Scenario::parse(&scenario.to_string()).unwrap());
    run.seek(seconds * SECOND);
    run
}

fn act(run: &mut Run, action: &str, name: &str) {
    run.act(&json!({ action: { "group": "g", "name": name } })).unwrap();
}

fn wait(run: &mut Run, seconds: u64) {
    run.seek(run.now() + seconds * SECOND);
}

fn group(run: &Run) -> GroupView {
    run.picture(Some(GroupId::new(0))).group.unwrap()
}

fn partitions(run: &Run) -> Vec<PartitionView> {
    run.picture(Some(GroupId::new(0))).partitions().map(|(_, partition)| partition.clone()).collect()
}
