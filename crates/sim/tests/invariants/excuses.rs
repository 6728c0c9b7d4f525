//! The reasons for which a schedule is let off a check. They are counted, so that no check goes unused unnoticed.

use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    /// A deleted topic's records cannot be counted one by one, and sarama cannot join while it names the topic.
    TopicRemoved,
    /// A record's story was cut short, and may lack its ending.
    LongStory,
    /// Kafka upgrades a group by its last assignment, which a classic member may not have caught up with.
    JustUpgraded,
    /// Kafka hands a returning static member its old partitions, whatever has been added to its topics meanwhile.
    StaticMemberReturned,
    /// So it does when the return of a static member upgrades a group that had not finished rebalancing.
    UpgradedLast,
    /// A downgraded group is stored as Stable, so a new coordinator knows nothing of the rebalance that was to follow.
    DowngradeForgotten,
    /// A KIP-848 group answers a replaced classic member's commit with UNKNOWN_MEMBER_ID, which fences nobody. Two
    /// processes with one instance id then take turns until a heartbeat comes before a commit.
    TwinsTakeTurns,
    /// An expelled KIP-848 member retries a commit without its epoch, and an empty group takes that from anybody.
    EmptyGroupRewound,
}

pub type Excuses = BTreeSet<Excuse>;
