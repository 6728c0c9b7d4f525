//! Fetching: one request at a time to each leader, which holds it until there is something to send.

use super::asking::*;
use super::held::Lookup;
use super::{Activity, Consumer, ConsumerEvent};
use crate::config::{Client, OffsetReset};
use crate::model::net::{Address, Message};
use crate::model::{BrokerId, ConsumerId, Offset, PartId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::protocol::{Fetch, FetchAnswer, FetchLimits, FetchPartition, LogEpoch};
use crate::time::Micros;

#[derive(Clone, Default)]
struct Session {
    /// The last response, to be sent as the next request.
    spare: Option<Box<Fetch>>,
    epoch: u32,
    sent_at: Micros,
    /// When the request would come back empty, if the consumer has something else to ask for.
    expires_at: Option<Micros>,
}

/// The sets of brokers are bit masks.
#[derive(Clone, Default)]
pub(super) struct Sessions {
    by_broker: Vec<Session>,
    /// A request is out.
    awaited: u64,
    /// It remembers partitions that are still wanted.
    standing: u64,
    /// It remembers something that is no longer true, so the next request has to name everything.
    pub stale: u64,
}

impl World {
    pub(super) fn send_fetches(&mut self, id: ConsumerId) {
        let now = self.net.now;
        let Consumer { process, life, config, .. } = &mut self.consumers[id];
        // A broker is left alone while anything that it sent is unread, so that its session stays whole.
        let unread = process.buffered.iter().filter_map(|&part| process.holding(part)?.leader);
        let unread = unread.fold(0u64, |brokers, broker| brokers | 1 << broker);
        let sessions = &mut process.sessions;
        sessions.by_broker.resize(self.plan.cluster.brokers, Session::default());
        let reopened = sessions.stale & !sessions.awaited;
        if reopened != 0 {
            for holding in process.holdings.iter_mut().filter(|h| h.leader.is_some_and(|b| reopened & 1 << b != 0)) {
                holding.in_fetch = false;
            }
            (0..sessions.by_broker.len())
                .filter(|b| reopened & 1 << b != 0)
                .for_each(|b| sessions.by_broker[b].spare = None);
            sessions.stale &= !reopened;
            sessions.standing &= !reopened;
        }
        let limits = FetchLimits {
            min_bytes: config.fetch_min_bytes,
            max_wait: config.fetch_max_wait,
            partition_bytes: config.partition_fetch_bytes,
            read_committed: config.read_committed,
        };
        let (mut leaderless, mut changed) = (false, sessions.standing & !sessions.awaited & !unread);
        let blank = || Box::new(Fetch { session: None, epoch: 0, limits, partitions: Default::default() });
        process.holdings.visit_unfetched(|holding| {
            let is_ready = holding.paused_until <= now && holding.lookup == Lookup::Done;
            let Some(from) = holding.position.filter(|_| is_ready) else { return };
            if holding.leader.is_none() && process.retry_at <= now {
                holding.leader = self.cluster.partition(holding.part).leader;
            }
            leaderless |= holding.leader.is_none();
            let Some(broker) = holding.leader.filter(|broker| unread & 1 << broker == 0) else { return };
            changed |= 1 << broker;
            if sessions.awaited & 1 << broker == 0 {
                holding.in_fetch = true;
                let epoch = Some(holding.epoch).filter(|_| config.app.client != Client::Sarama);
                let asked = FetchPartition { part: holding.part, from, epoch, answer: FetchAnswer::Nothing };
                sessions.by_broker[broker].spare.get_or_insert_with(blank).partitions.push(asked);
            }
        });
        while changed != 0 {
            let broker = changed.trailing_zeros() as usize;
            changed &= changed - 1;
            let session = &mut sessions.by_broker[broker];
            if sessions.awaited & 1 << broker == 0 {
                let mut fetch = session.spare.take().unwrap_or_else(blank);
                session.epoch += 1;
                session.sent_at = now;
                session.expires_at = None;
                fetch.epoch = session.epoch;
                fetch.limits = limits;
                sessions.awaited |= 1 << broker;
                sessions.standing |= 1 << broker;
                self.net.send(Address::Consumer(id, *life), Address::Broker(broker), Message::Fetch(fetch));
            } else if session.expires_at.is_none() {
                let waited = (now + 1 - session.sent_at).saturating_sub(self.net.latency).max(1);
                let at = session.sent_at + waited.next_multiple_of(limits.max_wait) + 2 * self.net.latency + 1;
                session.expires_at = Some(at);
                self.net.at(at, crate::model::queue::Event::Consumer(id, *life, ConsumerEvent::FetchExpired(broker)));
            }
        }
        if leaderless {
            self.retry_later(id);
        }
    }

    pub(super) fn on_fetch_expired(&mut self, id: ConsumerId, broker: BrokerId) {
        let sessions = &mut self.consumers[id].process.sessions;
        if sessions.by_broker[broker].expires_at.take_if(|at| *at <= self.net.now).is_some() {
            sessions.by_broker[broker].epoch += 1;
            sessions.awaited &= !(1 << broker);
            sessions.stale |= 1 << broker;
            self.poll_if_waiting(id);
        }
    }

    pub(super) fn on_fetched(&mut self, id: ConsumerId, broker: BrokerId, mut fetch: Box<Fetch>) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        let session = &mut process.sessions.by_broker[broker];
        if session.epoch != fetch.epoch {
            return;
        }
        // With the application away, the real fetch would have come back empty and not been sent again.
        let gave_up_at =
            (session.sent_at + self.net.latency).max(process.left_poll_at) + config.fetch_max_wait + self.net.latency;
        let too_late = process.activity != Activity::Polling && self.net.now > gave_up_at;
        session.expires_at = None;
        process.sessions.awaited &= !(1 << broker);
        for item in fetch.partitions.drain(..) {
            let Consumer { process, config, .. } = &mut self.consumers[id];
            let Some(holding) = process.holding_mut(item.part).filter(|h| h.in_fetch && h.position == Some(item.from))
            else {
                continue;
            };
            holding.in_fetch = false;
            match item.answer {
                FetchAnswer::Records { end, epoch } if !too_late => {
                    (holding.fetched, holding.epoch) = (end, epoch);
                    process.buffered.push_back(item.part);
                }
                FetchAnswer::Records { .. } | FetchAnswer::Nothing => {}
                FetchAnswer::NotLeader => {
                    holding.leader = None;
                    process.sessions.stale |= 1 << broker;
                    self.retry_later(id);
                    self.refresh_metadata(id);
                }
                // sarama stops reading the partition, which ends its session. The next one resets.
                FetchAnswer::OutOfRange if config.app.client == Client::Sarama && holding.handed_at.is_some() => {
                    (holding.lookup, process.must_rejoin) = (Lookup::Asked, true);
                }
                FetchAnswer::OutOfRange => (holding.lookup, process.lacks_positions) = (Lookup::OutOfRange, true),
                FetchAnswer::Diverged { end, epoch } => self.rewind_to_divergence(id, item.part, end, epoch),
            }
        }
        self.consumers[id].process.sessions.by_broker[broker].spare = Some(fetch);
        self.poll_if_waiting(id);
    }

    fn rewind_to_divergence(&mut self, id: ConsumerId, part: PartId, offset: Offset, epoch: LogEpoch) {
        if self.consumers[id].config.offset_reset == OffsetReset::Fail {
            return self.fail(id, "LogTruncationException", Reason::Truncated);
        }
        self.say_of(id, Tone::Trouble, msg!("event.diverged", partition = self.label(part), offset = offset));
        self.set_position(id, part, offset, epoch, Positioning::Moved(Reason::Truncated));
    }
}
