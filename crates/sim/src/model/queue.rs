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

/// A time and a sequence number.
type Due = (Micros, u64);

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
    pub fn send(&mut self, at: Micros, event: Event) {
        self.scheduled += 1;
        self.network.push_back(((at, self.scheduled), event));
    }

    pub fn at(&mut self, at: Micros, event: Event) {
        self.scheduled += 1;
        if at <= self.now + MILLISECOND && self.soon.back().is_none_or(|(last, _)| last.0 <= at) {
            return self.soon.push_back(((at, self.scheduled), event));
        }
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.parked.push(None);
            self.parked.len() - 1
        });
        self.parked[place] = Some(event);
        self.timers.push(Reverse(((at, self.scheduled), place)));
    }

    pub fn pop_before(&mut self, end: Micros) -> Option<(Micros, Event)> {
        const NEVER: Due = (Micros::MAX, 0);
        let [message, soon] = [&self.network, &self.soon].map(|line| line.front().map_or(NEVER, |(due, _)| *due));
        let (timer, place) = self.timers.peek().map_or((NEVER, 0), |next| next.0);
        let first = message.min(soon).min(timer);
        if first.0 >= end {
            return None;
        }
        self.now = first.0;
        let event = if first == timer {
            self.timers.pop();
            self.vacant.push(place);
            self.parked[place].take()?
        } else {
            if first == soon { self.soon.pop_front() } else { self.network.pop_front() }?.1
        };
        Some((first.0, event))
    }
}
