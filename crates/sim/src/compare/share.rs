//! What a comparison says when a share group is among its variants.

use super::assumptions::listed;
use super::findings::{Title, configs};
use super::{Alternatives, Column, Comparison};
use crate::config::GroupType;
use crate::message::Message;
use crate::msg;
use crate::scenario::Field;
use serde_json::Value;

impl Comparison {
    fn has_type(&self, column: &Column, wanted: GroupType) -> bool {
        let mut configs = column.scenario.iter().flat_map(|scenario| configs(scenario, &self.group));
        configs.any(|config| config.app.group_type == wanted)
    }

    fn columns_of(&self, wanted: GroupType) -> impl Iterator<Item = &Column> {
        self.runnable().filter(move |column| self.has_type(column, wanted))
    }

    pub(super) fn has_share_group(&self) -> bool {
        self.columns_of(GroupType::Share).next().is_some()
    }

    /// The settings that come with a ready-made type, and that the user has therefore not seen.
    pub fn ready_made(&self, title: Title) -> Vec<Message> {
        let is_by_type = matches!(&self.question.alternatives,
            Alternatives::Values { setting, .. } if setting == Field::Type.name());
        let columns = self.runnable().filter(|column| is_by_type && !column.variant.config.is_empty());
        let settings = |column: &Column| listed(&column.variant.to_table(), &["name", "type"], &Value::Null);
        columns.map(|column| msg!("compare.ready_made", name = title(column), settings = settings(column))).collect()
    }

    /// What had to change for the group to have another assignor or type. Variants that have it in common share a sentence.
    pub fn conversions(&self, title: Title) -> Vec<Message> {
        [self.deals(title), self.retypings(title)].concat()
    }

    fn retypings(&self, title: Title) -> Vec<Message> {
        let retyped: Vec<&Column> = self.runnable().filter(|column| column.changes.is_some()).collect();
        let changes = retyped.first().and_then(|column| column.changes.as_ref());
        let Some((changes, with)) = changes.zip(self.naming(&retyped, title)) else { return Vec::new() };
        let settings = Vec::from_iter(changes.settings_left_out.iter().map(String::as_str)).join("; ");
        let actions = Vec::from_iter(changes.actions_left_out.iter().copied()).join(", ");
        let reseated = match self.has_type(retyped[0], GroupType::Share) {
            true => "compare.reseated_by_simple",
            false => "compare.reseated_by_range",
        };
        let lines = [
            (!settings.is_empty()).then(|| msg!("compare.settings_left_out", with = with.clone(), names = settings)),
            (!actions.is_empty()).then(|| msg!("compare.actions_left_out", with = with.clone(), names = actions)),
            changes.names_topics.then(|| msg!("compare.names_topics", with = with.clone())),
            changes.is_reseated.then(|| msg!(reseated, with = with.clone())),
        ];
        lines.into_iter().flatten().collect()
    }

    /// The two types count their lag from different things.
    pub(super) fn lag_means(&self) -> Option<Message> {
        let has_both = self.has_share_group() && self.columns_of(GroupType::Consumer).next().is_some();
        has_both.then(|| msg!("compare.lag_means"))
    }

    /// Whether it is a share group that archived records which some other variant did not give up.
    pub(super) fn gives_up_more(&self, column: &Column) -> bool {
        let given_up = |column: &Column| column.outcomes().map(|outcome| outcome.dead_lettered).sum::<u64>();
        self.runnable().any(|other| given_up(other) < given_up(column)) && self.has_type(column, GroupType::Share)
    }

    /// Giving up on records makes a variant look quick.
    pub(super) fn archiving(&self, title: Title) -> Option<Message> {
        let archives = |column: &&Column| column.outcomes().any(|outcome| outcome.dead_lettered > 0);
        let columns: Vec<&Column> = self.columns_of(GroupType::Share).filter(archives).collect();
        Some(msg!("compare.archived", with = self.naming(&columns, title)?))
    }
}
