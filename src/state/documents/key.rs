//! What a tab calls a run.

use serde::{Deserialize, Serialize};

/// Names a run within a tab. Unlike its place on the shelf, this never changes.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Key(pub(super) u64);
