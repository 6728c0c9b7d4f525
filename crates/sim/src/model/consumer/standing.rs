//! How far a consumer has got in joining its group, or in leaving it.

/// Its place in the group, as far as it knows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Standing {
    #[default]
    Outside,
    Joining,
    Syncing,
    Member,
    /// It has used `assign()`, and needs no place.
    Standalone,
}

/// A commit that has to finish before the step that it guards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Gate {
    #[default]
    Untried,
    Waiting,
    Passed,
}
