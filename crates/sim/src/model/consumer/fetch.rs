//! Fetching: one request at a time to each leader, which holds it until there is something to send.

use super::client::{CLAIM_BACKOFF, Driver, OutOfRange};
use super::holdings::Lookup;
use super::{Activity, Consumer, Context};
use crate::config::OffsetReset;
use crate::model::facts::{ConsumerFact, Exception, Positioning, Reason};
use crate::model::net::{Address, ConsumerTimer, Message};
use crate::protocol::{BrokerId, Fetch, FetchAnswer, FetchLimits, FetchPartition, PartId, PartitionOffset};
use crate::time::Micros;
use index_vec::IndexVec;

#[derive(Clone, Default)]
struct Session {
    /// The last response, to be sent as the next request.
    spare: Option<Box<Fetch>>,
    epoch: u32,
    sent_at: Micros,
    /// When the request would come back empty, if the consumer has something else to ask for.
    expires_at: Option<Micros>,
}

/// The sets of brokers are bit masks, since they are combined at every `poll()`.
#[derive(Clone, Default)]
pub(super) struct Sessions {
    by_broker: IndexVec<BrokerId, Session>,
    /// A request is out.
    awaited: u64,
    /// It remembers partitions that are still wanted.
    standing: u64,
    /// It remembers something that is no longer true, so the next request has to name everything.
    stale: u64,
    /// sarama has a claim to close once the request is back.
    closing: u64,
}

fn bit(broker: BrokerId) -> u64 {
    1 << broker.index()
}

impl Sessions {
    pub fn outdate(&mut self, broker: BrokerId) {
        self.stale |= bit(broker);
    }

    pub fn is_awaited(&self) -> bool {
        self.closing != 0
    }

    pub fn outdate_all(&mut self) {
        self.stale = u64::MAX;
    }

    #[inline]
    fn with(&mut self, broker: BrokerId) -> &mut Session {
        if self.by_broker.len() <= broker {
            self.by_broker.resize(broker.index() + 1, Session::default());
        }
        &mut self.by_broker[broker]
    }
}

impl Consumer {
    pub(super) fn send_fetches(&mut self, cx: &mut Context) {
        self.reopen_stale_sessions();
        self.watch_stale_fetches(cx);
        let blocked = self.connection_in_use().map_or(0, bit);
        let now = cx.now();
        let library = self.library();
        let has_claims = self.has_claims();
        let process = &mut self.process;
        // A broker is left alone while anything that it sent is unread, so that its session stays whole.
        let unread =
            process.buffered.iter().take_while(|_| !has_claims).filter_map(|&part| process.holding(part)?.leader);
        let unread = unread.fold(blocked, |brokers, broker| brokers | bit(broker));
        let limits = FetchLimits {
            min_bytes: self.config.fetch_min_bytes,
            max_wait: self.config.fetch_max_wait,
            partition_bytes: self.config.partition_fetch_bytes,
            total_bytes: self.config.fetch_bytes,
            isolation: self.config.isolation,
        };
        let blank = || Box::new(Fetch { session: None, epoch: 0, limits, partitions: Default::default() });
        let sessions = &mut process.sessions;
        let mut lacks_leader = false;
        let mut changed = sessions.standing & !sessions.awaited & !unread;
        process.holdings.visit_unfetched(|holding| {
            let is_paused = holding.paused_until > now || process.paused.contains(&holding.part);
            if is_paused || holding.lookup != Lookup::Done || !holding.has_room(self.config.channel_buffer) {
                return;
            }
            lacks_leader |= holding.leader.is_none();
            let Some(broker) = holding.leader.filter(|&broker| unread & bit(broker) == 0) else { return };
            changed |= bit(broker);
            if sessions.awaited & bit(broker) == 0 {
                holding.in_fetch = true;
                let epoch = library.detects_truncation().then_some(holding.epoch);
                let asked =
                    FetchPartition { part: holding.part, from: holding.fetched, epoch, answer: FetchAnswer::Nothing };
                sessions.with(broker).spare.get_or_insert_with(blank).partitions.push(asked);
            }
        });
        while changed != 0 {
            let broker = BrokerId::from(changed.trailing_zeros() as usize);
            changed &= changed - 1;
            let sessions = &mut self.process.sessions;
            if sessions.awaited & bit(broker) != 0 {
                self.watch_fetch(broker, cx);
                continue;
            }
            sessions.awaited |= bit(broker);
            sessions.standing |= bit(broker);
            let session = sessions.with(broker);
            let mut fetch = session.spare.take().unwrap_or_else(blank);
            session.epoch += 1;
            session.sent_at = now;
            session.expires_at = None;
            fetch.epoch = session.epoch;
            fetch.limits = limits;
            cx.out.send(self.address(), Address::Broker(broker), Message::Fetch(fetch));
        }
        if lacks_leader {
            self.doubt_metadata(cx);
        }
    }

