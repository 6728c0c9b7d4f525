//! The transaction coordinator, and the markers that it has leaders write.

use super::{Cluster, note, set_timer};
use crate::key::Key;
use crate::model::facts::ClusterFact;
use crate::model::net::{Address, ClusterTimer, CoordinatorNotice, Message, Notice, Outbox};
use crate::protocol::{
    GroupId, Offset, PartId, ProducerEpoch, SenderId, TransactionId, TransactionRequest, TransactionResponse,
};
use crate::ranges::RangeSet;
use crate::time::Micros;
use std::ops::Range;

const MARKER_BYTES: u64 = 78;

/// One `transactional.id`, and the transaction that it has under way.
#[derive(Clone, Default)]
pub(super) struct Transaction {
    pub name: String,
    epoch: u32,
    holder: SenderId,
    timeout: Micros,
    expires_at: Option<Micros>,
    /// Whether a timer is watching `expires_at`.
    watched: bool,
    parts: Vec<PartId>,
    /// The group whose offsets it covers.
    group: Option<GroupId>,
    /// How it ends, once that is decided.
    outcome: Option<Outcome>,
    waiter: Option<Address>,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Commit { by: SenderId },
    Abort,
}

/// A transaction's records in one partition, until its marker there is replicated.
#[derive(Clone)]
pub(super) struct OpenTransaction {
    pub id: TransactionId,
    pub first: Offset,
    pub records: RangeSet,
    marker: Option<Offset>,
}

impl OpenTransaction {
    pub fn truncate(&mut self, end: Offset) {
        self.records.cut_from(end);
        self.first = self.first.min(end);
        self.marker = self.marker.filter(|&marker| marker < end);
    }
}

fn respond(to: Address, response: TransactionResponse, out: &mut Outbox) {
    out.send(Address::AnyBroker, to, Message::TransactionResponse(response));
}

impl Cluster {
    fn transaction_named(&mut self, name: &str) -> TransactionId {
        self.transactions
            .position(|known| known.name == name)
            .unwrap_or_else(|| self.transactions.push(Transaction { name: name.into(), ..Transaction::default() }))
    }

    pub(super) fn may_write(&self, producer: ProducerEpoch) -> bool {
        let transaction = &self.transactions[producer.transaction];
        producer.epoch == transaction.epoch && transaction.outcome.is_none()
    }

    pub(super) fn on_transaction_request(&mut self, client: Address, request: TransactionRequest, out: &mut Outbox) {
        let sender = client.producer();
        let id = match request {
            TransactionRequest::InitProducerId { transactional_id, timeout } => {
                let id = self.transaction_named(&transactional_id);
                let transaction = &mut self.transactions[id];
                transaction.epoch += 1;
                transaction.holder = sender;
                transaction.timeout = timeout;
                if transaction.expires_at.is_some() && transaction.outcome.is_none() {
                    transaction.outcome = Some(Outcome::Abort);
                    note(ClusterFact::TransactionReplaced(id), out);
                }
                id
            }
            TransactionRequest::EndTxn { producer, .. } if self.transactions[producer.transaction].holder != sender => {
                return respond(client, TransactionResponse::ProducerFenced, out);
            }
            TransactionRequest::EndTxn { producer, commit } => {
                if self.may_write(producer) {
                    let outcome = if commit { Outcome::Commit { by: sender } } else { Outcome::Abort };
                    self.transactions[producer.transaction].outcome = Some(outcome);
                }
                producer.transaction
            }
        };
        if let Some(earlier) = self.transactions[id].waiter.replace(client) {
            respond(earlier, TransactionResponse::ProducerFenced, out);
        }
        self.drive_transaction(id, out);
    }

    pub(super) fn add_offsets_to_transaction(&mut self, group: GroupId, producer: ProducerEpoch, out: &mut Outbox) {
        let may_write = self.may_write(producer);
        if may_write {
            self.transactions[producer.transaction].group = Some(group);
            self.begin_transaction(producer.transaction, out);
        }
        out.notify(Notice::Coordinator(group, CoordinatorNotice::Verified { may_write }));
    }

