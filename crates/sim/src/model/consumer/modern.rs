//! A member's side of KIP-848. Heartbeats carry everything; only the callbacks wait for `poll()`.

use super::asking::*;
use super::{Consumer, Gate, Standing};
use crate::model::{ConsumerId, PartId, World};

impl World {
    /// Whether `poll()` may go on to hand over records.
    pub(super) fn tend_modern(&mut self, id: ConsumerId) -> bool {
        if self.consumers[id].process.lost {
            self.lose_everything(id);
        }
        let process = &mut self.consumers[id].process;
        if process.standing == Standing::Outside {
            (process.standing, process.generation) = (Standing::Joining, 0);
            self.heartbeat_now(id);
        }
        if self.consumers[id].process.offered.is_none() || !self.auto_commit_before_rejoining(id) {
            return true;
        }
        if self.adopt_offer(id).is_none() {
            return false;
        }
        self.consumers[id].process.before_rejoin = Gate::Untried;
        self.schedule_auto_commit(id);
        // The acknowledgement does not wait for the interval.
        self.heartbeat_now(id);
        true
    }

    pub(super) fn heartbeat_now(&mut self, id: ConsumerId) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        if process.standing == Standing::Outside {
            return;
        }
        // One at a time: the next goes when this one is answered.
        if std::mem::replace(&mut process.awaits_heartbeat, true) {
            process.must_rejoin = true;
            return;
        }
        process.must_rejoin = false;
        let next = self.net.now + config.heartbeat_interval;
        let subscription = self.subscription(id);
        self.ask(id, Request::ConsumerGroupHeartbeat { from: self.from(id), subscription });
        self.schedule_heartbeat(id, next);
    }

    pub(super) fn on_reconcile_reply(&mut self, id: ConsumerId, outcome: Result<(i32, Vec<PartId>), ErrorCode>) {
        let process = &mut self.consumers[id].process;
        process.awaits_heartbeat = false;
        match outcome {
            Ok((epoch, parts)) => {
                let is_first = std::mem::replace(&mut process.standing, Standing::Member) == Standing::Joining;
                (process.generation, process.heard_at, process.failures) = (epoch, self.net.now, 0);
                let differs = !process.holdings.iter().map(|holding| holding.part).eq(parts.iter().copied());
                if is_first || differs || process.offered.is_some() {
                    process.offered = Some(parts);
                }
                if process.must_rejoin {
                    self.heartbeat_now(id);
                }
            }
            Err(UNAVAILABLE) => {
                let at = self.back_off(id);
                self.schedule_heartbeat(id, at);
            }
            Err(ErrorCode::UnreleasedInstanceId) => {
                self.drop_out(id, true, Reason::Evicted);
                self.fail(id, "UnreleasedInstanceIdException", Reason::InstanceInUse);
            }
            Err(_) => self.drop_out(id, false, Reason::Evicted),
        }
    }
}
