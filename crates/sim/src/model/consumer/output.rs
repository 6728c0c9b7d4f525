//! What the application writes through a producer of its own: results in transactions, and dead letters.

use super::standing::Gate;
use super::task::Thread;
use super::{Activity, Consumer, Context};
use crate::config::CommitStyle;
use crate::model::facts::{Chunk, ConsumerFact, Exception, Positioning, ReadFact, Reason};
use crate::model::net::{ConsumerNotice, Notice, ProducerNotice};
use crate::protocol::TopicId;

impl Consumer {
    fn tell_output(&self, notice: ProducerNotice, cx: &mut Context) {
        cx.out.notify(Notice::Producer(self.id, notice));
    }

    pub(super) fn start_output(&self, cx: &mut Context) {
        let is_transactional = self.config.commit == CommitStyle::Transactional;
        self.tell_output(ProducerNotice::Start { is_transactional }, cx);
    }

    /// One record, with the key of the one that it comes from.
    pub(super) fn write(&self, topic: TopicId, source: &Chunk, cx: &mut Context) {
        self.tell_output(ProducerNotice::Send(topic, cx.records.key_of(source.part, source.offsets.start)), cx);
    }

    pub(super) fn write_dead_letter(&self, record: &Chunk, cx: &mut Context) {
        let Some(topic) = cx.records.dead_letter_topic(record.part) else {
            return cx.out.notify(Notice::Consumer(self.id, ConsumerNotice::Written { succeeded: false }));
        };
        self.start_output(cx);
        self.write(topic, record, cx);
    }

    /// The record is at the head of the thread's batch.
    pub(super) fn await_dead_letter(&mut self, thread: Thread, cx: &mut Context) {
        self.process.task(thread).activity = Activity::Writing;
        self.process.writers.push_back(thread);
        if self.process.writers.front() == Some(&thread) {
            self.write_next_dead_letter(cx);
        }
    }

    fn write_next_dead_letter(&mut self, cx: &mut Context) {
        if let Some(&thread) = self.process.writers.front()
            && let Some(record) = self.process.task(thread).batch.front().cloned()
        {
            self.write_dead_letter(&record, cx);
        }
    }

    pub(super) fn end_transaction(&mut self, thread: Thread, commit: bool, cx: &mut Context) {
        self.process.task(thread).activity = Activity::Writing;
        // A goroutine has had the producer since it took its record.
        if thread == Thread::Main {
            self.process.writers.push_back(thread);
        }
        if commit {
            self.report(ReadFact::Staged(self.process.uncommitted_work.clone()), cx);
        }
        self.tell_output(ProducerNotice::EndTransaction { commit }, cx);
    }

    pub(super) fn on_output_notice(&mut self, notice: ConsumerNotice, cx: &mut Context) {
        match notice {
            ConsumerNotice::Written { succeeded } => self.on_written(succeeded, cx),
            ConsumerNotice::Transaction(producer) => self.process.transaction = producer,
            ConsumerNotice::Fenced => {
                self.process.transaction = None;
                self.process.before_close = Gate::Passed;
                self.fail(Exception::ProducerFenced, Reason::Replaced, cx);
                self.on_written(false, cx);
            }
        }
    }

    fn on_written(&mut self, succeeded: bool, cx: &mut Context) {
        // Worker threads do not wait for their dead letters.
        let writer = self.process.writers.front().copied();
        let Some(thread) = writer.filter(|&thread| self.process.task(thread).activity == Activity::Writing) else {
            return;
        };
        self.process.writers.pop_front();
        self.write_next_dead_letter(cx);
        let work = std::mem::take(&mut self.process.uncommitted_work);
        match self.process.task(thread).batch.pop_front() {
            Some(record) if succeeded => {
                self.credit_now(&record, cx);
                self.after_giving_up(cx);
                self.after_record(thread, &record, cx);
            }
            Some(record) => self.try_again_later(thread, record, cx),
            None if succeeded => self.carry_on(thread, cx),
            None => {
                // An abort does not move the consumer; the application seeks back itself.
                self.note(ConsumerFact::WorkAborted, cx);
                for chunk in work.iter().rev() {
                    self.report_dropped(chunk, Reason::Aborted, cx);
                    self.set_position(chunk.start(), Positioning::Moved(Reason::Aborted), cx);
                }
                self.carry_on(thread, cx);
            }
        }
    }
}
