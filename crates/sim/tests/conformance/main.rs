//! The model against recordings of real Kafka, which `./dev conformance` makes.
//!
//! `OFFSETLAB_RECORDINGS` names a folder of recordings to use instead of the committed ones.

mod behaviour;
mod client_settings;
mod definitions;
mod placement;
mod sticky;

use serde_json::Value;
use std::path::PathBuf;

fn conformance() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../conformance")
}

fn recording(name: &str) -> String {
    let folder = std::env::var_os("OFFSETLAB_RECORDINGS").map_or(conformance().join("recordings"), PathBuf::from);
    std::fs::read_to_string(folder.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The lines of a recording that have this field.
fn lines_with(name: &str, field: &str) -> Vec<Value> {
    let mut lines: Vec<Value> = recording(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.retain(|line| line.get(field).is_some());
    assert!(!lines.is_empty(), "{name} has no {field}");
    lines
}

fn assert_none(differences: &[String]) {
    assert!(differences.is_empty(), "{} differences from Kafka:\n{}", differences.len(), differences.join("\n"));
}
