//! Handing each message, timer and notice to its party, unless a cut or a frozen process holds it up.

use super::facts::{ConsumerFact, Fact};
use super::net::{
    Address, ConsumerTimer, Envelope, Event, GroupTimer, Message, Notice, ProducerNotice, ReplyTo, Timer,
};
use super::{ConsumerGroup, World, cluster, consumer, coordinator, producer};
use crate::config::ProducerConfig;
use crate::protocol::{BrokerId, ConsumerId, Cut, GroupId, PartId, SenderId, output_name};
use crate::time::Micros;
use std::rc::Rc;

impl World {
    /// Deals with the next event, if it is due before `end`.
    #[inline]
    pub fn deliver_next(&mut self, end: Micros) -> bool {
        let Some(event) = self.net.next_event(end) else { return false };
        match event {
            Event::Arrival(envelope) if self.net.links.are_sound() => self.deliver(envelope),
            Event::Arrival(envelope) => self.cross_link(envelope),
            Event::Timer(timer) => self.wake(timer),
            Event::Release(envelope, since) => self.release(*envelope, since),
            Event::Delayed(envelope) => {
                self.net.note_delivered(&envelope);
                self.cross_link(*envelope);
            }
            Event::Refusal(envelope) => self.net.send(envelope.from, envelope.to, envelope.message),
            Event::Heal(consumer) => self.heal(consumer),
        }
        self.pass_notices();
        true
    }

    #[inline(always)]
    fn deliver(&mut self, envelope: Envelope) {
        match envelope.to {
            Address::Consumer(id, _) => match self.consumers[id].frozen_until(self.now()) {
                Some(thaw) => self.net.postpone(thaw, Event::Arrival(envelope)),
                None => self.tell_consumer(id, consumer::Input::Arrival(envelope)),
            },
            Address::Producer(id, _) => match self.owner_frozen_until(id) {
                Some(thaw) => self.net.postpone(thaw, Event::Arrival(envelope)),
                None => self.producers[id].handle(producer::Input::Arrival(envelope), &mut self.net),
            },
            Address::Coordinator(id, broker) => match envelope.message {
                Message::Request(correlation, request) if self.cluster.is_up(broker) => {
                    let reply_to = ReplyTo { client: envelope.from, server: envelope.to, correlation };
                    self.tell_coordinator(id, coordinator::Input::Request(reply_to, request));
                }
                // The broker accepts the connection, or its host refuses it.
                _ => self.tell_cluster(cluster::Input::Arrival(envelope)),
            },
            Address::Broker(_) | Address::AnyBroker => self.tell_cluster(cluster::Input::Arrival(envelope)),
        }
    }

    #[inline]
    fn wake(&mut self, timer: Timer) {
        match timer {
            Timer::Cluster(timer) => self.tell_cluster(cluster::Input::Timer(timer)),
            Timer::Coordinator(id, timer) => self.tell_coordinator(id, coordinator::Input::Timer(timer)),
            Timer::Consumer(id, incarnation, own) => match self.consumers[id].frozen_until(self.now()) {
                Some(thaw) if own != ConsumerTimer::Kill => self.net.postpone(thaw, Event::Timer(timer)),
                _ => self.tell_consumer(id, consumer::Input::Timer(incarnation, own)),
            },
            Timer::Group(id, GroupTimer::Autoscale) => self.autoscale(id),
            Timer::Group(id, GroupTimer::EndOutage) => self.end_outage(id),
            Timer::Producer(id, incarnation) => match self.owner_frozen_until(id) {
                Some(thaw) => self.net.postpone(thaw, Event::Timer(timer)),
                None => self.producers[id].handle(producer::Input::Wake(incarnation), &mut self.net),
            },
        }
    }

    #[inline]
    fn owner_frozen_until(&self, id: SenderId) -> Option<Micros> {
        self.consumers[self.producers[id].owner()?].frozen_until(self.now())
    }

    /// What comes in the very instant of healing is held too, so that it stays behind what came before it.
    fn cross_link(&mut self, envelope: Envelope) {
        match self.net.links.heals_for(&envelope).filter(|&until| until >= self.now()) {
            Some(until) => {
                self.net.note_stalled(&envelope);
                self.net.postpone(until, Event::Release(Box::new(envelope), self.now()));
            }
            None => self.deliver(envelope),
        }
    }

    fn release(&mut self, envelope: Envelope, since: Micros) {
        if let Some(until) = self.net.links.heals_for(&envelope).filter(|&until| until > self.now()) {
            self.net.postpone(until, Event::Release(Box::new(envelope), since));
        } else if self.is_connection_open(&envelope, since) {
            self.net.note_delivered(&envelope);
            self.deliver(envelope);
        }
    }

