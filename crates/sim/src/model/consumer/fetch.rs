//! Fetching: one request at a time to each leader, which holds it until there is something to send.

use super::asking::*;
use super::held::Lookup;
use super::{Activity, Consumer, ConsumerEvent};
use crate::config::{Client, OffsetReset};
use crate::model::queue::Event;
use crate::model::{BrokerId, ConsumerId, Life, Offset, PartId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::time::Micros;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Idle,
    Sent,
    Held,
    Answered,
}

/// A consumer's fetch to one broker. It stays here while it travels, and the messages point at it.
#[derive(Clone)]
struct Session {
    broker: BrokerId,
    stage: Stage,
    arrives_at: Micros,
    /// Whether it will come back empty after `fetch.max.wait.ms`. Unless the consumer has something new to ask
    /// for, that would only be followed by the same request, so an idle consumer costs nothing.
    expiry: Expiry,
    items: SmallVec<[Item; 2]>,
}

/// In the order of their first use.
#[derive(Clone, Default)]
pub(super) struct Sessions {
    list: Vec<Session>,
    /// By broker.
    places: SmallVec<[Option<u8>; 8]>,
}

impl Sessions {
    fn place_of(&self, broker: BrokerId) -> Option<usize> {
        self.places.get(broker).copied().flatten().map(usize::from)
    }

