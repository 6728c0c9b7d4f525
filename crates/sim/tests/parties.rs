//! The parties know each other only through messages, and none of them knows the observer.

use std::path::{Path, PathBuf};

const PARTIES: [&str; 4] = ["cluster", "consumer", "coordinator", "producer"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// What a party's code names that it may not. Their fields are private besides, which the compiler sees to.
fn trespasses(party: &str, code: &str) -> Vec<String> {
    let others = PARTIES.iter().filter(|&&other| other != party).map(|other| format!("{other}::"));
    let above = ["World", "observer::", "view::", "run::", "msg!"].map(String::from);
    let lines = || code.lines().filter(|line| !line.trim_start().starts_with("//"));
    others.chain(above).filter(|name| lines().any(|line| line.contains(name))).collect()
}

#[test]
fn no_party_names_another() {
    for party in PARTIES {
        for path in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/model").join(party)) {
            assert_eq!(trespasses(party, &std::fs::read_to_string(&path).unwrap()), [""; 0], "{}", path.display());
        }
    }
    assert_eq!(trespasses("consumer", "use crate::model::{coordinator::Member, net};"), ["coordinator::"]);
}
