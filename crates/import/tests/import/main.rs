//! One binary for all the importer's tests, since each would otherwise link the model again.

mod causes;
mod clients;
mod diagnosis;
mod evidence;
mod excerpts;
mod formats;
mod frameworks;
mod journeys;
mod logs;
mod messages;
mod metrics;
mod obstacles;
mod reading;
mod round_trip;
mod safety;

use offsetlab_import::{Answers, ENGLISH, Paste};
use offsetlab_sim::Scenario;
use offsetlab_sim::message::{self, Catalogue};
use serde_json::Value;
use std::path::{Path, PathBuf};

fn words() -> Catalogue {
    Catalogue::new(&[message::ENGLISH, ENGLISH], Box::new(|count| usize::from(count != 1)))
}

fn paste(text: &str) -> Paste {
    Paste::read(&[("", text)]).unwrap()
}

/// Null if nothing was read.
fn facts(text: &str) -> Value {
    paste(text).facts().unwrap_or_default()
}

fn account(text: &str) -> String {
    paste(text).account(&words()).to_string()
}

fn answers(pairs: &[(&str, &str)]) -> Answers {
    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}

fn scenario(text: &str, given: &[(&str, &str)]) -> Scenario {
    paste(text).study(&answers(given)).unwrap().scenario(&words()).unwrap()
}

/// The scenario's first group, which must draw no warning.
fn group_of(text: &str, given: &[(&str, &str)]) -> Value {
    let scenario = scenario(text, given);
    assert_eq!(scenario.warnings(), [], "{text}");
    scenario.document()["groups"][0].clone()
}

fn overview(text: &str, given: &[(&str, &str)]) -> String {
    paste(text).study(&answers(given)).unwrap().overview(&words()).to_string()
}

/// A paste whose right reading is more than one `.expected.json` can hold.
fn case(name: &str) -> String {
    std::fs::read_to_string(path("tests/cases").join(name)).unwrap()
}

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn files(folder: &str) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = std::fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

struct Sample {
    name: String,
    text: String,
    facts: Value,
    secrets: Vec<String>,
}

/// The files in `tests/pastes`, each with the right reading from the `.expected.json` beside it.
fn samples() -> Vec<Sample> {
    let sample = |file: PathBuf| {
        let expected = std::fs::read_to_string(file.with_extension("expected.json")).unwrap();
        let mut facts: Value = serde_json::from_str(&expected).unwrap();
        let secrets = facts.as_object_mut().unwrap().remove("must_not_contain");
        let secrets = secrets.map(|list| serde_json::from_value(list).unwrap()).unwrap_or_default();
        let name = file.file_name().unwrap().to_string_lossy().into();
        Sample { name, text: std::fs::read_to_string(file).unwrap(), facts, secrets }
    };
    let found: Vec<Sample> = files("tests/pastes")
        .into_iter()
        .filter(|file| !file.to_string_lossy().ends_with(".expected.json"))
        .map(sample)
        .collect();
    assert!(found.len() >= 29);
    found
}

fn sample(prefix: &str) -> String {
    samples().into_iter().find(|sample| sample.name.starts_with(prefix)).unwrap().text
}

/// A small generator, so that a seed names a case for good.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
