//! Everything that is due to happen, in order of time and then of scheduling.

use super::broker::{Chore, Leg, TransactionRequest, WriteRequest};
use super::consumer::{ConsumerEvent, FetchRef};
use super::group::{GroupTimer, Request};
use super::producer::ProducerEvent;
use super::{ConsumerId, GroupId, Life, SenderId};
use crate::time::{MILLISECOND, Micros};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

#[derive(Clone)]
pub(super) enum Event {
    Consumer(ConsumerId, Life, ConsumerEvent),
    /// A fetch reaches its broker, or (true) has waited there long enough.
    Fetch(FetchRef, bool),
    Coordinator(Box<Request>),
    GroupTimer(GroupId, GroupTimer),
    Producer(SenderId, Life, ProducerEvent),
    Write(Box<WriteRequest>),
    Transaction(Box<TransactionRequest>),
    Link(usize, Leg),
    Chore(Chore),
}

/// A time and then a sequence number, which compare in one step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(8))]
struct Due(u128);

impl Due {
    fn time(self) -> Micros {
        (self.0 >> 64) as Micros
    }
}

#[derive(Clone, Default)]
pub(super) struct Queue {
    scheduled: u64,
    /// When the last event was due.
    now: Micros,
    /// Latency is the same everywhere, so messages arrive in the order they were sent and need no sorting.
    network: VecDeque<(Due, Event)>,
    /// Timers that are due within a millisecond and came in order, as most do.
    soon: VecDeque<(Due, Event)>,
    timers: BinaryHeap<Reverse<(Due, usize)>>,
    /// The timers' events stay put while the heap moves their places around.
    parked: Vec<Option<Event>>,
    vacant: Vec<usize>,
}

impl Queue {
    fn due(&mut self, at: Micros) -> Due {
        self.scheduled += 1;
        Due(u128::from(at) << 64 | u128::from(self.scheduled))
    }

    #[inline]
    pub fn send(&mut self, at: Micros, event: Event) {
        let due = self.due(at);
        self.network.push_back((due, event));
    }

    #[inline]
    pub fn at(&mut self, at: Micros, event: Event) {
        let due = self.due(at);
        if at <= self.now + MILLISECOND && self.soon.back().is_none_or(|(last, _)| *last < due) {
            self.soon.push_back((due, event));
        } else {
            self.park(due, event);
        }
    }

    fn park(&mut self, due: Due, event: Event) {
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.parked.push(None);
            self.parked.len() - 1
        });
        self.parked[place] = Some(event);
        self.timers.push(Reverse((due, place)));
    }

    pub fn pop_before(&mut self, end: Micros) -> Option<(Micros, Event)> {
        const NEVER: Due = Due(u128::MAX);
        let [message, soon] = [&self.network, &self.soon].map(|line| line.front().map_or(NEVER, |(due, _)| *due));
        let (timer, place) = self.timers.peek().map_or((NEVER, 0), |next| next.0);
        let (first, line) = if soon < message { (soon, &mut self.soon) } else { (message, &mut self.network) };
        let (due, event) = if timer < first && timer.time() < end {
            self.timers.pop();
            self.vacant.push(place);
            (timer, self.parked[place].take()?)
        } else if first.time() < end {
            line.pop_front()?
        } else {
            return None;
        };
        self.now = due.time();
        Some((self.now, event))
    }
}
