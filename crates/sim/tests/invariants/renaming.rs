//! Replacing the names changes no number, and leaves no name.

use crate::dice::Dice;
use crate::generate::{Promise, schedule};
use offsetlab_sim::time::{MINUTE, Micros, SECOND};
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Every awkward name holds this.
const MARK: &str = "qq";

fn parse(document: &Value) -> Scenario {
    Scenario::parse(&document.to_string()).unwrap_or_else(|error| panic!("{error}\n{document}"))
}

/// Each text and key of a value, replaced.
fn respelt(value: &Value, new: &mut dyn FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => new(text).into(),
        Value::Array(items) => items.iter().map(|item| respelt(item, new)).collect(),
        Value::Object(table) => table.iter().map(|(key, item)| (new(key), respelt(item, new))).collect(),
        other => other.clone(),
    }
}

/// The names of what there is, in the order of their ids.
fn names(run: &Run) -> Vec<String> {
    let picture = run.picture(None);
    let mut names: Vec<String> = picture.topics.into_iter().map(|topic| topic.name).collect();
    names.extend(picture.producers.into_iter().map(|producer| producer.name));
    for (group, name) in picture.groups {
        names.push(name);
        names.extend(run.picture(Some(group)).consumers().iter().map(|consumer| consumer.name.clone()));
    }
    names
}

/// Whether both give the same report up to names, and the same events, every few seconds up to `end`.
fn agree(real: &Scenario, hidden: &Scenario, end: Micros) -> bool {
    let mut runs = [real, hidden].map(|scenario| Run::lean(scenario.clone()));
    let mut real_names = BTreeMap::new();
    let mut stops: Vec<Micros> = (0..8).map(|step| end * step / 7).collect();
    // A consumer can be in the report after it has left the picture, so each is met when it is added.
    let entries = real.document()["timeline"].as_array().into_iter().flatten();
    stops.extend(entries.filter_map(|entry| crate::dice::micros(entry["at"].as_str()?)).filter(|&at| at < end));
    stops.sort();
    let reports_agree = stops.into_iter().all(|time| {
        runs.iter_mut().for_each(|run| run.seek(time));
        real_names.extend(names(&runs[1]).into_iter().zip(names(&runs[0])));
        let mut restore = |text: &str| {
            let name = text.trim_end_matches('~');
            real_names.get(name).map_or(text.into(), |real| format!("{real}{}", &text[name.len()..]))
        };
        respelt(&runs[1].report().to_json(), &mut restore) == runs[0].report().to_json()
    });
    let [ours, theirs] = runs.map(|run| run.events().map(|event| (event.at, event.message.key)).collect::<Vec<_>>());
    reports_agree && ours == theirs
}

/// A random schedule, with names that extend one another and fall among c1, c2 and so on.
fn awkward_schedule(seed: u64) -> Scenario {
    let (mut dice, mut given) = (Dice::new(!seed), BTreeMap::<String, String>::new());
    let mut document = schedule(seed, Promise::ALL[seed as usize % Promise::ALL.len()], true);
    document["title"] = MARK.into();
    for producer in document["producers"].as_array_mut().unwrap() {
        let keys = [json!(["qq ", 7_700_077, "key-1"]), json!({ "qq-a": 5, "qq": { "b": 2 } })];
        if dice.one_in(3) {
            producer["keys"] = dice.pick(&keys);
        }
    }
    let mut rename = |text: &str| {
        let is_name = text.len() > 1 && text[1..].parse::<u32>().is_ok() && !["p50", "p99"].contains(&text);
        let stems: &[&str] = match text.chars().next() {
            Some('t') if is_name => &["qq", "Zqq"],
            Some('n') if is_name => &["qq", "aqq", "c1qq", "c2-qq", "яqq"],
            Some('p' | 'g') if is_name => &["qq"],
            _ => return if text == "hot" { "qq-hot".into() } else { text.into() },
        };
        if !given.contains_key(text) {
            let mut name = dice.pick(stems).to_owned();
            while given.iter().any(|(old, taken)| old[..1] == text[..1] && *taken == name) {
                name += dice.pick(&["-1", "-7", "-b", "-retry", ".created", ".v2", "0", "_x"]);
            }
            given.insert(text.into(), name);
        }
        given[text].clone()
    };
    parse(&respelt(&document, &mut rename))
}

