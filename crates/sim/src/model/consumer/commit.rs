//! Committing offsets, and what each kind of commit does with the answer.

use super::client::{CommitInRebalance, Driver, Persistence};
use super::holdings::Holding;
use super::standing::Gate;
use super::task::Thread;
use super::{Activity, Consumer, Context, Purpose, Standing};
use crate::config::CommitStyle;
use crate::model::facts::{ConsumerFact, Exception, Reason};
use crate::model::net::{ConsumerTimer, backoff};
use crate::protocol::{ErrorCode, Membership, PartitionOffset, Request};
use crate::time::{Micros, SECOND};

const CLOSE_TIMEOUT: Micros = 30 * SECOND;

impl Purpose {
    fn is_retried(self) -> bool {
        !matches!(self, Self::Auto | Self::Async)
    }

    fn blocks(self) -> bool {
        self.is_retried() && !matches!(self, Self::Rejoin | Self::Container)
    }
}

#[derive(Clone)]
pub(super) struct Commit {
    offsets: Vec<PartitionOffset>,
    pub purpose: Purpose,
    thread: Thread,
    generation: i32,
    /// None for one that is tried once.
    deadline: Option<Micros>,
    attempts: u64,
}

impl Commit {
    /// When whoever waits for it stops waiting.
    pub fn deadline(&self) -> Option<Micros> {
        self.deadline
    }
}

#[derive(Clone)]
pub(super) enum Deferred {
    Retry(Commit),
    /// The client itself has turned it down.
    Refusal(Commit, ErrorCode),
}

impl Consumer {
    /// What a commit without arguments stores.
    pub(super) fn committable(&self) -> Vec<PartitionOffset> {
        let library = self.library();
        let slip = self.slip();
        let offset = |holding: &Holding| {
            let offset = library.committable(holding, &self.config, slip)?.saturating_sub(slip);
            Some(PartitionOffset { part: holding.part, offset, epoch: holding.epoch })
        };
        self.process.holdings.iter().filter_map(offset).collect()
    }

    /// One, for an application that commits a record's own offset instead of the next.
    pub(super) fn slip(&self) -> u64 {
        u64::from(self.config.app.off_by_one && self.config.commit != CommitStyle::Auto)
    }

    pub(super) fn commit_all(&mut self, thread: Thread, purpose: Purpose, cx: &mut Context) -> bool {
        if self.shares() {
            return self.commit_acknowledgements(purpose, cx);
        }
        self.commit(thread, self.committable(), purpose, cx)
    }

    /// False when there is nothing to commit, and so no answer to wait for.
    pub(super) fn commit(
        &mut self,
        thread: Thread,
        offsets: Vec<PartitionOffset>,
        purpose: Purpose,
        cx: &mut Context,
    ) -> bool {
        if offsets.is_empty() {
            return false;
        }
        if purpose.blocks() {
            self.process.task(thread).activity = Activity::Committing(purpose);
        }
        let patience = match purpose {
            Purpose::Close => CLOSE_TIMEOUT,
            Purpose::Rejoin => self.config.max_poll_interval,
            _ => self.library().commit_patience(&self.config),
        };
        let is_retried = purpose.is_retried() || (purpose == Purpose::Auto && self.library().retries_auto_commits());
        let deadline = is_retried.then_some(cx.now() + patience);
        self.try_commit(Commit { offsets, purpose, thread, generation: 0, deadline, attempts: 0 }, cx);
        true
    }

    /// Whether an automatic commit is on its way, or waits for another try.
    pub(super) fn is_auto_committing(&self) -> bool {
        let deferred = self.process.deferred_commits.iter().map(|(_, Deferred::Retry(c) | Deferred::Refusal(c, _))| c);
        self.process.connection.commits().chain(deferred).any(|commit| commit.purpose == Purpose::Auto)
    }

