//! What every example and lesson does, kept as text so that a change to the model shows up as a readable difference.

use crate::*;
use offsetlab_sim::link::MODEL_REVISION;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt::Write;

/// The model revision of the latest release, then a checksum of each transcript as it was then.
const RELEASED: &str = "transcripts/released.txt";

/// One line for each table's own values, under the path that leads to it.
fn list(path: &str, table: &Value, out: &mut String) {
    let (tables, values): (Vec<_>, Vec<_>) = table.as_object().unwrap().iter().partition(|entry| entry.1.is_object());
    if !values.is_empty() || tables.is_empty() {
        let values: String = values.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        writeln!(out, "{path}:{values}").unwrap();
    }
    for (name, table) in tables {
        list(&format!("{path}.{name}"), table, out);
    }
}

fn transcript(scenario: &Path) -> String {
    let run = |flag| succeeds(&["run", scenario.to_str().unwrap(), flag], "");
    // A blank line parts the events from the summary, which the report repeats.
    let printed = run("--events");
    let mut text: String = printed.split_inclusive('\n').take_while(|line| *line != "\n").chain(["\n"]).collect();
    list("report", &serde_json::from_str(&run("--json")).unwrap(), &mut text);
    text
}

fn checksum(text: &str) -> String {
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}

/// The transcripts that differ from the release's although the model still claims to be the same.
fn unannounced<'a>(released: &str, revision: u32, current: &'a BTreeMap<String, String>) -> Vec<&'a str> {
    let released: BTreeMap<&str, &str> = released.lines().filter_map(|line| line.split_once(' ')).collect();
    if revision > released["revision"].parse().unwrap() {
        return Vec::new();
    }
    let differs = |name: &&String| released.get(name.as_str()).is_some_and(|sum| *sum != checksum(&current[*name]));
    current.keys().filter(differs).map(String::as_str).collect()
}

#[test]
fn every_example_and_lesson_does_what_its_transcript_says() {
    let mut current = BTreeMap::new();
    for kind in ["scenarios", "lessons"] {
        for path in files(format!("assets/{kind}"), "toml") {
            current.insert(format!("{kind}/{}.txt", stem(&path)), transcript(&path));
        }
    }
    let mode = std::env::var("OFFSETLAB_TRANSCRIPTS");
    for (name, text) in &current {
        let path = root().join("transcripts").join(name);
        if mode.is_ok() {
            std::fs::write(&path, text).unwrap();
        }
        let kept = read(path);
        let first_change = kept.lines().zip(text.lines()).find(|(kept, now)| kept != now);
        assert!(kept == *text, "{name} has changed; `./dev transcripts` rewrites it.\n{first_change:#?}");
    }
    let changed = unannounced(&read(RELEASED), MODEL_REVISION, &current);
    assert!(changed.is_empty(), "{changed:?} changed since the release, so MODEL_REVISION has to be raised");
    if mode.as_deref() == Ok("release") {
        let sums: String = current.iter().map(|(name, text)| format!("{name} {}\n", checksum(text))).collect();
        std::fs::write(root().join(RELEASED), format!("revision {MODEL_REVISION}\n{sums}")).unwrap();
    }
}

#[test]
fn a_rewritten_transcript_passes_only_under_a_raised_revision() {
    let released = format!("revision 1\nsame {0}\nchanged {0}\n", checksum("old"));
    let current = [("same", "old"), ("changed", "new"), ("added", "new")];
    let current = current.map(|(name, text)| (name.to_owned(), text.to_owned())).into();
    assert_eq!(unannounced(&released, 1, &current), ["changed"]);
    assert_eq!(unannounced(&released, 2, &current), [""; 0]);
}