    /// Starts the timeout, unless it is running.
    fn begin_transaction(&mut self, id: TransactionId, out: &mut Outbox) {
        let transaction = &mut self.transactions[id];
        let expiry = (out.now + transaction.timeout).next_multiple_of(self.config.transaction_check_interval);
        let expiry = *transaction.expires_at.get_or_insert(expiry);
        if !std::mem::replace(&mut transaction.watched, true) {
            set_timer(expiry, ClusterTimer::ExpireTransaction(id), out);
        }
    }

    pub(super) fn expire_transaction(&mut self, id: TransactionId, out: &mut Outbox) {
        let transaction = &mut self.transactions[id];
        transaction.watched = false;
        match transaction.expires_at.filter(|_| transaction.outcome.is_none()) {
            Some(expiry) if expiry <= out.now => {
                transaction.outcome = Some(Outcome::Abort);
                transaction.epoch += 1;
                note(ClusterFact::TransactionExpired(id), out);
                self.drive_transaction(id, out);
            }
            Some(_) => self.begin_transaction(id, out),
            None => {}
        }
    }

    pub(super) fn join_transaction(
        &mut self,
        id: TransactionId,
        part: PartId,
        offsets: Range<Offset>,
        out: &mut Outbox,
    ) {
        self.begin_transaction(id, out);
        let open = &mut self.partitions[part].open_transactions;
        match open.iter_mut().find(|open| open.id == id) {
            Some(open) => open.records.insert(offsets),
            None => {
                open.push(OpenTransaction { id, first: offsets.start, records: RangeSet::of(offsets), marker: None });
                self.transactions[id].parts.push(part);
            }
        }
    }

    pub(super) fn drive_transactions(&mut self, out: &mut Outbox) {
        self.transactions.indices().for_each(|id| self.drive_transaction(id, out));
    }

    fn drive_transaction(&mut self, id: TransactionId, out: &mut Outbox) {
        for part in self.transactions[id].parts.clone() {
            let Some(outcome) = self.transactions[id].outcome.filter(|_| self.live_leader(part).is_some()) else {
                continue;
            };
            let partition = &mut self.partitions[part];
            let unmarked = partition.open_transactions.iter_mut().find(|open| open.id == id && open.marker.is_none());
            if let Some(open) = unmarked {
                let log = &mut partition.log;
                let offset = log.end;
                open.marker = Some(offset);
                log.make_room(MARKER_BYTES, out.now, &self.topics[partition.topic].config);
                log.push(1, Key::NONE, None, out.now);
                log.hide(offset..offset + 1);
                log.markers.insert(offset, outcome != Outcome::Abort);
                self.after_append(part, out);
            }
        }
        self.finish_transaction_if_marked(id, out);
    }

    /// Lets the last stable offset past transactions whose markers are replicated.
    pub(super) fn close_transactions(&mut self, part: PartId, out: &mut Outbox) {
        let partition = &mut self.partitions[part];
        let replicated =
            |open: &mut OpenTransaction| open.marker.is_some_and(|marker| marker < partition.high_watermark);
        let closed: Vec<_> = partition.open_transactions.extract_if(.., replicated).collect();
        for open in closed {
            if self.transactions[open.id].outcome == Some(Outcome::Abort) {
                open.records.iter().for_each(|aborted| self.partitions[part].log.holes_when_committed.insert(aborted));
            }
            self.finish_transaction_if_marked(open.id, out);
        }
    }

    fn finish_transaction_if_marked(&mut self, id: TransactionId, out: &mut Outbox) {
        let transaction = &mut self.transactions[id];
        transaction.parts.retain(|&part| self.partitions[part].open_transactions.iter().any(|open| open.id == id));
        if !transaction.parts.is_empty() || (transaction.outcome.is_none() && transaction.expires_at.is_some()) {
            return;
        }
        transaction.expires_at = None;
        let outcome = transaction.outcome.take();
        if let Some(Outcome::Commit { by }) = outcome {
            note(ClusterFact::TransactionCommitted { by }, out);
        }
        let committed = matches!(outcome, Some(Outcome::Commit { .. }));
        if let Some(group) = transaction.group.take() {
            out.notify(Notice::Coordinator(group, CoordinatorNotice::Marker { transaction: id, commits: committed }));
        }
        if let Some(waiter) = transaction.waiter.take() {
            let producer = ProducerEpoch { transaction: id, epoch: transaction.epoch };
            respond(waiter, TransactionResponse::Ready { producer, committed }, out);
        }
    }
}
