//! Committing offsets, and what each kind of commit does with the answer.

use super::asking::*;
use super::{Activity, Consumer, ConsumerEvent, Gate, Standing};
use crate::config::{Client, CommitStyle};
use crate::model::{ConsumerId, World, backoff};
use crate::msg;
use crate::observer::output::Tone;
use crate::time::{Micros, SECOND};

const CLOSE_TIMEOUT: Micros = 30 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Auto,
    Async,
    /// Java's auto-commit before a rebalance, which holds up the rebalance but not the application.
    Rejoin,
    AfterBatch,
    AfterRecord,
    BeforeBatch,
    Revoke,
    Close,
    Transaction,
}

impl Purpose {
    fn is_retried(self) -> bool {
        !matches!(self, Self::Auto | Self::Async)
    }

    fn blocks(self) -> bool {
        self.is_retried() && self != Self::Rejoin
    }
}

#[derive(Clone)]
pub(in crate::model) struct Commit {
    pub marks: Vec<PartitionOffset>,
    pub transaction: Option<crate::protocol::ProducerEpoch>,
    purpose: Purpose,
    generation: i32,
    deadline: Micros,
    attempts: u64,
}

impl World {
    /// What a commit without arguments stores: Java's positions, or the other clients' stored offsets.
    pub(super) fn marks(&self, id: ConsumerId) -> Vec<PartitionOffset> {
        let Consumer { process, config, .. } = &self.consumers[id];
        let slip = self.slip(id);
        let mark = |holding: &super::Holding| {
            let offset = match config.app.client {
                Client::Java if slip == 0 => holding.position,
                Client::Java => holding.marked,
                _ => holding.marked.filter(|&marked| holding.last_committed != Some(marked.saturating_sub(slip))),
            };
            Some(PartitionOffset { part: holding.part, offset: offset?.saturating_sub(slip), epoch: holding.epoch })
        };
        process.holdings.iter().filter_map(mark).collect()
    }

    /// One, for an application that commits a record's own offset instead of the next.
    pub(super) fn slip(&self, id: ConsumerId) -> u64 {
        let app = &self.consumers[id].config.app;
        u64::from(app.off_by_one && app.commit != CommitStyle::Auto)
    }

    pub(super) fn commit_all(&mut self, id: ConsumerId, purpose: Purpose) -> bool {
        self.commit(id, self.marks(id), purpose)
    }

    /// False when there is nothing to commit, and so no answer to wait for.
    pub(super) fn commit(&mut self, id: ConsumerId, marks: Vec<PartitionOffset>, purpose: Purpose) -> bool {
        if marks.is_empty() {
            return false;
        }
        let Consumer { process, config, .. } = &mut self.consumers[id];
        if purpose.blocks() {
            process.activity = Activity::Committing(purpose);
        }
        let patience = match purpose {
            Purpose::Close => CLOSE_TIMEOUT,
            Purpose::Rejoin => config.max_poll_interval,
            _ => config.api_timeout,
        };
        self.send_commit(
            id,
            Commit { marks, purpose, transaction: None, generation: 0, deadline: self.net.now + patience, attempts: 0 },
        );
        true
    }

    pub(super) fn send_commit(&mut self, id: ConsumerId, mut commit: Commit) {
        let Consumer { process, config, commit_fault, .. } = &mut self.consumers[id];
        let transactional = commit.purpose == Purpose::Transaction;
        commit.transaction = process.transaction.filter(|_| transactional);
        commit.generation =
            if transactional && config.is_classic() { process.held_generation } else { process.generation };
        commit.attempts += 1;
        let refusal = match process.standing {
            _ if transactional => commit.transaction.is_none().then_some(UNAVAILABLE),
            _ if !config.is_classic() => None,
            Standing::Member => None,
            Standing::Joining | Standing::Syncing => Some(ErrorCode::RebalanceInProgress),
            Standing::Outside => Some(ErrorCode::UnknownMemberId),
        };
        if let Some(error) = refusal {
            // The client's own refusal says nothing new about its membership.
            self.refuse_commit(id, self.net.now, commit, error);
            return self.read_join_reply(id);
        }
        let fault = *commit_fault;
        if let Some(fault) = commit_fault {
            fault.count -= 1;
            process.stalled_until = process.stalled_until.max(self.net.now + self.plan.cluster.latency + fault.delay);
        }
        commit_fault.take_if(|fault| fault.count == 0);
        if fault.is_some_and(|fault| fault.fails) {
            let at = process.stalled_until + self.plan.cluster.latency;
            return self.refuse_commit(id, at, commit, UNAVAILABLE);
        }
        let (from, offsets) =
            (crate::protocol::Membership { generation: commit.generation, ..self.from(id) }, commit.marks.clone());
        let request = match commit.transaction {
            Some(producer) => Request::TxnOffsetCommit { from, offsets, producer },
            None => Request::OffsetCommit { from, offsets },
        };
        self.ask_in_line(id, request, Some(commit));
    }

