//! What a share group cannot be asked to do.

use super::compile::Compiler;
use super::fields::{Fields, Node, Parsed};
use super::plan::Op;
use super::{Action, Field, Scenario, properties};
use crate::config::{Conflict, ConsumerConfig, GroupType, Scope, is_group_key};
use crate::msg;
use crate::protocol::GroupId;
use std::rc::Rc;

impl Action {
    /// The key of the reason, for one that a share group refuses.
    pub(crate) fn why_not_in_share_group(self) -> Option<&'static str> {
        match self {
            Self::Seek | Self::PauseConsumer | Self::ResumeConsumer => Some("error.share_has_no_position"),
            Self::FailCommit | Self::DelayCommit => Some("error.share_has_no_offsets"),
            Self::Rebalance => Some("error.share_has_one_protocol"),
            _ => None,
        }
    }
}

#[doc(hidden)]
impl Scenario {
    /// Of the last group to have this name.
    pub fn group_type(&self, group: &str) -> GroupType {
        let declared = self.plan().steps.iter().rev().find_map(|step| match &step.op {
            Op::AddGroup { name, config, .. } if name == group => Some(config.app.group_type),
            _ => None,
        });
        declared.unwrap_or_default()
    }
}

impl Compiler {
    /// For an action of any kind, before it is read.
    pub(super) fn refuse_in_share_group(&self, action: Action, fields: &Fields) -> Parsed<()> {
        let Some(why) = action.why_not_in_share_group() else { return Ok(()) };
        match self.groups.all[self.group(&fields.required(Field::Group)?)?].config.share {
            Some(_) => {
                Err(fields.node.problem(msg!("error.not_in_share_group", name = action.name(), why = msg!(why))))
            }
            None => Ok(()),
        }
    }

    /// The settings of one member, which have no say in those that the brokers keep for its group.
    pub(super) fn override_member(&mut self, fields: &Fields, base: Rc<ConsumerConfig>) -> Parsed<Rc<ConsumerConfig>> {
        let mut keys = Scope::Share.keys().iter().map(|key| key.name).filter(|_| base.share.is_some());
        match keys.find(|key| is_group_key(key) && properties::names(fields, key)) {
            Some(key) => {
                let conflict = Conflict(key, msg!("error.key_of_share_group", key = key));
                Err(properties::blame(fields, base.app.dialect(), conflict))
            }
            None => self.override_consumer(fields, base),
        }
    }

    /// A group's settings as a variant of another type starts from them.
    pub(super) fn retyped(&self, group: GroupId, node: &Node) -> Parsed<Rc<ConsumerConfig>> {
        let config = &self.groups.all[group].config;
        let group_type = node.choice(&GroupType::NAMES)?;
        if config.app.group_type == group_type {
            return Ok(config.clone());
        }
        let mut app = config.app.clone();
        app.convert(group_type);
        ConsumerConfig::resolve(app, &self.cluster).map(Rc::new).map_err(|Conflict(_, cause)| node.problem(cause))
    }
}
