//! The cluster's timers.

use crate::model::queue::Event;
use crate::model::{BrokerId, World};
use crate::time::{MILLISECOND, MINUTE, Micros};

/// `unclean.leader.election.interval.ms`, which Kafka keeps internal.
pub(super) const UNCLEAN_ELECTION_INTERVAL: Micros = 5 * MINUTE;

#[derive(Clone, Copy)]
pub(in crate::model) enum Chore {
    Fence(BrokerId),
    ExpireWrites,
    ExpireTransaction(super::TransactionId),
    ShrinkInSyncSets,
    RestoreLeaders,
    ElectUncleanly,
    Retention,
    Compaction,
}

impl World {
    pub(in crate::model) fn start_chores(&mut self) {
        self.net.at(self.cluster.first_retention_check, Event::Chore(Chore::Retention));
        self.repeat(Chore::Compaction);
        if self.brokers.len() > 1 {
            self.repeat(Chore::ShrinkInSyncSets);
            self.repeat(Chore::ElectUncleanly);
        }
        if self.brokers.len() > 1 && self.cluster.restores_preferred_leaders {
            self.repeat(Chore::RestoreLeaders);
        }
    }

    fn repeat(&mut self, chore: Chore) {
        let period = match chore {
            Chore::ShrinkInSyncSets => (self.cluster.replica_max_lag / 2).max(MILLISECOND),
            Chore::RestoreLeaders => self.cluster.leader_check_interval,
            Chore::ElectUncleanly => UNCLEAN_ELECTION_INTERVAL,
            Chore::Retention => self.cluster.retention_check_interval,
            Chore::Compaction => self.cluster.cleaner_interval,
            Chore::Fence(_) | Chore::ExpireWrites | Chore::ExpireTransaction(_) => return,
        };
        self.net.at(self.net.now + period, Event::Chore(chore));
    }

    pub(in crate::model) fn do_chore(&mut self, chore: Chore) {
        match chore {
            Chore::Fence(broker) => self.fence(broker),
            Chore::ExpireWrites => self.expire_writes(),
            Chore::ExpireTransaction(id) => self.expire_transaction(id),
            Chore::ShrinkInSyncSets => self.shrink_in_sync_sets(),
            Chore::RestoreLeaders => self.restore_preferred_leaders(),
            Chore::ElectUncleanly => self.live_parts().into_iter().for_each(|part| _ = self.elect_if_leaderless(part)),
            Chore::Retention => self.clean_logs(|config| config.deletes, Self::apply_retention),
            Chore::Compaction => self.clean_logs(|config| config.compacts, Self::compact),
        }
        self.repeat(chore);
    }
}
