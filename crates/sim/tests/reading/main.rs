//! Scenario files and links, as people bring them.

mod clients;
mod comparing;
mod fences;
mod fuzzing;
mod links;
mod refusals;
mod share;
mod spellings;

use offsetlab_sim::{Run, Scenario};
use serde_json::Value;

const SECOND: u64 = 1_000_000;
const BASE: &str = r#"version = 1
duration = "40s"

[[topics]]
name = "orders"
partitions = 6

[[producers]]
name = "checkout"
topic = "orders"
rate = 6
keys = 100

[[groups]]
name = "billing"
topics = ["orders"]
consumers = 2
config.auto.offset.reset = "earliest"
"#;

fn parse(text: &str) -> Scenario {
    Scenario::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn final_report(scenario: &Scenario) -> Value {
    let mut run = Run::new(scenario.clone());
    run.seek(scenario.duration());
    run.report().to_json()
}