    pub(super) fn on_commit_reply(
        &mut self,
        id: ConsumerId,
        commit: Commit,
        outcome: Result<(), ErrorCode>,
        same_member: bool,
    ) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        let (purpose, retry_at) = (commit.purpose, self.net.now + backoff(config.retry_backoff, commit.attempts - 1));
        let Err(error) = outcome else {
            for &PartitionOffset { part, offset, .. } in &commit.marks {
                process.holding_mut(part).into_iter().for_each(|holding| holding.last_committed = Some(offset));
            }
            return self.after_commit(id, purpose, true);
        };
        if error == UNAVAILABLE && purpose.is_retried() && retry_at < commit.deadline {
            if commit.attempts == 1 {
                self.say_of(id, Tone::Note, msg!("event.commit_retried"));
            }
            return self.wake_at(id, retry_at, ConsumerEvent::RetryCommit(Box::new(commit)));
        }
        let applies = same_member
            && config.is_classic()
            && commit.generation == process.generation
            && process.standing == Standing::Member;
        let fences_java = error == ErrorCode::FencedInstanceId
            && config.app.client == Client::Java
            && purpose != Purpose::Transaction;
        let (exception, why) = match error {
            UNAVAILABLE if purpose.is_retried() => ("TimeoutException", Reason::Unreachable),
            UNAVAILABLE => ("RetriableCommitFailedException", Reason::Unreachable),
            ErrorCode::RebalanceInProgress => ("RebalanceInProgressException", Reason::Rebalancing),
            // The client takes it for news of a generation that it has already left.
            _ if fences_java && !applies => match process.standing {
                Standing::Joining => ("RebalanceInProgressException", Reason::Rebalancing),
                _ => ("CommitFailedException", Reason::Replaced),
            },
            ErrorCode::FencedInstanceId => ("FencedInstanceIdException", Reason::Replaced),
            ErrorCode::InvalidProducerEpoch => ("InvalidProducerEpochException", Reason::TransactionExpired),
            ErrorCode::IllegalGeneration | ErrorCode::StaleMemberEpoch => {
                ("CommitFailedException", Reason::OldGeneration)
            }
            _ => ("CommitFailedException", Reason::NotAMember),
        };
        if error == UNAVAILABLE && purpose == Purpose::Async && config.app.retry_async {
            process.failed_async.push(commit);
        } else if (error, purpose, config.app.client) == (UNAVAILABLE, Purpose::Auto, Client::Java)
            && retry_at < process.auto_commit_at
        {
            process.auto_commit_at = retry_at;
            self.wake_at(id, retry_at, ConsumerEvent::AutoCommit);
        }
        self.note_failed_commit(id, exception, why);
        if applies && fences_java {
            // Unlike a fenced heartbeat, this leaves the generation, so `close()` revokes and does not lose.
            self.fail(id, exception, why);
        } else if applies && purpose != Purpose::Transaction {
            self.on_membership_error(id, error);
        }
        self.after_commit(id, purpose, false);
    }

    pub(super) fn note_failed_commit(&mut self, id: ConsumerId, exception: &'static str, why: Reason) {
        self.report_reading(id, ReadFact::CommitFailed);
        self.say_of(id, Tone::Trouble, msg!("event.commit_failed", exception = exception, why = why));
    }

    fn after_commit(&mut self, id: ConsumerId, purpose: Purpose, succeeded: bool) {
        let process = &mut self.consumers[id].process;
        match purpose {
            Purpose::Auto | Purpose::Async => self.poll_if_waiting(id),
            Purpose::Rejoin => {
                if process.before_rejoin == Gate::Waiting {
                    process.before_rejoin = Gate::Passed;
                }
                self.poll_if_waiting(id);
            }
            Purpose::AfterBatch | Purpose::Close => self.poll(id),
            Purpose::Revoke => {
                process.before_revoke = Gate::Passed;
                self.poll(id);
            }
            Purpose::BeforeBatch if !succeeded => {
                // The exception skips the processing that follows it, which is what keeps this at most once.
                let batch = std::mem::take(&mut process.batch);
                batch.iter().for_each(|chunk| self.note_dropped(id, chunk, Reason::CommitFailed));
                self.poll(id);
            }
            Purpose::BeforeBatch | Purpose::AfterRecord => self.work(id),
            Purpose::Transaction => self.end_transaction(id, succeeded),
        }
    }

    /// An application whose callback sends the same offsets again, however old they are by now.
    pub(super) fn run_commit_callbacks(&mut self, id: ConsumerId) {
        for commit in std::mem::take(&mut self.consumers[id].process.failed_async) {
            self.say_of(id, Tone::Note, msg!("event.async_resent"));
            self.send_commit(id, commit);
        }
    }

    pub(super) fn schedule_auto_commit(&mut self, id: ConsumerId) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        if config.auto_commit {
            process.auto_commit_at = self.net.now + config.auto_commit_interval;
            let at = process.auto_commit_at;
            self.wake_at(id, at, ConsumerEvent::AutoCommit);
        }
    }

    /// Java commits only from inside `poll()`. The other clients have a thread for it.
    pub(super) fn on_auto_commit_due(&mut self, id: ConsumerId) {
        let Consumer { process, config, .. } = &self.consumers[id];
        if config.app.client == Client::Java {
            self.poll_if_waiting(id);
        } else if config.auto_commit && process.auto_commit_at <= self.net.now {
            if process.standing == Standing::Member {
                self.commit_all(id, Purpose::Auto);
            }
            self.schedule_auto_commit(id);
        }
    }

    pub(super) fn auto_commit_if_due(&mut self, id: ConsumerId) {
        let Consumer { process, config, group, .. } = &self.consumers[id];
        let settled = process.standing == Standing::Member && (!config.is_classic() || !process.must_rejoin);
        if !(config.auto_commit
            && process.auto_commit_at <= self.net.now
            && settled
            && config.app.client == Client::Java)
        {
            return;
        }
        if self.cluster.live_leader(self.groups[*group].home).is_some() {
            self.commit_all(id, Purpose::Auto);
            return self.schedule_auto_commit(id);
        }
        // The client looks for its coordinator first, and tries no commit without one.
        let at = self.net.now + backoff(config.retry_backoff, 2);
        self.consumers[id].process.auto_commit_at = at;
        self.wake_at(id, at, ConsumerEvent::AutoCommit);
    }
}
