//! Scenarios start from the pasted state.

use crate::{Dice, samples, scenario};
use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};

fn random_scenario(dice: &mut Dice) -> Scenario {
    let names = &["a", "b.c", "d-1"][..1 + dice.below(3)];
    let topic = |name| json!({ "name": name, "partitions": 1 + dice.below(7), "log_start": dice.below(3) as u64 * 3_000_000_000, "records": dice.below(900) });
    let topics: Value = names.iter().map(topic).collect();
    let producers: Value =
        names.iter().map(|name| json!({ "name": name, "topic": name, "rate": dice.below(40), "keys": 20 })).collect();
    let mut group =
        offsetlab_sim::compare::settings_for("assignor", dice.pick::<&str>(&offsetlab_sim::compare::ASSIGNORS));
    group["config"]["auto.offset.reset"] = json!(dice.pick(&["earliest", "latest"]));
    let fields = json!({ "name": "g", "topics": names, "consumers": 1 + dice.below(6), "process_time": "50ms", "static": dice.below(4) == 0 });
    group.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let action = *dice.pick(&["crash_consumer", "stop_consumer"]);
    let timeline = json!([{ "at": format!("{}s", 10 + dice.below(40)), action: { "group": "g", "name": "c1" } }]);
    Scenario::from_document(
        &json!({ "version": 1, "topics": topics, "producers": producers, "groups": [group], "timeline": timeline }),
    )
    .unwrap()
}

/// The cells of the describe view, without the member ids, which are random.
fn described(run: &Run) -> Vec<Vec<String>> {
    let view = run.describe(run.group_named("g").unwrap());
    let cells = |line: &str| {
        line.split_whitespace().enumerate().filter(|(column, _)| *column != 6).map(|(_, cell)| cell.into()).collect()
    };
    view.lines().filter(|line| line.starts_with("g ")).map(cells).collect()
}

#[test]
fn the_models_own_describe_view_imports_back_to_the_same_state() {
    let mut with_owners = 0;
    for seed in 0..300 {
        let mut dice = Dice(seed);
        let mut run = Run::lean(random_scenario(&mut dice));
        run.seek((12_000 + dice.below(70_000) as u64) * 1000);
        let mut imported = Run::lean(scenario(&run.describe(run.group_named("g").unwrap()), &[]));
        let rows = described(&run);
        assert_eq!(described(&imported), rows, "seed {seed}");
        if rows.iter().any(|row| row[7] != "-") {
            with_owners += 1;
            let members = imported.report().groups["g"].members.clone();
            imported.seek(20 * SECOND);
            let group = &imported.report().groups["g"];
            assert_eq!((group.rebalances, &group.members), (0, &members), "seed {seed}");
        }
    }
    assert!(with_owners > 200);
}

#[test]
fn every_sample_starts_from_its_own_offsets_and_stays_stable() {
    for sample in samples() {
        let mut run = Run::lean(scenario(&sample.text, &[]));
        let report = run.report();
        run.seek(60 * SECOND);
        for (name, group) in sample.facts["groups"].as_object().into_iter().flatten() {
            let name = if name.is_empty() { "my-group" } else { name };
            let rows = group["partitions"].as_array().unwrap();
            for row in rows {
                let topic = row["topic"].as_str().unwrap();
                let number = row["partition"].as_u64().unwrap() as u32;
                let offsets = &report.groups[name].offsets[topic][&number];
                assert_eq!(
                    (offsets.committed, offsets.owner.is_some()),
                    (row["committed"].as_u64(), row["owner"].is_string())
                );
                assert!(row["end"].as_u64().is_none_or(|end| end == report.topics[topic].partitions[&number].log_end));
            }
            let later = &run.report().groups[name];
            assert_eq!(later.member_count, group["members"], "{}", sample.name);
            assert!(later.rebalances == 0 || rows.iter().all(|row| row["owner"].is_null()), "{}", sample.name);
        }
    }
}

#[test]
fn renaming_hides_every_name_and_keeps_the_assignments() {
    let text = crate::sample("d01") + &crate::sample("d04") + &crate::sample("d10");
    let mut run = Run::lean(scenario(&text, &[("group", "parcel-router")]));
    let actions = [
        json!({ "configure_consumer": { "group": "audit", "name": "rdkafka#1", "config": { "group.instance.id": "audit-0", "client.rack": "audit-rack" } } }),
        json!({ "produce": { "producer": "to-parcels", "key": "parcel-7" } }),
        json!({ "add_consumer": { "group": "parcel-router" } }),
        json!({ "add_consumer": { "group": "parcel-router", "name": "a-parcel" } }),
        json!({ "stop_consumer": { "group": "parcel-router", "name": "consumer-parcel-router-1#2" } }),
        json!({ "add_partitions": { "topic": "parcels.retry", "total": 5 } }),
    ];
    actions.iter().for_each(|action| run.act(action).unwrap());
    let (renamed, group) = run.scenario().renamed(Some("parcel-router")).unwrap();
    for name in ["parcel", "audit", "bookings", "rdkafka#", "seat-map", "fence", "pings", "console"] {
        assert!(run.scenario().text().contains(name) && !renamed.text().contains(name), "{name} in {}", renamed.text());
    }
    let shares = |mut run: Run, group: &str| {
        run.seek(400 * SECOND);
        run.report().groups[group]
            .members
            .values()
            .map(|owned| owned.values().cloned().collect())
            .collect::<Vec<Vec<_>>>()
    };
    assert_eq!(shares(Run::lean(renamed), &group.unwrap()), shares(run, "parcel-router"));
}
