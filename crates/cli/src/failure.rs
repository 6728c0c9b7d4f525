//! Why a command has failed, which decides its exit status.

use std::fmt::Display;
use std::path::Path;

pub enum Failure {
    BadInput(String),
    Unmet(String),
    Unprinted(std::io::Error),
}

pub fn bad_input(file: &Path, cause: impl Display) -> Failure {
    Failure::BadInput(format!("{}: {cause}", file.display()))
}
