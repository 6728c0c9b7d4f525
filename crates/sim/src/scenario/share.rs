//! What a share group cannot be asked to do.

use super::compile::Compiler;
use super::fields::{Fields, Node, Parsed};
use super::{Action, Field, properties};
use crate::config::{Conflict, ConsumerConfig, Scope, is_group_key};
use crate::msg;
use crate::protocol::GroupId;
use std::rc::Rc;

impl Compiler {
    /// For an action of any kind, before it is read.
    pub(super) fn refuse_in_share_group(&self, action: Action, fields: &Fields) -> Parsed<()> {
        let why = match action {
            Action::Seek | Action::PauseConsumer | Action::ResumeConsumer => "error.share_has_no_position",
            Action::FailCommit | Action::DelayCommit => "error.share_has_no_offsets",
            Action::Rebalance => "error.share_has_one_protocol",
            _ => return Ok(()),
        };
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
        let (config, group_type) = (&self.groups.all[group].config, node.choice(&crate::config::GroupType::NAMES)?);
        if config.app.group_type == group_type {
            return Ok(config.clone());
        }
        let mut app = config.app.clone();
        app.convert(group_type);
        ConsumerConfig::resolve(app, &self.cluster).map(Rc::new).map_err(|Conflict(_, cause)| node.problem(cause))
    }
}