    /// A real request that is no longer wanted comes back empty, and is not sent again.
    #[inline]
    pub(super) fn watch_stale_fetches(&mut self, cx: &mut Context) {
        let mut brokers = self.process.sessions.stale & self.process.sessions.awaited;
        while brokers != 0 {
            self.watch_fetch(BrokerId::from(brokers.trailing_zeros() as usize), cx);
            brokers &= brokers - 1;
        }
    }

    #[inline]
    fn reopen_stale_sessions(&mut self) {
        let sessions = &mut self.process.sessions;
        let reopened = sessions.stale & !sessions.awaited;
        if reopened == 0 {
            return;
        }
        for holding in self.process.holdings.iter_mut() {
            holding.in_fetch &= holding.leader.is_none_or(|broker| reopened & bit(broker) == 0);
        }
        for (broker, session) in sessions.by_broker.iter_mut_enumerated() {
            session.spare.take_if(|_| reopened & bit(broker) != 0);
        }
        sessions.stale &= !reopened;
        sessions.standing &= !reopened;
    }

    /// Takes the partition out of any request, and keeps at most this many of its fetched records.
    pub(super) fn stop_fetching(&mut self, part: PartId, kept: u64) {
        let process = &mut self.process;
        let Some(holding) = process.holdings.of_mut(part) else { return };
        if let Some(broker) = holding.leader.filter(|_| holding.in_fetch) {
            process.sessions.outdate(broker);
        }
        holding.in_fetch = false;
        if let Some(position) = holding.position {
            holding.fetched = position + holding.unread().min(kept);
        }
        if kept == 0 && holding.goroutine.is_none() {
            process.buffered.retain(|&buffered| buffered != part);
        }
    }

    /// Whether a request is out that asks this broker for something.
    pub(super) fn is_fetching_from(&self, broker: BrokerId) -> bool {
        let sessions = &self.process.sessions;
        let is_asked = || self.process.holdings.iter().any(|h| h.in_fetch && h.leader == Some(broker));
        sessions.awaited & bit(broker) != 0 && (sessions.closing & bit(broker) != 0 || is_asked())
    }

    pub(super) fn await_fetch(&mut self, broker: BrokerId, cx: &mut Context) {
        if self.process.sessions.awaited & bit(broker) != 0 {
            self.process.sessions.closing |= bit(broker);
            self.watch_fetch(broker, cx);
        }
    }

    /// sarama's connection to this broker has closed. Its claims there wait, and then look for their leaders.
    pub(super) fn abandon_fetch(&mut self, broker: BrokerId, cx: &mut Context) {
        let process = &mut self.process;
        let until = cx.now() + CLAIM_BACKOFF;
        for holding in process.holdings.iter_mut().filter(|holding| holding.leader == Some(broker)) {
            holding.in_fetch = false;
            holding.leader = None;
            holding.paused_until = until;
        }
        let session = process.sessions.with(broker);
        session.epoch += 1;
        session.expires_at = None;
        process.sessions.outdate(broker);
        process.sessions.awaited &= !bit(broker);
        process.sessions.closing &= !bit(broker);
        self.wake_at(until, ConsumerTimer::Poll, cx);
    }

    fn on_fetch_over(&mut self, broker: BrokerId, cx: &mut Context) {
        self.process.sessions.awaited &= !bit(broker);
        self.process.sessions.closing &= !bit(broker);
        if self.has_claims() {
            self.send_unsent(cx);
        }
    }

