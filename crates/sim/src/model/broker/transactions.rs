//! The transaction coordinator, and the markers that it has leaders write.

use super::Chore;
use crate::model::facts::Chunk;
use crate::model::net::{CoordinatorNotice, Notice};
use crate::model::producer::ProducerEvent;
use crate::model::queue::Event;
use crate::model::{ConsumerId, GroupId, Key, Life, Offset, PartId, SenderId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::ranges::RangeSet;
use crate::time::Micros;
use std::ops::Range;

const MARKER_BYTES: u64 = 78;

pub(in crate::model) type TransactionId = usize;

/// One `transactional.id`, and the transaction that it has under way.
#[derive(Clone, Default)]
pub(crate) struct Transaction {
    name: String,
    epoch: u32,
    holder: SenderId,
    timeout: Micros,
    expires_at: Option<Micros>,
    /// Whether a timer is watching `expires_at`.
    watched: bool,
    parts: Vec<PartId>,
    /// The group whose offsets it covers.
    pub(super) group: Option<GroupId>,
    /// The input that it is the result of.
    pub(in crate::model) work: Option<(ConsumerId, Vec<Chunk>)>,
    /// Whether it commits, once that is decided.
    outcome: Option<bool>,
    waiter: Option<(SenderId, Life)>,
}

impl Transaction {
    pub fn accepts(&self, epoch: u32) -> bool {
        epoch == self.epoch && self.outcome.is_none()
    }
}

/// A transaction's records in one partition, until its marker there is replicated.
#[derive(Clone)]
pub(in crate::model) struct OpenTransaction {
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

#[derive(Clone)]
pub(in crate::model) struct TransactionRequest {
    pub id: TransactionId,
    pub sender: SenderId,
    pub life: Life,
    pub ask: TransactionAsk,
}

#[derive(Clone)]
pub(in crate::model) enum TransactionAsk {
    Init { timeout: Micros },
    End { epoch: u32, commit: bool, work: Option<(ConsumerId, Vec<Chunk>)> },
}

#[derive(Clone, Copy)]
pub(in crate::model) enum TransactionReply {
    /// The last transaction is over, and the next may begin.
    Ready {
        epoch: u32,
        committed: bool,
    },
    Fenced,
}

impl World {
    pub(in crate::model) fn transaction_named(&mut self, name: &str) -> TransactionId {
        self.transactions.iter().position(|known| known.name == name).unwrap_or_else(|| {
            self.transactions.push(Transaction { name: name.into(), ..Transaction::default() });
            self.transactions.len() - 1
        })
    }

    pub(in crate::model) fn on_transaction_request(&mut self, request: TransactionRequest) {
        let TransactionRequest { id, sender, life, ask } = request;
        let transaction = &mut self.transactions[id];
        match ask {
            TransactionAsk::Init { timeout } => {
                (transaction.epoch, transaction.holder, transaction.timeout) = (transaction.epoch + 1, sender, timeout);
                if transaction.expires_at.is_some() && transaction.outcome.is_none() {
                    transaction.outcome = Some(false);
                    let message = msg!("event.transaction_replaced", id = &transaction.name);
                    self.say(None, Tone::Trouble, message);
                }
            }
            TransactionAsk::End { .. } if transaction.holder != sender => {
                return self.send(Event::Producer(sender, life, ProducerEvent::Transaction(TransactionReply::Fenced)));
            }
            TransactionAsk::End { epoch, commit, work } if transaction.accepts(epoch) => {
                (transaction.outcome, transaction.work) = (Some(commit), work);
            }
            TransactionAsk::End { .. } => {}
        }
        if let Some((earlier, life)) = self.transactions[id].waiter.replace((sender, life)) {
            self.send(Event::Producer(earlier, life, ProducerEvent::Transaction(TransactionReply::Fenced)));
        }
        self.drive_transaction(id);
    }

    /// Starts the timeout, unless it is running.
    pub(in crate::model) fn begin_transaction(&mut self, id: TransactionId) {
        let transaction = &mut self.transactions[id];
        let expiry = (self.net.now + transaction.timeout).next_multiple_of(self.cluster.transaction_check_interval);
        let expiry = *transaction.expires_at.get_or_insert(expiry);
        if !std::mem::replace(&mut transaction.watched, true) {
            self.net.at(expiry, Event::Chore(Chore::ExpireTransaction(id)));
        }
    }

    pub(super) fn expire_transaction(&mut self, id: TransactionId) {
        let transaction = &mut self.transactions[id];
        transaction.watched = false;
        match transaction.expires_at.filter(|_| transaction.outcome.is_none()) {
            Some(expiry) if expiry <= self.net.now => {
                (transaction.outcome, transaction.epoch) = (Some(false), transaction.epoch + 1);
                let message = msg!("event.transaction_expired", id = &transaction.name);
                self.say(None, Tone::Trouble, message);
                self.drive_transaction(id);
            }
            Some(_) => self.begin_transaction(id),
            None => {}
        }
    }

    pub(super) fn join_transaction(&mut self, id: TransactionId, part: PartId, offsets: Range<Offset>) {
        self.begin_transaction(id);
        let open = &mut self.partitions[part].open_transactions;
        match open.iter_mut().find(|open| open.id == id) {
            Some(open) => open.records.insert(offsets),
            None => {
                open.push(OpenTransaction { id, first: offsets.start, records: RangeSet::of(offsets), marker: None });
                self.transactions[id].parts.push(part);
            }
        }
    }

    pub(super) fn drive_transactions(&mut self) {
        (0..self.transactions.len()).for_each(|id| self.drive_transaction(id));
    }

    fn drive_transaction(&mut self, id: TransactionId) {
        for part in self.transactions[id].parts.clone() {
            let Some(commits) = self.transactions[id].outcome.filter(|_| self.live_leader(part).is_some()) else {
                continue;
            };
            let partition = &mut self.partitions[part];
            let unmarked = partition.open_transactions.iter_mut().find(|open| open.id == id && open.marker.is_none());
            if let Some(open) = unmarked {
                let log = &mut partition.log;
                let offset = log.end;
                open.marker = Some(offset);
                log.make_room(MARKER_BYTES, self.net.now, &self.topics[partition.topic].config);
                log.push(1, Key::NONE, None, self.net.now);
                log.hide(offset..offset + 1);
                log.markers.insert(offset, commits);
                self.after_append(part);
            }
        }
        self.finish_transaction_if_marked(id);
    }

    /// Lets the last stable offset past transactions whose markers are replicated.
    pub(super) fn close_transactions(&mut self, part: PartId) {
        let partition = &mut self.partitions[part];
        let replicated =
            |open: &mut OpenTransaction| open.marker.is_some_and(|marker| marker < partition.high_watermark);
        let closed: Vec<_> = partition.open_transactions.extract_if(.., replicated).collect();
        for open in closed {
            if self.transactions[open.id].outcome == Some(false) {
                open.records.iter().for_each(|aborted| self.partitions[part].log.holes_when_committed.insert(aborted));
            }
            self.finish_transaction_if_marked(open.id);
        }
    }

    fn finish_transaction_if_marked(&mut self, id: TransactionId) {
        let transaction = &mut self.transactions[id];
        transaction.parts.retain(|&part| self.partitions[part].open_transactions.iter().any(|open| open.id == id));
        if !transaction.parts.is_empty() || (transaction.outcome.is_none() && transaction.expires_at.is_some()) {
            return;
        }
        transaction.expires_at = None;
        let (committed, epoch) = (transaction.outcome.take() == Some(true), transaction.epoch);
        let (group, work, waiter) = (transaction.group.take(), transaction.work.take(), transaction.waiter.take());
        if let Some(group) = group {
            self.net
                .notify(Notice::Coordinator(group, CoordinatorNotice::Marker { transaction: id, commits: committed }));
        }
        if let Some((consumer, chunks)) = work.filter(|_| committed) {
            chunks.iter().for_each(|chunk| self.credit(consumer, chunk, self.net.now, 0));
        }
        if let Some((sender, life)) = waiter {
            self.send(Event::Producer(
                sender,
                life,
                ProducerEvent::Transaction(TransactionReply::Ready { epoch, committed }),
            ));
        }
    }
}
