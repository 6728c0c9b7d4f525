//! The actions that the page's controls take. Each is written as the scenario format writes a timeline entry.

use offsetlab_sim::view::{Offset, PartId};
use serde::Serialize;
use serde_json::Value;

/// A whole group, one of its consumers, or something that only has a name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Address {
    Group { group: String },
    Consumer { group: String, name: String },
    Named { name: String },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    #[serde(skip)]
    pub part: PartId,
    pub topic: String,
    pub partition: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<Offset>,
}

/// A form adds the fields that it asks for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    AddTopic {},
    AddPartitions {
        topic: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        total: Option<usize>,
    },
    RemoveTopic(Address),

    AddProducer {},
    ConfigureProducer {
        name: String,
        rate: f64,
    },
    Produce {
        producer: String,
    },
    #[serde(rename = "produce")]
    Burst {
        producer: String,
    },
    #[serde(rename = "produce")]
    Tombstone {
        producer: String,
        tombstone: bool,
    },
    DropAck {
        producer: String,
    },
    AbortTransaction {
        producer: String,
    },
    CrashProducer(Address),
    StartProducer(Address),
    RemoveProducer(Address),

    AddGroup {},
    Rebalance(Address),
    RollingRestart(Address),
    ResetOffsets(Address),
    Seek(Address),
    RemoveGroup(Address),

    AddConsumer(Address),
    StopConsumer(Address),
    CrashConsumer(Address),
    StartConsumer(Address),
    FreezeConsumer(Address),
    RemoveConsumer(Address),
    FailCommit(Address),
    DelayCommit(Address),

    Poison {
        #[serde(flatten)]
        record: Record,
        fails: bool,
    },
    #[serde(rename = "poison")]
    SlowRecord(Record),

    StopBroker {
        id: usize,
    },
    CrashBroker {
        id: usize,
    },
    StartBroker {
        id: usize,
    },
    SlowBroker {
        id: usize,
        by: &'static str,
    },
}

impl Address {
    /// Of whatever `Run::settings` has described.
    pub fn of(settings: &Value) -> Self {
        let text = |field: &str| settings[field].as_str().map(String::from);
        match (text("group"), text("name")) {
            (Some(group), Some(name)) => Self::Consumer { group, name },
            (Some(group), None) => Self::Group { group },
            (None, name) => Self::Named { name: name.unwrap_or_default() },
        }
    }
}

impl Action {
    pub fn to_entry(&self) -> Value {
        serde_json::to_value(self).expect("an action is plain data")
    }
}
