//! A request paired with what became of it, and which of those are routine.

use crate::protocol::{
    Acknowledgement, AcquiredRecords, Api, BrokerId, ConsumerId, CorrelationId, ErrorCode, Membership, PartId, Peer,
};
use crate::protocol::{Request, Response, ShareSession, Traced, TracedKind};
use crate::time::Micros;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ExchangeId {
    pub consumer: ConsumerId,
    pub correlation: CorrelationId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub id: ExchangeId,
    pub api: Api,
    pub peer: Peer,
    /// False for a question to another broker, and for one to a broker that is no longer the coordinator.
    pub is_with_coordinator: bool,
    /// None if it was sent before the stretch began.
    pub request: Option<Sent<Request>>,
    pub response: Option<Sent<Response>>,
    /// When the client stopped waiting, and why.
    pub abandoned: Option<(Micros, ErrorCode)>,
    /// Its answer is long overdue.
    pub is_unanswered: bool,
    /// It went well and changed nothing about the group.
    pub is_routine: bool,
    /// When each of the later ones that failed in the same way, and are folded into this one, was sent.
    pub repeats: Vec<Micros>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sent<T> {
    pub at: Micros,
    pub body: Rc<T>,
    pub passage: Passage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    Direct,
    /// Held up, and not there yet.
    Stalled,
    /// Held up until this time.
    Late(Micros),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leg {
    Request,
    Response,
}

impl Exchange {
    pub fn error(&self) -> Option<ErrorCode> {
        self.response.as_ref()?.body.first_error()
    }

    /// When a leg set out, and how it fared.
    pub fn leg(&self, leg: Leg) -> Option<(Micros, Passage)> {
        match leg {
            Leg::Request => self.request.as_ref().map(|sent| (sent.at, sent.passage)),
            Leg::Response => self.response.as_ref().map(|sent| (sent.at, sent.passage)),
        }
    }

    pub fn was_held_up(&self) -> bool {
        [Leg::Request, Leg::Response].iter().filter_map(|&leg| self.leg(leg)).any(|leg| leg.1 != Passage::Direct)
    }

    pub fn is_troubled(&self) -> bool {
        self.error().is_some() || self.abandoned.is_some() || self.is_unanswered || self.was_held_up()
    }

    pub fn is_joining(&self) -> bool {
        match self.request.as_ref().map(|sent| &*sent.body) {
            Some(Request::ConsumerGroupHeartbeat { from, .. } | Request::ShareGroupHeartbeat { from, .. }) => {
                from.generation == Membership::JOIN
            }
            _ => self.api == Api::JoinGroup,
        }
    }

    pub fn acknowledgements(&self) -> &[Acknowledgement] {
        self.request.as_ref().map_or(&[], |sent| sent.body.acknowledgements())
    }

    pub fn acquired(&self) -> &[AcquiredRecords] {
        match self.response.as_ref().map(|sent| &*sent.body) {
            Some(Response::ShareFetch(fetched)) => &fetched.acquired,
            _ => &[],
        }
    }

    /// Whether it does more in a share group than keep a member, or a session, alive.
    fn has_share_news(&self) -> bool {
        let is_a_step =
            match (self.request.as_ref().map(|sent| &*sent.body), self.response.as_ref().map(|sent| &*sent.body)) {
                (Some(Request::ShareGroupHeartbeat { from, .. }), _) if from.generation <= Membership::JOIN => true,
                // A member's partitions change only with its epoch.
                (
                    Some(Request::ShareGroupHeartbeat { from, .. }),
                    Some(Response::ShareGroupHeartbeat { epoch, .. }),
                ) => *epoch != from.generation,
                (Some(Request::ShareFetch(fetch)), _) => fetch.session.epoch == ShareSession::OPEN,
                (Some(Request::ShareAcknowledge { .. }), _) => true,
                _ => false,
            };
        is_a_step || !self.acknowledgements().is_empty() || !self.acquired().is_empty()
    }

    fn set_latest_passage(&mut self, passage: Passage) {
        match (&mut self.request, &mut self.response) {
            (_, Some(response)) => response.passage = passage,
            (Some(request), None) => request.passage = passage,
            (None, None) => {}
        }
    }
}

/// The exchanges in the order in which they began, and for each entry the index of the one that it is part of.
pub(super) fn pair(entries: &[Traced], mut coordinator: Option<BrokerId>) -> (Vec<Exchange>, Vec<Option<usize>>) {
    let mut exchanges = Vec::<Exchange>::new();
    let mut places = BTreeMap::new();
    let mut add = |Traced { at, kind, .. }: &Traced| {
        let (id, opening) = match *kind {
            TracedKind::Request { consumer, peer, correlation, ref request } => {
                (ExchangeId { consumer, correlation }, Some((request.api(), peer)))
            }
            TracedKind::Response { consumer, peer, correlation, ref response } => {
                (ExchangeId { consumer, correlation }, Some((response.api(), peer)))
            }
            TracedKind::Stalled { consumer, correlation }
            | TracedKind::Delivered { consumer, correlation }
            | TracedKind::Abandoned { consumer, correlation, .. } => (ExchangeId { consumer, correlation }, None),
            TracedKind::Coordinator(broker) => {
                coordinator = broker;
                return None;
            }
            TracedKind::Cut { .. } | TracedKind::State { .. } | TracedKind::Expelled { .. } => return None,
        };
        let index = match places.get(&id) {
            Some(&index) => index,
            None => {
                let (api, peer) = opening?;
                places.insert(id, exchanges.len());
                exchanges.push(Exchange {
                    id,
                    api,
                    peer,
                    is_with_coordinator: matches!(peer, Peer::Coordinator(to) if coordinator.is_none_or(|is| is == to)),
                    request: None,
                    response: None,
                    abandoned: None,
                    is_unanswered: false,
                    is_routine: false,
                    repeats: Vec::new(),
                });
                exchanges.len() - 1
            }
        };
        let exchange = &mut exchanges[index];
        let at = *at;
        let passage = Passage::Direct;
        match kind {
            TracedKind::Request { request, .. } => exchange.request = Some(Sent { at, body: request.clone(), passage }),
            TracedKind::Response { response, .. } => {
                exchange.response = Some(Sent { at, body: response.clone(), passage })
            }
            TracedKind::Stalled { .. } => exchange.set_latest_passage(Passage::Stalled),
            TracedKind::Delivered { .. } => exchange.set_latest_passage(Passage::Late(at)),
            TracedKind::Abandoned { error, .. } => exchange.abandoned = Some((at, *error)),
            _ => unreachable!("it is part of no exchange"),
        }
        Some(index)
    };
    let indices = entries.iter().map(&mut add).collect();
    (exchanges, indices)
}

/// What a KIP-848 member last said that it owns, and was last told that it should.
#[derive(Default)]
struct Holding {
    owned: Option<Vec<PartId>>,
    assigned: Option<Vec<PartId>>,
}

/// A request from before `overdue` should have had its answer by now.
pub(super) fn mark_routine(exchanges: &mut [Exchange], overdue: Micros) {
    let mut holdings: BTreeMap<ConsumerId, Holding> = BTreeMap::new();
    for exchange in exchanges {
        let is_plain = match exchange.api {
            Api::JoinGroup | Api::SyncGroup | Api::LeaveGroup | Api::FindCoordinator => false,
            Api::ConsumerGroupHeartbeat => !holdings.entry(exchange.id.consumer).or_default().is_changed_by(exchange),
            Api::Heartbeat | Api::OffsetCommit | Api::TxnOffsetCommit => true,
            Api::Metadata | Api::OffsetFetch | Api::ListOffsets => true,
            Api::ShareGroupHeartbeat | Api::ShareFetch | Api::ShareAcknowledge => !exchange.has_share_news(),
        };
        // The coordinator holds a JoinGroup or a SyncGroup until the others have caught up.
        let is_prompt = !matches!(exchange.api, Api::JoinGroup | Api::SyncGroup);
        let is_overdue = exchange.request.as_ref().is_some_and(|sent| match &*sent.body {
            Request::ShareFetch(fetch) => sent.at + fetch.max_wait < overdue,
            _ => sent.at < overdue,
        });
        exchange.is_unanswered = is_prompt && is_overdue && exchange.response.is_none();
        exchange.is_routine = is_plain && !exchange.is_troubled();
    }
}

impl Holding {
    fn is_changed_by(&mut self, heartbeat: &Exchange) -> bool {
        let Some(Request::ConsumerGroupHeartbeat { from, subscription }) =
            heartbeat.request.as_ref().map(|sent| &*sent.body)
        else {
            return false;
        };
        let owned = &subscription.owned.parts;
        let mut is_news = from.generation <= Membership::JOIN;
        is_news |= self.owned.replace(owned.clone()).is_some_and(|before| before != *owned);
        if let Some(Response::ConsumerGroupHeartbeat { epoch, assignment }) =
            heartbeat.response.as_ref().map(|sent| &*sent.body)
        {
            is_news |= *epoch != from.generation;
            is_news |= self.assigned.replace(assignment.clone()).as_ref().unwrap_or(owned) != assignment;
        }
        is_news
    }
}
