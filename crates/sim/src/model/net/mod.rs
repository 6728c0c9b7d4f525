//! The only way out of a party: messages to others, timers for itself, and facts for the observer.

mod envelope;
mod links;
mod notices;
mod timers;

pub(crate) use envelope::{Address, Envelope, Incarnation, Message, ReplyTo};
pub(crate) use notices::{ClusterNotice, ConsumerNotice, CoordinatorNotice, Notice, ProducerNotice};
pub(crate) use timers::{ClusterTimer, ConsumerTimer, CoordinatorTimer, Leg, Timer};

use super::facts::Fact;
use crate::agenda::Agenda;
use crate::protocol::{ConsumerId, Response, TracedKind};
use crate::time::{Micros, SECOND};
use links::Links;
use std::collections::VecDeque;
use std::rc::Rc;

#[derive(Clone)]
pub(in crate::model) enum Event {
    Arrival(Envelope),
    Timer(Timer),
    /// A message that has been held at a cut, since this time, is due again.
    Release(Box<Envelope>, Micros),
    /// A commit that the scenario has delayed arrives, whatever has become of its connection.
    Delayed(Box<Envelope>),
    /// A failed commit's answer leaves.
    Refusal(Box<Envelope>),
    /// One of a consumer's cuts may be over.
    Heal(ConsumerId),
}

#[derive(Clone)]
pub(crate) struct Outbox {
    pub now: Micros,
    pub latency: Micros,
    pub(in crate::model) links: Links,
    agenda: Agenda<Event>,
    notices: VecDeque<Notice>,
    facts: Vec<Fact>,
}

/// What a party does with it.
impl Outbox {
    #[inline]
    pub fn send(&mut self, from: Address, to: Address, message: Message) {
        let envelope = Envelope { from, to, message };
        if let Some((consumer, kind)) = envelope.traced() {
            self.note(Fact::Wire(consumer, kind));
        }
        if self.links.are_sound() {
            self.agenda.at(self.now + self.latency, Event::Arrival(envelope));
        } else {
            self.send_over_faulty_link(envelope);
        }
    }

    #[cold]
    fn send_over_faulty_link(&mut self, envelope: Envelope) {
        let usual = self.now + self.latency;
        match self.links.tamper(&envelope, usual) {
            (at, Some(error)) => self.agenda.at(at, Event::Refusal(Box::new(error))),
            (at, None) if at == usual => self.agenda.at(at, Event::Arrival(envelope)),
            (at, None) => {
                self.note_stalled(&envelope);
                self.agenda.at(at, Event::Delayed(Box::new(envelope)));
            }
        }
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

    #[inline]
    pub fn note(&mut self, fact: Fact) {
        self.facts.push(fact);
    }
}

/// What the router does with it.
impl Outbox {
    pub fn new(latency: Micros) -> Self {
        Self {
            now: 0,
            latency,
            links: Links::default(),
            agenda: Agenda::default(),
            notices: VecDeque::new(),
            facts: Vec::new(),
        }
    }

    pub(in crate::model) fn postpone(&mut self, until: Micros, event: Event) {
        self.agenda.at(until, event);
    }

    pub(in crate::model) fn note_stalled(&mut self, envelope: &Envelope) {
        if let Some((consumer, correlation)) = envelope.correlation() {
            self.note(Fact::Wire(consumer, TracedKind::Stalled { consumer, correlation }));
        }
    }

    pub(in crate::model) fn note_delivered(&mut self, envelope: &Envelope) {
        if let Some((consumer, correlation)) = envelope.correlation() {
            self.note(Fact::Wire(consumer, TracedKind::Delivered { consumer, correlation }));
        }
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
