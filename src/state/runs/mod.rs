//! Keeping the run on show as a document, listing the others, and taking one up again.

mod keeping;
mod recent;
mod set_aside;
#[cfg(test)]
mod tests;

pub use recent::{Presence, Recent, RecentIntent};
pub use set_aside::SetAsideIntent;