/// Members with different subscriptions that come one by one, which is where an assignor has most to decide.
fn mixed_group(seed: u64) -> Scenario {
    let mut dice = Dice::new(seed);
    let names = ["qq", "qq-1", "qq-retry", "Zqq"];
    let topics = names.map(|name| json!({ "name": name, "partitions": 1 + dice.below(24) }));
    let settings = dice.pick(&[
        json!({ "config": { "partition.assignment.strategy": "sticky" } }),
        json!({ "config": { "partition.assignment.strategy": "cooperative-sticky" } }),
        json!({ "config": { "partition.assignment.strategy": "roundrobin" }, "client": "sarama" }),
        json!({ "config": { "partition.assignment.strategy": "range" } }),
        json!({ "config": { "group.protocol": "consumer" } }),
    ]);
    let join = |(turn, name): (u64, &str)| {
        let mut topics: Vec<_> = names.into_iter().filter(|_| dice.one_in(2)).collect();
        topics.push(dice.pick(&names));
        let consumer = json!({ "group": MARK, "name": name, "topics": topics, "static": dice.one_in(3) });
        json!({ "at": format!("{}s", turn / 2 * 8), "add_consumer": consumer })
    };
    let members = ["qq", "qq-7", "qq#2", "c1", "qq-b", "c1qq", "c2", "aqq"];
    let timeline: Vec<Value> = (0..).zip(members).map(join).collect();
    let group = crate::settings::merged(json!({ "name": MARK }), settings);
    parse(
        &json!({ "version": 1, "seed": seed, "duration": "40s", "topics": topics, "groups": [group], "timeline": timeline }),
    )
}

#[test]
fn random_runs_keep_their_numbers_and_lose_their_names() {
    for (seed, real) in (0..120).flat_map(|seed| [(seed, awkward_schedule(seed)), (seed, mixed_group(seed))]) {
        let (hidden, _) = real.renamed(None).unwrap_or_else(|error| panic!("{error}\n{}", real.text()));
        assert!(![MARK, "7700077"].iter().any(|name| hidden.text().contains(name)), "{}", hidden.text());
        // What was shared can be shared again.
        let hidden = if seed % 4 == 0 { hidden.renamed(None).unwrap().0 } else { hidden };
        assert!(agree(&real, &hidden, real.duration()), "{seed}: {}\n{}", real.text(), hidden.text());
    }
}

#[test]
fn the_examples_and_lessons_keep_their_numbers() {
    let folders = ["scenarios", "lessons"].map(|name| format!("{}/../../assets/{name}", env!("CARGO_MANIFEST_DIR")));
    let paths = folders.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml")) {
        let scenario = Scenario::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let mut run = Run::lean(scenario.clone());
        scenario.presentation().steps.iter().for_each(|step| _ = run.perform(step).unwrap());
        let real = run.scenario();
        let hidden = run.scenario().renamed(None).unwrap().0;
        assert_eq!(hidden.duration(), real.duration(), "{}", path.display());
        let longest = if run.partition_count() > 100 { 20 * SECOND } else { 15 * MINUTE };
        assert!(agree(real, &hidden, real.duration().max(run.now()).min(longest)), "{}", path.display());
    }
}

/// So the comparison above would notice if one were missed, and none is given away for nothing.
#[test]
fn every_kind_of_hash_that_is_kept_decides_something() {
    let kinds = [
        ("group-", "offsets_partition"),
        ("producer-", "murmur2"),
        ("group-", "murmur2"),
        ("consumer-", "murmur2"),
        ("consumer-", "java"),
        ("topic-", "java"),
        ("key_", "murmur2"),
        ("key_", "fnv1a"),
        ("key_", "crc32"),
    ];
    for (stem, function) in kinds {
        let matters = |real: Scenario| {
            let mut document = real.renamed(None).unwrap().0.document().clone();
            let entries = document["hashes"].as_object_mut().unwrap().iter_mut();
            let of_kind = entries.filter(|(name, _)| name.starts_with(stem));
            let dropped = of_kind.filter_map(|(_, entry)| entry.as_object_mut()?.remove(function)).count();
            dropped > 0 && !agree(&real, &parse(&document), real.duration())
        };
        let mut samples = (0..300).flat_map(|seed| [mixed_group(seed), awkward_schedule(seed)]);
        assert!(samples.any(matters), "{stem} {function}");
    }
}

#[test]
fn names_that_cannot_be_told_apart_are_refused() {
    let group = |name, consumer| json!({ "name": name, "topics": ["t"], "consumers": [{ "name": consumer }] });
    let groups = [group("a/b", "c"), group("a", "b/c")];
    let scenario = parse(&json!({ "version": 1, "topics": [{ "name": "t", "partitions": 1 }], "groups": groups }));
    assert!(scenario.renamed(None).unwrap_err().to_string().contains("cannot be replaced"));
}
