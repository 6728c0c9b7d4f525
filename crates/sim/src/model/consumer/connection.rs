//! Finding the coordinator, sending requests, and giving up on those that are not answered.

use super::client::Silence;
use super::commit::Commit;
use super::{Consumer, Context};
use crate::model::facts::{ConsumerFact, Fact};
use crate::model::net::{Address, ConsumerTimer, Message};
use crate::protocol::{Api, BrokerId, CorrelationId, ErrorCode, MemberId, Request, TracedKind};
use crate::time::Micros;
use std::collections::VecDeque;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Coordinator {
    #[default]
    Unknown,
    Sought,
    Connecting {
        broker: BrokerId,
        deadline: Micros,
    },
    Connected(BrokerId),
}

/// What follows when the connection to the coordinator has closed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Afterwards {
    FindCoordinator,
    /// To the same broker, as sarama does after a timeout.
    Reconnect,
}

/// A request, and what the answer has to be read against.
#[derive(Clone)]
pub(super) struct Call {
    pub request: Rc<Request>,
    /// Any broker, until it is sent.
    pub server: Address,
    pub member: Option<MemberId>,
    pub generation: i32,
    /// None once the application has stopped waiting for it.
    pub commit: Option<Commit>,
}

#[derive(Clone)]
struct InFlight {
    correlation: CorrelationId,
    deadline: Micros,
    call: Call,
}

#[derive(Clone, Default)]
pub(super) struct Connection {
    coordinator: Coordinator,
    /// For the coordinator, once there is a free connection to it.
    unsent: Vec<Call>,
    /// In the order they were sent.
    in_flight: VecDeque<InFlight>,
    /// One timer serves every deadline.
    checked_at: Option<Micros>,
}

impl Connection {
    pub fn to(coordinator: Option<BrokerId>) -> Self {
        Self { coordinator: coordinator.map_or(Coordinator::Unknown, Coordinator::Connected), ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.coordinator, Coordinator::Connected(_))
    }

    pub fn is_opening(&self) -> bool {
        matches!(self.coordinator, Coordinator::Sought | Coordinator::Connecting { .. })
    }

    pub fn has_unsent(&self, api: Api) -> bool {
        self.unsent.iter().any(|call| call.request.api() == api)
    }

    pub fn awaits(&self, api: Api) -> bool {
        self.has_unsent(api) || self.in_flight.iter().any(|sent| sent.call.request.api() == api)
    }

    pub fn commits(&self) -> impl Iterator<Item = &Commit> {
        self.in_flight.iter().map(|sent| &sent.call).chain(&self.unsent).filter_map(|call| call.commit.as_ref())
    }

    /// A frozen process reads what has arrived before it looks at the clock.
    pub fn postpone(&mut self, by: Micros) {
        self.in_flight.iter_mut().for_each(|sent| sent.deadline += by);
        if let Coordinator::Connecting { deadline, .. } = &mut self.coordinator {
            *deadline += by;
        }
    }

    fn place_of(&self, correlation: CorrelationId) -> Option<usize> {
        self.in_flight.binary_search_by_key(&correlation, |sent| sent.correlation).ok()
    }

    /// None for an answer that comes over a connection that it has closed.
    pub fn answered(&mut self, correlation: CorrelationId) -> Option<Call> {
        self.in_flight.remove(self.place_of(correlation)?).map(|sent| sent.call)
    }

    /// A commit that has outlasted the application's patience. If it has been sent, it may still land.
    fn take_overdue_commit(&mut self, now: Micros) -> Option<Commit> {
        let is_overdue = |commit: &mut Commit| commit.deadline().is_some_and(|deadline| deadline <= now);
        match self.unsent.iter_mut().position(|call| call.commit.as_mut().is_some_and(is_overdue)) {
            Some(place) => self.unsent.remove(place).commit,
            None => self.in_flight.iter_mut().find_map(|sent| sent.call.commit.take_if(is_overdue)),
        }
    }

    fn next_deadline(&self) -> Option<Micros> {
        let connecting = match self.coordinator {
            Coordinator::Connecting { deadline, .. } => Some(deadline),
            _ => None,
        };
        let requests = self.in_flight.iter().map(|sent| sent.deadline);
        requests.chain(self.commits().filter_map(Commit::deadline)).chain(connecting).min()
    }
}

