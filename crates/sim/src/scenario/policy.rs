//! The fields of a group that are not its consumers' settings.

use super::Field;
use super::compile::Compiler;
use super::fields::{Fields, Parsed};
use super::plan::{GroupOp, Op};
use crate::protocol::GroupId;

impl Compiler {
    pub(super) fn read_policy(&mut self, group: GroupId, fields: &Fields) -> Parsed<()> {
        let mut policy = self.groups.all[group].policy;
        fields.update(Field::Slo, &mut policy.slo, |node| node.unless_blank(|node| node.duration()))?;
        if std::mem::replace(&mut self.groups.all[group].policy, policy) != policy {
            self.emit(Op::Group(group, GroupOp::SetPolicy(policy)));
        }
        Ok(())
    }
}
