//! Keeping runs. Each is a document, of which the tab has a copy of its own and all tabs share a shelf.

mod document;
mod keeping;
mod migration;
mod recent;
mod set_aside;
mod shelf;
mod tab;
#[cfg(test)]
mod tests;

pub use document::{Document, Origin, Standing};
pub use recent::{Presence, Recent, RecentIntent};
pub use set_aside::SetAsideIntent;
pub use tab::{Key, Tab, Warning};
