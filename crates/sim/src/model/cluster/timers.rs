//! The cluster's timers.

use super::{Cluster, set_timer};
use crate::model::net::{ClusterTimer, Outbox};
use crate::time::{MILLISECOND, MINUTE, Micros};

/// `unclean.leader.election.interval.ms`, which Kafka keeps internal.
pub(super) const UNCLEAN_ELECTION_INTERVAL: Micros = 5 * MINUTE;

impl Cluster {
    pub(super) fn start_timers(&self, out: &mut Outbox) {
        set_timer(self.config.first_retention_check, ClusterTimer::Retention, out);
        self.repeat(ClusterTimer::Compaction, out);
        if self.brokers.len() > 1 {
            self.repeat(ClusterTimer::ShrinkInSyncSets, out);
            self.repeat(ClusterTimer::ElectUncleanly, out);
        }
        if self.brokers.len() > 1 && self.config.restores_preferred_leaders {
            self.repeat(ClusterTimer::RestoreLeaders, out);
        }
    }

    fn repeat(&self, timer: ClusterTimer, out: &mut Outbox) {
        let period = match timer {
            ClusterTimer::ShrinkInSyncSets => (self.config.replica_max_lag / 2).max(MILLISECOND),
            ClusterTimer::RestoreLeaders => self.config.leader_check_interval,
            ClusterTimer::ElectUncleanly => UNCLEAN_ELECTION_INTERVAL,
            ClusterTimer::Retention => self.config.retention_check_interval,
            ClusterTimer::Compaction => self.config.cleaner_interval,
            ClusterTimer::Fence(_)
            | ClusterTimer::ExpireWrites
            | ClusterTimer::ExpireTransaction(_)
            | ClusterTimer::ExpireFetch(_)
            | ClusterTimer::ExpireShareFetches(_)
            | ClusterTimer::ExpireLocks(..)
            | ClusterTimer::ShareStateStored(..)
            | ClusterTimer::Replication(..) => return,
        };
        set_timer(out.now + period, timer, out);
    }

    pub(super) fn on_timer(&mut self, timer: ClusterTimer, out: &mut Outbox) {
        match timer {
            ClusterTimer::Replication(fetcher, leg) => return self.on_leg(fetcher, leg, out),
            ClusterTimer::ExpireFetch(session) => self.expire_fetch(session, out),
            ClusterTimer::ExpireShareFetches(group) => self.expire_share_fetches(group, out),
            ClusterTimer::ExpireLocks(group, part) => self.expire_locks(group, part, out),
            ClusterTimer::ShareStateStored(group, part) => self.on_share_state_stored(group, part, out),
            ClusterTimer::Fence(broker) => self.fence(broker, out),
            ClusterTimer::ExpireWrites => self.expire_writes(out),
            ClusterTimer::ExpireTransaction(id) => self.expire_transaction(id, out),
            ClusterTimer::ShrinkInSyncSets => self.shrink_in_sync_sets(out),
            ClusterTimer::RestoreLeaders => self.restore_preferred_leaders(out),
            ClusterTimer::ElectUncleanly => {
                self.live_parts().into_iter().for_each(|part| _ = self.elect_if_leaderless(part, out))
            }
            ClusterTimer::Retention => self.clean_logs(|config| config.deletes, Self::apply_retention, out),
            ClusterTimer::Compaction => self.clean_logs(|config| config.compacts, Self::compact, out),
        }
        self.repeat(timer, out);
    }
}