    /// There is more to ask this broker for, once the request that it is holding has come back.
    pub(super) fn watch_fetch(&mut self, broker: BrokerId, cx: &mut Context) {
        let session = self.process.sessions.with(broker);
        let latency = cx.out.latency;
        if session.expires_at.is_none() {
            let waited = (cx.now() + 1 - session.sent_at).saturating_sub(latency).max(1);
            let at = session.sent_at + waited.next_multiple_of(self.config.fetch_max_wait) + 2 * latency + 1;
            session.expires_at = Some(at);
            self.wake_at(at, ConsumerTimer::FetchExpired(broker), cx);
        }
    }

    pub(super) fn on_fetch_expired(&mut self, broker: BrokerId, cx: &mut Context) {
        let sessions = &mut self.process.sessions;
        if sessions.with(broker).expires_at.take_if(|at| *at <= cx.now()).is_some() {
            sessions.with(broker).epoch += 1;
            sessions.outdate(broker);
            self.on_fetch_over(broker, cx);
            self.poll_if_waiting(cx);
        }
    }

    pub(super) fn on_fetched(&mut self, broker: BrokerId, mut fetch: Box<Fetch>, cx: &mut Context) {
        let driver = self.library().driver();
        let process = &mut self.process;
        let latency = cx.out.latency;
        let session = process.sessions.with(broker);
        if session.epoch != fetch.epoch {
            return;
        }
        // With the application away, the real fetch would have come back empty and not been sent again.
        let gave_up_at = (session.sent_at + latency).max(process.left_poll_at) + self.config.fetch_max_wait + latency;
        let is_too_late = driver == Driver::Poll && process.main.activity != Activity::Polling && cx.now() > gave_up_at;
        session.expires_at = None;
        self.on_fetch_over(broker, cx);
        for &FetchPartition { part, from, answer, .. } in &fetch.partitions {
            let library = self.library();
            let process = &mut self.process;
            let Some(holding) = process.holdings.of_mut(part).filter(|h| h.in_fetch && h.fetched == from) else {
                continue;
            };
            holding.in_fetch = false;
            let follows_on = match answer {
                FetchAnswer::Records { epoch, .. } => epoch == holding.epoch,
                FetchAnswer::Nothing | FetchAnswer::NotLeader => true,
                FetchAnswer::OutOfRange | FetchAnswer::Diverged { .. } => false,
            };
            if !follows_on && holding.puts_off_answer() {
                continue;
            }
            match answer {
                FetchAnswer::Records { end, epoch } if !is_too_late => {
                    holding.fetched = end;
                    holding.epoch = epoch;
                    process.buffered.push_back(part);
                }
                FetchAnswer::Records { .. } | FetchAnswer::Nothing => {}
                FetchAnswer::NotLeader => {
                    holding.leader = None;
                    process.sessions.outdate(broker);
                    if self.has_claims() {
                        self.resume_at(part, cx.now() + CLAIM_BACKOFF, cx);
                    }
                    self.doubt_metadata(cx);
                }
                FetchAnswer::OutOfRange if library.out_of_range(holding) == OutOfRange::EndSession => {
                    holding.lookup = Lookup::Asked;
                    self.fail_session(Reason::OutOfRange, cx);
                }
                FetchAnswer::OutOfRange => {
                    holding.lookup = Lookup::Reset(Reason::OutOfRange);
                    process.lacks_positions = true;
                }
                FetchAnswer::Diverged { end, epoch } => self.rewind(PartitionOffset { part, offset: end, epoch }, cx),
            }
        }
        fetch.partitions.clear();
        self.process.sessions.with(broker).spare = Some(fetch);
        self.poll_if_waiting(cx);
    }

    /// The log has been truncated below its position.
    fn rewind(&mut self, to: PartitionOffset, cx: &mut Context) {
        if self.config.offset_reset == OffsetReset::Fail {
            return self.fail(Exception::LogTruncation, Reason::Truncated, cx);
        }
        self.note(ConsumerFact::Diverged(to.part, to.offset), cx);
        self.set_position(to, Positioning::Moved(Reason::Truncated), cx);
    }
}