impl Consumer {
    /// Whether the connection that this request went over is still open.
    pub(in crate::model) fn awaits(&self, correlation: CorrelationId) -> bool {
        self.process.connection.place_of(correlation).is_some()
    }

    /// Asks a broker other than the coordinator.
    pub(super) fn ask(&mut self, server: Address, request: Request, cx: &mut Context) -> CorrelationId {
        self.send(server, self.call(request, None), cx)
    }

    /// The request waits while the coordinator is being found, and fails if it cannot be.
    pub(super) fn ask_coordinator(&mut self, request: Request, commit: Option<Commit>, cx: &mut Context) {
        if let Some(deadline) = commit.as_ref().and_then(Commit::deadline) {
            self.check_requests_by(deadline, cx);
        }
        let call = self.call(request, commit);
        self.process.connection.unsent.push(call);
        self.send_unsent(cx);
    }

    /// sarama has one connection to each broker, where a request waits behind the fetch that the broker is holding.
    pub(super) fn send_unsent(&mut self, cx: &mut Context) {
        match self.process.connection.coordinator {
            _ if self.process.connection.unsent.is_empty() => {}
            Coordinator::Connected(broker) if self.has_claims() && self.is_fetching_from(broker) => {
                self.watch_fetch(broker, cx);
            }
            Coordinator::Connected(broker) => {
                for call in std::mem::take(&mut self.process.connection.unsent) {
                    self.send(Address::Coordinator(self.group, broker), call, cx);
                }
            }
            _ => self.find_coordinator(cx),
        }
    }

    /// The broker from which sarama cannot fetch, because it is holding a JoinGroup or a SyncGroup.
    #[inline]
    pub(super) fn connection_in_use(&self) -> Option<BrokerId> {
        let is_held = |sent: &&InFlight| matches!(sent.call.request.api(), Api::JoinGroup | Api::SyncGroup);
        let mut in_flight = self.process.connection.in_flight.iter().take_while(|_| self.has_claims());
        in_flight.find(is_held).map(|sent| sent.call.server.broker())
    }

    fn call(&self, request: Request, commit: Option<Commit>) -> Call {
        Call {
            request: Rc::new(request),
            server: Address::AnyBroker,
            member: self.process.member,
            generation: self.process.generation,
            commit,
        }
    }

    fn send(&mut self, server: Address, call: Call, cx: &mut Context) -> CorrelationId {
        self.correlation += 1;
        let patience = match *call.request {
            Request::JoinGroup { .. } => self.library().join_patience(&self.config),
            _ => self.config.request_timeout,
        };
        let correlation = self.correlation;
        let deadline = cx.now() + patience;
        cx.out.send(self.address(), server, Message::Request(correlation, call.request.clone()));
        self.process.connection.in_flight.push_back(InFlight { correlation, deadline, call: Call { server, ..call } });
        self.check_requests_by(deadline, cx);
        correlation
    }

    /// Unless it has one, or is looking already.
    pub(super) fn find_coordinator(&mut self, cx: &mut Context) {
        if self.process.connection.coordinator == Coordinator::Unknown {
            self.process.connection.coordinator = Coordinator::Sought;
            self.ask(Address::AnyBroker, Request::FindCoordinator { group: self.group }, cx);
        }
    }

    pub(super) fn on_coordinator_found(&mut self, found: Option<BrokerId>, cx: &mut Context) {
        let Some(broker) = found else { return self.lose_coordinator(cx) };
        let deadline = cx.now() + self.config.request_timeout;
        self.process.connection.coordinator = Coordinator::Connecting { broker, deadline };
        cx.out.send(self.address(), Address::Coordinator(self.group, broker), Message::Connect);
        self.check_requests_by(deadline, cx);
    }

    pub(super) fn on_connected(&mut self, to: BrokerId, cx: &mut Context) {
        let connection = &mut self.process.connection;
        if !matches!(connection.coordinator, Coordinator::Connecting { broker, .. } if broker == to) {
            return;
        }
        connection.coordinator = Coordinator::Connected(to);
        if self.library().silence() == Silence::EndsConnection {
            self.process.heard_at = cx.now();
        }
        self.send_unsent(cx);
        self.poll_if_waiting(cx);
    }

    pub(super) fn on_disconnected(&mut self, server: Address, cx: &mut Context) {
        if let Address::Broker(broker) | Address::Coordinator(_, broker) = server {
            self.close_connection(Address::Coordinator(self.group, broker), cx);
        }
        self.close_connection(server, cx);
        if let Address::Broker(broker) = server {
            self.lose_share_session(broker, cx);
        }
        self.poll_if_waiting(cx);
    }