    fn try_commit(&mut self, mut commit: Commit, cx: &mut Context) {
        let process = &self.process;
        let is_classic = self.config.is_classic();
        let is_transactional = commit.purpose == Purpose::Transaction;
        let in_rebalance = self.library().commit_in_rebalance();
        let is_sent = in_rebalance != CommitInRebalance::Refused && process.generation >= 0;
        commit.generation = if is_transactional && is_classic { process.held_generation } else { process.generation };
        commit.attempts += 1;
        let refusal = match process.standing {
            _ if is_transactional => process.transaction.is_none().then_some(ErrorCode::CoordinatorLoadInProgress),
            _ if !is_classic => None,
            Standing::Member | Standing::Standalone => None,
            Standing::Joining if is_sent => return self.process.commits_behind_join.push(commit),
            Standing::Syncing if in_rebalance == CommitInRebalance::Held => {
                return self.process.commits_behind_join.push(commit);
            }
            _ if is_sent => None,
            Standing::Joining | Standing::Syncing => Some(ErrorCode::RebalanceInProgress),
            Standing::Outside => Some(ErrorCode::UnknownMemberId),
        };
        match refusal {
            None => self.send_commit(commit, cx),
            Some(error) => {
                self.defer(cx.now(), Deferred::Refusal(commit, error), cx);
                self.read_join_answer(cx);
            }
        }
    }

    fn send_commit(&mut self, commit: Commit, cx: &mut Context) {
        let from = Membership { generation: commit.generation, ..self.membership() };
        let offsets = commit.offsets.clone();
        let request = match self.process.transaction.filter(|_| commit.purpose == Purpose::Transaction) {
            Some(producer) => Request::TxnOffsetCommit { from, offsets, producer },
            None => Request::OffsetCommit { from, offsets },
        };
        self.ask_coordinator(request, Some(commit), cx);
    }

    pub(super) fn send_commits_behind_join(&mut self, cx: &mut Context) {
        let is_held = self.library().commit_in_rebalance() == CommitInRebalance::Held;
        if is_held && self.process.standing == Standing::Syncing {
            return;
        }
        for mut commit in std::mem::take(&mut self.process.commits_behind_join) {
            if is_held {
                commit.generation = self.process.generation;
            }
            self.send_commit(commit, cx);
        }
    }

    fn defer(&mut self, at: Micros, deferred: Deferred, cx: &mut Context) {
        self.process.deferred_commits.push((at, deferred));
        self.wake_at(at, ConsumerTimer::DeferredCommit, cx);
    }

    pub(super) fn on_deferred_commit_due(&mut self, cx: &mut Context) {
        let deferred = &mut self.process.deferred_commits;
        let place = deferred.iter().position(|&(at, _)| at <= cx.now()).expect("each has its own timer");
        match deferred.remove(place).1 {
            // It stands for whatever is stored by now.
            Deferred::Retry(commit) if commit.purpose == Purpose::Auto => {
                let offsets = self.committable();
                if !offsets.is_empty() {
                    self.try_commit(Commit { offsets, ..commit }, cx);
                }
            }
            Deferred::Retry(commit) => self.try_commit(commit, cx),
            // The client's own refusal says nothing new about its membership.
            Deferred::Refusal(commit, error) => self.on_commit_answer(commit, Err(error), false, cx),
        }
    }

    pub(super) fn on_commit_answer(
        &mut self,
        commit: Commit,
        outcome: Result<(), ErrorCode>,
        is_same_member: bool,
        cx: &mut Context,
    ) {
        let Commit { purpose, thread, .. } = commit;
        let retry_at = cx.now() + backoff(self.config.retry_backoff, commit.attempts - 1);
        let is_in_time = commit.deadline().is_some_and(|deadline| retry_at < deadline);
        match (outcome, self.library().persistence(purpose, &self.config)) {
            (Ok(()), _) => {
                for committed in &commit.offsets {
                    if let Some(holding) = self.process.holdings.of_mut(committed.part) {
                        holding.last_committed = Some(committed.offset);
                    }
                }
            }
            (Err(_), Persistence::Tries { most, wait }) if commit.attempts < most => {
                return self.defer(cx.now() + wait, Deferred::Retry(commit), cx);
            }
            (Err(error), Persistence::UntilDeadline) if error.is_retriable() && is_in_time => {
                if commit.attempts == 1 {
                    self.note(ConsumerFact::CommitRetried, cx);
                }
                return self.defer(retry_at, Deferred::Retry(commit), cx);
            }
            (Err(error), _) if error.is_retriable() => self.on_commit_unconfirmed(commit, retry_at, cx),
            (Err(error), _) => {
                let is_current = is_same_member && self.is_classic_member_in(commit.generation);
                self.on_commit_refused(purpose, error, is_current, cx);
            }
        }
        self.after_commit(thread, purpose, outcome.is_ok(), cx);
    }

