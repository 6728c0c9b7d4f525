//! `poll()`, and the deadline that hangs on it.

use super::client::Driver;
use super::standing::Gate;
use super::task::Thread;
use super::{Activity, Consumer, Context, Purpose, Standing};
use crate::model::facts::{Chunk, ConsumerFact, Fact, Reason};
use crate::model::net::ConsumerTimer;
use crate::protocol::{GroupProtocol, PartId};

impl Consumer {
    #[inline]
    pub(super) fn poll_if_waiting(&mut self, cx: &mut Context) {
        let process = &self.process;
        let is_bootstrapping = || process.connection.is_opening() || process.metadata.is_awaited();
        match process.main.activity {
            Activity::Polling => self.poll(cx),
            Activity::Connecting if self.is_running() && !is_bootstrapping() => self.poll(cx),
            _ if self.has_claims() => self.feed_claims(cx),
            _ if self.library().driver() == Driver::Background => self.rejoin_in_background(cx),
            _ => {}
        }
    }

    /// After whatever else is under way in this instant.
    pub(super) fn poll_soon(&self, cx: &mut Context) {
        self.wake_at(cx.now(), ConsumerTimer::Poll, cx);
    }

    /// One pass through `poll()`. With nothing to return it stays inside, and the next event calls this again.
    pub(super) fn poll(&mut self, cx: &mut Context) {
        self.process.main.activity = Activity::Polling;
        if self.has_claims() && !self.tend_session(cx) {
            return self.feed_claims(cx);
        }
        if self.process.closing {
            return self.close(cx);
        }
        if !self.process.failed_async.is_empty() {
            self.run_commit_callbacks(cx);
        }
        let may_go_on = match self.config.protocol {
            _ if self.config.app.is_standalone() => self.tend_standalone(cx),
            GroupProtocol::Classic => self.tend_classic(cx),
            GroupProtocol::Consumer => self.tend_consumer_group(cx),
            GroupProtocol::Share => return self.poll_share(cx),
        };
        if !may_go_on && !self.has_claims() {
            return;
        }
        self.auto_commit_if_due(cx);
        if self.process.lacks_positions {
            self.find_positions(cx);
            if self.process.closing {
                return;
            }
        }
        if self.has_claims() {
            return self.feed_claims(cx);
        }
        self.collect(cx);
        self.send_fetches(cx);
        if !self.process.main.batch.is_empty() {
            self.leave_poll(cx);
        }
    }

    /// Drains one partition's fetched records before the next's, up to `max.poll.records`.
    fn collect(&mut self, cx: &mut Context) {
        let mut room = self.config.max_poll_records;
        while room > 0 {
            let process = &mut self.process;
            let is_leaving = |part| {
                process.before_rejoin == Gate::Waiting && process.offered.as_ref().is_some_and(|o| !o.contains(part))
            };
            let Some((place, &part)) = process.buffered.iter().enumerate().find(|(_, part)| !is_leaving(part)) else {
                break;
            };
            if let Some(chunk) = self.hand_over(part, room, cx) {
                room -= chunk.offsets.end - chunk.offsets.start;
                self.process.main.batch.push_back(chunk);
            }
            if self.process.holding(part).is_some_and(|holding| holding.unread() == 0) {
                self.process.buffered.remove(place);
            }
        }
    }

    /// The next fetched records that an application sees, up to `room` of them.
    #[inline]
    pub(super) fn hand_over(&mut self, part: PartId, room: u64, cx: &mut Context) -> Option<Chunk> {
        let library = self.library();
        let holding = self.process.holdings.of_mut(part).expect("only what it holds is buffered");
        let unread = holding.position.filter(|&position| position < holding.fetched)?..holding.fetched;
        let mut offsets = cx.records.next_readable(part, unread, self.config.isolation);
        offsets.end = offsets.end.min(offsets.start + room);
        holding.position = Some(offsets.end);
        if self.config.stores_on_delivery && (!offsets.is_empty() || library.stores_unseen_offsets()) {
            holding.marked = Some(offsets.end);
        }
        holding.handed_at = Some(cx.now());
        let chunk = (!offsets.is_empty()).then_some(Chunk { part, offsets, epoch: holding.epoch, dead: false })?;
        cx.out.note_routine(|| Fact::Handed(self.id, chunk.clone()));
        Some(chunk)
    }

    pub(super) fn leave_poll(&mut self, cx: &mut Context) {
        self.process.main.activity = Activity::Working;
        self.process.left_poll_at = cx.now();
        self.watch_poll_deadline(cx);
        self.begin_batch(Thread::Main, cx);
    }

    /// Keeps one timer, which looks again later if there has been a poll meanwhile.
    pub(super) fn watch_poll_deadline(&mut self, cx: &mut Context) {
        let deadline = (self.process.left_poll_at + self.config.max_poll_interval).max(cx.now());
        if self.process.poll_checked_at.is_none_or(|at| deadline < at) && self.library().watches_polls() {
            self.process.poll_checked_at = Some(deadline);
            self.wake_at(deadline, ConsumerTimer::PollDeadline, cx);
        }
    }

    pub(super) fn on_poll_deadline(&mut self, cx: &mut Context) {
        let process = &mut self.process;
        let is_due = process.poll_checked_at.take_if(|at| *at <= cx.now()).is_some();
        let is_inside =
            matches!(process.main.activity, Activity::Polling | Activity::Committing(Purpose::Revoke | Purpose::Close));
        if !is_due || is_inside || process.believed_member().is_none() {
            return;
        }
        let interval = self.config.max_poll_interval;
        let is_classic = self.config.is_classic();
        if cx.now() < process.left_poll_at + interval {
            return self.watch_poll_deadline(cx);
        }
        // While a JoinGroup is out, the heartbeat thread that would notice is stopped.
        if process.standing == Standing::Joining && is_classic && self.library().driver() == Driver::Poll {
            return;
        }
        self.note(ConsumerFact::PollOverdue(interval), cx);
        if !is_classic || self.terms.instance_id.is_none() {
            self.leave(cx);
        }
        if self.shares() {
            self.drop_out(Reason::PollOverdue, cx);
        } else {
            self.drop_out_and_forget_id(Reason::PollOverdue, cx);
        }
    }
}
