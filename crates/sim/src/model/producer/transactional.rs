//! A producer's side of transactions.

use super::{Producer, ProducerState};
use crate::config::{ProducerConfig, ProducerSettings};
use crate::model::facts::ProducerFact;
use crate::model::net::{Address, ConsumerNotice, Message, Outbox};
use crate::protocol::{ProducerEpoch, TransactionRequest, TransactionResponse};
use std::collections::VecDeque;

#[derive(Clone)]
pub(super) struct Transacting {
    pub producer: Option<ProducerEpoch>,
    stage: Stage,
    /// The records of the open transaction, then of those that wait their turn.
    transactions: VecDeque<Transaction>,
    /// The number of the first transaction.
    current: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Initialising,
    Open,
    Ending,
}

#[derive(Clone, Default)]
struct Transaction {
    records: u64,
    unresolved: u64,
    sealed: bool,
    doomed: bool,
}

impl Transacting {
    /// The transaction that the record joins, and whether it is the last.
    pub fn add_record(&mut self, config: &ProducerConfig) -> (u64, bool) {
        // A consumer makes no more records until its transaction has ended, but some may have been held up.
        let is_full = |last: &Transaction| last.sealed && config.app.transaction != Some(ProducerSettings::UNTIL_ENDED);
        if self.transactions.back().is_none_or(is_full) {
            self.transactions.push_back(Transaction::default());
        }
        let last = self.transactions.len() - 1;
        let transaction = &mut self.transactions[last];
        transaction.records += 1;
        transaction.unresolved += 1;
        transaction.sealed |= config.app.transaction.is_some_and(|size| transaction.records >= size);
        (self.current + last as u64, transaction.sealed)
    }

    pub fn may_send(&self, number: u64) -> bool {
        self.stage == Stage::Open && number == self.current
    }

    pub fn resolve(&mut self, number: u64, count: u64, written: bool) {
        let transaction = &mut self.transactions[(number - self.current) as usize];
        transaction.unresolved -= count;
        transaction.doomed |= !written;
    }
}

impl Producer {
    pub fn has_open_transaction(&self) -> bool {
        self.transacting.as_ref().is_some_and(|t| t.stage == Stage::Open && !t.transactions.is_empty())
    }

    pub(super) fn init_transactions(&mut self, out: &mut Outbox) {
        if self.config.app.transaction.is_none() {
            return;
        }
        let transactional_id = self.config.app.properties.get("transactional.id").unwrap_or(&self.name).clone();
        let timeout = self.config.transaction_timeout;
        self.ask_coordinator(TransactionRequest::InitProducerId { transactional_id, timeout }, out);
        self.transacting =
            Some(Transacting { producer: None, stage: Stage::Initialising, transactions: VecDeque::new(), current: 0 });
    }

    fn ask_coordinator(&self, request: TransactionRequest, out: &mut Outbox) {
        out.send(self.address(), Address::AnyBroker, Message::TransactionRequest(Box::new(request)));
    }

    /// `commitTransaction()` or `abortTransaction()`.
    pub(super) fn end_transaction(&mut self, commit: bool, out: &Outbox) {
        // It may have been fenced.
        let Some(transacting) = &mut self.transacting else { return };
        if transacting.transactions.is_empty() {
            transacting.transactions.push_back(Transaction::default());
        }
        transacting.transactions[0].sealed = true;
        transacting.transactions[0].doomed |= !commit;
        self.flush(out);
    }

    pub(super) fn end_transaction_if_flushed(&mut self, out: &mut Outbox) {
        let Some(transacting) = self.transacting.as_mut().filter(|t| t.stage == Stage::Open) else { return };
        // A consumer's transaction ends when the consumer says so, however its writes have fared.
        let is_over = |open: &&mut Transaction| {
            let has_ended = match self.owner {
                Some(_) => open.sealed && self.blocked.is_empty(),
                None => open.sealed || open.doomed,
            };
            has_ended && open.unresolved == 0
        };
        let Some(open) = transacting.transactions.front_mut().filter(is_over) else { return };
        open.sealed = true;
        transacting.stage = Stage::Ending;
        let request =
            TransactionRequest::EndTxn { producer: transacting.producer.expect("it is open"), commit: !open.doomed };
        self.ask_coordinator(request, out);
        self.tell_owner(ConsumerNotice::Transaction(None), out);
    }

    pub(super) fn on_transaction_response(&mut self, response: TransactionResponse, out: &mut Outbox) {
        let TransactionResponse::Ready { producer, committed } = response else {
            self.note(ProducerFact::Fenced, out);
            self.halt(ProducerState::Fenced);
            return self.tell_owner(ConsumerNotice::Fenced, out);
        };
        let transacting = self.transacting.as_mut().expect("it asked");
        transacting.producer = Some(producer);
        let has_ended = std::mem::replace(&mut transacting.stage, Stage::Open) == Stage::Ending;
        if has_ended {
            transacting.transactions.pop_front();
            transacting.current += 1;
        }
        self.tell_owner(ConsumerNotice::Transaction(Some(producer)), out);
        if has_ended {
            self.tell_owner(ConsumerNotice::Written { succeeded: committed }, out);
        }
        self.flush(out);
    }
}
