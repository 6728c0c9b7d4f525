//! A leader holding fetches until there is something to send.

use super::{BrokerState, Cluster, Partition, set_timer};
use crate::model::net::{Address, ClusterTimer, Message, Outbox};
use crate::protocol::{
    BrokerId, ConsumerId, Fetch, FetchAnswer, FetchLimits, FetchPartition, FetchSessionId, LogEpoch, Offset, PartId,
};
use crate::time::Micros;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(super) struct FetchSessions {
    list: Vec<Session>,
    ids: BTreeMap<(ConsumerId, BrokerId), FetchSessionId>,
}

/// A session's partitions are in one of two places, so that its cost follows the records and not the partitions:
/// in the held request if they may have something to tell, and else [`Waiting`] at the partition.
#[derive(Clone)]
struct Session {
    client: Address,
    broker: BrokerId,
    /// Counts the times that it was opened anew.
    generation: u32,
    /// Those that have had news between two requests, or did not fit in the last response.
    stirred: Vec<FetchPartition>,
    held: Option<Box<Fetch>>,
    arrived_at: Micros,
    expires_at: Option<Micros>,
}

#[derive(Clone, Copy)]
pub(super) struct Waiting {
    session: FetchSessionId,
    generation: u32,
    from: Offset,
    epoch: Option<LogEpoch>,
}

impl FetchSessions {
    #[inline]
    fn get(&mut self, id: FetchSessionId) -> &mut Session {
        &mut self.list[id.0 as usize]
    }

    #[cold]
    fn open(&mut self, client: Address, broker: BrokerId) -> FetchSessionId {
        let Address::Consumer(consumer, _) = client else { unreachable!("only consumers fetch") };
        let new = FetchSessionId(self.list.len() as u32);
        let id = *self.ids.entry((consumer, broker)).or_insert(new);
        let generation = self.list.get(id.0 as usize).map_or(0, |old| old.generation + 1);
        let stirred = Vec::new();
        let session = Session { client, broker, generation, stirred, held: None, arrived_at: 0, expires_at: None };
        if id == new {
            self.list.push(session)
        } else {
            *self.get(id) = session
        }
        id
    }
}

impl Partition {
    /// The answer and how many bytes it has, when the response has `taken` already. None if not even one batch fits.
    #[inline]
    fn read(&self, asked: &FetchPartition, limits: &FetchLimits, taken: u64) -> Option<(FetchAnswer, u64)> {
        let log = &self.log;
        let epoch = self.log.epoch();
        if let Some(end) = asked.epoch.map(|epoch| log.valid_below(epoch)).filter(|&end| end < asked.from) {
            return Some((FetchAnswer::Diverged { end, epoch }, 0));
        }
        if !(log.start..=log.end).contains(&asked.from) {
            return Some((FetchAnswer::OutOfRange, 0));
        }
        let mut count = self.visible_end(limits.isolation).since(asked.from);
        let room = limits.partition_bytes.min(limits.total_bytes.saturating_sub(taken));
        if count * log.record_bytes > room {
            // A client drops the part of a batch. So that it can go on, a response's first batch is whole at any size.
            let cut = log.batch_at(asked.from + room / log.record_bytes);
            count = match cut.start.since(asked.from) {
                0 if taken > 0 => return None,
                0 => cut.end.since(asked.from).min(count),
                whole => whole,
            };
        }
        let answer =
            if count == 0 { FetchAnswer::Nothing } else { FetchAnswer::Records { end: asked.from + count, epoch } };
        Some((answer, count * log.record_bytes))
    }
}

impl Cluster {
    #[inline]
    pub(super) fn on_fetch(&mut self, client: Address, broker: BrokerId, mut fetch: Box<Fetch>, out: &mut Outbox) {
        let id = *fetch.session.get_or_insert_with(|| self.sessions.open(client, broker));
        let session = self.sessions.get(id);
        debug_assert!(session.held.is_none(), "a consumer has one fetch at a time with a broker");
        if !session.stirred.is_empty() {
            // They go first, so that a full response never leaves the same partitions out.
            fetch.partitions.insert_many(0, session.stirred.drain(..));
        }

        session.held = Some(fetch);
        session.arrived_at = out.now;
        session.expires_at = None;
        self.serve_fetch(id, out);
    }

    /// The partition has more to read, or has lost its leader.
    #[inline]
    pub(super) fn wake_fetches(&mut self, part: PartId, out: &mut Outbox) {
        if !self.share_groups.is_empty() {
            self.wake_share_fetches(part, out);
        }
        for &Waiting { session: id, generation, from, epoch } in &std::mem::take(&mut self.partitions[part].fetches) {
            let session = self.sessions.get(id);
            if session.generation == generation {
                let asked = FetchPartition { part, from, epoch, answer: FetchAnswer::Nothing };
                match &mut session.held {
                    Some(fetch) => fetch.partitions.push(asked),
                    None => session.stirred.push(asked),
                }
                self.serve_fetch(id, out);
            }
        }
    }

    pub(super) fn expire_fetch(&mut self, id: FetchSessionId, out: &mut Outbox) {
        if self.sessions.get(id).expires_at == Some(out.now) {
            self.serve_fetch(id, out);
        }
    }

    /// A fetch that finds nothing is held for good. A real one would come back empty and be sent again unchanged.
    fn serve_fetch(&mut self, id: FetchSessionId, out: &mut Outbox) {
        let session = self.sessions.get(id);
        let Some(Fetch { limits, partitions, .. }) = session.held.as_deref_mut() else { return };
        let limits = *limits;
        let leader = Some(session.broker).filter(|&broker| self.brokers[broker].state == BrokerState::Up);
        let mut bytes = 0;
        let mut is_urgent = session.expires_at == Some(out.now);
        partitions.retain(|asked| {
            let partition = &mut self.partitions[asked.part];
            let leads = leader.is_some() && partition.leader == leader;
            let read = if leads { partition.read(asked, &limits, bytes) } else { Some((FetchAnswer::NotLeader, 0)) };
            let Some((answer, size)) = read else {
                session.stirred.push(*asked);
                return false;
            };
            asked.answer = answer;
            bytes += size;
            match answer {
                FetchAnswer::Records { .. } => {}
                FetchAnswer::Nothing => {
                    let waiting =
                        Waiting { session: id, generation: session.generation, from: asked.from, epoch: asked.epoch };
                    match partition.fetches.iter_mut().find(|earlier| earlier.session == id) {
                        Some(earlier) => *earlier = waiting,
                        None => partition.fetches.push(waiting),
                    }
                }
                _ => is_urgent = true,
            }
            answer != FetchAnswer::Nothing
        });
        if let Some(mut fetch) = session.held.take_if(|_| is_urgent || bytes >= limits.min_bytes.max(1)) {
            fetch.partitions.sort_unstable_by_key(|answered| answered.part);
            out.send(Address::Broker(session.broker), session.client, Message::Fetch(fetch));
        } else if bytes > 0 && session.expires_at.is_none() {
            let at = session.arrived_at + (out.now + 1 - session.arrived_at).next_multiple_of(limits.max_wait);
            session.expires_at = Some(at);
            set_timer(at, ClusterTimer::ExpireFetch(id), out);
        }
    }
}
