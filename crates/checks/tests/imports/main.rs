//! Imports point one way between the folders of every crate.
//!
//! This sees each `use` and each written path, through re-exports, and inside macros' arguments. It does not see a call
//! of a method, a bare name that a glob brought in, or a module for tests. What a folder's `mod.rs` itself defines
//! belongs to all of its modules, and files may form a cycle that no folder is part of.

mod modules;

use modules::{Import, Modules, Name};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(crate_root: &Path) -> Modules {
    Modules::read(crate_root, &|path| std::fs::read_to_string(path).ok())
}

/// For each module, the siblings that it or anything inside it imports, each with one such import.
type Siblings = BTreeMap<Name, BTreeMap<Name, String>>;

fn siblings(modules: &Modules) -> Siblings {
    let mut graph = Siblings::new();
    for Import { from, to } in modules.imports() {
        if let Some(level) = from.iter().zip(&to).position(|(ours, theirs)| ours != theirs) {
            let example = format!("{} uses {}", from.join("::"), to.join("::"));
            graph.entry(from[..=level].into()).or_default().entry(to[..=level].into()).or_insert(example);
        }
    }
    graph
}

/// The imports along a shortest way from a module back to itself.
fn cycle_through<'a>(graph: &'a Siblings, start: &'a Name) -> Option<Vec<&'a str>> {
    let mut seen = BTreeSet::new();
    let mut ways = std::collections::VecDeque::from([(start, Vec::new())]);
    while let Some((at, way)) = ways.pop_front() {
        for (next, import) in graph.get(at).into_iter().flatten() {
            let way = [&way[..], &[import.as_str()]].concat();
            if next == start {
                return Some(way);
            }
            if seen.insert(next) {
                ways.push_back((next, way));
            }
        }
    }
    None
}

/// A cycle for each folder that is part of one.
fn cycles(modules: &Modules) -> Vec<String> {
    let graph = siblings(modules);
    let folders = graph.keys().filter(|name| modules.is_folder(name));
    folders.filter_map(|folder| Some(cycle_through(&graph, folder)?.join(", and "))).collect()
}

/// What the model's parties name of one another, of the world that holds them, or of anything that watches them.
fn trespasses(sim: &Modules) -> Vec<String> {
    const PARTIES: [&str; 4] = ["model::cluster", "model::consumer", "model::coordinator", "model::producer"];
    const ABOVE: [&str; 7] = ["model::World", "observer", "view", "run", "compare", "message", "msg"];
    let is_in = |name: &Name, outer: &str| name.iter().take(outer.split("::").count()).eq(outer.split("::"));
    let is_trespass = |Import { from, to }: &Import| {
        PARTIES.iter().any(|party| is_in(from, party))
            && PARTIES.iter().chain(&ABOVE).any(|other| is_in(to, other) && !is_in(from, other))
    };
    let found = sim.imports().into_iter().filter(is_trespass);
    found.map(|Import { from, to }| format!("{} uses {}", from.join("::"), to.join("::"))).collect()
}

#[test]
fn no_folder_is_part_of_a_cycle() {
    let packages = std::fs::read_dir(root().join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let mut found = Vec::new();
    for package in packages.chain([root()]) {
        let crate_root =
            ["src/lib.rs", "src/main.rs"].map(|file| package.join(file)).into_iter().find(|it| it.exists());
        found.extend(cycles(&read(&crate_root.unwrap())));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn no_party_names_another_or_the_observer() {
    let sim = read(&root().join("crates/sim/src/lib.rs"));
    assert!(sim.imports().iter().any(|import| import.from == ["model", "consumer"] && import.to[0] == "protocol"));
    assert_eq!(trespasses(&sim), [""; 0]);
}

fn made_of(source: &str) -> Modules {
    Modules::read(Path::new("lib.rs"), &|_| Some(source.into()))
}

#[test]
fn a_cycle_is_found_however_its_last_import_is_written() {
    let found = |code: &str| {
        cycles(&made_of(&format!(
            "pub use high::High; pub use high::High as Renamed; pub use high::*;
             mod high {{ pub struct High; pub struct Globbed; use crate::file::File; }}
             mod file {{ pub struct File(super::low::Low); }}
             mod low {{ pub use inner::Low; mod inner {{ pub struct Low; {code} }} }}"
        )))
    };
    for code in [
        "use crate::high::High;",
        "use super::super::{file, high::{self}};",
        "use crate::High;",
        "use crate::Renamed;",
        "use crate::Globbed;",
        "use crate::high::*;",
        "fn f() { use crate::high::High; }",
        "fn f(_: crate::High) {}",
        "fn f() { html! { <div>{crate::High}</div> } }",
    ] {
        assert_eq!(found(code).len(), 1, "{code}");
    }
    assert_eq!(
        found("use crate::High;"),
        ["low::inner uses high::High, and high uses file::File, and file uses low::inner::Low"]
    );
    for code in ["", "use std::high::High;", "#[cfg(test)] mod tests { use crate::High; }"] {
        assert_eq!(found(code), [""; 0], "{code}");
    }
}

#[test]
fn a_party_that_names_another_is_found() {
    let sim =
        made_of("mod model { mod coordinator {} mod net {} mod consumer { use super::{coordinator::Member, net}; } }");
    assert_eq!(trespasses(&sim), ["model::consumer uses model::coordinator::Member"]);
}
