//! Runs as they are stored. Each is a document, of which the tab has a copy of its own and all tabs share a shelf.

mod document;
mod key;
mod migration;
mod shelf;
mod tab;

pub use document::{Document, Draft, Moment, Opened, Origin, Standing};
pub use key::Key;
pub(super) use migration::migrate;
pub(super) use shelf::{RunId, Shelf};
pub(super) use tab::Held;
pub use tab::{Tab, Warning};
