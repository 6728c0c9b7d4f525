//! Output that cannot be written, and output that nobody reads.

use crate::*;
use std::process::{Command, Stdio};

const SCENARIO: &str = "assets/scenarios/one-leaves.toml";
const PASTE: &str = "crates/import/tests/pastes/d01-modern-two-topics.txt";
const PRINTING: [&[&str]; 12] = [
    &["--help"],
    &["--version"],
    &["help", "run"],
    &["run", SCENARIO],
    &["run", SCENARIO, "--json"],
    &["run", SCENARIO, "--events"],
    &["trace", SCENARIO],
    &["compare", SCENARIO],
    &["link", SCENARIO],
    &["assign", "conformance/recordings/assignors.jsonl"],
    &["import", PASTE],
    &["import", PASTE, "--facts"],
];

/// The exit status, and standard error if it is piped.
fn status(args: &[&str], out: Stdio, err: Stdio) -> (Option<i32>, String) {
    let mut command = Command::new(PROGRAM);
    let output = command.args(args).current_dir(root()).stdout(out).stderr(err).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn closed_pipe() -> Stdio {
    let (_, writer) = std::io::pipe().unwrap();
    writer.into()
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_exits_with_2_and_says_why() {
    let full = || Stdio::from(std::fs::File::options().write(true).open("/dev/full").unwrap());
    for args in PRINTING {
        let (code, err) = status(args, full(), Stdio::piped());
        assert!(code == Some(2) && err.contains("could not be written: No space left"), "{args:?}: {code:?} {err}");
    }
    for args in [&["import", PASTE][..], &["run", "nowhere.toml"], &["knit"]] {
        assert_eq!(status(args, Stdio::null(), full()).0, Some(2), "{args:?}");
    }
}

#[test]
fn a_closed_pipe_leaves_the_status_as_it_would_have_been() {
    for args in PRINTING {
        assert_eq!(status(args, closed_pipe(), closed_pipe()).0, Some(0), "{args:?}");
    }
    for args in [&["run", "nowhere.toml"][..], &["knit"], &[]] {
        assert_eq!(status(args, closed_pipe(), closed_pipe()).0, Some(2), "{args:?}");
    }
}
