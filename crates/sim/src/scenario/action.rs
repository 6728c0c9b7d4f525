//! What a timeline entry can do, and the fields that each action takes.

use super::fields::{Node, Parsed};
use super::format::{CONSUMER, Field, FieldList, GROUP, POLICY, PRODUCER, TOPIC};
use crate::msg;
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    AddConsumer,
    StopConsumer,
    CrashConsumer,
    StartConsumer,
    RemoveConsumer,
    FreezeConsumer,
    Disconnect,
    PauseConsumer,
    ResumeConsumer,
    ConfigureConsumer,
    Rebalance,
    RollingRestart,
    Outage,
    ConfigureGroup,
    ResetOffsets,
    Seek,
    FailCommit,
    DelayCommit,
    AddGroup,
    RemoveGroup,
    Produce,
    ConfigureProducer,
    DropAck,
    AbortTransaction,
    CrashProducer,
    StartProducer,
    AddProducer,
    RemoveProducer,
    Poison,
    AddPartitions,
    ConfigureTopic,
    AddTopic,
    RemoveTopic,
    StopBroker,
    CrashBroker,
    StartBroker,
    SlowBroker,
    Expect,
}

impl Action {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// As a scenario spells it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn fields(self) -> &'static [FieldList] {
        use Field::*;
        const NAME: FieldList = &[Name];
        const ONE_CONSUMER: FieldList = &[Group, Name];
        const OFFSET_TARGET: FieldList = &[Group, Topic, Partition, To, ShiftBy, ByDuration];

        match self {
            Self::AddConsumer => &[ONE_CONSUMER, &[Count], CONSUMER],
            Self::StopConsumer | Self::CrashConsumer | Self::StartConsumer | Self::RemoveConsumer => &[ONE_CONSUMER],
            Self::FreezeConsumer => &[ONE_CONSUMER, &[For]],
            Self::Disconnect => &[ONE_CONSUMER, &[For, From]],
            Self::PauseConsumer | Self::ResumeConsumer => &[ONE_CONSUMER, &[Topic, Partition]],
            Self::ConfigureConsumer => &[ONE_CONSUMER, CONSUMER],
            Self::Rebalance => &[&[Group]],
            Self::RollingRestart => &[&[Group, Every, Downtime, Surge, Startup, Overlap, Grace], CONSUMER],
            Self::Outage => &[&[Group, For]],
            Self::ConfigureGroup => &[&[Group], POLICY, CONSUMER],
            Self::ResetOffsets | Self::Seek => &[OFFSET_TARGET],
            Self::FailCommit => &[ONE_CONSUMER, &[Count, After]],
            Self::DelayCommit => &[ONE_CONSUMER, &[Count, By]],
            Self::AddGroup => &[GROUP, POLICY, CONSUMER],
            Self::RemoveGroup
            | Self::CrashProducer
            | Self::StartProducer
            | Self::RemoveProducer
            | Self::RemoveTopic => &[NAME],
            Self::Produce => &[&[Producer, Count, Key, Partition, Tombstone]],
            Self::ConfigureProducer => &[&[Name, Producer], PRODUCER],
            Self::DropAck => &[&[Producer, Count]],
            Self::AbortTransaction => &[&[Producer]],
            Self::AddProducer => &[NAME, PRODUCER],
            Self::Poison => &[&[Topic, Partition, Offset, Fails, ProcessTime]],
            Self::AddPartitions => &[&[Topic, Total]],
            Self::ConfigureTopic => &[&[Name, Topic, Config]],
            Self::AddTopic => &[TOPIC],
            Self::StopBroker | Self::CrashBroker | Self::StartBroker => &[&[Id]],
            Self::SlowBroker => &[&[Id, By]],
            Self::Expect => &[&[TimeMs, Topics, Producers, Groups]],
        }
    }

    pub(super) fn names() -> Vec<&'static str> {
        Self::ALL.iter().map(|action| action.name()).collect()
    }

    /// The one action in a table whose keys are known to be spelt rightly, and the table of its fields.
    pub(super) fn read<'a>(table: &Node<'a>) -> Parsed<(Self, Node<'a>)> {
        let named = |(name, body)| Some((*Self::ALL.iter().find(|action| action.name() == name)?, body));
        let actions: Vec<_> = table.entries()?.into_iter().filter_map(named).collect();
        match &actions[..] {
            [only] => Ok(only.clone()),
            _ => Err(table.problem(msg!("error.one_action", count = actions.len()))),
        }
    }
}
