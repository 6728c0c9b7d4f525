//! The only way out of a party: messages to others, timers for itself, and facts for the observer.

mod envelope;
mod notices;
mod timers;

pub(crate) use envelope::{Address, Envelope, Incarnation, Message, ReplyTo};
pub(crate) use notices::{ClusterNotice, ConsumerNotice, CoordinatorNotice, Notice, ProducerNotice};
pub(crate) use timers::{ClusterTimer, CoordinatorTimer, Leg, Timer};

use super::facts::Fact;
use crate::agenda::Agenda;
use crate::protocol::Response;
use crate::time::{Micros, SECOND};
use std::collections::VecDeque;
use std::rc::Rc;

#[derive(Clone)]
pub(in crate::model) enum Event {
    Arrival(Envelope),
    Timer(Timer),
    Legacy(super::queue::Event),
}

#[derive(Clone)]
pub(crate) struct Outbox {
    pub now: Micros,
    pub latency: Micros,
    agenda: Agenda<Event>,
    notices: VecDeque<Notice>,
    facts: Vec<Fact>,
}

/// What a party does with it.
impl Outbox {
    #[inline]
    pub fn send(&mut self, from: Address, to: Address, message: Message) {
        self.send_at(self.now + self.latency, Envelope { from, to, message });
    }

    #[inline]
    pub fn send_at(&mut self, at: Micros, envelope: Envelope) {
        if let Some((consumer, kind)) = envelope.traced() {
            self.note(Fact::Wire(consumer, kind));
        }
        self.agenda.at(at, Event::Arrival(envelope));
    }

    pub fn respond(&mut self, to: ReplyTo, response: Response) {
        self.send(to.server, to.client, Message::Response(to.correlation, Rc::new(response)));
    }

    /// Tells another party in the same process, which hears of it before anything else happens.
    #[inline]
    pub fn notify(&mut self, notice: Notice) {
        self.notices.push_back(notice);
    }

    #[inline]
    pub fn set_timer(&mut self, at: Micros, timer: Timer) {
        debug_assert!(at >= self.now, "a timer is set for the past");
        self.agenda.at(at, Event::Timer(timer));
    }

    pub(in crate::model) fn at(&mut self, at: Micros, event: super::queue::Event) {
        self.agenda.at(at, Event::Legacy(event));
    }

    #[inline]
    pub fn note(&mut self, fact: Fact) {
        self.facts.push(fact);
    }
}

/// What the router does with it.
impl Outbox {
    pub fn new(latency: Micros) -> Self {
        Self { now: 0, latency, agenda: Agenda::default(), notices: VecDeque::new(), facts: Vec::new() }
    }

    pub(in crate::model) fn postpone(&mut self, until: Micros, event: Event) {
        self.agenda.at(until, event);
    }

    /// Moves the clock to the next event, if it is due before `end`.
    #[inline]
    pub(in crate::model) fn next_event(&mut self, end: Micros) -> Option<Event> {
        let event = self.agenda.pop_before(end)?;
        self.now = self.agenda.now;
        Some(event)
    }

    #[inline]
    pub fn next_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    #[inline]
    pub fn facts(&mut self) -> &mut Vec<Fact> {
        &mut self.facts
    }
}

/// A wait that doubles with each failure, up to a second, as the clients' do.
pub(crate) fn backoff(first: Micros, failures: u64) -> Micros {
    (first << failures.min(10)).min(first.max(SECOND))
}
