//! The fields of a group that are not its consumers' settings.

use super::compile::Compiler;
use super::fields::{Fields, Node, Parsed};
use super::plan::{GroupOp, Op};
use super::{Field, format, limits};
use crate::config::{Autoscale, CommitStyle};
use crate::msg;
use crate::protocol::GroupId;
use crate::time::{MINUTE, SECOND};

impl Compiler {
    pub(super) fn read_policy(&mut self, group: GroupId, fields: &Fields) -> Parsed<()> {
        let mut policy = self.groups.all[group].policy;
        fields.update(Field::Slo, &mut policy.slo, |node| node.unless_blank(Node::duration))?;
        fields.update(Field::Autoscale, &mut policy.autoscale, |node| node.unless_blank(read_autoscale))?;
        if std::mem::replace(&mut self.groups.all[group].policy, policy) != policy {
            let config = &self.groups.all[group].config;
            let never_commits = matches!(config.commit, CommitStyle::Never | CommitStyle::External);
            let blind = fields.get(Field::Autoscale).filter(|_| policy.autoscale.is_some() && never_commits);
            self.warnings.extend(blind.map(|node| node.problem(msg!("error.autoscale_without_commits"))));
            self.keep_spares(group, &fields.node)?;
            self.emit(Op::Group(group, GroupOp::SetPolicy(policy)));
        }
        Ok(())
    }

    /// Names every consumer that the autoscaler may start, so that ids and later actions do not depend on what it decides.
    pub(super) fn keep_spares(&mut self, group: GroupId, node: &Node) -> Parsed<()> {
        let known = &self.groups.all[group];
        let count =
            known.policy.autoscale.map_or(0, |autoscale| autoscale.max).saturating_sub(known.members.len() as u64);
        let config = known.config.clone();
        self.make_room(node, count, &config)?;
        for _ in 0..count {
            let spare = self.add_spare(group, config.clone());
            self.groups.all[group].reserve.insert(spare);
        }
        Ok(())
    }
}

fn read_autoscale(node: &Node) -> Parsed<Autoscale> {
    let fields = node.fields_among(&[format::AUTOSCALE])?;
    let most = fields.required("max")?;
    let autoscale = Autoscale {
        lag: fields.required("lag")?.number(1..=limits::OFFSET)?,
        min: fields.read("min", |node| node.number(0..=limits::CONSUMERS))?.unwrap_or(1),
        max: most.number(1..=limits::CONSUMERS)?,
        every: fields.read("every", |node| node.duration_within(SECOND..=limits::DURATION))?.unwrap_or(30 * SECOND),
        cooldown: fields.read("cooldown", Node::duration)?.unwrap_or(5 * MINUTE),
    };
    if autoscale.max < autoscale.min {
        return Err(most.problem(msg!("error.less_than", name = "max", other = "min")));
    }
    Ok(autoscale)
}
