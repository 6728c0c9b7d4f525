//! The command line, run as its users run it.

mod commands;
mod streams;
mod support;

use support::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_offsetlab");
