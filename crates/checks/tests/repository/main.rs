//! The files that ship beside the code: scenarios, lessons, messages, the schema, the docs, pictures and transcripts.

mod bundled;
mod catalogue;
mod docs;
mod pictures;
mod schema;
#[path = "../../../cli/tests/program/support.rs"]
mod support;
mod transcripts;

use std::path::{Path, PathBuf};
use support::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_offsetlab-checks");

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

fn languages() -> Vec<String> {
    read("assets/locales/languages.txt").lines().map(|line| line.split(' ').next().unwrap().into()).collect()
}
