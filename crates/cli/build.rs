//! Puts the lessons into the program, so that it can run them from anywhere.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=lessons");
    let directory = |variable| PathBuf::from(env::var_os(variable).unwrap_or_default());
    let mut entries = Vec::new();
    for file in fs::read_dir(directory("CARGO_MANIFEST_DIR").join("lessons"))? {
        let path = file?.path();
        if let Some(id) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".toml")) {
            entries.push(format!("({id:?}, include_str!({path:?}))"));
        }
    }
    entries.sort();
    fs::write(directory("OUT_DIR").join("lessons.rs"), format!("&[{}]", entries.join(",")))
}
