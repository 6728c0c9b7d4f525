//! What single lines of a log say.

use crate::ids::Place;
use offsetlab_sim::config::Client;
use offsetlab_sim::time::Micros;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Writer {
    Broker,
    Consumer(Client),
}

/// Why a member is out of the group. Where two lines disagree, the later variant knows more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// Its process joined again under another id, and no line says why.
    Unlogged,
    /// It was told that it is no member, and not why.
    Dropped,
    /// It asked to leave, and gave no reason.
    Asked,
    Closed,
    /// A static member came back under its instance id.
    Replaced,
    SessionExpired,
    RebalanceTimeout,
    /// Its session ended while it was running and getting no answers.
    Unreachable,
    /// A running member's instance id was taken by another.
    Fenced,
    PollOverrun,
}

impl Reason {
    pub fn is_voluntary(self) -> bool {
        matches!(self, Self::Asked | Self::Closed | Self::Replaced)
    }

    /// Its message's.
    pub fn key(self) -> &'static str {
        match self {
            Self::Unlogged => "exit.unlogged",
            Self::Dropped => "exit.dropped",
            Self::Asked => "exit.asked",
            Self::Closed => "exit.closed",
            Self::Replaced => "exit.replaced",
            Self::SessionExpired => "exit.expired",
            Self::RebalanceTimeout => "exit.late",
            Self::Unreachable => "exit.unreachable",
            Self::Fenced => "exit.fenced",
            Self::PollOverrun => "exit.overrun",
        }
    }

    pub fn name(self) -> &'static str {
        self.key().trim_start_matches("exit.")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    /// It only names a group, a member or partitions.
    Mention,
    Arrived,
    Joined,
    /// The coordinator has begun a generation.
    Stabilized,
    /// The process has made a new consumer.
    Started,
    /// A subscription or a topic's partitions changed.
    Resubscribed,
    /// The second round of a cooperative rebalance is due.
    SecondRound,
    Assigned,
    /// It begins to read from a committed offset.
    Positioned,
    Left(Reason),
    /// The application's thread is back in the client.
    Resumed,
    /// Its commit was refused, since it is no member.
    CommitRefused,
    /// The Java client has had no answer for a session, and may yet be a member.
    SessionDoubted,
    CoordinatorLost,
    CoordinatorFound,
    CoordinatorSilent,
    /// A broker that may or may not be the coordinator.
    BrokerSilent,
    /// No broker at all answers a client, which may be a producer.
    ClusterSilent,
    /// sarama has told its handlers to return.
    SessionEnding,
    /// sarama names its member and generation only now.
    HeartbeatsStopped,
    Released,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub line: usize,
    /// Since 1970 on the log's clock. In a log without times it is the line's number.
    pub at: Micros,
    pub is_timed: bool,
    pub writer: Writer,
    pub event: Event,
    /// Lines with the same number come from one process, as far as can be told.
    pub process: usize,
    /// Compose's name for that process.
    pub service: Option<String>,
    pub group: Option<String>,
    pub client: Option<String>,
    /// Otherwise it is the client of the line before.
    pub names_client: bool,
    pub member: Option<String>,
    /// Otherwise the id was worked out from other lines.
    pub names_member: bool,
    pub is_static: bool,
    /// The coordinator begins to wait for the members here.
    pub is_preparing: bool,
    pub generation: Option<u64>,
    /// How many members the generation has.
    pub size: Option<u32>,
    pub assignor: Option<&'static str>,
    /// The timeout that the line states.
    pub limit: Option<Micros>,
    /// How long it says that something has lasted.
    pub elapsed: Option<Micros>,
    pub partitions: Vec<Place>,
    /// Of the first of those.
    pub offset: Option<u64>,
}
