//! Which of a paste's groups is studied.

use super::questions::{Basis, Questions};
use super::setup::UNNAMED_GROUP;
use crate::facts::{Facts, Group};

/// The group that settings name, or else the one that is furthest behind.
pub(super) fn choose_group(facts: &Facts, questions: &mut Questions) -> String {
    let lag = |group: &Group| {
        group.partitions().values().map(|(offsets, _)| i128::from(offsets.lag().unwrap_or(0))).sum::<i128>()
    };
    let mut names: Vec<&str> = facts.groups.keys().map(String::as_str).collect();
    if names.is_empty() {
        names.extend(facts.configured_groups());
        names.sort_unstable();
        names.dedup();
    }
    let configured =
        facts.configured_groups().find(|name| names.contains(name)).map(|name| (name, "why.configured_group"));
    let furthest = || {
        facts.groups.iter().max_by_key(|(_, group)| lag(group)).map(|(name, _)| (name.as_str(), "why.lagging_group"))
    };
    let (usual, reason) = configured.or_else(furthest).unwrap_or_default();
    if names.len() < 2 {
        return usual.into();
    }
    let shown = |name| if str::is_empty(name) { UNNAMED_GROUP } else { name };
    let chosen = questions.choice(
        "group",
        (shown(usual), Basis::Derived, reason),
        &names.iter().copied().map(shown).collect::<Vec<_>>(),
    );
    if names.contains(&chosen.as_str()) { chosen } else { String::new() }
}
