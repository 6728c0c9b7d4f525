//! A share consumer's requests to the partitions' leaders: one at a time to each, and acknowledgements first.

use super::Delivered;
use crate::model::consumer::{Consumer, Context};
use crate::model::net::{Address, Message};
use crate::protocol::{
    Acknowledgement, AcquireMode, BrokerId, ErrorCode, PartId, Request, Response, ShareFetch, ShareSession,
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pending {
    /// For records.
    Fetch,
    /// A fetch of no records, which is answered at once.
    Update,
    Acknowledge,
}

#[derive(Clone, Default)]
pub(super) struct Session {
    /// Of its next request.
    epoch: i32,
    /// What its last fetch asked for.
    parts: Vec<PartId>,
    pending: Option<Pending>,
    /// These wait for the next fetch.
    riding: Vec<Acknowledgement>,
    /// These go in a ShareAcknowledge, as soon as the broker is free.
    queued: Vec<Acknowledgement>,
}

impl Session {
    fn is_open(&self) -> bool {
        self.epoch != ShareSession::OPEN
    }

    /// The epoch for a request.
    fn begin(&mut self, pending: Pending) -> i32 {
        self.pending = Some(pending);
        let epoch = self.epoch;
        self.epoch += i32::from(epoch != ShareSession::CLOSE);
        epoch
    }

    fn is_acknowledging(&self) -> bool {
        !self.queued.is_empty() || self.pending == Some(Pending::Acknowledge) || self.epoch == ShareSession::CLOSE
    }
}

impl Consumer {
    fn session_with(&mut self, broker: BrokerId) -> &mut Session {
        self.process.share.sessions.entry(broker).or_default()
    }

    pub(super) fn is_acknowledging(&self) -> bool {
        self.process.share.sessions.values().any(Session::is_acknowledging)
    }

    pub(super) fn leave_for_next_fetch(&mut self) {
        for (broker, said) in std::mem::take(&mut self.process.share.said) {
            self.session_with(broker).riding.push(said);
        }
    }

    /// Sends what the application has said in requests of its own, and says whether any is under way.
    pub(super) fn send_acknowledgements(&mut self, cx: &mut Context) -> bool {
        let said = std::mem::take(&mut self.process.share.said);
        let has_any = !said.is_empty();
        said.into_iter().for_each(|(broker, said)| self.session_with(broker).queued.push(said));
        self.send_share_requests(cx);
        has_any && self.is_acknowledging()
    }

    /// Says whether there is any left to wait for.
    pub(super) fn close_sessions(&mut self, cx: &mut Context) -> bool {
        self.leave_for_next_fetch();
        self.process.share.wants_records = false;
        for session in self.process.share.sessions.values_mut() {
            session.queued.append(&mut session.riding);
            session.epoch = if session.is_open() { ShareSession::CLOSE } else { session.epoch };
        }
        self.send_share_requests(cx);
        self.is_acknowledging()
    }

    pub(in crate::model::consumer) fn send_share_requests(&mut self, cx: &mut Context) {
        let is_ready = |(&broker, session): (&BrokerId, &Session)| {
            (session.pending.is_none() && session.is_acknowledging()).then_some(broker)
        };
        for broker in self.process.share.sessions.iter().filter_map(is_ready).collect::<Vec<_>>() {
            let queued = std::mem::take(&mut self.session_with(broker).queued);
            let acknowledgements = self.sendable(broker, queued, cx);
            let group = self.group;
            let session = self.session_with(broker);
            if !acknowledgements.is_empty() || session.epoch == ShareSession::CLOSE {
                let session = ShareSession { group, epoch: session.begin(Pending::Acknowledge) };
                self.ask(Address::Broker(broker), Request::ShareAcknowledge { session, acknowledgements }, cx);
            }
        }
        if self.process.share.wants_records && !self.is_acknowledging() {
            self.send_share_fetches(cx);
        }
    }

    /// It fails by itself those that no session or leader is left to take.
    fn sendable(&mut self, broker: BrokerId, said: Vec<Acknowledgement>, cx: &mut Context) -> Vec<Acknowledgement> {
        let is_open = self.session_with(broker).is_open();
        let still_leads = |part| self.process.metadata.latest.leader(part).is_none_or(|leader| leader == broker);
        let (sendable, lost): (Vec<_>, Vec<_>) = said.into_iter().partition(|said| is_open && still_leads(said.part));
        self.refuse_all(&lost, ErrorCode::NotLeaderOrFollower, cx);
        sendable
    }

    fn refuse_all(&mut self, said: &[Acknowledgement], error: ErrorCode, cx: &mut Context) {
        for part in BTreeSet::from_iter(said.iter().map(|said| said.part)) {
            self.fail_acknowledgements(said, part, error, cx);
        }
    }

    fn send_share_fetches(&mut self, cx: &mut Context) {
        let mode = self.config.share.as_ref().expect("it is a share consumer").acquire;
        let mut led: BTreeMap<BrokerId, Vec<PartId>> = BTreeMap::new();
        for holding in self.process.holdings.iter() {
            if let Some(leader) = holding.leader {
                led.entry(leader).or_default().push(holding.part);
            }
        }
        for (&broker, _) in self.process.share.sessions.iter().filter(|(_, session)| !session.riding.is_empty()) {
            led.entry(broker).or_default();
        }
        let chosen = (mode == AcquireMode::RecordLimit).then(|| self.take_turn());
        for (broker, parts) in led {
            if self.session_with(broker).pending.is_some() {
                continue;
            }
            let riding = std::mem::take(&mut self.session_with(broker).riding);
            let acknowledgements = self.sendable(broker, riding, cx);
            let fetches = chosen.is_none_or(|chosen| chosen == Some(broker)) && !parts.is_empty();
            let (max_records, max_wait) =
                if fetches { (self.config.max_poll_records, self.config.fetch_max_wait) } else { (0, 0) };
            let group = self.group;
            let session = self.session_with(broker);
            if fetches || session.parts != parts || !acknowledgements.is_empty() {
                session.parts.clone_from(&parts);
                let session = ShareSession {
                    group,
                    epoch: session.begin(if fetches { Pending::Fetch } else { Pending::Update }),
                };
                let fetch = ShareFetch { session, parts, acknowledgements, max_records, max_wait, mode };
                self.ask(Address::Broker(broker), Request::ShareFetch(fetch), cx);
            }
        }
        if self.process.holdings.iter().any(|holding| holding.leader.is_none()) {
            self.doubt_metadata(cx);
        }
    }

    /// The broker to ask for records next, unless one is being asked.
    fn take_turn(&mut self) -> Option<BrokerId> {
        let holdings = &self.process.holdings;
        let share = &mut self.process.share;
        if share.sessions.values().any(|session| session.pending == Some(Pending::Fetch)) {
            return None;
        }
        let is_free = |broker: &BrokerId| share.sessions.get(broker).is_none_or(|session| session.pending.is_none());
        let free_leader = |(place, &part): (usize, &PartId)| Some((place, holdings.of(part)?.leader.filter(is_free)?));
        let (place, broker) = share.turns.iter().enumerate().find_map(free_leader)?;
        let part = share.turns.remove(place)?;
        share.turns.push_back(part);
        Some(broker)
    }

    pub(in crate::model::consumer) fn on_share_answer(
        &mut self,
        broker: BrokerId,
        request: &Request,
        response: &Response,
        cx: &mut Context,
    ) {
        let said = request.acknowledgements();
        let session = self.session_with(broker);
        session.pending = None;
        if matches!(request, Request::ShareAcknowledge { session, .. } if session.epoch == ShareSession::CLOSE) {
            *session = Session::default();
        }
        match response {
            Response::ShareFetch(fetched) => {
                fetched.refused.iter().for_each(|&(part, error)| self.fail_acknowledgements(said, part, error, cx));
                self.doubt_leaders(|part, _| fetched.not_led.contains(&part), cx);
                let share = &mut self.process.share;
                share.wants_records &= fetched.acquired.is_empty();
                share
                    .buffer
                    .extend(fetched.acquired.iter().map(|records| Delivered { broker, records: records.clone() }));
            }
            Response::ShareAcknowledge(refused) => {
                refused.iter().for_each(|&(part, error)| self.fail_acknowledgements(said, part, error, cx));
            }
            other => {
                self.refuse_all(said, other.error().expect("it is neither kind of answer"), cx);
                self.lose_share_session(broker, cx);
            }
        }
        self.send_share_requests(cx);
        self.resume_after_acknowledging(cx);
    }

    /// Its connection has closed, or the broker knows no such session.
    pub(in crate::model::consumer) fn lose_share_session(&mut self, broker: BrokerId, cx: &mut Context) {
        if let Some(session) = self.process.share.sessions.get_mut(&broker).filter(|session| session.is_open()) {
            session.epoch = ShareSession::OPEN;
            session.parts.clear();
            cx.out.send(self.address(), Address::Broker(broker), Message::Disconnected);
            self.doubt_leaders(|_, leader| leader == broker, cx);
        }
    }

    fn doubt_leaders(&mut self, is_doubted: impl Fn(PartId, BrokerId) -> bool, cx: &mut Context) {
        let mut has_any = false;
        for holding in self.process.holdings.iter_mut() {
            has_any |= holding.leader.take_if(|leader| is_doubted(holding.part, *leader)).is_some();
        }
        if has_any {
            self.doubt_metadata(cx);
        }
    }

    /// When a process ends, so do its connections.
    pub(in crate::model::consumer) fn hang_up(&self, cx: &mut Context) {
        for (&broker, _) in self.process.share.sessions.iter().filter(|(_, session)| session.is_open()) {
            cx.out.send(self.address(), Address::Broker(broker), Message::Disconnected);
        }
    }
}
