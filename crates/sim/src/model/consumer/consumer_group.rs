//! A member's side of KIP-848. Heartbeats carry everything; only the callbacks wait for `poll()`.

use super::standing::Gate;
use super::{Consumer, Context, Standing};
use crate::model::facts::{Exception, Reason};
use crate::protocol::{ErrorCode, Membership, PartId, Request};

impl Consumer {
    /// Whether `poll()` may go on to hand over records.
    #[inline]
    pub(super) fn tend_consumer_group(&mut self, cx: &mut Context) -> bool {
        if self.process.lost {
            self.lose_everything(cx);
        }
        if self.process.standing == Standing::Outside {
            self.process.standing = Standing::Joining;
            self.process.generation = Membership::JOIN;
            self.send_consumer_group_heartbeat(cx);
        }
        if self.process.offered.is_none() || !self.auto_commit_before_rejoining(cx) {
            return true;
        }
        if self.adopt_offer(cx).is_none() {
            return false;
        }
        self.process.before_rejoin = Gate::Untried;
        self.restart_auto_commit(cx);
        self.shift_heartbeats(self.config.heartbeat_interval, cx);
        // The acknowledgement does not wait for the interval.
        self.send_consumer_group_heartbeat(cx);
        true
    }

    pub(super) fn send_consumer_group_heartbeat(&mut self, cx: &mut Context) {
        if self.process.standing == Standing::Outside {
            return;
        }
        // One at a time: the next goes when this one is answered.
        self.process.must_rejoin = std::mem::replace(&mut self.process.awaits_heartbeat, true);
        if !self.process.must_rejoin {
            self.draw_member_id();
            let request = self.epoch_heartbeat(self.membership());
            self.ask_coordinator(request, None, cx);
            let next = self.next_heartbeat(cx);
            self.schedule_heartbeat(next, cx);
        }
    }

    /// A share consumer joins, stays and leaves in the same way, under another name.
    pub(super) fn epoch_heartbeat(&self, from: Membership) -> Request {
        let subscription = self.subscription();
        match self.shares() {
            true => Request::ShareGroupHeartbeat { from, subscription },
            false => Request::ConsumerGroupHeartbeat { from, subscription },
        }
    }

    pub(super) fn on_consumer_group_answer(&mut self, epoch: i32, parts: &[PartId], cx: &mut Context) {
        let process = &mut self.process;
        let is_first = std::mem::replace(&mut process.standing, Standing::Member) == Standing::Joining;
        process.awaits_heartbeat = false;
        process.generation = epoch;
        process.failures = 0;
        let differs = !process.holdings.iter().map(|holding| &holding.part).eq(parts);
        if is_first || differs || process.offered.is_some() {
            process.offered = Some(parts.to_vec());
        }
        if process.must_rejoin {
            self.send_consumer_group_heartbeat(cx);
        }
    }

    pub(super) fn on_consumer_group_error(&mut self, error: ErrorCode, cx: &mut Context) {
        self.process.awaits_heartbeat = false;
        match error {
            _ if error.is_retriable() => {
                let at = self.back_off(cx);
                self.schedule_heartbeat(at, cx);
            }
            ErrorCode::GroupMaxSizeReached => {
                self.drop_out_and_forget_id(Reason::Evicted, cx);
                self.fail(Exception::GroupMaxSizeReached, Reason::GroupFull, cx);
            }
            ErrorCode::UnreleasedInstanceId => {
                self.drop_out_and_forget_id(Reason::Evicted, cx);
                self.fail(Exception::UnreleasedInstanceId, Reason::InstanceInUse, cx);
            }
            _ => self.drop_out(Reason::Evicted, cx),
        }
    }
}
