//! sarama's and librdkafka's names, defaults and rules, against what the libraries themselves say and do.

use crate::{assert_none, lines_with};
use offsetlab_sim::config::{Client, Scope};
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};

const CLIENTS: [(&str, Client); 2] = [("sarama", Client::Sarama), ("librdkafka", Client::Librdkafka)];

#[test]
fn each_modelled_name_is_the_clients_own_and_has_its_default() {
    let recorded = lines_with("settings.jsonl", "default");
    let mut differences = Vec::new();
    for (client_name, client) in CLIENTS {
        for dialect in [Scope::Consumer.of(client), Scope::Producer.of(client)] {
            for key in dialect.scope.keys() {
                // An alias may have no default of its own.
                for (place, name) in dialect.names(key.name).enumerate() {
                    let row = recorded.iter().find(|row| row["client"] == client_name && row["name"] == name);
                    let theirs = row.map(|row| match row["default"].as_str().unwrap() {
                        "" => String::new(),
                        text => dialect.setting(name, text).unwrap_or_default().1,
                    });
                    if theirs.as_ref().is_none_or(|theirs| place == 0 && theirs != dialect.default(key.name)) {
                        differences.push(format!("{name}: {theirs:?} against {}", dialect.default(key.name)));
                    }
                }
            }
        }
    }
    assert_none(&differences);
}

#[test]
fn every_real_name_is_recognised() {
    for row in lines_with("settings.jsonl", "default") {
        let (_, client) = CLIENTS.into_iter().find(|(name, _)| row["client"] == *name).unwrap();
        assert!(Scope::Consumer.of(client).accepted_names().any(|name| row["name"] == name), "{row}");
    }
}

/// Whether a scenario with these settings is refused, or warns that the client would be.
fn is_objected_to(trial: &Value) -> bool {
    let client = &trial["client"];
    let config = &trial["config"];
    // What a broker would refuse is no concern of the client's.
    let lenient = json!({ "group.min.session.timeout.ms": 0, "group.max.session.timeout.ms": i32::MAX });
    let mut document =
        json!({ "version": 1, "cluster": { "config": lenient }, "topics": [{ "name": "t", "partitions": 1 }] });
    if trial["scope"] == "consumer" {
        document["groups"] = json!([{ "name": "g", "client": client, "config": config }]);
    } else {
        let transaction =
            u8::from(["transactional.id", "Producer.Transaction.ID"].iter().any(|id| config.get(id).is_some()));
        document["producers"] =
            json!([{ "name": "p", "topic": "t", "client": client, "config": config, "transaction": transaction }]);
    }
    Scenario::parse(&document.to_string()).map_or(true, |scenario| {
        let mut warnings = scenario.warnings().into_iter().map(|warning| warning.to_string());
        warnings.any(|warning| warning.contains("would refuse") || warning.contains("Invalid value"))
    })
}

#[test]
fn the_model_objects_to_exactly_what_the_client_refuses() {
    let trials = lines_with("settings.jsonl", "accepted");
    let wrong = trials.iter().filter(|trial| trial["accepted"] == is_objected_to(trial));
    assert_none(&wrong.map(Value::to_string).collect::<Vec<_>>());
}

/// The partitions that hold anything after this many records with this key.
fn partitions_for(case: &Value, key: Option<&str>, count: u64) -> Vec<u32> {
    let name = if case["client"] == "sarama" { "Producer.Partitioner" } else { "partitioner" };
    let send = |turn| json!({ "at": format!("{}ms", 15 * turn), "produce": { "producer": "p", "key": key } });
    let document = json!({
        "version": 1,
        "topics": [{ "name": "t", "partitions": case["partitions"] }],
        "producers": [{ "name": "p", "topic": "t", "client": case["client"], "config": { name: case["partitioner"] } }],
        "timeline": (0..count).map(send).collect::<Value>(),
    });
    let mut run = Run::lean(Scenario::parse(&document.to_string()).unwrap());
    run.seek(1_000_000);
    run.report().topics["t"].partitions.iter().filter(|(_, log)| log.log_end > 0).map(|(number, _)| *number).collect()
}

#[test]
fn every_partitioner_places_records_as_the_clients_does() {
    for case in lines_with("settings.jsonl", "partitioner") {
        let placed = case["placed"].as_object().unwrap();
        if case["partitioner"] == "NewRoundRobinPartitioner" {
            let mut theirs: Vec<u64> = placed.values().map(|number| number.as_u64().unwrap()).collect();
            theirs.sort_unstable();
            assert_eq!(json!(partitions_for(&case, Some("a"), placed.len() as u64)), json!(theirs));
            continue;
        }
        for (key, number) in placed {
            assert_eq!(json!(partitions_for(&case, Some(key), 1)), json!([number]), "{key}: {case}");
        }
        match partitions_for(&case, None, 20)[..] {
            [only] => assert_eq!(case["keyless"], only, "{case}"),
            _ => assert!(case["keyless"].is_null(), "{case}"),
        }
    }
}