    #[cold]
    fn open(&mut self, broker: BrokerId) -> usize {
        self.places.resize(self.places.len().max(broker + 1), None);
        self.places[broker] = Some(self.list.len() as u8);
        let items = SmallVec::new();
        self.list.push(Session { broker, stage: Stage::Idle, arrives_at: 0, expiry: Expiry::Needless, items });
        self.list.len() - 1
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Expiry {
    Needless,
    Wanted,
    At(Micros),
}

#[derive(Clone, Copy)]
struct Item {
    part: PartId,
    from: Offset,
    epoch: u32,
    answer: Answer,
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Records(Offset),
    WrongBroker,
    OutOfRange,
    /// The log that it was reading has been cut here.
    Diverged(Offset),
}

#[derive(Clone, Copy)]
pub(in crate::model) struct FetchRef {
    consumer: u32,
    life: Life,
    session: u32,
}

impl World {
    pub(super) fn send_fetches(&mut self, id: ConsumerId) {
        let Consumer { process, life, .. } = &mut self.consumers[id];
        let life = *life;
        // A broker is left alone while anything that it sent is unread, so that its session stays whole.
        let unread = process.buffered.iter().filter_map(|&part| process.holding(part)?.leader);
        let unread = unread.fold(0u64, |brokers, broker| brokers | 1 << broker);
        let (mut leaderless, mut changed) = (false, 0u64);
        process.holdings.visit_unfetched(|holding| {
            let is_ready = holding.paused_until <= self.net.now && holding.lookup == Lookup::Done;
            let Some(from) = holding.position.filter(|_| is_ready) else { return };
            if holding.leader.is_none() && process.retry_at <= self.net.now {
                holding.leader = self.partitions[holding.part].leader;
            }
            leaderless |= holding.leader.is_none();
            let Some(broker) = holding.leader.filter(|broker| unread & 1 << broker == 0) else { return };
            let index = process.sessions.place_of(broker).unwrap_or_else(|| process.sessions.open(broker));
            changed |= 1 << index;
            let session = &mut process.sessions.list[index];
            if session.stage == Stage::Idle {
                holding.in_fetch = true;
                session.items.push(Item {
                    part: holding.part,
                    from,
                    epoch: holding.epoch,
                    answer: Answer::WrongBroker,
                });
            }
        });
        while changed != 0 {
            let index = changed.trailing_zeros();
            changed &= changed - 1;
            let fetch = FetchRef { consumer: id as u32, life, session: index };
            let session = &mut self.consumers[id].process.sessions.list[index as usize];
            if session.stage == Stage::Idle {
                (session.stage, session.expiry, session.arrives_at) =
                    (Stage::Sent, Expiry::Needless, self.net.now + self.cluster.latency);
                self.send(Event::Fetch(fetch, false));
            } else if session.expiry == Expiry::Needless {
                session.expiry = Expiry::Wanted;
                if session.stage == Stage::Held {
                    self.serve_fetch(fetch, false);
                }
            }
        }
        if leaderless {
            self.retry_later(id);
        }
    }

    /// The leader's side.
    pub(in crate::model) fn serve_fetch(&mut self, fetch: FetchRef, expired: bool) {
        let Consumer { process, config, life, .. } = &mut self.consumers[fetch.consumer as usize];
        let Some(session) = process.sessions.list.get_mut(fetch.session as usize).filter(|_| *life == fetch.life)
        else {
            return;
        };
        if expired && (session.stage != Stage::Held || session.expiry != Expiry::At(self.net.now)) {
            return;
        }
        let up = self.brokers[session.broker].state == crate::model::broker::BrokerState::Up;
        let (mut bytes, mut urgent) = (0, expired);
        for item in &mut session.items {
            let partition = &self.partitions[item.part];
            let (log, valid_below) = (&partition.log, partition.log.valid_below(item.epoch));
            item.answer = if !up || partition.leader != Some(session.broker) {
                Answer::WrongBroker
            } else if valid_below < item.from && config.app.client != Client::Sarama {
                Answer::Diverged(valid_below)
            } else if !(log.start..=log.end).contains(&item.from) {
                Answer::OutOfRange
            } else {
                let mut count = partition.visible_end(config.read_committed).saturating_sub(item.from);
                if count * log.record_bytes > config.partition_fetch_bytes {
                    count = (config.partition_fetch_bytes / log.record_bytes).max(1);
                }
                (bytes, item.epoch) = (bytes + count * log.record_bytes, log.epoch());
                Answer::Records(item.from + count)
            };
            urgent |= !matches!(item.answer, Answer::Records(_));
        }
        if urgent || bytes >= config.fetch_min_bytes.max(1) {
            session.stage = Stage::Answered;
            let answer = ConsumerEvent::Fetched(fetch.session as usize);
            return self.send(Event::Consumer(fetch.consumer as usize, fetch.life, answer));
        }
        session.stage = Stage::Held;
        if session.expiry == Expiry::Wanted || (bytes > 0 && session.expiry == Expiry::Needless) {
            let at =
                session.arrives_at + (self.net.now + 1 - session.arrives_at).next_multiple_of(config.fetch_max_wait);
            session.expiry = Expiry::At(at);
            self.net.at(at, Event::Fetch(fetch, true));
        }
    }

    /// The partition has more to read, or has lost its leader.
    pub(in crate::model) fn wake_fetches(&mut self, part: PartId) {
        for reader in 0..self.partitions[part].readers.len() {
            let id = self.partitions[part].readers[reader];
            let Consumer { process, life, .. } = &self.consumers[id];
            let leader = process.holding(part).and_then(|holding| holding.leader);
            let is_held = |&place: &usize| process.sessions.list[place].stage == Stage::Held;
            if let Some(session) = leader.and_then(|broker| process.sessions.place_of(broker)).filter(is_held) {
                self.serve_fetch(FetchRef { consumer: id as u32, life: *life, session: session as u32 }, false);
            }
        }
    }

    pub(super) fn on_fetched(&mut self, id: ConsumerId, index: usize) {
        let Consumer { process, config, .. } = &mut self.consumers[id];
        let session = &mut process.sessions.list[index];
        // With the application away, the real fetch would have come back empty and not been sent again.
        let gave_up_at = session.arrives_at.max(process.left_poll_at) + config.fetch_max_wait + self.cluster.latency;
        let too_late = process.activity != Activity::Polling && self.net.now > gave_up_at;
        session.stage = Stage::Idle;
        for place in 0..session.items.len() {
            let Consumer { process, config, .. } = &mut self.consumers[id];
            let item = process.sessions.list[index].items[place];
            let Some(holding) = process.holding_mut(item.part).filter(|h| h.in_fetch && h.position == Some(item.from))
            else {
                continue;
            };
            holding.in_fetch = false;
            match item.answer {
                Answer::Records(end) if end > item.from && !too_late => {
                    (holding.fetched, holding.epoch) = (end, item.epoch);
                    process.buffered.push_back(item.part);
                }
                Answer::Records(_) => {}
                Answer::WrongBroker => {
                    holding.leader = None;
                    self.retry_later(id);
                    self.refresh_metadata(id);
                }
                // sarama stops reading the partition, which ends its session. The next one resets.
                Answer::OutOfRange if config.app.client == Client::Sarama && holding.handed_at.is_some() => {
                    (holding.in_fetch, process.must_rejoin) = (true, true);
                }
                Answer::OutOfRange => (holding.lookup, process.lacks_positions) = (Lookup::OutOfRange, true),
                Answer::Diverged(offset) => self.rewind_to_divergence(id, item.part, offset),
            }
        }
        self.consumers[id].process.sessions.list[index].items.clear();
        self.poll_if_waiting(id);
    }

    fn rewind_to_divergence(&mut self, id: ConsumerId, part: PartId, offset: Offset) {
        if self.consumers[id].config.offset_reset == OffsetReset::Fail {
            return self.fail(id, "LogTruncationException", Reason::Truncated);
        }
        self.say_of(id, Tone::Trouble, msg!("event.diverged", partition = self.label(part), offset = offset));
        self.set_position(id, part, offset, self.partitions[part].log.epoch(), Positioning::Moved(Reason::Truncated));
    }
}
