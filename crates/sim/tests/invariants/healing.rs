//! The end of a schedule: every fault is lifted and the traffic stops. Consumers that are down stay down.

use crate::dice::micros;
use crate::settings::merged;
use offsetlab_sim::time::{Micros, SECOND, format_duration};
use serde_json::{Value, json};

/// Long enough for a freeze, an abandoned transaction and a few rebalance timeouts, one after another.
const QUIET: Micros = 240 * SECOND;

pub fn healed(document: &Value) -> Value {
    let list = |name: &str| document[name].as_array().cloned().unwrap_or_default();
    let timeline = list("timeline");
    let done = |action: &str| timeline.iter().filter_map(|entry| entry.get(action).cloned()).collect::<Vec<_>>();
    let remaining = |kind: &str| {
        let all = [list(&format!("{kind}s")), done(&format!("add_{kind}"))];
        let removed = done(&format!("remove_{kind}"));
        let names = all.concat().into_iter().map(|table| table["name"].clone());
        names.filter(|name| removed.iter().all(|table| table["name"] != *name)).collect::<Vec<_>>()
    };

    let mut cures = Vec::new();
    for id in 1..=document["cluster"]["brokers"].as_u64().unwrap_or(1) {
        cures.extend([json!({ "start_broker": { "id": id } }), json!({ "slow_broker": { "id": id, "by": "0s" } })]);
    }
    for record in done("poison").iter().filter(|record| remaining("topic").contains(&record["topic"])) {
        let topic = &record["topic"];
        let partition = &record["partition"];
        let offset = &record["offset"];
        cures.push(json!({ "poison": { "topic": topic, "partition": partition, "offset": offset, "fails": false } }));
    }
    cures.extend(remaining("producer").iter().map(|name| json!({ "configure_producer": { "name": name, "rate": 0 } })));
    let is_same = |a: &Value, b: &Value| (&a["group"], &a["name"]) == (&b["group"], &b["name"]);
    for paused in done("pause_consumer").iter().filter(|paused| remaining("group").contains(&paused["group"])) {
        if !done("remove_consumer").iter().any(|removed| is_same(removed, paused)) {
            cures.push(json!({ "resume_consumer": { "group": paused["group"], "name": paused["name"] } }));
        }
    }
    // A batch that outlasts the poll interval is repeated for ever, in Kafka too. An autoscaler need never rest.
    let calm = |name| json!({ "configure_group": { "group": name, "process_time": "1ms", "autoscale": "-" } });
    cures.extend(remaining("group").into_iter().map(calm));

    let at = &document["duration"];
    let mut healed = document.clone();
    healed["timeline"] =
        timeline.into_iter().chain(cures.into_iter().map(|cure| merged(json!({ "at": at }), cure))).collect();
    healed["duration"] = format_duration(at.as_str().and_then(micros).unwrap() + QUIET).into();
    healed
}
