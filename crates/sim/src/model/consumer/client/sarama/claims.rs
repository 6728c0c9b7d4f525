//! `ConsumeClaim`: a goroutine for each partition, which takes one record at a time from its channel.

use super::Session;
use crate::config::CommitStyle;
use crate::model::consumer::goroutine::Channel;
use crate::model::consumer::holdings::Holding;
use crate::model::consumer::task::Thread;
use crate::model::consumer::{Activity, Consumer, Context};
use crate::model::facts::ReadFact;
use crate::protocol::PartId;

impl Holding {
    /// Whether the client may fetch ahead of the goroutine.
    pub(in crate::model::consumer) fn has_room(&self, buffer: u64) -> bool {
        self.goroutine.as_ref().is_none_or(|goroutine| match goroutine.channel {
            Channel::Open => self.unread() <= buffer,
            Channel::Emptying => self.unread() == 0,
            Channel::Closed => false,
        })
    }

    /// Says whether an answer that breaks with what was fetched before has to be asked for again later.
    pub(in crate::model::consumer) fn puts_off_answer(&mut self) -> bool {
        let has_unread = self.unread() > 0;
        if let Some(goroutine) = &mut self.goroutine {
            goroutine.channel = if has_unread { Channel::Emptying } else { Channel::Open };
        }
        has_unread
    }
}

impl Consumer {
    /// Wakes the goroutines for which something has come.
    pub(in crate::model::consumer) fn feed_claims(&mut self, cx: &mut Context) {
        while !self.is_producer_taken()
            && let Some(part) = self.process.buffered.pop_front()
        {
            if self.process.task(Thread::Claim(part)).activity == Activity::Polling {
                self.next_message(part, cx);
            }
        }
        self.send_fetches(cx);
    }

    /// The goroutines share one transactional producer, so they take turns.
    fn is_producer_taken(&self) -> bool {
        self.config.commit == CommitStyle::Transactional && !self.process.writers.is_empty()
    }

    pub(in crate::model::consumer) fn after_message(&mut self, part: PartId, cx: &mut Context) {
        self.process.writers.retain(|&writer| writer != Thread::Claim(part));
        self.process.task(Thread::Claim(part)).activity = Activity::Polling;
        // It queues for the shared producer. With worker threads a record takes no time, and this would not return.
        if self.config.commit == CommitStyle::Transactional || self.config.app.workers > 0 {
            self.process.buffered.push_back(part);
            return self.poll_soon(cx);
        }
        self.next_message(part, cx);
        let buffer = self.config.channel_buffer;
        if self.process.holding(part).is_some_and(|holding| !holding.in_fetch && holding.has_room(buffer)) {
            self.send_fetches(cx);
        }
    }

    fn next_message(&mut self, part: PartId, cx: &mut Context) {
        let thread = Thread::Claim(part);
        let room = if self.config.app.workers > 0 { u64::from(u32::MAX) } else { 1 };
        let Some(message) = self.hand_over(part, room, cx) else {
            if self.process.goroutine(part).is_some_and(|goroutine| goroutine.is_closed()) {
                self.return_from_claim(part, cx);
            }
            return;
        };
        if self.config.commit == CommitStyle::Transactional {
            self.process.writers.push_back(thread);
        }
        self.process.task(thread).batch.push_back(message);
        self.begin_batch(thread, cx);
    }

    fn return_from_claim(&mut self, part: PartId, cx: &mut Context) {
        self.process.task(Thread::Claim(part)).activity = Activity::Returned;
        // The count of tries was the goroutine's own variable.
        self.process.failed.retain(|&(failed, _), _| failed != part);
        self.report(ReadFact::Released { parts: vec![part], reason: self.reason_for_release() }, cx);
        self.poll_soon(cx);
    }

    /// Nothing tells a handler that its claim alone is revoked, except that the channel closes.
    fn sees_the_end(&self) -> bool {
        self.process.session != Session::Open && !self.config.app.ignores_session_end
    }

    /// A goroutine that waits for a record's next try returns when its session ends, and leaves the record.
    pub(in crate::model::consumer) fn interrupt_sleep(&mut self, part: PartId, cx: &mut Context) {
        let thread = Thread::Claim(part);
        let sees_the_end = self.sees_the_end();
        let task = self.process.task(thread);
        if sees_the_end && matches!(task.activity, Activity::BackingOff(_)) {
            let record = task.batch.pop_front().expect("it sleeps on a record");
            self.report_dropped(&record, self.reason_for_release(), cx);
            self.process.writers.retain(|&writer| writer != thread);
            self.return_from_claim(part, cx);
        }
    }

    /// Closes these claims' channels. False until their goroutines have returned, and the fetches for them too.
    pub(in crate::model::consumer) fn close_claims(&mut self, parts: &[PartId], cx: &mut Context) -> bool {
        let kept = if self.sees_the_end() { 0 } else { self.config.channel_buffer };
        for &part in parts {
            let Some(holding) = self.process.holding(part) else { continue };
            if let Some(leader) = holding.leader.filter(|_| holding.in_fetch) {
                self.await_fetch(leader, cx);
            }
            self.stop_fetching(part, kept);
            let goroutine = self.process.goroutine(part).expect("every claim has one");
            if std::mem::replace(&mut goroutine.channel, Channel::Closed) != Channel::Closed {
                self.process.buffered.push_back(part);
            }
            self.interrupt_sleep(part, cx);
        }
        self.feed_claims(cx);
        self.process.closing_claims().next().is_none() && !self.process.sessions.is_awaited()
    }
}
