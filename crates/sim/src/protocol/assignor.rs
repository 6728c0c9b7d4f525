//! The assignors that members and coordinators can name. `assign` runs them.

use crate::spelling::position;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assignor {
    Range,
    RoundRobin,
    /// What `roundrobin` means when a sarama member leads.
    SaramaRoundRobin,
    Sticky,
    CooperativeSticky,
    /// What `sticky` means when a sarama member leads.
    SaramaSticky,
    /// What `cooperative-sticky` means when a sarama member leads.
    SaramaCooperativeSticky,
    /// What `cooperative-sticky` means when a librdkafka member leads.
    LibrdkafkaCooperativeSticky,
    Uniform,
    ServerRange,
    /// The assignor of share groups, and the only one that gives a partition to several members.
    Simple,
}

impl Assignor {
    pub const CLIENT_SIDE: [Self; 4] = [Self::Range, Self::RoundRobin, Self::Sticky, Self::CooperativeSticky];

    /// The name on the wire.
    pub fn name(self) -> &'static str {
        match self {
            Self::Range | Self::ServerRange => "range",
            Self::RoundRobin | Self::SaramaRoundRobin => "roundrobin",
            Self::Sticky | Self::SaramaSticky => "sticky",
            Self::CooperativeSticky | Self::SaramaCooperativeSticky | Self::LibrdkafkaCooperativeSticky => {
                "cooperative-sticky"
            }
            Self::Uniform => "uniform",
            Self::Simple => "simple",
        }
    }

    /// Whether it runs in the coordinator, as under KIP-848.
    pub fn is_server_side(self) -> bool {
        matches!(self, Self::Uniform | Self::ServerRange | Self::Simple)
    }

    /// Whether it gives a partition that changes owner to nobody until a second round.
    pub(crate) fn is_cooperative(self) -> bool {
        matches!(self, Self::CooperativeSticky | Self::SaramaCooperativeSticky | Self::LibrdkafkaCooperativeSticky)
    }

    /// Whether the real one can answer the same group differently each time. The model gives one of its answers.
    pub fn varies(self) -> bool {
        matches!(self, Self::SaramaSticky | Self::SaramaCooperativeSticky)
    }

    /// A client-side assignor, from its name, its label on the page or its Java class.
    pub fn parse(text: &str) -> Option<Self> {
        let class = text.strip_prefix("org.apache.kafka.clients.consumer.").unwrap_or(text);
        let classes = ["RangeAssignor", "RoundRobinAssignor", "StickyAssignor", "CooperativeStickyAssignor"];
        let place = position(text, &Self::CLIENT_SIDE.map(Self::name)).or_else(|| position(class, &classes))?;
        Some(Self::CLIENT_SIDE[place])
    }
}