    fn on_commit_unconfirmed(&mut self, commit: Commit, retry_at: Micros, cx: &mut Context) {
        let exception = if commit.deadline.is_some() { Exception::Timeout } else { Exception::RetriableCommitFailed };
        self.note(ConsumerFact::CommitFailed(exception, Reason::Unreachable), cx);
        match commit.purpose {
            Purpose::Async if self.config.app.retry_async => self.process.failed_async.push(commit),
            Purpose::Auto if self.auto_commits_from(Driver::Poll) && retry_at < self.process.auto_commit_at => {
                self.auto_commit_at(retry_at, cx);
            }
            _ => {}
        }
    }

    /// `is_current` is whether it is still the classic member, in the generation, that made the commit.
    fn on_commit_refused(&mut self, purpose: Purpose, error: ErrorCode, is_current: bool, cx: &mut Context) {
        let is_own = purpose != Purpose::Transaction;
        let throws = error == ErrorCode::FencedInstanceId && is_own && self.library().throws_when_commit_is_fenced();
        let (exception, why) = match error {
            ErrorCode::RebalanceInProgress => (Exception::RebalanceInProgress, Reason::Rebalancing),
            // The client takes it for news of a generation that it has already left.
            _ if throws && !is_current => match self.process.standing {
                Standing::Joining => (Exception::RebalanceInProgress, Reason::Rebalancing),
                _ => (Exception::CommitFailed, Reason::Replaced),
            },
            ErrorCode::FencedInstanceId => (Exception::FencedInstanceId, Reason::Replaced),
            ErrorCode::InvalidProducerEpoch => (Exception::InvalidProducerEpoch, Reason::TransactionExpired),
            ErrorCode::IllegalGeneration | ErrorCode::StaleMemberEpoch => {
                (Exception::CommitFailed, Reason::OldGeneration)
            }
            _ if self.config.app.is_standalone() => (Exception::CommitFailed, Reason::Outsider),
            _ if self.process.lost && !self.config.app.client.is_java() => (Exception::CommitFailed, Reason::Evicted),
            _ => (Exception::CommitFailed, Reason::NotAMember),
        };
        self.note(ConsumerFact::CommitFailed(exception, why), cx);
        if is_current && throws {
            // Unlike a fenced heartbeat, this leaves the generation, so `close()` revokes and does not lose.
            self.fail(exception, why, cx);
        } else if is_current && is_own && (self.library().reports_failed_commits() || why == Reason::Replaced) {
            self.on_membership_error(error, cx);
        }
    }

    fn after_commit(&mut self, thread: Thread, purpose: Purpose, succeeded: bool, cx: &mut Context) {
        match purpose {
            Purpose::Auto | Purpose::Async | Purpose::Container => self.poll_if_waiting(cx),
            Purpose::Rejoin => {
                if self.process.before_rejoin == Gate::Waiting {
                    self.process.before_rejoin = Gate::Passed;
                }
                self.poll_if_waiting(cx);
            }
            Purpose::AfterBatch | Purpose::Close => self.carry_on(thread, cx),
            Purpose::Revoke => {
                self.process.before_revoke = Gate::Passed;
                self.poll(cx);
            }
            Purpose::BeforeBatch if !succeeded && self.library().reports_failed_commits() => {
                // The exception skips the processing that follows it, which is what keeps this at most once.
                let batch = std::mem::take(&mut self.process.main.batch);
                batch.iter().for_each(|chunk| self.report_dropped(chunk, Reason::CommitFailed, cx));
                self.poll(cx);
            }
            Purpose::BeforeBatch | Purpose::AfterRecord => self.work(thread, cx),
            Purpose::Transaction => self.end_transaction(thread, succeeded, cx),
        }
    }

    /// Spring's container commits whatever it has marked and not yet committed, without holding the listener up.
    pub(super) fn commit_container_marks(&mut self, cx: &mut Context) {
        if self.config.container_commits() {
            self.commit_all(Thread::Main, Purpose::Container, cx);
        }
    }

    /// An application whose callback sends the same offsets again, however old they are by now.
    pub(super) fn run_commit_callbacks(&mut self, cx: &mut Context) {
        for commit in std::mem::take(&mut self.process.failed_async) {
            self.note(ConsumerFact::AsyncResent, cx);
            self.try_commit(commit, cx);
        }
    }
}
