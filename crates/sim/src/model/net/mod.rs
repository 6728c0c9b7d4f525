//! The only way out of a party: messages to others, timers for itself, and facts for the observer.

mod envelope;
mod links;
mod notices;
mod timers;

pub(crate) use envelope::{Address, Envelope, Incarnation, Message, ReplyTo};
pub(crate) use notices::{ClusterNotice, ConsumerNotice, CoordinatorNotice, Notice, ProducerNotice};
pub(crate) use timers::{ClusterTimer, ConsumerTimer, CoordinatorTimer, GroupTimer, Leg, Timer};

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
    has_urgent_facts: bool,
}

/// What a party does with it.
impl Outbox {
    #[inline(always)]
    pub fn send(&mut self, from: Address, to: Address, message: Message) {
        let envelope = Envelope { from, to, message };
        if self.links.are_sound() && !matches!(envelope.message, Message::Request(..) | Message::Response(..)) {
            self.agenda.at(self.now + self.latency, Event::Arrival(envelope));
        } else {
            self.send_with_care(envelope);
        }
    }

    /// Traces it, and lets a faulty link have its way with it. Records, which are most of the traffic, need neither.
    #[cold]
    fn send_with_care(&mut self, envelope: Envelope) {
        if let Some((consumer, kind)) = envelope.traced() {
            self.note(Fact::Wire(consumer, kind));
        }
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
        self.has_urgent_facts = true;
    }

    /// For a fact that every batch has, and that means the same however the parties change within the instant.
    /// The observer takes these many at a time, which is far quicker. The closure lets it be built in place.
    #[inline]
    pub fn note_routine(&mut self, fact: impl FnOnce() -> Fact) {
        self.facts.extend(std::iter::once_with(fact));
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
            has_urgent_facts: false,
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

    /// Whether the observer has to be told before the next event.
    #[inline]
    pub fn are_facts_due(&self) -> bool {
        self.has_urgent_facts || !self.agenda.is_in_mid_instant()
    }

    /// For the caller to empty.
    #[inline]
    pub fn facts(&mut self) -> &mut Vec<Fact> {
        self.has_urgent_facts = false;
        &mut self.facts
    }
}

/// A wait that doubles with each failure, up to a second, as the clients' do.
pub(crate) fn backoff(first: Micros, failures: u64) -> Micros {
    (first << failures.min(10)).min(first.max(SECOND))
}
