//! A share consumer's place in its group. There is no listener to call, so none of it waits for `poll()`.

use crate::model::consumer::{Consumer, Context, Standing};
use crate::model::facts::Reason;
use crate::protocol::{ErrorCode, Membership, PartId};

impl Consumer {
    /// Joins, unless it is in the group or on its way there.
    pub(super) fn tend_share_group(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.process.lost) {
            self.adopt_shares(&[], Reason::Evicted, cx);
        }
        if let Some(seat) = self.process.offered.take() {
            self.adopt_shares(&seat, Reason::Revoked, cx);
        }
        if self.process.standing == Standing::Outside {
            self.process.standing = Standing::Joining;
            self.process.generation = Membership::JOIN;
            self.send_consumer_group_heartbeat(cx);
        }
    }

    pub(in crate::model::consumer) fn on_share_group_answer(&mut self, epoch: i32, parts: &[PartId], cx: &mut Context) {
        let process = &mut self.process;
        // It has left since it asked.
        if process.standing == Standing::Outside {
            return;
        }
        let is_first = std::mem::replace(&mut process.standing, Standing::Member) == Standing::Joining;
        process.awaits_heartbeat = false;
        process.generation = epoch;
        process.failures = 0;
        let is_news = is_first || process.parts() != parts;
        if is_news {
            self.adopt_shares(parts, Reason::Revoked, cx);
            self.shift_heartbeats(self.config.heartbeat_interval, cx);
        }
        if is_news || self.process.must_rejoin {
            self.send_consumer_group_heartbeat(cx);
        }
    }

    pub(in crate::model::consumer) fn on_share_group_error(&mut self, error: ErrorCode, cx: &mut Context) {
        if self.process.standing != Standing::Outside {
            self.on_consumer_group_error(error, cx);
            if self.process.failure.is_none() {
                self.tend_share_group(cx);
            }
        }
    }

    /// The records that it holds of a partition that it gives up stay its own to finish.
    fn adopt_shares(&mut self, parts: &[PartId], why: Reason, cx: &mut Context) {
        let mut leaving = self.process.parts();
        leaving.retain(|part| parts.binary_search(part).is_err());
        self.give_up(&leaving, None, why, cx);
        self.take(parts, cx);
        self.process.held_generation = self.process.generation;
        self.process.share.turns = parts.iter().copied().collect();
    }
}