    pub(super) fn close_connection(&mut self, server: Address, cx: &mut Context) {
        self.fail_requests(server, Afterwards::FindCoordinator, cx);
    }

    /// Fails every request that is out on a connection.
    fn fail_requests(&mut self, server: Address, afterwards: Afterwards, cx: &mut Context) {
        let connection = &mut self.process.connection;
        let (failed, rest): (VecDeque<_>, _) =
            connection.in_flight.drain(..).partition(|sent| sent.call.server == server);
        connection.in_flight = rest;
        let error = |sent: &InFlight, now| match sent.deadline <= now {
            true => ErrorCode::RequestTimedOut,
            false => ErrorCode::NetworkException,
        };
        let consumer = self.id;
        let now = cx.now();
        for sent in &failed {
            let correlation = sent.correlation;
            let abandoned = TracedKind::Abandoned { consumer, correlation, error: error(sent, now) };
            cx.out.note(Fact::Wire(consumer, abandoned));
        }
        let coordinator = match connection.coordinator {
            Coordinator::Connecting { broker, .. } | Coordinator::Connected(broker) => Some(broker),
            Coordinator::Unknown | Coordinator::Sought => None,
        };
        let is_coordinator = coordinator.is_some_and(|broker| server == Address::Coordinator(self.group, broker));
        if is_coordinator && afterwards == Afterwards::FindCoordinator {
            self.lose_coordinator(cx);
        }
        for sent in failed {
            let error = error(&sent, now);
            self.on_failure(sent.correlation, sent.call, error, cx);
        }
    }

    /// A coordinator that was there is looked for again at once. After that, each caller backs off.
    fn lose_coordinator(&mut self, cx: &mut Context) {
        let connection = &mut self.process.connection;
        let was_open = connection.is_open();
        connection.coordinator = Coordinator::Unknown;
        if was_open {
            return self.find_coordinator(cx);
        }
        let unsent = std::mem::take(&mut connection.unsent);
        if self.process.must_rejoin {
            self.retry_join(ErrorCode::CoordinatorNotAvailable, cx);
        }
        for call in unsent {
            self.on_failure(CorrelationId::default(), call, ErrorCode::CoordinatorNotAvailable, cx);
        }
    }

    /// It has heard nothing for too long.
    pub(super) fn give_up_on_coordinator(&mut self, cx: &mut Context) {
        if let Coordinator::Connected(broker) = self.process.connection.coordinator {
            self.note(ConsumerFact::CoordinatorSilent, cx);
            let server = Address::Coordinator(self.group, broker);
            if !self.has_claims() {
                return self.close_connection(server, cx);
            }
            self.abandon_fetch(broker, cx);
            self.fail_requests(server, Afterwards::Reconnect, cx);
            self.send_unsent(cx);
        }
    }

    fn check_requests_by(&mut self, deadline: Micros, cx: &mut Context) {
        let deadline = deadline.max(cx.now());
        if self.process.connection.checked_at.is_none_or(|at| deadline < at) {
            self.process.connection.checked_at = Some(deadline);
            self.wake_at(deadline, ConsumerTimer::RequestDeadline, cx);
        }
    }

    /// Deals with one deadline that has passed, and comes back for the next.
    pub(super) fn on_request_deadline(&mut self, cx: &mut Context) {
        let connection = &mut self.process.connection;
        let now = cx.now();
        if connection.checked_at.take_if(|at| *at <= now).is_none() {
            return;
        }
        let overdue = connection.in_flight.iter().find(|sent| sent.deadline <= now).map(|sent| sent.call.server);
        match (connection.take_overdue_commit(now), overdue, connection.coordinator) {
            (Some(commit), ..) => self.on_commit_answer(commit, Err(ErrorCode::RequestTimedOut), false, cx),
            (None, Some(Address::Coordinator(..)), _) => self.give_up_on_coordinator(cx),
            (None, Some(server), _) => self.close_connection(server, cx),
            (None, None, Coordinator::Connecting { deadline, .. }) if deadline <= now => self.lose_coordinator(cx),
            (None, None, _) => {}
        }
        if let Some(deadline) = self.process.connection.next_deadline() {
            self.check_requests_by(deadline, cx);
        }
        self.poll_if_waiting(cx);
    }
}