    /// What was waiting in a connection is gone once the client has closed it.
    fn is_connection_open(&self, envelope: &Envelope, since: Micros) -> bool {
        let consumer = &self.consumers[envelope.ends().expect("only consumers are cut off").0];
        let is_same_process = [envelope.from, envelope.to].contains(&consumer.address());
        match &envelope.message {
            // `close()` waits this long for the answer.
            Message::Request(_, request) if request.leaves() && !is_same_process => {
                self.now() - since < consumer.config().request_timeout
            }
            &Message::Request(correlation, _) | &Message::Response(correlation, _) => consumer.awaits(correlation),
            Message::Disconnected if matches!(envelope.to, Address::Broker(_)) => true,
            _ => is_same_process,
        }
    }

    fn heal(&mut self, id: ConsumerId) {
        let now = Some(self.now());
        if self.net.links.heals_at(id, Cut::Brokers) == now {
            self.net.note(Fact::Reconnected(id));
        }
        if self.net.links.heals_at(id, Cut::All) == now {
            self.net.note(Fact::Consumer(id, ConsumerFact::Healed));
        }
    }

    #[inline(always)]
    pub(super) fn pass_notices(&mut self) {
        while let Some(notice) = self.net.next_notice() {
            self.pass(notice);
        }
    }

    fn pass(&mut self, notice: Notice) {
        match notice {
            Notice::Cluster(group, notice) => self.tell_cluster(cluster::Input::Notice(group, notice)),
            Notice::Coordinator(id, notice) => self.tell_coordinator(id, coordinator::Input::Notice(notice)),
            Notice::Producer(owner, notice) => self.tell_output(owner, notice),
            Notice::Consumer(id, notice) => self.tell_consumer(id, consumer::Input::Notice(notice)),
            Notice::BrokerDown(broker) => self.close_connections(broker),
        }
    }

    #[inline]
    pub(super) fn tell_cluster(&mut self, input: cluster::Input) {
        self.cluster.handle(input, &mut self.net);
    }

    pub(super) fn tell_coordinator(&mut self, id: GroupId, input: coordinator::Input) {
        self.groups[id].coordinator.handle(input, &mut self.net);
    }

    #[inline]
    pub(super) fn tell_consumer(&mut self, id: ConsumerId, input: consumer::Input) {
        let consumer = &mut self.consumers[id];
        let group = consumer.group();
        let ConsumerGroup { database, turns, .. } = &mut self.groups[group];
        consumer.handle(input, &mut consumer::Context { out: &mut self.net, records: &self.cluster, database, turns });
        while let Some(part) = self.groups[group].turns.next_taken_over() {
            self.tell_of_overlap(id, part);
        }
    }

    /// A former owner can still be working through its batch when the next one begins.
    #[cold]
    fn tell_of_overlap(&mut self, newcomer: ConsumerId, part: PartId) {
        let group = &mut self.groups[self.consumers[newcomer].group()];
        let has_in_hand = |id: ConsumerId| self.consumers[id].process().in_hand().any(|chunk| chunk.part == part);
        let others = Vec::from_iter(group.consumers.iter().copied().filter(|&id| id != newcomer && has_in_hand(id)));
        if !others.is_empty() {
            group.turns.mark_shared(part);
            others.into_iter().chain([newcomer]).for_each(|id| self.tell_consumer(id, consumer::Input::Overlap));
        }
    }

    /// A consumer gets its producer when it first needs one.
    fn tell_output(&mut self, owner: ConsumerId, notice: ProducerNotice) {
        match (self.outputs.get(&owner), notice) {
            (Some(&id), notice) => self.producers[id].handle(producer::Input::Notice(notice), &mut self.net),
            (None, ProducerNotice::Start { is_transactional }) => {
                let consumer = &self.consumers[owner];
                let name = output_name(&self.groups[consumer.group()].name, consumer.name());
                let config = Rc::new(ProducerConfig::for_output(is_transactional, &self.plan.cluster));
                let id = self.add_producer(&name, config, Some(owner));
                self.outputs.insert(owner, id);
            }
            (None, notice) => debug_assert_eq!(notice, ProducerNotice::Halt, "it was never started"),
        }
    }

    fn close_connections(&mut self, broker: BrokerId) {
        let consumers = self.consumers.iter().map(consumer::Consumer::address);
        for client in self.producers.iter().map(producer::Producer::address).chain(consumers) {
            self.net.send(Address::Broker(broker), client, Message::Disconnected);
        }
    }
}
